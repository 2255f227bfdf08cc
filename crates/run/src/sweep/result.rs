//! Reading the result that a finished sweep has left.

use std::path::Path;

use kboo_util::read_text;
use serde::{Deserialize, Serialize};

use super::differences::{Difference, Effect, differences, method, verdict};
use super::statistics::Row;

/// The result's file in the sweep's folder.
pub const RESULT_FILE: &str = "sweep.json";
/// Its version.
pub const RESULT_FORMAT: u32 = 1;
const MOST_MEGABYTES: u64 = 16;

/// As much of `sweep.json` as the page shows.
#[derive(Clone, Deserialize, Serialize)]
pub struct SweepResult {
    format: u32,
    /// Its game, as TOML.
    #[serde(default)]
    pub rules: String,
    games: u32,
    think: String,
    table: Vec<Row>,
    notes: Vec<String>,
    settings: Vec<Setting>,
    #[serde(default)]
    effects: Vec<Effect>,
    /// What the table shows. This and the next two are worked out from it.
    #[serde(skip_deserializing)]
    pub verdict: String,
    #[serde(skip_deserializing)]
    differences: Vec<Difference>,
    #[serde(skip_deserializing)]
    method: &'static str,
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
    iteration: Option<u64>,
}

impl SweepResult {
    /// Reads one, or says why it cannot be read.
    pub fn read(file: &Path) -> Result<Self, String> {
        let text = read_text(file, MOST_MEGABYTES).map_err(|error| error.to_string())?;
        let mut result: Self =
            serde_json::from_str(&text).map_err(|cause| format!("{RESULT_FILE} is damaged: {cause}"))?;
        if result.format > RESULT_FORMAT {
            return Err(format!(
                "{RESULT_FILE} has format {}; this version of kboo reads up to {RESULT_FORMAT}",
                result.format
            ));
        }
        for Run { dir, .. } in result.settings.iter_mut().flat_map(|setting| &mut setting.runs) {
            let parts: Vec<&str> = dir.split(['/', '\\']).collect();
            *dir = parts[parts.len().saturating_sub(2)..].join("/");
        }
        let table = &result.table;
        Ok(Self {
            differences: differences(table),
            verdict: verdict(table, &result.effects),
            method: method(table),
            ..result
        })
    }
}
