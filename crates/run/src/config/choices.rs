//! The settings whose value is one of a few words.

use kboo_env::Inputs;
use kboo_rules::Reward;
use serde::{Serialize, Serializer};

/// Declares enums, each variant as `Name = "its word"`.
macro_rules! choices {
    ($($(#[$about:meta])* $Choice:ident { $($(#[$doc:meta])* $Variant:ident = $word:literal,)* })*) => {$(
        $(#[$about])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
        #[non_exhaustive]
        pub enum $Choice { $($(#[$doc])* #[serde(rename = $word)] $Variant,)* }

        impl $Choice {
            pub(crate) const NAMED: &[(&str, Self)] = &[$(($word, Self::$Variant),)*];

            /// Its name in a config.
            pub fn name(self) -> &'static str {
                Self::NAMED[self as usize].0
            }
        }
    )*};
}

choices! {
    /// The choices of `run.device`.
    DeviceName {
        /// The processor.
        Cpu = "cpu",
        /// A GPU through Vulkan, Metal or DirectX.
        Wgpu = "wgpu",
        /// An NVIDIA GPU.
        Cuda = "cuda",
    }
    /// The choices of `network.value`.
    ValueHead {
        /// One number from -1 to 1, learned by its squared error.
        Scalar = "scalar",
        /// The same, but made of a base and of a slope by which the mover's lead in seeds counts.
        Lead = "lead",
        /// The chances of a win, a draw and a loss, learned by their cross-entropy.
        Wdl = "wdl",
    }
    /// The choices of `selfplay.gumbel_target`: how Gumbel search turns values into its policy target.
    GumbelTarget {
        /// Values count as they are, and an untried move has the network's value of the position.
        Plain = "plain",
        /// As in the paper's own code: an untried move has the mixed value, and values are rescaled to run from 0 to 1.
        Paper = "paper",
    }
    /// The choices of `selfplay.first_play`: where the guess for an untried move starts.
    FirstPlay {
        /// At the network's value of the position.
        Position = "position",
        /// At 0, as in AlphaZero.
        Zero = "zero",
    }
    /// The choices of `learner.optimizer`.
    OptimizerName {
        /// Muon for the weights between hidden layers, and AdamW for all others.
        Muon = "muon",
        /// AdamW for all weights.
        AdamW = "adamw",
        /// Stochastic gradient descent with a momentum of 0.9.
        Sgd = "sgd",
    }
    /// The choices of `learner.schedule`: how the learning rate falls until the run's limit.
    ScheduleName {
        /// In a straight line.
        Linear = "linear",
        /// Along half a wave of the cosine.
        Cosine = "cosine",
        /// Not at all.
        Constant = "constant",
        /// To a tenth after each of a seventh, three sevenths and five sevenths of the run, as in AlphaZero.
        Step = "step",
    }
}

pub(crate) fn write_reward<S: Serializer>(reward: &Reward, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(reward.name())
}

pub(crate) fn write_inputs<S: Serializer>(inputs: &Inputs, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(inputs.name())
}
