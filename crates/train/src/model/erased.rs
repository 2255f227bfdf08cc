//! A model of any type, seen as a list of named parameters. This keeps the learner free of generics.

use std::any::Any;
use std::collections::BTreeMap;
use std::fmt::Debug;
use std::sync::{Arc, Mutex, PoisonError};

use burn::module::{ModuleMapper, ModuleVisitor, Param};
use burn::tensor::{Bool, Device, Gradients, Int, Tensor, TensorData};
use kboo_net::TensorFile;
use kboo_util::Error;

use super::interface::{Heads, Model};
use super::observations::Observations;
use crate::kernels::{floats, matrix};

pub(crate) type SharedModel = Arc<dyn AnyModel>;
/// The numbers of integer and boolean parameters, by their names.
pub(crate) type Discrete = BTreeMap<String, Vec<i64>>;

/// A tensor of a model: one that is learned, or a running statistic.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Parameter {
    /// Its path through the module's fields.
    pub name: String,
    pub shape: Vec<usize>,
    pub is_hidden_weight: bool,
}

impl Parameter {
    /// How many numbers it has.
    pub fn size(&self) -> usize {
        self.shape.iter().product()
    }

    /// Adds a tensor of its shape to a file, as `PREFIX.NAME`.
    pub fn write(&self, file: &mut TensorFile, prefix: &str, tensor: Tensor<2>) {
        file.set_floats(&format!("{prefix}.{}", self.name), &self.shape, &floats(tensor));
    }

    /// Reads what [`Parameter::write`] wrote, onto the processor.
    pub fn read(&self, file: &TensorFile, prefix: &str) -> Result<Tensor<2>, String> {
        let numbers = file.floats(&format!("{prefix}.{}", self.name), &self.shape)?;
        Ok(matrix(numbers, matrix_shape(&self.shape)[0], &Device::flex()))
    }
}

/// Every list has an entry for each parameter, in one order. Tensors of any rank are given as matrices.
pub(crate) trait AnyModel: Any + Debug + Send + Sync {
    fn heads(&self, observations: &Observations) -> Heads;

    fn parameters(&self) -> Vec<Parameter>;

    fn values(&self) -> Vec<Tensor<2>>;

    /// A model that plays, with these values.
    fn with_values(&self, values: Vec<Tensor<2>>) -> SharedModel;

    /// Its integer and boolean parameters. They are stored, but never learned.
    fn discrete(&self) -> Discrete;

    /// The same model with those of these values that it has parameters for. Their sizes must be right.
    fn with_discrete(&self, values: Discrete) -> SharedModel;

    /// A copy that records gradients, in a graph of its own.
    fn training(&self) -> SharedModel;

    /// A copy that plays, with its running statistics up to date.
    fn playing(&self) -> SharedModel;

    fn moved_to(&self, device: &Device) -> SharedModel;

    /// The gradients of a copy in training. A parameter that the loss does not depend on has none.
    fn gradients(&self, all: &mut Gradients) -> Vec<Option<Tensor<2>>>;
}

impl<M: Model> AnyModel for M {
    fn heads(&self, observations: &Observations) -> Heads {
        self.forward(observations)
    }

    fn parameters(&self) -> Vec<Parameter> {
        let mut names = Names::default();
        self.visit(&mut names);
        let parameter = |(name, shape): (String, _)| Parameter {
            is_hidden_weight: self.is_hidden_weight(&name),
            name,
            shape,
        };
        names.found.into_iter().map(parameter).collect()
    }

    fn values(&self) -> Vec<Tensor<2>> {
        let mut values = Values(Vec::new());
        self.visit(&mut values);
        values.0
    }

    fn with_values(&self, values: Vec<Tensor<2>>) -> SharedModel {
        // A clone would share its running statistics with this model, and `valid` does not.
        Arc::new(self.valid().map(&mut Assign(values.into_iter())))
    }

