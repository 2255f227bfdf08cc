//! The weights as the kernel reads them: 16-bit integers, scaled so that no sum can overflow.

use bytemuck::{Pod, Zeroable};
use kboo_env::Encoder;
use kboo_util::simd::with_widest_vectors;

use crate::architecture::Role;
use crate::kernel::balance::balanced;
use crate::kernel::order::{orders, pick, reordered};
use crate::{Layer, Weights};

/// 16-bit numbers in a block.
pub(crate) const BLOCK: usize = 32;
/// 32-bit sums in a block.
pub(crate) const SUMS: usize = 16;

/// The pairs of inputs whose bits share a word, which tells those that are not zero.
pub(crate) const GROUP: usize = 64;

/// Where a block holds the weight from the first or the second of a pair of inputs to one of its outputs. x86 multiplies
/// and adds neighbours in one instruction. ARM multiplies a row by one number, and so wants each input's weights together.
#[inline(always)]
pub(crate) const fn place(input: usize, output: usize) -> usize {
    if cfg!(target_arch = "aarch64") { input * SUMS + output } else { 2 * output + input }
}

/// One cache line, and one AVX-512 register.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Block(pub [i16; BLOCK]);

/// One cache line of floats.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Floats(pub [f32; SUMS]);

#[derive(Debug)]
pub(crate) struct Quantised {
    pub first: FirstLayer,
    /// All later layers. The last is that of the heads.
    pub dense: Vec<DenseLayer>,
}

/// The inputs are all 0 or 1, so this layer is a sum of a few rows.
#[derive(Debug)]
pub(crate) struct FirstLayer {
    /// In each strip, a row for each input.
    pub strips: Vec<Strip>,
    pub bias: Vec<Block>,
    /// What one integer step is worth.
    pub step: f32,
    pub is_squared: bool,
}

#[derive(Debug)]
pub(crate) struct DenseLayer {
    /// In each strip, a row for each pair of inputs, whose blocks have each weight in its [`place`].
    /// The rows are padded to whole groups.
    pub strips: Vec<Strip>,
    pub bias: Vec<Floats>,
    /// What one integer step of each output's weights is worth.
    pub steps: Vec<Floats>,
    pub role: Role,
}

/// The weights of as many outputs as can be summed in registers at once.
#[derive(Debug)]
pub(crate) struct Strip {
    /// The block of outputs at which it starts.
    pub first: usize,
    /// The blocks in each row.
    pub width: usize,
    pub rows: Vec<Block>,
}

/// Cuts a matrix whose rows have `width` blocks into the widest strips that are `allowed`.
fn strips(matrix: &[Block], width: usize, allowed: &[usize]) -> Vec<Strip> {
    let (mut strips, mut first) = (Vec::new(), 0);
    while let Some(&part) = allowed.iter().find(|&&part| first + part <= width) {
        let mut rows = Vec::with_capacity(matrix.len() / width * part);
        matrix.chunks_exact(width).for_each(|row| rows.extend_from_slice(&row[first..first + part]));
        strips.push(Strip { first, width: part, rows });
        first += part;
    }
    strips
}

impl Quantised {
    /// `activity` says how often each unit of each layer is above zero.
    pub fn new(weights: &Weights, encoder: &Encoder, activity: &[Vec<u32>]) -> Self {
        let (layers, roles) = (balanced(weights), weights.architecture().roles());
        let orders = orders(&layers, &roles, activity);
        let dense = (1..layers.len()).map(|at| {
            // The steps come from sums of floats, which must not depend on the order of the units.
            let steps = pick(&DenseLayer::steps(&layers[at]), &orders[at]);
            DenseLayer::new(&reordered(&layers[at], &orders[at - 1], &orders[at]), &steps, roles[at])
        });
        let first = with_widest_vectors(
            #[inline(always)]
            || FirstLayer::new(&layers[0], &orders[0], encoder, weights.architecture().squared),
        );
        Self { first, dense: dense.collect() }
    }
}

