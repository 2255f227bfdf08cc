//! A safetensors file that says what it is, in which version, and whether it is whole.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::str::FromStr;

use kboo_env::{Encoder, Inputs};
use kboo_rules::Rules;
use kboo_util::{Error, Result, excerpt, read_bytes};
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensorError, SafeTensors};
use xxhash_rust::xxh3::Xxh3;

use crate::Layer;

/// The `format` of a network of the built-in architecture.
pub(crate) const CHECKPOINT_FORMAT: &str = "kboo checkpoint";
/// No header that kboo writes comes near this.
const MAX_HEADER_BYTES: u64 = 16 << 20;

#[derive(Clone, Debug)]
struct Tensor {
    dtype: Dtype,
    shape: Vec<usize>,
    data: Vec<u8>,
}

/// Named tensors and text entries. The same contents always give the same bytes.
#[derive(Clone, Debug)]
pub struct TensorFile {
    entries: BTreeMap<String, String>,
    tensors: BTreeMap<String, Tensor>,
}

impl TensorFile {
    /// An empty file of a `format` in its `version`.
    pub fn new(format: &str, version: u32) -> Self {
        let mut file = Self { entries: BTreeMap::new(), tensors: BTreeMap::new() };
        file.set("format", format);
        file.set("format_version", version);
        file.set("kboo_version", env!("CARGO_PKG_VERSION"));
        file
    }

    /// The text entries of a safetensors file, without reading or checking its tensors.
    pub fn header(path: &Path) -> Option<Self> {
        let (mut file, mut length) = (path.is_file().then(|| File::open(path))?.ok()?, [0; 8]);
        file.read_exact(&mut length).ok()?;
        let mut header = Vec::new();
        file.take(u64::from_le_bytes(length).min(MAX_HEADER_BYTES)).read_to_end(&mut header).ok()?;
        let mut header: serde_json::Value = serde_json::from_slice(&header).ok()?;
        let entries = serde_json::from_value(header.get_mut("__metadata__")?.take()).ok()?;
        Some(Self { entries, tensors: BTreeMap::new() })
    }

    /// Whether it is of this format.
    pub fn is(&self, format: &str) -> bool {
        self.entries.get("format").is_some_and(|own| own == format)
    }

    /// Sets a text entry.
    pub fn set(&mut self, key: &str, value: impl ToString) {
        self.entries.insert(key.to_owned(), value.to_string());
    }

    /// Reads a text entry.
    pub fn get<T: FromStr>(&self, key: &str) -> Result<T, String> {
        let text = self.entries.get(key).ok_or_else(|| format!("its metadata has no `{key}`"))?;
        text.parse().map_err(|_| format!("its `{key}` cannot be `{}`", excerpt(text)))
    }

    /// Adds a tensor of plain bytes.
    pub fn set_bytes(&mut self, name: &str, data: Vec<u8>) {
        self.tensors.insert(name.to_owned(), Tensor { dtype: Dtype::U8, shape: vec![data.len()], data });
    }

    /// Reads a tensor as plain bytes.
    pub fn bytes(&self, name: &str) -> Result<&[u8], String> {
        Ok(&self.tensor(name)?.data)
    }

    /// Notes the game of a network, and the version of its observation.
    pub(crate) fn set_rules(&mut self, rules: &Rules) {
        self.set("rules", rules.to_toml());
        self.set("encoding", Encoder::VERSION);
    }

    /// Reads what [`TensorFile::set_rules`] noted, and refuses an observation of another version.
    pub fn rules(&self) -> Result<Rules, String> {
        let rules = Rules::from_toml(&self.get::<String>("rules")?).map_err(|error| error.to_string())?;
        match self.get("encoding")? {
            Encoder::VERSION => Ok(rules),
            other => {
                Err(format!("it has encoding {other}, and this version knows only {}", Encoder::VERSION))
            }
        }
    }