    fn discrete(&self) -> Discrete {
        let mut names = Names::default();
        self.visit(&mut names);
        names.discrete
    }

    fn with_discrete(&self, values: Discrete) -> SharedModel {
        Arc::new(self.valid().map(&mut AssignDiscrete { path: Vec::new(), values }))
    }

    fn training(&self) -> SharedModel {
        Arc::new(self.clone().train())
    }

    fn playing(&self) -> SharedModel {
        Arc::new(self.valid())
    }

    fn moved_to(&self, device: &Device) -> SharedModel {
        Arc::new(self.valid().to_device(device))
    }

    fn gradients(&self, all: &mut Gradients) -> Vec<Option<Tensor<2>>> {
        let mut take = TakeGradients { all, found: Vec::new() };
        self.visit(&mut take);
        take.found
    }
}

/// Builds a model whose random weights follow from `seed`.
pub(crate) fn build_seeded<M: Model>(seed: u64, build: impl FnOnce(&Device) -> M) -> SharedModel {
    // burn draws weights from one generator for the whole process, and only when they are first read.
    static GENERATOR: Mutex<()> = Mutex::new(());
    let _alone = GENERATOR.lock().unwrap_or_else(PoisonError::into_inner);
    let device = Device::flex();
    device.seed(seed);
    let model = build(&device).valid();
    model.with_values(model.values()).with_discrete(model.discrete())
}

/// Refuses a model that its parameters do not restore. `other` is the same model, built with another seed.
pub(crate) fn check_storable<T: PartialEq>(
    model: &dyn AnyModel,
    other: &dyn AnyModel,
    answers: impl Fn(SharedModel) -> kboo_util::Result<T>,
) -> kboo_util::Result<()> {
    // A layer that starts at zero would hide what lies before it.
    let values: Vec<Tensor<2>> = model.values().into_iter().map(|value| value.add_scalar(0.01)).collect();
    let restored =
        |like: &dyn AnyModel| answers(like.with_values(values.clone()).with_discrete(model.discrete()));
    if describe(model) == describe(other) && restored(model) == restored(other) {
        return Ok(());
    }
    Err(Error::Input(
        "the model has a random part that is no `Param`, so no checkpoint could hold it; make that tensor a `Param`, \
         with `set_require_grad(false)` if it must not learn"
            .to_owned(),
    ))
}

/// The names and shapes of a model's parameters, by which a file tells whether it is of that model.
pub(crate) fn describe(model: &dyn AnyModel) -> String {
    let parameters = model.parameters().into_iter();
    parameters.map(|Parameter { name, shape, .. }| format!("{name} {shape:?}")).collect::<Vec<_>>().join(", ")
}

/// Adds every parameter to a file, as `PREFIX.NAME`.
pub(crate) fn write_model(model: &dyn AnyModel, file: &mut TensorFile, prefix: &str) {
    for (parameter, value) in model.parameters().iter().zip(model.values()) {
        parameter.write(file, prefix, value);
    }
    for (name, numbers) in model.discrete() {
        file.set_bytes(&format!("{prefix}.{name}"), numbers.into_iter().flat_map(i64::to_le_bytes).collect());
    }
}

/// A model like this one, which must be on the processor, with the values that [`write_model`] wrote.
pub(crate) fn read_model(
    like: &dyn AnyModel,
    file: &TensorFile,
    prefix: &str,
) -> Result<SharedModel, String> {
    let values =
        like.parameters().iter().map(|parameter| parameter.read(file, prefix)).collect::<Result<_, _>>()?;
    let mut discrete = Discrete::new();
    for (name, own) in like.discrete() {
        let Ok(bytes) = file.bytes(&format!("{prefix}.{name}")) else { continue };
        if bytes.len() != size_of_val(&*own) {
            return Err(format!("its parameter `{name}` has not the {} numbers of the model's", own.len()));
        }
        discrete.insert(name, bytes.as_chunks().0.iter().copied().map(i64::from_le_bytes).collect());
    }
    Ok(like.with_values(values).with_discrete(discrete))
}

