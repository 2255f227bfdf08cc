//! The game that a person sits at: its moves, the opponent, and the file that keeps it.

use std::path::{Path, PathBuf};

use kboo_arena::PlayerSpec;
use kboo_arena::telling::play_and_tell;
use kboo_arena::{Builtin, BuiltinAgent};
use kboo_rules::{Game, Hole, Record, Seat};
use kboo_util::{Error, Result};

use crate::cli::commands::options::Shared;
use crate::cli::commands::records::RecordFile;
use crate::cli::terminal::say;

pub struct Table {
    /// The game as it was when the person sat down, with its tags.
    first: Record,
    moves: Vec<Hole>,
    /// How many of the moves still stand from then.
    given: usize,
    /// The moves that had been made each time a hint was given.
    hinted: Vec<Vec<Hole>>,
    game: Game,
    seat: Seat,
    opponent: Builtin,
    /// The opponent, unless that is a second person.
    agent: Option<BuiltinAgent>,
    /// The file that the game was resumed from.
    source: Option<PathBuf>,
    file: Option<RecordFile>,
    is_saved: bool,
    seed: u64,
    threads: usize,
}

impl Table {
    pub fn new(
        first: Record,
        seat: Seat,
        opponent: PlayerSpec,
        source: Option<PathBuf>,
        shared: &Shared,
    ) -> Result<Self> {
        let (game, seed, threads) = (first.game(), shared.seed(), shared.threads());
        let opponent = opponent.resolve(game.rules())?;
        let agent = (!opponent.is_human())
            .then(|| BuiltinAgent::with_threads(&opponent, &game, seed, threads))
            .transpose()?;
        Ok(Self {
            moves: first.moves().to_vec(),
            given: first.moves().len(),
            hinted: Vec::new(),
            first,
            game,
            seat,
            opponent,
            agent,
            source,
            file: None,
            is_saved: false,
            seed,
            threads,
        })
    }

    pub fn introduction(&self) -> String {
        match self.agent {
            Some(_) => format!("You play {} as {} against {}.", self.game.rules(), self.seat, self.opponent),
            None => format!("Two people play {}.", self.game.rules()),
        }
    }

    /// The seats that people have, each with the number of first moves that somebody else made for it.
    pub fn people(&self) -> Vec<(Seat, usize)> {
        let was_human = |seat: Seat| {
            self.first.tag(&seat.to_string()) == Some("human")
                && self.first.tag(&format!("Earlier{seat}")).is_none()
        };
        let seats = Seat::BOTH.into_iter().filter(|&seat| seat == self.seat || self.agent.is_none());
        seats.map(|seat| (seat, if was_human(seat) { 0 } else { self.given })).collect()
    }

    /// The numbers of the moves that were made in a position for which a hint was given.
    pub fn hinted_moves(&self) -> Vec<usize> {
        let reached = self.hinted.iter().filter(|before| self.moves.starts_with(before));
        reached.map(|before| before.len() + 1).collect()
    }

    pub fn game(&self) -> &Game {
        &self.game
    }

    pub fn moves(&self) -> &[Hole] {
        &self.moves
    }

    pub fn file(&self) -> Option<&Path> {
        self.file.as_ref().map(RecordFile::path)
    }

    /// Makes a legal move, saves it and tells what it did.
    pub fn play(&mut self, hole: Hole) -> Result<()> {
        if let Some((agent, action)) = self.agent.as_mut().zip(self.game.action_of(hole)) {
            agent.advance(action)?;
        }
        let told = play_and_tell(&mut self.game, hole);
        self.moves.push(hole);
        self.save_or_warn();
        say(told);
        Ok(())
    }

    /// Plays the opponent's moves until it is a person's turn or the game is over.
    pub fn let_opponent_move(&mut self) -> Result<()> {
        while self.game.mover() != self.seat
            && let Some(analysis) = self.agent.as_mut().map_or(Ok(None), BuiltinAgent::think)?
        {
            self.play(analysis.best().hole)?;
        }
        Ok(())
    }

