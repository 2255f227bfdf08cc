//! What judges the positions of a built-in player's tree search.

use kboo_net::{Network, NetworkEvaluator};
use kboo_rules::Rules;
use kboo_search::{Analysis, Limit, Rollouts, Search};
use kboo_util::Result;

/// An evaluator for each thread. The searches over them are compiled here, fully optimised, whoever asks for one.
#[derive(Debug)]
pub enum Evaluators {
    /// Random playouts.
    Rollouts(Vec<Rollouts>),
    /// A network.
    Network(Vec<NetworkEvaluator>),
}

impl Evaluators {
    /// Those of a network, or without one, playouts that follow from `seed`.
    pub fn new(network: Option<&Network>, rules: &Rules, seed: u64, threads: usize) -> Self {
        match network {
            Some(network) => Self::Network((0..threads).map(|_| network.evaluator()).collect()),
            None => Self::Rollouts(vec![Rollouts::new(rules, seed)]),
        }
    }

    /// Searches on until the limit. Gives `None` if the game is over.
    pub fn search(&mut self, search: &mut Search, limit: &Limit) -> Result<Option<Analysis>> {
        Ok(match self {
            Self::Rollouts(evaluators) => search.run_on_threads(evaluators, limit)?,
            Self::Network(evaluators) => search.run_on_threads(evaluators, limit)?,
        })
    }
}
