//! Matches, tournaments, ratings and suites, for any players.

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use kboo_arena::{
    Match, MatchBudget, MatchEnding, MatchGame, Opening, Rating, RatingEstimate, Standing, Summary,
    Tournament, find_suite, score_with,
};
use kboo_train::scale_for;
use kboo_util::all_cores;
use pyo3::prelude::*;
use serde_json::{Value, json};

use crate::arguments::{Whole, warn};
use crate::entrants::Entrant;
use crate::long_call::{LongCall, raise};
use crate::position::Position;
use crate::rules::{Rules, from_json};

/// The games that a function is asked about at once, at most.
const MOST_AT_ONCE: usize = 1024;

pub fn as_openings(positions: Vec<Position>) -> Vec<Opening> {
    positions.into_iter().map(|each| Opening::new(each.start, each.moves)).collect()
}

/// The fields of a `MatchResult`.
#[pyfunction]
pub fn play_match<'py>(
    py: Python<'py>,
    entrants: [Entrant; 2],
    rules: Rules,
    games: usize,
    openings: Vec<Position>,
    seed: u64,
    threads: Option<usize>,
) -> PyResult<Bound<'py, PyAny>> {
    let (call, openings) = (LongCall::new(), as_openings(openings));
    let mut players = Entrant::players(&entrants, &call.caller)?;
    // Each game under way needs a process of an outside engine.
    if entrants.iter().any(Entrant::is_batched) && !players.iter().any(kboo_arena::Player::is_outside) {
        let of_thread = games.div_ceil(threads.unwrap_or_else(all_cores));
        let is_all_python = entrants.iter().all(Entrant::is_batched);
        let at_once = if is_all_python { games } else { of_thread.max(kboo_arena::BATCHED_GAMES) };
        players[0] = players[0].clone().with_games_at_once(at_once.min(MOST_AT_ONCE));
    }
    let plan = Match::new(rules.get(), [&players[0], &players[1]], games).openings(&openings).seed(seed);
    let played =
        call.on_threads(py, threads.map(|threads| Whole(threads as _)), |stop| plan.stop_on(stop).play())?;
    if let Some(fault) = played.iter().find_map(|game| match &game.ending {
        MatchEnding::Forfeit(_, fault) => Some(fault),
        _ => None,
    }) {
        warn(py, &format!("Some games were lost by forfeit. In the first, {fault}"))?;
    }
    from_json(py, &Summary::of(&played))
}

/// The fields of each player's `Standing`, in the order of the players.
#[pyfunction]
pub fn tournament<'py>(
    py: Python<'py>,
    entrants: Vec<Entrant>,
    rules: Rules,
    games: usize,
    openings: Vec<Position>,
    seed: u64,
    threads: Option<Whole>,
) -> PyResult<Bound<'py, PyAny>> {
    let call = LongCall::new();
    let players = Entrant::players(&entrants, &call.caller)?;
    let openings = as_openings(openings);
    let plan = Tournament::new(rules.get(), &players, games).openings(&openings).seed(seed);
    let standings = call.on_threads(py, threads, |stop| plan.stop_on(stop).play())?;
    let fields = |Standing { rating: Rating { elo, low, high, .. }, score, forfeits, .. }| json!({ "elo": elo, "elo_low": low, "elo_high": high, "score": score, "forfeits": forfeits });
    from_json(py, &standings.into_iter().map(fields).collect::<Value>())
}

/// The fields of a `Rating`, on the scale of the run `ladder`, or else of the player's own run or of the game.
#[pyfunction]
pub fn rate<'py>(
    py: Python<'py>,
    entrant: Entrant,
    rules: Rules,
    games: usize,
    ladder: Option<PathBuf>,
    seed: u64,
    threads: Option<Whole>,
) -> PyResult<Bound<'py, PyAny>> {
    let (call, own) = (LongCall::new(), entrant.path());
    let player = entrant.player(&call.caller)?;
    let forfeits = AtomicUsize::new(0);
    let on_game = &|game: &MatchGame| {
        forfeits.fetch_add(matches!(game.ending, MatchEnding::Forfeit(..)).into(), Ordering::Relaxed);
    };
    let RatingEstimate { rating: Rating { elo, low, high, .. }, scale, games, is_off_scale } = call
        .on_threads(py, threads, |stop| {
            let scale = scale_for(rules.get(), ladder.as_deref(), own.as_deref())?;
            scale.estimate(&player, MatchBudget { on_game, ..MatchBudget::games(games, seed, stop) })
        })?;
    if let forfeits @ 1.. = forfeits.into_inner() {
        warn(py, &format!("The player lost {forfeits} games by forfeit, which lowers its rating."))?;
    }
    if is_off_scale {
        warn(py, "The player is far stronger than the strongest reference, so only `elo_low` is sure.")?;
    }
    from_json(py, &json!({ "elo": elo, "elo_low": low, "elo_high": high, "scale": scale, "games": games }))
}

/// The fields of a `SuiteScore`. `seat` gives the entrant for the suite's rules.
#[pyfunction]
pub fn score_suite<'py>(
    suite: PathBuf,
    seat: &Bound<'py, PyAny>,
    rules: Option<Rules>,
    seed: u64,
    threads: Option<Whole>,
) -> PyResult<Bound<'py, PyAny>> {
    let suite = find_suite(&suite, rules.as_ref().map(Rules::get)).map_err(raise)?;
    let (py, call, rules) = (seat.py(), LongCall::new(), rules.unwrap_or_else(|| Rules::of(suite.rules())));
    let player = seat.call1((rules,))?.extract::<Entrant>()?.player(&call.caller)?;
    from_json(
        py,
        &call.on_threads(py, threads, |stop| score_with(&suite, &player, seed, stop, || ()))?.to_json(),
    )
}
