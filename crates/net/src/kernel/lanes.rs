//! The operations of the kernel that each instruction set spells its own way.

use std::fmt;

use crate::kernel::quantised::{BLOCK, Block, Floats, SUMS, place, round};

/// A variant of the kernel that this processor can run. All give exactly the same numbers.
#[derive(Clone, Copy, Debug)]
pub struct Simd(pub(crate) Variant);

#[derive(Clone, Copy, Debug)]
pub(crate) enum Variant {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2(pulp::x86::V3),
    #[cfg(target_arch = "x86_64")]
    Avx512(pulp::x86::V4),
    #[cfg(target_arch = "aarch64")]
    Neon(pulp::aarch64::Neon),
}

impl Simd {
    /// Every variant that this processor can run, the fastest last.
    pub fn available() -> Vec<Self> {
        let variants = [
            Some(Variant::Portable),
            #[cfg(target_arch = "x86_64")]
            pulp::x86::V3::try_new().map(Variant::Avx2),
            #[cfg(target_arch = "x86_64")]
            pulp::x86::V4::try_new().map(Variant::Avx512),
            #[cfg(target_arch = "aarch64")]
            pulp::aarch64::Neon::try_new().map(Variant::Neon),
        ];
        variants.into_iter().flatten().map(Self).collect()
    }

    /// The fastest variant for this processor.
    pub fn best() -> Self {
        Self::available().pop().unwrap_or(Self(Variant::Portable))
    }
}

impl fmt::Display for Simd {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self.0 {
            Variant::Portable => "portable",
            #[cfg(target_arch = "x86_64")]
            Variant::Avx2(_) => "avx2",
            #[cfg(target_arch = "x86_64")]
            Variant::Avx512(_) => "avx512",
            #[cfg(target_arch = "aarch64")]
            Variant::Neon(_) => "neon",
        })
    }
}

pub(crate) trait Lanes: Copy {
    /// Sixteen 32-bit sums.
    type Sums: bytemuck::Pod;

    /// Adds to each sum its two weights times the two inputs packed in `pair`.
    fn multiply_add(self, sums: Self::Sums, pair: i32, weights: &Block) -> Self::Sums;

    /// A bit for each pair of inputs, none of them negative, that is not all zero.
    fn live_pairs(self, inputs: &Block) -> u16;

    /// Each number is shifted left, and must then fit 15 bits. Gives their squares over 2^15, rounded.
    #[inline(always)]
    fn square(self, block: &Block, shift: u32) -> Block {
        let mut squares = *block;
        for number in &mut squares.0 {
            *number = ((i32::from(*number << shift).pow(2) + (1 << 14)) >> 15) as i16;
        }
        squares
    }

    /// The bits of the largest number, or of 0. As integers, positive floats keep their order.
    #[inline(always)]
    fn largest_bits(self, floats: &[Floats]) -> u32 {
        bytemuck::cast_slice(floats).iter().copied().fold(0, i32::max) as u32
    }

    /// The numbers times `scale`, rounded, with 0 for negative ones. The results must fit 15 bits.
    #[inline(always)]
    fn rectify(self, floats: &[Floats; 2], scale: f32) -> Block {
        let (bits, mut block) = (bytemuck::cast_ref::<_, [i32; BLOCK]>(floats), [0; BLOCK]);
        for lane in 0..BLOCK {
            block[lane] = round(f32::from_bits(bits[lane].max(0) as u32) * scale);
        }
        Block(block)
    }
}

/// Plain Rust, which the compiler vectorises with what every processor of the target has.
#[derive(Clone, Copy)]
pub(crate) struct Portable;

impl Lanes for Portable {
    type Sums = [i32; SUMS];

    #[inline(always)]
    fn multiply_add(self, mut sums: Self::Sums, pair: i32, weights: &Block) -> Self::Sums {
        let [first, second] = bytemuck::cast::<i32, [i16; 2]>(pair).map(i32::from);
        for (at, sum) in sums.iter_mut().enumerate() {
            *sum += first * i32::from(weights.0[place(0, at)]) + second * i32::from(weights.0[place(1, at)]);
        }
        sums
    }

    #[inline(always)]
    fn live_pairs(self, inputs: &Block) -> u16 {
        let pairs: &[i32; SUMS] = bytemuck::cast_ref(inputs);
        (0..SUMS).fold(0, |live, at| live | u16::from(pairs[at] != 0) << at)
    }
}
