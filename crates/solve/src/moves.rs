//! What the solvers prove of a position and of each of its moves.

use kboo_rules::{Game, Hole, Seat};
use kboo_search::Limit;
use kboo_util::Result;

use crate::{Bounds, GameResult, ResultSolver, Solution, Solver};

/// No margin is as large.
const UNKNOWN: i32 = i16::MAX as i32;
const OPEN: Bounds = Bounds { low: -UNKNOWN, high: UNKNOWN };

/// What is proven of one move.
pub struct ProvenMove {
    /// The hole that it lifts.
    pub hole: Hole,
    /// The bounds of its mover's final margin.
    pub bounds: Bounds,
    /// The game after it.
    pub next: Game,
}

impl ProvenMove {
    /// That margin, if it is exact.
    pub fn margin(&self) -> Option<i32> {
        (self.bounds.low == self.bounds.high).then_some(self.bounds.low)
    }
}

/// The proofs so far. Each method adds what one solver finds within a limit.
pub struct MoveProofs<'a> {
    game: &'a Game,
    /// What has been proven of the position as a whole. That is often sooner done than its moves, whose games have one
    /// more position to remember.
    whole: Bounds,
    /// One for each legal move.
    pub moves: Vec<ProvenMove>,
}

impl<'a> MoveProofs<'a> {
    /// Nothing is proven yet.
    pub fn new(game: &'a Game) -> Self {
        let unknown = |hole| {
            let mut next = game.clone();
            next.play(hole).expect("the move is legal");
            ProvenMove { hole, bounds: OPEN, next }
        };
        Self { game, whole: OPEN, moves: game.legal_moves().map(unknown).collect() }
    }

    /// The bounds of the mover's final margin with best play.
    pub fn bounds(&self) -> Bounds {
        let most = |bound: fn(Bounds) -> i32| self.moves.iter().map(|proven| bound(proven.bounds)).max();
        most(|bounds| bounds.low)
            .zip(most(|bounds| bounds.high))
            .map_or(self.whole, |(low, high)| narrowed(self.whole, [low, high]))
    }

    /// Seeks the position's result, and a move that keeps it.
    pub fn prove_result(&mut self, solver: &mut ResultSolver, limit: &Limit) -> Result<()> {
        if self.bounds().result().is_none() {
            let found = solver.solve(self.game, limit, |_| {})?;
            let [low, high] = margins_of(found.at_least, found.at_most);
            self.learn([low, high], &found.best, high);
        }
        Ok(())
    }

    /// Seeks the position's margin, and the moves that keep it.
    pub fn prove_margin(&mut self, solver: &mut Solver, limit: &Limit) -> Result<()> {
        if self.bounds().low < self.bounds().high {
            let Solution { low, high, best, proven, .. } = solver.solve(self.game, limit, |_| {})?;
            self.learn([low, high], if proven { &best } else { &[] }, high - i32::from(proven));
        }
        Ok(())
    }

    /// The position has these bounds, and so have its `best` moves. The others get `at_most`.
    fn learn(&mut self, bounds: [i32; 2], best: &[Hole], at_most: i32) {
        self.whole = narrowed(self.whole, bounds);
        for proven in &mut self.moves {
            proven.bounds = narrowed(
                proven.bounds,
                if best.contains(&proven.hole) { bounds } else { [-UNKNOWN, at_most] },
            );
        }
    }

    /// Seeks the result of each move. They share the limit.
    pub fn prove_results_of_moves(&mut self, solver: &mut ResultSolver, limit: &Limit) -> Result<()> {
        let open: Vec<&mut ProvenMove> =
            self.moves.iter_mut().filter(|proven| proven.bounds.result().is_none()).collect();
        let games: Vec<Game> = open.iter().map(|proven| proven.next.clone()).collect();
        for (proven, result) in open.into_iter().zip(solver.solve_all(&games, limit)?) {
            if let Some(result) = result.map(|result| result.for_seat(proven.next.mover(), self.game.mover()))
            {
                proven.bounds = narrowed(proven.bounds, margins_of(result, result));
            }
        }
        Ok(())
    }

    /// Seeks the margin of each move, each within a limit of its own.
    pub fn prove_margins_of_moves(&mut self, solver: &mut Solver, limit: &dyn Fn() -> Limit) -> Result<()> {
        for proven in self.moves.iter_mut().filter(|proven| proven.margin().is_none()) {
            let Solution { low, high, .. } = solver.solve(&proven.next, &limit(), |_| {})?;
            proven.bounds =
                narrowed(proven.bounds, for_seat([low, high], proven.next.mover(), self.game.mover()));
        }
        Ok(())
    }
}

impl Solver<'_> {
    /// Up to `most` moves of best play, as far as each is proven within a limit of its own. `game` is left at their end.
    pub fn best_line(
        &mut self,
        game: &mut Game,
        most: usize,
        limit: &dyn Fn() -> Limit,
    ) -> Result<Vec<Hole>> {
        let mut line = Vec::new();
        while line.len() < most && !game.is_over() {
            let solution = self.solve(game, &limit(), |_| {})?;
            let Some(&hole) = self.progress(game, &solution, &limit())?.first() else { break };
            game.play(hole)?;
            line.push(hole);
        }
        Ok(line)
    }
}

fn narrowed(bounds: Bounds, [low, high]: [i32; 2]) -> Bounds {
    Bounds { low: bounds.low.max(low), high: bounds.high.min(high) }
}

/// The bounds of a margin that follow from those of its result.
fn margins_of(at_least: GameResult, at_most: GameResult) -> [i32; 2] {
    let low = if at_least == GameResult::Loss { -UNKNOWN } else { at_least as i32 };
    [low, if at_most == GameResult::Win { UNKNOWN } else { at_most as i32 }]
}

/// The bounds of `seat`'s margin, given those of `owner`'s.
fn for_seat([low, high]: [i32; 2], owner: Seat, seat: Seat) -> [i32; 2] {
    if owner == seat { [low, high] } else { [-high, -low] }
}
