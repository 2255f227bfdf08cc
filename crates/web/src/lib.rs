//! Internal to kboo: the browser app and its server.
//!
//! The server keeps no games. Each request names the rules, the start and the moves, and [`App`]
//! answers it with lines of JSON. `page/types.js` gives their shapes.

mod analysis;
mod app;
mod curves;
mod experts;
mod files;
mod http;
mod limits;
mod play;
mod records;
mod refusal;
mod runs;
mod setup;
mod view;

pub use app::{App, Caller};
pub use http::serve;
pub use refusal::Refusal;
