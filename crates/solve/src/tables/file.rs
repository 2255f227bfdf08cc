//! The table file: a header, then each level with its checksum.
//!
//! A level counts once the header says so, which is written after the level has reached the disk.
//! Whatever a killed build left behind the last level is ignored, and later written over.

use std::collections::BTreeMap;
use std::fs::{File, TryLockError};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use kboo_rules::Rules;
use kboo_util::files::{sync, write_new};
use kboo_util::{Error, Result};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::memory::free_memory;
use crate::tables::Tables;
use crate::tables::level::{Entries, Kind, Level};
use crate::tables::moves::Watch;
use crate::tables::ranking::ways;
use crate::tables::room::{ENTRY_BYTES, check_room, size};

const MAGIC: &[u8; 12] = b"kboo tables\n";
/// A file of exact values has the first version, and one that holds bounds the second.
const VERSIONS: [u32; 2] = [1, 2];
/// Where the header has its count of levels, and after it the same with every bit flipped.
const COUNT_AT: usize = 16;
const RULES_CHECKSUM_AT: usize = 24;
/// The rules as TOML, and spaces to the end of the header.
const RULES_AT: usize = 32;
const HEADER_BYTES: usize = 1024;
const CHECKSUM_BYTES: u64 = 8;
/// Before a level of more bytes is read, the free memory is checked.
const LARGE_LEVEL: u64 = 1 << 22;

impl Tables {
    /// Reads a table file into memory, and checks every byte of it. What happens to the file afterwards
    /// does not matter. Tables that a process opens several times share their memory.
    ///
    /// # Errors
    /// [`Error::Input`] if the file is missing, damaged, of another kind, or too large for the free memory.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let file = File::open(path).map_err(|cause| unusable(path, &cause.to_string()))?;
        Ok(read(&file).map_err(|cause| unusable(path, &cause))?.0)
    }
}

/// A table file that this process alone may add to.
pub struct TableFile {
    path: PathBuf,
    file: File,
    tables: Tables,
    /// Where the last level ends.
    end: u64,
    /// The checksum of the header's rules.
    salt: u64,
}

impl TableFile {
    /// Starts the file, or goes on with the one that is there, if there is room for `seeds`.
    ///
    /// # Errors
    /// If the rules have no tables, these would not fit the memory or the disk, or the file cannot be used.
    pub fn open(path: &Path, rules: &Rules, seeds: usize) -> Result<Self> {
        Tables::new(rules)?;
        if !path.exists() {
            check_room(rules, seeds, Some((path, 0)))?;
            path.parent().map_or(Ok(()), std::fs::create_dir_all).map_err(Error::writing(path))?;
            write_new(path, &header(rules))?;
        } else if path.is_dir() {
            return Err(unusable(path, "it is a folder"));
        }
        let file = File::options().read(true).write(true).open(path).map_err(Error::writing(path))?;
        // Elsewhere a lock would also shut out those who only read.
        if cfg!(unix) && matches!(file.try_lock(), Err(TryLockError::WouldBlock)) {
            return Err(Error::Input(format!("another process is building {}", path.display())));
        }
        let (mut tables, end, salt) =
            read(&file).map_err(|cause| unusable(path, &format!("{cause}; it is left as it is")))?;
        tables.check_rules(rules, &format!("in {}", path.display()))?;
        tables.rules = rules.clone();
        if tables.next_seeds() <= seeds {
            check_room(rules, seeds, Some((path, end)))?;
        }
        Ok(Self { path: path.to_owned(), file, tables, end, salt })
    }

    /// What it holds so far.
    pub fn tables(&self) -> &Tables {
        &self.tables
    }

    /// Adds the boards with one seed more, on the current thread pool.
    /// Gives `false`, and adds nothing, if `watch` said to stop.
    ///
    /// # Errors
    /// Those of [`Tables::grow`], and [`Error::Write`].
    pub fn grow(&mut self, watch: Watch) -> Result<bool> {
        let Some(level) = self.tables.next_level(watch)? else { return Ok(false) };
        self.append(&level).map_err(Error::writing(&self.path))?;
        self.tables.levels.push(level);
        Ok(true)
    }

    fn append(&mut self, level: &Level) -> io::Result<()> {
        let (seeds, bytes) = (self.tables.next_seeds(), level.bytes());
        self.check_unchanged()?;
        self.file.seek(SeekFrom::Start(self.end))?;
        self.file.write_all(bytes)?;
        self.file.write_all(&checksum(bytes, level.kind, self.salt))?;
        sync(&self.file)?;
        self.file.seek(SeekFrom::Start(MAGIC.len() as u64))?;
        self.file.write_all(version_and_count(level.kind, seeds as u32 + 1).as_flattened())?;
        sync(&self.file)?;
        self.end += bytes.len() as u64 + CHECKSUM_BYTES;
        Ok(())
    }

    /// Fails if something else has been put in the place of the file, or copied over it.
    fn check_unchanged(&self) -> io::Result<()> {
        let header = read_header(&File::open(&self.path)?)?;
        let is_same = same_file::Handle::from_path(&self.path)?
            == same_file::Handle::from_file(self.file.try_clone()?)?
            && parse_header(&header).is_ok_and(|(_, levels)| levels == self.tables.next_seeds())
            && xxh3_64(&header[RULES_AT..]) == self.salt;
        if is_same {
            Ok(())
        } else {
            Err(io::Error::other("it was replaced during the build, and is left as it is"))
        }
    }
}

