//! Players held against exact play: suites of solved positions, and the best reply to a player.

mod exploit;
mod sample;
mod score;
mod suite;
mod test_position;

pub use exploit::{BestReply, best_reply};
pub use sample::{SamplePlan, from_random_games};
pub use score::{ErrorRate, Mistake, SuiteScore, score_with};
pub use suite::{Suite, find_suite, questions};
pub use test_position::TestPosition;
