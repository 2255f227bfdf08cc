//! Telling a file's games apart, before any of them is replayed.

use std::ops::Range;

use super::annotation::Annotation;
use super::tokens::{Token, Tokens};
use crate::notation::move_text::WrittenMove;

/// More tags than this in one game are taken for a file of another kind.
const MAX_TAGS: usize = 1000;

pub(super) struct Tag<'a> {
    pub name: &'a str,
    pub value: String,
    pub line: usize,
}

pub(super) enum Item<'a> {
    Move(WrittenMove<'a>),
    Digits(&'a str),
    Annotation(Annotation),
}

/// A game as written, not yet checked.
#[derive(Default)]
pub(super) struct Draft<'a> {
    /// Its bytes in the file.
    pub span: Range<usize>,
    /// The comments above its tags.
    pub preamble: Vec<Annotation>,
    pub tags: Vec<Tag<'a>>,
    /// The position that a line of a suite begins with, as a `FEN` tag.
    pub position: Option<Tag<'a>>,
    /// Its moves and annotations, each with its line.
    pub items: Vec<(Item<'a>, usize)>,
    /// The result after its moves.
    pub result: Option<&'a str>,
    /// The line of that result, and the line and the text of the first one that more moves or results follow.
    result_line: usize,
    pub early_result: Option<(usize, &'a str)>,
    /// The line and the cause of the first thing in it that is not of the format.
    pub fault: Option<(usize, String)>,
    /// How many of the items are letters or squares, and how many are digits.
    pub letters: usize,
    pub digits: usize,
    /// Whether an empty line has come since the last move.
    after_gap: bool,
    /// The tags before the last empty line, and where the text before that line ends and the next begins.
    last_block: (usize, Range<usize>),
}

impl<'a> Draft<'a> {
    pub fn tag(&self, name: &str) -> Option<&Tag<'a>> {
        self.tags.iter().chain(&self.position).find(|tag| tag.name.eq_ignore_ascii_case(name))
    }

    /// Whether its moves begin as those of toguz kumalak are written, with two digits.
    pub fn is_numbered(&self) -> bool {
        let first = self.items.iter().find(|(item, _)| !matches!(item, Item::Annotation(_)));
        self.letters == 0 && matches!(first, Some((Item::Digits(digits), _)) if digits.len() == 2)
    }

    fn has_movetext(&self) -> bool {
        self.letters + self.digits > 0 || self.result.is_some() || self.position.is_some()
    }

    fn is_empty(&self) -> bool {
        self.tags.is_empty()
            && self.letters + self.digits == 0
            && self.position.is_none()
            && self.fault.is_none()
    }

    /// Whether `token` belongs to the next game.
    fn ends_before(&self, token: &Token) -> bool {
        let is_first_number = |moves: usize| {
            if self.result.is_some() {
                moves > 0
            } else {
                self.after_gap && moves > usize::from(self.fault.is_none())
            }
        };
        match token {
            // A game without moves ends where one of its own tags comes again.
            Token::Tag(name, _) => {
                self.has_movetext()
                    || self.tags[..self.last_block.0].iter().any(|tag| tag.name.eq_ignore_ascii_case(name))
            }
            Token::Position(_) => self.has_movetext(),
            Token::MoveNumber("1") if self.letters == 0 => is_first_number(self.digits),
            Token::MoveNumber("1") | Token::Digits("1") => is_first_number(self.letters),
            _ => false,
        }
    }

    /// The start of the next game: if this one has only tags, those after the last empty line.
    fn split_off_next(&mut self) -> Self {
        let (kept, gap) = self.last_block.clone();
        if self.has_movetext() || kept == self.tags.len() {
            return Self::default();
        }
        let span = gap.end..std::mem::replace(&mut self.span.end, gap.start);
        let tags = self.tags.split_off(kept);
        let comments = self.items.extract_if(.., |(_, line)| *line > self.tags[kept - 1].line + 1);
        let preamble = comments
            .filter_map(|(item, _)| if let Item::Annotation(comment) = item { Some(comment) } else { None });
        Self { span, tags, preamble: preamble.collect(), ..Self::default() }
    }

    fn cover(&mut self, span: Range<usize>) {
        self.span = if self.span.is_empty() { span } else { self.span.start..span.end };
    }

    fn add(&mut self, token: Token<'a>, line: usize) {
        if matches!(token, Token::Result(_) | Token::Letter(_) | Token::Squares(_) | Token::Digits(_)) {
            self.early_result = self.early_result.or(self.result.map(|text| (self.result_line, text)));
        }
        let item = match token {
            Token::Tag(..) if self.tags.len() == MAX_TAGS => {
                return self.note_fault(line, format!("a game has at most {MAX_TAGS} tags"));
            }
            Token::Tag(name, value) => return self.tags.push(Tag { name, value, line }),
            Token::Position(text) => {
                return self.position = Some(Tag { name: "FEN", value: text.to_owned(), line });
            }
            Token::Result(text) => return (self.result, self.result_line) = (Some(text), line),
            Token::Letter(letter) => Item::Move(WrittenMove::Letter(letter)),
            Token::Squares(squares) => Item::Move(WrittenMove::Squares(squares)),
            Token::Digits(digits) => {
                (self.digits, self.after_gap) = (self.digits + 1, self.after_gap && self.letters > 0);
                Item::Digits(digits)
            }
            Token::Variation(inner) => Item::Annotation(Annotation::variation(inner)),
            Token::Glyph(glyph) => Item::Annotation(Annotation::Glyph(glyph.to_owned())),
            Token::MoveNumber(_) | Token::Comment(_) | Token::LineComment(_) | Token::Gap => return,
        };
        if matches!(item, Item::Move(_)) {
            (self.letters, self.after_gap) = (self.letters + 1, false);
        }
        self.items.push((item, line));
    }

    fn note_fault(&mut self, line: usize, cause: String) {
        self.fault.get_or_insert((line, cause));
    }
}

/// A comment that may belong to the game before it or to the one after it.
struct Pending {
    comment: Annotation,
    span: Range<usize>,
    line: usize,
}

/// The games of a text, in order.
pub(super) struct Drafts<'a> {
    tokens: Tokens<'a>,
    draft: Draft<'a>,
    /// The comments since the last other token.
    pending: Vec<Pending>,
    /// The line on which that token ends.
    last_line: usize,
    /// How many of those comments stand on that line, and how many came before the first empty line.
    on_last_line: usize,
    before_gap: Option<usize>,
}

