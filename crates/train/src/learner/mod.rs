//! The learner: burn's autodiff and optimisers over batches from the replay buffer.

mod gradient;
mod optimiser;
mod schedule;
mod steps;
mod stored;

pub(crate) use gradient::shard_count;
pub(crate) use schedule::Schedule;
pub(crate) use steps::Learner;

#[cfg(test)]
mod tests;
