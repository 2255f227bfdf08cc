//! Tournaments, ratings and suites, for any players.

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use kboo_arena::{
    Effort, MatchEnding, MatchGame, Opening, Placing, Rating, Standing, Tournament, find_suite,
    has_references, rate_player, score_with,
};
use kboo_train::ladder_of_run;
use pyo3::prelude::*;
use serde_json::{Value, json};

use crate::arguments::{Whole, warn};
use crate::entrants::Entrant;
use crate::long_call::{LongCall, raise};
use crate::position::Position;
use crate::rules::{Rules, from_json};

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
    let players = Entrant::players(&entrants, &rules, &call.caller)?;
    let openings: Vec<Opening> =
        openings.into_iter().map(|each| Opening::new(each.start, each.moves)).collect();
    let plan = Tournament::new(rules.get(), &players, games).openings(&openings).seed(seed);
    let standings = call.on_threads(py, threads, |stop| plan.stop_on(stop).play())?;
    let fields = |Standing { rating: Rating { elo, low, high, .. }, score, forfeits, .. }| json!({ "elo": elo, "elo_low": low, "elo_high": high, "score": score, "forfeits": forfeits });
    from_json(py, &standings.into_iter().map(fields).collect::<Value>())
}

/// The fields of a `Rating`. Under rules without references, the scale is the ladder of a run, or else a new one.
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
    let read = |run: PathBuf| {
        let (own, ladder, players) = ladder_of_run(&run)?;
        own.check_same(rules.get(), format_args!("the ladder of {}", run.display()))?;
        kboo_util::Result::<_>::Ok((ladder, players))
    };
    let (call, ladder) = (LongCall::new(), ladder.map(read).transpose().map_err(raise)?);
    let player = entrant.player(&rules, &call.caller)?;
    if ladder.is_none() && !has_references(rules.get()) {
        let advice = "To compare it with a run's curve, name that run as `ladder`.";
        warn(
            py,
            &format!(
                "{} has no reference players, so the player gets a ladder of its own. {advice}",
                rules.get()
            ),
        )?;
    }
    let forfeits = AtomicUsize::new(0);
    let on_game = &|game: &MatchGame| {
        forfeits.fetch_add(matches!(game.ending, MatchEnding::Forfeit(..)).into(), Ordering::Relaxed);
    };
    let Placing { rating: Rating { elo, low, high, .. }, scale, games, is_off_scale } =
        call.on_threads(py, threads, |stop| {
            rate_player(rules.get(), &player, ladder, Effort { on_game, ..Effort::games(games, seed, stop) })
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
    let (py, call, rules) = (seat.py(), LongCall::new(), Rules::of(suite.rules()));
    let player = seat.call1((rules.clone(),))?.extract::<Entrant>()?.player(&rules, &call.caller)?;
    from_json(py, &call.on_threads(py, threads, |stop| score_with(&suite, &player, seed, stop, || ()))?.total)
}
