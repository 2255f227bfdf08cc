//! A game gone over move by move: what each cost, and what it says of its player.

use kboo_rules::{Game, Hole, Record, Seat};
use kboo_search::MoveAnalysis;
use kboo_util::Result;
use rayon::prelude::*;

use crate::levels::{Estimate, Estimator, Levels};
use crate::{Builtin, BuiltinAgent};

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
    /// The value that a mistake gives up at least, and a blunder.
    pub const COSTS: [f32; 2] = [0.25, 0.6];

    /// The value that the move gave up, from 0 to 2.
    pub fn cost(&self) -> f32 {
        self.best_value - self.value
    }

    /// `?` for a mistake, `??` for a blunder, and nothing for a better move.
    pub fn mark(&self) -> &'static str {
        ["", "?", "??"][Self::COSTS.iter().filter(|&&least| self.cost() >= least).count()]
    }
}

/// Judges moves one at a time.
pub struct Judge {
    agent: BuiltinAgent,
    estimator: Estimator,
}

impl Judge {
    /// Seats `player` as the judge of games with the rules of `game`.
    pub fn new(player: &Builtin, levels: &Levels, game: &Game) -> Result<Self> {
        Ok(Self {
            agent: BuiltinAgent::new(player, game, 0)?,
            estimator: Estimator::new(levels, game.rules(), 1.0),
        })
    }

    /// Judges a move that is legal in `game`, and has this number.
    pub fn judge(&mut self, game: &Game, number: usize, played: Hole) -> Result<Judgement> {
        self.agent.restart(game, 0);
        let [best, made] = compare_moves(&mut self.agent, played)?;
        let [(best, best_value), (_, value)] = self.settle(game, best, made)?;
        let evidence = self.estimator.weigh(game, game.action_of(played).expect("the move is legal"));
        Ok(Judgement { number, mover: game.mover(), played, value, best, best_value, evidence })
    }

    /// The best move and the one played, each with its value. A search hardly looks at a move that it
    /// dislikes, so where the two differ, each gets a search of its own.
    fn settle(&mut self, game: &Game, best: MoveAnalysis, played: MoveAnalysis) -> Result<[(Hole, f32); 2]> {
        if best.hole == played.hole {
            return Ok([(best.hole, best.value); 2]);
        }
        let mut judge = |hole| -> Result<(Hole, f32)> {
            let mut next = game.clone();
            next.play(hole)?;
            Ok((hole, self.agent.judge(&next)?.0.relative(game.mover()).0))
        };
        let best = judge(best.hole)?;
        let played = judge(played.hole)?;
        Ok([if best.1 > played.1 { best } else { played }, played])
    }
}

/// The judgements of a game's moves, in order.
#[derive(Clone, Debug, PartialEq)]
pub struct Review(pub Vec<Judgement>);

impl Review {
    /// After a game, only its last so many moves are judged, so that the wait stays short.
    pub const MOST_MOVES: usize = 600;
    /// A move that gives up less value is not worth telling of.
    const LEAST_COST: f32 = 0.05;

    /// Judges, on the current thread pool, the moves whose number and mover are `wanted`.
    /// `step` is called for every move of the game.
    pub fn new(
        record: &Record,
        judge: &Builtin,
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
            let (mut judge, mut judged) = (Judge::new(judge, levels, &game)?, Vec::new());
            for (&played, number) in moves.iter().zip(first..) {
                if wanted(number, game.mover()) {
                    judged.push(judge.judge(&game, number, played)?);
                }
                game.play(played)?;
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

    /// The seat's move that gave up the most, if any is worth telling of.
    pub fn costliest(&self, seat: Seat) -> Option<&Judgement> {
        self.of(seat)
            .filter(|judged| judged.cost() >= Self::LEAST_COST)
            .max_by(|a, b| a.cost().total_cmp(&b.cost()))
    }
}

/// Lets an agent think about its game, and gives what it finds of its best move and of the legal move `played`.
fn compare_moves(agent: &mut BuiltinAgent, played: Hole) -> Result<[MoveAnalysis; 2]> {
    let analysis = agent.think()?.expect("a move follows");
    let played = analysis.moves.iter().find(|found| found.hole == played).expect("the move is legal");
    Ok([*analysis.best(), *played])
}
