//! A game gone over move by move: what each cost, and what it says of its player.

use kboo_rules::{Game, Hole, Player as Seat, Record};
use rayon::prelude::*;

use super::levels::{Estimate, Estimator, Levels};
use super::{Agent, Player};
use crate::Result;

/// The moves that one thread takes at a time.
const STRETCH: usize = 8;

/// What a judge makes of one move. Values are the mover's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Judgement {
    /// The move's place in the game, from 1.
    pub number: usize,
    /// Who moved.
    pub mover: Seat,
    /// The move that was made.
    pub played: Hole,
    /// Its value.
    pub value: f32,
    /// The move that the judge prefers, or the same.
    pub best: Hole,
    /// That move's value.
    pub best_value: f32,
    evidence: Estimate,
}

impl Judgement {
    /// The value that the move gave up, from 0 to 2.
    pub fn cost(&self) -> f32 {
        self.best_value - self.value
    }
}

/// The judgements of a game's moves, in order.
#[derive(Clone, Debug, PartialEq)]
pub struct Review(pub Vec<Judgement>);

impl Review {
    /// Judges, on the current thread pool, the moves whose number and mover are `wanted`.
    /// `step` is called for every move of the game.
    pub fn new(
        record: &Record,
        judge: &Player,
        levels: &Levels,
        wanted: impl Fn(usize, Seat) -> bool + Sync,
        step: impl Fn() + Sync,
    ) -> Result<Self> {
        let mut game = record.game_after(0);
        let mut stretches = Vec::new();
        for (moves, first) in record.moves().chunks(STRETCH).zip((1..).step_by(STRETCH)) {
            stretches.push((game.clone(), moves, first));
            moves.iter().try_for_each(|&hole| game.play(hole))?;
        }
        let judge_stretch = |(mut game, moves, first): (Game, &[Hole], usize)| {
            let (mut agent, mut judged) = (Agent::new(judge, &game, 0)?, Vec::new());
            let mut estimator = Estimator::new(levels, game.rules(), 1.0);
            for (&played, number) in moves.iter().zip(first..) {
                let (mover, action) =
                    (game.mover(), game.action_of(played).expect("a record's moves are legal"));
                if wanted(number, mover) {
                    let [(best, best_value), (_, value)] = compare(&mut agent, &game, played)?;
                    let evidence = estimator.weigh(&game, action);
                    judged.push(Judgement { number, mover, played, value, best, best_value, evidence });
                }
                game.play_action(action)?;
                step();
            }
            Ok(judged)
        };
        Ok(Self(stretches.into_par_iter().map(judge_stretch).collect::<Result<Vec<_>>>()?.concat()))
    }

    fn of(&self, seat: Seat) -> impl Iterator<Item = &Judgement> {
        self.0.iter().filter(move |judged| judged.mover == seat)
    }

    /// The level that a seat's moves look like.
    pub fn estimate(&self, seat: Seat) -> Estimate {
        let mut estimate = Estimate::default();
        self.of(seat).for_each(|judged| estimate.add(&judged.evidence));
        estimate
    }

    /// The seat's move that gave up the most, if any gave up anything.
    pub fn costliest(&self, seat: Seat) -> Option<&Judgement> {
        self.of(seat).filter(|judged| judged.cost() > 0.0).max_by(|a, b| a.cost().total_cmp(&b.cost()))
    }
}

/// The best move and the one played, each with its value. A search hardly looks at a move that it
/// dislikes, so where the two differ, each gets a search of its own.
fn compare(agent: &mut Agent, game: &Game, played: Hole) -> Result<[(Hole, f32); 2]> {
    agent.restart(game, 0);
    let best = *agent.think()?.expect("a move follows").best();
    if best.hole == played {
        return Ok([(played, best.value); 2]);
    }
    let mut judge = |hole| -> Result<(Hole, f32)> {
        let mut next = game.clone();
        next.play(hole)?;
        Ok((hole, agent.judge(&next, game.mover())?.0))
    };
    let (best, played) = (judge(best.hole)?, judge(played)?);
    Ok([if best.1 > played.1 { best } else { played }, played])
}
