//! Finding questions in games. A game gives at most one, so that they are independent of each other.

use std::collections::HashSet;

use kboo_rules::{Game, Rules, relay_work};
use kboo_search::Limit;
use kboo_solve::{Bounds, MoveProofs, ResultSolver, Solver, Tables};
use kboo_util::random::{derive, derive_seed};
use kboo_util::{Result, Stop, in_order};
use rand::seq::{IndexedRandom, IteratorRandom};

use crate::exact::{Suite, TestPosition};
use crate::{Match, MatchGame, Player, random_openings};

/// The games that are played at a time, and the most for each question that is wanted.
const BATCH: usize = 200;
const GAMES_PER_QUESTION: usize = 20;
/// Sampling gives up after this many batches in a row without a new question.
const BARREN_BATCHES: usize = 5;
/// The most positions that are searched to confirm one move of a suite.
const CONFIRMING_NODES: u64 = 2_000_000;
/// The same for all moves together, where the tables hold bounds.
const CONFIRMING_NODES_WITH_BOUNDS: u64 = 40_000;

/// How a suite is sampled from a player's games against itself.
pub struct SamplePlan<'a> {
    /// The game.
    pub rules: &'a Rules,
    /// They give the answers.
    pub tables: &'a Tables,
    /// Who plays the games.
    pub player: &'a Player,
    /// The fewest seeds on a board.
    pub least_seeds: usize,
    /// The seed of the openings, the agents and the choice of positions.
    pub seed: u64,
    /// Ends the sampling with the questions found so far.
    pub stop: &'a Stop,
}

impl SamplePlan<'_> {
    /// A suite of `count` distinct positions, or of fewer if the games give no more. It works on all
    /// threads, and tells `found` the number so far.
    pub fn sample(&self, count: usize, found: impl Fn(usize)) -> Result<Suite> {
        let (mut questions, mut seen, mut barren) = (Vec::new(), HashSet::new(), 0);
        let size = BATCH.min(4 * count);
        for batch in 0..(GAMES_PER_QUESTION * count).div_ceil(size).max(BARREN_BATCHES) {
            let seed = derive_seed(self.seed, "suite", &[batch as u64]);
            let openings = random_openings(self.rules, size, seed);
            let plan = Match::new(self.rules, [self.player; 2], size).openings(&openings).seed(seed);
            let games = plan.first_as_south().stop_on(self.stop).play()?;
            let of_game = |(): &mut (), at: usize| self.question(&games[at], [seed, at as u64]).map(Some);
            let new = in_order(0..games.len(), || Ok(()), of_game)?.into_iter().flatten();
            let before = questions.len();
            questions
                .extend(new.filter(|question| seen.insert(*question.state.position())).take(count - before));
            found(questions.len());
            barren = if questions.len() == before { barren + 1 } else { 0 };
            if questions.len() == count || barren == BARREN_BATCHES || self.stop.is_requested() {
                break;
            }
        }
        Ok(Suite { rules: self.rules.clone(), questions })
    }

    /// One of a game's questions. Each number of seeds on the board has the same chance, however long it lasted.
    fn question(&self, played: &MatchGame, place: [u64; 2]) -> Result<Option<TestPosition>> {
        let (mut game, mut questions) = (Game::from_position(self.rules, played.start), Vec::new());
        for &hole in &played.moves {
            if game.position().seeds_on_board() >= self.least_seeds {
                questions.extend(TestPosition::look_up(self.tables, &game));
            }
            game.play(hole)?;
        }
        let mut rng = derive(0, "question", &place);
        let seeds = |question: &TestPosition| question.state.position().seeds_on_board();
        let stretch = questions.chunk_by(|a, b| seeds(a) == seeds(b)).choose(&mut rng);
        let Some(&question) = stretch.and_then(|stretch| stretch.choose(&mut rng)) else { return Ok(None) };
        // The tables know no history, but after a move the position itself is history: a win that has to
        // pass through it again is no win. Such rare positions are left out.
        let (game, limit) = (Game::from_position(self.rules, *question.state.position()), Limit::default());
        if self.tables.has_bounds() {
            return Ok(self.is_confirmed(&game, &question)?.then_some(question));
        }
        let solver = &mut Solver::new(self.rules, Some(self.tables));
        let solved = TestPosition::solve(solver, &game, &limit.nodes(CONFIRMING_NODES), &mut 0)?;
        Ok(solved.filter(|solved| solved.keeping == question.keeping).map(|_| question))
    }

    /// Whether a short search proves that just the moves of a question keep its result, with its position as history.
    fn is_confirmed(&self, game: &Game, question: &TestPosition) -> Result<bool> {
        let limit = Limit::default().nodes(CONFIRMING_NODES_WITH_BOUNDS);
        let solver = &mut ResultSolver::new(self.rules, Some(self.tables)).on_one_thread();
        let kept = question.bounds.and_then(Bounds::result);
        let mut proofs = MoveProofs::new(game);
        proofs.prove_results_of_moves(solver, &limit)?;
        Ok(proofs.moves.iter().all(|proven| {
            let (result, action) =
                (proven.bounds.result(), game.action_of(proven.hole).expect("the move is legal"));
            result.is_some() && (result == kept) == question.is_kept_by(action)
        }))
    }
}

/// Questions from random games, which are the same for all tables of these rules and this size. The first
/// are positions that the tables cover. The second have a few seeds more and are solved by search, within
/// `nodes` searched positions in all.
pub fn from_random_games(
    rules: &Rules,
    tables: &Tables,
    count: usize,
    nodes: u64,
) -> Result<[Vec<TestPosition>; 2]> {
    const MOST_MOVES: usize = 2_000_000;
    const SEEDS_BEYOND: usize = 3;
    let (mut rng, mut game) = (derive(0, "truth", &[]), Game::new(rules));
    let (mut covered, mut of_game) = (Vec::new(), Vec::new());
    let (mut unsolved, mut first_beyond) = (Vec::new(), None);
    let most_work = relay_work() + MOST_MOVES as u64 / 2;
    for _ in (0..MOST_MOVES).take_while(|_| relay_work() < most_work) {
        if let Some(action) = game.state().legal().choose(&mut rng) {
            of_game.extend(TestPosition::look_up(tables, &game));
            let beyond = game.position().seeds_on_board().checked_sub(tables.next_seeds());
            if beyond.is_some_and(|beyond| beyond < SEEDS_BEYOND) {
                first_beyond = first_beyond.or(Some(*game.position()));
            }
            game.play_action(action)?;
            continue;
        }
        covered.extend(of_game.drain(..).choose(&mut rng));
        unsolved.extend(first_beyond.take());
        if covered.len() == count {
            break;
        }
        game.restart(rules.start());
    }
    let (mut solver, mut searched, mut seen) = (Solver::new(rules, Some(tables)), 0, HashSet::new());
    let (limit, mut beyond) = (Limit::default().nodes(nodes / 200), Vec::new());
    for position in unsolved.into_iter().filter(|position| seen.insert(*position)) {
        if searched >= nodes || beyond.len() == count {
            break;
        }
        beyond.extend(TestPosition::solve(
            &mut solver,
            &Game::from_position(rules, position),
            &limit,
            &mut searched,
        )?);
    }
    Ok([covered, beyond])
}
