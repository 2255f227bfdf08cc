//! The clock and the counting behind each line of metrics.

use std::sync::Arc;
use std::time::{Instant, SystemTime};

use kboo_rules::Seat;

use crate::kernels::Losses;
use crate::learner::Schedule;
use crate::rating::Rated;
use crate::replay::{Chunk, Replay};
use crate::selfplay::SelfPlayData;
use crate::truth::Truth;
use kboo_run::{METRICS_FORMAT, Metrics};

/// Fills in the metrics of the iteration under way.
pub(crate) struct Meter {
    metrics: Metrics,
    /// When this start of the run began, and the run's seconds then.
    started: Instant,
    earlier_seconds: f64,
    iteration_began: Instant,
}

impl Meter {
    /// Goes on from the totals of `last`, with a clock that has run since `started`.
    pub fn start(last: &Metrics, started: Instant) -> Self {
        Self {
            metrics: last.clone(),
            started,
            earlier_seconds: last.seconds,
            iteration_began: Instant::now(),
        }
    }

    /// The run's training time by now.
    pub fn seconds(&self) -> f64 {
        self.earlier_seconds + self.started.elapsed().as_secs_f64()
    }

    /// The line as far as it has been filled in.
    pub fn metrics(&self) -> &Metrics {
        &self.metrics
    }

    /// Gives the new iteration's number.
    pub fn begin_iteration(&mut self) -> u64 {
        self.iteration_began = Instant::now();
        self.metrics.format = METRICS_FORMAT;
        self.metrics.warnings.clear();
        self.metrics.iteration += 1;
        self.metrics.iteration
    }

    /// Counts the games that the iteration learns from, and says whether they are records from a file.
    pub fn count_games(&mut self, data: &SelfPlayData, are_records: bool) {
        let games = data.scores().len();
        let share = |winner| {
            data.known_scores().filter(|score| score.winner() == winner).count() as f64
                / data.known_scores().count().max(1) as f64
        };
        self.metrics.games += games as u64;
        self.metrics.simulations += data.simulations();
        self.metrics.positions += data.len() as u64;
        self.metrics.game_length = data.moves() as f64 / games as f64;
        self.metrics.south_wins = share(Some(Seat::South));
        self.metrics.draws = share(None);
        self.metrics.opponent_score = data.opponent_score();
        self.metrics.from_records = are_records;
    }

    pub fn count_learning(
        &mut self,
        schedule: &Schedule,
        losses: Losses,
        held_out: Option<Losses>,
        replay: &Replay,
    ) {
        self.metrics.samples += losses.samples;
        self.metrics.learning_rate = schedule.rate;
        self.metrics.loss_policy = losses.policy;
        self.metrics.loss_value = losses.value;
        self.metrics.loss_wdl = losses.wdl;
        self.metrics.loss_margin = losses.margin;
        self.metrics.policy_entropy = losses.entropy;
        self.metrics.replay_positions = replay.positions();
        self.metrics.val_loss_policy = held_out.map(|losses| losses.policy);
        self.metrics.val_loss_value = held_out.map(|losses| losses.value);
    }

    pub fn count_truth(&mut self, [covered, beyond]: [Option<Truth>; 2]) {
        self.metrics.truth_policy = covered.map(|truth| truth.policy);
        self.metrics.truth_value_error = covered.map(|truth| truth.value_error);
        self.metrics.truth_beyond_policy = beyond.map(|truth| truth.policy);
        self.metrics.truth_beyond_value_error = beyond.map(|truth| truth.value_error);
    }

    pub fn warn(&mut self, warning: Option<String>) {
        self.metrics.warnings.extend(warning);
    }

    /// Takes the speed from the games that were played while the iteration ran, and reads the clock.
    /// If there were none, the last speed stands.
    pub fn count_speed<'a>(&mut self, played: impl Iterator<Item = &'a Arc<Chunk>> + Clone) {
        let seconds = self.iteration_began.elapsed().as_secs_f64();
        if let games @ 1.. = played.clone().map(|chunk| chunk.data.scores().len()).sum::<usize>() {
            self.metrics.games_per_s = games as f64 / seconds;
            self.metrics.simulations_per_s =
                played.map(|chunk| chunk.data.simulations()).sum::<u64>() as f64 / seconds;
        }
        self.metrics.seconds = self.seconds();
    }

    /// The finished line. The time since [`Meter::count_speed`] went into the rating, if there was one.
    pub fn end_iteration(&mut self, rated: Rated) -> Metrics {
        let (placing, lead) =
            if let Rated::Done(placing, lead) = &rated { (Some(placing), *lead) } else { (None, None) };
        let rating = placing.map(|placing| placing.rating);
        if rated == Rated::OutOfTime {
            self.metrics.warnings.push(
                "The time ran out before one rating game had ended; lower `rating.simulations`.".to_owned(),
            );
        }
        self.metrics.elo = rating.map(|rating| rating.elo);
        self.metrics.elo_error = rating.map(|rating| rating.error);
        self.metrics.elo_low = rating.map(|rating| rating.low);
        self.metrics.elo_high = rating.map(|rating| rating.high);
        self.metrics.elo_scale = placing.map(|placing| placing.scale.clone());
        self.metrics.elo_games = placing.map(|placing| placing.games);
        self.metrics.parent_elo = lead.map(|lead| lead.elo);
        self.metrics.parent_elo_low = lead.map(|lead| lead.elo_low);
        self.metrics.parent_elo_high = lead.map(|lead| lead.elo_high);
        if rated != Rated::NotDue {
            let now = self.seconds();
            self.metrics.rating_seconds += now - self.metrics.seconds;
            self.metrics.seconds = now;
        }
        self.metrics.wall_time = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64();
        self.metrics.clone()
    }
}
