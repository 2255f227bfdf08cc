//! How widely a node of a graph explores.

use crate::SearchOptions;
use crate::context::Context;
use crate::tree::Node;
use crate::tree::edges::{Edges, Link, node_visits, select};
use crate::tree::vectors::LANES;

// Each of these is the number of times that c_puct is halved for one unit of what it names.
/// How far a node's value is above the root's, for the node's mover. One who is better off than at the root has refuted
/// the line and needs no second way to do so, much as in alpha-beta search. One who is worse off must try every move.
const PER_GAIN: f32 = 3.25;
/// The square of a node's value. Near a win or a loss, the values of the moves lie closer together.
const PER_SQUARE: f32 = 1.0;
/// The share of the seeds that is on the board at the root.
const PER_SEEDS: f32 = 0.75;
/// The actions beyond [`USUAL_ACTIONS`], as a share of all. The cube roots of more priors add up to more, which would
/// otherwise spread the search too thin.
const PER_ACTIONS: f32 = 1.3;

const USUAL_ACTIONS: f32 = 6.0;
/// A gain counts only up to this size.
const LARGEST_GAIN: f32 = 0.5;
/// From so many visits on, the root tries each move that it has left out, so that an analysis has a value for all.
const VISITS_TO_TRY_ALL: i32 = 256;

/// What a node must know of the root to choose a move.
#[derive(Clone, Copy, Debug)]
pub(super) struct Guide {
    /// The root's value, as the mover of the guided node sees it.
    root_value: f32,
    /// The halvings of c_puct that hold at every node.
    halvings: f32,
}

impl Guide {
    #[inline(always)]
    pub fn at_root(context: &Context, root: &Node) -> Self {
        let rules = context.game.rules();
        let seeds = root.state.position().seeds_on_board() as f32 / rules.total_seeds() as f32;
        let actions = (1.0 - USUAL_ACTIONS / rules.action_count() as f32).max(0.0);
        Self { root_value: root.mean, halvings: PER_SEEDS * seeds + PER_ACTIONS * actions }
    }

    /// The guide for the node at the far end of a link.
    #[inline(always)]
    pub fn across(self, link: Link) -> Self {
        Self { root_value: link.flip_view(self.root_value), ..self }
    }

    /// The action that the root takes.
    #[inline(always)]
    pub fn choose_at_root(self, options: &SearchOptions, root: &Node, edges: &[Edges]) -> u8 {
        let is_untried = |&action: &usize| edges[action / LANES].visits[action % LANES] == 0;
        let is_due = node_visits(edges) >= VISITS_TO_TRY_ALL;
        let untried = is_due.then(|| root.state.legal().find(is_untried)).flatten();
        untried.map_or_else(|| self.choose(options, root, edges), |action| action as u8)
    }

    /// The action that PUCT takes at a node.
    #[inline(always)]
    pub fn choose(self, options: &SearchOptions, node: &Node, edges: &[Edges]) -> u8 {
        let gain = (node.mean - self.root_value).clamp(-LARGEST_GAIN, LARGEST_GAIN);
        let halvings = self.halvings + PER_GAIN * gain + PER_SQUARE * node.mean * node.mean;
        select(edges, options.exploration_term(node_visits(edges)) * halved(halvings), options.priors) as u8
    }
}

/// Nearly 2 to the power of `-times`, for fewer than 100 times either way. It is exact for whole numbers.
#[inline(always)]
fn halved(times: f32) -> f32 {
    // From 512 on, the lowest 23 bits of a float count in steps of 2⁻¹⁴. The shift makes an exponent of their whole part.
    f32::from_bits((512.0 + 127.0 - times).to_bits() << 9)
}

#[cfg(test)]
mod tests {
    use kboo_rules::{Game, Rules};

    use super::*;
    use crate::tree::Parents;

    #[test]
    fn a_second_move_is_tried_sooner_where_the_mover_is_worse_off_than_at_the_root() {
        let node = Node::new(Game::new(&Rules::default()).state(), 0.0, Parents::One);
        let mut edges = Edges::NONE;
        edges.priors[..2].copy_from_slice(&[0.9, 0.1]);
        edges.values[..2].copy_from_slice(&[0.0, -0.4]);
        let visits_until_second = |guide: Guide| {
            let mut edges = edges;
            (1..10_000).find(|&visits| {
                edges.visits[0] = visits;
                guide.choose(&SearchOptions::default(), &node, &[edges]) == 1
            })
        };
        let worse_off = Guide { root_value: 0.3, halvings: 0.0 };
        let [failing, even, refuting] =
            [worse_off, Guide { root_value: 0.0, ..worse_off }, worse_off.across(Link::to(0, false))]
                .map(|guide| visits_until_second(guide).unwrap());
        assert!(failing < even && even < refuting, "{failing} {even} {refuting}");
    }

    #[test]
    fn halving_is_within_seven_percent() {
        assert_eq!([-2.0, 0.0, 3.0].map(halved), [4.0, 1.0, 0.125]);
        for times in (-300..400).map(|step| step as f32 / 100.0) {
            assert!((halved(times) * times.exp2() - 1.0).abs() < 0.07, "{times}");
        }
    }
}
