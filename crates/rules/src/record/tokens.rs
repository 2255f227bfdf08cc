//! Splitting a record's text into tags, moves and results.

use kboo_input::excerpt;

use super::is_name_char;

pub(super) enum Token<'a> {
    Tag(&'a str, String),
    /// A move number, such as `12.`.
    Number(&'a str),
    Letter(char),
    /// A score such as `25-23`, or `*`.
    Result,
    Comment(&'a str),
    /// An empty line, which ends a game's tags.
    Gap,
}

pub(super) struct Tokens<'a> {
    rest: &'a str,
    /// The line of the token last given.
    pub line: usize,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { rest: text, line: 1 }
    }

    /// The next token, past spaces, variations and the `+N` of a catch.
    pub fn next(&mut self) -> Result<Option<Token<'a>>, String> {
        while let Some(first) = self.rest.chars().next() {
            match first {
                '[' => return self.tag().map(Some),
                '{' => {
                    let end = self.rest.find('}').ok_or("a comment opens with `{` and never closes")?;
                    return Ok(Some(Token::Comment(&self.take(end + 1)[1..end])));
                }
                ';' => return Ok(Some(Token::Comment(&self.take_while(|c| c != '\n')[1..]))),
                '(' => {
                    let mut depth = 0;
                    let closes = |c: char| {
                        depth += i32::from(c == '(') - i32::from(c == ')');
                        depth == 0
                    };
                    let end = self.rest.find(closes).ok_or("a variation opens with `(` and never closes")?;
                    self.take(end + 1);
                }
                '0'..='9' => {
                    let digits = self.take_while(|c| c.is_ascii_digit());
                    self.take_while(|c| c == ' ');
                    if self.rest.starts_with(['-', '–', '/']) {
                        self.take_while(|c| " -–/".contains(c));
                        self.take_while(|c| c.is_ascii_digit() || "-–/".contains(c));
                        return Ok(Some(Token::Result));
                    }
                    return Ok(Some(Token::Number(digits)));
                }
                '+' => {
                    self.take(1);
                    self.take_while(|c| c.is_ascii_digit());
                }
                '*' => {
                    self.take(1);
                    return Ok(Some(Token::Result));
                }
                _ if is_filler(first) => {
                    if self.take_while(is_filler).matches('\n').count() > 1 {
                        return Ok(Some(Token::Gap));
                    }
                }
                other if !other.is_alphabetic() => {
                    return Err(format!("`{}` is not part of the record format", other.escape_debug()));
                }
                letter => {
                    self.take(letter.len_utf8());
                    return Ok(Some(Token::Letter(letter)));
                }
            }
        }
        Ok(None)
    }

    fn tag(&mut self) -> Result<Token<'a>, String> {
        let whole = self.rest;
        let malformed = || {
            let line = excerpt(whole.lines().next().unwrap_or_default());
            format!("`{line}` is not a tag of the form [Name \"value\"]")
        };
        let blank = |c: char| c.is_whitespace() && c != '\n';
        self.take(1);
        self.take_while(blank);
        let name = self.take_while(is_name_char);
        self.take_while(blank);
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
        self.rest = chars.as_str().trim_start_matches(blank).strip_prefix(']').ok_or_else(malformed)?;
        Ok(Token::Tag(name, value))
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

/// Spaces, the dots and brackets of move numbers, and marks of praise or doubt.
fn is_filler(c: char) -> bool {
    c.is_whitespace() || ".)…,!?\u{feff}".contains(c)
}
