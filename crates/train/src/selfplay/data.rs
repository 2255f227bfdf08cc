//! Self-play games as samples: for each position what the environment showed, and what to learn.

use std::cmp::Ordering;

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};
use kboo_env::{Encoder, Features};
use kboo_rules::{Actions, Game, Position, Relative, Rules, Score, Seat};
use rayon::prelude::*;

use super::played::PlayedGame;

const MISFIT: &str = "a game's targets do not fit its moves";

/// Some games of self-play, with a [`Sample`] for each position after their random openings.
#[derive(Clone, Debug)]
pub struct SelfPlayData {
    games: Vec<PlayedGame>,
    scores: Vec<Score>,
    /// A row for each sample: its [`Head`], its shares as in [`PlayedGame::policies`], and its features. A sample that
    /// is drawn at random then costs one wait for memory.
    rows: Vec<u16>,
    /// The length of a row.
    stride: usize,
    action_count: usize,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, packed(2))]
struct Head {
    legal: u32,
    value: f32,
    game: u32,
    margin: i16,
    feature_count: u16,
    mover: u8,
    action: u8,
}

const HEAD: usize = size_of::<Head>() / 2;

/// A position of self-play, and what to learn from it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Sample<'a> {
    /// The observation in its sparse form: the places of its ones.
    pub features: &'a [u16],
    /// The mask.
    pub legal: Actions,
    /// Whose turn it was.
    pub mover: Seat,
    /// The action that was played.
    pub action: usize,
    /// The value target.
    pub value: Relative<f32>,
    /// By how many points the mover won the game. It is negative for a loss.
    pub margin: i32,
    /// The number of its game, from 0.
    pub game: usize,
    shares: &'a [u8],
}

impl Sample<'_> {
    /// Whether it teaches a result. Only a forfeited game from a file does not.
    #[inline(always)]
    pub(crate) fn has_result(&self) -> bool {
        !self.value.0.is_nan()
    }

    /// The policy target: a share for each action.
    pub fn policy(&self) -> impl ExactSizeIterator<Item = f32> + '_ {
        let scale = (self.shares.iter().map(|&share| u32::from(share)).sum::<u32>().max(1) as f32).recip();
        self.shares.iter().map(move |&share| f32::from(share) * scale)
    }
}

impl SelfPlayData {
    /// Replays the games, and says what is wrong if they are not whole games of the encoder's rules.
    pub(crate) fn new(encoder: &Encoder, games: Vec<PlayedGame>) -> Result<Self, String> {
        let replay = |(number, played)| replay(encoder, played, number as u32);
        // Outside a pool, rayon would start its global one, whose threads a forked process waits for in vain.
        let replayed: Vec<Replayed> = match rayon::current_thread_index() {
            Some(_) => games.par_iter().enumerate().map(replay).collect::<Result<_, _>>()?,
            None => games.iter().enumerate().map(replay).collect::<Result<_, _>>()?,
        };
        let heads = || replayed.iter().flat_map(|game| &game.heads);
        let action_count = encoder.rules().action_count();
        let most_features = heads().map(|head| head.feature_count).max().unwrap_or_default();
        let (before_features, mut rows) = (HEAD + action_count.div_ceil(2), Vec::new());
        let stride = before_features + usize::from(most_features);
        rows.resize(heads().count() * stride, 0);
        let mut unwritten = rows.chunks_exact_mut(stride);
        for (Replayed { heads, features, .. }, played) in replayed.iter().zip(&games) {
            let mut features = features.as_slice();
            for ((head, shares), row) in
                heads.iter().zip(played.policies.chunks_exact(action_count)).zip(&mut unwritten)
            {
                let own =
                    features.split_off(..head.feature_count.into()).expect("each head has its features");
                row[..HEAD].copy_from_slice(cast_slice(std::slice::from_ref(head)));
                cast_slice_mut(&mut row[HEAD..])[..action_count].copy_from_slice(shares);
                row[before_features..][..own.len()].copy_from_slice(own);
            }
        }
        Ok(Self {
            scores: replayed.iter().map(|game| game.score).collect(),
            games,
            rows,
            stride,
            action_count,
        })
    }

    /// How many samples there are.
    pub fn len(&self) -> usize {
        self.rows.len() / self.stride
    }

