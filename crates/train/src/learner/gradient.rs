//! The gradients of a batch.
//!
//! On the processor the batch is cut into shards, each with a graph of its own. The cuts depend on the
//! batch's size alone and sums keep their order, so any number of threads gives the same bits.

use burn::tensor::{Device, Tensor};
use kboo_env::Encoder;
use kboo_util::Stop;
use rayon::prelude::*;

use crate::kernels::{LossWeights, Losses, Targets};
use crate::model::{AnyModel, Observations, SharedModel};
use crate::replay::Replay;

/// Each shard reads and writes the whole first layer, so a smaller one costs more than another core gains.
const SMALLEST_SHARD: usize = 512;
const MOST_SHARDS: usize = 64;

/// What a backward pass over a batch gives.
pub(super) struct Backward {
    pub losses: Losses,
    /// For each parameter, the terms whose sum is its gradient. One that does not learn has none.
    pub gradients: Vec<Vec<Tensor<2>>>,
    /// The model that saw the first shard, with the running statistics that it gathered.
    pub model: SharedModel,
}

/// The shards into which the processor cuts a batch of this size.
pub(crate) fn shard_count(batch: usize) -> usize {
    (batch / SMALLEST_SHARD).clamp(1, MOST_SHARDS)
}

/// The batch is made of these `places` of `replay`. Gives `None` if `stop` is requested before the last shard has begun.
pub(super) fn backward(
    model: &dyn AnyModel,
    encoder: &Encoder,
    device: &Device,
    replay: &Replay,
    places: &[usize],
    weights: LossWeights,
    stop: &Stop,
) -> Option<Backward> {
    let of_shard = |shard: &[usize]| {
        if stop.is_requested() {
            return None;
        }
        let (model, shard) = (model.training(), replay.samples(shard));
        let features = shard.iter().map(|sample| sample.features);
        let observations = Observations::from_features(encoder, features, &device.clone().autodiff());
        let targets = Targets { rules: encoder.rules(), samples: &shard, batch_size: places.len(), weights };
        let (total, losses) = observations.kernels.loss(model.heads(&observations), &targets);
        let gradients = model.gradients(&mut total.backward()).into_iter().map(Vec::from_iter).collect();
        Some(Backward { losses, gradients, model })
    };
    if *device != Device::flex() {
        return of_shard(places);
    }
    let size = places.len().div_ceil(shard_count(places.len()));
    let shards: Vec<Backward> = places.par_chunks(size).map(of_shard).collect::<Option<_>>()?;
    let join = |mut all: Backward, shard: Backward| {
        all.losses = all.losses.plus(shard.losses, 1.0);
        all.gradients.iter_mut().zip(shard.gradients).for_each(|(terms, more)| terms.extend(more));
        all
    };
    shards.into_iter().reduce(join)
}
