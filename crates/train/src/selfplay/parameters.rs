//! All that decides a self-play game, apart from the evaluator and the game's number.

use std::sync::Arc;

use kboo_arena::Player;
use kboo_rules::{Position, Rules};
use kboo_run::SelfPlaySettings;
use kboo_solve::Tables;
use kboo_util::Stop;

use super::searching::MakePolicy;

#[derive(Clone)]
pub(super) struct SelfPlayParameters {
    pub rules: Rules,
    pub start: Position,
    pub settings: SelfPlaySettings,
    pub seed: u64,
    pub iteration: u64,
    pub tables: Option<Arc<Tables>>,
    pub policy: MakePolicy,
    /// Each game is played against one of these. With none, the evaluator takes both seats.
    pub opponents: Vec<Player>,
    pub stop: Stop,
}
