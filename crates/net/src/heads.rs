//! The outputs of a network, by name.

use kboo_rules::Rules;
use kboo_util::{exp, tanh};

/// One of the things that a network predicts. The last layer of a checkpoint holds its heads side by side.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Head {
    /// A logit for each action.
    Policy,
    /// One number, whose `tanh` is the mover's value.
    Value,
    /// Two numbers, a base and a slope. The mover's value is `tanh(base + slope × lead)`, for its
    /// [`Encoder::lead`](kboo_env::Encoder::lead). So a network need not learn what catching is for.
    Lead,
    /// The logits of the mover's win, draw and loss. The value is the chance of the first less that of the last.
    Wdl,
    /// One number, whose `tanh` is the [`Rules::margin_value`] of the mover's final margin. No search reads it.
    Margin,
}

impl Head {
    /// How many outputs it has in a game of these rules.
    pub fn width(self, rules: &Rules) -> usize {
        match self {
            Self::Policy => rules.action_count(),
            Self::Value | Self::Margin => 1,
            Self::Lead => 2,
            Self::Wdl => 3,
        }
    }

    /// Its name in a checkpoint.
    pub fn name(self) -> &'static str {
        match self {
            Self::Policy => "policy",
            Self::Value => "value",
            Self::Lead => "lead",
            Self::Wdl => "wdl",
            Self::Margin => "margin",
        }
    }
}

/// The mover's value, from the outputs of the `head` that gives it.
#[inline(always)]
pub(crate) fn value_of(head: Head, outputs: &[f32], lead: f32) -> f32 {
    match head {
        Head::Lead => tanh(outputs[0] + outputs[1] * lead),
        Head::Wdl => expected_result([outputs[0], outputs[1], outputs[2]]),
        _ => tanh(outputs[0]),
    }
}

#[inline(never)]
fn expected_result(logits: [f32; 3]) -> f32 {
    let top = logits[0].max(logits[1]).max(logits[2]);
    let [win, draw, loss] = logits.map(|logit| exp(logit - top));
    (win - loss) / (win + draw + loss)
}
