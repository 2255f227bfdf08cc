//! Locks that keep two processes from doing one job.

use std::fs::{File, TryLockError};
use std::time::Duration;

/// Others take a lock for an instant to see whether it is free, so it is tried several times.
const TRIES: usize = 10;
const PAUSE: Duration = Duration::from_millis(10);

/// A file that is locked until this value is dropped.
#[derive(Debug)]
pub struct FileLock(File);

impl FileLock {
    /// Gives `None` if somebody else holds the file. A file system that has no locks is no reason not to work.
    pub fn take(file: File) -> Option<Self> {
        for _ in 0..TRIES {
            match file.try_lock() {
                Err(TryLockError::WouldBlock) => std::thread::sleep(PAUSE),
                _ => return Some(Self(file)),
            }
        }
        None
    }

    /// The file.
    pub fn file(&self) -> &File {
        &self.0
    }
}

impl Drop for FileLock {
    fn drop(&mut self) {
        // Closing is not enough: a child that was forked meanwhile has the file open too, and would keep the lock.
        let _ = self.0.unlock();
    }
}
