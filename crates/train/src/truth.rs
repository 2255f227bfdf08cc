//! How close a run's network comes to exact play.

use kboo_arena::{Suite, TestPosition, from_random_games, questions};
use kboo_rules::{Reward, Rules, State};
use kboo_solve::{Bounds, Tables};
use kboo_util::Result;

use crate::network::InferenceModel;

/// The most positions in each sample.
const SAMPLE: usize = 1000;
/// The positions that may be searched to solve a sample beyond the tables. They take a fraction of a second.
const SOLVING_NODES: u64 = 1_000_000;

/// Two samples of positions in which the move matters. Either can be empty.
pub(crate) struct TruthSamples {
    rules: Rules,
    /// What the network's values stand for.
    reward: Reward,
    /// Self-play has these in its tables, so the network is taught their answers.
    covered: Vec<TestPosition>,
    /// These have more seeds than the tables cover, so the network has only its search to learn them from.
    beyond: Vec<TestPosition>,
}

/// How close a network comes to the exact answers of a sample.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Truth {
    /// How often the bare policy keeps the best result.
    pub policy: f64,
    /// The value's mean distance from the exact one, or from its bounds where only those are known.
    pub value_error: f64,
}

impl TruthSamples {
    /// The samples of a run with these tables. Those beyond them come from the suite, where one ships.
    pub fn new(rules: &Rules, reward: Reward, tables: Option<&Tables>) -> Result<Self> {
        let is_beyond = |question: &TestPosition| {
            question.state.position().seeds_on_board() >= tables.map_or(0, Tables::next_seeds)
        };
        let of_suite: Vec<TestPosition> =
            Suite::shipped(rules).into_iter().flat_map(questions).filter(is_beyond).take(SAMPLE).collect();
        // The search beyond the tables needs exact margins from them.
        let nodes =
            if of_suite.is_empty() && !tables.is_some_and(Tables::has_bounds) { SOLVING_NODES } else { 0 };
        let found = tables.map(|tables| from_random_games(rules, tables, SAMPLE, nodes)).transpose()?;
        let [covered, solved] = found.unwrap_or_default();
        Ok(Self { rules: rules.clone(), reward, covered, beyond: [of_suite, solved].concat() })
    }

    /// Tests a network on the sample that the tables cover, and on the one beyond them.
    pub fn test(&self, network: &InferenceModel) -> Result<[Option<Truth>; 2]> {
        Ok([self.test_on(&self.covered, network)?, self.test_on(&self.beyond, network)?])
    }

    fn test_on(&self, sample: &[TestPosition], network: &InferenceModel) -> Result<Option<Truth>> {
        if sample.is_empty() {
            return Ok(None);
        }
        let states: Vec<State> = sample.iter().map(|question| question.state).collect();
        let (logits, values) = network.evaluate(&states, self.rules.action_count())?;
        let answers = logits.chunks_exact(self.rules.action_count()).zip(values);
        let (mut kept, mut error) = (0.0, 0.0);
        for (question, (logits, value)) in sample.iter().zip(answers) {
            let Bounds { low, high } = question.bounds.expect("these questions have their bounds");
            let [low, high] = [low, high].map(|margin| self.reward.of(&self.rules, margin));
            error += f64::from((value.0 - value.0.clamp(low, high)).abs());
            let action = question.state.legal().max_by(|&a, &b| logits[a].total_cmp(&logits[b]));
            kept += f64::from(question.is_kept_by(action.expect("the state is live")));
        }
        Ok(Some(Truth { policy: kept / states.len() as f64, value_error: error / states.len() as f64 }))
    }
}
