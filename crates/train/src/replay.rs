//! The replay buffer: the newest positions, kept an iteration at a time.

use std::collections::VecDeque;
use std::sync::Arc;

use kboo_rules::{Game, Player, Rules, State};
use rand::{Rng, RngExt};

use crate::config::ReplaySettings;
use crate::played::PlayedGame;

/// The games played for one iteration, replayed into positions.
#[derive(Debug)]
pub(crate) struct Chunk {
    pub iteration: u64,
    pub games: Vec<PlayedGame>,
    /// Each game's winner.
    pub winners: Vec<Option<Player>>,
    positions: Vec<Located>,
}

/// A state, with its game and its number among that game's targets.
#[derive(Debug)]
struct Located {
    state: State,
    game: u32,
    target: u32,
}

/// A position and what to learn from it.
#[derive(Clone, Copy)]
pub(crate) struct Sample<'a> {
    pub state: &'a State,
    /// In proportion to each action's share.
    pub policy: &'a [u8],
    pub value: f32,
}

impl Chunk {
    /// Replays the games, and says what is wrong if they are not whole games of these rules.
    pub fn new(rules: &Rules, iteration: u64, games: Vec<PlayedGame>) -> Result<Self, String> {
        let mut positions = Vec::with_capacity(games.iter().map(|game| game.values.len()).sum());
        let (mut replayed, mut winners) = (Game::new(rules), Vec::new());
        for (played, game) in games.iter().zip(0..) {
            let targets = played.values.len();
            if targets > played.actions.len() || played.policies.len() != targets * rules.action_count() {
                return Err("a game's targets do not fit its moves".to_owned());
            }
            replayed.restart(rules.start());
            for (at, &action) in played.actions.iter().enumerate() {
                if let Some(target) = (at + targets).checked_sub(played.actions.len()) {
                    positions.push(Located { state: *replayed.state(), game, target: target as u32 });
                }
                replayed.play_action(action.into()).map_err(|error| error.to_string())?;
            }
            winners.push(replayed.score().ok_or("a game is unfinished")?.winner());
        }
        if positions.is_empty() {
            return Err("the games have no move to learn from".to_owned());
        }
        Ok(Self { iteration, games, winners, positions })
    }

    /// How many positions it has to learn from.
    pub fn positions(&self) -> usize {
        self.positions.len()
    }

    fn sample(&self, at: usize) -> Sample<'_> {
        let Located { state, game, target } = &self.positions[at];
        let (game, target) = (&self.games[*game as usize], *target as usize);
        let actions = game.policies.len() / game.values.len();
        Sample { state, policy: &game.policies[target * actions..][..actions], value: game.values[target] }
    }
}

/// The chunks of consecutive iterations, oldest first. Clones share them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Replay {
    chunks: VecDeque<Arc<Chunk>>,
    /// For each chunk, the positions in it and in all before it.
    ends: Vec<usize>,
}

impl Replay {
    pub fn push(&mut self, chunk: Arc<Chunk>) {
        self.ends.push(self.positions() + chunk.positions());
        self.chunks.push_back(chunk);
    }

    /// Drops the oldest chunks that the settings leave no room for, when `played` positions have been.
    pub fn trim(&mut self, settings: &ReplaySettings, played: u64) {
        let (share, total) = ((settings.share * played as f64) as usize, self.positions());
        let mut dropped = 0;
        while let Some(oldest) = self.chunks.front().filter(|_| self.chunks.len() > 1) {
            let kept = total - dropped;
            if kept <= settings.positions && kept - oldest.positions() < share {
                break;
            }
            dropped += oldest.positions();
            self.chunks.pop_front();
        }
        self.ends.drain(..self.ends.len() - self.chunks.len());
        self.ends.iter_mut().for_each(|end| *end -= dropped);
    }

    pub fn positions(&self) -> usize {
        self.ends.last().copied().unwrap_or_default()
    }

    pub fn chunks(&self) -> impl Iterator<Item = &Arc<Chunk>> {
        self.chunks.iter()
    }

    /// Draws positions uniformly. There must be some.
    pub fn draw(&self, count: usize, rng: &mut impl Rng) -> Vec<Sample<'_>> {
        let sample = |_| {
            let at = rng.random_range(0..self.positions());
            let chunk = self.ends.partition_point(|&end| end <= at);
            self.chunks[chunk].sample(self.ends[chunk] - 1 - at)
        };
        (0..count).map(sample).collect()
    }
}
