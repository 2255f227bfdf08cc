//! Every setting of a run: its key, meaning, default and range.

use std::path::PathBuf;

use kboo_env::{Encoder, Inputs};
use kboo_net::{Architecture, MAX_BLOCKS, MAX_HIDDEN_LAYERS, MAX_WIDTH};
use kboo_rules::{Position, Reward, Rules};
use kboo_util::{Error, FromSettings, InputError, MAX_THREADS, Result, Setting, all_cores};
use serde::Serialize;
use toml::Table;

use crate::config::{DeviceName, FirstPlay, GumbelTarget, OptimizerName, ScheduleName, ValueHead};

pub(super) const GAME: &str = "game.";
pub(crate) const OPPONENT: &str = "selfplay.opponent";
/// The values of `selfplay.opponent` that name no player.
pub(crate) const SELF: &str = "self";
const LEAGUE: &str = "league";

/// The settings that a config was made from. They make no config differ from another.
#[derive(Clone, Debug, Default)]
pub(crate) struct Layers {
    pub file: Vec<Setting>,
    /// Those of `--set`, which win.
    pub overrides: Vec<Setting>,
    /// The file, if the settings were read from one.
    pub path: Option<PathBuf>,
    /// The `selfplay.opponent` that only a file has named, and where.
    pub opponent_of_file: Option<(String, String)>,
    /// Whether that may be another program.
    pub allows_programs: bool,
}

