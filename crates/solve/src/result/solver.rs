//! The solver of results: its settings, and which goal is tried when.

use std::path::{Path, PathBuf};

use kboo_rules::{Game, Hole, Rules};
use kboo_search::{Budget, Evaluator, Limit, bounds};
use kboo_util::{Error, Result};

use super::attempt::Attempt;
use super::proof_numbers::{Counting, is_hopeful};
use super::saved::{self, StateFile};
use super::transpositions::TranspositionTable;
use crate::bounds::GameResult;
use crate::line::Goal;
use crate::memory::free_memory;
use crate::tables::Tables;

const DEFAULT_BYTES: f64 = 4e9;
/// What the program, its guide and its threads take, whatever the search.
const FIXED_BYTES: f64 = 40e6;
/// A search starts its other threads after this many positions.
pub(super) const NODES_ALONE: u64 = 4096;
/// Where tables tell the result but no move, one is sought for this long.
const NODES_FOR_A_MOVE: u64 = 2_000_000;
/// Positions that are solved together take turns of this many nodes at first.
const FIRST_TURN: u64 = 1000;
/// The most simulations that judge a position before a long search, and the fewest nodes of that search for each.
const JUDGING_SIMULATIONS: u64 = 5000;
const NODES_PER_SIMULATION: u64 = 50;

/// What is proven of the mover's result in a position.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ResultSolution {
    /// What the mover can make sure of.
    pub at_least: GameResult,
    /// What the opponent can hold the mover to.
    pub at_most: GameResult,
    /// Moves that are proven to make sure of `at_least`, in hole order. There may be others. After a proven loss
    /// they are all moves. There are none if nothing is proven, or if tables of bounds tell a result whose move was not found.
    pub best: Vec<Hole>,
    /// The positions searched.
    pub nodes: u64,
    /// The most seeds on a board that tables covered.
    pub table_seeds: Option<usize>,
}

impl ResultSolution {
    /// The mover's result with best play, if it is proven.
    pub fn result(&self) -> Option<GameResult> {
        (self.at_least == self.at_most).then_some(self.at_least)
    }
}

pub(super) type Guide<'a> = Box<dyn Evaluator + Send + 'a>;

/// Proves wins, draws and losses of one game on the current thread pool, and keeps what it learns for the next position.
///
/// An evaluator guides the search, but nothing that is proven rests on it.
pub struct ResultSolver<'a> {
    pub(super) rules: Rules,
    pub(super) given: Option<&'a Tables>,
    pub(super) own: Option<Tables>,
    /// Whether its own tables have been refused another level.
    pub(super) has_all_tables: bool,
    new_guide: Box<dyn Fn() -> Guide<'a> + Send + 'a>,
    pub(super) guides: Vec<Guide<'a>>,
    most_threads: usize,
    pub(super) known: TranspositionTable,
    pub(super) bytes: f64,
    /// The positions searched in all.
    pub(super) nodes: u64,
    pub(super) state_file: Option<StateFile>,
}

impl<'a> ResultSolver<'a> {
    /// Without `given` tables it builds its own as the search grows, where the rules have any. It keeps to 4 GB or to
    /// half of the free memory, and goes by the seeds caught until it is given a guide.
    pub fn new(rules: &Rules, given: Option<&'a Tables>) -> Self {
        let counted = rules.clone();
        Self {
            rules: rules.clone(),
            given,
            own: Tables::new(rules).ok().filter(|_| given.is_none()),
            has_all_tables: false,
            new_guide: Box::new(move || Box::new(Counting(counted.clone()))),
            guides: Vec::new(),
            most_threads: usize::MAX,
            known: TranspositionTable::new(0),
            bytes: DEFAULT_BYTES.min(free_memory().map_or(DEFAULT_BYTES, |free| free / 2.0)),
            nodes: 0,
            state_file: None,
        }
    }

