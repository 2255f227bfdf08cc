//! What is measured in each iteration.

use serde::{Deserialize, Serialize};

use crate::Config;

/// The version of a line of `metrics.jsonl`.
pub const METRICS_FORMAT: u32 = 1;

/// One line of `metrics.jsonl`. The default stands for a run that has not begun.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Metrics {
    /// From 1.
    pub iteration: u64,
    /// The training time so far.
    pub seconds: f64,
    /// The games so far: those of self-play, and each taken from `replay.records`.
    pub games: u64,
    /// Their simulations.
    pub simulations: u64,
    /// Their positions that are learned from.
    pub positions: u64,
    /// The positions that the learner has drawn so far.
    pub samples: u64,
    /// The cross-entropy of the search's policy and the network's, in nats.
    pub loss_policy: f64,
    /// The squared error of the value.
    pub loss_value: f64,
    /// With a win/draw/loss head: its cross-entropy, in nats.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub loss_wdl: Option<f64>,
    /// With a margin head: its squared error.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub loss_margin: Option<f64>,
    /// `loss_policy` on this iteration's games, before the network had learned from them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub val_loss_policy: Option<f64>,
    /// The same for `loss_value`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub val_loss_value: Option<f64>,
    /// The entropy of the network's policy, in nats.
    pub policy_entropy: f64,
    /// The rate that this iteration learned at.
    pub learning_rate: f64,
    /// The positions in the replay buffer.
    pub replay_positions: usize,
    /// The mean moves of this iteration's games.
    pub game_length: f64,
    /// The share of them that South won.
    pub south_wins: f64,
    /// The share that were drawn.
    pub draws: f64,
    /// Against an opponent or a league: the network's share of their points.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub opponent_score: Option<f64>,
    /// Whether they came from `replay.records`, and were not played.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub from_records: bool,
    /// The games played while this iteration ran, for each of its seconds apart from rating.
    pub games_per_s: f64,
    /// The same for their simulations.
    pub simulations_per_s: f64,
    /// The part of `seconds` that rating took.
    pub rating_seconds: f64,
    /// Elo above `greedy`, if this iteration was rated.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub elo: Option<f64>,
    /// Half the width of its 95% interval.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub elo_error: Option<f64>,
    /// The lower end of that interval.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub elo_low: Option<f64>,
    /// Its upper end.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub elo_high: Option<f64>,
    /// The name of the scale. Ratings can be compared only if it is the same.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub elo_scale: Option<String>,
    /// The games behind the rating.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub elo_games: Option<usize>,
    /// In the last iteration of a run from `run.init_from`: its lead in a match against the network that it began with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent_elo: Option<f64>,
    /// The lower end of that lead's 95% interval.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent_elo_low: Option<f64>,
    /// Its upper end.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent_elo_high: Option<f64>,
    /// With tables: the share of a fixed sample in which the bare policy keeps the best result.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub truth_policy: Option<f64>,
    /// And the value's mean distance from the exact one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub truth_value_error: Option<f64>,
    /// `truth_policy` in solved positions that the tables do not cover.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub truth_beyond_policy: Option<f64>,
    /// The same for `truth_value_error`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub truth_beyond_value_error: Option<f64>,
    /// What is wrong with this iteration's network or its rating, as sentences that name the cause.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    /// When the iteration ended, in seconds since 1970.
    pub wall_time: f64,
    /// The version of this line's format.
    pub format: u32,
}

impl Metrics {
    /// How much of a run with these settings is done: 1 or more once it has reached its limit.
    pub fn progress(&self, config: &Config) -> f64 {
        match (config.run.iterations, config.run.simulations) {
            (Some(limit), _) => self.iteration as f64 / limit as f64,
            (_, Some(limit)) => self.simulations as f64 / limit as f64,
            _ => self.seconds / (60.0 * config.run.minutes),
        }
    }

    /// The seconds that a run still needs after this line, at its pace since an `earlier` one.
    #[doc(hidden)]
    pub fn seconds_left(&self, earlier: &Self, config: &Config) -> Option<f64> {
        if config.run.is_timed() {
            return Some(60.0 * config.run.minutes - self.seconds);
        }
        let gained = self.progress(config) - earlier.progress(config);
        (gained > 0.0).then(|| (1.0 - self.progress(config)) * (self.seconds - earlier.seconds) / gained)
    }

    /// The Elo, and the lower and the upper end of its 95% interval, if this iteration was rated.
    pub fn elo_interval(&self) -> Option<[f64; 3]> {
        let (elo, error) = self.elo.zip(self.elo_error)?;
        Some([elo, self.elo_low.unwrap_or(elo - error), self.elo_high.unwrap_or(elo + error)])
    }

    /// The same for its lead over the network that the run began with.
    pub fn parent_interval(&self) -> Option<[f64; 3]> {
        Some([self.parent_elo?, self.parent_elo_low?, self.parent_elo_high?])
    }

    /// The points that it adds to TensorBoard's curves.
    pub(crate) fn curves(&self) -> impl Iterator<Item = (String, f64)> {
        let always = [
            ("loss/policy", self.loss_policy),
            ("loss/value", self.loss_value),
            ("learner/policy_entropy", self.policy_entropy),
            ("learner/learning_rate", self.learning_rate),
            ("learner/replay_positions", self.replay_positions as f64),
            ("selfplay/game_length", self.game_length),
            ("selfplay/south_wins", self.south_wins),
            ("selfplay/draws", self.draws),
            ("speed/games_per_s", self.games_per_s),
            ("speed/simulations_per_s", self.simulations_per_s),
        ];
        let sometimes = [
            ("loss/wdl", self.loss_wdl),
            ("loss/margin", self.loss_margin),
            ("selfplay/opponent_score", self.opponent_score),
            ("loss/val_policy", self.val_loss_policy),
            ("loss/val_value", self.val_loss_value),
            ("eval/elo", self.elo),
            ("eval/elo_low", self.elo_interval().map(|[_, low, _]| low)),
            ("eval/elo_high", self.elo_interval().map(|[.., high]| high)),
            ("eval/parent_elo", self.parent_elo),
            ("truth/policy", self.truth_policy),
            ("truth/value_error", self.truth_value_error),
            ("truth/beyond_policy", self.truth_beyond_policy),
            ("truth/beyond_value_error", self.truth_beyond_value_error),
        ];
        let sometimes = sometimes.into_iter().filter_map(|(tag, value)| Some((tag, value?)));
        // TensorBoard overlays all runs that have a tag, so this chart holds just those that can be compared.
        let on_scale = self.elo_scale.as_ref().map(|scale| format!("elo_by_scale/{scale}")).zip(self.elo);
        always.into_iter().chain(sometimes).map(|(tag, value)| (tag.to_owned(), value)).chain(on_scale)
    }
}
