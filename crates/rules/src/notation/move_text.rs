//! Moves as people write them: by letters, and in toguz kumalak and its kin also by the numbers of the holes.

use kboo_util::excerpt;

use crate::record::tokens::{Token, Tokens};
use crate::{Capture, Error, Game, Hole, Rules};

impl Rules {
    /// A hole's number, from 1 on each side, if the game's players number their holes. They do where even counts
    /// are caught, on two rows of up to nine holes that keep their owners.
    pub fn number_of(&self, hole: Hole) -> Option<usize> {
        self.numbers_holes().then(|| hole.index() % self.action_count() + 1)
    }

    pub(crate) fn numbers_holes(&self) -> bool {
        let options = self.options();
        matches!(options.capture, Capture::Even | Capture::Tuzdyk)
            && self.has_two_fixed_rows()
            && options.houses <= 9
    }

    /// Whether each player keeps one row for the whole game.
    pub(crate) fn has_two_fixed_rows(&self) -> bool {
        (self.options().rows, self.options().rounds) == (2, 1)
    }

    /// A hole as a square of chess: `a1` is South's first, and `a2` lies across from it.
    fn square_of(&self, hole: Hole) -> String {
        let (row, column) = self.place(hole);
        format!("{}{}", char::from(b'a' + column as u8), row + 1)
    }
}

/// A move as it is written.
#[derive(Clone, Copy)]
pub(crate) enum WrittenMove<'a> {
    Letter(char),
    /// The number of the hole lifted, and perhaps that of the hole where the last seed falls.
    Numbers(&'a str),
    /// The squares of the same two holes, as in `c1f2`.
    Squares(&'a str),
}

impl<'a> WrittenMove<'a> {
    /// The moves in a run of digits. Two digits are one move, and in a longer run each digit is one.
    pub fn in_digits(digits: &'a str) -> impl Iterator<Item = Self> {
        let length = if digits.len() == 2 { 2 } else { 1 };
        (0..digits.len()).step_by(length).map(move |at| Self::Numbers(&digits[at..at + length]))
    }
}

impl Game {
    /// Makes the moves of a text such as `CfA`, in which spaces and commas are skipped.
    ///
    /// Where holes [have numbers](Rules::number_of), a move may also be the number of the mover's hole, or that and
    /// the number of the hole where the last seed falls. So in toguz kumalak `Ib`, `9 2` and `1. 98 (10) 22` are the same.
    /// Any move may also be the squares of those two holes, as in `c1f2`, and have a move number before it.
    ///
    /// # Errors
    /// If one of them is illegal. None is made then.
    pub fn play_moves(&mut self, letters: &str) -> Result<Vec<Hole>, Error> {
        let written = if letters.contains(|c: char| c.is_ascii_digit()) {
            numbered_moves(letters)?
        } else {
            letters.chars().filter(|&c| !c.is_whitespace() && c != ',').map(WrittenMove::Letter).collect()
        };
        let mut game = self.clone();
        let play = |(at, written): (usize, WrittenMove)| {
            let played = game.read_move(written).and_then(|hole| game.play(hole).map(|()| hole));
            played.map_err(|error| Error::Move(format!("move {}: {error}", at + 1)))
        };
        let moves = written.into_iter().enumerate().map(play).collect::<Result<_, _>>()?;
        *self = game;
        Ok(moves)
    }

    /// The legal move that is written so.
    pub(crate) fn read_move(&self, written: WrittenMove) -> Result<Hole, Error> {
        let digits = match written {
            WrittenMove::Letter(letter) => return self.parse_legal(letter),
            WrittenMove::Squares(squares) => return self.read_squares(squares),
            WrittenMove::Numbers(digits) => digits,
        };
        let mut numbers = digits.bytes().map(|digit| Some(usize::from(digit - b'0')));
        let (lifted, stated_end) = (numbers.next().flatten(), numbers.next());
        let Some(hole) = self.legal_moves().find(|&hole| self.rules().number_of(hole) == lifted) else {
            let legal: Vec<usize> =
                self.legal_moves().filter_map(|hole| self.rules().number_of(hole)).collect();
            let refusal = self.illegal(format!("`{digits}`"));
            return Err(if legal.is_empty() {
                refusal
            } else {
                Error::Move(format!("{refusal}, the holes {legal:?}"))
            });
        };
        let Some(stated_end) = stated_end else { return Ok(hole) };
        let end = self.last_hole(hole)?.and_then(|last| self.rules().number_of(last));
        if end == stated_end {
            return Ok(hole);
        }
        Err(Error::Move(format!(
            "`{digits}` does not fit {}, where the last seed from {}'s hole {} falls in {}; two moves need a space between them",
            self.position_text(),
            self.mover(),
            &digits[..1],
            end.map_or("the bank".to_owned(), |number| format!("a hole {number}")),
        )))
    }

    fn read_squares(&self, squares: &str) -> Result<Hole, Error> {
        let (rules, (lifted, stated_end)) = (self.rules(), squares.split_at(2));
        let hole = self.legal_moves().find(|&hole| rules.square_of(hole) == lifted);
        let hole = hole.ok_or_else(|| self.illegal(format!("`{squares}`")))?;
        match self.last_hole(hole)?.map(|last| rules.square_of(last)) {
            Some(end) if end != stated_end => Err(Error::Move(format!(
                "`{squares}` does not fit {}, where the last seed from {lifted} falls in {end}",
                self.position_text()
            ))),
            _ => Ok(hole),
        }
    }

    /// Where a move's last seed falls, unless that is the bank.
    fn last_hole(&self, lifted: Hole) -> Result<Option<Hole>, Error> {
        Ok(self.clone().play_turn(lifted)?.laps.last().and_then(|lap| lap.last))
    }
}

fn numbered_moves(text: &str) -> Result<Vec<WrittenMove<'_>>, Error> {
    let (mut tokens, mut moves) = (Tokens::new(text), Vec::new());
    while let Some(token) = tokens.next() {
        match token.map_err(Error::Move)? {
            Token::Letter(letter) => moves.push(WrittenMove::Letter(letter)),
            Token::Digits(digits) => moves.extend(WrittenMove::in_digits(digits)),
            Token::Squares(squares) => moves.push(WrittenMove::Squares(squares)),
            Token::MoveNumber(_) | Token::Glyph(_) | Token::Gap => {}
            _ => return Err(Error::Move(format!("`{}` is no move", excerpt(&text[tokens.span()])))),
        }
    }
    Ok(moves)
}
