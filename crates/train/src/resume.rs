//! Opening a run: starting it in a new folder, or resuming the one that is there.

use std::sync::Arc;

use kboo_arena::has_references;
use kboo_run::{Change, Config, LIMIT_KEYS, changes, fit_to_cores, idle_changes, idle_settings, why_idle};
use kboo_solve::Tables;
use kboo_util::{Error, Result, with_threads};

use crate::endgames::given_tables;
use crate::folder::{Folder, Journal, Lock, Record, Snapshot, read_rater};
use crate::init_from;
use crate::kept_settings::keep_settings;
use crate::learner::{open_device, software_warning};
use crate::model::SharedModel;
use crate::opponent::check_opponent;
use crate::rating::Rater;
use crate::records::{Cursor, Records};
use crate::sources::{Source, sources};
use crate::state::RunState;

/// A run whose folder this process holds.
pub(crate) struct Opened {
    pub folder: Folder,
    pub record: Record,
    pub state: RunState,
    /// The tables of `run.tables`, or those that have been built.
    pub tables: Option<Arc<Tables>>,
    /// The games of `replay.records`, unless the run is done with them.
    pub records: Option<Records>,
    /// What the user should know about the settings and the folder.
    pub notices: Vec<String>,
}

/// Refuses settings that name a file, a device or a player which cannot be used, and writes nothing.
/// `[network]` becomes what a new run would have.
pub fn check_files(config: &mut Config) -> Result<()> {
    supplies(config, Cursor::default(), &mut Vec::new())?;
    if !Folder::exists(&config.run.dir) {
        first_state(config, None)?;
    }
    Ok(())
}

/// Refuses a run that another trainer holds, and writes nothing.
pub fn check_free(config: &Config) -> Result<()> {
    Lock::check_free(&config.run.dir)
}

/// The tables and the records that a run needs to go on from `cursor`. Its device and its opponent are checked too.
fn supplies(
    config: &Config,
    cursor: Cursor,
    notices: &mut Vec<String>,
) -> Result<(Option<Arc<Tables>>, Option<Records>)> {
    open_device(config.run.device)?;
    notices.extend(check_opponent(config)?);
    Ok((given_tables(config)?, Records::load(config, cursor, notices)?))
}

fn first_state(config: &mut Config, own: Option<&SharedModel>) -> Result<RunState> {
    Ok(RunState { rater: first_rater(config, own)?, ..init_from::first_state(config, own)? })
}

/// What a new run knows of ratings: nothing, or the ladder that `rating.ladder` names.
fn first_rater(config: &Config, own: Option<&SharedModel>) -> Result<Rater> {
    let Some(run) = config.rating.ladder.as_ref().filter(|_| !has_references(&config.rules)) else {
        return Ok(Rater::default());
    };
    let (rules, rater) =
        read_rater(run, own).map_err(|error| Error::Input(format!("`rating.ladder`: {error}")))?;
    rules.check_same(&config.rules, format_args!("the ladder of {}", run.display()))?;
    Ok(rater.shared())
}

/// Starts the run in `run.dir`, or resumes the one that is there. It trains the user's `own` model, if
/// there is one, and else the built-in network.
pub(crate) fn open(config: Config, own: Option<&SharedModel>) -> Result<Opened> {
    config.check()?;
    with_threads(config.run.threads, || open_checked(config, own))?
}

fn open_checked(mut config: Config, own: Option<&SharedModel>) -> Result<Opened> {
    let mut notices = Vec::new();
    let start = |config: &mut Config, notices: &mut Vec<String>| -> Result<_> {
        fit_to_cores(config, None)?;
        // The first network settles `network.inputs`, by which the records are encoded.
        let state = first_state(config, own)?;
        Ok((supplies(config, Cursor::default(), notices)?, state))
    };
    // A run that cannot start leaves no folder behind.
    let first = (!Folder::exists(&config.run.dir)).then(|| start(&mut config, &mut notices)).transpose()?;
    let (mut folder, stored) = Folder::open(&config.run.dir, own)?;
    let Some(Snapshot { mut record, mut state }) = stored else {
        let ((tables, records), state) = first.map_or_else(|| start(&mut config, &mut notices), Ok)?;
        notices.extend(advice(None, &config, own.is_some())?);
        let digest = |source: Source| Some((source.key.to_owned(), source.digest(&config)?));
        let digests = sources(&config).into_iter().filter_map(digest).collect();
        let record = Record { config, changes: Vec::new(), spans: Vec::new(), lines: 0, digests };
        return Ok(Opened { folder, record, state, tables, records, notices });
    };
    notices.append(&mut folder.notices);
    keep_settings(&record.config, &mut config, &mut notices)?;
    notices.extend(advice(Some(&record.config), &config, own.is_some())?);
    let goes_on = state.metrics.progress(&config) < 1.0;
    let (mut tables, mut records) = (None, None);
    if goes_on {
        if config.replay.records != record.config.replay.records {
            state.cursor = Cursor::default();
        }
        if config.learner.optimizer != record.config.learner.optimizer {
            state.learner = state.learner.afresh();
        }
        (tables, records) = supplies(&config, state.cursor, &mut notices)?;
        note_changes(&mut record, &state, &config, &mut notices)?;
    } else {
        check_same_result(&record.config, &config)?;
        notices.extend(folder.foreign_network());
        if folder.lacks_curves() {
            Journal::open(Journal::read(&config.run.dir, state.metrics.iteration)?)?;
        }
    }
    record.config = config;
    Ok(Opened { folder, record, state, tables, records, notices })
}

