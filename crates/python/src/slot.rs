//! One game of an environment, as its learner sees it: the opponent replies within a step.

use kboo_env::random_opening;
use kboo_rules::{Actions, Player};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

use crate::position::Position;

/// So many games in a row that end before the learner's first move mean that all will.
const MOST_TRIES: usize = 100;

/// Gives the opponent's action in a position, from a seed.
pub type Reply<'a> = dyn FnMut(&Position, u64) -> PyResult<usize> + 'a;

/// What all games of an environment have in common.
#[derive(Clone, Copy)]
pub struct Settings {
    /// The learner's, or none to draw it for each game.
    pub seat: Option<Player>,
    pub has_opponent: bool,
    pub illegal_loses: bool,
    pub opening_moves: usize,
    pub max_steps: Option<u64>,
}

#[derive(Clone)]
pub struct Slot {
    pub position: Position,
    pub seat: Player,
    pub steps: u64,
    /// All of its randomness, small enough to pickle.
    pub seed: u64,
    pub is_terminated: bool,
    pub is_truncated: bool,
}

/// Moves a seed on, and gives a random number: SplitMix64, whose whole state is that one seed.
#[inline]
pub fn draw(seed: &mut u64) -> u64 {
    *seed = seed.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let mixed = (*seed ^ *seed >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    mixed ^ mixed >> 31
}

/// For each byte, the places of its ones, and then how many there are.
const ONES: [[u8; 9]; 256] = {
    let (mut table, mut cell) = ([[0; 9]; 256], 0);
    while cell < 256 * 8 {
        let (byte, place) = (cell / 8, cell % 8);
        if byte >> place & 1 == 1 {
            table[byte][table[byte][8] as usize] = place as u8;
            table[byte][8] += 1;
        }
        cell += 1;
    }
    table
};

/// The action that a random number picks, or 0 if there is none.
#[inline]
pub fn pick(mut legal: Actions, random: u64) -> usize {
    let among = |count: usize| (((random >> 32) * count as u64) >> 32) as usize;
    match ONES.get(legal.bits() as usize) {
        // A loop of random length would be mispredicted at nearly every step.
        Some(ones) => ones[among(ones[8].into())].into(),
        None => legal.nth(among(legal.len())).unwrap_or(0),
    }
}

impl Slot {
    /// A slot that needs a reset.
    pub fn new(position: Position, seed: u64) -> Self {
        Self { position, seat: Player::South, steps: 0, seed, is_terminated: true, is_truncated: false }
    }

    #[inline]
    pub fn is_done(&self) -> bool {
        self.is_terminated || self.is_truncated
    }

    /// A truncated game keeps its actions, for those who bootstrap from it.
    #[inline]
    pub fn legal(&self) -> Actions {
        if self.is_terminated { Actions::default() } else { self.position.game.state().legal() }
    }

    /// The player whose side the observation shows.
    #[inline]
    pub fn viewer(&self, settings: &Settings) -> Player {
        if settings.has_opponent { self.seat } else { self.position.game.mover() }
    }

    /// Begins at a live position, in which the learner is the mover.
    pub fn reset_to(&mut self, position: &Position) {
        *self = Self {
            seat: position.game.mover(),
            is_terminated: false,
            ..Self::new(position.clone(), self.seed)
        };
    }

    pub fn reset(&mut self, settings: &Settings, reply: &mut Reply) -> PyResult<()> {
        (self.steps, self.is_terminated, self.is_truncated) = (0, false, false);
        for _ in 0..MOST_TRIES {
            self.position.restart();
            self.seat = settings.seat.unwrap_or_else(|| Player::BOTH[draw(&mut self.seed) as usize % 2]);
            if settings.opening_moves > 0 {
                let rng = &mut Xoshiro256PlusPlus::seed_from_u64(draw(&mut self.seed));
                for action in random_opening(&self.position.game, settings.opening_moves, rng) {
                    self.position.advance(action);
                }
            }
            self.let_reply(settings, reply)?;
            if !self.position.game.is_over() {
                return Ok(());
            }
        }
        Err(PyRuntimeError::new_err("the opponent ends every game before the learner's first move"))
    }

    /// Gives the reward of the player who acted. An illegal action loses.
    #[inline(always)]
    pub fn step(&mut self, action: i64, settings: &Settings, reply: &mut Reply) -> PyResult<f32> {
        let mover = self.position.game.mover();
        self.steps += 1;
        if !self.allows(action) {
            self.is_terminated = true;
            return Ok(-1.0);
        }
        self.position.advance(action as usize);
        self.let_reply(settings, reply)?;
        let score = self.position.game.score();
        self.is_terminated = score.is_some();
        self.is_truncated = score.is_none() && settings.max_steps == Some(self.steps);
        Ok(score.map_or(0.0, |score| score.margin(mover).signum() as f32))
    }

    #[inline]
    pub fn allows(&self, action: i64) -> bool {
        usize::try_from(action).is_ok_and(|action| self.legal().contains(action))
    }

    #[inline(always)]
    fn let_reply(&mut self, settings: &Settings, reply: &mut Reply) -> PyResult<()> {
        while settings.has_opponent
            && !self.position.game.is_over()
            && self.position.game.mover() != self.seat
        {
            let action = reply(&self.position, draw(&mut self.seed))?;
            self.position.advance(action);
        }
        Ok(())
    }
}
