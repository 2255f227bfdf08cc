//! `kboo info`: what a file is, and where it came from.

use std::path::{Path, PathBuf};

use kboo_arena::{PlayerSpec, champion_checkpoint, find_suite};
use kboo_net::history::latest_in;
use kboo_net::{Checkpoint, ModelFile, Origin, TensorFile};
use kboo_rules::{Record, Rules};
use kboo_run::folder::names::is_run;
use kboo_run::folder::{StoredRun, rated_lines, read_newest};
use kboo_run::sweep::{RESULT_FILE, SweepResult};
use kboo_run::{NetworkSettings, find_rules, is_champion};
use kboo_solve::{Proof, Tables};
use kboo_util::{Error, Result, Table, read_text};
use serde::Serialize;
use serde_json::{Value, json};

use super::options::Shared;
use crate::cli::terminal::{say, say_json};

const MOST_MEGABYTES: u64 = 256;

/// Tells what a file or a folder of kboo's is, and where it came from
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  kboo info checkpoints/kboo.safetensors\n  kboo info checkpoints/kboo,iteration=100 --json"
)]
pub struct Arguments {
    /// A checkpoint, a run, a sweep, tables, a suite, a proof, records, a config or `champion`
    path: PathBuf,
}

/// What a file says of itself. The first nine stand in every answer.
#[derive(Default, Serialize)]
struct Facts {
    kind: &'static str,
    rules: Option<String>,
    architecture: Option<NetworkSettings>,
    weights: Option<usize>,
    iteration: Option<u64>,
    seed: Option<u64>,
    parent: Option<String>,
    elo: Option<f64>,
    elo_scale: Option<String>,
    #[serde(flatten)]
    more: serde_json::Map<String, Value>,
}

impl Facts {
    fn new(kind: &'static str, rules: &Rules) -> Self {
        Self { kind, rules: Some(rules.to_string()), ..Self::default() }
    }

    fn with(mut self, key: &str, value: impl Serialize) -> Self {
        self.more.insert(key.to_owned(), json!(value));
        self
    }

    fn of_network(
        kind: &'static str,
        rules: &Rules,
        iteration: u64,
        Origin { seed, parent, elo, elo_error }: Origin,
    ) -> Self {
        let (elo, elo_scale) = elo.unzip();
        Self { iteration: Some(iteration), seed, parent, elo, elo_scale, ..Self::new(kind, rules) }
            .with("elo_error", elo_error)
    }
}

pub fn run(Arguments { path }: &Arguments, shared: &Shared) -> Result<()> {
    let facts = json!(if is_champion(path) { of_champion(&shared.rules(&[])?) } else { facts_of(path) }?);
    if shared.json {
        say_json(facts);
        return Ok(());
    }
    let known = facts.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
    let mut table = Table::new(&["<", "<"], known.map(|(key, value)| vec![key.clone(), in_words(value)]));
    table.rows.remove(0);
    say(table);
    Ok(())
}

fn in_words(value: &Value) -> String {
    match value {
        Value::String(text) => text.replace(char::is_control, " "),
        Value::Object(entries) => {
            Vec::from_iter(entries.iter().map(|(key, value)| format!("{key} = {value}"))).join(", ")
        }
        other => other.to_string(),
    }
}

fn facts_of(path: &Path) -> Result<Facts> {
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let file = if path.is_dir() { path.join(RESULT_FILE) } else { path.to_owned() };
    if is_run(path) {
        Ok(of_run(path)?
            .with("verdict_of_its_sweep", SweepResult::read(&file).ok().map(|result| result.verdict)))
    } else if file.is_file() && file.ends_with(RESULT_FILE) {
        let result = SweepResult::read(&file).map_err(Error::Input)?;
        Ok(Facts::new("sweep", &Rules::from_toml(&result.rules)?).with("verdict", result.verdict))
    } else if path.is_dir() && !latest_in(path).is_file() {
        Err(Error::Input(format!("{} is a folder, but neither a run nor a finished sweep", path.display())))
    } else if !path.is_file() || extension == "safetensors" || TensorFile::header(path).is_some() {
        of_network(path)
    } else {
        of_other(path, &extension)
    }
}

