//! A run's `config.toml`. The trainer keeps it up to date, but the user may edit it too.
//!
//! It is written only when training starts, and never where that would undo an edit. The settings in
//! force then go to `in-force.toml` beside it.

use std::path::Path;

use kboo_net::run_files::{CONFIG_FILE, IN_FORCE_FILE};
use kboo_run::{Config, unapplied_edits, with_settings};
use kboo_util::files::write_atomically;
use kboo_util::{Result, read_text};

use super::snapshot::Record;

const HEADING: &str = "# Every setting in force. The trainer writes this file.\n";
const MAX_MEGABYTES: u64 = 1;

/// Writes `config.toml` if the folder has none.
pub(super) fn write_if_missing(folder: &Path, record: &Record) -> Result<()> {
    let path = folder.join(CONFIG_FILE);
    if path.exists() { Ok(()) } else { write_new(&path, record) }
}

/// Brings the folder's settings from the `earlier` ones up to the record's. Tells of edits that stay unused.
pub(super) fn update(
    folder: &Path,
    earlier: &Config,
    record: &Record,
    notices: &mut Vec<String>,
) -> Result<()> {
    let [own, spare] = [CONFIG_FILE, IN_FORCE_FILE].map(|name| folder.join(name));
    let in_spare = format!(" The settings in force are in {}.", spare.display());
    let spare_fault = update_file(&spare, earlier, record)?;
    if let Some(fault) = update_file(&own, earlier, record)? {
        if !spare.exists() {
            write_new(&spare, record)?;
        }
        notices.push(fault + if spare_fault.is_none() { &in_spare } else { "" });
    }
    notices.extend(spare_fault);
    Ok(())
}

/// Updates one file, if it exists, or says why it is left as it is.
fn update_file(path: &Path, earlier: &Config, record: &Record) -> Result<Option<String>> {
    if !path.exists() {
        return Ok(None);
    }
    let name = path.display().to_string();
    let left = |why: String| Ok(Some(format!("{name} is left as it is, since {why}.")));
    let read = || -> Result<_> {
        let text = read_text(path, MAX_MEGABYTES)?;
        Ok((unapplied_edits(&text, &name, earlier, &record.config)?, text))
    };
    let text = match read() {
        Ok((keys, text)) if keys.is_empty() => text,
        Ok((keys, _)) => return left(format!("this start does not use its `{}`", keys.join("`, `"))),
        Err(error) => return left(format!("it cannot be used ({error})")),
    };
    let Some(settings) = with_settings(&text, &record.config) else {
        return left("its keys are spelt in another way than the trainer's".to_owned());
    };
    let updated = with_changes(&settings, &record.changes);
    if updated != text {
        write_atomically(path, updated.as_bytes())?;
    }
    Ok(None)
}

fn write_new(path: &Path, record: &Record) -> Result<()> {
    let text = format!("{HEADING}\n{}", record.config.to_toml()?);
    write_atomically(path, with_changes(&text, &record.changes).as_bytes())
}

/// `text` with a comment for each change that it lacks, after the comments that it starts with.
fn with_changes(text: &str, changes: &[String]) -> String {
    let comments = changes.iter().map(|change| format!("# {change}\n"));
    let lacking: String = comments.filter(|comment| !text.contains(comment)).collect();
    let top: usize = text.split_inclusive('\n').take_while(|line| line.starts_with('#')).map(str::len).sum();
    [&text[..top], &lacking, &text[top..]].concat()
}
