//! The single environment.

use std::fmt;
use std::sync::Arc;

use kboo_rules::{Actions, Game, Position, Rules, Seat};
use ndarray::ArrayView1;
use rand::{Rng, RngExt};

use crate::setup::Setup;
use crate::{Encoder, EnvOptions, Episode, Error, Features, Opponent};

/// One game. It prints as a diagram of the board, and a clone is an independent game.
///
/// The caller plays both seats, unless [`Env::against`] gives it an opponent. Observations, masks and
/// actions are those of whoever is to move, which [`Env::mover`] tells: under some rules a player
/// moves twice running.
#[derive(Clone, Debug)]
pub struct Env {
    setup: Setup,
    episode: Episode,
    /// The places of the ones in `observation`.
    features: Features,
    observation: Vec<f32>,
    mask: Vec<bool>,
}

/// What a step led to.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Step<'a> {
    /// The new position, from the side of whoever moves next; against an opponent, from the caller's.
    pub observation: ArrayView1<'a, f32>,
    /// For the player who made the step: by default 1 if it won the game, -1 if it lost it, else 0.
    pub reward: f32,
    /// The rules ended the game, or an illegal action lost it.
    pub terminated: bool,
    /// [`EnvOptions::max_steps`] cut the game off before the rules ended it.
    pub truncated: bool,
}

impl Env {
    /// An environment at the start of a game, as if reset with seed 0.
    pub fn new(rules: &Rules) -> Self {
        Self::with_options(rules, EnvOptions::default())
    }

    /// Like [`Env::new`], with options such as random openings or a limit of steps.
    pub fn with_options(rules: &Rules, options: EnvOptions) -> Self {
        let encoder = Encoder::with_inputs(rules, options.inputs);
        let mut env = Self {
            episode: Episode::new(rules),
            features: Features::default(),
            observation: vec![0.0; encoder.size()],
            mask: vec![false; rules.action_count()],
            setup: Setup { encoder, options, opponent: None },
        };
        env.reset(Some(0));
        env
    }

    /// The same environment with an opponent who replies within each step, as if reset with seed 0.
    ///
    /// ```
    /// use kboo_env::{Env, RandomOpponent, Rules};
    ///
    /// let mut env = Env::new(&Rules::default()).against(RandomOpponent)?;
    /// env.step(2)?;
    /// assert_eq!(env.episode().moves().len(), 2);
    /// # Ok::<(), kboo_env::Error>(())
    /// ```
    ///
    /// # Errors
    /// Those of [`Env::try_reset`].
    pub fn against(mut self, opponent: impl Opponent + 'static) -> Result<Self, Error> {
        self.setup.opponent = Some(Arc::new(opponent));
        self.try_reset(Some(0))?;
        Ok(self)
    }

