//! Solving a position: ever deeper searches, and tables that grow towards them.

use std::time::Instant;

use kboo_rules::{Game, Hole, Rules};
use kboo_search::{Budget, Limit, bounds};
use kboo_util::Result;

use crate::bounds::Bounds;
use crate::margin::prover::{Prover, decisive};
use crate::margin::transpositions::Transpositions;
use crate::memory::free_memory;
use crate::tables::Tables;
use crate::tables::effort::level_cost;
use crate::tables::room::memory_needed;

const DEPTH_STEP: u8 = 3;
/// The most memory for tables built on the way, and for remembered positions.
const TABLE_BYTES: f64 = 4.5e9;
const TRANSPOSITION_BYTES: f64 = 1.1e9;
/// Before a level is built, the search gets a node for this many of its boards.
const BOARDS_PER_NODE: f64 = 2.0;

/// What is known of a position. Margins are final, and the mover's.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Solution {
    /// The margin with best play, or an estimate unless `proven`.
    pub margin: i32,
    /// What the mover is proven to get at least.
    pub low: i32,
    /// And at most.
    pub high: i32,
    /// Every move to a position of that margin, in hole order; or the likeliest, unless `proven`.
    pub best: Vec<Hole>,
    /// Whether `margin` and `best` are exact.
    pub proven: bool,
    /// The depth of the last search that was finished.
    pub depth: u8,
    /// The positions searched.
    pub nodes: u64,
    /// The most seeds on a board that tables covered.
    pub table_seeds: Option<usize>,
}

/// Solves positions of one game, and keeps what it learns for the next.
pub struct Solver<'a> {
    rules: Rules,
    given: Option<&'a Tables>,
    own: Option<Tables>,
    known: Transpositions,
    /// The memory that was free at the start.
    free: f64,
}

impl<'a> Solver<'a> {
    /// Without `given` tables it builds its own on the current thread pool, where the rules have any.
    pub fn new(rules: &Rules, given: Option<&'a Tables>) -> Self {
        let free = free_memory().unwrap_or(4e9);
        let known = Transpositions::new(TRANSPOSITION_BYTES.min(free / 8.0) as usize);
        Self {
            rules: rules.clone(),
            given,
            own: Tables::only_exact(rules).ok().filter(|_| given.is_none()),
            known,
            free,
        }
    }

    /// Remembers positions in this much memory at most, and in 2 MB at least. Tables come on top.
    pub fn remembering(self, megabytes: usize) -> Self {
        Self { known: Transpositions::new(megabytes.saturating_mul(1 << 20)), ..self }
    }

    /// The tables that it was given, or has built so far.
    pub fn tables(&self) -> Option<&Tables> {
        self.given.or(self.own.as_ref())
    }

    /// Solves a game's position, or does what `limit` allows. `report` sees how it stands now and then.
    ///
    /// # Errors
    /// [`Error::OtherRules`](kboo_util::Error::OtherRules) if the solver or its tables were made for another game.
    pub fn solve(&mut self, game: &Game, limit: &Limit, report: impl Fn(&Solution)) -> Result<Solution> {
        self.rules.check_same(game.rules(), "the solver")?;
        self.given.map(|tables| tables.check_rules(game.rules(), "of the solver")).transpose()?;
        let (rules, budget, given, free) = (game.rules(), Budget::start(limit), self.given, self.free);
        let most_nodes = bounds(limit).0.unwrap_or(u64::MAX);
        let Self { own, known, .. } = self;
        let (mut root, mut may_grow) = (Root::new(game), own.is_some());
        loop {
            let tables = given.or(own.as_ref());
            let seeds = tables.map_or(0, Tables::next_seeds);
            root.table_seeds = seeds.checked_sub(1);
            tables.inspect(|tables| root.look_up(tables));
            may_grow &= seeds <= game.position().seeds_on_board()
                && memory_needed(rules, seeds) <= TABLE_BYTES.min(free / 2.0);
            let allowance =
                if may_grow { (level_cost(rules, seeds) / BOARDS_PER_NODE) as u64 } else { u64::MAX };
            let earlier = root.nodes;
            let mut prover =
                Prover::new(game, tables, known, &budget, allowance.min(most_nodes.saturating_sub(earlier)));
            while !root.is_solved() && root.deepen(&mut prover, budget.has_deadline()).is_some() {
                root.nodes = earlier + prover.nodes;
                prover.make_room(root.nodes);
                report(&root.solution());
            }
            root.nodes = earlier + prover.nodes;
            if root.is_solved() || !may_grow || root.nodes >= most_nodes || budget.is_late(0, 1) {
                return Ok(root.solution());
            }
            report(&root.solution());
            // Tables that can go no further are still exact as far as they go.
            may_grow = own.as_mut().is_some_and(|own| own.grow(&|_| !budget.is_late(0, 1)) == Ok(true));
        }
    }

