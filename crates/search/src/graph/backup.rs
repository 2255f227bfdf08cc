//! A node's value, from those of its edges.

use crate::tree::Node;
use crate::tree::edges::{Edges, LANES, greater, greatest, lanes, sum};

/// Below every value.
const UNTRIED: f32 = -2.0;
/// An edge counts half if it is `1 / LEAN` below the best.
const LEAN: f32 = 2.0;
/// A node's own evaluation counts as this many visits.
const OWN_WEIGHT: f32 = 1.8;

pub(super) struct Summary {
    pub mean: f32,
    /// Those of its edges, and one for its own evaluation.
    pub visits: i32,
}

/// The mean of a node's evaluation and of its edges' values. An edge counts by its visits, but the less the further
/// it is below the best, since most visits of a bad move only showed that it is bad. A proven node has its best value.
#[inline(always)]
pub(super) fn summarise(node: &Node, edges: &[Edges]) -> Summary {
    let tried = |edges: &Edges| lanes(|at| if edges.visits[at] > 0 { edges.values[at] } else { UNTRIED });
    let (mut best, mut visits) = ([UNTRIED; LANES], [0; LANES]);
    for edges in edges {
        let values = tried(edges);
        best = lanes(|at| greater(values[at], best[at]));
        visits = lanes(|at| visits[at] + edges.visits[at]);
    }
    let (best, visits) = (greatest(best), 1 + visits.iter().sum::<i32>());
    if node.unproven == 0 {
        let mean = edges.iter().map(|edges| greatest(edges.values)).fold(UNTRIED, greater);
        return Summary { mean, visits };
    }
    let (mut weights, mut weighted) = ([0.0; LANES], [0.0; LANES]);
    for edges in edges {
        let values = tried(edges);
        let own = lanes(|at| edges.visits[at] as f32 / (1.0 + LEAN * (best - values[at])));
        weights = lanes(|at| weights[at] + own[at]);
        weighted = lanes(|at| weighted[at] + own[at] * values[at]);
    }
    Summary { mean: (OWN_WEIGHT * node.value + sum(weighted)) / (OWN_WEIGHT + sum(weights)), visits }
}
