//! The computer's moves, and its judgement of a game.

use std::time::Instant;

use kboo_arena::{Builtin, BuiltinAgent, DEFAULT_SIMULATIONS, HIGHEST_LEVEL, Judge, Judgement, Review};
use kboo_rules::{Relative, Rules, Seat};
use kboo_util::excerpt;
use kboo_util::random::derive_seed;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::app::App;
use crate::caller::Caller;
use crate::limits;
use crate::refusal::Refusal;
use crate::runs::networks::NetworkName;
use crate::setup::Setup;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MoveRequest {
    game: Setup,
    /// A built-in player, or `checkpoint`.
    player: String,
    run: Option<String>,
    /// The latest, if none is given.
    iteration: Option<u64>,
    /// Tells one game from another, so that a level does not repeat itself.
    #[serde(default)]
    seed: u64,
    ms: Option<u64>,
}

pub fn choose(app: &App, request: &MoveRequest, caller: &Caller) -> Result<Value, Refusal> {
    let time = limits::thinking_time(request.ms, limits::MOVE_MS)?;
    let record = request.game.record()?;
    let (name, game) = (request.player.as_str(), record.game());
    let is_level = (1..=HIGHEST_LEVEL).any(|level| name == format!("level={level}"));
    let player = match (name, &request.run) {
        ("checkpoint", Some(run)) => {
            own_player(app, &NetworkName { run: run.clone(), iteration: request.iteration }, game.rules())?
        }
        _ if is_level || matches!(name, "champion" | "greedy" | "random") => {
            app.experts.of(game.rules()).player(name)?
        }
        _ => {
            return Err(Refusal::bad(format!(
                "`{}` is no player here; there are random, greedy, level=1 to level={HIGHEST_LEVEL}, champion, \
                 and checkpoint with a `run`",
                excerpt(name)
            )));
        }
    };
    let seed = derive_seed(app.seed, "page", &[request.seed, record.moves().len() as u64]);
    let analysis = BuiltinAgent::new(&player, &game, seed)?
        .think_with(|own| own.time(time).flag(caller.gone.clone()))?;
    let best = *analysis.ok_or_else(|| Refusal::bad("the game is over"))?.best();
    Ok(json!({ "letter": best.hole.letter(), "hole": best.hole.index() }))
}

fn own_player(app: &App, name: &NetworkName, rules: &Rules) -> Result<Builtin, Refusal> {
    Ok(Builtin::with_network(&name.run, name.load_for(&app.runs, rules)?, DEFAULT_SIMULATIONS))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ReviewRequest {
    game: Setup,
    /// So many moves at the start are not judged.
    /// By default, as many are left out as after a game on the command line.
    from: Option<usize>,
    /// The numbers of the moves that were not their player's own, and say nothing of a level.
    #[serde(default)]
    helped: Vec<usize>,
    /// The champion, if none is given.
    judge: Option<NetworkName>,
    ms: Option<u64>,
}

/// Sends a line for each move as far as the time reaches, and ends with the level and the costliest move of each seat.
pub fn review(app: &App, request: &ReviewRequest, caller: &Caller) -> Result<Value, Refusal> {
    let deadline = Instant::now() + limits::thinking_time(request.ms, limits::ANALYSIS_MS)?;
    let record = request.game.record()?;
    let from = request.from.unwrap_or(record.moves().len().saturating_sub(Review::MOST_MOVES));
    let (expert, mut game) = (app.experts.of(record.rules()), record.game_after(from));
    let player = match &request.judge {
        Some(name) => own_player(app, name, game.rules())?,
        None => expert.player("champion")?,
    };
    let mut judge = Judge::new(&player, &expert.levels, &game)?;
    let mut review = Review(Vec::new());
    for (&played, number) in record.moves().iter().zip(1..).skip(from) {
        let judged = judge.judge(&game, number, played)?;
        let south = Relative(judged.value).absolute(judged.mover).relative(Seat::South).0;
        (caller.send)(json!({
            "number": number, "value": south, "best": judged.best.letter(), "cost": judged.cost(),
            "mark": judged.mark(),
        }));
        review.0.extend((!request.helped.contains(&number)).then_some(judged));
        game.play(played)?;
        if caller.is_gone() || Instant::now() > deadline {
            break;
        }
    }
    let estimates = Seat::BOTH.map(|seat| review.estimate(seat));
    let levels = estimates.map(|estimate| (estimate.moves > 0).then(|| estimate.to_string()));
    let costliest = |seat| {
        let Judgement { number, value, best, best_value, .. } = review.costliest(seat)?;
        Some(json!({ "number": number, "value": value, "best": best.letter(), "best_value": best_value }))
    };
    Ok(json!({ "levels": levels, "costliest": Seat::BOTH.map(costliest) }))
}
