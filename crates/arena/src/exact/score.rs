//! How often a player's move loses the result, in the positions of a suite.

use std::collections::{BTreeMap, HashSet};

use kboo_rules::{Actions, Hole};
use kboo_util::{Error, Result, Stop};
use serde::Serialize;
use serde_json::{Value, json};

use crate::exact::{Suite, TestPosition};
use crate::{PairStatistics, Player, choose_in_each, score_interval};

/// A player's errors in some positions. An error is a move that loses a win or a draw.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ErrorRate {
    /// The positions asked.
    pub positions: usize,
    /// The errors made.
    pub errors: usize,
    /// Their share of the positions.
    pub error_rate: f64,
    /// The lower end of its 95% interval.
    pub error_rate_low: f64,
    /// The upper end.
    pub error_rate_high: f64,
    /// The error rate of random moves in the same positions.
    pub chance_rate: f64,
}

/// A player's errors in a suite.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SuiteScore {
    /// In all its positions.
    pub total: ErrorRate,
    /// In those with each number of seeds on the board.
    pub by_seeds: BTreeMap<usize, ErrorRate>,
    /// Each error, in the suite's order.
    pub mistakes: Vec<Mistake>,
}

/// A move that loses a win or a draw.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Mistake {
    /// The position as text.
    pub position: String,
    /// The letter of the player's move.
    pub played: char,
    /// The letters of the moves that keep the result.
    pub best: String,
}

impl SuiteScore {
    /// The total, with the groups and the mistakes as lists.
    #[doc(hidden)]
    pub fn to_json(&self) -> Value {
        let group = |(seeds, rate): (&usize, &ErrorRate)| {
            let mut group = json!(rate);
            group["seeds"] = json!(seeds);
            group
        };
        let mut score = json!(self.total);
        (score["by_seeds"], score["mistakes"]) =
            (self.by_seeds.iter().map(group).collect(), json!(self.mistakes));
        score
    }
}

impl ErrorRate {
    fn of(answers: &[(&TestPosition, usize)]) -> Option<Self> {
        if answers.is_empty() {
            return None;
        }
        let errors = answers.iter().filter(|(question, action)| !question.is_kept_by(*action)).count();
        let error_rate = errors as f64 / answers.len() as f64;
        // A position that is asked again makes the rate no more certain.
        let distinct: HashSet<_> = answers.iter().map(|(question, _)| question.state.position()).collect();
        let flips = distinct.len() as f64;
        let evidence = PairStatistics {
            pairs: flips,
            score: error_rate,
            squares: flips * error_rate * (1.0 - error_rate),
        };
        let (error_rate_low, error_rate_high) = score_interval(evidence);
        let chances: f64 = answers.iter().map(|(question, _)| question.chance_of_error()).sum();
        Some(Self {
            positions: answers.len(),
            errors,
            error_rate,
            error_rate_low,
            error_rate_high,
            chance_rate: chances / answers.len() as f64,
        })
    }
}

impl Suite {
    /// Asks a player for its move in each position, on all threads.
    ///
    /// # Errors
    /// If the player cannot play these rules, fails, or gives an illegal action.
    pub fn score(&self, player: &Player, seed: u64) -> Result<SuiteScore> {
        score_with(self, player, seed, &Stop::default(), || ())
    }
}

/// [`Suite::score`], with a call of `on_move` after each position. If `stop` is requested, the score is that
/// of the positions so far.
pub fn score_with(
    suite: &Suite,
    player: &Player,
    seed: u64,
    stop: &Stop,
    on_move: impl Fn() + Sync,
) -> Result<SuiteScore> {
    let positions: Vec<_> = suite.questions.iter().map(|question| *question.state.position()).collect();
    let actions = choose_in_each(player, &suite.rules, &positions, seed, stop, on_move)?;
    let answers: Vec<(&TestPosition, usize)> = suite.questions.iter().zip(actions).collect();
    let mut groups = BTreeMap::<usize, Vec<_>>::new();
    for &(question, action) in &answers {
        let position = question.state.position();
        if !question.state.legal().contains(action) {
            let position = suite.rules.position_text(position);
            return Err(Error::Failed(format!("`{player}` gave the illegal action {action} in {position}")));
        }
        groups.entry(position.seeds_on_board()).or_default().push((question, action));
    }
    let mistake = |&(question, action): &(&TestPosition, usize)| {
        let letter = |action| suite.rules.hole_of(question.state.mover(), action).map(Hole::letter);
        Some(Mistake {
            played: letter(action).filter(|_| !question.is_kept_by(action))?,
            position: suite.rules.position_text(question.state.position()),
            best: Actions::from_bits(question.keeping).filter_map(letter).collect(),
        })
    };
    let total = ErrorRate::of(&answers);
    Ok(SuiteScore {
        mistakes: answers.iter().filter_map(mistake).collect(),
        total: total
            .ok_or_else(|| Error::Failed("it was stopped before one position was answered".to_owned()))?,
        by_seeds: groups.iter().filter_map(|(&seeds, group)| Some((seeds, ErrorRate::of(group)?))).collect(),
    })
}