    /// Whether there is none.
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// The sample of this number.
    ///
    /// # Panics
    /// If the number is not below [`SelfPlayData::len`].
    #[inline]
    pub fn sample(&self, at: usize) -> Sample<'_> {
        let (head, rest) = self.rows[at * self.stride..][..self.stride].split_at(HEAD);
        let Head { legal, value, game, margin, feature_count, mover, action } = cast_slice(head)[0];
        Sample {
            features: &rest[self.action_count.div_ceil(2)..][..feature_count.into()],
            legal: Actions::from_bits(legal),
            mover: Seat::BOTH[usize::from(mover % 2)],
            action: action.into(),
            value: Relative(value),
            margin: margin.into(),
            game: game as usize,
            shares: &cast_slice(rest)[..self.action_count],
        }
    }

    /// Every sample, game by game and move by move.
    pub fn samples(&self) -> impl ExactSizeIterator<Item = Sample<'_>> + Clone {
        (0..self.len()).map(|at| self.sample(at))
    }

    /// The score of each game.
    pub fn scores(&self) -> &[Score] {
        &self.scores
    }

    /// Each game's start and all its actions, and for each of its samples how many of those come before it.
    #[doc(hidden)]
    pub fn lines<'a>(&'a self, rules: &'a Rules) -> impl Iterator<Item = (Position, &'a [u8], Vec<usize>)> {
        self.games.iter().map(|played| {
            let start = played.start.unwrap_or_else(|| rules.start());
            let (mut game, mut plies) = (Game::from_position(rules, start), Vec::new());
            for (at, &action) in played.actions.iter().enumerate() {
                plies.extend((at >= played.opening && played.teaches(game.mover())).then_some(at));
                game.play_action(action.into()).expect("the game has been replayed before");
            }
            (start, &played.actions[..], plies)
        })
    }

    /// The scores of the games whose result is known, which leaves out forfeited ones from a file.
    pub(crate) fn known_scores(&self) -> impl Iterator<Item = &Score> {
        let is_known = |game: &PlayedGame| !game.values.last().is_some_and(|value| value.is_nan());
        self.games.iter().zip(&self.scores).filter(move |(game, _)| is_known(game)).map(|(_, score)| score)
    }

    /// The simulations that all games took.
    pub fn simulations(&self) -> u64 {
        self.games.iter().map(|game| game.simulations).sum()
    }

    /// The evaluator's share of the points in its games against an opponent, if there were any.
    pub fn opponent_score(&self) -> Option<f64> {
        let points = |(game, score): (&PlayedGame, &Score)| {
            Some(f64::from(score.margin(game.seat?).signum() + 1) / 2.0)
        };
        let points: Vec<f64> = self.games.iter().zip(&self.scores).filter_map(points).collect();
        (!points.is_empty()).then(|| points.iter().sum::<f64>() / points.len() as f64)
    }

    /// The moves of all games, their openings included.
    pub(crate) fn moves(&self) -> usize {
        self.games.iter().map(|game| game.actions.len()).sum()
    }

    /// The games in the form in which they are stored.
    pub(crate) fn games(&self) -> &[PlayedGame] {
        &self.games
    }
}

/// The samples of one game.
struct Replayed {
    heads: Vec<Head>,
    /// Those of all its samples, one after the other.
    features: Vec<u16>,
    score: Score,
}

fn replay(encoder: &Encoder, played: &PlayedGame, number: u32) -> Result<Replayed, String> {
    let rules = encoder.rules();
    if played.policies.len() != played.values.len() * rules.action_count() {
        return Err(MISFIT.to_owned());
    }
    let mut targets = played.values.iter();
    let mut game = Game::from_position(rules, played.start.unwrap_or_else(|| rules.start()));
    let mut heads = Vec::with_capacity(targets.len());
    let (mut features, mut shown) =
        (Vec::with_capacity(targets.len() * rules.hole_count() * 2), Features::default());
    for (at, &action) in played.actions.iter().enumerate() {
        if at >= played.opening && played.teaches(game.mover()) {
            let value = *targets.next().ok_or(MISFIT)?;
            encoder.encode(game.state(), &mut shown);
            features.extend_from_slice(&shown);
            let (legal, mover, feature_count) =
                (game.state().legal().bits(), game.mover() as u8, shown.len() as u16);
            heads.push(Head { legal, value, game: number, margin: 0, feature_count, mover, action });
        }
        game.play_action(action.into()).map_err(|error| error.to_string())?;
    }
    if targets.next().is_some() {
        return Err(MISFIT.to_owned());
    }
    // A game from a record may have been given up. Its targets tell who has won.
    let for_south = |head: &Head| {
        Relative(head.value).absolute(Seat::BOTH[usize::from(head.mover)]).relative(Seat::South).0
    };
    let conceded =
        || Some(game.conceded(for_south(heads.last()?).partial_cmp(&0.0).unwrap_or(Ordering::Equal)));
    let score = game.score().or_else(conceded).ok_or("a game is unfinished")?;
    heads.iter_mut().for_each(|head| head.margin = score.margin(Seat::BOTH[usize::from(head.mover)]) as i16);
    Ok(Replayed { heads, features, score })
}
