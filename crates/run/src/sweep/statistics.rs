//! What a sweep found: each setting's strength in the tournament, and its mean curves.

#![expect(missing_docs, reason = "the fields are those of `sweep.json`")]

use std::path::PathBuf;

use kboo_arena::Rating;
use serde::{Deserialize, Serialize};

use super::mean::{Point, mean, mean_curve, squares, t95};
use crate::Metrics;

/// One finished run.
pub struct Run {
    pub dir: PathBuf,
    pub seed: u64,
    /// Its place in the tournament.
    pub rating: Rating,
    /// The lines of its metrics that have a rating, in order.
    pub rated: Vec<Metrics>,
    /// That of the network which played there.
    pub iteration: u64,
    /// The simulations of all its self-play.
    pub simulations: u64,
    pub warnings: Vec<String>,
}

/// The runs that share the swept values.
pub struct Setting {
    pub name: String,
    /// Each swept key, with its value here.
    pub values: Vec<(String, String)>,
    /// The part of the name that is not about the network.
    pub family: String,
    /// The size of their networks.
    pub weights: usize,
    pub runs: Vec<Run>,
}

/// A line of the final table.
#[derive(Clone, Deserialize, Serialize)]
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

/// Each setting's mean Elo in the tournament, the best first. Its interval is that of the games, or if
/// wider, that of the spread between its own seeds.
pub fn table(settings: &[Setting]) -> Vec<Row> {
    let row = |setting: &Setting| {
        let seeds: Vec<f64> = setting.runs.iter().map(|run| run.rating.elo).collect();
        let (elo, count) = (mean(&seeds), seeds.len() as f64);
        let of_seeds = if count > 1.0 {
            t95(count - 1.0) * (squares(&seeds) / (count - 1.0) / count).sqrt()
        } else {
            0.0
        };
        let error = |of_run: fn(Rating) -> f64| {
            let variance: f64 = setting.runs.iter().map(|run| of_run(run.rating).powi(2)).sum();
            (variance.sqrt() / count).max(of_seeds)
        };
        Row {
            player: setting.name.clone(),
            elo,
            elo_low: elo - error(|rating| rating.elo - rating.low),
            elo_high: elo + error(|rating| rating.high - rating.elo),
            seeds,
        }
    };
    let mut rows: Vec<Row> = settings.iter().map(row).collect();
    rows.sort_by(|a, b| b.elo.total_cmp(&a.elo));
    rows
}

/// A setting's mean curve of strength.
pub fn curve(setting: &Setting, axis: Axis) -> Vec<Point> {
    let point = |line: &Metrics| {
        let [elo, elo_low, elo_high] = line.elo_interval()?;
        let at = match axis {
            Axis::Seconds => line.seconds,
            Axis::Simulations => line.simulations as f64,
        };
        Some(Point { at, elo, elo_low, elo_high })
    };
    mean_curve(
        &setting.runs.iter().map(|run| run.rated.iter().filter_map(point).collect()).collect::<Vec<_>>(),
    )
}
