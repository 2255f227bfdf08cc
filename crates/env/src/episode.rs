//! One game as an episode: what [`Env`](crate::Env) and each slot of a batch have in common.

use kboo_rules::{Actions, Game, Position};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::{Encoder, Features, random_opening};

/// How episodes start and stop, beyond what the rules say.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct EnvOptions {
    opening_moves: u32,
    max_steps: Option<u32>,
}

impl EnvOptions {
    /// Starts each episode after a random number of random moves, from none up to `most`.
    /// They are not steps, and they never end the game. The default is none.
    pub fn opening_moves(self, most: u32) -> Self {
        Self { opening_moves: most, ..self }
    }

    /// Truncates an episode after this many steps (at least one). By default only the rules end it.
    pub fn max_steps(self, steps: u32) -> Self {
        Self { max_steps: Some(steps.max(1)), ..self }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Episode {
    pub game: Game,
    pub encoder: Encoder,
    pub steps: u32,
    options: EnvOptions,
    rng: Xoshiro256PlusPlus,
    /// The ones that stand in the caller's observation buffer.
    shown: Features,
}

impl Episode {
    pub fn new(encoder: Encoder, options: EnvOptions) -> Self {
        let (game, rng) = (Game::new(encoder.rules()), Xoshiro256PlusPlus::seed_from_u64(0));
        Self { game, encoder, steps: 0, options, rng, shown: Features::default() }
    }

    pub fn reset(&mut self, seed: Option<u64>) {
        if let Some(seed) = seed {
            self.rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        }
        self.reset_to(self.game.rules().start());
        for action in random_opening(&self.game, self.options.opening_moves as usize, &mut self.rng) {
            self.game.play_action(action).expect("an opening is legal");
        }
    }

    pub fn reset_to(&mut self, position: Position) {
        self.game.restart(position);
        self.steps = 0;
    }

    #[inline]
    pub fn is_truncated(&self) -> bool {
        self.options.max_steps == Some(self.steps) && !self.game.is_over()
    }

    /// The actions that a step would accept.
    #[inline]
    pub fn legal(&self) -> Actions {
        if self.is_truncated() { Actions::default() } else { self.game.state().legal() }
    }

    #[inline]
    pub fn sample_action(&mut self) -> Option<usize> {
        let mut legal = self.legal();
        // Scaling a 32-bit draw favours no action by more than a hundred-millionth.
        legal.nth(((u64::from(self.rng.random::<u32>()) * legal.len() as u64) >> 32) as usize)
    }

    /// Plays an action and gives the reward of the player who made it.
    #[inline]
    pub fn step(&mut self, action: usize) -> Result<f32, kboo_rules::Error> {
        let mover = self.game.mover();
        self.game.play_action(action)?;
        self.steps += 1;
        Ok(self.game.score().map_or(0.0, |score| score.margin(mover).signum() as f32))
    }

    /// Brings up to date the buffers that the last call wrote, or zeroed ones.
    #[inline]
    pub fn show(&mut self, observation: &mut [f32], mask: &mut [bool]) {
        self.shown.iter().for_each(|&place| observation[usize::from(place)] = 0.0);
        self.encoder.encode(self.game.state(), &mut self.shown);
        self.shown.iter().for_each(|&place| observation[usize::from(place)] = 1.0);
        let mut legal = self.legal().bits();
        for entry in mask {
            *entry = legal & 1 == 1;
            legal >>= 1;
        }
    }
}
