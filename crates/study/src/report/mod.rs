//! Findings as a document, which prints as text and can be written as one page.

mod bands;
mod document;
mod page;
mod plots;

pub use bands::{Band, Spread, plot_bands};
pub use document::{Moment, Report, interval_text, margin_text};
pub use kboo_util::Table;
pub use page::{is_edited, is_report, sealed};
pub use plots::{Series, plot_intervals, plot_values};
