//! Building an exact level by retrograde analysis, on all threads.
//!
//! Catches lead to levels that are known, so each board starts with the most that it nets by a catch
//! and a count of its quiet moves. Then, for each stake from the highest down, the boards that win or
//! lose just that are found by a breadth-first search backwards, whose depth is their distance. Boards
//! that are still open at the end can circle for ever, or do no better, and net nothing.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU8, AtomicU16};

use kboo_rules::{Repetition, Rules};
use kboo_util::{Error, Result};
use rayon::prelude::*;

use crate::tables::level::{BoardValue, Kind, Level, Packing};
use crate::tables::moves::{Moves, Watch, watched};
use crate::tables::ranking::{Boards, Ranking};

/// The boards in one task of a pass over the level.
const PASS: usize = 1 << 14;
/// The boards whose predecessors are listed before any is looked at, so that cache misses overlap.
const BATCH: usize = 256;

/// What came of building an exact level.
pub(crate) enum Built {
    Level(Level),
    Stopped,
    /// Its seeds can circle, and the score then depends on which position came first.
    Circling,
}

/// The exact level after the last of `known`, which must all be exact.
pub(crate) fn build_exact(rules: &Rules, known: &[Level], watch: Watch) -> Result<Built> {
    let seeds = known.len();
    let (ranking, packing) = (Ranking::new(rules, seeds), Packing::new(seeds));
    let boards = Boards::new(&ranking);
    let Some(moves) = Moves::new(rules, &boards, watch) else { return Ok(Built::Stopped) };
    let Some(entries) = open_entries(&moves, known, &ranking, watch) else { return Ok(Built::Stopped) };
    let work = Work { entries, packing, moves, watch };
    if rules.options().repetition == Repetition::Owner && rules.options().can_repeat() && work.has_cycle() {
        return Ok(Built::Circling);
    }
    for stake in (1..=seeds as i32).rev() {
        let (mut front, mut distance) = (work.first_front(stake), 0);
        while !front.is_empty() {
            if distance > packing.longest_distance() {
                return Err(Error::Input(format!(
                    "with {seeds} seeds, {rules} has boards that are over {} moves from a catch, \
                     which is more than a table holds",
                    packing.longest_distance()
                )));
            }
            distance += 1;
            let Some(next) = work.next_front(&front, stake, distance) else { return Ok(Built::Stopped) };
            front = next;
        }
    }
    let mut circling = 0;
    let close = |entry: AtomicU16| {
        let entry = entry.into_inner();
        let is_open = packing.unpack_open(entry).is_some();
        circling += u64::from(is_open);
        if is_open { packing.pack(BoardValue { net: 0, distance: 0 }) } else { entry }.to_le()
    };
    let entries = work.entries.into_iter().map(close).collect();
    watch(circling);
    Ok(Built::Level(Level::new(rules, seeds, Kind::Exact, Arc::new(entries))))
}

fn open_entries(moves: &Moves, known: &[Level], ranking: &Ranking, watch: Watch) -> Option<Vec<AtomicU16>> {
    let (mut entries, packing) = (vec![0; ranking.size()], Packing::new(ranking.seeds()));
    entries.par_chunks_mut(PASS).enumerate().try_for_each(|(part, entries)| {
        for (entry, board) in entries.iter_mut().zip(PASS * part..) {
            let (best, quiet) = watched(watch, || moves.forwards(board, known))?;
            *entry = packing.pack_open(best, quiet);
        }
        watch(entries.len() as u64).then_some(())
    })?;
    Some(entries.into_iter().map(AtomicU16::new).collect())
}

struct Work<'a> {
    entries: Vec<AtomicU16>,
    packing: Packing,
    moves: Moves<'a>,
    watch: Watch<'a>,
}

