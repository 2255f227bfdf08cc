//! The other seat of self-play games, when the evaluator does not take both.

use kboo_arena::{Agents, GameStart, Opening, Player};
use kboo_env::Episode;
use kboo_rules::Game;
use kboo_util::{Error, Result, Stop};
use rand::{Rng, RngExt};

/// The opponents of all games under way on one thread. Each of them is asked about all its games at once.
pub(super) struct Opposition<'a> {
    opponents: Vec<Opponent<'a>>,
}

struct Opponent<'a> {
    player: &'a Player,
    agents: Agents,
    /// How many of the agents' boards have been used, and those of them that are free again.
    boards: usize,
    free: Vec<usize>,
}

/// Who opposes the evaluator in one game, and at which of its agents' boards.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place {
    opponent: usize,
    board: usize,
}

impl<'a> Opposition<'a> {
    pub fn new(players: &'a [Player]) -> Self {
        let opponent = |player| Opponent { player, agents: player.agents(), boards: 0, free: Vec::new() };
        Self { opponents: players.iter().map(opponent).collect() }
    }

    /// Draws and seats the opponent of a game whose opening has been played, if there are opponents.
    pub fn seat(&mut self, episode: &Episode, rng: &mut impl Rng, stop: &Stop) -> Result<Option<Place>> {
        if self.opponents.is_empty() {
            return Ok(None);
        }
        let opponent = rng.random_range(0..self.opponents.len());
        let Opponent { agents, boards, free, .. } = &mut self.opponents[opponent];
        let board = free.pop().unwrap_or(*boards);
        *boards = (board + 1).max(*boards);
        let opening = &Opening::new(episode.start(), episode.moves().to_vec());
        agents.new_game(board, &GameStart::new(episode.game(), opening, rng.random(), stop))?;
        Ok(Some(Place { opponent, board }))
    }

    /// Frees the place of a game that is over.
    pub fn leave(&mut self, Place { opponent, board }: Place) {
        self.opponents[opponent].free.push(board);
    }

    pub fn observe(&mut self, Place { opponent, board }: Place, action: usize) -> Result<()> {
        self.opponents[opponent].agents.observe(board, action)
    }

    /// A legal action in each of these games, which are in the order of their places. A forfeit would teach a
    /// false win, so here an opponent's fault ends self-play.
    pub fn choose(&mut self, games: &[(Place, &Game)]) -> Result<Vec<usize>> {
        let mut actions = Vec::new();
        for games in games.chunk_by(|a, b| a.0.opponent == b.0.opponent) {
            let Opponent { player, agents, .. } = &mut self.opponents[games[0].0.opponent];
            let boards: Vec<(usize, &Game)> =
                games.iter().map(|&(place, game)| (place.board, game)).collect();
            for (choice, (_, game)) in agents.choose(&boards)?.into_iter().zip(games) {
                actions.push(match choice {
                    Ok(action) if game.state().legal().contains(action) => action,
                    Ok(action) => return Err(fault(format!("`{player}` gave the illegal action {action}"))),
                    Err(error) => return Err(fault(error.to_string())),
                });
            }
        }
        Ok(actions)
    }
}

fn fault(cause: String) -> Error {
    Error::Failed(format!("self-play cannot go on without `selfplay.opponent`: {cause}"))
}
