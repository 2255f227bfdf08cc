//! What the threads of a search know of positions, in a table that they share without locks.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use kboo_rules::Seat;
use rayon::prelude::*;

use super::proof_numbers::ProofNumbers;
use crate::line::Reuse;

/// The places that a key may take. They fill a cache line.
const WAYS: usize = 4;

/// What is known of a position.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Knowledge {
    Open(ProofNumbers),
    /// `winner` reaches the goal, and if that is the mover, by `action`.
    Proven {
        winner: Seat,
        action: usize,
        reuse: Reuse,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Entry {
    pub knowledge: Knowledge,
    /// About how many positions were searched for it, and at least 1.
    pub work: f32,
}

/// The upper half of a float, rounded.
fn shorten(number: f32) -> u64 {
    u64::from((number.to_bits() + 0x8000) >> 16)
}

fn lengthen(half: u64) -> f32 {
    f32::from_bits((half as u32) << 16)
}

impl Entry {
    const PROVEN: u64 = 1 << 15;
    const WHEN_FRESH: u64 = 1 << 14;
    const NORTH: u64 = 1 << 13;
    const ACTION: u64 = 31;

    /// Four fields of 16 bits. From the top: the work, two costs or else a height and a count of moves, and flags.
    fn pack(self) -> u64 {
        let (first, second, flags) = match self.knowledge {
            Knowledge::Open(ProofNumbers([south, north])) => (shorten(south), shorten(north), 0),
            Knowledge::Proven { winner, action, reuse: Reuse { height, when_fresh } } => {
                let seat = if winner == Seat::North { Self::NORTH } else { 0 };
                let flags = Self::PROVEN | when_fresh.map_or(0, |_| Self::WHEN_FRESH) | seat | action as u64;
                (height.into(), when_fresh.unwrap_or(0).into(), flags)
            }
        };
        shorten(self.work) << 48 | first << 32 | second << 16 | flags
    }

    #[inline]
    pub fn unpack(data: u64) -> Self {
        let knowledge = if data & Self::PROVEN == 0 {
            Knowledge::Open(ProofNumbers([lengthen(data >> 32), lengthen(data >> 16)]))
        } else {
            let when_fresh = (data & Self::WHEN_FRESH != 0).then_some((data >> 16) as u16);
            Knowledge::Proven {
                winner: Seat::BOTH[usize::from(data & Self::NORTH != 0)],
                action: (data & Self::ACTION) as usize,
                reuse: Reuse { height: (data >> 32) as u16, when_fresh },
            }
        };
        Self { knowledge, work: lengthen(data >> 48) }
    }
}

/// A packed entry, and the same XORed with its key. If two threads write at once, the halves match no key.
#[derive(Default)]
struct Slot([AtomicU64; 2]);

impl Slot {
    /// Its key and its packed entry, which is 0 if it is empty.
    #[inline]
    fn read(&self) -> [u64; 2] {
        let data = self.0[0].load(Relaxed);
        [self.0[1].load(Relaxed) ^ data, data]
    }
}

#[derive(Default)]
#[repr(align(64))]
struct Bucket([Slot; WAYS]);

/// Positions are told apart by 64-bit hashes. A full bucket drops the entry that took the least work.
pub(super) struct TranspositionTable(Vec<Bucket>);

impl TranspositionTable {
    pub const ENTRY_BYTES: usize = size_of::<Slot>();

    pub fn new(entries: usize) -> Self {
        Self((0..entries.div_ceil(WAYS).max(1)).into_par_iter().map(|_| Bucket::default()).collect())
    }

    /// The most entries that it holds.
    pub fn capacity(&self) -> usize {
        WAYS * self.0.len()
    }

    /// Each key with its packed entry.
    pub fn packed(&self) -> impl Iterator<Item = [u64; 2]> {
        self.0.iter().flat_map(|bucket| &bucket.0).map(Slot::read).filter(|[_, data]| *data != 0)
    }

    /// The same entries in a table of another size.
    pub fn resized(&self, entries: usize) -> Self {
        let resized = Self::new(entries);
        self.packed().for_each(|[key, data]| resized.put_packed(key, data));
        resized
    }

    #[inline]
    fn slots(&self, key: u64) -> &[Slot; WAYS] {
        &self.0[((u128::from(key) * self.0.len() as u128) >> 64) as usize].0
    }

    /// Starts to fetch a key's entry from memory, so that several fetches overlap.
    #[inline]
    pub fn touch(&self, key: u64) {
        std::hint::black_box(self.slots(key)[0].0[0].load(Relaxed));
    }

    #[inline]
    pub fn get(&self, key: u64) -> Option<Entry> {
        let [_, data] =
            self.slots(key).iter().map(Slot::read).find(|&[own, data]| own == key && data != 0)?;
        Some(Entry::unpack(data))
    }

    /// Stores an entry, unless it is open and would replace the same position's proof.
    #[inline]
    pub fn put(&self, key: u64, entry: Entry) {
        self.put_packed(key, entry.pack());
    }

    #[inline]
    pub fn put_packed(&self, key: u64, data: u64) {
        let ranked = self.slots(key).iter().map(|slot| {
            let [own, old] = slot.read();
            (slot, own == key, old)
        });
        let (slot, is_same, old) =
            ranked.min_by_key(|&(_, is_same, old)| (!is_same, old)).expect("there are slots");
        if !is_same || old & !data & Entry::PROVEN == 0 {
            slot.0[0].store(data, Relaxed);
            slot.0[1].store(data ^ key, Relaxed);
        }
    }
}
