//! The trainer's command line, on one machine or with the games played elsewhere.

mod progress;
mod start;
mod sweep;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::{CommandFactory, Parser};
use kboo_run::Config;
use kboo_run::folder::check_free;
use kboo_train::{Outcome, RemoteWorkers};
use kboo_util::Result;

use self::start::Start;
use crate::cli::terminal::{exit_status, quoted, say, say_json, stop_on_ctrl_c};

/// A rating from fewer games says little.
const FEW_GAMES: usize = 30;
/// So does an interval that reaches further than this.
const WIDE: f64 = 150.0;

/// Trains a player for Kboo or one of its relatives by self-play.
///
/// A run folder that exists is resumed. Ctrl-C saves and stops.
#[derive(Parser)]
#[command(name = "trainer", version)]
#[command(
    after_help = "Example:\n  kboo config > kboo.toml\n  trainer --config kboo.toml --set run.minutes=1"
)]
struct Arguments {
    /// The settings, as TOML, or a run folder to resume; every key has a default
    #[arg(long, value_name = "FILE")]
    config: PathBuf,
    /// Overrides one key of the config
    #[arg(long = "set", value_name = "KEY=VALUE")]
    overrides: Vec<String>,
    /// Short for --set run.seed=N
    #[arg(long, value_name = "N")]
    seed: Option<String>,
    /// Short for --set run.threads=N
    #[arg(long, value_name = "N")]
    threads: Option<String>,
    /// Lets the config file name another program as selfplay.opponent
    #[arg(long)]
    allow_programs: bool,
    /// Prints the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    sweep: sweep::Arguments,
}

impl Arguments {
    /// The config that they ask for, with `more` overrides.
    fn config(&self, more: &[String]) -> Result<Config> {
        let config = Config::load_with(&self.config, self.overrides.iter().chain(more))?;
        Ok(if self.allow_programs { config.allow_programs() } else { config })
    }
}

/// Trains as `trainer` does, with the games played on a Ray cluster.
///
/// A run folder that exists is resumed, whichever of the two began it. Ctrl-C saves and stops.
#[derive(Parser)]
#[command(name = "python -m kboo.cluster", version)]
struct ClusterArguments {
    /// The head of a running cluster, as HOST:PORT or auto [default: start one on this machine]
    #[arg(long, value_name = "A")]
    address: Option<String>,
    /// Uses the cluster at --address although it asks for no token, so that all who reach it can run code there
    #[arg(long, requires = "address")]
    allow_open_cluster: bool,
    #[command(flatten)]
    trainer: Arguments,
}

/// The program's arguments, for completing them.
pub fn command() -> clap::Command {
    Arguments::command()
}

/// Runs the program with these `words`, of which the first is its name, and gives its exit status.
pub fn main(words: Vec<OsString>) -> u8 {
    exit_status(run(Arguments::parse_from(&words), &words, |_| Ok(None)))
}

/// Runs the trainer with these `words` after `python -m kboo.cluster`, and gives its exit status.
/// Once the settings are known to be sound, `connect` gets the address if one was given, and whether that cluster may be open.
pub fn main_on_cluster(
    python: OsString,
    words: Vec<OsString>,
    connect: impl FnOnce(Option<&str>, bool, &Config) -> Result<Box<dyn RemoteWorkers>>,
) -> u8 {
    let parser = ClusterArguments::command()
        .bin_name("python -m kboo.cluster")
        .after_help("Example:\n  python -m kboo.cluster --config configs/kboo.toml");
    let matches = parser.no_binary_name(true).get_matches_from(&words);
    let ClusterArguments { address, allow_open_cluster, trainer } =
        clap::FromArgMatches::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let command = [vec![python, "-m".into(), "kboo.cluster".into()], words].concat();
    exit_status(run(trainer, &command, |config| {
        connect(address.as_deref(), allow_open_cluster, config).map(Some)
    }))
}

