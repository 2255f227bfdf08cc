//! One player's agents at several boards, which lets a batched evaluator serve all of them in one call.

use std::sync::Arc;

use kboo_rules::{Game, Relative, Rules, State};
use kboo_search::{BatchEvaluator, BatchItem, Limit, Puct, Search, SearchOptions, decide_batch};
use kboo_util::random::{Generator, derive};
use kboo_util::{Error, Result, Stop};
use rand::RngExt;

use crate::{Agent, GameStart};

type MakeAgent = dyn Fn(&Rules) -> Result<Box<dyn Agent>> + Send + Sync;

/// How a player chooses.
#[derive(Clone)]
pub(crate) enum Method {
    /// By an agent for each game.
    Each(Arc<MakeAgent>),
    /// By a tree search for each game, over one batched evaluator, with so many simulations for a move.
    Batched(Arc<dyn Fn() -> AnyEvaluator + Send + Sync>, u64, SearchOptions),
    /// By the first method, but for this share of its moves, drawn at random, by the second.
    Mixed(Box<[Self; 2]>, f64),
}

/// A player at the boards of one thread. Boards are numbered from 0, and first used in that order.
pub struct Agents(Seated);

enum Seated {
    Each(Arc<MakeAgent>, Vec<Box<dyn Agent>>),
    Batched(Box<Searches>),
    /// With a generator for each board.
    Mixed(Box<[Agents; 2]>, f64, Vec<Generator>),
}

struct Searches {
    evaluator: AnyEvaluator,
    simulations: u64,
    options: SearchOptions,
    searches: Vec<Search>,
    stop: Stop,
}

impl Agents {
    pub(crate) fn new(method: &Method) -> Self {
        Self(match method {
            Method::Each(make) => Seated::Each(make.clone(), Vec::new()),
            &Method::Batched(ref make, simulations, options) => Seated::Batched(
                Searches {
                    evaluator: make(),
                    simulations,
                    options,
                    searches: Vec::new(),
                    stop: Stop::default(),
                }
                .into(),
            ),
            Method::Mixed(methods, share) => {
                Seated::Mixed(methods.each_ref().map(Self::new).into(), *share, Vec::new())
            }
        })
    }

    /// Is called before each game at a board.
    pub fn new_game(&mut self, board: usize, start: &GameStart) -> Result<()> {
        match &mut self.0 {
            Seated::Each(make, agents) => {
                if board == agents.len() {
                    agents.push(make(start.game.rules())?);
                }
                agents[board].new_game(start)
            }
            Seated::Batched(searches) => searches.new_game(board, start),
            Seated::Mixed(both, _, generators) => {
                let rng = derive(start.seed, "mixture", &[]);
                match generators.get_mut(board) {
                    Some(old) => *old = rng,
                    None => generators.push(rng),
                }
                both.iter_mut().try_for_each(|agents| agents.new_game(board, start))
            }
        }
    }

    /// Is told every move of either seat.
    pub fn observe(&mut self, board: usize, action: usize) -> Result<()> {
        match &mut self.0 {
            Seated::Each(_, agents) => agents[board].observe(action),
            Seated::Batched(batched) => Ok(batched.searches[board].advance(action)?),
            Seated::Mixed(both, ..) => both.iter_mut().try_for_each(|agents| agents.observe(board, action)),
        }
    }

    /// An action for each of these boards, which come in rising order. An inner error forfeits that game.
    pub fn choose(&mut self, boards: &[(usize, &Game)]) -> Result<Vec<Result<usize>>> {
        match &mut self.0 {
            Seated::Each(_, agents) => {
                Ok(boards.iter().map(|&(board, game)| agents[board].choose(game)).collect())
            }
            Seated::Batched(searches) => searches.choose(boards),
            Seated::Mixed(both, share, generators) => {
                let (seconds, firsts): (Vec<_>, Vec<_>) =
                    boards.iter().copied().partition(|&(board, _)| generators[board].random_bool(*share));
                let mut actions = Vec::new();
                for (agents, boards) in both.iter_mut().zip([firsts, seconds]) {
                    actions.extend(boards.iter().map(|&(board, _)| board).zip(agents.choose(&boards)?));
                }
                actions.sort_by_key(|&(board, _)| board);
                Ok(actions.into_iter().map(|(_, action)| action).collect())
            }
        }
    }
}

impl Searches {
    fn new_game(&mut self, board: usize, start: &GameStart) -> Result<()> {
        self.evaluator.rules().map(|own| own.check_same(start.game.rules(), "the evaluator")).transpose()?;
        self.stop = start.stop.clone();
        match self.searches.get_mut(board) {
            Some(search) => search.restart(start.game),
            None => self.searches.push(Search::new(start.game, self.options)),
        }
        Ok(())
    }

    fn choose(&mut self, boards: &[(usize, &Game)]) -> Result<Vec<Result<usize>>> {
        let is_asked = |board: usize| boards.iter().any(|asked| asked.0 == board);
        let searches = self.searches.iter_mut().enumerate().filter(|(board, _)| is_asked(*board));
        // A search that neither explores nor has noise draws nothing from its generator.
        let mut policies = vec![(Puct::new(self.simulations), derive(0, "unused", &[])); boards.len()];
        let items = searches
            .zip(&mut policies)
            .map(|((_, search), (policy, rng))| BatchItem::new(search, policy, false, rng));
        let limit = Limit::default().flag(self.stop.flag());
        let found = decide_batch(items.collect(), &mut self.evaluator, &limit)?;
        Ok(found.into_iter().map(|targets| Ok(targets.expect("the game is live").action)).collect())
    }
}

type Evaluate = dyn FnMut(&[State], &mut [f32], &mut [Relative<f32>]) -> Result<()> + Send;

/// A batched evaluator of any type.
pub(crate) struct AnyEvaluator(Option<Rules>, Box<Evaluate>);

impl AnyEvaluator {
    pub fn new(mut evaluator: impl BatchEvaluator<Error: Into<Error>> + Send + 'static) -> Self {
        let rules = evaluator.rules().cloned();
        Self(
            rules,
            Box::new(move |states, logits, values| {
                evaluator.evaluate_batch(states, logits, values).map_err(Into::into)
            }),
        )
    }
}

impl BatchEvaluator for AnyEvaluator {
    type Error = Error;

    fn rules(&self) -> Option<&Rules> {
        self.0.as_ref()
    }

    fn evaluate_batch(
        &mut self,
        states: &[State],
        logits: &mut [f32],
        values: &mut [Relative<f32>],
    ) -> Result<()> {
        self.1(states, logits, values)
    }
}
