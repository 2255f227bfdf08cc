//! The checkpoints of this folder, as bytes in the library.
//!
//! This crate is internal to `kboo`: only what that crate exports is kept stable.

macro_rules! shipped {
    ($($name:literal),*) => {
        &[$(($name, include_bytes!(concat!($name, ".safetensors")))),*]
    };
}

/// Each preset's name, and its champion.
pub static CHAMPIONS: &[(&str, &[u8])] =
    shipped!("kboo", "oware", "kalah", "nam-nam", "ayo", "gabata", "gabata-houses", "sora", "toguz");
