use std::sync::Arc;

use burn::tensor::{Device, Tensor};
use kboo_net::{Simd, TensorFile};
use kboo_rules::{Game, Rules, State};
use kboo_run::Config;
use kboo_search::Evaluator;
use kboo_util::Stop;

use super::{Learner, Schedule};
use crate::activity::Gauge;
use crate::deadline::Deadline;
use crate::init_from::first_state;
use crate::kernels::{Kernels, LossWeights, Pass, Plain, Targets, floats, kernels};
use crate::model::{AnyModel, Counts, Observations, Perceptron, SparseLinear};
use crate::replay::{Chunk, Replay};
use crate::selfplay::{PlayedGame, SelfPlay, SelfPlayData};

fn schedule(steps: usize, rate: f64) -> Schedule {
    Schedule { steps, rate, seed: 3, draw_weight: 1.0 }
}

/// A network that has learned a little, and the games that it learned from.
fn trained(preset: &str, hidden: &[usize]) -> (Learner, Replay) {
    trained_as(preset, &format!("hidden = {hidden:?}"))
}

/// The same for some keys of `[network]`.
fn trained_as(preset: &str, network: &str) -> (Learner, Replay) {
    let config = Config::from_toml(&format!(
        "game.preset = '{preset}' \n selfplay = {{ games = 6, simulations = 8 }} \n network = {{ {network} }}"
    ))
    .unwrap();
    let mut learner = first_state(&config, None).unwrap().learner;
    let data = learner.freeze().unwrap().self_play(&SelfPlay::new(&config).unwrap()).unwrap();
    let mut replay = Replay::default();
    replay.push(Arc::new(Chunk { iteration: 1, data }));
    learner.learn(
        &config.learner,
        &replay,
        &schedule(60, 0.005),
        &Deadline::none(&Stop::default()),
        &Gauge::default(),
    );
    (learner, replay)
}

/// The live states of the games in a replay buffer.
fn states(rules: &Rules, replay: &Replay) -> Vec<State> {
    let mut states = Vec::new();
    for played in replay.chunks().flat_map(|chunk| chunk.data.games()) {
        let mut game = Game::new(rules);
        for &action in &played.actions {
            states.push(*game.state());
            game.play_action(action.into()).unwrap();
        }
    }
    states
}

fn assert_close(found: &[f32], expected: &[f32], tolerance: f32) {
    assert_eq!(found.len(), expected.len());
    for (found, expected) in found.iter().zip(expected) {
        assert!((found - expected).abs() <= tolerance, "{found} against {expected}");
    }
}

fn flat(tensors: Vec<Tensor<2>>) -> Vec<f32> {
    tensors.into_iter().flat_map(floats).collect()
}

fn weights() -> LossWeights {
    LossWeights::new(
        &Config::from_toml("learner = { value_weight = 3, batch = 512, learning_rate = 0.003 }")
            .unwrap()
            .learner,
        1.0,
    )
}

fn gradients(learner: &Learner, replay: &Replay, places: &[usize]) -> Vec<f32> {
    let sum = |terms: Vec<Tensor<2>>| terms.into_iter().reduce(|sum, term| sum + term).unwrap();
    flat(
        learner
            .backward(replay, places, weights(), &Stop::default())
            .unwrap()
            .gradients
            .into_iter()
            .map(sum)
            .collect(),
    )
}

#[test]
fn every_kernel_variant_equals_burns_forward() {
    let networks = [
        "hidden = [128, 64, 64]",
        "hidden = [1]",
        "hidden = [37, 200, 5]",
        "hidden = [288, 96]",
        "hidden = [40], blocks = 1",
        "hidden = [96, 33], blocks = 6, margin = true",
        "hidden = [64, 16], value = 'wdl'",
        "hidden = [160], blocks = 2, value = 'wdl', margin = true",
        "hidden = [24, 5], blocks = 20",
    ];
    let presets: Vec<&str> = Rules::preset_names().collect();
    // Pairs triple the rows whose rounding errors add up, and a square doubles their effect.
    let kinds = [("inputs = 'rich', squared = false", 0.01), ("inputs = 'pairs', squared = true", 0.03)];
    let cases =
        kinds.into_iter().flat_map(|kind| networks.repeat(2).into_iter().zip([kind].into_iter().cycle()));
    for ((network, (kind, tolerance)), preset) in cases.zip(presets.into_iter().cycle()) {
        let (learner, replay) = trained_as(preset, &format!("{network}, {kind}"));
        assert!(learner.freeze().unwrap().kernel().unwrap().is_quantised(), "{network} plays in the kernel");
        let samples = states(learner.encoder.rules(), &replay);
        let heads = learner.model.heads(&Observations::new(&learner.encoder, &samples, &learner.device));
        let (logits, values) = (floats(heads.policy), floats(heads.value));
        let actions = logits.len() / values.len();
        let outputs = |simd: Simd| {
            let mut evaluator = simd.evaluator(learner.freeze().unwrap().kernel().unwrap());
            let mut logits = vec![0.0; logits.len()];
            let rows = samples.iter().zip(logits.chunks_mut(actions));
            let values: Vec<f32> = rows.map(|(sample, logits)| evaluator.evaluate(sample, logits)).collect();
            (logits, values)
        };
        for simd in Simd::available() {
            let ours = outputs(simd);
            assert_close(&ours.0, &logits, tolerance);
            assert_close(&ours.1, &values, tolerance);
            assert_eq!(ours, outputs(Simd::best()), "{simd} gives the same bits");
        }
    }
}

