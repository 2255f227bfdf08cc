//! What the solver can prove of one game before a deadline.

use std::time::{Duration, Instant};

use kboo_rules::{Game, Hole, Relative, Rules, Seat};
use kboo_search::Limit;
use kboo_solve::{Solution, Solver, Tables};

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

    /// A solution whose margin is exact, found within `share` of the time left. What the tables cover
    /// needs no time.
    fn solve(&mut self, game: &Game, share: f64) -> Option<Solution> {
        let time = self.deadline.saturating_duration_since(Instant::now()).mul_f64(share);
        self.solver
            .solve(game, &Limit::default().time(time), |_| {})
            .ok()
            .filter(|found| found.low == found.high)
    }

    /// South's final margin with best play, if `share` of the time left proves it.
    pub fn margin(&mut self, game: &Game, share: f64) -> Option<i32> {
        game.score().map(|score| score.margin(Seat::South)).or_else(|| {
            Some(Relative(self.solve(game, share)?.margin).absolute(game.mover()).relative(Seat::South).0)
        })
    }

    /// Up to `most` moves of best play, as far as each is proven. `game` is left at their end.
    pub fn line(&mut self, game: &mut Game, most: usize) -> Vec<Hole> {
        let deadline = self.deadline;
        let limit = || Limit::default().time(deadline.saturating_duration_since(Instant::now()) / 2);
        self.solver.best_line(game, most, &limit).unwrap_or_default()
    }
}
