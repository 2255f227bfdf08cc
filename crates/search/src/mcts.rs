//! AlphaZero's tree search.

use std::sync::Arc;

use kboo_rules::{Error, Game, Hole, Rules, State};
use kboo_util::simd::with_wide_vectors;
use rand::Rng;

use crate::context::Context;
use crate::graph::{Owned, Walk, Walker};
use crate::oracle::SharedOracle;
use crate::tree::edges::node_visits;
use crate::tree::{Edge, Parents, Tree};
use crate::{Analysis, Budget, Evaluator, Limit, MoveAnalysis, Oracle, Root, SearchOptions, Simulations};

/// The simulations between two looks at the clock.
pub(crate) const CLOCK_PERIOD: u64 = 16;
/// So many nodes are not worth a sweep.
const FEW_NODES: usize = 256;
/// The root's visits stop here, however many searches add to them, so that no count overflows.
pub(crate) const MAX_VISITS: i32 = 2_000_000_000;

/// A Monte-Carlo tree search that follows one game and keeps its tree from move to move.
///
/// It knows the game's history, so it sees repetitions as the rules do; and where it has followed
/// every line to the end, it uses exact values. A simulation allocates nothing, except that the
/// tree's arrays double until they reach their bound.
#[derive(Clone, Debug)]
pub struct Search {
    pub(crate) context: Context,
    pub(crate) tree: Tree,
    pub(crate) root: Option<usize>,
    pub(crate) root_visits: i32,
    /// In a tree, the nodes and actions of the simulation under way.
    pub(crate) path: Vec<(u32, u32)>,
    /// In a graph, the batches under way.
    walk: Walk,
    /// The nodes that fill the tree.
    pub(crate) most_nodes: usize,
    /// The visits that went to other moves than the game's. In a graph they may still count in some node, so it is
    /// dropped before they could overflow one.
    visits_left_behind: i32,
    /// Whether the next search starts by dropping the nodes that the game has left behind.
    needs_sweep: bool,
    /// A value of the evaluator's that was out of range, and has not been told.
    pub(crate) stray_value: Option<f32>,
}

impl Search {
    /// A search with an empty tree, at the position of `game`.
    pub fn new(game: &Game, options: SearchOptions) -> Self {
        Self {
            context: Context { options, game: game.clone(), oracle: None },
            tree: Tree::new(options.caution),
            root: None,
            root_visits: 0,
            walk: Walk::default(),
            path: Vec::new(),
            most_nodes: 0,
            visits_left_behind: 0,
            needs_sweep: false,
            stray_value: None,
        }
    }

    /// Lets the search take the exact result of a catch from `oracle`, wherever that knows it.
    pub fn with_oracle(mut self, oracle: Arc<dyn Oracle>) -> Self {
        self.context.oracle = Some(SharedOracle(oracle));
        self
    }

    /// Forgets the tree and follows another game.
    pub fn restart(&mut self, game: &Game) {
        self.context.game.clone_from(game);
        self.root = None;
        self.walk.abandon();
    }

    /// The game as far as the search has followed it.
    pub fn game(&self) -> &Game {
        &self.context.game
    }

    /// Follows a move by either player, keeping what is known of the positions after it.
    ///
    /// # Errors
    /// If the action is illegal. Nothing changes then.
    pub fn advance(&mut self, action: usize) -> Result<(), Error> {
        self.context.game.play_action(action)?;
        self.finish_batches();
        let Some(last) = self.root.take() else { return Ok(()) };
        let edge = self.tree.edge(last, action);
        let before = std::mem::replace(&mut self.root_visits, edge.visits);
        self.root = edge.link.node();
        if self.context.options.is_graph {
            self.advance_in_graph(last, before);
        }
        self.needs_sweep = self.is_mostly_dead(FEW_NODES);
        Ok(())
    }

    /// Whether the nodes that the game has left behind outnumber the live ones, and twice `spare` more. Sweeping only
    /// then is cheap, and still keeps the nodes in a core's cache.
    fn is_mostly_dead(&self, spare: usize) -> bool {
        self.tree.nodes.len() / 2 > self.root_visits as usize + spare
    }

    /// Sweeps sooner, since many searches share the cache. A graph is left alone, where dead nodes can come back to life.
    pub(crate) fn keep_small(&mut self) {
        self.needs_sweep |= !self.context.options.is_graph && self.is_mostly_dead(FEW_NODES / 16);
    }

    /// Settles the root of a graph, after a move from the node `last`, which had so many visits.
    fn advance_in_graph(&mut self, last: usize, visits: i32) {
        let (state, tree) = (self.context.game.state(), &mut self.tree);
        // A move that repeats a position may still lead to that position's node.
        let Some(root) = self.root.take().filter(|&node| tree.nodes[node].state == *state) else { return };
        self.root_visits = node_visits(tree.edges_of(root));
        self.visits_left_behind = self.visits_left_behind.saturating_add((visits - self.root_visits).max(0));
        self.root = Some(root).filter(|_| self.visits_left_behind < (i32::MAX - MAX_VISITS) / 2);
        tree.unlink(last);
        // Threads may have given the position a second node.
        let key = state.key();
        for (&own, node) in tree.keys.iter().zip(&mut tree.nodes) {
            if own == key && node.state == *state {
                node.parents = Parents::Played;
            }
        }
    }

