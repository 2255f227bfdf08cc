//! Reset, step, reward and mask: the logic that the single and the batched environment share.

use std::fmt;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;

use kboo_rules::{Actions, Seat};
use kboo_util::random::split_mix;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};

use crate::opening::random_opening;
use crate::options::SeatChoice;
use crate::{Encoder, EnvOptions, Episode, Error, Features, Opponent};

/// If so many games in a row end before the caller's first move, all of them will.
const MOST_TRIES: usize = 100;

/// What all episodes of an environment have in common.
#[derive(Clone)]
pub(crate) struct Setup {
    pub encoder: Encoder,
    pub options: EnvOptions,
    pub opponent: Option<Arc<dyn Opponent>>,
}

impl Setup {
    /// Starts a new game, and plays on until it is the caller's turn.
    #[inline]
    pub fn reset(&self, episode: &mut Episode) -> Result<(), Error> {
        self.reset_by(episode, |episode| self.draw_opening(episode)).map(drop)
    }

    #[inline]
    fn draw_opening(&self, episode: &mut Episode) -> Vec<usize> {
        let most = self.options.opening_moves as usize;
        match self.options.has_independent_openings {
            true if most == 0 => Vec::new(),
            true => {
                let rng = &mut Xoshiro256PlusPlus::seed_from_u64(split_mix(&mut episode.seeds));
                random_opening(&episode.game, most, rng)
            }
            false => random_opening(&episode.game, most, &mut episode.rng),
        }
    }

    /// [`Setup::reset`] for several episodes, in which the opponent moves together.
    pub fn reset_all(&self, mut episodes: Vec<&mut Episode>) -> Result<(), Error> {
        for _ in 0..MOST_TRIES {
            episodes.iter_mut().try_for_each(|episode| {
                self.begin(episode, |episode| self.draw_opening(episode)).map(drop)
            })?;
            self.reply_to_all(&mut episodes)?;
            episodes.retain(|episode| self.opponent.is_some() && episode.game.is_over());
            if episodes.is_empty() {
                return Ok(());
            }
        }
        Err(never_moves())
    }

    /// Lets the opponent move in all these episodes, until each is over or the caller's again.
    pub fn reply_to_all(&self, episodes: &mut [&mut Episode]) -> Result<(), Error> {
        let Some(opponent) = &self.opponent else { return Ok(()) };
        loop {
            let mut waiting: Vec<_> = episodes.iter_mut().filter(|episode| episode.awaits_reply()).collect();
            if waiting.is_empty() {
                return Ok(());
            }
            let seeds: Vec<u64> = waiting.iter_mut().map(|episode| split_mix(&mut episode.seeds)).collect();
            let asked: Vec<(&Episode, u64)> = waiting.iter().map(|episode| &***episode).zip(seeds).collect();
            let actions = opponent.choose_all(&asked).map_err(Error::Opponent)?;
            if actions.len() != waiting.len() {
                return Err(Error::Opponent(format!(
                    "the opponent gave {} moves for {} games",
                    actions.len(),
                    waiting.len()
                )));
            }
            waiting.into_iter().zip(actions).try_for_each(|(episode, action)| play_reply(episode, action))?;
        }
    }

    /// The same with an opening drawn from `rng`. Gives the opening's actions.
    pub fn reset_with(&self, episode: &mut Episode, rng: &mut impl Rng) -> Result<Vec<usize>, Error> {
        self.reset_by(episode, |episode| {
            random_opening(&episode.game, self.options.opening_moves as usize, rng)
        })
    }

    #[inline]
    fn reset_by(
        &self,
        episode: &mut Episode,
        mut draw_opening: impl FnMut(&mut Episode) -> Vec<usize>,
    ) -> Result<Vec<usize>, Error> {
        for _ in 0..MOST_TRIES {
            let opening = self.begin(episode, &mut draw_opening)?;
            self.let_opponent_move(episode)?;
            if self.opponent.is_none() || !episode.game.is_over() {
                return Ok(opening);
            }
        }
        Err(never_moves())
    }

    /// Starts a new game with its opening, and gives that.
    #[inline]
    fn begin(
        &self,
        episode: &mut Episode,
        draw_opening: impl FnOnce(&mut Episode) -> Vec<usize>,
    ) -> Result<Vec<usize>, Error> {
        episode.begin_at(self.options.start.unwrap_or_else(|| self.encoder.rules().start()));
        episode.seat = match self.options.seat {
            SeatChoice::South => Seat::South,
            SeatChoice::North => Seat::North,
            SeatChoice::Random => Seat::BOTH[split_mix(&mut episode.seeds) as usize % 2],
        };
        let opening = draw_opening(episode);
        opening.iter().try_for_each(|&action| episode.play(action))?;
        Ok(opening)
    }

    /// Whether an action loses the game by being illegal.
    #[inline(always)]
    pub fn forfeits(&self, episode: &Episode, action: usize) -> bool {
        self.options.illegal_loses && !episode.game.state().legal().contains(action)
    }

    /// Whether [`Setup::step`] takes this action in an episode that has not ended.
    #[inline(always)]
    pub fn accepts(&self, episode: &Episode, action: usize) -> bool {
        episode.game.state().legal().contains(action) || self.options.illegal_loses
    }

