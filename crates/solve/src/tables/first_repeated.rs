//! Solving a small graph in which the first node that is repeated decides the game.
//!
//! Every line is followed until it repeats. That would take far too long, because moves that can be made in either
//! order double the lines again and again. So each strategy is kept together with the nodes that it depends on, and is
//! used again wherever those are as they were.

/// No larger graph is searched, and no longer line is followed.
const MOST_NODES: usize = 1 << 12;
const LONGEST_LINE: usize = 1000;
/// The visits that the searches of a graph have for each of its nodes.
const VISITS_PER_NODE: usize = 8;
/// The strategies that are kept for each node.
const KEPT: usize = 32;

/// A board with its mover.
#[derive(Clone, Copy)]
pub(crate) struct Node {
    /// Which of the two players is to move. They take turns.
    pub player: usize,
    /// Whether the mover wins if the game ends here.
    pub wins_if_repeated: bool,
    /// Whether the mover can leave the graph for a position whose winner is not known.
    pub has_open_exit: bool,
}

/// A node with its moves.
pub(crate) struct Moves {
    pub node: Node,
    /// Whether the mover can leave the graph, and win.
    pub has_winning_exit: bool,
    /// The nodes that its other moves lead to.
    pub within: Vec<usize>,
}

/// Whether each node's mover wins if the game starts there, as far as that is found.
/// A hard graph may also take half of the `spare` visits, and each of its searches half of what the graph has left.
pub(crate) fn solve_component(graph: &[Moves], spare: &mut usize) -> Vec<Option<bool>> {
    if graph.len() == 1 || graph.len() > MOST_NODES {
        let at_once = |moves: &Moves| match moves.has_winning_exit {
            true => Some(true),
            false => (moves.within.is_empty() && !moves.node.has_open_exit).then_some(false),
        };
        return graph.iter().map(at_once).collect();
    }
    let (line, kept) = (Set::new(graph.len()), vec![Vec::new(); graph.len()]);
    let mut search = Search { graph, line, length: 0, kept, visits_left: 0 };
    let lent = *spare / 2;
    let mut budget = lent + VISITS_PER_NODE * graph.len();
    let solve = |start: usize| {
        search.visits_left = budget / 2 + 1;
        let found = search.solve(start);
        budget -= budget.min(budget / 2 + 1 - search.visits_left);
        found.map(|strategy| strategy.winner == graph[start].node.player)
    };
    let wins = (0..graph.len()).map(solve).collect();
    *spare -= lent.saturating_sub(budget);
    wins
}

/// A set of nodes.
#[derive(Clone)]
struct Set(Vec<u64>);

impl Set {
    fn new(nodes: usize) -> Self {
        Self(vec![0; nodes.div_ceil(64)])
    }

    fn contains(&self, node: usize) -> bool {
        self.0[node / 64] >> (node % 64) & 1 == 1
    }

    fn set(&mut self, node: usize, is_in: bool) {
        self.0[node / 64] = self.0[node / 64] & !(1 << (node % 64)) | u64::from(is_in) << (node % 64);
    }

    fn add(&mut self, other: &Self) {
        self.0.iter_mut().zip(&other.0).for_each(|(own, other)| *own |= other);
    }
}

/// A way to win from some node.
#[derive(Clone)]
struct Strategy {
    winner: usize,
    /// The nodes before its start that it repeats.
    needs: Set,
    /// The nodes that it passes, and whose repetition would lose.
    avoids: Set,
}

impl Strategy {
    fn holds_after(&self, line: &Set) -> bool {
        let words = self.needs.0.iter().zip(&self.avoids.0).zip(&line.0);
        words.fold(0, |faults, ((needs, avoids), line)| faults | needs & !line | avoids & line) == 0
    }
}

struct Search<'a> {
    graph: &'a [Moves],
    line: Set,
    length: usize,
    /// For each node, the strategies that were last of use, the latest first.
    kept: Vec<Vec<Strategy>>,
    visits_left: usize,
}

impl Search<'_> {
    fn blank(&self, winner: usize) -> Strategy {
        Strategy { winner, needs: Set::new(self.graph.len()), avoids: Set::new(self.graph.len()) }
    }

    fn winner_if_repeated(&self, at: usize) -> usize {
        let Node { player, wins_if_repeated, .. } = self.graph[at].node;
        if wins_if_repeated { player } else { 1 - player }
    }

    /// A strategy for the node after the line, if that needs no search.
    fn recall(&mut self, at: usize) -> Option<Strategy> {
        if self.line.contains(at) {
            let mut repeating = self.blank(self.winner_if_repeated(at));
            repeating.needs.set(at, true);
            return Some(repeating);
        }
        let place = self.kept[at].iter().position(|strategy| strategy.holds_after(&self.line))?;
        self.kept[at][..=place].rotate_right(1);
        Some(self.kept[at][0].clone())
    }

    /// A strategy for a node that follows the line and is not on it, unless the winner stays unknown.
    fn solve(&mut self, at: usize) -> Option<Strategy> {
        self.visits_left = self.visits_left.checked_sub(1).filter(|_| self.length < LONGEST_LINE)?;
        self.line.set(at, true);
        self.length += 1;
        let found = self.try_moves(at);
        self.length -= 1;
        self.line.set(at, false);
        let mut strategy = found?;
        strategy.needs.set(at, false);
        strategy.avoids.set(at, strategy.winner != self.winner_if_repeated(at));
        self.kept[at].truncate(KEPT - 1);
        self.kept[at].insert(0, strategy.clone());
        Some(strategy)
    }

    fn try_moves(&mut self, at: usize) -> Option<Strategy> {
        let Moves { node: Node { player, has_open_exit, .. }, has_winning_exit, within } = &self.graph[at];
        if *has_winning_exit {
            return Some(self.blank(*player));
        }
        let (mut answers, mut untried) = ((!has_open_exit).then(|| self.blank(1 - player)), within.clone());
        // Moves that have won before come first, and those that need no search before all others.
        untried.sort_by_key(|&next| {
            self.kept[next].first().map_or(1, |last| 2 * usize::from(last.winner != *player))
        });
        let holds = |strategy: &Strategy| strategy.holds_after(&self.line);
        untried.sort_by_cached_key(|&next| !self.line.contains(next) && !self.kept[next].iter().any(holds));
        for next in untried {
            match (self.recall(next).or_else(|| self.solve(next)), &mut answers) {
                (Some(found), _) if found.winner == *player => return Some(found),
                (Some(found), Some(answers)) => {
                    answers.needs.add(&found.needs);
                    answers.avoids.add(&found.avoids);
                }
                _ => answers = None,
            }
        }
        answers
    }
}
