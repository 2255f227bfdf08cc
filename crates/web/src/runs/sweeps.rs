//! Sweeps, which are known by the names of their folders, and the result that a finished one has left.

use std::collections::BTreeMap;
use std::path::Path;

use kboo_util::read_text;
use serde::{Deserialize, Serialize};

use super::file_cache::FileCache;
use super::folder::Runs;
use super::standing::is_held;

const RESULT_FILE: &str = "sweep.json";
const FORMAT: u32 = 1;
const MOST_MEGABYTES: u64 = 16;

/// Where a run lies in a sweep: it is `FOLDER/SETTING/seed-N`.
#[derive(Serialize)]
pub struct Membership {
    pub folder: String,
    /// What the folder is called.
    title: String,
    setting: String,
    /// Whether the sweep's trainer holds the run, as it does during its training and during the tournament.
    held: bool,
}

impl Membership {
    pub fn of(runs: &Runs, run: &str) -> Option<Self> {
        let mut parts = run.rsplitn(3, '/');
        parts.next()?.strip_prefix("seed-")?.parse::<u64>().ok()?;
        let setting = parts.next().filter(|setting| setting.contains('='))?.to_owned();
        let folder = parts.next().unwrap_or(".").to_owned();
        Some(Self { title: runs.title(&folder), folder, setting, held: is_held(runs, run) == Some(true) })
    }
}

/// As much of `sweep.json` as the page shows.
#[derive(Clone, Deserialize, Serialize)]
pub struct SweepResult {
    format: u32,
    games: u32,
    think: String,
    table: Vec<Row>,
    notes: Vec<String>,
    settings: Vec<Setting>,
}

#[derive(Clone, Deserialize, Serialize)]
struct Row {
    player: String,
    elo: f64,
    elo_low: f64,
    elo_high: f64,
    seeds: Vec<f64>,
}

#[derive(Clone, Deserialize, Serialize)]
struct Setting {
    setting: String,
    runs: Vec<Run>,
}

#[derive(Clone, Deserialize, Serialize)]
struct Run {
    /// Its folder when the sweep ended. The page gets the last two parts, which stay when the sweep is moved.
    dir: String,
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
            Some((folder, self.0.get(&file, || read(&file).map_err(|cause| runs.tell(cause)))))
        };
        folders.filter_map(of_folder).collect()
    }
}

fn read(file: &Path) -> Result<SweepResult, String> {
    let text = read_text(file, MOST_MEGABYTES).map_err(|error| error.to_string())?;
    let mut result: SweepResult =
        serde_json::from_str(&text).map_err(|cause| format!("{RESULT_FILE} is damaged: {cause}"))?;
    if result.format > FORMAT {
        return Err(format!(
            "{RESULT_FILE} has format {}; this version of kboo reads up to {FORMAT}",
            result.format
        ));
    }
    for Run { dir } in result.settings.iter_mut().flat_map(|setting| &mut setting.runs) {
        let parts: Vec<&str> = dir.split(['/', '\\']).collect();
        *dir = parts[parts.len().saturating_sub(2)..].join("/");
    }
    Ok(result)
}
