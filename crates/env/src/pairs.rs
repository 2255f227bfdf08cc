//! Inputs that join two holes.

use bytemuck::cast;
use kboo_rules::Position;
use wide::i16x8;

use crate::Features;

/// How far apart the holes of a pair lie, and how many counts of each are told apart. The last stands for all higher ones.
pub(crate) const KINDS: [(usize, i16); 2] = [(1, 10), (2, 8)];
/// Room for the holes of the largest board, and for a vector that starts two holes after the last.
const RING: usize = 56;

/// Where the pairs' fields lie: those of one kind for each hole, and then those of the next.
#[derive(Debug)]
pub(crate) struct Pairs {
    holes: usize,
    /// For each kind and each eight holes, where their fields start.
    starts: [[i16x8; RING / 8]; KINDS.len()],
}

impl Pairs {
    /// `add` makes a field of a name and a size, and gives its start.
    pub fn new(holes: usize, mut add: impl FnMut(String, usize) -> u16) -> Self {
        let starts = KINDS.map(|(distance, levels)| {
            let mut starts = [0; RING];
            for (hole, start) in starts[..holes].iter_mut().enumerate() {
                *start = add(format!("pair {hole} {}", (hole + distance) % holes), levels.pow(2) as usize);
            }
            cast(starts)
        });
        Self { holes, starts }
    }

    /// Adds a feature for each pair. The mover's holes start at `near`, and the opponent's at `far`.
    #[inline(always)]
    pub fn encode(&self, position: &Position, [near, far]: [usize; 2], features: &mut Features) {
        // The holes from the mover's first, and then the first ones again.
        let (half, mut ring) = (self.holes / 2, [0; RING]);
        for (side, first) in [near, far].into_iter().enumerate() {
            for at in (0..half).step_by(8) {
                ring[side * half + at..][..8].copy_from_slice(&position.eight_cells(first + at));
            }
        }
        ring[self.holes..][..8].copy_from_slice(&position.eight_cells(near));
        for ((distance, levels), starts) in KINDS.into_iter().zip(&self.starts) {
            let level = |hole: usize| {
                let seeds: [u8; 8] = *ring[hole..].first_chunk().expect("the ring has room");
                i16x8::from_u8x16_low(cast([seeds, [0; 8]])).min(i16x8::splat(levels - 1))
            };
            for (hole, &starts) in (0..self.holes).step_by(8).zip(starts) {
                let places = starts + level(hole) * i16x8::splat(levels) + level(hole + distance);
                features.places[features.len + hole..][..8].copy_from_slice(&cast::<_, [u16; 8]>(places));
            }
            features.len += self.holes;
        }
    }
}
