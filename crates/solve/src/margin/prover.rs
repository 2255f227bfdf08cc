//! Alpha-beta with a null window that knows which of its results are proven.
//!
//! A position's value can depend on how it was reached, through the repetition rule. So bounds are
//! remembered only for fresh positions, those that no earlier one can follow.

use kboo_rules::{Game, Position, Repetition, State};
use kboo_search::{Budget, NodeCounter};

use crate::bounds::Bounds;
use crate::margin::transpositions::Transpositions;
use crate::tables::{BestSoFar, Tables};

const CLOCK_PERIOD: u64 = 256;

/// The answer to "does the mover reach the goal?": a lower bound that does, or an upper one that does not.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bound {
    pub margin: i32,
    /// Whether no line was cut off at the depth limit.
    pub is_proven: bool,
}

fn proven(margin: i32) -> Option<Bound> {
    Some(Bound { margin, is_proven: true })
}

pub(crate) struct Prover<'a> {
    game: &'a Game,
    tables: Option<&'a Tables>,
    known: &'a mut Transpositions,
    budget: &'a Budget<'a>,
    /// It gives up once `nodes` reaches this.
    allowance: u64,
    pub nodes: u64,
    counter: NodeCounter,
    can_circle: bool,
    needs_history: bool,
    /// Whether the banks only add to the margin, so that keys can leave them out.
    is_additive: bool,
    path: Vec<Position>,
    /// The moves of every position on the path, each with its rank, its action and what follows.
    moves: Vec<(i32, usize, State)>,
}

impl<'a> Prover<'a> {
    pub fn new(
        game: &'a Game,
        tables: Option<&'a Tables>,
        known: &'a mut Transpositions,
        budget: &'a Budget<'a>,
        allowance: u64,
    ) -> Self {
        let (can_circle, is_additive) =
            (game.rules().options().can_repeat(), game.rules().options().why_no_tables().is_none());
        let (path, moves) = (Vec::new(), Vec::new());
        Self {
            game,
            tables,
            known,
            budget,
            allowance,
            nodes: 0,
            counter: NodeCounter::start(),
            can_circle,
            needs_history: Self::needs_history(game),
            is_additive,
            path,
            moves,
        }
    }

    /// Whether the game's positions so far must be kept in mind. A position without history has the
    /// value of its best move even if that is judged by itself, as long as a cycle nets nothing.
    pub fn needs_history(game: &Game) -> bool {
        let rules = game.rules();
        game.seen().nth(1).is_some()
            || rules.options().why_no_tables().is_some()
            || rules.options().repetition != Repetition::Nobody
    }

    /// How well each player has stood in those earlier positions that the search must keep in mind.
    pub fn history_best(game: &Game, tables: Option<&Tables>) -> BestSoFar {
        tables
            .filter(|_| Self::needs_history(game))
            .map(|tables| tables.history_best(game))
            .unwrap_or_default()
    }

    /// Enlarges its memory for the searches that follow one of this many nodes.
    pub fn make_room(&mut self, nodes: u64) {
        self.known.grow_to(nodes.saturating_mul(4));
    }

    /// Whether an action of the game's mover reaches the goal. `None` if it had to give up.
    pub fn test_action(&mut self, action: usize, goal: i32, depth: u8) -> Option<Bound> {
        let (state, history_best) = (self.game.state(), Self::history_best(self.game, self.tables));
        self.test_move(state, &self.after(state, action), goal, depth, history_best)
    }

    #[inline(always)]
    fn after(&self, state: &State, action: usize) -> State {
        let repeats = |position: &Position| {
            let mut era = self.path.iter().rev().take_while(|earlier| position.same_era(earlier));
            self.can_circle
                && (era.any(|earlier| earlier == position)
                    || (self.needs_history && self.game.has_seen(position)))
        };
        self.game.rules().after_unchecked(state, action, repeats)
    }

    #[inline(always)]
    fn test_move(
        &mut self,
        state: &State,
        next: &State,
        goal: i32,
        depth: u8,
        history_best: BestSoFar,
    ) -> Option<Bound> {
        if let Some(score) = next.score() {
            return proven(score.margin(state.mover()));
        }
        let is_fresh = !self.can_circle || !next.position().same_era(state.position());
        let history = (!is_fresh).then_some(history_best);
        if next.mover() == state.mover() {
            self.test(next, goal, depth, history)
        } else {
            let bound = self.test(next, 1 - goal, depth - 1, history)?;
            Some(Bound { margin: -bound.margin, ..bound })
        }
    }

