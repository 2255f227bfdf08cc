//! The batched environment.

use kboo_rules::{Game, Player, Rules, State};
use ndarray::{Array1, Array2};

use crate::episode::Episode;
use crate::{Encoder, EnvOptions, Error};

/// Many games side by side, written into buffers that are allocated once.
///
/// A game that ends is reset within the same step: the slot then shows the old game's reward and
/// flags with the new game's observation, and [`Batch::finished`] keeps how the old one ended.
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
    encoder: Encoder,
    episodes: Vec<Episode>,
    batch: Batch,
}

/// What all games of a [`VecEnv`] show: a row or an entry for each slot.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Batch {
    /// Each position from its mover's side.
    pub observations: Array2<f32>,
    /// For each action, whether it is legal. Every row has a legal one.
    pub masks: Array2<bool>,
    /// Whose turn it is.
    pub movers: Array1<Player>,
    /// For the player who made the last step: 1 if it won the game, -1 if it lost it, else 0.
    pub rewards: Array1<f32>,
    /// The rules ended the game in the last step.
    pub terminated: Array1<bool>,
    /// The limit of steps cut the game off in the last step.
    pub truncated: Array1<bool>,
    /// The games that the last step ended, in slot order.
    pub finished: Vec<Finished>,
}

/// The end of an episode whose slot has since been reset.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finished {
    /// Which game of the batch it was.
    pub slot: usize,
    /// Its last board and score. [`Encoder::observation`] gives the last observation from it.
    pub state: State,
    /// How many steps it had.
    pub steps: u32,
}

impl VecEnv {
    /// `slots` games, as if reset with seed 0.
    pub fn new(rules: &Rules, slots: usize) -> Self {
        Self::with_options(rules, slots, EnvOptions::default())
    }

    /// Like [`VecEnv::new`], with random openings or a limit of steps.
    pub fn with_options(rules: &Rules, slots: usize, options: EnvOptions) -> Self {
        let encoder = Encoder::new(rules);
        let batch = Batch {
            observations: Array2::zeros((slots, encoder.size())),
            masks: Array2::from_elem((slots, rules.action_count()), false),
            movers: Array1::from_elem(slots, Player::South),
            rewards: Array1::zeros(slots),
            terminated: Array1::from_elem(slots, false),
            truncated: Array1::from_elem(slots, false),
            finished: Vec::with_capacity(slots),
        };
        let mut envs = Self { episodes: vec![Episode::new(encoder.clone(), options); slots], encoder, batch };
        envs.reset(Some(0));
        envs
    }

    /// Starts a new game in every slot. Slot `i` gets the seed `seed + i`; `None` continues the streams.
    pub fn reset(&mut self, seed: Option<u64>) -> &Batch {
        for (episode, slot) in self.episodes.iter_mut().zip(0..) {
            episode.reset(seed.map(|seed| seed.wrapping_add(slot)));
        }
        self.batch.rewards.fill(0.0);
        self.batch.terminated.fill(false);
        self.batch.truncated.fill(false);
        self.batch.finished.clear();
        self.show()
    }

    /// Plays one action in each slot. If any is illegal, that is an error and no slot changes.
    pub fn step(&mut self, actions: &[usize]) -> Result<&Batch, Error> {
        if actions.len() != self.slots() {
            return Err(Error::BatchSize { actions: actions.len(), slots: self.slots() });
        }
        for (slot, (episode, &action)) in self.episodes.iter_mut().zip(actions).enumerate() {
            if !episode.legal().contains(action) {
                episode.step(action).map_err(|cause| Error::Slot { slot, cause })?;
            }
        }
        let batch = &mut self.batch;
        batch.finished.clear();
        for (slot, (episode, &action)) in self.episodes.iter_mut().zip(actions).enumerate() {
            batch.rewards[slot] = episode.step(action)?;
            batch.terminated[slot] = episode.game.is_over();
            batch.truncated[slot] = episode.is_truncated();
            if episode.legal().is_empty() {
                batch.finished.push(Finished { slot, state: *episode.game.state(), steps: episode.steps });
                episode.reset(None);
            }
        }
        Ok(self.show())
    }

    fn show(&mut self) -> &Batch {
        let Batch { observations, masks, movers, .. } = &mut self.batch;
        let (size, actions) = (observations.ncols(), masks.ncols());
        let observations = observations.as_slice_mut().expect("rows are contiguous").chunks_exact_mut(size);
        let masks = masks.as_slice_mut().expect("rows are contiguous").chunks_exact_mut(actions);
        for (((episode, observation), mask), mover) in
            self.episodes.iter_mut().zip(observations).zip(masks).zip(movers)
        {
            episode.show(observation, mask);
            *mover = episode.game.mover();
        }
        &self.batch
    }

    /// Fills `actions` with a uniformly random legal action for each slot, as far as it reaches.
    pub fn sample_actions(&mut self, actions: &mut [usize]) {
        for (episode, action) in self.episodes.iter_mut().zip(actions) {
            *action = episode.sample_action().expect("a slot always holds a live game");
        }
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
        &self.encoder
    }
}
