//! `KEY=A,B`: several values for a key, and every way to choose among several such lists.

use crate::input::{InputError, excerpt};

/// Splits `KEY=A,B`, as given at `place`, into `KEY=A` and `KEY=B`. A list in brackets is one value, and so is
/// text in double quotes.
pub fn parse_choices(text: &str, place: &str) -> Result<Vec<String>, InputError> {
    let malformed = || InputError(format!("{place} {}: it is not of the form KEY=A,B", excerpt(text)));
    let (key, values) = text.split_once('=').ok_or_else(malformed)?;
    let (mut depth, mut is_quoted) = (0, false);
    let is_outside_lists = |c: char| {
        depth += i32::from(c == '[') - i32::from(c == ']');
        is_quoted ^= c == '"';
        c == ',' && depth == 0 && !is_quoted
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

#[cfg(test)]
mod tests {
    #[test]
    fn commas_in_lists_and_quotes_part_no_values() {
        let choices = super::parse_choices(r#"k=[1,2], "a,b=3",c"#, "--sweep").unwrap();
        assert_eq!(choices, ["k=[1,2]", r#"k="a,b=3""#, "k=c"]);
    }
}
