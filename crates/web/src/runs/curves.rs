//! A run's metrics as the points of curves, and its settings.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use kboo_run::folder::columns::{Column, Columns, Entry};
use kboo_run::folder::names::METRICS_FILE;
use kboo_run::sweep::{Point, mean_curve, mean_values};
use lru::LruCache;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::folder::Runs;
use crate::refusal::Refusal;

/// A longer curve is sent as the means of this many stretches at most.
const MOST_POINTS: usize = 600;
/// As many as a sweep can have.
const MOST_SEEDS: usize = 100;
/// Until a seed has finished, those count that have come this share of the way of the furthest.
const FAR_ENOUGH: f64 = 0.8;
/// The runs whose metrics stay in memory.
const KEPT: NonZeroUsize = NonZeroUsize::new(24).unwrap();

/// The metrics files that were lately asked for. Each has its own lock, so a long one holds up no other.
pub struct MetricsFiles(Mutex<LruCache<PathBuf, Arc<Mutex<Columns>>>>);

impl Default for MetricsFiles {
    fn default() -> Self {
        Self(Mutex::new(LruCache::new(KEPT)))
    }
}

impl MetricsFiles {
    /// What `look` makes of a file's metrics as they are now.
    fn read<T>(&self, path: &Path, look: impl FnOnce(&Columns) -> T) -> Result<T, Refusal> {
        let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let metrics = kept.get_or_insert(path.to_owned(), Arc::default).clone();
        drop(kept);
        let mut metrics = metrics.lock().unwrap_or_else(PoisonError::into_inner);
        metrics.catch_up(path).map_err(|cause| Refusal::bad(format!("cannot read the metrics: {cause}")))?;
        Ok(look(&metrics))
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Request {
    run: String,
    #[serde(default)]
    by: Axis,
    /// The part of the axis that is wanted. The nearest point beyond each end comes with it.
    range: Option<[f64; 2]>,
    points: Option<usize>,
    /// The metrics that are wanted, if not all.
    metrics: Option<Vec<String>>,
}

/// Asks for the mean curves of a setting's seeds.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MeansRequest {
    /// Each run, and whether it is finished.
    runs: Vec<(String, bool)>,
    #[serde(default)]
    by: Axis,
    range: Option<[f64; 2]>,
}

/// One seed's part in a mean: its points, and its last one.
type Seed = (Vec<Vec<f64>>, Vec<f64>);

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Axis {
    #[default]
    Iteration,
    Time,
    Simulations,
}

pub fn curves(runs: &Runs, files: &MetricsFiles, request: &Request) -> Result<Value, Refusal> {
    let is_wanted = |name: &String| request.metrics.as_ref().is_none_or(|wanted| wanted.contains(name));
    let config = runs.config(&request.run).and_then(Result::ok);
    let settings: Option<Map<String, Value>> = config.map(|config| {
        config.settings.iter().map(|(key, value)| (key.clone(), value.to_string().into())).collect()
    });
    files.read(&runs.file(&request.run, METRICS_FILE)?, |metrics| {
        let columns = metrics.columns.iter().filter(|(name, _)| is_wanted(name));
        let curves: Map<_, _> =
            columns.map(|(name, column)| (name.clone(), to_json(curve(metrics, column, request)))).collect();
        let ratings: Map<_, _> = metrics
            .ratings
            .iter()
            .map(|(scale, column)| (scale.clone(), to_json(curve(metrics, column, request))))
            .collect();
        json!({ "damaged": metrics.damaged, "repeated": metrics.repeated, "curves": curves, "ratings": ratings, "settings": settings })
    })
}

fn to_json((points, last): (Vec<Vec<f64>>, Option<Vec<f64>>)) -> Value {
    json!({ "points": points, "last": last })
}

/// The mean of each metric and of the ratings on each scale, with the number of `seeds` that count in it.
pub fn means(runs: &Runs, files: &MetricsFiles, request: &MeansRequest) -> Result<Value, Refusal> {
    let [mut curves, mut ratings] = [(); 2].map(|()| BTreeMap::<String, Vec<Seed>>::new());
    let seeds = members(runs, files, request)?;
    let mean_end = seeds.iter().map(|seed| seed.1).sum::<f64>() / seeds.len() as f64;
    for (file, end) in seeds {
        // A place of the mean stands for the same share of each seed's length.
        let range = request.range.map(|range| range.map(|at| at * end / mean_end));
        let part = Request { run: String::new(), by: request.by, range, points: None, metrics: None };
        files.read(&file, |metrics| {
            for (name, column) in &metrics.columns {
                if let (points, Some(last)) = curve(metrics, column, &part)
                    && !points.is_empty()
                {
                    curves.entry(name.clone()).or_default().push((points, last));
                }
            }
            for (scale, column) in metrics.ratings.iter().filter(|(scale, _)| !scale.is_empty()) {
                let point = |(line, rating): &Entry<3>| {
                    let at = metrics.places[*line as usize][request.by as usize];
                    [at; 3].into_iter().chain(rating.map(f64::from)).collect::<Vec<f64>>()
                };
                let points: Vec<_> = column.iter().map(point).collect();
                ratings.entry(scale.clone()).or_default().push((points, point(&column[column.len() - 1])));
            }
        })?;
    }
    let of_each =
        |all: BTreeMap<String, Vec<Seed>>, mean: fn(&[Seed]) -> [Vec<Vec<f64>>; 2]| -> Map<String, Value> {
            let entry = |(name, seeds): (String, Vec<Seed>)| {
                let [points, last] = mean(&seeds);
                (name, json!({ "points": points, "last": last.last(), "seeds": seeds.len() }))
            };
            all.into_iter().map(entry).collect()
        };
    Ok(json!({ "curves": of_each(curves, mean_of_metric), "ratings": of_each(ratings, mean_of_ratings) }))
}

/// The metrics of the seeds that count in a mean, each with its end on the axis. One that has only begun would cut the
/// mean short, and one that finished at another limit belongs to another experiment.
fn members(
    runs: &Runs,
    files: &MetricsFiles,
    request: &MeansRequest,
) -> Result<Vec<(PathBuf, f64)>, Refusal> {
    let mut seeds = Vec::new();
    for (run, is_finished) in request.runs.iter().take(MOST_SEEDS) {
        let Ok(file) = runs.file(run, METRICS_FILE) else { continue };
        let limit = || Some(runs.config(run)?.ok()?.config.as_ref()?.run.limit());
        let end = files.read(&file, |metrics| metrics.places.last().copied())?;
        seeds.extend(end.map(|end| (file, end, is_finished.then(limit))));
    }
    let furthest = seeds.iter().max_by_key(|(_, end, reached)| (reached.is_some(), end[0] as u64));
    let Some((_, [iterations, ..], limit)) = furthest.cloned() else { return Ok(Vec::new()) };
    seeds.retain(|(_, end, reached)| {
        *reached == limit && (limit.is_some() || end[0] >= FAR_ENOUGH * iterations)
    });
    Ok(seeds.into_iter().map(|(file, end, _)| (file, end[request.by as usize])).collect())
}

/// The points of the mean, and points that end with its last.
fn mean_of_metric(seeds: &[Seed]) -> [Vec<Vec<f64>>; 2] {
    let (ends, pair) =
        (seeds.iter().map(|seed| seed.1[0]).collect::<Vec<_>>(), |point: &Vec<f64>| (point[0], point[3]));
    let curves = seeds.iter().map(|seed| seed.0.iter().map(pair).collect()).collect();
    let lasts = seeds.iter().map(|seed| vec![pair(&seed.1)]).collect();
    [curves, lasts].map(|curves: Vec<_>| {
        mean_values(&curves, &ends).into_iter().map(|(at, value)| vec![at, at, at, value]).collect()
    })
}

fn mean_of_ratings(seeds: &[Seed]) -> [Vec<Vec<f64>>; 2] {
    let rating =
        |point: &Vec<f64>| Point { at: point[0], elo: point[3], elo_low: point[4], elo_high: point[5] };
    let mean = mean_curve(&seeds.iter().map(|seed| seed.0.iter().map(rating).collect()).collect::<Vec<_>>());
    let points: Vec<_> = mean
        .into_iter()
        .map(|Point { at, elo, elo_low, elo_high }| vec![at, at, at, elo, elo_low, elo_high])
        .collect();
    [points.clone(), points]
}

/// The `points` of a curve within the range, and its `last` point of all. A point is its place, the first and the last
/// place of the lines whose mean it is, and its values. The first and the last point are never means.
fn curve<const N: usize>(
    metrics: &Columns,
    column: &Column<N>,
    request: &Request,
) -> (Vec<Vec<f64>>, Option<Vec<f64>>) {
    let place = |entry: &Entry<N>| metrics.places[entry.0 as usize][request.by as usize];
    let point = |stretch: &[Entry<N>]| {
        let mean =
            |part: &dyn Fn(&Entry<N>) -> f64| stretch.iter().map(part).sum::<f64>() / stretch.len() as f64;
        let places = [mean(&place), place(&stretch[0]), place(&stretch[stretch.len() - 1])];
        let values =
            (0..N).map(|at| format!("{:.5e}", mean(&|entry| entry.1[at].into())).parse().unwrap_or(f64::NAN));
        let point: Vec<f64> = places.iter().map(|place| (place * 1e5).round() / 1e5).chain(values).collect();
        point.iter().all(|number| number.is_finite()).then_some(point)
    };
    let [from, to] = request.range.unwrap_or([f64::MIN, f64::MAX]);
    let first = column.partition_point(|entry| place(entry) < from).saturating_sub(1);
    let last = column.partition_point(|entry| place(entry) <= to).clamp(first, column.len() - 1);
    let inner = &column[(first + 1).min(last)..last];
    let length = inner.len().div_ceil(request.points.unwrap_or(MOST_POINTS).clamp(1, MOST_POINTS)).max(1);
    let ends = [first, last].map(|at| &column[at..=at]);
    let stretches =
        [ends[0]].into_iter().chain(inner.chunks(length)).chain((first < last).then_some(ends[1]));
    (stretches.filter_map(point).collect(), point(&column[column.len() - 1..]))
}
