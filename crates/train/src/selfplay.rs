//! Self-play: a pure function from settings, weights, a seed and game numbers to games.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use kboo_engine::Result;
use kboo_engine::arena::{LONGEST_GAME, too_long};
use kboo_engine::net::{Network, NetworkEvaluator};
use kboo_engine::random::{Generator, derive};
use kboo_engine::search::{Lesson, Limit, Policy, Search, SearchOptions, result_value, score_value};
use kboo_engine::solve::Tables;
use kboo_env::{Env, random_opening};
use kboo_rules::Player;
use rayon::prelude::*;

use crate::config::SelfPlaySettings;
use crate::played::PlayedGame;

/// All that decides the games of an iteration.
#[derive(Clone, Copy)]
pub struct SelfPlay<'a> {
    /// How they are played.
    pub settings: &'a SelfPlaySettings,
    /// Who plays.
    pub network: &'a Network,
    /// Where endgames are looked up.
    pub tables: Option<&'a Arc<Tables>>,
    /// The run's seed.
    pub seed: u64,
    /// The iteration that learns from them.
    pub iteration: u64,
}

impl SelfPlay<'_> {
    /// Plays the games of these numbers on the current thread pool, and gives them in order.
    /// Gives `None` if `stop` was set first.
    pub fn play(self, numbers: Range<usize>, stop: &AtomicBool) -> Result<Option<Vec<PlayedGame>>> {
        let next = AtomicUsize::new(numbers.start);
        let work = |_| {
            let (mut worker, mut games) = (None, Vec::new());
            loop {
                let number = next.fetch_add(1, Ordering::Relaxed);
                if number >= numbers.end {
                    return Ok(games);
                }
                let worker = worker.get_or_insert_with(|| Worker::new(self));
                let mut rng = derive(self.seed, "self-play", &[self.iteration, number as u64]);
                games.push((number, worker.play(&mut rng, stop)?));
            }
        };
        match (0..rayon::current_num_threads()).into_par_iter().map(work).collect::<Result<Vec<_>, _>>() {
            Ok(games) => {
                let mut games: Vec<_> = games.into_iter().flatten().collect();
                games.sort_by_key(|&(number, _)| number);
                Ok(Some(games.into_iter().map(|(_, game)| game).collect()))
            }
            Err(Halt::Stopped) => Ok(None),
            Err(Halt::GameTooLong) => Err(too_long(self.network.rules())),
        }
    }
}

/// Why a game was not finished.
enum Halt {
    Stopped,
    GameTooLong,
}

/// What one thread reuses from game to game.
struct Worker<'a> {
    settings: &'a SelfPlaySettings,
    tables: Option<&'a Arc<Tables>>,
    env: Env,
    search: Search,
    evaluator: NetworkEvaluator,
}

impl<'a> Worker<'a> {
    fn new(SelfPlay { settings, network, tables, .. }: SelfPlay<'a>) -> Self {
        let env = Env::new(network.rules());
        let options = SearchOptions::default()
            .exploration(settings.exploration as f32)
            .first_play_penalty(settings.first_play_penalty as f32);
        let search = Search::new(env.game(), options).with_tables(tables.cloned());
        Self { settings, tables, search, env, evaluator: network.evaluator() }
    }

