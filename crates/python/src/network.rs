//! Checkpoints: reading, asking and writing them.

use std::path::PathBuf;

use kboo_arena::{Builtin, BuiltinAgent, DEFAULT_SIMULATIONS};
use kboo_env::{Encoder, Inputs};
use kboo_net::{Architecture, Checkpoint, Layer, OnnxOutputs, Weights, export_onnx};
use kboo_rules::{Game, Relative, State};
use kboo_run::{NetworkSettings, from_overrides};
use kboo_search::{BatchEvaluator, Limit, MAX_NODES, Search, SearchOptions};
use kboo_util::{Error, Stop, in_order};
use numpy::{AllowTypeChange, PyArray1, PyArrayLikeDyn, PyArrayMethods, PyUntypedArrayMethods};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyMapping;

use crate::arguments::{Whole, WrongTypeError};
use crate::arrays::{Row, Rows};
use crate::evaluator::evaluate_rows;
use crate::long_call::{interruptibly, on_threads, raise};
use crate::position::Position;
use crate::rules::{Rules, from_json};
use crate::settings::settings_of;

pub type Floats<'py> = PyArrayLikeDyn<'py, f32, AllowTypeChange>;

/// The simulations for each move of a network that is used as a player.
const PLAYER_NODES: Whole = Whole(DEFAULT_SIMULATIONS as _);

/// Fewer simulations than these take less time than starting threads does.
const NODES_FOR_THREADS: u64 = 2000;

/// A trained network, from a checkpoint or a run folder; of a folder, `iteration` picks from its history.
#[pyclass(frozen, module = "kboo")]
pub struct Network {
    checkpoint: Checkpoint,
    pub network: kboo_net::Network,
    pub rules: Rules,
    /// The file or folder that it was read from, if any.
    #[pyo3(get)]
    pub path: Option<PathBuf>,
}

impl From<Checkpoint> for Network {
    fn from(checkpoint: Checkpoint) -> Self {
        let network = kboo_net::Network::new(&checkpoint.weights);
        Self::new_from(checkpoint, network)
    }
}

impl Network {
    /// A checkpoint whose weights have been made ready to play.
    pub fn new_from(checkpoint: Checkpoint, network: kboo_net::Network) -> Self {
        Self { rules: Rules(checkpoint.weights.encoder()), checkpoint, network, path: None }
    }
}

#[pymethods]
impl Network {
    #[new]
    #[pyo3(signature = (path, iteration = None))]
    fn new(py: Python, path: PathBuf, iteration: Option<Whole>) -> PyResult<Self> {
        let iteration = iteration.map(|at| at.within("iteration", 0, i64::MAX as u64)).transpose()?;
        if kboo_run::is_champion(&path) && !path.exists() {
            return Err(PyValueError::new_err("`champion` is no file; write `Network.champion(game)`"));
        }
        let load =
            || iteration.map_or_else(|| Checkpoint::load(&path), |at| Checkpoint::load_iteration(&path, at));
        let network = py.detach(|| load().map(Self::from)).map_err(raise)?;
        Ok(Self { path: Some(path), ..network })
    }

    /// The network of the player `champion`. With `inputs="plain"`, the weaker one that reads the plain observation.
    #[staticmethod]
    #[pyo3(signature = (game = Rules::default(), inputs = None), text_signature = "(game='kboo', inputs=None)")]
    fn champion(game: Rules, inputs: Option<&str>) -> PyResult<Self> {
        let asked = inputs.map(|inputs| Rules::new(game.clone(), Some(inputs))).transpose()?;
        let is_asked = |found: &Checkpoint| {
            asked.as_ref().is_none_or(|asked| asked.0.inputs() == found.weights.architecture().inputs)
        };
        let champion = kboo::champion_checkpoint(game.get()).ok_or_else(|| {
            PyValueError::new_err(format!("no network ships for {}; every preset has one", game.get()))
        })?;
        let (own, asked) = (champion.weights.architecture().inputs.name(), inputs.unwrap_or_default());
        let found =
            Some(champion).filter(is_asked).or_else(|| kboo::plain_champion(game.get()).filter(is_asked));
        found.map(Self::from).ok_or_else(|| {
            PyValueError::new_err(format!(
                "the networks that ship for {} read `{own}` and `plain`, not `{asked}`",
                game.get()
            ))
        })
    }

    #[staticmethod]
    fn _from_bytes(bytes: &[u8]) -> PyResult<Self> {
        Checkpoint::from_bytes(bytes).map(Self::from).map_err(raise)
    }

    /// The same network for other rules with as many holes and actions, as `transfer=true` makes it.
    fn transfer(&self, game: Rules) -> PyResult<Self> {
        let mut checkpoint = self.checkpoint.clone();
        (checkpoint.weights, checkpoint.origin.elo) =
            (checkpoint.weights.fitted_to(game.get()).map_err(raise)?, None);
        Ok(checkpoint.into())
    }

    /// The rules that it was trained for, with the inputs that it reads.
    #[getter]
    fn rules(&self) -> Rules {
        self.rules.clone()
    }

