//! Playing the opponent: among near-best moves, the one that scores most against their level.
//!
//! Each such move is played out many times, against levels drawn from the estimate so far.

use std::sync::Arc;

use kboo_net::NetworkEvaluator;
use kboo_rules::{Game, Rules, Seat};
use kboo_search::{Analysis, Budget, Evaluator, MoveAnalysis, Policy, sample_action};
use kboo_solve::Tables;
use kboo_util::random::Generator;
use rand::{RngExt, SeedableRng};

use crate::levels::skill::Skill;
use crate::levels::{Estimate, Estimator, LEVELS, Levels};

/// The estimate's search, as a share of the highest level's.
const ESTIMATE_SHARE: f32 = 0.1;
/// How much value it gives up for chances, against the champion and against a beginner.
const TOLERANCES: [f32; 2] = [0.01, 0.1];
/// With fewer visits, a move's value is not trusted to be near the best.
const LEAST_VISITS: u64 = 10;
/// A playout counts as won once the network's value is this high.
const AS_GOOD_AS_WON: f32 = 0.5;
/// The weight of the search's value beside the playouts' score, and the playouts that must outweigh it.
const VALUE_WEIGHT: f32 = 0.5;
const IMAGINED_PLAYOUTS: f32 = 10.0;
const LONGEST_PLAYOUT: usize = 300;
const MOST_PLAYOUTS: u32 = 20_000;

/// The moves of all playouts after a search of so many simulations. Fewer are too noisy to help.
pub(crate) fn playout_moves(simulations: u64) -> u64 {
    20_000 + 2 * simulations
}

/// A seat's estimate, and the game as far as that has followed it.
#[derive(Debug)]
struct Watch {
    game: Game,
    moves: usize,
    estimate: Estimate,
}

/// The opponent model of one agent.
#[derive(Debug)]
pub(crate) struct Adapter {
    skills: [f32; LEVELS],
    estimator: Estimator,
    evaluator: Option<NetworkEvaluator>,
    tables: Option<Arc<Tables>>,
    actions: Vec<usize>,
    /// An agent may be asked for either seat's move, so each is estimated once that is needed.
    seats: [Watch; 2],
}

impl Adapter {
    pub fn new(levels: &Levels, tables: Option<Arc<Tables>>, game: &Game) -> Self {
        Self {
            skills: levels.skills,
            estimator: Estimator::new(levels, game.rules(), ESTIMATE_SHARE),
            evaluator: levels.network.as_ref().map(|network| network.evaluator()),
            tables,
            actions: Vec::new(),
            seats: watch(game),
        }
    }

    /// Forgets the opponent.
    pub fn restart(&mut self, game: &Game) {
        self.actions.clear();
        self.seats = watch(game);
    }

    pub fn advance(&mut self, action: usize) {
        self.actions.push(action);
    }

    /// The action to play in place of the search's best, or that one. `budget` counts playouts' moves.
    pub fn choose(
        &mut self,
        game: &Game,
        analysis: &Analysis,
        budget: &Budget,
        rng: &mut Generator,
    ) -> usize {
        let wins = analysis.moves.iter().filter(|found| found.proven && found.value > 0.0);
        // Of equal wins the first is taken, since the tables put the most direct one there.
        if let Some(win) = wins.reduce(|best, win| if win.value > best.value { win } else { best }) {
            return win.action;
        }
        let chances = self.estimate(game.mover().opponent(), budget).chances();
        let skill: f32 = chances.iter().zip(self.skills).map(|(&chance, skill)| chance as f32 * skill).sum();
        let tolerance = skill * TOLERANCES[0] + (1.0 - skill) * TOLERANCES[1];
        let mut candidates: Vec<(&MoveAnalysis, f32)> =
            self.near_best(game, analysis, tolerance).map(|found| (found, 0.0)).collect();
        let mut levels = Policy::default();
        levels.iter_mut().zip(chances).for_each(|(level, chance)| *level = chance as f32);
        let (at_first, mut scratch, mut moves) = (candidates.len() as u64, game.clone(), 0);
        for playouts in (1..=MOST_PLAYOUTS).map(|playouts| playouts as f32) {
            if candidates.len() < 2 || budget.is_spent(moves, 1) {
                break;
            }
            // All moves meet the same opponent with the same luck, so that their scores differ by less noise.
            let (opponent, seed) =
                (Skill(self.skills[sample_action(&levels, 1.0, rng)]).stand_in(), rng.random());
            for (found, points) in &mut candidates {
                scratch.clone_from(game);
                let luck = &mut Generator::seed_from_u64(seed);
                *points += self.play_out(&mut scratch, found.action, opponent, luck, &mut moves);
            }
            let score = |(found, points): &(&MoveAnalysis, f32)| {
                points / (playouts + IMAGINED_PLAYOUTS) + VALUE_WEIGHT * found.value
            };
            candidates.sort_by(|a, b| score(b).total_cmp(&score(a)));
            // The last in the race drop out one by one, as the budget is spent.
            let dropped = moves * (at_first - 1) / budget.nodes();
            candidates.truncate(at_first.saturating_sub(dropped).max(1) as usize);
        }
        candidates[0].0.action
    }