impl Work<'_> {
    /// Closes the boards that win the stake by a catch, or lose it and have no quiet move left.
    fn first_front(&self, stake: i32) -> Vec<usize> {
        let packing = self.packing;
        let close = |(part, entries): (usize, &[AtomicU16])| {
            let mut closed = Vec::new();
            for (entry, board) in entries.iter().zip(PASS * part..) {
                let BoardValue { net, distance } = packing.unpack(entry.load(Relaxed));
                let first_open = packing.longest_distance() + 1;
                if (net == stake) & (distance >= first_open) | (net == -stake) & (distance == first_open) {
                    entry.store(packing.pack(BoardValue { net, distance: 0 }), Relaxed);
                    closed.push(board);
                }
            }
            closed
        };
        self.entries.par_chunks(PASS).enumerate().flat_map_iter(close).collect()
    }

    /// Closes the boards that win or lose the stake a move before `front`. The order in which threads
    /// get to a board does not change its entry.
    fn next_front(&self, front: &[usize], stake: i32, distance: u32) -> Option<Vec<usize>> {
        let packing = self.packing;
        // One distance too long is stored as the longest, and refused by the caller.
        let closed =
            |net| packing.pack(BoardValue { net, distance: distance.min(packing.longest_distance()) });
        let (won, lost) = (closed(stake), closed(-stake));
        let close = |batch: &[usize]| {
            // The predecessors of lost boards, and of won ones.
            let mut earlier = [0, 1].map(|_| Vec::with_capacity(4 * BATCH));
            for &board in batch {
                let is_won = packing.unpack(self.entries[board].load(Relaxed)).net > 0;
                self.moves.backwards(board, &mut earlier[usize::from(is_won)]);
            }
            let [mut winning, mut losing] = earlier.map(|boards| self.still_open(boards));
            winning.retain(|&board| self.update(board, |_, _| won) == Some(won));
            let one_fewer = |net, moves| match moves - 1 {
                0 if net <= -stake => lost,
                moves => packing.pack_open(net, moves),
            };
            losing.retain(|&board| self.update(board, one_fewer) == Some(lost));
            winning.append(&mut losing);
            winning.shrink_to_fit();
            (self.watch)(batch.len() as u64).then_some(winning)
        };
        Some(front.par_chunks(BATCH).map(close).collect::<Option<Vec<_>>>()?.concat())
    }

    /// Drops the closed boards. It has no branch to mispredict, so its loads all run at once.
    fn still_open(&self, mut boards: Vec<usize>) -> Vec<usize> {
        let mut kept = 0;
        for at in 0..boards.len() {
            boards[kept] = boards[at];
            kept += usize::from(self.packing.unpack_open(self.entries[boards[at]].load(Relaxed)).is_some());
        }
        boards.truncate(kept);
        boards
    }

    /// Changes a board's entry if it is open, and gives the new one.
    #[inline]
    fn update(&self, board: usize, change: impl Fn(i32, u32) -> u16) -> Option<u16> {
        let changed = |entry| self.packing.unpack_open(entry).map(|(net, moves)| change(net, moves));
        changed(self.entries[board].fetch_update(Relaxed, Relaxed, changed).ok()?)
    }

    /// Whether some boards remain once those without a quiet move have been peeled off, again and again.
    fn has_cycle(&self) -> bool {
        let quiet =
            |entry: &AtomicU16| self.packing.unpack_open(entry.load(Relaxed)).map_or(0, |open| open.1);
        let counts: Vec<AtomicU8> =
            self.entries.iter().map(|entry| AtomicU8::new(quiet(entry) as u8)).collect();
        let mut front: Vec<usize> =
            (0..counts.len()).filter(|&board| counts[board].load(Relaxed) == 0).collect();
        while !front.is_empty() {
            let peel = |batch: &[usize]| {
                let mut earlier = Vec::new();
                batch.iter().for_each(|&board| self.moves.backwards(board, &mut earlier));
                earlier.into_iter().filter(|&board| counts[board].fetch_sub(1, Relaxed) == 1)
            };
            front = front.par_chunks(BATCH).flat_map_iter(peel).collect();
        }
        counts.iter().any(|count| count.load(Relaxed) > 0)
    }
}
