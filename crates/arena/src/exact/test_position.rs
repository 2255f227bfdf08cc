//! A position in which the move matters, with its exact answer.

use kboo_rules::{Game, State};
use kboo_search::Limit;
use kboo_solve::{Bounds, Solver, Tables};
use kboo_util::Result;

/// A live position without history, and the moves that keep its result: a win or a draw.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TestPosition {
    /// The position.
    pub state: State,
    /// A bit for each action that keeps the result.
    pub keeping: u32,
    /// Bounds of the mover's final margin with best play, which decide the result. They are equal if that margin is known.
    pub bounds: Option<Bounds>,
}

impl TestPosition {
    /// Whether an action keeps the result.
    pub fn is_kept_by(&self, action: usize) -> bool {
        self.keeping >> action & 1 == 1
    }

    /// The mover's final margin with best play, if it is known.
    pub fn margin(&self) -> Option<i32> {
        self.bounds.filter(|bounds| bounds.low == bounds.high).map(|bounds| bounds.low)
    }

    /// The chance that a random move loses the result.
    pub(crate) fn chance_of_error(&self) -> f64 {
        1.0 - f64::from(self.keeping.count_ones()) / self.state.legal().len() as f64
    }

    /// The question of a game's position, if the tables decide its result and that of every move, and some move loses it.
    pub fn look_up(tables: &Tables, game: &Game) -> Option<Self> {
        let result = tables.result(game.position(), game.mover())?;
        let game = &Game::from_position(game.rules(), *game.position());
        let decided = |(action, bounds): (usize, Bounds)| Some((action, bounds.deciding()?));
        let margins: Vec<_> =
            tables.bounds_of_moves(game)?.into_iter().map(decided).collect::<Option<_>>()?;
        // Where a repetition scores, a position can be worth something else than its best move is by itself.
        let found = Self::of_margins(game, margins.into_iter())
            .filter(|found| found.bounds.and_then(Bounds::result) == Some(result))?;
        if tables.margin(game.position(), game.mover()).is_some() {
            return Some(found);
        }
        let bounds = match game.rules().options().majority {
            // Tables count a game that is played to its end, but a majority ends it sooner and with another margin.
            true => Bounds::of_result(result, game.rules()),
            false => tables.bounds(game.position(), game.mover())?,
        };
        Some(Self { bounds: Some(bounds), ..found })
    }

    /// The same by a search of the position after each move, with the position itself as its history.
    /// Gives `None` also if `limit` leaves one of those unproven. Adds the positions searched to `nodes`.
    pub(crate) fn solve(
        solver: &mut Solver,
        game: &Game,
        limit: &Limit,
        nodes: &mut u64,
    ) -> Result<Option<Self>> {
        let (game, mut margins) = (&Game::from_position(game.rules(), *game.position()), Vec::new());
        for action in game.state().legal() {
            let mut next = game.clone();
            next.play_action(action)?;
            let solution = solver.solve(&next, limit, |_| {})?;
            *nodes += solution.nodes + 1;
            if solution.low != solution.high {
                return Ok(None);
            }
            margins.push((action, if next.mover() == game.mover() { solution.low } else { -solution.low }));
        }
        Ok(Self::of_margins(game, margins.into_iter()))
    }

    fn of_margins(game: &Game, margins: impl Iterator<Item = (usize, i32)> + Clone) -> Option<Self> {
        let best = margins.clone().map(|(_, margin)| margin).max()?;
        let keeping = margins.filter(|(_, margin)| margin.signum() == best.signum());
        let keeping = keeping.fold(0, |bits, (action, _)| bits | 1 << action);
        (keeping != game.state().legal().bits()).then_some(Self {
            state: *game.state(),
            keeping,
            bounds: Some(Bounds::exactly(best)),
        })
    }
}
