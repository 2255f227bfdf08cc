//! The gradients of a batch.
//!
//! On the processor the batch is cut into shards, each with a pass of its own. The cuts depend on the
//! batch's size alone and sums keep their order, so any number of threads gives the same bits.

use burn::tensor::Device;
use kboo_env::Encoder;
use kboo_util::Stop;
use rayon::prelude::*;

use crate::kernels::{LossWeights, Pass, Targets, is_processor};
use crate::model::{Observations, SharedModel};
use crate::replay::Replay;

/// Each shard reads and writes the whole first layer, so a smaller one costs more than another core gains.
const SMALLEST_SHARD: usize = 512;
const MOST_SHARDS: usize = 64;

/// The shards into which the processor cuts a batch of this size.
pub(crate) fn shard_count(batch: usize) -> usize {
    (batch / SMALLEST_SHARD).clamp(1, MOST_SHARDS)
}

/// The batch is made of these `places` of `replay`. Gives `None` if `stop` is requested before the last shard has begun.
pub(super) fn backward(
    model: &SharedModel,
    encoder: &Encoder,
    device: &Device,
    replay: &Replay,
    places: &[usize],
    weights: LossWeights,
    stop: &Stop,
) -> Option<Pass> {
    let of_shard = |shard: &[usize]| {
        if stop.is_requested() {
            return None;
        }
        let samples = replay.samples(shard);
        let observations = Observations::of_samples(encoder, &samples, device);
        let targets =
            Targets { rules: encoder.rules(), samples: &samples, batch_size: places.len(), weights };
        Some(observations.kernels.pass(model, &observations, &targets, true))
    };
    if !is_processor(device) {
        return of_shard(places);
    }
    let size = places.len().div_ceil(shard_count(places.len()));
    let shards: Vec<Pass> = places.par_chunks(size).map(of_shard).collect::<Option<_>>()?;
    let join = |mut all: Pass, shard: Pass| {
        all.losses = all.losses.plus(shard.losses);
        all.gradients.iter_mut().zip(shard.gradients).for_each(|(terms, more)| terms.extend(more));
        all
    };
    shards.into_iter().reduce(join)
}
