//! The first layer, which learns on thermometer inputs and plays on one-hot ones.
//!
//! A thermometer sets every level of a field up to the number shown, so neighbouring counts share
//! what is learned. Its rows, summed along each field, are the one-hot rows of the same function.

use kboo_engine::net::Layer;
use kboo_env::Encoder;

use super::batch::Batch;

/// Turns thermometer rows into one-hot rows.
pub(super) fn fold(encoder: &Encoder, rows: &mut [f32]) {
    for level in later_levels(encoder) {
        let (below, row) = neighbours(encoder, rows, level);
        add(row, below);
    }
}

/// Turns one-hot rows into thermometer rows.
pub(super) fn unfold(encoder: &Encoder, rows: &mut [f32]) {
    for level in later_levels(encoder).rev() {
        let (below, row) = neighbours(encoder, rows, level);
        row.iter_mut().zip(below).for_each(|(weight, below)| *weight -= *below);
    }
}

/// The layer's outputs, `[batch, width]`.
pub(super) fn forward(encoder: &Encoder, mut layer: Layer, batch: &Batch) -> Vec<f32> {
    fold(encoder, &mut layer.weight);
    let (mut outputs, width) = (layer.bias.repeat(batch.len()), layer.outputs());
    for (output, features) in outputs.chunks_exact_mut(width).zip(batch.features()) {
        features
            .iter()
            .for_each(|&feature| add(output, &layer.weight[usize::from(feature) * width..][..width]));
    }
    outputs
}

/// The layer's gradients, from those of its outputs.
pub(super) fn backward(encoder: &Encoder, at_outputs: &[f32], batch: &Batch) -> Layer {
    let width = at_outputs.len() / batch.len();
    let mut layer = Layer { weight: vec![0.0; encoder.size() * width], bias: vec![0.0; width] };
    for (at_output, features) in at_outputs.chunks_exact(width).zip(batch.features()) {
        add(&mut layer.bias, at_output);
        for &feature in features {
            add(&mut layer.weight[usize::from(feature) * width..][..width], at_output);
        }
    }
    for level in later_levels(encoder).rev() {
        let (below, row) = neighbours(encoder, &mut layer.weight, level);
        add(below, row);
    }
    layer
}

/// Every input that is not the first of its field.
fn later_levels(encoder: &Encoder) -> impl DoubleEndedIterator<Item = usize> {
    encoder.fields().iter().flat_map(|field| field.range.start + 1..field.range.end)
}

/// The rows of the level below `level`, and of `level`.
fn neighbours<'a>(encoder: &Encoder, rows: &'a mut [f32], level: usize) -> (&'a mut [f32], &'a mut [f32]) {
    let width = rows.len() / encoder.size();
    rows[(level - 1) * width..(level + 1) * width].split_at_mut(width)
}

#[inline]
fn add(sums: &mut [f32], terms: &[f32]) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
}
