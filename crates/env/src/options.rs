//! How episodes start, stop and pay, beyond what the rules say.

use kboo_rules::{Position, Reward, Seat};

use crate::Inputs;

/// When a [`VecEnv`](crate::VecEnv) starts a new game in a slot whose episode has ended. The names are Gymnasium's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Autoreset {
    /// Within the step that ended it. The slot shows the old game's reward and flags with the new
    /// game's observation, and [`Batch::finished`](crate::Batch::finished) keeps how the old one ended.
    #[default]
    SameStep,
    /// In the next step, which ignores that slot's action and pays it 0.
    NextStep,
    /// Never. The caller uses [`VecEnv::reset_slots`](crate::VecEnv::reset_slots), and stepping such a slot is an error.
    Disabled,
}

/// How episodes start, stop and pay, beyond what the rules say.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct EnvOptions {
    pub(crate) start: Option<Position>,
    pub(crate) opening_moves: u32,
    pub(crate) has_independent_openings: bool,
    pub(crate) max_steps: Option<u32>,
    pub(crate) keeps_truncated_mask: bool,
    pub(crate) seat: SeatChoice,
    pub(crate) illegal_loses: bool,
    pub(crate) reward: Reward,
    pub(crate) autoreset: Autoreset,
    pub(crate) is_sparse: bool,
    pub(crate) inputs: Inputs,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum SeatChoice {
    #[default]
    South,
    North,
    Random,
}

impl EnvOptions {
    /// Starts each episode at this position of the environment's rules, in place of the usual one.
    pub fn start(self, position: Position) -> Self {
        Self { start: Some(position), ..self }
    }

    /// Starts each episode after a random number of random moves, from none up to `most`.
    /// They are not steps, and they never end the game. The default is none.
    pub fn opening_moves(self, most: u32) -> Self {
        Self { opening_moves: most, ..self }
    }

    /// Gives each opening a generator of its own. By default openings share the one that samples
    /// actions, so they depend on how many were sampled before.
    pub fn independent_openings(self, independent: bool) -> Self {
        Self { has_independent_openings: independent, ..self }
    }

    /// Truncates an episode after this many steps (at least one). By default only the rules end it.
    pub fn max_steps(self, steps: u32) -> Self {
        Self { max_steps: Some(steps.max(1)), ..self }
    }

    /// Keeps the legal actions in the mask of a truncated episode, for learners that bootstrap from it.
    /// By default that mask is all false.
    pub fn keep_truncated_mask(self, keep: bool) -> Self {
        Self { keeps_truncated_mask: keep, ..self }
    }

    /// The caller's seat against an opponent. The default is South.
    pub fn seat(self, seat: Seat) -> Self {
        Self { seat: if seat == Seat::South { SeatChoice::South } else { SeatChoice::North }, ..self }
    }

    /// Draws the caller's seat anew for each game.
    pub fn random_seat(self) -> Self {
        Self { seat: SeatChoice::Random, ..self }
    }

    /// Makes an illegal action end the episode with a reward of -1. By default it is an error.
    pub fn illegal_loses(self, loses: bool) -> Self {
        Self { illegal_loses: loses, ..self }
    }

    /// What a finished game pays. The default is [`Reward::Win`].
    pub fn reward(self, reward: Reward) -> Self {
        Self { reward, ..self }
    }

    /// What the observation shows. The default is [`Inputs::Plain`].
    pub fn inputs(self, inputs: Inputs) -> Self {
        Self { inputs, ..self }
    }

    /// When a batch starts new games. The default is [`Autoreset::SameStep`]. A single environment never does.
    pub fn autoreset(self, autoreset: Autoreset) -> Self {
        Self { autoreset, ..self }
    }

    /// Makes a batch leave out its array of observations, which then has no columns. This saves time for
    /// a caller who reads [`VecEnv::features`](crate::VecEnv::features) instead.
    pub fn sparse(self, sparse: bool) -> Self {
        Self { is_sparse: sparse, ..self }
    }
}
