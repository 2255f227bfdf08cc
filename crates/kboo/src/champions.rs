//! The networks that ship inside the program, and the levels that they play at.

use std::collections::HashMap;

use kboo_engine::arena::{LEVELS, Levels};
use kboo_engine::net::{Checkpoint, Network};
use kboo_rules::Rules;

macro_rules! shipped {
    ($($name:literal),*) => {
        [$(include_bytes!(concat!("../../../checkpoints/", $name, ".safetensors"))),*]
    };
}

static SHIPPED: [&[u8]; 8] =
    shipped!("kboo", "oware", "kalah", "nam-nam", "ayo", "gabata", "gabata-houses", "sora");

/// The trained network that ships for these rules. Every preset has one. A later release may ship
/// a stronger one.
///
/// ```
/// use kboo::{Rules, champion};
///
/// assert!(Rules::preset_names().all(|name| champion(&Rules::preset(name).unwrap()).is_some()));
/// assert!(champion(&Rules::from_toml("houses = 3").unwrap()).is_none());
/// ```
pub fn champion(rules: &Rules) -> Option<Network> {
    let read = |bytes| Checkpoint::from_bytes(bytes).expect("the shipped checkpoints are whole").weights;
    SHIPPED
        .into_iter()
        .map(read)
        .find(|weights| weights.rules == *rules)
        .map(|weights| Network::new(&weights))
}

/// The levels of these rules: measured steps for a preset, and even steps of rollouts for others.
/// Internal to kboo.
#[doc(hidden)]
pub fn levels(rules: &Rules) -> Levels {
    let measured: HashMap<String, [f32; LEVELS]> =
        toml::from_str(include_str!("../../../checkpoints/levels.toml"))
            .expect("the shipped levels are whole");
    match measured.into_iter().find(|(name, _)| Rules::preset(name).is_ok_and(|preset| preset == *rules)) {
        Some((_, skills)) => Levels { network: champion(rules), skills },
        None => Levels::unmeasured(champion(rules)),
    }
}
