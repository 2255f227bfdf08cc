//! What a search that is under way can tell of its progress.

use kboo_rules::{Hole, Seat};

use super::transpositions::{Knowledge, TranspositionTable};
use crate::bounds::GameResult;
use crate::line::{Goal, Line, Step};

/// How a search that is under way stands.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Attempt {
    /// Who seems to reach the goal that is being tried.
    pub seat: Seat,
    /// The result that this would make sure of for them: a win or a draw.
    pub result: GameResult,
    /// The moves by which they try, up to the opponent's first turn.
    pub moves: Vec<Hole>,
    /// The opponent's moves there that have been answered.
    pub answered: Vec<Hole>,
    /// And those that have not.
    pub open: Vec<Hole>,
    /// The positions that the solver has searched in all, those of its saved state included.
    pub nodes: u64,
}

/// How the search for a goal stands, as far as the table tells.
pub(super) fn attempt(mut line: Line, known: &TranspositionTable, nodes: u64) -> Attempt {
    let (rules, mut step, mut moves) = (line.game.rules(), line.root(), Vec::new());
    // How much cheaper it seems to prove South's goal than North's.
    let lean = |line: &Line, step: &Step| {
        let sure = |winner| if winner == Seat::South { f32::INFINITY } else { f32::NEG_INFINITY };
        let recalled = || match known.get(line.key(step))?.knowledge {
            Knowledge::Open(costs) => Some((costs[Seat::North] / costs[Seat::South]).ln()),
            Knowledge::Proven { winner, .. } => Some(sure(winner)),
        };
        line.winner_by_rules(step).or_else(|| line.winner_by_tables(step)).map(sure).or_else(recalled)
    };
    let seat = if lean(&line, &step).unwrap_or(0.0) >= 0.0 { Seat::South } else { Seat::North };
    let hole =
        |step: &Step, action| rules.hole_of(step.state.mover(), action).expect("a legal action has a hole");
    line.push(&step);
    while step.state.mover() == seat {
        let work =
            |&action: &usize| known.get(line.key(&line.after(action))).map_or(0, |entry| entry.work as u64);
        let Some(action) = step.state.legal().max_by_key(work) else { break };
        moves.push(hole(&step, action));
        step = line.after(action);
        line.push(&step);
    }
    let is_answered = |&action: &usize| lean(&line, &line.after(action)).is_some_and(f32::is_infinite);
    let (answered, open): (Vec<usize>, _) = step.state.legal().partition(is_answered);
    let [answered, open] =
        [answered, open].map(|actions| actions.into_iter().map(|action| hole(&step, action)).collect());
    let result = if line.goal == Goal::win_of(seat) { GameResult::Win } else { GameResult::Draw };
    Attempt { seat, result, moves, answered, open, nodes }
}