    /// The iteration of training at which it was saved.
    #[getter]
    fn iteration(&self) -> u64 {
        self.checkpoint.iteration
    }

    /// Its shape, as the [network] table of a config.
    #[getter]
    fn architecture<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        from_json(py, &NetworkSettings::from(self.checkpoint.weights.architecture()))
    }

    /// Writes it as an ONNX model, as `kboo export` does.
    #[pyo3(signature = (path, *, all_heads = false))]
    fn export(&self, path: PathBuf, all_heads: bool) -> PyResult<()> {
        let outputs = if all_heads { OnnxOutputs::AllHeads } else { OnnxOutputs::LogitsAndValue };
        export_onnx(&self.checkpoint.weights, outputs, path).map_err(raise)
    }

    /// The logits, row by row, and the values that the learner's burn module computes. Exports are tested against them.
    fn _in_burn(&self, positions: Vec<PyRef<Position>>) -> PyResult<(Vec<f32>, Vec<f32>)> {
        positions.iter().try_for_each(|position| position.check_live(&self.rules))?;
        let states: Vec<State> = positions.iter().map(|position| *position.game.state()).collect();
        let mut logits = vec![0.0; states.len() * self.rules.get().action_count()];
        let mut values = vec![Relative(0.0); states.len()];
        let mut evaluator = kboo_train::evaluator_in_burn(&self.checkpoint.weights);
        evaluator.evaluate_batch(&states, &mut logits, &mut values).map_err(raise)?;
        Ok((logits, values.iter().map(|value| value.0).collect()))
    }

    /// A copy of each layer's weight, `[inputs, outputs]`, and bias.
    #[getter]
    fn layers<'py>(&self, py: Python<'py>) -> PyResult<Vec<(Rows<'py, f32>, Row<'py, f32>)>> {
        let layer = |layer: &Layer| {
            let weight =
                PyArray1::from_slice(py, &layer.weight).reshape([layer.inputs(), layer.outputs()])?;
            Ok((weight, PyArray1::from_slice(py, &layer.bias)))
        };
        self.checkpoint.weights.layers().iter().map(layer).collect()
    }

    /// The chance of each action, 0 for an illegal one, and the mover's value from -1 to 1.
    fn evaluate<'py>(&self, py: Python<'py>, position: &Position) -> PyResult<(Row<'py, f32>, f32)> {
        position.check_live(&self.rules)?;
        let mut search = Search::new(&position.game, SearchOptions::default());
        let found = search
            .try_run(&mut self.network.evaluator(), &Limit::default().nodes(0))
            .expect("the evaluator fits the game")
            .expect("the game is live");
        let mut priors = vec![0.0; self.rules.get().action_count()];
        found.moves.iter().for_each(|each| priors[each.action] = each.prior);
        Ok((PyArray1::from_vec(py, priors), found.best().value))
    }

    /// With a position, it is a player that searches 10,000 simulations and gives its action. With a batch of
    /// observations and their masks, it gives logits and values, as a network of your own does.
    #[pyo3(signature = (given, masks = None, /))]
    fn __call__<'py>(
        &self,
        given: &Bound<'py, PyAny>,
        masks: Option<Floats<'py>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let py = given.py();
        match (given.cast::<Position>(), masks) {
            (Ok(position), None) => self.choose(py, position.get(), PLAYER_NODES)?.into_bound_py_any(py),
            (Err(_), Some(masks)) => evaluate_rows(self, given, &masks)?.into_bound_py_any(py),
            _ => Err(WrongTypeError::new_err(
                "a Network takes a position, or else observations and their masks",
            )),
        }
    }

    /// The best action after a search of so many simulations; with none, that of the bare policy.
    #[pyo3(signature = (position, nodes = PLAYER_NODES), text_signature = "($self, position, nodes=10000)")]
    fn choose(&self, py: Python, position: &Position, nodes: Whole) -> PyResult<usize> {
        Ok(self._choose_all(py, vec![position.clone()], nodes)?[0])
    }

    /// The same for each of several positions, on all cores if that pays.
    #[pyo3(signature = (positions, nodes = PLAYER_NODES), text_signature = "($self, positions, nodes=10000)")]
    fn _choose_all(&self, py: Python, positions: Vec<Position>, nodes: Whole) -> PyResult<Vec<usize>> {
        positions.iter().try_for_each(|position| position.check_live(&self.rules))?;
        let nodes = nodes.within("nodes", 0, MAX_NODES)?;
        let player = Builtin::with_network("network", self.network.clone(), nodes);
        let seat = || BuiltinAgent::new(&player, &Game::new(self.rules.get()), 0);
        let choose = |agent: &mut BuiltinAgent, position: &Position, stop: &Stop| {
            agent.restart(&position.game, 0);
            Ok::<_, Error>(
                agent.think_with(|own| own.flag(stop.flag()))?.expect("the game is live").best().action,
            )
        };
        if positions.len() > 1 && positions.len() as u64 * nodes >= NODES_FOR_THREADS {
            let all = |stop: &Stop| {
                in_order(0..positions.len(), seat, |agent, at| choose(agent, &positions[at], stop).map(Some))
            };
            return on_threads(py, None, all);
        }
        let each = |stop: &Stop| {
            let agent = &mut seat()?;
            positions.iter().map(|position| choose(agent, position, stop)).collect::<Result<_, _>>()
        };
        interruptibly(py, each)?.map_err(raise)
    }

    /// Whether it plays in 16-bit integers. If those cannot represent its weights, it plays in floats, more slowly.
    #[getter]
    fn is_quantised(&self) -> bool {
        self.network.is_quantised()
    }

    fn __repr__(&self) -> String {
        let Checkpoint { weights, iteration, .. } = &self.checkpoint;
        let Architecture { inputs, hidden, squared, blocks, wdl, lead, margin, .. } = weights.architecture();
        let extras = [
            (*inputs != Inputs::Plain, format!(" {}", inputs.name())),
            (*squared, " squared".into()),
            (*blocks > 0, format!(" blocks={blocks}")),
            (*wdl, " wdl".into()),
            (*lead, " lead".into()),
            (*margin, " margin".into()),
        ];
        let extras: String = extras.into_iter().filter_map(|(has, word)| has.then_some(word)).collect();
        format!("<kboo.Network {hidden:?}{extras} of {}, iteration {iteration}>", weights.rules())
    }

    /// It never changes, so a copy is the same object.
    fn __deepcopy__(this: Py<Self>, _memo: &Bound<PyAny>) -> Py<Self> {
        this
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyAny>, (Vec<u8>,))> {
        Ok((py.get_type::<Self>().getattr("_from_bytes")?, (self.checkpoint.to_bytes(),)))
    }
}

