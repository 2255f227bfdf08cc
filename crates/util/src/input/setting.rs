//! One key with its value, and checked ways to read the value.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use toml::Value;

use crate::input::{InputError, excerpt, path, suggestion};

/// What to say where a path of Windows may have been put into double quotes.
pub(crate) const BACKSLASHES: &str =
    "In double quotes a backslash begins an escape, so put a path in single quotes";

/// A key, its value, and where the user wrote them.
#[derive(Clone, Debug, PartialEq)]
pub struct Setting {
    /// The whole dotted key, in lower case.
    pub key: String,
    /// The value as TOML gave it.
    pub value: Value,
    /// For messages: `my.toml, line 3` or `--set`.
    pub place: String,
    /// The value as it was typed on a command line, where `1.10` may name a folder; else empty.
    pub typed: String,
}

impl Setting {
    /// A setting that was not typed on a command line.
    pub fn new(key: &str, value: impl Into<Value>, place: &str) -> Self {
        Self { key: key.to_owned(), value: value.into(), place: place.to_owned(), typed: String::new() }
    }

    /// The error for a key that is none of `known`.
    pub fn unknown(&self, known: &[impl AsRef<str>]) -> InputError {
        let (key, advice) = (excerpt(&self.key), suggestion(&self.key, known));
        InputError(format!("{}: unknown key `{key}`; {advice}", self.place))
    }

    /// The error for a value that is not what `wanted` describes.
    pub fn refuse(&self, wanted: impl Display) -> InputError {
        let value = excerpt(&self.value.to_string());
        InputError(format!("{}: `{}` must be {wanted}, not {value}", self.place, self.key))
    }

    /// A whole number within `range`.
    pub fn integer<T>(&self, range: RangeInclusive<T>) -> Result<T, InputError>
    where
        T: TryFrom<i64> + PartialOrd + Display,
    {
        whole(&self.value, &range).ok_or_else(|| {
            self.refuse(format_args!("a whole number from {} to {}", range.start(), range.end()))
        })
    }

    /// A list of 1 to `most` whole numbers within `range`.
    pub fn integers<T>(&self, range: RangeInclusive<T>, most: usize) -> Result<Vec<T>, InputError>
    where
        T: TryFrom<i64> + PartialOrd + Display,
    {
        let items = self.value.as_array().filter(|items| (1..=most).contains(&items.len()));
        items.and_then(|items| items.iter().map(|item| whole(item, &range)).collect()).ok_or_else(|| {
            let (low, high) = (range.start(), range.end());
            self.refuse(format_args!("a list of 1 to {most} whole numbers from {low} to {high}"))
        })
    }

    /// A number within `range`.
    pub fn number(&self, range: RangeInclusive<f64>) -> Result<f64, InputError> {
        real(&self.value)
            .filter(|number| range.contains(number))
            .ok_or_else(|| self.refuse(format_args!("a number from {} to {}", range.start(), range.end())))
    }

    /// `true` or `false`.
    pub fn flag(&self) -> Result<bool, InputError> {
        self.value.as_bool().map_or_else(|| self.choice(&[("true", true), ("false", false)]), Ok)
    }

    /// Text that is not empty. A number counts as its digits, so a folder may be named `1`.
    pub fn text(&self) -> Result<String, InputError> {
        match &self.value {
            Value::Integer(_) | Value::Float(_) if !self.typed.is_empty() => Ok(self.typed.clone()),
            Value::String(text) if !text.trim().is_empty() => Ok(text.trim().to_owned()),
            Value::String(_) => Err(self.refuse("some text")),
            Value::Integer(_) | Value::Datetime(_) => Ok(self.value.to_string()),
            _ => Err(self.refuse("text in quotes")),
        }
    }

    /// A [`path`].
    pub fn path(&self) -> Result<PathBuf, InputError> {
        if self.value.is_bool() {
            return Err(self.refuse("the name of a file or folder"));
        }
        let text = self.text()?;
        if text.contains(char::is_control) {
            return Err(InputError(format!(
                "{}: `{}` has a control character. {BACKSLASHES}",
                self.place, self.key
            )));
        }
        Ok(path(&text))
    }

    /// What `read` gives, or `None` for `false`, which takes an optional setting back.
    pub fn unless_false<T>(
        &self,
        read: impl FnOnce(&Self) -> Result<T, InputError>,
    ) -> Result<Option<T>, InputError> {
        (self.flag() != Ok(false)).then(|| read(self)).transpose()
    }

    /// One of the named `choices`, in any letter case.
    pub fn choice<T: Copy>(&self, choices: &[(&str, T)]) -> Result<T, InputError> {
        let given = self.value.as_str().unwrap_or_default().trim();
        let chosen = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(given));
        chosen.map(|&(_, choice)| choice).ok_or_else(|| {
            let names: Vec<&str> = choices.iter().map(|&(name, _)| name).collect();
            self.refuse(format_args!("one of {}", names.join(", ")))
        })
    }
}

fn real(value: &Value) -> Option<f64> {
    match value {
        Value::Integer(number) => Some(*number as f64),
        Value::Float(number) => Some(*number),
        Value::String(text) => text.trim().parse().ok(),
        _ => None,
    }
}

/// Also reads `1e6`, `4.0` and `"4"`, which can mean nothing else.
fn whole<T: TryFrom<i64> + PartialOrd>(value: &Value, range: &RangeInclusive<T>) -> Option<T> {
    let exact = |number: &f64| number.fract() == 0.0 && number.abs() < 2f64.powi(53);
    let number = value.as_integer().or_else(|| real(value).filter(exact).map(|number| number as i64))?;
    T::try_from(number).ok().filter(|number| range.contains(number))
}
