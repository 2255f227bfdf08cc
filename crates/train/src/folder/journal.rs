//! `metrics.jsonl`, the record of a run, and the curves that are drawn from it.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use kboo_net::run_files::METRICS_FILE;
use kboo_util::files::{sync, write_atomically};
use kboo_util::{Error, Result};

use super::curves::Curves;
use crate::Metrics;

/// How each line that the trainer writes begins.
const LINE_START: &[u8] = b"{\"iteration\":";

/// Takes an iteration's line as soon as that ends, ahead of its commit.
pub(crate) struct Journal {
    path: PathBuf,
    file: File,
    curves: Curves,
    /// How many iterations have a line, and the last of them.
    pub lines: u64,
    pub last: u64,
}

/// A journal as it was found.
pub(crate) struct Contents {
    folder: PathBuf,
    /// Its bytes without the lines that a killed start wrote after the last commit, if that changes them.
    mended: Option<Vec<u8>>,
    /// The first line of each committed iteration.
    pub lines: BTreeMap<u64, Metrics>,
    committed: u64,
    /// The last iteration that has a line, committed or not.
    pub reached: u64,
}

impl Journal {
    /// Reads the journal of a run whose last commit is that of iteration `committed`.
    pub fn read(folder: &Path, committed: u64) -> Result<Contents> {
        let path = folder.join(METRICS_FILE);
        let text = match fs::read(&path) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => Vec::new(),
            read => {
                read.map_err(|cause| Error::Failed(format!("cannot read {}: {cause}", path.display())))?
            }
        };
        let (mut kept, mut lines, mut reached) = (Vec::with_capacity(text.len()), BTreeMap::new(), committed);
        for line in text.split_inclusive(|&byte| byte == b'\n') {
            let json = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
            let is_torn =
                !line.ends_with(b"\n") && (line.starts_with(LINE_START) || LINE_START.starts_with(line));
            // A line without a `format` is one of the user's, which stays whatever it says.
            match serde_json::from_slice(json).ok().filter(|metrics: &Metrics| metrics.format > 0) {
                Some(metrics) if metrics.iteration > committed => {
                    reached = reached.max(metrics.iteration);
                    continue;
                }
                Some(metrics) => drop(lines.entry(metrics.iteration).or_insert(metrics)),
                None if is_torn => continue,
                None => {}
            }
            kept.extend(line);
        }
        if kept.last().is_some_and(|&last| last != b'\n') {
            kept.push(b'\n');
        }
        Ok(Contents {
            folder: folder.to_owned(),
            mended: (kept != text).then_some(kept),
            lines,
            committed,
            reached,
        })
    }

    /// Takes back the lines that were never committed, and brings the curves into step with the others.
    pub fn open(Contents { folder, mended, lines, committed, .. }: Contents) -> Result<Self> {
        let path = folder.join(METRICS_FILE);
        mended.map_or(Ok(()), |bytes| write_atomically(&path, &bytes))?;
        let last = lines.keys().next_back().copied().unwrap_or_default();
        let curves = Curves::resume(&folder, &lines, committed)?;
        Ok(Self { file: open_to_append(&path)?, path, curves, lines: lines.len() as u64, last })
    }

    pub fn append(&mut self, metrics: &Metrics) -> Result<()> {
        let line = serde_json::to_string(metrics).expect("metrics are plain data") + "\n";
        // An editor saves by replacing the file, so the one at the path is opened anew for each line.
        self.file = open_to_append(&self.path)?;
        self.file.write_all(line.as_bytes()).map_err(Error::writing(&self.path))?;
        (self.lines, self.last) = (self.lines + 1, metrics.iteration);
        self.curves.append(metrics)
    }

    /// Makes the lines so far outlast a power cut.
    pub fn sync(&self) -> Result<()> {
        sync(&self.file).map_err(Error::writing(&self.path))
    }
}

fn open_to_append(path: &Path) -> Result<File> {
    File::options().create(true).append(true).open(path).map_err(Error::writing(path))
}

/// The lines that have a rating, of the run in `folder` up to an iteration.
pub fn rated_lines(folder: &Path, iteration: u64) -> Result<Vec<Metrics>> {
    Ok(Journal::read(folder, iteration)?
        .lines
        .into_values()
        .filter(|line| line.elo_interval().is_some())
        .collect())
}