/// Writes a checkpoint from each layer's weight, `[inputs, outputs]`, and bias. Unless the network is a plain one,
/// `architecture` is its [network] table, of which `hidden`, `inputs` and the value `lead` may be left out.
#[pyfunction]
#[pyo3(signature = (path, layers, game, *, iteration = Whole(0), architecture = None))]
#[pyo3(text_signature = "(path, layers, game, *, iteration=0, architecture=None)")]
pub fn write_checkpoint(
    path: PathBuf,
    layers: Vec<[Floats; 2]>,
    game: Rules,
    iteration: Whole,
    architecture: Option<&Bound<PyMapping>>,
) -> PyResult<()> {
    let iteration = iteration.within("iteration", 0, i64::MAX as u64)?;
    let Some((_, before_head)) = layers.split_last().filter(|(_, before)| !before.is_empty()) else {
        return Err(PyValueError::new_err("a network has at least two layers: a hidden one and the head"));
    };
    let given = architecture
        .map(|table| settings_of(table, "network.", "`architecture`"))
        .transpose()?
        .unwrap_or_default();
    let mut architecture = from_overrides(given.clone()).map_err(raise)?.network.architecture();
    let is_left_out = |key: &str| given.iter().all(|setting| setting.key != key);
    if is_left_out("network.hidden") {
        let count = before_head.len().saturating_sub(2 * architecture.blocks).max(1);
        architecture.hidden = before_head[..count].iter().map(|[_, bias]| bias.len()).collect();
    }
    if is_left_out("network.inputs") {
        let fits = |&inputs: &Inputs| {
            layers[0][0].shape().first() == Some(&Encoder::with_inputs(game.get(), inputs).size())
        };
        architecture.inputs = [Inputs::Rich, Inputs::Pairs].into_iter().find(fits).unwrap_or(game.0.inputs());
    }
    if is_left_out("network.value") {
        architecture.lead =
            architecture.widths(game.get()).last() == layers.last().map(|[_, bias]| bias.len()).as_ref();
    }
    if is_left_out("network.squared") {
        architecture.squared = architecture.lead || architecture.inputs == Inputs::Pairs;
    }
    let widths = architecture.widths(game.get());
    if layers.len() + 1 != widths.len() {
        let (wanted, given) = (widths.len() - 1, layers.len());
        return Err(PyValueError::new_err(format!("that `architecture` has {wanted} layers, not {given}")));
    }
    let layer = |(at, [weight, bias]): (usize, &[Floats; 2])| {
        let wanted = &widths[at..at + 2];
        if weight.shape() != wanted || bias.shape() != &wanted[1..] {
            return Err(PyValueError::new_err(format!(
                "layer {at} has a weight of {:?} and a bias of {:?}; for {} they must be {wanted:?} and {:?}",
                weight.shape(),
                bias.shape(),
                game.get(),
                &wanted[1..]
            )));
        }
        let [weight, bias] = [weight, bias].map(|array| array.as_array().iter().copied().collect());
        Ok(Layer { weight, bias })
    };
    if architecture.hidden.contains(&0) {
        return Err(PyValueError::new_err("a hidden layer cannot be empty"));
    }
    let layers = layers.iter().enumerate().map(layer).collect::<PyResult<_>>()?;
    let weights = Weights::with_architecture(game.get(), architecture, layers);
    let weights = weights.map_err(|cause| PyValueError::new_err(format!("it would not load: {cause}")))?;
    Checkpoint::new(weights, iteration).save(path).map_err(raise)
}
