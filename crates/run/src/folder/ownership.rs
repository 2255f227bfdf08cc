//! Which files of a run folder the trainer wrote. It removes or replaces no others.
//!
//! A name is not enough, since a user may keep anything there. A file must also say in its header that
//! it is what its name stands for.

use std::fs;
use std::path::{Path, PathBuf};

use super::names::{
    CONFIG_FILE, HISTORY_FOLDER, LATEST_FILE, METRICS_FILE, STATE_FOLDER, STATE_FORMAT, is_run, numbered,
    numbered_name,
};
use kboo_net::TensorFile;
use kboo_util::files::is_partial;
use kboo_util::{Error, Result};

use super::curves;
use super::lock::lock_file;
use super::names::{GAMES_FILE, GAMES_FORMAT, STATUS_FILE, games_name};
use super::status::Status;

/// Whether this is a state or a file of games, under the name that the trainer gives it.
pub(super) fn is_state_or_games(path: &Path) -> bool {
    let Some(name) = path.file_name().and_then(|name| name.to_str()) else { return false };
    let numbers: Vec<u64> = name.split(['-', '.']).filter_map(|part| part.parse().ok()).collect();
    let format = match numbers[..] {
        [iteration] if name == numbered_name(iteration) => STATE_FORMAT,
        [first, last] if name == games_name((first, last)) => GAMES_FORMAT,
        _ => return false,
    };
    TensorFile::header(path).is_some_and(|header| header.is(format))
}

/// The iteration that a checkpoint names in its header.
pub(super) fn iteration_of(checkpoint: &Path) -> Option<u64> {
    TensorFile::header(checkpoint)?.get("iteration").ok()
}

/// Whether two safetensors files hold the same numbers, whichever version wrote their headers.
pub(super) fn have_same_weights(one: &[u8], other: &[u8]) -> bool {
    fn weights(file: &[u8]) -> Option<&[u8]> {
        let (length, rest) = file.split_first_chunk()?;
        rest.get(usize::try_from(u64::from_le_bytes(*length)).ok()?..)
    }
    weights(one).is_some() && weights(one) == weights(other)
}

/// The paths in a folder; none if it cannot be read.
pub(super) fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// Whether this is what a killed write left behind.
pub(super) fn is_leftover(path: &Path) -> bool {
    path.file_name().is_some_and(|name| is_partial(&name.to_string_lossy()))
}

pub(super) fn remove(path: &Path) -> Result<()> {
    kboo_util::files::patiently(|| fs::remove_file(path)).map_err(Error::writing(path))
}

/// Removes a run that is no longer wanted. Other files in its folder stay, and so does the folder then.
pub fn remove_run(folder: &Path) -> Result<()> {
    if !is_run(folder) {
        return Ok(());
    }
    let [states, history, curves] =
        [STATE_FOLDER, HISTORY_FOLDER, curves::FOLDER].map(|name| folder.join(name));
    let kept =
        numbered(&history).into_iter().filter(|(iteration, file)| iteration_of(file) == Some(*iteration));
    let mut files = vec![lock_file(folder)];
    files.extend([LATEST_FILE, CONFIG_FILE, METRICS_FILE, GAMES_FILE].map(|name| folder.join(name)));
    files.extend(Some(folder.join(STATUS_FILE)).filter(|file| Status::read(file).is_some()));
    files.extend(kept.map(|(_, file)| file));
    files.extend(curves::event_files(&curves).into_iter().map(|(_, file)| file));
    files.extend([folder, &states, &history].into_iter().flat_map(entries).filter(|file| is_leftover(file)));
    files.extend(entries(&states).filter(|file| is_state_or_games(file)));
    files.iter().filter(|file| file.exists()).try_for_each(|file| remove(file))?;
    for emptied in [&states, &history, &curves, folder] {
        // This fails, as it should, where something is left.
        let _ = fs::remove_dir(emptied);
    }
    Ok(())
}
