//! The metrics of a run as columns of numbers, read as they grow.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;
use std::time::SystemTime;

use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::Value;

const MOST_METRICS: usize = 64;
const MOST_SCALES: usize = 16;
const LONGEST_LINE: u64 = 1 << 16;
const MOST_MEGABYTES: u64 = 1024;

/// The number of a line, and its values.
pub type Entry<const N: usize> = (u32, [f32; N]);
/// The lines that have a metric.
pub type Column<const N: usize> = Vec<Entry<N>>;

/// The whole lines of a file, as far as they were read.
#[derive(Default)]
pub struct Columns {
    /// The iteration, the minutes and the simulations of each line.
    pub places: Vec<[f64; 3]>,
    /// Each metric by its name.
    pub columns: Vec<(String, Column<1>)>,
    /// The Elo and both ends of its interval, for each scale. An empty name stands for ratings that name none.
    pub ratings: Vec<(String, Column<3>)>,
    /// The lines that cannot be read.
    pub damaged: usize,
    /// The lines that are left out because their iteration is not later than that of the line before.
    pub repeated: usize,
    read: u64,
    /// The file's length and time when it was last read. Another time with the same length means that it was overwritten.
    seen: Option<(u64, SystemTime)>,
    /// Shows whether the file is still the same: a resumed run takes lines back.
    last_line: Vec<u8>,
    /// The place and the text of the first damaged line, which show whether it has been mended.
    first_damaged: Option<(u64, Vec<u8>)>,
}

impl Columns {
    /// Reads what has been added to the file, or all of it again if it has been cut short or overwritten.
    pub fn catch_up(&mut self, path: &Path) -> io::Result<()> {
        let mut file = File::open(path)?;
        let (length, time) = file.metadata().and_then(|file| Ok((file.len(), file.modified()?)))?;
        if length > MOST_MEGABYTES << 20 {
            return Err(io::Error::other(format!("they have more than {MOST_MEGABYTES} MB")));
        }
        let mut holds = |at: u64, line: &[u8]| {
            let mut found = vec![0; line.len()];
            file.seek(SeekFrom::Start(at)).and_then(|_| file.read_exact(&mut found)).is_ok() && found == line
        };
        let is_same = self.seen.is_none_or(|seen| seen.0 != length || seen.1 == time)
            && self.first_damaged.as_ref().is_none_or(|(at, line)| holds(*at, line))
            && holds(self.read - self.last_line.len() as u64, &self.last_line);
        if !is_same {
            *self = Self::default();
            file.rewind()?;
        }
        self.seen = Some((length, time));
        let (mut file, mut line) = (BufReader::with_capacity(1 << 18, file), Vec::new());
        loop {
            line.clear();
            let length = file.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line)? as u64;
            if !line.ends_with(b"\n") && length < LONGEST_LINE {
                return Ok(());
            }
            let text = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).trim_ascii();
            if !text.is_empty() && self.add(text).is_none() {
                self.damaged += 1;
                self.first_damaged.get_or_insert_with(|| (self.read, line.clone()));
            }
            self.read += length;
            std::mem::swap(&mut self.last_line, &mut line);
        }
    }

    fn add(&mut self, line: &[u8]) -> Option<()> {
        let mut reader = serde_json::Deserializer::from_slice(line);
        let (numbers, scale) = reader.deserialize_map(Numbers).ok().filter(|_| reader.end().is_ok())?;
        let number = |name| numbers.iter().find(|found| found.0 == name).map(|found| found.1);
        let place =
            [number("iteration")?, number("seconds")? / 60.0, number("simulations").unwrap_or_default()];
        if self.places.last().is_some_and(|last| place[0] <= last[0]) {
            self.repeated += 1;
            return Some(());
        }
        let line = self.places.len() as u32;
        if let Some(elo) = number("elo") {
            let error = number("elo_error").unwrap_or_default();
            let rating =
                [elo, number("elo_low").unwrap_or(elo - error), number("elo_high").unwrap_or(elo + error)];
            let rating = (line, rating.map(|value| value as f32));
            match self.ratings.iter().position(|known| known.0 == scale) {
                Some(at) => self.ratings[at].1.push(rating),
                None if self.ratings.len() < MOST_SCALES => self.ratings.push((scale, vec![rating])),
                None => {}
            }
        }
        let mut at = 0;
        for &(name, value) in &numbers {
            // Lines list their metrics in the same order, so the search starts after the last one.
            match (at..self.columns.len()).chain(0..at).find(|&at| self.columns[at].0 == name) {
                Some(found) => at = found,
                None if self.columns.len() < MOST_METRICS => {
                    at = self.columns.len();
                    self.columns.push((name.to_owned(), Vec::new()));
                }
                None => continue,
            }
            self.columns[at].1.push((line, [value as f32]));
        }
        self.places.push(place);
        Some(())
    }
}

/// Reads the entries of an object that are numbers, without copying their names, and its `elo_scale`.
struct Numbers;

impl<'a> Visitor<'a> for Numbers {
    type Value = (Vec<(&'a str, f64)>, String);

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut entries: A) -> Result<Self::Value, A::Error> {
        let mut numbers = Vec::with_capacity(MOST_METRICS / 2);
        let mut scale = String::new();
        while let Some((name, value)) = entries.next_entry::<&str, Value>()? {
            numbers.extend(value.as_f64().map(|number| (name, number)));
            if let ("elo_scale", Value::String(text)) = (name, value) {
                scale = text;
            }
        }
        Ok((numbers, scale))
    }
}
