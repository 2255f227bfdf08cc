//! The moves of a level's boards: all of them forwards, and backwards the quiet ones, which catch nothing.

use kboo_rules::retrograde::Retrograde;
use kboo_rules::{End, Position, Rules, Seat, relay_work};
use rayon::prelude::*;

use crate::tables::level::Level;
use crate::tables::ranking::Boards;
use crate::tables::sides::SideMoves;

/// Is told of work as it is done, two units to a board, and says whether to go on.
pub type Watch<'a> = &'a (dyn Fn(u64) -> bool + Sync);

/// The boards between two questions whether to go on.
const WATCH_PERIOD: usize = 1 << 14;

/// What can follow a board whose mover is South.
pub(crate) enum Sequel<'a> {
    /// The game is over, with this margin.
    End(i32),
    /// A move caught seeds.
    Catch(&'a Position),
    /// A quiet move or a pass keeps the seeds on the board, and North is to move.
    Quiet(&'a Position),
}

#[inline(always)]
pub(crate) fn for_each_sequel(rules: &Rules, boards: &Boards, board: usize, mut visit: impl FnMut(Sequel)) {
    let position = Retrograde(rules).bare_position(boards.sides(board), Seat::South);
    let state = rules.begin(position);
    if let Some(score) = state.score() {
        visit(Sequel::End(score.margin(Seat::South)));
    } else if state.mover() == Seat::North {
        visit(Sequel::Quiet(state.position()));
    } else {
        for action in state.legal() {
            let next = Retrograde(rules).after_turn(&position, action);
            visit(match next.same_era(&position) {
                true => Sequel::Quiet(&next),
                false => Sequel::Catch(&next),
            });
        }
    }
}

/// Does the `work` of a board. If that met a long relay, it asks `watch`, and gives `None` if that says to stop.
#[inline(always)]
pub(crate) fn watched<T>(watch: Watch, work: impl FnOnce() -> T) -> Option<T> {
    let before = relay_work();
    let done = work();
    (relay_work() == before || watch(0)).then_some(done)
}

pub(crate) struct Moves<'a> {
    pub rules: &'a Rules,
    pub boards: &'a Boards<'a>,
    pub way: Way<'a>,
}

/// How moves are found. The rules decide which ways are open.
pub(crate) enum Way<'a> {
    /// Looked up side by side, which is the fastest.
    BySides(SideMoves<'a>),
    /// Played, and undone.
    Undone,
    /// Played. Relays cannot be undone, so every quiet move is listed as (to, from), in order.
    Listed(Vec<(u32, u32)>),
}

impl<'a> Moves<'a> {
    /// The most memory that they take for each board of a level.
    pub fn bytes_per_board(rules: &Rules) -> f64 {
        if rules.options().laps > 1 { (12 * rules.action_count()) as f64 } else { 0.0 }
    }

    /// The most boards that a level may have.
    pub fn most_boards(rules: &Rules) -> f64 {
        if rules.options().laps > 1 { u32::MAX.into() } else { isize::MAX as f64 / 2.0 }
    }

    /// Gives `None` if `watch` said to stop.
    pub fn new(rules: &'a Rules, boards: &'a Boards<'a>, watch: Watch) -> Option<Self> {
        let list = || {
            let add = |mut moves: Vec<(u32, u32)>, from: usize| {
                let visit = |sequel: Sequel| {
                    if let Sequel::Quiet(to) = sequel {
                        moves.push((boards.ranking.rank(to) as u32, from as u32));
                    }
                };
                watched(watch, || for_each_sequel(rules, boards, from, visit))?;
                (!from.is_multiple_of(WATCH_PERIOD) || watch(0)).then_some(moves)
            };
            let parts = (0..boards.ranking.size()).into_par_iter().try_fold(Vec::new, add);
            let mut moves: Vec<(u32, u32)> = parts.collect::<Option<Vec<_>>>()?.concat();
            moves.par_sort_unstable();
            Some(moves)
        };
        let way = match rules.options().laps {
            1 if Retrograde(rules).sides_are_apart() => Way::BySides(SideMoves::new(rules, boards)),
            1 => Way::Undone,
            _ => Way::Listed(list()?),
        };
        Some(Self { rules, boards, way })
    }

    /// The most that a board's mover nets by a catch or the end, and the count of its quiet moves.
    #[inline(always)]
    pub fn forwards(&self, board: usize, known: &[Level]) -> (i32, u32) {
        if let Way::BySides(sides) = &self.way
            && let Some(found) = sides.forwards(board, known)
        {
            return found;
        }
        let (mut best, mut quiet) = (-(self.boards.ranking.seeds() as i32), 0);
        for_each_sequel(self.rules, self.boards, board, |sequel| match sequel {
            Sequel::End(margin) => best = margin,
            Sequel::Catch(next) => {
                best = best.max(known[next.seeds_on_board()].margin(next, Seat::South));
            }
            Sequel::Quiet(_) => quiet += 1,
        });
        (best, quiet)
    }

    /// Appends the boards from which a quiet move leads to this one, once for each move.
    #[inline(always)]
    pub fn backwards(&self, board: usize, found: &mut Vec<usize>) {
        match &self.way {
            Way::BySides(sides) => sides.backwards(board, found),
            Way::Undone => self.undo(board, found),
            Way::Listed(moves) => {
                let moves = &moves[moves.partition_point(|&(to, _)| (to as usize) < board)..];
                found.extend(
                    moves.iter().take_while(|(to, _)| *to as usize == board).map(|&(_, from)| from as usize),
                );
            }
        }
    }

    #[inline(always)]
    fn undo(&self, board: usize, found: &mut Vec<usize>) {
        let (rules, ranking, [near, far]) = (self.rules, self.boards.ranking, self.boards.sides(board));
        let before = Retrograde(rules).bare_position([far, near], Seat::South);
        Retrograde(rules).for_each_unsown(&before, |lifted| found.push(ranking.rank(lifted)));
        if rules.options().end == End::Both && rules.begin(before).mover() == Seat::North {
            found.push(ranking.rank(&before));
        }
    }
}
