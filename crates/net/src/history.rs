//! Where a run folder keeps its networks, so that a folder can stand for a checkpoint.

use std::path::{Path, PathBuf};

/// The newest network.
pub const LATEST_FILE: &str = "latest.safetensors";
/// The earlier networks.
pub const HISTORY_FOLDER: &str = "history";

/// The name of an iteration's network or state.
pub fn numbered_name(iteration: u64) -> String {
    format!("{iteration:06}.safetensors")
}

/// Where the run in `folder` keeps the network of an iteration.
pub fn history_file(folder: &Path, iteration: u64) -> PathBuf {
    folder.join(HISTORY_FOLDER).join(numbered_name(iteration))
}

/// The files of a folder that are named by an iteration, in rising order.
pub fn numbered(folder: &Path) -> Vec<(u64, PathBuf)> {
    let number = |path: &Path| {
        let name = path.file_name()?.to_str()?;
        name.strip_suffix(".safetensors")?.parse().ok().filter(|&number| numbered_name(number) == name)
    };
    let paths = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut files: Vec<(u64, PathBuf)> = paths.filter_map(|path| Some((number(&path)?, path))).collect();
    files.sort();
    files
}

/// The newest network of a run folder. Any other path is given back as it is.
pub fn latest_in(path: &Path) -> PathBuf {
    if path.is_dir() { path.join(LATEST_FILE) } else { path.to_owned() }
}
