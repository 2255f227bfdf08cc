//! The first layer, the loss and the optimisers in burn's tensor operations, for any device.

use burn::optim::decay::WeightDecayConfig;
use burn::optim::momentum::{MomentumConfig, MomentumState};
use burn::optim::{
    AdamWConfig, AdamWState, AdaptiveMomentumState, AdjustLrFn, MuonConfig, MuonState, Optimizer,
};
use burn::tensor::activation::{log_softmax, softmax};
use burn::tensor::module::linear;
use burn::tensor::{IndexingUpdateOp, Int, Tensor, TensorData};

use super::step_rule::{
    ADAM_BETAS, ADAM_EPSILON, GRADIENT_FLOOR, MUON_MOMENTUM, NEWTON_SCHULZ_STEPS, SGD_MOMENTUM,
};
use super::{Activation, Kernels, LossWeights, Moments, Pass, StepRule, Tally, Targets, matrix, on_tape};
use crate::model::{Counts, Heads, Observations, SharedModel};
use crate::selfplay::Sample;

/// Added to the logit of an illegal action, whose chance is then 0.
const ILLEGAL: f32 = -1e9;

#[derive(Debug)]
pub(crate) struct Plain;

impl Kernels for Plain {
    /// Only the places of the ones are sent to the device. It notes the place that each field shows, and then
    /// compares each column with that of its field.
    fn dense(&self, observations: &Observations, counts: Counts) -> Tensor<2> {
        let (sparse, device) = (&observations.sparse, observations.device());
        let (fields, size, batch) = (sparse.encoder.fields(), sparse.encoder.size(), sparse.len());
        let integers = |numbers: Vec<i32>| {
            let shape = [numbers.len()];
            Tensor::<1, Int>::from_data(TensorData::new(numbers, shape), device)
        };
        // Places count from 1, so that a 0 can fill short rows and adds nothing.
        let width = sparse.rows().map(<[u16]>::len).max().unwrap_or_default().next_multiple_of(8).max(8);
        let mut places = vec![0; batch * width];
        for (places, row) in places.chunks_exact_mut(width).zip(sparse.rows()) {
            places.iter_mut().zip(row).for_each(|(place, &own)| *place = i32::from(own) + 1);
        }
        let of_columns =
            || (0..).zip(fields).flat_map(|(number, field)| field.range.clone().map(move |_| number));
        let (places, of_places) = (integers(places), integers([0].into_iter().chain(of_columns()).collect()));
        let shown = Tensor::<2, Int>::zeros([batch, fields.len()], device).scatter(
            1,
            of_places.select(0, places.clone()).reshape([batch, width]),
            places.reshape([batch, width]),
            IndexingUpdateOp::Add,
        );
        let shown = shown.select(1, integers(of_columns().collect()));
        let ordered = if counts == Counts::Thermometer { sparse.encoder.ordered_size() } else { 0 };
        let highest = (1..=size).map(|place| if place <= ordered { size } else { place } as i32);
        let [lowest, highest] = [(1..=size as i32).collect(), highest.collect()]
            .map(|bounds| integers(bounds).reshape([1, size]));
        shown.clone().greater_equal(lowest).bool_and(shown.lower_equal(highest)).float()
    }

    fn first_layer(
        &self,
        observations: &Observations,
        weight: Tensor<2>,
        bias: Tensor<1>,
        activation: Activation,
    ) -> Tensor<2> {
        activation.of(linear(observations.thermometer(), weight, Some(bias)))
    }

    fn pass(
        &self,
        model: &SharedModel,
        observations: &Observations,
        targets: &Targets,
        learns: bool,
    ) -> Pass {
        on_tape(model, observations, learns, |heads| loss(heads, targets))
    }

    fn adamw(
        &self,
        value: Tensor<2>,
        moments: Moments,
        terms: Vec<Tensor<2>>,
        rule: StepRule,
    ) -> (Tensor<2>, Moments) {
        let adamw = AdamWConfig::new()
            .with_beta_1(ADAM_BETAS[0])
            .with_beta_2(ADAM_BETAS[1])
            .with_epsilon(ADAM_EPSILON);
        let adamw = adamw.with_weight_decay(rule.weight_decay as f32).build();
        let momentum = AdaptiveMomentumState {
            time: moments.steps,
            moment_1: moments.mean,
            moment_2: moments.mean_square,
            max_moment_2: None,
        };
        let (value, state) = adamw.step(rule.rate, value, gradient(&terms), Some(AdamWState { momentum }));
        let AdaptiveMomentumState { time, moment_1, moment_2, .. } =
            state.expect("AdamW has a state").momentum;
        (value, Moments { steps: time, mean: moment_1, mean_square: moment_2 })
    }

