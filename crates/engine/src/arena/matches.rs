//! A match: every opening played from both seats, on all threads.

use std::sync::atomic::{AtomicUsize, Ordering};

use kboo_rules::{Game, Hole, Player as Seat, Position, Record, Rules, Score};
use rayon::prelude::*;

use super::{Agent, Opening, Player};
use crate::random::derive_seed;
use crate::{Error, Result};

/// The most moves of a game between programs. Every game ends by repetition at the latest, but under
/// some rules not within a lifetime.
pub const LONGEST_GAME: usize = 200_000;

/// The error for a game that reaches [`LONGEST_GAME`].
pub fn too_long(rules: &Rules) -> Error {
    Error::Input(format!("a game of {rules} had not ended after {LONGEST_GAME} moves; set `game.move_limit`"))
}

/// One of a match's two players, whichever seat they have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// The player named first, whose results a match reports.
    First,
    /// The other.
    Second,
}

/// The plan of a match. Games `2n` and `2n + 1` share opening `n`, with the seats swapped.
#[derive(Clone, Copy, Debug)]
pub struct Match<'a> {
    /// The game played.
    pub rules: &'a Rules,
    /// The first player and the second.
    pub players: [&'a Player; 2],
    /// Used in order, and again from the first if there are too few. There must be one.
    pub openings: &'a [Opening],
    /// How many games to play.
    pub games: usize,
    /// Without limits of time, the same seed gives the same games on any number of threads.
    pub seed: u64,
}

/// How a game of a match ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    /// By the rules.
    Score(Score),
    /// The outside engine in this seat lost by a fault, which the text tells.
    Forfeit(Seat, String),
}

/// A finished game of a match.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MatchGame {
    /// Where the first player sat.
    pub first_seat: Seat,
    /// The position before the opening's moves.
    pub start: Position,
    /// All moves, the opening's included.
    pub moves: Vec<Hole>,
    /// How it ended.
    pub ending: Ending,
    /// The simulations, or nodes, that both players spent.
    pub nodes: u64,
}

impl MatchGame {
    /// Who sat in a seat.
    pub fn side(&self, seat: Seat) -> Side {
        if seat == self.first_seat { Side::First } else { Side::Second }
    }

    /// Its record, with the names of the match's first and second player in their seats.
    pub fn record(&self, rules: &Rules, players: [&Player; 2]) -> Result<Record> {
        let mut record = Record::new(rules, self.start, self.moves.clone())?;
        for seat in Seat::BOTH {
            record.set_tag(&seat.to_string(), &players[self.side(seat) as usize].to_string())?;
        }
        if let Ending::Forfeit(seat, _) = self.ending {
            record.set_tag("Forfeit", &seat.to_string())?;
        }
        Ok(record)
    }

    /// The first player's points: 1 for a win and a half for a draw.
    pub fn points(&self) -> f64 {
        match &self.ending {
            Ending::Score(score) => f64::from(score.margin(self.first_seat).signum() + 1) / 2.0,
            Ending::Forfeit(seat, _) => f64::from(u8::from(*seat != self.first_seat)),
        }
    }
}

impl Match<'_> {
    /// Plays on the current thread pool and gives the games in order. `go_on` sees each as it ends;
    /// once it says no, only the games under way are finished.
    pub fn play(&self, go_on: impl Fn(&MatchGame) -> bool + Sync) -> Result<Vec<MatchGame>> {
        self.play_from(&Seat::BOTH, &go_on)
    }

    /// The same, but each opening is played once, with the first player as South.
    pub fn play_as_south(&self, go_on: impl Fn(&MatchGame) -> bool + Sync) -> Result<Vec<MatchGame>> {
        self.play_from(&[Seat::South], &go_on)
    }

    fn play_from(
        &self,
        seats: &[Seat],
        go_on: &(dyn Fn(&MatchGame) -> bool + Sync),
    ) -> Result<Vec<MatchGame>> {
        let next = AtomicUsize::new(0);
        let worker = |_| {
            let seat = |player| Agent::new(player, &Game::new(self.rules), 0);
            let mut agents = [seat(self.players[0])?, seat(self.players[1])?];
            let mut played = Vec::new();
            loop {
                let number = next.fetch_add(1, Ordering::Relaxed);
                if number >= self.games {
                    return Ok(played);
                }
                let game = self.play_game(number, seats, &mut agents)?;
                if !go_on(&game) {
                    next.fetch_max(self.games, Ordering::Relaxed);
                }
                played.push((number, game));
            }
        };
        let workers = rayon::current_num_threads().min(self.games);
        let played: Vec<Vec<(usize, MatchGame)>> =
            (0..workers).into_par_iter().map(worker).collect::<Result<_>>()?;
        let mut played: Vec<_> = played.into_iter().flatten().collect();
        played.sort_by_key(|&(number, _)| number);
        Ok(played.into_iter().map(|(_, game)| game).collect())
    }

    fn play_game(&self, number: usize, seats: &[Seat], agents: &mut [Agent; 2]) -> Result<MatchGame> {
        let Opening { start, mut moves } = self.openings[number / seats.len() % self.openings.len()].clone();
        let mut game = Game::from_position(self.rules, start);
        for (agent, side) in agents.iter_mut().zip(0..) {
            agent.restart(&game, derive_seed(self.seed, "match", &[number as u64, side]));
        }
        for &hole in &moves {
            let action = game.action_of(hole).expect("an opening is legal");
            game.play(hole)?;
            agents.iter_mut().try_for_each(|agent| agent.advance(action))?;
        }
        agents.iter_mut().for_each(Agent::end_opening);
        let (first_seat, mut nodes) = (seats[number % seats.len()], 0);
        let ending = loop {
            if moves.len() == LONGEST_GAME {
                return Err(too_long(self.rules));
            }
            let analysis = match agents[usize::from(game.mover() != first_seat)].think() {
                Ok(Some(analysis)) => analysis,
                Ok(None) => {
                    break Ending::Score(game.score().expect("an agent thinks unless the game is over"));
                }
                Err(fault) => break Ending::Forfeit(game.mover(), fault.to_string()),
            };
            let best = analysis.best();
            game.play(best.hole)?;
            agents.iter_mut().try_for_each(|agent| agent.advance(best.action))?;
            moves.push(best.hole);
            nodes += analysis.nodes;
        };
        Ok(MatchGame { first_seat, start, moves, ending, nodes })
    }
}
