//! When a search stops.

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use kboo_rules::relay_work;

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
}

/// The nodes and the time of a limit, where they are bounded.
pub fn bounds(limit: &Limit) -> (Option<u64>, Option<Duration>) {
    (limit.nodes.filter(|&nodes| nodes < MAX_NODES), limit.time.filter(|&time| time < Duration::MAX))
}

/// Whether the flag of a limit is set.
pub fn is_stopped(limit: &Limit) -> bool {
    limit.stop.as_ref().is_some_and(|stop| stop.load(Ordering::Relaxed))
}

thread_local! {
    /// The [`relay_work`] at which a budget was last found to have time left.
    static WORK_SEEN: Cell<u64> = const { Cell::new(0) };
}

/// A limit whose clock is running.
pub struct Budget<'a> {
    nodes: u64,
    deadline: Option<Instant>,
    stop: Option<&'a AtomicBool>,
}

impl<'a> Budget<'a> {
    /// Starts the clock.
    pub fn start(limit: &'a Limit) -> Self {
        Self {
            nodes: limit.nodes.unwrap_or(MAX_NODES).min(MAX_NODES),
            deadline: limit.time.and_then(|time| Instant::now().checked_add(time)),
            stop: limit.stop.as_deref(),
        }
    }

    /// The most nodes.
    pub fn nodes(&self) -> u64 {
        self.nodes
    }

    /// The same clock and flag, with other nodes.
    pub fn with_nodes(&self, nodes: u64) -> Self {
        Self { nodes, ..*self }
    }

    /// Whether the time is bounded.
    pub fn has_deadline(&self) -> bool {
        self.deadline.is_some()
    }

    /// Whether to stop after `nodes`.
    #[inline]
    pub fn is_spent(&self, nodes: u64, period: u64) -> bool {
        nodes >= self.nodes || self.is_late(nodes, period)
    }

    /// Whether the clock or the flag says to stop. They are read once in `period` nodes, a power of two, and
    /// after each long relay.
    #[inline]
    pub fn is_late(&self, nodes: u64, period: u64) -> bool {
        (nodes & (period - 1) == period - 1 || relay_work() != WORK_SEEN.get()) && self.is_late_now()
    }

    fn is_late_now(&self) -> bool {
        let is_late = self.stop.is_some_and(|stop| stop.load(Ordering::Relaxed))
            || self.deadline.is_some_and(|deadline| Instant::now() >= deadline);
        if !is_late {
            WORK_SEEN.set(relay_work());
        }
        is_late
    }
}

/// Counts the positions of a search on one thread. A long relay counts as the positions that take as long.
#[derive(Clone, Copy, Debug)]
pub struct NodeCounter {
    relay_work: u64,
}

impl NodeCounter {
    /// Starts counting on this thread.
    pub fn start() -> Self {
        Self { relay_work: relay_work() }
    }

    /// What a position counts, with the moves that were played since the last one.
    #[inline]
    pub fn count(&mut self) -> u64 {
        let before = std::mem::replace(&mut self.relay_work, relay_work());
        1 + self.relay_work - before
    }
}
