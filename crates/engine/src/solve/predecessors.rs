//! The quiet moves of a level, those that catch nothing, followed forwards and backwards.

use kboo_rules::{End, Player, Position, Rules};
use rayon::prelude::*;

use super::ranking::Boards;

/// What can follow a board whose mover is South.
pub(super) enum Sequel<'a> {
    /// The game is over, with this margin.
    End(i32),
    /// A move caught seeds.
    Catch(&'a Position),
    /// A quiet move or a pass keeps the seeds on the board, and North is to move.
    Quiet(&'a Position),
}

#[inline(always)]
pub(super) fn for_each_sequel(rules: &Rules, boards: &Boards, board: usize, mut visit: impl FnMut(Sequel)) {
    let position = rules.bare_position(boards.sides(board), Player::South);
    let state = rules.begin(position);
    if let Some(score) = state.score() {
        visit(Sequel::End(score.margin(Player::South)));
    } else if state.mover() == Player::North {
        visit(Sequel::Quiet(state.position()));
    } else {
        for action in state.legal() {
            let next = rules.after_turn(&position, action);
            visit(match next.same_era(&position) {
                true => Sequel::Quiet(&next),
                false => Sequel::Catch(&next),
            });
        }
    }
}

/// Finds the boards that a board is a quiet sequel of.
pub(super) struct Predecessors<'a> {
    rules: &'a Rules,
    boards: &'a Boards<'a>,
    /// Every quiet move as (to, from), in order. Relays cannot be undone, so theirs are listed.
    listed: Option<Vec<(u32, u32)>>,
}

impl<'a> Predecessors<'a> {
    /// The most memory that they take for each board of a level.
    pub fn bytes_per_board(rules: &Rules) -> f64 {
        if rules.options().laps > 1 { (12 * rules.action_count()) as f64 } else { 0.0 }
    }

    /// The most boards that a level may have.
    pub fn most_boards(rules: &Rules) -> f64 {
        if rules.options().laps > 1 { u32::MAX.into() } else { isize::MAX as f64 / 2.0 }
    }

    pub fn new(rules: &'a Rules, boards: &'a Boards<'a>) -> Self {
        let list = || {
            let add = |mut moves: Vec<(u32, u32)>, from: usize| {
                for_each_sequel(rules, boards, from, |sequel| {
                    if let Sequel::Quiet(to) = sequel {
                        moves.push((boards.ranking.rank(to) as u32, from as u32));
                    }
                });
                moves
            };
            let parts = (0..boards.ranking.size()).into_par_iter().fold(Vec::new, add);
            let mut moves: Vec<(u32, u32)> = parts.flatten_iter().collect();
            moves.par_sort_unstable();
            moves
        };
        Self { rules, boards, listed: (rules.options().laps > 1).then(list) }
    }

    /// Appends them, once for each move.
    #[inline(always)]
    pub fn push(&self, board: usize, found: &mut Vec<usize>) {
        if let Some(moves) = &self.listed {
            let moves = &moves[moves.partition_point(|&(to, _)| (to as usize) < board)..];
            found.extend(
                moves.iter().take_while(|(to, _)| *to as usize == board).map(|&(_, from)| from as usize),
            );
            return;
        }
        let (rules, ranking, [near, far]) = (self.rules, self.boards.ranking, self.boards.sides(board));
        let before = rules.bare_position([far, near], Player::South);
        rules.for_each_unsown(&before, |lifted| found.push(ranking.rank(lifted)));
        if rules.options().end == End::Both && rules.begin(before).mover() == Player::North {
            found.push(ranking.rank(&before));
        }
    }
}
