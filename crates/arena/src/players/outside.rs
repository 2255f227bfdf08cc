//! An outside engine, spoken to in UCI. Whatever it does wrong is an error, never a wait without end.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel, sync_channel};
use std::time::{Duration, Instant};

use kboo_rules::{Game, Hole, Seat};
use kboo_search::{Analysis, Limit, MoveAnalysis, bounds, is_stopped};
use kboo_util::excerpt;

/// A longer line is read in pieces, and no more than this many wait to be read.
const LONGEST_LINE: u64 = 1 << 16;
const WAITING_LINES: usize = 256;
/// A program gets this long to end after `quit`.
const GRACE: Duration = Duration::from_millis(200);
/// By this option, oware engines are told their seat, so that they know for whom a draw is bad.
const SEAT_OPTION: &str = "EngineTurn";

/// While it waits for a program, it looks so often whether to stop.
const POLL: Duration = Duration::from_millis(20);

/// How to run an engine.
#[derive(Clone, Debug)]
pub(crate) struct Program {
    /// The program and its arguments.
    pub words: Vec<String>,
    /// How long any answer may take, beyond the time that a move is given.
    pub patience: Duration,
}

/// An engine that follows one game. After a fault its program is ended, and started anew when needed.
#[derive(Debug)]
pub(crate) struct Outside {
    program: Program,
    /// The running program, or why it could not be made ready for the game.
    process: Option<Result<Process, String>>,
    /// The `position` command so far.
    position: String,
    moves: String,
    is_new_game: bool,
}

impl Outside {
    /// Starts the program, to tell at once if that cannot be done.
    pub fn new(program: &Program, game: &Game) -> Result<Self, String> {
        let process = Some(Ok(Process::start(program)?));
        let (position, moves) = Default::default();
        let mut outside = Self { program: program.clone(), process, position, moves, is_new_game: true };
        outside.restart(game);
        Ok(outside)
    }

    pub fn restart(&mut self, game: &Game) {
        let is_start = *game.position() == game.rules().start();
        self.position =
            if is_start { "startpos".to_owned() } else { format!("fen {}", game.position_text()) };
        (self.moves, self.is_new_game) = (String::new(), true);
    }

    pub fn advance(&mut self, hole: Hole) {
        self.moves.push(hole.letter());
    }

    /// Greets the program and tells it of the new game, so that this does not count as thinking. A fault is told at its first move.
    pub fn prepare(&mut self, limit: &Limit) {
        self.process = Some(self.take_ready(limit));
    }

    fn take_ready(&mut self, limit: &Limit) -> Result<Process, String> {
        let mut process = self.process.take().unwrap_or_else(|| Process::start(&self.program))?;
        if !std::mem::replace(&mut process.is_greeted, true) {
            let mut wants_seat = false;
            process.ask("uci", "uciok", self.program.patience, limit, |words| {
                wants_seat |= words.starts_with(&["option", "name", SEAT_OPTION]);
            })?;
            process.wants_seat = wants_seat;
        }
        if std::mem::take(&mut self.is_new_game) {
            process.ask("ucinewgame\nisready", "readyok", self.program.patience, limit, |_| {})?;
        }
        Ok(process)
    }

    /// Its move in a live game, or what it did instead. Once the limit's flag is set, any legal move will do.
    pub fn think(&mut self, game: &Game, limit: &Limit) -> Result<Analysis, String> {
        self.ask_for_move(game, limit).or_else(|fault| {
            let moves = game.state().legal().map(|action| MoveAnalysis::new(game, action, 0.0));
            Analysis::new(moves.collect(), 0).filter(|_| is_stopped(limit)).ok_or(fault)
        })
    }

