//! What the solver proves for `kboo analyze`, in the time that it has.

use std::time::Duration;

use kboo_arena::{Builtin, guided_solver};
use kboo_rules::{Game, Record};
use kboo_search::{Limit, MoveAnalysis};
use kboo_solve::{GameResult, MoveProofs, ProvenMove, ResultSolver};
use kboo_util::Result;

use crate::cli::progress::spinner;

/// The positions that the solver searches if it is given no time. They take a fraction of a second.
const DEFAULT_NODES: u64 = 120_000;

/// What is proven of a position and its moves. Each result is the mover's, and `None` where it is not proven.
pub struct Results {
    pub of_position: Option<GameResult>,
    of_moves: Vec<(usize, Option<GameResult>)>,
}

impl Results {
    pub fn of_move(&self, action: usize) -> Option<GameResult> {
        self.of_moves.iter().find(|found| found.0 == action)?.1
    }

    /// The first of a player's moves that no other is proven to match in every case and to beat in some. A proven
    /// draw comes before an unproven move that the player does not expect to win with.
    pub fn best<'a>(&self, moves: &'a [MoveAnalysis]) -> &'a MoveAnalysis {
        let range = |found: &MoveAnalysis| match self.of_move(found.action) {
            Some(result) => [result; 2],
            None => [GameResult::Loss, self.of_position.unwrap_or(GameResult::Win)],
        };
        let is_beaten =
            |own: [GameResult; 2]| moves.iter().map(range).any(|other| other[0] >= own[1] && other != own);
        let first = moves.iter().find(|found| !is_beaten(range(found))).unwrap_or(&moves[0]);
        let value = first.searched_value().or((first.action == moves[0].action).then_some(first.value));
        let is_doubtful = self.of_move(first.action).is_none()
            && self.of_position.is_none()
            && value.is_none_or(|value| value <= 0.0);
        moves
            .iter()
            .find(|found| is_doubtful && self.of_move(found.action) == Some(GameResult::Draw))
            .unwrap_or(first)
    }
}

/// Proves a game's position, and that before each turn of a record if one is given.
pub fn prove(
    game: &Game,
    record: Option<&Record>,
    player: &Builtin,
    ms: Option<u64>,
) -> Result<(Results, Vec<Results>)> {
    let _bar = spinner("the solver is at work").with_finish(indicatif::ProgressFinish::AndClear);
    let solver = guided_solver(game.rules(), player.tables(), player.network());
    let solver = &mut if ms.is_some() { solver } else { solver.on_one_thread() };
    let tasks = 2 * (u32::from(!game.is_over()) + u32::from(record.is_some()));
    let limit = &match ms {
        Some(ms) => Limit::default().time(Duration::from_millis(ms) / tasks),
        None => Limit::default().nodes(DEFAULT_NODES / u64::from(tasks)),
    };
    let mut proofs = MoveProofs::new(game);
    proofs.prove_result(solver, limit)?;
    proofs.prove_results_of_moves(solver, limit)?;
    let of_move = |proven: &ProvenMove| Some((game.action_of(proven.hole)?, proven.bounds.result()));
    let own = Results {
        of_position: proofs.bounds().result(),
        of_moves: proofs.moves.iter().filter_map(of_move).collect(),
    };
    let of_turns = record.map(|record| of_turns(solver, record, limit)).transpose()?.unwrap_or_default();
    Ok((own, of_turns))
}

fn of_turns(solver: &mut ResultSolver, record: &Record, limit: &Limit) -> Result<Vec<Results>> {
    let mut games = vec![record.game_after(0)];
    for &hole in record.moves() {
        let mut next = games[games.len() - 1].clone();
        next.play(hole)?;
        games.push(next);
    }
    // The end of a game is the easiest, and what is learned there helps before it.
    games.reverse();
    let results = solver.solve_all(&games, limit)?;
    let played =
        |at: usize| games[at].action_of(record.moves()[games.len() - 1 - at]).expect("the move is legal");

    let after =
        |at: usize| results[at - 1].map(|result| result.for_seat(games[at - 1].mover(), games[at].mover()));
    // Where there was something to keep, it matters which other moves would have kept it.
    let (mut places, mut others) = (Vec::new(), Vec::new());
    for at in (1..games.len()).filter(|&at| results[at] > Some(GameResult::Loss)) {
        for action in games[at].state().legal().filter(|&action| action != played(at)) {
            let mut next = games[at].clone();
            next.play_action(action)?;
            places.push((at, action));
            others.push(next);
        }
    }
    let mut of_moves: Vec<Vec<_>> =
        (0..games.len()).map(|at| Vec::from_iter((at > 0).then(|| (played(at), after(at))))).collect();
    for ((&(at, action), next), result) in places.iter().zip(&others).zip(solver.solve_all(&others, limit)?) {
        of_moves[at].push((action, result.map(|result| result.for_seat(next.mover(), games[at].mover()))));
    }
    let turns = results.into_iter().zip(of_moves).skip(1).rev();
    Ok(turns.map(|(of_position, of_moves)| Results { of_position, of_moves }).collect())
}
