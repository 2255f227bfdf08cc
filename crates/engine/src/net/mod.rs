//! The network as it is stored and played. Training it is the business of `kboo-train`.

mod cache;
mod checkpoint;
mod evaluator;
mod kernel;
mod lanes;
mod quantised;
mod tensor_file;
mod weights;

pub use checkpoint::Checkpoint;
pub use evaluator::{Network, NetworkEvaluator};
pub use lanes::Simd;
pub(crate) use lanes::with_wide_vectors;
pub use tensor_file::TensorFile;
pub use weights::{Layer, MAX_HIDDEN_LAYERS, MAX_WIDTH, Weights};
