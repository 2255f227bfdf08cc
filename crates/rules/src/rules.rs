//! A checked rule table, and the ways to make and name one.

use std::fmt;
use std::sync::Arc;

use kboo_util::{FromSettings, Setting, excerpt, parse_override, parse_settings, suggestion};
use toml::{Table, Value};

use crate::error::bad_rules;
use crate::options::presets::{self, PRESETS, Preset};
use crate::play::board::Board;
use crate::play::catch_filter::CatchFilter;
use crate::play::sowing::SowingTable;
use crate::{Error, Options, Position, Seat};

/// The rules of one game of the family. Clones share their tables and cost next to nothing.
///
/// Two values are equal if they describe the same game, whichever preset they started from.
///
/// ```
/// use kboo_rules::Rules;
///
/// let small = Rules::from_toml("preset = 'kalah' \n houses = 3 \n seeds = 2")?;
/// assert_eq!(small.to_string(), "kalah { houses = 3, seeds = 2 }");
/// assert_eq!(small.hole_count(), 6);
/// # Ok::<(), kboo_rules::Error>(())
/// ```
#[derive(Clone)]
pub struct Rules(pub(crate) Arc<Compiled>);

/// The options, with what is worked out from them once.
pub(crate) struct Compiled {
    preset: &'static Preset,
    pub options: Options,
    pub board: Board,
    pub sowing: SowingTable,
    pub catches: CatchFilter,
    /// Bit `n` is set if a chain catches a hole of `n` seeds.
    pub chain_counts: u16,
    warnings: Vec<String>,
}

impl Compiled {
    /// [`Position::owned`], which needs no working out where holes never change owner.
    #[inline(always)]
    pub fn owned(&self, position: &Position, player: Seat) -> u64 {
        if self.options.rounds == 1 { self.board.sides[player as usize] } else { position.owned(player) }
    }
}

impl Rules {
    /// The names that [`Rules::preset`] knows.
    pub fn preset_names() -> impl Iterator<Item = &'static str> {
        PRESETS.iter().map(|preset| preset.name)
    }

    /// The named rule table, in any letter case.
    ///
    /// # Errors
    /// If no preset has that name.
    pub fn preset(name: &str) -> Result<Self, Error> {
        Self::with_changes(find_preset(name)?, "", &[])
    }

    /// Reads rules as they print: `oware`, or `kalah { houses = 3 }`.
    ///
    /// # Errors
    /// Those of [`Rules::from_toml`].
    pub fn parse(text: &str) -> Result<Self, Error> {
        let Some((name, table)) = text.split_once('{') else { return Self::preset(text) };
        let mut settings = parse_settings(&format!("game = {{{table}"), "the rules").map_err(bad_rules)?;
        if settings.iter().any(|setting| setting.key == "game.preset") {
            return Err(Error::Rules(
                "the rules name their preset before the braces, and not within".to_owned(),
            ));
        }
        settings.iter_mut().for_each(|setting| "the rules".clone_into(&mut setting.place));
        Self::with_changes(find_preset(name)?, "game.", &settings)
    }

    /// Reads a flat TOML table: `preset` (default `kboo`), and any options that override it.
    ///
    /// # Errors
    /// If a key is unknown, a value is out of range, or options do not go together.
    pub fn from_toml(text: &str) -> Result<Self, Error> {
        Self::from_settings("", &parse_settings(text, "rules").map_err(bad_rules)?)
    }

    fn with_changes((preset, changes): Named, prefix: &str, settings: &[Setting]) -> Result<Self, Error> {
        let start = options_of(preset);
        let mut options = changed(start.clone(), changes);
        for setting in settings {
            let key = setting.key.strip_prefix(prefix).unwrap_or_default();
            if key != "preset" && !options.set(key, setting).map_err(bad_rules)? {
                return Err(bad_rules(setting.unknown(&Self::keys(prefix))));
            }
        }
        if let Some((keys, why)) = options.conflict() {
            let table = options.table();
            let with_place = |key: &&str| {
                let name = format!("{prefix}{key}");
                let given = settings.iter().rfind(|setting| setting.key == name);
                let place = given.map_or(format!("preset {}", preset.name), |given| given.place.clone());
                format!("`{name} = {}` ({place})", table[*key])
            };
            let keys: Vec<String> = keys.iter().map(with_place).collect();
            return Err(Error::Rules(format!("{} do not go together: {why}", keys.join(" and "))));
        }
        let given = options.table();
        options.reset_ignored(&start);
        let warning = |(key, value): (String, Value)| {
            let setting = settings.iter().rfind(|setting| setting.key == format!("{prefix}{key}"))?;
            let (place, capture) = (&setting.place, options.capture.name());
            (given[&key] != value).then(|| {
                format!("`{prefix}{key}` ({place}) has no effect, since the capture rule is `{capture}`.")
            })
        };
        let warnings = if settings.is_empty() {
            Vec::new()
        } else {
            options.table().into_iter().filter_map(warning).collect()
        };
        let board = Board::new(&options);
        let sowing = SowingTable::new(&options, &board);
        let catches = CatchFilter::new(&options, &board, &sowing);
        let chain_counts = options.counts.iter().fold(0, |mask, count| mask | 1 << count);
        Ok(Self(Arc::new(Compiled { preset, options, board, sowing, catches, chain_counts, warnings })))
    }

    /// Every option's value.
    #[inline]
    pub fn options(&self) -> &Options {
        &self.0.options
    }

    /// A sentence for each option that was set but has no effect, because it belongs to another capture rule.
    pub fn warnings(&self) -> &[String] {
        &self.0.warnings
    }

    /// The preset that this table started from.
    pub fn preset_name(&self) -> &'static str {
        self.0.preset.name
    }

    /// How many holes the board has.
    #[inline]
    pub fn hole_count(&self) -> usize {
        2 * self.0.board.half
    }

    /// How many seeds a round starts with.
    pub fn total_seeds(&self) -> usize {
        self.options().total_seeds()
    }

    /// Whether both would be the same game if they started with as many seeds.
    pub fn differs_only_in_seeds(&self, other: &Self) -> bool {
        let mut theirs = Options { seeds: self.options().seeds, ..other.options().clone() };
        theirs.reset_ignored(self.options());
        theirs == *self.options()
    }

    /// Refuses to use something that was made for these rules in a game of `game`. `what` names it.
    ///
    /// # Errors
    /// [`Error::OtherRules`] if the two differ.
    pub fn check_same(&self, game: &Self, what: impl fmt::Display) -> Result<(), Error> {
        if self == game {
            return Ok(());
        }
        Err(Error::OtherRules(format!("{what} was made for {self}, but the game is {game}")))
    }

    /// The whole table as TOML that [`Rules::from_toml`] reads back.
    pub fn to_toml(&self) -> String {
        // Stored files hold this text, and their first readers know no `sow_origin`. It stands only where it matters.
        let mut table = self.options().table();
        if !self.options().sow_origin && !options_of(self.0.preset).sow_origin {
            table.retain(|key, _| key != "sow_origin");
        }
        format!("preset = \"{}\"\n{table}", self.preset_name())
    }

    /// The preset and every option, each under its key.
    #[doc(hidden)]
    pub fn table(&self) -> Table {
        [("preset".to_owned(), self.preset_name().into())].into_iter().chain(self.options().table()).collect()
    }

    /// The options that differ from the preset's as a TOML inline table, if any do.
    pub(crate) fn overrides(&self) -> Option<String> {
        let start: Table = options_of(self.0.preset).table();
        let text = |(key, value): (String, Value)| format!("{key} = {value}").replace('"', "'");
        let changed = self.options().table().into_iter().filter(|(key, value)| start[key] != *value);
        let entries: Vec<String> = changed.map(text).collect();
        (!entries.is_empty()).then(|| format!("{{ {} }}", entries.join(", ")))
    }
}