    /// The moves of a proven solution's `best` that make progress, in hole order.
    ///
    /// A side that is due to gain seeds loses them if it only marks time until a position repeats. Within the
    /// tables, these are the moves that come soonest to the next catch. Beyond them, they are those that are
    /// proven within `limit` to keep the margin without coming back to this position. Where waiting costs
    /// nothing, they are all of `best`.
    ///
    /// # Errors
    /// Those of [`Solver::solve`].
    pub fn progress(&mut self, game: &Game, solution: &Solution, limit: &Limit) -> Result<Vec<Hole>> {
        let (mover, best) = (game.mover(), &solution.best);
        let can_dawdle =
            game.rules().options().can_repeat() && solution.margin > game.position().bank_lead(mover);
        if !solution.proven {
            return Ok(Vec::new());
        } else if best.len() < 2 || !can_dawdle {
            return Ok(best.clone());
        }
        if let Some(mut choices) = self.tables().and_then(|tables| tables.choices(game)) {
            let hole = |action| game.rules().hole_of(mover, action).expect("a legal action has a hole");
            choices.retain(|choice| best.contains(&hole(choice.action)));
            let shortest = choices.iter().map(|choice| choice.distance).min();
            let is_quickest = |&wanted: &Hole| {
                choices
                    .iter()
                    .any(|choice| hole(choice.action) == wanted && Some(choice.distance) == shortest)
            };
            return Ok(best.iter().copied().filter(is_quickest).collect());
        } else if Prover::needs_history(game) {
            // These moves were already judged with this position in their history.
            return Ok(best.clone());
        }
        let (started, time) = (Instant::now(), bounds(limit).1);
        let mut progress = Vec::new();
        for &hole in best {
            let mut next = game.clone();
            next.play(hole)?;
            let is_irreversible = next.is_over() || !next.position().same_era(game.position());
            let limit = time
                .iter()
                .fold(limit.clone(), |limit, time| limit.time(time.saturating_sub(started.elapsed())));
            let assured = |found: Solution| if next.mover() == mover { found.low } else { -found.high };
            if is_irreversible || assured(self.solve(&next, &limit, |_| {})?) >= solution.margin {
                progress.push(hole);
            }
        }
        Ok(progress)
    }
}

/// A move of the position, and the proven bounds of its margin.
#[derive(Clone, Copy)]
struct Candidate {
    action: usize,
    low: i32,
    high: i32,
}

struct Root<'a> {
    game: &'a Game,
    /// The likeliest first.
    moves: Vec<Candidate>,
    estimate: i32,
    depth: u8,
    nodes: u64,
    table_seeds: Option<usize>,
}

impl<'a> Root<'a> {
    fn new(game: &'a Game) -> Self {
        let Bounds { low, high } = Bounds::by_banks(game.rules(), game.state(), game.mover());
        let moves = game.state().legal().map(|action| Candidate { action, low, high }).collect();
        let estimate = game.rules().caught_lead(game.state(), game.mover());
        Self { game, moves, estimate, depth: 0, nodes: 0, table_seeds: None }
    }

