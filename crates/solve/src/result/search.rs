//! Depth-first proof-number search (df-pn), as one thread does it.
//!
//! The mover needs one move that reaches the goal, so the mover's cost is that of the cheapest. The opponent must
//! answer them all, so the opponent's cost is their sum. The search goes down the cheapest move, and stays there until
//! that is proven or its costs pass limits at which another move, here or further up, is clearly cheaper.

use kboo_rules::Seat;
use kboo_search::{Evaluator, NodeCounter};

use super::proof_numbers::{Opinion, ProofNumbers};
use super::team::Team;
use super::transpositions::{Entry, Knowledge, TranspositionTable};
use crate::line::{Line, Scope, Step};

/// A move is left once it costs the mover this many times as much as the next best. Where all moves seem to fail, each must
/// be answered anyway, so it pays to stay longer.
const PATIENCE: f32 = 1.2;
const PATIENCE_IF_FAILING: f32 = 6.0;
/// A visit goes on at least until a cost has grown by this factor, so that every search comes to an end.
const LEAST_GROWTH: f32 = 1.1;
/// The positions between two looks at the clock and at what other threads have proven.
const PERIOD: u64 = 128;
/// No line is followed further, so that a thread's stack of [`STACK_BYTES`] is enough.
const DEEPEST: usize = 30_000;
pub(super) const STACK_BYTES: usize = 128 << 20;

/// How a visit to a position ended.
#[derive(Clone, Copy, Debug)]
pub(super) enum Standing {
    Open(ProofNumbers),
    /// `winner` reaches the goal, and if that is the mover, by `action`.
    Proven {
        winner: Seat,
        action: usize,
        scope: Scope,
    },
}

/// A move whose result is not known.
struct Child {
    step: Step,
    action: usize,
    costs: ProofNumbers,
}

/// A position under way. Its open moves are those of [`Searcher::children`] from `first` on.
struct Node {
    mover: Seat,
    first: usize,
    /// The action that reaches the goal, once one is known.
    winning: Option<usize>,
    /// What that action depends on, or else all those that are known to fail.
    scope: Scope,
    costs: ProofNumbers,
}

impl Node {
    /// Takes in that `winner` reaches the goal after `action`.
    #[inline]
    fn learn(&mut self, action: usize, winner: Seat, scope: Scope) {
        match (winner == self.mover, self.winning) {
            (true, None) => (self.winning, self.scope) = (Some(action), scope),
            (true, Some(_)) if scope.height < self.scope.height => {
                (self.winning, self.scope) = (Some(action), scope)
            }
            (false, None) => self.scope = self.scope.and(scope),
            _ => {}
        }
    }
}

pub(super) struct Searcher<'a> {
    pub line: Line<'a>,
    pub known: &'a TranspositionTable,
    pub team: &'a Team<'a>,
    evaluator: &'a mut dyn Evaluator,
    children: Vec<Child>,
    nodes: u64,
    /// How many of them the team has been told of.
    reported: u64,
    counter: NodeCounter,
    /// Positions this deep in the line are left, since the search is over or another thread has proven one.
    left_from: usize,
    /// The depth of the position to be proven.
    base: usize,
}

impl<'a> Searcher<'a> {
    pub fn new(
        line: Line<'a>,
        known: &'a TranspositionTable,
        team: &'a Team<'a>,
        evaluator: &'a mut dyn Evaluator,
    ) -> Self {
        Self {
            line,
            known,
            team,
            evaluator,
            children: Vec::new(),
            nodes: 0,
            reported: 0,
            counter: NodeCounter::start(),
            left_from: usize::MAX,
            base: 0,
        }
    }

    /// Who reaches the goal from a live position at the end of the line, and if that is the mover, by which action.
    /// Gives `None` if the team stops first.
    pub fn prove(&mut self, step: &Step) -> Option<(Seat, usize)> {
        loop {
            if let Some(Standing::Proven { winner, action, .. }) = self.recall(step) {
                return Some((winner, action));
            } else if self.team.is_stopped() {
                return None;
            }
            (self.left_from, self.base) = (usize::MAX, self.line.steps.len());
            if let Standing::Proven { winner, action, .. } = self.visit(step, ProofNumbers::UNLIMITED) {
                return Some((winner, action));
            }
        }
    }

    /// What the table says of a position on this line.
    #[inline]
    pub fn recall(&self, step: &Step) -> Option<Standing> {
        Some(match self.known.get(self.line.key(step))?.knowledge {
            Knowledge::Open(costs) => Standing::Open(costs),
            Knowledge::Proven { winner, action, reuse } => {
                Standing::Proven { winner, action, scope: self.line.reused(step, reuse)? }
            }
        })
    }

