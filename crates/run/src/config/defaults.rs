//! The defaults that follow the machine, the game, the limit or other keys.

use kboo_arena::has_references;
use kboo_env::Inputs;
use kboo_rules::{Game, Rules, relay_work};
use kboo_util::random::derive_seed;

use super::{Config, LIMIT_KEYS, OptimizerName};

/// The keys that have such a default. [`resolve`](crate::resolve) works them out.
pub(crate) const FITTED_KEYS: [&str; 10] = [
    "run.threads",
    "run.cores",
    INPUTS,
    HIDDEN,
    SIMULATIONS,
    "selfplay.games",
    "replay.share",
    "learner.batch",
    "learner.learning_rate",
    "rating.share",
];
/// Those of them that follow the run's budget: its limit, in minutes of one core.
pub(crate) const BUDGET_KEYS: [&str; 2] = [HIDDEN, SIMULATIONS];
const INPUTS: &str = "network.inputs";
const HIDDEN: &str = "network.hidden";
const SIMULATIONS: &str = "selfplay.simulations";
/// The keys that the defaults of the games, the batch and the rate follow.
pub(crate) const LEADING_KEYS: [&str; 3] = ["run.cores", "learner.batch", "learner.optimizer"];

/// The defaults serve up to this many cores.
pub(crate) const USUAL_CORES: usize = 4;
/// No default grows beyond that for this many cores, whose batch is the largest allowed.
const MOST_CORES: usize = 64;
/// At 0.05, the default network of some seeds never learns its policy.
const SGD_RATE: f64 = 0.03;
/// Without reference networks, a rating plays against searches that think longer.
const SHARE_WITHOUT_REFERENCES: f64 = 0.09;

/// With more holes, the weights of all pairs no longer fit a core's cache.
const MOST_HOLES_IN_PAIRS: usize = 20;

/// From each budget on, the first layer has this many units.
const WIDTHS: [(f64, usize); 3] = [(1.5, 192), (8.0, 256), (50.0, 384)];
/// The same for the simulations of a move. The less a network has to learn, the better its targets must be.
const SIMULATIONS_BY_BUDGET: [(f64, u64); 3] = [(0.0, 14), (3.0, 24), (50.0, 32)];
/// About what a core does in a minute. Other limits than time are compared with budgets by these.
const SIMULATIONS_PER_MINUTE: f64 = 8e7;
const ITERATIONS_PER_MINUTE: f64 = 700.0;

/// Games are fewer if they would have more moves than this. A value travels back through a long game only as fast
/// as the iterations follow each other.
const MOVES_PER_ITERATION: u64 = 15_000;
const FEWEST_GAMES: usize = 8;
/// With more seeds than these, values take longer to settle, and old targets would hold them back.
const USUAL_SEEDS: f64 = 48.0;

/// Whether the default of `key` follows the value of `leader`.
pub(crate) fn follows(key: &str, leader: &str) -> bool {
    match key {
        "run.threads" | "replay.share" | "rating.share" | INPUTS => false,
        SIMULATIONS if leader == "run.init_from" => true,
        HIDDEN | SIMULATIONS => leader == "run.threads" || LIMIT_KEYS.contains(&leader),
        _ => FITTED_KEYS.contains(&key) && (leader == "run.threads" || LEADING_KEYS.contains(&leader)),
    }
}

/// Gives the `open` keys their defaults.
pub(crate) fn fit(config: &mut Config, open: &[String]) {
    let (is_open, usual) = (|key: &str| open.iter().any(|open| open == key), Config::default());
    let Config { rules, run, network, selfplay, replay, learner, rating, .. } = config;
    if is_open("run.threads") {
        run.threads = usual.run.threads;
    }
    if is_open("run.cores") {
        // Under any other limit than time, a seed gives the same weights on any number of threads.
        run.cores =
            Some(if run.is_timed() { run.threads.clamp(USUAL_CORES, MOST_CORES) } else { USUAL_CORES });
    }
    let budget = match (run.iterations, run.simulations) {
        (Some(iterations), _) => iterations as f64 / ITERATIONS_PER_MINUTE,
        (_, Some(simulations)) => simulations as f64 / SIMULATIONS_PER_MINUTE,
        _ => run.minutes * run.threads as f64,
    };
    if is_open(INPUTS) && run.init_from.is_none() {
        network.inputs = if rules.hole_count() <= MOST_HOLES_IN_PAIRS { Inputs::Pairs } else { Inputs::Rich };
    }
    if is_open(HIDDEN) && run.init_from.is_none() {
        network.hidden[0] = network.hidden[0].max(within(budget, &WIDTHS));
    }
    if is_open(SIMULATIONS) {
        // A network to start from may have had any budget.
        selfplay.simulations =
            within(if run.init_from.is_some() { f64::MAX } else { budget }, &SIMULATIONS_BY_BUDGET);
    }
    if is_open("replay.share") {
        let share = usual.replay.share * (USUAL_SEEDS / rules.total_seeds() as f64).min(1.0);
        replay.share = (share * 100.0).round() / 100.0;
    }
    if is_open("rating.share") {
        rating.share = if has_references(rules) { usual.rating.share } else { SHARE_WITHOUT_REFERENCES };
    }
    let growth = growth(run.cores);
    if is_open("selfplay.games") {
        selfplay.games = games_within(rules, usual.selfplay.games).max(FEWEST_GAMES) * growth;
    }
    if is_open("learner.batch") {
        learner.batch = usual.learner.batch * growth;
    }
    if is_open("learner.learning_rate") {
        let rate =
            if learner.optimizer == OptimizerName::Sgd { SGD_RATE } else { usual.learner.learning_rate };
        let larger = (learner.batch as f64 / usual.learner.batch as f64).clamp(1.0, growth as f64);
        learner.learning_rate = (rate * larger.sqrt() * 1e5).round() / 1e5;
    }
}

/// The largest of the `steps` that a budget reaches.
fn within<T: Copy + Default>(budget: f64, steps: &[(f64, T)]) -> T {
    steps.iter().rfind(|(least, _)| budget >= *least).map_or_else(T::default, |&(_, step)| step)
}

/// How many random games end within the moves of an iteration, up to `most`. A long relay counts as several moves.
fn games_within(rules: &Rules, most: usize) -> usize {
    let (mut game, mut games, first_work) = (Game::new(rules), 0, relay_work());
    for moves in 0.. {
        if games == most || moves + relay_work() - first_work >= MOVES_PER_ITERATION {
            break;
        }
        match game.state().legal().pick(derive_seed(0, "game length", &[moves]) as u32) {
            Some(action) => game.play_action(action).expect("the action is legal"),
            None => {
                game.restart(rules.start());
                games += 1;
            }
        }
    }
    games
}

/// How many times the usual games and batch so many cores get.
fn growth(cores: Option<usize>) -> usize {
    cores.map_or(1, |cores| cores.min(MOST_CORES).div_ceil(USUAL_CORES))
}

impl Config {
    /// Whether it asks for many cores, but has other games and another batch than those would give.
    pub(crate) fn overrides_cores(&self) -> bool {
        let keys = ["selfplay.games", "learner.batch"];
        if growth(self.run.cores) == 1 || !keys.iter().chain(&["run.cores"]).all(|key| self.layers.names(key))
        {
            return false;
        }
        let mut fitted = self.clone();
        fit(&mut fitted, &keys.map(str::to_owned));
        self.selfplay.games != fitted.selfplay.games && self.learner.batch != fitted.learner.batch
    }
}
