//! `kboo verify`: checking a proof by the rules alone.

use std::path::PathBuf;

use kboo_arena::telling::result_text;
use kboo_rules::letters;
use kboo_solve::{Proof, Tables};
use kboo_util::{Error, Result};
use serde_json::json;

use super::options::Shared;
use crate::cli::progress::spinner;
use crate::cli::terminal::{say, say_json};

/// Checks a proof from `kboo solve --result --proof`, by playing its strategy against every reply
#[derive(clap::Args)]
#[command(after_help = "Example:\n  kboo verify sora.proof")]
pub struct Arguments {
    /// The proof
    file: PathBuf,
    /// Endgame tables to trust, if the proof uses any [default: those that it needs, built in memory]
    #[arg(long, value_name = "FILE")]
    tables: Option<PathBuf>,
}

pub fn run(Arguments { file, tables }: &Arguments, shared: &Shared) -> Result<()> {
    let proof = Proof::load(file)?;
    let (record, seeds) = (proof.record(), proof.table_seeds());
    let (game, rules) = (record.game(), record.rules());
    shared.given_rules()?.iter().try_for_each(|given| rules.check_same(given, file.display()))?;
    let bar =
        spinner("building the tables that the proof names").with_finish(indicatif::ProgressFinish::AndClear);
    let tables = match (tables, seeds) {
        (Some(path), _) => Some(Tables::open(path)?),
        (None, seeds) => seeds.map(|seeds| Tables::build(rules, seeds)).transpose()?,
    };
    let checked = proof
        .check(tables.as_ref(), |share| bar.set_message(format!("checking, {:.0}% done", 100.0 * share)))?;
    bar.finish_and_clear();
    if shared.json {
        let flaw = checked.as_ref().err().map(|flaw| {
            json!({ "position": flaw.position, "moves": letters(&flaw.moves), "line": flaw.line, "cause": flaw.cause })
        });
        say_json(json!({
            "valid": checked.is_ok(), "game": rules.to_string(), "position": game.position_text(),
            "result": checked.is_ok().then_some(proof.result()), "positions": checked.as_ref().ok(),
            "table_seeds": seeds, "flaw": flaw,
        }));
    } else if let Ok(positions) = checked {
        let mut from = if record.start() == rules.start() {
            "the start".to_owned()
        } else {
            format!("{}, which is not the game's start,", rules.position_text(&record.start()))
        };
        if !record.moves().is_empty() {
            from += &format!(" after {}", letters(record.moves()));
        }
        let tables = seeds
            .map_or("the rules alone".to_owned(), |seeds| format!("the rules and tables of {seeds} seeds"));
        let result = result_text(proof.result(), game.mover());
        say(format_args!("Valid: {result} in {rules} from {}.", from.trim_end_matches(',')));
        say(format_args!("It rests on {tables}. Positions checked: {positions}"));
    }
    checked
        .map(drop)
        .map_err(|flaw| Error::Input(format!("{} is no valid proof. It fails at {flaw}", file.display())))
}
