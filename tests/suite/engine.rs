//! `kboo engine`, as clients use it.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use crate::support::{Sandbox, assert_has};

const COLLINS: &str = "4-4-4-4-5-3-4-2-1-2-4-4-4-3-S";
/// In Kboo South may lift A or F. In oware only F, which feeds North.
const STARVED: &str = "position fen 1-0-0-0-0-1-0-0-0-0-0-0-23-23-S";

struct Client {
    child: Child,
    lines: Lines<BufReader<ChildStdout>>,
}

impl Client {
    fn of(mut command: Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        Self { lines: BufReader::new(child.stdout.take().unwrap()).lines(), child }
    }

    fn new(sandbox: &Sandbox, arguments: &str) -> Self {
        Self::of(sandbox.command(&format!("kboo engine --seed 1 --threads 1 {arguments}")))
    }

    /// The answer up to the first line that begins with `last`.
    fn ask(&mut self, commands: &str, last: &str) -> String {
        writeln!(self.child.stdin.as_mut().unwrap(), "{commands}").unwrap();
        let mut answer = String::new();
        while !answer.lines().any(|line| line.starts_with(last)) {
            answer += &(self.lines.next().unwrap().unwrap() + "\n");
        }
        answer
    }

    fn go(&mut self, commands: &str) -> String {
        self.ask(commands, "bestmove")
    }

    fn set(&mut self, name: &str, value: &str) -> String {
        self.ask(&format!("setoption name {name} value {value}\nisready"), "readyok")
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// The word after each `key` in an answer.
fn after<'a>(answer: &'a str, key: &str) -> Vec<&'a str> {
    let words: Vec<&str> = answer.split_whitespace().collect();
    words.windows(2).filter(|pair| pair[0] == key).map(|pair| pair[1]).collect()
}

fn number(answer: &str, key: &str) -> i64 {
    after(answer, key).last().unwrap().parse().unwrap()
}

#[test]
fn the_engine_speaks_uci() {
    let sandbox = Sandbox::new();
    let mut client = Client::new(&sandbox, "--player rollouts");
    assert_has(
        &client.ask("uci", "uciok"),
        &["id name kboo", "option name Game type combo default kboo var kboo var oware"],
    );
    let answer = client.go(&format!("ucinewgame\nposition fen {COLLINS}\ngo nodes 5000"));
    assert_has(&answer, &["info nodes 5000 time ", " nps ", " depth ", "bestmove E\n"]);
    let reply = client.go(&format!("position fen {COLLINS} moves E\ngo movetime 5"));
    assert!(["a", "e", "f"].contains(&after(&reply, "bestmove")[0]), "{reply}");
    assert!(
        !client.ask("position startpos moves Ff Be\ngo infinite\nisready", "readyok").contains("bestmove")
    );
    assert!(!client.go("stop").contains("bestmove 0000"));
    assert_has(&client.go("position startpos moves AA\ngo nodes 1"), &["move 2", "bestmove 0000"]);
    assert_has(&client.go("position startpos\ngo nodes many"), &["whole number", "bestmove 0000"]);
    assert!(!client.go("go wtime -10 btime 100 movestogo 1").contains("bestmove 0000"));
    assert_has(&client.ask("dance\nisready", "readyok"), &["unknown command `dance`"]);
    client.go("position startpos\ngo infinite\nquit");
    assert!(client.child.wait().unwrap().success());
}

#[test]
fn pondering_lasts_until_the_client_ends_it() {
    let sandbox = Sandbox::new();
    let mut client = Client::new(&sandbox, "--game oware");
    // A report comes after a second, long after 50 simulations would have ended.
    let report = client.ask("position startpos moves Ff\ngo ponder nodes 50", "info");
    let pondered = number(&report, "nodes");
    assert!(pondered > 50 && !client.ask("isready", "readyok").contains("bestmove"));
    let answer = client.go("ponderhit");
    assert!(number(&answer, "nodes") >= pondered + 50 && after(&answer, "ponder").len() == 1, "{answer}");
    assert!(!client.go("go ponder\nstop").contains("bestmove 0000"));

    // A match runner ponders on a reply that ends the game, and still waits for the answer to `stop`.
    let over = "position fen 0-0-0-0-1-1-1-0-2-0-0-0-24-19-S moves F\ngo ponder\nisready";
    assert_eq!(client.ask(over, "readyok"), "readyok\n");
    assert_has(&client.go("stop"), &["bestmove 0000"]);
}

#[test]
fn the_tree_is_kept_when_a_client_sends_the_game_from_its_last_catch() {
    let sandbox = Sandbox::new();
    let mut client = Client::new(&sandbox, "");
    let caught = "position fen 4-4-4-4-0-4-5-0-0-0-4-4-12-3-N\ngo nodes 0";
    assert_eq!(number(&client.go(caught), "depth"), 1);
    client.go(&format!("position fen {COLLINS}\ngo nodes 5000"));
    assert!(number(&client.go(caught), "depth") > 3);
}

