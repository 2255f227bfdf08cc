//! A node's moves, eight to a vector, and the PUCT rule that picks among them.

use kboo_util::exps;

use crate::MAX_ACTIONS;

pub(crate) const LANES: usize = 8;

/// The value of an illegal action: no bonus lifts it to that of a legal one.
const ILLEGAL: f32 = -1e20;
/// The lowest logit, and the negative of the highest.
const LOWEST: f32 = -1e4;
/// Under [`Priors::Flattened`], a smaller prior counts as this one.
const LEAST_PRIOR: f32 = 4e-4;

/// How a prior enters PUCT's bonus.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Priors {
    AsGiven,
    /// By its square root, and no less than that of [`LEAST_PRIOR`]. So every move is tried sooner or later.
    Flattened,
}

/// A vector of what `each` gives for every lane. Plain loops like this one become the widest instructions at hand.
#[inline(always)]
pub(crate) fn lanes<T: Copy + Default>(each: impl Fn(usize) -> T) -> [T; LANES] {
    let mut vector = [T::default(); LANES];
    for (lane, number) in vector.iter_mut().enumerate() {
        *number = each(lane);
    }
    vector
}

/// For each lane, a vector that has all bits set there and none elsewhere.
static ONLY: [[i32; LANES]; LANES] = {
    let (mut table, mut lane) = ([[0; LANES]; LANES], 0);
    while lane < LANES {
        table[lane][lane] = -1;
        lane += 1;
    }
    table
};

/// `yes` if `mask` has all its bits set, and `no` if it has none.
#[inline(always)]
fn blend(mask: i32, yes: f32, no: f32) -> f32 {
    f32::from_bits(yes.to_bits() & mask as u32 | no.to_bits() & !mask as u32)
}

/// Where an edge leads: a node's number, and what is known without looking at the node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Link(u32);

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
    pub fn moved(self, node: Option<u32>) -> Self {
        Self(self.0 & (Self::PROVEN | Self::SAME_MOVER) | node.unwrap_or(Self::ABSENT))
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

    /// Turns a value for the mover at the far end into one for the mover at the near end. The tree keeps
    /// plain numbers in its vectors, so this is the one place where their view changes.
    #[inline]
    pub fn flip_view(self, value: f32) -> f32 {
        f32::from_bits(value.to_bits() ^ (!self.0 & Self::SAME_MOVER) << 2)
    }
}

/// Eight actions of a node. Values are those of the node's mover.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(crate) struct Edges {
    pub priors: [f32; LANES],
    /// The mean of what came back; for an untried action, a guess.
    pub values: [f32; LANES],
    pub visits: [i32; LANES],
    pub links: [Link; LANES],
}

impl Edges {
    /// Eight illegal actions.
    pub const NONE: Self = Self {
        priors: [0.0; LANES],
        values: [ILLEGAL; LANES],
        visits: [0; LANES],
        links: [Link::NONE; LANES],
    };

    /// Counts some visits, and gives the action a new value. Whole vectors are written, because a vector
    /// that is read soon after one of its lanes was written has to wait.
    #[inline(always)]
    pub fn visit(&mut self, lane: usize, visits: i32, value: f32) {
        let only = &ONLY[lane];
        self.visits = lanes(|at| self.visits[at] + (visits & only[at]));
        self.values = lanes(|at| blend(only[at], value, self.values[at]));
    }
}

/// What an untried action is taken to be worth.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Guess {
    /// The guess for the action with the highest prior.
    pub favourite: f32,
    /// That for an action whose prior is 0 is lower by this much.
    pub spread: f32,
}

/// For each lane, all bits if it is `legal`; and its logit within bounds, or the lowest if it is illegal or NaN.
#[inline(always)]
fn tamed(logits: &[f32; LANES], legal: u32) -> ([i32; LANES], [f32; LANES]) {
    let is_legal = lanes(|at| -i32::from(legal & 1 << at != 0));
    (is_legal, lanes(|at| blend(is_legal[at], lesser(greater(logits[at], LOWEST), -LOWEST), LOWEST)))
}

/// Appends the edges of a new node.
#[inline(always)]
pub(crate) fn push_edges(edges: &mut Vec<Edges>, logits: &[[f32; LANES]], legal: u32, guess: Guess) {
    let first = edges.len();
    edges.extend(logits.iter().map(|_| Edges::NONE));
    fill_edges(&mut edges[first..][..logits.len()], logits, legal, guess);
}

