//! When a search stops.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// The most simulations or nodes of one search; its counts then still fit their integers.
pub const MAX_NODES: u64 = 1_000_000_000;

/// When a search stops: at the first of the bounds that are set. The default sets none.
#[derive(Clone, Debug, Default)]
pub struct Limit {
    nodes: Option<u64>,
    time: Option<Duration>,
    stop: Option<Arc<AtomicBool>>,
}

impl Limit {
    /// Stops after adding this many simulations to the tree. With 0 the prior alone decides.
    pub fn nodes(self, nodes: u64) -> Self {
        Self { nodes: Some(nodes), ..self }
    }

    /// Stops after this much time.
    pub fn time(self, time: Duration) -> Self {
        Self { time: Some(time), ..self }
    }

    /// Stops soon after another thread sets this flag.
    pub fn flag(self, stop: Arc<AtomicBool>) -> Self {
        Self { stop: Some(stop), ..self }
    }

    pub(crate) fn start(&self) -> Budget<'_> {
        Budget {
            nodes: self.nodes.unwrap_or(MAX_NODES).min(MAX_NODES),
            deadline: self.time.and_then(|time| Instant::now().checked_add(time)),
            stop: self.stop.as_deref(),
        }
    }
}

/// A limit whose clock is running.
pub(crate) struct Budget<'a> {
    nodes: u64,
    deadline: Option<Instant>,
    stop: Option<&'a AtomicBool>,
}

impl Budget<'_> {
    /// Whether to stop after `nodes`. The clock and the flag are read once in `period`, a power of two.
    #[inline]
    pub fn is_spent(&self, nodes: u64, period: u64) -> bool {
        nodes >= self.nodes
            || (nodes & (period - 1) == period - 1
                && (self.stop.is_some_and(|stop| stop.load(Ordering::Relaxed))
                    || self.deadline.is_some_and(|deadline| Instant::now() >= deadline)))
    }
}
