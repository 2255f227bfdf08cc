//! The files that a run reads. It keeps a digest of each, since a name can come to stand for other contents.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use kboo_arena::{PlayerSpec, nearest_champion};
use kboo_net::Checkpoint;
use kboo_net::run_files::latest_in;
use kboo_run::Config;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use crate::init_from::is_champion;
use crate::opponent::fixed_opponent;

const INIT_FROM: &str = "run.init_from";
const OPPONENT: &str = "selfplay.opponent";

/// The digest of what a run has read, for each key that names something.
pub type Digests = BTreeMap<String, String>;

/// A setting that names a file or a shipped network.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Source {
    /// The whole dotted key.
    pub key: &'static str,
    /// Its value.
    pub name: String,
}

/// The sources of a run with these settings.
pub fn sources(config: &Config) -> Vec<Source> {
    let files = [
        (INIT_FROM, &config.run.init_from),
        ("run.tables", &config.run.tables),
        ("replay.records", &config.replay.records),
    ];
    let files = files.into_iter().filter_map(|(key, path)| Some((key, path.as_ref()?.display().to_string())));
    let opponent = config.selfplay.fixed_opponent().map(|name| (OPPONENT, name.to_owned()));
    files.chain(opponent).map(|(key, name)| Source { key, name }).collect()
}

impl Source {
    /// Whether only a run's first start reads it.
    pub fn is_read_once(&self) -> bool {
        self.key == INIT_FROM
    }

    /// The digest of what it holds now, if it can be read.
    pub fn digest(&self, config: &Config) -> Option<String> {
        let (path, of_network) =
            (Path::new(&self.name), |weights| xxh3_64(&Checkpoint::new(weights, 0).to_bytes()));
        let digest = match self.key {
            OPPONENT => of_network(
                fixed_opponent(config).ok()?.as_ref().and_then(PlayerSpec::network)?.weights().clone(),
            ),
            INIT_FROM if is_champion(path) => of_network(nearest_champion(&config.rules)?.weights),
            _ => of_file(&latest_in(path))?,
        };
        Some(format!("{digest:016x}"))
    }
}

fn of_file(path: &Path) -> Option<u64> {
    let (mut file, mut hasher) = (BufReader::with_capacity(1 << 20, File::open(path).ok()?), Xxh3::new());
    while let bytes @ [_, ..] = file.fill_buf().ok()? {
        let read = bytes.len();
        hasher.update(bytes);
        file.consume(read);
    }
    Some(hasher.digest())
}
