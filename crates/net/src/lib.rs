//! Networks as they are stored and played. Training them is the business of `kboo-train`.
//!
//! This crate is internal to `kboo`: only what that crate exports is kept stable.

mod architecture;
mod checkpoint;
mod evaluator;
mod heads;
pub mod history;
mod kernel;
mod model_file;
mod onnx;
mod origin;
mod probe;
mod tensor_file;
mod transfer;
mod weights;

pub use architecture::{Architecture, MAX_BLOCKS, MAX_HIDDEN_LAYERS, MAX_WEIGHTS, MAX_WIDTH};
pub use checkpoint::Checkpoint;
pub use evaluator::{Network, NetworkEvaluator};
pub use heads::Head;
pub use kernel::lanes::Simd;
pub use model_file::ModelFile;
pub use onnx::{OnnxOutputs, export_onnx};
pub use origin::Origin;
pub use probe::probe_states;
pub use tensor_file::TensorFile;
pub use weights::{Layer, Weights};
