//! Agents, the matches between them, and what their results mean.
//!
//! An [`Agent`] chooses moves in one game. A [`Player`] is a name and a way to make agents, and enters
//! matches. A [`PlayerSpec`] describes a built-in player as the user writes it. Against the rules of a game it
//! resolves to a [`Builtin`], which a [`BuiltinAgent`] plays.
//!
//! This crate is internal to `kboo`: only what that crate exports is kept stable.

mod exact;
mod levels;
mod matches;
mod players;
mod proving;
mod rating;
mod shipped;
pub mod telling;
pub mod uci;

pub use exact::*;
pub use levels::review::{Judge, Judgement, Review};
pub use levels::{DEFAULT_SIMULATIONS, Estimate, HIGHEST_LEVEL, LEVELS, Levels};
pub use matches::balance::{balanced_openings, even_openings};
pub use matches::game::{MatchEnding, MatchGame};
pub use matches::openings::{
    Opening, openings_until, parse_openings, random_openings, read_openings, shuffle_openings,
};
pub use matches::pairs::PairStatistics;
pub use matches::sprt::{Sprt, SprtVerdict};
pub use matches::summary::{Summary, mean_and_interval, score_interval};
pub use matches::tournament::{Standing, Tournament};
pub use matches::{LONGEST_GAME, Match, too_long};
pub use players::agent::{Agent, GameStart, SearchAgent};
pub use players::agents::Agents;
pub use players::builtin::Builtin;
pub use players::champions::{champion, champion_checkpoint, nearest_champion, plain_champion};
pub use players::evaluators::Evaluators;
pub use players::player::{BATCHED_GAMES, Player, choose_in_each, player};
pub use players::spec::{MAX_MILLISECONDS, PlayerSpec};
pub use players::thinking::BuiltinAgent;
pub use proving::guided_solver;
pub use rating::ladder::Ladder;
pub use rating::references::{ReferenceSpec, has_references, reference_network, reference_players};
pub use rating::scale::{BOOK_SIZE, MatchBudget, RatingEstimate, Scale, place};
pub use rating::{Pairing, Rating, Zero, fit_ratings};
pub use shipped::NOVICES;
