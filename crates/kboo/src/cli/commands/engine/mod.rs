//! `kboo engine`: a player behind the UCI dialect of oware engines.

mod commands;
mod settings;
mod thinking;

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::Path;

use kboo_arena::uci::{Command, Go};
use kboo_arena::{BuiltinAgent, PlayerSpec};
use kboo_rules::{Actions, Game, Hole, Position, Rules};
use kboo_util::{Error, Result};

use self::commands::Signals;
use self::settings::Settings;
use crate::cli::commands::options::{DEFAULT_PLAYER, Shared};
use crate::cli::terminal::say;

/// A position keeps the tree if it lies at most this many moves on: the engine's own, and the reply.
const MOVES_AHEAD: usize = 2;

/// Speaks UCI on standard input and output
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  printf 'position startpos moves Cf\\ngo nodes 1000\\n' | kboo engine --player checkpoints/kboo\n  \
                        kboo engine --game oware --option Score=seeds\n\n\
                        A link to this program that is named kboo-oware, and is run without arguments, does the latter."
)]
pub struct Arguments {
    /// Who plays; the limits of `go` replace its own
    #[arg(long, default_value = DEFAULT_PLAYER)]
    player: String,
    /// Sets a UCI option at the start: Game, Level, Threads, Hash, Tables, MultiPV, Ponder or Score
    #[arg(long = "option", value_name = "NAME=VALUE")]
    options: Vec<String>,
}

/// The command line that the program's name stands for: `kboo-oware` alone is the engine of that preset.
/// This serves clients that can pass no arguments.
pub fn by_name(mut words: Vec<OsString>) -> Vec<OsString> {
    let preset = match &words[..] {
        [program] => Path::new(program)
            .file_stem()
            .and_then(|name| Rules::preset(name.to_str()?.strip_prefix("kboo-")?).ok()),
        _ => None,
    };
    if let Some(preset) = preset {
        words
            .extend(["engine", "--game", &preset.to_string(), "--option", "Score=seeds"].map(OsString::from));
    }
    words
}

pub fn run(arguments: &Arguments, shared: &Shared) -> Result<()> {
    let mut engine = Engine::new(arguments, shared)?;
    let complain =
        |error: Error| say(format_args!("info string error: {}", error.to_string().replace('\n', " ")));
    for heard in commands::listen() {
        let (command, signals) = heard?;
        match command {
            Command::Uci => say(format_args!(
                "id name kboo {}\nid author the kboo developers\n{}uciok",
                env!("CARGO_PKG_VERSION"),
                engine.settings.declarations()
            )),
            Command::IsReady => say("readyok"),
            Command::NewGame => {
                engine.seed = engine.seed.wrapping_add(1);
                engine.restart(engine.settings.rules.start());
            }
            Command::SetOption { name, value } => engine.set_option(&name, &value).unwrap_or_else(complain),
            Command::Position { position, moves } => {
                engine.set_position(position.as_deref(), &moves).unwrap_or_else(complain)
            }
            Command::Go(go) => {
                let answer =
                    go.map_err(Error::Input).and_then(|go| engine.go(&go, &signals)).map_err(complain);
                drop(signals);
                say(answer.as_deref().unwrap_or("bestmove 0000"));
            }
            Command::Stop | Command::PonderHit | Command::Quit => unreachable!("the listener acts on these"),
            Command::Idle(reason) => say(format_args!("info string {reason}")),
            Command::Faulty(cause) => complain(Error::Input(cause)),
        }
    }
    Ok(())
}

struct Engine {
    settings: Settings,
    agent: BuiltinAgent,
    /// The start and the moves of the agent's game; `None` after a position that was refused.
    followed: Option<(Position, Vec<Hole>)>,
    seed: u64,
}

impl Engine {
    fn new(arguments: &Arguments, shared: &Shared) -> Result<Self> {
        let player = PlayerSpec::parse(&arguments.player)?;
        let mut settings =
            Settings::new(shared.rules(std::slice::from_ref(&player))?, player, shared.threads());
        for option in &arguments.options {
            let refusal = |cause: String| Error::Input(format!("--option {option}: {cause}"));
            let (name, value) =
                option.split_once('=').ok_or_else(|| refusal("it must be NAME=VALUE".to_owned()))?;
            let remark =
                settings.set(name.trim(), value.trim()).map_err(|error| refusal(error.to_string()))?;
            remark.into_iter().for_each(crate::cli::terminal::log);
        }
        let seed = shared.seed();
        Ok(Self {
            agent: settings.agent(seed)?,
            followed: Some((settings.rules.start(), Vec::new())),
            settings,
            seed,
        })
    }

