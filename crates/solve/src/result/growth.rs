//! How a solver's table of known positions and its endgame tables grow with the search, within its memory.

use kboo_rules::Game;
use kboo_search::Budget;

use super::solver::ResultSolver;
use super::transpositions::TranspositionTable;
use crate::tables::effort::level_cost;
use crate::tables::ranking::ways;
use crate::tables::room::{memory_needed, needs_bounds};

/// The shares of the memory for known positions, for tables, and for what is being saved or written.
/// What is left over is needed while the known positions move to a larger table.
const KNOWN_SHARE: f64 = 0.6;
const TABLE_SHARE: f64 = 0.25;
pub(super) const WRITING_SHARE: f64 = 0.12;
/// The table of known positions starts with at least this many entries, and grows by this factor.
const LEAST_ENTRIES: usize = 1 << 14;
const GROWTH: usize = 4;
/// It does not grow while less than one entry in so many is taken.
const NEARLY_EMPTY: usize = 16;
/// A level of tables is built once the search has visited this many positions for each of its boards. So building takes a
/// part of the time only, whether or not it helps.
const NODES_PER_EXACT_BOARD: f64 = 0.25;
const NODES_PER_BOUNDED_BOARD: f64 = 16.0;

impl ResultSolver<'_> {
    /// The size of the table of known positions after a search of so many.
    pub(super) fn entries_for(&self, nodes: u64) -> usize {
        let most = (KNOWN_SHARE * self.bytes) as usize / TranspositionTable::ENTRY_BYTES;
        let sizes = std::iter::successors(Some(most), |size| Some(size / GROWTH));
        sizes.take_while(|&size| size >= LEAST_ENTRIES && size as u64 > nodes).last().unwrap_or(most)
    }

    /// Enlarges the table of known positions if that is due. Gives the count of positions at which it next is.
    pub(super) fn make_room(&mut self) -> u64 {
        let entries = self.entries_for(self.nodes.min(self.known.capacity() as u64));
        let capacity = self.known.capacity();
        if entries > capacity {
            // Long relays count as many positions, and fill no entries.
            if capacity >= LEAST_ENTRIES && self.known.packed().nth(capacity / NEARLY_EMPTY).is_none() {
                return self.nodes + capacity as u64;
            }
            self.known = self.known.resized(entries);
        }
        if entries < self.entries_for(u64::MAX) {
            (entries as u64).max(self.nodes + entries as u64 / 4)
        } else {
            u64::MAX
        }
    }

    /// Builds the levels of its own tables that are due. Gives the count of positions at which the next one is.
    pub(super) fn grow_tables(&mut self, game: &Game, budget: &Budget) -> u64 {
        let per_board =
            if needs_bounds(&self.rules) { NODES_PER_BOUNDED_BOARD } else { NODES_PER_EXACT_BOARD };
        // Tables that could never cover half of the position's seeds would hardly be reached.
        let is_in_reach =
            memory_needed(&self.rules, game.position().seeds_on_board() / 2) <= TABLE_SHARE * self.bytes;
        while let Some(own) = self.own.as_mut().filter(|_| is_in_reach && !self.has_all_tables) {
            let seeds = own.next_seeds();
            if seeds > game.position().seeds_on_board()
                || memory_needed(&self.rules, seeds) > TABLE_SHARE * self.bytes
            {
                break;
            }
            let soonest = (per_board * ways(seeds, self.rules.hole_count())) as u64;
            let due = if self.nodes < soonest {
                soonest
            } else {
                (per_board * level_cost(&self.rules, seeds)) as u64
            };
            if self.nodes < due {
                return due;
            }
            match own.grow(&|_| !budget.is_late(0, 1)) {
                Ok(true) => {}
                Ok(false) => break,
                // The levels so far are still right.
                Err(_) => self.has_all_tables = true,
            }
        }
        u64::MAX
    }

    /// Saves its state, if it has a file for that. A search under way has visited `uncounted` positions more.
    pub(super) fn save(&self, uncounted: u64) {
        if let Some(file) = &self.state_file {
            file.save(
                &self.rules,
                &self.known,
                self.nodes + uncounted,
                (WRITING_SHARE * self.bytes) as usize,
            );
        }
    }
}
