//! Files of game records: reading them, and adding games without losing what they hold.

use std::fs::File;
use std::ops::Range;
use std::path::{Path, PathBuf};

use kboo_arena::PlayerSpec;
use kboo_rules::{Record, Rules};
use kboo_util::files::{link_target, write_atomically};
use kboo_util::{Error, Result, decode, encode_like, read_bytes, read_text, writable};

use super::options::Shared;
use crate::cli::terminal::log;

const MAX_MEGABYTES: u64 = 32;
/// Room for what separates old games from new.
const SPARE_BYTES: usize = 32;

/// A message names this many of the games that cannot be read.
const NAMED_FAULTS: usize = 5;

/// The games of a file, each of which may be unreadable.
pub struct Games<'a> {
    path: &'a Path,
    pub all: Vec<Result<Record, String>>,
}

impl<'a> Games<'a> {
    /// Reads one or more games. Those that name no rules have those of `--game` or of `players`.
    pub fn read(path: &'a Path, shared: &Shared, players: &[PlayerSpec]) -> Result<Self> {
        let mut games = Self::parse(path, &read_text(path, MAX_MEGABYTES)?, &shared.rules(players)?)?;
        if games.all.is_empty() {
            return Err(Error::Input(format!("{} holds no game", path.display())));
        }
        let asked = shared.given_rules()?;
        for (game, number) in games.all.iter_mut().zip(1..) {
            if let Some((record, asked)) = game.as_ref().ok().zip(asked.as_ref())
                && record.rules() != asked
            {
                *game = Err(format!("game {number} is one of {}, but --game is {asked}", record.rules()));
            }
        }
        Ok(games)
    }

    fn parse(path: &'a Path, text: &str, default: &Rules) -> Result<Self> {
        let entries = Record::parse_each(text, default)
            .map_err(|error| Error::Input(format!("{}: {error}", path.display())))?;
        Ok(Self {
            path,
            all: entries.into_iter().map(|entry| entry.record.map_err(|error| error.to_string())).collect(),
        })
    }

    /// The game that `--number` names. It warns of any others that cannot be read.
    pub fn pick(&self, number: usize) -> Result<Record> {
        let (path, count) = (self.path.display(), self.all.len());
        match number.checked_sub(1).and_then(|at| self.all.get(at)) {
            None => Err(Error::Input(format!("--number {number}: {path} has games 1 to {count}"))),
            Some(Err(fault)) if self.has_readable() => {
                Err(Error::Input(format!("{path}: {fault}. --number reaches the file's other games")))
            }
            Some(Err(fault)) => Err(Error::Input(format!("{path}: {fault}"))),
            Some(Ok(record)) => {
                self.warn();
                Ok(record.clone())
            }
        }
    }

    /// The same game, with its notes told.
    pub fn pick_and_tell(&self, number: usize) -> Result<Record> {
        self.pick(number).inspect(|record| record.notes().iter().for_each(log))
    }

    pub fn has_readable(&self) -> bool {
        self.all.iter().any(Result::is_ok)
    }

    /// Fails if a game cannot be read, and names the first few.
    pub fn check(&self) -> Result<()> {
        let faults: Vec<&str> =
            self.all.iter().filter_map(|game| Some(game.as_ref().err()?.as_str())).collect();
        let (path, named) = (self.path.display(), &faults[..faults.len().min(NAMED_FAULTS)]);
        let more = if faults.len() > named.len() { "\n  and more" } else { "" };
        match faults[..] {
            [] => Ok(()),
            [fault] if self.all.len() == 1 => Err(Error::Input(format!("{path}: {fault}"))),
            _ => Err(Error::Input(format!(
                "{path}: {} of its {} games cannot be read:\n  {}{more}",
                faults.len(),
                self.all.len(),
                named.join("\n  ")
            ))),
        }
    }

    fn warn(&self) {
        self.check().err().into_iter().for_each(|error| log(format_args!("warning: {error}")));
    }
}

/// Keeps other programs from adding games beside `path` until the result is dropped. The lock is the
/// folder's, since each write replaces the file. Where a folder cannot be locked, there is none.
fn wait_for_turn(path: &Path) -> Option<File> {
    let path = path.canonicalize().or_else(|_| std::path::absolute(path)).ok()?;
    File::open(path.parent()?).ok().filter(|folder| folder.lock().is_ok())
}

/// A file that games are added to. What it already holds keeps its very bytes.
pub struct RecordFile {
    path: PathBuf,
    /// What stands in the file for the games in hand, and is replaced when they are next written.
    ours: String,
}

