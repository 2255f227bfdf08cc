//! The networks that ship inside the program, and the levels that they play at.

use std::collections::HashMap;

use kboo_engine::arena::{LEVELS, Levels};
use kboo_engine::net::{Checkpoint, Network};
use kboo_rules::Rules;

macro_rules! shipped {
    ($($name:literal),*) => {
        [$(($name, include_bytes!(concat!("../../../checkpoints/", $name, ".safetensors")))),*]
    };
}

/// Each preset's name, and its checkpoint.
static SHIPPED: [(&str, &[u8]); 8] =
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
    levels(rules).network
}

/// The name and the checkpoint of the preset with these rules. Internal to kboo.
#[doc(hidden)]
pub fn shipped(rules: &Rules) -> Option<(&'static str, &'static [u8])> {
    SHIPPED.into_iter().find(|(name, _)| Rules::preset(name).is_ok_and(|preset| preset == *rules))
}

/// The levels of these rules: measured steps for a preset, and even steps of rollouts for others.
/// Internal to kboo.
#[doc(hidden)]
pub fn levels(rules: &Rules) -> Levels {
    let Some((name, bytes)) = shipped(rules) else { return Levels::unmeasured(None) };
    let weights = Checkpoint::from_bytes(bytes).expect("the shipped checkpoints are whole").weights;
    let network = Some(Network::new(&weights));
    let measured: HashMap<String, [f32; LEVELS]> =
        toml::from_str(include_str!("../../../checkpoints/levels.toml"))
            .expect("the shipped levels are whole");
    match measured.get(name) {
        Some(&skills) => Levels { network, skills },
        None => Levels::unmeasured(network),
    }
}
