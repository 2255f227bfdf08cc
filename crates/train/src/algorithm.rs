//! The algorithm: play, store, learn, rate, save.
//!
//! While the learner works on iteration `i`, the games of `i + 1` are played with the network of
//! `i - 1`. That lag is fixed, so the result does not depend on the number of threads.

use std::ops::ControlFlow;

use kboo_run::Config;
use kboo_util::Error;

use crate::iteration::Iteration;
use crate::meter::Meter;
use crate::state::RunState;
use crate::workers::{Halt, Workers};

/// Takes `state` to the run's limit. `save` gets each new state, and can end the run there.
/// After a failure or a stop, `state` is that of the last whole iteration.
pub(crate) fn train(
    config: &Config,
    state: &mut RunState,
    workers: &Workers,
    meter: &mut Meter,
    mut save: impl FnMut(&RunState) -> Result<ControlFlow<()>, Error>,
) -> Result<(), Halt> {
    while state.metrics.progress(config) < 1.0 {
        let mut iteration = Iteration::after(state, config, workers, meter);
        let games = iteration.play()?;
        iteration.store(&games);
        iteration.learn(&games)?;
        *state = iteration.rate()?;
        if save(state)?.is_break() {
            return Err(Halt::Stopped);
        }
    }
    Ok(())
}
