//! The checkpoint file: a network, with all that is needed to play it.

use std::path::Path;

use kboo_util::files::write_atomically;
use kboo_util::{Error, Result};

use crate::history::{HISTORY_FOLDER, history_file, latest_in, numbered};
use crate::onnx::is_named_onnx;
use crate::tensor_file::CHECKPOINT_FORMAT as FORMAT;
use crate::{Architecture, Head, ModelFile, Origin, TensorFile, Weights};

/// Version 2 adds `inputs`, `blocks` and `heads`, and version 3 `squared`.
const VERSION: u32 = 3;
/// The largest network fits into this.
const MAX_MEGABYTES: u64 = 256;

/// A network and how far its run had come.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Checkpoint {
    /// The network.
    pub weights: Weights,
    /// The iterations of its run that trained it.
    pub iteration: u64,
    /// The iterations of earlier training that this run started from.
    pub inherited: u64,
    /// What else is known of its run.
    pub origin: Origin,
}

impl Checkpoint {
    /// A checkpoint of these weights.
    pub fn new(weights: Weights, iteration: u64) -> Self {
        Self { weights, iteration, inherited: 0, origin: Origin::default() }
    }

    /// The same, of a run that started from a network with so many iterations of training.
    pub fn after(self, inherited: u64) -> Self {
        Self { inherited, ..self }
    }

    /// Writes the file, in such a way that a crash leaves either the old one or the new.
    ///
    /// # Errors
    /// [`Error::Write`] if that fails.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        write_atomically(path.as_ref(), &self.to_bytes())
    }

    /// The file's bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        let (rules, architecture) = (self.weights.rules(), self.weights.architecture());
        let mut file = TensorFile::new(FORMAT, VERSION);
        file.set_inputs(architecture.inputs);
        file.set("squared", architecture.squared);
        file.set("blocks", architecture.blocks);
        file.set("heads", head_names(architecture));
        file.set_rules(rules);
        file.set("shape", format!("{:?}", architecture.widths(rules)));
        file.set("iteration", self.iteration);
        file.set_inherited(self.inherited);
        self.origin.write(&mut file);
        file.set_layers("layers", self.weights.layers());
        file.into_bytes()
    }

    /// Reads what [`Checkpoint::to_bytes`] wrote.
    ///
    /// # Errors
    /// [`Error::Input`] if the bytes are damaged, of another kind, or of a later version.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        TensorFile::parse(bytes, FORMAT, VERSION).and_then(Self::from_file).map_err(Error::Input)
    }

    /// Reads a checkpoint file, or the newest network of a run folder.
    ///
    /// # Errors
    /// [`Error::Input`] if the file is missing, damaged, of another kind, or of a later version.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let file = latest_in(path.as_ref());
        TensorFile::load(&file, MAX_MEGABYTES, FORMAT, VERSION, Self::from_file).map_err(|error| {
            if file.is_file() && is_named_onnx(&file) {
                return Error::Input(format!("{error}. kboo only writes ONNX models; from Python, one can play as a `Searcher`"));
            }
            let Ok(()) = ModelFile::load(&file, |_| Ok(())) else { return error };
            Error::Input(format!(
                "{} is the checkpoint of a model that a Rust program defines, so only that program can play it; see `ModelCheckpoint`",
                file.display()
            ))
        })
    }

    /// Reads the network that a run folder kept of an iteration.
    ///
    /// # Errors
    /// Those of [`Checkpoint::load`]. If the iteration was not kept, the message names the nearest that were.
    pub fn load_iteration(folder: impl AsRef<Path>, iteration: u64) -> Result<Self> {
        let folder = folder.as_ref();
        let file = history_file(folder, iteration);
        if file.exists() {
            return Self::load(&file);
        }
        let latest = Self::load(folder)?;
        if latest.iteration == iteration {
            return Ok(latest);
        }
        let mut kept = Self::iterations(folder)?;
        kept.sort_by_key(|&kept| (kept.abs_diff(iteration), kept));
        kept.truncate(5);
        kept.sort_unstable();
        let folder = folder.display();
        Err(Error::Input(format!(
            "{folder} has no network of iteration {iteration}; the nearest kept are {kept:?}"
        )))
    }

    /// The iterations of which a run folder has a network, in rising order.
    ///
    /// # Errors
    /// Those of [`Checkpoint::load`], for the newest network.
    pub fn iterations(folder: impl AsRef<Path>) -> Result<Vec<u64>> {
        let folder = folder.as_ref();
        let mut kept: Vec<u64> = numbered(&folder.join(HISTORY_FOLDER)).iter().map(|kept| kept.0).collect();
        kept.push(Self::load(folder)?.iteration);
        kept.sort_unstable();
        kept.dedup();
        Ok(kept)
    }

    fn from_file(file: TensorFile) -> Result<Self, String> {
        let rules = file.rules()?;
        let shape: Vec<usize> = serde_json::from_str(&file.get::<String>("shape")?).unwrap_or_default();
        let architecture = architecture_of(&file, &shape)?;
        if shape != architecture.widths(&rules) {
            return Err(format!("its shape is not that of a network for {rules}"));
        }
        let weights = Weights::with_architecture(&rules, architecture, file.layers("layers", &shape)?);
        let (weights, iteration) = (weights.map_err(|error| error.to_string())?, file.get("iteration")?);
        Ok(Self { weights, iteration, inherited: file.inherited(), origin: Origin::read(&file) })
    }
}

/// The names of the heads, as a JSON list.
fn head_names(architecture: &Architecture) -> String {
    format!("{:?}", architecture.heads().map(Head::name).collect::<Vec<_>>())
}

/// The architecture of a file whose layers have these widths.
fn architecture_of(file: &TensorFile, shape: &[usize]) -> Result<Architecture, String> {
    let inner = shape.get(1..shape.len().saturating_sub(1)).unwrap_or_default();
    let version: u32 = file.get("format_version")?;
    if version == 1 {
        return Ok(Architecture::new(inner));
    }
    let (blocks, heads): (usize, String) = (file.get("blocks")?, file.get("heads")?);
    let hidden =
        inner.len().checked_sub(blocks.saturating_mul(2)).ok_or("it has too few layers for its blocks")?;
    let has = |head: Head| heads.contains(head.name());
    let architecture = Architecture {
        inputs: file.inputs()?,
        hidden: inner[..hidden].to_vec(),
        squared: version > 2 && file.get("squared")?,
        blocks,
        wdl: has(Head::Wdl),
        lead: has(Head::Lead),
        margin: has(Head::Margin),
    };
    if heads != head_names(&architecture) {
        return Err(format!("no network has the heads {}", kboo_util::excerpt(&heads)));
    }
    Ok(architecture)
}