fn run(
    mut arguments: Arguments,
    command: &[OsString],
    connect: impl FnOnce(&Config) -> Result<Option<Box<dyn RemoteWorkers>>>,
) -> Result<()> {
    for (key, value) in [("run.seed", &arguments.seed), ("run.threads", &arguments.threads)] {
        arguments.overrides.extend(value.iter().map(|value| format!("{key}={value}")));
    }
    let config = arguments.config(&[])?;
    if !arguments.sweep.is_asked() {
        check_free(&config.run.dir)?;
    }
    // Connecting takes seconds, in which Ctrl-C has nothing to save and should end the program.
    let remote = connect(&config)?;
    let stop = stop_on_ctrl_c()?;
    let start = &Start { command, remote: remote.as_deref(), stop: &stop };
    if arguments.sweep.is_asked() {
        return sweep::run(&arguments.sweep, &|more| arguments.config(more), arguments.json, start);
    }
    let folder = config.run.dir.clone();
    let (outcome, metrics) = start.train(config)?;
    if arguments.json {
        say_json(
            serde_json::json!({ "dir": folder, "finished": outcome == Outcome::Finished, "metrics": metrics }),
        );
        return Ok(());
    }
    let (iterations, minutes) = (metrics.iteration, metrics.seconds / 60.0);
    let plural = if iterations == 1 { "" } else { "s" };
    let time = if minutes < 0.1 {
        format!("{:.1} seconds", metrics.seconds)
    } else {
        format!("{minutes:.1} minutes")
    };
    let done = format!("after {iterations} iteration{plural}, {} games and {time}", metrics.games);
    match outcome {
        Outcome::Finished if metrics.warnings.is_empty() => say(format_args!("Finished {done}.")),
        Outcome::Finished => {
            say(format_args!("Finished {done}, with a warning. {}", metrics.warnings.join(" ")))
        }
        _ => say(format_args!("Stopped and saved {done}.\nGo on:      {}", start.same_command())),
    }
    if let Some(([elo, low, high], scale)) = metrics.elo_interval().zip(metrics.elo_scale.as_ref()) {
        say(format_args!(
            "Strength:   Elo {elo:.0} (95% interval {low:.0} to {high:.0}) on the scale {scale}, where greedy is 0"
        ));
        if let Some(games) = metrics.elo_games.filter(|&games| games < FEW_GAMES || high - low > 2.0 * WIDE) {
            say(format_args!(
                "            That is from only {games} games; `kboo rate` plays as many as you like, and\n            a higher `rating.share` gives a short run a curve."
            ));
        }
    }
    if let Some([elo, low, high]) = metrics.parent_interval() {
        say(format_args!(
            "Its gain:   Elo {elo:+.0} (95% interval {low:+.0} to {high:+.0}) against the network that it began with"
        ));
    }
    let curves = if folder.starts_with("checkpoints") { Path::new("checkpoints") } else { &folder };
    // A bare name could be that of a kind of player.
    let player = if folder.components().count() == 1 { Path::new(".").join(&folder) } else { folder.clone() };
    let kboo = if remote.is_some() { "kboo".to_owned() } else { sibling(Path::new(&command[0]), "kboo") };
    say(format_args!("Play it:    {kboo} play --opponent {}", quoted(player.display())));
    say(format_args!(
        "Its curves: {kboo} serve --runs {0}, or tensorboard --logdir {0}",
        quoted(curves.display())
    ));
    Ok(())
}

/// How to call a program that was built or installed beside `this` one.
fn sibling(this: &Path, name: &str) -> String {
    let sibling = this.with_file_name(format!("{name}{}", std::env::consts::EXE_SUFFIX));
    if std::env::var_os("CARGO").is_some() && !sibling.exists() {
        // `cargo run --bin trainer` has built this program alone.
        format!("cargo run --release --bin {name} --")
    } else {
        quoted(sibling.display())
    }
}
