//! `kboo play`: a game in the terminal.

mod table;
mod verdict;

use std::io::{IsTerminal, Write};
use std::path::PathBuf;

use kboo_arena::PlayerSpec;
use kboo_arena::telling::standing;
use kboo_rules::{Game, Hole, Record, Seat, letters};
use kboo_util::{Error, Result, excerpt, lines, path};

use self::table::Table;
use crate::cli::commands::options::{DEFAULT_PLAYER, Shared, Start};
use crate::cli::commands::records::Games;
use crate::cli::terminal::{quoted, say};

const HELP: &str = "Type a hole's letter to sow it, or: hint, undo, rules, save FILE, help, quit.";
const NOTATION: &str = "E5>d +3d means: five seeds were sown from E, the last fell in d, and three were caught there. \
                        $ is the bank, -4a gives the opponent four from a, and *a makes a weg or a tuzdyk.";

/// Plays a game in the terminal; moves can also be piped in, one a line
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  kboo play --opponent checkpoints/kboo,ms=500 --as north\n  kboo play --resume my.ogn --save my.ogn"
)]
pub struct Arguments {
    #[arg(long, value_name = "PLAYER")]
    #[arg(help = format!("Who to play against; human seats two people [default: the saved game's, else {DEFAULT_PLAYER}]"))]
    opponent: Option<String>,
    /// Your seat; South moves first [default: the saved game's, else south]
    #[arg(long = "as", value_name = "SEAT", value_parser = ["south", "north"], ignore_case = true)]
    seat: Option<String>,
    /// Keeps the game in this file of records (.ogn), after every move
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Goes on with the last game of this file
    #[arg(long, value_name = "FILE", conflicts_with_all = Start::IDS)]
    resume: Option<PathBuf>,
    /// Resumes this game of the file instead, counting from 1
    #[arg(long, value_name = "N", requires = "resume")]
    number: Option<usize>,
    #[command(flatten)]
    start: Start,
}

pub fn run(arguments: &Arguments, shared: &Shared) -> Result<()> {
    if shared.json {
        return Err(Error::Input(
            "`play` has no --json: use --save FILE, then `kboo replay FILE --json`".to_owned(),
        ));
    }
    let mut table = set_table(arguments, shared)?;
    say(format_args!("{}\n{HELP}", table.introduction()));
    let mut lines = lines(std::io::stdin().lock());
    let mut shown = false;
    loop {
        if !shown {
            table.let_opponent_move()?;
            say(format_args!("\n{}\n", table.game()));
        }
        if table.game().is_over() {
            say(standing(table.game()));
            break;
        }
        prompt(table.game());
        let Some(line) = lines.next().transpose()? else {
            say("");
            break;
        };
        let (word, rest) = line.trim().split_once(char::is_whitespace).unwrap_or((line.trim(), ""));
        shown = true;
        match word.to_lowercase().as_str() {
            "" => {}
            "quit" | "exit" => break,
            "q" if find_move(table.game(), word).is_err() => break,
            "help" | "?" => say(format_args!("{HELP}\n{NOTATION}")),
            "rules" => {
                table.game().rules().describe().iter().for_each(|sentence| say(format_args!("- {sentence}")))
            }
            "hint" => say(table.hint()?),
            "undo" => shown = !table.undo()?,
            "save" => say(table
                .save_as(&path(rest.trim().trim_matches(['"', '\''])))
                .unwrap_or_else(|error| format!("Not saved: {error}"))),
            _ => match find_move(table.game(), line.trim()) {
                Ok(hole) => {
                    table.play(hole)?;
                    shown = false;
                }
                Err(complaint) => say(complaint),
            },
        }
    }
    table.save()?;
    verdict::tell(&table.record()?, &table.people(), &table.hinted_moves())?;
    match table.file() {
        Some(path) if table.game().is_over() => say(format_args!("Saved in {}.", path.display())),
        Some(path) => {
            say(format_args!("Saved. Go on with: kboo play --resume {0} --save {0}", quoted(path.display())))
        }
        None if table.moves().is_empty() => {}
        None => say(format_args!("The moves: {}", letters(table.moves()))),
    }
    Ok(())
}