impl FirstLayer {
    /// The layer with its units in this `order`.
    #[inline(always)]
    fn new(layer: &Layer, order: &[usize], encoder: &Encoder, is_squared: bool) -> Self {
        // At most one row of each field is added, which bounds every unit's sum.
        let mut bounds: Vec<f32> = layer.bias.iter().map(|bias| bias.abs()).collect();
        for field in encoder.fields() {
            let mut largest = vec![0f32; layer.outputs()];
            for input in field.range.clone() {
                for (most, weight) in largest.iter_mut().zip(layer.row(input)) {
                    *most = most.max(weight.abs());
                }
            }
            bounds.iter_mut().zip(largest).for_each(|(bound, largest)| *bound += largest);
        }
        let room_for_rounding = encoder.fields().len() as f32 + 1.0;
        let step =
            bounds.into_iter().fold(f32::EPSILON, f32::max) / (f32::from(i16::MAX) - room_for_rounding);
        let width = layer.outputs().div_ceil(BLOCK);
        let (mut blocks, mut rounded) =
            (vec![Block::zeroed(); (layer.inputs() + 1) * width], vec![0; order.len()]);
        let rows = layer.weight.chunks_exact(layer.outputs()).chain([&layer.bias[..]]);
        for (row, blocks) in rows.zip(blocks.chunks_exact_mut(width)) {
            for (number, weight) in rounded.iter_mut().zip(row) {
                *number = round(weight / step);
            }
            for (number, &unit) in bytemuck::cast_slice_mut::<_, i16>(blocks).iter_mut().zip(order) {
                *number = rounded[unit];
            }
        }
        let bias = blocks.split_off(layer.inputs() * width);
        Self { strips: strips(&blocks, width, &[6, 4, 2, 1]), bias, step, is_squared }
    }
}

impl DenseLayer {
    /// What one integer step of each output's weights is to be worth.
    fn steps(layer: &Layer) -> Vec<f32> {
        // Inputs are below 2^15, so weights whose sizes add up to under 2^16 keep a sum within 31 bits.
        let room = f32::from(u16::MAX) - layer.inputs().next_multiple_of(BLOCK) as f32;
        let step = |output: usize| {
            let sizes = layer.weight[output..].iter().step_by(layer.outputs()).map(|weight| weight.abs());
            let by_largest = sizes.clone().fold(0.0, f32::max) / f32::from(i16::MAX - 1);
            by_largest.max(sizes.sum::<f32>() / room).max(f32::MIN_POSITIVE.sqrt())
        };
        (0..layer.outputs()).map(step).collect()
    }

    /// The inputs and outputs are padded with zeros to whole blocks.
    fn new(layer: &Layer, steps: &[f32], role: Role) -> Self {
        let multiple = if role == Role::Heads { SUMS } else { BLOCK };
        let (inputs, outputs) =
            (layer.inputs().next_multiple_of(BLOCK), layer.outputs().next_multiple_of(multiple));
        let floats = vec![Floats::zeroed(); outputs / SUMS];
        let mut dense = Self { strips: Vec::new(), bias: floats.clone(), steps: floats, role };
        let mut pairs = vec![Block::zeroed(); inputs.next_multiple_of(2 * GROUP) * outputs / BLOCK];
        for output in 0..layer.outputs() {
            let column = || layer.weight[output..].iter().step_by(layer.outputs()).copied();
            let step = steps[output];
            for (input, weight) in column().enumerate() {
                pairs[(input / 2 * outputs + output) / SUMS].0[place(input % 2, output % SUMS)] =
                    round(weight / step);
            }
            dense.steps[output / SUMS].0[output % SUMS] = step;
            dense.bias[output / SUMS].0[output % SUMS] = layer.bias[output];
        }
        Self { strips: strips(&pairs, outputs / SUMS, &[4, 2, 1]), ..dense }
    }
}

/// The nearest integer to a number within 16 bits: adding 1.5 × 2^23 leaves it in the low bits.
/// Unlike a cast, this vectorises everywhere.
#[inline(always)]
pub(crate) fn round(number: f32) -> i16 {
    (number + 12_582_912.0).to_bits() as i16
}
