//! The files that a run reads. It keeps a digest of each, since a name can come to stand for other contents.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use kboo_arena::{Builtin, PlayerSpec, nearest_champion};
use kboo_net::Checkpoint;
use kboo_util::{Error, Result};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use crate::Config;
use crate::config::OPPONENT;
use crate::folder::names::{HISTORY_FOLDER, LATEST_FILE, latest_in};
use crate::opponent::fixed_opponent;

const INIT_FROM: &str = "run.init_from";
const TEACHER: &str = "selfplay.teacher";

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
        (TEACHER, &config.selfplay.teacher),
        ("run.tables", &config.run.tables),
        ("replay.records", &config.replay.records),
    ];
    let files = files.into_iter().filter_map(|(key, path)| Some((key, path.as_ref()?.display().to_string())));
    let opponent = config.selfplay.fixed_opponent().map(|name| (OPPONENT, name.to_owned()));
    files.chain(opponent).map(|(key, name)| Source { key, name }).collect()
}

/// Whether a setting names the network that ships, and no file.
pub fn is_champion(path: &Path) -> bool {
    path.as_os_str().eq_ignore_ascii_case("champion")
}

/// The checkpoint of `run.init_from`, if that is set. Rules without a champion get that of the preset which they change.
pub fn first_checkpoint(config: &Config) -> Result<Option<Checkpoint>> {
    named_checkpoint(config, INIT_FROM, config.run.init_from.as_deref())
}

/// What a checkpoint calls the network of `run.init_from`. It leaves out the user's folders, since checkpoints are shared.
pub fn parent_name(config: &Config) -> Option<String> {
    let path = config.run.init_from.as_deref()?;
    let inner = path
        .iter()
        .rev()
        .take(2)
        .position(|name| name == LATEST_FILE || name == HISTORY_FOLDER)
        .map_or(0, |at| at + 1);
    let names: Vec<_> = path.iter().map(OsStr::to_string_lossy).collect();
    Some(names[names.len().saturating_sub(inner + 1)..].join("/"))
}

/// The checkpoint of `selfplay.teacher`, if that is set. It must be of the run's rules.
pub fn teacher_checkpoint(config: &Config) -> Result<Option<Checkpoint>> {
    let teacher = named_checkpoint(config, TEACHER, config.selfplay.teacher.as_deref())?;
    if let Some(teacher) = &teacher {
        teacher.weights.rules().check_same(&config.rules, format_args!("`{TEACHER}`"))?;
    }
    Ok(teacher)
}

fn named_checkpoint(config: &Config, key: &str, name: Option<&Path>) -> Result<Option<Checkpoint>> {
    let load = |path: &Path| match is_champion(path) {
        true => nearest_champion(&config.rules).ok_or(format!("no champion ships for {}", config.rules)),
        false => PlayerSpec::load_checkpoint(path).map_err(|error| error.to_string()),
    };
    name.map(load).transpose().map_err(|cause| Error::Input(format!("`{key}`: {cause}")))
}

impl Source {
    /// That of `run.init_from`, if it is set.
    pub fn first_network(config: &Config) -> Option<Self> {
        sources(config).into_iter().find(Self::is_read_once)
    }

    /// The words for a change of what it holds.
    pub fn change(&self) -> String {
        format!("{}: {} has other contents than before", self.key, self.name)
    }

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
                fixed_opponent(config).ok()?.as_ref().and_then(Builtin::network)?.weights().clone(),
            ),
            TEACHER => of_network(teacher_checkpoint(config).ok()??.weights),
            INIT_FROM if let Ok(Some(checkpoint)) = first_checkpoint(config) => {
                of_network(checkpoint.weights)
            }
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
