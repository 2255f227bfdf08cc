//! Graph search: one node for each position, however it is reached.
//!
//! A node's value is not a running mean. It is worked out anew from its edges, each of which holds what its child
//! was worth when the search last came back over it. So what one path has found serves every path.
//!
//! That also lets an edge take several simulations as one *batch*, in proportion to its visits. The nodes near the
//! root are then updated seldom, which saves time and keeps threads out of each other's way.
//!
//! # Repetitions
//!
//! A repetition ends the game, so what a position is worth can depend on the way to it. Proofs stay sound by two rules.
//!
//! - A move back to a position of the game itself is a repetition on every path, so its result is exact.
//! - A move back to a position of the current path is scored as a repetition, but proves nothing. A node is thus
//!   proven only if no cycle can be reached from it, and then no path to it can matter.
//!
//! Where that would not do, positions between two catches get a private node for each path, as in a tree.

mod backup;
mod guide;
mod nodes;
mod threads;

use std::ops::ControlFlow::{Break, Continue};

use kboo_rules::{Position, State};

use self::guide::Guide;
pub(crate) use self::nodes::{Nodes, Owned};
use crate::Evaluator;
use crate::context::Context;
use crate::tree::edges::{Edges, Link};
use crate::tree::vectors::LANES;
use crate::tree::{Node, Parents};

/// A batch has one simulation, and one more for every so many visits of its edge.
const VISITS_PER_SIMULATION: u32 = 8;
const LARGEST_BATCH: u32 = 64;
/// To other threads, the simulations of a batch under way look as if they had come back this much below their edge's value.
const VIRTUAL_LOSS: f32 = 0.5;
/// The virtual losses of many threads stop here, since PUCT would take a far lower value for that of an illegal move.
const LOWEST_VALUE: f32 = -2.5;
/// With so few seeds on the board, a tree can follow every line to its repetition, and so prove the result.
const FEW_SEEDS: usize = 4;

/// One edge of a path, and its batch.
#[derive(Clone, Copy, Debug)]
struct Step {
    node: usize,
    action: usize,
    link: Link,
    /// That of `node`.
    guide: Guide,
    /// The edge's value when the batch began.
    value: f32,
    /// The simulations of the batch that are done, and those that are left.
    done: u32,
    left: u32,
}

/// Where one thread is in a graph.
#[derive(Clone, Debug, Default)]
pub(crate) struct Walk {
    /// The edges from the root on whose batches are under way.
    path: Vec<Step>,
}

/// What lies at the end of a path.
enum Leaf {
    /// A value for the last edge's mover, and the link that the edge is to have.
    Known(f32, Link),
    /// A position to evaluate, and how its node can be reached.
    New(State, Parents),
}

/// A walk, together with what it walks in.
pub(crate) struct Walker<'a, N> {
    pub context: &'a Context,
    pub nodes: N,
    pub walk: &'a mut Walk,
    pub stray_value: &'a mut Option<f32>,
}

impl Walk {
    /// Whether no batch is under way, so that all nodes are up to date.
    #[inline(always)]
    pub fn is_at_root(&self) -> bool {
        self.path.is_empty()
    }

    /// Forgets the batches under way.
    pub fn abandon(&mut self) {
        self.path.clear();
    }
}

