//! Checking a proof: every move of its strategies is played, against every reply.
//!
//! Nothing is searched, and positions are compared whole.

use std::collections::HashMap;
use std::fmt;

use kboo_rules::{Actions, Hole, Position, Seat, letters};
use kboo_util::{Error, Result, excerpt};

use super::{EVERY_MOVE, KNOWN, Proof, REMEMBER, TABLES, claims};
use crate::line::{Line, Reuse, Scope, Step};
use crate::tables::Tables;

const CHANGED: &str = "Its signs do not match its checksum, so the file has been changed";
/// The positions between two reports.
const PERIOD: u64 = 1 << 16;

/// Where a proof fails, and why.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Flaw {
    /// The position, as text.
    pub position: String,
    /// The moves to it from the position of the claim.
    pub moves: Vec<Hole>,
    /// The line of the proof's file.
    pub line: usize,
    /// What is wrong there.
    pub cause: String,
}

impl fmt::Display for Flaw {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}, in {}", self.line, self.position)?;
        if !self.moves.is_empty() {
            write!(f, " after {}", excerpt(&letters(&self.moves)))?;
        }
        write!(f, ": {}", self.cause)
    }
}

impl Proof {
    /// Checks the claim. Gives the number of positions that were checked if it is proven, and else the first flaw.
    /// `tables` are used only where the proof names them. `report` is told the share that is done, now and then.
    ///
    /// # Errors
    /// If the proof needs tables, and these are missing, too small, or for other rules.
    pub fn check(&self, tables: Option<&Tables>, report: impl Fn(f64)) -> Result<Result<u64, Flaw>> {
        let (game, tables) = (&self.record.game(), tables.filter(|_| self.table_seeds.is_some()));
        tables.map(|tables| tables.check_rules(game.rules(), "for the proof")).transpose()?;
        if let Some(seeds) = self.table_seeds.filter(|&seeds| seeds >= tables.map_or(0, Tables::next_seeds)) {
            let given = if tables.is_some() { "those given are smaller" } else { "none are given" };
            return Err(Error::Input(format!(
                "the proof needs endgame tables of {seeds} seeds, and {given}"
            )));
        }
        let (mut signs, mut positions) = (Signs { text: self.strategies.as_bytes(), at: 0 }, 0);
        let flaw = |signs: &Signs, position: &Position, moves, cause: String| Flaw {
            position: game.rules().position_text(position),
            moves,
            line: self.first_line + signs.text[..signs.at].iter().filter(|&&sign| sign == b'\n').count(),
            cause: if self.matches_checksum() { cause } else { format!("{cause}. {CHANGED}") },
        };
        for (seat, goal) in claims(game.mover(), self.result) {
            let line = Line::new(game, goal, tables);
            let mut checker = Checker {
                line,
                seat,
                most_seeds: self.table_seeds,
                open: Vec::new(),
                remembered: HashMap::new(),
            };
            let mut next = Some(checker.line.root());
            while let Some(step) = next {
                match checker.enter(&step, &mut signs) {
                    Ok(Some(scope)) => checker.finish(scope),
                    Ok(None) => {}
                    Err(cause) => {
                        return Ok(Err(flaw(&signs, step.state.position(), checker.moves(), cause)));
                    }
                }
                next = checker.next_step();
                positions += 1;
                if positions % PERIOD == 0 {
                    report(signs.at as f64 / signs.text.len() as f64);
                }
            }
        }
        let fault = match signs.next() {
            Some(_) => "signs follow after the end of the proof",
            None if !self.matches_checksum() => "its strategy holds",
            None => return Ok(Ok(positions)),
        };
        Ok(Err(flaw(&signs, game.position(), Vec::new(), fault.to_owned())))
    }
}

struct Signs<'a> {
    text: &'a [u8],
    /// The end of the last sign that was read.
    at: usize,
}

impl Signs<'_> {
    fn next(&mut self) -> Option<u8> {
        self.at += self.text[self.at..].iter().position(|sign| !sign.is_ascii_whitespace())? + 1;
        Some(self.text[self.at - 1])
    }
}

