//! The Elo curve: when a run's network is rated, with how many games, and on which scale.
//!
//! A preset has frozen references. Other rules get a [`Ladder`], whose rungs are the run's own networks.
//! Ratings are paid for in simulations and not in seconds, so that a seed repeats them.

use kboo_arena::{Ladder, MatchBudget, Player, RatingEstimate, Scale, has_references, place};
use kboo_run::Config;
use kboo_util::Result;
use kboo_util::random::derive_seed;
use serde::{Deserialize, Serialize};

use crate::activity::Gauge;
use crate::deadline::Deadline;
use crate::network::InferenceModel;
use kboo_run::Metrics;

/// The time between ratings grows by this share of the iterations done, as the curve flattens.
const SPACING: u64 = 12;
/// A rating waits until it can pay for this many pairs of games. The last one of a run does not.
const LEAST_PAIRS: f64 = 8.0;
const MOST_PAIRS: f64 = 1000.0;
/// The share of what is earned that is kept for the run's last rating.
const RESERVED: f64 = 0.25;
/// The share of a rating's budget that may go into measuring a ladder's links.
const FOR_LINKS: f64 = 0.6;
/// What a move costs besides its search, in simulations.
const MOVE_COST: f64 = 3.0;

/// What came of an iteration's chance to be rated.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Rated {
    NotDue,
    Done(RatingEstimate),
    /// No game had ended when it had to stop.
    OutOfTime,
}

/// What rating remembers, apart from the weights of the ladder's networks.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct RatingBudget {
    /// The simulations that self-play has earned for the next rating, and for the last one.
    credit: f64,
    reserve: f64,
    next_iteration: u64,
    last_elo: Option<f64>,
    pub ladder: Ladder,
    /// For each of the ladder's networks, the simulations that it takes for a move.
    pub simulations: Vec<u64>,
}

#[derive(Clone, Default)]
pub(crate) struct Rater {
    pub ledger: RatingBudget,
    /// The networks of the ladder.
    pub networks: Vec<InferenceModel>,
}

/// What a rating works with.
pub(crate) struct RatingContext<'a> {
    pub config: &'a Config,
    /// The game's scale, or the bare one under its ladder.
    pub scale: &'a Scale,
    pub deadline: &'a Deadline,
    pub gauge: &'a Gauge,
    /// What a simulation of self-play counts for, in those of a rating. It is below 1 where a GPU plays.
    pub simulation_cost: f64,
}

impl Rater {
    /// What another run starts with if it shares this one's ladder.
    pub fn shared(self) -> Self {
        let RatingBudget { ladder, simulations, .. } = self.ledger;
        Self {
            ledger: RatingBudget { ladder: ladder.shared(), simulations, ..RatingBudget::default() },
            ..self
        }
    }

    /// The players that the ladder's rungs are made of.
    pub fn players(&self) -> Vec<Player> {
        let player = |(network, &simulations): (&InferenceModel, &u64)| network.rung(simulations);
        self.networks.iter().zip(&self.ledger.simulations).map(player).collect()
    }

    /// Rates the network of the iteration between `before` and `now`, if that is due and self-play has
    /// earned the simulations. If the time runs out, the rating rests on the games that have ended.
    pub fn rate(
        &mut self,
        venue: &RatingContext,
        network: &InferenceModel,
        [before, now]: [&Metrics; 2],
    ) -> Result<Rated> {
        let RatingContext { config, scale, deadline, gauge, simulation_cost } = *venue;
        let simulations = config.rating.simulations;
        let pair_cost = |opponents: f64| now.game_length * (simulations as f64 + opponents + 2.0 * MOVE_COST);
        let even_pair = pair_cost(simulations as f64);
        let Some(budget) = self.ledger.withdraw(config, [before, now], simulation_cost, even_pair) else {
            return Ok(Rated::NotDue);
        };
        let mut effort = MatchBudget {
            budget,
            pair_cost: &pair_cost,
            seed: derive_seed(config.run.seed, "rating", &[now.iteration]),
            stop: &deadline.hard,
            on_game: &|_| gauge.advance(),
        };
        let (player, guess) = (&network.player("network", simulations), self.ledger.last_elo);
        let placing = gauge.during((2.0 * budget / even_pair).max(2.0) as usize, || {
            if has_references(&config.rules) {
                return place(scale, player, guess, effort);
            }
            let (players, ladder) = (self.players(), &mut self.ledger.ladder);
            if ladder.name.is_empty() {
                let settings = format!("{simulations} {}", config.rating.share).into_bytes();
                ladder.name_after(&[network.checkpoint(now.iteration), settings].concat());
            }
            let for_links = MatchBudget { budget: FOR_LINKS * budget, stop: &deadline.soft, ..effort };
            effort.budget -= ladder.calibrate(scale, &players, for_links)?;
            let Some(placing) = place(&ladder.scale(scale, &players), player, guess, effort)? else {
                return Ok(None);
            };
            if now.progress(config) < 1.0 && ladder.is_outgrown_by(placing.rating) {
                ladder.add(self.networks.len(), simulations as f64);
                self.networks.push(network.clone());
                self.ledger.simulations.push(simulations);
            }
            Ok(Some(placing))
        })?;
        self.ledger.last_elo = placing.as_ref().map(|placing| placing.rating.elo).or(guess);
        Ok(placing.map_or(Rated::OutOfTime, Rated::Done))
    }
}

