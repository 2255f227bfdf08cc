//! A node's value, from those of its edges.

use wide::{f32x8, i32x8};

use crate::tree::Node;
use crate::tree::edges::Edges;
use crate::tree::vectors::{blend, greatest, sum};

/// Below every value.
const UNTRIED: f32 = -2.0;
/// An edge counts half if it is `1 / LEAN` below the best.
const LEAN: f32 = 2.0;
/// A node's own evaluation counts as this many visits.
const OWN_WEIGHT: f32 = 1.8;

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
    // An edge weighs `visits / (1 + LEAN × (best - value))`. All weights are kept at `LEAN` times that.
    let (mut weights, mut weighted) = (-f32x8::ZERO, -f32x8::ZERO);
    for edges in edges {
        let own = i32x8::from(edges.visits).round_float() / (best + (LEAN.recip() - tried(edges)));
        (weights, weighted) = (weights + own, weighted + own * tried(edges));
    }
    (LEAN * OWN_WEIGHT * node.value + sum(weighted)) / (LEAN * OWN_WEIGHT + sum(weights))
}