    fn muon(
        &self,
        value: Tensor<2>,
        velocity: Tensor<2>,
        terms: &[Tensor<2>],
        rule: StepRule,
    ) -> [Tensor<2>; 2] {
        let gradient = gradient(terms);
        let momentum =
            MomentumConfig::new().with_momentum(MUON_MOMENTUM.into()).with_dampening(0.0).with_nesterov(true);
        let muon = MuonConfig::new()
            .with_weight_decay(Some(WeightDecayConfig::new(rule.weight_decay as f32)))
            .with_momentum(momentum)
            .with_ns_steps(NEWTON_SCHULZ_STEPS)
            .with_adjust_lr_fn(AdjustLrFn::MatchRmsAdamW)
            .build();
        // burn keeps its velocity to itself, so the next one is worked out here as well.
        let next_velocity = velocity.clone().mul_scalar(MUON_MOMENTUM) + gradient.clone();
        let state = MuonState::new(MomentumState::new(velocity));
        [muon.step(rule.rate, value, gradient, Some(state)).0, next_velocity]
    }

    fn sgd(
        &self,
        value: Tensor<2>,
        velocity: Tensor<2>,
        terms: &[Tensor<2>],
        rule: StepRule,
    ) -> [Tensor<2>; 2] {
        let gradient = value.clone().mul_scalar(rule.sgd_penalty()) + gradient(terms);
        let velocity = gradient + velocity.mul_scalar(SGD_MOMENTUM);
        [value - velocity.clone().mul_scalar(rule.rate), velocity]
    }
}

/// The gradient of a whole batch, from those of its shards. There must be one.
fn gradient(terms: &[Tensor<2>]) -> Tensor<2> {
    terms.iter().cloned().reduce(|sum, term| sum + term).expect("there is a term").add_scalar(GRADIENT_FLOOR)
}

/// The loss, and its parts.
fn loss(heads: Heads, &Targets { rules, samples, batch_size, weights }: &Targets) -> (Tensor<1>, Tally) {
    let device = heads.policy.device();
    let rows = |width: usize, write: &dyn Fn(&Sample, &mut [f32])| {
        let mut numbers = vec![0.0; samples.len() * width];
        samples.iter().zip(numbers.chunks_exact_mut(width)).for_each(|(sample, row)| write(sample, row));
        matrix(numbers, samples.len(), &device)
    };
    let column = |number: &dyn Fn(&Sample) -> f32| rows(1, &|sample, row| row[0] = number(sample));
    let mean = |terms: Tensor<2>| terms.sum().div_scalar(batch_size as f32);
    let has_result = column(&|sample| f32::from(sample.has_result()));
    let squared_error =
        |outputs: Tensor<2>, targets: Tensor<2>| mean((outputs - targets).square() * has_result.clone());

    let mask = rows(rules.action_count(), &|sample, row| {
        row.fill(ILLEGAL);
        sample.legal.for_each(|action| row[action] = 0.0);
    });
    let shares = rows(rules.action_count(), &|sample, row| {
        row.iter_mut().zip(sample.policy()).for_each(|(number, share)| *number = share);
    });
    let logs = log_softmax(heads.policy + mask, 1);
    let policy = -mean(shares * logs.clone());
    let entropy = -mean(logs.clone().exp() * logs);

    let values = column(&|sample| if sample.has_result() { sample.value.0 } else { 0.0 });
    let value = squared_error(heads.value, values.clone());
    let wdl = heads.wdl.map(|logits| {
        let is_drawn = column(&|sample| f32::from(sample.margin == 0));
        // Without a result, the network's own chances are the target.
        let own = softmax(logits.clone().detach(), 1);
        let targets =
            own.clone() + (wdl_targets(own.clone(), values, is_drawn, weights) - own) * has_result.clone();
        -mean(targets * log_softmax(logits, 1))
    });
    let margin = heads
        .margin
        .map(|outputs| squared_error(outputs, column(&|sample| rules.margin_value(sample.margin as f32))));

    let total = policy.clone() + wdl.clone().unwrap_or_else(|| value.clone()).mul_scalar(weights.value);
    let total = margin.iter().fold(total, |total, margin| total + margin.clone().mul_scalar(weights.margin));
    (total, Tally::of_tensors([policy, value, entropy], [wdl, margin], samples.len()))
}

/// The chances of a win, a draw and a loss whose value is the target.
///
/// Whether one game was drawn is a noisy target, and no search estimates it. So the draw's chance is the network's
/// own, moved by a weight towards what this game shows. With a weight of 1, a bare result becomes a certainty.
fn wdl_targets(
    chances: Tensor<2>,
    values: Tensor<2>,
    is_drawn: Tensor<2>,
    weights: LossWeights,
) -> Tensor<2> {
    let (own, value) = (chances.narrow(1, 1, 1), values.clamp(-1.0, 1.0));
    let room = value.clone().abs().neg().add_scalar(1.0);
    let draw = (own.clone() + (is_drawn * room.clone() - own).mul_scalar(weights.draw)).min_pair(room);
    let decided = draw.clone().neg().add_scalar(1.0);
    Tensor::cat(
        vec![(decided.clone() + value.clone()).div_scalar(2.0), draw, (decided - value).div_scalar(2.0)],
        1,
    )
}
