//! The runs folder, as the page sees it.

pub mod curves;
mod file_cache;
mod folder;
pub mod list;
pub mod networks;
mod standing;
mod sweeps;

pub use curves::MetricsFiles;
pub use folder::Runs;