impl FromSettings for Rules {
    type Error = Error;

    fn from_settings(prefix: &str, settings: &[Setting]) -> Result<Self, Error> {
        let mut preset: Named = (&PRESETS[0], &[]);
        for setting in settings.iter().filter(|setting| setting.key.strip_prefix(prefix) == Some("preset")) {
            preset = find_preset(&setting.text().map_err(bad_rules)?)
                .map_err(|error| Error::Rules(format!("{}: {error}", setting.place)))?;
        }
        Self::with_changes(preset, prefix, settings)
    }

    fn keys(prefix: &str) -> Vec<String> {
        let options = Options::base().table().into_iter().map(|(key, _)| key);
        options.chain(["preset".to_owned()]).map(|key| format!("{prefix}{key}")).collect()
    }
}

/// A preset, and the changes that a game's name adds to it.
type Named = (&'static Preset, &'static [&'static str]);

fn find_preset(name: &str) -> Result<Named, Error> {
    presets::find(name).ok_or_else(|| {
        let names: Vec<&str> = Rules::preset_names().collect();
        Error::Rules(format!("unknown game `{}`; {}", excerpt(name), suggestion(name, &names)))
    })
}

fn options_of(preset: &Preset) -> Options {
    changed(Options::base(), preset.changes)
}

fn changed(mut options: Options, changes: &[&str]) -> Options {
    for change in changes {
        let applied = parse_override(change, "a preset").and_then(|change| options.set(&change.key, &change));
        assert_eq!(applied, Ok(true), "presets hold only valid options");
    }
    options
}

impl Default for Rules {
    /// Kboo.
    fn default() -> Self {
        Self::from_settings("", &[]).expect("the base table is a valid game")
    }
}

impl PartialEq for Rules {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
            || (self.options().seeds == other.options().seeds && self.differs_only_in_seeds(other))
    }
}

impl Eq for Rules {}

impl fmt::Display for Rules {
    /// The preset's name, then any overrides: `kalah { houses = 3 }`.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.preset_name())?;
        self.overrides().map_or(Ok(()), |overrides| write!(f, " {overrides}"))
    }
}

impl fmt::Debug for Rules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Rules({self})")
    }
}
