//! Splitting a record's text into tags, moves, annotations and results.

use std::ops::Range;

use kboo_util::excerpt;

use crate::notation::position_text::is_separator;

/// A position has at least this many dashes, and a result has fewer.
const LEAST_DASHES_OF_POSITION: usize = 4;
/// No position has more characters, even with spaces around its dashes.
const LONGEST_POSITION: usize = 400;

pub(crate) enum Token<'a> {
    Tag(&'a str, String),
    /// A position, with which a line of a suite begins.
    Position(&'a str),
    /// The digits of a move number such as `12.`.
    MoveNumber(&'a str),
    Letter(char),
    /// A move as two squares, such as `c1f2`.
    Squares(&'a str),
    /// Other digits: numbered holes, or a move number without its dot.
    Digits(&'a str),
    /// A score such as `25-23`, or `*`.
    Result(&'a str),
    /// What stands in braces.
    Comment(&'a str),
    /// What follows `;`, or a `#` that begins a word.
    LineComment(&'a str),
    /// What stands in round brackets.
    Variation(&'a str),
    /// A mark of praise or doubt, such as `!?` or `$2`.
    Glyph(&'a str),
    /// An empty line, which ends a game's tags.
    Gap,
}

pub(crate) struct Tokens<'a> {
    text: &'a str,
    rest: &'a str,
    /// Where the token last given begins, and on which line.
    start: (usize, usize),
    /// The line at which `rest` begins.
    line: usize,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, rest: text, start: (0, 1), line: 1 }
    }

    /// The bytes of the token last given.
    pub fn span(&self) -> Range<usize> {
        self.start.0..self.offset()
    }

    /// The first and the last line of the token last given.
    pub fn lines(&self) -> [usize; 2] {
        [self.start.1, self.line]
    }

    /// Whether the token last given is a tag, or was meant to be one.
    pub fn is_tag(&self) -> bool {
        self.text[self.span()].starts_with('[')
    }

    /// The next token, past spaces and the `+N` of a catch. After a fault it goes on behind what was faulty.
    pub fn next(&mut self) -> Option<Result<Token<'a>, String>> {
        loop {
            self.start = (self.offset(), self.line);
            if let Some(position) = self.line_of_suite() {
                return Some(Ok(position));
            }
            return Some(Ok(match self.rest.chars().next()? {
                '[' => return Some(self.tag().inspect_err(|_| _ = self.take_while(|c| c != '\n'))),
                '{' => {
                    let fault = "a comment opens with `{` and never closes";
                    return Some(self.enclosed(comment_end(self.rest), fault).map(Token::Comment));
                }
                '(' => {
                    let fault = "a variation opens with `(` and never closes";
                    return Some(self.enclosed(variation_end(self.rest), fault).map(Token::Variation));
                }
                first @ (';' | '#') if first == ';' || self.follows_space() => {
                    Token::LineComment(&self.take_while(|c| c != '\n')[1..])
                }
                '0'..='9' | '½' => self.numeric(),
                '!' | '?' => Token::Glyph(self.take_while(|c| c == '!' || c == '?')),
                '$' if self.rest[1..].starts_with(is_digit) => {
                    Token::Glyph(self.take(1 + digits(&self.rest[1..])))
                }
                '*' => Token::Result(self.take(1)),
                '+' => {
                    self.take(1 + digits(&self.rest[1..]));
                    continue;
                }
                first if is_filler(first) => match self.take_while(is_filler).matches('\n').count() {
                    0 | 1 => continue,
                    _ => Token::Gap,
                },
                _ if begins_squares(self.rest) && self.begins_word() => Token::Squares(self.take(4)),
                other => {
                    self.take(other.len_utf8());
                    if !other.is_alphabetic() {
                        return Some(Err(format!(
                            "`{}` is not part of the record format",
                            other.escape_debug()
                        )));
                    }
                    Token::Letter(other)
                }
            }));
        }
    }

    /// What stands between the bracket that comes next and the one at `end`. If there is none, `end` is how far it was sought.
    fn enclosed(&mut self, end: Result<usize, usize>, fault: &str) -> Result<&'a str, String> {
        match end {
            Ok(end) => Ok(&self.take(end + 1)[1..end]),
            Err(sought) => {
                self.take(sought);
                Err(fault.to_owned())
            }
        }
    }

    /// The position at the start of a line, if it is in UCI's words or looks like one that is misspelt.
    fn line_of_suite(&mut self) -> Option<Token<'a>> {
        if !self.rest.starts_with(char::is_alphabetic) || !begins_line(self.text, self.offset()) {
            return None;
        }
        let rest =
            ["position", "fen"].iter().fold(self.rest, |rest, word| after_word(rest, word).unwrap_or(rest));
        let word = rest.split(char::is_whitespace).next().unwrap_or_default();
        let is_start = word.eq_ignore_ascii_case("startpos");
        if let Some(length) = rows_length(rest) {
            self.take(self.rest.len() - rest.len());
            return Some(self.position(length));
        }
        let is_position = word.matches('-').count() >= LEAST_DASHES_OF_POSITION && word.contains(is_digit);
        (is_start || is_position).then(|| {
            self.take(self.rest.len() - rest.len() + if is_start { word.len() } else { 0 });
            self.position(if is_start { 0 } else { word.len() })
        })
    }

    /// Takes a position of this length, and any `moves` after it.
    fn position(&mut self, length: usize) -> Token<'a> {
        let position = self.take(length);
        self.take_while(is_blank);
        self.rest = after_word(self.rest, "moves").unwrap_or(self.rest);
        Token::Position(position)
    }

    fn numeric(&mut self) -> Token<'a> {
        let is_of_score = |c: char| is_digit(c) || "-–/½".contains(c);
        if let Some(length) = rows_length(self.rest).or_else(|| position_length(self.rest)) {
            return self.position(length);
        }
        let number = self.take_while(|c| is_digit(c) || c == '½');
        if self.rest.trim_start_matches(' ').starts_with(['-', '–', '/']) || number.contains('½') {
            self.take_while(|c| " -–/".contains(c));
            self.take_while(is_of_score);
            return Token::Result(&self.text[self.span()]);
        } else if self.rest.starts_with(['.', ')', '…']) {
            return Token::MoveNumber(number);
        }
        // In toguz kumalak, an x marks a new tuzdyk, and the mover's bank follows in brackets.
        self.take_while(|c| "xXхХ".contains(c));
        let bank = self.rest.trim_start_matches(is_blank).strip_prefix('(');
        if let Some(after) = bank.and_then(|bank| bank.trim_start_matches(is_digit).strip_prefix(')')) {
            self.take(self.rest.len() - after.len());
            self.take_while(|c| "xXхХ".contains(c));
        }
        Token::Digits(number)
    }

    fn tag(&mut self) -> Result<Token<'a>, String> {
        let whole = self.rest;
        let malformed = || {
            let line = excerpt(whole.lines().next().unwrap_or_default());
            format!("`{line}` is not a tag of the form [Name \"value\"]")
        };
        self.take(1);
        self.take_while(is_blank);
        let name = self.take_while(is_name_char);
        self.take_while(is_blank);
        let mut chars = self.rest.chars();
        // A word processor turns straight quotes into curly ones.
        let closing = match chars.next() {
            Some('"') if !name.is_empty() => '"',
            Some('“') if !name.is_empty() => '”',
            _ => return Err(malformed()),
        };
        let mut value = String::new();
        loop {
            match chars.next() {
                None | Some('\n') => return Err(malformed()),
                Some('\\') if chars.as_str().starts_with(['"', '\\']) => value.extend(chars.next()),
                Some(c) if c == closing => break,
                Some(c) => value.push(if c.is_control() { ' ' } else { c }),
            }
        }
        self.rest = chars.as_str().trim_start_matches(is_blank).strip_prefix(']').ok_or_else(malformed)?;
        Ok(Token::Tag(name, value))
    }

    fn offset(&self) -> usize {
        self.text.len() - self.rest.len()
    }

    fn follows_space(&self) -> bool {
        self.text[..self.offset()].chars().next_back().is_none_or(|before| before == '\n' || is_blank(before))
    }

    fn begins_word(&self) -> bool {
        !self.text[..self.offset()].ends_with(char::is_alphanumeric)
    }

    fn take(&mut self, bytes: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(bytes);
        self.line += taken.matches('\n').count();
        self.rest = rest;
        taken
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        self.take(self.rest.find(|c| !wanted(c)).unwrap_or(self.rest.len()))
    }
}

