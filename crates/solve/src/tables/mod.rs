//! Endgame tables: the value of every board with few seeds, or bounds of it, and the moves that keep it.

pub(crate) mod build;
pub(crate) mod components;
pub(crate) mod cycles;
pub(crate) mod effort;
pub(crate) mod file;
pub(crate) mod first_repeated;
pub(crate) mod graph;
pub(crate) mod level;
pub(crate) mod moves;
pub(crate) mod narrowing;
pub(crate) mod ranking;
pub(crate) mod room;
pub(crate) mod sides;
pub(crate) mod small;

use kboo_rules::{Absolute, Game, Position, Relative, Rules, Seat};
use kboo_search::{Analysis, MoveAnalysis, Oracle};
use kboo_util::{Error, Result};

use crate::bounds::{Bounds, GameResult};
use crate::tables::build::{Built, build_exact};
use crate::tables::level::{BoardValue, Kind, Level};
use crate::tables::moves::Watch;
use crate::tables::narrowing::build_bounds;
use crate::tables::room::check_room;

/// For every board with up to some number of seeds, what best play nets from them.
///
/// Under some rules, such as oware's, that depends on the banks or on the order of earlier positions. The tables then
/// hold proven bounds, which [`Tables::bounds`] and [`Tables::result`] read. They give no margins and no choices there.
#[derive(Debug)]
pub struct Tables {
    pub(crate) rules: Rules,
    /// For no seeds, one seed, and so on.
    pub(crate) levels: Vec<Level>,
    /// Whether a level without exact values is built of bounds, or refused.
    takes_bounds: bool,
}

/// A legal move in a position that tables cover.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Choice {
    /// The move.
    pub action: usize,
    /// The mover's final margin, if the position after it had no history.
    pub margin: i32,
    /// The moves until the next catch or the end.
    pub(crate) distance: u32,
    /// The position after it, unless history is of no account there.
    quiet: Option<Position>,
}

impl Tables {
    /// Builds tables for every board of up to `seeds` seeds, in memory and on all threads.
    ///
    /// # Errors
    /// [`Error::Input`] if the rules have no tables, or these would not fit the memory.
    pub fn build(rules: &Rules, seeds: usize) -> Result<Self> {
        let mut tables = Self::new(rules)?;
        tables.grow_to(seeds, &|_| true)?;
        Ok(tables)
    }

    /// Tables that cover nothing yet.
    ///
    /// # Errors
    /// [`Error::Input`] if a board's seeds put no bounds on its value under these rules.
    pub fn new(rules: &Rules) -> Result<Self> {
        match rules.options().why_no_bounds() {
            Some(why) => Err(Error::Input(format!("{rules} has no exact tables, nor any of bounds: {why}"))),
            None => Ok(Self { rules: rules.clone(), levels: Vec::new(), takes_bounds: true }),
        }
    }

    /// Tables that cover nothing yet, and that refuse to grow where they could only hold bounds.
    ///
    /// # Errors
    /// [`Error::Input`] if a board has no value of its own under these rules.
    pub fn only_exact(rules: &Rules) -> Result<Self> {
        match rules.options().why_no_tables() {
            Some(why) => Err(Error::Input(format!("{rules} has no exact tables: {why}"))),
            None => Ok(Self { takes_bounds: false, ..Self::new(rules)? }),
        }
    }

    /// Adds the boards with one seed more, in memory, on the current thread pool.
    /// Gives `false`, and adds nothing, if `watch` said to stop.
    ///
    /// # Errors
    /// [`Error::Input`] if that many seeds turn out to have no tables.
    pub fn grow(&mut self, watch: Watch) -> Result<bool> {
        Ok(self.next_level(watch)?.map(|level| self.levels.push(level)).is_some())
    }

