//! Evening out the sizes of a layer's units before they are rounded (cross-layer equalisation).
//!
//! A ReLU unit gives the same network if its inputs are multiplied by a number and its outputs divided by
//! it. The kernel has one scale for all units of a layer, so one that is far larger than the others
//! would cost them their precision. Factors are powers of two, which change no result in floats.

use std::borrow::Cow;

use kboo_util::simd::with_widest_vectors;

use crate::kernel::order::is_free;
use crate::{Layer, Weights};

/// A unit is rescaled only if it stands out from the median by this many doublings.
const OUTLIER_DOUBLINGS: f32 = 3.0;
const MOST_DOUBLINGS: f32 = 40.0;

/// Layers that compute the same as these weights, without units that stand out.
pub(crate) fn balanced(weights: &Weights) -> Cow<'_, [Layer]> {
    let (mut layers, roles) = (Cow::Borrowed(weights.layers()), weights.architecture().roles());
    for at in (0..roles.len()).filter(|&at| is_free(&roles, at)) {
        let power = if at == 0 && weights.architecture().squared { 2 } else { 1 };
        let factors = factors(&layers[at], &layers[at + 1], power);
        if factors.iter().all(|&factor| factor == 1.0) {
            continue;
        }
        let [layer, next] = layers.to_mut().get_disjoint_mut([at, at + 1]).expect("there are both layers");
        let incoming = layer.weight.iter_mut().chain(&mut layer.bias);
        incoming.zip(factors.iter().cycle()).for_each(|(weight, factor)| *weight /= factor);
        for (row, factor) in next.weight.chunks_exact_mut(next.bias.len()).zip(factors) {
            row.iter_mut().for_each(|weight| *weight *= factor.powi(power));
        }
    }
    layers
}

/// For each unit of `layer`, what to divide its inputs by. Its output grows with this `power` of them.
fn factors(layer: &Layer, next: &Layer, power: i32) -> Vec<f32> {
    let mut incoming = vec![Size::default(); layer.outputs()];
    with_widest_vectors(
        #[inline(always)]
        || {
            for row in layer.weight.chunks_exact(layer.outputs()) {
                incoming.iter_mut().zip(row).for_each(|(size, weight)| *size = size.with(weight));
            }
        },
    );
    let outgoing = (0..layer.outputs()).map(|unit| next.row(unit).iter().fold(Size::default(), Size::with));
    let [incoming, outgoing] = [incoming, outgoing.collect()].map(doublings_above_median);
    let factor = |(incoming, outgoing): (f32, f32)| {
        let doublings =
            ((incoming - outgoing) / (1 + power) as f32).round().clamp(-MOST_DOUBLINGS, MOST_DOUBLINGS);
        let stands_out = incoming.max(outgoing) >= OUTLIER_DOUBLINGS && doublings.abs() >= 2.0;
        if stands_out { 2f32.powi(doublings as i32) } else { 1.0 }
    };
    incoming.into_iter().zip(outgoing).map(factor).collect()
}

/// The sum of the binary exponents of some weights, and their number. Zeros are left out. A unit of the
/// neighbouring layer that stands out moves the mean exponent of every unit here alike, and so misleads none.
#[derive(Clone, Copy, Default)]
struct Size {
    exponents: u32,
    weights: u32,
}

impl Size {
    #[inline(always)]
    fn with(self, weight: &f32) -> Self {
        let exponent = weight.abs().to_bits() >> 23;
        Self { exponents: self.exponents + exponent, weights: self.weights + u32::from(exponent > 0) }
    }
}

fn doublings_above_median(sizes: Vec<Size>) -> Vec<f32> {
    let means: Vec<f32> =
        sizes.iter().map(|size| size.exponents as f32 / size.weights.max(1) as f32).collect();
    let median = *means.clone().select_nth_unstable_by(means.len() / 2, f32::total_cmp).1;
    means.iter().map(|mean| mean - median).collect()
}
