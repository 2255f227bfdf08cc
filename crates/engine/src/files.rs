//! Writing files so that a crash leaves the old contents or the new, never a mixture.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::{Error, Result};

/// What a file's name ends with while it is being written.
pub const PARTIAL: &str = ".partial";

/// Replaces `path` with `bytes` by one rename, after they have reached the disk.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    // A link stays a link, and a private file private.
    let target = &path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let mut partial = target.as_os_str().to_owned();
    partial.push(PARTIAL);
    let partial = PathBuf::from(partial);
    let write = || {
        if target.exists() && !target.is_file() {
            return Err(io::Error::other("it is not a plain file"));
        }
        let mut file = File::create(&partial)?;
        if let Ok(old) = fs::metadata(target) {
            // Some file systems have no permissions to set.
            let _ = file.set_permissions(old.permissions());
        }
        file.write_all(bytes)?;
        file.sync_all()?;
        fs::rename(&partial, target)?;
        sync_folder_of(target)
    };
    write().map_err(|cause| {
        // The failed write is the error worth reporting; a leftover does no harm.
        let _ = fs::remove_file(&partial);
        Error::writing(path)(cause)
    })
}

/// Makes a rename last. Only Unix needs, or allows, a folder to be synced.
fn sync_folder_of(path: &Path) -> io::Result<()> {
    if cfg!(unix) {
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
        File::open(folder.unwrap_or(Path::new(".")))?.sync_all()?;
    }
    Ok(())
}
