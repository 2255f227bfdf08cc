//! The first layer, which learns on thermometer inputs and plays on one-hot ones.
//!
//! A thermometer sets every level of a field up to the number shown, so neighbouring counts share
//! what is learned. Its rows, summed along each field, are the one-hot rows of the same function.
//! An observation has a few ones among hundreds of entries, so on a CPU the layer is a sum of such
//! rows rather than a product. A block is the rows of some whole fields.

use std::ops::Range;

use kboo_env::Encoder;

use super::batch::Batch;

/// Cuts the inputs into blocks, all but the last of at least `least` rows.
pub(super) fn blocks(encoder: &Encoder, least: usize) -> Vec<Range<usize>> {
    let mut blocks: Vec<Range<usize>> = Vec::new();
    for field in encoder.fields() {
        match blocks.last_mut().filter(|block| block.len() < least) {
            Some(block) => block.end = field.range.end,
            None => blocks.push(field.range.clone()),
        }
    }
    blocks
}

/// Turns the thermometer rows of a block into one-hot rows.
pub(super) fn fold(encoder: &Encoder, block: &Range<usize>, rows: &mut [f32]) {
    for level in later_levels(encoder, block) {
        let (below, row) = neighbours(block, rows, level);
        add(row, below);
    }
}

/// Turns the one-hot rows of a block into thermometer rows.
pub(super) fn unfold(encoder: &Encoder, block: &Range<usize>, rows: &mut [f32]) {
    for level in later_levels(encoder, block).rev() {
        let (below, row) = neighbours(block, rows, level);
        row.iter_mut().zip(below).for_each(|(weight, below)| *weight -= *below);
    }
}

/// The inputs in full, `[batch, inputs]`.
pub(super) fn dense(encoder: &Encoder, batch: &Batch) -> Vec<f32> {
    let mut inputs = vec![0.0; batch.len() * encoder.size()];
    for (row, features) in inputs.chunks_exact_mut(encoder.size()).zip(batch.features()) {
        features.iter().for_each(|&feature| row[usize::from(feature)] = 1.0);
        later_levels(encoder, &(0..encoder.size())).rev().for_each(|level| row[level - 1] += row[level]);
    }
    inputs
}

/// The layer's outputs, `[batch, width]`, from the one-hot row of each input.
pub(super) fn forward(rows: &[&[f32]], bias: &[f32], batch: &Batch) -> Vec<f32> {
    let mut outputs = bias.repeat(batch.len());
    for (output, features) in outputs.chunks_exact_mut(bias.len()).zip(batch.features()) {
        features.iter().for_each(|&feature| add(output, rows[usize::from(feature)]));
    }
    outputs
}

/// The gradient of a block's thermometer rows, from each sample's features and the gradient of its outputs.
pub(super) fn backward<'a>(
    encoder: &Encoder,
    block: &Range<usize>,
    width: usize,
    samples: impl Iterator<Item = (&'a [u16], &'a [f32])>,
) -> Vec<f32> {
    let mut rows = vec![0.0; block.len() * width];
    for (features, at_outputs) in samples {
        for input in
            features.iter().map(|&feature| usize::from(feature)).filter(|input| block.contains(input))
        {
            add(&mut rows[(input - block.start) * width..][..width], at_outputs);
        }
    }
    for level in later_levels(encoder, block).rev() {
        let (below, row) = neighbours(block, &mut rows, level);
        add(below, row);
    }
    rows
}

/// Every input of a block that is not the first of its field, counted from the block's start.
fn later_levels(encoder: &Encoder, block: &Range<usize>) -> impl DoubleEndedIterator<Item = usize> {
    let fields = encoder.fields().iter().filter(|field| block.contains(&field.range.start));
    fields.flat_map(|field| field.range.start + 1 - block.start..field.range.end - block.start)
}

/// The rows of the level below `level`, and of `level`.
fn neighbours<'a>(block: &Range<usize>, rows: &'a mut [f32], level: usize) -> (&'a mut [f32], &'a mut [f32]) {
    let width = rows.len() / block.len();
    rows[(level - 1) * width..(level + 1) * width].split_at_mut(width)
}

#[inline]
pub(super) fn add(sums: &mut [f32], terms: &[f32]) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
}
