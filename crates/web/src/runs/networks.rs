//! The networks in the runs folder, which can play and judge.

use std::path::Path;

use kboo_net::{Checkpoint, Network};
use kboo_rules::Rules;
use kboo_run::folder::names::{CONFIG_FILE, HISTORY_FOLDER, LATEST_FILE, history_file, numbered};
use serde::Deserialize;
use serde_json::{Value, json};

use super::file_cache::stamp;
use super::folder::{NETWORK_SUFFIX, Runs};
use crate::refusal::Refusal;

/// A network as a request names it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NetworkName {
    /// A run, or a checkpoint file in the runs folder.
    pub run: String,
    /// The latest, if none is given.
    pub iteration: Option<u64>,
}

impl NetworkName {
    /// The network, unless it was trained for other rules.
    pub fn load_for(&self, runs: &Runs, rules: &Rules) -> Result<Network, Refusal> {
        let Self { run, iteration } = self;
        let load = |file: &Path| Checkpoint::load(file).map_err(|error| Refusal::bad(runs.tell(error)));
        let single = runs.file(run, "").ok().filter(|_| run.ends_with(NETWORK_SUFFIX));
        let kept = iteration.map(|iteration| runs.file(run, history_file(Path::new(""), iteration)));
        let checkpoint = match (single, kept) {
            (Some(file), _) | (_, Some(Ok(file))) => load(&file)?,
            (_, None) => load(&runs.file(run, LATEST_FILE)?)?,
            (_, Some(Err(missing))) => Some(load(&runs.file(run, LATEST_FILE)?)?)
                .filter(|latest| Some(latest.iteration) == *iteration)
                .ok_or(missing)?,
        };
        let own = checkpoint.weights.rules();
        if own != rules {
            return Err(Refusal::bad(format!("{} plays only {own}, and not {rules}", runs.title(run))));
        }
        Ok(Network::new(&checkpoint.weights))
    }
}

/// Every run that has a network to play, the newest first, and then every single checkpoint file.
pub fn list(runs: &Runs) -> Value {
    let contents = runs.contents();
    let of_run = |name: &String| {
        let history = runs.find(name, HISTORY_FOLDER).into_iter().flat_map(|folder| numbered(&folder)).rev();
        let history =
            history.filter_map(|(iteration, _)| runs.file(name, history_file(Path::new(""), iteration)).ok());
        let mut files = runs.file(name, LATEST_FILE).into_iter().chain(std::iter::once(history).flatten());
        let (facts, file) = files.find_map(|file| Some((runs.network(&file).ok()?, file)))?;
        Some((stamp(&file).map(|stamp| stamp.1), name.clone(), facts, true))
    };
    let of_file =
        |name: &String| Some((None, name.clone(), runs.network(&runs.file(name, "").ok()?).ok()?, false));
    let mut found: Vec<_> =
        contents.runs.iter().filter_map(of_run).chain(contents.networks.iter().filter_map(of_file)).collect();
    found.retain(|(_, _, facts, _)| facts.is_playable);
    found.sort_by_key(|(changed, ..)| std::cmp::Reverse(*changed));
    let entry = |(_, name, facts, is_run): (_, String, super::folder::NetworkFacts, bool)| json!({ "run": name, "title": runs.title(&name), "rules": facts.rules, "isRun": is_run });
    found.into_iter().map(entry).collect()
}

/// A run's latest network and then those of its history, the newest first, each with what is wrong with it.
pub fn checkpoints(runs: &Runs, run: &str) -> Result<Value, Refusal> {
    let latest = runs.file(run, LATEST_FILE);
    if latest.is_err() {
        runs.file(run, CONFIG_FILE)?;
    }
    let history = runs.find(run, HISTORY_FOLDER).map(|folder| numbered(&folder)).unwrap_or_default();
    let history =
        history.iter().rev().map(|kept| (Some(kept.0), runs.file(run, history_file(Path::new(""), kept.0))));
    let entry = |(iteration, file): (Option<u64>, Result<_, _>)| {
        let file: std::path::PathBuf = file.ok()?;
        Some(json!({ "iteration": iteration, "problem": runs.network(&file).err() }))
    };
    Ok([(None, latest)].into_iter().chain(history).filter_map(entry).collect())
}
