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
