//! The kernel's operations in AVX2 and in AVX-512.

use std::arch::x86_64::{__m256, __m256i, __m512i};

use bytemuck::cast;
use pulp::x86::{V3, V4};

use super::lanes::Lanes;
use super::quantised::{Block, Floats};

impl Lanes for V3 {
    type Sums = [__m256i; 2];

    #[inline(always)]
    fn multiply_add(self, sums: Self::Sums, pair: i32, weights: &Block) -> Self::Sums {
        let (pair, weights): (_, [__m256i; 2]) = (self.avx._mm256_set1_epi32(pair), cast(*weights));
        [
            self.avx2._mm256_add_epi32(sums[0], self.avx2._mm256_madd_epi16(pair, weights[0])),
            self.avx2._mm256_add_epi32(sums[1], self.avx2._mm256_madd_epi16(pair, weights[1])),
        ]
    }

    #[inline(always)]
    fn live_pairs(self, inputs: &Block) -> u16 {
        let (zero, [low, high]): (_, [__m256i; 2]) = (self.avx._mm256_setzero_si256(), cast(*inputs));
        let low = self.avx._mm256_movemask_ps(cast(self.avx2._mm256_cmpgt_epi32(low, zero)));
        let high = self.avx._mm256_movemask_ps(cast(self.avx2._mm256_cmpgt_epi32(high, zero)));
        (low | high << 8) as u16
    }

    #[inline(always)]
    fn square(self, block: &Block, shift: u32) -> Block {
        let (shift, mut halves): (_, [__m256i; 2]) =
            (self.sse2._mm_cvtsi32_si128(shift as i32), cast(*block));
        for half in &mut halves {
            let shifted = self.avx2._mm256_sll_epi16(*half, shift);
            *half = self.avx2._mm256_mulhrs_epi16(shifted, shifted);
        }
        cast(halves)
    }

    #[inline(always)]
    fn largest_bits(self, floats: &[Floats]) -> u32 {
        let mut largest = self.avx._mm256_setzero_si256();
        for &floats in floats {
            let [low, high]: [__m256i; 2] = cast(floats);
            largest = self.avx2._mm256_max_epi32(largest, self.avx2._mm256_max_epi32(low, high));
        }
        let [low, high] = cast(largest);
        let four = self.sse4_1._mm_max_epi32(low, high);
        let two = self.sse4_1._mm_max_epi32(four, self.sse2._mm_shuffle_epi32::<0b1110>(four));
        self.sse2._mm_cvtsi128_si32(self.sse4_1._mm_max_epi32(two, self.sse2._mm_shuffle_epi32::<1>(two)))
            as u32
    }

    #[inline(always)]
    fn rectify(self, floats: &[Floats; 2], scale: f32) -> Block {
        let (scale, mut block) = (self.avx._mm256_set1_ps(scale), [self.avx._mm256_setzero_si256(); 2]);
        for (integers, &floats) in block.iter_mut().zip(floats) {
            let [low, high]: [__m256; 2] = cast(floats);
            let low = self.avx._mm256_cvtps_epi32(self.avx._mm256_mul_ps(low, scale));
            let high = self.avx._mm256_cvtps_epi32(self.avx._mm256_mul_ps(high, scale));
            // Packing turns negative numbers into 0, and interleaves the halves of its two inputs.
            *integers =
                self.avx2._mm256_permute4x64_epi64::<0b1101_1000>(self.avx2._mm256_packus_epi32(low, high));
        }
        cast(block)
    }
}

impl Lanes for V4 {
    type Sums = __m512i;

    #[inline(always)]
    fn multiply_add(self, sums: Self::Sums, pair: i32, weights: &Block) -> Self::Sums {
        let pair = self.avx512f._mm512_set1_epi32(pair);
        self.avx512f._mm512_add_epi32(sums, self.avx512bw._mm512_madd_epi16(pair, cast(*weights)))
    }

    #[inline(always)]
    fn live_pairs(self, inputs: &Block) -> u16 {
        self.avx512f._mm512_test_epi32_mask(cast(*inputs), cast(*inputs))
    }

    #[inline(always)]
    fn square(self, block: &Block, shift: u32) -> Block {
        let shifted = self.avx512bw._mm512_sll_epi16(cast(*block), self.sse2._mm_cvtsi32_si128(shift as i32));
        cast(self.avx512bw._mm512_mulhrs_epi16(shifted, shifted))
    }

    #[inline(always)]
    fn largest_bits(self, floats: &[Floats]) -> u32 {
        let mut largest = self.avx512f._mm512_setzero_si512();
        for &floats in floats {
            largest = self.avx512f._mm512_max_epi32(largest, cast(floats));
        }
        self.avx512f._mm512_reduce_max_epi32(largest) as u32
    }

    #[inline(always)]
    fn rectify(self, &[low, high]: &[Floats; 2], scale: f32) -> Block {
        let scale = self.avx512f._mm512_set1_ps(scale);
        let low = self.avx512f._mm512_cvtps_epi32(self.avx512f._mm512_mul_ps(cast(low), scale));
        let high = self.avx512f._mm512_cvtps_epi32(self.avx512f._mm512_mul_ps(cast(high), scale));
        // As above, with four parts of each input to put back in order.
        let (order, packed) =
            (cast([0i64, 2, 4, 6, 1, 3, 5, 7]), self.avx512bw._mm512_packus_epi32(low, high));
        cast(self.avx512f._mm512_permutexvar_epi64(order, packed))
    }
}
