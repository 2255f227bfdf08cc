//! Where the games of a match start, so that two deterministic players still meet in many games.

use std::collections::HashSet;
use std::path::Path;

use kboo_rules::{Game, Hole, Position, Record, Rules};
use kboo_util::random::derive;
use kboo_util::{Error, Result, Stop, read_text};
use rand::seq::{IteratorRandom, SliceRandom};

use crate::uci::position_and_moves;

/// Random openings have this many moves, and more once those run short.
const OPENING_MOVES: usize = 4;
/// Draws for a new opening before the openings are made a move longer.
const TRIES: usize = 20;
/// A tiny game has few positions at any length: from here on, openings may repeat.
const LONGEST_OPENING: usize = 12;
const MAX_MEGABYTES: u64 = 32;

/// A position and some moves after it, which leave the game alive.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Opening {
    /// Where the game starts.
    pub start: Position,
    /// The moves made before the players take over.
    pub moves: Vec<Hole>,
}

impl Opening {
    /// The opening of these moves from `start`.
    pub fn new(start: Position, moves: Vec<Hole>) -> Self {
        Self { start, moves }
    }

    /// The game after its moves.
    pub(crate) fn game(&self, rules: &Rules) -> Result<Game> {
        let mut game = Game::from_position(rules, self.start);
        self.moves.iter().try_for_each(|&hole| game.play(hole))?;
        Ok(game)
    }
}

/// Openings of a few random moves, as far as possible each ending in a position of its own.
pub fn random_openings(rules: &Rules, count: usize, seed: u64) -> Vec<Opening> {
    openings_until(rules, count, seed, &Stop::default())
}

/// The same, but once `stop` is requested there are fewer, and at least one.
pub fn openings_until(rules: &Rules, count: usize, seed: u64, stop: &Stop) -> Vec<Opening> {
    let drawn = draw_openings(rules, seed).take(count).enumerate();
    drawn.take_while(|(at, _)| *at == 0 || !stop.is_requested()).map(|(_, (opening, _))| opening).collect()
}

/// The same openings, up to the point where the game seems to have no new ones.
pub(crate) fn distinct_openings(rules: &Rules, seed: u64) -> impl Iterator<Item = Opening> {
    draw_openings(rules, seed).map_while(|(opening, is_new)| is_new.then_some(opening))
}

/// Random openings without end, each with whether its position is new.
fn draw_openings(rules: &Rules, seed: u64) -> impl Iterator<Item = (Opening, bool)> {
    let mut rng = derive(seed, "openings", &[]);
    let mut seen = HashSet::new();
    let mut length = OPENING_MOVES;
    std::iter::repeat_with(move || {
        let mut misses = 0;
        loop {
            let (mut game, mut moves) = (Game::new(rules), Vec::new());
            while moves.len() < length {
                let hole = game.legal_moves().choose(&mut rng).expect("a live game has a move");
                let mut next = game.clone();
                if next.play(hole).is_err() || next.is_over() {
                    break;
                }
                game = next;
                moves.push(hole);
            }
            let is_new = seen.insert(*game.position());
            if is_new || (length == LONGEST_OPENING && misses >= TRIES) {
                return (Opening { start: rules.start(), moves }, is_new);
            } else if misses >= TRIES {
                (length, misses) = (length + 1, 0);
            } else {
                misses += 1;
            }
        }
    })
}

/// Reads a file with an opening on each line: a position or `startpos`, and then perhaps `moves` and their letters.
/// Empty lines and `#` comments are skipped. It may also be a file of records, whose games are unfinished.
pub fn read_openings(rules: &Rules, path: &Path) -> Result<Vec<Opening>> {
    parse_openings(rules, &read_text(path, MAX_MEGABYTES)?, &path.display().to_string())
}

/// The same for the text of such a file, which errors call `source`.
pub fn parse_openings(rules: &Rules, text: &str, source: &str) -> Result<Vec<Opening>> {
    let is_of_records =
        |line: &str| ["[", "1.", "{", ";"].iter().any(|start| line.trim_start().starts_with(start));
    if !text.lines().any(is_of_records) {
        return of_lines(rules, text, source);
    }
    let opening = |(record, number): (Record, usize)| {
        record.rules().check_same(rules, format_args!("{source}, game {number}"))?;
        if record.game().is_over() {
            return Err(Error::Input(format!("{source}, game {number}: the game is already over")));
        }
        Ok(Opening::new(record.start(), record.moves().to_vec()))
    };
    let records =
        Record::parse_all(text, rules).map_err(|error| Error::Input(format!("{source}: {error}")))?;
    let openings: Vec<Opening> = records.into_iter().zip(1..).map(opening).collect::<Result<_>>()?;
    if openings.is_empty() { of_lines(rules, "", source) } else { Ok(openings) }
}

/// Puts a book in an order that the seed decides. Books are often sorted, so their first openings are no fair sample.
pub fn shuffle_openings<T>(book: &mut [T], seed: u64) {
    book.shuffle(&mut derive(seed, "book", &[]));
}

fn of_lines(rules: &Rules, text: &str, source: &str) -> Result<Vec<Opening>> {
    let mut openings = Vec::new();
    for (line, number) in text.lines().zip(1..) {
        // A spreadsheet may put quotes round a line, and separators after it.
        let line = line.split('#').next().unwrap_or_default();
        let line = line.trim_matches(|c: char| c.is_whitespace() || "\",;".contains(c));
        let fault = |cause: String| Error::Input(format!("{source}, line {number}: {cause}"));
        if !line.is_empty() {
            let words: Vec<&str> = line.split_whitespace().collect();
            let (position, moves) = position_and_moves(words.strip_prefix(&["position"]).unwrap_or(&words));
            let start = position.map_or(Ok(rules.start()), |text| rules.parse_position(&text));
            let start = start.map_err(|error| fault(error.to_string()))?;
            let mut game = Game::from_position(rules, start);
            let moves = game.play_moves(&moves).map_err(|error| fault(error.to_string()))?;
            if game.is_over() {
                return Err(fault(format!("the game is already over in {}", game.position_text())));
            }
            openings.push(Opening { start, moves });
        }
    }
    if openings.is_empty() {
        return Err(Error::Input(format!("{source} holds no position")));
    }
    Ok(openings)
}
