//! The forward pass that plays: one position at a time, in integers, skipping zeros.
//!
//! Sums of integers do not depend on their order, and every float operation here is a single
//! rounded one, so each instruction set gives the same bits.

pub(crate) mod balance;
pub(crate) mod cache;
pub(crate) mod lanes;
#[cfg(target_arch = "aarch64")]
mod neon;
pub(crate) mod order;
pub(crate) mod quantised;
#[cfg(target_arch = "x86_64")]
mod x86;

use bytemuck::{Pod, Zeroable};

use crate::architecture::Role;
use crate::kernel::lanes::{Lanes, Portable, Simd, Variant};
use crate::kernel::quantised::{BLOCK, Block, DenseLayer, FirstLayer, Floats, GROUP, Quantised, SUMS, Strip};

/// The buffers of one thread's forward passes.
#[derive(Clone, Debug)]
pub(crate) struct Kernel {
    simd: Simd,
    inputs: Vec<Block>,
    outputs: Vec<Floats>,
    /// The input of the residual block under way.
    kept: Vec<Block>,
}

impl Kernel {
    pub fn new(net: &Quantised, simd: Simd) -> Self {
        let widest = net.dense.iter().map(|layer| layer.bias.len()).max().unwrap_or_default();
        let inputs = vec![Block::zeroed(); widest.max(net.first.bias.len()).next_multiple_of(GROUP / SUMS)];
        Self { simd, kept: inputs.clone(), inputs, outputs: vec![Floats::zeroed(); widest] }
    }

    /// The head's outputs, and then padding, for the observation whose ones are at `features`.
    #[inline]
    pub fn forward(&mut self, net: &Quantised, features: &[u16]) -> &[f32] {
        match self.simd.0 {
            Variant::Portable => self.run(Portable, net, features),
            #[cfg(target_arch = "x86_64")]
            Variant::Avx2(lanes) => lanes.vectorize(once(
                #[inline(always)]
                || self.run(lanes, net, features),
            )),
            #[cfg(target_arch = "x86_64")]
            Variant::Avx512(lanes) => lanes.vectorize(once(
                #[inline(always)]
                || self.run(lanes, net, features),
            )),
            #[cfg(target_arch = "aarch64")]
            Variant::Neon(lanes) => self.run(lanes, net, features),
        }
        bytemuck::cast_slice(&self.outputs)
    }

    #[inline(always)]
    fn run(&mut self, lanes: impl Lanes, net: &Quantised, features: &[u16]) {
        let (mut width, mut step) = (net.first.bias.len(), net.first.step);
        for strip in &net.first.strips {
            match strip.width {
                6 => add_rows::<6>(&net.first, strip, features, &mut self.inputs),
                4 => add_rows::<4>(&net.first, strip, features, &mut self.inputs),
                2 => add_rows::<2>(&net.first, strip, features, &mut self.inputs),
                _ => add_rows::<1>(&net.first, strip, features, &mut self.inputs),
            }
        }
        if net.first.is_squared {
            step = square(lanes, &mut self.inputs[..width], step);
        }
        let mut kept_step = 0.0;
        for layer in &net.dense {
            let (inputs, outputs) = (&self.inputs[..], &mut self.outputs[..layer.bias.len()]);
            for strip in &layer.strips {
                match (strip.width, width) {
                    (4, _) => {
                        scale(layer, strip, multiply::<4, _>(lanes, strip, inputs, width), step, outputs)
                    }
                    (2, _) => {
                        scale(layer, strip, multiply::<2, _>(lanes, strip, inputs, width), step, outputs)
                    }
                    (_, 1) => scale(layer, strip, multiply_all::<1, _>(lanes, strip, inputs), step, outputs),
                    (_, 2) => scale(layer, strip, multiply_all::<2, _>(lanes, strip, inputs), step, outputs),
                    _ => scale(layer, strip, multiply::<1, _>(lanes, strip, inputs, width), step, outputs),
                }
            }
            match layer.role {
                Role::Heads => return,
                Role::Hidden => {}
                Role::OpensBlock => {
                    self.kept[..width].copy_from_slice(&inputs[..width]);
                    kept_step = step;
                }
                Role::ClosesBlock => add_kept(&self.kept, kept_step, outputs),
            }
            width = outputs.len() * SUMS / BLOCK;
            step = rectify(lanes, outputs, &mut self.inputs[..width]);
        }
    }
}

/// Computes a strip of the first layer, which is `N` blocks wide, with its ReLU.
#[inline(always)]
fn add_rows<const N: usize>(layer: &FirstLayer, strip: &Strip, features: &[u16], outputs: &mut [Block]) {
    let (mut sums, rows): ([Block; N], &[[Block; N]]) =
        (*blocks(&layer.bias, strip.first), strip.rows.as_chunks().0);
    for &feature in features {
        for (sums, row) in sums.iter_mut().zip(&rows[usize::from(feature)]) {
            for (sum, weight) in sums.0.iter_mut().zip(row.0) {
                *sum = sum.wrapping_add(weight);
            }
        }
    }
    for (output, sums) in outputs[strip.first..][..N].iter_mut().zip(&sums) {
        for (output, sum) in output.0.iter_mut().zip(sums.0) {
            *output = sum.max(0);
        }
    }
}