#[test]
fn less_depth_searches_less_and_plays_weaker() {
    let sandbox = Sandbox::new();
    let mut client = Client::new(&sandbox, "--game oware");
    let nodes =
        [1, 6, 10, 12].map(|depth| number(&client.go(&format!("go depth {depth} movetime 600000")), "nodes"));
    assert!(nodes[0] == 0 && (1..1000).contains(&nodes[1]) && nodes[2..] == [10_000, 40_000], "{nodes:?}");
    assert_eq!(number(&client.go("go depth 127 nodes 77"), "nodes"), 77);

    let deeper_wins = |game: &usize| {
        let (mut played, mut moves) =
            (kboo::Game::new(&kboo::Rules::preset("oware").unwrap()), String::new());
        while !played.is_over() {
            let depth = if (moves.len() + game).is_multiple_of(2) { 6 } else { 2 };
            let answer = client.go(&format!("position startpos moves {moves}\ngo depth {depth}"));
            played.play_moves(after(&answer, "bestmove")[0]).unwrap();
            moves += after(&answer, "bestmove")[0];
        }
        played.score().unwrap().margin(kboo::rules::Seat::BOTH[game % 2]) > 0
    };
    assert!((0..20).filter(deeper_wins).count() >= 17);

    let mut client = Client::new(&sandbox, "--player alphabeta");
    let [shallow, deep] =
        [2, 9].map(|depth| number(&client.go(&format!("ucinewgame\ngo depth {depth}")), "nodes"));
    assert!(50 * shallow < deep, "{shallow} {deep}");
}

#[test]
fn options_change_the_engine_and_bad_ones_change_nothing() {
    let sandbox = Sandbox::new();
    let mut client = Client::new(&sandbox, "");
    assert_eq!(client.set("multipv", "9"), "readyok\n");
    let answer = client.go(&format!("{STARVED}\ngo nodes 100"));
    assert_eq!((after(&answer, "multipv"), after(&answer, "bestmove")), (vec!["1", "2"], vec!["A"]));
    assert_eq!(client.set("Game", "Oware Abapa"), "readyok\n");
    assert_has(&client.go(&format!("{STARVED}\ngo nodes 100")), &["bestmove F"]);
    let answer = client.go("position startpos\ngo nodes 3000");
    assert!(after(&answer, "pv").len() == 6 && after(&answer, "pv")[1].len() > 2, "{answer}");

    for (name, value, told) in [
        ("Own Book", "true", "unknown option `Own Book` is ignored"),
        ("Level", "13", "error"),
        ("Threads", "", "error"),
        ("Game", "chess", "unknown game `chess`"),
        ("Tables", "no such.tables", "no such.tables"),
        ("Score", "points", "seeds"),
    ] {
        assert_has(&client.set(name, value), &[told]);
    }
    client.ask("position startpos moves F\nisready", "readyok");
    for (name, value) in [("Level", "1"), ("Threads", "2"), ("Hash", "1")] {
        assert_eq!(client.set(name, value), "readyok\n");
    }
    let answer = client.go("go movetime 600000");
    assert!(number(&answer, "nodes") == 0 && "abcdef".contains(after(&answer, "bestmove")[0]), "{answer}");
    assert_has(
        &client.ask("uci", "uciok"),
        &["Game type combo default oware", "Level type spin default 1 ", "Hash type spin default 1 "],
    );
    sandbox.run("kboo engine --option Hash=0").refuses(&["--option Hash=0", "1 to"]);
}

#[test]
fn a_score_can_be_the_margin_in_seeds() {
    let sandbox = Sandbox::new();
    sandbox.run("kboo tables build --seeds 8 --out small.tables").ok();
    let ending = "0-2-1-0-0-1-1-0-0-0-0-0-21-22-N";
    let margin =
        sandbox.run(&format!("kboo solve --position {ending} --json")).json()["margin"].as_i64().unwrap();
    let go = format!("position fen {ending}\ngo nodes 1");
    let mut client = Client::new(&sandbox, "--player rollouts --option Tables=small.tables");
    assert!(margin != 0 && (800..1000).contains(&(number(&client.go(&go), "cp") * margin.signum())));
    client.set("Score", "seeds");
    assert_eq!(number(&client.go(&go), "cp"), 100 * margin);
    assert_has(&client.set("Game", "kalah"), &["small.tables", "no longer used"]);
}

#[test]
#[cfg(unix)]
fn a_link_named_for_a_game_is_its_engine() {
    let sandbox = Sandbox::new();
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_kboo"), sandbox.path("kboo-oware")).unwrap();
    let mut client = Client::of(Command::new(sandbox.path("kboo-oware")));
    assert_has(&client.ask("uci", "uciok"), &["Score type combo default seeds"]);
    assert_has(&client.go(&format!("{STARVED}\ngo nodes 1000")), &["bestmove F"]);
}

#[test]
fn isready_is_answered_ahead_of_a_search_that_was_asked_for_with_it() {
    let sandbox = Sandbox::new();
    let mut client = Client::new(&sandbox, "");
    assert!(
        !client
            .ask("setoption name Hash value 64\ngo movetime 3600000\nisready", "readyok")
            .contains("bestmove")
    );
    client.go("stop");
}

#[test]
fn a_clock_limits_a_search_by_time_and_alphabeta_tells_its_depth() {
    let sandbox = Sandbox::new();
    let mut client = Client::new(&sandbox, "--player alphabeta");
    assert_eq!(number(&client.go("go depth 5"), "depth"), 5);
    let Some(kboo_arena::uci::Command::Go(Ok(go))) =
        kboo_arena::uci::Command::parse("go movetime 2000 wtime 300")
    else {
        panic!("that is a `go`");
    };
    assert_eq!(go.time(kboo::rules::Seat::South).unwrap().as_millis(), 10);
}
