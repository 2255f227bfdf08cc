//! The batched environment.

use std::sync::Arc;

use kboo_rules::{Actions, Game, Hole, Position, Rules};
use rand::RngExt;

use crate::setup::Setup;
use crate::{Autoreset, Batch, Encoder, EnvOptions, Episode, Error, Features, Finished, Opponent, Snapshot};

/// Many games side by side, written into buffers that are allocated once.
///
/// By default a game that ends is reset within the same step; [`Autoreset`] has the other choices.
/// A call that fails changes no game.
///
/// ```
/// use kboo_env::{Rules, VecEnv};
///
/// let mut envs = VecEnv::new(&Rules::default(), 64);
/// let mut actions = vec![0; 64];
/// envs.reset(Some(1));
/// envs.sample_actions(&mut actions);
/// let batch = envs.step(&actions)?;
/// assert_eq!(batch.masks.dim(), (64, 6));
/// # Ok::<(), kboo_env::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct VecEnv {
    setup: Setup,
    episodes: Vec<Episode>,
    /// For each slot, the places of the ones in its observation.
    features: Vec<Features>,
    batch: Batch,
}

/// How [`VecEnv::reset_slots`] starts one slot anew.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reset {
    slot: usize,
    seed: Option<u64>,
    start: Option<(Position, Vec<Hole>)>,
}

impl Reset {
    /// A new game from the usual start, which continues the slot's random streams.
    pub fn slot(slot: usize) -> Self {
        Self { slot, seed: None, start: None }
    }

    /// Restarts the slot's random streams from `seed`.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed: Some(seed), ..self }
    }

    /// Starts where `moves` lead from `start`, with the mover there as the caller. That game must not be over.
    pub fn after(self, start: Position, moves: Vec<Hole>) -> Self {
        Self { start: Some((start, moves)), ..self }
    }
}

impl VecEnv {
    /// `slots` games, as if reset with seed 0.
    pub fn new(rules: &Rules, slots: usize) -> Self {
        Self::with_options(rules, slots, EnvOptions::default())
    }

    /// Like [`VecEnv::new`], with options such as random openings or a limit of steps.
    pub fn with_options(rules: &Rules, slots: usize, options: EnvOptions) -> Self {
        let mut envs = Self::of(rules, options, vec![Episode::new(rules); slots]);
        envs.reset(Some(0));
        envs
    }

    /// A batch with a slot for each snapshot, and no opponent until [`VecEnv::set_opponent`] seats it again.
    ///
    /// # Errors
    /// If a snapshot's moves are not legal under these rules.
    pub fn restore(rules: &Rules, options: EnvOptions, snapshots: &[Snapshot]) -> Result<Self, Error> {
        let episodes = snapshots.iter().map(|snapshot| Episode::restore(rules, snapshot));
        let mut envs = Self::of(rules, options, episodes.collect::<Result<_, _>>()?);
        envs.show();
        Ok(envs)
    }

    fn of(rules: &Rules, options: EnvOptions, episodes: Vec<Episode>) -> Self {
        let encoder = Encoder::with_inputs(rules, options.inputs);
        let columns = if options.is_sparse { 0 } else { encoder.size() };
        Self {
            batch: Batch::new(episodes.len(), columns, rules.action_count()),
            features: vec![Features::default(); episodes.len()],
            setup: Setup { encoder, options, opponent: None },
            episodes,
        }
    }

    /// The same batch with an opponent who replies within each step, as if reset with seed 0.
    ///
    /// # Errors
    /// Those of [`VecEnv::try_reset`].
    pub fn against(mut self, opponent: impl Opponent + 'static) -> Result<Self, Error> {
        self.set_opponent(Arc::new(opponent));
        self.try_reset(Some(0))?;
        Ok(self)
    }

    /// Lets another opponent take over in the games under way. In a batch that had none, the caller
    /// keeps the seat of each game's last reset, so a reset should follow.
    pub fn set_opponent(&mut self, opponent: Arc<dyn Opponent>) {
        if self.setup.opponent.replace(opponent).is_none() {
            self.show();
        }
    }

