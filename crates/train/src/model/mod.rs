//! Networks as burn modules: the trait that the learner trains, and the built-in perceptron.

mod activation;
mod checkpoint;
mod dense;
mod erased;
mod evaluator;
mod interface;
mod nonzeros;
mod observations;
mod perceptron;
mod product;
mod row_sums;
mod sparse_linear;
mod tensors;
mod thermometer;

pub use checkpoint::ModelCheckpoint;
pub(crate) use checkpoint::{checkpoint_bytes, load_into};
pub(crate) use erased::{
    AnyModel, Parameter, SharedModel, build_seeded, check_storable, describe, read_model, write_model,
};
pub use evaluator::ModelEvaluator;
pub use interface::{Heads, Model};
pub use observations::Observations;
pub(crate) use perceptron::Perceptron;
pub use perceptron::evaluator_in_burn;
pub(crate) use product::{Left, product, symmetric_product, transposed};
pub use sparse_linear::SparseLinear;
pub(crate) use tensors::{floats, in_place, is_on_processor, matrix, primitive};
