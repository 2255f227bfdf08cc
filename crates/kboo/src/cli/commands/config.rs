//! `kboo config`: the configs of the repository, for users who have only the programs.

use clap::builder::PossibleValuesParser;
use kboo_util::{Error, Result};

use super::options::Shared;
use crate::cli::terminal::{say, say_json};

macro_rules! shipped {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("../../../../../configs/", $name, ".toml")))),*]
    };
}

const CONFIGS: [(&str, &str); 18] = shipped!(
    "kboo",
    "oware",
    "kalah",
    "nam-nam",
    "ayo",
    "gabata",
    "gabata-houses",
    "sora",
    "toguz",
    "custom",
    "bestemshe",
    "congkak",
    "wari",
    "champion",
    "champion-oware",
    "champion-toguz",
    "large",
    "plain-alphazero"
);

/// The text of the config of this name.
pub fn shipped_config(name: &str) -> Option<&'static str> {
    CONFIGS.iter().find(|config| config.0.eq_ignore_ascii_case(name)).map(|config| config.1)
}

/// Prints a config to train with, or the reference of all keys
#[derive(clap::Args)]
#[command(after_help = "Example:\n  kboo config > kboo.toml && trainer --config kboo.toml")]
pub struct Arguments {
    /// Which one [default: that of --game, else kboo]
    #[arg(value_parser = PossibleValuesParser::new(CONFIGS.map(|config| config.0)), ignore_case = true)]
    name: Option<String>,
    /// Lists every key with its default, its range and its meaning, as Markdown
    #[arg(long, conflicts_with_all = ["name", "json"])]
    keys: bool,
}

pub fn run(arguments: &Arguments, shared: &Shared) -> Result<()> {
    if arguments.keys {
        say(kboo_run::key_reference()?.trim_end());
        return Ok(());
    }
    let rules = shared.given_rules()?;
    if arguments.name.is_some() && rules.is_some() {
        return Err(Error::Input("`config` takes a name or --game, not both".to_owned()));
    }
    let rules = rules.unwrap_or_default();
    let name = arguments.name.clone().unwrap_or_else(|| rules.to_string());
    let text = shipped_config(&name).map_or_else(|| format!("[game]\n{}", rules.to_toml()), str::to_owned);
    if shared.json {
        say_json(text.parse::<toml::Table>().expect("the configs are valid TOML"));
    } else {
        say(text.trim_end());
    }
    Ok(())
}
