//! All moves of a level's boards, listed in both directions.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use kboo_rules::{Rules, Seat};
use rayon::prelude::*;

use crate::bounds::Bounds;
use crate::tables::level::Level;
use crate::tables::moves::Watch;
use crate::tables::moves::{Sequel, for_each_sequel, watched};
use crate::tables::ranking::Boards;

/// The boards whose moves are listed together.
const PART: usize = 1 << 14;

/// The quiet moves between the boards of a level, and what their other moves are worth.
pub(crate) struct Graph {
    parts: Vec<Part>,
    /// Where each board's predecessors start, and at the end their number.
    starts: Vec<u32>,
    predecessors: Vec<u32>,
}

struct Part {
    /// Where each board's successors start, and at the end their number.
    starts: Vec<u32>,
    successors: Vec<u32>,
    /// For each board, the packed bounds of its best catch, or of the end of the game.
    exits: Vec<u16>,
}

impl Graph {
    /// The memory that it takes for each board. About two moves in three are possible and quiet.
    pub fn bytes_per_board(rules: &Rules) -> f64 {
        10.0 + 5.5 * rules.action_count() as f64
    }

    /// The most boards whose moves can be numbered.
    pub fn most_boards(rules: &Rules) -> f64 {
        f64::from(u32::MAX) / rules.action_count() as f64
    }

    /// Plays every move. `watch` is told of each board, and gives `false` to stop.
    pub fn new(rules: &Rules, boards: &Boards, known: &[Level], watch: Watch) -> Option<Self> {
        let size = boards.ranking.size();
        let part = |first: usize| {
            let part = Part::new(rules, boards, known, first..size.min(first + PART), watch)?;
            watch(part.exits.len() as u64).then_some(part)
        };
        let parts: Vec<Part> = (0..size).into_par_iter().step_by(PART).map(part).collect::<Option<_>>()?;
        let mut ends = zeros(size + 1);
        parts.par_iter().flat_map_iter(|part| &part.successors).for_each(|&to| {
            ends[to as usize].fetch_add(1, Relaxed);
        });
        let mut moves = 0;
        for end in &mut ends {
            moves += *end.get_mut();
            *end.get_mut() = moves;
        }
        // Each list is filled from its end, which leaves `ends` at the starts.
        let (mut graph, predecessors) =
            (Self { parts, starts: Vec::new(), predecessors: Vec::new() }, zeros(moves as usize));
        (0..size).into_par_iter().for_each(|from| {
            for &to in graph.successors(from) {
                let place = ends[to as usize].fetch_sub(1, Relaxed) - 1;
                predecessors[place as usize].store(from as u32, Relaxed);
            }
        });
        [graph.starts, graph.predecessors] =
            [ends, predecessors].map(|numbers| numbers.into_iter().map(AtomicU32::into_inner).collect());
        Some(graph)
    }

    /// The boards that a quiet move leads to, as their mover sees them.
    #[inline(always)]
    pub fn successors(&self, board: usize) -> &[u32] {
        let (Part { starts, successors, .. }, at) = (&self.parts[board / PART], board % PART);
        &successors[starts[at] as usize..starts[at + 1] as usize]
    }

    #[inline(always)]
    pub fn predecessors(&self, board: usize) -> &[u32] {
        &self.predecessors[self.starts[board] as usize..self.starts[board + 1] as usize]
    }

    /// What the mover nets by the best catch, or because the game is over. Without either it is the least there is.
    #[inline(always)]
    pub fn exit(&self, board: usize) -> Bounds {
        Bounds::unpack(self.parts[board / PART].exits[board % PART])
    }
}

impl Part {
    fn new(
        rules: &Rules,
        boards: &Boards,
        known: &[Level],
        range: std::ops::Range<usize>,
        watch: Watch,
    ) -> Option<Self> {
        let (mut starts, mut successors, mut exits) = (vec![0], Vec::new(), Vec::new());
        for board in range {
            let mut exit = Bounds::exactly(-(boards.ranking.seeds() as i32));
            let visit = |sequel: Sequel| match sequel {
                Sequel::End(margin) => exit = Bounds::exactly(margin),
                Sequel::Catch(next) => exit = exit.or(known[next.seeds_on_board()].bounds(next, Seat::South)),
                Sequel::Quiet(next) => successors.push(boards.ranking.rank(next) as u32),
            };
            watched(watch, || for_each_sequel(rules, boards, board, visit))?;
            starts.push(successors.len() as u32);
            exits.push(exit.pack());
        }
        starts.shrink_to_fit();
        successors.shrink_to_fit();
        Some(Self { starts, successors, exits })
    }
}

fn zeros(count: usize) -> Vec<AtomicU32> {
    (0..count).into_par_iter().map(|_| AtomicU32::new(0)).collect()
}
