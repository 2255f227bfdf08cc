//! The manual's page of all keys, made from their definitions.

use kboo_util::{Result, Setting};
use toml::Table;

use super::defaults::FITTED_KEYS;
use super::settings::Config;

const HEADING: &str = "# Config keys

This page is the output of `kboo config --keys`. [Configuration](configuration.md) tells how settings are given, and
[Games](games.md) has the keys of the rules. A key whose default is *unset* takes `false` to unset it again.
";

/// Every key outside the rules with its default, its range and its meaning, as Markdown.
pub fn key_reference() -> Result<String> {
    let (defaults, mut page, mut last) = (Config::default().values()?, HEADING.to_owned(), "");
    for (key, meaning) in Config::KEYS.iter().zip(Config::MEANINGS) {
        let (table, name) = key.split_once('.').expect("a key has a table");
        if std::mem::replace(&mut last, table) != table {
            page += &format!("\n## `[{table}]`\n\n| Key | Default | Takes | Meaning |\n|-|-|-|-|\n");
        }
        let default = match defaults.get(*key).filter(|_| !FITTED_KEYS.contains(key)) {
            None => "see its meaning".to_owned(),
            Some(value) if value == "unset" => "*unset*".to_owned(),
            Some(value) => format!("`{value}`"),
        };
        page += &format!("| `{name}` | {default} | {} | {} |\n", range_of(key), meaning.trim());
    }
    Ok(page)
}

/// What a key takes, in the words with which it refuses something else.
fn range_of(key: &str) -> String {
    let refusal =
        Config::default().set(&Setting::new(key, Table::new(), "")).expect_err("no key takes a table").0;
    let wanted = refusal.split_once(" must be ").and_then(|(_, rest)| rest.rsplit_once(", not "));
    wanted.expect("a refusal says what is wanted").0.to_owned()
}
