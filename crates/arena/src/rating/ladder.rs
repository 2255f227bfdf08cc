//! The scale that a run of version 0.1.0 built from its own networks, under rules without reference players.
//!
//! Such a *ladder* starts with `greedy`. The link between two rungs was measured by games, and a rung's Elo is the sum
//! of the links below it. No run builds one now, but ratings on a stored one keep their meaning.

use kboo_rules::{Rules, relay_work};
use serde::{Deserialize, Serialize};

use crate::matches::openings::distinct_openings;
use crate::rating::scale::{Reference, Series, greedy};
use crate::{BOOK_SIZE, Pairing, Player, Rating, Scale, Zero, fit_ratings};

/// A ladder's book is shorter where its relays would be more work than this, which takes a part of a second.
const MOST_BOOK_WORK: u64 = 1_000_000;

/// The rungs above `greedy`, lowest first. Their players are kept by the owner, and known here by number.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Ladder {
    /// The name of its scale. It is empty in a run that has no ladder.
    name: String,
    rungs: Vec<Rung>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Rung {
    player: usize,
    /// The simulations that the player takes for a move.
    simulations: f64,
    /// The share of its moves that `greedy` makes in its place.
    slips: f64,
    /// Its games against the rung below.
    link: Series,
}

impl Ladder {
    /// The scale of `greedy` and the rungs, up to the first whose link has no games, if this is a ladder at all.
    pub fn scale(&self, rules: &Rules, players: &[Player]) -> Option<Scale> {
        let name = Some(self.name.clone()).filter(|name| !name.is_empty())?;
        let measured =
            || self.rungs.iter().take_while(|rung| rung.link.games > 0 && rung.player < players.len());
        let link = |(below, rung): (usize, &Rung)| Pairing::new([below + 1, below], rung.link.evidence);
        let links: Vec<Pairing> = measured().enumerate().map(link).collect();
        let ratings = fit_ratings(links.len() + 1, &links, Zero::First);
        let reference = |(rung, &Rating { elo, error, .. }): (&Rung, &Rating)| Reference {
            player: players[rung.player].mixed(&greedy(), rung.slips),
            simulations: rung.simulations,
            elo,
            error,
        };
        let most_work = relay_work() + MOST_BOOK_WORK;
        Some(Scale {
            name,
            rules: rules.clone(),
            references: [Reference::zero()]
                .into_iter()
                .chain(measured().zip(&ratings[1..]).map(reference))
                .collect(),
            book: distinct_openings(rules, 0)
                .take(BOOK_SIZE)
                .take_while(|_| relay_work() < most_work)
                .collect(),
            derived: None,
        })
    }
}
