//! Reads text and TOML settings as people really write them, and says where a fault is.

mod choices;
mod error;
mod setting;
mod settings;
mod text;
mod words;

pub use choices::{combinations, parse_choices};
pub use error::InputError;
pub use setting::Setting;
pub use settings::{FromSettings, parse_override, parse_settings};
pub use text::{decode, encode_like, lines, path, read_bytes, read_text, writable};
pub use words::{excerpt, suggestion};
