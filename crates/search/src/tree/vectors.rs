//! Eight numbers at a time.
//!
//! The hot loops spell out their vectors. Left to the compiler, a loop over lanes is vectorised in one place and
//! becomes eight unpredictable branches in the next.

use bytemuck::cast;
use wide::{f32x4, f32x8, i32x4, i32x8};

pub(crate) const LANES: usize = 8;

/// For each lane, a vector that has all bits set there and none elsewhere.
static ONLY: [[i32; LANES]; LANES] = {
    let (mut table, mut lane) = ([[0; LANES]; LANES], 0);
    while lane < LANES {
        table[lane][lane] = -1;
        lane += 1;
    }
    table
};

/// The mask of one lane.
#[inline(always)]
pub(crate) fn only(lane: usize) -> i32x8 {
    ONLY[lane].into()
}

/// The mask of the lanes whose bits are set.
#[inline(always)]
pub(crate) fn mask_of(bits: u32) -> i32x8 {
    let each = i32x8::from([1, 2, 4, 8, 16, 32, 64, 128]);
    (i32x8::splat(bits as i32) & each).simd_eq(each)
}

/// `yes` in the lanes of `mask`, and `no` in the others.
#[inline(always)]
pub(crate) fn blend(mask: i32x8, yes: f32x8, no: f32x8) -> f32x8 {
    cast::<_, f32x8>(mask).select(yes, no)
}

/// The greatest of some numbers, of which none is NaN.
#[inline(always)]
pub(crate) fn greatest(numbers: f32x8) -> f32 {
    // `wide`'s own reductions hold an SSE instruction in assembly. Amid AVX code, that makes Intel's processors
    // switch modes, which takes longer than the whole rest of a simulation.
    let [low, high]: [f32x4; 2] = cast(numbers);
    let four = low.fast_max(high);
    let two = four.fast_max(four.shuffle_consts::<2, 3, 0, 1>());
    two.fast_max(two.shuffle_consts::<1, 0, 3, 2>()).to_array()[0]
}

/// The sum, added up in the same order on every processor.
#[inline(always)]
pub(crate) fn sum(numbers: f32x8) -> f32 {
    let [low, high]: [f32x4; 2] = cast(numbers);
    let four = low + high;
    let two = four + four.shuffle_consts::<2, 3, 0, 1>();
    (two + two.shuffle_consts::<1, 0, 3, 2>()).to_array()[0]
}

#[inline(always)]
pub(crate) fn total(numbers: i32x8) -> i32 {
    let [low, high]: [i32x4; 2] = cast(numbers);
    let four = low + high;
    let two = four + four.shuffle_consts::<2, 3, 0, 1>();
    (two + two.shuffle_consts::<1, 0, 3, 2>()).to_array()[0]
}

/// The cube roots of positive numbers, within 7%. A float's bits rise nearly as its logarithm does.
#[inline(always)]
pub(crate) fn cube_roots(numbers: f32x8) -> f32x8 {
    let one = i32x8::splat(1f32.to_bits() as i32);
    cast(((cast::<_, i32x8>(numbers) - one).round_float() * (1.0 / 3.0)).fast_round_int() + one)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cube_roots_are_within_seven_percent() {
        for number in (-200..300).map(|step| (step as f32 / 10.0).exp2()) {
            let root = cube_roots(f32x8::splat(number)).to_array()[0];
            assert!((root / number.cbrt() - 1.0).abs() < 0.07, "{number}");
        }
    }
}
