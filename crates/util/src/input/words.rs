//! Pieces of error messages.

const EXCERPT_CHARS: usize = 120;

/// The start of a user's text, short and printable enough to quote in a message.
pub fn excerpt(text: &str) -> String {
    let printable = |c: char| if c.is_control() { ' ' } else { c };
    let mut start: String = text.chars().take(EXCERPT_CHARS).map(printable).collect();
    if text.chars().nth(EXCERPT_CHARS).is_some() {
        start.push('…');
    }
    start
}

/// Names the entry of `known` that is nearest to `given`, or lists them all if none is near.
///
/// Dotted keys are also compared by their last part, which finds a key in the wrong table.
pub fn suggestion(given: &str, known: &[impl AsRef<str>]) -> String {
    let given = excerpt(given).to_lowercase();
    let leaf = |key: &str| key.rsplit('.').next().unwrap_or(key).to_owned();
    let likeness = |name: &str| {
        let whole = strsim::normalized_damerau_levenshtein(&given, name);
        let last = strsim::normalized_damerau_levenshtein(&leaf(&given), &leaf(name));
        let abbreviated = leaf(name).get(..3).is_some_and(|start| leaf(&given).starts_with(start));
        0.3 * whole + 0.7 * last + if abbreviated { 0.2 } else { 0.0 }
    };
    let names = known.iter().map(AsRef::as_ref);
    let below: Vec<&str> =
        names.clone().filter(|name| name.split_once('.').is_some_and(|(table, _)| table == given)).collect();
    if !below.is_empty() {
        return format!("it is a table, with the keys {}", below.join(", "));
    }
    match names.clone().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        Some(name) if likeness(name) > 0.45 => format!("did you mean `{name}`?"),
        Some(_) => format!("the choices are {}", names.collect::<Vec<_>>().join(", ")),
        None => "there are none".to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_misspelt_misplaced_and_shortened_keys() {
        let known = ["run.minutes", "run.seed", "selfplay.simulations"];
        assert_eq!(suggestion("run.minuts", &known), "did you mean `run.minutes`?");
        assert_eq!(suggestion("selfplay.seed", &known), "did you mean `run.seed`?");
        assert_eq!(suggestion("selfplay.sims", &known), "did you mean `selfplay.simulations`?");
        assert!(suggestion("run", &known).ends_with("the keys run.minutes, run.seed"));
        assert!(suggestion("zzz", &known).starts_with("the choices are run.minutes, "));
    }
}
