//! The frozen reference players of the presets.
//!
//! For each preset, `references/` has a folder. It holds one strong network, six novices, and `scale.toml`
//! with the references' ratings and the book of openings. The example `calibrate` writes that file. The
//! networks never change, so the scale stays when a champion is replaced.
//!
//! The weak references are novices, which are networks that have trained for less than a minute. Cheaper
//! kinds, such as a strong policy that sometimes moves greedily, go wrong in other ways than a young network
//! does. Against them, young networks seem a third closer to each other than they are in their own games.

use kboo_net::{Checkpoint, Network};
use kboo_rules::{Game, Rules};
use serde::{Deserialize, Serialize};

use crate::players::builtin::Kind;
use crate::players::champions::plain_champion;
use crate::rating::scale::{NOVICE_NODES, Reference, greedy};
use crate::shipped::find;
use crate::{Builtin, Opening, Player, Scale};

#[derive(Deserialize)]
struct ScaleFile {
    name: String,
    references: Vec<Calibrated>,
    /// The moves of each opening, as words.
    openings: String,
}

#[derive(Deserialize)]
struct Calibrated {
    #[serde(flatten)]
    recipe: ReferenceSpec,
    elo: f64,
    error: f64,
}

/// How a reference plays.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(tag = "player", rename_all = "lowercase")]
pub enum ReferenceSpec {
    /// As the player `random`.
    Random,
    /// As the player `greedy`.
    Greedy,
    /// By one of the novices.
    Novice {
        /// Which one, from 1 to [`NOVICES`].
        number: usize,
    },
    /// By the strong network.
    Strong {
        /// The simulations for a move.
        nodes: u64,
    },
}

impl ReferenceSpec {
    /// The simulations that it takes for a move.
    pub fn simulations(self) -> f64 {
        match self {
            Self::Random | Self::Greedy => 0.0,
            Self::Novice { .. } => NOVICE_NODES as f64,
            Self::Strong { nodes } => nodes as f64,
        }
    }
}

fn network(file: &[u8]) -> Network {
    Network::new(&Checkpoint::from_bytes(file).expect("the references' networks are whole").weights)
}

/// The strong network of these rules' references, if they have any.
pub fn reference_network(rules: &Rules) -> Option<Network> {
    plain_champion(rules).map(|checkpoint| Network::new(&checkpoint.weights))
}

/// The player of each recipe, if these rules have references.
pub fn reference_players(rules: &Rules, recipes: &[ReferenceSpec]) -> Option<Vec<Player>> {
    let (novices, strong) = (find(rules)?.novices, reference_network(rules)?);
    let searching = |network, nodes| Builtin::with_network("reference", network, nodes).plain().into();
    let player = |recipe: &ReferenceSpec| match *recipe {
        ReferenceSpec::Random => Builtin::new("random", Kind::Random).into(),
        ReferenceSpec::Greedy => greedy(),
        ReferenceSpec::Novice { number } => searching(network(novices[number - 1]), NOVICE_NODES),
        ReferenceSpec::Strong { nodes } => searching(strong.clone(), nodes),
    };
    Some(recipes.iter().map(player).collect())
}

/// Whether [`Scale::of`] gives a scale for these rules.
pub fn has_references(rules: &Rules) -> bool {
    find(rules).is_some()
}

impl Scale {
    /// The scale that ships for these rules. Every preset has one.
    pub fn of(rules: &Rules) -> Option<Self> {
        let file: ScaleFile = toml::from_str(find(rules)?.scale).expect("the scale's file is whole");
        let recipes: Vec<ReferenceSpec> = file.references.iter().map(|reference| reference.recipe).collect();
        let players = reference_players(rules, &recipes)?;
        let reference = |(&Calibrated { recipe, elo, error }, player): (&Calibrated, Player)| Reference {
            player,
            simulations: recipe.simulations(),
            elo,
            error,
        };
        let opening = |letters| {
            Opening::new(
                rules.start(),
                Game::new(rules).play_moves(letters).expect("the book's moves are legal"),
            )
        };
        Some(Self {
            name: file.name,
            rules: rules.clone(),
            references: file.references.iter().zip(players).map(reference).collect(),
            book: file.openings.split_whitespace().map(opening).collect(),
            derived: None,
        })
    }
}

#[cfg(test)]
mod tests {
    use kboo_util::random::derive_seed;

    use super::*;
    use crate::Match;
    use crate::shipped::SHIPPED;

    /// If this fails, a change to the search, the kernel or `greedy` has altered how the references play, and
    /// their ratings no longer hold. Keep the old behaviour for them, or calibrate them anew under another name.
    #[test]
    fn the_references_play_as_they_did_when_they_were_calibrated() {
        let signature = |name| {
            let scale = Scale::of(&Rules::preset(name).unwrap()).unwrap();
            let cheap: Vec<_> =
                scale.references.iter().filter(|reference| reference.simulations <= 1024.0).collect();
            let play = |pair: &[&Reference]| {
                let players = [&pair[0].player, &pair[1].player];
                Match::new(&scale.rules, players, 2).openings(&scale.book).play().unwrap()
            };
            let moves = cheap.windows(2).flat_map(play).flat_map(|game| game.moves);
            derive_seed(0, &moves.map(|hole| hole.letter()).collect::<String>(), &[]) % 1_000_000
        };
        let found: Vec<u64> = SHIPPED.iter().map(|shipped| signature(shipped.preset)).collect();
        assert_eq!(format!("{found:?}"), std::fs::read_to_string("references/signatures").unwrap().trim());
    }

    #[test]
    fn every_preset_has_a_scale_on_which_its_own_references_are_placed_rightly() {
        for name in Rules::preset_names() {
            let scale = Scale::of(&Rules::preset(name).unwrap()).unwrap();
            let known = scale.references.iter().rfind(|reference| reference.simulations == 16.0).unwrap();
            for (player, elo) in [(&greedy(), 0.0), (&known.player, known.elo)] {
                let rating = scale.rate(player, 400, 1).unwrap();
                assert!(
                    (rating.elo - elo).abs() < 1.5 * rating.error && rating.error < 70.0,
                    "{name}, {elo}: {rating:?}"
                );
            }
        }
    }
}