impl<N: Nodes> Walker<'_, N> {
    /// Unless a batch is under way, begins one of at most `most` simulations: through the action `first`, or else by PUCT.
    #[inline(always)]
    pub fn begin(&mut self, root: usize, first: Option<usize>, most: u64) -> &mut Self {
        if self.walk.is_at_root() {
            let (options, most) = (&self.context.options, most.min(LARGEST_BATCH.into()) as u32);
            let step = self.nodes.with(
                root,
                #[inline(always)]
                |node, edges| {
                    let guide = Guide::at_root(self.context, node);
                    node.choice =
                        first.map_or_else(|| guide.choose_at_root(options, node, edges), |first| first as u8);
                    Self::enter(self.context, root, node, edges, guide, most)
                },
            );
            self.walk.path.push(step);
        }
        self
    }

    /// The position that the next simulation will evaluate, if it needs one.
    pub fn next_leaf(&mut self) -> Option<State> {
        if let Leaf::New(state, _) = self.descend() { Some(state) } else { None }
    }

    /// Goes on with the batch until one value has come back. Gives the simulations that this counts for:
    /// the rest of an edge's batch if its value is exact, and else one.
    #[inline(always)]
    pub fn simulate(&mut self, evaluator: &mut impl Evaluator) -> u32 {
        let (value, link) = match self.descend() {
            Leaf::Known(value, link) => (value, link),
            Leaf::New(state, parents) => self.expand(&state, parents, evaluator),
        };
        let last = self.last();
        let simulations = if link.is_proven() { last.left } else { 1 };
        (last.link, last.done) = (link, last.done + simulations);
        self.back_up(value, false);
        simulations
    }

    /// Ends the batches under way, so that all that they have found reaches the root.
    pub fn finish(&mut self) {
        // The last edge has only been chosen, so it keeps its value.
        if let Some(&Step { value, .. }) = self.walk.path.last() {
            self.back_up(value, true);
        }
    }

    #[inline(always)]
    fn last(&mut self) -> &mut Step {
        self.walk.path.last_mut().expect("a batch is under way")
    }

    /// Begins a batch of at most `most` simulations through a node's choice.
    #[inline(always)]
    fn enter(
        context: &Context,
        number: usize,
        node: &mut Node,
        edges: &mut [Edges],
        guide: Guide,
        most: u32,
    ) -> Step {
        let action = usize::from(node.choice);
        let (own, lane) = (&mut edges[if N::IS_NARROW { 0 } else { action / LANES }], action % LANES);
        let (link, value, visits) = (own.links[lane], own.values[lane], own.visits[lane] as u32);
        let left = most.min(1 + visits / VISITS_PER_SIMULATION);
        if N::IS_SHARED && !link.is_proven() {
            // A virtual loss turns other threads away, until the edge's true value comes back.
            own.values[lane] =
                (value - VIRTUAL_LOSS * left as f32 / (visits + left) as f32).max(LOWEST_VALUE);
            node.choice = guide.choose(&context.options, node, edges);
        }
        Step { node: number, action, link, guide, value, done: 0, left }
    }

    /// Follows the choices to the end of the graph. Doing so twice gives the same leaf.
    #[inline(always)]
    fn descend(&mut self) -> Leaf {
        loop {
            let Step { link, guide, value, left, .. } = *self.last();
            if link.is_proven() {
                return Leaf::Known(value, link);
            }
            let Some(child) = link.node() else {
                match self.follow(false) {
                    Some(leaf) => return leaf,
                    None => continue,
                }
            };
            let (context, path) = (self.context, &self.walk.path);
            let found = self.nodes.with(
                child,
                #[inline(always)]
                |node, edges| match node.parents {
                    Parents::Played => Found::Played,
                    _ if node.unproven == 0 => Found::Proven(node.mean),
                    Parents::Many if path.iter().any(|step| step.node == child) => Found::Cycle,
                    _ => Found::Open(Self::enter(context, child, node, edges, guide.across(link), left)),
                },
            );
            match found {
                Found::Open(step) => self.walk.path.push(step),
                Found::Proven(value) => return Leaf::Known(link.flip_view(value), link.proven()),
                Found::Played => self.last().link = Link::NONE,
                Found::Cycle => return self.follow(true).expect("a cycle gives a leaf"),
            }
        }
    }

    /// Plays the last edge's move. Gives `None` if that leads to a node, to which the edge is then linked.
    /// An edge that closes a cycle stays as it is, since other paths go on from there.
    #[inline(always)]
    fn follow(&mut self, is_cycle: bool) -> Option<Leaf> {
        let (Step { node, action, link, .. }, context) = (*self.last(), self.context);
        let (rules, parent) = (context.game.rules(), self.nodes.with(node, |node, _| node.state));
        // Under a limit of moves, a cycle can lead back to the same position but never to the same state.
        let is_private = rules.options().move_limit > 0 || parent.position().seeds_on_board() <= FEW_SEEDS;
        let state = rules.after_unchecked(
            &parent,
            action,
            #[inline(always)]
            |position| is_cycle || context.game.has_seen(position) || is_private && self.has_passed(position),
        );
        let known = context.known_value(&parent, &state);
        if is_cycle {
            return Some(Leaf::Known(known.unwrap_or_else(|| self.own_value(node)), link));
        } else if let Some(value) = known {
            return Some(Leaf::Known(value, context.link_to_result()));
        } else if is_private && state.position().same_era(parent.position()) {
            return Some(Leaf::New(state, Parents::Private));
        }
        let claim = |node: &mut Node, _: &mut [Edges]| {
            let is_same = node.state == state && node.parents != Parents::Played;
            node.parents = if is_same { Parents::Many } else { node.parents };
            is_same
        };
        let found = self.nodes.index().find(state.key());
        let Some(child) = found.filter(|&child| self.nodes.with(child, claim)) else {
            return Some(Leaf::New(state, Parents::One));
        };
        self.last().link = Link::to(child, state.mover() == parent.mover());
        None
    }

    /// Stands in for the result of a repetition that only ends a round.
    #[cold]
    fn own_value(&mut self, node: usize) -> f32 {
        self.nodes.with(node, |node, _| node.value)
    }

    fn has_passed(&mut self, position: &Position) -> bool {
        let Self { nodes, walk, .. } = self;
        walk.path.iter().any(|step| nodes.with(step.node, |node, _| node.state.position() == position))
    }

    /// Adds a node at the end of the path. Gives its value for the last edge's mover, and the link to it.
    #[inline(always)]
    fn expand(&mut self, state: &State, parents: Parents, evaluator: &mut impl Evaluator) -> (f32, Link) {
        let (key, options) = (state.key(), &self.context.options);
        let (logits, value, guess) = self.context.evaluate::<true>(state, evaluator, self.stray_value);
        let child = self.nodes.add(&Node::new(state, value, parents), key, &logits, guess);
        let Step { node: parent, guide, .. } = *self.last();
        let link =
            Link::to(child, self.nodes.with(parent, |parent, _| parent.state.mover()) == state.mover());
        self.nodes.with(
            child,
            #[inline(always)]
            |node, edges| node.choice = guide.across(link).choose(options, node, edges),
        );
        if parents == Parents::One {
            self.nodes.index().insert(key, child);
        }
        (link.flip_view(value), link)
    }

    /// Gives the last edge this value, and goes up as far as batches are done. With `is_ending`, all count as done.
    #[inline(always)]
    fn back_up(&mut self, mut value: f32, is_ending: bool) {
        let (context, path) = (self.context, &mut self.walk.path);
        while let Some(Step { node: number, action, link, guide, done, .. }) = path.pop() {
            let mut above = path.last_mut();
            let left = above.as_mut().map_or(0, |step| {
                (step.done, step.left) = (step.done + done, step.left - done);
                step.left
            });
            let next = self.nodes.with(
                number,
                #[inline(always)]
                |node, edges| {
                    let (own, lane) =
                        (&mut edges[if N::IS_NARROW { 0 } else { action / LANES }], action % LANES);
                    // Another thread may have proven the edge meanwhile.
                    if N::IS_SHARED && own.links[lane].is_proven() {
                        own.visit(lane, done as i32, own.values[lane]);
                    } else {
                        own.visit(lane, done as i32, value);
                        own.links[lane] = link;
                        node.unproven &= !(u32::from(link.is_proven()) << action);
                    }
                    if left > 0 && node.unproven != 0 && !is_ending {
                        node.choice = guide.choose(&context.options, node, edges);
                        return Continue(Self::enter(context, number, node, edges, guide, left));
                    }
                    node.mean = backup::mean(node, edges);
                    node.choice = guide.choose(&context.options, node, edges);
                    Break((node.mean, node.unproven == 0))
                },
            );
            match (next, above) {
                (Continue(step), _) => return path.push(step),
                (Break((mean, is_proven)), Some(step)) => {
                    value = step.link.flip_view(mean);
                    step.link = if is_proven { step.link.proven() } else { step.link };
                }
                (Break(_), None) => {}
            }
        }
    }
}

/// What a walk finds at the far end of an edge.
enum Found {
    Open(Step),
    /// The node's exact value.
    Proven(f32),
    Played,
    Cycle,
}
