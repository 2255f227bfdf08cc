//! An Elo scale: players of known strength, against which any other player is rated.

use std::sync::Arc;

use kboo_rules::Rules;
use kboo_util::random::derive_seed;
use kboo_util::{Error, Result, Stop};

use crate::players::builtin::Kind;
use crate::rating::derived::Derived;
use crate::rating::expected_score;
use crate::{Builtin, Match, MatchGame, Opening, PairStatistics, Pairing, Player, Rating, Zero, fit_ratings};

/// The simulations that a novice takes for a move, which are those of a training curve.
pub(crate) const NOVICE_NODES: u64 = 16;
/// The openings of a scale, if the game has so many.
pub const BOOK_SIZE: usize = 2000;
/// A second opponent is played only if it is at most this many Elo further away than the nearest.
const SECOND_OPPONENT: f64 = 200.0;
/// Opponents are sought at most this many Elo beyond those that have been played, since stronger ones cost more.
const LONGEST_STRIDE: f64 = 400.0;
/// An opponent that searches longer than a novice is too dear if the whole budget would not pay for this many pairs against it.
const AFFORDABLE_PAIRS: f64 = 4.0;

/// A game's Elo scale, on which `greedy` stands at 0.
///
/// It consists of reference players whose ratings are known, and a book of openings. Both are fixed by the rules, so
/// ratings can be compared between runs, machines and releases.
#[derive(Clone, Debug)]
pub struct Scale {
    pub(crate) name: String,
    pub(crate) rules: Rules,
    pub(crate) references: Vec<Reference>,
    pub(crate) book: Arc<[Opening]>,
    /// Where the references come from, if they are worked out as they are needed.
    pub(crate) derived: Option<Arc<Derived>>,
}

/// A player of known strength.
#[derive(Clone, Debug)]
pub(crate) struct Reference {
    pub player: Player,
    /// The simulations that it takes for a move, on average.
    pub simulations: f64,
    pub elo: f64,
    /// Half the width of the 95% interval of `elo`.
    pub error: f64,
}

/// How much may be played for a rating, and how.
#[derive(Clone, Copy)]
pub struct MatchBudget<'a> {
    /// What may be spent, in the units of `pair_cost`. At least one pair of games is played.
    pub budget: f64,
    /// The cost of a pair of games against an opponent that takes so many simulations for a move.
    pub pair_cost: &'a (dyn Fn(f64) -> f64 + Sync),
    /// The most simulations that rating a scale's own references may take, where those follow from the rules.
    pub for_references: f64,
    /// The seed of the agents, and of the choice of openings.
    pub seed: u64,
    /// Once this is requested, the rating rests on the games that have ended.
    pub stop: &'a Stop,
    /// Is called after each game.
    pub on_game: &'a (dyn Fn(&MatchGame) + Sync),
}

impl<'a> MatchBudget<'a> {
    /// About this many games, whoever the opponents are.
    pub fn games(games: usize, seed: u64, stop: &'a Stop) -> Self {
        Self {
            budget: games as f64,
            pair_cost: &|_| 2.0,
            for_references: f64::MAX,
            seed,
            stop,
            on_game: &|_| (),
        }
    }
}

/// A rating, and the games behind it.
#[derive(Clone, Debug, PartialEq)]
pub struct RatingEstimate {
    /// The interval includes what is uncertain about the references.
    pub rating: Rating,
    /// The name of the scale.
    pub scale: String,
    /// The games that the player has played for it.
    pub games: usize,
    /// Whether the player beat even the strongest reference too clearly to tell by how much.
    pub is_off_scale: bool,
}

/// The games against one opponent so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Series {
    pub evidence: PairStatistics,
    /// The openings that have been used. None is used twice, since that would repeat games.
    pub openings: usize,
    pub games: usize,
}

impl Scale {
    /// The scale of any rules: the one that ships for a preset, or else one that follows from the rules alone.
    pub fn for_rules(rules: &Rules) -> Self {
        Self::of(rules).unwrap_or_else(|| Derived::of(rules).scale())
    }

    /// Its openings.
    #[doc(hidden)]
    pub fn book(&self) -> &[Opening] {
        &self.book
    }

    /// The scale with all references that a player of this Elo needs.
    fn reaching(&self, elo: f64, effort: MatchBudget) -> Self {
        let derived = self
            .derived
            .as_ref()
            .map(|derived| derived.references(&self.book, elo, effort.for_references, effort.stop));
        derived.map_or_else(|| self.clone(), |references| Self { references, ..self.clone() })
    }

    /// Its name, such as `kboo-1`. Ratings can be compared only if their scales have the same name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Rates a player by about this many games against the references nearest to it, on all threads.
    ///
    /// # Errors
    /// Those of [`Match::play`].
    pub fn rate(&self, player: &Player, games: usize, seed: u64) -> Result<Rating> {
        Ok(self.estimate(player, MatchBudget::games(games, seed, &Stop::default()))?.rating)
    }

    /// The same within any budget.
    #[doc(hidden)]
    pub fn estimate(&self, player: &Player, effort: MatchBudget) -> Result<RatingEstimate> {
        place(self, player, None, effort)?
            .ok_or_else(|| Error::Failed("the rating was stopped before one game had ended".to_owned()))
    }

