//! The algorithm: play, store, learn, rate, save.
//!
//! While the learner works on iteration `i`, the games of `i + 1` are played with the network of
//! `i - 1`. That lag is fixed, so the result does not depend on the number of threads.

use std::ops::ControlFlow;

use kboo_run::Config;
use kboo_util::Error;

use crate::learner::Schedule;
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
        let RunState { mut learner, network, mut replay, ahead, mut league, mut cursor, mut rater, .. } =
            state.clone();
        league.admit(&config.selfplay, &network, state.metrics.iteration);
        let iteration = meter.begin_iteration();

        // Play, unless these games were played ahead or come from a file.
        let records = workers.records.filter(|_| ahead.is_none() && cursor.is_pending(config));
        let games = match (ahead, records) {
            (Some(games), _) => games,
            (None, Some(records)) => records.take(&mut cursor, iteration)?,
            (None, None) => workers.play(&network, &league, iteration)?,
        };
        meter.count_games(&games.data, records.is_some());

        // Store.
        replay.push(games.clone());
        replay.trim(&config.replay, meter.metrics().positions);

        // Learn, after a test on games that are new to the network, and meanwhile play the next iteration's.
        let schedule = Schedule::new(config, &state.metrics, state.inherited, games.data.len());
        let unseen = records.map_or(&games.data, |records| &records.held_out);
        let plays_ahead = config.run.iterations != Some(iteration) && !state.cursor.is_pending(config);
        let ((held_out, losses), ahead) = workers.side_by_side(
            || Ok((workers.test(&learner, unseen), workers.learn(&mut learner, &replay, &schedule)?)),
            || if plays_ahead { workers.play_ahead(&network, &league, iteration + 1) } else { Ok(None) },
        )?;
        let network =
            learner.freeze().ok().filter(|_| losses.are_finite()).ok_or(Error::Diverged(iteration))?;
        meter.count_learning(&schedule, losses, held_out, &replay);
        meter.count_truth(workers.truth.test(&network)?);
        meter.warn(workers.health.warning(&network, learner.steps, losses, &games.data)?);
        meter.count_speed(state.ahead.is_none().then_some(&games).into_iter().chain(&ahead));

        // Rate.
        let rated = workers.rate(&mut rater, &network, &state.metrics, meter.metrics())?;

        // Save.
        *state = RunState {
            learner,
            network,
            replay,
            ahead,
            league,
            cursor,
            rater,
            inherited: state.inherited,
            metrics: meter.end_iteration(rated),
        };
        if save(state)?.is_break() {
            return Err(Halt::Stopped);
        }
    }
    Ok(())
}
