//! TOML text to a flat list of settings that remember their lines.

use std::collections::HashSet;

use toml::de::DeTable;
use toml::{Table, Value};

use crate::input::setting::BACKSLASHES;
use crate::input::{InputError, Setting, excerpt};

/// A value that a table of settings describes.
pub trait FromSettings: Sized {
    /// Why settings are refused.
    type Error;

    /// Builds the value from settings whose keys start with `prefix`. Of two with one key, the later wins.
    fn from_settings(prefix: &str, settings: &[Setting]) -> Result<Self, Self::Error>;

    /// Every key that it knows, with `prefix` before it.
    fn keys(prefix: &str) -> Vec<String>;
}

/// Lists every key of a TOML document. `source` names the document in messages.
pub fn parse_settings(text: &str, source: &str) -> Result<Vec<Setting>, InputError> {
    let text = plain_spaces(text.trim_start_matches('\u{feff}'));
    let document = Document { breaks: text.match_indices('\n').map(|(at, _)| at).collect(), source };
    let malformed = |error: toml::de::Error| {
        let at = error.span().map_or(0, |span| span.start);
        let line = text.lines().nth(document.line(at) - 1).unwrap_or_default();
        let advice = if line.contains('\\') { format!(". {BACKSLASHES}") } else { String::new() };
        InputError(format!(
            "{}: {} in `{}`{advice}",
            document.place(at),
            error.message(),
            excerpt(line.trim())
        ))
    };
    let spans = DeTable::parse(&text).map_err(malformed)?;
    let values: Table = text.parse().map_err(malformed)?;
    let mut settings = Vec::new();
    document.flatten("", spans.get_ref(), &values, &mut settings);
    let mut keys = HashSet::new();
    match settings.iter().find(|setting| !keys.insert(&setting.key)) {
        Some(twin) => Err(InputError(format!("{}: `{}` is set twice", twin.place, excerpt(&twin.key)))),
        None => Ok(settings),
    }
}

/// Reads `KEY=VALUE` as given at `place`. A value that is not valid TOML is a string.
pub fn parse_override(text: &str, place: &str) -> Result<Setting, InputError> {
    let Some((key, value)) = text.split_once('=') else {
        return Err(InputError(format!("{place}: `{}` is not of the form KEY=VALUE", excerpt(text))));
    };
    let value = value.trim();
    Ok(Setting {
        key: normal_key(key),
        value: value.parse().unwrap_or_else(|_| Value::String(value.to_owned())),
        place: place.to_owned(),
        typed: value.to_owned(),
    })
}

fn normal_key(key: &str) -> String {
    key.trim().to_lowercase().replace('-', "_")
}

/// Text pasted from a web page has no-break spaces, which TOML refuses outside strings.
fn plain_spaces(text: &str) -> String {
    let mut quote = None;
    let plain = |c: char| {
        match c {
            '\n' => quote = None,
            '"' | '\'' if quote.is_none() => quote = Some(c),
            _ if quote == Some(c) => quote = None,
            _ => {}
        }
        if quote.is_none() && c.is_whitespace() && !c.is_ascii() { ' ' } else { c }
    };
    text.chars().map(plain).collect()
}

struct Document<'a> {
    /// The offset of every line break.
    breaks: Vec<usize>,
    source: &'a str,
}

impl Document<'_> {
    fn line(&self, offset: usize) -> usize {
        self.breaks.partition_point(|&at| at < offset) + 1
    }

    fn place(&self, offset: usize) -> String {
        if self.breaks.is_empty() {
            self.source.to_owned()
        } else {
            format!("{}, line {}", self.source, self.line(offset))
        }
    }

    fn flatten(&self, prefix: &str, spans: &DeTable, values: &Table, out: &mut Vec<Setting>) {
        for (name, spanned) in spans {
            let key = format!("{prefix}{}", normal_key(name.get_ref()));
            match (spanned.get_ref().as_table(), &values[name.get_ref().as_ref()]) {
                (Some(spans), Value::Table(values)) => self.flatten(&format!("{key}."), spans, values, out),
                (_, value) => {
                    out.push(Setting {
                        key,
                        value: value.clone(),
                        place: self.place(name.span().start),
                        typed: String::new(),
                    });
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_are_flat_lower_case_and_know_their_line() {
        let settings = parse_settings("[Run]\n\nSeed\u{a0}= 3\n", "a.toml").unwrap();
        let expected = Setting {
            key: "run.seed".into(),
            value: 3.into(),
            place: "a.toml, line 3".into(),
            typed: String::new(),
        };
        assert_eq!(settings, [expected]);
    }

    #[test]
    fn faults_name_their_line() {
        let message = |text| parse_settings(text, "a.toml").unwrap_err().0;
        assert!(message("a = 1\nb = oops\n").starts_with("a.toml, line 2: "));
        assert_eq!(message("a = 1\nA = 2\n"), "a.toml, line 2: `a` is set twice");
    }

    #[test]
    fn an_override_that_is_not_toml_is_a_string() {
        assert_eq!(parse_override("run.dir=out/try", "--set").unwrap().value, "out/try".into());
        assert_eq!(parse_override("run.minutes = 0.5", "--set").unwrap().value, 0.5.into());
    }
}