    /// The boards with one seed more, which are exact if they can be. `None` if `watch` said to stop.
    pub(crate) fn next_level(&self, watch: Watch) -> Result<Option<Level>> {
        let (rules, seeds) = (&self.rules, self.next_seeds());
        if !self.has_bounds() && !rules.options().majority {
            match build_exact(rules, &self.levels, watch)? {
                Built::Level(level) => return Ok(Some(level)),
                Built::Stopped => return Ok(None),
                Built::Circling if self.takes_bounds => {}
                Built::Circling => {
                    return Err(Error::Input(format!(
                        "{rules} has no exact tables from {seeds} seeds on: so many can circle, and with \
                         `repetition = \"owner\"` the score then depends on which position came first"
                    )));
                }
            }
        }
        if seeds > Bounds::MOST_SEEDS {
            return Err(Error::Input(format!("tables of bounds hold at most {} seeds", Bounds::MOST_SEEDS)));
        }
        Ok(build_bounds(rules, &self.levels, watch))
    }

    /// Whether they hold bounds in place of exact values, at least for their largest boards.
    pub fn has_bounds(&self) -> bool {
        self.levels.last().is_some_and(|level| level.kind == Kind::Bounds)
    }

    /// Grows until `seeds` are covered. Gives `false` if `watch` said to stop.
    ///
    /// # Errors
    /// Those of [`Tables::grow`], and [`Error::Input`] if they would not fit the memory.
    pub fn grow_to(&mut self, seeds: usize, watch: Watch) -> Result<bool> {
        let seeds = seeds.min(self.rules.total_seeds());
        check_room(&self.rules, seeds, None)?;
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
    ///
    /// # Errors
    /// [`Error::OtherRules`], unless the rules differ from theirs at most in `seeds`.
    pub fn check_rules(&self, rules: &Rules, name: &str) -> Result<()> {
        if self.serves(rules) {
            return Ok(());
        }
        Err(Error::OtherRules(format!(
            "the tables {name} were built for {}, but the game is {rules}",
            self.rules
        )))
    }

    #[inline(always)]
    fn exact_level(&self, position: &Position) -> Option<&Level> {
        self.levels.get(position.seeds_on_board()).filter(|level| level.kind == Kind::Exact)
    }

    #[inline(always)]
    pub(crate) fn value(&self, position: &Position) -> Option<BoardValue> {
        Some(self.exact_level(position)?.value(position))
    }

    /// `player`'s final margin from a position without history, if it is covered by exact values.
    #[inline(always)]
    pub fn margin(&self, position: &Position, player: Seat) -> Option<i32> {
        Some(self.exact_level(position)?.margin(position, player))
    }

    /// Bounds of `player`'s final margin from a position without history, if it is covered.
    ///
    /// They are those of a game that is played to its end. A majority may end it sooner, with another margin
    /// but the same result.
    #[inline(always)]
    pub fn bounds(&self, position: &Position, player: Seat) -> Option<Bounds> {
        Some(self.levels.get(position.seeds_on_board())?.bounds(position, player))
    }

    /// `player`'s result from a position without history, if it is covered and its bounds decide that.
    pub fn result(&self, position: &Position, player: Seat) -> Option<GameResult> {
        self.bounds(position, player)?.result()
    }

    /// Bounds of the mover's final margin after each legal action of a live game that is covered. The position
    /// after an action is judged as if it had no history.
    pub fn bounds_of_moves(&self, game: &Game) -> Option<Vec<(usize, Bounds)>> {
        let of_action = |action| {
            let next = game.state_after(action);
            let ended = next.score().map(|score| Bounds::exactly(score.margin(game.mover())));
            Some((action, ended.or_else(|| self.bounds(next.position(), game.mover()))?))
        };
        let is_covered = !game.is_over() && game.position().seeds_on_board() < self.next_seeds();
        is_covered.then(|| game.state().legal().map(of_action).collect()).flatten()
    }

    /// The legal moves of a live game that is covered by exact values, the one to play first.
    ///
    /// Margins alone would let the side that nets seeds circle until they count for nobody, so among
    /// equals it takes the shortest distance, and the other side the longest.
    pub fn choices(&self, game: &Game) -> Option<Vec<Choice>> {
        let (state, mover) = (game.state(), game.mover());
        self.exact_level(state.position()).filter(|_| !state.is_over())?;
        let choice = |action| {
            let next = game.state_after(action);
            let position = next.position();
            let quiet = (!next.is_over() && position.same_era(state.position())).then_some(*position);
            let margin =
                next.score().map(|score| score.margin(mover)).or_else(|| self.margin(position, mover))?;
            let distance = quiet.and_then(|quiet| self.value(&quiet)).map_or(0, |value| value.distance + 1);
            Some(Choice { action, margin, distance, quiet })
        };
        let mut choices: Vec<Choice> = state.legal().map(choice).collect::<Option<_>>()?;
        let lead = state.position().bank_lead(mover);
        choices.sort_by_key(|choice| {
            (-choice.margin, if choice.margin < lead { !choice.distance } else { choice.distance })
        });
        Some(choices)
    }

    /// [`Tables::choices`] as a search would report them.
    pub fn analyse(&self, game: &Game) -> Option<Analysis> {
        let (choices, rules, history_best) = (self.choices(game)?, game.rules(), self.history_best(game));
        let describe = |choice: &Choice| {
            let mut found = MoveAnalysis::new(game, choice.action, rules.result_value(choice.margin));
            found.proven = self.holds(choice, history_best);
            found
        };
        Analysis::new(choices.iter().map(describe).collect(), choices.len() as u64)
    }

    /// The most that each player had reached in the positions of a game that could come again.
    pub(crate) fn history_best(&self, game: &Game) -> BestSoFar {
        let with = |history_best: BestSoFar, position| {
            self.value(position).map_or(history_best, |value| history_best.with(position, value))
        };
        game.seen().fold(BestSoFar::default(), with)
    }

    /// Whether a move has its margin in spite of the history behind `history_best`.
    pub(crate) fn holds(&self, choice: &Choice, history_best: BestSoFar) -> bool {
        let admitted =
            |quiet: Position| self.value(&quiet).is_some_and(|value| history_best.admits(&quiet, value));
        !self.rules.options().can_repeat() || choice.quiet.is_none_or(admitted)
    }
}

/// For each player, the best position that a game's history holds: the highest net, and among equals the
/// shortest distance to conversion.
///
/// With best play, the side that nets seeds improves with every move. So if it has never stood better
/// than now, no earlier position lies on its way, and the value holds. A repetition nets nothing, so
/// history never takes anything from the other side.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct BestSoFar([i32; 2]);

impl BestSoFar {
    fn standing(position: &Position, BoardValue { net, distance }: BoardValue) -> (usize, i32) {
        let netting = if net > 0 { position.mover() } else { position.mover().opponent() };
        (netting as usize, (net.abs() << 16) - distance as i32)
    }

    pub fn with(mut self, position: &Position, value: BoardValue) -> Self {
        let (player, standing) = Self::standing(position, value);
        self.0[player] = self.0[player].max(standing);
        self
    }

    pub fn admits(self, position: &Position, value: BoardValue) -> bool {
        let (player, standing) = Self::standing(position, value);
        value.net == 0 || standing >= self.0[player]
    }
}

impl Oracle for Tables {
    #[inline]
    fn exact_margin(&self, position: &Position) -> Option<Absolute<i32>> {
        Some(Relative(self.margin(position, Seat::South)?).absolute(Seat::South))
    }

    #[inline]
    fn deciding_margin(&self, position: &Position) -> Option<Absolute<i32>> {
        Some(Relative(self.bounds(position, Seat::South)?.deciding()?).absolute(Seat::South))
    }

    fn serves(&self, rules: &Rules) -> bool {
        self.rules.differs_only_in_seeds(rules)
    }
}
