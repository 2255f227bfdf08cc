//! Noticing a network that has stopped telling positions apart, although its loss is still a number.

use kboo_net::probe_states;
use kboo_rules::State;
use kboo_run::Config;
use kboo_util::Result;

use crate::kernels::Losses;
use crate::network::InferenceModel;
use crate::selfplay::SelfPlayData;

/// A network has collapsed if its values, and the logits of each action, all lie within this range. Flat values
/// alone are no fault: in long games they stay so until the policy is good enough to tell who is ahead.
const FLAT_OUTPUTS: f32 = 0.02;
/// That is a fault only if the value targets differ by more than this, and it has had these steps to learn them.
const VARIED_TARGETS: f32 = 0.5;
const LEAST_STEPS: usize = 100;
/// Outputs that hardly differ at all are a fault at any age: the units between input and output have died.
const EQUAL_OUTPUTS: f32 = 1e-3;
/// A policy that knows nothing has a loss below 4, so one above this comes from weights that have exploded.
const EXPLODED_LOSS: f64 = 50.0;

/// Judges networks by their values of some fixed positions.
pub(crate) struct HealthCheck<'a> {
    config: &'a Config,
    probe: Vec<State>,
}

impl<'a> HealthCheck<'a> {
    pub fn new(config: &'a Config) -> Self {
        Self { config, probe: probe_states(&config.rules) }
    }

    /// What is wrong with a network that has taken this many steps, the last of them on `games`
    /// and with these `losses`.
    pub fn warning(
        &self,
        network: &InferenceModel,
        steps: usize,
        losses: Losses,
        games: &SelfPlayData,
    ) -> Result<Option<String>> {
        if losses.policy > EXPLODED_LOSS {
            return Ok(Some(format!(
                "The network's weights have exploded: its policy loss is above {EXPLODED_LOSS}. {}",
                self.cause()
            )));
        } else if self.probe.len() <= 2
            || range(games.samples().map(|sample| sample.value.0)) < VARIED_TARGETS
        {
            return Ok(None);
        }
        let actions = self.config.rules.action_count();
        let (logits, values) = network.evaluate(&self.probe, actions)?;
        let of_actions =
            (0..actions).map(|action| usual_range(logits[action..].iter().step_by(actions).copied()));
        // A value that follows the lead in seeds differs even if no unit is alive.
        let has_lead = network.kernel().is_some_and(|network| network.weights().architecture().lead);
        let widest = of_actions
            .fold(if has_lead { 0.0 } else { usual_range(values.iter().map(|value| value.0)) }, f32::max);
        let is_flat = widest < if steps >= LEAST_STEPS { FLAT_OUTPUTS } else { EQUAL_OUTPUTS };
        Ok(is_flat.then(|| {
            format!(
                "The network has collapsed: it gives one answer for nearly all positions. {}",
                self.cause()
            )
        }))
    }

    fn cause(&self) -> String {
        let (learner, usual) = (&self.config.learner, Config::default().learner);
        let rate = format!("`learner.learning_rate = {}`", learner.learning_rate);
        let blame = |setting: String, default: f64| {
            format!(
                "The likely cause is that {setting} is too high; the default is {default}. Start a new run with a lower one."
            )
        };
        if learner.learning_rate > usual.learning_rate {
            blame(rate, usual.learning_rate)
        } else if learner.weight_decay > usual.weight_decay {
            blame(format!("`learner.weight_decay = {}`", learner.weight_decay), usual.weight_decay)
        } else {
            format!("Start a new run with wider hidden layers, or a lower rate than {rate}.")
        }
    }
}

/// The range without the highest and the lowest eighth, since a few positions may still wake a unit.
fn usual_range(values: impl Iterator<Item = f32>) -> f32 {
    let mut values: Vec<f32> = values.collect();
    values.sort_by(f32::total_cmp);
    values[values.len() - 1 - values.len() / 8] - values[values.len() / 8]
}

fn range(values: impl Iterator<Item = f32>) -> f32 {
    let (low, high) =
        values.fold((f32::MAX, f32::MIN), |(low, high), value| (low.min(value), high.max(value)));
    high - low
}
