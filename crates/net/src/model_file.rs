//! The checkpoint of a model that a user's program defines. Only that program can play it.

use std::path::Path;

use kboo_env::Encoder;
use kboo_util::Result;

use crate::TensorFile;
use crate::history::latest_in;

const FORMAT: &str = "kboo model checkpoint";
const VERSION: u32 = 1;
const MAX_MEGABYTES: u64 = 4096;

/// What can be known of such a checkpoint without the model's code.
#[derive(Debug)]
pub struct ModelFile {
    /// The encoder of its game and its inputs.
    pub encoder: Encoder,
    /// The iterations that trained it.
    pub iteration: u64,
    /// The file, with a tensor for each parameter.
    pub tensors: TensorFile,
}

impl ModelFile {
    /// A file that has no tensors yet.
    pub fn new(encoder: &Encoder, iteration: u64) -> Self {
        let mut tensors = TensorFile::new(FORMAT, VERSION);
        tensors.set_rules(encoder.rules());
        tensors.set_inputs(encoder.inputs());
        tensors.set("iteration", iteration);
        Self { encoder: encoder.clone(), iteration, tensors }
    }

    /// Reads a file, or the newest one of a run folder, and turns it into a value.
    pub fn load<T>(path: &Path, convert: impl FnOnce(Self) -> Result<T, String>) -> Result<T> {
        TensorFile::load(&latest_in(path), MAX_MEGABYTES, FORMAT, VERSION, |tensors| {
            let encoder = Encoder::with_inputs(&tensors.rules()?, tensors.inputs()?);
            convert(Self { encoder, iteration: tensors.get("iteration")?, tensors })
        })
    }
}