fn header(rules: &Rules) -> Vec<u8> {
    let text = format!("{:1$}", rules.to_toml(), HEADER_BYTES - RULES_AT).into_bytes();
    let numbers = version_and_count(Kind::Exact, 0);
    [MAGIC.as_slice(), numbers.as_flattened(), &xxh3_64(&text).to_le_bytes(), &text].concat()
}

/// What the header says of so many levels, whose last is of this kind.
fn version_and_count(last: Kind, levels: u32) -> [[u8; 4]; 3] {
    [VERSIONS[last as usize], levels, !levels].map(u32::to_le_bytes)
}

/// The salt ties a level to its rules, and tells its kind.
fn checksum(level: &[u8], kind: Kind, salt: u64) -> [u8; 8] {
    xxh3_64_with_seed(level, if kind == Kind::Exact { salt } else { !salt }).to_le_bytes()
}

fn unusable(path: &Path, cause: &str) -> Error {
    Error::Input(format!("cannot use {} as endgame tables: {cause}", path.display()))
}

fn read_header(file: &File) -> io::Result<Vec<u8>> {
    let mut header = Vec::new();
    file.take(HEADER_BYTES as u64).read_to_end(&mut header).map(|_| header)
}

/// The tables of a file, where they end in it, and the salt of their checksums.
fn read(mut file: &File) -> Result<(Tables, u64, u64), String> {
    let failed = |cause: io::Error| cause.to_string();
    let header = read_header(file).map_err(failed)?;
    let (rules, levels) = parse_header(&header)?;
    let salt = xxh3_64(&header[RULES_AT..]);
    let mut tables = Tables::new(&rules).map_err(|error| error.to_string())?;
    let (length, mut end) = (file.metadata().map_err(failed)?.len(), HEADER_BYTES as u64);
    for seeds in 0..levels {
        let bytes = (ENTRY_BYTES * ways(seeds, rules.hole_count())) as u64;
        if length.saturating_sub(end + CHECKSUM_BYTES) < bytes {
            return Err(format!("it is truncated among the boards of {seeds} seeds"));
        }
        let mut stored = [0; 8];
        file.seek(SeekFrom::Start(end + bytes)).and_then(|_| file.read_exact(&mut stored)).map_err(failed)?;
        let entries = match held(stored).filter(|held| size_of_val(&held[..]) as u64 == bytes) {
            Some(entries) => entries,
            None => read_level(file, end, bytes, seeds)?,
        };
        let level: &[u8] = bytemuck::cast_slice(&entries);
        // Bounds are never followed by exact values.
        let mut kinds = [Kind::Exact, Kind::Bounds].into_iter().skip(tables.has_bounds().into());
        let Some(kind) = kinds.find(|&kind| checksum(level, kind, salt) == stored) else {
            return Err(format!("it is corrupted: the boards of {seeds} seeds do not match their checksum"));
        };
        held_levels().insert(stored, Arc::downgrade(&entries));
        tables.levels.push(Level::new(&rules, seeds, kind, entries));
        end += bytes + CHECKSUM_BYTES;
    }
    Ok((tables, end, salt))
}

/// The rules, and the count of levels.
fn parse_header(header: &[u8]) -> Result<(Rules, usize), String> {
    if !header.starts_with(MAGIC) {
        return Err("it is not a file that `kboo tables build` wrote".to_owned());
    } else if header.len() < HEADER_BYTES {
        return Err("it is truncated in its header".to_owned());
    }
    let number = |at: usize| u32::from_le_bytes(header[at..].as_chunks().0[0]);
    let (version, levels, text) = (number(MAGIC.len()), number(COUNT_AT), &header[RULES_AT..]);
    if !VERSIONS.contains(&version) {
        return Err(format!("it has format {version}, and this version reads formats 1 and 2"));
    }
    let is_whole = number(COUNT_AT + 4) == !levels
        && levels <= 256
        && header[RULES_CHECKSUM_AT..RULES_AT] == xxh3_64(text).to_le_bytes();
    if !is_whole {
        return Err("it is corrupted: its header does not match its checksum".to_owned());
    }
    let rules = Rules::from_toml(&String::from_utf8_lossy(text)).map_err(|error| error.to_string())?;
    Ok((rules, levels as usize))
}

/// The entries of one level, which has so many `bytes` from `start` on.
fn read_level(mut file: &File, start: u64, bytes: u64, seeds: usize) -> Result<Entries, String> {
    if let Some(free) = (bytes > LARGE_LEVEL).then(free_memory).flatten().filter(|&free| free < bytes as f64)
    {
        let [needed, free] = [bytes as f64, free].map(size);
        return Err(format!("its boards of {seeds} seeds need {needed} of memory, but {free} are free"));
    }
    let mut entries = vec![0u16; bytes as usize / size_of::<u16>()];
    let read = file
        .seek(SeekFrom::Start(start))
        .and_then(|_| file.read_exact(bytemuck::cast_slice_mut(&mut entries)));
    read.map(|()| Arc::new(entries)).map_err(|cause| cause.to_string())
}

/// The levels that the process has read, by their checksums. In a tournament, every player may name one file.
fn held_levels() -> MutexGuard<'static, BTreeMap<[u8; 8], Weak<Vec<u16>>>> {
    static HELD: Mutex<BTreeMap<[u8; 8], Weak<Vec<u16>>>> = Mutex::new(BTreeMap::new());
    HELD.lock().unwrap_or_else(PoisonError::into_inner)
}

fn held(checksum: [u8; 8]) -> Option<Entries> {
    held_levels().get(&checksum)?.upgrade()
}
