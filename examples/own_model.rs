//! Trains a burn module of one's own: `cargo run --release --example own_model [FOLDER]`.
//!
//! The run is kept in `FOLDER`, by default `checkpoints/own-model`. A second start resumes it.

use std::ops::ControlFlow;

use kboo::arena::{Match, Player, Summary};

use kboo::burn; // `#[derive(Module)]` looks for this name.
use kboo::burn::module::Module;
use kboo::burn::nn::{Linear, LinearConfig};
use kboo::burn::tensor::Device;
use kboo::burn::tensor::activation::relu;
use kboo::env::Encoder;
use kboo::model::{Heads, Model, ModelCheckpoint, Observations, SparseLinear};
use kboo::{Config, Trainer};

const WIDTH: usize = 48;

/// A network with one residual block.
#[derive(Module, Debug)]
struct Residual {
    input: SparseLinear,
    block: [Linear; 2],
    policy: Linear,
    value: Linear,
}

impl Residual {
    fn new(encoder: &Encoder, device: &Device) -> Self {
        let linear = |outputs| LinearConfig::new(WIDTH, outputs).init(device);
        Self {
            input: SparseLinear::new(encoder, WIDTH, device),
            block: [linear(WIDTH), linear(WIDTH)],
            policy: linear(encoder.rules().action_count()),
            value: linear(1),
        }
    }
}

impl Model for Residual {
    fn forward(&self, observations: &Observations) -> Heads {
        let inputs = relu(self.input.forward(observations));
        let residual = self.block[1].forward(relu(self.block[0].forward(inputs.clone())));
        let trunk = relu(inputs + residual);
        Heads::new(self.policy.forward(trunk.clone()), self.value.forward(trunk).tanh())
    }

    fn is_hidden_weight(&self, name: &str) -> bool {
        name.starts_with("block.") && name.ends_with(".weight")
    }
}

fn main() -> kboo::Result<()> {
    let folder = std::env::args().nth(1).unwrap_or("checkpoints/own-model".to_owned());
    let mut config = Config::from_toml("selfplay.games = 128 \n run.table_boards = 100_000")?;
    config.run.dir = folder.clone().into();
    config.run.iterations = Some(25);
    Trainer::with_model(config, Residual::new)?.train_with(|iteration| {
        let metrics = iteration.metrics();
        if let Some(elo) = metrics.elo {
            println!(
                "iteration {:2}: policy loss {:.3}, Elo {elo:.0}",
                metrics.iteration, metrics.loss_policy
            );
        }
        ControlFlow::Continue(())
    })?;

    // With no simulations the model plays its bare policy, so what it wins, it has learned.
    let checkpoint = ModelCheckpoint::load(&folder, Residual::new)?;
    let trained = Player::batched("residual", checkpoint.evaluator(), 0);
    let greedy = kboo::player("greedy", &checkpoint.rules)?;
    let games = Match::new(&checkpoint.rules, [&trained, &greedy], 400).play()?;
    let summary = Summary::of(&games).expect("games were played");
    println!("Without a search, it scores {:.2} against greedy.", summary.score);
    assert!(summary.score_low > 0.5, "the model should beat greedy");
    Ok(())
}
