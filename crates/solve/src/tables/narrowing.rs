//! Building a level of bounds, on all threads.
//!
//! Where a repetition gives each player the seeds of their own side, a cycle's score depends on which of its positions
//! came first. A bound must hold whichever that is. So a player is sure of `k` seeds if they can force a catch or an
//! end that nets `k`, or else keep the game for ever among boards on which they hold `k` more. That is a co-Büchi game.
//!
//! It is solved for every `k` and both players at once, by two steps in turn. The first carries what is proven
//! backwards. The second assumes that each player can keep what they hold, and takes that back wherever they cannot.

use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicU16, AtomicU64};

use kboo_rules::{Repetition, Rules};
use rayon::prelude::*;

use crate::bounds::Bounds;
use crate::tables::cycles::search_cycles;
use crate::tables::graph::Graph;
use crate::tables::level::{Kind, Level};
use crate::tables::ranking::{Boards, Ranking};

/// The boards in one word of [`Work::waiting`].
const WORD: usize = 64;
/// The fewest words that a thread takes at a time.
const WORDS_PER_TASK: usize = 64;

/// The memory that building takes for each board of a level, besides its entry.
pub(crate) fn bytes_per_board(rules: &Rules) -> f64 {
    Graph::bytes_per_board(rules) + 3.5
}

/// The level of bounds after the last of `known`, or `None` if `watch` said to stop.
pub(crate) fn build_bounds(
    rules: &Rules,
    known: &[Level],
    watch: &(dyn Fn(u64) -> bool + Sync),
) -> Option<Level> {
    let (seeds, ranking) = (known.len(), Ranking::new(rules, known.len()));
    let (boards, size) = (Boards::new(&ranking), ranking.size());
    let held = |board| {
        let [near, far] = boards.sides(board).map(|side| side.iter().sum::<u8>() as i8);
        if rules.options().repetition == Repetition::Owner { near - far } else { 0 }
    };
    let held: Vec<i8> = (0..size).into_par_iter().map(held).collect();
    let nothing = Bounds { low: -(seeds as i32), high: seeds as i32 }.pack();
    let mut proven = vec![nothing; size];
    let work = Work {
        graph: Graph::new(rules, &boards, known, watch)?,
        entries: proven.par_iter().map(|&entry| AtomicU16::new(entry)).collect(),
        waiting: (0..size.div_ceil(WORD)).map(|_| AtomicU64::new(0)).collect(),
        watch,
    };
    loop {
        work.restart(&proven, |_, bounds| bounds);
        work.settle(|_, own, best| Bounds { low: own.low.max(best.low), high: own.high.min(best.high) })?;
        work.copy_to(&mut proven);

        let hope = |board: usize, Bounds { low, high }| i32::from(held[board]).clamp(low, high);
        work.restart(&proven, |board, bounds| Bounds::exactly(hope(board, bounds)));
        work.settle(|board, hoped, best| {
            let Bounds { low, high } = Bounds::unpack(proven[board]);
            Bounds { low: hoped.low.min(best.low).max(low), high: hoped.high.max(best.high).min(high) }
        })?;
        if work.copy_to(&mut proven) == 0 {
            break;
        }
    }
    if rules.options().repetition == Repetition::Owner {
        search_cycles(&work.graph, &held, seeds as i32, &mut proven, watch)?;
    }
    watch(size as u64);
    Some(Level::new(rules, seeds, Kind::Bounds, Arc::new(proven.into_iter().map(u16::to_le).collect())))
}

struct Work<'a> {
    graph: Graph,
    /// Each board's packed bounds.
    entries: Vec<AtomicU16>,
    /// A bit for each board that must be looked at again.
    waiting: Vec<AtomicU64>,
    watch: &'a (dyn Fn(u64) -> bool + Sync),
}

impl Work<'_> {
    /// Gives each board whose `proven` bounds are still apart those of `first`, and has it wait.
    fn restart(&self, proven: &[u16], first: impl Fn(usize, Bounds) -> Bounds + Sync) {
        self.waiting.par_iter().zip(proven.par_chunks(WORD)).enumerate().for_each(
            |(word, (waiting, proven))| {
                let mut bits = 0;
                for (bit, bounds) in proven.iter().copied().map(Bounds::unpack).enumerate() {
                    self.entries[WORD * word + bit].store(first(WORD * word + bit, bounds).pack(), Relaxed);
                    bits |= u64::from(bounds.low < bounds.high) << bit;
                }
                waiting.store(bits, Relaxed);
            },
        );
    }

    /// Replaces the bounds of waiting boards until none changes. `update` is given a board, its bounds and those of
    /// its best move. Each bound only ever moves one way, so the end is the same in whatever order threads work.
    fn settle(&self, update: impl Fn(usize, Bounds, Bounds) -> Bounds + Sync) -> Option<()> {
        let sweep = |(word, waiting): (usize, &AtomicU64)| {
            let (mut bits, mut has_changed) =
                (if waiting.load(Relaxed) == 0 { 0 } else { waiting.swap(0, SeqCst) }, false);
            while bits != 0 {
                has_changed |= self.revise(WORD * word + bits.trailing_zeros() as usize, &update);
                bits &= bits - 1;
            }
            has_changed
        };
        let words = || self.waiting.par_iter().enumerate().with_min_len(WORDS_PER_TASK);
        while words().map(sweep).reduce(|| false, |a, b| a | b) {
            (self.watch)(0).then_some(())?;
        }
        Some(())
    }

    /// Updates a board, and says whether it changed. Its predecessors then wait.
    ///
    /// All accesses have one order. So a thread that finds a predecessor waiting can be sure that whoever takes that
    /// will see the new bounds.
    #[inline(always)]
    fn revise(&self, board: usize, update: &impl Fn(usize, Bounds, Bounds) -> Bounds) -> bool {
        let bounds = |board: usize| Bounds::unpack(self.entries[board].load(SeqCst));
        let successors = self.graph.successors(board).iter();
        let best = successors.fold(self.graph.exit(board), |best, &next| best.or(-bounds(next as usize)));
        let (old, new) = (bounds(board), update(board, bounds(board), best));
        if new != old {
            self.entries[board].store(new.pack(), SeqCst);
            for &earlier in self.graph.predecessors(board) {
                let (waiting, bit) = (&self.waiting[earlier as usize / WORD], 1 << (earlier as usize % WORD));
                if waiting.load(SeqCst) & bit == 0 {
                    waiting.fetch_or(bit, SeqCst);
                }
            }
        }
        new != old
    }

    /// Copies the entries, and gives the number that differed.
    fn copy_to(&self, proven: &mut [u16]) -> usize {
        let differs = |(proven, entry): (&mut u16, &AtomicU16)| {
            usize::from(std::mem::replace(proven, entry.load(Relaxed)) != *proven)
        };
        proven.par_iter_mut().zip(&self.entries).map(differs).sum()
    }
}
