//! What a commit says about a run besides its training state, and how that changes from start to start.

use kboo_util::{Error, Result};

use super::names::Span;
use crate::sources::{Digests, Source, sources};
use crate::{Change, Config, Given, LIMIT_KEYS, Resolved, changes, why_idle};

/// The keys that say nothing of a finished run's network.
const OF_THE_MACHINE: [&str; 4] = ["run.threads", "run.device", "run.history_every", "run.thin_after"];

/// A run's settings and their history, and where its games are.
pub struct Manifest {
    /// The settings in force.
    pub config: Config,
    pub(crate) given: Option<Given>,
    /// The settings changed on resuming, each as `From iteration N, key: old -> new`.
    pub(crate) changes: Vec<String>,
    /// The files that hold the games of the replay buffer and those played ahead, in order.
    pub(super) spans: Vec<Span>,
    /// How many iterations have a line in `metrics.jsonl`.
    pub lines: u64,
    /// The digest of each file that it last read, by the key that names it.
    pub(crate) digests: Digests,
}

impl Manifest {
    /// That of a new run.
    pub fn new(Resolved { config, given }: Resolved) -> Self {
        let digest = |source: Source| Some((source.key.to_owned(), source.digest(&config)?));
        let digests = sources(&config).into_iter().filter_map(digest).collect();
        Self { config, given: Some(given), changes: Vec::new(), spans: Vec::new(), lines: 0, digests }
    }

    /// Whether a source of `config` holds what the run read under that key, if both are known.
    pub(crate) fn has_read(&self, source: &Source, config: &Config) -> Option<bool> {
        Some(*self.digests.get(source.key)? == source.digest(config)?)
    }

    /// Goes on with other settings after an `iteration`, and gives a notice of each change that is not routine.
    /// The next iteration's games may be `played` already, and the run may be done with `replay.records`.
    pub fn go_on(
        &mut self,
        Resolved { config, given }: Resolved,
        iteration: u64,
        is_played: bool,
        reads_records: bool,
    ) -> Result<Vec<String>> {
        let mut all: Vec<(&str, String)> = changes(&self.config, &config)?
            .into_iter()
            .map(|change| (change.key, change.to_string()))
            .collect();
        let is_read =
            |source: &Source| !source.is_read_once() && (source.key != "replay.records" || reads_records);
        for source in sources(&config).into_iter().filter(is_read) {
            let (before, now) = (self.digests.remove(source.key), source.digest(&config));
            if before.is_some() && before != now && all.iter().all(|(key, _)| *key != source.key) {
                all.push((source.key, source.change()));
            }
            self.digests.extend(now.map(|digest| (source.key.to_owned(), digest)));
        }
        for (key, change) in &all {
            let is_of_games =
                ["selfplay.", "game.", "replay.records"].iter().any(|keys| key.starts_with(keys));
            self.changes.push(format!(
                "From iteration {}, {change}",
                iteration + 1 + u64::from(is_of_games && is_played)
            ));
        }
        // To train longer, or on another machine, is what resuming is for.
        all.retain(|(key, _)| {
            !LIMIT_KEYS.contains(key) && *key != "run.threads" && !given.follows_limit(key)
        });
        (self.config, self.given) = (config, Some(given));
        Ok(all.into_iter().map(|(_, change)| format!("Changed {change}")).collect())
    }

    /// Refuses settings that will not be trained with, since the run would pass for their result. `config` is
    /// what the `asked` ones resolve to.
    pub fn check_same_result(&self, asked: &Config, config: &Config) -> Result<()> {
        let has_new_limit = self.config.run.limit() != config.run.limit();
        let follows_limit =
            |key: &str| has_new_limit && self.given.as_ref().is_some_and(|given| given.follows_limit(key));
        let matters = |Change { key, .. }: &Change| {
            !OF_THE_MACHINE.contains(key)
                && !follows_limit(key)
                && [&self.config, config].iter().any(|config| why_idle(config, key).is_none())
        };
        let changed: Vec<Change> = changes(&self.config, config)?.into_iter().filter(matters).collect();
        let folder = config.run.dir.display();
        if !changed.is_empty() && changed.iter().all(|change| LIMIT_KEYS.contains(&change.key)) {
            return Err(Error::Input(format!(
                "the run in {folder} has gone beyond `{}`: its limit is `{}`. The network from each earlier limit is in \
                 its `history/`. Choose another `run.dir` for a new run",
                config.run.limit(),
                self.config.run.limit(),
            )));
        }
        // A run's own config says what it read, and asks for nothing.
        let is_own = asked.layers.path.as_deref().and_then(crate::config::run_around).is_some();
        let is_other = |source: &Source| !is_own && self.has_read(source, asked) == Some(false);
        let others = changed.iter().map(Change::to_string);
        let others = others.chain(sources(asked).into_iter().filter(is_other).map(|source| source.change()));
        let others: String = others.map(|change| format!("\n  {change}")).collect();
        if others.is_empty() {
            return Ok(());
        }
        Err(Error::Input(format!(
            "the run in {folder} has reached the limit `{}`, so nothing would be trained with these changes:{others}\n\
             Choose another `run.dir` for a new run, or raise the limit to train this one on",
            config.run.limit()
        )))
    }
}
