//! The commands that an engine is sent, in the UCI dialect of oware engines.

pub(crate) mod margin;

use std::time::Duration;

use kboo_rules::Seat;
use kboo_util::excerpt;

/// One line of input.
#[derive(Debug)]
pub enum Command {
    /// `uci`
    Uci,
    /// `isready`
    IsReady,
    /// `ucinewgame`
    NewGame,
    /// `position`, which the rules have yet to check.
    Position {
        /// `None` is the usual start.
        position: Option<String>,
        /// The letters of the moves from there.
        moves: String,
    },
    /// `go`. A faulty one is answered too, so that nobody waits in vain.
    Go(Result<Go, String>),
    /// `setoption`
    SetOption {
        /// As it was sent.
        name: String,
        /// It is empty if none was sent.
        value: String,
    },
    /// `ponderhit`: the opponent has made the move that was pondered on.
    PonderHit,
    /// `stop`
    Stop,
    /// `quit`
    Quit,
    /// `debug` or `register`, which change nothing, and why.
    Idle(&'static str),
    /// Anything else, and what is wrong with it.
    Faulty(String),
}

/// How long to think.
#[derive(Debug, Default)]
pub struct Go {
    /// Simulations or nodes.
    pub nodes: Option<u64>,
    /// Time for this move.
    pub milliseconds: Option<u64>,
    /// South's and North's milliseconds left.
    pub clocks: [Option<u64>; 2],
    /// What each gains with a move.
    pub increments: [u64; 2],
    /// The moves until the clocks get more time.
    pub moves_to_go: Option<u64>,
    /// How far to look ahead.
    pub depth: Option<u64>,
    /// Until `stop`.
    pub is_infinite: bool,
    /// On the opponent's time, until `stop`. After `ponderhit` the other limits apply.
    pub ponders: bool,
    /// The only moves to choose from, if there are any.
    pub search_moves: Vec<String>,
    /// What it asks for in vain.
    pub ignored: Vec<String>,
}

const COMMANDS: [&str; 11] = [
    "uci",
    "debug",
    "isready",
    "setoption",
    "register",
    "ucinewgame",
    "position",
    "go",
    "stop",
    "ponderhit",
    "quit",
];

/// On a clock that has to last the whole game, a move gets this share of the time left, and the increment.
const MOVES_TO_GO: u64 = 30;
/// Before a clock gets more time, a tenth of it is kept back for delays, and at least this many milliseconds.
const LEAST_RESERVE: u64 = 20;

impl Go {
    /// The time for a move of this seat's, if there is a limit.
    pub fn time(&self, seat: Seat) -> Option<Duration> {
        let on_clock = self.clocks[seat as usize].map(|left| {
            let (moves, reserve) = match self.moves_to_go {
                Some(moves @ 1..) => (moves, LEAST_RESERVE.max(left / 10).min(left.div_ceil(2))),
                _ => (MOVES_TO_GO, left.div_ceil(2)),
            };
            (left / moves).saturating_add(self.increments[seat as usize]).min(left - reserve)
        });
        self.milliseconds.into_iter().chain(on_clock).min().map(Duration::from_millis)
    }
}

impl Command {
    /// Gives `None` for a line that asks for nothing.
    pub fn parse(line: &str) -> Option<Self> {
        let words: Vec<&str> = line.split_whitespace().collect();
        // UCI asks that unknown words before a command be skipped.
        let first = words.iter().position(|word| COMMANDS.contains(&&*word.to_lowercase())).unwrap_or(0);
        let (name, words) = words[first..].split_first()?;
        Some(match name.to_lowercase().as_str() {
            "uci" => Self::Uci,
            "isready" => Self::IsReady,
            "ucinewgame" => Self::NewGame,
            "position" => {
                let (position, moves) = position_and_moves(words);
                Self::Position { position, moves }
            }
            "setoption" => parse_option(&line[name.as_ptr().addr() - line.as_ptr().addr()..]),
            "ponderhit" => Self::PonderHit,
            "go" => Self::Go(parse_go(words)),
            "stop" => Self::Stop,
            "quit" => Self::Quit,
            "debug" if words.first().is_some_and(|word| word.eq_ignore_ascii_case("off")) => return None,
            "debug" => Self::Idle("kboo has no further output for debugging"),
            "register" => Self::Idle("kboo needs no registration"),
            _ => Self::Faulty(format!("unknown command `{}`", excerpt(name))),
        })
    }
}

/// Splits `startpos moves Ff` or `fen P moves Ff` into the position, unless it is the usual start, and the moves.
pub(crate) fn position_and_moves(words: &[&str]) -> (Option<String>, String) {
    let is = |word: &&str, name| word.eq_ignore_ascii_case(name);
    let (start, moves) =
        words.split_at(words.iter().position(|word| is(word, "moves")).unwrap_or(words.len()));
    // Whatever else stands there is left for the rules to refuse.
    let position = match start {
        [only] if is(only, "startpos") => None,
        [first, rest @ ..] if is(first, "fen") => Some(rest.join(" ")),
        all => Some(all.join(" ")),
    };
    (position, moves.get(1..).unwrap_or_default().join(" "))
}

/// Reads `setoption name NAME [value VALUE]`. The value keeps its spaces, since it may be a path.
fn parse_option(line: &str) -> Command {
    fn next_word(text: &str) -> (&str, &str) {
        text.trim_start().split_once(char::is_whitespace).unwrap_or((text.trim_start(), ""))
    }
    let (keyword, mut rest) = next_word(next_word(line).1);
    let mut name = Vec::new();
    loop {
        let word;
        (word, rest) = next_word(rest);
        if word.is_empty() || word.eq_ignore_ascii_case("value") {
            break;
        }
        name.push(word);
    }
    if name.is_empty() || !keyword.eq_ignore_ascii_case("name") {
        return Command::Faulty("an option is set by `setoption name NAME value VALUE`".to_owned());
    }
    Command::SetOption { name: name.join(" "), value: rest.trim().to_owned() }
}

fn parse_go(words: &[&str]) -> Result<Go, String> {
    let (mut go, mut words) = (Go::default(), words.iter());
    let mut lists_moves = false;
    while let Some(&word) = words.next() {
        let follows_moves = std::mem::take(&mut lists_moves);
        let mut number = || {
            let number = words.next().and_then(|number| number.parse::<i64>().ok());
            // A clock that has run out is sent as a negative time.
            let number = number.map(|number| number.max(0) as u64);
            number.ok_or_else(|| format!("`go {}` needs a whole number", excerpt(word)))
        };
        match word.to_lowercase().as_str() {
            "nodes" => go.nodes = Some(number()?),
            "movetime" => go.milliseconds = Some(number()?),
            key @ ("wtime" | "btime") => go.clocks[usize::from(key == "btime")] = Some(number()?),
            key @ ("winc" | "binc") => go.increments[usize::from(key == "binc")] = number()?,
            "movestogo" => go.moves_to_go = Some(number()?),
            "depth" => go.depth = Some(number()?),
            "ponder" => go.ponders = true,
            "infinite" => go.is_infinite = true,
            "mate" => go.ignored.push(format!("mate {}", number()?)),
            "searchmoves" => lists_moves = true,
            _ if follows_moves => {
                go.search_moves.push(word.to_owned());
                lists_moves = true;
            }
            _ => go.ignored.push(excerpt(word).to_string()),
        }
    }
    Ok(go)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_move_gets_its_share_of_the_clock_and_never_all_of_it() {
        for (limits, milliseconds) in [
            ("wtime 9 btime 3000", 100),
            ("btime 3000 binc 50 winc 999", 150),
            ("btime 3000 binc 5000", 1500),
            ("btime 3000 movestogo 3", 1000),
            ("btime 3000 movestogo 100", 30),
            ("btime 3000 movestogo 1", 2700),
            ("btime 30 movestogo 1", 15),
            ("btime 3000 movestogo 0", 100),
            ("btime -5 movestogo 1", 0),
            ("btime 3000 movetime 7", 7),
        ] {
            let Some(Command::Go(Ok(go))) = Command::parse(&format!("go {limits}")) else {
                panic!("{limits}")
            };
            assert_eq!(go.time(Seat::North), Some(Duration::from_millis(milliseconds)), "{limits}");
        }
    }
}
