//! A turn written in full, lap by lap: `E5>d +3d +2c +3b`.

pub(crate) mod diagram;
pub(crate) mod move_text;
pub(crate) mod position_text;

use std::fmt;

use crate::play::position::MAX_HOLES;
use crate::play::turn::Watcher;
use crate::{Hole, Rules, Seat};

/// Printed briefly, a longer turn has this many laps at its start and at its end.
const LAPS_AT_EACH_END: usize = 3;

/// All that happened in a move. It prints as words: each lap, then its results.
/// With `{:#}`, the middle of a long turn is left out.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Turn {
    /// Who moved.
    pub mover: Seat,
    /// The laps in order; there is at least one.
    pub laps: Vec<Lap>,
}

/// One handful of seeds sown. It prints as `E5>d`, then its results.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Lap {
    /// The hole after which the sowing began.
    pub origin: Hole,
    /// The seeds in hand.
    pub seeds: u8,
    /// Where the last seed dropped fell; `None` is the mover's bank.
    pub last: Option<Hole>,
    /// Its results, in the order they happened.
    pub events: Vec<Event>,
}

/// A result of a lap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// `+3d`: the mover takes these seeds from a hole, or from the hand.
    Taken(u8, Option<Hole>),
    /// `-4a`: the opponent gets these seeds from a hole, or from the hand.
    Given(u8, Option<Hole>),
    /// `*a`: the hole becomes a weg.
    Weg(Hole),
    /// `*a`: the hole becomes the mover's tuzdyk.
    Tuzdyk(Hole),
}

impl Turn {
    /// The results of all laps, in order.
    pub fn events(&self) -> impl Iterator<Item = Event> + '_ {
        self.laps.iter().flat_map(|lap| lap.events.iter().copied())
    }

    /// How many seeds the mover took: the sum of the `+` words.
    pub fn taken(&self) -> u32 {
        self.events().map(|event| if let Event::Taken(seeds, _) = event { seeds.into() } else { 0u32 }).sum()
    }
}

impl fmt::Display for Turn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let words = |laps: &[Lap]| laps.iter().map(Lap::to_string).collect::<Vec<_>>().join(" ");
        match self.laps.len().checked_sub(2 * LAPS_AT_EACH_END) {
            Some(hidden @ 2..) if f.alternate() => {
                let (first, last) = (&self.laps[..LAPS_AT_EACH_END], &self.laps[LAPS_AT_EACH_END + hidden..]);
                write!(f, "{} ... {hidden} more laps ... {}", words(first), words(last))
            }
            _ => f.write_str(&words(&self.laps)),
        }
    }
}

impl fmt::Display for Lap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}>{}", self.origin, self.seeds, self.last.map_or('$', Hole::letter))?;
        self.events.iter().try_for_each(|event| write!(f, " {event}"))
    }
}

impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (sign, seeds, from) = match *self {
            Self::Taken(seeds, from) => ('+', seeds, from),
            Self::Given(seeds, from) => ('-', seeds, from),
            Self::Weg(hole) | Self::Tuzdyk(hole) => return write!(f, "*{hole}"),
        };
        write!(f, "{sign}{seeds}")?;
        from.map_or(Ok(()), |hole| write!(f, "{hole}"))
    }
}

/// Moves as text such as `CfA`.
pub fn letters(moves: &[Hole]) -> String {
    moves.iter().map(|hole| hole.letter()).collect()
}

/// Writes down a turn as it is played.
pub(crate) struct TurnWriter {
    rules: Rules,
    turn: Turn,
}

impl TurnWriter {
    pub fn new(rules: &Rules, mover: Seat) -> Self {
        Self { rules: rules.clone(), turn: Turn { mover, laps: Vec::new() } }
    }

    pub fn finish(self) -> Turn {
        self.turn
    }

    fn hole(&self, index: usize) -> Hole {
        self.rules.0.board.hole(index)
    }

    fn lap(&mut self) -> &mut Lap {
        self.turn.laps.last_mut().expect("a turn begins with a lap")
    }
}

impl Watcher for TurnWriter {
    const SEED_BY_SEED: bool = true;

    fn lap_begins(&mut self, origin: usize, seeds: u8) {
        self.turn.laps.push(Lap { origin: self.hole(origin), seeds, last: None, events: Vec::new() });
    }

    fn seed_falls(&mut self, cell: usize) {
        self.lap().last = (cell < MAX_HOLES).then(|| self.hole(cell));
    }

    fn takes(&mut self, player: Seat, seeds: u8, hole: Option<usize>) {
        if seeds > 0 {
            let event = if player == self.turn.mover { Event::Taken } else { Event::Given };
            let event = event(seeds, hole.map(|hole| self.hole(hole)));
            self.lap().events.push(event);
        }
    }

    fn makes_weg(&mut self, hole: usize) {
        let event = Event::Weg(self.hole(hole));
        self.lap().events.push(event);
    }

    fn makes_tuzdyk(&mut self, hole: usize) {
        let event = Event::Tuzdyk(self.hole(hole));
        self.lap().events.push(event);
    }
}
