//! A model in training, and the steps that it takes.

use std::any::Any;
use std::sync::Arc;

use burn::tensor::Device;
use kboo_env::Encoder;
use kboo_run::{Config, LearnerSettings};
use kboo_util::random::Generator;
use kboo_util::{Result, Stop};
use rand::SeedableRng;
use rayon::prelude::*;

use super::gradient::backward;
use super::optimiser::OptimiserState;
use super::schedule::Schedule;
use crate::activity::Gauge;
use crate::deadline::Deadline;
use crate::gpu::guarded;
use crate::kernels::{LossWeights, Losses, Pass, StepRule, Tally, Targets, is_processor};
use crate::model::{ModelEvaluator, Observations, Parameter, Perceptron, SharedModel};
use crate::network::InferenceModel;
use crate::replay::Replay;
use crate::selfplay::{Sample, SelfPlayData};

/// The rate climbs over this many first steps, while Adam's estimates are still rough.
const WARM_UP_STEPS: f64 = 30.0;
/// With up to this many weights, the optimisers take a small part of a second.
const QUICK_WEIGHTS: usize = 1_000_000;
/// A test takes at most this many positions, so many at a time. More would add little, since the positions of
/// one game share their result.
const TEST_POSITIONS: usize = 1024;
const TEST_BATCH: usize = 256;

/// A model with its optimisers. A clone shares tensors until either changes.
#[derive(Clone)]
pub(crate) struct Learner {
    pub model: SharedModel,
    pub(super) parameters: Arc<[Parameter]>,
    /// One for each parameter.
    pub(super) optimisers: Vec<OptimiserState>,
    pub(super) encoder: Encoder,
    pub(super) device: Device,
    /// The steps that it has taken.
    pub steps: usize,
}

impl Learner {
    /// A learner that has taken no step, for a model on the processor.
    pub fn new(encoder: Encoder, model: SharedModel) -> Self {
        let parameters: Arc<[Parameter]> = model.parameters().into();
        let optimisers = vec![OptimiserState::Fresh; parameters.len()];
        Self { model, parameters, optimisers, encoder, device: Device::flex(), steps: 0 }
    }

    /// The same model, with optimisers that have taken no step.
    pub fn afresh(&self) -> Self {
        Self::new(self.encoder.clone(), self.model.clone())
    }

    /// Widens the first layer of a built-in network, if the run's settings have outgrown it.
    pub fn grow_to(&mut self, config: &Config) -> Result<()> {
        let Some(perceptron) = (&*self.model as &dyn Any).downcast_ref::<Perceptron>() else { return Ok(()) };
        if perceptron.width() < config.network.hidden[0] {
            let weights = perceptron.weights(&self.encoder)?;
            let wider = Perceptron::widened(&weights, config.network.architecture(), config.run.seed)?;
            *self = Self::new(self.encoder.clone(), Arc::new(wider));
        }
        Ok(())
    }

    /// Lets `work` have the learner on a device, and then brings it back to the processor. If the device fails, it
    /// stays as it was.
    pub fn on<T>(&mut self, device: &Device, work: impl FnOnce(&mut Self) -> T) -> Result<T> {
        if is_processor(device) {
            return Ok(work(self));
        }
        let result;
        (result, *self) = guarded(device, || {
            let mut there = self.moved_to(device);
            (work(&mut there), there.moved_to(&Device::flex()))
        })?;
        Ok(result)
    }

    fn moved_to(&self, device: &Device) -> Self {
        let optimisers = self.optimisers.iter().map(|state| state.moved_to(device)).collect();
        Self { model: self.model.moved_to(device), optimisers, device: device.clone(), ..self.clone() }
    }

    /// The network as it plays. It fails if a weight is not finite.
    pub fn freeze(&self) -> Result<InferenceModel> {
        InferenceModel::new(ModelEvaluator::of(self.model.clone(), &self.encoder, &self.device))
    }

