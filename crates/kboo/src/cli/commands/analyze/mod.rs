//! `kboo analyze`: what a player thinks of a position, or of each turn of a record.

mod side_by_side;

use std::path::PathBuf;

use kboo_arena::telling::{result_text, standing};
use kboo_arena::{Builtin, BuiltinAgent, MAX_MILLISECONDS, PlayerSpec};
use kboo_rules::{Game, Record, Seat, letters};
use kboo_search::{Analysis, MoveAnalysis};
use kboo_solve::GameResult;
use kboo_util::{Error, Result};
use serde_json::{Value, json};

use super::options::{DEFAULT_PLAYER, Shared, Start, resolve_all};
use super::records::Games;
use super::results::{Results, prove};
use crate::cli::progress::{progress_bar, spinner};
use crate::cli::terminal::{say, say_json};

/// Shows a player's value of each move in a position, or its verdict on each turn of a record
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  kboo analyze --player checkpoints/kboo,ms=500 --moves Cf\n  kboo analyze games.ogn --at 20\n  kboo analyze --player champion,nodes=0 --player champion --player alphabeta"
)]
pub struct Arguments {
    /// A file of records (.ogn)
    #[arg(conflicts_with_all = Start::IDS)]
    file: Option<PathBuf>,
    /// Which game of the file, counting from 1
    #[arg(long, value_name = "N", default_value_t = 1, requires = "file")]
    number: usize,
    /// Only the position after this many of its moves
    #[arg(long, value_name = "N", requires = "file")]
    at: Option<usize>,
    /// Who analyses; several are set side by side
    #[arg(long = "player", value_name = "PLAYER", default_value = DEFAULT_PLAYER)]
    players: Vec<String>,
    /// The solver's milliseconds to prove who wins; 0 searches nothing [default: a short search that never varies]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(0..=MAX_MILLISECONDS))]
    solver_ms: Option<u64>,
    #[command(flatten)]
    start: Start,
}

pub fn run(arguments: &Arguments, shared: &Shared) -> Result<()> {
    let players = arguments.players.iter().map(|text| PlayerSpec::parse(text)).collect::<Result<Vec<_>>>()?;
    let record = match &arguments.file {
        Some(path) => Games::read(path, shared, &players)?.pick_and_tell(arguments.number)?,
        None => arguments.start.record(&shared.rules(&players)?)?,
    };
    let moves = record.moves().len();
    if let Some(at) = arguments.at.filter(|&at| at > moves) {
        return Err(Error::Input(format!("--at {at}: the game has {moves} moves")));
    }
    let game = record.game_after(arguments.at.unwrap_or(moves));
    let reviewed = (arguments.file.is_some() && arguments.at.is_none()).then_some(&record);
    if game.is_over() && reviewed.is_none() {
        return Err(Error::Input(format!(
            "there is no move to analyse in {}. {}",
            game.position_text(),
            standing(&game)
        )));
    }
    let players = resolve_all(&players, record.rules())?;
    let opinions = players
        .iter()
        .map(|player| Opinion::of(player, &game, reviewed, shared))
        .collect::<Result<Vec<_>>>()?;
    let (results, of_turns) = &prove(&game, reviewed, &players[0], arguments.solver_ms)?;
    if shared.json {
        let report = |opinion: &Opinion| opinion.report(&game, results, reviewed.map(|_| &of_turns[..]));
        let mut first = report(&opinions[0]);
        if opinions.len() > 1 {
            first["players"] = opinions.iter().map(report).collect();
        }
        say_json(first);
        return Ok(());
    }
    let board = || say(format_args!("{game}\n\n{}\n{}", game.position_text(), standing(&game)));
    let [opinion] = &opinions[..] else {
        side_by_side::show(&opinions, results, of_turns, board);
        return Ok(());
    };
    reviewed.iter().for_each(|_| show_turns(&opinion.turns, of_turns));
    board();
    if let Some(analysis) = &opinion.analysis {
        let best = results.best(&analysis.moves).hole;
        say(format_args!("\nAs {} sees it:", opinion.player));
        show_moves(analysis, results);
        say(format_args!("\nBest: {best}\nLine: {}", opinion.line(results)));
        if best != analysis.best().hole {
            say(format_args!("The player itself would choose {}.", analysis.best().hole));
        }
        show_result(&game, analysis, results);
    }
    Ok(())
}

/// What one player thinks of the position, unless the game is over, and of each turn of a record.
struct Opinion {
    player: String,
    analysis: Option<Analysis>,
    turns: Vec<ReviewedTurn>,
}

impl Opinion {
    fn of(player: &Builtin, game: &Game, record: Option<&Record>, shared: &Shared) -> Result<Self> {
        let mut agent = BuiltinAgent::with_threads(player, game, shared.fixed_seed(), shared.threads())?;
        let bar = spinner(&format!("{player} is thinking"));
        let analysis = agent.think();
        bar.finish_and_clear();
        let analysis = analysis?;
        let turns = record.map(|record| review(record, &mut agent, shared.fixed_seed())).transpose()?;
        Ok(Self { player: player.to_string(), analysis, turns: turns.unwrap_or_default() })
    }

    /// The play that it expects, or the better move that is proven.
    fn line(&self, results: &Results) -> String {
        match self.analysis.as_ref().map(|analysis| (analysis, results.best(&analysis.moves))) {
            Some((analysis, best)) if best.action == analysis.best().action => letters(&analysis.line),
            found => found.map(|(_, best)| best.hole.to_string()).unwrap_or_default(),
        }
    }

