//! The networks that ship inside the library.

use kboo_champions::CHAMPIONS;
use kboo_net::{Checkpoint, Network};
use kboo_rules::Rules;

use crate::shipped::find;

/// The strongest network that ships for these rules. Every preset has one. A later release may ship
/// a stronger one.
///
/// ```
/// # use {kboo_arena::champion, kboo_rules::Rules};
/// assert!(Rules::preset_names().all(|name| champion(&Rules::preset(name).unwrap()).is_some()));
/// assert!(champion(&Rules::from_toml("houses = 3").unwrap()).is_none());
/// ```
pub fn champion(rules: &Rules) -> Option<Network> {
    champion_checkpoint(rules).map(|checkpoint| Network::new(&checkpoint.weights))
}

/// The same network as a checkpoint, with its weights in full precision.
pub fn champion_checkpoint(rules: &Rules) -> Option<Checkpoint> {
    let (_, bytes) =
        CHAMPIONS.iter().find(|(name, _)| Rules::preset(name).is_ok_and(|preset| preset == *rules))?;
    Some(Checkpoint::from_bytes(bytes).expect("the shipped checkpoints are whole"))
}

/// The champion of these rules, or else that of the preset which they change. It still has its own rules.
pub fn nearest_champion(rules: &Rules) -> Option<Checkpoint> {
    champion_checkpoint(rules).or_else(|| champion_checkpoint(&Rules::preset(rules.preset_name()).ok()?))
}

/// The network that ships for these rules and reads the plain observation. The levels and the strong reference players play by it.
pub fn plain_champion(rules: &Rules) -> Option<Checkpoint> {
    Some(Checkpoint::from_bytes(find(rules)?.strong).expect("the shipped checkpoints are whole"))
}
