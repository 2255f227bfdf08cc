//! A linear value that is learned from the rules alone, within a second, and an alpha-beta search over it.
//!
//! The scales of rules without reference networks consist of these players. So nothing here may change how they play,
//! and nothing depends on the machine or on the trainer. Their *work* counts evaluations and the laps of long relays.

use std::sync::Arc;

use kboo_env::{Encoder, Features, Inputs};
use kboo_rules::{Absolute, Game, Relative, Rules, State, relay_work};
use kboo_util::Result;
use kboo_util::random::split_mix;

use crate::Agent;

/// Learning has at most one game for so much work, since short games are soon learned.
const WORK_PER_GAME: u64 = 250;
/// The share of its error that a position's value loses in a step, at first.
const RATE: f32 = 0.1;
const LAMBDA: f32 = 0.7;
/// A game is learned from when it ends, and after every so many moves.
const LONGEST_TRACE: usize = 1000;
/// One move in so many is random.
const EXPLORES: u64 = 10;
/// Twice the lead of all seeds.
const LARGEST_VALUE: f32 = 16.0;
/// Added to a finished game's margin in a search, so that any win beats any hope.
const WIN: f32 = 1000.0;
const SAMPLES: usize = 32;

/// The mover's expected final lead, in the units of [`Encoder::lead`]: its lead now, and a weight for each input.
#[derive(Debug)]
pub(crate) struct LinearValue {
    encoder: Encoder,
    pub weights: Vec<f32>,
    /// The mean moves of the games that it has learned from, and some of their last positions.
    pub game_length: u64,
    samples: Vec<State>,
}

impl LinearValue {
    /// Learns by Q(λ) from games against itself: each position's value steps towards that of its best move.
    pub fn learn(rules: &Rules, work: u64) -> Self {
        let encoder = Encoder::with_inputs(rules, Inputs::Pairs);
        let mut value =
            Self { weights: vec![0.0; encoder.size()], encoder, game_length: 0, samples: Vec::new() };
        let (mut game, mut walk, mut rng) = (Game::new(rules), Walk::start(0.0), 0);
        let (mut trace, mut games, mut moves) = (Vec::new(), 0, 0);
        while let left @ 1.. = work.saturating_sub(walk.work().max(games * WORK_PER_GAME)) {
            let (state, random) = (*game.state(), split_mix(&mut rng));
            let Some(other) = state.legal().pick((random >> 32) as u32) else { break };
            let (best, target) = walk.best(&value, &game, 1);
            let action = if random % EXPLORES == 0 { other } else { best };
            trace.push((state, target.clamp(-LARGEST_VALUE, LARGEST_VALUE), action == best));
            game.play_action(action).expect("it is legal");
            moves += 1;
            if moves == 1 || random % 101 == 0 {
                value.samples.push(state);
            }
            if game.is_over() || trace.len() == LONGEST_TRACE {
                let (rate, mut later) = (RATE * left as f32 / work as f32, Default::default());
                for (state, target, is_best) in trace.drain(..).rev() {
                    let Relative(of_later): Relative<f32> = Absolute::relative(later, state.mover());
                    let error = target - walk.evaluate(&value, &state)
                        + if is_best { LAMBDA * of_later } else { 0.0 };
                    let step = rate * error / walk.features.len() as f32;
                    walk.features.iter().for_each(|&input| value.weights[usize::from(input)] += step);
                    later = Relative(error).absolute(state.mover());
                }
            }
            if game.is_over() {
                games += 1;
                game.restart(rules.start());
            }
        }
        value.samples.drain(..value.samples.len().saturating_sub(SAMPLES));
        Self { game_length: (moves / games.max(1)).max(1), ..value }
    }

    /// The mean work of a move with a search of this depth.
    pub fn work_of_move(&self, depth: u8) -> u64 {
        let mut walk = Walk::start(WIN);
        self.samples.iter().for_each(|state| _ = walk.search(self, state, depth, [f32::MIN, f32::MAX]));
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

    /// Whether that is at most an eighth of all seeds, for either player.
    pub fn finds_even(&self, game: &Game) -> bool {
        self.lead(game).abs() <= LARGEST_VALUE / 16.0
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
    /// The moves of each position on the way, with their values.
    stack: Vec<(f32, usize, State)>,
    evaluations: u64,
    first_relay_work: u64,
}

impl Walk {
    fn start(win: f32) -> Self {
        Self {
            win,
            features: Features::default(),
            stack: Vec::new(),
            evaluations: 0,
            first_relay_work: relay_work(),
        }
    }

    fn work(&self) -> u64 {
        self.evaluations + relay_work() - self.first_relay_work
    }

    /// The value for the state's mover.
    fn evaluate(&mut self, LinearValue { encoder, weights, .. }: &LinearValue, state: &State) -> f32 {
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

    fn search(&mut self, value: &LinearValue, state: &State, depth: u8, window: [f32; 2]) -> f32 {
        if depth == 0 || state.is_over() {
            return self.evaluate(value, state);
        }
        let after = |action| value.encoder.rules().after_unchecked(state, action, |_| false);
        self.best_of(value, state, after, depth, window).1
    }

    /// The best action and its value. Those that look best are searched first.
    fn best_of(
        &mut self,
        value: &LinearValue,
        state: &State,
        after: impl Fn(usize) -> State,
        depth: u8,
        [low, high]: [f32; 2],
    ) -> (usize, f32) {
        let score = |walk: &mut Self, next: &State, depth: u8, low: f32| match next.mover() == state.mover() {
            true => walk.search(value, next, depth, [low, high]),
            false => -walk.search(value, next, depth, [-high, -low]),
        };
        let (first, mut best) = (self.stack.len(), (state.legal().next().unwrap_or_default(), f32::MIN));
        for action in state.legal() {
            let next = after(action);
            let found = score(self, &next, 0, low);
            if depth > 1 {
                self.stack.push((found, action, next));
            } else if found >= high {
                return (action, found);
            } else if found > best.1 {
                best = (action, found);
            }
        }
        self.stack[first..].sort_by(|a, b| b.0.total_cmp(&a.0));
        for at in first..self.stack.len() {
            let (_, action, next) = self.stack[at];
            let found = score(self, &next, depth - 1, low.max(best.1));
            if found > best.1 {
                best = (action, found);
            }
            if best.1 >= high {
                break;
            }
        }
        self.stack.truncate(first);
        best
    }
}
