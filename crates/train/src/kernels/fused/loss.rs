//! Each loss in one pass together with its gradients by the head's outputs. burn's autodiff takes them from there.

use burn::tensor::Tensor;
use kboo_search::Policy;
use kboo_util::exp;
use kboo_util::simd::with_wide_vectors;

use crate::kernels::{Losses, Targets, floats, matrix};
use crate::model::Heads;
use crate::selfplay::Sample;

pub(super) fn loss(
    heads: Heads,
    &Targets { rules, samples, batch_size, weights }: &Targets,
) -> (Tensor<1>, Losses) {
    let mut terms = Vec::new();
    let mut add = |outputs: Tensor<2>, Fit { loss, mut gradients }: Fit, weight: f64| {
        let scale = (weight / batch_size as f64) as f32;
        gradients.iter_mut().for_each(|gradient| *gradient *= scale);
        let gradients = matrix(gradients, samples.len(), &outputs.device());
        terms.push((outputs * gradients).sum());
        f64::from(loss) / batch_size as f64
    };

    // The samples lie all over the replay buffer. In a short loop of their own, their waits for memory overlap.
    let mut shares = Vec::with_capacity(samples.len() * rules.action_count());
    samples.iter().for_each(|sample| shares.extend(sample.policy()));
    let (fit, entropy) =
        cross_entropy(&heads.policy, |at| samples[at].legal.bits(), &mut shares, |_, _, _| ());
    let policy = add(heads.policy, fit, 1.0);
    let fit = squared_error(&heads.value, samples, |sample| sample.value.0);
    let value = add(heads.value, fit, if heads.wdl.is_some() { 0.0 } else { weights.value });
    let wdl = heads.wdl.map(|logits| {
        let write = |at: usize, own: &[f32], targets: &mut [f32]| {
            targets.copy_from_slice(&wdl_target(&samples[at], own[1], weights.draw));
        };
        let (fit, _) = cross_entropy(&logits, |_| 0b111, &mut vec![0.0; 3 * samples.len()], write);
        add(logits, fit, weights.value)
    });
    let margin = heads.margin.map(|outputs| {
        let fit = squared_error(&outputs, samples, |sample| rules.margin_value(sample.margin as f32));
        add(outputs, fit, weights.margin)
    });

    let entropy = f64::from(entropy) / batch_size as f64;
    let total = terms.into_iter().reduce(|sum, term| sum + term).expect("there is a head");
    (total, Losses { policy, value, wdl, margin, entropy, samples: samples.len() as u64 })
}

/// How one head's outputs fit their targets.
struct Fit {
    /// The sum over all samples.
    loss: f32,
    /// One for each output.
    gradients: Vec<f32>,
}

fn squared_error(outputs: &Tensor<2>, samples: &[Sample], target: impl Fn(&Sample) -> f32) -> Fit {
    let mut fit = Fit { loss: 0.0, gradients: floats(outputs.clone()) };
    for (output, sample) in fit.gradients.iter_mut().zip(samples) {
        let error = *output - target(sample);
        fit.loss += error * error;
        *output = 2.0 * error;
    }
    fit
}

/// The fit of a softmax over the classes whose bits are `allowed`, and the sum of its entropies. `targets` has a
/// share for each logit. Both functions get a sample's number, and `adjust` may change its targets, given the softmax.
fn cross_entropy(
    logits: &Tensor<2>,
    allowed: impl Fn(usize) -> u32,
    targets: &mut [f32],
    adjust: impl Fn(usize, &[f32], &mut [f32]),
) -> (Fit, f32) {
    let (classes, mut gradients) = (logits.dims()[1], floats(logits.clone()));
    let (loss, entropy) = with_wide_vectors(
        #[inline(always)]
        || {
            let (chances, mut loss, mut entropy) = (&mut Policy::default()[..classes], 0.0, 0.0);
            let rows = gradients.chunks_exact_mut(classes).zip(targets.chunks_exact_mut(classes));
            for (at, (row, targets)) in rows.enumerate() {
                softmax(row, allowed(at), chances);
                adjust(at, chances, targets);
                for ((log, chance), target) in row.iter_mut().zip(&*chances).zip(&*targets) {
                    loss -= target * *log;
                    entropy -= chance * *log;
                    *log = chance - target;
                }
            }
            (loss, entropy)
        },
    );
    (Fit { loss, gradients }, entropy)
}

/// Gives each class its chance, which is 0 unless its bit is `allowed`. The `logits` of the others become the
/// logarithms of their chances.
#[inline(always)]
fn softmax(logits: &mut [f32], allowed: u32, chances: &mut [f32]) {
    let weight = |class: usize| (allowed >> class & 1) as f32;
    let masked = logits.iter().enumerate().map(|(class, logit)| logit + (1.0 - weight(class)) * f32::MIN);
    let (top, mut sum) = (masked.fold(f32::MIN, f32::max), 0.0);
    for (class, (chance, logit)) in chances.iter_mut().zip(&*logits).enumerate() {
        *chance = weight(class) * exp((logit - top).min(0.0));
        sum += *chance;
    }
    let (scale, offset) = (sum.recip(), top + sum.ln());
    chances.iter_mut().for_each(|chance| *chance *= scale);
    logits.iter_mut().for_each(|logit| *logit -= offset);
}

/// One sample's target for a win/draw/loss head, given the network's `own` chance of a draw.
fn wdl_target(sample: &Sample, own: f32, weight: f32) -> [f32; 3] {
    let value = sample.value.0.clamp(-1.0, 1.0);
    let room = 1.0 - value.abs();
    let shown = if sample.margin == 0 { room } else { 0.0 };
    let draw = (own + weight * (shown - own)).min(room);
    [(1.0 - draw + value) / 2.0, draw, (1.0 - draw - value) / 2.0]
}
