//! A game in progress: a state, and the history that the repetition rule needs.

use std::cmp::Ordering;

use crate::notation::TurnWriter;
use crate::play::history::History;
use crate::play::transfer::{Transfer, TransferWriter};
use crate::play::turn::Watcher;
use crate::{Actions, Error, Hole, Position, Rules, Score, Seat, State, Turn};

/// A game in progress. It prints as a diagram of the board.
///
/// ```
/// use kboo_rules::{Game, Rules};
///
/// let mut game = Game::new(&Rules::preset("kalah")?);
/// game.play_moves("CF")?; // C ends in the bank, so South moves again
/// assert_eq!(game.legal_letters(), "abcdef");
/// assert!(game.play_moves("A").is_err());
/// # Ok::<(), kboo_rules::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Game {
    rules: Rules,
    state: State,
    /// The positions since the last catch: no earlier one can come again.
    seen: History,
}

impl Game {
    /// A game at the start.
    pub fn new(rules: &Rules) -> Self {
        Self::from_position(rules, rules.start())
    }

    /// A game at a position of these rules, with no history. It may be over at once.
    pub fn from_position(rules: &Rules, position: Position) -> Self {
        let mut game = Self { rules: rules.clone(), state: rules.begin(position), seen: History::default() };
        game.forget();
        game
    }

    /// Starts again from a position of these rules, keeping the memory that is already allocated.
    pub fn restart(&mut self, position: Position) {
        self.state = self.rules.begin(position);
        self.forget();
    }

    /// The game as it would go on here, with no history, if a majority did not end it.
    pub(crate) fn ignoring_majority(&self) -> Self {
        let mut game = Self::from_position(&self.rules, self.position().without_banks());
        for bank in Seat::BOTH.map(Seat::bank) {
            game.state.position.cells[bank] = self.position().cells[bank];
        }
        game
    }

    /// The same game, in which the mover may choose only among some of its legal actions, if any of those is legal.
    #[doc(hidden)]
    pub fn restricted(&self, actions: Actions) -> Option<Self> {
        let legal = Some(Actions(self.state.legal.0 & actions.0)).filter(|legal| legal.0 != 0)?;
        Some(Self { state: State { legal, ..self.state }, ..self.clone() })
    }

    /// A score for a game that its players end here, with `Greater` if South has won. Each side keeps what it has,
    /// and the winner gets at least one point more.
    #[doc(hidden)]
    pub fn conceded(&self, winner: Ordering) -> Score {
        let [south, north] =
            Seat::BOTH.map(|seat| self.position().earlier_sum(seat) + self.position().count(seat));
        Score(match winner {
            Ordering::Greater => [south.max(north + 1), north],
            Ordering::Less => [south, north.max(south + 1)],
            Ordering::Equal => [(south + north) / 2; 2],
        })
    }

    fn forget(&mut self) {
        self.seen.clear();
        self.seen.insert(&self.state.position);
    }

    /// The rules that it is played by.
    #[inline]
    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// Where it stands.
    #[inline]
    pub fn state(&self) -> &State {
        &self.state
    }

    /// The seeds, banks and owners.
    #[inline]
    pub fn position(&self) -> &Position {
        &self.state.position
    }

    /// The position as text.
    pub fn position_text(&self) -> String {
        self.rules.position_text(self.position())
    }

    /// Whose turn it is.
    #[inline]
    pub fn mover(&self) -> Seat {
        self.state.mover()
    }

    /// Whether the rules have ended the game.
    #[inline]
    pub fn is_over(&self) -> bool {
        self.state.is_over()
    }

    /// The score, once the game is over.
    #[inline]
    pub fn score(&self) -> Option<Score> {
        self.state.score()
    }

    /// Whether coming to `position` would be a repetition.
    #[inline]
    pub fn has_seen(&self, position: &Position) -> bool {
        position.same_era(self.position()) && self.seen.contains(position)
    }

    /// The positions that could come again, this one included, in no order.
    pub fn seen(&self) -> impl Iterator<Item = &Position> {
        self.seen.iter()
    }

    /// The state that a legal action would lead to. The action is not checked: an illegal one gives
    /// a meaningless state or panics.
    #[inline]
    pub fn state_after(&self, action: usize) -> State {
        self.rules.after_unchecked(&self.state, action, |position| self.has_seen(position))
    }

