//! A match: every opening played from both seats, on all threads.

pub(crate) mod balance;
pub(crate) mod game;
pub(crate) mod openings;
pub(crate) mod pairs;
pub(crate) mod sprt;
pub(crate) mod summary;
pub(crate) mod tournament;

use std::borrow::Cow;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use kboo_rules::{Game, Hole, Position, Rules, Seat};
use kboo_util::random::derive_seed;
use kboo_util::{Error, Result, Stop, in_order};

use crate::matches::sprt::Referee;
use crate::players::agents::Agents;
use crate::{GameStart, MatchEnding, MatchGame, Opening, Player, Sprt, balanced_openings};

/// The most moves of a game between programs. Every game ends by repetition at the latest, but under
/// some rules not within a lifetime.
pub const LONGEST_GAME: usize = 200_000;

/// The error for a game that reaches [`LONGEST_GAME`].
pub fn too_long(rules: &Rules) -> Error {
    Error::Input(format!("a game of {rules} had not ended after {LONGEST_GAME} moves; set `game.move_limit`"))
}

/// The plan of a match. Games `2n` and `2n + 1` share opening `n`, with the seats swapped.
///
/// Without limits of time, the same seed gives the same games on any number of threads.
#[derive(Clone, Debug)]
pub struct Match<'a> {
    rules: &'a Rules,
    players: [&'a Player; 2],
    games: usize,
    openings: Option<&'a [Opening]>,
    seats: &'static [Seat],
    seed: u64,
    stop: Stop,
    sprt: Option<Sprt>,
}

/// A game under way.
struct Board {
    game: Game,
    first_seat: Seat,
    start: Position,
    moves: Vec<Hole>,
    ending: Option<MatchEnding>,
}

