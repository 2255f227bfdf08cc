//! `metrics.jsonl`, the record of a run, and the curves that are drawn from it.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use super::names::METRICS_FILE;
use kboo_util::files::{sync, write_atomically};
use kboo_util::{Error, Result};

use super::curves::Curves;
use crate::{Config, Metrics};

/// How each line that the trainer writes begins.
const LINE_START: &[u8] = b"{\"iteration\":";

/// The pace of a run is that of the lines in so many bytes at the end of its metrics.
const TAIL_BYTES: u64 = 1 << 16;

/// Takes an iteration's line as soon as that ends, ahead of its commit.
pub struct MetricsLog {
    path: PathBuf,
    file: File,
    curves: Curves,
    /// How many iterations have a line, and the last of them.
    pub(super) lines: u64,
    pub(super) last: u64,
}

/// A log as it was found.
pub struct Contents {
    folder: PathBuf,
    /// Its bytes without the lines that a killed start wrote after the last commit, if that changes them.
    mended: Option<Vec<u8>>,
    /// The first line of each committed iteration.
    pub(super) lines: BTreeMap<u64, Metrics>,
    committed: u64,
    /// The last iteration that has a line, committed or not.
    pub(super) reached: u64,
}

impl Contents {
    /// What the user should know before a run that had so many `lines` goes on with `config`.
    pub fn notices(&self, lines: u64, config: &Config) -> Vec<String> {
        let mut notices = Vec::new();
        let last_rated = self.lines.values().rfind(|line| line.elo.is_some());
        if last_rated.is_some_and(|line| line.elo_scale.is_none()) && config.rating.share > 0.0 {
            notices.push(
                "An earlier version rated this run on a scale of its own. The Elo curve goes on on another, and may jump."
                    .to_owned(),
            );
        }
        if let missing @ 1.. = lines.saturating_sub(self.lines.len() as u64) {
            notices.push(format!(
                "metrics.jsonl has lost {missing} of its {lines} lines; the curves will lack them."
            ));
        }
        notices
    }
}

impl MetricsLog {
    /// Reads the log of a run whose last commit is that of iteration `committed`.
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

    pub(super) fn append(&mut self, metrics: &Metrics) -> Result<()> {
        let line = serde_json::to_string(metrics).expect("metrics are plain data") + "\n";
        // An editor saves by replacing the file, so the one at the path is opened anew for each line.
        self.file = open_to_append(&self.path)?;
        self.file.write_all(line.as_bytes()).map_err(Error::writing(&self.path))?;
        (self.lines, self.last) = (self.lines + 1, metrics.iteration);
        self.curves.append(metrics)
    }

    /// Makes the lines so far outlast a power cut.
    pub(super) fn sync(&self) -> Result<()> {
        sync(&self.file).map_err(Error::writing(&self.path))
    }
}

fn open_to_append(path: &Path) -> Result<File> {
    File::options().create(true).append(true).open(path).map_err(Error::writing(path))
}

/// The lines that have a rating, of the run in `folder` up to an iteration.
pub fn rated_lines(folder: &Path, iteration: u64) -> Result<Vec<Metrics>> {
    Ok(MetricsLog::read(folder, iteration)?
        .lines
        .into_values()
        .filter(|line| line.elo_interval().is_some())
        .collect())
}

/// A recent line of a file of metrics, and its last one.
pub fn recent_lines(path: &Path) -> Option<[Metrics; 2]> {
    let (mut file, mut bytes) = (File::open(path).ok()?, Vec::new());
    file.seek(SeekFrom::Start(file.metadata().ok()?.len().saturating_sub(TAIL_BYTES))).ok()?;
    file.take(TAIL_BYTES).read_to_end(&mut bytes).ok()?;
    let text = String::from_utf8_lossy(&bytes);
    let whole = text.split_inclusive('\n').filter(|line| line.ends_with('\n'));
    let lines =
        whole.filter_map(|line| serde_json::from_str::<Metrics>(line.trim_start_matches('\u{feff}')).ok());
    let mut lines = lines.filter(|line| line.iteration > 0 && line.seconds > 0.0);
    let last = lines.next_back()?;
    Some([lines.next().unwrap_or_else(|| last.clone()), last])
}
