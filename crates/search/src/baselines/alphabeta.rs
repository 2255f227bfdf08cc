//! The classical baseline: iterative-deepening alpha-beta that counts seeds.

use std::sync::Arc;

use kboo_rules::{Game, Position, Rules, Seat, State};
use rand::Rng;
use rand::seq::SliceRandom;

use crate::oracle::SharedOracle;
use crate::{Analysis, Budget, Limit, MoveAnalysis, NodeCounter, Oracle};

/// The deepest that it searches.
pub const MAX_DEPTH: u8 = 100;

/// Scores are in eighths of a caught seed; a seed in one's own holes is worth one eighth.
const SEED: i32 = 8;
/// Added to a finished game's margin, so that any win beats any hope.
const WIN: i32 = 1 << 20;
const INFINITE: i32 = 2 * WIN;
const TABLE_SLOTS: usize = 1 << 16;
const CLOCK_PERIOD: u64 = 256;

#[derive(Clone, Copy, Debug, Default)]
struct Entry {
    key: u64,
    low: i32,
    high: i32,
    depth: u8,
    action: u8,
}

/// Alpha-beta with a transposition table. The table ignores history, so it proves nothing.
#[derive(Clone, Debug)]
pub struct AlphaBeta {
    table: Vec<Entry>,
    oracle: Option<SharedOracle>,
}

impl AlphaBeta {
    /// A search that stops where `oracle` knows the result.
    pub fn new(oracle: Option<Arc<dyn Oracle>>) -> Self {
        Self { table: vec![Entry::default(); TABLE_SLOTS], oracle: oracle.map(SharedOracle) }
    }

    /// Forgets earlier searches.
    pub fn clear(&mut self) {
        self.table.fill(Entry::default());
    }

    /// Searches a game up to `depth` moves ahead, and one move whatever the limit. Equal moves are
    /// ordered by `rng`. Gives `None` if the game is over.
    pub fn run(&mut self, game: &Game, depth: u8, limit: &Limit, rng: &mut impl Rng) -> Option<Analysis> {
        let (rules, state) = (game.rules(), game.state());
        let mut walk = Walk {
            table: &mut self.table,
            oracle: self.oracle.as_ref().map(|oracle| &*oracle.0),
            game,
            budget: Budget::start(limit),
            path: Vec::new(),
            nodes: 0,
            counter: NodeCounter::start(),
        };
        // For each action: its score at the last depth completed, and all the nodes below it.
        let mut ranked: Vec<(usize, i32, u64)> = state.legal().map(|action| (action, 0, 0)).collect();
        ranked.shuffle(rng);
        let mut reached = 0;
        for depth in 1..=depth.clamp(1, MAX_DEPTH) {
            let deeper = ranked.iter().map(|&(action, _, nodes)| {
                let before = walk.nodes;
                let score = walk.score_of(state, action, depth - 1, -INFINITE, INFINITE)?;
                Some((action, score, nodes + walk.nodes - before))
            });
            let Some(deeper) = deeper.collect() else { break };
            (ranked, reached) = (deeper, depth);
            ranked.sort_by_key(|&(_, score, _)| -score);
        }
        let describe = |&(action, score, visits): &(usize, i32, u64)| MoveAnalysis {
            visits,
            ..MoveAnalysis::new(game, action, rules.margin_value(score as f32 / SEED as f32))
        };
        Some(Analysis {
            depth: Some(reached),
            ..Analysis::new(ranked.iter().map(describe).collect(), walk.nodes)?
        })
    }
}

struct Walk<'a> {
    table: &'a mut [Entry],
    oracle: Option<&'a dyn Oracle>,
    game: &'a Game,
    budget: Budget<'a>,
    path: Vec<Position>,
    nodes: u64,
    counter: NodeCounter,
}

impl Walk<'_> {
    /// An action's score for the mover of `state`, or `None` once the budget is spent.
    fn score_of(&mut self, state: &State, action: usize, depth: u8, low: i32, high: i32) -> Option<i32> {
        if (depth > 0 || !self.path.is_empty()) && self.budget.is_spent(self.nodes, CLOCK_PERIOD) {
            return None;
        }
        self.nodes += self.counter.count();
        let repeats = |position: &Position| self.path.contains(position) || self.game.has_seen(position);
        let next = self.game.rules().after_unchecked(state, action, repeats);
        let exact = || Some(self.oracle?.exact_margin(next.position())?.relative(state.mover()).0);
        if let Some(margin) = next.score().map(|score| score.margin(state.mover())).or_else(exact) {
            return Some(SEED * margin + WIN * margin.signum());
        } else if depth == 0 {
            return Some(judge(self.game.rules(), &next, state.mover()));
        }
        self.path.push(*next.position());
        let score = if next.mover() == state.mover() {
            self.best_score(&next, depth, low, high)
        } else {
            self.best_score(&next, depth, -high, -low).map(|score| -score)
        };
        self.path.pop();
        score
    }

    fn best_score(&mut self, state: &State, depth: u8, low: i32, high: i32) -> Option<i32> {
        let key = state.position().key();
        let slot = key as usize % TABLE_SLOTS;
        let known = Some(self.table[slot]).filter(|entry| entry.key == key);
        match known.filter(|entry| entry.depth >= depth) {
            Some(entry) if entry.low >= high || entry.low == entry.high => return Some(entry.low),
            Some(entry) if entry.high <= low => return Some(entry.high),
            _ => {}
        }
        let first =
            known.map(|entry| usize::from(entry.action)).filter(|&action| state.legal().contains(action));
        let (mut best, mut best_action) = (-INFINITE, 0);
        for action in first.into_iter().chain(state.legal().filter(|&action| Some(action) != first)) {
            let score = self.score_of(state, action, depth - 1, low.max(best), high)?;
            if score > best {
                (best, best_action) = (score, action as u8);
            }
            if best >= high {
                break;
            }
        }
        let (at_least, at_most) =
            (if best > low { best } else { -INFINITE }, if best < high { best } else { INFINITE });
        self.table[slot] = Entry { key, low: at_least, high: at_most, depth, action: best_action };
        Some(best)
    }
}

fn judge(rules: &Rules, state: &State, player: Seat) -> i32 {
    SEED * rules.caught_lead(state, player) + state.position().held_lead(player)
}
