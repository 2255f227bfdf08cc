//! Opening a run: starting it in a new folder, or resuming the one that is there.

use std::sync::Arc;

use kboo_arena::has_references;
use kboo_run::folder::{Folder, Manifest, MetricsLog, Snapshot};
use kboo_run::{
    Change, Config, Resolved, changes, check_opponent, idle_changes, idle_settings, resolve,
    teacher_checkpoint,
};
use kboo_solve::Tables;
use kboo_util::{Error, MAX_THREADS, Result, with_threads};

use crate::endgames::given_tables;
use crate::gpu::{open_device, software_warning};
use crate::init_from;
use crate::model::SharedModel;
use crate::rating::Rater;
use crate::records::{Cursor, Records};
use crate::state::RunState;
use crate::stored::read_rater;

/// A run whose folder this process holds.
pub(crate) struct Opened {
    pub folder: Folder,
    pub manifest: Manifest,
    pub state: RunState,
    /// The tables of `run.tables`, or those that have been built.
    pub tables: Option<Arc<Tables>>,
    /// The games of `replay.records`, unless the run is done with them.
    pub records: Option<Records>,
    /// What the user should know about the settings and the folder.
    pub notices: Vec<String>,
}

/// Refuses the settings of a new run if they name a file, a device or a player which cannot be used, and writes
/// nothing. Gives the settings that the run would have.
pub fn check_files(asked: &Config) -> Result<Config> {
    let config = resolve(asked, None)?.config;
    supplies(&config, Cursor::default(), &mut Vec::new())?;
    if !Folder::exists(&config.run.dir) {
        first_state(&config, None)?;
    }
    Ok(config)
}

/// The tables and the records that a run needs to go on from `cursor`. Its device, its teacher and its opponent are checked too.
fn supplies(
    config: &Config,
    cursor: Cursor,
    notices: &mut Vec<String>,
) -> Result<(Option<Arc<Tables>>, Option<Records>)> {
    open_device(config.run.device)?;
    teacher_checkpoint(config)?;
    notices.extend(check_opponent(config)?);
    Ok((given_tables(config)?, Records::load(config, cursor, notices)?))
}

fn first_state(config: &Config, own: Option<&SharedModel>) -> Result<RunState> {
    Ok(RunState { rater: first_rater(config, own)?, ..init_from::first_state(config, own)? })
}

/// What a new run knows of ratings: the ladder of `rating.ladder`, if that run has one.
fn first_rater(config: &Config, own: Option<&SharedModel>) -> Result<Rater> {
    let Some(run) = config.rating.ladder.as_ref().filter(|_| !has_references(&config.rules)) else {
        return Ok(Rater::default());
    };
    let (rules, rater) =
        read_rater(run, own).map_err(|error| Error::Input(format!("`rating.ladder`: {error}")))?;
    rules.check_same(&config.rules, format_args!("the run in {}", run.display()))?;
    Ok(rater.shared())
}

/// Starts the run in `run.dir`, or resumes the one that is there. It trains the user's `own` model, if
/// there is one, and else the built-in network.
pub(crate) fn open(asked: &Config, own: Option<&SharedModel>) -> Result<Opened> {
    with_threads(asked.run.threads.clamp(1, MAX_THREADS), || {
        let start = || -> Result<_> {
            let (run, mut notices) = (resolve(asked, None)?, Vec::new());
            let state = first_state(&run.config, own)?;
            let supplies = supplies(&run.config, Cursor::default(), &mut notices)?;
            notices.extend(advice(None, &run, own.is_some())?);
            Ok((Manifest::new(run), state, supplies, notices))
        };
        // A run that cannot start leaves no folder behind.
        let first = (!Folder::exists(&asked.run.dir)).then(start).transpose()?;
        match Folder::open(&asked.run.dir, own)? {
            (folder, Some(stored)) => resume(asked, folder, stored, own.is_some()),
            (folder, None) => {
                let (manifest, state, (tables, records), notices) = first.map_or_else(start, Ok)?;
                Ok(Opened { folder, manifest, state, tables, records, notices })
            }
        }
    })?
}

fn resume(
    asked: &Config,
    mut folder: Folder,
    stored: Snapshot<RunState>,
    has_own_model: bool,
) -> Result<Opened> {
    let Snapshot { mut manifest, mut state } = stored;
    let (run, iteration) = (resolve(asked, Some(&manifest))?, state.metrics.iteration);
    let (config, mut notices) = (&run.config, std::mem::take(&mut folder.notices));
    notices.extend(advice(Some(&manifest.config), &run, has_own_model)?);
    if state.metrics.progress(config) >= 1.0 {
        manifest.check_same_result(asked, config)?;
        notices.extend(folder.foreign_network());
        if folder.lacks_curves() {
            MetricsLog::open(MetricsLog::read(&config.run.dir, iteration)?)?;
        }
        manifest.config = run.config;
        return Ok(Opened { folder, manifest, state, tables: None, records: None, notices });
    }
    if config.replay.records != manifest.config.replay.records {
        state.cursor = Cursor::default();
    }
    if config.learner.optimizer != manifest.config.learner.optimizer {
        state.learner = state.learner.afresh();
    }
    let (tables, records) = supplies(config, state.cursor, &mut notices)?;
    notices.extend(MetricsLog::read(&config.run.dir, iteration)?.notices(manifest.lines, config));
    let reads_records = state.cursor.is_pending(config);
    notices.extend(manifest.go_on(run, iteration, state.ahead.is_some(), reads_records)?);
    Ok(Opened { folder, manifest, state, tables, records, notices })
}

/// What is worth saying about settings that are allowed, but may not do what the user expects. A run that is
/// resumed has been told of its `stored` ones.
fn advice(
    stored: Option<&Config>,
    Resolved { config, given }: &Resolved,
    has_own_model: bool,
) -> Result<Vec<String>> {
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
                .filter(|change| !given.is_open(change.key))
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
