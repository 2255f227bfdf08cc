//! The small tables that a player builds for itself.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use kboo_rules::{Absolute, Position, Rules};
use kboo_search::Oracle;
use kboo_util::{all_cores, with_threads};

use crate::{Tables, needs_bounds, seeds_within};

/// So many boards take about a second. A board costs several times as much in a relay game, or where it holds bounds.
const MOST_BOARDS: f64 = 3e6;
const MOST_SLOW_BOARDS: f64 = 7e5;
/// The games whose tables a process keeps.
const KEPT: usize = 4;

/// Tables that are built when a position within them is first asked about.
#[derive(Debug)]
pub struct SmallTables {
    rules: Rules,
    /// The most seeds that they will cover. They cover fewer if the rules turn out to allow no more.
    seeds: usize,
    tables: OnceLock<Arc<Tables>>,
    /// The process that builds them.
    process: u32,
}

impl SmallTables {
    /// The tables of a game, which all its players share, or `None` if the rules have none.
    /// They cover at most half of the seeds.
    pub fn of(rules: &Rules) -> Option<Arc<Self>> {
        static LATEST: Mutex<Vec<Arc<SmallTables>>> = Mutex::new(Vec::new());
        let is_relay = rules.options().laps > 1;
        // In a relay game, bounds can take seconds to build, and the banks have mostly decided before they apply.
        Tables::new(rules).ok().filter(|_| !(is_relay && needs_bounds(rules)))?;
        let mut latest = LATEST.lock().unwrap_or_else(PoisonError::into_inner);
        // A fork does not copy the thread that was building tables, so the child would wait for those for ever.
        let process = std::process::id();
        latest.retain(|known| known.process == process || known.tables.get().is_some());
        if let Some(known) = latest.iter().find(|known| known.rules == *rules) {
            return Some(known.clone());
        }
        let most = if is_relay || needs_bounds(rules) { MOST_SLOW_BOARDS } else { MOST_BOARDS };
        let seeds = seeds_within(rules, most)?;
        latest.truncate(KEPT - 1);
        latest.insert(0, Arc::new(Self { rules: rules.clone(), seeds, tables: OnceLock::new(), process }));
        latest.first().cloned()
    }

    /// The tables, which are built now unless they have been.
    pub fn built(&self) -> &Arc<Tables> {
        self.tables.get_or_init(|| {
            let mut tables = Tables::new(&self.rules).expect("the rules have tables");
            // A thread of a pool would take up other games while it waited, and one of those could wait for it in turn.
            std::thread::scope(|scope| {
                // Whatever stops the build, the levels so far are whole.
                scope.spawn(|| {
                    with_threads(all_cores().min(4), || tables.grow_to(self.seeds, &|_| true)).is_ok()
                });
            });
            Arc::new(tables)
        })
    }

    /// The tables, if a position has few enough seeds for them.
    #[inline]
    pub fn for_position(&self, position: &Position) -> Option<&Tables> {
        (position.seeds_on_board() <= self.seeds).then(|| &**self.built())
    }
}

impl Oracle for SmallTables {
    #[inline]
    fn exact_margin(&self, position: &Position) -> Option<Absolute<i32>> {
        self.for_position(position)?.exact_margin(position)
    }

    #[inline]
    fn deciding_margin(&self, position: &Position) -> Option<Absolute<i32>> {
        self.for_position(position)?.deciding_margin(position)
    }

    fn serves(&self, rules: &Rules) -> bool {
        self.rules.differs_only_in_seeds(rules)
    }
}
