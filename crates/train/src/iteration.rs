//! The steps of one iteration, which make a run's next state from its last.

use std::sync::Arc;

use kboo_run::Config;
use kboo_util::Error;

use crate::learner::Schedule;
use crate::meter::Meter;
use crate::records::Records;
use crate::replay::Chunk;
use crate::state::RunState;
use crate::workers::{Halt, Workers};

pub(crate) struct Iteration<'a> {
    number: u64,
    last: &'a RunState,
    next: RunState,
    config: &'a Config,
    workers: &'a Workers<'a>,
    meter: &'a mut Meter,
    /// The file of games, if this iteration learns from it.
    records: Option<&'a Records>,
}

impl<'a> Iteration<'a> {
    pub fn after(
        last: &'a RunState,
        config: &'a Config,
        workers: &'a Workers<'a>,
        meter: &'a mut Meter,
    ) -> Self {
        let mut next = last.clone();
        next.league.admit(&config.selfplay, &last.network, last.metrics.iteration);
        let records = workers.records.filter(|_| last.ahead.is_none() && last.cursor.is_pending(config));
        Self { number: meter.begin_iteration(), last, next, config, workers, meter, records }
    }

    /// Gives the games to learn from. They are played now, unless they were played ahead or come from a file.
    pub fn play(&mut self) -> Result<Arc<Chunk>, Halt> {
        let games = match (self.next.ahead.take(), self.records) {
            (Some(games), _) => games,
            (None, Some(records)) => records.take(&mut self.next.cursor, self.number)?,
            (None, None) => self.workers.play(&self.last.network, &self.next.league, self.number)?,
        };
        self.meter.count_games(&games.data, self.records.is_some());
        Ok(games)
    }

    /// Adds them to the replay buffer, which forgets its oldest.
    pub fn store(&mut self, games: &Arc<Chunk>) {
        self.next.replay.push(games.clone());
        self.next.replay.trim(&self.config.replay, self.meter.metrics().positions);
    }

    /// Learns from the replay buffer, after a test on games that are new to the network. Meanwhile the next
    /// iteration's games are played.
    pub fn learn(&mut self, games: &Arc<Chunk>) -> Result<(), Halt> {
        let Self { number, last, config, workers, .. } = *self;
        let RunState { learner, replay, league, .. } = &mut self.next;
        let schedule = Schedule::new(config, &last.metrics, last.inherited, games.data.len());
        let unseen = self.records.map_or(&games.data, |records| &records.held_out);
        let plays_ahead = config.run.iterations != Some(number) && !last.cursor.is_pending(config);
        let learn = || {
            learner.grow_to(config)?;
            let (held_out, losses) = workers.learn(learner, unseen, replay, &schedule)?;
            let network =
                learner.freeze().ok().filter(|_| losses.are_finite()).ok_or(Error::Diverged(number))?;
            let tested = &workers.for_small_batches(&network)?;
            let warning = workers.health.warning(tested, learner.steps, losses, &games.data)?;
            Ok((held_out, losses, workers.truth.test(tested)?, warning, network))
        };
        let ((held_out, losses, truth, warning, network), ahead) = workers.side_by_side(learn, || {
            if plays_ahead { workers.play_ahead(&last.network, league, number + 1) } else { Ok(None) }
        })?;

        self.meter.count_learning(&schedule, losses, held_out, replay);
        self.meter.count_truth(truth);
        self.meter.warn(warning);
        self.meter.count_speed(last.ahead.is_none().then_some(games).into_iter().chain(&ahead));
        (self.next.network, self.next.ahead) = (network, ahead);
        Ok(())
    }

    /// Rates the new network if that is due, and gives the finished state.
    pub fn rate(self) -> Result<RunState, Halt> {
        let Self { last, mut next, workers, meter, .. } = self;
        let rated = workers.rate(&mut next.rater, &next.network, &last.metrics, meter.metrics())?;
        Ok(RunState { metrics: meter.end_iteration(rated), ..next })
    }
}
