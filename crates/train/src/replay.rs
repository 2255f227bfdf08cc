//! The replay buffer: the newest positions, kept an iteration at a time.

use std::collections::VecDeque;
use std::sync::Arc;

use kboo_run::ReplaySettings;
use rand::{Rng, RngExt};

use crate::selfplay::{Sample, SelfPlayData};

/// The games that were played for one iteration.
#[derive(Debug)]
pub(crate) struct Chunk {
    pub iteration: u64,
    pub data: SelfPlayData,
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
        self.ends.push(self.positions() + chunk.data.len());
        self.chunks.push_back(chunk);
    }

    /// Drops the oldest chunks that the settings leave no room for, once `played` positions have been played.
    pub fn trim(&mut self, settings: &ReplaySettings, played: u64) {
        let (share, total) = ((settings.share * played as f64) as usize, self.positions());
        let mut dropped = 0;
        while let Some(oldest) = self.chunks.front().filter(|_| self.chunks.len() > 1) {
            let kept = total - dropped;
            if kept <= settings.positions && kept - oldest.data.len() < share {
                break;
            }
            dropped += oldest.data.len();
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

    /// Draws the places of positions uniformly. There must be some.
    pub fn draw(&self, count: usize, rng: &mut impl Rng) -> Vec<usize> {
        (0..count).map(|_| rng.random_range(0..self.positions())).collect()
    }

    /// The samples at places that [`Replay::draw`] gave.
    pub fn samples(&self, places: &[usize]) -> Vec<Sample<'_>> {
        let find = |&at: &usize| {
            let chunk = self.ends.partition_point(|&end| end <= at);
            (&self.chunks[chunk].data, self.ends[chunk] - 1 - at)
        };
        // Reading the samples in a short loop of its own lets their waits for memory overlap.
        let found: Vec<_> = places.iter().map(find).collect();
        found.into_iter().map(|(data, at)| data.sample(at)).collect()
    }
}

#[cfg(test)]
mod tests {
    use kboo_run::Config;
    use kboo_search::Rollouts;
    use kboo_util::random::derive;

    use super::*;
    use crate::SelfPlay;

    /// The iterations that are left of four equal ones, under a share and a bound in units of one iteration.
    fn kept(share: f64, bound: f64) -> Vec<u64> {
        let mut config =
            Config::from_toml("game.houses = 3 \n selfplay = { games = 3, simulations = 2 }").unwrap();
        let data = SelfPlay::new(&config).unwrap().play(|| Rollouts::new(&config.rules, 0)).unwrap();
        (config.replay.share, config.replay.positions) = (share, (bound * data.len() as f64) as usize);
        let mut replay = Replay::default();
        for iteration in 1..=4 {
            replay.push(Arc::new(Chunk { iteration, data: data.clone() }));
            replay.trim(&config.replay, iteration * data.len() as u64);
        }
        assert_eq!(replay.positions(), replay.chunks().count() * data.len());
        let places = replay.draw(1000, &mut derive(0, "test", &[]));
        assert_eq!(replay.samples(&places).len(), 1000, "every place has its sample");
        replay.chunks().map(|chunk| chunk.iteration).collect()
    }

    #[test]
    fn trimming_keeps_the_newest_share_within_the_bound() {
        assert_eq!(kept(1.0, 10.0), [1, 2, 3, 4]);
        assert_eq!(kept(0.5, 10.0), [3, 4]);
        assert_eq!(kept(0.6, 10.0), [2, 3, 4], "a share is rounded up to whole iterations");
        assert_eq!(kept(1.0, 2.5), [3, 4], "the bound is never passed");
        assert_eq!(kept(0.0, 0.1), [4], "but the newest iteration always stays");
    }
}
