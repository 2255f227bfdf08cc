//! Runs that train a user's own burn module.

use std::ops::ControlFlow;

use kboo::burn::module::{Module, Param, ParamId};
use kboo::burn::nn::conv::{Conv1d, Conv1dConfig};
use kboo::burn::nn::{BatchNorm, BatchNormConfig, Linear, LinearConfig};
use kboo::burn::tensor::activation::relu;
use kboo::burn::tensor::{Bool, Device, Distribution, Int, Tensor};
use kboo::env::Encoder;
use kboo::model::{Heads, Model, ModelCheckpoint, Observations};
use kboo::{Config, Error, Trainer, burn};

use crate::support::{Sandbox, assert_has};

/// It has a parameter of every kind: of rank 1, 2 and 3, running statistics, and a frozen and an unused layer.
#[derive(Module, Debug)]
struct Mixed {
    input: Linear,
    norm: BatchNorm,
    convolution: Conv1d,
    frozen: Linear,
    unused: Linear,
    policy: Linear,
    value: Linear,
    scale: f64,
}

impl Mixed {
    fn new(encoder: &Encoder, device: &Device) -> Self {
        let linear = |inputs, outputs| LinearConfig::new(inputs, outputs).init(device);
        Self {
            input: linear(encoder.size(), 12),
            norm: BatchNormConfig::new(12).init(device),
            convolution: Conv1dConfig::new(3, 4, 3).init(device),
            frozen: linear(8, 8).no_grad(),
            unused: linear(2, 2),
            policy: linear(8, encoder.rules().action_count()),
            value: linear(8, 1),
            scale: 1.0,
        }
    }
}

impl Model for Mixed {
    fn forward(&self, observations: &Observations) -> Heads {
        let rows = observations.batch_size();
        let first = relu(self.norm.forward(self.input.forward(observations.one_hot())));
        let trunk =
            self.frozen.forward(self.convolution.forward(first.reshape([rows, 3, 4])).reshape([rows, 8]));
        Heads::new(self.policy.forward(trunk.clone()), self.value.forward(trunk).tanh() * self.scale)
    }

    fn is_hidden_weight(&self, name: &str) -> bool {
        name == "convolution.weight"
    }
}

fn config(sandbox: &Sandbox, folder: &str) -> Config {
    let mut config = Config::from_toml(
        "game = { houses = 3, seeds = 3 }\nselfplay = { games = 80, simulations = 6 }\nrating = { share = 0.5, simulations = 4 }\n\
         run = { iterations = 6, history_every = 1, table_boards = 500 }",
    )
    .unwrap();
    config.run.dir = sandbox.path(folder);
    config
}

fn refusal<T>(result: kboo::Result<T>) -> String {
    let Err(Error::Input(message)) = result else { panic!("it was not refused as bad input") };
    message
}

#[test]
fn a_run_resumes_and_draws_curves_like_any_other() {
    let sandbox = Sandbox::new();
    let mut whole = config(&sandbox, "whole");
    whole.run.threads = 3;
    Trainer::with_model(whole, Mixed::new).unwrap().train().unwrap();
    for _ in 0..6 {
        let mut trainer = Trainer::with_model(config(&sandbox, "pieces"), Mixed::new).unwrap();
        assert!(trainer.latest().network().is_none());
        trainer.train_with(|_| ControlFlow::Break(())).unwrap();
    }
    assert!(sandbox.read("whole/latest.safetensors") == sandbox.read("pieces/latest.safetensors"));
    let curve =
        |run: &str, key: &str| sandbox.metrics(run).iter().map(|line| line[key].as_f64()).collect::<Vec<_>>();
    for key in ["loss_policy", "elo", "truth_policy"] {
        assert_eq!(curve("whole", key), curve("pieces", key));
        assert!(curve("whole", key)[5].is_some(), "{key}");
    }
    assert_eq!(std::fs::read_dir(sandbox.path("whole/tensorboard")).unwrap().count(), 1);

    let [first, last] = ["whole/history/000001.safetensors", "whole"]
        .map(|path| ModelCheckpoint::load(sandbox.path(path), Mixed::new).unwrap());
    assert_eq!((first.iteration, last.iteration), (1, 6));
    let [first, last] = [first.model, last.model];
    assert_ne!(first.convolution.weight.to_data(), last.convolution.weight.to_data());
    assert_ne!(first.norm.running_mean.value().to_data(), last.norm.running_mean.value().to_data());
    assert_eq!(first.frozen.weight.to_data(), last.frozen.weight.to_data());
    assert_eq!(first.unused.weight.to_data(), last.unused.weight.to_data());

    let mut warm = config(&sandbox, "warm");
    warm.run.init_from = Some(sandbox.path("whole"));
    warm.learner.learning_rate = 0.0;
    Trainer::with_model(warm, Mixed::new).unwrap().train_with(|_| ControlFlow::Break(())).unwrap();
    let warm = ModelCheckpoint::load(sandbox.path("warm"), Mixed::new).unwrap().model;
    assert_eq!(warm.input.weight.to_data(), last.input.weight.to_data());
}

