//! The trainer, with its games played by workers that Python provides.

use std::ffi::OsString;

use kboo::cli::trainer::main_on_cluster;
use kboo_train::RemoteWorkers;
use kboo_util::{Error, Result, Stop};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::arguments::Whole;
use crate::long_call::on_threads;

/// An object with the methods of `_workers.RayWorkers`.
struct PythonWorkers {
    workers: Py<PyAny>,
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

impl RemoteWorkers for PythonWorkers {
    fn share_cores(&self) -> bool {
        self.is_local
    }

    fn play(&self, job: &[u8], games: usize, stop: &Stop) -> Result<Option<Vec<u8>>> {
        let play = |py: Python| {
            let workers = self.workers.bind(py);
            workers.call_method1("start", (job, games))?;
            while !stop.is_requested() {
                if let Ok(bytes) = workers.call_method0("wait")?.cast::<PyBytes>() {
                    return Ok(Some(bytes.as_bytes().to_vec()));
                }
            }
            Ok(None)
        };
        match Python::attach(|py| play(py).map_err(|error| from_python(py, &error))) {
            // A signal to the whole process group, such as SIGTERM, ends the workers too.
            Err(_) if stop.is_requested() => Ok(None),
            played => played,
        }
    }
}

/// Runs the trainer's command line, and gives its exit status. `connect(address, may_be_open, threads)` gives the workers.
#[pyfunction]
pub fn cluster_main(py: Python, python: OsString, words: Vec<OsString>, connect: Py<PyAny>) -> u8 {
    py.detach(|| {
        main_on_cluster(python, words, |address, may_be_open, config| {
            let workers = |py: Python| {
                connect
                    .call1(py, (address, may_be_open, config.run.threads))
                    .map_err(|error| from_python(py, &error))
            };
            Ok(Box::new(PythonWorkers { workers: Python::attach(workers)?, is_local: address.is_none() }))
        })
    })
}

/// Plays the games of a job from `first` up to `end`, on one core.
#[pyfunction]
pub fn play_job(py: Python, job: &[u8], first: usize, end: usize) -> PyResult<Vec<u8>> {
    on_threads(py, Some(Whole(1)), |_| kboo_train::play_job(job, first..end))
}
