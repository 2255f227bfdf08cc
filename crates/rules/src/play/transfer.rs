//! A turn as the way of every seed, for those who draw it.

use crate::play::position::MAX_HOLES;
use crate::play::turn::Watcher;
use crate::{Rules, Seat};

/// Where seeds can be during a turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// The hole of this index.
    Hole(usize),
    /// The mover's hand.
    Hand,
    /// A player's bank.
    Bank(Seat),
}

/// One thing that happens on the board.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Transfer {
    /// So many seeds go from the first place to the second.
    Carry(u8, Place, Place),
    /// The hole of this index becomes a weg or a tuzdyk.
    Weg(usize),
}

/// Writes down the transfers of a turn as it is played.
pub(crate) struct TransferWriter {
    pub transfers: Vec<Transfer>,
    most: usize,
    mover: Seat,
    steals: bool,
    /// Whether stolen seeds are in hand, so that the next lap lifts none.
    has_stolen: bool,
}

impl TransferWriter {
    pub fn new(rules: &Rules, mover: Seat, most: usize) -> Self {
        let steals = !rules.options().capture.properties().has_banks;
        Self { transfers: Vec::new(), most, mover, steals, has_stolen: false }
    }

    fn push(&mut self, transfer: Transfer) {
        if self.transfers.len() < self.most && !matches!(transfer, Transfer::Carry(0, ..)) {
            self.transfers.push(transfer);
        }
    }
}

impl Watcher for TransferWriter {
    const SEED_BY_SEED: bool = true;

    fn lap_begins(&mut self, origin: usize, hand: u8) {
        if !std::mem::take(&mut self.has_stolen) {
            self.push(Transfer::Carry(hand, Place::Hole(origin), Place::Hand));
        }
    }

    fn seed_falls(&mut self, cell: usize) {
        let place = if cell < MAX_HOLES { Place::Hole(cell) } else { Place::Bank(self.mover) };
        self.push(Transfer::Carry(1, Place::Hand, place));
    }

    fn takes(&mut self, player: Seat, seeds: u8, hole: Option<usize>) {
        self.has_stolen = self.steals;
        let to = if self.steals { Place::Hand } else { Place::Bank(player) };
        self.push(Transfer::Carry(seeds, hole.map_or(Place::Hand, Place::Hole), to));
    }

    fn makes_weg(&mut self, hole: usize) {
        self.push(Transfer::Weg(hole));
    }

    fn makes_tuzdyk(&mut self, hole: usize) {
        self.makes_weg(hole);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Game, Position};

    /// The holes, then the two banks, then the hand.
    fn heaps(rules: &Rules, position: &Position) -> Vec<u8> {
        let holes = rules.holes().map(|hole| position.seeds()[hole.index()]);
        holes.chain(Seat::BOTH.map(|player| position.bank(player))).chain([0]).collect()
    }

    #[test]
    fn the_steps_of_a_move_lead_to_the_position_after_it() {
        for rules in Rules::preset_names().map(|name| Rules::preset(name).unwrap()) {
            let at = |place| match place {
                Place::Hole(index) => index,
                Place::Bank(player) => rules.hole_count() + player as usize,
                Place::Hand => rules.hole_count() + 2,
            };
            let mut game = Game::new(&rules);
            for number in 0..500 {
                let legal: Vec<_> = game.legal_moves().collect();
                let (hole, before) = (legal[number * number / 7 % legal.len()], *game.position());
                let mut seeds = heaps(&rules, &before);
                for transfer in game.transfers(hole, usize::MAX).unwrap() {
                    if let Transfer::Carry(count, from, to) = transfer {
                        seeds[at(from)] -= count;
                        seeds[at(to)] += count;
                    }
                }
                game.play(hole).unwrap();
                if game.is_over() || game.position().round() != before.round() {
                    game = Game::new(&rules);
                } else {
                    assert_eq!(seeds, heaps(&rules, game.position()), "{rules}: {hole}");
                }
            }
        }
    }
}
