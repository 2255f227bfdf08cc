//! The files of the reference players, as bytes in the library.

use kboo_rules::Rules;

/// The novices of each preset.
pub const NOVICES: usize = 6;

/// The files of one preset.
pub(crate) struct Shipped {
    pub preset: &'static str,
    /// Its references' ratings and its book of openings, as TOML.
    pub scale: &'static str,
    pub strong: &'static [u8],
    pub novices: [&'static [u8]; NOVICES],
}

macro_rules! shipped {
    ($($name:literal),*) => {
        [$(Shipped {
            preset: $name,
            scale: include_str!(concat!("../references/", $name, "/scale.toml")),
            strong: include_bytes!(concat!("../references/", $name, "/strong.safetensors")),
            novices: shipped!(novices of $name: 1, 2, 3, 4, 5, 6),
        }),*]
    };
    (novices of $name:literal: $($number:literal),*) => {
        [$(include_bytes!(concat!("../references/", $name, "/novice-", $number, ".safetensors"))),*]
    };
}

pub(crate) static SHIPPED: [Shipped; 9] =
    shipped!("kboo", "oware", "kalah", "nam-nam", "ayo", "gabata", "gabata-houses", "sora", "toguz");

pub(crate) fn find(rules: &Rules) -> Option<&'static Shipped> {
    SHIPPED.iter().find(|shipped| Rules::preset(shipped.preset).is_ok_and(|preset| preset == *rules))
}
