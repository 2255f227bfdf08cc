//! The checkpoints of this folder, as bytes in the library.
//!
//! This crate is internal to `kboo`: only what that crate exports is kept stable.

macro_rules! shipped {
    ($suffix:literal: $($name:literal),*) => {
        &[$(($name, include_bytes!(concat!($name, $suffix, ".safetensors")))),*]
    };
}

/// Each preset's name, and its checkpoint for the plain observation.
pub static PLAIN: &[(&str, &[u8])] =
    shipped!("": "kboo", "oware", "kalah", "nam-nam", "ayo", "gabata", "gabata-houses", "sora", "toguz");

/// The same for the rich observation. Levels 11 and 12 play by these, so a replaced one must be kept for them.
pub static RICH: &[(&str, &[u8])] =
    shipped!("-rich": "kboo", "oware", "kalah", "nam-nam", "ayo", "gabata", "gabata-houses", "sora", "toguz");
