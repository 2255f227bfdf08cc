//! The Elo curve: when a run's network is rated, with how many games, and on which scale.
//!
//! Ratings are paid for in simulations and not in seconds, so that a seed repeats them.

use std::sync::OnceLock;

use kboo_arena::{Ladder, Match, MatchBudget, Player, RatingEstimate, Scale, Summary, place};
use kboo_rules::Rules;
use kboo_run::{Config, Metrics};
use kboo_util::Result;
use kboo_util::random::derive_seed;
use serde::{Deserialize, Serialize};

use crate::activity::Gauge;
use crate::deadline::Deadline;
use crate::network::InferenceModel;

/// The time between ratings grows by this share of the iterations done, as the curve flattens.
const SPACING: u64 = 12;
/// A rating waits until it can pay for this many pairs of games, and for an interval of about ± [`AIMED`]. The last one
/// of a run does not.
const LEAST_PAIRS: f64 = 16.0;
const MOST_PAIRS: f64 = 1000.0;
const AIMED: f64 = 115.0;
/// A rating whose interval reaches further than this says nothing, and is left out unless it is the last.
const WIDEST: f64 = 150.0;
/// The share of what is earned that is kept for the run's last rating, and that while its interval would be wider than
/// ± [`AIMED_AT_LAST`].
const RESERVED: [f64; 2] = [0.25, 0.5];
const AIMED_AT_LAST: f64 = 30.0;
/// No earlier rating pays for a narrower interval than this.
const NARROWEST: f64 = 35.0;
/// Rating a scale's own references may take this share of all that a run will earn, and at least so many simulations.
const FOR_REFERENCES: f64 = 0.55;
const LEAST_FOR_REFERENCES: f64 = 3e6;
/// The match against a run's parent gets as many games as this share of the last rating's budget would pay for.
const FOR_PARENT: f64 = 0.5;
/// What a move costs besides its search, and a game besides its moves, in simulations.
const MOVE_COST: f64 = 3.0;
const GAME_COST: f64 = 150.0;

/// What came of an iteration's chance to be rated.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Rated {
    NotDue,
    /// A fine-tuned run's last rating comes with a match against the network that it began with.
    Done(RatingEstimate, Option<Summary>),
    TooWide,
    /// No game had ended when it had to stop.
    OutOfTime,
}

/// What rating remembers, apart from the weights of a ladder's networks.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct RatingBudget {
    /// The simulations that self-play has earned for the next rating, for the last one, and in all.
    credit: f64,
    reserve: f64,
    #[serde(default)]
    earned: f64,
    /// The simulations that recent ratings would have needed for an interval of ± 1.
    #[serde(default)]
    price: f64,
    next_iteration: u64,
    last_elo: Option<f64>,
    ladder: Ladder,
    /// Whether the network has left its ladder behind, and is rated on the game's scale.
    #[serde(default)]
    has_outgrown: bool,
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
    /// The game's scale, once it has been needed.
    pub scale: &'a OnceLock<Scale>,
    pub parent: Option<&'a InferenceModel>,
    pub deadline: &'a Deadline,
    pub gauge: &'a Gauge,
    /// What a simulation of self-play counts for, in those of a rating. It is below 1 where a GPU plays.
    pub simulation_cost: f64,
}

impl Rater {
    /// What another run starts with if it shares this one's ladder.
    pub fn shared(self) -> Self {
        let RatingBudget { ladder, simulations, has_outgrown, .. } = self.ledger;
        Self { ledger: RatingBudget { ladder, simulations, has_outgrown, ..RatingBudget::default() }, ..self }
    }

    /// The players that the ladder's rungs are made of.
    fn players(&self) -> Vec<Player> {
        let player = |(network, &simulations): (&InferenceModel, &u64)| network.rung(simulations);
        self.networks.iter().zip(&self.ledger.simulations).map(player).collect()
    }

    /// The scale of its ladder, if it has one and has not left that behind.
    pub fn ladder(&self, rules: &Rules) -> Option<Scale> {
        self.ledger.ladder.scale(rules, &self.players()).filter(|_| !self.ledger.has_outgrown)
    }