    /// Notes what a network's observation shows.
    pub(crate) fn set_inputs(&mut self, inputs: Inputs) {
        self.set("inputs", inputs.name());
    }

    /// Reads what [`TensorFile::set_inputs`] noted. A file that does not say has the plain ones.
    pub(crate) fn inputs(&self) -> Result<Inputs, String> {
        let Some(name) = self.entries.get("inputs") else { return Ok(Inputs::Plain) };
        let found = Inputs::NAMED.iter().find(|(known, _)| known == name);
        found.map(|&(_, inputs)| inputs).ok_or_else(|| format!("its `inputs` cannot be `{}`", excerpt(name)))
    }

    /// Notes the iterations of earlier training that a network's run started from, if there were any.
    pub fn set_inherited(&mut self, iterations: u64) {
        if iterations > 0 {
            self.set("inherited", iterations);
        }
    }

    /// Reads what [`TensorFile::set_inherited`] wrote.
    pub fn inherited(&self) -> u64 {
        self.get("inherited").unwrap_or(0)
    }

    /// How many tensors there are.
    pub fn tensor_count(&self) -> usize {
        self.tensors.len()
    }

    /// Whether there is a tensor of this name.
    pub fn has(&self, name: &str) -> bool {
        self.tensors.contains_key(name)
    }

    /// Adds a tensor of numbers, which must fill `shape`.
    pub fn set_floats(&mut self, name: &str, shape: &[usize], numbers: &[f32]) {
        let data = numbers.iter().flat_map(|number| number.to_le_bytes()).collect();
        self.tensors.insert(name.to_owned(), Tensor { dtype: Dtype::F32, shape: shape.to_vec(), data });
    }

    /// Adds `NAME.N.weight` and `NAME.N.bias` for each layer.
    pub fn set_layers(&mut self, name: &str, layers: &[Layer]) {
        for (at, layer) in layers.iter().enumerate() {
            self.set_floats(
                &format!("{name}.{at}.weight"),
                &[layer.inputs(), layer.outputs()],
                &layer.weight,
            );
            self.set_floats(&format!("{name}.{at}.bias"), &[layer.outputs()], &layer.bias);
        }
    }

    /// Reads the layers of a network of these `widths`.
    pub fn layers(&self, name: &str, widths: &[usize]) -> Result<Vec<Layer>, String> {
        let layer = |(at, shape): (usize, &[usize])| {
            let weight = self.floats(&format!("{name}.{at}.weight"), shape)?;
            Ok(Layer { weight, bias: self.floats(&format!("{name}.{at}.bias"), &shape[1..])? })
        };
        widths.windows(2).enumerate().map(layer).collect()
    }