    /// Adds up to this many pairs to a series. Its openings start at a place in the book that `key` decides.
    fn play(
        &self,
        series: &mut Series,
        players: [&Player; 2],
        pairs: usize,
        key: u64,
        effort: MatchBudget,
    ) -> Result<()> {
        let first = key as usize % self.book.len() + series.openings;
        let pairs = pairs.min(self.book.len() - series.openings);
        let openings: Vec<Opening> =
            (first..first + pairs).map(|at| self.book[at % self.book.len()].clone()).collect();
        let seed = derive_seed(effort.seed, "series", &[key, series.openings as u64]);
        let plan =
            Match::new(&self.rules, players, 2 * pairs).openings(&openings).seed(seed).stop_on(effort.stop);
        let games = plan.play_with(|game| {
            (effort.on_game)(game);
            true
        })?;
        series.evidence = series.evidence.and(PairStatistics::of(&games));
        series.openings += pairs;
        series.games += games.len();
        Ok(())
    }

    /// The numbers of the one or two references to play next, the nearest to `target` first.
    fn opponents(&self, target: f64, played: &[Series], effort: MatchBudget) -> Vec<usize> {
        let distance = |at: &usize| (self.references[*at].elo - target).abs();
        let is_affordable = |at: &usize| {
            let simulations = self.references[*at].simulations;
            simulations <= NOVICE_NODES as f64
                || AFFORDABLE_PAIRS * (effort.pair_cost)(simulations) <= effort.budget.max(8.0)
        };
        let mut near: Vec<usize> = (0..self.references.len()).filter(is_affordable).collect();
        near.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
        let reach = distance(&near[0]) + SECOND_OPPONENT;
        near.retain(|at| distance(at) <= reach && played[*at].openings < self.book.len());
        near.truncate(2);
        near
    }

    /// The rating that these games against each reference give, unless there are none.
    fn fit(&self, played: &[Series]) -> Option<Rating> {
        let met = || self.references.iter().zip(played).filter(|(_, series)| series.games > 0);
        met().next()?;
        let mean = |weight: &dyn Fn(&Reference) -> f64, of: fn(&Reference) -> f64| {
            let weights = || met().map(|(reference, series)| series.evidence.pairs * weight(reference));
            met().zip(weights()).map(|((reference, _), weight)| weight * of(reference)).sum::<f64>()
                / weights().sum::<f64>()
        };
        let centre = mean(&|_| 1.0, |reference| reference.elo);
        let pairing = |(reference, series): (&Reference, &Series)| Pairing {
            players: [1, 0],
            evidence: series.evidence,
            handicap: reference.elo - centre,
        };
        let lead = fit_ratings(2, &met().map(pairing).collect::<Vec<_>>(), Zero::First)[1];
        // Neighbouring references share most of their error, so it is averaged as the games weigh them.
        let information = |reference: &Reference| {
            let expected = expected_score(centre + lead.elo - reference.elo);
            expected * (1.0 - expected)
        };
        Some(lead.shifted(centre, mean(&information, |reference| reference.error)))
    }
}

/// Rates a player in rounds of growing size, each against the references nearest to the rating so far.
/// A `guess` of its Elo saves the first rounds. Gives `None` if it was stopped before a game had ended.
pub fn place(
    scale: &Scale,
    player: &Player,
    guess: Option<f64>,
    effort: MatchBudget,
) -> Result<Option<RatingEstimate>> {
    let (mut played, mut target) = (Vec::new(), guess.unwrap_or(0.0));
    let (mut scale, mut highest) = (scale.clone(), target);
    let mut known = (target, target);
    let (mut left, mut round) = (effort.budget, if guess.is_some() { effort.budget / 8.0 } else { 0.0 });
    let mut rating = None;
    while !effort.stop.is_requested() {
        // A few lucky games should not call for references that take long to rate.
        highest = highest.max(rating.map_or(target, |Rating { elo, low, .. }| target.min((elo + low) / 2.0)));
        scale = scale.reaching(highest, effort);
        played.resize(played.len().max(scale.references.len()), Series::default());
        let mut opponents = scale.opponents(target, &played, effort);
        let cost = |opponents: &[usize]| -> f64 {
            opponents.iter().map(|&at| (effort.pair_cost)(scale.references[at].simulations)).sum()
        };
        if cost(&opponents) > left {
            opponents.truncate(1);
        }
        let cost = cost(&opponents);
        if opponents.is_empty() || (cost > left && rating.is_some()) {
            break;
        }
        let pairs = (round.min(left) / cost).floor().max(1.0);
        for at in opponents {
            let reference = &scale.references[at];
            let key = derive_seed(effort.seed, "reference", &[at as u64]);
            scale.play(&mut played[at], [player, &reference.player], pairs as usize, key, effort)?;
            known = (known.0.min(reference.elo), known.1.max(reference.elo));
        }
        left -= pairs * cost;
        round = 1.5 * round.max(pairs * cost);
        rating = scale.fit(&played);
        target = rating
            .map_or(target, |rating| rating.elo)
            .clamp(known.0 - LONGEST_STRIDE, known.1 + LONGEST_STRIDE);
    }
    let top = scale.references.iter().map(|reference| reference.elo).fold(0.0, f64::max);
    Ok(rating.map(|rating| RatingEstimate {
        rating,
        scale: scale.name.clone(),
        games: played.iter().map(|series| series.games).sum(),
        is_off_scale: rating.low > top + LONGEST_STRIDE,
    }))
}

pub(crate) fn greedy() -> Player {
    Builtin::new("greedy", Kind::Greedy).into()
}
