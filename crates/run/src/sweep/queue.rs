//! The runs that a sweep has still to train, from which a watcher works out its time left.

use std::fs;
use std::path::{Path, PathBuf};

use kboo_util::read_text;

/// A file in the sweep's folder with the name of a run in each line. It is there only while the sweep trains.
pub const QUEUE_FILE: &str = ".sweep-queue";

/// That file. It is removed when this is dropped. A sweep does not need it, so a failure to write it is passed over.
pub struct Queue(PathBuf);

impl Queue {
    /// Says in a sweep's folder that these runs come after the one that is training.
    pub fn write<'a>(folder: &Path, runs: impl Iterator<Item = &'a Path>) -> Self {
        let line =
            |run: &Path| Some(format!("{}\n", run.strip_prefix(folder).ok()?.display()).replace('\\', "/"));
        let (file, text) = (folder.join(QUEUE_FILE), runs.filter_map(line).collect::<String>());
        drop(fs::create_dir_all(folder).and_then(|()| fs::write(&file, text)));
        Self(file)
    }

    /// The runs that such a file names, each as `SETTING/seed-N`.
    pub fn read(file: &Path) -> Vec<String> {
        read_text(file, 1).unwrap_or_default().lines().map(str::to_owned).collect()
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        drop(fs::remove_file(&self.0));
    }
}
