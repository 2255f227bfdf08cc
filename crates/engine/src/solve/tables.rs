//! Endgame tables: the exact value of every board with few seeds, and the moves that keep it.

use kboo_rules::{Capture, Game, Player, Position, Rules};

use super::build::{Watch, build_level};
use super::level::{Level, Verdict};
use crate::search::{Analysis, MoveAnalysis, result_value};
use crate::{Error, Result};

/// For every board with up to some number of seeds, what best play nets from them.
#[derive(Debug)]
pub struct Tables {
    pub(super) rules: Rules,
    /// For no seeds, one seed, and so on.
    pub(super) levels: Vec<Level>,
}

/// A legal move in a position that tables cover.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Choice {
    /// The move.
    pub action: usize,
    /// The mover's final margin, if the position after it had no history.
    pub margin: i32,
    /// The moves until the next catch or the end.
    wait: u32,
    /// The position after it, unless history is of no account there.
    quiet: Option<Position>,
}

impl Tables {
    /// Tables that cover nothing yet. Rules under which a board has no value of its own are refused.
    pub fn new(rules: &Rules) -> Result<Self> {
        match why_no_tables(rules) {
            Some(why) => Err(Error::Input(format!("{rules} has no exact tables: {why}"))),
            None => Ok(Self { rules: rules.clone(), levels: Vec::new() }),
        }
    }

    /// Adds the boards with one seed more, in memory, on the current thread pool.
    /// Gives `false`, and adds nothing, if `watch` said to stop.
    pub fn grow(&mut self, watch: Watch) -> Result<bool> {
        let level = build_level(&self.rules, self, watch)?;
        Ok(level.map(|level| self.levels.push(level)).is_some())
    }

    /// Grows until `seeds` are covered. Gives `false` if `watch` said to stop.
    pub fn grow_to(&mut self, seeds: usize, watch: Watch) -> Result<bool> {
        while self.next_seeds() <= seeds && self.grow(watch)? {}
        Ok(self.next_seeds() > seeds)
    }

    /// The game that they were built for.
    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// The fewest seeds on a board that they do not cover.
    pub fn next_seeds(&self) -> usize {
        self.levels.len()
    }

    /// Refuses a game that they do not serve. `name` says where they came from.
    pub fn check_rules(&self, rules: &Rules, name: &str) -> Result<()> {
        if self.rules.differs_only_in_seeds(rules) {
            return Ok(());
        }
        Err(Error::Input(format!("the tables {name} were built for {}, but the game is {rules}", self.rules)))
    }

    #[inline(always)]
    pub(super) fn verdict(&self, position: &Position) -> Option<Verdict> {
        Some(self.levels.get(position.seeds_on_board())?.verdict(position))
    }

    /// `player`'s final margin from a position without history, if it is covered.
    #[inline(always)]
    pub fn margin(&self, position: &Position, player: Player) -> Option<i32> {
        let net = self.verdict(position)?.net;
        Some(bank_lead(position, player) + if position.mover() == player { net } else { -net })
    }

    /// The legal moves of a live game that is covered, the one to play first.
    ///
    /// Margins alone would let the side that nets seeds circle until they count for nobody, so among
    /// equals it takes the shortest wait, and the other side the longest.
    pub fn choices(&self, game: &Game) -> Option<Vec<Choice>> {
        let (state, mover) = (game.state(), game.mover());
        if state.is_over() || state.position().seeds_on_board() >= self.levels.len() {
            return None;
        }
        let choice = |action| {
            let next = game.state_after(action);
            let position = next.position();
            let quiet = (!next.is_over() && position.same_era(state.position())).then_some(*position);
            let margin =
                next.score().map(|score| score.margin(mover)).or_else(|| self.margin(position, mover))?;
            let wait = quiet.and_then(|quiet| self.verdict(&quiet)).map_or(0, |verdict| verdict.wait + 1);
            Some(Choice { action, margin, wait, quiet })
        };
        let mut choices: Vec<Choice> = state.legal().map(choice).collect::<Option<_>>()?;
        let lead = bank_lead(state.position(), mover);
        choices.sort_by_key(|choice| {
            (-choice.margin, if choice.margin < lead { !choice.wait } else { choice.wait })
        });
        Some(choices)
    }

