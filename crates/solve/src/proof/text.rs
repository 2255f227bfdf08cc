//! A proof's file: a JSON object with the claim, and then the signs of its strategies.

use std::fmt;
use std::path::Path;

use kboo_rules::{Game, Record, Rules, letters};
use kboo_util::{Error, Result, read_text};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use xxhash_rust::xxh3::Xxh3;

use super::{Proof, REMEMBER, REMEMBERED};
use crate::bounds::GameResult;

const FORMAT: &str = "kboo proof";
const VERSION: u64 = 1;
const SIGNS_PER_LINE: usize = 100;
const MOST_MEGABYTES: u64 = 16_000;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Header {
    format: String,
    version: u64,
    /// As TOML.
    rules: String,
    start: String,
    #[serde(default)]
    moves: String,
    result: GameResult,
    table_seeds: Option<u8>,
    checksum: Option<String>,
}

impl Proof {
    /// A proof of strategies as a writer leaves them.
    pub(crate) fn new(
        record: &Record,
        result: GameResult,
        table_seeds: Option<usize>,
        written: &[Vec<u8>],
    ) -> Self {
        let mut strategies = String::new();
        for line in written.iter().flat_map(|signs| signs.chunks(SIGNS_PER_LINE)) {
            for sign in line {
                strategies.extend((sign & REMEMBERED != 0).then_some(char::from(REMEMBER)));
                strategies.push((sign & !REMEMBERED).into());
            }
            strategies.push('\n');
        }
        let checksum = Some(checksum(&strategies));
        Self { record: record.clone(), result, table_seeds, checksum, strategies, first_line: 2 }
    }

    /// Reads a proof's file, without checking it.
    ///
    /// # Errors
    /// [`Error::Input`] if the file cannot be read, or its claim cannot be understood.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::of_text(read_text(path, MOST_MEGABYTES)?)
            .map_err(|cause| Error::Input(format!("cannot use {} as a proof: {cause}", path.display())))
    }

    /// The same for the text of such a file.
    ///
    /// # Errors
    /// [`Error::Input`] if its claim cannot be understood.
    pub fn parse(text: &str) -> Result<Self> {
        Self::of_text(text.to_owned())
            .map_err(|cause| Error::Input(format!("cannot use the text as a proof: {cause}")))
    }

    fn of_text(mut text: String) -> Result<Self, String> {
        let mut values = serde_json::Deserializer::from_str(&text).into_iter::<Value>();
        let header = match values.next() {
            Some(Ok(header)) if header["format"] == FORMAT => header,
            Some(Err(cause)) if text.contains(FORMAT) => {
                return Err(format!("its claim is damaged: {cause}"));
            }
            _ => return Err("it is not a file that `kboo solve --proof` wrote".to_owned()),
        };
        if header["version"] != VERSION {
            return Err(format!(
                "it has format {}, and this version reads format {VERSION}",
                header["version"]
            ));
        }
        let length = values.byte_offset();
        let Header { rules, start, moves, result, table_seeds, checksum, .. } =
            serde_json::from_value(header).map_err(|cause| format!("its claim is damaged: {cause}"))?;
        let of = |key: &'static str| move |cause| format!("`{key}`: {cause}");
        let rules = Rules::from_toml(&rules).map_err(of("rules"))?;
        let start = rules.parse_position(&start).map_err(of("start"))?;
        let moves = Game::from_position(&rules, start).play_moves(&moves).map_err(of("moves"))?;
        let record = Record::new(&rules, start, moves).map_err(of("moves"))?;
        let first_line = 1 + text.drain(..length).filter(|&letter| letter == '\n').count();
        Ok(Self {
            record,
            result,
            table_seeds: table_seeds.map(usize::from),
            checksum,
            strategies: text,
            first_line,
        })
    }

    /// Whether its signs are those that were written, as far as it has a checksum.
    pub(super) fn matches_checksum(&self) -> bool {
        self.checksum.as_ref().is_none_or(|stated| stated.eq_ignore_ascii_case(&checksum(&self.strategies)))
    }
}

/// White space does not count.
fn checksum(strategies: &str) -> String {
    let mut hasher = Xxh3::new();
    strategies.split_ascii_whitespace().for_each(|signs| hasher.update(signs.as_bytes()));
    format!("{:016x}", hasher.digest())
}

impl fmt::Display for Proof {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rules = self.record.rules();
        let header = Header {
            format: FORMAT.to_owned(),
            version: VERSION,
            rules: rules.to_toml(),
            start: rules.position_text(&self.record.start()),
            moves: letters(self.record.moves()),
            result: self.result,
            table_seeds: self.table_seeds.map(|seeds| seeds as u8),
            checksum: self.checksum.clone(),
        };
        let header = serde_json::to_string(&header).expect("a header is plain data");
        write!(f, "{header}\n{}", self.strategies.trim_start())
    }
}