    /// Its losses on positions spread evenly over some games, without learning from them. Gives `None` if
    /// `stop` is requested meanwhile.
    pub fn test(&self, games: &SelfPlayData, stop: &Stop) -> Option<Losses> {
        let count = games.len().min(TEST_POSITIONS);
        let samples: Vec<Sample> = (0..count).map(|at| games.sample(at * games.len() / count)).collect();
        let sum = samples.chunks(TEST_BATCH).try_fold(Tally::default(), |sum, batch| {
            let observations = Observations::of_samples(&self.encoder, batch, &self.device);
            let targets = Targets {
                rules: self.encoder.rules(),
                samples: batch,
                batch_size: count,
                weights: LossWeights::default(),
            };
            let losses = || observations.kernels.pass(&self.model, &observations, &targets, false).losses;
            (!stop.is_requested()).then(|| sum.plus(losses()))
        });
        sum.map(Tally::read)
    }

    /// Takes the steps of `schedule`. Once the time is up it stops after the step under way, and gives `None`
    /// if not even the first could be finished.
    pub fn learn(
        &mut self,
        settings: &LearnerSettings,
        replay: &Replay,
        schedule: &Schedule,
        deadline: &Deadline,
        steps: &Gauge,
    ) -> Option<Losses> {
        let mut rng = Generator::seed_from_u64(schedule.seed);
        let (mut sum, mut taken) = (Tally::default(), 0);
        while taken < schedule.steps && (taken == 0 || !deadline.soft.is_requested()) {
            let warmth = ((self.steps + 1) as f64 / WARM_UP_STEPS).min(1.0);
            let places = replay.draw(settings.batch, &mut rng);
            let Some(losses) = self.step(
                settings,
                replay,
                &places,
                Schedule { rate: schedule.rate * warmth, ..*schedule },
                &deadline.hard,
            ) else {
                break;
            };
            sum = sum.plus(losses);
            taken += 1;
            steps.advance();
        }
        (taken > 0).then(|| Losses::default().plus(sum.read(), (taken as f64).recip()))
    }

    pub fn backward(
        &self,
        replay: &Replay,
        places: &[usize],
        weights: LossWeights,
        stop: &Stop,
    ) -> Option<Pass> {
        backward(&self.model, &self.encoder, &self.device, replay, places, weights, stop)
    }

    /// Does the part of a step that its shards share among them, and learns nothing. This is for timing it.
    pub fn rehearse(&self, settings: &LearnerSettings, replay: &Replay, places: &[usize]) {
        self.backward(replay, places, LossWeights::new(settings, 1.0), &Stop::default());
    }

    /// One step. If `stop` is requested, it is given up and nothing has changed.
    fn step(
        &mut self,
        settings: &LearnerSettings,
        replay: &Replay,
        places: &[usize],
        Schedule { rate, draw_weight, .. }: Schedule,
        stop: &Stop,
    ) -> Option<Tally> {
        let Pass { losses, gradients, model } =
            self.backward(replay, places, LossWeights::new(settings, draw_weight), stop)?;
        let rule = StepRule { optimizer: settings.optimizer, rate, weight_decay: settings.weight_decay };
        // A small model's step is over at once. A large one's states are updated as copies, so that it can be given up.
        let is_long = self.parameters.iter().map(Parameter::size).sum::<usize>() > QUICK_WEIGHTS;
        let before = is_long.then(|| self.optimisers.clone());
        let jobs = (&mut self.optimisers, &*self.parameters, model.values(), gradients).into_par_iter();
        // A GPU takes its work from one thread.
        let at_once = if is_processor(&self.device) { 1 } else { usize::MAX };
        let values =
            jobs.with_min_len(at_once).with_max_len(at_once).map(|(optimiser, parameter, value, terms)| {
                let step =
                    || if terms.is_empty() { value } else { optimiser.step(parameter, value, terms, rule) };
                (!(is_long && stop.is_requested())).then(step)
            });
        let Some(values) = values.collect() else {
            self.optimisers = before.expect("only a long step is given up");
            return None;
        };
        self.model = model.with_values(values);
        self.steps += 1;
        Some(losses)
    }
}