/// The length of the position with which `text` begins, if it does. One with dashes alone is a word. One with spaces or
/// commas is known by the mover after its numbers, and reaches to the word `moves` or the end of its line.
fn position_length(text: &str) -> Option<usize> {
    let prefix = |is_part: fn(char) -> bool| {
        let mut chars = text.char_indices().take(LONGEST_POSITION);
        &text[..chars
            .find(|&(_, c)| !is_part(c))
            .map_or(text.ceil_char_boundary(LONGEST_POSITION), |found| found.0)]
    };
    let numbers = prefix(|c| is_digit(c) || is_separator(c) || is_blank(c));
    let has_mover = text[numbers.len()..].starts_with(['S', 'N', 's', 'n']);
    let count = numbers.split(|c| !is_digit(c)).filter(|number| !number.is_empty()).count();
    if has_mover && count > LEAST_DASHES_OF_POSITION && numbers.contains(|c| is_blank(c) || c == ',') {
        let line = prefix(|c| c.is_alphanumeric() || c == '_' || is_separator(c) || is_blank(c));
        return Some(line.to_ascii_lowercase().find("moves").unwrap_or(line.len()));
    }
    let is_dash = |c: char| is_separator(c) && c != ',';
    let dashes = prefix(|c| is_digit(c) || (is_separator(c) && c != ',')).matches(is_dash).count();
    let word = || prefix(|c| c.is_alphanumeric() || c == '_' || (is_separator(c) && c != ',')).len();
    (dashes >= LEAST_DASHES_OF_POSITION).then(word)
}