    /// Guides the search by an evaluator, of which `new_guide` makes one for each thread.
    pub fn guided_by<E: Evaluator + Send + 'a>(self, new_guide: impl Fn() -> E + Send + 'a) -> Self {
        Self { new_guide: Box::new(move || Box::new(new_guide())), guides: Vec::new(), ..self }
    }

    /// Keeps to this much memory if that is at least 40 MB, besides tables that it was given and a byte for each sign of a proof.
    ///
    /// # Errors
    /// [`Error::Input`] if so much is not free.
    pub fn megabytes(self, megabytes: usize) -> Result<Self> {
        let bytes = megabytes as f64 * 1e6;
        match free_memory().filter(|&free| free < bytes) {
            Some(free) => Err(Error::Input(format!(
                "{megabytes} MB of memory are wanted, but {:.0} MB are free",
                free / 1e6
            ))),
            None => Ok(Self { bytes: (bytes - FIXED_BYTES).max(0.0), ..self }),
        }
    }

    /// Searches on one thread. Under a limit of nodes, its answers then never vary.
    pub fn on_one_thread(self) -> Self {
        Self { most_threads: 1, ..self }
    }

    /// Goes on from what a file holds, if it exists. What is known is then saved there every five minutes, and
    /// after each search. One file serves all positions of a game.
    ///
    /// # Errors
    /// If the file is of another kind, damaged, made for other rules, in use by another solver, or cannot be written.
    pub fn saving_to(mut self, path: &Path) -> Result<Self> {
        self.state_file = Some(StateFile::take(path)?);
        if path.exists() {
            (self.nodes, self.known) =
                saved::load(path, &self.rules, |nodes| TranspositionTable::new(self.entries_for(nodes)))?;
        } else {
            self.save(0);
            self.saved_to()?;
        }
        Ok(self)
    }

    /// The file that holds its state, if it has one. That has a number added if another file took its name meanwhile.
    ///
    /// # Errors
    /// [`Error::Write`] if the last save failed.
    pub fn saved_to(&self) -> Result<Option<PathBuf>> {
        self.state_file.as_ref().map(StateFile::saved).transpose()
    }

    /// Saves its state. A failure is an error only for a search that is not done, since an answer is worth more.
    fn end_search(&self, is_done: bool) -> Result<()> {
        self.save(0);
        if is_done { Ok(()) } else { self.saved_to().map(drop) }
    }

    /// The positions that it has searched in all, those of its saved state included.
    pub fn nodes(&self) -> u64 {
        self.nodes
    }

    /// The tables that it was given, or has built so far.
    pub fn tables(&self) -> Option<&Tables> {
        self.given.or(self.own.as_ref())
    }

    /// Proves the result of a game's position, or as much as `limit` allows. `report` sees how it stands now and then.
    ///
    /// # Errors
    /// [`Error::OtherRules`] if the solver, its tables or its guide were made for another game, and
    /// [`Error::Write`] if the result is unproven and its state cannot be saved.
    pub fn solve(&mut self, game: &Game, limit: &Limit, report: impl Fn(&Attempt)) -> Result<ResultSolution> {
        let solution = self.solve_until(game, true, &Budget::start(limit), self.end_of(limit), &report)?;
        self.end_search(solution.result().is_some()).map(|()| solution)
    }

    /// The count of positions at which a search under `limit` stops.
    fn end_of(&self, limit: &Limit) -> u64 {
        bounds(limit).0.map_or(u64::MAX, |nodes| self.nodes.saturating_add(nodes))
    }

    fn solve_until(
        &mut self,
        game: &Game,
        seeks_move: bool,
        budget: &Budget,
        end: u64,
        report: &impl Fn(&Attempt),
    ) -> Result<ResultSolution> {
        self.prepare(game.rules())?;
        let (mover, began) = (game.mover(), self.nodes);
        let (mut at_least, mut at_most, mut best) = (GameResult::Loss, GameResult::Win, Vec::new());
        // The goal that seems right comes first, since it may settle the other. In a long search it pays to think about which.
        for (simulations, end) in [(0, end.min(began + NODES_ALONE)), (JUDGING_SIMULATIONS, end)] {
            if at_least == at_most || (simulations > 0 && self.nodes >= end) {
                break;
            }
            let simulations = simulations.min(end.saturating_sub(self.nodes) / NODES_PER_SIMULATION);
            let mut goals =
                [(Goal::win_of(mover), GameResult::Win), (Goal::win_of(mover.opponent()), GameResult::Draw)];
            goals.rotate_left(usize::from(!is_hopeful(
                game,
                &mut *self.guides[0],
                &budget.with_nodes(simulations),
            )));
            for (goal, result) in goals {
                if !(at_least < result && result <= at_most) {
                    continue;
                }
                match self.decide(game, goal, false, budget, end, report)? {
                    Some((winner, actions)) if winner == mover => (at_least, best) = (result, actions),
                    Some(_) => at_most = GameResult::of_margin(result as i32 - 1),
                    None => {}
                }
            }
        }
        if at_most == GameResult::Loss {
            best = game.state().legal().collect();
        } else if seeks_move && best.is_empty() && at_least == at_most && !game.is_over() {
            // Tables of bounds know the result, but not the way.
            let goal = Goal::win_of(if at_least == GameResult::Win { mover } else { mover.opponent() });
            let found =
                self.decide(game, goal, true, budget, end.min(self.nodes + NODES_FOR_A_MOVE), report)?;
            best = found.map(|(_, actions)| actions).unwrap_or_default();
        }
        let is_best = |&hole: &Hole| game.action_of(hole).is_some_and(|action| best.contains(&action));
        Ok(ResultSolution {
            at_least,
            at_most,
            best: game.legal_moves().filter(is_best).collect(),
            nodes: self.nodes - began,
            table_seeds: self.tables().and_then(|tables| tables.next_seeds().checked_sub(1)),
        })
    }

    /// The mover's result in each of several games, as far as `limit` proves them all. They take turns that grow longer,
    /// so a hard one does not starve the others.
    ///
    /// # Errors
    /// Those of [`ResultSolver::solve`].
    pub fn solve_all(&mut self, games: &[Game], limit: &Limit) -> Result<Vec<Option<GameResult>>> {
        let (budget, end) = (Budget::start(limit), self.end_of(limit));
        let (mut results, mut turn) = (vec![None; games.len()], 0);
        loop {
            for (game, result) in games.iter().zip(&mut results).filter(|(_, result)| result.is_none()) {
                let end = end.min(self.nodes.saturating_add(turn));
                *result = self.solve_until(game, false, &budget, end, &|_| {})?.result();
            }
            if !results.contains(&None) || self.nodes >= end || budget.is_late(0, 1) {
                return self.end_search(!results.contains(&None)).map(|()| results);
            }
            turn = FIRST_TURN.max(turn.saturating_mul(2));
        }
    }

    pub(super) fn prepare(&mut self, rules: &Rules) -> Result<()> {
        self.rules.check_same(rules, "the solver")?;
        self.given.map(|tables| tables.check_rules(rules, "of the solver")).transpose()?;
        self.guides.resize_with(rayon::current_num_threads().min(self.most_threads), &self.new_guide);
        Ok(self.guides[0].rules().map_or(Ok(()), |own| own.check_same(rules, "the solver's guide"))?)
    }
}
