//! Every setting of a run: its key, meaning, default and range.

use std::path::{Path, PathBuf};

use kboo_engine::net::{MAX_HIDDEN_LAYERS, MAX_WIDTH};
use kboo_engine::{Error, MAX_THREADS, Result, all_cores};
use kboo_input::{InputError, Setting, parse_override, parse_settings, read_text};
use kboo_rules::Rules;
use serde::Serialize;
use toml::Table;

use crate::Metrics;
use crate::folder::Folder;
use crate::learner::DeviceName;

const MAX_FILE_MEGABYTES: u64 = 1;
const GAME: &str = "game.";

/// Declares tables of settings, each key as `name: Type = default => how a given value is read`.
macro_rules! settings {
    ($given:ident; $($(#[$about:meta])* $table:ident: $Table:ident {
        $($(#[$doc:meta])* $key:ident: $Type:ty = $default:expr => $read:expr,)*
    })*) => {
        $(
            $(#[$about])*
            #[derive(Clone, Debug, PartialEq, Serialize)]
            pub struct $Table { $($(#[$doc])* pub $key: $Type,)* }
        )*

        /// All settings of a run.
        #[derive(Clone, Debug, PartialEq, Serialize)]
        pub struct Config {
            /// The game to learn.
            #[serde(skip)]
            pub rules: Rules,
            $($(#[$about])* pub $table: $Table,)*
        }

        impl Default for Config {
            fn default() -> Self {
                Self { rules: Rules::default(), $($table: $Table { $($key: $default,)* },)* }
            }
        }

        impl Config {
            const KEYS: &[&str] = &[$($(concat!(stringify!($table), ".", stringify!($key)),)*)*];

            fn set(&mut self, $given: &Setting) -> Result<(), InputError> {
                match $given.key.as_str() {
                    $($(concat!(stringify!($table), ".", stringify!($key)) => self.$table.$key = $read,)*)*
                    _ => return Err($given.unknown(&Self::keys())),
                }
                Ok(())
            }
        }
    };
}

settings! { given;
    /// Where a run is kept, and when it stops.
    run: RunSettings {
        /// The run folder.
        dir: PathBuf = PathBuf::from("checkpoints") => given.path()?,
        /// The training time in all, counting earlier starts.
        minutes: f64 = 5.0 => given.number(0.0001..=1e6)?,
        /// If set, the run stops after this many iterations, and the clock plays no part.
        iterations: Option<u64> = None => Some(given.integer(1..=100_000_000)?),
        /// If set, and `iterations` is not, it stops after this many self-play simulations instead.
        simulations: Option<u64> = None => Some(given.integer(1..=i64::MAX as u64)?),
        /// All randomness derives from it.
        seed: u64 = 1 => given.integer(0..=i64::MAX as u64)?,
        /// The threads that share self-play and learning.
        threads: usize = all_cores() => given.integer(1..=MAX_THREADS)?,
        /// The iterations between two networks kept in the history; 0 keeps none.
        history_every: u64 = 100 => given.integer(0..=100_000_000)?,
        /// A file of endgame tables for self-play.
        tables: Option<PathBuf> = None => Some(given.path()?),
        /// Without such a file, the run builds tables of up to this many boards; 0 builds none.
        table_boards: u64 = 6_000_000 => given.integer(0..=1_000_000_000)?,
        /// Where the learner computes. Self-play is always on the processor.
        device: DeviceName = DeviceName::Cpu => given.choice(&DeviceName::NAMED)?,
        /// A checkpoint whose weights a new run starts from.
        init_from: Option<PathBuf> = None => Some(given.path()?),
    }
    /// The network's size.
    network: NetworkSettings {
        /// The widths of the hidden layers.
        hidden: Vec<usize> = vec![192, 32] => given.integers(1..=MAX_WIDTH, MAX_HIDDEN_LAYERS)?,
    }
    /// How the games to learn from are played.
    selfplay: SelfPlaySettings {
        /// Games in an iteration.
        games: usize = 50 => given.integer(1..=20_000)?,
        /// Simulations added for each move.
        simulations: u64 = 32 => given.integer(1..=1_000_000)?,
        /// Whether the root uses Gumbel search, in place of PUCT, its noise and its temperature.
        gumbel: bool = true => given.flag()?,
        /// Gumbel search's weight of values against the prior.
        gumbel_scale: f64 = 0.3 => given.number(0.0..=100.0)?,
        /// How far below its position's value an untried move is guessed to be.
        first_play_penalty: f64 = 0.25 => given.number(-2.0..=0.9)?,
        /// PUCT's constant.
        exploration: f64 = 0.6 => given.number(0.0..=100.0)?,
        /// Without `gumbel`: the share of the root's priors that is Dirichlet noise.
        noise: f64 = 0.25 => given.number(0.0..=1.0)?,
        /// The noise's concentration: the lower, the more of it falls on one move.
        noise_concentration: f64 = 1.0 => given.number(0.01..=100.0)?,
        /// A game opens with up to this many random moves, which are not learned from.
        opening_moves: usize = 6 => given.integer(0..=1000)?,
        /// Then this many moves are drawn at random, the better ones more often; later ones are the best found.
        sampled_moves: usize = 200 => given.integer(0..=100_000)?,
        /// Without `gumbel`: the higher, the more evenly those moves are drawn.
        temperature: f64 = 1.0 => given.number(0.01..=100.0)?,
        /// The value target's weight on what came later (1: the result alone) against the search's value.
        lambda: f64 = 0.87 => given.number(0.0..=1.0)?,
    }
    /// Which positions are learned from.
    replay: ReplaySettings {
        /// The newest share of all positions played.
        share: f64 = 0.25 => given.number(0.0..=1.0)?,
        /// But at most this many, or one iteration's if those are more.
        positions: usize = 1_000_000 => given.integer(1..=100_000_000)?,
    }
    /// How the network learns.
    learner: LearnerSettings {
        /// Positions in a step.
        batch: usize = 512 => given.integer(1..=16_384)?,
        /// How often a position is learned, on average.
        reuse: f64 = 5.0 => given.number(0.01..=1000.0)?,
        /// The rate at the start. It falls linearly until the run's limit.
        learning_rate: f64 = 0.003 => given.number(0.0..=1e30)?,
        /// The share of each weight that a step at rate 1 would remove.
        weight_decay: f64 = 0.05 => given.number(0.0..=10.0)?,
        /// The weight of the value loss against the policy loss.
        value_weight: f64 = 3.0 => given.number(0.0..=1000.0)?,
    }
    /// How the Elo curve is measured.
    rating: RatingSettings {
        /// The simulations spent on rating, as a share of self-play's; 0 rates nothing.
        share: f64 = 0.06 => given.number(0.0..=1.0)?,
        /// Simulations for each move of a rating game.
        simulations: u64 = 16 => given.integer(1..=1_000_000)?,
    }
}

/// The rules of a preset, or of the `[game]` table of a config file. `place` says where the name was given.
pub fn find_rules(name: &str, place: &str) -> Result<Rules> {
    match Rules::preset(name) {
        Ok(rules) => Ok(rules),
        Err(_) if Path::new(name).is_file() || name.contains(['.', '/', '\\']) => {
            Ok(Config::from_settings(&read_settings(Path::new(name))?)?.rules)
        }
        Err(error) => Err(Error::Input(format!("{place}: {error}"))),
    }
}

/// Reads the settings of a config file.
pub fn read_settings(path: &Path) -> Result<Vec<Setting>> {
    // With a last line break, even a file of one line has its line named in messages.
    let text = read_text(path, MAX_FILE_MEGABYTES)? + "\n";
    Ok(parse_settings(&text, &path.display().to_string())?)
}

impl Config {
    /// Reads a config file, then `KEY=VALUE` overrides.
    pub fn load(path: &Path, overrides: &[String]) -> Result<Self> {
        let mut settings = read_settings(path)?;
        // A run's own config means that run, wherever its folder has been moved or copied.
        if let Some(folder) = Folder::around_config(path) {
            let (key, value) = ("run.dir".to_owned(), folder.display().to_string().into());
            settings.push(Setting { key, value, place: path.display().to_string(), typed: String::new() });
        }
        for text in overrides {
            settings.push(parse_override(text, "--set")?);
        }
        let mut config = Self::from_settings(&settings)?;
        if settings.iter().all(|setting| setting.key != "run.dir") {
            config.run.dir.push(path.file_stem().unwrap_or_default());
        }
        if config.run.dir.to_str().is_none() {
            return Err(Error::Input(format!("{} is not named in Unicode: set `run.dir`", path.display())));
        }
        Ok(config)
    }

    /// The defaults, changed by `settings`; later ones win.
    pub fn from_settings(settings: &[Setting]) -> Result<Self> {
        let (game, others): (Vec<Setting>, Vec<Setting>) =
            settings.iter().cloned().partition(|setting| setting.key.starts_with(GAME));
        let mut config = Self { rules: Rules::from_settings(GAME, &game)?, ..Self::default() };
        others.iter().try_for_each(|setting| config.set(setting))?;
        Ok(config)
    }

    /// Reads what [`Config::to_toml`] wrote.
    pub fn from_toml(text: &str) -> Result<Self> {
        Self::from_settings(&parse_settings(text, "its settings")?)
    }

    /// Every key that a config may hold.
    pub fn keys() -> Vec<String> {
        Self::KEYS.iter().map(|&key| key.to_owned()).chain(Rules::keys(GAME)).collect()
    }

    /// Every setting in force, as a config file.
    pub fn to_toml(&self) -> String {
        format!("[game]\n{}\n{}", self.rules.to_toml(), self.tables())
    }

    fn tables(&self) -> Table {
        Table::try_from(self).expect("settings are numbers, lists and Unicode text")
    }

    /// Each setting outside the rules that differs from `earlier`'s, as `key: old -> new`.
    /// Where the folder lies is no change to the run in it.
    pub(crate) fn changes_since(&self, earlier: &Self) -> Vec<String> {
        let tables = [earlier.tables(), self.tables()];
        let change = |key: &&str| {
            let (table, name) = key.split_once('.')?;
            let [old, new] = tables
                .each_ref()
                .map(|all| all[table].get(name).map_or("unset".to_owned(), ToString::to_string));
            (old != new && *key != "run.dir").then(|| format!("{key}: {old} -> {new}"))
        };
        Self::KEYS.iter().filter_map(change).collect()
    }

    /// How much of the run is done at these running totals: 1 or more once it is finished.
    pub fn progress(&self, totals: &Metrics) -> f64 {
        match (self.run.iterations, self.run.simulations) {
            (Some(limit), _) => totals.iteration as f64 / limit as f64,
            (_, Some(limit)) => totals.simulations as f64 / limit as f64,
            _ => totals.seconds / (60.0 * self.run.minutes),
        }
    }
}
