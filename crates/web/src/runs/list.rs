//! The list of runs, which the page asks for every second.

use std::collections::BTreeSet;

use kboo_run::folder::names::{GAMES_FILE, HISTORY_FOLDER, LATEST_FILE, numbered};
use serde::Serialize;
use serde_json::{Value, json};

use super::folder::Runs;
use super::standing::{Standing, Standings};
use super::sweeps::{Membership, SweepResults};

#[derive(Default)]
pub struct RunList {
    standings: Standings,
    results: SweepResults,
}

#[derive(Serialize)]
struct Entry {
    name: String,
    title: String,
    rules: Option<String>,
    /// Whether it has a network that may play here.
    playable: bool,
    /// Whether it has a sample of its games.
    sampled: bool,
    /// What is wrong with its latest network, its config and its metrics.
    problems: Vec<String>,
    sweep: Option<Membership>,
    #[serde(flatten)]
    standing: Standing,
}

impl RunList {
    /// Every run by name, and the results of their sweeps.
    pub fn of(&self, runs: &Runs) -> Value {
        let entries: Vec<Entry> =
            runs.contents().runs.into_iter().map(|name| self.entry(runs, name)).collect();
        let swept: BTreeSet<&str> =
            entries.iter().filter_map(|entry| Some(&*entry.sweep.as_ref()?.folder)).collect();
        let results = self.results.of(runs, swept.into_iter());
        json!({ "folder": runs.path().to_string_lossy(), "runs": entries, "results": results })
    }

    fn entry(&self, runs: &Runs, name: String) -> Entry {
        // A file that is not there yet is no fault.
        let latest = runs.file(&name, LATEST_FILE).ok().map(|file| runs.network(&file)).transpose();
        let config = runs.config(&name).transpose();
        let mut problems: Vec<String> =
            [latest.as_ref().err(), config.as_ref().err()].into_iter().flatten().cloned().collect();
        let (latest, config) = (latest.ok().flatten(), config.ok().flatten());
        let mut standing = self.standings.of(runs, &name, config.as_deref());
        problems.extend(
            latest.as_ref().filter(|_| config.is_some()).and_then(|latest| standing.lack(latest.iteration)),
        );
        standing.iteration = standing.iteration.or(latest.as_ref().map(|latest| latest.iteration));
        // The history may be whole where the latest checkpoint is not.
        let has_history =
            || runs.find(&name, HISTORY_FOLDER).is_some_and(|folder| !numbered(&folder).is_empty());
        Entry {
            title: runs.title(&name),
            playable: latest.as_ref().map_or_else(has_history, |latest| latest.is_playable),
            rules: latest.map(|latest| latest.rules).or_else(|| config.as_ref()?.rules.clone()),
            sampled: runs.file(&name, GAMES_FILE).is_ok(),
            problems,
            sweep: Membership::of(runs, &name, config.as_deref()),
            standing,
            name,
        }
    }
}
