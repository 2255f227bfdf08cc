//! Narrowing bounds further, by finding out which position of a cycle really comes first.
//!
//! For one goal, the boards whose bounds do not decide it make a small graph, since most moves lead out of it and lose.
//! Its strongly connected components are solved from the last to the first. A game never comes back to a component that
//! it has left, so whoever enters one has no history there.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;

use crate::bounds::Bounds;
use crate::tables::components::components;
use crate::tables::first_repeated::{Moves, Node, solve_component};
use crate::tables::graph::Graph;

/// A goal that is open on more boards stays so.
const MOST_OPEN: usize = 2_000_000;
/// The memory for each of those.
const BYTES_PER_OPEN: f64 = 200.0;
/// So many goals are solved side by side, however many threads there are, since each needs that memory.
const GOALS_AT_ONCE: usize = 2;

/// The visits that the hard components of one goal share. The most take a few seconds.
const SPARE_VISITS_PER_BOARD: usize = 15;
const MOST_SPARE_VISITS: usize = 1_000_000;

/// The most memory that [`search_cycles`] takes for a level.
pub(crate) fn memory_needed(seeds: usize, boards: f64) -> f64 {
    GOALS_AT_ONCE.min(seeds.div_ceil(2)) as f64 * BYTES_PER_OPEN * (2.0 * boards).min(MOST_OPEN as f64)
}

/// Narrows the packed bounds of a level's boards, which then hold only for a position without history.
/// `held` is what each board's mover nets if the game ends there. Gives `None` if `watch` said to stop.
pub(crate) fn search_cycles(
    graph: &Graph,
    held: &[i8],
    seeds: i32,
    proven: &mut [u16],
    watch: &(dyn Fn(u64) -> bool + Sync),
) -> Option<()> {
    // Every seed is counted, so what a player nets goes in steps of two.
    let goals: Vec<[i32; 2]> = (1..=seeds).rev().step_by(2).map(|stake| [stake, 2 - stake]).collect();
    let solve = |&goals: &[i32; 2]| {
        let contest = Contest::new(graph, held, proven, goals);
        let wins = contest.solve(MOST_SPARE_VISITS.min(SPARE_VISITS_PER_BOARD * held.len()), watch)?;
        let found = |((board, player), wins): ((usize, usize), Option<bool>)| {
            Some((board as u32, goals[player] as i16, wins?))
        };
        Some(contest.open.into_iter().zip(wins).filter_map(found).collect::<Vec<_>>())
    };
    let next = AtomicUsize::new(0);
    let take_goals =
        |_| std::iter::from_fn(|| goals.get(next.fetch_add(1, Relaxed))).map(&solve).collect::<Option<_>>();
    let found: Vec<Vec<Vec<(u32, i16, bool)>>> =
        (0..GOALS_AT_ONCE).into_par_iter().map(take_goals).collect::<Option<_>>()?;
    for (board, goal, wins) in found.into_iter().flatten().flatten() {
        let (board, goal) = (board as usize, i32::from(goal));
        let Bounds { low, high } = Bounds::unpack(proven[board]);
        proven[board] =
            if wins { Bounds { low: low.max(goal), high } } else { Bounds { low, high: high.min(goal - 2) } }
                .pack();
    }
    Some(())
}

/// The boards on which it is open which of two players nets their goal. A node is a board with one of them to move.
struct Contest {
    /// Each node's board and player.
    open: Vec<(usize, usize)>,
    nodes: Vec<Node>,
    successors: Vec<Vec<u32>>,
}

impl Contest {
    fn new(graph: &Graph, held: &[i8], proven: &[u16], goals: [i32; 2]) -> Self {
        let is_open = |&(board, player): &(usize, usize)| {
            let Bounds { low, high } = Bounds::unpack(proven[board]);
            low < goals[player] && goals[player] <= high
        };
        let mut open: Vec<(usize, usize)> = (0..proven.len())
            .flat_map(|board| [(board, 0), (board, 1)])
            .filter(is_open)
            .take(MOST_OPEN + 1)
            .collect();
        if open.len() > MOST_OPEN {
            open.clear();
        }
        let describe = |&(board, player): &(usize, usize)| {
            let node = Node {
                player,
                wins_if_repeated: i32::from(held[board]) >= goals[player],
                has_open_exit: graph.exit(board).high >= goals[player],
            };
            let number =
                |&next: &u32| open.binary_search(&(next as usize, 1 - player)).ok().map(|at| at as u32);
            (node, graph.successors(board).iter().filter_map(number).collect())
        };
        let (nodes, successors) = open.iter().map(describe).unzip();
        Self { open, nodes, successors }
    }

    /// Whether each node's mover wins if the game starts there, as far as that is found.
    fn solve(&self, mut spare: usize, watch: &(dyn Fn(u64) -> bool + Sync)) -> Option<Vec<Option<bool>>> {
        let (mut wins, mut places) = (vec![None; self.nodes.len()], vec![None; self.nodes.len()]);
        for component in components(&self.successors) {
            component.iter().zip(0..).for_each(|(&node, place)| places[node as usize] = Some(place));
            let moves = |&node: &u32| {
                let (own, next) = (
                    self.nodes[node as usize],
                    self.successors[node as usize].iter().map(|&next| next as usize),
                );
                let left = next.clone().filter(|&next| places[next].is_none()).map(|next| wins[next]);
                Moves {
                    node: Node {
                        has_open_exit: own.has_open_exit || left.clone().any(|wins| wins.is_none()),
                        ..own
                    },
                    has_winning_exit: left.clone().any(|wins| wins == Some(false)),
                    within: next.filter_map(|next| places[next]).collect(),
                }
            };
            let found = solve_component(&component.iter().map(moves).collect::<Vec<_>>(), &mut spare);
            for (&node, found) in component.iter().zip(found) {
                (wins[node as usize], places[node as usize]) = (found, None);
            }
            if component.len() > 1 {
                watch(0).then_some(())?;
            }
        }
        Some(wins)
    }
}
