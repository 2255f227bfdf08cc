//! `games.ogn`, a sample of a run's games from early to late.

use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;

use kboo_util::{Error, Result};

use super::names::GAMES_FILE;
use super::snapshot::State;
use crate::Config;

/// A game is kept so many times while a run's length doubles.
const PER_DOUBLING: u64 = 4;
/// A longer game is not kept.
const MOST_MOVES: usize = 5000;

/// The games since the last commit. They are written after it, so a killed start leaves none that will come again.
#[derive(Default)]
pub(super) struct Sample(String);

impl Sample {
    /// Takes a game of the state's last iteration, if that is due.
    pub fn take(&mut self, state: &impl State, config: &Config) {
        let metrics = state.metrics();
        let stride = (metrics.iteration / PER_DOUBLING + 1).next_power_of_two().div_ceil(2);
        let is_due = metrics.iteration.is_multiple_of(stride) || metrics.progress(config) >= 1.0;
        let game = (is_due && !metrics.from_records).then(|| state.sample_game(config)).flatten();
        if let Some(mut game) = game.filter(|game| game.moves().len() <= MOST_MOVES)
            && game.set_tag("Event", &format!("Iteration {}", metrics.iteration)).is_ok()
        {
            self.0 += &format!("\n{game}");
        }
    }

    /// Adds them to the file, unless that begins with a game that is no run's.
    pub fn write(&mut self, folder: &Path) -> Result<()> {
        let (path, text) = (folder.join(GAMES_FILE), std::mem::take(&mut self.0));
        if text.is_empty() || is_foreign(&path) {
            return Ok(());
        }
        let text = if path.exists() { &text } else { text.trim_start() };
        let file = File::options().create(true).append(true).open(&path);
        file.and_then(|mut file| file.write_all(text.as_bytes())).map_err(Error::writing(&path))
    }
}

fn is_foreign(path: &Path) -> bool {
    let Ok(file) = File::open(path) else { return false };
    let mut tags =
        BufReader::new(file).lines().map_while(Result::ok).take_while(|line| line.starts_with('['));
    path.metadata().is_ok_and(|file| file.len() > 0)
        && !tags.any(|tag| tag.starts_with("[Event \"Iteration "))
}
