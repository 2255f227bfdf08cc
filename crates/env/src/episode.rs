//! One game of an environment, as far as it has come.

use kboo_rules::{Error, Game, Hole, Position, Rules, Seat};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

/// The game in an [`Env`](crate::Env), or in one slot of a [`VecEnv`](crate::VecEnv), with the moves that led to it.
#[derive(Clone, Debug)]
pub struct Episode {
    pub(crate) game: Game,
    start: Position,
    moves: Vec<Hole>,
    pub(crate) seat: Seat,
    pub(crate) steps: u32,
    pub(crate) is_terminated: bool,
    pub(crate) is_truncated: bool,
    /// The state behind the draws of seats, the opponent's seeds and independent openings.
    pub(crate) seeds: u64,
    /// The generator behind sampled actions and the other openings.
    pub(crate) rng: Xoshiro256PlusPlus,
}

/// An [`Episode`] as plain data, for storing it. It leaves out the generator that samples actions.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Snapshot {
    /// The position that the game began at.
    pub start: Position,
    /// All moves since, the opening's and the opponent's included.
    pub moves: Vec<Hole>,
    /// The caller's seat against an opponent.
    pub seat: Seat,
    /// The caller's steps so far.
    pub steps: u32,
    /// Whether the rules or a forfeit have ended the episode.
    pub terminated: bool,
    /// Whether the limit of steps has.
    pub truncated: bool,
    /// The state behind the draws of seats, the opponent's seeds and independent openings.
    pub seeds: u64,
}

impl Snapshot {
    /// An episode that has just begun after these moves, with the caller as South and a seed of 0.
    pub fn new(start: Position, moves: Vec<Hole>) -> Self {
        Self { start, moves, seat: Seat::South, steps: 0, terminated: false, truncated: false, seeds: 0 }
    }
}

impl Episode {
    pub(crate) fn new(rules: &Rules) -> Self {
        Self {
            game: Game::new(rules),
            start: rules.start(),
            moves: Vec::new(),
            seat: Seat::South,
            steps: 0,
            is_terminated: false,
            is_truncated: false,
            seeds: 0,
            rng: Xoshiro256PlusPlus::seed_from_u64(0),
        }
    }

    /// The game itself: its rules, position and score.
    #[inline]
    pub fn game(&self) -> &Game {
        &self.game
    }

    /// The position that the game began at.
    pub fn start(&self) -> Position {
        self.start
    }

    /// All moves since [`Episode::start`], the opening's and the opponent's included.
    pub fn moves(&self) -> &[Hole] {
        &self.moves
    }

    /// The episode as plain data, which [`VecEnv::restore`](crate::VecEnv::restore) takes back.
    pub fn snapshot(&self) -> Snapshot {
        Snapshot {
            start: self.start,
            moves: self.moves.clone(),
            seat: self.seat,
            steps: self.steps,
            terminated: self.is_terminated,
            truncated: self.is_truncated,
            seeds: self.seeds,
        }
    }

    pub(crate) fn restore(rules: &Rules, snapshot: &Snapshot) -> Result<Self, Error> {
        let mut episode = Self::new(rules);
        episode.seed(snapshot.seeds);
        episode.begin_after(snapshot.start, &snapshot.moves)?;
        episode.seat = snapshot.seat;
        episode.steps = snapshot.steps;
        episode.is_terminated |= snapshot.terminated;
        episode.is_truncated = snapshot.truncated;
        Ok(episode)
    }

    /// Whether it needs a reset.
    #[inline]
    pub fn has_ended(&self) -> bool {
        self.is_terminated || self.is_truncated
    }

    /// Whether an opponent, if there is one, must move.
    #[inline]
    pub(crate) fn awaits_reply(&self) -> bool {
        !self.game.is_over() && self.game.mover() != self.seat
    }

    pub(crate) fn seed(&mut self, seed: u64) {
        self.seeds = seed;
        self.rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    }

    /// Begins at a position, with its mover as the caller.
    #[inline]
    pub(crate) fn begin_at(&mut self, position: Position) {
        self.game.restart(position);
        self.start = position;
        self.moves.clear();
        self.steps = 0;
        self.is_truncated = false;
        self.take_over();
    }

    /// Begins after some moves, with the mover there as the caller.
    pub(crate) fn begin_after(&mut self, start: Position, moves: &[Hole]) -> Result<(), Error> {
        self.begin_at(start);
        moves.iter().try_for_each(|&hole| self.game.play(hole))?;
        self.moves.extend(moves);
        self.take_over();
        Ok(())
    }

    #[inline]
    fn take_over(&mut self) {
        self.seat = self.game.mover();
        self.is_terminated = self.game.is_over();
    }

    /// Plays an action of either seat.
    #[inline(always)]
    pub(crate) fn play(&mut self, action: usize) -> Result<(), Error> {
        let hole = self.game.rules().hole_of(self.game.mover(), action);
        self.game.play_action(action)?;
        self.moves.push(hole.expect("a legal action has a hole"));
        Ok(())
    }
}
