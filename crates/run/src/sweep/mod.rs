//! Sweeps: whether their runs can be compared, and what the comparison shows.

mod alike;
mod differences;
mod mean;
mod queue;
mod result;
mod statistics;

pub use alike::{check_alike, check_same_files};
pub use differences::{Difference, Effect, differences, effects, method, verdict};
pub use mean::{Point, mean_curve, mean_values};
pub use queue::{QUEUE_FILE, Queue, Stage};
pub use result::{RESULT_FILE, RESULT_FORMAT, SweepResult};
pub use statistics::{Axis, Row, Run, Setting, curve, table};