    /// [`Tables::choices`] as a search would report them.
    pub fn analyse(&self, game: &Game) -> Option<Analysis> {
        let (choices, rules, progress) = (self.choices(game)?, game.rules(), self.progress(game));
        let describe = |choice: &Choice| MoveAnalysis {
            hole: rules.hole_of(game.mover(), choice.action).expect("a legal action has a hole"),
            action: choice.action,
            visits: 1,
            prior: (choices.len() as f32).recip(),
            value: result_value(rules, choice.margin),
            proven: self.holds(choice, progress),
        };
        let moves: Vec<MoveAnalysis> = choices.iter().map(describe).collect();
        Some(Analysis { line: vec![moves[0].hole], nodes: moves.len() as u64, moves })
    }

    /// The most that each player had reached in the positions of a game that could come again.
    pub(super) fn progress(&self, game: &Game) -> Progress {
        let with = |progress: Progress, position| {
            self.verdict(position).map_or(progress, |verdict| progress.with(position, verdict))
        };
        game.seen().fold(Progress::default(), with)
    }

    /// Whether a move has its margin in spite of the history behind `progress`.
    pub(super) fn holds(&self, choice: &Choice, progress: Progress) -> bool {
        let admitted =
            |quiet: Position| self.verdict(&quiet).is_some_and(|verdict| progress.admits(&quiet, verdict));
        !can_circle(&self.rules) || choice.quiet.is_none_or(admitted)
    }
}

/// For each player, the best that a history shows: first by net, then by the shortest wait.
///
/// With best play, the side that nets seeds improves with every move. So if it has never stood better
/// than now, no earlier position lies on its way, and the verdict holds. A repetition nets nothing, so
/// history never takes anything from the other side.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Progress([i32; 2]);

impl Progress {
    fn standing(position: &Position, Verdict { net, wait }: Verdict) -> (usize, i32) {
        let netting = if net > 0 { position.mover() } else { position.mover().opponent() };
        (netting as usize, (net.abs() << 16) - wait as i32)
    }

    pub fn with(mut self, position: &Position, verdict: Verdict) -> Self {
        let (player, standing) = Self::standing(position, verdict);
        self.0[player] = self.0[player].max(standing);
        self
    }

    pub fn admits(self, position: &Position, verdict: Verdict) -> bool {
        let (player, standing) = Self::standing(position, verdict);
        verdict.net == 0 || standing >= self.0[player]
    }
}

/// Why a board's value would depend on more than the board. Cycles are found as a level is built.
pub(super) fn why_no_tables(rules: &Rules) -> Option<&'static str> {
    let options = rules.options();
    let reasons = [
        (options.move_limit > 0, "under a `move_limit`, a board's value depends on the moves made so far"),
        (
            options.rounds > 1,
            "with several `rounds`, a board's value depends on the banks and the rounds to come",
        ),
        (options.majority, "with `majority`, a board's value depends on the banks, which can end the game"),
        (options.capture == Capture::Weg, "with `capture = \"weg\"`, a board's value depends on its wegs"),
    ];
    reasons.into_iter().find_map(|(applies, why)| applies.then_some(why))
}

/// Whether a position might come again. With `sow_bank`, a seed must pass a bank to go round.
pub(super) fn can_circle(rules: &Rules) -> bool {
    !rules.options().sow_bank
}

#[inline(always)]
pub(crate) fn bank_lead(position: &Position, player: Player) -> i32 {
    i32::from(position.bank(player)) - i32::from(position.bank(player.opponent()))
}
