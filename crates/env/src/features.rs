//! An observation in its sparse form.

use std::ops::Deref;

/// More than any state has: 42 counts, 30 wegs, 40 catches, 80 pairs, 7 other fields, and the bits of all excesses.
const MAX_FEATURES: usize = 280;

/// The places of the ones in an observation.
#[derive(Clone, Debug)]
pub struct Features {
    pub(crate) places: [u16; MAX_FEATURES],
    pub(crate) len: usize,
}

impl Features {
    #[inline]
    pub(crate) fn push(&mut self, place: u16) {
        self.places[self.len] = place;
        self.len += 1;
    }
}

impl Default for Features {
    fn default() -> Self {
        Self { places: [0; MAX_FEATURES], len: 0 }
    }
}

impl Deref for Features {
    type Target = [u16];

    #[inline]
    fn deref(&self) -> &[u16] {
        &self.places[..self.len]
    }
}