    /// Starts a new game in every slot. Slot `i` gets the seed `seed + i`; `None` continues the streams.
    ///
    /// # Panics
    /// If an opponent fails at its first move. [`VecEnv::try_reset`] gives an error instead.
    pub fn reset(&mut self, seed: Option<u64>) -> &Batch {
        self.try_reset(seed).unwrap_or_else(|error| panic!("{error}"))
    }

    /// The same as [`VecEnv::reset`], for an opponent that may fail.
    ///
    /// # Errors
    /// [`Error::Opponent`] if it does.
    pub fn try_reset(&mut self, seed: Option<u64>) -> Result<&Batch, Error> {
        let reset =
            |slot| Reset { seed: seed.map(|seed| seed.wrapping_add(slot as u64)), ..Reset::slot(slot) };
        self.reset_slots(&(0..self.slots()).map(reset).collect::<Vec<_>>())
    }

    /// Starts new games in some slots, and leaves the others as they are.
    ///
    /// # Errors
    /// If a slot does not exist, a start is illegal or over, or the opponent fails.
    pub fn reset_slots(&mut self, resets: &[Reset]) -> Result<&Batch, Error> {
        let begin = |&Reset { slot, seed, ref start }: &Reset| {
            let mut episode = self.episodes.get(slot).ok_or(Error::NoSuchSlot(slot))?.clone();
            seed.inspect(|&seed| episode.seed(seed));
            if let Some((start, moves)) = start {
                episode.begin_after(*start, moves).map_err(|cause| Error::Slot { slot, cause })?;
            }
            Ok(episode)
        };
        let mut begun = resets.iter().map(begin).collect::<Result<Vec<_>, Error>>()?;
        let usual = begun.iter_mut().zip(resets).filter(|(_, reset)| reset.start.is_none());
        self.setup.reset_all(usual.map(|(episode, _)| episode).collect())?;
        if let Some(at) = begun.iter().position(Episode::has_ended) {
            return Err(Error::Ended { slot: resets[at].slot });
        }
        for (episode, reset) in begun.into_iter().zip(resets) {
            self.episodes[reset.slot] = episode;
        }
        self.batch.clear_step();
        Ok(self.show())
    }

    /// Plays one action in each slot.
    ///
    /// # Errors
    /// If the number of actions is wrong, one is illegal, a slot needs a reset, or the opponent fails.
    pub fn step(&mut self, actions: &[usize]) -> Result<&Batch, Error> {
        self.check(actions)?;
        let before = self.setup.can_fail().then(|| (self.episodes.clone(), self.batch.clone()));
        self.batch.clear_step();
        if let Err(error) =
            if before.is_some() { self.step_together(actions) } else { self.step_each(actions) }
        {
            if let Some(before) = before {
                (self.episodes, self.batch) = before;
            }
            self.show();
            return Err(error);
        }
        Ok(self.show())
    }

    fn check(&self, actions: &[usize]) -> Result<(), Error> {
        if actions.len() != self.slots() {
            return Err(Error::BatchSize { actions: actions.len(), slots: self.slots() });
        }
        for (slot, (episode, &action)) in self.episodes.iter().zip(actions).enumerate() {
            if episode.has_ended() {
                if self.setup.options.autoreset != Autoreset::NextStep {
                    return Err(Error::Ended { slot });
                }
            } else if !self.setup.accepts(episode, action) {
                episode.game.clone().play_action(action).map_err(|cause| Error::Slot { slot, cause })?;
            }
        }
        Ok(())
    }

    fn step_each(&mut self, actions: &[usize]) -> Result<(), Error> {
        let Self { setup, episodes, batch, .. } = self;
        for (slot, (episode, &action)) in episodes.iter_mut().zip(actions).enumerate() {
            if episode.has_ended()
                || setup.step(episode, action).map(|reward| show_end(batch, setup, slot, episode, reward))?
            {
                setup.reset(episode)?;
            }
        }
        Ok(())
    }

