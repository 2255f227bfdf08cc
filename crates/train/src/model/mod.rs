//! Networks as burn modules: the trait that the learner trains, and the built-in perceptron.

mod checkpoint;
mod erased;
mod evaluator;
mod interface;
mod observations;
mod perceptron;
mod sparse;
mod sparse_linear;

pub use checkpoint::ModelCheckpoint;
pub(crate) use checkpoint::{checkpoint_bytes, load_into};
pub(crate) use erased::{
    AnyModel, Parameter, SharedModel, build_seeded, check_storable, describe, read_model, write_model,
};
pub use evaluator::ModelEvaluator;
pub(crate) use evaluator::{Outputs, SMALLEST_BATCH};
pub use interface::{Heads, Model};
pub(crate) use observations::Counts;
pub use observations::Observations;
pub(crate) use perceptron::Perceptron;
pub use perceptron::evaluator_in_burn;
pub(crate) use sparse::Sparse;
pub use sparse_linear::SparseLinear;
