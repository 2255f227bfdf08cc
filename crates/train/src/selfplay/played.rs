//! A game to learn from, and its form in files and between machines.

use kboo_rules::{Game, Position, Record, Rules, Seat};

/// A finished game, with what it teaches.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct PlayedGame {
    /// Its first position, if that is not the usual one.
    pub start: Option<Position>,
    /// Every move.
    pub actions: Vec<u8>,
    /// How many of them were the random opening, which is not learned from.
    pub opening: usize,
    /// The learner's seat, if an opponent had the other.
    pub seat: Option<Seat>,
    /// For each move learned from, each action's share of the policy target, in 255ths of the largest.
    pub policies: Vec<u8>,
    /// For each move learned from, the value target of its mover, or NaN if it has none.
    pub values: Vec<f32>,
    /// The simulations that it took, without an opponent's.
    pub simulations: u64,
}

impl PlayedGame {
    /// Whether the moves of `mover` have targets, once the opening is over. Under `selfplay.exploit`, an opponent's have none.
    pub fn teaches(&self, mover: Seat) -> bool {
        self.opening + self.values.len() == self.actions.len() || self.seat == Some(mover)
    }

    /// Its record, which names who sat where.
    pub fn record(&self, rules: &Rules) -> Option<Record> {
        let start = self.start.unwrap_or_else(|| rules.start());
        let mut game = Game::from_position(rules, start);
        let play =
            |&action: &u8| rules.hole_of(game.mover(), action.into()).filter(|&hole| game.play(hole).is_ok());
        let mut record =
            Record::new(rules, start, self.actions.iter().map(play).collect::<Option<_>>()?).ok()?;
        for seat in Seat::BOTH {
            let name = if self.seat == Some(seat.opponent()) { "opponent" } else { "network" };
            record.set_tag(&seat.to_string(), name).ok()?;
        }
        record.set_tag("RandomMoves", &self.opening.to_string()).ok()?;
        Some(record)
    }

    /// The games as bytes. Each has six numbers, and then its start as text, its actions, policies and values.
    pub fn write_all(games: &[Self], rules: &Rules) -> Vec<u8> {
        let mut bytes = Vec::new();
        for Self { start, actions, opening, seat, policies, values, simulations } in games {
            let start = start.map(|start| rules.position_text(&start)).unwrap_or_default();
            let seat = seat.map_or(0, |seat| 1 + seat as u64);
            let numbers = [
                actions.len() as u64,
                values.len() as u64,
                *simulations,
                *opening as u64,
                seat,
                start.len() as u64,
            ];
            bytes.extend(numbers.map(u64::to_le_bytes).as_flattened());
            bytes.extend(start.as_bytes());
            bytes.extend(actions);
            bytes.extend(policies);
            bytes.extend(values.iter().flat_map(|value| value.to_le_bytes()));
        }
        bytes
    }

    /// Reads what [`PlayedGame::write_all`] wrote in some `version`.
    pub fn read_all(mut bytes: &[u8], rules: &Rules, version: u32) -> Result<Vec<Self>, String> {
        let mut games = Vec::new();
        while !bytes.is_empty() {
            games.push(Self::read(&mut bytes, rules, version).ok_or("a game is cut short or malformed")?);
        }
        Ok(games)
    }

    fn read(bytes: &mut &[u8], rules: &Rules, version: u32) -> Option<Self> {
        let mut take =
            |count: u64, size: usize| bytes.split_off(..usize::try_from(count).ok()?.checked_mul(size)?);
        let mut number = || Some(u64::from_le_bytes(take(1, 8)?.try_into().ok()?));
        let (moves, targets, simulations) = (number()?, number()?, number()?);
        let (opening, seat, start_length) = if version == 1 {
            (moves.checked_sub(targets)?, 0, 0)
        } else {
            (number()?, number()?, number()?)
        };
        let start = str::from_utf8(take(start_length, 1)?).ok()?;
        Some(Self {
            start: (!start.is_empty()).then(|| rules.parse_position(start)).transpose().ok()?,
            actions: take(moves, 1)?.to_vec(),
            opening: opening.try_into().ok()?,
            seat: *[None, Some(Seat::South), Some(Seat::North)].get(usize::try_from(seat).ok()?)?,
            policies: take(targets, rules.action_count())?.to_vec(),
            values: take(targets, 4)?.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect(),
            simulations,
        })
    }
}