    /// The holes that may be lifted, in hole order.
    pub fn legal_moves(&self) -> impl Iterator<Item = Hole> + '_ {
        self.rules.holes().filter(|&hole| self.action_of(hole).is_some())
    }

    /// The letters of the legal moves, in hole order.
    pub fn legal_letters(&self) -> String {
        self.legal_moves().map(Hole::letter).collect()
    }

    /// The mover's action that lifts a hole, if that is legal.
    pub fn action_of(&self, hole: Hole) -> Option<usize> {
        self.rules.action_of(self.mover(), hole).filter(|&action| self.state.legal.contains(action))
    }

    /// Makes a move.
    ///
    /// # Errors
    /// If the move is illegal. Nothing changes then.
    pub fn play(&mut self, hole: Hole) -> Result<(), Error> {
        self.play_action(self.checked(hole)?)
    }

    /// Makes a move, and tells what happened in it, lap by lap.
    ///
    /// # Errors
    /// If the move is illegal. Nothing changes then.
    pub fn play_turn(&mut self, hole: Hole) -> Result<Turn, Error> {
        let action = self.checked(hole)?;
        let mut writer = TurnWriter::new(&self.rules, self.mover());
        self.advance(action, &mut writer);
        Ok(writer.finish())
    }

    /// How the seeds would travel in a move, for drawing it: at most `most` transfers. The move is not made.
    ///
    /// # Errors
    /// If the move is illegal.
    pub fn transfers(&self, hole: Hole, most: usize) -> Result<Vec<Transfer>, Error> {
        let mut writer = TransferWriter::new(&self.rules, self.mover(), most);
        self.clone().advance(self.checked(hole)?, &mut writer);
        Ok(writer.transfers)
    }

    /// Makes a move given as an action.
    ///
    /// # Errors
    /// If the move is illegal. Nothing changes then.
    #[inline(always)]
    pub fn play_action(&mut self, action: usize) -> Result<(), Error> {
        if !self.state.legal.contains(action) {
            return Err(self.illegal_action(action));
        }
        self.advance(action, &mut ());
        Ok(())
    }

    /// The legal move that has this letter.
    pub(crate) fn parse_legal(&self, letter: char) -> Result<Hole, Error> {
        let hole = self.rules.parse_move(letter).ok().filter(|&hole| self.action_of(hole).is_some());
        hole.ok_or_else(|| self.illegal(format!("`{}`", letter.escape_debug())))
    }

    /// The number of move sequences of length `depth` from here. A game that ends sooner adds nothing.
    pub fn perft(&self, depth: u32) -> u64 {
        if depth == 0 { 1 } else { self.count_leaves(&self.state, depth, &mut Vec::new()) }
    }

    fn count_leaves(&self, state: &State, depth: u32, path: &mut Vec<Position>) -> u64 {
        if depth == 1 {
            return state.legal.len() as u64;
        }
        let below = |action| {
            let repeats = |position: &Position| path.contains(position) || self.has_seen(position);
            let next = self.rules.after_unchecked(state, action, repeats);
            path.push(next.position);
            let leaves = self.count_leaves(&next, depth - 1, path);
            path.pop();
            leaves
        };
        state.legal.map(below).sum()
    }

    #[inline(always)]
    fn advance(&mut self, action: usize, watcher: &mut impl Watcher) {
        let (round, seen) = (self.state.position.round, &mut self.seen);
        self.rules.advance(
            &mut self.state,
            action,
            watcher,
            #[inline(always)]
            |position, reversible| {
                if !reversible {
                    seen.clear();
                }
                !seen.insert(position)
            },
        );
        if self.state.position.round != round {
            self.forget();
        }
    }

    fn checked(&self, hole: Hole) -> Result<usize, Error> {
        self.action_of(hole).ok_or_else(|| self.illegal(format!("`{hole}`")))
    }

    #[cold]
    fn illegal_action(&self, action: usize) -> Error {
        let refusal = self.illegal(format!("action {action}"));
        let legal: Vec<usize> = self.state.legal.collect();
        if legal.is_empty() { refusal } else { Error::Move(format!("{refusal}, the actions {legal:?}")) }
    }

    pub(crate) fn illegal(&self, what: String) -> Error {
        Error::Move(if self.is_over() {
            format!("{what} is illegal: the game is over")
        } else {
            let (position, mover, legal) = (self.position_text(), self.mover(), self.legal_letters());
            format!("{what} is illegal in {position}; {mover}'s legal moves are {legal}")
        })
    }
}