    fn play(&mut self, rng: &mut Generator, stop: &AtomicBool) -> Result<PlayedGame, Halt> {
        let mut game = PlayedGame { actions: self.open(rng), ..PlayedGame::default() };
        self.search.restart(self.env.game());
        let rules = self.env.game().rules().clone();
        let mut verdicts = Vec::new();
        let score = loop {
            match self.env.game().score() {
                Some(score) => break score,
                None if stop.load(Ordering::Relaxed) => return Err(Halt::Stopped),
                None if game.actions.len() == LONGEST_GAME => return Err(Halt::GameTooLong),
                None => {}
            }
            let legal = self.env.legal_actions();
            let (action, policy, value) = if let Some(action) = legal.min().filter(|_| legal.len() == 1) {
                (action, std::array::from_fn(|other| f32::from(other == action)), None)
            } else {
                let lesson =
                    self.think(verdicts.len() < self.settings.sampled_moves, rng).expect("the game is live");
                game.simulations += lesson.simulations;
                (lesson.action, lesson.policy, Some(lesson.value))
            };
            let scale = f32::from(u8::MAX) / policy.iter().copied().fold(0.0, f32::max);
            game.policies
                .extend(policy[..rules.action_count()].iter().map(|share| (share * scale + 0.5) as u8));
            game.actions.push(action as u8);
            verdicts.push((self.env.mover(), value));
            self.env.step(action).expect("the search chooses a legal action");
            self.search.advance(action).expect("the search follows the same game");
        };
        let result = score_value(&rules, score, Player::South);
        game.values = value_targets(&verdicts, result, self.settings.lambda as f32);
        Ok(game)
    }

    /// Starts a game with some random moves, none of which ends it.
    fn open(&mut self, rng: &mut Generator) -> Vec<u8> {
        self.env.reset(None);
        let actions = random_opening(self.env.game(), self.settings.opening_moves, rng);
        for &action in &actions {
            self.env.step(action).expect("an opening is legal");
        }
        actions.into_iter().map(|action| action as u8).collect()
    }

    /// Searches the position, or looks it up. Gives `None` if the game is over.
    fn think(&mut self, sampled: bool, rng: &mut Generator) -> Option<Lesson> {
        let Self { settings, search, evaluator, .. } = self;
        if let Some(choices) = self.tables.and_then(|tables| tables.choices(search.game())) {
            let (best, mut policy) = (choices[0], Policy::default());
            choices
                .iter()
                .filter(|choice| choice.margin == best.margin)
                .for_each(|choice| policy[choice.action] = 1.0);
            let value = result_value(search.game().rules(), best.margin);
            // A look-up counts as a simulation, so that a limit of those is always reached.
            return Some(Lesson { action: best.action, policy, value, simulations: 1 });
        }
        if settings.gumbel {
            return search.gumbel(
                evaluator,
                settings.simulations,
                (settings.gumbel_scale as f32, f32::from(sampled)),
                rng,
            );
        }
        search.add_noise(evaluator, settings.noise as f32, settings.noise_concentration as f32, rng);
        let simulations = search.grow(evaluator, &Limit::default().nodes(settings.simulations));
        let action = search.sample(if sampled { settings.temperature as f32 } else { 0.0 }, rng)?;
        Some(Lesson { action, policy: search.policy(), value: search.value()?, simulations })
    }
}

/// The λ-return of each move for its mover, from the searches' values and South's result.
fn value_targets(verdicts: &[(Player, Option<f32>)], south_result: f32, lambda: f32) -> Vec<f32> {
    let mut for_south = south_result;
    let mut targets = vec![0.0; verdicts.len()];
    for (target, &(mover, value)) in targets.iter_mut().zip(verdicts).rev() {
        let sign = if mover == Player::South { 1.0 } else { -1.0 };
        let later = sign * for_south;
        *target = value.map_or(later, |value| lambda * later + (1.0 - lambda) * value);
        for_south = sign * *target;
    }
    targets
}

#[cfg(test)]
mod tests {
    use kboo_rules::Player::{North, South};

    use super::*;

    #[test]
    fn the_targets_sign_follows_the_mover_not_the_depth() {
        let verdicts = [(South, Some(0.5)), (South, None), (North, Some(0.0)), (North, Some(-0.5))];
        assert_eq!(value_targets(&verdicts, 1.0, 1.0), [1.0, 1.0, -1.0, -1.0]);
        assert_eq!(value_targets(&verdicts, 1.0, 0.5), [0.4375, 0.375, -0.375, -0.75]);
        assert_eq!(value_targets(&verdicts, 0.0, 1.0), [0.0; 4], "a draw is 0 for both sides");
    }
}
