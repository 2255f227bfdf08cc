//! What the rest of the program may assume about a rule table.
//!
//! Nothing here has a default: a new capture rule or option does not compile until it is listed.

use crate::{Capture, Options};

/// What a [`Capture`] rule does, as far as encoders, solvers and drawings need to know.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CaptureProperties {
    /// Caught seeds go to a bank. Otherwise they are sown again, and no seed ever leaves the board.
    pub has_banks: bool,
    /// Holes can be captured, so a position also says which holes are wegs or tuzdyks.
    pub has_wegs: bool,
    /// Seeds can be caught in the middle of a lap, and not only by its last seed.
    pub catches_in_passing: bool,
    /// A catch depends only on the opponent's side and on the seeds that cross over to it.
    pub ignores_own_side: bool,
    /// What a board is worth to its mover depends on its seeds alone, as endgame tables need.
    pub seeds_decide_value: bool,
}

impl Capture {
    /// What this rule does.
    #[inline]
    pub const fn properties(self) -> CaptureProperties {
        match self {
            Self::Chain | Self::Even => CaptureProperties {
                has_banks: true,
                has_wegs: false,
                catches_in_passing: false,
                ignores_own_side: true,
                seeds_decide_value: true,
            },
            Self::Facing => CaptureProperties {
                has_banks: true,
                has_wegs: false,
                catches_in_passing: false,
                ignores_own_side: false,
                seeds_decide_value: true,
            },
            Self::Fours => CaptureProperties {
                has_banks: true,
                has_wegs: false,
                catches_in_passing: true,
                ignores_own_side: false,
                seeds_decide_value: true,
            },
            Self::Weg => CaptureProperties {
                has_banks: true,
                has_wegs: true,
                catches_in_passing: false,
                ignores_own_side: false,
                seeds_decide_value: false,
            },
            Self::Steal => CaptureProperties {
                has_banks: false,
                has_wegs: false,
                catches_in_passing: false,
                ignores_own_side: false,
                seeds_decide_value: true,
            },
            Self::Tuzdyk => CaptureProperties {
                has_banks: true,
                has_wegs: true,
                catches_in_passing: true,
                ignores_own_side: false,
                seeds_decide_value: false,
            },
        }
    }

    /// What a hole is called once it has been captured: a `tuzdyk` under that rule, and otherwise a `weg`.
    pub const fn captured_hole(self) -> &'static str {
        if matches!(self, Self::Tuzdyk) { "tuzdyk" } else { "weg" }
    }
}

impl Options {
    /// Why a board's value depends on more than its seeds, or `None` if it does not. Exact endgame tables
    /// exist only for the latter.
    pub fn why_no_tables(&self) -> Option<String> {
        let of_majority = "with `majority`, a board's value depends on the banks, which can end the game";
        self.why_no_bounds().or_else(|| self.majority.then(|| of_majority.to_owned()))
    }

    /// Why a board's seeds do not even put bounds on what can be netted from it, or `None` if they do.
    pub fn why_no_bounds(&self) -> Option<String> {
        let Self {
            capture,
            move_limit,
            rounds,
            // This ends a game early, but only once its winner is certain.
            majority: _,
            // This matters only where seeds can circle, which shows as the tables are built.
            repetition: _,
            // These change the moves of a board, but look at nothing besides its seeds.
            rows: _,
            houses: _,
            seeds: _,
            counts: _,
            grand_slam: _,
            last_seed: _,
            laps: _,
            skip_origin: _,
            sow_origin: _,
            sow_bank: _,
            feed: _,
            min_lift: _,
            end: _,
        } = *self;
        Some(if move_limit > 0 {
            "under a `move_limit`, a board's value depends on the moves made so far".to_owned()
        } else if rounds > 1 {
            "with several `rounds`, a board's value depends on the banks and the rounds to come".to_owned()
        } else if !capture.properties().seeds_decide_value {
            format!("with `capture = \"{}\"`, a board's value depends on more than its seeds", capture.name())
        } else {
            return None;
        })
    }

    /// Whether a position might come again. With `sow_bank` it cannot, since a seed must pass a bank to go round.
    pub fn can_repeat(&self) -> bool {
        !self.sow_bank
    }
}