    /// Reads a tensor of numbers, which must have this shape.
    pub fn floats(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>, String> {
        let tensor = self.tensor(name)?;
        if tensor.dtype != Dtype::F32 || tensor.shape != shape {
            return Err(format!("its tensor `{name}` is not F32 of shape {shape:?}"));
        }
        Ok(tensor.data.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect())
    }

    /// The shape of a tensor.
    pub fn shape(&self, name: &str) -> Result<&[usize], String> {
        Ok(&self.tensor(name)?.shape)
    }

    fn tensor(&self, name: &str) -> Result<&Tensor, String> {
        self.tensors.get(name).ok_or_else(|| format!("it has no tensor `{name}`"))
    }

    /// XXH3-64 over every entry but `checksum` and then every tensor, each in the order of names.
    fn checksum(&self) -> String {
        let mut hash = Xxh3::new();
        for (key, value) in self.entries.iter().filter(|entry| entry.0 != "checksum") {
            hash.update(format!("{key}\0{value}\0").as_bytes());
        }
        for (name, tensor) in &self.tensors {
            hash.update(format!("{name}\0").as_bytes());
            hash.update(&tensor.data);
        }
        format!("{:016x}", hash.digest())
    }

    /// The file's bytes.
    pub fn into_bytes(mut self) -> Vec<u8> {
        self.set("checksum", self.checksum());
        let views = self.tensors.iter().map(|(name, tensor)| {
            (
                name,
                TensorView::new(tensor.dtype, tensor.shape.clone(), &tensor.data)
                    .expect("shapes fit their data"),
            )
        });
        let mut bytes = safetensors::serialize(views, Some(self.entries.into_iter().collect()))
            .expect("the header is far below the format's limit");
        // The library writes the entries in hash order, which differs from run to run.
        let (length, rest) = bytes.split_first_chunk_mut().expect("a header follows its length");
        let header = &mut rest[..u64::from_le_bytes(*length) as usize];
        let mut json: serde_json::Value = serde_json::from_slice(header).expect("the header is JSON");
        json["__metadata__"].sort_all_objects();
        let sorted = json.to_string();
        header[..sorted.len()].copy_from_slice(sorted.as_bytes());
        bytes
    }

    /// Reads a file of at most `megabytes` and of this `format`, in a version up to `newest`, and turns
    /// it into a value.
    pub fn load<T>(
        path: &Path,
        megabytes: u64,
        format: &str,
        newest: u32,
        convert: impl FnOnce(Self) -> Result<T, String>,
    ) -> Result<T> {
        Self::parse(&read_bytes(path, megabytes)?, format, newest)
            .and_then(convert)
            .map_err(|cause| Error::Input(format!("cannot use {} as a {format}: {cause}", path.display())))
    }

    /// Reads what [`TensorFile::into_bytes`] wrote.
    pub fn parse(bytes: &[u8], format: &str, newest: u32) -> Result<Self, String> {
        let unreadable = |error: SafeTensorError| match error {
            SafeTensorError::HeaderTooSmall => "it is empty or cut short".to_owned(),
            _ if bytes.get(8) != Some(&b'{') => "it is not a safetensors file".to_owned(),
            SafeTensorError::InvalidHeaderLength | SafeTensorError::MetadataIncompleteBuffer => {
                "it is truncated, or has bytes added: its length is not what its header says".to_owned()
            }
            other => format!("it is corrupted ({})", excerpt(&other.to_string())),
        };
        let (_, header) = SafeTensors::read_metadata(bytes).map_err(unreadable)?;
        let entries = header.metadata().clone().unwrap_or_default().into_iter().collect();
        let mut file = Self { entries, tensors: BTreeMap::new() };
        match file.get::<String>("format") {
            Ok(found) if found == format => {}
            Ok(found) if found.starts_with("kboo ") => return Err(format!("it is a {}", excerpt(&found))),
            _ => {
                return Err(format!(
                    "it is a safetensors file, but not one that kboo wrote{}",
                    how_to_write(format)
                ));
            }
        }
        let version: u32 = file.get("format_version")?;
        if version > newest {
            let writer = excerpt(&file.get::<String>("kboo_version")?);
            return Err(format!(
                "kboo {writer} wrote it in format {version}, and this version reads up to {newest}"
            ));
        }
        for (name, view) in SafeTensors::deserialize(bytes).map_err(unreadable)?.iter() {
            let tensor =
                Tensor { dtype: view.dtype(), shape: view.shape().to_vec(), data: view.data().to_vec() };
            file.tensors.insert(name.to_owned(), tensor);
        }
        if file.entries.get("checksum") != Some(&file.checksum()) {
            let advice = how_to_write(format);
            return Err(format!(
                "it is corrupted or was edited: its checksum does not match its contents{advice}"
            ));
        }
        Ok(file)
    }
}

/// How a user makes a file of this format from weights of their own, as the end of a sentence.
fn how_to_write(format: &str) -> &'static str {
    if format == CHECKPOINT_FORMAT {
        ". To store weights of your own, use `kboo.write_checkpoint` in Python or `Checkpoint::save` in Rust"
    } else {
        ""
    }
}
