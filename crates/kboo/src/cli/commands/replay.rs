//! `kboo replay` and `kboo perft`: the rules alone.

use std::path::PathBuf;

use kboo_arena::telling::{end_of_round, play_and_tell, standing};
use kboo_rules::{Record, Seat, letters};
use kboo_util::Result;
use serde_json::{Value, json};

use super::options::{Shared, Start};
use super::records::Games;
use crate::cli::progress::spinner;
use crate::cli::terminal::{log, say, say_json};

/// Replays moves or a file of records, writing each turn in full
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  kboo replay --moves CfA\n  kboo replay games.ogn --number 2 --step")]
pub struct Arguments {
    /// A file of records (.ogn)
    #[arg(conflicts_with_all = Start::IDS)]
    file: Option<PathBuf>,
    /// Only this game of the file, counting from 1
    #[arg(long, value_name = "N", requires = "file")]
    number: Option<usize>,
    /// Shows the board turn by turn: Enter goes on, b goes back, a number jumps, q quits
    #[arg(long, conflicts_with = "json")]
    step: bool,
    /// Shows one line for each game of the file
    #[arg(long, requires = "file", conflicts_with_all = ["json", "step"])]
    list: bool,
    #[command(flatten)]
    start: Start,
}

pub fn run(arguments: &Arguments, shared: &Shared) -> Result<()> {
    let Some(path) = &arguments.file else {
        return show(&[Ok(arguments.start.record(&shared.rules(&[])?)?)], arguments, shared);
    };
    let games = Games::read(path, shared, &[])?;
    if let Some(number) = arguments.number {
        return show(&[Ok(games.pick(number)?)], arguments, shared);
    } else if games.has_readable() {
        show(&games.all, arguments, shared)?;
    }
    games.check()
}

/// Shows the games that could be read.
fn show(games: &[Result<Record, String>], arguments: &Arguments, shared: &Shared) -> Result<()> {
    if shared.json {
        let report = |game: &Result<Record, String>| {
            game.as_ref().map_or_else(|fault| json!({ "error": fault }), report)
        };
        let mut first = report(&games[0]);
        if arguments.file.is_some() {
            first["games"] = games.iter().map(report).collect();
        }
        say_json(first);
        return Ok(());
    }
    for (game, number) in games.iter().zip(arguments.number.unwrap_or(1)..) {
        let Ok(record) = game else { continue };
        if arguments.file.is_some() {
            let [south, north] =
                Seat::BOTH.map(|seat| record.player(seat).map_or(seat.to_string(), str::to_owned));
            let heading = format!("Game {number}: {}, {south} against {north}", record.rules());
            if arguments.list {
                let score = record.game().score().map_or("unfinished".to_owned(), |score| score.to_string());
                let (moves, result) = (record.moves().len(), record.stated_result().unwrap_or(&score));
                say(format_args!("{heading}, {result} after move {moves}"));
                continue;
            }
            say(heading);
        }
        record.notes().iter().for_each(say);
        if !arguments.step {
            list(record);
        } else if !step(record)? {
            break;
        }
    }
    Ok(())
}

fn report(record: &Record) -> Value {
    let game = record.game();
    let mut report = json!({
        "position": game.position_text(),
        "legal": game.legal_letters(),
        "over": game.is_over(),
        "score": game.score().map(|score| Seat::BOTH.map(|player| score.points(player))),
        "moves": letters(record.moves()),
    });
    if let Some(stated) = record.stated_result() {
        report["stated_result"] = stated.into();
    }
    if !record.played_on().is_empty() {
        report["played_on"] = letters(record.played_on()).into();
    }
    report
}

fn list(record: &Record) {
    let mut game = record.game_after(0);
    for (&hole, number) in record.moves().iter().zip(1..) {
        let before = *game.position();
        let turn = game.play_turn(hole).expect("a record holds only legal moves");
        say(format_args!("{number:>4}  {}  {turn}", turn.mover));
        end_of_round(&before, &game).into_iter().for_each(say);
    }
    record.tag("Forfeit").into_iter().for_each(|seat| say(format_args!("{seat} forfeits.")));
    say(format_args!("\n{game}\n\n{}\n{}\n", game.position_text(), standing(&game)));
}

/// Shows a game a turn at a time. Says whether the user wants the next game.
fn step(record: &Record) -> Result<bool> {
    let (moves, mut at) = (record.moves(), 0usize);
    let mut lines = kboo_util::lines(std::io::stdin().lock());
    loop {
        let mut game = record.game_after(at.saturating_sub(1));
        let told =
            at.checked_sub(1).map_or("The start".to_owned(), |last| play_and_tell(&mut game, moves[last]));
        say(format_args!("\nMove {at} of {}. {told}\n\n{game}\n\n{}", moves.len(), standing(&game)));
        at = loop {
            log("Enter: next, b: back, a number: that move, q: quit");
            let Some(line) = lines.next().transpose()? else { return Ok(false) };
            match line.trim().to_lowercase().as_str() {
                "" | "n" if at == moves.len() => return Ok(true),
                "" | "n" => break at + 1,
                "b" | "back" => break at.saturating_sub(1),
                "q" | "quit" => return Ok(false),
                other => {
                    if let Ok(number) = other.parse() {
                        break moves.len().min(number);
                    }
                }
            }
        };
    }
}

/// Counts the move sequences of a length, to check the rules against another program
#[derive(clap::Args)]
#[command(after_help = "Example:\n  kboo perft --depth 9 --game oware")]
pub struct PerftArguments {
    /// The length of the sequences
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(0..=1000))]
    depth: u32,
    #[command(flatten)]
    start: Start,
}

pub fn run_perft(arguments: &PerftArguments, shared: &Shared) -> Result<()> {
    let game = arguments.start.record(&shared.rules(&[])?)?.game();
    let bar = spinner("counting");
    let sequences = game.perft(arguments.depth);
    bar.finish_and_clear();
    say(sequences);
    Ok(())
}
