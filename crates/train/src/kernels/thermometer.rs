//! Converting between one-hot and thermometer inputs.
//!
//! A thermometer sets every level of a field up to the number shown. A layer over thermometer inputs
//! is thus the same function as a layer over one-hot inputs whose rows are the running sums of its own,
//! field by field. Pairs have no order, and stay one-hot. Each function here takes a matrix with one row for each input.

use kboo_env::Encoder;

/// Turns weights for thermometer inputs into weights for one-hot inputs.
#[inline(always)]
pub(crate) fn sum_upwards(encoder: &Encoder, rows: &mut [f32]) {
    let width = rows.len() / encoder.size();
    for field in encoder.ordered_fields() {
        for level in field.range.clone().skip(1) {
            let (below, row) = neighbours(rows, width, level);
            add(row, below);
        }
    }
}

/// Undoes [`sum_upwards`].
pub(crate) fn take_differences(encoder: &Encoder, rows: &mut [f32]) {
    let width = rows.len() / encoder.size();
    for field in encoder.ordered_fields() {
        for level in field.range.clone().skip(1).rev() {
            let (below, row) = neighbours(rows, width, level);
            row.iter_mut().zip(below).for_each(|(weight, below)| *weight -= *below);
        }
    }
}

/// Turns one-hot inputs into thermometer inputs, and likewise the gradients of their weights.
#[inline(always)]
pub(crate) fn sum_downwards(encoder: &Encoder, rows: &mut [f32]) {
    let width = rows.len() / encoder.size();
    for field in encoder.ordered_fields() {
        for level in field.range.clone().skip(1).rev() {
            let (below, row) = neighbours(rows, width, level);
            add(below, row);
        }
    }
}

/// The rows of the level below `level`, and of `level`.
#[inline(always)]
fn neighbours(rows: &mut [f32], width: usize, level: usize) -> (&mut [f32], &mut [f32]) {
    rows[(level - 1) * width..(level + 1) * width].split_at_mut(width)
}

#[inline(always)]
pub(crate) fn add(sums: &mut [f32], terms: &[f32]) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
}