    /// The same in stages, so that the opponent is asked about all slots at once.
    fn step_together(&mut self, actions: &[usize]) -> Result<(), Error> {
        let Self { setup, episodes, batch, .. } = self;
        let plays =
            |(episode, &action): (&Episode, &usize)| !episode.has_ended() && !setup.forfeits(episode, action);
        let plays: Vec<bool> = episodes.iter().zip(actions).map(plays).collect();
        let (movers, mut playing) =
            (Vec::from_iter(episodes.iter().map(|episode| episode.game.mover())), Vec::new());
        for (slot, episode) in episodes.iter_mut().enumerate().filter(|&(slot, _)| plays[slot]) {
            episode.play(actions[slot])?;
            playing.push(episode);
        }
        setup.reply_to_all(&mut playing)?;
        let mut ended = Vec::new();
        for (slot, episode) in episodes.iter_mut().enumerate() {
            let reward = match plays[slot] {
                true => Some(setup.conclude(episode, movers[slot])),
                false => (!episode.has_ended()).then(|| setup.step(episode, actions[slot])).transpose()?,
            };
            if reward.is_none_or(|reward| show_end(batch, setup, slot, episode, reward)) {
                ended.push(episode);
            }
        }
        setup.reset_all(ended)
    }

    fn show(&mut self) -> &Batch {
        let Batch { observations, masks, movers, .. } = &mut self.batch;
        let (size, actions) = (observations.ncols(), masks.ncols());
        let observations = observations.as_slice_mut().expect("rows are contiguous");
        let masks = masks.as_slice_mut().expect("rows are contiguous").chunks_exact_mut(actions);
        let movers = movers.as_slice_mut().expect("entries are contiguous");
        let slots = self.episodes.iter().zip(&mut self.features).zip(masks).zip(movers);
        for (slot, (((episode, features), mask), mover)) in slots.enumerate() {
            self.setup.show(episode, features, &mut observations[slot * size..][..size], mask);
            *mover = self.setup.viewer(episode);
        }
        &self.batch
    }

    /// Fills `actions` with a uniformly random legal action for each slot, as far as it reaches.
    /// A slot whose game is over gets 0.
    pub fn sample_actions(&mut self, actions: &mut [usize]) {
        for (episode, action) in self.episodes.iter_mut().zip(actions) {
            *action = episode.game.state().legal().pick(episode.rng.random()).unwrap_or_default();
        }
    }

    /// Changes when new games are started, from the next step on.
    pub fn set_autoreset(&mut self, autoreset: Autoreset) {
        self.setup.options.autoreset = autoreset;
    }

    /// The actions that a slot's mask allows.
    ///
    /// # Panics
    /// If there is no such slot.
    #[inline]
    pub fn legal_actions(&self, slot: usize) -> Actions {
        self.setup.legal(&self.episodes[slot])
    }

    /// Each slot's observation in its sparse form: the places of its ones.
    pub fn features(&self) -> &[Features] {
        &self.features
    }

    /// Each slot's game, with the moves that led to it.
    pub fn episodes(&self) -> &[Episode] {
        &self.episodes
    }

    /// What the last step or reset gave.
    pub fn batch(&self) -> &Batch {
        &self.batch
    }

    /// How many games it plays at once.
    pub fn slots(&self) -> usize {
        self.episodes.len()
    }

    /// The game in each slot.
    pub fn games(&self) -> impl ExactSizeIterator<Item = &Game> {
        self.episodes.iter().map(|episode| &episode.game)
    }

    /// The layout of the observations.
    pub fn encoder(&self) -> &Encoder {
        &self.setup.encoder
    }
}

/// Shows how a slot's step has ended its episode, if it has. Says whether the slot must be reset now.
#[inline(always)]
fn show_end(batch: &mut Batch, setup: &Setup, slot: usize, episode: &Episode, reward: f32) -> bool {
    if !episode.has_ended() {
        return false;
    }
    batch.rewards[slot] = reward;
    batch.terminated[slot] = episode.is_terminated;
    batch.truncated[slot] = episode.is_truncated;
    batch.finished.push(Finished {
        slot,
        state: *episode.game.state(),
        steps: episode.steps,
        viewer: setup.viewer(episode),
        legal: setup.legal(episode),
    });
    setup.options.autoreset == Autoreset::SameStep
}
