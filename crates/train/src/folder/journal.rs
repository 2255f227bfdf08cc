//! `metrics.jsonl`, the record of a run, and the curves that are drawn from it.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use kboo_engine::files::write_atomically;
use kboo_engine::{Error, Result};

use super::curves::Curves;
use crate::Metrics;

pub(super) const FILE: &str = "metrics.jsonl";

/// Takes a line for each iteration as soon as it ends, ahead of its commit.
pub(crate) struct Journal {
    path: PathBuf,
    file: File,
    curves: Curves,
}

impl Journal {
    /// Keeps the lines up to `iteration`, which are the committed ones, and draws their curves anew.
    pub fn open(folder: &Path, iteration: u64) -> Result<Self> {
        let path = folder.join(FILE);
        let text = match fs::read(&path) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => Vec::new(),
            read => {
                read.map_err(|cause| Error::Failed(format!("cannot read {}: {cause}", path.display())))?
            }
        };
        let (mut kept, mut lines) = (Vec::new(), Vec::new());
        for line in text.split(|&byte| byte == b'\n') {
            let Ok(metrics) = serde_json::from_slice::<Metrics>(line) else { continue };
            if metrics.iteration <= iteration {
                kept.extend(line.iter().chain(b"\n"));
                lines.push(metrics);
            }
        }
        if kept != text {
            write_atomically(&path, &kept)?;
        }
        let file = File::options().create(true).append(true).open(&path).map_err(Error::writing(&path))?;
        Ok(Self { curves: Curves::rebuild(folder, &lines)?, path, file })
    }

    pub fn append(&mut self, metrics: &Metrics) -> Result<()> {
        let line = serde_json::to_string(metrics).expect("metrics are plain numbers") + "\n";
        self.file.write_all(line.as_bytes()).map_err(Error::writing(&self.path))?;
        self.curves.append(metrics)
    }

    /// Makes the lines so far outlast a power cut.
    pub fn sync(&self) -> Result<()> {
        self.file.sync_data().map_err(Error::writing(&self.path))
    }
}
