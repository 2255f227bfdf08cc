//! Generators derived from a seed, so that any one game can be replayed alone.

use rand::SeedableRng;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// The generator used everywhere. Its stream is the same on every platform.
pub type Generator = rand::rngs::Xoshiro256PlusPlus;

/// The seed for one `purpose` (a word) and `place` (say, iteration and game) under a master seed.
pub fn derive_seed(seed: u64, purpose: &str, place: &[u64]) -> u64 {
    let start = xxh3_64_with_seed(purpose.as_bytes(), seed);
    place.iter().fold(start, |seed, part| xxh3_64_with_seed(&part.to_le_bytes(), seed))
}

/// A generator started from [`derive_seed`].
pub fn derive(seed: u64, purpose: &str, place: &[u64]) -> Generator {
    Generator::seed_from_u64(derive_seed(seed, purpose, place))
}

/// Advances `state` and gives a random number, by SplitMix64. The whole state is one number, which
/// makes it cheap to save.
#[inline]
pub fn split_mix(state: &mut u64) -> u64 {
    *state = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let mixed = (*state ^ *state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    mixed ^ mixed >> 31
}