/// Refuses settings that will not be trained with, if the run in their folder would pass for their result.
fn check_same_result(stored: &Config, asked: &Config) -> Result<()> {
    let matters = |Change { key, .. }: &Change| {
        !["run.threads", "run.device", "run.history_every", "run.thin_after"].contains(key)
            && [stored, asked].iter().any(|config| why_idle(config, key).is_none())
    };
    let others: String =
        changes(stored, asked)?.into_iter().filter(matters).map(|change| format!("\n  {change}")).collect();
    if others.is_empty() {
        return Ok(());
    }
    Err(Error::Input(format!(
        "the run in {} has reached the limit `{}`, so nothing would be trained with these other settings:{others}\n\
         Choose another `run.dir` for a new run, or raise the limit to train this one on",
        asked.run.dir.display(),
        asked.run.limit()
    )))
}

/// What is worth saying about settings that are allowed, but may not do what the user expects. A run that is
/// resumed has been told of its `stored` ones.
fn advice(stored: Option<&Config>, config: &Config, has_own_model: bool) -> Result<Vec<String>> {
    let mut advice = stored.map_or_else(|| idle_settings(config), |stored| idle_changes(stored, config))?;
    advice.extend(software_warning(config.run.device));
    if has_own_model {
        // Only the model knows whether it has a margin head.
        advice.retain(|sentence| !sentence.starts_with("`learner.margin_weight`"));
        let idle = |change: Change| {
            format!("`{}` has no effect, since the run trains a model of your own.", change.key)
        };
        advice.extend(
            changes(&Config::default(), config)?
                .into_iter()
                .filter(|change| change.key.starts_with("network.") && change.key != "network.inputs")
                .map(idle),
        );
    }
    if config.rating.ladder.is_some() && has_references(&config.rules) {
        advice.push(format!("`rating.ladder` has no effect, since {} has reference players.", config.rules));
    }
    if config.learner.value_weight == 0.0 {
        advice.push("With `learner.value_weight = 0` the network learns no values.".to_owned());
    }
    if config.selfplay.gumbel && config.selfplay.gumbel_scale == 0.0 {
        advice.push(
            "With `selfplay.gumbel_scale = 0` the search's values do not improve the policy.".to_owned(),
        );
    }
    if config.learner.learning_rate == 0.0 {
        advice.push("With `learner.learning_rate = 0` the network learns nothing.".to_owned());
    }
    Ok(advice)
}

/// Tells, and records, how a run that goes on with `config` differs from the one that was stored.
fn note_changes(
    record: &mut Record,
    state: &RunState,
    config: &Config,
    notices: &mut Vec<String>,
) -> Result<()> {
    let (iteration, lines) = (state.metrics.iteration, record.lines);
    let found = Journal::read(&config.run.dir, iteration)?.lines;
    let last_rated = found.values().rfind(|line| line.elo.is_some());
    if last_rated.is_some_and(|line| line.elo_scale.is_none()) && config.rating.share > 0.0 {
        notices.push(
            "An earlier version rated this run on a scale of its own. The Elo curve goes on on another, and may jump."
                .to_owned(),
        );
    }
    if let missing @ 1.. = lines.saturating_sub(found.len() as u64) {
        notices.push(format!(
            "metrics.jsonl has lost {missing} of its {lines} lines; the curves will lack them."
        ));
    }
    let mut all: Vec<(&str, String)> =
        changes(&record.config, config)?.into_iter().map(|change| (change.key, change.to_string())).collect();
    let is_read = |source: &Source| {
        !source.is_read_once() && (source.key != "replay.records" || state.cursor.is_pending(config))
    };
    for source in sources(config).into_iter().filter(is_read) {
        let (before, now) = (record.digests.remove(source.key), source.digest(config));
        if before.is_some() && before != now && all.iter().all(|(key, _)| *key != source.key) {
            all.push((source.key, format!("{}: {} has other contents than before", source.key, source.name)));
        }
        record.digests.extend(now.map(|digest| (source.key.to_owned(), digest)));
    }
    for (key, change) in all {
        // To train longer, or on another machine, is what resuming is for.
        if !LIMIT_KEYS.contains(&key) && key != "run.threads" {
            notices.push(format!("Changed {change}"));
        }
        let is_of_games = ["selfplay.", "game.", "replay.records"].iter().any(|keys| key.starts_with(keys));
        let is_played = is_of_games && state.ahead.is_some();
        record.changes.push(format!("From iteration {}, {change}", iteration + 1 + u64::from(is_played)));
    }
    Ok(())
}
