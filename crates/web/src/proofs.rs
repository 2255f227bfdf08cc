//! The solvers' turns at a position's moves, between those of the search.

use kboo_arena::guided_solver;
use kboo_net::Network;
use kboo_rules::{Game, Hole};
use kboo_search::Limit;
use kboo_solve::{MoveProofs, ResultSolver, Solver, Tables};

use crate::limits;
use crate::refusal::Refusal;

/// The positions that one search for a margin may take in the first turn, and in the last, where that is about a
/// second. Each turn has four times those of the one before. A search for a result gets a share, being slower.
const TURN_NODES: [u64; 2] = [4_000, 4_096_000];
const RESULT_SHARE: u64 = 20;
/// Longer turns are spent on single moves only once the position's own result is known.
const HOPEFUL_NODES: u64 = 64_000;
/// The solver of results counts this much memory for the program around it.
const PROGRAM_MEGABYTES: usize = 40;
/// The moves of a proven line, and the positions that may be searched for each at least.
const LINE_MOVES: usize = 12;
const LINE_NODES: u64 = 5_000;

pub struct Proofs<'a> {
    pub known: MoveProofs<'a>,
    /// The best play after each move, once its margin is exact.
    pub lines: Vec<Vec<Hole>>,
    margins: Solver<'a>,
    results: ResultSolver<'a>,
    nodes: u64,
}

impl<'a> Proofs<'a> {
    /// Where the rules have any, `tables` must be given, or the solvers would build large ones of their own.
    pub fn new(game: &'a Game, tables: Option<&'a Tables>, guide: Option<&Network>) -> Result<Self, Refusal> {
        let (known, results) =
            (MoveProofs::new(game), guided_solver(game.rules(), tables, guide).on_one_thread());
        Ok(Self {
            lines: vec![Vec::new(); known.moves.len()],
            known,
            margins: Solver::new(game.rules(), tables).remembering(limits::SOLVER_MEGABYTES),
            results: results.megabytes(PROGRAM_MEGABYTES + limits::SOLVER_MEGABYTES)?,
            nodes: TURN_NODES[0],
        })
    }

    /// Gives the solvers their next turn, if they have one left. `limit` makes the limit of each search.
    pub fn take_turn(&mut self, limit: &dyn Fn() -> Limit) -> Result<(), Refusal> {
        let (nodes, moves) = (self.nodes, self.lines.len() as u64);
        if nodes > TURN_NODES[1] || moves == 0 {
            return Ok(());
        }
        self.nodes *= 4;
        self.known.prove_margin(&mut self.margins, &limit().nodes(nodes))?;
        self.known.prove_result(&mut self.results, &limit().nodes(nodes / RESULT_SHARE))?;
        if self.known.bounds().result().is_none() && nodes > HOPEFUL_NODES {
            return Ok(());
        }
        self.known.prove_margins_of_moves(&mut self.margins, &|| limit().nodes(nodes))?;
        self.known.prove_results_of_moves(&mut self.results, &limit().nodes(moves * nodes / RESULT_SHARE))?;
        for (proven, line) in self.known.moves.iter().zip(&mut self.lines) {
            if proven.margin().is_some() && line.is_empty() {
                *line = self.margins.best_line(&mut proven.next.clone(), LINE_MOVES, &|| {
                    limit().nodes(LINE_NODES.max(nodes / LINE_MOVES as u64))
                })?;
            }
        }
        Ok(())
    }
}