    /// Rates the network of the iteration between `before` and `now`, if that is due and self-play has
    /// earned the simulations. If the time runs out, the rating rests on the games that have ended.
    pub fn rate(
        &mut self,
        context: &RatingContext,
        network: &InferenceModel,
        [before, now]: [&Metrics; 2],
    ) -> Result<Rated> {
        let RatingContext { config, scale, parent, deadline, gauge, simulation_cost } = *context;
        let (simulations, is_last) = (config.rating.simulations, now.progress(config) >= 1.0);
        let pair_cost = |opponents: f64| {
            now.game_length * (simulations as f64 + opponents + 2.0 * MOVE_COST) + 2.0 * GAME_COST
        };
        let even_pair = pair_cost(simulations as f64);
        let Some(budget) = self.ledger.withdraw(config, [before, now], simulation_cost, even_pair) else {
            return Ok(Rated::NotDue);
        };
        let effort = MatchBudget {
            budget,
            pair_cost: &pair_cost,
            for_references: (FOR_REFERENCES * self.ledger.earned / now.progress(config))
                .max(LEAST_FOR_REFERENCES),
            seed: derive_seed(config.run.seed, "rating", &[now.iteration]),
            stop: &deadline.hard,
            on_game: &|_| gauge.advance(),
        };
        let ladder = self.ladder(&config.rules);
        let scale = ladder.as_ref().unwrap_or_else(|| scale.get_or_init(|| Scale::for_rules(&config.rules)));
        let (player, pairs) = (&network.player("network", simulations), budget / even_pair);
        let placing = gauge
            .during((2.0 * pairs).max(2.0) as usize, || place(scale, player, self.ledger.last_elo, effort))?;
        let Some(placing) = placing else { return Ok(Rated::OutOfTime) };
        self.ledger.last_elo = Some(placing.rating.elo);
        let price = budget * placing.rating.error.min(2.0 * WIDEST).powi(2);
        self.ledger.price = if ladder.is_some() { 0.0 } else { (self.ledger.price + price) / 2.0 };
        self.ledger.has_outgrown |= ladder.is_some() && placing.is_off_scale;
        if !is_last {
            // A ladder's own error can be wider than that.
            let says_something = placing.rating.error <= WIDEST || ladder.is_some();
            return Ok(if says_something { Rated::Done(placing, None) } else { Rated::TooWide });
        }
        let against = |parent: &InferenceModel| {
            let pairs = ((FOR_PARENT * pairs) as usize).clamp(1, scale.book().len());
            let players = [player, &parent.player("parent", simulations)];
            Match::new(&config.rules, players, 2 * pairs).openings(scale.book()).stop_on(effort.stop).play()
        };
        Ok(Rated::Done(placing, parent.map(against).transpose()?.as_deref().and_then(Summary::of)))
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
        let (earned, for_last) =
            (config.rating.share * cost * simulations as f64, self.price / AIMED_AT_LAST.powi(2));
        let (most, reserved) =
            (for_last.max(MOST_PAIRS * even_pair), RESERVED[usize::from(self.reserve < for_last)]);
        let is_last = now.progress(config) >= 1.0;
        let reserve = if is_last { 0.0 } else { (self.reserve + reserved * earned).min(most) };
        self.credit += earned + self.reserve - reserve;
        self.reserve = reserve;
        self.earned += earned;
        // A rating just before the end could outlast a limit of time, and the reserve would never be spent.
        let is_near_end = now.progress(config) > 1.0 - (config.rating.share / 2.0).min(0.1);
        let least = (LEAST_PAIRS * even_pair).max(self.price / AIMED.powi(2));
        let is_due = now.iteration >= self.next_iteration && self.credit >= least && !is_near_end;
        if config.rating.share == 0.0 || !(is_due || is_last) {
            return None;
        }
        self.next_iteration = now.iteration + 1 + now.iteration / SPACING;
        let ample =
            if is_last || self.price == 0.0 { f64::MAX } else { least.max(self.price / NARROWEST.powi(2)) };
        Some(std::mem::take(&mut self.credit).min(2.0 * most).min(ample))
    }
}

#[cfg(test)]
mod tests {
    use kboo_arena::random_openings;
    use kboo_net::Weights;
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
        let (scale, deadline) = (&OnceLock::new(), &Deadline::none(stop));
        let mut now = Metrics::default();
        (now.iteration, now.simulations, now.game_length) = (iteration, earned, 100.0);
        rater
            .rate(
                &RatingContext {
                    config,
                    scale,
                    parent: None,
                    deadline,
                    gauge: &Gauge::default(),
                    simulation_cost: 1.0,
                },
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
            Rated::Done(placing, _) => placing.games,
            _ => 0,
        };
        assert_eq!(games(119, 25_000), 0, "16 pairs cost 22,400");
        assert!((32..200).contains(&games(120, 40_000)));
        assert_eq!(games(130, 400_000), 0);
        assert!(games(131, 0) > 200);
        assert_eq!(games(990, 400_000), 0, "the last rating is about to come");
        assert!(games(1000, 0) > 360, "it also has a quarter of all that was earned before");
    }

    #[test]
    fn a_rating_that_says_nothing_is_left_out_unless_it_is_the_last() {
        let config = &config("game = { houses = 2, seeds = 1 }");
        let [early, last] = [1, 1000].map(|iteration| {
            rate(&mut Rater::default(), config, &untrained(config), iteration, 100_000, &Stop::default())
        });
        assert!(early == Rated::TooWide && matches!(last, Rated::Done(..)), "{early:?}");
    }

    /// If this fails, a change to the search has altered how rungs play, and the ladders that users have stored no
    /// longer mean what they did. Keep the old behaviour in `SearchOptions::of_rungs`.
    #[test]
    fn rungs_play_as_they_always_have() {
        let plain = kboo_arena::plain_champion(&config("").rules).unwrap();
        let networks = vec![plain.weights.into(); 2];
        let rater = Rater {
            networks,
            ledger: RatingBudget { simulations: vec![16, 300], ..RatingBudget::default() },
        };
        let (rules, players) = (config("").rules, rater.players());
        let openings = random_openings(&rules, 3, 0);
        let games = Match::new(&rules, [&players[0], &players[1]], 6).openings(&openings).play().unwrap();
        let moves: String = games.iter().map(|game| kboo_rules::letters(&game.moves)).collect();
        assert_eq!(derive_seed(0, &moves, &[]) % 1_000_000, 814_015);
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
