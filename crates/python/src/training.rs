//! The trainer as a function, and both programs as commands.

use std::ffi::OsString;
use std::io::ErrorKind;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use kboo_net::Checkpoint;
use kboo_run::{Metrics, from_overrides, load_changed};
use kboo_train::{Activity, Hooks, Iteration, Outcome, Trainer, train_in};
use kboo_util::Error;
use pyo3::prelude::*;
use pyo3::types::PyMapping;

use crate::long_call::{LongCall, raise};
use crate::network::Network;
use crate::rules::from_json;
use crate::settings::settings_of;

/// An iteration's metrics and its network.
fn parts(iteration: Iteration) -> (Metrics, Network) {
    let (metrics, network) =
        (iteration.metrics().clone(), iteration.network().expect("the network is built in"));
    let checkpoint = Checkpoint::new(network.weights().clone(), metrics.iteration);
    (metrics, Network::new_from(checkpoint, network))
}

/// Makes the first of `first`, `first-2` and so on that does not exist. No other process can get the same.
fn new_folder(first: &Path) -> kboo_util::Result<PathBuf> {
    first.parent().map_or(Ok(()), std::fs::create_dir_all).map_err(Error::writing(first))?;
    let numbered = (2..).map(|number| format!("{}-{number}", first.display()).into());
    let make = |folder: PathBuf| match std::fs::create_dir(&folder) {
        Err(cause) if cause.kind() == ErrorKind::AlreadyExists => None,
        made => Some(made.map_err(Error::writing(&folder)).map(|()| folder.clone())),
    };
    std::iter::once(first.to_owned()).chain(numbered).find_map(make).expect("some number is free")
}

/// The run folder, whether the run has reached its limit, its last metrics and network, and the simulations at which
/// it rates networks, if it does.
type Trained<'py> = (PathBuf, bool, Bound<'py, PyAny>, Network, Option<u64>);

/// Trains by a config `file` and the `settings` that override it. `notify` gets each notice. `on_iteration` gets the
/// metrics, the network and the progress, and says whether to go on.
#[pyfunction]
pub fn train<'py>(
    file: Option<PathBuf>,
    settings: &Bound<'py, PyMapping>,
    allow_programs: bool,
    notify: Py<PyAny>,
    on_iteration: Py<PyAny>,
) -> PyResult<Trained<'py>> {
    let py = settings.py();
    let settings = settings_of(settings, "", if file.is_some() { "`overrides`" } else { "the config" })?;
    let mut config = match &file {
        Some(file) => load_changed(file, settings).map_err(raise)?,
        None => from_overrides(settings).map_err(raise)?,
    };
    let is_new_folder = file.is_none() && !config.names("run.dir");
    if is_new_folder {
        config.run.dir = new_folder(&config.run.dir).map_err(raise)?;
    }
    let config = if allow_programs { config.allow_programs() } else { config };
    let (call, folder) = (LongCall::new(), config.run.dir.clone());
    let (caller, notify, on_iteration) = (call.caller.clone(), Arc::new(notify), Arc::new(on_iteration));
    // An exception requests the stop, and is raised once the run is saved.
    let tell = |notice: &str| {
        let (notify, notice) = (notify.clone(), notice.to_owned());
        drop(caller.run(move |py| notify.call1(py, (notice,)).map(drop)));
    };
    let trained = call.aside(py, |stop| {
        let mut trainer = Trainer::new(config)?.stop_on(stop);
        trainer.notices().iter().for_each(|notice| tell(notice));
        let config = trainer.config().clone();
        let hooks = Hooks { remote: None, activity: Activity::default(), notify: &tell };
        let outcome = train_in(&mut trainer, &hooks, |iteration| {
            let ((metrics, network), on_iteration) = (parts(iteration), on_iteration.clone());
            let progress = metrics.progress(&config);
            let ask = move |py: Python| {
                on_iteration.call1(py, (from_json(py, &metrics)?, network, progress))?.is_truthy(py)
            };
            if caller.run(ask) == Ok(true) { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })?;
        kboo_util::Result::<_>::Ok((
            outcome,
            parts(trainer.latest()),
            (config.rating.share > 0.0).then_some(config.rating.simulations),
        ))
    });
    if is_new_folder {
        // This removes only the empty folder of a run that could not start.
        let _ = std::fs::remove_dir(&folder);
    }
    let (outcome, (metrics, mut network), rated_at) = trained?.map_err(raise)?;
    network.path = Some(folder.clone());
    Ok((folder, outcome == Outcome::Finished, from_json(py, &metrics)?, network, rated_at))
}

/// Runs `trainer` with these words, of which the first is its name, and gives its exit status.
#[pyfunction]
pub fn trainer_main(py: Python, words: Vec<OsString>) -> u8 {
    py.detach(|| kboo::cli::trainer::main(words))
}

/// The same for `kboo`.
#[pyfunction]
pub fn kboo_main(py: Python, words: Vec<OsString>) -> u8 {
    py.detach(|| kboo::cli::commands::main(words))
}