    fn report(&self, game: &Game, results: &Results, of_turns: Option<&[Results]>) -> Value {
        let mut report = report(game, self.analysis.as_ref(), results);
        (report["player"], report["line"]) = (json!(self.player), json!(self.line(results)));
        if let Some(of_turns) = of_turns {
            report["turns"] =
                self.turns.iter().zip(of_turns).map(|(turn, results)| turn.report(results)).collect();
        }
        report
    }
}

/// The move that was played in a turn, and what the player finds of all moves.
struct ReviewedTurn {
    mover: Seat,
    played: MoveAnalysis,
    moves: Vec<MoveAnalysis>,
}

impl ReviewedTurn {
    fn report(&self, results: &Results) -> Value {
        let of_move = |found| describe(found, &self.moves[0], results);
        json!({
            "mover": self.mover.to_string(), "played": of_move(&self.played), "best": of_move(results.best(&self.moves)),
            "choice": of_move(&self.moves[0]), "result": results.of_position,
        })
    }
}

fn review(record: &Record, agent: &mut BuiltinAgent, seed: u64) -> Result<Vec<ReviewedTurn>> {
    agent.restart(&record.game_after(0), seed);
    let (bar, mut turns) =
        (progress_bar(record.moves().len() as u64, "{pos}/{len} moves, {eta} left"), Vec::new());
    for &hole in record.moves() {
        let (mover, moves) = (agent.game().mover(), agent.think()?.expect("a move follows").moves);
        let played = *moves.iter().find(|found| found.hole == hole).expect("the move is legal");
        agent.advance(played.action)?;
        turns.push(ReviewedTurn { mover, played, moves });
        bar.inc(1);
    }
    bar.finish_and_clear();
    Ok(turns)
}

/// A move's value, if it has one. Without any search, the player's `choice` carries the network's value of the position.
fn value_of(found: &MoveAnalysis, choice: &MoveAnalysis) -> Option<f32> {
    found.searched_value().or((found.hole == choice.hole).then_some(found.value))
}

fn value_text(found: &MoveAnalysis, choice: &MoveAnalysis) -> String {
    value_of(found, choice).map_or("    ?".to_owned(), |value| format!("{value:+.2}"))
}

fn describe(found: &MoveAnalysis, choice: &MoveAnalysis, results: &Results) -> Value {
    let MoveAnalysis { hole, action, visits, prior, proven, .. } = *found;
    json!({
        "move": hole.letter(), "visits": visits, "prior": prior, "value": value_of(found, choice), "proven": proven,
        "result": results.of_move(action),
    })
}

fn report(game: &Game, analysis: Option<&Analysis>, results: &Results) -> Value {
    let moves = analysis
        .iter()
        .flat_map(|analysis| analysis.moves.iter().map(|found| describe(found, analysis.best(), results)));
    json!({
        "position": game.position_text(),
        "best": analysis.map(|analysis| results.best(&analysis.moves).hole.letter()),
        "choice": analysis.map(|analysis| analysis.best().hole.letter()),
        "result": results.of_position,
        "moves": moves.collect::<Vec<_>>(),
        "nodes": analysis.map_or(0, |analysis| analysis.nodes),
    })
}

fn show_turns(turns: &[ReviewedTurn], results: &[Results]) {
    say("move  mover  played    preferred  (values are the mover's)");
    for ((ReviewedTurn { mover, played, moves }, results), number) in turns.iter().zip(results).zip(1..) {
        let value = |found| value_text(found, &moves[0]);
        let best = results.best(moves);
        let other = if best.hole == played.hole {
            String::new()
        } else {
            format!("   {} {}", best.hole, value(best))
        };
        let proven = match [results.of_position, results.of_move(played.action)] {
            [Some(before), Some(after)] if after < before => format!("   turns a {before} into a {after}"),
            [_, Some(after)] => format!("   proven {after}"),
            _ => String::new(),
        };
        say(format_args!("{number:>4}  {mover}  {} {}{other}{proven}", played.hole, value(played)));
    }
    say("");
}

fn show_moves(analysis: &Analysis, results: &Results) {
    let row = |found: &MoveAnalysis| {
        let MoveAnalysis { hole, visits, prior, proven, .. } = found;
        let value = found.searched_value().map_or("-".to_owned(), |value| format!("{value:+.3}"));
        let proven = match results.of_move(found.action) {
            Some(result) => format!("proven {result}"),
            None => if *proven { "proven" } else { "" }.to_owned(),
        };
        vec![hole.to_string(), visits.to_string(), format!("{prior:.3}"), value, proven]
    };
    say(kboo_util::Table::new(&["move", "visits", "prior", "value", "<"], analysis.moves.iter().map(row)));
    if analysis.best().visits == 0 {
        say(format_args!(
            "\nNo move was searched. The position's own value is {:+.3}.",
            analysis.best().value
        ));
    }
}

/// Tells what is proven of the position, and warns if that shows the player's choice to be wrong.
fn show_result(game: &Game, analysis: &Analysis, results: &Results) {
    let Some(result) = results.of_position else { return };
    let keeps =
        |found: &&MoveAnalysis| result > GameResult::Loss && results.of_move(found.action) == Some(result);
    let keeping = letters(&analysis.moves.iter().filter(keeps).map(|found| found.hole).collect::<Vec<_>>());
    let by =
        if keeping.is_empty() { String::new() } else { format!(" Moves proven to keep that: {keeping}") };
    say(format_args!("Proven: {}.{by}", result_text(result, game.mover())));
    if let Some(worse) = results.of_move(analysis.best().action).filter(|&own| own < result) {
        say(format_args!(
            "The player's choice of {} is wrong: it turns a {result} into a {worse}.",
            analysis.best().hole
        ));
    }
}
