//! One game of self-play while it is under way.

use std::sync::Arc;

use kboo_arena::{LONGEST_GAME, too_long};
use kboo_env::{Env, EnvOptions};
use kboo_rules::{Absolute, Relative, Seat};
use kboo_search::{
    BatchItem, Evaluator, Limit, Policy, RootPolicy, Search, SearchOptions, SearchTargets, VALUE_BOUND,
};
use kboo_util::random::{Generator, derive};
use kboo_util::{Error, Result};

use super::opposition::{Opposition, Place};
use super::parameters::SelfPlayParameters;
use super::played::PlayedGame;
use super::searching::{look_up, new_search};

/// An opening whose value lies further from 0 than this is lopsided.
const LOPSIDED: f32 = 0.5;

/// Who decides the next move of a game.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Turn {
    Evaluator,
    Opponent,
    /// The game is over.
    Nobody,
}

/// A move that has been made.
#[derive(Clone, Copy)]
struct Judged {
    mover: Seat,
    /// The search's value. A forced move has none, and nor has one that is left out.
    value: Option<Relative<f32>>,
    /// Whether it is the search's own choice. An opponent may make another.
    is_own: bool,
}

/// An environment and a search that follow the same game. A thread reuses them from game to game.
pub(super) struct GameWorker {
    parameters: Arc<SelfPlayParameters>,
    env: Env,
    search: Search,
    policy: Box<dyn RootPolicy>,
    /// How many more openings this game may draw.
    tries_left: usize,
    /// Where its opponent sits, if it has one, and how many of the game's moves that has been told.
    place: Option<Place>,
    told: usize,
    rng: Generator,
    played: PlayedGame,
    /// The evaluator's own choice and value, while the opponent is to move.
    advice: Option<(usize, Relative<f32>)>,
    /// The moves after the opening.
    values: Vec<Judged>,
    /// The reward of the last step.
    reward: Absolute<f32>,
}

impl GameWorker {
    pub fn new(parameters: &Arc<SelfPlayParameters>) -> Self {
        let settings = &parameters.settings;
        let options =
            EnvOptions::default().opening_moves(settings.opening_moves as u32).reward(settings.reward);
        let env = Env::with_options(&parameters.rules, options.start(parameters.start)).without_observation();
        Self {
            parameters: parameters.clone(),
            search: new_search(env.game(), SearchOptions::plain(), settings, parameters.tables.as_ref()),
            env,
            policy: (parameters.policy)(),
            tries_left: 0,
            place: None,
            told: 0,
            rng: derive(0, "unused", &[]),
            played: PlayedGame::default(),
            advice: None,
            values: Vec::new(),
            reward: Absolute::default(),
        }
    }

    /// Starts the game of this number with a random opening. Against an opponent, the evaluator makes the
    /// next move in the even games.
    pub fn begin(&mut self, number: usize, opposition: &mut Opposition) -> Result<()> {
        self.rng = derive(self.parameters.seed, "self-play", &[self.parameters.iteration, number as u64]);
        self.open(0)?;
        let SelfPlayParameters { settings, stop, .. } = &*self.parameters;
        self.place = opposition.seat(self.env.episode(), &mut self.rng, stop)?;
        self.told = self.played.opening;
        self.played.seat = self.place.map(|_| [self.env.mover(), self.env.mover().opponent()][number % 2]);
        // An opponent has been told the opening, so its game keeps that.
        self.tries_left =
            if self.place.is_none() && settings.opening_moves > 0 { settings.opening_tries - 1 } else { 0 };
        Ok(())
    }

    /// Draws an opening, after this many simulations have been spent on others.
    fn open(&mut self, simulations: u64) -> Result<()> {
        let SelfPlayParameters { rules, start, .. } = &*self.parameters;
        let opening = self.env.reset_with(&mut self.rng)?;
        self.played = PlayedGame {
            start: Some(*start).filter(|start| *start != rules.start()),
            actions: opening.iter().map(|&action| action as u8).collect(),
            opening: opening.len(),
            simulations,
            ..PlayedGame::default()
        };
        self.values.clear();
        self.advice = None;
        self.search.restart(self.env.game());
        Ok(())
    }

