//! Alpha-beta with a null window that knows which of its results are proven.
//!
//! A position's value can depend on how it was reached, through the repetition rule. So bounds are
//! remembered only for fresh positions, those that no earlier one can follow.

use kboo_rules::{Game, Position, Repetition, State};

use super::tables::{Progress, Tables, bank_lead, can_circle, why_no_tables};
use super::transpositions::Transpositions;
use crate::search::{Budget, caught_lead};

const CLOCK_PERIOD: u64 = 256;

/// The answer to "does the mover reach the goal?": a lower bound that does, or an upper one that does not.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bound {
    pub margin: i32,
    /// Whether no line was cut off at the depth limit.
    pub is_proven: bool,
}

fn proven(margin: i32) -> Option<Bound> {
    Some(Bound { margin, is_proven: true })
}

pub(super) struct Prover<'a> {
    game: &'a Game,
    tables: Option<&'a Tables>,
    known: &'a mut Transpositions,
    budget: &'a Budget<'a>,
    /// It gives up once `nodes` reaches this.
    allowance: u64,
    pub nodes: u64,
    can_circle: bool,
    minds_history: bool,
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
        (budget, allowance): (&'a Budget<'a>, u64),
    ) -> Self {
        let (can_circle, is_additive) = (can_circle(game.rules()), why_no_tables(game.rules()).is_none());
        let (path, moves) = (Vec::new(), Vec::new());
        Self {
            game,
            tables,
            known,
            budget,
            allowance,
            nodes: 0,
            can_circle,
            minds_history: Self::minds_history(game),
            is_additive,
            path,
            moves,
        }
    }

    /// The lowest and the highest margin that the mover of a live state could still get.
    #[inline]
    pub fn reach(game: &Game, state: &State) -> (i32, i32) {
        let (rules, position) = (game.rules(), state.position());
        let (lead, open) = match rules.options().rounds {
            1 => (bank_lead(position, state.mover()), position.seeds_on_board()),
            rounds => (0, usize::from(rounds) * rules.total_seeds()),
        };
        (lead - open as i32, lead + open as i32)
    }

    /// Whether the game's positions so far must be kept in mind. A position without history has the
    /// value of its best move even if that is judged by itself, as long as a cycle nets nothing.
    fn minds_history(game: &Game) -> bool {
        let rules = game.rules();
        game.seen().nth(1).is_some()
            || why_no_tables(rules).is_some()
            || rules.options().repetition != Repetition::Nobody
    }

    /// What the history that counts amounts to.
    pub fn progress(game: &Game, tables: Option<&Tables>) -> Progress {
        tables.filter(|_| Self::minds_history(game)).map(|tables| tables.progress(game)).unwrap_or_default()
    }

    /// Enlarges its memory for the searches that follow one of this many nodes.
    pub fn make_room(&mut self, nodes: u64) {
        self.known.grow_to(nodes.saturating_mul(4));
    }

    /// Whether an action of the game's mover reaches the goal. `None` if it had to give up.
    pub fn test_action(&mut self, action: usize, goal: i32, depth: u8) -> Option<Bound> {
        let (state, progress) = (self.game.state(), Self::progress(self.game, self.tables));
        self.test_move(state, &self.after(state, action), goal, depth, progress)
    }

    #[inline(always)]
    fn after(&self, state: &State, action: usize) -> State {
        let repeats = |position: &Position| {
            let mut era = self.path.iter().rev().take_while(|earlier| position.same_era(earlier));
            self.can_circle
                && (era.any(|earlier| earlier == position)
                    || (self.minds_history && self.game.has_seen(position)))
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
        progress: Progress,
    ) -> Option<Bound> {
        if let Some(score) = next.score() {
            return proven(score.margin(state.mover()));
        }
        let is_fresh = !self.can_circle || !next.position().same_era(state.position());
        let history = (!is_fresh).then_some(progress);
        if next.mover() == state.mover() {
            self.test(next, goal, depth, history)
        } else {
            let bound = self.test(next, 1 - goal, depth - 1, history)?;
            Some(Bound { margin: -bound.margin, ..bound })
        }
    }

    /// `history` is `None` at a fresh position.
    fn test(&mut self, state: &State, goal: i32, depth: u8, history: Option<Progress>) -> Option<Bound> {
        self.nodes += 1;
        if self.nodes >= self.allowance || self.budget.is_late(self.nodes, CLOCK_PERIOD) {
            return None;
        }
        let (position, mut progress) = (state.position(), history.unwrap_or_default());
        let (lead, (mut low, mut high)) = (bank_lead(position, state.mover()), Self::reach(self.game, state));
        if (low + 1..=high).contains(&goal)
            && let Some(verdict) = self.tables.and_then(|tables| tables.verdict(position))
        {
            if progress.admits(position, verdict) {
                return proven(lead + verdict.net);
            }
            (low, high) = (lead + verdict.net.min(0), lead + verdict.net.max(0));
            progress = progress.with(position, verdict);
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
            let margin = caught_lead(self.game.rules(), state, state.mover());
            return Some(Bound { margin, is_proven: false });
        }
        let (first, path) = (self.moves.len(), self.path.len());
        self.path.push(*position);
        let found = self.test_moves(state, goal, depth, progress, entry.map(|entry| entry.action()));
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
        progress: Progress,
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
                | (bank_lead(next.position(), state.mover()) + 256) << 5
                | action as i32;
            self.moves.push((rank, action, next));
        }
        let (mut best, mut is_proven, last) = ((i32::MIN, 0), true, self.moves.len());
        for _ in first..last {
            let (rank, action, next) = self.moves[first..last].iter_mut().max_by_key(|entry| entry.0)?;
            *rank = -1;
            let (action, next) = (*action, *next);
            let bound = self.test_move(state, &next, goal, depth, progress)?;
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
pub(super) fn decisive(low: i32, high: i32, goal: i32) -> Option<i32> {
    if low >= goal { Some(low) } else { (high < goal).then_some(high) }
}