/// Writes the edges of a new node, with softmax priors over the `legal` actions.
#[inline(always)]
pub(crate) fn fill_edges(edges: &mut [Edges], logits: &[[f32; LANES]], legal: u32, guess: Guess) {
    let (logits, mut top) = (&logits[..edges.len()], LOWEST);
    for (vector, logits) in logits.iter().enumerate() {
        top = greater(top, greatest(tamed(logits, legal >> (LANES * vector)).1));
    }
    let mut sums = [0.0; LANES];
    for (vector, (edges, logits)) in edges.iter_mut().zip(logits).enumerate() {
        let (is_legal, logits) = tamed(logits, legal >> (LANES * vector));
        let odds = exps(lanes(|at| logits[at] - top));
        let priors = lanes(|at| blend(is_legal[at], odds[at], 0.0));
        let values = lanes(|at| {
            blend(is_legal[at], guess.favourite - guess.spread * (1.0 - odds[at].sqrt()), ILLEGAL)
        });
        *edges = Edges { priors, values, ..Edges::NONE };
        sums = lanes(|at| sums[at] + priors[at]);
    }
    let scale = sum(sums).recip();
    for edges in edges {
        edges.priors = lanes(|at| edges.priors[at] * scale);
    }
}

/// PUCT: the action with the highest `value + exploration × prior / (1 + visits)`, where `exploration` is c_puct √N.
#[inline(always)]
pub(crate) fn select(node: &[Edges], exploration: f32, priors: Priors) -> usize {
    // Each score carries its action in its five lowest bits, so one maximum finds both.
    const ACTION: i32 = MAX_ACTIONS as i32 - 1;
    let mut best = [0.0; LANES];
    for (edges, first) in node.iter().zip((0..).step_by(LANES)) {
        let weights = match priors {
            Priors::AsGiven => edges.priors,
            Priors::Flattened => lanes(|at| greater(edges.priors[at], LEAST_PRIOR).sqrt()),
        };
        // Adding 3 keeps scores clear of zero, where those bits would make slow subnormal numbers.
        let scores = lanes(|at| {
            (edges.values[at] + 3.0) + exploration * (weights[at] / (edges.visits[at] + 1) as f32)
        });
        best = lanes(|at| {
            greater(
                f32::from_bits((scores[at].to_bits() as i32 & !ACTION | (first + at as i32)) as u32),
                best[at],
            )
        });
    }
    // No score is negative, so as integers they keep their order.
    (lanes(|at| best[at].to_bits() as i32).into_iter().fold(0, i32::max) & ACTION) as usize
}

/// The greater of two numbers, or `b` if `a` is NaN.
#[inline(always)]
pub(crate) fn greater(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

#[inline(always)]
fn lesser(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

#[inline(always)]
pub(crate) fn greatest(numbers: [f32; LANES]) -> f32 {
    let [low, high]: [wide::f32x4; 2] = bytemuck::cast(numbers);
    // `wide`'s own reductions hold an SSE instruction in assembly. Amid AVX code, that makes Intel's processors
    // switch modes, which takes longer than the whole rest of a simulation.
    let four = low.fast_max(high);
    let [_, _, third, fourth] = four.to_array();
    let [first, second, ..] =
        four.fast_max(wide::f32x4::from_array([third, fourth, third, fourth])).to_array();
    greater(first, second)
}

#[inline(always)]
pub(crate) fn sum(numbers: [f32; LANES]) -> f32 {
    let [low, high]: [wide::f32x4; 2] = bytemuck::cast(numbers);
    let [a, b, c, d] = (low + high).to_array();
    (a + c) + (b + d)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn priors_are_the_softmax_over_legal_actions() {
        let mut logits = [[0.0; LANES]; 2];
        (logits[0][0], logits[0][1], logits[1][2]) = (50.0, 0.0, 3f32.ln());
        let mut edges = Vec::new();
        push_edges(&mut edges, &logits, 1 << 1 | 1 << 10, Guess::default());
        assert_eq!(edges[0].priors[0], 0.0);
        assert!((edges[0].priors[1] - 0.25).abs() < 1e-5 && (edges[1].priors[2] - 0.75).abs() < 1e-5);
        assert_eq!(select(&edges, 1.0, Priors::AsGiven), 10);
        edges[1].visits[2] = 3;
        assert_eq!(select(&edges, 1.0, Priors::AsGiven), 1);
    }
}