    /// Makes the moves that are forced or in the tables, and says who must decide next. The evaluator searches an
    /// opponent's positions too, before that moves, since it must learn the values of both seats.
    pub fn play_until_choice(&mut self) -> Result<Turn> {
        while let Some(first) = self.env.legal_actions().next() {
            let SelfPlayParameters { settings, tables, .. } = &*self.parameters;
            if self.advice.is_some() || self.is_left_out(self.env.mover()) {
                return Ok(Turn::Opponent);
            } else if self.env.legal_actions().len() == 1 {
                self.note(&std::array::from_fn(|action| f32::from(action == first)));
                self.step(first, None, true)?;
            } else if let Some(targets) =
                tables.as_ref().and_then(|tables| look_up(tables, self.env.game(), settings.reward))
            {
                self.play(&targets)?;
            } else {
                if !settings.tree_reuse {
                    self.search.restart(self.env.game());
                }
                return Ok(Turn::Evaluator);
            }
        }
        Ok(Turn::Nobody)
    }

    /// Lets the opponents make a move at each of these boards, where it must be their turn.
    pub fn reply(boards: &mut [&mut Self], opposition: &mut Opposition) -> Result<()> {
        let place = |board: &Self| board.place.expect("the game has an opponent");
        boards.sort_by_key(|board| board.place);
        for board in boards.iter_mut() {
            let untold = &board.played.actions[board.told..];
            untold.iter().try_for_each(|&action| opposition.observe(place(board), action.into()))?;
            board.told += untold.len();
        }
        let games: Vec<_> = boards.iter().map(|board| (place(board), board.env.game())).collect();
        let actions = opposition.choose(&games)?;
        boards.iter_mut().zip(actions).try_for_each(|(board, action)| {
            let (own, value) = board.advice.take().unzip();
            board.step(action, value, own == Some(action))
        })
    }

    /// The simulations of the game so far.
    pub fn simulations(&self) -> u64 {
        self.played.simulations
    }

    /// Whether a seat's positions are neither searched nor learned.
    fn is_left_out(&self, seat: Seat) -> bool {
        self.parameters.settings.exploit && self.played.seat == Some(seat.opponent())
    }

    fn explores(&self) -> bool {
        self.values.len() < self.parameters.settings.sampled_moves
    }

    /// Searches the live position.
    pub fn decide(&mut self, evaluator: &mut impl Evaluator, limit: &Limit) -> Result<SearchTargets> {
        let explores = self.explores();
        let targets = self.search.decide(evaluator, &mut *self.policy, explores, limit, &mut self.rng)?;
        Ok(targets.expect("the game is live"))
    }

