//! A node's moves, eight to a vector, and the PUCT rule that picks among them.

/// The most actions of any game, rounded up to whole vectors.
pub const MAX_ACTIONS: usize = 32;
pub(super) const LANES: usize = 8;

/// A number for each action, with zeros after the last.
pub type Policy = [f32; MAX_ACTIONS];

/// The value of an illegal action: no bonus lifts it to that of a legal one.
const ILLEGAL: f32 = -2.0;

/// Where an edge leads: a node's number, and what is known without looking at the node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Link(u32);

impl Link {
    const PROVEN: u32 = 1 << 31;
    const ABSENT: u32 = 1 << 30;
    const SAME_MOVER: u32 = 1 << 29;
    /// No node stands there: the move is untried, or its subtree was dropped.
    pub const NONE: Self = Self(Self::ABSENT);

    #[inline]
    pub fn to(node: usize, same_mover: bool) -> Self {
        Self(node as u32 | if same_mover { Self::SAME_MOVER } else { 0 })
    }

    /// The same link with the edge's value marked exact.
    #[inline]
    pub fn proven(self) -> Self {
        Self(self.0 | Self::PROVEN)
    }

    /// The same link to a node that has moved, or gone.
    pub fn moved(self, node: Option<usize>) -> Self {
        Self(self.0 & (Self::PROVEN | Self::SAME_MOVER) | node.map_or(Self::ABSENT, |node| node as u32))
    }

    #[inline]
    pub fn is_proven(self) -> bool {
        self.0 & Self::PROVEN != 0
    }

    #[inline]
    pub fn node(self) -> Option<usize> {
        (self.0 & Self::ABSENT == 0).then_some((self.0 & (Self::SAME_MOVER - 1)) as usize)
    }

    /// The node, if there is one and it is still worth searching.
    #[inline]
    pub fn open_node(self) -> Option<usize> {
        if self.is_proven() { None } else { self.node() }
    }

    /// Turns a value for the mover at the far end into one for the mover at the near end.
    #[inline]
    pub fn bring_back(self, value: f32) -> f32 {
        f32::from_bits(value.to_bits() ^ (!self.0 & Self::SAME_MOVER) << 2)
    }
}

/// Eight actions of a node. Values are those of the node's mover.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(super) struct Edges {
    pub priors: [f32; LANES],
    /// The mean of what came back; for an untried action, a guess.
    pub values: [f32; LANES],
    pub visits: [i32; LANES],
    pub links: [Link; LANES],
}

/// Appends the edges of a new node: softmax priors over the `legal` actions, each valued at `guess`.
#[inline]
pub(super) fn push_edges(edges: &mut Vec<Edges>, logits: &[[f32; LANES]], legal: u32, guess: f32) {
    const LIMIT: f32 = 1e4;
    let is_legal = |vector: usize, lane: usize| (legal >> (LANES * vector)) & (1 << lane) != 0;
    // Written as comparisons, these also turn NaN into the lowest logit.
    let tame = |logit: f32| if logit > -LIMIT { if logit < LIMIT { logit } else { LIMIT } } else { -LIMIT };
    let greater = |a: f32, b: f32| if a > b { a } else { b };
    let mut highest = [-LIMIT; LANES];
    for (vector, logits) in logits.iter().enumerate() {
        for lane in 0..LANES {
            highest[lane] =
                greater(highest[lane], if is_legal(vector, lane) { tame(logits[lane]) } else { -LIMIT });
        }
    }
    let highest = reduce(highest, greater);
    let (first, mut sums) = (edges.len(), [0.0; LANES]);
    for (vector, logits) in logits.iter().enumerate() {
        let (mut priors, mut values) = ([0.0; LANES], [0.0; LANES]);
        for lane in 0..LANES {
            let weight = exp(tame(logits[lane]) - highest);
            priors[lane] = if is_legal(vector, lane) { weight } else { 0.0 };
            values[lane] = if is_legal(vector, lane) { guess } else { ILLEGAL };
            sums[lane] += priors[lane];
        }
        edges.push(Edges { priors, values, visits: [0; LANES], links: [Link::NONE; LANES] });
    }
    let scale = reduce(sums, |a, b| a + b).recip();
    for edges in &mut edges[first..] {
        edges.priors = edges.priors.map(|prior| prior * scale);
    }
}

/// The action with the highest `value + boldness × prior / (1 + visits)`.
#[inline]
pub(super) fn select(node: &[Edges], boldness: f32) -> usize {
    // Each score carries its action in its five lowest bits, so one maximum finds both.
    const ACTION: u32 = MAX_ACTIONS as u32 - 1;
    let greater = |a: f32, b: f32| if a > b { a } else { b };
    let scores = |vector: usize| -> [f32; LANES] {
        let edges = &node[vector];
        std::array::from_fn(|lane| {
            // Adding 3 keeps scores clear of zero, where those bits would make slow subnormal numbers.
            let score = (edges.values[lane] + 3.0)
                + boldness * (edges.priors[lane] / (edges.visits[lane] + 1) as f32);
            f32::from_bits(score.to_bits() & !ACTION | (LANES * vector + lane) as u32)
        })
    };
    let mut best = scores(0);
    for vector in 1..node.len() {
        let scores = scores(vector);
        best = std::array::from_fn(|lane| greater(best[lane], scores[lane]));
    }
    (reduce(best, greater).to_bits() & ACTION) as usize
}

/// Combines eight numbers in three steps rather than seven.
#[inline(always)]
fn reduce(lanes: [f32; LANES], combine: impl Fn(f32, f32) -> f32) -> f32 {
    let half: [f32; 4] = std::array::from_fn(|lane| combine(lanes[lane], lanes[lane + 4]));
    combine(combine(half[0], half[2]), combine(half[1], half[3]))
}

/// `e^x` for `x` up to 0, within four millionths, and no smaller than `e^-30`. Unlike the platform's,
/// it vectorises, and gives the same bits everywhere.
#[inline(always)]
pub(crate) fn exp(x: f32) -> f32 {
    const ROUNDER: f32 = 12_582_912.0;
    let power = if x > -30.0 { x } else { -30.0 } * std::f32::consts::LOG2_E;
    let rounded = power + ROUNDER;
    let r = (power - (rounded - ROUNDER)) * std::f32::consts::LN_2;
    let square = r * r;
    let series = (1.0 + r) + square * ((0.5 + r * (1.0 / 6.0)) + square * (1.0 / 24.0 + r * (1.0 / 120.0)));
    f32::from_bits(series.to_bits().wrapping_add(rounded.to_bits() << 23))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exp_is_close_to_the_real_one() {
        for x in (0..3000).map(|step| step as f32 * -0.01) {
            assert!((exp(x) / x.exp() - 1.0).abs() < 1e-5, "{x}");
        }
        assert_eq!(exp(0.0), 1.0);
    }

    #[test]
    fn priors_are_the_softmax_over_legal_actions() {
        let mut logits = [[0.0; LANES]; 2];
        (logits[0][0], logits[0][1], logits[1][2]) = (50.0, 0.0, 3f32.ln());
        let mut edges = Vec::new();
        push_edges(&mut edges, &logits, 1 << 1 | 1 << 10, 0.0);
        assert_eq!(edges[0].priors[0], 0.0);
        assert!((edges[0].priors[1] - 0.25).abs() < 1e-5 && (edges[1].priors[2] - 0.75).abs() < 1e-5);
        assert_eq!(select(&edges, 1.0), 10);
        edges[1].visits[2] = 3;
        assert_eq!(select(&edges, 1.0), 1);
    }
}
