//! UCI commands, read on a thread of their own so that `stop` and `isready` reach a running search.

use std::io::BufRead;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, channel};
use std::sync::{Arc, Weak};
use std::time::Duration;

use kboo_input::excerpt;

use crate::common::say;

/// What `quit` leaves to searches with a limit, so that a piped script still gets its answers.
const GRACE: Duration = Duration::from_secs(1);

pub enum Command {
    Uci,
    IsReady,
    NewGame,
    /// No `position` is the usual start.
    Position {
        position: Option<String>,
        moves: String,
    },
    Go(Go),
    Faulty(String),
    /// It is answered like any `go`, so that nobody waits in vain.
    FaultyGo(String),
}

#[derive(Default)]
pub struct Go {
    pub nodes: Option<u64>,
    pub milliseconds: Option<u64>,
    /// South's and North's milliseconds left, and what each gains with a move.
    pub clocks: [Option<u64>; 2],
    pub increments: [u64; 2],
    pub is_infinite: bool,
    pub stop: Arc<AtomicBool>,
}

/// The commands on standard input, until `quit` or its end. `searching` tells whether a search runs.
pub fn listen(searching: Arc<AtomicBool>) -> Receiver<Command> {
    let (sender, receiver) = channel();
    std::thread::spawn(move || {
        // The searches not yet answered, and whether each is infinite.
        let mut searches: Vec<(Weak<AtomicBool>, bool)> = Vec::new();
        let stop = |searches: &[(Weak<AtomicBool>, bool)], only_infinite: bool| {
            let chosen = searches.iter().filter(|(_, is_infinite)| *is_infinite || !only_infinite);
            chosen
                .filter_map(|(flag, _)| flag.upgrade())
                .for_each(|flag| flag.store(true, Ordering::Relaxed));
        };
        for line in std::io::stdin().lock().split(b'\n').map_while(Result::ok) {
            let line = String::from_utf8_lossy(&line).replace('\u{feff}', "");
            let words: Vec<&str> = line.split_whitespace().collect();
            let Some((name, rest)) = words.split_first() else { continue };
            searches.retain(|(flag, _)| flag.upgrade().is_some_and(|flag| !flag.load(Ordering::Relaxed)));
            let is_busy =
                searches.iter().any(|&(_, is_infinite)| is_infinite || searching.load(Ordering::Relaxed));
            match name.to_lowercase().as_str() {
                "stop" => stop(&searches, false),
                "isready" if is_busy => say("readyok"),
                "setoption" | "debug" | "ponderhit" => {}
                "quit" => {
                    stop(&searches, true);
                    drop(sender);
                    std::thread::sleep(GRACE);
                    return stop(&searches, false);
                }
                name => {
                    let command = parse(name, rest).unwrap_or_else(Command::Faulty);
                    if let Command::Go(go) = &command {
                        searches.push((Arc::downgrade(&go.stop), go.is_infinite));
                    }
                    // The receiver goes only when the program ends.
                    let _ = sender.send(command);
                }
            }
        }
        stop(&searches, true);
    });
    receiver
}

fn parse(name: &str, words: &[&str]) -> Result<Command, String> {
    match name {
        "uci" => Ok(Command::Uci),
        "isready" => Ok(Command::IsReady),
        "ucinewgame" => Ok(Command::NewGame),
        "position" => {
            let (start, moves) =
                words.split_at(words.iter().position(|&word| word == "moves").unwrap_or(words.len()));
            // Whatever else stands there is left for the rules to refuse.
            let position =
                (start != ["startpos"]).then(|| start.strip_prefix(&["fen"]).unwrap_or(start).join(" "));
            Ok(Command::Position { position, moves: moves.get(1..).unwrap_or_default().concat() })
        }
        "go" => Ok(parse_go(words).map_or_else(Command::FaultyGo, Command::Go)),
        _ => Err(format!("unknown command `{}`", excerpt(name))),
    }
}

fn parse_go(words: &[&str]) -> Result<Go, String> {
    let (mut go, mut words) = (Go::default(), words.iter());
    while let Some(&word) = words.next() {
        let mut number = || {
            let number = words.next().and_then(|number| number.parse::<i64>().ok());
            // A clock that has run out is sent as a negative time.
            let number = number.map(|number| number.max(0) as u64);
            number.ok_or_else(|| format!("`go {}` needs a whole number", excerpt(word)))
        };
        match word {
            "nodes" => go.nodes = Some(number()?),
            "movetime" => go.milliseconds = Some(number()?),
            "wtime" | "btime" => go.clocks[usize::from(word == "btime")] = Some(number()?),
            "winc" | "binc" => go.increments[usize::from(word == "binc")] = number()?,
            "infinite" => go.is_infinite = true,
            // UCI asks that what is not understood be skipped.
            _ => {}
        }
    }
    Ok(go)
}