    fn ask_for_move(&mut self, game: &Game, limit: &Limit) -> Result<Analysis, String> {
        let (process, patience) = (self.take_ready(limit)?, self.program.patience);
        let moves = if self.moves.is_empty() { String::new() } else { format!(" moves {}", self.moves) };
        let (nodes, time) = bounds(limit);
        let mut go = String::new();
        if process.wants_seat {
            let seat = if game.mover() == Seat::South { "south" } else { "north" };
            go = format!("setoption name {SEAT_OPTION} value {seat}\n");
        }
        go += &format!("position {}{moves}\ngo", self.position);
        go.extend(nodes.map(|nodes| format!(" nodes {nodes}")));
        go.extend(time.map(|time| format!(" movetime {}", time.as_millis())));
        let (mut nodes, mut score) = (0.0, 0.0);
        let answer = process.ask(
            &go,
            "bestmove",
            patience.saturating_add(time.unwrap_or_default()),
            limit,
            |words| {
                let ["info", words @ ..] = words else { return };
                let number = |name| words.windows(2).find(|pair| pair[0] == name)?[1].parse::<f64>().ok();
                (nodes, score) = (number("nodes").unwrap_or(nodes), number("cp").unwrap_or(score));
            },
        )?;
        let hole = game.legal_moves().find(|hole| hole.to_string() == answer).ok_or_else(|| {
            let (position, legal) = (game.position_text(), game.legal_letters());
            format!("it moved `{}` in {position}, where the legal moves are {legal}", excerpt(&answer))
        })?;
        self.process = Some(Ok(process));
        let value = if score.is_finite() { (score / 1000.0).clamp(-1.0, 1.0) as f32 } else { 0.0 };
        let describe = |other: Hole| {
            let mut found = MoveAnalysis::new(game, game.action_of(other).expect("the move is legal"), value);
            found.visits = u64::from(other == hole);
            found
        };
        let moves = [hole].into_iter().chain(game.legal_moves().filter(|&other| other != hole));
        Ok(Analysis::new(moves.map(describe).collect(), nodes.min(1e12) as u64).expect("the game is live"))
    }
}

/// A running program. Threads of its own write to it and read from it, since either can block.
#[derive(Debug)]
struct Process {
    child: Child,
    commands: Sender<String>,
    lines: Receiver<String>,
    is_greeted: bool,
    wants_seat: bool,
}

impl Process {
    fn start(Program { words, .. }: &Program) -> Result<Self, String> {
        let child = Command::new(&words[0])
            .args(&words[1..])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn();
        let mut child =
            child.map_err(|cause| format!("`{}` cannot be started: {cause}", excerpt(&words[0])))?;
        let (mut input, output) = child.stdin.take().zip(child.stdout.take()).expect("both are piped");
        // Its messages are passed on, so that no child that outlives it holds our own output open.
        let mut messages = child.stderr.take().expect("it is piped");
        std::thread::spawn(move || std::io::copy(&mut messages, &mut std::io::stderr()));
        let ((commands, to_write), (read, lines)) = (channel::<String>(), sync_channel(WAITING_LINES));
        std::thread::spawn(move || {
            to_write.iter().try_for_each(|text| input.write_all((text + "\n").as_bytes()))
        });
        std::thread::spawn(move || {
            let (mut output, mut line) = (BufReader::new(output), Vec::new());
            while output.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line).is_ok_and(|bytes| bytes > 0)
                && read.send(String::from_utf8_lossy(&line).into_owned()).is_ok()
            {
                line.clear();
            }
        });
        Ok(Self { child, commands, lines, is_greeted: false, wants_seat: false })
    }

    /// Sends commands and waits for the line that starts with `answer`. Gives that line's next word.
    /// `heard` gets the words of each line before it. The flag of `limit` tells the program to stop, and ends the wait soon.
    fn ask(
        &self,
        commands: &str,
        answer: &str,
        mut patience: Duration,
        limit: &Limit,
        mut heard: impl FnMut(&[&str]),
    ) -> Result<String, String> {
        let started = Instant::now();
        // A program that no longer reads is noticed by its silence.
        let _ = self.commands.send(commands.to_owned());
        let mut is_told_to_stop = false;
        loop {
            if is_stopped(limit) && !std::mem::replace(&mut is_told_to_stop, true) {
                let _ = self.commands.send("stop".to_owned());
                patience = patience.min(started.elapsed() + GRACE);
            }
            let silence = || format!("it did not say `{answer}` within {} ms", patience.as_millis());
            let left = patience.checked_sub(started.elapsed()).ok_or_else(silence)?;
            let line = match self.lines.recv_timeout(left.min(POLL)) {
                Ok(line) => line,
                Err(RecvTimeoutError::Timeout) => continue,
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(format!("it ended without saying `{answer}`"));
                }
            };
            match &line.split_whitespace().collect::<Vec<_>>()[..] {
                [first, rest @ ..] if *first == answer => {
                    return Ok(rest.first().copied().unwrap_or_default().to_owned());
                }
                words => heard(words),
            }
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Each step fails only if the program has ended already.
        let _ = self.commands.send("quit".to_owned());
        let started = Instant::now();
        while started.elapsed() < GRACE && matches!(self.child.try_wait(), Ok(None)) {
            std::thread::sleep(Duration::from_millis(2));
        }
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
