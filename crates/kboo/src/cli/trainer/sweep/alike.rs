//! Making sure that the runs of a sweep differ only in what is swept, also when it goes on after a stop.

use std::collections::BTreeMap;

use kboo_run::{Config, changes, fit_to_cores};
use kboo_train::{Source, StoredRun, keep_recipe, sources};
use kboo_util::{Error, Result};

/// How a run will have been trained once the sweep is done.
struct Recipe {
    /// The settings that it ends with.
    config: Config,
    /// The changes made on the way, each as `key: old -> new`.
    changes: Vec<String>,
}

/// Whether a setting can change the network that a run with `config` ends with.
fn matters(key: &str, config: &Config) -> bool {
    match key {
        "run.history_every" | "run.thin_after" | "rating.ladder" => false,
        "run.minutes" | "run.threads" | "run.device" | "rating.share" | "rating.simulations" => {
            config.run.is_timed()
        }
        _ => true,
    }
}

/// Whether a setting that is left open follows one of the `swept` ones.
fn follows(key: &str, swept: &[String]) -> bool {
    let leaders: &[&str] = match key {
        "run.cores" | "selfplay.games" | "learner.batch" => &["run.cores", "run.threads", "run.recipe"],
        "learner.learning_rate" => &["run.cores", "run.threads", "run.recipe", "learner.batch"],
        _ => &["run.recipe"],
    };
    swept.iter().any(|swept| leaders.contains(&swept.as_str()))
}

fn key_of(change: &str) -> &str {
    change.split_once(':').map_or(change, |(key, _)| key)
}

/// Refuses to train and rank `configs` if their runs would differ in more than the `swept` keys and the seed.
/// A change is allowed only if every run gets it at the same point, as when a finished sweep's limit is raised.
pub fn check_alike(configs: &[Config], swept: &[String]) -> Result<()> {
    // For each key at fault, an example.
    let mut faults = BTreeMap::new();
    let recipes = configs.iter().map(|config| recipe(config, &mut faults)).collect::<Result<Vec<_>>>()?;
    let first = &recipes[0];
    for other in &recipes[1..] {
        let folders = [first, other].map(|recipe| recipe.config.run.dir.display());
        for change in changes(&first.config, &other.config)? {
            if change.key != "run.seed"
                && !swept.iter().any(|key| key == change.key)
                && !follows(change.key, swept)
                && matters(change.key, &first.config)
            {
                let example =
                    format!("is {} in {} and {} in {}", change.old, folders[0], change.new, folders[1]);
                faults.entry(change.key.to_owned()).or_insert(example);
            }
        }
        for (one, another) in [(first, other), (other, first)] {
            for change in one.changes.iter().filter(|change| !another.changes.contains(change)) {
                let example = format!(
                    "was changed when {} was resumed, which would not be so for every run",
                    one.config.run.dir.display()
                );
                faults.entry(key_of(change).to_owned()).or_insert(example);
            }
        }
    }
    if faults.is_empty() {
        return Ok(());
    }
    let faults: String = faults.iter().map(|(key, example)| format!("\n  `{key}` {example}")).collect();
    Err(Error::Input(format!(
        "--sweep: its runs would not be alike apart from what is swept, so they cannot be ranked:{faults}\n\
         Go on with the settings that the sweep began with, or choose another `run.dir`"
    )))
}

/// Refuses a sweep whose runs have read, or would read, different contents under one name.
pub fn check_same_files(configs: &[Config]) -> Result<()> {
    let (mut first, mut present) = (BTreeMap::new(), BTreeMap::new());
    for config in configs {
        let stored = StoredRun::read(&config.run.dir);
        let goes_on = stored.as_ref().is_none_or(|stored| stored.metrics.progress(config) < 1.0);
        for source in sources(config) {
            let reads_it = goes_on && (stored.is_none() || !source.is_read_once());
            let now = reads_it
                .then(|| present.entry(source.clone()).or_insert_with(|| source.digest(config)).clone());
            let then = stored.as_ref().and_then(|stored| stored.digests.get(source.key).cloned());
            for digest in then.into_iter().chain(now.flatten()) {
                let (known, folder) =
                    first.entry(source.clone()).or_insert((digest.clone(), &config.run.dir));
                if *known != digest {
                    let Source { key, name } = source;
                    return Err(Error::Input(format!(
                        "--sweep: `{key}` is {name} in every run, but what that holds differs between {} and {}, so they \
                         cannot be ranked. Put back what the sweep began with, or choose another `run.dir`",
                        folder.display(),
                        config.run.dir.display()
                    )));
                }
            }
        }
    }
    Ok(())
}

/// What will come of the run that `asked` names. Adds to `faults` the changes that it cannot take.
fn recipe(asked: &Config, faults: &mut BTreeMap<String, String>) -> Result<Recipe> {
    let asked = &mut asked.clone();
    let Some(mut stored) = StoredRun::read(&asked.run.dir) else {
        fit_to_cores(asked, None)?;
        return Ok(Recipe { config: asked.clone(), changes: Vec::new() });
    };
    keep_recipe(&stored.config, asked)?;
    stored.config.run.dir.clone_from(&asked.run.dir);
    let goes_on = stored.metrics.progress(asked) < 1.0;
    let is_extended = goes_on && stored.metrics.progress(&stored.config) >= 1.0;
    let recorded = stored.changes.iter().filter_map(|line| Some(line.split_once(", ")?.1.to_owned()));
    let mut all: Vec<String> = recorded.filter(|change| matters(key_of(change), asked)).collect();
    for change in changes(&stored.config, asked)? {
        // A finished sweep may be ranked again on another machine.
        let is_machine = !goes_on && ["run.threads", "run.device"].contains(&change.key);
        if is_machine || !matters(change.key, asked) {
            continue;
        } else if is_extended {
            all.push(change.to_string());
        } else {
            let example = format!(
                "was {} when {} trained, and is now {}",
                change.old,
                asked.run.dir.display(),
                change.new
            );
            faults.entry(change.key.to_owned()).or_insert(example);
        }
    }
    Ok(Recipe { config: if goes_on { asked.clone() } else { stored.config }, changes: all })
}