#[test]
fn a_widened_network_gives_the_same_answers_and_its_new_units_learn() {
    let (narrow, replay) = trained("kboo", &[24, 8]);
    let weights = narrow.freeze().unwrap().kernel().unwrap().weights().clone();
    let mut architecture = weights.architecture().clone();
    architecture.hidden[0] = 40;
    let mut wide = Learner::new(
        narrow.encoder.clone(),
        Arc::new(Perceptron::widened(&weights, architecture, 1).unwrap()),
    );
    let observations = Observations::new(&narrow.encoder, &states(weights.rules(), &replay), &narrow.device);
    let [before, after] = [&narrow, &wide].map(|learner| learner.model.heads(&observations));
    assert_close(&flat(vec![after.policy, after.value]), &flat(vec![before.policy, before.value]), 1e-4);

    let (settings, deadline) = (Config::default().learner, Deadline::none(&Stop::default()));
    wide.learn(&settings, &replay, &schedule(100, 0.005), &deadline, &Gauge::default());
    let second = wide.freeze().unwrap().kernel().unwrap().weights().layers()[1].clone();
    assert!(second.weight[24 * 8..].iter().any(|weight| weight.abs() > 1e-3));
}

#[test]
fn the_fused_kernels_give_the_plain_ones_losses_and_gradients() {
    for network in [
        "hidden = [40, 12]",
        "hidden = [72], inputs = 'rich', squared = false, value = 'scalar'",
        "hidden = [64, 32], blocks = 2, value = 'wdl', margin = true",
    ] {
        let (learner, replay) = trained_as("oware", network);
        let (device, samples) = (Device::flex(), replay.samples(&Vec::from_iter(0..200)));
        let weights = LossWeights { draw: 0.4, ..weights() };
        let targets = Targets { rules: learner.encoder.rules(), samples: &samples, batch_size: 300, weights };
        let [fused, plain] = [kernels(&device), &Plain as &dyn Kernels].map(|kernels| {
            let mut observations = Observations::of_samples(&learner.encoder, &samples, &device);
            observations.kernels = kernels;
            let Pass { losses, gradients, .. } = kernels.pass(&learner.model, &observations, &targets, true);
            let losses = losses.read();
            let parts =
                [Some(losses.policy), Some(losses.value), Some(losses.entropy), losses.wdl, losses.margin];
            let gradients = gradients.into_iter().flatten().collect();
            (parts.into_iter().flatten().map(|part| part as f32).collect::<Vec<_>>(), flat(gradients))
        });
        assert!(plain.1.iter().any(|gradient| gradient.abs() > 1e-2));
        assert_close(&fused.0, &plain.0, 1e-4);
        assert_close(&fused.1, &plain.1, 1e-4);
    }
}

#[test]
fn the_sparse_layer_equals_a_product_with_the_thermometer_both_ways() {
    use burn::module::{Module, ModuleVisitor, Param};

    struct Leaves(Vec<Tensor<2>>);
    impl ModuleVisitor for Leaves {
        fn visit_float<const D: usize>(&mut self, parameter: &Param<Tensor<D>>) {
            self.0.push(parameter.val().reshape([-1, 20]));
        }
    }
    struct Gradients(burn::tensor::Gradients, Vec<f32>);
    impl ModuleVisitor for Gradients {
        fn visit_float<const D: usize>(&mut self, parameter: &Param<Tensor<D>>) {
            self.1.extend(floats(parameter.grad(&self.0).unwrap()));
        }
    }

    let (learner, replay) = trained("gabata-houses", &[4]);
    let (encoder, device) = (&learner.encoder, Device::flex().autodiff());
    let states = &states(encoder.rules(), &replay)[..100];
    let observations = Observations::new(encoder, states, &device);
    let shown: Vec<f32> = states.iter().flat_map(|state| encoder.observation(state)).collect();
    assert_eq!(floats(observations.one_hot()), shown);

    let layer = SparseLinear::new(encoder, 20, &device);
    let dense = || {
        let mut leaves = Leaves(Vec::new());
        layer.visit(&mut leaves);
        observations.thermometer().matmul(leaves.0[0].clone()) + leaves.0[1].clone()
    };
    let both_ways = |outputs: Tensor<2>| {
        let mut gradients = Gradients(outputs.clone().tanh().mean().backward(), Vec::new());
        layer.visit(&mut gradients);
        (floats(outputs), gradients.1)
    };
    let (sparse, dense) = (both_ways(layer.forward(&observations)), both_ways(dense()));
    assert!(sparse.1.iter().any(|gradient| gradient.abs() > 1e-2));
    assert_close(&sparse.0, &dense.0, 1e-5);
    assert_close(&sparse.1, &dense.1, 1e-6);
}