    /// Plays the caller's action and the opponent's replies. Gives the reward of the player who acted.
    #[inline(always)]
    pub fn step(&self, episode: &mut Episode, action: usize) -> Result<f32, Error> {
        let mover = episode.game.mover();
        if self.forfeits(episode, action) {
            episode.steps += 1;
            episode.is_terminated = true;
            return Ok(-1.0);
        }
        episode.play(action)?;
        self.let_opponent_move(episode)?;
        Ok(self.conclude(episode, mover))
    }

    /// Counts a step whose moves have been made, and gives the reward of the `mover` who took it.
    #[inline(always)]
    pub fn conclude(&self, episode: &mut Episode, mover: Seat) -> f32 {
        episode.steps += 1;
        let score = episode.game.score();
        episode.is_terminated = score.is_some();
        episode.is_truncated = score.is_none() && self.options.max_steps == Some(episode.steps);
        score.map_or(0.0, |score| self.options.reward.of(self.encoder.rules(), score.margin(mover)))
    }

    #[inline(always)]
    fn let_opponent_move(&self, episode: &mut Episode) -> Result<(), Error> {
        self.opponent.as_deref().map_or(Ok(()), |opponent| reply(opponent, episode))
    }

    /// Whether a step or a reset can fail half way, so that undoing it needs a copy of the episodes.
    #[inline(always)]
    pub fn can_fail(&self) -> bool {
        self.opponent.as_ref().is_some_and(|opponent| opponent.can_fail())
    }

    /// The player whose side the observation shows.
    #[inline(always)]
    pub fn viewer(&self, episode: &Episode) -> Seat {
        if self.opponent.is_some() { episode.seat } else { episode.game.mover() }
    }

    /// The actions that the mask shows.
    #[inline(always)]
    pub fn legal(&self, episode: &Episode) -> Actions {
        let is_masked = episode.is_terminated || (episode.is_truncated && !self.options.keeps_truncated_mask);
        if is_masked { Actions::default() } else { episode.game.state().legal() }
    }

    /// Brings `shown` up to date, and with it a dense `observation` whose ones it lists. An empty one is left alone.
    #[inline(always)]
    pub fn show(&self, episode: &Episode, shown: &mut Features, observation: &mut [f32], mask: &mut [bool]) {
        let is_dense = !observation.is_empty();
        if is_dense {
            scatter(0.0, shown, observation);
        }
        self.encoder.encode_for(episode.game.state(), self.viewer(episode), shown);
        if is_dense {
            scatter(1.0, shown, observation);
        }
        write_mask(self.legal(episode).bits(), mask);
    }
}

/// Gives each entry of `mask` its bit, four at a time.
#[inline(always)]
fn write_mask(bits: u32, mask: &mut [bool]) {
    const FOURS: [[bool; 4]; 16] = {
        let (mut fours, mut at) = ([[false; 4]; 16], 0);
        while at < 64 {
            fours[at / 4][at % 4] = (at / 4) >> (at % 4) & 1 == 1;
            at += 1;
        }
        fours
    };
    let Some(last) = mask.len().checked_sub(4) else {
        return mask.iter_mut().zip(FOURS[bits as usize % 16]).for_each(|(entry, bit)| *entry = bit);
    };
    let mut write =
        |first: usize| mask[first..first + 4].copy_from_slice(&FOURS[(bits >> first) as usize % 16]);
    write(0);
    write(last);
    if last > 4 {
        (4..last).step_by(4).for_each(write);
    }
}

/// Writes `value` at each of the `places`.
#[inline(always)]
fn scatter(value: f32, places: &[u16], observation: &mut [f32]) {
    let mut write =
        |eight: &[u16; 8]| eight.iter().for_each(|&place| observation[usize::from(place)] = value);
    match (places.first_chunk(), places.last_chunk()) {
        // The first and the last eight may overlap, which costs less than a loop.
        (Some(first), Some(last)) => {
            write(first);
            write(last);
            if places.len() > 16 {
                places[8..].as_chunks().0.iter().for_each(write);
            }
        }
        _ => places.iter().for_each(|&place| observation[usize::from(place)] = value),
    }
}

fn reply(opponent: &dyn Opponent, episode: &mut Episode) -> Result<(), Error> {
    while episode.awaits_reply() {
        let seed = split_mix(&mut episode.seeds);
        play_reply(episode, opponent.choose(episode, seed).map_err(Error::Opponent)?)?;
    }
    Ok(())
}

#[inline]
fn play_reply(episode: &mut Episode, action: usize) -> Result<(), Error> {
    episode.play(action).map_err(|cause| Error::Opponent(format!("the opponent's move: {cause}")))
}

fn never_moves() -> Error {
    Error::Opponent("the opponent ends every game before the learner's first move".to_owned())
}

impl fmt::Debug for Setup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Setup")
            .field("options", &self.options)
            .field("has_opponent", &self.opponent.is_some())
            .finish_non_exhaustive()
    }
}

// An opponent is only read, so an environment that has one can still pass through `catch_unwind`.
impl UnwindSafe for Setup {}
impl RefUnwindSafe for Setup {}
