//! Learning from a file of game records, which stands in for self-play while it lasts.

use std::path::Path;
use std::sync::Arc;

use kboo_env::Encoder;
use kboo_rules::{Record, Reward, Rules};
use kboo_run::Config;
use kboo_util::random::derive;
use kboo_util::{Error, Result, read_text};
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

use crate::replay::Chunk;
use crate::selfplay::{PlayedGame, SelfPlayData};

const MAX_MEGABYTES: u64 = 32;
/// The games that an iteration takes from the file.
const GAMES_PER_ITERATION: usize = 50;
/// One game in so many is never learned from, up to a number, so that the held-out losses stay true in every pass.
const HOLD_OUT_EVERY: usize = 20;
const MOST_HELD_OUT: usize = 100;

/// How far a run has come in its file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Cursor {
    /// The passes that are done.
    passes: u64,
    /// The games of the next pass that are done.
    games: usize,
}

impl Cursor {
    /// Whether the file has more for a run with these settings.
    pub fn is_pending(&self, config: &Config) -> bool {
        config.replay.records.is_some()
            && (config.selfplay.games == 0 || self.passes < config.replay.record_passes)
    }
}

/// The games of `replay.records`.
pub(crate) struct Records {
    encoder: Encoder,
    seed: u64,
    games: Vec<PlayedGame>,
    /// It is empty if the file is too small to spare any.
    pub held_out: SelfPlayData,
}

impl Records {
    /// Reads the file, if the run needs it from `cursor` on. Adds to `notices` what is left out.
    pub fn load(config: &Config, cursor: Cursor, notices: &mut Vec<String>) -> Result<Option<Self>> {
        let Some(path) = config.replay.records.as_ref().filter(|_| cursor.is_pending(config)) else {
            return Ok(None);
        };
        let (mut games, mut useless) = (Vec::new(), Vec::new());
        for (record, number) in read(path, &config.rules, notices)? {
            match as_played(&record, config.selfplay.reward) {
                Some(game) => games.push(game),
                None => useless.push(number),
            }
        }
        let path = path.display();
        if games.is_empty() {
            return Err(Error::Input(format!(
                "`replay.records`: {path} holds no game with moves and a result"
            )));
        } else if let Some(first) = useless.first() {
            let (count, all) = (useless.len(), useless.len() + games.len());
            notices.push(format!(
                "{path}: games that have no result, or no move, are left out. \
                 That is {count} of {all}, and the first is game {first}."
            ));
        }
        let seed = config.run.seed;
        games.shuffle(&mut derive(seed, "held-out records", &[]));
        let held_out = games.split_off(games.len() - (games.len() / HOLD_OUT_EVERY).min(MOST_HELD_OUT));
        let held_out = SelfPlayData::new(&config.encoder(), held_out).map_err(Error::Failed)?;
        Ok(Some(Self { encoder: config.encoder(), seed, games, held_out }))
    }

    /// The next games, in an order that each pass draws anew.
    pub fn take(&self, cursor: &mut Cursor, iteration: u64) -> Result<Arc<Chunk>> {
        let mut order: Vec<&PlayedGame> = self.games.iter().collect();
        order.shuffle(&mut derive(self.seed, "records", &[cursor.passes]));
        // The file can have shrunk since the last start.
        let first = cursor.games % order.len();
        let games: Vec<PlayedGame> =
            order[first..].iter().take(GAMES_PER_ITERATION).map(|&game| game.clone()).collect();
        cursor.games = (first + games.len()) % order.len();
        cursor.passes += u64::from(cursor.games == 0);
        Ok(Arc::new(Chunk {
            iteration,
            data: SelfPlayData::new(&self.encoder, games).map_err(Error::Failed)?,
        }))
    }
}

/// The readable games of a file with their numbers. They must all be of these rules. Adds a notice of the others.
fn read(path: &Path, rules: &Rules, notices: &mut Vec<String>) -> Result<Vec<(Record, usize)>> {
    let text =
        read_text(path, MAX_MEGABYTES).map_err(|error| Error::Input(format!("`replay.records`: {error}")))?;
    let place = format!("`replay.records`: {}", path.display());
    let refusal = |error: &kboo_rules::Error| Error::Input(format!("{place}: {error}"));
    let (mut records, mut faults) = (Vec::new(), Vec::new());
    for (entry, number) in
        Record::parse_each(&text, rules).map_err(|error| refusal(&error))?.into_iter().zip(1..)
    {
        match entry.record {
            Ok(other) if other.rules() != rules => {
                return Err(Error::OtherRules(format!(
                    "{place}: game {number} is one of {}, but the run is of {rules}",
                    other.rules()
                )));
            }
            Ok(record) => records.push((record, number)),
            Err(fault) => faults.push(fault),
        }
    }
    match faults.first() {
        Some(first) if records.is_empty() => return Err(refusal(first)),
        Some(first) => notices.push(format!(
            "{}: games that cannot be read are left out. That is {} of {}, and the first is {first}.",
            path.display(),
            faults.len(),
            faults.len() + records.len()
        )),
        None => {}
    }
    Ok(records)
}

/// A game whose targets are the moves that were played and its result, unless it has no result or no move.
/// A game that was lost on time, or by another forfeit, teaches only its moves.
fn as_played(record: &Record, reward: Reward) -> Option<PlayedGame> {
    let (rules, score) = (record.rules(), record.score().filter(|_| !record.moves().is_empty())?);
    let start = Some(record.start()).filter(|start| *start != rules.start());
    let (mut played, mut game) = (PlayedGame { start, ..PlayedGame::default() }, record.game_after(0));
    let is_forfeited = record.is_forfeited();
    for &hole in record.moves() {
        let action = game.action_of(hole)?;
        played.actions.push(action as u8);
        played
            .policies
            .extend((0..rules.action_count()).map(|other| if other == action { u8::MAX } else { 0 }));
        played.values.push(if is_forfeited {
            f32::NAN
        } else {
            reward.of(rules, score.margin(game.mover()))
        });
        game.play(hole).ok()?;
    }
    Some(played)
}
