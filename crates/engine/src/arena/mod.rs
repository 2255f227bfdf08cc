//! Players, the matches between them, and what their results mean.

mod adapt;
mod agent;
mod levels;
mod matches;
mod openings;
mod outside;
mod player;
mod rating;
mod review;
mod skill;
mod tally;
mod tournament;
pub mod uci;

pub use agent::Agent;
pub use levels::{Estimate, LEVELS, Levels};
pub use matches::{Ending, LONGEST_GAME, Match, MatchGame, Side, too_long};
pub use openings::{Opening, parse_openings, random_openings};
pub use player::{DEFAULT_SIMULATIONS, MAX_MILLISECONDS, Player};
pub use rating::{Pairing, Rating, Zero, fit_ratings};
pub use review::{Judge, Judgement, Review};
pub use tally::{Summary, mean_and_interval, summarise};
pub use tournament::{Standing, Tournament};
