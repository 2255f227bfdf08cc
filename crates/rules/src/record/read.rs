//! Reading records: each game's tags are checked and its moves replayed.

use std::ops::Range;

use kboo_util::{FromSettings, Setting, excerpt, parse_settings};

use super::draft::{Draft, Drafts, Item};
use super::{FORMAT, Record, is_derived, result};
use crate::notation::move_text::WrittenMove;
use crate::{Ending, Error, Game, Rules};

const MAX_GAMES: usize = 500_000;
/// The games among which rules are sought that a new game can share.
const GAMES_THAT_SHARE: usize = 100;

/// One game of a file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RecordEntry {
    /// Its bytes in the file's text. Replace these to change the game and leave the rest of the file as it is.
    pub span: Range<usize>,
    /// The game, or why it cannot be read. The message names the game and the line.
    pub record: Result<Record, Error>,
}

impl Record {
    /// Reads every game of an `.ogn` text. A game with no `Variant` or `Rules` tag is played by `default`;
    /// one with no tags at all, by the rules of the game before it. If those have no numbered holes, a game in
    /// numbers is one of toguz kumalak. An unknown `Variant` means `default`, if that is no preset.
    ///
    /// # Errors
    /// If a game is malformed, has an illegal move, or contradicts its result. The message names the line.
    pub fn parse_all(text: &str, default: &Rules) -> Result<Vec<Self>, Error> {
        Self::parse_each(text, default)?.into_iter().map(|entry| entry.record).collect()
    }

    /// The same, but a game that cannot be read does not keep the others from being read.
    ///
    /// ```
    /// use kboo_rules::{Record, Rules};
    ///
    /// let entries = Record::parse_each("1. A A *\n\n1. A a *", &Rules::default())?;
    /// assert!(entries[0].record.is_err() && entries[1].record.is_ok());
    /// # Ok::<(), kboo_rules::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the text has more than 500,000 games.
    pub fn parse_each(text: &str, default: &Rules) -> Result<Vec<RecordEntry>, Error> {
        let mut reader =
            Reader { default, entries: Vec::new(), rules_before: default.clone(), last_rules: None };
        for draft in Drafts::new(text) {
            if reader.entries.len() == MAX_GAMES {
                return Err(Error::Record(format!("a file has at most {MAX_GAMES} games")));
            }
            let entry = RecordEntry { span: draft.span.clone(), record: reader.read(draft) };
            reader.entries.push(entry);
        }
        Ok(reader.entries)
    }
}

struct Reader<'a> {
    default: &'a Rules,
    entries: Vec<RecordEntry>,
    /// The rules of the last game whose tags could be read.
    rules_before: Rules,
    /// The `Variant` and `Rules` tags last read, and their rules, which most next games share.
    last_rules: Option<([Option<String>; 2], Rules)>,
}

