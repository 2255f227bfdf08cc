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
