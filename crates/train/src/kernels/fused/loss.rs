//! Each loss in one pass, together with its gradients by the head's outputs.

use kboo_search::Policy;
use kboo_util::exp;
use kboo_util::simd::with_wide_vectors;

use crate::kernels::{Losses, Targets};
use crate::selfplay::Sample;

/// A number for each output of each head, row by row.
#[derive(Clone)]
pub(super) struct Outputs {
    pub policy: Vec<f32>,
    pub value: Vec<f32>,
    pub wdl: Option<Vec<f32>>,
    pub margin: Option<Vec<f32>>,
}

/// The gradients of the loss at these outputs, and its parts.
pub(super) fn loss(
    outputs: Outputs,
    &Targets { rules, samples, batch_size, weights }: &Targets,
) -> (Outputs, Losses) {
    let weigh = |Fit { loss, mut gradients }: Fit, weight: f64| {
        let scale = (weight / batch_size as f64) as f32;
        gradients.iter_mut().for_each(|gradient| *gradient *= scale);
        (gradients, f64::from(loss) / batch_size as f64)
    };

    // The samples lie all over the replay buffer. In a short loop of their own, their waits for memory overlap.
    let mut shares = Vec::with_capacity(samples.len() * rules.action_count());
    samples.iter().for_each(|sample| shares.extend(sample.policy()));
    let allowed = |at: usize| samples[at].legal.bits();
    let (fit, entropy) =
        cross_entropy(outputs.policy, rules.action_count(), allowed, &mut shares, |_, _, _| ());
    let (at_policy, policy) = weigh(fit, 1.0);
    let fit = squared_error(outputs.value, samples, |sample| sample.value.0);
    let (at_value, value) = weigh(fit, if outputs.wdl.is_some() { 0.0 } else { weights.value });
    let of_wdl = |logits| {
        let write = |at: usize, own: &[f32], targets: &mut [f32]| {
            let target = wdl_target(&samples[at], own[1], weights.draw);
            targets.copy_from_slice(if samples[at].has_result() { &target } else { own });
        };
        weigh(cross_entropy(logits, 3, |_| 0b111, &mut vec![0.0; 3 * samples.len()], write).0, weights.value)
    };
    let of_margin = |outputs| {
        weigh(
            squared_error(outputs, samples, |sample| rules.margin_value(sample.margin as f32)),
            weights.margin,
        )
    };
    let ((at_wdl, wdl), (at_margin, margin)) =
        (outputs.wdl.map(of_wdl).unzip(), outputs.margin.map(of_margin).unzip());

    let entropy = f64::from(entropy) / batch_size as f64;
    (
        Outputs { policy: at_policy, value: at_value, wdl: at_wdl, margin: at_margin },
        Losses { policy, value, wdl, margin, entropy, samples: samples.len() as u64 },
    )
}

/// How one head's outputs fit their targets.
struct Fit {
    /// The sum over all samples.
    loss: f32,
    /// One for each output.
    gradients: Vec<f32>,
}

fn squared_error(outputs: Vec<f32>, samples: &[Sample], target: impl Fn(&Sample) -> f32) -> Fit {
    let mut fit = Fit { loss: 0.0, gradients: outputs };
    for (output, sample) in fit.gradients.iter_mut().zip(samples) {
        let error = if sample.has_result() { *output - target(sample) } else { 0.0 };
        fit.loss += error * error;
        *output = 2.0 * error;
    }
    fit
}

/// The fit of a softmax over the classes whose bits are `allowed`, and the sum of its entropies. `targets` has a
/// share for each logit. Both functions get a sample's number, and `adjust` may change its targets, given the softmax.
fn cross_entropy(
    logits: Vec<f32>,
    classes: usize,
    allowed: impl Fn(usize) -> u32,
    targets: &mut [f32],
    adjust: impl Fn(usize, &[f32], &mut [f32]),
) -> (Fit, f32) {
    let mut gradients = logits;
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
