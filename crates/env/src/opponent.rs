//! The other seat, when the caller plays only one.

use crate::Episode;

/// Replies to the caller's moves within each step.
///
/// It keeps no game of its own, so one opponent serves all slots of a batch and all clones of an
/// environment. A closure from an [`Episode`] and a seed to an action is an opponent.
pub trait Opponent: Send + Sync {
    /// The mover's action in a live episode. For repeatable games, all randomness should come from `seed`.
    ///
    /// # Errors
    /// The text becomes an [`Error::Opponent`](crate::Error::Opponent), and the step or reset is undone.
    fn choose(&self, episode: &Episode, seed: u64) -> Result<usize, String>;

    /// An action for each of several episodes, each with its seed. A batch asks this once for all slots that wait for
    /// a reply, so an opponent with a batched network can answer them together.
    ///
    /// # Errors
    /// Those of [`Opponent::choose`].
    fn choose_all(&self, episodes: &[(&Episode, u64)]) -> Result<Vec<usize>, String> {
        episodes.iter().map(|&(episode, seed)| self.choose(episode, seed)).collect()
    }

    /// Whether it can fail or choose an illegal action. Saying no spares each step the copy that undoing it needs,
    /// and has it asked for one slot at a time.
    fn can_fail(&self) -> bool {
        true
    }
}

impl<F: Fn(&Episode, u64) -> usize + Send + Sync> Opponent for F {
    fn choose(&self, episode: &Episode, seed: u64) -> Result<usize, String> {
        Ok(self(episode, seed))
    }
}

/// Plays a uniformly random legal action.
#[derive(Clone, Copy, Debug, Default)]
pub struct RandomOpponent;

impl Opponent for RandomOpponent {
    fn choose(&self, episode: &Episode, seed: u64) -> Result<usize, String> {
        Ok(episode.game().state().legal().pick((seed >> 32) as u32).unwrap_or_default())
    }

    fn can_fail(&self) -> bool {
        false
    }
}
