//! `trainer`: trains a network by self-play.

#[path = "../common/mod.rs"]
mod common;
mod progress;
mod sweep;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::atomic::AtomicBool;

use clap::Parser;
use kboo_engine::Result;
use kboo_train::{Config, Metrics, Outcome, Run};

use crate::common::{exit_status, log, quoted, say, say_json, stop_on_ctrl_c};
use crate::progress::Progress;

/// Trains a player for Kboo or one of its relatives by self-play.
///
/// A run folder that exists is resumed. Ctrl-C saves and stops.
#[derive(Parser)]
#[command(name = "trainer", version)]
#[command(after_help = "Example:\n  trainer --config configs/kboo.toml --set run.minutes=1")]
struct Arguments {
    /// The settings, as TOML; every key has a default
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
    /// Prints the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    sweep: sweep::Arguments,
}

fn main() -> ExitCode {
    exit_status(run(Arguments::parse()))
}

fn run(mut arguments: Arguments) -> Result<()> {
    for (key, value) in [("run.seed", &arguments.seed), ("run.threads", &arguments.threads)] {
        arguments.overrides.extend(value.iter().map(|value| format!("{key}={value}")));
    }
    let config = Config::load(&arguments.config, &arguments.overrides)?;
    let stop = stop_on_ctrl_c()?;
    if arguments.sweep.is_asked() {
        return sweep::run(&arguments, &config, &stop);
    }
    let folder = config.run.dir.clone();
    let (outcome, metrics) = train(config, &stop)?;
    if arguments.json {
        say_json(
            serde_json::json!({ "dir": folder, "finished": outcome == Outcome::Finished, "metrics": metrics }),
        );
        return Ok(());
    }
    let (iterations, minutes) = (metrics.iteration, metrics.seconds / 60.0);
    let done = format!("after {iterations} iterations, {} games and {minutes:.1} minutes", metrics.games);
    match outcome {
        Outcome::Finished => say(format_args!("Finished {done}.")),
        Outcome::Stopped => say(format_args!("Stopped and saved {done}.\nGo on:      {}", same_command())),
    }
    let curves = if folder.starts_with("checkpoints") { Path::new("checkpoints") } else { &folder };
    // A bare name could be that of a kind of player.
    let player = if folder.components().count() == 1 { Path::new(".").join(&folder) } else { folder.clone() };
    say(format_args!("Play it:    {} play --opponent {}", sibling("kboo"), quoted(player.display())));
    say(format_args!("Its curves: tensorboard --logdir {}", quoted(curves.display())));
    Ok(())
}

/// Starts or resumes a run, and shows its progress.
fn train(config: Config, stop: &AtomicBool) -> Result<(Outcome, Metrics)> {
    let mut run = Run::open(config, |notice| log(notice))?;
    let (config, iteration) = (run.config().clone(), run.metrics().iteration);
    let (rules, folder, threads) = (&config.rules, config.run.dir.display(), config.run.threads);
    let threads = format!("{threads} thread{}", if threads == 1 { "" } else { "s" });
    log(match iteration {
        _ if run.is_finished() => {
            format!("The run in {folder} has reached its limit; raise that to carry it on.")
        }
        0 => format!("Training {rules} in {folder} on {threads}."),
        _ => format!("Resuming {rules} in {folder} after iteration {iteration}, on {threads}."),
    });
    let mut progress = Progress::new(&config, run.metrics());
    let outcome = run.train(stop, |metrics| progress.show(metrics))?;
    Ok((outcome, run.metrics().clone()))
}

fn same_command() -> String {
    std::env::args_os().map(|word| quoted(word.display())).collect::<Vec<_>>().join(" ")
}

/// How to call a program that was built or installed beside this one.
fn sibling(name: &str) -> String {
    let this = PathBuf::from(std::env::args_os().next().unwrap_or_default());
    let sibling = this.with_file_name(format!("{name}{}", std::env::consts::EXE_SUFFIX));
    if std::env::var_os("CARGO").is_some() && !sibling.exists() {
        // `cargo run --bin trainer` has built this program alone.
        format!("cargo run --release --bin {name} --")
    } else {
        quoted(sibling.display())
    }
}