    /// Starts a new game and gives its observation. A seed restarts the generators behind random
    /// openings, seats, the opponent and [`Env::sample_action`]; `None` continues their streams.
    ///
    /// # Panics
    /// If an opponent fails at its first move. [`Env::try_reset`] gives an error instead.
    pub fn reset(&mut self, seed: Option<u64>) -> ArrayView1<'_, f32> {
        self.try_reset(seed).unwrap_or_else(|error| panic!("{error}"))
    }

    /// The same as [`Env::reset`], for an opponent that may fail.
    ///
    /// # Errors
    /// [`Error::Opponent`] if it does. Nothing changes then.
    pub fn try_reset(&mut self, seed: Option<u64>) -> Result<ArrayView1<'_, f32>, Error> {
        self.change(|setup, episode| {
            seed.inspect(|&seed| episode.seed(seed));
            setup.reset(episode)
        })?;
        Ok(self.observation())
    }

    /// Starts a new game whose random opening comes from the caller's generator, and gives the opening's actions.
    ///
    /// # Errors
    /// Those of [`Env::try_reset`].
    pub fn reset_with(&mut self, rng: &mut impl Rng) -> Result<Vec<usize>, Error> {
        self.change(|setup, episode| setup.reset_with(episode, rng))
    }

    /// Starts a game with no history at a position of these rules. It may be over at once.
    /// Against an opponent, the caller takes the seat of the position's mover.
    pub fn reset_to(&mut self, position: Position) -> ArrayView1<'_, f32> {
        self.episode.begin_at(position);
        self.show();
        self.observation()
    }

    /// Plays the mover's action, and then any opponent's replies.
    ///
    /// # Errors
    /// If the action is illegal, the episode has ended, or the opponent fails. Nothing changes then.
    // Left to the compiler, this is inlined in some builds only, and a step in the others takes half as long again.
    #[inline(always)]
    pub fn step(&mut self, action: usize) -> Result<Step<'_>, Error> {
        let is_plain = self.setup.opponent.is_none() && self.episode.game.state().legal().contains(action);
        let reward = if is_plain && !self.episode.has_ended() {
            let mover = self.mover();
            self.episode.play(action)?;
            let reward = self.setup.conclude(&mut self.episode, mover);
            self.show();
            reward
        } else {
            self.step_with_care(action)?
        };
        let (terminated, truncated) = (self.episode.is_terminated, self.episode.is_truncated);
        Ok(Step { observation: self.observation(), reward, terminated, truncated })
    }

    /// A step that may be refused, forfeit the game, or need an opponent. Out of line, it keeps the plain one fast.
    #[inline(never)]
    fn step_with_care(&mut self, action: usize) -> Result<f32, Error> {
        if self.episode.has_ended() {
            return Err(self.why_ended(action));
        }
        self.change(|setup, episode| setup.step(episode, action))
    }

    #[cold]
    fn why_ended(&self, action: usize) -> Error {
        match self.game().clone().play_action(action) {
            _ if self.episode.is_truncated => Error::Truncated,
            Err(refusal) if self.game().is_over() => refusal.into(),
            _ => Error::Ended { slot: 0 },
        }
    }

    /// Changes the episode and shows it, or leaves it as it was.
    #[inline(always)]
    fn change<T>(
        &mut self,
        change: impl FnOnce(&Setup, &mut Episode) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let before = self.setup.can_fail().then(|| Box::new(self.episode.clone()));
        let result = change(&self.setup, &mut self.episode);
        if let (Err(_), Some(before)) = (&result, before) {
            self.episode = *before;
        }
        self.show();
        result
    }

    #[inline(always)]
    fn show(&mut self) {
        self.setup.show(&self.episode, &mut self.features, &mut self.observation, &mut self.mask);
    }

    /// The same environment with an observation of no entries, for a caller that reads the game itself.
    #[doc(hidden)]
    pub fn without_observation(self) -> Self {
        Self { observation: Vec::new(), ..self }
    }

    /// The observation in its sparse form: the places of its ones.
    #[inline]
    pub fn features(&self) -> &Features {
        &self.features
    }

    /// The position from the mover's side, laid out as [`Env::encoder`] says.
    #[inline]
    pub fn observation(&self) -> ArrayView1<'_, f32> {
        ArrayView1::from(&self.observation[..])
    }

    /// For each action, whether it is legal. By default it is all false once the episode has ended.
    #[inline]
    pub fn action_mask(&self) -> ArrayView1<'_, bool> {
        ArrayView1::from(&self.mask[..])
    }

    /// The actions that [`Env::action_mask`] allows.
    #[inline]
    pub fn legal_actions(&self) -> Actions {
        self.setup.legal(&self.episode)
    }

    /// A uniformly random legal action, or `None` once the episode has ended.
    #[inline]
    pub fn sample_action(&mut self) -> Option<usize> {
        let random = self.episode.rng.random();
        self.episode.game.state().legal().pick(random).filter(|_| !self.episode.has_ended())
    }

    /// Whose turn it is.
    #[inline]
    pub fn mover(&self) -> Seat {
        self.game().mover()
    }

    /// The steps since the last reset.
    pub fn steps(&self) -> u32 {
        self.episode.steps
    }

    /// The game itself: its rules, position and score.
    #[inline]
    pub fn game(&self) -> &Game {
        &self.episode.game
    }

    /// The game with the moves that led to it.
    pub fn episode(&self) -> &Episode {
        &self.episode
    }

    /// The layout of the observations.
    pub fn encoder(&self) -> &Encoder {
        &self.setup.encoder
    }

    /// The board as text, from South's seat.
    pub fn render(&self) -> String {
        self.to_string()
    }
}

impl fmt::Display for Env {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.game().fmt(f)
    }
}