    /// `history` is `None` at a fresh position.
    fn test(&mut self, state: &State, goal: i32, depth: u8, history: Option<BestSoFar>) -> Option<Bound> {
        self.nodes += self.counter.count();
        if self.nodes >= self.allowance || self.budget.is_late(self.nodes, CLOCK_PERIOD) {
            return None;
        }
        let (position, mut history_best) = (state.position(), history.unwrap_or_default());
        let lead = position.bank_lead(state.mover());
        let Bounds { mut low, mut high } = Bounds::by_banks(self.game.rules(), state, state.mover());
        if (low + 1..=high).contains(&goal)
            && let Some(value) = self.tables.and_then(|tables| tables.value(position))
        {
            if history_best.admits(position, value) {
                return proven(lead + value.net);
            }
            (low, high) = (lead + value.net.min(0), lead + value.net.max(0));
            history_best = history_best.with(position, value);
        }
        if let Some(margin) = decisive(low, high, goal) {
            return proven(margin);
        }
        let (key, base) = match self.is_additive {
            true => (position.without_banks().key(), lead),
            false => (state.key(), 0),
        };
        let entry = self.known.get(key);
        if let Some(entry) = entry.filter(|_| history.is_none()) {
            if let Some(margin) = decisive(base + i32::from(entry.low), base + i32::from(entry.high), goal) {
                return proven(margin);
            }
            let margin = base + i32::from(entry.guess);
            if entry.depth >= depth.max(1) && (margin >= goal) == entry.guess_is_at_least() {
                return Some(Bound { margin, is_proven: false });
            }
        }
        if depth == 0 {
            let margin = self.game.rules().caught_lead(state, state.mover());
            return Some(Bound { margin, is_proven: false });
        }
        let (first, path) = (self.moves.len(), self.path.len());
        self.path.push(*position);
        let found = self.test_moves(state, goal, depth, history_best, entry.map(|entry| entry.action()));
        self.path.truncate(path);
        self.moves.truncate(first);
        let (bound, action) = found?;
        let (entry, stored) = (self.known.entry(key, depth), (bound.margin - base) as i16);
        if history.is_some() {
            entry.set(action, entry.guess_is_at_least());
            return Some(bound);
        }
        entry.set(action, bound.margin >= goal);
        (entry.guess, entry.depth) = (stored, depth);
        if bound.is_proven {
            *(if bound.margin >= goal { &mut entry.low } else { &mut entry.high }) = stored;
        }
        Some(bound)
    }

    /// Tries the remembered move, then extra moves, then the largest catches. Gives the best action too.
    #[inline(always)]
    fn test_moves(
        &mut self,
        state: &State,
        goal: i32,
        depth: u8,
        history_best: BestSoFar,
        remembered: Option<usize>,
    ) -> Option<(Bound, usize)> {
        let (first, mut remembered) = (self.moves.len(), remembered);
        if let Some(tables) =
            self.tables.filter(|tables| state.position().seeds_on_board() < tables.next_seeds())
        {
            // Only history has brought the search here, and the tables' move is the likeliest still.
            let alone = Game::from_position(self.game.rules(), *state.position());
            remembered = tables.choices(&alone).map(|choices| choices[0].action);
        }
        for action in state.legal() {
            let next = self.after(state, action);
            let rank = i32::from(remembered == Some(action)) << 20
                | i32::from(next.mover() == state.mover()) << 19
                | (next.position().bank_lead(state.mover()) + 256) << 5
                | action as i32;
            self.moves.push((rank, action, next));
        }
        let (mut best, mut is_proven, last) = ((i32::MIN, 0), true, self.moves.len());
        for _ in first..last {
            let (rank, action, next) = self.moves[first..last].iter_mut().max_by_key(|entry| entry.0)?;
            *rank = -1;
            let (action, next) = (*action, *next);
            let bound = self.test_move(state, &next, goal, depth, history_best)?;
            if bound.margin >= goal {
                return Some((bound, action));
            }
            if bound.margin > best.0 {
                best = (bound.margin, action);
            }
            is_proven &= bound.is_proven;
        }
        Some((Bound { margin: best.0, is_proven }, remembered.unwrap_or(best.1)))
    }
}

/// Of two bounds, the one that settles whether the goal is reached.
#[inline(always)]
pub(crate) fn decisive(low: i32, high: i32, goal: i32) -> Option<i32> {
    if low >= goal { Some(low) } else { (high < goal).then_some(high) }
}
