//! What judges the positions of a built-in player's tree search.

use kboo_net::{Network, NetworkEvaluator};
use kboo_rules::Rules;
use kboo_search::{Analysis, Limit, Rollouts, Search};
use kboo_util::Result;

/// A player's evaluators. The searches over them are compiled here, fully optimised, whoever asks for one.
#[derive(Debug)]
pub enum Evaluators {
    /// Random playouts, whose search uses one thread.
    Rollouts(Box<Rollouts>),
    /// A network, with an evaluator for each thread.
    Network(Vec<NetworkEvaluator>),
}

impl Evaluators {
    /// Those of a network, or without one, playouts that follow from `seed`.
    pub fn new(network: Option<&Network>, rules: &Rules, seed: u64, threads: usize) -> Self {
        match network {
            Some(network) => Self::Network((0..threads).map(|_| network.evaluator()).collect()),
            None => Self::Rollouts(Rollouts::new(rules, seed).into()),
        }
    }

    /// Searches on until the limit. Gives `None` if the game is over.
    pub fn search(&mut self, search: &mut Search, limit: &Limit) -> Result<Option<Analysis>> {
        Ok(match self {
            Self::Rollouts(evaluator) => search.try_run(&mut **evaluator, limit)?,
            Self::Network(evaluators) => search.run_on_threads(evaluators, limit)?,
        })
    }
}
