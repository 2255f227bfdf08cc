//! What a sweep found: each setting's strength in the tournament, and its mean curves.

use std::path::PathBuf;

use kboo_arena::Rating;
use kboo_train::Metrics;
use serde::Serialize;

/// Student's t for a 95% interval, with 1, 2, … degrees of freedom.
const T95: [f64; 10] = [12.71, 4.30, 3.18, 2.78, 2.57, 2.45, 2.36, 2.31, 2.26, 2.23];
/// The places along an axis at which the seeds' curves are averaged.
const CURVE_POINTS: usize = 40;

/// One finished run.
pub struct Run {
    pub dir: PathBuf,
    pub seed: u64,
    /// Its place in the tournament.
    pub rating: Rating,
    /// The lines of its metrics that have a rating, in order.
    pub rated: Vec<Metrics>,
    /// The simulations of all its self-play.
    pub simulations: u64,
    pub warnings: Vec<String>,
}

/// The runs that share the swept values.
pub struct Setting {
    pub name: String,
    /// The part of the name that is not about the network.
    pub family: String,
    /// The size of their networks.
    pub weights: usize,
    pub runs: Vec<Run>,
}

/// A line of the final table.
#[derive(Clone, Serialize)]
pub struct Row {
    pub player: String,
    pub elo: f64,
    pub elo_low: f64,
    pub elo_high: f64,
    /// Each seed's Elo.
    pub seeds: Vec<f64>,
}

/// What strength is drawn against.
#[derive(Clone, Copy)]
pub enum Axis {
    Seconds,
    Simulations,
}

/// A point of a setting's mean curve.
#[derive(Clone, Copy, Serialize)]
pub struct Point {
    /// The seconds or the simulations.
    pub at: f64,
    pub elo: f64,
    pub elo_low: f64,
    pub elo_high: f64,
}

fn t95(freedom: usize) -> f64 {
    T95.get(freedom - 1).copied().unwrap_or(1.96 + 2.6 / freedom as f64)
}

fn mean(numbers: &[f64]) -> f64 {
    numbers.iter().sum::<f64>() / numbers.len() as f64
}

fn squares(numbers: &[f64]) -> f64 {
    numbers.iter().map(|number| (number - mean(numbers)).powi(2)).sum()
}

/// Half the 95% interval of one group's mean, from the spread within all the groups; `None` if they have
/// one member each.
fn pooled_error(groups: &[Vec<f64>], members: usize) -> Option<f64> {
    let freedom =
        Some(groups.iter().map(|group| group.len() - 1).sum::<usize>()).filter(|&freedom| freedom > 0)?;
    let variance = groups.iter().map(|group| squares(group)).sum::<f64>() / freedom as f64;
    Some(t95(freedom) * (variance / members as f64).sqrt())
}

/// Each setting's mean Elo in the tournament, the best first. Its interval is that of the games, or if
/// wider, that of the spread between seeds, pooled over all settings.
pub fn table(settings: &[Setting]) -> Vec<Row> {
    let elos = |setting: &Setting| setting.runs.iter().map(|run| run.rating.elo).collect::<Vec<_>>();
    let groups: Vec<Vec<f64>> = settings.iter().map(elos).collect();
    let row = |(setting, seeds): (&Setting, &Vec<f64>)| {
        let (elo, of_seeds) = (mean(seeds), pooled_error(&groups, seeds.len()).unwrap_or_default());
        let error = |of_run: fn(Rating) -> f64| {
            let variance: f64 = setting.runs.iter().map(|run| of_run(run.rating).powi(2)).sum();
            (variance.sqrt() / seeds.len() as f64).max(of_seeds)
        };
        Row {
            player: setting.name.clone(),
            elo,
            elo_low: elo - error(|rating| rating.elo - rating.low),
            elo_high: elo + error(|rating| rating.high - rating.elo),
            seeds: seeds.clone(),
        }
    };
    let mut rows: Vec<Row> = settings.iter().zip(&groups).map(row).collect();
    rows.sort_by(|a, b| b.elo.total_cmp(&a.elo));
    rows
}

impl Axis {
    fn of(self, line: &Metrics) -> f64 {
        match self {
            Self::Seconds => line.seconds,
            Self::Simulations => line.simulations as f64,
        }
    }

    /// The first and the last place at which a run was rated.
    fn span(self, run: &Run) -> Option<(f64, f64)> {
        Some((self.of(run.rated.first()?), self.of(run.rated.last()?)))
    }

    /// A run's Elo and its error at a place, on the straight line between its two nearest ratings.
    fn interpolate(self, run: &Run, at: f64) -> Option<[f64; 2]> {
        let after = run.rated.partition_point(|line| self.of(line) < at).min(run.rated.len().checked_sub(1)?);
        let [before, after] = [after.saturating_sub(1), after].map(|at| &run.rated[at]);
        let width = self.of(after) - self.of(before);
        let share = if width > 0.0 { ((at - self.of(before)) / width).clamp(0.0, 1.0) } else { 1.0 };
        let blend = |one: Option<f64>, other: Option<f64>| Some(one? + share * (other? - one?));
        Some([blend(before.elo, after.elo)?, blend(before.elo_error, after.elo_error)?])
    }
}

/// A setting's mean curve, from where all its runs have been rated to their mean end. The band is the 95%
/// interval of the mean by the spread between seeds, or with one seed, that run's own interval.
///
/// Runs with a limit of time end after different numbers of simulations. They are averaged at equal shares of
/// their own lengths, so no run is continued past its end, and the last point is the mean of their last.
///
/// A few seeds say little about their spread at one place, so it is pooled over the neighbouring places. That
/// makes it steadier, but is not counted as more seeds.
pub fn curve(setting: &Setting, axis: Axis) -> Vec<Point> {
    const NEIGHBOURS: usize = 4;
    let spans: Option<Vec<(f64, f64)>> = setting.runs.iter().map(|run| axis.span(run)).collect();
    let Some(spans) = spans else { return Vec::new() };
    let last = mean(&spans.iter().map(|span| span.1).collect::<Vec<_>>());
    let first = spans.iter().map(|span| span.0 / span.1 * last).fold(0.0, f64::max).min(last);
    let steps = if first < last { CURVE_POINTS - 1 } else { 0 };
    // The places are densest at the start, where the curve is steepest.
    let places: Vec<f64> = (0..=steps)
        .map(|step| first + (last - first) * (step as f64 / steps.max(1) as f64).powi(2))
        .collect();
    let values = |at: f64, part: usize| -> Vec<f64> {
        let value = |(run, span): (&Run, &(f64, f64))| Some(axis.interpolate(run, at / last * span.1)?[part]);
        setting.runs.iter().zip(&spans).filter_map(value).collect()
    };
    let (elos, seeds): (Vec<Vec<f64>>, _) =
        (places.iter().map(|&at| values(at, 0)).collect(), setting.runs.len());
    let point = |(step, &at): (usize, &f64)| {
        let near = &elos[step.saturating_sub(NEIGHBOURS)..elos.len().min(step + NEIGHBOURS + 1)];
        let error = if seeds > 1 {
            let variance =
                mean(&near.iter().map(|elos| squares(elos)).collect::<Vec<_>>()) / (seeds - 1) as f64;
            t95(seeds - 1) * (variance / seeds as f64).sqrt()
        } else {
            mean(&values(at, 1))
        };
        let elo = mean(&elos[step]);
        Point { at, elo, elo_low: elo - error, elo_high: elo + error }
    };
    places.iter().enumerate().map(point).collect()
}
