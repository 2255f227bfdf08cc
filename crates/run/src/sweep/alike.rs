//! Making sure that the runs of a sweep differ only in what is swept, also when it goes on after a stop.

use std::collections::BTreeMap;

use kboo_util::{Error, Result};

use crate::config::defaults::follows;
use crate::folder::StoredRun;
use crate::resolve::check_same_rules;
use crate::sources::{Source, sources};
use crate::{Config, changes, resolve};

/// How a run will have been trained once the sweep is done.
struct Course {
    /// The settings that it ends with.
    config: Config,
    /// The changes made on the way, each as `key: old -> new`.
    changes: Vec<String>,
}

/// Whether a setting can change the network that a run with `config` ends with. Of `run.init_from`, only the contents can.
fn matters(key: &str, config: &Config) -> bool {
    match key {
        "run.history_every" | "run.thin_after" | "rating.ladder" | "run.init_from" => false,
        "run.minutes" | "run.threads" | "run.device" | "rating.share" | "rating.simulations" => {
            config.run.is_timed()
        }
        _ => true,
    }
}

fn key_of(change: &str) -> &str {
    change.split_once(':').map_or(change, |(key, _)| key)
}

/// Refuses to train and rank `configs` if their runs would differ in more than the `swept` keys and the seed.
/// A change is allowed only if every run gets it at the same point, as when a finished sweep's limit is raised.
pub fn check_alike(configs: &[Config], swept: &[String]) -> Result<()> {
    // For each key at fault, an example.
    let mut faults = BTreeMap::new();
    let courses = configs.iter().map(|config| course(config, &mut faults)).collect::<Result<Vec<_>>>()?;
    let is_seed_of =
        |one: &Course, other: &Course| one.config.run.dir.parent() == other.config.run.dir.parent();
    for (at, other) in courses.iter().enumerate().skip(1) {
        // The seeds of one setting must also agree in what follows the swept keys.
        let first = courses[..at].iter().find(|earlier| is_seed_of(earlier, other)).unwrap_or(&courses[0]);
        let folders = [first, other].map(|course| course.config.run.dir.display());
        for change in changes(&first.config, &other.config)? {
            if change.key != "run.seed"
                && !swept.iter().any(|key| key == change.key)
                && (is_seed_of(first, other) || !swept.iter().any(|leader| follows(change.key, leader)))
                && matters(change.key, &first.config)
            {
                let example =
                    format!("is {} in {} and {} in {}", change.old, folders[0], change.new, folders[1]);
                faults.entry(change.key.to_owned()).or_insert(example);
            }
        }
        for (one, another) in [(first, other), (other, first)] {
            // `check_same_files` compares first networks, but only between runs that have one.
            let is_unlike = one.config.run.init_from.is_some() && another.config.run.init_from.is_none();
            if is_unlike && !swept.iter().any(|key| key == "run.init_from") {
                let [with, without] = [one, another].map(|course| course.config.run.dir.display());
                faults
                    .entry("run.init_from".to_owned())
                    .or_insert(format!("is set in {with} and unset in {without}"));
            }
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

/// Refuses a sweep whose runs have read, or would read, different contents for a key that is not `swept`, or for
/// one value of a key that is.
pub fn check_same_files(configs: &[Config], swept: &[String]) -> Result<()> {
    let (mut first, mut present) = (BTreeMap::new(), BTreeMap::new());
    for config in configs {
        let stored = StoredRun::read(&config.run.dir);
        let config = &resolve(config, stored.as_ref().map(|stored| &stored.manifest))?.config;
        let goes_on = stored.as_ref().is_none_or(|stored| stored.metrics.progress(config) < 1.0);
        for source in sources(config) {
            let reads_it = goes_on && (stored.is_none() || !source.is_read_once());
            let now = reads_it
                .then(|| present.entry(source.clone()).or_insert_with(|| source.digest(config)).clone());
            let then = stored.as_ref().map(|stored| stored.manifest.digests.get(source.key).cloned());
            // A run that kept no digest of its first network had no warm-up either, so it is like no new one.
            let then = then.and_then(|then| then.or(source.is_read_once().then(String::new)));
            let Source { key, name } = source;
            let group = (key, swept.iter().any(|swept| swept == key).then(|| name.clone()));
            let folder = config.run.dir.clone();
            for (digest, reader) in [(then, Some(folder)), (now.flatten(), None)] {
                let Some(digest) = digest else { continue };
                let (known, other) = first.entry(group.clone()).or_insert((digest.clone(), reader.clone()));
                if *known == digest {
                    continue;
                }
                let earlier = other.as_ref().or(reader.as_ref()).unwrap_or(&config.run.dir).display();
                return Err(Error::Input(if known.is_empty() || digest.is_empty() {
                    format!(
                        "--sweep: {earlier} began from `{key}` under an earlier release, which had no warm-up, so no \
                         new run can be ranked with it. Choose another `run.dir`"
                    )
                } else {
                    format!(
                        "--sweep: `{key}` is {name}, but what that holds differs from what {earlier} read, so the runs \
                         cannot be ranked. Name a file with the earlier contents, as a run's `history/` has them, or \
                         choose another `run.dir`"
                    )
                }));
            }
        }
    }
    Ok(())
}

/// What will come of the run that `asked` names. Adds to `faults` the changes that it cannot take.
fn course(asked: &Config, faults: &mut BTreeMap<String, String>) -> Result<Course> {
    let Some(StoredRun { mut manifest, metrics }) = StoredRun::read(&asked.run.dir) else {
        return Ok(Course { config: resolve(asked, None)?.config, changes: Vec::new() });
    };
    check_same_rules(&manifest.config, asked)?;
    let mut asked = asked.clone();
    asked.rating.ladder.clone_from(&manifest.config.rating.ladder);
    let asked = &resolve(&asked, Some(&manifest))?.config;
    manifest.config.run.dir.clone_from(&asked.run.dir);
    let goes_on = metrics.progress(asked) < 1.0;
    let is_extended = goes_on && metrics.progress(&manifest.config) >= 1.0;
    let recorded = manifest.changes.iter().filter_map(|line| Some(line.split_once(", ")?.1.to_owned()));
    let mut all: Vec<String> = recorded.filter(|change| matters(key_of(change), asked)).collect();
    for change in changes(&manifest.config, asked)? {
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
    Ok(Course { config: if goes_on { asked.clone() } else { manifest.config }, changes: all })
}
