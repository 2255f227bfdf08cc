//! The lock that gives a run folder to one trainer.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};

use kboo_util::{Error, FileLock, Result};
use same_file::Handle;

use super::names::{CONFIG_FILE, LOCK_FILE};

/// Holds a run folder until it is dropped.
pub(super) struct Lock {
    folder: PathBuf,
    file: Handle,
    _held: FileLock,
}

pub(super) fn lock_file(folder: &Path) -> PathBuf {
    folder.join(LOCK_FILE)
}

fn lock(file: File, folder: &Path) -> Result<FileLock> {
    FileLock::take(file).ok_or_else(|| Error::Busy(folder.to_owned()))
}

/// Keeps trainers out of a run until the result is dropped. It gives none if the run cannot be locked.
pub fn hold_run(folder: &Path) -> Option<FileLock> {
    FileLock::take(File::open(lock_file(folder)).ok()?)
}

/// Whether a trainer holds this lock file, or `None` on a file system that has no locks.
///
/// The question takes the lock for an instant, which is why a trainer tries more than once.
pub fn is_locked(file: &Path) -> Option<bool> {
    match File::open(file).ok()?.try_lock_shared() {
        Ok(()) => Some(false),
        Err(TryLockError::WouldBlock) => Some(true),
        Err(TryLockError::Error(_)) => None,
    }
}

/// Refuses a folder that another trainer holds, and writes nothing.
pub fn check_free(folder: &Path) -> Result<()> {
    File::open(lock_file(folder)).map_or(Ok(()), |file| lock(file, folder).map(drop))
}

impl Lock {
    /// Takes a folder, which must have its `state/`.
    pub(super) fn take(folder: &Path) -> Result<Self> {
        let path = lock_file(folder);
        let file = File::options().create(true).append(true).open(&path).map_err(Error::writing(&path))?;
        let held = lock(file, folder)?;
        let file = held.file().try_clone().and_then(Handle::from_file).map_err(Error::writing(&path))?;
        Ok(Self { folder: folder.to_owned(), file, _held: held })
    }

    /// Fails if the path no longer leads to the folder that was taken, since writes would then go astray.
    pub(super) fn check_in_place(&self) -> Result<()> {
        let path = lock_file(&self.folder);
        let is_gone = match Handle::from_path(&path) {
            Ok(found) => found != self.file,
            Err(_) => !path.exists(),
        };
        if !is_gone {
            return Ok(());
        }
        Err(Error::Failed(format!(
            "{} was moved or deleted while it was in training, so the run has stopped. If it was moved, it goes on \
             from its last saved iteration with `trainer --config NEW_PLACE/{CONFIG_FILE}`",
            self.folder.display()
        )))
    }
}