#[test]
fn another_model_is_refused_and_the_run_stays() {
    let sandbox = Sandbox::new();
    Trainer::with_model(config(&sandbox, "own"), Mixed::new)
        .unwrap()
        .train_with(|_| ControlFlow::Break(()))
        .unwrap();
    Trainer::new(config(&sandbox, "built-in")).unwrap().train_with(|_| ControlFlow::Break(())).unwrap();
    let before = sandbox.read("own/latest.safetensors");

    let wider = |encoder: &Encoder, device: &Device| Mixed {
        unused: LinearConfig::new(2, 3).init(device),
        ..Mixed::new(encoder, device)
    };
    assert_has(
        &refusal(Trainer::with_model(config(&sandbox, "own"), wider)),
        &["unused.weight [2, 2]", "unused.weight [2, 3]"],
    );
    assert_has(&refusal(ModelCheckpoint::load(sandbox.path("own"), wider)), &["unused.weight", "[2, 3]"]);
    assert_has(
        &refusal(Trainer::with_model(config(&sandbox, "built-in"), Mixed::new)),
        &["the built-in network"],
    );
    sandbox.run("trainer --config own/config.toml").refuses(&["only that program can resume it"]);
    sandbox.run("kboo match own greedy").refuses(&["only that program can play it"]);
    assert!(before == sandbox.read("own/latest.safetensors"));
}

#[test]
fn heads_that_do_not_fit_are_refused_before_anything_is_written() {
    let sandbox = Sandbox::new();
    let wide = |encoder: &Encoder, device: &Device| Mixed {
        policy: LinearConfig::new(8, 9).init(device),
        ..Mixed::new(encoder, device)
    };
    assert_has(
        &refusal(Trainer::with_model(config(&sandbox, "run"), wide)),
        &["policy head", "[2, 9]", "[2, 3]"],
    );
    let unbounded = |encoder: &Encoder, device: &Device| Mixed { scale: 1e6, ..Mixed::new(encoder, device) };
    assert_has(&refusal(Trainer::with_model(config(&sandbox, "run"), unbounded)), &["value head", "tanh"]);
    assert!(!sandbox.path("run").exists());
}

#[test]
fn a_stored_run_of_a_model_is_read_and_carries_on() {
    let sandbox = Sandbox::new();
    sandbox.copy_in("tests/stored/model-run-2", "run");
    assert_eq!(ModelCheckpoint::load(sandbox.path("run"), Mixed::new).unwrap().iteration, 1);
    let mut trainer = Trainer::with_model(config(&sandbox, "run"), Mixed::new).unwrap();
    assert_eq!(trainer.latest().metrics().iteration, 1);
    trainer.train().unwrap();
    assert_eq!(sandbox.metrics("run").len(), 6);
}

/// Besides its layers it has an integer and a boolean parameter, and a tensor that is no parameter.
#[derive(Module, Debug)]
struct Unusual {
    input: Linear,
    order: Param<Tensor<1, Int>>,
    is_muted: Param<Tensor<2, Bool>>,
    offset: Tensor<2>,
    policy: Linear,
    value: Linear,
}

impl Unusual {
    fn new(encoder: &Encoder, device: &Device, offset: Distribution) -> Self {
        let linear = |inputs, outputs| LinearConfig::new(inputs, outputs).init(device);
        let order = Tensor::random([16], Distribution::Uniform(0.0, 16.0), device);
        let is_muted = Tensor::<2>::random([1, 16], Distribution::Default, device).greater_elem(0.7);
        Self {
            input: linear(encoder.size(), 16),
            order: Param::initialized(ParamId::new(), order),
            is_muted: Param::initialized(ParamId::new(), is_muted),
            offset: Tensor::random([1, 16], offset, device),
            policy: linear(16, encoder.rules().action_count()),
            value: linear(16, 1),
        }
    }
}

impl Model for Unusual {
    fn forward(&self, observations: &Observations) -> Heads {
        let first = self.input.forward(observations.one_hot()) + self.offset.clone();
        let trunk = relu(first).select(1, self.order.val()) * self.is_muted.val().bool_not().float();
        Heads::new(self.policy.forward(trunk.clone()), self.value.forward(trunk).tanh())
    }
}

#[test]
fn every_part_of_a_model_is_stored_or_else_it_is_refused() {
    let sandbox = Sandbox::new();
    let random = |encoder: &Encoder, device: &Device| Unusual::new(encoder, device, Distribution::Default);
    assert_has(&refusal(Trainer::with_model(config(&sandbox, "run"), random)), &["random part", "`Param`"]);
    assert!(!sandbox.path("run").exists());

    let first = std::sync::OnceLock::new();
    let build = |encoder: &Encoder, device: &Device| {
        let model = Unusual::new(encoder, device, Distribution::Bernoulli(1.0));
        first.get_or_init(|| (model.order.val().into_data(), model.is_muted.val().into_data()));
        model
    };
    Trainer::with_model(config(&sandbox, "run"), build).unwrap().train().unwrap();
    let stored = ModelCheckpoint::load(sandbox.path("run"), build).unwrap().model;
    assert_eq!(first.get(), Some(&(stored.order.val().into_data(), stored.is_muted.val().into_data())));
}

#[test]
fn a_model_of_ones_own_can_teach_a_built_in_network() {
    let sandbox = Sandbox::new();
    Trainer::with_model(config(&sandbox, "own"), Mixed::new).unwrap().train().unwrap();
    let teacher = ModelCheckpoint::load(sandbox.path("own"), Mixed::new).unwrap().evaluator();
    let mut without_tables = config(&sandbox, "taught");
    without_tables.run.table_boards = 0;
    let mut trainer = Trainer::new(without_tables.clone()).unwrap().teacher(teacher.clone()).unwrap();
    trainer.train_with(|_| ControlFlow::Break(())).unwrap();
    let games =
        kboo::train::SelfPlay::new(&without_tables).unwrap().play_batched(|| teacher.clone()).unwrap();
    assert_eq!(trainer.latest().metrics().simulations, games.simulations(), "the teacher has played");
    assert!(trainer.latest().network().is_some());

    let mut other = Config::default();
    other.run.dir = sandbox.path("other");
    assert!(matches!(Trainer::new(other).unwrap().teacher(teacher), Err(Error::OtherRules(_))));
}
