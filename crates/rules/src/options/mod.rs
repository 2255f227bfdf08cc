//! The flat table of options that describes a game: its keys, ranges and refused combinations.

pub(crate) mod describe;
pub(crate) mod presets;
pub(crate) mod properties;

use kboo_util::{InputError, Setting};
use toml::{Table, Value};

/// Declares an option's values together with their names in a rule table.
macro_rules! choices {
    ($(#[$doc:meta])* $name:ident { $($(#[$about:meta])* $variant:ident = $text:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum $name { $($(#[$about])* $variant,)* }

        impl $name {
            const NAMED: &[(&str, Self)] = &[$(($text, Self::$variant),)*];

            pub(crate) fn name(self) -> &'static str {
                Self::NAMED[self as usize].0
            }
        }
    };
}

choices! {
    /// How seeds are caught.
    Capture {
        /// The last hole and those before it, while they are the opponent's and hold one of `counts`.
        Chain = "chain",
        /// The holes facing an empty hole of the mover's in which the last seed falls.
        Facing = "facing",
        /// Any hole that comes to hold four.
        Fours = "fours",
        /// Capture of houses: an opponent's hole brought to four becomes a weg.
        Weg = "weg",
        /// Four rows: the facing seeds are sown on the mover's side.
        Steal = "steal",
        /// The last hole, if it is the opponent's and holds an even number.
        Even = "even",
        /// As `Even`. Once in a game, each player may also make an opponent's hole of three their tuzdyk,
        /// which gives them every seed that falls into it.
        Tuzdyk = "tuzdyk",
    }
}

choices! {
    /// What becomes of the last seed under [`Capture::Facing`].
    LastSeed {
        /// It stays where it fell.
        Stays = "stays",
        /// It is caught if anything else was.
        Taken = "taken",
        /// It is always caught.
        Always = "always",
        /// If anything was caught, it starts a new lap.
        Onward = "onward",
    }
}

choices! {
    /// Who must be without a move for a round to end.
    End {
        /// The player due to move.
        Mover = "mover",
        /// Either player.
        Either = "either",
        /// Both; until then a player without a move passes.
        Both = "both",
    }
}

choices! {
    /// Who counts the seeds on the board after a repetition or the move limit.
    Repetition {
        /// They count for nobody.
        Nobody = "nobody",
        /// They count for the owner of their hole.
        Owner = "owner",
    }
}

/// The options of a rule table, as [`Rules::options`](crate::Rules::options) shows them.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// Rows of holes: 2, 3 or 4.
    pub rows: u8,
    /// Holes in a row.
    pub houses: u8,
    /// Seeds per hole at the start.
    pub seeds: u8,
    /// How seeds are caught.
    pub capture: Capture,
    /// The counts that [`Capture::Chain`] catches, in rising order.
    pub counts: Vec<u8>,
    /// Whether a chain may take all of the opponent's seeds.
    pub grand_slam: bool,
    /// What becomes of the last seed under [`Capture::Facing`].
    pub last_seed: LastSeed,
    /// The most laps in a turn.
    pub laps: u16,
    /// Whether a lap passes over the hole that it began from.
    pub skip_origin: bool,
    /// Whether the first of two or more seeds goes back into the hole that they were lifted from.
    pub sow_origin: bool,
    /// Whether the mover's bank is sown like a hole.
    pub sow_bank: bool,
    /// Whether an opponent with nothing to lift must be given something.
    pub feed: bool,
    /// The fewest seeds that may be lifted.
    pub min_lift: u8,
    /// Who must be without a move for a round to end.
    pub end: End,
    /// Whether more than half of the seeds in one bank ends the game.
    pub majority: bool,
    /// Who counts the seeds on the board after a repetition or the move limit.
    pub repetition: Repetition,
    /// The most moves in a round, or 0 for no limit.
    pub move_limit: u16,
    /// The most rounds in a game.
    pub rounds: u8,
}

/// The most seeds in a game, so that any count fits a byte.
const MAX_SEEDS: usize = 255;

impl Options {
    /// The table that every preset starts from: Kboo's.
    pub(crate) fn base() -> Self {
        Self {
            rows: 2,
            houses: 6,
            seeds: 4,
            capture: Capture::Chain,
            counts: vec![2, 3],
            grand_slam: true,
            last_seed: LastSeed::Taken,
            laps: 1,
            skip_origin: false,
            sow_origin: false,
            sow_bank: false,
            feed: false,
            min_lift: 1,
            end: End::Mover,
            majority: false,
            repetition: Repetition::Nobody,
            move_limit: 0,
            rounds: 1,
        }
    }