    /// The same search, as one of a batch.
    pub fn batch_item(&mut self) -> BatchItem<'_> {
        let explores = self.explores();
        BatchItem::new(&mut self.search, &mut *self.policy, explores, &mut self.rng)
    }

    /// Makes the move that a search chose, and notes its targets. If the search shows the opening to be lopsided, it
    /// may draw another instead.
    pub fn play(&mut self, targets: &SearchTargets) -> Result<()> {
        self.check(targets).map_err(|fault| {
            Error::Input(format!("the root policy gave {fault} in {}", self.env.game().position_text()))
        })?;
        self.played.simulations += targets.simulations;
        if self.tries_left > 0 && targets.value.0.abs() > LOPSIDED {
            self.tries_left -= 1;
            return self.open(self.played.simulations);
        }
        self.tries_left = 0;
        self.note(&targets.policy);
        if self.played.seat == Some(self.env.mover().opponent()) {
            self.advice = Some((targets.action, targets.value));
            return Ok(());
        }
        self.step(targets.action, Some(targets.value), true)
    }

    /// Says what is wrong with targets, which may come from a user's root policy.
    fn check(&self, SearchTargets { action, policy, value, .. }: &SearchTargets) -> Result<(), String> {
        let legal = self.env.legal_actions();
        let is_allowed = |(action, &share): (usize, &f32)| {
            share == 0.0 || (share > 0.0 && share.is_finite() && legal.contains(action))
        };
        if *action >= policy.len() || !legal.contains(*action) {
            Err(format!("the illegal action {action}"))
        } else if !policy.iter().enumerate().all(is_allowed) || policy.iter().all(|&share| share == 0.0) {
            Err(format!(
                "the policy target {:?}, which is not a share for each legal action,",
                &policy[..self.env.game().rules().action_count()]
            ))
        } else if !(-VALUE_BOUND..=VALUE_BOUND).contains(&value.0) {
            Err(format!("the value {}, which is not from -1 to 1,", value.0))
        } else {
            Ok(())
        }
    }

    /// Notes the policy target of the next move.
    fn note(&mut self, policy: &Policy) {
        let scale = f32::from(u8::MAX) / policy.iter().copied().fold(0.0, f32::max);
        let shares = policy[..self.parameters.rules.action_count()].iter();
        self.played.policies.extend(shares.map(|share| (share * scale + 0.5) as u8));
    }

    fn step(&mut self, action: usize, value: Option<Relative<f32>>, is_own: bool) -> Result<()> {
        if self.played.actions.len() == LONGEST_GAME {
            return Err(too_long(&self.parameters.rules));
        }
        self.played.actions.push(action as u8);
        let mover = self.env.mover();
        self.values.push(Judged { mover, value, is_own });
        self.reward = Relative(self.env.step(action)?.reward).absolute(mover);
        Ok(self.search.advance(action)?)
    }

    /// The game, once it is over, with its value targets.
    pub fn finish(&mut self, opposition: &mut Opposition) -> PlayedGame {
        self.place.take().into_iter().for_each(|place| opposition.leave(place));
        let targets = value_targets(&self.values, self.reward, self.parameters.settings.lambda as f32);
        let learned =
            targets.into_iter().zip(&self.values).filter(|(_, judged)| !self.is_left_out(judged.mover));
        let (values, played) =
            (learned.map(|(target, _)| target).collect(), std::mem::take(&mut self.played));
        // A game without any choice counts as a simulation, so that a limit of those is always reached.
        let simulations =
            played.simulations + u64::from(self.values.iter().all(|judged| judged.value.is_none()));
        PlayedGame { values, simulations, ..played }
    }
}

/// The λ-return of each move for its mover, from the searches' values and the game's result. What follows a move that
/// the search would not have made says nothing of the position, so there the return starts anew, as in Watkins's Q(λ).
/// The values are then those of the network against itself, however strong an opponent is.
fn value_targets(moves: &[Judged], result: Absolute<f32>, lambda: f32) -> Vec<f32> {
    let mut later = result;
    let mut targets = vec![0.0; moves.len()];
    for (target, &Judged { mover, value, is_own }) in targets.iter_mut().zip(moves).rev() {
        let (Relative(of_later), lambda) = (later.relative(mover), if is_own { lambda } else { 0.0 });
        *target = value.map_or(of_later, |Relative(value)| lambda * of_later + (1.0 - lambda) * value);
        later = Relative(*target).absolute(mover);
    }
    targets
}

#[cfg(test)]
mod tests {
    use kboo_rules::Seat::{North, South};

    use super::*;

    #[test]
    fn the_targets_sign_follows_the_mover_not_the_depth() {
        let values = [(South, Some(0.5)), (South, None), (North, Some(0.0)), (North, Some(-0.5))];
        let values = values.map(|(mover, value)| Judged { mover, value: value.map(Relative), is_own: true });
        let targets = |for_south, lambda| value_targets(&values, Relative(for_south).absolute(South), lambda);
        assert_eq!(targets(1.0, 1.0), [1.0, 1.0, -1.0, -1.0]);
        assert_eq!(targets(1.0, 0.5), [0.4375, 0.375, -0.375, -0.75]);
        assert_eq!(targets(0.0, 1.0), [0.0; 4], "a draw is 0 for both sides");

        let mut opposed = values;
        opposed[2].is_own = false;
        assert_eq!(value_targets(&opposed, Relative(1.0).absolute(South), 1.0), [0.0, 0.0, 0.0, -1.0]);
    }
}
