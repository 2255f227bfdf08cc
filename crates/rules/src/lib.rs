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

mod error;
mod notation;
mod options;
mod play;
mod record;
pub use play::retrograde;
mod rules;
mod value;
mod view;

pub use error::Error;
pub use notation::{Event, Lap, Turn, letters};
pub use options::properties::CaptureProperties;
pub use options::{Capture, End, LastSeed, Options, Repetition};
pub use play::game::Game;
pub use play::position::{Hole, Position, Seat};
pub use play::state::{Actions, Ending, Score, State};
pub use play::transfer::{Place, Transfer};
#[doc(hidden)]
pub use play::work::relay_work;
#[doc(hidden)]
pub use record::MoveNode;
pub use record::{Record, RecordEntry};
pub use rules::Rules;
pub use value::Reward;
pub use view::{Absolute, Relative};