impl RecordFile {
    /// Checks, before any game is played, that `path` is new or holds records, and can be written.
    pub fn open(path: &Path, rules: &Rules) -> Result<Self> {
        let _turn = wait_for_turn(path);
        let file = Self { path: path.to_owned(), ours: String::new() };
        let text = if file.bytes()?.is_empty() { String::new() } else { read_text(path, MAX_MEGABYTES)? };
        let holds_records = |games: Games| if games.has_readable() { Ok(()) } else { games.check() };
        Games::parse(path, &text, rules).and_then(holds_records).map_err(|error| {
            Error::Input(format!("games can be added only to a file of records; {error}"))
        })?;
        let existed = path.exists();
        let cannot = |cause| Error::Input(format!("cannot write {}: {cause}", path.display()));
        File::options().create(true).append(true).open(path).map_err(cannot)?;
        if !existed {
            std::fs::remove_file(link_target(path)).map_err(cannot)?;
        }
        Ok(file)
    }

    /// Lets the next write replace `record`, if the file has it just as kboo writes it. One that was
    /// edited is kept, and so is one with a result of its own, which going on would lose.
    pub fn continuing(self, record: &Record) -> Self {
        Self { ours: if record.notes().is_empty() { record.to_string() } else { String::new() }, ..self }
    }

    /// Leaves what was last written as it is, so that the next write adds a game.
    pub fn leave_last(&mut self) {
        self.ours.clear();
    }

    /// Whether the next write adds a game rather than replacing one.
    pub fn adds(&self) -> bool {
        self.bytes().is_ok_and(|bytes| self.find_ours(&bytes).is_none())
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Puts these games in place of those of the last write, or at the end of the file.
    /// Those that would make it too large to read go on in a new file beside it.
    pub fn write(&mut self, records: &[Record]) -> Result<()> {
        let _turn = wait_for_turn(&self.path);
        let (texts, first): (Vec<String>, _) =
            (records.iter().map(Record::to_string).collect(), self.path.clone());
        let mut rest = &texts[..];
        loop {
            let bytes = self.bytes()?;
            let line_end = encode_like(&bytes, "\n").len();
            let mut size = bytes.len() + SPARE_BYTES;
            let fits = |game: &&String| {
                size += game.len() + game.lines().count() * (line_end - 1) + line_end;
                size as u64 <= MAX_MEGABYTES << 20
            };
            let (now, later) = rest.split_at(rest.iter().take_while(fits).count());
            if !now.is_empty() {
                self.add(bytes, now.join("\n"))?;
            }
            if later.is_empty() {
                return Ok(());
            }
            let mut names = (2..).map(|number| first.with_extension(format!("{number}.ogn")));
            let path = names.find(|name| !name.exists()).expect("some number is free");
            log(format_args!("{} is full, so the games go on in {}.", self.path.display(), path.display()));
            (*self, rest) = (Self { path, ours: String::new() }, later);
        }
    }

    fn add(&mut self, mut bytes: Vec<u8>, ours: String) -> Result<()> {
        if let Some(place) = self.find_ours(&bytes) {
            let new = encode_like(&bytes, &ours);
            bytes.splice(place, new);
        } else {
            let text = decode(&bytes);
            let gap = match text.trim_end() {
                "" => "",
                // Tags without moves would run on into the next game's.
                others if others.ends_with(']') => "\n*\n\n",
                _ if text.ends_with("\n\n") => "",
                _ if text.ends_with('\n') => "\n",
                _ => "\n\n",
            };
            bytes.extend(encode_like(&bytes, &format!("{gap}{ours}")));
        }
        write_atomically(&self.path, &bytes)?;
        self.ours = ours;
        Ok(())
    }

    /// Where the games in hand stand in the file as whole games.
    fn find_ours(&self, bytes: &[u8]) -> Option<Range<usize>> {
        if self.ours.is_empty() {
            return None;
        }
        let (text, ours) = (decode(bytes), encode_like(bytes, &self.ours));
        let is_whole = |(at, _): (usize, &str)| {
            let (before, after) = (&text[..at], text[at + self.ours.len()..].trim_start());
            let begins_next = after.is_empty()
                || after.starts_with('[')
                || (after.starts_with(['{', ';']) && text[at + self.ours.len()..].starts_with('\n'));
            (before.is_empty() || before.ends_with("\n\n")) && begins_next
        };
        let in_text: Vec<bool> = text.match_indices(&self.ours).map(is_whole).collect();
        let in_bytes: Vec<usize> = (0..bytes.len()).filter(|&at| bytes[at..].starts_with(&ours)).collect();
        let start = *in_bytes.get(in_text.iter().rposition(|&is_whole| is_whole)?)?;
        (in_bytes.len() == in_text.len()).then_some(start..start + ours.len())
    }

    fn bytes(&self) -> Result<Vec<u8>> {
        if !self.path.exists() {
            Ok(Vec::new())
        } else if self.path.is_file() {
            Ok(writable(read_bytes(&self.path, MAX_MEGABYTES)?))
        } else {
            Err(Error::Input(format!(
                "{} is not a plain file, so games cannot be added to it",
                self.path.display()
            )))
        }
    }
}