/// The same for one in rows, such as `4S,2,…/… 0 0 S 1`.
fn rows_length(text: &str) -> Option<usize> {
    let text = &text[..text.floor_char_boundary(LONGEST_POSITION)];
    let rows = text.split(|c: char| !is_digit(c) && !"Sst,/".contains(c)).next()?;
    (rows.contains('/') && rows.contains(['S', 's'])).then(|| {
        let line = text
            .split(|c: char| !c.is_alphanumeric() && !is_blank(c) && !",/".contains(c))
            .next()
            .unwrap_or(text);
        line.to_ascii_lowercase().find("moves").unwrap_or(line.len())
    })
}

fn begins_squares(text: &str) -> bool {
    matches!(text.as_bytes(), [b'a'..=b'z', b'1' | b'2', b'a'..=b'z', b'1' | b'2', rest @ ..]
        if rest.first().is_none_or(|next| !next.is_ascii_alphanumeric() && *next != b'.'))
}

/// What follows a word with which `text` begins, in any letter case, and the spaces after it.
fn after_word<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    let (first, rest) = text.split_at_checked(word.len())?;
    first.eq_ignore_ascii_case(word).then(|| rest.trim_start_matches(is_blank))
}

/// Where the comment closes with which `text` begins, or else where the next game begins.
/// A comment may quote a game, but a `}` that follows both a game's start and another `{` belongs to that game.
fn comment_end(text: &str) -> Result<usize, usize> {
    let mut next_game = None;
    for (at, mark) in text.match_indices(['{', '}', '[', '\n']).skip(1) {
        match mark {
            "}" => return Ok(at),
            "{" if next_game.is_some() => break,
            _ => next_game = next_game.or(begins_game(text, at).then_some(at)),
        }
    }
    Err(next_game.unwrap_or(text.len()))
}

/// The same for a variation, which may hold comments and further variations.
fn variation_end(text: &str) -> Result<usize, usize> {
    let (mut depth, mut at, mut next_game) = (0usize, 0, None);
    while let Some(found) = text[at..].find(['(', ')', '{', ';', '[', '\n']) {
        at += found;
        match text.as_bytes()[at] {
            b'(' => depth += 1,
            b')' if depth == 1 => return Ok(at),
            b')' => depth -= 1,
            b'{' => at += comment_end(&text[at..]).map_err(|sought| next_game.unwrap_or(at + sought))?,
            // Straight after a word, a semicolon is that of a sentence in brackets.
            b';' if text[..at].ends_with(char::is_whitespace) => at += text[at..].find('\n').unwrap_or(0),
            b'[' if begins_game(text, at) => return Err(next_game.unwrap_or(at)),
            b'\n' if begins_game(text, at) => match next_game {
                Some(first) => return Err(first),
                None => next_game = Some(at),
            },
            _ => {}
        }
        at += 1;
    }
    Err(next_game.unwrap_or(text.len()))
}

/// Whether a game seems to begin here: with a tag at the start of a line, or with an empty line and a first move.
fn begins_game(text: &str, at: usize) -> bool {
    let after_gap = || text[at..].strip_prefix('\n')?.trim_start_matches(is_blank).strip_prefix('\n');
    (text[at..].starts_with('[') && begins_line(text, at))
        || after_gap().is_some_and(|line| line.starts_with("1."))
}

fn begins_line(text: &str, at: usize) -> bool {
    text[..at].trim_end_matches(is_blank).chars().next_back().is_none_or(|before| before == '\n')
}

/// The length of the digits with which `text` begins.
fn digits(text: &str) -> usize {
    text.len() - text.trim_start_matches(is_digit).len()
}

fn is_digit(c: char) -> bool {
    c.is_ascii_digit()
}

fn is_blank(c: char) -> bool {
    (c.is_whitespace() && c != '\n') || c == '\u{feff}'
}

/// Spaces, commas, and the dots and brackets of move numbers.
fn is_filler(c: char) -> bool {
    c.is_whitespace() || ".)…,\u{feff}".contains(c)
}

pub(crate) fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '-'
}
