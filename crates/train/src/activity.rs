//! What a run is doing at this moment, for a program to show while an iteration is slow.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// The work that is under way. It prints as, for example, `3 of 50 games, 7 of 40 learner steps`.
#[derive(Clone, Default)]
pub struct Activity {
    pub(crate) tables: Gauge,
    pub(crate) tuning: Gauge,
    pub(crate) games: Gauge,
    pub(crate) steps: Gauge,
    pub(crate) rating: Gauge,
}

/// How much of one kind of work is done. Clones share it.
#[derive(Clone, Default)]
pub(crate) struct Gauge(Arc<Counts>);

#[derive(Default)]
struct Counts {
    done: AtomicU64,
    /// 0 while no such work is under way.
    total: AtomicU64,
}

impl Gauge {
    /// Does `work`, which calls [`Gauge::advance`] up to `total` times.
    pub fn during<T>(&self, total: usize, work: impl FnOnce() -> T) -> T {
        self.0.done.store(0, Ordering::Relaxed);
        self.0.total.store(total as u64, Ordering::Relaxed);
        let result = work();
        self.0.total.store(0, Ordering::Relaxed);
        result
    }

    pub fn advance(&self) {
        self.0.done.fetch_add(1, Ordering::Relaxed);
    }

    fn describe(&self, unit: &str) -> Option<String> {
        let [done, total] = [&self.0.done, &self.0.total].map(|count| count.load(Ordering::Relaxed));
        (total > 0).then(|| format!("{done} of {total} {unit}"))
    }
}

impl fmt::Display for Activity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let gauges = [
            (&self.tables, "levels of endgame tables"),
            (&self.tuning, "GPU tuned to the network, which can take minutes"),
            (&self.games, "games"),
            (&self.steps, "learner steps"),
            (&self.rating, "rating games"),
        ];
        let parts: Vec<String> = gauges.iter().filter_map(|(gauge, unit)| gauge.describe(unit)).collect();
        if parts.is_empty() {
            f.write_str("checking and saving the network")
        } else {
            f.write_str(&parts.join(", "))
        }
    }
}
