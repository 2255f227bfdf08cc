//! The shape of a built-in network.

use std::ops::Range;

use kboo_env::{Encoder, Inputs};
use kboo_rules::Rules;

use crate::Head;

/// The most hidden layers that a network may have.
pub const MAX_HIDDEN_LAYERS: usize = 8;
/// The most units in a hidden layer.
pub const MAX_WIDTH: usize = 2048;
/// The most residual blocks.
pub const MAX_BLOCKS: usize = 20;
/// The most weights. Their checkpoint is then still small enough to be read.
pub const MAX_WEIGHTS: usize = 60_000_000;

/// The shape of a built-in network: hidden layers, then residual blocks, then one layer for all heads.
///
/// A ReLU follows each hidden layer. A residual block has two layers as wide as the last hidden one, and
/// turns `x` into `relu(x + second(relu(first(x))))`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Architecture {
    /// What the observation that it reads shows.
    pub inputs: Inputs,
    /// The widths of the hidden layers.
    pub hidden: Vec<usize>,
    /// Whether the first of them squares its outputs, after its ReLU.
    pub squared: bool,
    /// How many residual blocks follow them.
    pub blocks: usize,
    /// Whether [`Head::Wdl`] stands in place of [`Head::Value`].
    pub wdl: bool,
    /// Whether [`Head::Lead`] does.
    pub lead: bool,
    /// Whether there is a [`Head::Margin`].
    pub margin: bool,
}

/// What a layer does, besides its product.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Hidden,
    /// Its input is kept for the next layer.
    OpensBlock,
    /// It adds what was kept, before its ReLU.
    ClosesBlock,
    /// It has no ReLU.
    Heads,
}

impl Architecture {
    /// Hidden layers of these widths over the plain observation, with a policy head and a value head.
    pub fn new(hidden: &[usize]) -> Self {
        let (inputs, hidden) = (Inputs::Plain, hidden.to_vec());
        Self { inputs, hidden, squared: false, blocks: 0, wdl: false, lead: false, margin: false }
    }

    /// The head that gives the value.
    pub fn value_head(&self) -> Head {
        match (self.wdl, self.lead) {
            (true, _) => Head::Wdl,
            (_, true) => Head::Lead,
            _ => Head::Value,
        }
    }

    /// Its heads, in the order of their columns in the last layer.
    pub fn heads(&self) -> impl Iterator<Item = Head> + use<> {
        [Head::Policy, self.value_head()].into_iter().chain(self.margin.then_some(Head::Margin))
    }

    /// Each head, and where its outputs lie among those of the last layer.
    pub fn columns(&self, rules: &Rules) -> Vec<(Head, Range<usize>)> {
        let mut end = 0;
        let place = |head: Head| {
            let start = end;
            end += head.width(rules);
            (head, start..end)
        };
        self.heads().map(place).collect()
    }

    /// The size of the observation, and then the outputs of each layer.
    pub fn widths(&self, rules: &Rules) -> Vec<usize> {
        let in_blocks = vec![self.hidden.last().copied().unwrap_or_default(); 2 * self.blocks];
        let of_heads = self.heads().map(|head| head.width(rules)).sum();
        [&[Encoder::with_inputs(rules, self.inputs).size()], &self.hidden[..], &in_blocks, &[of_heads]]
            .concat()
    }

    /// How many weights it has, biases included.
    pub fn weight_count(&self, rules: &Rules) -> usize {
        self.widths(rules).windows(2).map(|shape| (shape[0] + 1) * shape[1]).sum()
    }

    /// The role of each layer.
    pub(crate) fn roles(&self) -> Vec<Role> {
        let blocks = [Role::OpensBlock, Role::ClosesBlock].repeat(self.blocks);
        [vec![Role::Hidden; self.hidden.len()], blocks, vec![Role::Heads]].concat()
    }

    /// Says which limit it passes, if any.
    pub(crate) fn check(&self, rules: &Rules) -> Result<(), String> {
        let Self { hidden, blocks, .. } = self;
        if !(1..=MAX_HIDDEN_LAYERS).contains(&hidden.len())
            || hidden.iter().any(|width| !(1..=MAX_WIDTH).contains(width))
        {
            Err(format!(
                "a network has 1 to {MAX_HIDDEN_LAYERS} hidden layers of 1 to {MAX_WIDTH} units, not {hidden:?}"
            ))
        } else if self.wdl && self.lead {
            Err("a network has one head for the value, so not both `wdl` and `lead`".to_owned())
        } else if *blocks > MAX_BLOCKS {
            Err(format!("a network has at most {MAX_BLOCKS} residual blocks, not {blocks}"))
        } else if self.weight_count(rules) > MAX_WEIGHTS {
            Err(format!("a network has at most {MAX_WEIGHTS} weights, not {}", self.weight_count(rules)))
        } else {
            Ok(())
        }
    }
}
