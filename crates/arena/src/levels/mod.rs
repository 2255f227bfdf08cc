//! The levels of a game, and which of them someone's moves look like.

pub(crate) mod adapt;
pub(crate) mod review;
pub(crate) mod skill;

use std::collections::HashMap;

use kboo_net::{Network, NetworkEvaluator};
use kboo_rules::{Game, Rules};
use kboo_search::{Limit, Rollouts, Search, SearchOptions};

use crate::levels::skill::Skill;
use crate::players::champions::plain_champion;

/// The simulations a move of a network that is given none, and of level 10.
pub const DEFAULT_SIMULATIONS: u64 = 10_000;
/// The same for a search by rollouts.
pub(crate) const DEFAULT_ROLLOUTS: u64 = 1000;
/// The levels that differ in skill. An estimate is one of these.
pub const LEVELS: usize = 10;
/// The champion plays the levels above those, each with so many simulations. Without a network they have so many rollouts.
pub(crate) const CHAMPION_LEVELS: [(u64, u64); 2] = [(DEFAULT_SIMULATIONS, 4000), (100_000, 16_000)];
/// The number of the strongest level.
pub const HIGHEST_LEVEL: usize = LEVELS + CHAMPION_LEVELS.len();
/// The share of moves that are taken for slips, so that no single one rules a level out.
const SLIPS: f64 = 0.03;

/// What the levels of a game play by.
#[derive(Clone, Debug)]
pub struct Levels {
    /// Without a network they search by rollouts.
    pub network: Option<Network>,
    /// Each level's `skill`, rising from 0 to 1.
    pub skills: [f32; LEVELS],
}

impl Levels {
    /// The levels of a game: measured steps of its plain champion for a preset, and else even steps of rollouts.
    pub fn of(rules: &Rules) -> Self {
        let network = plain_champion(rules).map(|checkpoint| Network::new(&checkpoint.weights));
        let measured: HashMap<String, [f32; LEVELS]> =
            toml::from_str(include_str!("../../levels.toml")).expect("the measured levels are whole");
        let is_named = |name: &str| Rules::preset(name).is_ok_and(|preset| preset == *rules);
        match measured.iter().find(|(name, _)| is_named(name)) {
            Some((_, &skills)) => Self { network, skills },
            None => Self::unmeasured(network),
        }
    }

    /// Levels at even steps of skill, for rollouts or for a network whose steps have not been measured.
    pub fn unmeasured(network: Option<Network>) -> Self {
        let even = |at| Skill(at as f32 / (LEVELS - 1) as f32);
        let skills =
            std::array::from_fn(|at| if network.is_some() { even(at) } else { even(at).for_rollouts() }.0);
        Self { network, skills }
    }
}

/// What some moves say of their player's level. The default knows none, and holds all levels alike.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Estimate {
    log_likelihoods: [f64; LEVELS],
    /// The same for moves at random. Those are weaker than every level, though they may look most like a middling one.
    of_chance: f64,
    /// The moves that were not forced.
    pub moves: usize,
}

impl Estimate {
    /// Takes in what other moves say.
    pub fn add(&mut self, other: &Self) {
        self.log_likelihoods.iter_mut().zip(other.log_likelihoods).for_each(|(sum, more)| *sum += more);
        self.of_chance += other.of_chance;
        self.moves += other.moves;
    }

    /// The probability of each level, level 1 first.
    pub fn chances(&self) -> [f64; LEVELS] {
        let mut logs = self.log_likelihoods;
        logs[0] = logs[0].max(self.of_chance);
        let highest = logs.into_iter().fold(f64::MIN, f64::max);
        let odds = logs.map(|log| (log - highest).exp());
        odds.map(|each| each / odds.iter().sum::<f64>())
    }

    /// The lowest level at or below which this share of the probability lies.
    pub fn quantile(&self, share: f64) -> usize {
        let mut sum = 0.0;
        let reaches = |chance| {
            sum += chance;
            sum >= share
        };
        self.chances().into_iter().position(reaches).map_or(LEVELS, |at| at + 1)
    }

    /// The median level.
    pub fn level(&self) -> usize {
        self.quantile(0.5)
    }

    /// The lowest and the highest level of a 90% interval.
    pub fn range(&self) -> [usize; 2] {
        [self.quantile(0.05), self.quantile(0.95)]
    }
}

impl std::fmt::Display for Estimate {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let [low, high] = self.range();
        write!(f, "level {}{} (", self.level(), if self.level() == LEVELS { " or above" } else { "" })?;
        if low < high {
            write!(f, "probably {low} to {high}, ")?;
        }
        write!(f, "from {} move{})", self.moves, if self.moves == 1 { "" } else { "s" })
    }
}

#[derive(Debug)]
enum LevelEvaluator {
    Network(Box<NetworkEvaluator>),
    Rollouts(Rollouts),
}

/// Works out how likely each level was to make a move.
///
/// A level's search is the start of every higher one's, so one search gives all their chances.
#[derive(Debug)]
pub(crate) struct Estimator {
    skills: [f32; LEVELS],
    /// The simulations of the highest level, and the most that are really run.
    nodes: [u64; 2],
    search: Search,
    evaluator: LevelEvaluator,
}

impl Estimator {
    /// Levels that search more than `share` of the highest's simulations are judged by that many.
    pub fn new(levels: &Levels, rules: &Rules, share: f32) -> Self {
        let (evaluator, options, most) = match &levels.network {
            Some(network) => (
                LevelEvaluator::Network(network.evaluator().into()),
                SearchOptions::plain(),
                DEFAULT_SIMULATIONS,
            ),
            None => (
                LevelEvaluator::Rollouts(Rollouts::new(rules, 0)),
                Rollouts::search_options(),
                DEFAULT_ROLLOUTS,
            ),
        };
        let nodes = [most, (share * most as f32) as u64];
        Self { skills: levels.skills, nodes, search: Search::new(&Game::new(rules), options), evaluator }
    }

    /// What a legal action says of the mover.
    pub fn weigh(&mut self, game: &Game, action: usize) -> Estimate {
        let (choices, [most, affordable], mut done) = (game.state().legal().len(), self.nodes, 0);
        if choices == 1 {
            return Estimate::default();
        }
        self.search.restart(game);
        if let LevelEvaluator::Rollouts(rollouts) = &mut self.evaluator {
            *rollouts = Rollouts::new(game.rules(), 0);
        }
        let log_likelihood = |skill| {
            let nodes = Skill(skill).nodes(most).clamp(done, affordable);
            let limit = Limit::default().nodes(nodes - std::mem::replace(&mut done, nodes));
            let analysis = match &mut self.evaluator {
                LevelEvaluator::Network(evaluator) => {
                    self.search.try_run(&mut **evaluator, &limit).expect("the evaluator fits the game")
                }
                LevelEvaluator::Rollouts(evaluator) => {
                    self.search.try_run(evaluator, &limit).expect("the evaluator fits the game")
                }
            };
            let chance = Skill(skill).chances(game, &analysis.expect("the game is live"))[action];
            ((1.0 - SLIPS) * f64::from(chance) + SLIPS / choices as f64).ln()
        };
        Estimate {
            log_likelihoods: self.skills.map(log_likelihood),
            of_chance: -(choices as f64).ln(),
            moves: 1,
        }
    }
}