fn set_table(arguments: &Arguments, shared: &Shared) -> Result<Table> {
    let named: Vec<PlayerSpec> =
        arguments.opponent.iter().map(|text| PlayerSpec::parse(text)).collect::<Result<_>>()?;
    let record: Record = match &arguments.resume {
        Some(path) => {
            let games = Games::read(path, shared, &named)?;
            games.pick_and_tell(arguments.number.unwrap_or(games.all.len()))?
        }
        None => arguments.start.record(&shared.rules(&named)?)?,
    };
    let saved = |seat: Seat| record.tag(&seat.to_string());
    let was_north = saved(Seat::North) == Some("human") && saved(Seat::South) != Some("human");
    let is_north = arguments.seat.as_ref().map_or(was_north, |seat| seat.eq_ignore_ascii_case("north"));
    let opponent = match (named.into_iter().next(), saved(Seat::BOTH[usize::from(!was_north)])) {
        (Some(named), _) => named,
        // A record may come from anyone, so it never chooses a program to run.
        (None, Some(name)) if PlayerSpec::parse(name).is_ok_and(|saved| saved.is_outside()) => {
            return Err(Error::Input(format!(
                "the saved opponent `{}` is an outside program; to run it, name it with --opponent",
                excerpt(name)
            )));
        }
        (None, Some(name)) => PlayerSpec::parse(name)
            .and_then(|saved| saved.resolve(record.rules()).map(|_| saved))
            .unwrap_or_else(|error| {
                say(format_args!("The saved opponent cannot play ({error}), so {DEFAULT_PLAYER} does."));
                PlayerSpec::champion()
            }),
        (None, None) => PlayerSpec::champion(),
    };
    let mut table =
        Table::new(record, Seat::BOTH[usize::from(is_north)], opponent, arguments.resume.clone(), shared)?;
    arguments.save.iter().try_for_each(|path| table.keep_in(path))?;
    Ok(table)
}

fn prompt(game: &Game) {
    let legal: Vec<String> = game.legal_moves().map(|hole| hole.to_string()).collect();
    let numbers: String =
        game.legal_moves().filter_map(|hole| Some(format!(" {}", game.rules().number_of(hole)?))).collect();
    let or_numbers = if numbers.is_empty() { "" } else { ", or" };
    let question = format!("{}'s move ({}{or_numbers}{numbers})", game.mover(), legal.join(" "));
    if std::io::stdin().is_terminal() {
        // A prompt that cannot be written is noticed with the next line of output.
        let _ = write!(std::io::stdout(), "{question}: ").and_then(|()| std::io::stdout().flush());
    } else {
        say(question);
    }
}

/// The legal move that a person means. A letter in the wrong case does for the only move it can be.
fn find_move(game: &Game, text: &str) -> Result<Hole, String> {
    if text.starts_with(|c: char| c.is_ascii_digit())
        && game.rules().holes().any(|hole| game.rules().number_of(hole).is_some())
    {
        return match game.clone().play_moves(text).as_deref() {
            Ok(&[hole]) => Ok(hole),
            Ok(_) => Err(format!("`{}` is not one move. {HELP}", excerpt(text))),
            Err(error) => Err(error.to_string().replacen("move 1: ", "", 1)),
        };
    }
    let spelt = |same: fn(&str, &str) -> bool| game.legal_moves().find(|hole| same(&hole.to_string(), text));
    let owned = game
        .rules()
        .holes()
        .any(|hole| hole.to_string() == text && game.position().owner(hole) == game.mover());
    let found = spelt(str::eq).or_else(|| spelt(str::eq_ignore_ascii_case).filter(|_| !owned));
    found.ok_or_else(|| {
        format!(
            "`{}` is not a legal move; the legal ones are {}. {HELP}",
            excerpt(text),
            game.legal_letters()
        )
    })
}