    /// Searches until the limit, or until the position is solved. Gives `None` if the game is over.
    ///
    /// # Errors
    /// [`Error::OtherRules`] if the evaluator or the oracle was made for other rules, and
    /// [`Error::Evaluator`] if a value is not from -1 to 1.
    pub fn try_run(
        &mut self,
        evaluator: &mut impl Evaluator,
        limit: &Limit,
    ) -> Result<Option<Analysis>, Error> {
        self.check_rules(evaluator.rules())?;
        let nodes = self.grow(evaluator, &Budget::start(limit));
        self.check_values()?;
        Ok(self.report(nodes))
    }

    /// Fails if the evaluator has given a value out of range since the last check.
    pub(crate) fn check_values(&mut self) -> Result<(), Error> {
        let refusal = |value| {
            Error::Evaluator(format!("the evaluator gave the value {value}, which is not from -1 to 1"))
        };
        self.stray_value.take().map(refusal).map_or(Ok(()), Err)
    }

    pub(crate) fn check_rules(&self, of_evaluator: Option<&Rules>) -> Result<(), Error> {
        let rules = self.context.game.rules();
        if self.context.oracle.as_ref().is_some_and(|oracle| !oracle.0.serves(rules)) {
            return Err(Error::OtherRules(format!("the oracle was not made for {rules}")));
        }
        of_evaluator.map_or(Ok(()), |own| own.check_same(rules, "the evaluator"))
    }

    /// What the tree holds now, without searching. Gives `None` before any search, or if the game is over.
    pub fn analysis(&self) -> Option<Analysis> {
        self.report(0)
    }

    /// What the tree holds, after a search that added `nodes`.
    pub(crate) fn report(&self, nodes: u64) -> Option<Analysis> {
        let root = self.root?;
        let (rules, node, best) =
            (self.context.game.rules(), &self.tree.nodes[root], self.tree.best_edge(root));
        let hole =
            |state: &State, action| rules.hole_of(state.mover(), action).expect("a legal action has a hole");
        let mut edges: Vec<Edge> = self.tree.legal_edges(root).collect();
        edges.sort_by(|a, b| {
            let rank = |edge: &Edge| (edge.action == best.action, edge.visits);
            rank(b).cmp(&rank(a)).then(b.prior.total_cmp(&a.prior))
        });
        let describe = |edge: &Edge| MoveAnalysis {
            hole: hole(&node.state, edge.action),
            action: edge.action,
            visits: edge.visits as u64,
            prior: edge.prior,
            value: if edge.visits == 0 { node.value } else { edge.value.clamp(-1.0, 1.0) },
            proven: edge.link.is_proven(),
        };
        Some(Analysis {
            moves: edges.iter().map(describe).collect(),
            line: self.line(best.action),
            nodes,
            depth: None,
        })
    }

    /// The play that the search expects if the mover takes this action, starting with its move.
    /// It is empty if the action is illegal.
    pub fn line(&self, action: usize) -> Vec<Hole> {
        if !self.context.game.state().legal().contains(action) {
            return Vec::new();
        }
        // In a graph, the line can come back to a position, where it ends.
        let mut passed = Vec::new();
        let mut reply = |edge: Edge| {
            let is_new =
                |node: &usize| self.tree.nodes[*node].parents != Parents::Played && !passed.contains(node);
            let node = edge.link.node().filter(is_new)?;
            passed.extend((self.tree.nodes[node].parents == Parents::Many).then_some(node));
            Some((node, self.tree.best_edge(node))).filter(|(_, edge)| edge.visits > 0)
        };
        let first = self.root.and_then(|root| reply(self.tree.edge(root, action)));
        let replies = std::iter::successors(first, |&(_, edge)| reply(edge));
        let replies = replies.map(|(node, edge)| (self.tree.nodes[node].state.mover(), edge.action));
        let moves = [(self.context.game.mover(), action)].into_iter().chain(replies);
        moves.filter_map(|(mover, action)| self.context.game.rules().hole_of(mover, action)).collect()
    }

    /// Mixes Dirichlet noise of this `concentration` into the root's priors, as `share` of them.
    /// It does nothing unless the share is from 0 to 1 and the concentration is positive.
    ///
    /// # Panics
    /// If the evaluator was made for other rules.
    pub fn add_noise(
        &mut self,
        evaluator: &mut impl Evaluator,
        share: f32,
        concentration: f32,
        rng: &mut impl Rng,
    ) {
        self.check_rules(evaluator.rules()).unwrap_or_else(|error| panic!("{error}"));
        if let Some(root) = self.ensure_root(evaluator) {
            Root::new(&mut self.tree, root, 0, &self.context.options).add_noise(share, concentration, rng);
        }
    }

    /// Draws an action with a chance that grows as its visits to the power of `1 / temperature`;
    /// at temperature 0, the best. Gives `None` before [`Search::try_run`], or if the game is over.
    pub fn sample(&self, temperature: f32, rng: &mut impl Rng) -> Option<usize> {
        Some(self.tree.sample(self.root?, temperature, rng))
    }

