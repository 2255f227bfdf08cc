//! The exponential function. The platform's own rounds differently from machine to machine.

/// `e^x` for `x` up to 0, within four millionths, and no smaller than `e^-30`.
#[inline(always)]
pub fn exp(x: f32) -> f32 {
    const ROUNDER: f32 = 12_582_912.0;
    let power = if x > -30.0 { x } else { -30.0 } * std::f32::consts::LOG2_E;
    let rounded = power + ROUNDER;
    let r = (power - (rounded - ROUNDER)) * std::f32::consts::LN_2;
    let square = r * r;
    let tail = (0.5 + r * (1.0 / 6.0)) + square * (1.0 / 24.0 + r * (1.0 / 120.0));
    let series = (1.0 + r) + square * tail;
    f32::from_bits(series.to_bits().wrapping_add(rounded.to_bits() << 23))
}

/// [`exp`] of each number.
#[inline(always)]
pub fn exps<const N: usize>(mut numbers: [f32; N]) -> [f32; N] {
    for number in &mut numbers {
        *number = exp(*number);
    }
    numbers
}

/// The hyperbolic tangent.
#[inline(always)]
pub fn tanh(x: f32) -> f32 {
    let small = exp(-2.0 * x.abs());
    ((1.0 - small) / (1.0 + small)).copysign(x)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exp_is_close_to_the_real_one() {
        for x in (0..3000).map(|step| step as f32 * -0.01) {
            assert!((exp(x) / x.exp() - 1.0).abs() < 1e-5, "{x}");
        }
        assert_eq!(exp(0.0), 1.0);
    }
}
