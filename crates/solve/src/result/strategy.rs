//! Writing down the strategy that a search has found. What the search has forgotten is proven again.

use std::collections::HashMap;

use kboo_rules::{Record, Seat};
use kboo_search::{Budget, Limit};
use kboo_util::{Error, Result};

use super::growth::WRITING_SHARE;
use super::running::spawn;
use super::search::Searcher;
use super::solver::ResultSolver;
use super::team::Team;
use crate::bounds::GameResult;
use crate::line::{Line, Reuse, Scope, Step};
use crate::proof::{EVERY_MOVE, KNOWN, Proof, REMEMBERED, TABLES, claims};

/// The memory of a position that is kept in mind, with the room that its map needs to grow.
const WRITTEN_BYTES: usize = 96;

impl ResultSolver<'_> {
    /// The proof that the mover at the end of a record has this `result`, which [`ResultSolver::solve`] has found.
    /// Gives `None` if the time or the flag of `limit` stops it.
    ///
    /// # Errors
    /// [`Error::Input`] if that is not the result, and those of [`ResultSolver::solve`].
    pub fn proof(&mut self, record: &Record, result: GameResult, limit: &Limit) -> Result<Option<Proof>> {
        self.prepare(record.rules())?;
        self.make_room();
        let (game, budget) = (&record.game(), &Budget::start(limit).with_nodes(u64::MAX));
        let (tables, bytes) = (self.given.or(self.own.as_ref()), (WRITING_SHARE * self.bytes) as usize);
        let (team, known, guide) = (&Team::new(budget, 1), &self.known, &mut self.guides[0]);
        let write = || {
            let (mut signs, mut table_seeds) = (Vec::new(), None);
            for (seat, goal) in claims(game.mover(), result) {
                let line = Line::new(game, goal, tables);
                let root = line.root();
                let mut writer = Writer::new(Searcher::new(line, known, team, &mut **guide), seat, bytes);
                match writer.write(&root) {
                    Ok(Some(_)) => table_seeds = table_seeds.max(writer.table_seeds),
                    Ok(None) => {
                        return Err(Error::Input(format!(
                            "{} is no {result} for its mover",
                            game.position_text()
                        )));
                    }
                    Err(Stopped) => return Ok(None),
                }
                signs.push(writer.signs);
            }
            Ok(Some(Proof::new(record, result, table_seeds, &signs)))
        };
        std::thread::scope(|scope| spawn(scope, write)?.join().expect("a search does not panic"))
    }
}

/// The search was stopped.
struct Stopped;

/// A position whose proof has been written.
#[derive(Clone, Copy)]
struct Written {
    /// Where its signs start.
    at: usize,
    signs: u32,
    reuse: Reuse,
}

struct Writer<'a> {
    searcher: Searcher<'a>,
    /// Whose strategy it is.
    seat: Seat,
    signs: Vec<u8>,
    /// The most seeds on a board that was looked up in tables.
    table_seeds: Option<usize>,
    written: HashMap<u64, Written>,
    most_written: usize,
    /// A proof with fewer signs is written again wherever it is needed.
    least_signs: u32,
}

impl<'a> Writer<'a> {
    /// Positions are kept in mind as far as they fit `bytes`.
    fn new(searcher: Searcher<'a>, seat: Seat, bytes: usize) -> Self {
        let (signs, written, most_written) = (Vec::new(), HashMap::new(), bytes / WRITTEN_BYTES);
        Self { searcher, seat, signs, table_seeds: None, written, most_written, least_signs: 2 }
    }

    /// Writes the proof of a position at the end of the line, and gives what it depends on. Gives `None`, and writes
    /// nothing, if there is none on this line.
    fn write(&mut self, step: &Step) -> Result<Option<Scope>, Stopped> {
        let line = &self.searcher.line;
        if let Some(winner) = line.winner_by_rules(step) {
            return Ok((winner == self.seat).then_some(step.scope));
        } else if let Some(winner) = line.winner_by_tables(step) {
            if winner == self.seat {
                self.signs.push(TABLES);
                self.table_seeds = self.table_seeds.max(Some(step.state.position().seeds_on_board()));
            }
            return Ok((winner == self.seat).then_some(step.scope));
        }
        let (key, at) = (line.key(step), self.signs.len());
        if let Some(written) = self.written.get(&key)
            && let Some(scope) = line.reused(step, written.reuse)
        {
            self.signs[written.at] |= REMEMBERED;
            self.signs.push(KNOWN);
            return Ok(Some(scope));
        }
        let parts = if step.state.mover() == self.seat {
            self.write_choice(step)?
        } else {
            self.write_replies(step)?
        };
        let Some(parts) = parts else {
            self.take_back(at);
            return Ok(None);
        };
        let (scope, reuse) = self.searcher.line.close(step, self.seat, parts);
        let signs = u32::try_from(self.signs.len() - at).unwrap_or(u32::MAX);
        if let Some(reuse) = reuse.filter(|_| signs >= self.least_signs) {
            self.remember(key, Written { at, signs, reuse });
        }
        Ok(Some(scope))
    }

    /// The move that the search found nearly always holds. It can fail where it leads back into this line, because a
    /// position was forgotten and proven in another way. The other moves are tried then.
    fn write_choice(&mut self, step: &Step) -> Result<Option<Scope>, Stopped> {
        let (winner, found) = self.searcher.prove(step).ok_or(Stopped)?;
        let (rules, at, mut scope) = (self.searcher.line.game.rules(), self.signs.len(), None);
        let mut actions: Vec<usize> = step.state.legal().filter(|_| winner == self.seat).collect();
        actions.sort_by_key(|&action| action != found);
        self.searcher.line.push(step);
        for action in actions {
            self.signs
                .push(rules.hole_of(self.seat, action).expect("a legal action has a hole").letter() as u8);
            scope = self.write(&self.searcher.line.after(action))?;
            if scope.is_some() {
                break;
            }
            self.signs.truncate(at);
        }
        self.searcher.line.pop();
        Ok(scope)
    }

    fn write_replies(&mut self, step: &Step) -> Result<Option<Scope>, Stopped> {
        self.searcher.team.count(1);
        if self.searcher.team.is_stopped() {
            return Err(Stopped);
        }
        self.signs.push(EVERY_MOVE);
        self.searcher.line.push(step);
        let mut parts = Some(Scope::default());
        for action in step.state.legal() {
            let Some(earlier) = parts else { break };
            parts = self.write(&self.searcher.line.after(action))?.map(|scope| scope.and(earlier));
        }
        self.searcher.line.pop();
        Ok(parts)
    }

    fn remember(&mut self, key: u64, written: Written) {
        self.written.insert(key, written);
        if self.written.len() > self.most_written {
            self.least_signs = self.least_signs.saturating_mul(2);
            self.written.retain(|_, written| written.signs >= self.least_signs);
        }
    }

    /// Drops the signs from `at` on.
    fn take_back(&mut self, at: usize) {
        if self.signs.len() > at + 1 {
            self.written.retain(|_, written| written.at < at);
        }
        self.signs.truncate(at);
    }
}
