//! All that a run knows after some iterations.

use std::sync::Arc;

use kboo_net::Origin;
use kboo_run::{Config, Metrics, parent_name};
use kboo_util::Result;

use crate::league::League;
use crate::learner::Learner;
use crate::network::InferenceModel;
use crate::rating::Rater;
use crate::records::Cursor;
use crate::replay::{Chunk, Replay};

/// What a run saves, and resumes from. A clone shares the bulky parts.
#[derive(Clone)]
pub(crate) struct RunState {
    pub learner: Learner,
    /// The learner's network, as it plays.
    pub network: InferenceModel,
    pub replay: Replay,
    /// The next iteration's games, if they have been played.
    pub ahead: Option<Arc<Chunk>>,
    pub league: League,
    /// How far the run has come in `replay.records`.
    pub cursor: Cursor,
    pub rater: Rater,
    /// The iterations of earlier training that its first network brought along.
    pub inherited: u64,
    /// What its checkpoints say of the run.
    pub origin: Origin,
    /// The last iteration's line, with the running totals.
    pub metrics: Metrics,
}

impl RunState {
    /// A run before its first iteration.
    pub fn new(config: &Config, learner: Learner) -> Result<Self> {
        Ok(Self {
            network: learner.freeze()?,
            learner,
            replay: Replay::default(),
            ahead: None,
            league: League::default(),
            cursor: Cursor::default(),
            rater: Rater::default(),
            inherited: 0,
            origin: Origin { seed: Some(config.run.seed), parent: parent_name(config), ..Origin::default() },
            metrics: Metrics::default(),
        })
    }
}