    /// The opponent's advice if it searches, else the default player's.
    pub fn hint(&mut self) -> Result<String> {
        self.hinted.push(self.moves.clone());
        let adviser = if self.opponent.searches() {
            self.opponent.clone()
        } else {
            PlayerSpec::champion().resolve(self.game.rules())?
        };
        let analysis = BuiltinAgent::with_threads(&adviser, &self.game, self.seed, self.threads)?
            .think()?
            .expect("the game is live");
        let best = analysis.best();
        Ok(format!("Hint: {} (value {:+.2}, from -1 lost to +1 won)", best.hole, best.value))
    }

    /// Takes back a person's last move and all after it. Says whether there was one.
    pub fn undo(&mut self) -> Result<bool> {
        let (mut game, mut last) = (self.first.game_after(0), None);
        for (at, &hole) in self.moves.iter().enumerate() {
            if self.agent.is_none() || game.mover() == self.seat {
                last = Some(at);
            }
            game.play(hole)?;
        }
        let Some(last) = last else {
            say("There is no move of yours to take back.");
            return Ok(false);
        };
        say(format_args!("Took back {}.", self.moves[last]));
        self.moves.truncate(last);
        // The remarks on the moves that are taken back stay in the file, with the game as it was.
        let remarks = |moves: &[Hole]| self.first.with_moves(moves.to_vec()).map(|record| record.remarks());
        if remarks(&self.moves)? < remarks(&self.first.moves()[..self.given])? {
            self.file.iter_mut().for_each(RecordFile::leave_last);
        }
        self.given = self.given.min(last);
        self.game = self.record()?.game();
        if let Some(agent) = &mut self.agent {
            agent.restart(&self.game, self.seed);
        }
        self.save_or_warn();
        Ok(true)
    }

    /// Keeps the game in `path` from its next change on.
    pub fn keep_in(&mut self, path: &Path) -> Result<()> {
        let mut file = RecordFile::open(path, self.game.rules())?;
        if let Some(source) = &self.source
            && source.canonicalize().ok() == path.canonicalize().ok()
        {
            file = file.continuing(&self.first);
            if file.adds() {
                say(format_args!(
                    "The game in {} stays as it was written; a copy goes on at the end.",
                    path.display()
                ));
            }
            self.is_saved = self.moves == self.first.moves();
        } else {
            self.is_saved = false;
        }
        self.file = Some(file);
        Ok(())
    }

    /// Saves the game in `path`, now and from now on.
    pub fn save_as(&mut self, path: &Path) -> Result<String> {
        if !path.as_os_str().is_empty() && self.file() != Some(path) {
            self.keep_in(path)?;
        }
        self.save()?;
        let path = self.file().ok_or_else(|| Error::Input("name a file, as in `save my.ogn`".to_owned()))?;
        Ok(format!("Saved in {}, now and after every move.", path.display()))
    }

    /// Writes the game to its file, if it has one and that is not up to date.
    pub fn save(&mut self) -> Result<()> {
        let record = self.record()?;
        if let Some(file) = self.file.as_mut().filter(|_| !self.is_saved) {
            file.write(&[record])?;
            self.is_saved = true;
        }
        Ok(())
    }

    /// Saves a change. A failure must not end the game: the person can still name another file.
    fn save_or_warn(&mut self) {
        self.is_saved = false;
        if let Err(error) = self.save() {
            say(format_args!("Not saved: {error}"));
        }
    }

    pub fn record(&self) -> Result<Record> {
        let mut record = self.first.with_moves(self.moves.clone())?;
        record.remove_tag("Forfeit");
        for seat in Seat::BOTH {
            let name = if seat == self.seat { "human".to_owned() } else { self.opponent.to_string() };
            if let Some(last) = self.first.player(seat).filter(|&last| last != name) {
                let tag = format!("Earlier{seat}");
                let earlier: Vec<&str> = self.first.tag(&tag).into_iter().chain([last]).collect();
                record.set_tag(&tag, &earlier.join("; "))?;
            }
            record.set_tag(&seat.to_string(), &name)?;
        }
        Ok(record)
    }
}
