//! Writing files so that a crash leaves the old contents or the new, never a mixture.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use tempfile::NamedTempFile;
use xxhash_rust::xxh3::xxh3_64;

use crate::{Error, Result};

/// A file that is being written has a name with this start, some random letters, and this end.
const PARTIAL: (&str, &str) = (".kboo-", ".partial");

/// Whether a file of this name is what a killed [`write_atomically`] left behind.
pub fn is_partial(name: &str) -> bool {
    name.starts_with(PARTIAL.0) && name.ends_with(PARTIAL.1)
}

/// The system's answers that mean "this file system cannot sync", as network shares give them.
#[cfg(unix)]
const CANNOT_SYNC: &[i32] = &[libc::EINVAL, libc::ENOTSUP, libc::EOPNOTSUPP, libc::ENOSYS];
/// `ERROR_INVALID_FUNCTION` and `ERROR_NOT_SUPPORTED`.
#[cfg(not(unix))]
const CANNOT_SYNC: &[i32] = &[1, 50];

/// Waits until what was written to a file has reached the disk, where the file system can tell.
pub fn sync(file: &File) -> io::Result<()> {
    match file.sync_all() {
        Err(cause) if cause.raw_os_error().is_some_and(|code| CANNOT_SYNC.contains(&code)) => Ok(()),
        synced => synced,
    }
}

/// Makes a rename in `folder` outlast a power cut. Windows, and some shares, do not let a folder be opened for that.
fn sync_folder(folder: &Path) -> io::Result<()> {
    File::open(folder).map_or(Ok(()), |folder| sync(&folder))
}

/// Renames or removes a file. Windows refuses that while another program has it open, as the browser app or a virus
/// scanner does for a moment, so there it is tried for ten seconds.
pub fn patiently(change: impl Fn() -> io::Result<()>) -> io::Result<()> {
    // These are `ERROR_ACCESS_DENIED` and `ERROR_SHARING_VIOLATION`.
    let is_in_use = |cause: &io::Error| cfg!(windows) && matches!(cause.raw_os_error(), Some(5 | 32));
    for _ in 0..500 {
        match change() {
            Err(cause) if is_in_use(&cause) => std::thread::sleep(Duration::from_millis(20)),
            changed => return changed,
        }
    }
    change()
}

/// The file that `path` stands for, also where it is a link to one that does not exist yet.
pub fn link_target(path: &Path) -> PathBuf {
    let dangling = |_| fs::read_link(path).map(|target| path.with_file_name(target));
    path.canonicalize().or_else(dangling).unwrap_or_else(|_| path.to_owned())
}

/// `a.LABEL1.b`, `a.LABEL2.b` and so on for `a.b`, from the number `first`.
fn numbered_names<'a>(path: &'a Path, label: &'a str, first: usize) -> impl Iterator<Item = PathBuf> + 'a {
    let name = move |number| path.with_extension(format!("{label}{number}"));
    (first..).map(name).map(|name| name.with_added_extension(path.extension().unwrap_or_default()))
}

/// Moves somebody else's file out of the way of one that kboo must write. `a.b` becomes `a.kept-1.b`,
/// or takes the next free number. Gives a sentence that tells the user so.
pub fn set_aside(path: &Path) -> Result<String> {
    let kept = numbered_names(path, "kept-", 1).find(|name| name.symlink_metadata().is_err());
    let kept = kept.expect("some number is free");
    patiently(|| fs::rename(path, &kept)).map_err(Error::writing(path))?;
    Ok(format!("{} was not as kboo wrote it, so it is kept as {}.", path.display(), kept.display()))
}

/// Replaces `path` with `bytes` by one rename, after they have reached the disk.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    // A link stays a link, and a private file private.
    let target = &link_target(path);
    let write = || {
        if target.exists() && !target.is_file() {
            return Err(io::Error::other("it is not a plain file"));
        }
        let mut partial = write_partial(target, bytes)?.into_temp_path();
        patiently(|| fs::rename(&partial, target))?;
        partial.disable_cleanup(true);
        sync_folder(folder_of(target))
    };
    write().map_err(Error::writing(path))
}

/// Writes a file as [`write_atomically`] does, but replaces none that holds anything. Gives `false` if one is there.
pub fn write_new(path: &Path, bytes: &[u8]) -> Result<bool> {
    let target = &link_target(path);
    let write = || {
        let partial = write_partial(target, bytes)?;
        let is_empty = fs::metadata(target).is_ok_and(|found| found.is_file() && found.len() == 0);
        match if is_empty { partial.persist(target) } else { partial.persist_noclobber(target) } {
            Err(refusal) if refusal.error.kind() == io::ErrorKind::AlreadyExists => Ok(false),
            Err(refusal) => Err(refusal.error),
            Ok(_) => sync_folder(folder_of(target)).map(|()| true),
        }
    };
    write().map_err(Error::writing(path))
}

/// Writes the result of long work with [`write_new`], and gives its path. If `a.b` has been taken
/// meanwhile, that is `a.2.b`, or has the next free number.
pub fn write_beside(path: &Path, bytes: &[u8]) -> Result<PathBuf> {
    let mut names = std::iter::once(path.to_owned()).chain(numbered_names(path, "", 2));
    let write =
        |name: PathBuf| write_new(&name, bytes).map(|is_written| is_written.then_some(name)).transpose();
    names.find_map(write).expect("some number is free")
}

fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Puts `bytes` on the disk, in a file that can take the place of `target`.
fn write_partial(target: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let mut partial = tempfile::Builder::new()
        .prefix(PARTIAL.0)
        .suffix(PARTIAL.1)
        .make_in(folder_of(target), |path| File::create_new(path))?;
    let file = partial.as_file_mut();
    if let Ok(old) = fs::metadata(target) {
        // Some file systems have no permissions to set.
        let _ = file.set_permissions(old.permissions());
    }
    file.write_all(bytes)?;
    sync(file)?;
    Ok(partial)
}

/// Writes files that users may edit, such as reports. It keeps a list of their checksums beside them, so that
/// it later replaces only what it wrote, and [sets aside](set_aside) anything else.
pub struct OwnFiles {
    list: PathBuf,
    checksums: String,
    /// A sentence for each file that was set aside.
    pub notices: Vec<String>,
}

impl OwnFiles {
    /// For the files in `folder`, whose list has this name.
    pub fn open(folder: &Path, list: &str) -> Self {
        let list = folder.join(list);
        Self { checksums: fs::read_to_string(&list).unwrap_or_default(), list, notices: Vec::new() }
    }

    /// Writes the file of this name.
    pub fn write(&mut self, name: &str, bytes: &[u8]) -> Result<()> {
        let (path, entry) =
            (self.list.with_file_name(name), |bytes| format!("{:016x} {name}\n", xxh3_64(bytes)));
        let found = path.is_file().then(|| fs::read(&path).unwrap_or_default());
        if found.as_deref().is_some_and(|found| !self.checksums.contains(&entry(found))) {
            self.notices.push(set_aside(&path)?);
        }
        if !self.checksums.contains(&entry(bytes)) {
            self.checksums += &entry(bytes);
            write_atomically(&self.list, self.checksums.as_bytes())?;
        }
        write_atomically(&path, bytes)
    }
}
