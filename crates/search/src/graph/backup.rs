//! A node's value, from those of its edges.

use wide::{f32x8, i32x8};

use crate::tree::Node;
use crate::tree::edges::{Edges, node_visits};
use crate::tree::vectors::{blend, cube_roots, greatest, sum};

/// Below the value of any position.
const UNTRIED: f32 = -2.0;
/// A node's *lean* is this, times the cube root of its visits. An edge counts half if it is `1 / lean` below the best,
/// and the node's own evaluation counts as `lean` visits.
const LEAN: f32 = 0.85;

/// The mean of a node's evaluation and of its edges' values. An edge counts by its visits, but the less the further
/// it is below the best, since most visits of a bad move only showed that it is bad. A proven node has its best value.
#[inline(always)]
pub(super) fn mean(node: &Node, edges: &[Edges]) -> f32 {
    let untried = f32x8::splat(UNTRIED);
    let tried =
        |edges: &Edges| blend(i32x8::from(edges.visits).simd_gt(i32x8::ZERO), edges.values.into(), untried);
    let best = greatest(edges[1..].iter().fold(tried(&edges[0]), |best, edges| best.fast_max(tried(edges))));
    if node.unproven == 0 {
        return best;
    }
    let lean = LEAN * cube_roots(f32x8::splat(node_visits(edges) as f32));
    let (mut weights, mut weighted) = (-f32x8::ZERO, -f32x8::ZERO);
    for edges in edges {
        let weight = i32x8::from(edges.visits).round_float() / (1.0 + lean * (best - tried(edges)));
        (weights, weighted) = (weights + weight, weighted + weight * tried(edges));
    }
    let own = lean.to_array()[0];
    (own * node.value + sum(weighted)) / (own + sum(weights))
}
