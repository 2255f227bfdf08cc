//! The root of a search, as a [`RootPolicy`](crate::RootPolicy) sees it.

pub(crate) mod batch;
pub(crate) mod decide;
pub(crate) mod gumbel;
pub(crate) mod policy;
pub(crate) mod puct;

use kboo_rules::{Actions, Relative};
use rand::Rng;
use rand_distr::{Distribution, Gamma};

use crate::tree::Tree;
use crate::tree::edges::{Edges, node_visits, select};
use crate::tree::vectors::LANES;
use crate::{MAX_ACTIONS, Policy, SearchOptions};

/// A number of visits for each action.
pub(crate) type Visits = [i32; MAX_ACTIONS];

/// The position whose move is being chosen, with what the search knows of its actions so far.
/// Values are the mover's. Methods that take an action expect a legal one.
#[derive(Debug)]
pub struct Root<'a> {
    tree: &'a mut Tree,
    node: usize,
    simulations: u64,
    options: &'a SearchOptions,
}

impl<'a> Root<'a> {
    pub(crate) fn new(tree: &'a mut Tree, node: usize, simulations: u64, options: &'a SearchOptions) -> Self {
        Self { tree, node, simulations, options }
    }

    /// The visits of all actions so far.
    pub(crate) fn all_visits(&self) -> Visits {
        let mut visits = Visits::default();
        self.tree.legal_edges(self.node).for_each(|edge| visits[edge.action] = edge.visits);
        visits
    }

    /// The action that PUCT would choose if the `kept` visits had told their values, but did not count. In a graph
    /// too, c_puct is that of the options, unscaled.
    pub(crate) fn choice_without(&self, kept: &Visits) -> usize {
        let own = self.tree.edges_of(self.node);
        let mut edges: [Edges; MAX_ACTIONS / LANES] = [own[0]; _];
        for ((edges, own), kept) in edges.iter_mut().zip(own).zip(kept.as_chunks::<LANES>().0) {
            *edges = Edges { visits: std::array::from_fn(|lane| own.visits[lane] - kept[lane]), ..*own };
        }
        let edges = &edges[..own.len()];
        select(edges, self.options.exploration_term(node_visits(edges)), self.options.priors)
    }

    /// [`Root::visit_shares`] without the `kept` visits.
    pub(crate) fn shares_without(&self, kept: &Visits) -> Policy {
        let (all, visits) = (self.visit_shares(), self.all_visits());
        let new: Policy = std::array::from_fn(|action| {
            f32::from(all[action] > 0.0) * (visits[action] - kept[action]) as f32
        });
        let sum: f32 = new.iter().sum();
        if self.tree.nodes[self.node].unproven == 0 || sum == 0.0 {
            all
        } else {
            new.map(|visits| visits / sum)
        }
    }

    /// The legal actions.
    pub fn legal(&self) -> Actions {
        self.tree.nodes[self.node].state.legal()
    }

    /// The simulations that have been run for this move. Those kept from earlier moves do not count.
    pub fn simulations(&self) -> u64 {
        self.simulations
    }

    /// An action's share before any search.
    pub fn prior(&self, action: usize) -> f32 {
        self.tree.edge(self.node, action).prior
    }

    /// The simulations that went through an action, those kept from earlier moves included.
    pub fn visits(&self, action: usize) -> u64 {
        self.tree.edge(self.node, action).visits as u64
    }

    /// The evaluator's own value of the position.
    pub fn evaluation(&self) -> Relative<f32> {
        Relative(self.tree.nodes[self.node].value)
    }

    /// The mean value that came back through an action, or `None` if it has no visit.
    pub fn value(&self, action: usize) -> Option<Relative<f32>> {
        let edge = self.tree.edge(self.node, action);
        (edge.visits > 0).then_some(Relative(edge.value))
    }

    /// Whether an action's value is exact. It then gets no further simulations of its own.
    pub fn is_proven(&self, action: usize) -> bool {
        self.tree.edge(self.node, action).link.is_proven()
    }

    /// The action that the search would play. By plain PUCT that is the most visited, unless exact values show another to be better.
    pub fn best(&self) -> usize {
        self.tree.best_edge(self.node).action
    }

    /// Each action's share of the visits. In a solved position the best actions have equal shares.
    pub fn visit_shares(&self) -> Policy {
        self.tree.visit_shares(self.node)
    }

    /// Draws an action with a chance that grows as its visits to the power of `1 / temperature`.
    /// At temperature 0 it gives the best.
    pub fn sample(&self, temperature: f32, rng: &mut dyn Rng) -> usize {
        self.tree.sample(self.node, temperature, rng)
    }

    /// Mixes Dirichlet noise of this `concentration` into the priors, as `share` of them.
    /// It does nothing unless the share is from 0 to 1 and the concentration is positive.
    pub fn add_noise(&mut self, share: f32, concentration: f32, rng: &mut dyn Rng) {
        let Ok(gamma) = Gamma::new(concentration, 1.0) else { return };
        let mut noise = Policy::default();
        self.legal().for_each(|action| noise[action] = gamma.sample(rng));
        let sum: f32 = noise.iter().sum();
        if (0.0..=1.0).contains(&share) && sum.is_normal() {
            for action in self.legal() {
                let (edges, lane) = self.tree.lane_mut(self.node, action);
                edges.priors[lane] = (1.0 - share) * edges.priors[lane] + share * noise[action] / sum;
            }
        }
    }
}
