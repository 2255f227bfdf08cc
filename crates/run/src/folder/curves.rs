//! The TensorBoard event files, one for each start of a run.
//!
//! A start must take back the points that a killed one wrote after its last commit, for three kinds of reader:
//! - One that opens the files later must find each point once, so the old files are cut short.
//! - An open TensorBoard with `--load_fast=false` loses the run if its file is deleted, so none is. It
//!   forgets points at a `SessionLog.START`, though not at the first that it sees, so that is written twice.
//! - The fast loader forgets a curve's later points when an earlier step comes again. So the new file
//!   repeats all from the last point of the sparsest curve, which is the rating.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use kboo_util::{Error, Result};
use protobuf::Message;
use tensorboard_proto::event::{Event, SessionLog_SessionStatus};

use crate::Metrics;

pub(super) const FOLDER: &str = "tensorboard";
const PREFIX: &str = "events.out.tfevents.";
/// A record is its length in eight bytes, a checksum of four, its event, and another checksum.
const BEFORE_EVENT: usize = 12;
const AFTER_EVENT: usize = 4;
/// The format turns each checksum and adds this.
const CHECKSUM_MASK: u32 = 0xa282_ead8;
const LONGEST_EVENT: u64 = 1 << 16;

pub(super) struct Curves {
    path: PathBuf,
    file: File,
}

fn file_name(time: Duration) -> String {
    format!("{PREFIX}{:010}.kboo.{:09}", time.as_secs(), time.subsec_nanos())
}

/// The event files that the trainer wrote, oldest first, with the times in their names.
pub(super) fn event_files(folder: &Path) -> Vec<(Duration, PathBuf)> {
    let time = |name: &str| {
        let (seconds, nanoseconds) = name.strip_prefix(PREFIX)?.split_once(".kboo.")?;
        let time = Duration::new(seconds.parse::<u32>().ok()?.into(), nanoseconds.parse().ok()?);
        (file_name(time) == name).then_some(time)
    };
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut files: Vec<_> =
        entries.filter_map(|entry| Some((time(entry.file_name().to_str()?)?, entry.path()))).collect();
    files.sort();
    files
}

/// Where the points of each step begin in an event file, and where its last whole record ends.
fn index(path: &Path) -> io::Result<(Vec<(u64, u64)>, u64)> {
    let mut file = BufReader::new(File::open(path)?);
    let mut next = || {
        let mut head = [0; BEFORE_EVENT];
        file.read_exact(&mut head).ok()?;
        let length = Some(u64::from_le_bytes(*head.first_chunk()?))
            .filter(|&length| length <= LONGEST_EVENT)? as usize;
        let mut body = vec![0; length + AFTER_EVENT];
        file.read_exact(&mut body).ok()?;
        Some((Event::parse_from_bytes(&body[..length]).ok()?, (BEFORE_EVENT + body.len()) as u64))
    };
    let (mut steps, mut end) = (Vec::<(u64, u64)>::new(), 0);
    while let Some((event, length)) = next() {
        if event.has_summary() && steps.last().is_none_or(|&(step, _)| step != event.step as u64) {
            steps.push((event.step as u64, end));
        }
        end += length;
    }
    Ok((steps, end))
}

/// Cuts the event files off before the first step that has to be drawn again, and gives that step.
fn take_back(files: &[(Duration, PathBuf)], lines: &BTreeMap<u64, Metrics>, committed: u64) -> Result<u64> {
    let indexes = files
        .iter()
        .map(|(_, file)| index(file).map_err(Error::writing(file)))
        .collect::<Result<Vec<_>>>()?;
    let drawn: BTreeSet<u64> = indexes.iter().flat_map(|(steps, _)| steps).map(|&(step, _)| step).collect();
    let last_rated = lines.values().rfind(|line| line.elo.is_some()).map(|line| line.iteration);
    let last = lines.keys().next_back();
    // The last step of the files may lack some of its points.
    let is_due = |step: &&u64| {
        !drawn.contains(step) || [drawn.last(), last_rated.as_ref(), last].contains(&Some(step))
    };
    let from = lines.keys().find(is_due).copied().unwrap_or(committed + 1);
    for ((_, path), (steps, end)) in files.iter().zip(indexes) {
        let length = steps.iter().find(|&&(step, _)| step >= from).map_or(end, |&(_, start)| start);
        let cut = || match fs::metadata(path)?.len() > length {
            true => File::options().write(true).open(path)?.set_len(length),
            false => Ok(()),
        };
        cut().map_err(Error::writing(path))?;
    }
    Ok(from)
}

impl Curves {
    /// Begins a new file, after which the run's curves show these lines and nothing after the iteration
    /// `committed`. Earlier points whose lines have been lost stay.
    pub fn resume(run: &Path, lines: &BTreeMap<u64, Metrics>, committed: u64) -> Result<Self> {
        let folder = run.join(FOLDER);
        if !folder.is_dir() {
            fs::create_dir(&folder).map_err(Error::writing(&folder))?;
        }
        let earlier = event_files(&folder);
        let from = take_back(&earlier, lines, committed)?;
        // An open TensorBoard moves on only to a name that sorts later, whatever this machine's clock says.
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        let time = earlier.last().map_or(now, |&(last, _)| now.max(last + Duration::from_nanos(1)));
        let path = folder.join(file_name(time));
        let mut curves = Self { file: File::create_new(&path).map_err(Error::writing(&path))?, path };
        let mut version = Event::new();
        version.set_wall_time(lines.values().next().map_or(now.as_secs_f64(), |line| line.wall_time));
        let mut restart = version.clone();
        version.set_file_version("brain.Event:2".to_owned());
        restart.set_step(from as i64);
        restart.mut_session_log().set_status(SessionLog_SessionStatus::START);
        curves.write([version, restart.clone(), restart])?;
        lines.range(from..).try_for_each(|(_, line)| curves.append(line))?;
        Ok(curves)
    }

    pub fn append(&mut self, metrics: &Metrics) -> Result<()> {
        self.write(metrics.curves().map(|(tag, value)| {
            let mut event = Event::new();
            event.set_wall_time(metrics.wall_time);
            event.set_step(metrics.iteration as i64);
            let point = event.mut_summary().mut_value().push_default();
            point.set_tag(tag);
            point.set_simple_value(value as f32);
            event
        }))
    }

    fn write(&mut self, events: impl IntoIterator<Item = Event>) -> Result<()> {
        let mut bytes = Vec::new();
        for event in events {
            let event = event.write_to_bytes().expect("an event is plain data");
            for part in [&(event.len() as u64).to_le_bytes()[..], &event] {
                bytes.extend(part);
                bytes.extend(crc32c::crc32c(part).rotate_right(15).wrapping_add(CHECKSUM_MASK).to_le_bytes());
            }
        }
        self.file.write_all(&bytes).map_err(Error::writing(&self.path))
    }
}
