//! Muon's step by the learner's own products.

use burn::tensor::{Device, Tensor};

use super::product::{Left, product, symmetric_product, transposed};
use crate::kernels::step_rule::{MUON_MOMENTUM, NEWTON_SCHULZ_STEPS, StepRule};
use crate::kernels::tensors::{floats, matrix};

/// Each Newton-Schulz step turns a singular value `s` into `a s + b s³ + c s⁵`.
const COEFFICIENTS: [f32; 3] = [3.4445, -4.775, 2.0315];
const LEAST_NORM: f32 = 1e-7;
/// The root mean square of a step at rate 1, which is about that of AdamW's.
const STEP_SIZE: f64 = 0.2;

pub(super) fn step(
    value: Tensor<2>,
    velocity: Tensor<2>,
    mut direction: Vec<f32>,
    rule: StepRule,
) -> [Tensor<2>; 2] {
    let [rows, columns] = value.dims();
    let [mut weights, mut velocity] = [value, velocity].map(floats);
    for (velocity, gradient) in velocity.iter_mut().zip(&mut direction) {
        *velocity = *velocity * MUON_MOMENTUM + *gradient;
        *gradient += *velocity * MUON_MOMENTUM;
    }
    let direction = if rows >= columns {
        orthogonalised(direction, columns)
    } else {
        transposed(&orthogonalised(transposed(&direction, columns), rows), rows)
    };
    let rate = (rule.rate * STEP_SIZE * (rows.max(columns) as f64).sqrt()) as f32;
    let kept = (1.0 - rule.rate * rule.weight_decay) as f32;
    weights.iter_mut().zip(direction).for_each(|(weight, change)| *weight = *weight * kept - change * rate);
    [weights, velocity].map(|numbers| matrix(numbers, rows, &Device::flex()))
}

/// A matrix with no more columns than rows, after Newton-Schulz steps have moved its singular values towards 1.
///
/// Each step multiplies it by a polynomial of its Gram matrix. These are small and symmetric and they commute, so
/// they are multiplied with each other first.
fn orthogonalised(mut tall: Vec<f32>, columns: usize) -> Vec<f32> {
    let ([a, b, c], times) = (COEFFICIENTS, |left: &[f32], right: &[f32]| {
        symmetric_product(Left::Transposed(left), right, columns)
    });
    let polynomial = |gram: &[f32]| {
        let mut factor = times(gram, gram);
        factor.iter_mut().zip(gram).for_each(|(squared, gram)| *squared = c * *squared + b * gram);
        factor.iter_mut().step_by(columns + 1).for_each(|diagonal| *diagonal += a);
        factor
    };
    let mut gram = times(&tall, &tall);
    let scale = gram.iter().step_by(columns + 1).sum::<f32>().sqrt().max(LEAST_NORM).recip();
    tall.iter_mut().for_each(|number| *number *= scale);
    gram.iter_mut().for_each(|number| *number *= scale * scale);
    let mut factor = polynomial(&gram);
    let mut all = factor.clone();
    for _ in 1..NEWTON_SCHULZ_STEPS {
        gram = times(&factor, &times(&gram, &factor));
        factor = polynomial(&gram);
        all = times(&all, &factor);
    }
    product(Left::Plain(&tall), &all, [tall.len() / columns, columns])
}

#[cfg(test)]
mod tests {
    use kboo_run::OptimizerName;
    use kboo_util::random::derive;
    use rand::RngExt;

    use super::*;
    use crate::kernels::fused::Fused;
    use crate::kernels::{Kernels, Plain};

    #[test]
    fn the_fused_steps_of_muon_and_sgd_equal_burns() {
        let rng = &mut derive(0, "test", &[]);
        let rule = StepRule { optimizer: OptimizerName::Muon, rate: 0.1, weight_decay: 0.05 };
        for [rows, columns] in [[48, 16], [5, 37], [9, 9]] {
            let [value, velocity, gradient] = [(); 3].map(|()| {
                matrix(
                    (0..rows * columns).map(|_| rng.random_range(-1.0..1.0)).collect(),
                    rows,
                    &Device::flex(),
                )
            });
            let [ours, theirs] = [&Fused as &dyn Kernels, &Plain].map(|kernels| {
                kernels.muon(value.clone(), velocity.clone(), std::slice::from_ref(&gradient), rule)
            });
            let terms = [gradient.clone(), velocity.clone()];
            let [our_sgd, their_sgd] = [&Fused as &dyn Kernels, &Plain]
                .map(|kernels| kernels.sgd(value.clone(), velocity.clone(), &terms, rule).map(floats));
            assert_eq!(our_sgd, their_sgd);
            let distance =
                |a: &Tensor<2>, b: &Tensor<2>| (a.clone() - b.clone()).abs().max().into_scalar::<f32>();
            assert!(distance(&ours[0], &value) > 0.01);
            assert!(distance(&ours[0], &theirs[0]) < 1e-3 && distance(&ours[1], &theirs[1]) < 1e-6);
        }
    }
}
