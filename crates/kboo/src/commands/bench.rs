//! `kboo bench`: speeds on this machine.

use std::fmt::Display;
use std::time::Duration;

use kboo_base::Result;
use kboo_train::bench::measure;

use super::options::Shared;
use kboo_cli::terminal::{log, say, say_json};

/// Measures the environment, self-play and the learner
#[derive(clap::Args)]
#[command(after_help = "Example:\n  kboo bench --threads 1")]
pub struct Arguments {
    /// How long each figure is measured
    #[arg(long, value_name = "N", default_value_t = 2000, value_parser = clap::value_parser!(u64).range(1..=600_000))]
    ms: u64,
}

pub fn run(arguments: &Arguments, shared: &Shared) -> Result<()> {
    let (rules, time) = (shared.rules(&[])?, Duration::from_millis(arguments.ms));
    let figures = measure(&rules, shared.fixed_seed(), time, |stage| log(format_args!("{stage}...")))?;
    if shared.json {
        say_json(figures);
        return Ok(());
    }
    let lines: [(&str, &dyn Display); 8] = [
        ("threads", &figures.threads),
        ("env_steps_per_s", &figures.env_steps_per_s),
        ("selfplay_sims_per_s", &figures.selfplay_sims_per_s),
        ("learner_samples_per_s", &figures.learner_samples_per_s),
        ("default_selfplay_sims_per_s", &figures.default_selfplay_sims_per_s),
        ("default_learner_samples_per_s", &figures.default_learner_samples_per_s),
        ("simd", &figures.simd),
        ("signature", &figures.signature),
    ];
    lines.iter().for_each(|(name, figure)| say(format_args!("{name:31}{figure}")));
    Ok(())
}
