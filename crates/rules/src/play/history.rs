//! The positions that a game remembers for the repetition rule.

use std::collections::HashSet;
use std::hash::{BuildHasherDefault, Hasher};
use std::sync::Arc;

use crate::Position;

/// More positions than this move to the hash set.
const RECENT: usize = 64;

/// A set of positions that is mostly small, often emptied, and seldom holds what is asked for.
#[derive(Clone, Debug, Default)]
pub(crate) struct History {
    recent: Vec<Position>,
    /// A bit for a hash of each recent position, which spares nearly every look at them.
    filter: [u64; 8],
    /// Clones share these until either adds to them.
    older: Option<Arc<HashSet<Position, BuildHasherDefault<KeyHasher>>>>,
}

impl History {
    #[inline]
    pub fn clear(&mut self) {
        self.recent.clear();
        self.filter = [0; 8];
        self.older = None;
    }

    #[inline(always)]
    pub fn contains(&self, position: &Position) -> bool {
        let (word, bit) = place(position);
        (self.filter[word] & bit != 0 || self.older.is_some()) && self.search(position)
    }

    #[inline(never)]
    fn search(&self, position: &Position) -> bool {
        let (word, bit) = place(position);
        (self.filter[word] & bit != 0 && self.recent.contains(position))
            || self.older.as_ref().is_some_and(|older| older.contains(position))
    }

    /// Adds a position, and says whether it is new.
    #[inline(always)]
    pub fn insert(&mut self, position: &Position) -> bool {
        let (word, bit) = place(position);
        if self.contains(position) {
            return false;
        } else if self.recent.len() == RECENT {
            self.make_room();
        }
        self.filter[word] |= bit;
        self.recent.push(*position);
        true
    }

    #[cold]
    fn make_room(&mut self) {
        Arc::make_mut(self.older.get_or_insert_default()).extend(self.recent.drain(..));
        self.filter = [0; 8];
    }

    pub fn iter(&self) -> impl Iterator<Item = &Position> {
        self.recent.iter().chain(self.older.iter().flat_map(|older| older.iter()))
    }
}

#[inline(always)]
fn place(position: &Position) -> (usize, u64) {
    // A hash of the first 32 holes is enough here, and much cheaper than the key.
    let word = |at: usize| u64::from_le_bytes(position.cells.as_chunks().0[at]);
    let mixed =
        (word(0) ^ word(2)).wrapping_add((word(1) ^ word(3)) << 4).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((mixed >> 61) as usize, 1 << ((mixed >> 55) % 64))
}

/// Passes on [`Position::key`], which is already well mixed.
#[derive(Clone, Copy, Default)]
struct KeyHasher(u64);

impl Hasher for KeyHasher {
    fn write(&mut self, _: &[u8]) {
        unreachable!("a position hashes as one u64");
    }

    #[inline]
    fn write_u64(&mut self, key: u64) {
        self.0 = key;
    }

    #[inline]
    fn finish(&self) -> u64 {
        self.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Rules;

    #[test]
    fn it_holds_exactly_what_was_added_however_much_that_is() {
        let rules = Rules::default();
        let nth = |number: u16| Position { earlier: [number, 0], ..rules.start() };
        let mut history = History::default();
        for count in [1000, 3] {
            assert!((0..count).all(|number| history.insert(&nth(number))));
            assert!((0..2000).all(|number| history.contains(&nth(number)) == (number < count)));
            assert!(!history.insert(&nth(0)) && history.iter().count() == usize::from(count));
            history.clear();
        }
    }
}
