//! A node's moves, eight to a vector, and the PUCT rule that picks among them.

use bytemuck::cast;
use kboo_util::exps;
use wide::{f32x8, i32x8};

use super::vectors::{LANES, blend, cube_roots, greatest, mask_of, only, sum, total};
use crate::MAX_ACTIONS;

/// The value of an illegal action: no bonus lifts it to that of a legal one.
const ILLEGAL: f32 = -1e20;
/// The lowest logit, and the negative of the highest.
const LOWEST: f32 = -1e4;

/// How a prior enters PUCT's bonus.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Priors {
    AsGiven,
    /// By its square root, with a floor, so that every move is tried sooner or later.
    SquareRoot,
    /// By its cube root, with such a floor. It is divided by `1.45 + visits`, and so falls more slowly at first.
    CubeRoot,
}

impl Priors {
    /// The bonus of each move, before it is multiplied by c_puct √N.
    #[inline(always)]
    fn bonus(self, edges: &Edges) -> f32x8 {
        let (priors, visits) = (f32x8::from(edges.priors), i32x8::from(edges.visits));
        match self {
            Self::AsGiven => priors / (visits + 1).round_float(),
            Self::SquareRoot => priors.fast_max(f32x8::splat(4e-4)).sqrt() / (visits + 1).round_float(),
            Self::CubeRoot => cube_roots(priors.fast_max(f32x8::splat(2e-5))) / (visits.round_float() + 1.45),
        }
    }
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
        self.visits = (i32x8::from(self.visits) + (only(lane) & i32x8::splat(visits))).into();
        self.values = blend(only(lane), f32x8::splat(value), self.values.into()).into();
    }
}

/// A node's visits: those of its edges, and one for its own evaluation.
#[inline(always)]
pub(crate) fn node_visits(edges: &[Edges]) -> i32 {
    1 + total(edges.iter().fold(i32x8::ZERO, |sums, edges| sums + i32x8::from(edges.visits)))
}

/// What an untried action is taken to be worth.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Guess {
    /// The guess for the action with the highest prior.
    pub favourite: f32,
    /// That for an action whose prior is 0 is lower by this much.
    pub spread: f32,
}

/// The logits within bounds, with the lowest for each that is NaN or not `legal`.
#[inline(always)]
fn clamped(logits: &[f32; LANES], legal: i32x8) -> f32x8 {
    let (logits, lowest) = (f32x8::from(*logits), f32x8::splat(LOWEST));
    blend(legal & cast::<_, i32x8>(logits.simd_gt(lowest)), logits.fast_min(-lowest), lowest)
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
    let (logits, mut top) = (&logits[..edges.len()], f32x8::splat(LOWEST));
    for (vector, logits) in logits.iter().enumerate() {
        top = top.fast_max(clamped(logits, mask_of(legal >> (LANES * vector))));
    }
    let (top, mut sums) = (greatest(top), f32x8::ZERO);
    for (vector, (edges, logits)) in edges.iter_mut().zip(logits).enumerate() {
        let legal = mask_of(legal >> (LANES * vector));
        let odds = f32x8::from(exps((clamped(logits, legal) - top).into()));
        let priors = blend(legal, odds, f32x8::ZERO);
        let guesses = guess.favourite - guess.spread * (1.0 - odds.sqrt());
        let values = blend(legal, guesses, f32x8::splat(ILLEGAL));
        *edges = Edges { priors: priors.into(), values: values.into(), ..Edges::NONE };
        sums += priors;
    }
    let scale = sum(sums).recip();
    for edges in edges {
        edges.priors = (f32x8::from(edges.priors) * scale).into();
    }
}

/// PUCT: the action with the highest `value + exploration × bonus`, where `exploration` is c_puct √N, and the bonus is
/// `prior / (1 + visits)` or another of the [`Priors`].
#[inline(always)]
pub(crate) fn select(node: &[Edges], exploration: f32, priors: Priors) -> usize {
    // Each score carries its action in its five lowest bits, so one maximum finds both.
    const ACTION: i32 = MAX_ACTIONS as i32 - 1;
    let (mut best, mut actions) = (f32x8::ZERO, i32x8::from([0, 1, 2, 3, 4, 5, 6, 7]));
    for edges in node {
        let bonus = exploration * priors.bonus(edges);
        // Adding 3 keeps scores clear of zero, where those bits would make slow subnormal numbers.
        let scores: i32x8 = cast((f32x8::from(edges.values) + 3.0) + bonus);
        best = cast::<_, f32x8>(scores & i32x8::splat(!ACTION) | actions).fast_max(best);
        actions += i32x8::splat(LANES as i32);
    }
    (greatest(best).to_bits() as i32 & ACTION) as usize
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
