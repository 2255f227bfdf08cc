//! Writing a record.

use std::fmt;

use super::annotation::Annotation;
use super::{FORMAT, Record, result};
use crate::{Game, Hole};

const LINE_WIDTH: usize = 80;

/// With `{:#}`, an unfinished game ends in `*` too. Otherwise a game without tags that follows it would be taken for more of its moves.
impl fmt::Display for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for comment in &self.preamble {
            writeln!(f, "{}", comment.to_string().trim_end_matches('\n'))?;
        }
        let result = self.result.clone().or_else(|| self.game().score().map(|score| score.to_string()));
        self.write_tags(f, result.as_deref().unwrap_or("*"))?;

        let moves = move_words(self.game_after(0), 0, &[&self.moves[..], &self.played_on].concat());
        let mut words = annotated(moves, &self.annotations);
        // After the moves, a result in words would be taken for more of them.
        let last = result.as_deref().and_then(result::normal).filter(|result| result::is_in_numbers(result));
        let last = self.misfit.clone().or(last);
        words.extend(last.or_else(|| {
            (f.alternate() || self.moves.is_empty() || result.is_some()).then(|| "*".to_owned())
        }));
        writeln!(f, "\n{}", wrapped(&words).trim_end())
    }
}

impl Record {
    fn write_tags(&self, f: &mut fmt::Formatter<'_>, result: &str) -> fmt::Result {
        let mut tag = |name: &str, value: &str| {
            writeln!(f, "[{name} \"{}\"]", value.replace('\\', "\\\\").replace('"', "\\\""))
        };
        tag("Variant", self.variant.as_deref().unwrap_or(self.rules.preset_name()))?;
        if let Some(overrides) = self.rules.overrides() {
            tag("Rules", &overrides)?;
        }
        if self.start != self.rules.start() {
            tag("FEN", &self.rules.position_text(&self.start))?;
        }
        self.tags().try_for_each(|(name, value)| tag(name, value))?;
        tag("Result", result)?;
        tag("Format", &FORMAT.to_string())
    }
}

/// Written moves with their annotations, in the pieces between which a line may end.
pub(super) fn annotated(moves: Vec<String>, annotations: &[(usize, Annotation)]) -> Vec<String> {
    let (mut words, mut annotations) = (Vec::new(), annotations.iter().peekable());
    for (after, word) in [None].into_iter().chain(moves.into_iter().map(Some)).enumerate() {
        let mut follows_move = word.is_some();
        words.extend(word);
        while let Some((_, annotation)) = annotations.next_if(|next| next.0 == after) {
            match (annotation, words.last_mut()) {
                (Annotation::Glyph(glyph), Some(word)) if follows_move && !glyph.starts_with('$') => {
                    word.push_str(glyph)
                }
                _ => words.push(annotation.to_string()),
            }
            follows_move = false;
        }
    }
    words
}

/// Each move as it is written, such as `3. E+2`. `game` has had `earlier` moves, and these are legal in it.
pub(super) fn move_words(mut game: Game, earlier: usize, moves: &[Hole]) -> Vec<String> {
    let word = |(&hole, at): (&Hole, usize)| {
        if game.is_over() {
            game = game.ignoring_majority();
        }
        let taken = game.play_turn(hole).expect("a record holds only legal moves").taken();
        let number = if at.is_multiple_of(2) { format!("{}. ", at / 2 + 1) } else { String::new() };
        let catch = if taken > 0 { format!("+{taken}") } else { String::new() };
        format!("{number}{hole}{catch}")
    };
    moves.iter().zip(earlier..).map(word).collect()
}

/// Words in lines. A word may hold line ends of its own.
pub(super) fn wrapped(words: &[String]) -> String {
    let (mut text, mut column) = (String::new(), 0);
    for word in words {
        if column > 0 {
            let wraps = column + 1 + word.find('\n').unwrap_or(word.len()) > LINE_WIDTH;
            text.push(if wraps { '\n' } else { ' ' });
            column = if wraps { 0 } else { column + 1 };
        }
        text.push_str(word);
        column = word.rfind('\n').map_or(column + word.len(), |end| word.len() - end - 1);
    }
    text
}
