//! The single environment.

use std::fmt;

use kboo_rules::{Actions, Game, Player, Position, Rules};
use ndarray::ArrayView1;

use crate::episode::Episode;
use crate::{Encoder, EnvOptions, Error};

/// One game, with both seats played by the caller. It prints as a diagram of the board.
///
/// Observations, masks and actions are those of whoever is to move, which [`Env::mover`] tells:
/// under some rules a player moves twice running. A clone is an independent game.
#[derive(Clone, Debug)]
pub struct Env {
    episode: Episode,
    observation: Vec<f32>,
    mask: Vec<bool>,
}

/// What a step led to.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Step<'a> {
    /// The new position, from the side of whoever moves next.
    pub observation: ArrayView1<'a, f32>,
    /// For the player who made the step: 1 if it won the game, -1 if it lost it, else 0.
    pub reward: f32,
    /// The rules ended the game.
    pub terminated: bool,
    /// [`EnvOptions::max_steps`] cut the game off before the rules ended it.
    pub truncated: bool,
}

impl Env {
    /// An environment at the start of a game, as if reset with seed 0.
    pub fn new(rules: &Rules) -> Self {
        Self::with_options(rules, EnvOptions::default())
    }

    /// Like [`Env::new`], with random openings or a limit of steps.
    pub fn with_options(rules: &Rules, options: EnvOptions) -> Self {
        let encoder = Encoder::new(rules);
        let (observation, mask) = (vec![0.0; encoder.size()], vec![false; rules.action_count()]);
        let mut env = Self { episode: Episode::new(encoder, options), observation, mask };
        env.reset(Some(0));
        env
    }

    /// Starts a new game and gives its observation. A seed restarts the generator behind random
    /// openings and [`Env::sample_action`]; `None` continues its stream.
    pub fn reset(&mut self, seed: Option<u64>) -> ArrayView1<'_, f32> {
        self.episode.reset(seed);
        self.show()
    }

    /// Starts a game with no history at a position of these rules. It may be over at once.
    pub fn reset_to(&mut self, position: Position) -> ArrayView1<'_, f32> {
        self.episode.reset_to(position);
        self.show()
    }

    /// Plays the mover's action. An illegal one is an error and changes nothing.
    #[inline]
    pub fn step(&mut self, action: usize) -> Result<Step<'_>, Error> {
        if self.episode.is_truncated() {
            return Err(Error::Truncated);
        }
        let reward = self.episode.step(action)?;
        let (terminated, truncated) = (self.game().is_over(), self.episode.is_truncated());
        Ok(Step { observation: self.show(), reward, terminated, truncated })
    }

    #[inline]
    fn show(&mut self) -> ArrayView1<'_, f32> {
        self.episode.show(&mut self.observation, &mut self.mask);
        self.observation()
    }

    /// The position from the mover's side, laid out as [`Env::encoder`] says.
    #[inline]
    pub fn observation(&self) -> ArrayView1<'_, f32> {
        ArrayView1::from(&self.observation[..])
    }

    /// For each action, whether a step would accept it. All false once the episode has ended.
    #[inline]
    pub fn action_mask(&self) -> ArrayView1<'_, bool> {
        ArrayView1::from(&self.mask[..])
    }

    /// The actions that [`Env::action_mask`] allows.
    #[inline]
    pub fn legal_actions(&self) -> Actions {
        self.episode.legal()
    }

    /// A uniformly random legal action, or `None` once the episode has ended.
    #[inline]
    pub fn sample_action(&mut self) -> Option<usize> {
        self.episode.sample_action()
    }

    /// Whose turn it is.
    #[inline]
    pub fn mover(&self) -> Player {
        self.game().mover()
    }

    /// The steps since the last reset.
    pub fn steps(&self) -> u32 {
        self.episode.steps
    }

    /// The game itself: its rules, position and score.
    #[inline]
    pub fn game(&self) -> &Game {
        &self.episode.game
    }

    /// The layout of the observations.
    pub fn encoder(&self) -> &Encoder {
        &self.episode.encoder
    }

    /// The board as text, from South's seat.
    pub fn render(&self) -> String {
        self.to_string()
    }
}

impl fmt::Display for Env {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.game().fmt(f)
    }
}