    /// Sets the option `key`, and says whether there is one of that name.
    pub(crate) fn set(&mut self, key: &str, setting: &Setting) -> Result<bool, InputError> {
        match key {
            "rows" => self.rows = setting.integer(2..=4)?,
            "houses" => self.houses = setting.integer(2..=10)?,
            "seeds" => self.seeds = setting.integer(1..=63)?,
            "capture" => self.capture = setting.choice(Capture::NAMED)?,
            "counts" => {
                self.counts = setting.integers(1..=9, 99)?;
                self.counts.sort_unstable();
                self.counts.dedup();
            }
            "grand_slam" => self.grand_slam = setting.flag()?,
            "last_seed" => self.last_seed = setting.choice(LastSeed::NAMED)?,
            "laps" => self.laps = setting.integer(1..=u16::MAX)?,
            "skip_origin" => self.skip_origin = setting.flag()?,
            "sow_origin" => self.sow_origin = setting.flag()?,
            "sow_bank" => self.sow_bank = setting.flag()?,
            "feed" => self.feed = setting.flag()?,
            "min_lift" => self.min_lift = setting.integer(1..=2)?,
            "end" => self.end = setting.choice(End::NAMED)?,
            "majority" => self.majority = setting.flag()?,
            "repetition" => self.repetition = setting.choice(Repetition::NAMED)?,
            "move_limit" => self.move_limit = setting.integer(0..=u16::MAX)?,
            "rounds" => self.rounds = setting.integer(1..=99)?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// The words that the option `key` may be set to, if it is a choice.
    pub fn choices(key: &str) -> Vec<&'static str> {
        fn names<T>(named: &[(&'static str, T)]) -> Vec<&'static str> {
            named.iter().map(|choice| choice.0).collect()
        }
        match key {
            "capture" => names(Capture::NAMED),
            "last_seed" => names(LastSeed::NAMED),
            "end" => names(End::NAMED),
            "repetition" => names(Repetition::NAMED),
            _ => Vec::new(),
        }
    }

    /// Every option under its key.
    pub(crate) fn table(&self) -> Table {
        let entries: [(&str, Value); 18] = [
            ("rows", self.rows.into()),
            ("houses", self.houses.into()),
            ("seeds", self.seeds.into()),
            ("capture", self.capture.name().into()),
            ("counts", self.counts.clone().into()),
            ("grand_slam", self.grand_slam.into()),
            ("last_seed", self.last_seed.name().into()),
            ("laps", i64::from(self.laps).into()),
            ("skip_origin", self.skip_origin.into()),
            ("sow_origin", self.sow_origin.into()),
            ("sow_bank", self.sow_bank.into()),
            ("feed", self.feed.into()),
            ("min_lift", self.min_lift.into()),
            ("end", self.end.name().into()),
            ("majority", self.majority.into()),
            ("repetition", self.repetition.name().into()),
            ("move_limit", i64::from(self.move_limit).into()),
            ("rounds", self.rounds.into()),
        ];
        entries.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
    }

    /// Gives the options of other capture rules their values in `from`: they have no effect.
    pub(crate) fn reset_ignored(&mut self, from: &Self) {
        if self.capture != Capture::Chain {
            self.counts.clone_from(&from.counts);
            self.grand_slam = from.grand_slam;
        }
        if self.capture != Capture::Facing {
            self.last_seed = from.last_seed;
        }
    }

    pub(crate) fn total_seeds(&self) -> usize {
        usize::from(self.rows) * usize::from(self.houses) * usize::from(self.seeds)
    }

    /// The first combination that makes no game: the keys at fault, and why.
    pub(crate) fn conflict(&self) -> Option<(&'static [&'static str], &'static str)> {
        let steal = self.capture == Capture::Steal;
        let several = self.rounds > 1;
        let conflicts: [(bool, &[&str], &str); 13] = [
            (self.total_seeds() > MAX_SEEDS, &["rows", "houses", "seeds"], "a game has at most 255 seeds"),
            (
                self.rows == 3 && self.houses % 2 == 1,
                &["rows", "houses"],
                "three rows need an even number of houses",
            ),
            (self.seeds < self.min_lift, &["seeds", "min_lift"], "no hole could be lifted"),
            (steal != (self.rows == 4), &["rows", "capture"], "four rows and `steal` need each other"),
            (steal && self.laps == 1, &["capture", "laps"], "stolen seeds need another lap"),
            (steal && self.sow_bank, &["capture", "sow_bank"], "`steal` has no banks"),
            (steal && self.feed, &["capture", "feed"], "under `steal` no seed reaches the opponent"),
            (steal && several, &["capture", "rounds"], "`steal` is played in one round"),
            (
                steal && self.sow_origin,
                &["capture", "sow_origin"],
                "stolen seeds have no hole to go back into",
            ),
            (
                self.sow_origin && self.skip_origin,
                &["sow_origin", "skip_origin"],
                "a lap cannot both sow the hole that it began from and pass over it",
            ),
            (
                several && self.capture == Capture::Tuzdyk,
                &["capture", "rounds"],
                "a tuzdyk stays for the whole game, which has one round",
            ),
            (several && self.sow_bank, &["rounds", "sow_bank"], "banks are sown only in a game of one round"),
            (several && self.majority, &["rounds", "majority"], "a majority ends only a game of one round"),
        ];
        conflicts.into_iter().find(|conflict| conflict.0).map(|(_, keys, why)| (keys, why))
    }
}