impl RatingBudget {
    /// Books what an iteration has earned, and if a rating is due, gives the simulations that it may spend.
    /// Each of its own counts as `cost`. A pair of games between two equal searches takes `even_pair`.
    fn withdraw(
        &mut self,
        config: &Config,
        [before, now]: [&Metrics; 2],
        cost: f64,
        even_pair: f64,
    ) -> Option<f64> {
        // Games from a file earn as much as if they had been played.
        let simulations = if now.from_records {
            (now.positions - before.positions) * config.selfplay.simulations
        } else {
            now.simulations - before.simulations
        };
        let (earned, most) = (config.rating.share * cost * simulations as f64, MOST_PAIRS * even_pair);
        let is_last = now.progress(config) >= 1.0;
        let reserve = if is_last { 0.0 } else { (self.reserve + RESERVED * earned).min(most) };
        self.credit += earned + self.reserve - reserve;
        self.reserve = reserve;
        // A rating just before the end could outlast a limit of time, and the reserve would never be spent.
        let is_near_end = now.progress(config) > 1.0 - (config.rating.share / 2.0).min(0.1);
        let is_due =
            now.iteration >= self.next_iteration && self.credit >= LEAST_PAIRS * even_pair && !is_near_end;
        if config.rating.share == 0.0 || !(is_due || is_last) {
            return None;
        }
        self.next_iteration = now.iteration + 1 + now.iteration / SPACING;
        Some(std::mem::take(&mut self.credit).min(2.0 * most))
    }
}

#[cfg(test)]
mod tests {
    use kboo_arena::scale_or_bare;
    use kboo_net::{Checkpoint, Weights};
    use kboo_util::Stop;
    use kboo_util::random::derive;

    use super::*;

    fn config(game: &str) -> Config {
        Config::from_toml(&format!(
            "{game} \n run.iterations = 1000 \n rating = {{ share = 1, simulations = 4 }}"
        ))
        .unwrap()
    }

    /// Rates an iteration that has earned this many simulations for rating. A pair of its games costs 1,400.
    fn rate(
        rater: &mut Rater,
        config: &Config,
        network: &InferenceModel,
        iteration: u64,
        earned: u64,
        stop: &Stop,
    ) -> Rated {
        let (scale, deadline) = (&scale_or_bare(&config.rules), &Deadline::none(stop));
        let mut now = Metrics::default();
        (now.iteration, now.simulations, now.game_length) = (iteration, earned, 100.0);
        rater
            .rate(
                &RatingContext { config, scale, deadline, gauge: &Gauge::default(), simulation_cost: 1.0 },
                network,
                [&Metrics::default(), &now],
            )
            .unwrap()
    }

    fn untrained(config: &Config) -> InferenceModel {
        Weights::random(&config.rules, &[8], &mut derive(0, "test", &[])).unwrap().into()
    }

    #[test]
    fn a_rating_waits_until_it_is_earned_and_due() {
        let (mut rater, config) = (Rater::default(), &config(""));
        let mut games = |iteration, earned| match rate(
            &mut rater,
            config,
            &untrained(config),
            iteration,
            earned,
            &Stop::default(),
        ) {
            Rated::Done(placing) => placing.games,
            _ => 0,
        };
        assert_eq!(games(119, 10_000), 0, "eight pairs cost 11,200");
        assert!((8..50).contains(&games(120, 10_000)));
        assert_eq!(games(130, 100_000), 0);
        assert!(games(131, 0) > 50);
        assert_eq!(games(990, 100_000), 0, "the last rating is about to come");
        assert!(games(1000, 0) > 90, "it also has a quarter of all that was earned before");
    }

    #[test]
    fn without_references_a_far_stronger_network_becomes_a_rung() {
        let (mut rater, config) = (Rater::default(), &config("game.repetition = 'owner'"));
        let champion =
            Checkpoint::load("../../crates/arena/references/kboo/strong.safetensors").unwrap().weights;
        let strong = Weights::new(&config.rules, champion.layers().to_vec()).unwrap().into();
        let [weak, first, second] =
            [(1, &untrained(config)), (2, &strong), (3, &strong)].map(|(iteration, network)| {
                let Rated::Done(placing) =
                    rate(&mut rater, config, network, iteration, 1_500_000, &Stop::default())
                else {
                    panic!()
                };
                placing
            });
        assert_eq!(rater.networks.len(), 1);
        assert!(weak.scale.starts_with("ladder-") && weak.scale == second.scale);
        assert!(
            second.rating.low > weak.rating.high + 400.0
                && second.rating.error < first.rating.error.min(200.0)
        );
    }

    /// If this fails, a change to the search has altered how rungs play, and the ladders that users have stored no
    /// longer mean what they did. Keep the old behaviour in `SearchOptions::of_rungs`.
    #[test]
    fn rungs_play_as_they_always_have() {
        let networks = ["crates/arena/references/kboo/strong", "checkpoints/kboo"]
            .map(|name| Checkpoint::load(format!("../../{name}.safetensors")));
        let networks = networks.map(|checkpoint| checkpoint.unwrap().weights.into()).to_vec();
        let rater = Rater {
            networks,
            ledger: RatingBudget { simulations: vec![16, 300], ..RatingBudget::default() },
        };
        let (rules, players) = (config("").rules, rater.players());
        let games = kboo_arena::Match::new(&rules, [&players[0], &players[1]], 6).play().unwrap();
        let moves: String = games.iter().map(|game| kboo_rules::letters(&game.moves)).collect();
        assert_eq!(derive_seed(0, &moves, &[]) % 1_000_000, 844_350);
    }

    #[test]
    fn a_rating_without_a_finished_game_is_none() {
        let (config, stop) = (&config(""), Stop::default());
        stop.request();
        assert_eq!(
            rate(&mut Rater::default(), config, &untrained(config), 1, 100_000, &stop),
            Rated::OutOfTime
        );
    }
}