impl<'a> Drafts<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            tokens: Tokens::new(text),
            draft: Draft::default(),
            pending: Vec::new(),
            last_line: 0,
            on_last_line: 0,
            before_gap: None,
        }
    }

    fn hold(&mut self, comment: Annotation) {
        let [line, end] = self.tokens.lines();
        if line == self.last_line {
            (self.on_last_line, self.last_line) = (self.on_last_line + 1, end);
        }
        self.pending.push(Pending { comment, span: self.tokens.span(), line });
    }

    /// Gives the first `count` pending comments to the game in hand.
    fn settle(&mut self, count: usize, are_above_tags: bool) {
        for Pending { comment, span, line } in self.pending.drain(..count) {
            self.draft.cover(span);
            if are_above_tags {
                self.draft.preamble.push(comment);
            } else {
                self.draft.items.push((Item::Annotation(comment), line));
            }
        }
    }

    /// Takes in a token that is no comment, or a fault. Gives the game before it, if it begins another.
    fn take(&mut self, token: Result<Token<'a>, String>, is_tag: bool) -> Option<Draft<'a>> {
        let is_next =
            token.as_ref().map_or(is_tag && self.draft.has_movetext(), |token| self.draft.ends_before(token));
        let finished = (is_next && !self.draft.is_empty()).then(|| {
            // A game keeps the comments up to the next empty line. Where there is none, it keeps those on its last line.
            self.settle(self.before_gap.unwrap_or(self.on_last_line), false);
            let next = self.draft.split_off_next();
            std::mem::replace(&mut self.draft, next)
        });
        if is_next && finished.is_none() {
            self.draft.result = None;
        }
        self.settle(self.pending.len(), is_tag && self.draft.tags.is_empty());
        let [line, end] = self.tokens.lines();
        self.draft.cover(self.tokens.span());
        match token {
            Ok(token) => self.draft.add(token, line),
            Err(cause) => {
                self.draft.note_fault(line, cause);
                // Whatever else is wrong, tags after this begin the next game.
                self.draft.digits += usize::from(!is_tag);
            }
        }
        (self.last_line, self.on_last_line, self.before_gap) = (end, 0, None);
        finished
    }
}

impl<'a> Iterator for Drafts<'a> {
    type Item = Draft<'a>;

    fn next(&mut self) -> Option<Draft<'a>> {
        while let Some(token) = self.tokens.next() {
            match token {
                Ok(Token::Comment(inner)) => self.hold(Annotation::comment(inner, ["{", "}"])),
                Ok(Token::LineComment(inner)) => self.hold(Annotation::comment(inner, [";", "\n"])),
                Ok(Token::Gap) => {
                    self.before_gap.get_or_insert(self.pending.len());
                    self.draft.after_gap = true;
                    self.draft.last_block = (self.draft.tags.len(), self.tokens.span());
                }
                token => {
                    let is_tag = self.tokens.is_tag();
                    if let Some(finished) = self.take(token, is_tag) {
                        return Some(finished);
                    }
                }
            }
        }
        self.settle(self.pending.len(), false);
        Some(std::mem::take(&mut self.draft)).filter(|draft| !draft.is_empty())
    }
}
