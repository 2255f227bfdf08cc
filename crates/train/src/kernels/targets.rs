//! What the heads are trained towards, and how far they are from it.

use burn::tensor::Tensor;
use kboo_rules::Rules;
use kboo_run::LearnerSettings;

use super::floats;
use crate::selfplay::Sample;

/// Some samples, which are part of a batch. The losses of all its parts add up to the batch's mean.
pub(crate) struct Targets<'a> {
    pub rules: &'a Rules,
    pub samples: &'a [Sample<'a>],
    pub batch_size: usize,
    pub weights: LossWeights,
}

/// How much the other heads' losses count beside the policy's, and what a drawn game counts in a target.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct LossWeights {
    pub value: f64,
    pub margin: f64,
    pub draw: f32,
}

impl LossWeights {
    pub fn new(settings: &LearnerSettings, draw: f32) -> Self {
        Self { value: settings.value_weight, margin: settings.margin_weight, draw }
    }
}

/// Means over the positions learned.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Losses {
    /// The cross-entropy of the search's policy and the network's, in nats.
    pub policy: f64,
    /// The squared error of the value.
    pub value: f64,
    /// The cross-entropy of a win/draw/loss head, if there is one.
    pub wdl: Option<f64>,
    /// The squared error of a margin head, if there is one.
    pub margin: Option<f64>,
    /// The entropy of the network's policy, in nats.
    pub entropy: f64,
    /// How many positions that were.
    pub samples: u64,
}

impl Losses {
    pub fn are_finite(&self) -> bool {
        (self.policy + self.value + self.wdl.unwrap_or(0.0) + self.margin.unwrap_or(0.0)).is_finite()
    }

    pub fn plus(self, other: Self, weight: f64) -> Self {
        let optional = |own: Option<f64>, other: Option<f64>| Some(own.unwrap_or(0.0) + weight * other?);
        Self {
            wdl: optional(self.wdl, other.wdl),
            margin: optional(self.margin, other.margin),
            policy: self.policy + weight * other.policy,
            value: self.value + weight * other.value,
            entropy: self.entropy + weight * other.entropy,
            samples: self.samples + other.samples,
        }
    }
}

/// A sum of losses. What a GPU has computed stays there until it is [read](Tally::read), so no step waits for it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tally {
    known: Losses,
    /// Further terms: the policy's, the value's, the entropy, and then those of the other heads that `known` has.
    pending: Option<Tensor<1>>,
}

impl From<Losses> for Tally {
    fn from(known: Losses) -> Self {
        Self { known, pending: None }
    }
}

impl Tally {
    /// The losses of so many `samples`, each as a tensor of one number.
    pub(super) fn of_tensors(
        usual: [Tensor<1>; 3],
        [wdl, margin]: [Option<Tensor<1>>; 2],
        samples: usize,
    ) -> Self {
        let zero = |head: &Option<Tensor<1>>| head.as_ref().map(|_| 0.0);
        let known =
            Losses { wdl: zero(&wdl), margin: zero(&margin), samples: samples as u64, ..Losses::default() };
        let parts = usual.into_iter().chain(wdl).chain(margin).map(Tensor::without_autodiff);
        Self { known, pending: Some(Tensor::cat(parts.collect(), 0)) }
    }

    pub fn plus(self, other: Self) -> Self {
        let pending = self.pending.into_iter().chain(other.pending).reduce(|sum, term| sum + term);
        Self { known: self.known.plus(other.known, 1.0), pending }
    }

    pub fn read(self) -> Losses {
        let (mut losses, terms) = (self.known, self.pending.map(floats).unwrap_or_default());
        let Losses { policy, value, entropy, wdl, margin, .. } = &mut losses;
        let parts = [policy, value, entropy].into_iter().chain(wdl).chain(margin);
        parts.zip(terms).for_each(|(part, term)| *part += f64::from(term));
        losses
    }
}
