//! A learner in a state file.

use std::sync::Arc;

use kboo_net::TensorFile;
use kboo_run::Config;

use super::optimiser::OptimiserState;
use super::steps::Learner;
use crate::model::{AnyModel, Perceptron, SharedModel, read_model, write_model};

const PARAMETERS: &str = "parameters";

impl Learner {
    /// Adds the model and the optimisers' states to a file.
    pub fn write(&self, file: &mut TensorFile) {
        write_model(&*self.model, file, PARAMETERS);
        self.optimisers
            .iter()
            .zip(&*self.parameters)
            .for_each(|(state, parameter)| state.write(parameter, file));
    }

    /// Reads what [`Learner::write`] wrote after this many steps, for the user's `own` model or the built-in one.
    pub fn read(
        file: &TensorFile,
        config: &Config,
        own: Option<&SharedModel>,
        steps: usize,
    ) -> Result<Self, String> {
        let like = own.cloned().map_or_else(|| blank_perceptron(file, config), Ok)?;
        let learner = Self::new(config.encoder(), read_model(&*like, file, PARAMETERS)?);
        let states = learner.parameters.iter().map(|parameter| OptimiserState::read(parameter, file, steps));
        Ok(Self { optimisers: states.collect::<Result<_, _>>()?, steps, ..learner })
    }

    /// Reads a state file of version 1. That holds a perceptron as `layers`, and two running means of
    /// the same shape as `moments.0` and `moments.1`. Where Muon learns, the first is its momentum.
    pub fn read_version_1(file: &TensorFile, config: &Config, steps: usize) -> Result<Self, String> {
        let architecture = &config.network.architecture();
        let widths = architecture.widths(&config.rules);
        let perceptron = |name: &str| {
            file.layers(name, &widths).map(|layers| Perceptron::new(&config.rules, architecture, &layers))
        };
        let learner = Self::new(config.encoder(), Arc::new(perceptron("layers")?));
        if steps == 0 {
            return Ok(learner);
        }
        let moments = perceptron("moments.0")?.values().into_iter().zip(perceptron("moments.1")?.values());
        let states = learner.parameters.iter().zip(moments).map(|(parameter, (first, second))| {
            if parameter.is_hidden_weight {
                OptimiserState::muon(first)
            } else {
                OptimiserState::adamw(steps, first, second)
            }
        });
        Ok(Self { optimisers: states.collect(), steps, ..learner })
    }
}

/// A perceptron of the shape that a file holds, whose weights do not matter. Its first layer may have yet to grow to
/// that of the settings.
fn blank_perceptron(file: &TensorFile, config: &Config) -> Result<SharedModel, String> {
    let mut architecture = config.network.architecture();
    let stored = file.shape(&format!("{PARAMETERS}.input.bias"))?.iter().product();
    architecture.hidden[0] = architecture.hidden[0].min(stored);
    let perceptron = Perceptron::untrained(&config.rules, architecture, 0);
    Ok(Arc::new(perceptron.map_err(|error| error.to_string())?))
}
