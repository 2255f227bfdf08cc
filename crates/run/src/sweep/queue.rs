//! What a sweep has still to do, from which a watcher tells its stage and works out its time left.

use std::fs;
use std::path::{Path, PathBuf};

use kboo_util::read_text;

/// A file in the sweep's folder with the name of a run to come in each line, or else the word that the tournament is on.
/// An interrupted sweep can leave it behind, so it counts only while one of the runs is held.
pub const QUEUE_FILE: &str = ".sweep-queue";
const TOURNAMENT: &str = "tournament\n";

/// That file. It is removed when this is dropped. A sweep does not need it, so a failure to write it is passed over.
pub struct Queue(PathBuf);

/// What that file says.
#[derive(Debug, PartialEq)]
pub enum Stage {
    /// A run is training, and these come after it, each as `SETTING/seed-N`.
    Training(Vec<String>),
    /// The runs are playing each other.
    Tournament,
}

impl Queue {
    /// Says in a sweep's folder that these runs come after the one that is training.
    pub fn training<'a>(folder: &Path, runs: impl Iterator<Item = &'a Path>) -> Self {
        let line =
            |run: &Path| Some(format!("{}\n", run.strip_prefix(folder).ok()?.display()).replace('\\', "/"));
        Self::write(folder, &runs.filter_map(line).collect::<String>())
    }

    /// Says there that the tournament is on.
    pub fn tournament(folder: &Path) -> Self {
        Self::write(folder, TOURNAMENT)
    }

    fn write(folder: &Path, text: &str) -> Self {
        let file = folder.join(QUEUE_FILE);
        drop(fs::create_dir_all(folder).and_then(|()| fs::write(&file, text)));
        Self(file)
    }

    /// What such a file says.
    pub fn read(file: &Path) -> Stage {
        match read_text(file, 1).unwrap_or_default().as_str() {
            TOURNAMENT => Stage::Tournament,
            runs => Stage::Training(runs.lines().map(str::to_owned).collect()),
        }
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        drop(fs::remove_file(&self.0));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_run_is_not_taken_for_the_tournament() {
        let folder = tempfile::tempdir().unwrap();
        let (folder, file) = (folder.path(), folder.path().join(QUEUE_FILE));
        let stage = |_queue: Queue| Queue::read(&file);
        let next = folder.join("a=1/seed-2");
        let one_more = stage(Queue::training(folder, [&*next].into_iter()));
        assert_eq!(one_more, Stage::Training(vec!["a=1/seed-2".to_owned()]));
        assert_eq!(stage(Queue::training(folder, [].into_iter())), Stage::Training(Vec::new()));
        assert_eq!(stage(Queue::tournament(folder)), Stage::Tournament);
        assert!(!file.exists());
    }
}
