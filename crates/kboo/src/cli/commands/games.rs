//! `kboo games`: the presets and their rules.

use kboo_rules::{Game, Rules};
use kboo_util::Result;
use serde_json::{Value, json};

use super::options::Shared;
use crate::cli::terminal::{say, say_json};

/// Lists the presets with their boards and rules; with --game, that one alone
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  kboo games\n  kboo games --game configs/custom.toml")]
pub struct Arguments {}

pub fn run(_: &Arguments, shared: &Shared) -> Result<()> {
    let games = match shared.given_rules()? {
        Some(rules) => vec![rules],
        None => Rules::preset_names().map(Rules::preset).collect::<Result<_, _>>()?,
    };
    if shared.json {
        say_json(games.iter().map(report).collect::<Vec<_>>());
        return Ok(());
    }
    for rules in &games {
        let name = rules.to_string();
        say(format_args!("{name}\n{}\n\n{}\n", "=".repeat(name.len()), Game::new(rules)));
        rules.describe().iter().for_each(|sentence| say(format_args!("- {sentence}")));
        say("");
    }
    Ok(())
}

fn report(rules: &Rules) -> Value {
    json!({
        "name": rules.to_string(),
        "rules": rules.table(),
        "start": rules.position_text(&rules.start()),
        "description": rules.describe(),
    })
}
