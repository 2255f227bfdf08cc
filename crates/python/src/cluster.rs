//! The trainer, with its games played by a farm that Python provides.

use std::ffi::OsString;
use std::sync::atomic::{AtomicBool, Ordering};

use kboo_cli::trainer::main_on_cluster;
use kboo_engine::{Error, Result};
use kboo_train::Farm;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::long_call::on_threads;

/// An object with the methods of `_farm.RayFarm`.
struct PythonFarm {
    farm: Py<PyAny>,
    is_local: bool,
}

fn from_python(py: Python, error: &PyErr) -> Error {
    let message = error.value(py).to_string();
    match error.is_instance_of::<PyValueError>(py) {
        true => Error::Input(message),
        false if message.is_empty() => Error::Failed(error.to_string()),
        false => Error::Failed(message),
    }
}

impl Farm for PythonFarm {
    fn shares_cores(&self) -> bool {
        self.is_local
    }

    fn play(&self, order: &[u8], games: usize, stop: &AtomicBool) -> Result<Option<Vec<u8>>> {
        let play = |py: Python| {
            let farm = self.farm.bind(py);
            farm.call_method1("start", (order, games))?;
            while !stop.load(Ordering::Relaxed) {
                if let Ok(bytes) = farm.call_method0("wait")?.cast::<PyBytes>() {
                    return Ok(Some(bytes.as_bytes().to_vec()));
                }
            }
            Ok(None)
        };
        match Python::attach(|py| play(py).map_err(|error| from_python(py, &error))) {
            // A signal to the whole process group, such as SIGTERM, ends the farm too.
            Err(_) if stop.load(Ordering::Relaxed) => Ok(None),
            played => played,
        }
    }
}

/// Runs the trainer's command line, and gives its exit status. `connect(address, threads)` gives the farm.
#[pyfunction]
pub fn cluster_main(py: Python, python: OsString, words: Vec<OsString>, connect: Py<PyAny>) -> u8 {
    py.detach(|| {
        main_on_cluster(python, words, |address, config| {
            let farm = |py: Python| {
                connect.call1(py, (address, config.run.threads)).map_err(|error| from_python(py, &error))
            };
            Ok(Box::new(PythonFarm { farm: Python::attach(farm)?, is_local: address.is_none() }))
        })
    })
}

/// Plays the games of an order from `first` up to `end`, on one core.
#[pyfunction]
pub fn fill_order(py: Python, order: &[u8], first: usize, end: usize) -> PyResult<Vec<u8>> {
    on_threads(py, Some(1), |_| kboo_train::fill_order(order, first..end))
}
