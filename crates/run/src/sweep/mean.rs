//! The mean of several seeds' curves, as the report of a sweep and the browser app both show it.

use serde::Serialize;

/// Student's t for a 95% interval, with 1, 2, … degrees of freedom.
const T95: [f64; 10] = [12.71, 4.30, 3.18, 2.78, 2.57, 2.45, 2.36, 2.31, 2.26, 2.23];
/// The places along an axis at which the seeds' curves are averaged.
const CURVE_POINTS: usize = 40;
/// A few seeds say little about their spread at one place, so it is pooled over up to so many places to each side. That
/// makes it steadier, but is not counted as more seeds. The last place stands alone, so that it is the same on every axis.
const NEIGHBOURS: usize = 4;

/// A rating on a curve.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Point {
    /// Its place along the axis.
    pub at: f64,
    /// The rating.
    pub elo: f64,
    /// The lower end of its 95% interval.
    pub elo_low: f64,
    /// The upper end.
    pub elo_high: f64,
}

/// Student's t for a 95% interval. The degrees of freedom need not be whole.
pub(super) fn t95(freedom: f64) -> f64 {
    let below = freedom.floor().max(1.0);
    let Some(&[upper, lower]) = T95.get(below as usize - 1..).and_then(<[f64]>::first_chunk) else {
        return 1.96 + 2.6 / freedom;
    };
    upper * (lower / upper).powf((below.recip() - freedom.max(1.0).recip()) * below * (below + 1.0))
}

pub(super) fn mean(numbers: &[f64]) -> f64 {
    numbers.iter().sum::<f64>() / numbers.len() as f64
}

pub(super) fn squares(numbers: &[f64]) -> f64 {
    numbers.iter().map(|number| (number - mean(numbers)).powi(2)).sum()
}

/// A curve's value at a place, on the straight line between its two nearest points.
fn interpolate(curve: &[(f64, f64)], at: f64) -> f64 {
    let after = curve.partition_point(|point| point.0 < at).min(curve.len() - 1);
    let [before, after] = [curve[after.saturating_sub(1)], curve[after]];
    let share =
        if after.0 > before.0 { ((at - before.0) / (after.0 - before.0)).clamp(0.0, 1.0) } else { 1.0 };
    before.1 + share * (after.1 - before.1)
}

/// Each curve's value at a place of their mean curve, which ends at the mean of their `ends`. Runs with a limit
/// of time end after different numbers of simulations, so each is read at the same share of its own length.
fn values_at(curves: &[Vec<(f64, f64)>], ends: &[f64], at: f64) -> Vec<f64> {
    let share = if at == mean(ends) { 1.0 } else { at / mean(ends) };
    curves.iter().zip(ends).map(|(curve, end)| interpolate(curve, share * end)).collect()
}

/// The mean of some stretches of curves, at the places of the first. The whole curves have these `ends`, and none is empty.
pub fn mean_values(curves: &[Vec<(f64, f64)>], ends: &[f64]) -> Vec<(f64, f64)> {
    let place = |at: f64| if at == ends[0] { mean(ends) } else { at / ends[0] * mean(ends) };
    curves[0].iter().map(|&(at, _)| (place(at), mean(&values_at(curves, ends, place(at))))).collect()
}

/// The mean of curves of ratings, from where all have begun to their mean end. Its 95% interval is that of the spread
/// between the seeds, or that of the games if it is wider.
pub fn mean_curve(curves: &[Vec<Point>]) -> Vec<Point> {
    let Some(ends) = curves.iter().map(|curve| Some(curve.last()?.at)).collect::<Option<Vec<f64>>>() else {
        return Vec::new();
    };
    let (last, seeds) = (mean(&ends), curves.len());
    let first =
        curves.iter().zip(&ends).map(|(curve, end)| curve[0].at / end * last).fold(0.0, f64::max).min(last);
    let steps = if first < last { CURVE_POINTS - 1 } else { 0 };
    // The places are densest at the start, where the curve is steepest.
    let place = |step: usize| {
        if step == steps { last } else { first + (last - first) * (step as f64 / steps as f64).powi(2) }
    };
    let along = |part: fn(&Point) -> f64| -> Vec<Vec<f64>> {
        let parts: Vec<Vec<_>> =
            curves.iter().map(|curve| curve.iter().map(|point| (point.at, part(point))).collect()).collect();
        (0..=steps).map(|step| values_at(&parts, &ends, place(step))).collect()
    };
    let (elos, errors) = (along(|point| point.elo), along(|point| (point.elo_high - point.elo_low) / 2.0));
    let point = |step: usize| {
        let reach = NEIGHBOURS.min(steps - step);
        let near = &elos[step.saturating_sub(reach)..=step + reach];
        let squares = mean(&near.iter().map(|elos| squares(elos)).collect::<Vec<_>>());
        let of_seeds =
            if seeds > 1 { t95((seeds - 1) as f64) * (squares / (seeds - 1) as f64).sqrt() } else { 0.0 };
        let (elo, error) = (mean(&elos[step]), of_seeds.max(mean(&errors[step])) / (seeds as f64).sqrt());
        Point { at: place(step), elo, elo_low: elo - error, elo_high: elo + error }
    };
    (0..=steps).map(point).collect()
}
