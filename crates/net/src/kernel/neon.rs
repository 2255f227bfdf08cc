//! The kernel's operations in NEON.

use std::arch::aarch64::{float32x4_t, int16x4_t, int16x8_t, int32x4_t, uint16x8_t, uint32x4_t};

use pulp::aarch64::Neon;
use pulp::cast;

use super::lanes::Lanes;
use super::quantised::{Block, Floats};

impl Lanes for Neon {
    type Sums = [i32; 16];

    #[inline(always)]
    fn multiply_add(self, sums: Self::Sums, pair: i32, weights: &Block) -> Self::Sums {
        let (neon, weights): (_, [int16x8_t; 4]) = (self.neon, cast(*weights));
        let (pair, mut sums): (int16x4_t, [int32x4_t; 4]) = (cast([pair, 0]), cast(sums));
        for (half, [low, high]) in sums.as_chunks_mut().0.iter_mut().enumerate() {
            let (firsts, seconds) = (weights[half], weights[2 + half]);
            *low = neon.vmlal_lane_s16::<0>(*low, neon.vget_low_s16(firsts), pair);
            *high = neon.vmlal_high_lane_s16::<0>(*high, firsts, pair);
            *low = neon.vmlal_lane_s16::<1>(*low, neon.vget_low_s16(seconds), pair);
            *high = neon.vmlal_high_lane_s16::<1>(*high, seconds, pair);
        }
        cast(sums)
    }

    #[inline(always)]
    fn live_pairs(self, inputs: &Block) -> u16 {
        let (neon, pairs): (_, [uint32x4_t; 4]) = (self.neon, cast(*inputs));
        let bits: [uint16x8_t; 2] = cast(std::array::from_fn::<u16, 16, _>(|at| 1 << at));
        let live = |half: usize| {
            // Narrowing with saturation keeps a number other than 0 so.
            let eight = neon.vqmovn_high_u32(neon.vqmovn_u32(pairs[2 * half]), pairs[2 * half + 1]);
            neon.vandq_u16(neon.vtstq_u16(eight, eight), bits[half])
        };
        neon.vaddvq_u16(neon.vorrq_u16(live(0), live(1)))
    }

    #[inline(always)]
    fn square(self, block: &Block, shift: u32) -> Block {
        let (neon, mut quarters): (_, [int16x8_t; 4]) = (self.neon, cast(*block));
        for quarter in &mut quarters {
            let shifted = neon.vshlq_s16(*quarter, neon.vdupq_n_s16(shift as i16));
            *quarter = neon.vqrdmulhq_s16(shifted, shifted);
        }
        cast(quarters)
    }

    #[inline(always)]
    fn rectify(self, floats: &[Floats; 2], scale: f32) -> Block {
        let (neon, fours): (_, [[float32x4_t; 2]; 4]) = (self.neon, cast(*floats));
        let rounded = |four| neon.vcvtnq_s32_f32(neon.vmulq_n_f32(four, scale));
        // Narrowing to unsigned numbers turns negative ones into 0.
        cast(fours.map(|[low, high]| neon.vqmovun_high_s32(neon.vqmovun_s32(rounded(low)), rounded(high))))
    }
}
