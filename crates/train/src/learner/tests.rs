use std::sync::Arc;

use kboo_engine::net::{Network, Simd};
use kboo_engine::random::derive;
use kboo_engine::search::Evaluator;
use kboo_rules::Rules;

use super::model::matrix;
use super::*;
use crate::Config;
use crate::replay::Chunk;
use crate::selfplay::SelfPlay;

static GO_ON: AtomicBool = AtomicBool::new(false);

/// A network that has learned a little, and the games that it learned from.
fn trained(preset: &str, hidden: &[usize]) -> (Learner, Replay) {
    let (rules, mut config) = (Rules::preset(preset).unwrap(), Config::default());
    (config.selfplay.games, config.selfplay.simulations) = (6, 8);
    let mut rng = derive(1, "test", &[]);
    let mut learner =
        Learner::new(&Encoder::new(&rules), &Weights::random(&rules, hidden, &mut rng).layers, None);
    let network = &Network::new(&learner.weights());
    let self_play = SelfPlay { settings: &config.selfplay, network, tables: None, seed: 1, iteration: 1 };
    let games = self_play.play(0..6, &GO_ON).unwrap().unwrap();
    let mut replay = Replay::default();
    replay.push(Arc::new(Chunk::new(&rules, 1, games).unwrap()));
    learner.learn(&config.learner, &replay, (60, 0.005), &mut rng, &GO_ON).unwrap();
    (learner, replay)
}

/// burn's forward over dense thermometer inputs, made from the observations that users get.
fn dense_forward(learner: &Learner, samples: &[Sample]) -> (Tensor<2>, Tensor<2>) {
    let mut inputs = Vec::new();
    for sample in samples {
        let observation = learner.encoder.observation(sample.state).to_vec();
        for field in learner.encoder.fields() {
            inputs.extend(
                field.range.clone().map(|level| observation[level..field.range.end].iter().sum::<f32>()),
            );
        }
    }
    learner.model.forward_from(learner.model.linears[0].forward(matrix(inputs, samples.len())))
}

fn assert_close(ours: &[f32], burns: &[f32], tolerance: f32) {
    assert_eq!(ours.len(), burns.len());
    for (ours, burns) in ours.iter().zip(burns) {
        assert!((ours - burns).abs() <= tolerance, "{ours} against burn's {burns}");
    }
}

#[test]
fn every_kernel_variant_equals_burns_forward() {
    let shapes: [&[usize]; 4] = [&[128, 64, 64], &[1], &[37, 200, 5], &[288, 96]];
    for (preset, hidden) in Rules::preset_names().zip(shapes.into_iter().cycle()) {
        let (learner, replay) = trained(preset, hidden);
        let samples = replay.draw(200, &mut derive(2, "test", &[]));
        let (logits, values) = dense_forward(&learner, &samples);
        let (logits, values) = (floats(logits), floats(values));
        let actions = logits.len() / values.len();
        let outputs = |simd| {
            let mut evaluator = Network::new(&learner.weights()).evaluator_with(simd);
            let mut logits = vec![0.0; logits.len()];
            let rows = samples.iter().zip(logits.chunks_mut(actions));
            let values: Vec<f32> =
                rows.map(|(sample, logits)| evaluator.evaluate(sample.state, logits)).collect();
            (logits, values)
        };
        for simd in Simd::available() {
            let ours = outputs(simd);
            assert_close(&ours.0, &logits, 0.01);
            assert_close(&ours.1, &values, 0.01);
            assert_eq!(ours, outputs(Simd::best()), "{simd} gives the same bits");
        }
    }
}

#[test]
fn the_sparse_first_layer_has_the_gradients_of_the_dense_one() {
    let (learner, replay) = trained("gabata-houses", &[24, 16]);
    let samples = replay.draw(50, &mut derive(2, "test", &[]));
    let batch = Batch::new(&learner.encoder, &samples);
    let (weight, bias) = learner.gradients(&batch, 3.0).1.remove(0);
    let dense = loss(dense_forward(&learner, &samples), &batch, 3.0).0.backward();
    let first = &learner.model.linears[0];
    assert!(floats(weight.clone()).iter().any(|gradient| gradient.abs() > 1e-3));
    assert_close(&floats(weight), &floats(first.weight.val().grad(&dense).unwrap()), 1e-5);
    assert_close(&floats(bias), &floats(first.bias.as_ref().unwrap().val().grad(&dense).unwrap()), 1e-5);
}

#[test]
fn a_learner_made_from_weights_plays_as_they_do() {
    let weights = trained("kboo", &[16]).0.weights();
    assert_close(
        &Learner::from_weights(&weights).weights().layers[0].weight,
        &weights.layers[0].weight,
        1e-5,
    );
}
