//! The rules of Kboo and its mancala family: rule tables, positions, moves, notation and records.
//!
//! [`Rules`] is a checked table of [`Options`]. A [`Game`] plays by it and remembers what the
//! repetition rule needs.
//!
//! ```
//! use kboo_rules::{Game, Rules};
//!
//! let rules = Rules::preset("kboo")?;
//! let position = rules.parse_position("4-4-4-4-5-3-4-2-1-2-4-4-4-3-S")?;
//! let mut game = Game::from_position(&rules, position);
//! let turn = game.play_turn(rules.parse_move('E')?)?;
//! assert_eq!(turn.to_string(), "E5>d +3d +2c +3b");
//! assert_eq!(game.position_text(), "4-4-4-4-0-4-5-0-0-0-4-4-12-3-N");
//! # Ok::<(), kboo_rules::Error>(())
//! ```

mod actions;
mod board;
mod catch_filter;
mod catches;
mod describe;
mod diagram;
mod error;
mod game;
mod history;
mod move_text;
mod notation;
mod options;
mod position;
mod position_text;
mod presets;
mod properties;
mod record;
pub mod retrograde;
mod round;
mod rules;
mod sowing;
mod state;
mod transfer;
mod turn;
mod value;
mod view;
mod work;

pub use error::Error;
pub use game::Game;
pub use notation::{Event, Lap, Turn, letters};
pub use options::{Capture, End, LastSeed, Options, Repetition};
/// Another name for [`Seat`].
pub use position::Seat as Player;
pub use position::{Hole, Position, Seat};
pub use properties::CaptureProperties;
#[doc(hidden)]
pub use record::MoveNode;
pub use record::{Record, RecordEntry};
pub use rules::Rules;
pub use state::{Actions, Ending, Score, State};
pub use transfer::{Place, Transfer};
pub use value::Reward;
pub use view::{Absolute, Relative};
#[doc(hidden)]
pub use work::relay_work;
