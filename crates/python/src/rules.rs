//! Rules, and the ways in which Python may name them.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::sync::Mutex;

use kboo_env::{Encoder, Inputs};
use kboo_run::find_rules;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyMapping, PyTuple};

use crate::arguments::{WrongTypeError, warn};
use crate::long_call::raise;

/// A game's rules: a preset's name, a TOML file with a [game] table, or that table as a dict.
/// With `inputs="rich"` or `"pairs"`, positions and environments of these rules give that observation.
#[pyclass(frozen, module = "kboo")]
#[derive(Clone)]
pub struct Rules(pub Encoder);

/// The names of the presets.
#[pyfunction]
pub fn presets() -> Vec<&'static str> {
    kboo_rules::Rules::preset_names().collect()
}

/// A mapping as lines of TOML, with `prefix` before each key.
pub fn to_toml(table: &Bound<PyMapping>, prefix: &str) -> PyResult<String> {
    let json = table.py().import("json")?;
    let options = [("ensure_ascii", false)].into_py_dict(table.py())?;
    // This turns numpy's numbers and arrays into Python's.
    options.set_item("default", table.py().import("operator")?.call_method1("methodcaller", ("tolist",))?)?;
    let line = |item: Bound<PyAny>| {
        let (key, value): (String, Bound<PyAny>) = item.extract()?;
        let refusal = || {
            PyValueError::new_err(format!("`{key}` must be a number, a word, a bool or a list, not {value}"))
        };
        if value.is_none() || value.cast::<PyMapping>().is_ok() {
            return Err(refusal());
        }
        let plain =
            if value.hasattr("__fspath__")? { value.call_method0("__fspath__")? } else { value.clone() };
        let text = json.call_method("dumps", (plain,), Some(&options)).map_err(|_| refusal())?;
        Ok(format!("{prefix}{} = {text}\n", json.call_method1("dumps", (&key,))?))
    };
    table.items()?.iter().map(line).collect()
}

impl Rules {
    pub fn of(rules: &kboo_rules::Rules) -> Self {
        Self(Encoder::new(rules))
    }

    pub fn get(&self) -> &kboo_rules::Rules {
        self.0.rules()
    }

    /// These rules as the object of the last call, if that had the same. A pickle of many positions then holds them once.
    pub fn shared(&self, py: Python) -> PyResult<Py<Self>> {
        static LAST: Mutex<Option<Py<Rules>>> = Mutex::new(None);
        let is_same = |other: &Self| {
            self.get().options() == other.get().options()
                && (self.get().preset_name(), self.inputs()) == (other.get().preset_name(), other.inputs())
        };
        // Python may switch threads while it makes an object, so the lock is not held then.
        let last = LAST.lock().expect("nothing panics under it").take();
        let same = last.filter(|last| is_same(last.get()));
        let object = same.map_or_else(|| Py::new(py, self.clone()), Ok)?;
        *LAST.lock().expect("nothing panics under it") = Some(object.clone_ref(py));
        Ok(object)
    }
}

impl<'py> FromPyObject<'_, 'py> for Rules {
    type Error = PyErr;

    fn extract(game: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        if let Ok(rules) = game.cast::<Self>() {
            return Ok(Borrowed::get(rules).clone());
        }
        let rules = if let Ok(table) = game.cast::<PyMapping>() {
            kboo_rules::Rules::from_toml(&to_toml(&table, "")?).map_err(raise)?
        } else if let Ok(name) = game.extract::<PathBuf>() {
            find_rules(&name.to_string_lossy(), "game").map_err(raise)?
        } else {
            let given = game.get_type().name()?;
            return Err(WrongTypeError::new_err(format!(
                "a game is a preset's name, a path, a dict or Rules, not {given}"
            )));
        };
        rules.warnings().iter().try_for_each(|warning| warn(game.py(), warning))?;
        Ok(Self::of(&rules))
    }
}

impl Default for Rules {
    fn default() -> Self {
        Self::of(&kboo_rules::Rules::default())
    }
}

#[pymethods]
impl Rules {
    #[new]
    #[pyo3(signature = (game = Rules::default(), inputs = None), text_signature = "(game='kboo', inputs=None)")]
    pub fn new(game: Rules, inputs: Option<&str>) -> PyResult<Self> {
        let Some(name) = inputs else { return Ok(game) };
        let found = Inputs::NAMED.iter().find(|(known, _)| known.eq_ignore_ascii_case(name.trim()));
        let (_, inputs) = found.ok_or_else(|| {
            PyValueError::new_err(format!("`inputs` must be plain, rich or pairs, not `{name}`"))
        })?;
        Ok(Self(Encoder::with_inputs(game.get(), *inputs)))
    }

    /// What its observations show: `plain`, `rich` or `pairs`.
    #[getter]
    fn inputs(&self) -> &'static str {
        self.0.inputs().name()
    }

    /// The whole rule table, with its `preset`.
    #[getter]
    fn table<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let table = self.get().table();
        from_json(py, &table)
    }

    /// The number of actions.
    #[getter]
    fn action_count(&self) -> usize {
        self.get().action_count()
    }

    /// The length of an observation.
    #[getter]
    fn observation_size(&self) -> usize {
        self.0.size()
    }

    /// The name, start and end of each field of an observation.
    #[getter]
    fn fields(&self) -> Vec<(String, usize, usize)> {
        self.0.fields().iter().map(|field| (field.name.clone(), field.range.start, field.range.end)).collect()
    }

    /// A weight for each entry of an observation. Their product with one is the mover's lead, as a value head reads it.
    #[getter]
    fn lead_weights(&self) -> Vec<f32> {
        self.0.lead_weights().to_vec()
    }

    fn __str__(&self) -> String {
        self.get().to_string()
    }

    fn __repr__(&self) -> String {
        format!("<kboo.Rules {}>", self.get())
    }

    fn __eq__(&self, other: &Bound<Self>) -> bool {
        self.get() == other.get().get()
    }

    fn __hash__(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        (self.get().hole_count(), self.get().total_seeds()).hash(&mut hasher);
        hasher.finish()
    }

    /// They never change, so a copy is the same object.
    fn __deepcopy__(this: Py<Self>, _memo: &Bound<PyAny>) -> Py<Self> {
        this
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        (py.get_type::<Self>(), (self.table(py)?, self.inputs())).into_pyobject(py)
    }
}

/// A value as Python's dicts and lists.
pub fn from_json<'py>(py: Python<'py>, value: &impl serde::Serialize) -> PyResult<Bound<'py, PyAny>> {
    py.import("json")?.call_method1("loads", (serde_json::to_string(value).expect("it has a JSON form"),))
}