fn of_checkpoint(Checkpoint { weights, iteration, origin, .. }: Checkpoint) -> Facts {
    Facts {
        architecture: Some(weights.architecture().into()),
        weights: Some(weights.architecture().weight_count(weights.rules())),
        ..Facts::of_network("checkpoint", weights.rules(), iteration, origin)
    }
}

fn of_champion(rules: &Rules) -> Result<Facts> {
    let missing = || Error::Input(format!("no champion ships for {rules}"));
    champion_checkpoint(rules).map(of_checkpoint).ok_or_else(missing)
}

fn of_network(path: &Path) -> Result<Facts> {
    let of_model = |ModelFile { encoder, iteration, tensors }| {
        let facts = Facts::of_network(
            "checkpoint of a model of your own",
            encoder.rules(),
            iteration,
            Origin::read(&tensors),
        );
        Ok(facts.with("inputs", encoder.inputs().name()))
    };
    PlayerSpec::load_checkpoint(path)
        .map(of_checkpoint)
        .or_else(|error| ModelFile::load(path, of_model).or(Err(error)))
}

/// Its newest network, with what only the folder knows. Its Elo is that of its last rating.
fn of_run(folder: &Path) -> Result<Facts> {
    let StoredRun { manifest, metrics } = read_newest(folder, |_, run| Ok(run))?;
    let (config, rated) =
        (manifest.config, rated_lines(folder, metrics.iteration)?.pop().unwrap_or_default());
    let facts = Facts {
        kind: "run",
        seed: Some(config.run.seed),
        parent: config.run.init_from.as_ref().map(|path| path.display().to_string()),
        elo: rated.elo.map(f64::round),
        elo_scale: rated.elo_scale.clone(),
        ..of_network(folder)?
    };
    Ok(facts
        .with("elo_error", rated.elo_error.map(f64::round))
        .with("elo_iteration", rated.elo.map(|_| rated.iteration))
        .with("parent_elo", rated.parent_elo.map(f64::round))
        .with("teacher", config.selfplay.teacher.clone())
        .with("limit", config.run.limit())
        .with("finished", metrics.progress(&config) >= 1.0)
        .with("seconds", (10.0 * metrics.seconds).round() / 10.0)
        .with("games", metrics.games))
}

type Reader<'a> = &'a dyn Fn() -> Result<Facts>;

/// Each reader has its try. If none succeeds, the one that the file's name points to says why.
fn of_other(path: &Path, extension: &str) -> Result<Facts> {
    let tables = || {
        Tables::open(path).map(|tables| {
            Facts::new("endgame tables", tables.rules()).with("seeds", tables.next_seeds().checked_sub(1))
        })
    };
    let suite = || {
        find_suite(path, None).map(|suite| Facts::new("suite", suite.rules()).with("positions", suite.len()))
    };
    let proof = || {
        Proof::load(path)
            .map(|proof| Facts::new("proof", proof.record().rules()).with("result", proof.result()))
    };
    let config = || {
        find_rules(&Path::new(".").join(path).to_string_lossy(), "").map(|rules| Facts::new("config", &rules))
    };
    let records = || {
        let games = Record::parse_all(&read_text(path, MOST_MEGABYTES)?, &Rules::default())?;
        let first = games.first().ok_or_else(|| Error::Input(format!("{} holds no game", path.display())))?;
        Ok(Facts::new("game records", first.rules()).with("games", games.len()))
    };
    let readers: [(&[&str], Reader); 5] = [
        (&["tables"], &tables),
        (&["jsonl"], &suite),
        (&["proof"], &proof),
        (&["ogn", "pgn"], &records),
        (&["toml"], &config),
    ];
    let path = path.display();
    let mut refusal =
        Error::Input(format!("{path} is no checkpoint, tables, suite, proof, records or config of kboo's"));
    for (extensions, read) in readers {
        match read() {
            Ok(facts) => return Ok(facts),
            Err(error) if extensions.contains(&extension) => refusal = error,
            Err(_) => {}
        }
    }
    Err(refusal)
}
