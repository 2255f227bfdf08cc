//! What the solver remembers of positions.

use bytemuck::{Pod, Zeroable};

/// Margins are stored less the part that the key leaves out.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Entry {
    key: u64,
    /// Proven bounds.
    pub low: i16,
    pub high: i16,
    /// The bound, proven or not, that the last search found, and its depth.
    pub guess: i16,
    pub depth: u8,
    /// The best action found, and whether `guess` is a lower bound.
    flags: u8,
}

impl Entry {
    const ACTION: u8 = 31;
    const AT_LEAST: u8 = 32;

    pub fn action(self) -> usize {
        (self.flags & Self::ACTION).into()
    }

    pub fn guess_is_at_least(self) -> bool {
        self.flags & Self::AT_LEAST != 0
    }

    pub fn set(&mut self, action: usize, guess_is_at_least: bool) {
        self.flags = action as u8 | if guess_is_at_least { Self::AT_LEAST } else { 0 };
    }
}

/// A table of buckets. Two positions whose 64-bit keys agree are taken for the same.
pub(crate) struct Transpositions {
    buckets: Vec<[Entry; 2]>,
    most_buckets: usize,
}

impl Transpositions {
    const FIRST_BUCKETS: usize = 1 << 16;

    /// A small table that may grow to `bytes`.
    pub fn new(bytes: usize) -> Self {
        let most_buckets = 1 << (bytes / size_of::<[Entry; 2]>()).max(Self::FIRST_BUCKETS).ilog2();
        Self { buckets: bytemuck::zeroed_vec(Self::FIRST_BUCKETS), most_buckets }
    }

    /// Makes room for this many entries, as far as it may, and keeps those that it has.
    pub fn grow_to(&mut self, entries: u64) {
        let buckets = ((entries / 2).min(self.most_buckets as u64) as usize).next_power_of_two();
        if buckets > self.buckets.len() {
            let old = std::mem::replace(&mut self.buckets, bytemuck::zeroed_vec(buckets));
            for entry in old.into_iter().flatten().filter(|entry| entry.key != 0) {
                *self.entry(entry.key, entry.depth) = entry;
            }
        }
    }

    #[inline]
    pub fn get(&self, key: u64) -> Option<Entry> {
        self.buckets[key as usize & (self.buckets.len() - 1)].into_iter().find(|entry| entry.key == key)
    }

    /// The key's entry. A new one takes the bucket's first place if its search was as deep as that
    /// one's, which then moves to the second; otherwise it takes the second.
    #[inline]
    pub fn entry(&mut self, key: u64, depth: u8) -> &mut Entry {
        let at = key as usize & (self.buckets.len() - 1);
        let bucket = &mut self.buckets[at];
        if let Some(place) = bucket.iter().position(|entry| entry.key == key) {
            return &mut bucket[place];
        }
        bucket[1] = Entry { key, low: i16::MIN, high: i16::MAX, guess: 0, depth: 0, flags: 0 };
        let is_deeper = depth >= bucket[0].depth;
        if is_deeper {
            bucket.swap(0, 1);
        }
        &mut bucket[usize::from(!is_deeper)]
    }
}