/// A position of the line whose proof is not finished.
struct Open {
    /// The action being checked, and those that are left.
    action: usize,
    left: Actions,
    /// What the finished ones depend on.
    parts: Scope,
    is_remembered: bool,
}

/// Checks one player's strategy.
struct Checker<'a> {
    line: Line<'a>,
    seat: Seat,
    /// The largest boards that may be looked up.
    most_seeds: Option<usize>,
    open: Vec<Open>,
    remembered: HashMap<Position, Reuse>,
}

impl Checker<'_> {
    /// Reads how a position is proven. If that takes no moves, it gives what the proof depends on. Otherwise it adds
    /// the position to the line.
    fn enter(&mut self, step: &Step, signs: &mut Signs) -> Result<Option<Scope>, String> {
        let (state, seat) = (&step.state, self.seat);
        match (self.line.winner_by_rules(step), state.score()) {
            (None, _) => {}
            (Some(winner), _) if winner == seat => return Ok(Some(step.scope)),
            (_, Some(score)) => return Err(format!("the game ends {score}, which is not enough for {seat}")),
            _ => return Err(format!("the seeds on the board are no longer enough for {seat}")),
        }
        let mut read = || signs.next().ok_or("the proof ends before this position");
        let first = read()?;
        let (is_remembered, sign) = if first == REMEMBER { (true, read()?) } else { (false, first) };
        let left = match sign {
            KNOWN => {
                let reuse = self.remembered.get(state.position()).ok_or(
                    "this position has not been proven before, or that proof does not hold on other lines",
                )?;
                let scope = self
                    .line
                    .reused(step, *reuse)
                    .ok_or("its earlier proof does not hold after these moves")?;
                return Ok(Some(scope));
            }
            TABLES if Some(state.position().seeds_on_board()) > self.most_seeds => {
                return Err("the proof names no tables of so many seeds".to_owned());
            }
            TABLES if self.line.winner_by_tables(step) == Some(seat) => return Ok(Some(step.scope)),
            TABLES => return Err(format!("the tables do not decide this position for {seat}")),
            EVERY_MOVE if state.mover() != seat => state.legal(),
            _ if state.mover() != seat => {
                return Err(format!(
                    "{}'s moves must all be answered, but `{}` stands there",
                    state.mover(),
                    sign.escape_ascii()
                ));
            }
            _ => {
                let is_named =
                    |&action: &usize| self.hole(state.mover(), action).letter() == char::from(sign);
                let action = state.legal().find(is_named);
                Actions::from_bits(
                    1 << action
                        .ok_or_else(|| format!("`{}` is no legal move of {seat}", sign.escape_ascii()))?,
                )
            }
        };
        self.line.push(step);
        self.open.push(Open { action: 0, left, parts: Scope::default(), is_remembered });
        Ok(None)
    }

    /// Takes in the proof of the move that is being checked.
    fn finish(&mut self, scope: Scope) {
        if let Some(open) = self.open.last_mut() {
            open.parts = open.parts.and(scope);
        }
    }

    /// Closes the positions that have no move left, and gives the next one to check.
    fn next_step(&mut self) -> Option<Step> {
        loop {
            let open = self.open.last_mut()?;
            if let Some(action) = open.left.next() {
                open.action = action;
                return Some(self.line.after(action));
            }
            let (open, step) = (self.open.pop()?, *self.line.steps.last()?);
            self.line.pop();
            let (scope, reuse) = self.line.close(&step, self.seat, open.parts);
            self.remembered
                .extend(reuse.filter(|_| open.is_remembered).map(|reuse| (*step.state.position(), reuse)));
            self.finish(scope);
        }
    }

    fn hole(&self, mover: Seat, action: usize) -> Hole {
        self.line.game.rules().hole_of(mover, action).expect("a legal action has a hole")
    }

    /// The moves of the line, with the one being checked.
    fn moves(&self) -> Vec<Hole> {
        self.line
            .steps
            .iter()
            .zip(&self.open)
            .map(|(step, open)| self.hole(step.state.mover(), open.action))
            .collect()
    }
}