    fn estimate(&mut self, seat: Seat, budget: &Budget) -> Estimate {
        let Watch { game, moves, estimate } = &mut self.seats[seat as usize];
        for &action in self.actions[*moves..].iter().take_while(|_| !budget.is_late(0, 1)) {
            if game.mover() == seat {
                estimate.add(&self.estimator.weigh(game, action));
            }
            game.play_action(action).expect("the agent has followed this move");
            *moves += 1;
        }
        *estimate
    }

    /// The best move, and the others that keep whatever is proven and give up at most `tolerance`.
    /// Margins do not count, so in a lost game these are all moves.
    fn near_best<'a>(
        &self,
        game: &Game,
        analysis: &'a Analysis,
        tolerance: f32,
    ) -> impl Iterator<Item = &'a MoveAnalysis> + use<'a> {
        let (best, position) = (analysis.best(), game.position());
        let is_looked_up =
            self.tables.as_ref().is_some_and(|tables| tables.margin(position, game.mover()).is_some());
        // Whoever still has seeds to win must take the tables' shortest way, or may circle and lose them.
        let must_hurry = is_looked_up && best.value == 0.0 && position.bank_lead(game.mover()) < 0;
        let holds_draw =
            analysis.moves.iter().any(|found| (found.proven || is_looked_up) && found.value >= 0.0);
        let lowest = best.value.max(-Rules::WIN_VALUE) - tolerance;
        let is_near = move |found: &MoveAnalysis| match found {
            _ if best.value >= Rules::WIN_VALUE || must_hurry => false,
            _ if holds_draw => found.proven && found.value >= lowest.max(0.0),
            _ => lowest <= -Rules::WIN_VALUE || (found.value >= lowest && found.visits >= LEAST_VISITS),
        };
        std::iter::once(best).chain(analysis.moves[1..].iter().filter(move |found| is_near(found)))
    }

    /// The mover's points if they play `action` and then by the bare policy, or the tables.
    fn play_out(
        &mut self,
        game: &mut Game,
        mut action: usize,
        opponent: Skill,
        rng: &mut Generator,
        moves: &mut u64,
    ) -> f32 {
        let (own, is_one_round) = (game.mover(), game.rules().options().rounds == 1);
        for _ in 0..LONGEST_PLAYOUT {
            game.play_action(action).expect("the action is legal");
            *moves += 1;
            let (state, position, mut logits) = (game.state(), game.position(), Policy::default());
            let is_out_of_reach = position.bank_lead(own).unsigned_abs() as usize > position.seeds_on_board();
            if game.is_over() || (is_one_round && is_out_of_reach) {
                break;
            }
            let tables = self.tables.as_ref().filter(|_| game.mover() == own);
            if let Some(choices) = tables.and_then(|tables| tables.choices(game)) {
                if choices[0].margin > 0 {
                    return 1.0;
                }
                action = choices[0].action;
                continue;
            }
            let actions = game.rules().action_count();
            let value =
                self.evaluator.as_mut().map(|network| network.evaluate_padded(state, &mut logits, actions));
            if game.mover() == own && value > Some(AS_GOOD_AS_WON) {
                return 1.0;
            }
            action = match value {
                Some(_) if game.mover() == own => {
                    state.legal().max_by(|&a, &b| logits[a].total_cmp(&logits[b])).expect("the game is live")
                }
                _ => sample_action(&opponent.chances_by(game, &logits), 1.0, rng),
            };
        }
        (game.rules().caught_lead(game.state(), own).signum() + 1) as f32 / 2.0
    }
}

fn watch(game: &Game) -> [Watch; 2] {
    Seat::BOTH.map(|_| Watch { game: game.clone(), moves: 0, estimate: Estimate::default() })
}