/// A vector is one row. Any other tensor has a row for each step along its first axis.
fn matrix_shape(shape: &[usize]) -> [usize; 2] {
    match shape {
        [rows, rest @ ..] if !rest.is_empty() => [*rows, rest.iter().product()],
        _ => [1, shape.iter().product()],
    }
}

fn as_matrix<const D: usize>(tensor: Tensor<D>) -> Tensor<2> {
    let shape = matrix_shape(&tensor.dims());
    tensor.reshape(shape)
}

#[derive(Default)]
struct Names {
    path: Vec<String>,
    found: Vec<(String, Vec<usize>)>,
    discrete: Discrete,
}

impl ModuleVisitor for Names {
    fn enter_module(&mut self, name: &str, _: &str) {
        self.path.push(name.to_owned());
    }

    fn exit_module(&mut self, _: &str, _: &str) {
        self.path.pop();
    }

    fn visit_float<const D: usize>(&mut self, parameter: &Param<Tensor<D>>) {
        self.found.push((self.path.join("."), parameter.dims().to_vec()));
    }

    fn visit_int<const D: usize>(&mut self, parameter: &Param<Tensor<D, Int>>) {
        self.discrete.insert(self.path.join("."), parameter.val().into_data().iter().collect());
    }

    fn visit_bool<const D: usize>(&mut self, parameter: &Param<Tensor<D, Bool>>) {
        self.discrete.insert(self.path.join("."), parameter.val().int().into_data().iter().collect());
    }
}

struct AssignDiscrete {
    path: Vec<String>,
    values: Discrete,
}

impl AssignDiscrete {
    /// The new value of the parameter at hand, which so far is `old`.
    fn value<const D: usize>(&mut self, old: Tensor<D, Int>) -> Tensor<D, Int> {
        match self.values.remove(&self.path.join(".")) {
            Some(numbers) => {
                Tensor::from_data(TensorData::new(numbers, old.dims()), (&old.device(), old.dtype()))
            }
            None => old,
        }
    }
}

impl ModuleMapper for AssignDiscrete {
    fn enter_module(&mut self, name: &str, _: &str) {
        self.path.push(name.to_owned());
    }

    fn exit_module(&mut self, _: &str, _: &str) {
        self.path.pop();
    }

    fn map_int<const D: usize>(&mut self, parameter: Param<Tensor<D, Int>>) -> Param<Tensor<D, Int>> {
        parameter.map(|old| self.value(old))
    }

    fn map_bool<const D: usize>(&mut self, parameter: Param<Tensor<D, Bool>>) -> Param<Tensor<D, Bool>> {
        parameter.map(|old| self.value(old.int()).bool())
    }
}

struct Values(Vec<Tensor<2>>);

impl ModuleVisitor for Values {
    fn visit_float<const D: usize>(&mut self, parameter: &Param<Tensor<D>>) {
        self.0.push(as_matrix(parameter.val()));
    }
}

struct Assign(std::vec::IntoIter<Tensor<2>>);

impl ModuleMapper for Assign {
    fn map_float<const D: usize>(&mut self, parameter: Param<Tensor<D>>) -> Param<Tensor<D>> {
        parameter.map(|old| self.0.next().expect("each parameter has a value").reshape(old.dims()))
    }
}

struct TakeGradients<'a> {
    all: &'a mut Gradients,
    found: Vec<Option<Tensor<2>>>,
}

impl ModuleVisitor for TakeGradients<'_> {
    fn visit_float<const D: usize>(&mut self, parameter: &Param<Tensor<D>>) {
        let gradient = parameter.is_require_grad().then(|| parameter.grad_remove(self.all));
        self.found.push(gradient.flatten().map(as_matrix));
    }
}
