//! AdamW's step as one pass over the weights, where burn's takes a dozen.

use burn::tensor::{Device, Tensor};
use kboo_util::simd::with_widest_vectors;
use rayon::prelude::*;

use crate::kernels::step_rule::{ADAM_BETAS, ADAM_EPSILON, GRADIENT_FLOOR, Moments, StepRule};
use crate::kernels::tensors::{floats, in_place, matrix, primitive};
use crate::kernels::thermometer::add;

/// The weights that one thread takes at a time.
const BLOCK: usize = 16_384;
/// The gradient's terms are added up for so many weights at a time, which stay in a core's nearest cache.
const STRETCH: usize = 512;

/// The new weights are written over the first of the `terms`, since the model still holds the old ones.
pub(super) fn step(
    value: Tensor<2>,
    moments: Moments,
    terms: Vec<Tensor<2>>,
    rule: StepRule,
) -> (Tensor<2>, Moments) {
    let ([rows, _], steps, mut terms) = (value.dims(), moments.steps + 1, terms.into_iter());
    let (factors, first) = (Factors::new(steps, rule), terms.next().expect("there is a term"));
    let (value, terms): (_, Vec<_>) = (primitive(value), terms.map(primitive).collect());
    let (old, terms): (_, Vec<&[f32]>) = (in_place(&value), terms.iter().map(in_place).collect());
    let [mut weights, mut means, mut squares] = [first, moments.mean, moments.mean_square].map(floats);
    let blocks = (weights.par_chunks_mut(BLOCK), means.par_chunks_mut(BLOCK), squares.par_chunks_mut(BLOCK));
    blocks.into_par_iter().enumerate().for_each(|(block, (weights, means, squares))| {
        with_widest_vectors(
            #[inline(always)]
            || factors.apply(old, &terms, block * BLOCK, [weights, means, squares]),
        );
    });
    let [value, mean, mean_square] = [weights, means, squares].map(|all| matrix(all, rows, &Device::flex()));
    (value, Moments { steps, mean, mean_square })
}

/// What is the same for every weight of a step.
#[derive(Clone, Copy)]
struct Factors {
    rate: f32,
    /// The share of a weight that its decay leaves.
    kept: f32,
    /// The moments are multiplied by these, since they start at 0.
    corrections: [f32; 2],
}

impl Factors {
    fn new(steps: usize, StepRule { rate, weight_decay, .. }: StepRule) -> Self {
        Self {
            rate: rate as f32,
            kept: (1.0 - rate * f64::from(weight_decay as f32)) as f32,
            corrections: ADAM_BETAS.map(|beta| (1.0 - beta.powi(steps as i32)).recip()),
        }
    }

    /// Steps the weights that start at `first` in `old` and in the other `terms`. `new` holds their first term so far.
    #[inline(always)]
    fn apply(self, old: &[f32], terms: &[&[f32]], first: usize, [new, means, squares]: [&mut [f32]; 3]) {
        for (new, start) in new.chunks_mut(STRETCH).zip((0..).step_by(STRETCH)) {
            terms.iter().for_each(|term| add(new, &term[first + start..]));
            let states = old[first + start..].iter().zip(&mut means[start..]).zip(&mut squares[start..]);
            for (new, ((old, mean), square)) in new.iter_mut().zip(states) {
                let gradient = *new + GRADIENT_FLOOR;
                *mean = *mean * ADAM_BETAS[0] + gradient * (1.0 - ADAM_BETAS[0]);
                *square = *square * ADAM_BETAS[1] + gradient * gradient * (1.0 - ADAM_BETAS[1]);
                let change =
                    *mean * self.corrections[0] / ((*square * self.corrections[1]).sqrt() + ADAM_EPSILON);
                *new = old * self.kept - change * self.rate;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use kboo_run::OptimizerName;
    use kboo_util::random::derive;
    use rand::RngExt;

    use super::*;
    use crate::kernels::{Kernels, Plain};

    #[test]
    fn the_fused_step_equals_burns() {
        let rng = &mut derive(0, "test", &[]);
        let mut random =
            || matrix((0..177 * 101).map(|_| rng.random_range(-1.0..1.0)).collect(), 177, &Device::flex());
        let rule = StepRule { optimizer: OptimizerName::AdamW, rate: 0.003, weight_decay: 0.05 };
        let first = random();
        let [mut ours, mut theirs] = [(); 2].map(|()| (first.clone(), Moments::zeros(&first)));
        for count in [1, 3, 2] {
            let terms: Vec<Tensor<2>> =
                (0..count).map(|_| random().transpose().reshape([177, 101])).collect();
            ours = step(ours.0, ours.1, terms.clone(), rule);
            theirs = Plain.adamw(theirs.0, theirs.1, terms, rule);
        }
        let distance =
            |a: &Tensor<2>, b: &Tensor<2>| (a.clone() - b.clone()).abs().max().into_scalar::<f32>();
        assert!(distance(&ours.0, &first) > 1e-3 && distance(&ours.0, &theirs.0) < 1e-6);
        assert!(floats(ours.1.mean_square) == floats(theirs.1.mean_square));
    }
}
