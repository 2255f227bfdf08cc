//! A linear value that is learned from the rules alone, in a tenth of a second, and an alpha-beta search over it.
//!
//! The scales of rules without reference networks consist of these players. So nothing here may change how they play,
//! and nothing depends on the machine or on the trainer.

use std::sync::Arc;

use kboo_env::{Encoder, Features, Inputs};
use kboo_rules::{Game, Rules, State, relay_work};
use kboo_util::Result;
use kboo_util::random::split_mix;

use crate::Agent;

/// Learning ends after so many games, or after so much work. *Work* counts evaluations and the laps of long relays.
const GAMES: u64 = 4000;
const WORK: u64 = 2_000_000;
/// The value is also kept after these parts of its learning.
const YOUNG: [u64; 2] = [48, 8];
/// The share of its error that a position's value loses in a step.
const RATE: f32 = 0.08;
/// One move in so many is random.
const EXPLORES: u64 = 10;
/// Twice the lead of all seeds.
const LARGEST_VALUE: f32 = 16.0;
/// Added to a finished game's margin in a search, so that any win beats any hope.
const WIN: f32 = 1000.0;
const SAMPLES: usize = 32;

/// The mover's expected final lead, in the units of [`Encoder::lead`]: its lead now, and a weight for each input.
#[derive(Clone, Debug)]
pub(crate) struct LinearValue {
    encoder: Encoder,
    pub weights: Vec<f32>,
}

/// What learning has given.
#[derive(Debug)]
pub(crate) struct Learned {
    /// The value when it was young, and at the end.
    pub stages: Vec<Arc<LinearValue>>,
    /// The mean moves of a game.
    pub game_length: u64,
    /// Some positions of its last games.
    samples: Vec<State>,
}

impl Learned {
    /// Learns by temporal differences: each position's value steps towards that of its best move.
    pub fn new(rules: &Rules) -> Self {
        let encoder = Encoder::with_inputs(rules, Inputs::Pairs);
        let mut value = LinearValue { weights: vec![0.0; encoder.size()], encoder };
        let (mut game, mut walk, mut rng) = (Game::new(rules), Walk::start(0.0), 0);
        let (mut stages, mut samples, mut games, mut moves) = (Vec::new(), Vec::new(), 0, 0);
        for part in YOUNG.into_iter().chain([1]) {
            while games < GAMES / part && walk.work() < WORK / part {
                let (state, random) = (*game.state(), split_mix(&mut rng));
                let Some(other) = state.legal().pick((random >> 32) as u32) else { break };
                let (best, target) = walk.best(&value, &game, 1);
                let error = target.clamp(-LARGEST_VALUE, LARGEST_VALUE) - walk.evaluate(&value, &state);
                let step = RATE * error / walk.features.len() as f32;
                walk.features.iter().for_each(|&input| value.weights[usize::from(input)] += step);
                game.play_action(if random % EXPLORES == 0 { other } else { best }).expect("it is legal");
                moves += 1;
                if moves == 1 || random % 101 == 0 {
                    samples.push(state);
                }
                if game.is_over() {
                    games += 1;
                    game.restart(rules.start());
                }
            }
            stages.push(Arc::new(value.clone()));
        }
        samples.drain(..samples.len().saturating_sub(SAMPLES));
        Self { stages, game_length: moves / games.max(1), samples }
    }

    /// The last stage, with a search of so many moves.
    pub fn agent(&self, depth: u8) -> LinearAgent {
        LinearAgent { value: self.stages[YOUNG.len()].clone(), depth }
    }

    /// The mean work of a move with a search of this depth.
    pub fn work_of_move(&self, depth: u8) -> u64 {
        let (value, mut walk) = (&self.stages[YOUNG.len()], Walk::start(WIN));
        self.samples.iter().for_each(|state| _ = walk.search(value, state, depth, f32::MIN, f32::MAX));
        walk.work().div_ceil(self.samples.len().max(1) as u64)
    }
}

/// Plays the best move of a search of so many moves.
#[derive(Clone, Debug)]
pub(crate) struct LinearAgent {
    pub value: Arc<LinearValue>,
    pub depth: u8,
}

impl LinearAgent {
    /// The mover's expected final lead in a live game.
    pub fn lead(&self, game: &Game) -> f32 {
        Walk::start(WIN).best(&self.value, game, self.depth).1
    }
}

impl Agent for LinearAgent {
    fn choose(&mut self, game: &Game) -> Result<usize> {
        Ok(Walk::start(WIN).best(&self.value, game, self.depth).0)
    }
}

/// A search, which knows of repetitions only in its first move.
struct Walk {
    win: f32,
    features: Features,
    evaluations: u64,
    first_relay_work: u64,
}

impl Walk {
    fn start(win: f32) -> Self {
        Self { win, features: Features::default(), evaluations: 0, first_relay_work: relay_work() }
    }

    fn work(&self) -> u64 {
        self.evaluations + relay_work() - self.first_relay_work
    }

    /// The value for the state's mover.
    fn evaluate(&mut self, LinearValue { encoder, weights }: &LinearValue, state: &State) -> f32 {
        self.evaluations += 1;
        if let Some(margin) = state.score().map(|score| score.margin(state.mover())) {
            return margin as f32 * encoder.lead_per_seed() + self.win * margin.signum() as f32;
        }
        encoder.encode(state, &mut self.features);
        self.features.iter().fold(encoder.lead(state), |sum, &input| sum + weights[usize::from(input)])
    }

    fn best(&mut self, value: &LinearValue, game: &Game, depth: u8) -> (usize, f32) {
        self.best_of(value, game.state(), |action| game.state_after(action), depth, [f32::MIN, f32::MAX])
    }

    fn search(&mut self, value: &LinearValue, state: &State, depth: u8, low: f32, high: f32) -> f32 {
        if depth == 0 || state.is_over() {
            return self.evaluate(value, state);
        }
        let after = |action| value.encoder.rules().after_unchecked(state, action, |_| false);
        self.best_of(value, state, after, depth, [low, high]).1
    }

    /// The best action and its value. Above the last move, those that look best are searched first.
    fn best_of(
        &mut self,
        value: &LinearValue,
        state: &State,
        after: impl Fn(usize) -> State,
        depth: u8,
        [low, high]: [f32; 2],
    ) -> (usize, f32) {
        let mut score = |next: &State, depth: u8, low: f32| match next.mover() == state.mover() {
            true => self.search(value, next, depth, low, high),
            false => -self.search(value, next, depth, -high, -low),
        };
        let mut order = [(0.0, 0); u32::BITS as usize];
        let order = &mut order[..state.legal().len()];
        for (entry, action) in order.iter_mut().zip(state.legal()) {
            *entry = (if depth > 1 { score(&after(action), 0, low) } else { 0.0 }, action);
        }
        order.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut best = (order[0].1, f32::MIN);
        for &mut (_, action) in order {
            let found = score(&after(action), depth - 1, low.max(best.1));
            if found > best.1 {
                best = (action, found);
            }
            if best.1 >= high {
                break;
            }
        }
        best
    }
}
