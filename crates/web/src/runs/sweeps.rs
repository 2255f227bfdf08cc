//! Sweeps, which are known by the names of their folders, and the result that a finished one has left.

use std::collections::BTreeMap;

use kboo_run::sweep::{QUEUE_FILE, Queue, RESULT_FILE, Stage, SweepResult};
use serde::Serialize;

use super::file_cache::FileCache;
use super::folder::{RunConfig, Runs};
use super::standing::is_held;

/// Where a run lies in a sweep: it is `FOLDER/SETTING/seed-N`.
#[derive(Serialize)]
pub struct Membership {
    pub folder: String,
    /// What the folder is called.
    title: String,
    /// The keys that are swept, and the run's values of them in words.
    keys: Vec<String>,
    setting: String,
    /// Whether the sweep's trainer holds the run, as it does during its training and during the tournament.
    held: bool,
    /// If it does, the runs that the sweep will train after this one.
    queue: Vec<String>,
    /// Whether it holds the run for the tournament.
    tournament: bool,
}

impl Membership {
    pub fn of(runs: &Runs, run: &str, config: Option<&RunConfig>) -> Option<Self> {
        let mut parts = run.rsplitn(3, '/');
        parts.next()?.strip_prefix("seed-")?.parse::<u64>().ok()?;
        let name = parts.next().filter(|setting| setting.contains('='))?;
        let folder = parts.next().unwrap_or(".").to_owned();
        // A `+` parts two keys, unless no `=` follows, as in `1e+6`.
        let (mut values, mut rest) = (Vec::new(), name);
        while let Some((before, value)) = rest.rsplit_once('=') {
            let (earlier, key) = before.rsplit_once('+').unwrap_or(("", before));
            values.insert(0, (key, value));
            rest = earlier;
        }
        // A folder's name has `_` for brackets, commas and slashes, so such a value is read from the config.
        let told = |(key, value): (&str, &str)| match config.and_then(|config| config.settings.get(key)) {
            Some(toml::Value::String(own)) if value.contains('_') => format!("{key}={own}"),
            Some(own) if value.contains('_') => format!("{key}={own}"),
            _ => format!("{key}={value}"),
        };
        let held = is_held(runs, run) == Some(true);
        let stage =
            held.then(|| runs.file(&folder, QUEUE_FILE).ok()).flatten().map(|file| Queue::read(&file));
        Some(Self {
            title: runs.title(&folder),
            folder,
            keys: values.iter().map(|&(key, _)| key.to_owned()).collect(),
            setting: values.into_iter().map(told).collect::<Vec<_>>().join(" "),
            held,
            tournament: stage == Some(Stage::Tournament),
            queue: if let Some(Stage::Training(runs)) = stage { runs } else { Vec::new() },
        })
    }
}

#[derive(Default)]
pub struct SweepResults(FileCache<Result<SweepResult, String>>);

impl SweepResults {
    /// The result in each of these folders that has one, or why it cannot be read.
    pub fn of<'a>(
        &self,
        runs: &Runs,
        folders: impl Iterator<Item = &'a str>,
    ) -> BTreeMap<&'a str, Result<SweepResult, String>> {
        let of_folder = |folder| {
            let file = runs.file(folder, RESULT_FILE).ok()?;
            Some((folder, self.0.get(&file, || SweepResult::read(&file).map_err(|cause| runs.tell(cause)))))
        };
        folders.filter_map(of_folder).collect()
    }
}
