//! Agents, the matches between them, and what their results mean.
//!
//! An [`Agent`] chooses moves in one game. A [`Player`] is a name and a way to make agents, and enters
//! matches. A [`PlayerSpec`] is a built-in player as the user writes it, and a [`BuiltinAgent`] plays it.
//!
//! This crate is internal to `kboo`: only what that crate exports is kept stable.

mod adapt;
mod agent;
mod balance;
mod builtin;
mod champions;
mod evidence;
mod ladder;
mod levels;
mod margin;
mod match_game;
mod matches;
mod openings;
mod outside;
mod player;
mod proving;
mod rate;
mod rating;
mod references;
mod review;
mod scale;
mod skill;
mod spec;
mod sprt;
mod summary;
mod team;
pub mod telling;
mod tournament;
pub mod uci;

pub use agent::{Agent, GameStart, SearchAgent};
pub use balance::{balanced_openings, even_openings};
pub use builtin::BuiltinAgent;
pub use champions::{champion, champion_checkpoint, nearest_champion, plain_champion};
pub use evidence::Evidence;
pub use ladder::Ladder;
pub use levels::{DEFAULT_SIMULATIONS, Estimate, HIGHEST_LEVEL, LEVELS, Levels};
pub use match_game::{MatchEnding, MatchGame};
pub use matches::{LONGEST_GAME, Match, too_long};
pub use openings::{Opening, openings_until, parse_openings, random_openings, read_openings};
pub use player::{BATCHED_GAMES, Player, choose_in_each, player, team_of};
pub use proving::guided_solver;
pub use rate::rate_player;
pub use rating::{Pairing, Rating, Zero, fit_ratings};
pub use references::{NOVICES, Recipe, has_references, reference_network, reference_players, scale_or_bare};
pub use review::{Judge, Judgement, Review};
pub use scale::{BOOK_SIZE, Effort, Placing, Scale, place};
pub use spec::{MAX_MILLISECONDS, PlayerSpec};
pub use sprt::{Sprt, SprtVerdict};
pub use summary::{Summary, mean_and_interval, score_interval};
pub use team::Team;
pub use tournament::{Standing, Tournament};
