//! `kboo device`: whether a GPU computes rightly, and how fast it and the cores are.

use std::path::PathBuf;
use std::time::Duration;

use kboo_run::{Config, DeviceName, load_changed};
use kboo_train::bench::{Agreement, Cores, Speeds, Training, Trial};
use kboo_util::{Error, Result, Setting, Table, parse_override};
use serde::Serialize;

use super::config::shipped_config;
use super::options::Shared;
use crate::cli::terminal::{log, say, say_json};

/// Checks a GPU against the processor, and times both
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  kboo device\n  kboo device --only training --set run.minutes=5\n  kboo device --only cores"
)]
pub struct Arguments {
    /// The settings to try it with [default: `kboo config large` for half a minute, on the GPU if this build has one]
    #[arg(long, value_name = "FILE", conflicts_with = "game")]
    config: Option<PathBuf>,
    /// Changes one setting, as for `trainer`
    #[arg(long = "set", value_name = "KEY=VALUE")]
    overrides: Vec<String>,
    /// The parts to do, with commas between them [default: all]
    #[arg(long, value_name = "PARTS", value_delimiter = ',')]
    only: Vec<Part>,
    /// How long each speed is measured
    #[arg(long, value_name = "N", default_value_t = 5000, value_parser = clap::value_parser!(u64).range(1..=600_000))]
    ms: u64,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Part {
    /// Outputs, gradients and steps against the processor's
    Agreement,
    /// Self-play and the learner, on the device and on the processor
    Speeds,
    /// A run to the config's limit on each, and a match between their networks
    Training,
    /// The default settings on more and more threads
    Cores,
}

#[derive(Serialize)]
struct Report {
    device: String,
    agreement: Option<Agreement>,
    speeds: Option<Speeds>,
    processor_speeds: Option<Speeds>,
    training: Option<Training>,
    cores: Option<Vec<Cores>>,
    faults: Vec<String>,
}

pub fn run(arguments: &Arguments, shared: &Shared) -> Result<()> {
    let mut config = config(arguments, shared)?;
    if arguments.only == [Part::Cores] {
        config.run.device = DeviceName::Cpu;
    }
    let (trial, time) = (Trial::new(&config)?, Duration::from_millis(arguments.ms));
    let (processor, device) = (trial.on_processor(), trial.name());
    if processor.is_none() && arguments.only.contains(&Part::Agreement) {
        return Err(Error::Input(
            "--only agreement compares a GPU with the processor. It needs a build with `--features wgpu`, and \
             `run.device = \"wgpu\"`"
                .to_owned(),
        ));
    } else if processor.is_none() && arguments.only.is_empty() {
        log(
            "No GPU is checked, since `run.device` is `cpu`. That is the default of a build without `--features wgpu`.",
        );
    }
    let wants = |part: Part, stage: &str| {
        let is_wanted = arguments.only.is_empty() || arguments.only.contains(&part);
        is_wanted.then(|| log(format_args!("{stage}...")))
    };
    let compares = processor.as_ref().and_then(|_| wants(Part::Agreement, "comparing it with the processor"));
    let agreement = compares.map(|()| trial.agreement()).transpose()?;
    let training =
        wants(Part::Training, "training").map(|()| trial.training(processor.as_ref())).transpose()?;
    let speeds =
        wants(Part::Speeds, &format!("timing {device}")).map(|()| trial.speeds(time, &trial)).transpose()?;
    let of_processor = |processor: &Trial| {
        wants(Part::Speeds, "timing the processor").map(|()| processor.speeds(time, &trial))
    };
    let processor_speeds = processor.as_ref().and_then(of_processor).transpose()?;
    let cores = wants(Part::Cores, "timing the cores").map(|()| trial.cores(time)).transpose()?;

    let faults =
        agreement.iter().flat_map(Agreement::faults).chain(training.and_then(|run| run.fault())).collect();
    let report = Report { device, agreement, speeds, processor_speeds, training, cores, faults };
    if shared.json {
        say_json(&report)
    } else {
        say(report.table())
    }
    match &report.faults[..] {
        [] => Ok(()),
        faults => Err(Error::Failed(format!("{} has not passed: {}", report.device, faults.join("; ")))),
    }
}

fn config(arguments: &Arguments, shared: &Shared) -> Result<Config> {
    let texts = shared.overrides().chain(arguments.overrides.iter().map(|text| (text.clone(), "--set")));
    let overrides = texts.map(|(text, place)| parse_override(&text, place)).collect::<Result<Vec<_>, _>>()?;
    if let Some(path) = &arguments.config {
        return load_changed(path, overrides);
    }
    let built = [("cuda", cfg!(feature = "cuda")), ("wgpu", cfg!(feature = "wgpu"))];
    let device = built.into_iter().find(|device| device.1).map_or("cpu", |device| device.0);
    let trial =
        [Setting::new("run.device", device, "the default"), Setting::new("run.minutes", 0.5, "the default")];
    let mut config =
        kboo_run::from_text(shipped_config("large").unwrap_or_default(), [trial.into(), overrides].concat())?;
    if let Some(rules) = shared.given_rules()? {
        config.rules = rules;
    }
    Ok(config)
}

impl Report {
    fn table(&self) -> Table {
        let mut rows = vec![["device".to_owned(), self.device.clone(), String::new()]];
        let mut add = |name: &str, figure: String, note: String| rows.push([name.to_owned(), figure, note]);
        if let Some(Agreement { output_error, gradient_error, step_error, read_backs_per_step }) =
            self.agreement
        {
            for (name, error) in [
                ("output_error", output_error),
                ("gradient_error", gradient_error),
                ("step_error", step_error),
            ] {
                add(name, format!("{error:.1e}"), String::new());
            }
            add("read_backs_per_step", read_backs_per_step.to_string(), String::new());
        }
        let both = |speeds: Speeds| [speeds.selfplay_sims_per_s, speeds.learner_samples_per_s];
        for (at, name) in ["selfplay_sims_per_s", "learner_samples_per_s"].into_iter().enumerate() {
            let Some(own) = self.speeds.map(|speeds| both(speeds)[at]) else { break };
            let against = |other: f64| format!("{:.2} times the processor's {other}", own / other);
            add(
                name,
                own.to_string(),
                self.processor_speeds.map(|speeds| against(both(speeds)[at])).unwrap_or_default(),
            );
        }
        if let Some(Training {
            iterations,
            simulations,
            score_against_greedy,
            score_against_start,
            score_against_processor,
        }) = self.training
        {
            let note = format!("after {iterations} iterations and {simulations} simulations");
            add("score_against_greedy", format!("{score_against_greedy:.3}"), note);
            add("score_against_start", format!("{score_against_start:.3}"), String::new());
            if let Some(score) = score_against_processor {
                add("score_against_processor", format!("{score:.3}"), "at equal simulations".to_owned());
            }
        }
        for Cores { threads, sims_per_s, speedup } in self.cores.iter().flatten() {
            let note = if *threads > 1 { format!("{speedup:.2} times one thread's") } else { String::new() };
            add(&format!("sims_per_s, threads={threads}"), sims_per_s.to_string(), note);
        }
        Table::new(&["<figure", "<value", "<note"], rows.into_iter().map(Vec::from))
    }
}
