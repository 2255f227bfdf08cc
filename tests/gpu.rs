//! Training on a GPU, or on Mesa's imitation of one. `scripts/check_gpu` runs these tests.

#[allow(dead_code)]
#[path = "suite/support.rs"]
mod support;

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use kboo::burn::module::Module;
use kboo::burn::nn::{Linear, LinearConfig};
use kboo::burn::tensor::Device;
use kboo::burn::tensor::activation::relu;
use kboo::env::Encoder;
use kboo::model::{Heads, Model, Observations, SparseLinear};
use kboo::train::DeviceName;
use kboo::{Config, Error, Trainer, burn};

use support::{Ran, Sandbox, assert_has};

const SMALL: &str = "game = { houses = 4, seeds = 3 }
network = { inputs = 'rich', hidden = [32, 32] }
run = { device = 'wgpu', iterations = 30, table_boards = 5000, threads = 2 }
selfplay = { games = 32, simulations = 4, in_flight = 128 }
learner = { batch = 256, learning_rate = 0.01 }
";

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("small.toml", SMALL);
    sandbox
}

#[test]
fn the_device_agrees_with_the_processor_and_a_seeded_run_beats_greedy() {
    let report = sandbox()
        .run("kboo device --config small.toml --only agreement,speeds,training --ms 1 --json")
        .json();
    println!("{report:#}");
    assert_eq!(report["agreement"]["read_backs_per_step"], 0.0);
    assert!(report["agreement"]["gradient_error"].as_f64().unwrap() < 0.02);
    assert!(report["training"]["score_against_greedy"].as_f64().unwrap() > 0.6);
    assert!(report["training"]["score_against_start"].as_f64().unwrap() > 0.6);
    assert!(report["speeds"]["selfplay_sims_per_s"].as_f64().unwrap() > 0.0);
}

#[test]
fn so_do_pairs_blocks_and_all_heads() {
    let network =
        "--set network.inputs=pairs --set network.blocks=1 --set network.value=wdl --set network.margin=true";
    let report =
        sandbox().run(&format!("kboo device --config small.toml --only agreement {network} --json")).json();
    assert!(report["agreement"]["step_error"].as_f64().unwrap() < 0.1);
}

#[test]
fn a_run_moves_between_devices_and_a_small_network_plays_in_the_kernel() {
    let sandbox = sandbox();
    let train = |settings: &str| {
        sandbox.run(&format!("trainer --config small.toml --set run.dir=run {settings}")).ok().err
    };
    train("--set run.iterations=2 --set run.device=cpu");
    assert!(
        !train("--set run.iterations=6 --set run.device=wgpu").contains("Self-play runs on the processor")
    );
    assert_has(
        &train("--set run.iterations=8 --set selfplay.in_flight=false"),
        &["Self-play runs on the processor"],
    );
    train("--set run.iterations=10 --set run.device=cpu");
    let metrics = sandbox.metrics("run");
    let error = |line: usize| metrics[line]["truth_value_error"].as_f64().unwrap();
    assert!(metrics.len() == 10 && metrics[9]["games"] == 320 && error(7) < error(1) && error(9) < error(1));
    sandbox.run("kboo match run,nodes=4 random --games 2").ok();
}

#[test]
fn a_missing_driver_is_explained() {
    let sandbox = sandbox();
    let mut command = sandbox.command("trainer --config small.toml --set run.dir=run");
    for name in ["VK_DRIVER_FILES", "VK_ICD_FILENAMES", "__EGL_VENDOR_LIBRARY_FILENAMES"] {
        command.env(name, "/none");
    }
    let ran = Ran::from(command.output().unwrap());
    assert!(!ran.err.contains("panicked") && !sandbox.path("run").exists());
    ran.refuses(&["no such device answers. It needs a driver"]);
}

/// Mesa's largest buffer has 128 MB, and a card's has at least 2 GB.
#[test]
#[ignore = "needs Mesa's small buffers"]
fn work_that_does_not_fit_is_an_error_and_the_run_is_saved() {
    let sandbox = sandbox();
    let train =
        |settings: &str| sandbox.run(&format!("trainer --config small.toml --set run.dir=run {settings}"));
    let ran = train("--set game.houses=10 --set network.inputs=pairs --set learner.batch=16384");
    assert!(ran.status == Some(1) && !ran.err.contains("panicked"), "{ran:#?}");
    assert_has(&ran.err, &["does not fit the GPU", "`learner.batch`", "the run is saved"]);
    train("--set learner.batch=256 --set run.device=cpu --set run.iterations=1").ok();
}

/// The calls on a GPU that [`Own`] has left before that seems to be lost.
static CALLS_LEFT: AtomicUsize = AtomicUsize::new(usize::MAX);

#[derive(Module, Debug)]
struct Own {
    input: SparseLinear,
    policy: Linear,
    value: Linear,
}

impl Own {
    fn new(encoder: &Encoder, device: &Device) -> Self {
        let head = |outputs| LinearConfig::new(32, outputs).init(device);
        Self {
            input: SparseLinear::new(encoder, 32, device),
            policy: head(encoder.rules().action_count()),
            value: head(1),
        }
    }
}

impl Model for Own {
    fn forward(&self, observations: &Observations) -> Heads {
        if observations.device().clone().without_autodiff() != Device::flex() {
            CALLS_LEFT.try_update(Relaxed, Relaxed, |left| left.checked_sub(1)).expect("the device is lost");
        }
        let trunk = relu(self.input.forward(observations));
        Heads::new(self.policy.forward(trunk.clone()), self.value.forward(trunk).tanh())
    }
}

#[test]
fn a_model_of_ones_own_trains_there_and_outlives_the_device() {
    let (sandbox, mut config) = (Sandbox::new(), Config::from_toml(SMALL).unwrap());
    (config.run.dir, config.run.iterations) = (sandbox.path("run"), Some(12));
    let lose_the_device = |iteration: kboo::train::Iteration| {
        if iteration.metrics().iteration == 10 {
            CALLS_LEFT.store(3, Relaxed);
        }
        std::ops::ControlFlow::Continue(())
    };
    let failure = Trainer::with_model(config.clone(), Own::new).unwrap().train_with(lose_the_device);
    let Err(Error::Failed(message)) = failure else { panic!("{failure:?}") };
    assert_has(&message, &["the GPU has failed", "the device is lost", "saved after iteration 10"]);

    config.run.device = DeviceName::Cpu;
    Trainer::with_model(config, Own::new).unwrap().train().unwrap();
    let metrics = sandbox.metrics("run");
    let loss = |line: usize| metrics[line]["loss_policy"].as_f64().unwrap();
    let error = |line: usize| metrics[line]["truth_value_error"].as_f64().unwrap();
    assert!(metrics.len() == 12 && loss(9).is_finite() && error(9) < error(0));
}