impl Reader<'_> {
    fn fault(&self, line: usize, cause: impl std::fmt::Display) -> Error {
        Error::Record(format!("game {}, line {line}: {cause}", self.entries.len() + 1))
    }

    fn read(&mut self, mut draft: Draft) -> Result<Record, Error> {
        let rules = self.check_tags(&draft).and_then(|()| self.rules_of(&draft));
        rules.iter().for_each(|rules| self.rules_before.clone_from(rules));
        if let Some((line, cause)) = &draft.fault {
            return Err(self.fault(*line, cause));
        }
        let rules = rules?;
        let start = match draft.tag("FEN").filter(|tag| !tag.value.trim().is_empty()) {
            Some(tag) => rules.parse_position(&tag.value).map_err(|error| self.fault(tag.line, error))?,
            None => rules.start(),
        };
        let mut record = Record::new(&rules, start, Vec::new())?;
        let [game, last] = self.replay(&mut draft, &mut record)?;
        let fits = |stated: &str| result::fits(stated, &game, last.position());
        let last_word = draft.result.and_then(result::normal);
        record.misfit = last_word.clone().filter(|stated| !fits(stated));
        if let Some(tag) = draft.tag("Result")
            && let Some(stated) = result::normal(&tag.value)
        {
            if let Some(score) = game.score().filter(|_| !fits(&stated)) {
                let (stated, moves) = (excerpt(&stated), record.moves.len());
                let cause =
                    format!("the Result tag says {stated}, but the moves end {score}, with move {moves}");
                return Err(self.fault(tag.line, cause));
            }
            record.result = Some(tag.value.trim().to_owned());
            if !game.is_over() {
                record.misfit =
                    last_word.filter(|last_word| *last_word != stated && result::is_in_numbers(&stated));
            }
        } else {
            record.result = last_word.filter(|stated| fits(stated));
        }
        record.variant = draft.tag("Variant").map(|tag| tag.value.clone());
        record.preamble = draft.preamble;
        let own = draft.tags.into_iter().filter(|tag| !is_derived(tag.name));
        record.tags = own.map(|tag| (tag.name.to_owned(), tag.value)).collect();
        Ok(record)
    }

    /// Gives `record` the draft's moves and annotations. Returns the game as far as the rules let it go, and after all moves.
    fn replay(&self, draft: &mut Draft, record: &mut Record) -> Result<[Game; 2], Error> {
        let reads_digits = record.rules.numbers_holes();
        if let Some((line, text)) = draft.early_result.filter(|_| reads_digits) {
            return Err(self.fault(
                line,
                format!(
                    "`{}` is neither a move nor the game's last word; two moves need a space between them",
                    excerpt(text)
                ),
            ));
        }
        let (mut game, mut decided) = (record.game(), None);
        for (item, line) in std::mem::take(&mut draft.items) {
            let written: Vec<WrittenMove> = match item {
                Item::Move(written) => vec![written],
                Item::Digits(digits) if reads_digits => WrittenMove::in_digits(digits).collect(),
                // Beside letters, they are move numbers without their dots.
                Item::Digits(_) if draft.letters > 0 => continue,
                Item::Digits(digits) => {
                    let (digits, rules) = (excerpt(digits), &record.rules);
                    let start = rules.position_text(&rules.start());
                    let cause = format!(
                        "`{digits}` is no move of {rules}, whose moves are letters, and begins no position like {start}"
                    );
                    return Err(self.fault(line, cause));
                }
                Item::Annotation(annotation) => {
                    record.annotations.push((record.moves.len() + record.played_on.len(), annotation));
                    continue;
                }
            };
            for written in written {
                if game.state().ending() == Some(Ending::Majority) {
                    let going_on = game.ignoring_majority();
                    decided.get_or_insert(std::mem::replace(&mut game, going_on));
                }
                let at = record.moves.len() + record.played_on.len();
                let hole = game.read_move(written).map_err(|error| {
                    let is_word = matches!(written, WrittenMove::Letter(letter) if record.rules.parse_move(letter).is_err());
                    let advice = if is_word { "; a remark must stand in {braces}" } else { "" };
                    self.fault(line, format!("move {} (under number {}.): {error}{advice}", at + 1, at / 2 + 1))
                })?;
                game.play(hole)?;
                if decided.is_some() { &mut record.played_on } else { &mut record.moves }.push(hole);
            }
        }
        Ok([decided.unwrap_or_else(|| game.clone()), game])
    }

    fn check_tags(&self, draft: &Draft) -> Result<(), Error> {
        for tag in draft.tags.iter().chain(&draft.position).filter(|tag| is_derived(tag.name)) {
            if draft.tag(tag.name).is_some_and(|first| first.value != tag.value) {
                return Err(
                    self.fault(tag.line, format!("the {} tag stands twice, with two values", tag.name))
                );
            }
        }
        match draft.tag("Format") {
            Some(tag) if tag.value.trim().parse().is_ok_and(|format: u32| format > FORMAT) => {
                let cause =
                    format!("the record has format {}; this version of kboo reads up to {FORMAT}", tag.value);
                Err(self.fault(tag.line, cause))
            }
            _ => Ok(()),
        }
    }

    fn toguz(&mut self) -> Result<Rules, Error> {
        let name = [Some("toguz".to_owned()), None];
        let known = self.last_rules.take().filter(|last| last.0 == name);
        let last = known.map_or_else(|| Ok((name, Rules::preset("toguz")?)), Ok::<_, Error>)?;
        Ok(self.last_rules.insert(last).1.clone())
    }

    fn rules_of(&mut self, draft: &Draft) -> Result<Rules, Error> {
        let tags = [draft.tag("Variant"), draft.tag("Rules")];
        let Some(line) = tags.iter().flatten().map(|tag| tag.line).max() else {
            let rules = if draft.tags.is_empty() { &self.rules_before } else { self.default };
            // PlayOK names no rules, and only toguz kumalak is written so.
            return if draft.is_numbered() && !rules.numbers_holes() {
                self.toguz()
            } else {
                Ok(rules.clone())
            };
        };
        let values = tags.map(|tag| tag.map(|tag| tag.value.clone()));
        if let Some((_, rules)) = self.last_rules.as_ref().filter(|last| last.0 == values) {
            return Ok(rules.clone());
        }
        let mut settings = Vec::new();
        if let Some(name) = &values[0] {
            // A table of the user's own may be the very game that kboo does not know by name.
            if values[1].is_none() && Rules::preset(name).is_err() && self.default.overrides().is_some() {
                return Ok(self.default.clone());
            }
            let place = "the Variant tag".to_owned();
            settings.push(Setting {
                key: "rules.preset".to_owned(),
                value: name.as_str().into(),
                place,
                typed: String::new(),
            });
        }
        if let Some(table) = values[1].as_ref().filter(|table| !table.trim().is_empty()) {
            let text = format!("rules = {}", table.replace(['‘', '’'], "'"));
            settings.extend(parse_settings(&text, "the Rules tag").map_err(|error| self.fault(line, error))?);
        }
        if settings.iter().filter(|setting| setting.key == "rules.preset").count() > 1 {
            return Err(self.fault(line, "the Variant tag and the Rules tag both name a preset"));
        }
        let rules = Rules::from_settings("rules.", &settings).map_err(|error| self.fault(line, error))?;
        // Rules hold sizeable tables, so games of one kind share them wherever they stand in the file.
        let same = |known: &&Rules| **known == rules && known.preset_name() == rules.preset_name();
        let recent = self.entries.iter().rev().take(GAMES_THAT_SHARE).flat_map(|entry| &entry.record);
        let rules = recent.map(Record::rules).find(same).cloned().unwrap_or(rules);
        self.last_rules = Some((values, rules.clone()));
        Ok(rules)
    }
}