impl PartialEq for Layers {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// Declares tables of settings, each key as `name: Type = default => how a given value is read`.
macro_rules! settings {
    ($given:ident; $($(#[$about:meta])* $table:ident: $Table:ident {
        $($(#[doc = $doc:literal])* $(#[serde($($serde:tt)*)])? $key:ident: $Type:ty = $default:expr => $read:expr,)*
    })*) => {
        $(
            $(#[$about])*
            #[derive(Clone, Debug, PartialEq, Serialize)]
            #[non_exhaustive]
            pub struct $Table { $($(#[doc = $doc])* $(#[serde($($serde)*)])? pub $key: $Type,)* }
        )*

        /// All settings of a run. Its fields are the tables of a config file, and their fields the keys.
        ///
        /// ```
        /// # use kboo_run::Config;
        /// let mut config = Config::default();
        /// config.run.minutes = 0.5;
        /// config.network.hidden = vec![64, 32];
        /// assert_eq!(config, Config::from_toml("run.minutes = 0.5 \n network.hidden = [64, 32]")?);
        /// # Ok::<(), kboo_util::Error>(())
        /// ```
        #[derive(Clone, Debug, PartialEq, Serialize)]
        #[non_exhaustive]
        pub struct Config {
            /// The game to learn.
            #[serde(skip)]
            pub rules: Rules,
            #[serde(skip)]
            pub(crate) layers: Layers,
            $($(#[$about])* pub $table: $Table,)*
        }

        impl Default for Config {
            fn default() -> Self {
                Self { rules: Rules::default(), layers: Layers::default(), $($table: $Table { $($key: $default,)* },)* }
            }
        }

        impl Config {
            pub(crate) const KEYS: &[&str] = &[$($(concat!(stringify!($table), ".", stringify!($key)),)*)*];
            /// What each of them means.
            pub(super) const MEANINGS: &[&str] = &[$($(concat!($($doc),*),)*)*];

            /// Takes the value of one key from another config.
            pub(crate) fn copy(&mut self, from: &Self, key: &str) {
                match key {
                    $($(concat!(stringify!($table), ".", stringify!($key)) => self.$table.$key.clone_from(&from.$table.$key),)*)*
                    _ => unreachable!("{key} is no key"),
                }
            }

            pub(crate) fn set(&mut self, $given: &Setting) -> Result<(), InputError> {
                match $given.key.as_str() {
                    $($(concat!(stringify!($table), ".", stringify!($key)) => self.$table.$key = $read,)*)*
                    _ => return Err($given.unknown(&keys())),
                }
                Ok(())
            }
        }
    };
}

settings! { given;
    /// The keys of `[game]` that are no rules.
    game: GameSettings {
        /// The text of the position at which self-play starts its games, if that is not the usual one.
        start: Option<String> = None => given.unless_false(Setting::text)?,
    }
    /// Where a run is kept, and when it stops.
    run: RunSettings {
        /// The run folder. A config file that names none gets `checkpoints/` and the file's own name.
        dir: PathBuf = PathBuf::from("checkpoints/run") => given.path()?,
        /// The training time in all, counting earlier starts.
        minutes: f64 = 5.0 => given.number(0.0001..=1e6)?,
        /// If set, the run stops after this many iterations, and the clock plays no part.
        iterations: Option<u64> = None => given.unless_false(|given| given.integer(1..=100_000_000))?,
        /// If set, and `iterations` is not, it stops after this many self-play simulations instead.
        simulations: Option<u64> = None => given.unless_false(|given| given.integer(1..=i64::MAX as u64))?,
        /// All randomness derives from it.
        seed: u64 = 1 => given.integer(0..=i64::MAX as u64)?,
        /// The threads that share self-play and learning. By default, one for each core of the machine.
        threads: usize = all_cores() => given.integer(1..=MAX_THREADS)?,
        /// The cores that the defaults of the games and the batch are fitted to. By default, a run that is limited by
        /// time takes `run.threads`, from 4 to 64, and any other takes 4.
        cores: Option<usize> = None => given.unless_false(|given| given.integer(1..=MAX_THREADS))?,
        /// The iterations between two networks kept in the history. The first and each finished one are always kept.
        history_every: u64 = 100 => given.integer(0..=100_000_000)?,
        /// After this many iterations, the metrics and the history keep every second entry, after twice
        /// as many every fourth, and so on; 0 keeps all.
        thin_after: u64 = 10_000 => given.integer(0..=i64::MAX as u64)?,
        /// A file of endgame tables for self-play.
        tables: Option<PathBuf> = None => given.unless_false(Setting::path)?,
        /// Without such a file, the run builds tables of up to this many boards; 0 builds none.
        table_boards: u64 = 6_000_000 => given.integer(0..=2_000_000_000)?,
        /// Where the network computes, when it learns and, if that is faster, in self-play.
        device: DeviceName = DeviceName::Cpu => given.choice(DeviceName::NAMED)?,
        /// The network that a new run starts from: a checkpoint, a run folder, or `champion`.
        init_from: Option<PathBuf> = None => given.unless_false(Setting::path)?,
    }
    /// The network's architecture.
    network: NetworkSettings {
        /// What the observation shows: `plain` is the position alone, `rich` adds what each move would catch, and `pairs` adds nearby holes two by two. By default `pairs`, or `rich` with over 20 holes.
        #[serde(serialize_with = "crate::config::choices::write_inputs")]
        inputs: Inputs = Inputs::Pairs => given.choice(Inputs::NAMED)?,
        /// The widths of the hidden layers: by default `[128, 32, 32]`, with a first layer that grows with the run's limit.
        hidden: Vec<usize> = vec![128, 32, 32] => given.integers(1..=MAX_WIDTH, MAX_HIDDEN_LAYERS)?,
        /// Whether the first of them squares its outputs.
        squared: bool = true => given.flag()?,
        /// The residual blocks after them. Each has two layers as wide as the last hidden one.
        blocks: usize = 0 => given.integer(0..=MAX_BLOCKS)?,
        /// The head that gives the value: `scalar` is one number, `lead` adds a slope by which the lead in seeds counts, and `wdl` has the chances of a win, a draw and a loss.
        value: ValueHead = ValueHead::Lead => given.choice(ValueHead::NAMED)?,
        /// Whether another head learns the final margin.
        margin: bool = false => given.flag()?,
    }
    /// How the games to learn from are played.
    selfplay: SelfPlaySettings {
        /// Games in an iteration: by default 100 for every four of `run.cores`, and fewer where games are long. With 0, the run learns from `replay.records` alone.
        games: usize = 100 => given.integer(0..=20_000)?,
        /// What a finished game is worth: its result, its margin, or with `shaped` a blend of both.
        #[serde(serialize_with = "crate::config::choices::write_reward")]
        reward: Reward = Reward::Shaped => given.choice(Reward::NAMED)?,
        /// Who takes the other seat: `self`, `league`, or a player as the command line names it.
        opponent: String = SELF.to_owned() => opponent_name(given.text()?),
        /// A network that plays the games in place of the run's own, which learns from them: a checkpoint, a run folder, or `champion`.
        teacher: Option<PathBuf> = None => given.unless_false(Setting::path)?,
        /// On a GPU, the games that are under way at once; 0 plays on the processor. By default eight times `games`, up to 32,768, or 0 if a timing finds the processor faster.
        in_flight: Option<usize> = None => given.unless_false(|given| given.integer(0..=200_000))?,
        /// Against an opponent, learns only the network's own moves and how they fare against that one. This finds the
        /// opponent's weak spots, but teaches the game badly.
        exploit: bool = false => given.flag()?,
        /// A league is made of this many of the run's past networks.
        league_size: usize = 10 => given.integer(1..=100)?,
        /// The iterations between two networks that join the league.
        league_every: u64 = 20 => given.integer(1..=100_000_000)?,
        /// Simulations added for each move: by default 24, with 14 in a short run and 32 in a long one.
        simulations: u64 = 24 => given.integer(1..=1_000_000)?,
        /// Whether the root uses Gumbel search, in place of PUCT, its noise and its temperature.
        gumbel: bool = true => given.flag()?,
        /// Gumbel search's weight of values against the prior.
        gumbel_scale: f64 = 0.3 => given.number(0.0..=100.0)?,
        /// Gumbel search divides the prior's logits by this, so that the policy does not grow too sure of itself.
        gumbel_temperature: f64 = 1.15 => given.number(0.1..=10.0)?,
        /// How Gumbel search turns values into its policy target.
        gumbel_target: GumbelTarget = GumbelTarget::Plain => given.choice(GumbelTarget::NAMED)?,
        /// Whether a search starts with the tree that the last move left.
        tree_reuse: bool = true => given.flag()?,
        /// Whether a search gives exact values to the moves that it has followed to the end.
        proofs: bool = true => given.flag()?,
        /// Where the guess for an untried move's value starts: at its position's value, or at 0.
        first_play: FirstPlay = FirstPlay::Position => given.choice(FirstPlay::NAMED)?,
        /// The first-play urgency (FPU) reduction: what is taken off that guess.
        first_play_penalty: f64 = 0.25 => given.number(-2.0..=0.9)?,
        /// PUCT's constant, c_puct.
        exploration: f64 = 0.6 => given.number(0.0..=100.0)?,
        /// Without `gumbel`: the share of the root's priors that is Dirichlet noise.
        noise: f64 = 0.25 => given.number(0.0..=1.0)?,
        /// The noise's concentration: the lower, the more of it falls on one move.
        noise_concentration: f64 = 1.0 => given.number(0.01..=100.0)?,
        /// A game opens with up to this many random moves, which are not learned from.
        opening_moves: usize = 16 => given.integer(0..=1000)?,
        /// If the search finds an opening lopsided, another is drawn, up to this many in all.
        opening_tries: usize = 20 => given.integer(1..=1000)?,
        /// Then this many moves are drawn at random, the better ones more often; later ones are the best found.
        sampled_moves: usize = 200 => given.integer(0..=100_000)?,
        /// Without `gumbel`: the higher, the more evenly those moves are drawn.
        temperature: f64 = 1.0 => given.number(0.01..=100.0)?,
        /// The value target's weight on what came later (1: the result alone) against the search's value.
        lambda: f64 = 0.87 => given.number(0.0..=1.0)?,
    }
    /// Which positions are learned from.
    replay: ReplaySettings {
        /// The share of all positions played, newest first, that the replay buffer holds: by default 0.15, and less in games of over 48 seeds.
        share: f64 = 0.15 => given.number(0.0..=1.0)?,
        /// The most positions that it holds, unless one iteration has more. Each takes about 150 bytes.
        positions: usize = 1_500_000 => given.integer(1..=100_000_000)?,
        /// A file of game records, which the run learns from before it plays.
        records: Option<PathBuf> = None => given.unless_false(Setting::path)?,
        /// How often it goes through that file before self-play begins.
        record_passes: u64 = 2 => given.integer(1..=1_000_000)?,
    }
    /// How the network learns.
    learner: LearnerSettings {
        /// Positions in a step: by default 1,024 for every four of `run.cores`.
        batch: usize = 1024 => given.integer(1..=16_384)?,
        /// How often a position is learned, on average.
        reuse: f64 = 2.5 => given.number(0.01..=1000.0)?,
        /// The rule by which gradients change the weights. `muon` is Muon between hidden layers and AdamW elsewhere.
        optimizer: OptimizerName = OptimizerName::Muon => given.choice(OptimizerName::NAMED)?,
        /// How the rate falls until the run's limit.
        schedule: ScheduleName = ScheduleName::Linear => given.choice(ScheduleName::NAMED)?,
        /// The rate at the start: by default 0.004, or 0.03 under `sgd`. Where more cores make the batch larger, the default
        /// grows with the root of the batch.
        learning_rate: f64 = 0.004 => given.number(0.0..=1e30)?,
        /// The iterations over which the rate climbs from 0. By default, as many as have gone into `run.init_from`.
        warmup: Option<u64> = None => given.unless_false(|given| given.integer(0..=100_000_000))?,
        /// The share of each weight that a step at rate 1 would remove.
        weight_decay: f64 = 0.05 => given.number(0.0..=10.0)?,
        /// The weight of the value loss against the policy loss.
        value_weight: f64 = 5.0 => given.number(0.0..=1000.0)?,
        /// The same for the loss of a margin head.
        margin_weight: f64 = 0.3 => given.number(0.0..=1000.0)?,
    }
    /// How the Elo curve is measured.
    rating: RatingSettings {
        /// The simulations spent on rating, as a share of self-play's; 0 rates nothing. Under rules that are no preset's,
        /// the default is 0.09.
        share: f64 = 0.06 => given.number(0.0..=1.0)?,
        /// Simulations for each move of a rating game.
        simulations: u64 = 16 => given.integer(1..=1_000_000)?,
        /// A run on whose scale a new run is rated. Runs of the same rules share a scale in any case, unless that one
        /// has a ladder of its own from version 0.1.0.
        ladder: Option<PathBuf> = None => given.unless_false(Setting::path)?,
    }
}

impl RunSettings {
    /// Whether `minutes` is the limit, which it is unless `iterations` or `simulations` is set.
    pub fn is_timed(&self) -> bool {
        self.iterations.is_none() && self.simulations.is_none()
    }

    /// The setting that ends the run, as `key = value`.
    pub fn limit(&self) -> String {
        match (self.iterations, self.simulations) {
            (Some(iterations), _) => format!("run.iterations = {iterations}"),
            (_, Some(simulations)) => format!("run.simulations = {simulations}"),
            _ => format!("run.minutes = {}", self.minutes),
        }
    }
}

impl NetworkSettings {
    /// The architecture that they describe.
    pub fn architecture(&self) -> Architecture {
        let mut architecture = Architecture::new(&self.hidden);
        architecture.inputs = self.inputs;
        architecture.squared = self.squared;
        architecture.blocks = self.blocks;
        architecture.lead = self.value == ValueHead::Lead;
        architecture.wdl = self.value == ValueHead::Wdl;
        architecture.margin = self.margin;
        architecture
    }
}

impl From<&Architecture> for NetworkSettings {
    fn from(Architecture { inputs, hidden, squared, blocks, wdl, lead, margin, .. }: &Architecture) -> Self {
        let value = match (wdl, lead) {
            (true, _) => ValueHead::Wdl,
            (_, true) => ValueHead::Lead,
            _ => ValueHead::Scalar,
        };
        Self {
            inputs: *inputs,
            hidden: hidden.clone(),
            squared: *squared,
            blocks: *blocks,
            value,
            margin: *margin,
        }
    }
}

impl SelfPlaySettings {
    /// Whether another player or a league takes one seat.
    pub fn has_opponents(&self) -> bool {
        self.opponent != SELF
    }

    /// Whether the network plays against its own past networks.
    pub fn has_league(&self) -> bool {
        self.opponent == LEAGUE
    }

    /// The player that it plays against, if that is neither itself nor its league.
    pub fn fixed_opponent(&self) -> Option<&str> {
        Some(self.opponent.as_str()).filter(|name| ![SELF, LEAGUE].contains(name))
    }
}

/// The name with `self` and `league` in lower case. Any other can be a path, whose case matters.
fn opponent_name(name: String) -> String {
    [SELF, LEAGUE].into_iter().find(|word| word.eq_ignore_ascii_case(&name)).map_or(name, str::to_owned)
}

/// Every key that a config may hold.
pub fn keys() -> Vec<String> {
    Config::KEYS.iter().map(|&key| key.to_owned()).chain(Rules::keys(GAME)).collect()
}

impl Config {
    /// The encoder of the observation that the network reads.
    pub fn encoder(&self) -> Encoder {
        Encoder::with_inputs(&self.rules, self.network.inputs)
    }

    /// The position at which self-play starts its games.
    ///
    /// # Errors
    /// [`Error::Input`] if `game.start` is no position of the rules.
    pub fn start(&self) -> Result<Position> {
        Ok(self.game.start.as_ref().map_or(Ok(self.rules.start()), |text| self.rules.parse_position(text))?)
    }

    pub(crate) fn tables(&self) -> Result<Table> {
        Table::try_from(self).map_err(|cause| Error::Input(format!("the config cannot be stored: {cause}")))
    }
}