impl<'a> Match<'a> {
    /// This many games between a first and a second player, from balanced random openings, with seed 0.
    pub fn new(rules: &'a Rules, players: [&'a Player; 2], games: usize) -> Self {
        Self {
            rules,
            players,
            games,
            openings: None,
            seats: &Seat::BOTH,
            seed: 0,
            stop: Stop::default(),
            sprt: None,
        }
    }

    /// Plays these openings in order, and again from the first if there are too few.
    pub fn openings(self, openings: &'a [Opening]) -> Self {
        Self { openings: Some(openings), ..self }
    }

    /// The seed of the random openings and of the agents.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Plays each opening only once, with the first player as South.
    pub fn first_as_south(self) -> Self {
        Self { seats: &[Seat::South], ..self }
    }

    /// Ends the match soon after `stop` is requested. The games under way are dropped.
    pub fn stop_on(self, stop: &Stop) -> Self {
        Self { stop: stop.clone(), ..self }
    }

    /// Ends the match at the first pair of games at which `sprt` is decided. The match's games are then the
    /// most that it may take.
    pub fn sprt(self, sprt: Sprt) -> Self {
        Self { sprt: Some(sprt), ..self }
    }

    /// Plays on all threads, and gives the games in order. If a match is cut short, any game that has lost
    /// the other one of its pair comes last.
    ///
    /// # Errors
    /// If a player cannot play these rules, an opening is illegal, or a game never ends.
    pub fn play(&self) -> Result<Vec<MatchGame>> {
        self.play_with(|_| true)
    }

    /// The same, but `go_on` sees each game as it ends. Once it says no, only the games under way are finished.
    ///
    /// # Errors
    /// Those of [`Match::play`].
    pub fn play_with(&self, go_on: impl Fn(&MatchGame) -> bool + Sync) -> Result<Vec<MatchGame>> {
        let openings = match self.openings {
            Some([]) => return Err(Error::Input("a match needs at least one opening".to_owned())),
            Some(openings) => Cow::Borrowed(openings),
            None => balanced_openings(
                self.rules,
                self.games.div_ceil(self.seats.len()),
                self.seed,
                &self.stop,
                |_| (),
            )?
            .into(),
        };
        let at_once = self.players[0].games_at_once().max(self.players[1].games_at_once());
        let goes_on = AtomicBool::new(true);
        let referee = self.sprt.map(|sprt| Mutex::new(Referee::new(sprt)));
        let referee =
            || referee.as_ref().map(|referee| referee.lock().unwrap_or_else(PoisonError::into_inner));
        let play_group = |sides: &mut [Agents; 2], group: usize| {
            if !goes_on.load(Ordering::Relaxed) {
                return Ok(None);
            }
            let numbers = group * at_once..self.games.min((group + 1) * at_once);
            let boards = numbers
                .clone()
                .enumerate()
                .map(|(board, number)| self.begin(sides, board, number, &openings));
            let boards = boards.collect::<Result<_>>()?;
            let Some(played) = self.play_out(sides, boards)? else { return Ok(None) };
            let played: Vec<(usize, MatchGame)> = numbers.zip(played).collect();
            for (number, game) in &played {
                let is_open = referee().is_none_or(|mut referee| referee.is_open_after(*number, game));
                goes_on.fetch_and(go_on(game) && is_open, Ordering::Relaxed);
            }
            Ok::<_, Error>(Some(played))
        };
        let groups = 0..self.games.div_ceil(at_once);
        let mut played = in_order(groups, || Ok(self.players.map(Player::agents)), play_group)?.concat();
        if let Some(games) = referee().and_then(|referee| referee.decided_after) {
            played.truncate(games);
        }
        let numbers: Vec<usize> = played.iter().map(|(number, _)| *number).collect();
        played.sort_by_cached_key(|(number, _)| numbers.binary_search(&(number ^ 1)).is_err());
        Ok(played.into_iter().map(|(_, game)| game).collect())
    }

    fn begin(
        &self,
        sides: &mut [Agents; 2],
        board: usize,
        number: usize,
        openings: &[Opening],
    ) -> Result<Board> {
        let opening = &openings[number / self.seats.len() % openings.len()];
        let game = opening.game(self.rules)?;
        for (agents, side) in sides.iter_mut().zip(0..) {
            let seed = derive_seed(self.seed, "match", &[number as u64, side]);
            agents.new_game(board, &GameStart { game: &game, opening, seed, stop: &self.stop })?;
        }
        let ending = game.score().map(MatchEnding::Score);
        Ok(Board {
            game,
            first_seat: self.seats[number % self.seats.len()],
            start: opening.start,
            moves: opening.moves.clone(),
            ending,
        })
    }

    /// Plays games to their end, each player on all its boards at once. Gives `None` if the match was stopped.
    fn play_out(&self, sides: &mut [Agents; 2], mut boards: Vec<Board>) -> Result<Option<Vec<MatchGame>>> {
        let mut thinking = [(Duration::ZERO, 0); 2];
        for side in [0, 1].into_iter().cycle() {
            if boards.iter().all(|board| board.ending.is_some()) {
                break;
            }
            let is_due = |board: &Board| {
                board.ending.is_none() && (board.game.mover() == board.first_seat) == (side == 0)
            };
            let due: Vec<(usize, &Game)> = boards
                .iter()
                .enumerate()
                .filter(|(_, board)| is_due(board))
                .map(|(at, board)| (at, &board.game))
                .collect();
            let started = Instant::now();
            let actions = sides[side].choose(&due)?;
            thinking[side] = (thinking[side].0 + started.elapsed(), thinking[side].1 + due.len());
            if self.stop.is_requested() {
                return Ok(None);
            }
            for (at, action) in due.iter().map(|due| due.0).zip(actions).collect::<Vec<_>>() {
                if let Some(action) = boards[at].play(action, self.players[side])? {
                    sides.iter_mut().try_for_each(|agents| agents.observe(at, action))?;
                }
            }
        }
        self.players.iter().zip(thinking).for_each(|(player, thinking)| player.add_thinking(thinking));
        let finished = |Board { first_seat, start, moves, ending, .. }| {
            Some(MatchGame { first_seat, start, moves, ending: ending? })
        };
        Ok(boards.into_iter().map(finished).collect())
    }
}

impl Board {
    /// Plays what `player` chose, and gives the action unless that forfeited the game.
    fn play(&mut self, choice: Result<usize>, player: &Player) -> Result<Option<usize>> {
        let mover = self.game.mover();
        let illegal = |cause| Error::Failed(format!("`{player}` forfeits: {cause}"));
        let action =
            match choice.and_then(|action| self.game.play_action(action).map(|()| action).map_err(illegal)) {
                Ok(action) => action,
                Err(fault) => {
                    self.ending = Some(MatchEnding::Forfeit(mover, fault.to_string()));
                    return Ok(None);
                }
            };
        self.moves.extend(self.game.rules().hole_of(mover, action));
        self.ending = self.game.score().map(MatchEnding::Score);
        if self.moves.len() >= LONGEST_GAME {
            return Err(too_long(self.game.rules()));
        }
        Ok(Some(action))
    }
}
