//! `KEY=A,B`: several values for a key, and every way to choose among several such lists.

use crate::{InputError, excerpt};

/// Splits `KEY=A,B`, as given at `place`, into `KEY=A` and `KEY=B`. A list in brackets is one value.
pub fn parse_choices(text: &str, place: &str) -> Result<Vec<String>, InputError> {
    let malformed = || InputError(format!("{place} {}: it is not of the form KEY=A,B", excerpt(text)));
    let (key, values) = text.split_once('=').ok_or_else(malformed)?;
    let mut depth = 0;
    let is_outside_lists = |c: char| {
        depth += i32::from(c == '[') - i32::from(c == ']');
        c == ',' && depth == 0
    };
    let values = values.split(is_outside_lists).map(str::trim).filter(|value| !value.is_empty());
    let choices: Vec<String> = values.map(|value| format!("{}={value}", key.trim())).collect();
    if choices.is_empty() { Err(malformed()) } else { Ok(choices) }
}

/// Every choice of one item from each list, the last list changing fastest; `None` if there are over `most`.
pub fn combinations<T: Clone>(lists: &[Vec<T>], most: usize) -> Option<Vec<Vec<T>>> {
    lists.iter().try_fold(vec![Vec::new()], |starts: Vec<Vec<T>>, list| {
        let pairs = starts.iter().flat_map(|start| list.iter().map(move |last| (start, last)));
        let joined = pairs.map(|(start, last)| start.iter().chain([last]).cloned().collect());
        (starts.len() * list.len() <= most).then(|| joined.collect())
    })
}