    /// Sets an option, or changes nothing. The position stays unless the game changes.
    fn set_option(&mut self, name: &str, value: &str) -> Result<()> {
        let mut settings = self.settings.clone();
        let remark = settings.set(name, value)?;
        if !settings.has_same_agent(&self.settings) {
            self.agent = settings.agent(self.seed)?;
            let known = self.followed.replace((settings.rules.start(), Vec::new()));
            match known {
                _ if settings.rules != self.settings.rules => {}
                Some((start, moves)) => self.follow(start, moves)?,
                None => self.followed = None,
            }
        }
        self.settings = settings;
        remark.into_iter().for_each(|remark| say(format_args!("info string {remark}")));
        Ok(())
    }

    fn restart(&mut self, start: Position) {
        self.agent.restart(&Game::from_position(&self.settings.rules, start), self.seed);
        self.followed = Some((start, Vec::new()));
    }

    fn set_position(&mut self, position: Option<&str>, letters: &str) -> Result<()> {
        let rules = &self.settings.rules;
        let start = position.map_or(Ok(rules.start()), |text| rules.parse_position(text));
        let read =
            start.and_then(|start| Ok((start, Game::from_position(rules, start).play_moves(letters)?)));
        let (start, moves) = read.inspect_err(|_| self.followed = None)?;
        self.follow(start, moves)
    }

    /// Goes to the position after legal moves. The tree is kept if that carries on the game that it was following.
    fn follow(&mut self, start: Position, moves: Vec<Hole>) -> Result<()> {
        let ahead = match &self.followed {
            Some((known_start, known)) if *known_start == start && moves.starts_with(known) => {
                Some(moves[known.len()..].to_vec())
            }
            // Some clients give a game only from its last catch on.
            Some(_) => {
                let mut goal = Game::from_position(&self.settings.rules, start);
                moves.iter().try_for_each(|&hole| goal.play(hole))?;
                way_to(self.agent.game(), &goal, MOVES_AHEAD)
            }
            None => None,
        };
        if ahead.is_none() {
            self.restart(start);
        }
        for &hole in ahead.as_ref().unwrap_or(&moves) {
            self.agent.advance(self.agent.game().action_of(hole).expect("the moves were checked"))?;
        }
        self.followed = Some((start, moves));
        Ok(())
    }

    fn go(&mut self, go: &Go, signals: &Signals) -> Result<String> {
        let Some((start, moves)) = self.followed.clone() else {
            return Err(Error::Input("the last position was refused".to_owned()));
        };
        if !go.ignored.is_empty() {
            say(format_args!(
                "info string kboo does not support `go {}`, and searches without that",
                go.ignored.join(" ")
            ));
        }
        // Oware's clients ponder without setting the option.
        self.settings.ponders |= go.ponders;
        let Some(restricted) = restricted(self.agent.game(), &go.search_moves)? else {
            return thinking::answer(&mut self.agent, &self.settings, go, signals);
        };
        // What this search finds holds only for those moves, so its tree is not kept.
        self.agent.restart(&restricted, self.seed);
        let answer = thinking::answer(&mut self.agent, &self.settings, go, signals);
        self.followed = None;
        self.follow(start, moves).and(answer)
    }
}

/// The game with only the moves of `searchmoves`, if that names any. Each is a word, or they are one word of letters.
fn restricted(game: &Game, words: &[String]) -> Result<Option<Game>> {
    let is_letters = |word: &str| word.chars().all(char::is_alphabetic);
    let moves = words.iter().flat_map(|word| {
        if is_letters(word) { word.chars().map(String::from).collect() } else { vec![word.clone()] }
    });
    let mut actions = 0;
    for text in moves.filter(|_| !game.is_over()) {
        let played = game
            .clone()
            .play_moves(&text)
            .map_err(|error| Error::Input(format!("`searchmoves {text}`: {error}")))?;
        actions |= played.first().and_then(|&hole| game.action_of(hole)).map_or(0, |action| 1 << action);
    }
    Ok(game.restricted(Actions::from_bits(actions)))
}

/// At most `most` moves that lead from `game` to the position of `goal`, and to the same positions that could come again.
fn way_to(game: &Game, goal: &Game, most: usize) -> Option<Vec<Hole>> {
    if game.state() == goal.state() && game.seen().collect::<HashSet<_>>() == goal.seen().collect() {
        return Some(Vec::new());
    }
    game.legal_moves().filter(|_| most > 0).find_map(|hole| {
        let mut next = game.clone();
        next.play(hole).ok()?;
        Some([vec![hole], way_to(&next, goal, most - 1)?].concat())
    })
}
