//! The file in which a search keeps what it knows, so that another can go on from there.
//!
//! It has a name, a version and the length of the rules; the rules as TOML; the positions searched; a key and a
//! packed entry for each position; and a checksum of all that. Numbers are little-endian.

use std::cell::RefCell;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use kboo_rules::Rules;
use kboo_util::files::{link_target, write_atomically, write_beside};
use kboo_util::{Error, FileLock, Result, read_bytes};
use same_file::Handle;
use xxhash_rust::xxh3::xxh3_64;

use super::transpositions::{Entry, TranspositionTable};

const MAGIC: &[u8; 16] = b"kboo solve state";
const VERSION: u32 = 1;
/// An entry that took less work is not worth its bytes.
const LEAST_WORK: f32 = 16.0;
const MOST_MEGABYTES: u64 = 1 << 20;

/// A state file that one solver alone writes.
pub(super) struct StateFile {
    path: RefCell<PathBuf>,
    /// How the last save went.
    saved: RefCell<Result<()>>,
    /// Each save replaces the file, so the lock is on an empty one beside it.
    lock_path: PathBuf,
    _lock: FileLock,
}

impl StateFile {
    /// Refuses a file that another solver has.
    pub fn take(path: &Path) -> Result<Self> {
        let target = link_target(path);
        let lock_path =
            target.with_file_name(format!(".{}.kboo-lock", target.file_name().unwrap_or_default().display()));
        loop {
            let file =
                File::options().create(true).append(true).open(&lock_path).map_err(Error::writing(path))?;
            let busy = || Error::Input(format!("another solver is at work on {}", path.display()));
            let lock = FileLock::take(file).ok_or_else(busy)?;
            let held = lock.file().try_clone().and_then(Handle::from_file).map_err(Error::writing(path))?;
            // The last solver may have removed this lock's file while we waited for it.
            if Handle::from_path(&lock_path).is_ok_and(|found| found == held) {
                return Ok(Self {
                    path: path.to_owned().into(),
                    saved: Ok(()).into(),
                    lock_path,
                    _lock: lock,
                });
            }
        }
    }

    /// Where the state was last saved, or why that failed.
    pub fn saved(&self) -> Result<PathBuf> {
        self.saved.borrow().clone().map(|()| self.path.borrow().clone())
    }

    /// Replaces the state. If somebody else's file has taken its name, it goes on beside that.
    pub fn save(&self, rules: &Rules, known: &TranspositionTable, nodes: u64, most_bytes: usize) {
        let (bytes, path) = (to_bytes(rules, known, nodes, most_bytes), &mut *self.path.borrow_mut());
        let mut start = [0; MAGIC.len()];
        let is_state =
            File::open(&path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == *MAGIC;
        *self.saved.borrow_mut() = match is_state {
            true => write_atomically(path, &bytes),
            false => write_beside(path, &bytes).map(|written| *path = written),
        };
    }
}

impl Drop for StateFile {
    fn drop(&mut self) {
        // A lock's file that stays does no harm.
        let _ = std::fs::remove_file(&self.lock_path);
    }
}

/// As many entries as fit `most_bytes`, those first that took the most work.
fn to_bytes(rules: &Rules, known: &TranspositionTable, nodes: u64, most_bytes: usize) -> Vec<u8> {
    let worth = |least: f32| known.packed().filter(move |&[_, data]| Entry::unpack(data).work >= least);
    let mut least = LEAST_WORK;
    while worth(least).count() * TranspositionTable::ENTRY_BYTES > most_bytes {
        least *= 2.0;
    }
    let text = rules.to_toml();
    let numbers = [VERSION, text.len() as u32].map(u32::to_le_bytes);
    let mut bytes = [MAGIC, numbers.as_flattened(), text.as_bytes(), &nodes.to_le_bytes()].concat();
    bytes.extend(worth(least).flatten().flat_map(u64::to_le_bytes));
    bytes.extend(xxh3_64(&bytes).to_le_bytes());
    bytes
}

/// Gives the positions searched so far, and the entries in a table that `table_for` makes for that number.
pub(super) fn load(
    path: &Path,
    rules: &Rules,
    table_for: impl Fn(u64) -> TranspositionTable,
) -> Result<(u64, TranspositionTable)> {
    let bytes = read_bytes(path, MOST_MEGABYTES)?;
    let unusable = |cause: &str| {
        Error::Input(format!("cannot go on from {}: {cause}; it is left as it is", path.display()))
    };
    let damaged = || unusable("it is damaged");
    let rest = bytes.strip_prefix(MAGIC).ok_or_else(|| unusable("`kboo solve --state` did not write it"))?;
    let (version, rest) = rest.split_first_chunk().ok_or_else(damaged)?;
    if u32::from_le_bytes(*version) != VERSION {
        let version = u32::from_le_bytes(*version);
        return Err(unusable(&format!("it has format {version}, and this version reads format {VERSION}")));
    }
    let parts = || {
        let (rest, checksum) = rest.split_last_chunk()?;
        (xxh3_64(&bytes[..bytes.len() - checksum.len()]).to_le_bytes() == *checksum).then_some(())?;
        let (length, rest) = rest.split_first_chunk()?;
        let (text, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
        Some((Rules::from_toml(str::from_utf8(text).ok()?).ok()?, rest.split_first_chunk()?))
    };
    let (own, (nodes, entries)) = parts().ok_or_else(damaged)?;
    own.check_same(rules, path.display())?;
    let (nodes, words) = (u64::from_le_bytes(*nodes), entries.as_chunks().0);
    let known = table_for(nodes);
    for [key, data] in words.as_chunks().0 {
        known.put_packed(u64::from_le_bytes(*key), u64::from_le_bytes(*data));
    }
    Ok((nodes, known))
}
