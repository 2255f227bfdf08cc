//! Files of game records: reading them, and adding games without losing what they hold.

use std::path::{Path, PathBuf};

use kboo_engine::arena::Player;
use kboo_engine::files::write_atomically;
use kboo_engine::{Error, Result};
use kboo_input::read_text;
use kboo_rules::{Record, Rules};

use crate::options::Shared;

const MAX_MEGABYTES: u64 = 32;

/// Reads one or more games. Those that name no rules have those of `--game` or of `players`.
pub fn read(path: &Path, shared: &Shared, players: &[Player]) -> Result<Vec<Record>> {
    let records = parse(path, &read_text(path, MAX_MEGABYTES)?, &shared.rules(players)?)?;
    if records.is_empty() {
        return Err(Error::Input(format!("{} holds no game", path.display())));
    }
    if let Some(asked) = shared.given_rules()?
        && let Some(at) = records.iter().position(|record| *record.rules() != asked)
    {
        let (path, number, own) = (path.display(), at + 1, records[at].rules());
        return Err(Error::Input(format!("{path}: game {number} is one of {own}, but --game is {asked}")));
    }
    Ok(records)
}

fn parse(path: &Path, text: &str, default: &Rules) -> Result<Vec<Record>> {
    Record::parse_all(text, default).map_err(|error| Error::Input(format!("{}: {error}", path.display())))
}

/// The game that `--number` names.
pub fn pick<'a>(records: &'a [Record], number: usize, path: &Path) -> Result<&'a Record> {
    number.checked_sub(1).and_then(|at| records.get(at)).ok_or_else(|| {
        Error::Input(format!("--number {number}: {} has games 1 to {}", path.display(), records.len()))
    })
}

/// A file that games are added to.
pub struct RecordFile {
    path: PathBuf,
    /// What stands at the file's end for the games in hand, and is replaced when they are next written.
    ours: String,
}

impl RecordFile {
    /// Checks, before any game is played, that `path` is new or holds records, and can be written.
    pub fn open(path: &Path, rules: &Rules) -> Result<Self> {
        let file = Self { path: path.to_owned(), ours: String::new() };
        parse(path, &file.text()?, rules).map_err(|error| {
            Error::Input(format!("games can be added only to a file of records; {error}"))
        })?;
        let existed = path.exists();
        let cannot = |cause| Error::Input(format!("cannot write {}: {cause}", path.display()));
        std::fs::File::options().create(true).append(true).open(path).map_err(cannot)?;
        if !existed {
            std::fs::remove_file(path).map_err(cannot)?;
        }
        Ok(file)
    }

    /// Lets the next write replace `record`, if the file ends with it just as kboo wrote it.
    pub fn continuing(self, record: &Record) -> Self {
        Self { ours: record.to_string(), ..self }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Puts these games at the end of the file, in place of those of the last write.
    pub fn write(&mut self, records: &[Record]) -> Result<()> {
        let (text, ours) =
            (self.text()?, records.iter().map(Record::to_string).collect::<Vec<_>>().join("\n"));
        let others = text.strip_suffix(&self.ours).unwrap_or(&text).trim_end();
        let gap = if others.is_empty() { "" } else { "\n\n" };
        write_atomically(&self.path, format!("{others}{gap}{ours}").as_bytes())?;
        self.ours = ours;
        Ok(())
    }

    fn text(&self) -> Result<String> {
        if !self.path.exists() {
            Ok(String::new())
        } else if self.path.is_file() {
            Ok(read_text(&self.path, MAX_MEGABYTES)?)
        } else {
            Err(Error::Input(format!(
                "{} is not a plain file, so games cannot be added to it",
                self.path.display()
            )))
        }
    }
}
