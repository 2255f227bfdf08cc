//! The options that several commands take, and what they resolve to.

use std::path::{Path, PathBuf};
use std::sync::Once;

use kboo_arena::PlayerSpec;
use kboo_rules::{Game, Record, Rules};
use kboo_run::find_rules;
use kboo_util::files::write_beside;
use kboo_util::{Error, MAX_THREADS, Result, all_cores};

use crate::cli::terminal::log;

/// Who plays or analyses where no player is named.
pub const DEFAULT_PLAYER: &str = "champion";

#[derive(clap::Args)]
#[command(next_help_heading = "Shared options")]
pub struct Shared {
    /// A preset, a TOML file with a [game] table, a checkpoint, a run folder or records [default: that of the record or checkpoint, else kboo]
    #[arg(long, global = true, value_name = "GAME")]
    game: Option<String>,
    /// Makes the command repeatable
    #[arg(long, global = true, value_name = "N")]
    seed: Option<u64>,
    /// The most threads to use [default: all cores]
    #[arg(long, global = true, value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=MAX_THREADS as i64))]
    threads: Option<u16>,
    /// Prints the result as one JSON value
    #[arg(long, global = true)]
    pub json: bool,
}

impl Shared {
    /// The rules that `--game` names, if it was given.
    pub fn given_rules(&self) -> Result<Option<Rules>> {
        static WARNED: Once = Once::new();
        let rules = self.game.as_deref().map(|name| find_rules(name, "--game")).transpose()?;
        WARNED.call_once(|| rules.iter().flat_map(Rules::warnings).for_each(log));
        Ok(rules)
    }

    /// The rules of `--game`, else those of the first network among `players`, else Kboo's.
    pub fn rules(&self, players: &[PlayerSpec]) -> Result<Rules> {
        self.given_rules()?.map_or_else(|| Ok(PlayerSpec::rules_of(players)?.unwrap_or_default()), Ok)
    }

    /// `--seed`, or a new one each time.
    pub fn seed(&self) -> u64 {
        self.seed.unwrap_or_else(rand::random)
    }

    /// `--seed`, for a command that should repeat itself unless asked not to.
    pub fn fixed_seed(&self) -> u64 {
        self.seed.unwrap_or(1)
    }

    /// `--seed` and `--threads`, as far as they were given, as overrides of a config.
    #[cfg(feature = "train")]
    pub fn overrides(&self) -> impl Iterator<Item = (String, &'static str)> {
        let seed = self.seed.map(|seed| (format!("run.seed={seed}"), "--seed"));
        seed.into_iter().chain(self.threads.map(|threads| (format!("run.threads={threads}"), "--threads")))
    }

    /// `--threads`, or all cores.
    pub fn threads(&self) -> usize {
        self.threads.map_or_else(all_cores, usize::from)
    }
}

/// Where a command starts.
#[derive(clap::Args)]
pub struct Start {
    /// The position to start from, such as 4-4-4-4-4-4-4-4-4-4-4-4-0-0-S [default: the game's start]
    #[arg(long, value_name = "P", allow_hyphen_values = true)]
    position: Option<String>,
    /// Moves to make first, such as CfA
    #[arg(long, value_name = "M")]
    moves: Option<String>,
}

impl Start {
    /// The names by which other arguments conflict with these.
    pub const IDS: [&str; 2] = ["position", "moves"];

    pub fn record(&self, rules: &Rules) -> Result<Record> {
        let at = |flag: &'static str| move |error| Error::Input(format!("{flag}: {error}"));
        let start = match &self.position {
            Some(text) => rules.parse_position(text).map_err(at("--position"))?,
            None => rules.start(),
        };
        let letters = self.moves.as_deref().unwrap_or_default();
        let moves = Game::from_position(rules, start).play_moves(letters).map_err(at("--moves"))?;
        Ok(Record::new(rules, start, moves)?)
    }
}

/// Writes the file that [`check_new`] allowed, and gives its path. One that has appeared since then stays.
pub fn write_result(out: &Path, text: &str) -> Result<PathBuf> {
    let written = write_beside(out, text.as_bytes())?;
    tell_if_beside(out, &written);
    Ok(written)
}

/// Tells the user if a file did not get the name that they asked for.
pub fn tell_if_beside(asked: &Path, written: &Path) {
    if written != asked {
        log(format_args!(
            "Another file has appeared as {}, so this work is in {}.",
            asked.display(),
            written.display()
        ));
    }
}

/// Refuses, before any work is done, a file that holds something or that has no folder to lie in.
pub fn check_new(flag: &str, out: &Path) -> Result<()> {
    let has_folder = out.parent().is_some_and(|folder| folder.as_os_str().is_empty() || folder.is_dir());
    let fault = match out.metadata() {
        Ok(found) if found.is_dir() => "it is a folder",
        Ok(found) if found.len() > 0 => "it exists, and is left as it is; choose another name",
        _ if !has_folder => "its folder does not exist",
        _ => return Ok(()),
    };
    Err(Error::Input(format!("{flag} {}: {fault}", out.display())))
}

/// A player for a game. It says so if the champion was asked for, and another plays in its place.
pub fn resolve(spec: &PlayerSpec, rules: &Rules) -> Result<kboo_arena::Builtin> {
    let player = spec.resolve(rules)?;
    if let Some(notice) = spec.replacement(&player, rules) {
        log(format_args!("Note: {notice}"));
    }
    Ok(player)
}

/// Each of these players for a game.
pub fn resolve_all(players: &[PlayerSpec], rules: &Rules) -> Result<Vec<kboo_arena::Builtin>> {
    players.iter().map(|player| resolve(player, rules)).collect()
}
