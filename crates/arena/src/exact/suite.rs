//! A suite of questions, and its file: a JSON object on each line.

use std::path::Path;

use kboo_rules::{Game, Rules};
use kboo_solve::Bounds;
use kboo_util::{Error, Result, excerpt, read_text};
use serde::{Deserialize, Serialize};

use crate::exact::TestPosition;

const FORMAT: u32 = 1;
const MAX_MEGABYTES: u64 = 64;
const KBOO: &str = include_str!("../../suites/kboo.jsonl");

/// Positions whose exact result is known, each with the moves that keep it.
#[derive(Clone, Debug)]
pub struct Suite {
    pub(crate) rules: Rules,
    pub(crate) questions: Vec<TestPosition>,
}

/// Only `position` and `best` are needed. The first line also has `format` and `rules`.
#[derive(Serialize, Deserialize)]
struct Line {
    position: String,
    best: Letters,
    /// Scoring does not need it, so it may be written in any way.
    #[serde(skip_serializing_if = "Option::is_none")]
    margin: Option<serde_json::Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    format: Option<u32>,
    /// The rule table, as TOML.
    #[serde(skip_serializing_if = "Option::is_none")]
    rules: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "`best` must be the letters of moves, such as \"AC\"")]
enum Letters {
    Word(String),
    List(Vec<String>),
}

/// The suite of a file, or the one that ships for the preset of this name. Its game must be `rules`, if those are given.
pub fn find_suite(name: &Path, rules: Option<&Rules>) -> Result<Suite> {
    let Some(preset) = name.to_str().and_then(|name| Rules::preset(name).ok()).filter(|_| !name.is_file())
    else {
        return Suite::load(name, rules);
    };
    rules.iter().try_for_each(|rules| preset.check_same(rules, "the suite"))?;
    Suite::shipped(&preset).ok_or_else(|| {
        Error::Input(format!("no suite ships for {preset}, and there is no file of that name"))
    })
}

impl Suite {
    /// The suite that ships for these rules. Only Kboo has one: 3,000 positions of 13 to 24 seeds.
    pub fn shipped(rules: &Rules) -> Option<Self> {
        (*rules == Rules::default())
            .then(|| Self::parse(KBOO, "the suite", Some(rules)).expect("it is whole"))
    }

    /// Reads a suite's file. Its game is `rules` if those are given, else the one that it names, else Kboo.
    ///
    /// # Errors
    /// [`Error::Input`] with the file and the line if one is malformed, and [`Error::OtherRules`] if the
    /// file names another game than `rules`.
    pub fn load(path: impl AsRef<Path>, rules: Option<&Rules>) -> Result<Self> {
        let path = path.as_ref();
        Self::parse(&read_text(path, MAX_MEGABYTES)?, &path.display().to_string(), rules)
    }

    fn parse(text: &str, source: &str, given: Option<&Rules>) -> Result<Self> {
        let (mut rules, mut questions) = (given.cloned(), Vec::new());
        for (text, number) in text.lines().map(str::trim).zip(1..).filter(|(text, _)| !text.is_empty()) {
            let fault = |cause: String| Error::Input(format!("{source}, line {number}: {cause}"));
            let line = Line::parse(text).map_err(fault)?;
            let named = line.rules.as_deref().map(Rules::from_toml).transpose();
            let named = named.map_err(|error| fault(format!("`rules`: {error}")))?;
            let rules = rules.get_or_insert_with(|| named.clone().unwrap_or_default());
            if let Some(named) = named.filter(|named| named != rules) {
                let message =
                    format!("{source}, line {number}: the suite is of {named}, but the game is {rules}");
                return Err(Error::OtherRules(message));
            }
            questions.push(line.question(rules).map_err(fault)?);
        }
        let rules = rules.filter(|_| !questions.is_empty());
        Ok(Self {
            rules: rules.ok_or_else(|| Error::Input(format!("{source} holds no position")))?,
            questions,
        })
    }

    /// The text of its file.
    pub fn to_text(&self) -> String {
        let line = |(at, question): (usize, &TestPosition)| {
            let game = Game::from_position(&self.rules, *question.state.position());
            let keeps = |hole: &_| game.action_of(*hole).is_some_and(|action| question.is_kept_by(action));
            let line = Line {
                position: game.position_text(),
                best: Letters::Word(game.legal_moves().filter(keeps).map(|hole| hole.letter()).collect()),
                margin: question.margin().map(Into::into),
                format: (at == 0).then_some(FORMAT),
                rules: (at == 0).then(|| self.rules.to_toml()),
            };
            serde_json::to_string(&line).expect("a line is plain data") + "\n"
        };
        self.questions.iter().enumerate().map(line).collect()
    }

    /// Its game.
    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// How many positions it has.
    pub fn len(&self) -> usize {
        self.questions.len()
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.questions.is_empty()
    }
}

/// The questions of a suite.
pub fn questions(suite: Suite) -> Vec<TestPosition> {
    suite.questions
}

impl Line {
    fn parse(text: &str) -> Result<Self, String> {
        let value: serde_json::Value = serde_json::from_str(text)
            .map_err(|cause| format!("`{}` is not JSON from column {} on", excerpt(text), cause.column()))?;
        let serde_json::Value::Object(entries) = value else {
            return Err(format!("`{}` is not an object with `position` and `best`", excerpt(text)));
        };
        let entries = entries.into_iter().map(|(key, value)| (key.trim().to_lowercase(), value));
        let line: Self = serde_json::from_value(entries.collect()).map_err(|cause| cause.to_string())?;
        match line.format {
            Some(format) if format > FORMAT => {
                Err(format!("it has format {format}, and this version reads up to {FORMAT}"))
            }
            _ => Ok(line),
        }
    }

    fn question(&self, rules: &Rules) -> Result<TestPosition, String> {
        let position = rules.parse_position(self.position.trim()).map_err(|error| error.to_string())?;
        let game = Game::from_position(rules, position);
        if game.is_over() {
            return Err(format!("the game is already over in {}", game.position_text()));
        }
        let letters = match &self.best {
            Letters::Word(word) => word.clone(),
            Letters::List(list) => list.concat(),
        };
        let mut keeping = 0;
        for letter in letters.chars().filter(|&letter| !letter.is_whitespace() && letter != ',') {
            let holes = game.clone().play_moves(&letter.to_string()).map_err(|_| {
                let (letter, legal) = (letter.escape_debug(), game.legal_letters());
                format!("`best` has `{letter}`, but the legal moves in {} are {legal}", game.position_text())
            })?;
            keeping |= 1 << game.action_of(holes[0]).expect("the move is legal");
        }
        if keeping == 0 {
            return Err("`best` names no move".to_owned());
        }
        let margin = self.margin.as_ref().and_then(serde_json::Value::as_f64);
        Ok(TestPosition {
            state: *game.state(),
            keeping,
            bounds: margin.map(|margin| Bounds::exactly(margin as i32)),
        })
    }
}
