//! AdamW. On the processor its step is one pass over the weights, where burn's takes a dozen.

use burn::optim::{AdamWConfig, AdamWState, AdaptiveMomentumState, Optimizer};
use burn::tensor::{Device, Tensor};
use kboo_util::simd::with_widest_vectors;
use rayon::prelude::*;

use super::step_rule::{GRADIENT_FLOOR, StepRule, gradient};
use crate::model::{floats, in_place, is_on_processor, matrix, primitive};

const BETA_1: f32 = 0.9;
const BETA_2: f32 = 0.999;
const EPSILON: f32 = 1e-5;
/// The weights that one thread takes at a time.
const BLOCK: usize = 16_384;
/// The gradient's terms are added up for so many weights at a time, which stay in a core's nearest cache.
const STRETCH: usize = 512;

/// What AdamW remembers about one parameter.
#[derive(Clone)]
pub(super) struct Moments {
    pub steps: usize,
    /// The running mean of the gradients.
    pub mean: Tensor<2>,
    /// That of their squares.
    pub mean_square: Tensor<2>,
}

impl Moments {
    /// Before the first step of a parameter with this `value`.
    pub fn zeros(value: &Tensor<2>) -> Self {
        Self { steps: 0, mean: value.zeros_like(), mean_square: value.zeros_like() }
    }

    /// Gives the parameter's next value, and the next moments. Its gradient is the sum of `terms`.
    pub fn step(self, value: Tensor<2>, terms: &[Tensor<2>], rule: StepRule) -> (Tensor<2>, Self) {
        if is_on_processor(&value) {
            self.fused(value, terms, rule)
        } else {
            self.by_burn(value, terms, rule)
        }
    }

    fn by_burn(self, value: Tensor<2>, terms: &[Tensor<2>], rule: StepRule) -> (Tensor<2>, Self) {
        let adamw = AdamWConfig::new().with_beta_1(BETA_1).with_beta_2(BETA_2).with_epsilon(EPSILON);
        let adamw = adamw.with_weight_decay(rule.weight_decay as f32).build();
        let momentum = AdaptiveMomentumState {
            time: self.steps,
            moment_1: self.mean,
            moment_2: self.mean_square,
            max_moment_2: None,
        };
        let (value, state) = adamw.step(rule.rate, value, gradient(terms), Some(AdamWState { momentum }));
        let AdaptiveMomentumState { time, moment_1, moment_2, .. } =
            state.expect("AdamW has a state").momentum;
        (value, Self { steps: time, mean: moment_1, mean_square: moment_2 })
    }

    fn fused(self, value: Tensor<2>, terms: &[Tensor<2>], rule: StepRule) -> (Tensor<2>, Self) {
        let ([rows, _], steps) = (value.dims(), self.steps + 1);
        let factors = Factors::new(steps, rule);
        let terms: Vec<_> = terms.iter().cloned().map(primitive).collect();
        let terms: Vec<&[f32]> = terms.iter().map(in_place).collect();
        let [mut weights, mut means, mut squares] = [value, self.mean, self.mean_square].map(floats);
        let blocks =
            (weights.par_chunks_mut(BLOCK), means.par_chunks_mut(BLOCK), squares.par_chunks_mut(BLOCK));
        blocks.into_par_iter().enumerate().for_each(|(block, (weights, means, squares))| {
            with_widest_vectors(
                #[inline(always)]
                || factors.apply(&terms, block * BLOCK, [weights, means, squares]),
            );
        });
        let [value, mean, mean_square] =
            [weights, means, squares].map(|all| matrix(all, rows, &Device::flex()));
        (value, Self { steps, mean, mean_square })
    }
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
            corrections: [BETA_1, BETA_2].map(|beta| (1.0 - beta.powi(steps as i32)).recip()),
        }
    }

    /// Steps the weights whose gradients start at `first` in each of the `terms`.
    #[inline(always)]
    fn apply(self, terms: &[&[f32]], first: usize, [weights, means, squares]: [&mut [f32]; 3]) {
        for start in (0..weights.len()).step_by(STRETCH) {
            let mut gradients = [0.0; STRETCH];
            let gradients = &mut gradients[..STRETCH.min(weights.len() - start)];
            for term in terms {
                gradients.iter_mut().zip(&term[first + start..]).for_each(|(sum, term)| *sum += term);
            }
            let states = weights[start..].iter_mut().zip(&mut means[start..]).zip(&mut squares[start..]);
            for (((weight, mean), square), gradient) in states.zip(gradients) {
                let gradient = *gradient + GRADIENT_FLOOR;
                *mean = *mean * BETA_1 + gradient * (1.0 - BETA_1);
                *square = *square * BETA_2 + gradient * gradient * (1.0 - BETA_2);
                let change = *mean * self.corrections[0] / ((*square * self.corrections[1]).sqrt() + EPSILON);
                *weight = *weight * self.kept - change * self.rate;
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
            ours = ours.1.fused(ours.0, &terms, rule);
            theirs = theirs.1.by_burn(theirs.0, &terms, rule);
        }
        let distance =
            |a: &Tensor<2>, b: &Tensor<2>| (a.clone() - b.clone()).abs().max().into_scalar::<f32>();
        assert!(distance(&ours.0, &first) > 1e-3 && distance(&ours.0, &theirs.0) < 1e-6);
        assert!(floats(ours.1.mean_square) == floats(theirs.1.mean_square));
    }
}