    /// Searches a position until it is proven, or a cost reaches its limit.
    fn visit(&mut self, step: &Step, limits: ProofNumbers) -> Standing {
        let (key, mover, began) = (self.line.key(step), step.state.mover(), self.nodes);
        let mut node = Node {
            mover,
            first: self.children.len(),
            winning: None,
            scope: Scope::default(),
            costs: ProofNumbers([1.0; 2]),
        };
        self.line.push(step);
        self.count_node();
        self.expand(step, &mut node);
        self.team.enter(key);
        while let Some((at, limits)) = self.choose(&mut node, limits) {
            let Child { step, action, .. } = self.children[at];
            match self.visit(&step, limits) {
                Standing::Open(costs) => self.children[at].costs = costs,
                Standing::Proven { winner, scope, .. } => {
                    node.learn(action, winner, scope);
                    self.children.remove(at);
                }
            }
            if self.left_from == self.line.steps.len() {
                self.left_from = usize::MAX;
            }
            self.drop_proven(&mut node);
        }
        self.team.leave(key);
        self.line.pop();
        let is_open = node.winning.is_none() && self.children.len() > node.first;
        self.children.truncate(node.first);

        let (mut standing, mut knowledge) = (Standing::Open(node.costs), Knowledge::Open(node.costs));
        if !is_open {
            let (winner, action) = node.winning.map_or((mover.opponent(), 0), |action| (mover, action));
            let (scope, reuse) = self.line.close(step, winner, node.scope);
            standing = Standing::Proven { winner, action, scope };
            knowledge = reuse.map_or(knowledge, |reuse| Knowledge::Proven { winner, action, reuse });
        }
        let work = self.known.get(key).map_or(0.0, |entry| entry.work) + (self.nodes - began) as f32;
        self.known.put(key, Entry { knowledge, work });
        standing
    }

    /// Lists the moves whose results neither the rules, the tables nor earlier visits tell, each with its costs.
    #[inline(always)]
    fn expand(&mut self, step: &Step, node: &mut Node) {
        const UNSEEN: ProofNumbers = ProofNumbers([0.0; 2]);
        for action in step.state.legal() {
            let step = self.line.after(action);
            match self.line.winner_by_rules(&step).or_else(|| self.line.winner_by_tables(&step)) {
                Some(winner) => node.learn(action, winner, step.scope),
                None => self.children.push(Child { step, action, costs: UNSEEN }),
            }
            if node.winning.is_some() {
                return;
            }
        }
        self.children[node.first..].iter().for_each(|child| self.known.touch(self.line.key(&child.step)));
        for at in (node.first..self.children.len()).rev() {
            match self.recall(&self.children[at].step) {
                Some(Standing::Proven { winner, scope, .. }) => {
                    node.learn(self.children.remove(at).action, winner, scope);
                }
                Some(Standing::Open(costs)) => self.children[at].costs = costs,
                None => {}
            }
        }
        let mut opinion = None;
        let unseen = |child: &&mut Child| child.costs == UNSEEN && node.winning.is_none();
        for child in self.children[node.first..].iter_mut().filter(unseen) {
            let opinion =
                opinion.get_or_insert_with(|| Opinion::new(&self.line, &step.state, self.evaluator));
            child.costs = opinion.costs(&self.line, child.action, &child.step.state);
        }
    }

    /// Takes in the moves that have meanwhile been proven on other lines.
    #[inline(always)]
    fn drop_proven(&mut self, node: &mut Node) {
        for at in (node.first..self.children.len()).rev() {
            if let Some(Standing::Proven { winner, scope, .. }) = self.recall(&self.children[at].step) {
                node.learn(self.children.remove(at).action, winner, scope);
            }
        }
    }

    /// Sums up a node's costs. Unless its visit is over, gives the child to visit next, and the limits for that.
    #[inline(always)]
    fn choose(&self, node: &mut Node, limits: ProofNumbers) -> Option<(usize, ProofNumbers)> {
        let (mover, other, children) = (node.mover, node.mover.opponent(), &self.children[node.first..]);
        if node.winning.is_some() || children.is_empty() {
            return None;
        }
        node.costs[mover] =
            children.iter().map(|child| child.costs[mover]).fold(ProofNumbers::MOST, f32::min);
        node.costs[other] =
            children.iter().map(|child| child.costs[other]).sum::<f32>().min(ProofNumbers::MOST);
        let depth = self.line.steps.len();
        let is_over = Seat::BOTH.into_iter().any(|seat| node.costs[seat] >= limits[seat]);
        if is_over || depth > self.left_from || depth >= DEEPEST {
            return None;
        }
        // Where the mover seems to fail, every move must be answered, so threads do best to take different ones.
        let is_failing = node.costs[mover] > node.costs[other];
        let crowd =
            |child: &Child| if is_failing { self.team.threads_at(self.line.key(&child.step)) } else { 0 };
        let rank = |child: &Child| (crowd(child), child.costs[mover].to_bits());
        let (chosen, child) = children.iter().enumerate().min_by_key(|(_, child)| rank(child))?;
        let others = || children.iter().enumerate().filter(|&(at, _)| at != chosen).map(|(_, child)| child);
        let second = others().map(|child| child.costs[mover]).fold(f32::INFINITY, f32::min);
        let mut own = limits;
        own[mover] = limits[mover].min(second * if is_failing { PATIENCE_IF_FAILING } else { PATIENCE });
        own[other] = limits[other] - others().map(|child| child.costs[other]).sum::<f32>();
        for seat in Seat::BOTH {
            own[seat] = own[seat].max(LEAST_GROWTH * child.costs[seat]);
        }
        Some((node.first + chosen, own))
    }

    #[inline(always)]
    fn count_node(&mut self) {
        self.nodes += self.counter.count();
        if self.nodes - self.reported >= PERIOD {
            self.team.count(self.nodes - std::mem::replace(&mut self.reported, self.nodes));
            let is_proven = |step| matches!(self.recall(step), Some(Standing::Proven { .. }));
            let proven = self.line.steps.iter().skip(self.base).position(is_proven).map(|at| at + self.base);
            self.left_from = if self.team.is_stopped() { 0 } else { proven.unwrap_or(usize::MAX) };
        }
    }
}

impl Drop for Searcher<'_> {
    fn drop(&mut self) {
        self.team.count(self.nodes - self.reported);
    }
}