    /// Takes the tables' word on each move for which the game's history does not stand in the way.
    fn look_up(&mut self, tables: &Tables) {
        let history_best = Prover::history_best(self.game, Some(tables));
        for choice in tables.choices(self.game).into_iter().flatten().rev() {
            self.moves.sort_by_key(|candidate| candidate.action != choice.action);
            if tables.holds(&choice, history_best) {
                (self.moves[0].low, self.moves[0].high) = (choice.margin, choice.margin);
            }
        }
    }

    /// The proven bounds of the position; in a finished game, its margin.
    fn bounds(&self) -> (i32, i32) {
        let most = |bound: fn(&Candidate) -> i32| self.moves.iter().map(bound).max().unwrap_or(self.estimate);
        (most(|candidate| candidate.low), most(|candidate| candidate.high))
    }

    fn is_solved(&self) -> bool {
        let (low, high) = self.bounds();
        low == high
            && self.moves.iter().all(|candidate| decisive(candidate.low, candidate.high, low).is_some())
    }

    fn solution(&self) -> Solution {
        let ((low, high), proven) = (self.bounds(), self.is_solved());
        let may_be_best =
            |candidate: &&Candidate| candidate.low == low || (low < high && candidate.high > low);
        let best = self.moves.iter().filter(may_be_best);
        let mut best: Vec<Hole> = best
            .take(if low < high { 1 } else { usize::MAX })
            .filter_map(|candidate| self.game.rules().hole_of(self.game.mover(), candidate.action))
            .collect();
        best.sort_unstable();
        let Self { depth, nodes, table_seeds, .. } = *self;
        Solution {
            margin: self.estimate.clamp(low, high),
            low,
            high,
            best,
            proven,
            depth,
            nodes,
            table_seeds,
        }
    }

    /// One deeper search, by MTD(f). It gives `None` if it had to give up or can go no deeper; called
    /// again, it finds most of its work remembered. `for_bounds` also tries goals that are easier to prove.
    fn deepen(&mut self, prover: &mut Prover, for_bounds: bool) -> Option<()> {
        let depth = self.depth.checked_add(DEPTH_STEP)?;
        let (mut low, mut high) = self.bounds();
        let mut estimate = self.estimate.clamp(low, high);
        while low < high {
            let goal = estimate.max(low + 1);
            estimate = self.test(prover, goal, depth)?;
            *(if estimate >= goal { &mut low } else { &mut high }) = estimate;
        }
        self.estimate = estimate;
        let (first, mut before) = (self.moves[0].action, None);
        while for_bounds && before.replace(self.bounds()) != Some(self.bounds()) {
            let (low, high) = self.bounds();
            for goal in [low + 1 + (estimate - low) / 4, high - (high - estimate) / 4] {
                self.test(prover, goal, depth)?;
            }
        }
        self.moves.sort_by_key(|candidate| candidate.action != first);
        let (low, high) = self.bounds();
        for at in (0..self.moves.len()).filter(|_| low == high) {
            self.test_move(prover, at, low, depth)?;
        }
        self.depth = depth;
        Some(())
    }

    /// Whether some move reaches the goal, as a bound. Such a move goes to the front.
    fn test(&mut self, prover: &mut Prover, goal: i32, depth: u8) -> Option<i32> {
        let mut best = i32::MIN;
        for at in 0..self.moves.len() {
            best = best.max(self.test_move(prover, at, goal, depth)?);
            if best >= goal {
                self.moves[..=at].rotate_right(1);
                break;
            }
        }
        Some(best)
    }

    fn test_move(&mut self, prover: &mut Prover, at: usize, goal: i32, depth: u8) -> Option<i32> {
        let candidate = &mut self.moves[at];
        decisive(candidate.low, candidate.high, goal).or_else(|| {
            let bound = prover.test_action(candidate.action, goal, depth)?;
            if bound.is_proven {
                *(if bound.margin >= goal { &mut candidate.low } else { &mut candidate.high }) = bound.margin;
            }
            Some(bound.margin)
        })
    }
}