    /// Adds simulations by PUCT until the budget is spent, and gives their number.
    pub(crate) fn grow(&mut self, evaluator: &mut impl Evaluator, budget: &Budget) -> u64 {
        self.simulate_all(Simulations::by_puct(budget.nodes()), 0, evaluator, budget)
    }

    /// Runs simulations on top of `done` earlier ones, as long as the clock allows. Gives the new total.
    pub(crate) fn simulate_all(
        &mut self,
        Simulations { first, stops_at_proof, count }: Simulations,
        mut done: u64,
        evaluator: &mut impl Evaluator,
        budget: &Budget,
    ) -> u64 {
        let Some(mut root) = self.ensure_root(evaluator) else { return done };
        let (end, mut steps) = (done.saturating_add(count), done);
        with_wide_vectors(
            #[inline(always)]
            || {
                while done < end
                    && self.is_open(root, first.filter(|_| stops_at_proof))
                    && !budget.is_late(steps, CLOCK_PERIOD)
                {
                    root = self.keep_within_bound(root);
                    done += self.simulate(root, first, end - done, evaluator);
                    steps += 1;
                }
            },
        );
        self.finish_batches();
        done
    }

    /// Adds at least one and at most `most` simulations, with one evaluation or none. Gives their number.
    #[inline(always)]
    pub(crate) fn simulate(
        &mut self,
        root: usize,
        first: Option<usize>,
        most: u64,
        evaluator: &mut impl Evaluator,
    ) -> u64 {
        let added = match (self.context.options.is_graph, self.tree.vectors) {
            (false, 1) => self.simulate_in_tree::<true>(root, first, evaluator),
            (false, _) => self.simulate_in_tree::<false>(root, first, evaluator),
            (true, 1) => self.walker::<true>().begin(root, first, most).simulate(evaluator),
            (true, _) => self.walker::<false>().begin(root, first, most).simulate(evaluator),
        };
        self.root_visits += added as i32;
        added.into()
    }

    /// The position that [`Search::simulate`] will evaluate next, if it needs one.
    pub(crate) fn next_leaf(&mut self, root: usize, first: Option<usize>, most: u64) -> Option<State> {
        match self.context.options.is_graph {
            true => self.walker::<false>().begin(root, first, most).next_leaf(),
            false => self.next_leaf_in_tree(root, first),
        }
    }

    /// Brings all that a graph's simulations have found to its root.
    #[inline]
    pub(crate) fn finish_batches(&mut self) {
        if !self.walk.is_at_root() {
            self.walker::<false>().finish();
        }
    }

    #[inline(always)]
    fn walker<const NARROW: bool>(&mut self) -> Walker<'_, Owned<'_, NARROW>> {
        let Self { context, tree, walk, stray_value, .. } = self;
        Walker { context, nodes: Owned(tree), walk, stray_value }
    }

    /// Whether a simulation could tell something new: through the action `first`, or else through any.
    #[inline(always)]
    pub(crate) fn is_open(&self, root: usize, first: Option<usize>) -> bool {
        let wanted = first.map_or(u32::MAX, |action| 1u32.checked_shl(action as u32).unwrap_or(0));
        self.tree.nodes[root].unproven & wanted != 0 && self.root_visits < MAX_VISITS
    }

    /// Sweeps the tree if that is due, and prunes it if it has no room for another node. Gives the root, which may have moved.
    #[inline(always)]
    pub(crate) fn keep_within_bound(&mut self, root: usize) -> usize {
        let root = if self.needs_sweep { self.compact(root, 0) } else { root };
        let nodes = self.tree.nodes.len();
        if nodes >= self.most_nodes { self.make_room(root, nodes / 2) } else { root }
    }

    #[cold]
    pub(crate) fn make_room(&mut self, mut root: usize, nodes: usize) -> usize {
        self.finish_batches();
        let mut least_visits = 1;
        while self.tree.nodes.len() > nodes {
            (root, least_visits) = (self.compact(root, least_visits), least_visits.saturating_mul(2));
        }
        root
    }

    /// [`Tree::compact`] for the search's root.
    #[cold]
    fn compact(&mut self, root: usize, least_visits: i32) -> usize {
        self.needs_sweep = false;
        let root = self.tree.compact(root, least_visits);
        if self.context.options.is_graph {
            self.tree.reindex(self.tree.nodes.len());
        }
        *self.root.insert(root)
    }

    pub(crate) fn ensure_root(&mut self, evaluator: &mut impl Evaluator) -> Option<usize> {
        if self.root.is_none() && !self.context.game.is_over() {
            (self.needs_sweep, self.visits_left_behind) = (false, 0);
            self.tree.clear(self.context.game.rules().action_count());
            self.most_nodes = self.context.options.megabytes.saturating_mul(1 << 20) / self.tree.node_bytes();
            if self.context.options.is_graph {
                self.tree.reindex(0);
            }
            let state = *self.context.game.state();
            (self.root, self.root_visits) = (Some(self.add_node(&state, evaluator).0), 1);
        }
        self.root
    }
}