/// Squares numbers that are in units of `step` and not negative. Gives the new step.
#[inline(always)]
fn square(lanes: impl Lanes, blocks: &mut [Block], step: f32) -> f32 {
    // The largest is first moved up to 15 bits, so that the squares keep their precision.
    let mut all = [0u64; BLOCK / 4];
    for block in &*blocks {
        all.iter_mut()
            .zip(bytemuck::cast_ref::<_, [u64; BLOCK / 4]>(block))
            .for_each(|(all, four)| *all |= four);
    }
    let four = all.into_iter().fold(1, |all, four| all | four);
    let two = four | four >> 32;
    let shift = ((two | two >> 16) as u16).leading_zeros() - 1;
    for block in blocks {
        *block = lanes.square(block, shift);
    }
    step * step * f32::from_bits((127 + 15 - 2 * shift) << 23)
}

/// The sums of a strip that is `N` blocks wide, for the first `width` blocks of `inputs`. It skips pairs of zeros.
#[inline(always)]
fn multiply<const N: usize, L: Lanes>(
    lanes: L,
    strip: &Strip,
    inputs: &[Block],
    width: usize,
) -> [L::Sums; N] {
    const BLOCKS: usize = GROUP / SUMS;
    let (mut sums, mut left) = ([L::Sums::zeroed(); N], width);
    let groups: &[[[Block; N]; GROUP]] = strip.rows.as_chunks().0.as_chunks().0;
    for (rows, inputs) in groups.iter().zip(inputs.as_chunks::<BLOCKS>().0) {
        let mut live = u64::from(lanes.live_pairs(&inputs[0]));
        for (at, block) in inputs.iter().enumerate().skip(1) {
            if at < left {
                live |= u64::from(lanes.live_pairs(block)) << (SUMS * at);
            }
        }
        left = left.saturating_sub(BLOCKS);
        let pairs: &[i32; GROUP] = bytemuck::cast_ref(inputs);
        while live != 0 {
            let pair = live.trailing_zeros() as usize;
            live &= live - 1;
            for (sums, weights) in sums.iter_mut().zip(&rows[pair]) {
                *sums = lanes.multiply_add(*sums, pairs[pair], weights);
            }
        }
    }
    sums
}

/// The same for a strip of one block and `WIDTH` blocks of inputs, where looking for zeros would not pay.
#[inline(always)]
fn multiply_all<const WIDTH: usize, L: Lanes>(lanes: L, strip: &Strip, inputs: &[Block]) -> [L::Sums; 1] {
    let pairs: &[i32] = bytemuck::cast_slice(blocks::<_, WIDTH>(inputs, 0));
    let mut sums = L::Sums::zeroed();
    for (&pair, weights) in pairs.iter().zip(&strip.rows[..WIDTH * SUMS]) {
        sums = lanes.multiply_add(sums, pair, weights);
    }
    [sums]
}

/// Turns a strip's sums, for inputs in units of `step`, into its outputs.
#[inline(always)]
fn scale<const N: usize>(
    layer: &DenseLayer,
    strip: &Strip,
    sums: [impl Pod; N],
    step: f32,
    outputs: &mut [Floats],
) {
    let (steps, bias) = (blocks::<_, N>(&layer.steps, strip.first), blocks::<_, N>(&layer.bias, strip.first));
    for (at, output) in outputs[strip.first..][..N].iter_mut().enumerate() {
        let sums: [i32; SUMS] = bytemuck::cast(sums[at]);
        let mut floats = [0.0; SUMS];
        for lane in 0..SUMS {
            floats[lane] = sums[lane] as f32 * (steps[at].0[lane] * step) + bias[at].0[lane];
        }
        output.0 = floats;
    }
}

/// Adds a residual block's input, which is in units of `step`, to its outputs.
#[inline(always)]
fn add_kept(kept: &[Block], step: f32, outputs: &mut [Floats]) {
    let (kept, outputs): (&[i16], &mut [f32]) =
        (bytemuck::cast_slice(kept), bytemuck::cast_slice_mut(outputs));
    for (output, &kept) in outputs.iter_mut().zip(kept) {
        *output += f32::from(kept) * step;
    }
}

/// Applies the ReLU and scales by the power of two that just fits 15 bits. Gives the new step.
#[inline(always)]
fn rectify(lanes: impl Lanes, floats: &[Floats], integers: &mut [Block]) -> f32 {
    // The largest is below 2^(exponent - 126), so its product with `scale` is at most 2^14.
    let exponent = (lanes.largest_bits(floats) >> 23).max(64);
    let (scale, step) = (f32::from_bits((267 - exponent) << 23), f32::from_bits((exponent - 13) << 23));
    for (integers, floats) in integers.iter_mut().zip(floats.as_chunks().0) {
        *integers = lanes.rectify(floats, scale);
    }
    step
}

#[inline(always)]
fn blocks<T, const N: usize>(all: &[T], from: usize) -> &[T; N] {
    all[from..from + N].try_into().expect("the slice has N items")
}

/// The same closure, made for a single call. Any other is called through a shim, which may not be inlined and
/// is then compiled without the wide instructions.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn once(work: impl FnOnce()) -> impl FnOnce() {
    work
}
