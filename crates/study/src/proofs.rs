//! What the solver can prove of one game before a deadline.

use std::time::{Duration, Instant};

use kboo_engine::search::Limit;
use kboo_engine::solve::{Solution, Solver, Tables};
use kboo_rules::{Game, Hole, Player as Seat, Rules};

pub struct Proofs<'a> {
    solver: Solver<'a>,
    deadline: Instant,
}

impl<'a> Proofs<'a> {
    pub fn new(rules: &Rules, tables: Option<&'a Tables>, time: Duration) -> Self {
        Self { solver: Solver::new(rules, tables), deadline: Instant::now() + time }
    }

    /// Sets the deadline anew.
    pub fn allow(&mut self, time: Duration) {
        self.deadline = Instant::now() + time;
    }

    fn solve(&mut self, game: &Game) -> Option<Solution> {
        let left = self.deadline.checked_duration_since(Instant::now())?;
        Some(self.solver.solve(game, &Limit::default().time(left), |_| {})).filter(|solution| solution.proven)
    }

    /// South's final margin with best play.
    pub fn margin(&mut self, game: &Game) -> Option<i32> {
        let sign = if game.mover() == Seat::South { 1 } else { -1 };
        game.score().map(|score| score.margin(Seat::South)).or_else(|| Some(sign * self.solve(game)?.margin))
    }

    /// Up to `most` moves of best play, as far as each is proven to keep South's `margin`.
    /// `game` is left at their end.
    pub fn line(&mut self, game: &mut Game, margin: i32, most: usize) -> Vec<Hole> {
        let mut line = Vec::new();
        while line.len() < most && !game.is_over() {
            // Of equal moves, the tables know the one that does not mark time.
            let direct =
                self.solver.tables().and_then(|tables| tables.analyse(game)).map(|found| found.best().hole);
            let best = self.solve(game).map(|solution| solution.best).unwrap_or_default();
            let keeps = |hole| {
                let mut next = game.clone();
                (next.play(hole).is_ok() && self.margin(&next) == Some(margin)).then_some((hole, next))
            };
            let Some((hole, next)) = direct.into_iter().chain(best).find_map(keeps) else { break };
            line.push(hole);
            *game = next;
        }
        line
    }
}
