//! `kboo bench`: speeds on this machine.

use std::fmt::Display;
use std::time::Duration;

use kboo_train::bench::{Figures, Scaling, measure, measure_scaling};
use kboo_util::Result;

use super::options::Shared;
use crate::cli::progress::spinner;
use crate::cli::terminal::{log, say, say_json};

/// Measures the environment, self-play and the learner
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  kboo bench --threads 1\n  kboo bench --cores 16")]
pub struct Arguments {
    /// How long each figure is measured
    #[arg(long, value_name = "N", default_value_t = 2000, value_parser = clap::value_parser!(u64).range(1..=600_000))]
    ms: u64,
    /// Instead, time the parts of an iteration on one thread, and calculate the most that this many cores (up to 64) would gain
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=64))]
    cores: Option<u8>,
}

pub fn run(arguments: &Arguments, shared: &Shared) -> Result<()> {
    let (rules, seed, time) = (shared.rules(&[])?, shared.fixed_seed(), Duration::from_millis(arguments.ms));
    if let Some(cores) = arguments.cores {
        let bar = spinner("").with_finish(indicatif::ProgressFinish::AndClear);
        let scaling =
            measure_scaling(&rules, seed, cores.into(), time, |stage| bar.set_message(stage.to_owned()))?;
        drop(bar);
        if shared.json { say_json(scaling) } else { say_scaling(&scaling) }
    } else {
        let figures = measure(&rules, seed, time, |stage| log(format_args!("{stage}...")))?;
        if shared.json { say_json(figures) } else { say_figures(&figures) }
    }
    Ok(())
}

fn say_figures(figures: &Figures) {
    say_lines(&[
        ("threads", &figures.threads),
        ("env_steps_per_s", &figures.env_steps_per_s),
        ("selfplay_sims_per_s", &figures.selfplay_sims_per_s),
        ("learner_samples_per_s", &figures.learner_samples_per_s),
        ("simd", &figures.simd),
        ("signature", &figures.signature),
    ]);
}

fn say_scaling(Scaling { cores, parts, calculated_iteration_ms, calculated_speedup }: &Scaling) {
    say_lines(&[
        ("cores", cores),
        ("games_ms", &parts.games_ms),
        ("longest_game_ms", &parts.longest_game_ms),
        ("samples_ms", &parts.samples_ms),
        ("gradients_ms", &parts.gradients_ms),
        ("updates_ms", &parts.updates_ms),
        ("checks_ms", &parts.checks_ms),
        ("calculated_iteration_ms", calculated_iteration_ms),
        ("calculated_speedup", calculated_speedup),
    ]);
}

fn say_lines(lines: &[(&str, &dyn Display)]) {
    lines.iter().for_each(|(name, figure)| say(format_args!("{name:31}{figure}")));
}