#[test]
fn the_gradient_is_the_slope_of_the_reported_losses() {
    let settings = Config::from_toml("learner = { value_weight = 3, batch = 512, learning_rate = 0.003 }")
        .unwrap()
        .learner;
    for network in ["hidden = [64, 32], margin = true", "hidden = [32], blocks = 1, value = 'wdl'"] {
        let (learner, replay) = trained_as("kalah", network);
        let places = replay.draw(200, &mut kboo_util::random::derive(1, "test", &[]));
        let backward =
            |learner: &Learner| learner.backward(&replay, &places, weights(), &Stop::default()).unwrap();
        for (at, terms) in backward(&learner).gradients.into_iter().enumerate() {
            let length = terms[0].clone().square().sum().sqrt().into_scalar::<f32>();
            let loss_after = |step: f32| {
                let mut values = learner.model.values();
                values[at] = values[at].clone() + terms[0].clone().mul_scalar(step / length);
                let losses =
                    backward(&Learner::new(learner.encoder.clone(), learner.model.with_values(values)))
                        .losses
                        .read();
                let of_value = settings.value_weight * losses.wdl.unwrap_or(losses.value);
                losses.policy + of_value + settings.margin_weight * losses.margin.unwrap_or(0.0)
            };
            let slope = ((loss_after(0.005) - loss_after(-0.005)) / 0.01) as f32;
            assert!(
                (slope - length).abs() < 0.03 * length + 1e-3,
                "{network}, parameter {at}: {slope} against {length}"
            );
        }
    }
}

/// The files hold twenty games, and the gradients that burn's plain autodiff found in 600 of their positions.
#[test]
fn the_gradients_are_pinned() {
    let settings = "game = { houses = 4, seeds = 3 } \n network = { hidden = [24, 8], inputs = 'plain', squared = false, value = 'scalar' } \n learner = { value_weight = 3, batch = 512, learning_rate = 0.003 }";
    let config = Config::from_toml(settings).unwrap();
    let learner = first_state(&config, None).unwrap().learner;
    let games =
        PlayedGame::read_all(&std::fs::read("../../tests/pinned/gradient-games").unwrap(), &config.rules, 1)
            .unwrap();
    let data = SelfPlayData::new(&config.encoder(), games).unwrap();
    // A chunk's places count from its end. Each position twice has the same mean gradient, and fills two shards.
    let places = (0..data.len()).rev().cycle().take(600).collect::<Vec<_>>().repeat(2);
    let mut replay = Replay::default();
    replay.push(Arc::new(Chunk { iteration: 1, data }));
    assert_eq!(
        learner.backward(&replay, &places, weights(), &Stop::default()).unwrap().gradients[0].len(),
        2,
        "there are two shards"
    );

    let path =
        std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/pinned/gradients.safetensors");
    let architecture = config.network.architecture();
    let widths = architecture.widths(&config.rules);
    let pinned =
        TensorFile::load(&path, 1, "kboo gradients", 1, |file| file.layers("layers", &widths)).unwrap();
    let pinned = flat(Perceptron::new(&config.rules, &architecture, &pinned).values());
    assert!(pinned.iter().any(|gradient| gradient.abs() > 1e-2));
    assert_close(&gradients(&learner, &replay, &places), &pinned, 1e-6);
}

#[test]
fn both_kernels_write_out_the_same_observations() {
    for preset in ["kboo", "toguz", "gabata-houses", "sora"] {
        let (learner, replay) = trained(preset, &[4]);
        let states = &states(learner.encoder.rules(), &replay)[..100];
        let observations = Observations::new(&learner.encoder, states, &Device::flex());
        for counts in [Counts::OneHot, Counts::Thermometer] {
            let [fused, plain] =
                [observations.kernels, &Plain].map(|kernels| floats(kernels.dense(&observations, counts)));
            assert!(fused == plain && fused.contains(&1.0), "{preset}, {counts:?}");
        }
    }
}

#[test]
fn any_number_of_threads_learns_the_same_bits() {
    let on = |threads| {
        kboo_util::thread_pool(threads)
            .unwrap()
            .install(|| flat(trained("kboo", &[192, 32]).0.model.values()))
    };
    assert_eq!(on(1), on(5));
}

#[test]
fn a_perceptron_made_from_weights_gives_them_back() {
    let learner = trained_as("kboo", "hidden = [16, 8], blocks = 2, value = 'wdl', margin = true").0;
    let weights = learner.freeze().unwrap().kernel().unwrap().weights().clone();
    let again = Perceptron::from_weights(&weights).weights(&learner.encoder).unwrap();
    assert_close(&again.layers()[0].weight, &weights.layers()[0].weight, 1e-5);
    assert_eq!(again.layers()[1..], weights.layers()[1..]);
}
