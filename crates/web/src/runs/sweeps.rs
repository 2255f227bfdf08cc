//! Sweeps, which are known by the names of their folders, and the result that a finished one has left.

use std::collections::BTreeMap;

use kboo_run::sweep::{RESULT_FILE, SweepResult};
use serde::Serialize;

use super::file_cache::FileCache;
use super::folder::Runs;
use super::standing::is_held;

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
