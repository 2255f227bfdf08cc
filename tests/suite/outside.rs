//! Outside UCI engines as players.
#![cfg(unix)]

use serde_json::json;

use crate::support::{Ran, Sandbox, assert_has};

fn play_match(sandbox: &Sandbox, player: &str, rest: &str) -> Ran {
    let mut command = sandbox.command("kboo match --games 4 --seed 1 --json --save games.ogn");
    Ran::from(command.arg(player).args(rest.split(' ')).output().unwrap())
}

#[test]
fn our_own_engine_plays_as_an_outside_one() {
    let sandbox = Sandbox::new();
    let player = format!(
        "uci,command='{}' engine --game kalah --player alphabeta,depth=5,nodes=100000",
        env!("CARGO_BIN_EXE_kboo")
    );
    let result = play_match(&sandbox, &player, "random --game kalah").json();
    assert_eq!([&result["wins"], &result["forfeits"]], [4, 0]);
    sandbox.run("kboo play --resume games.ogn --number 2").refuses(&["outside program", "--opponent"]);
}

#[test]
fn an_engine_that_hangs_dies_or_moves_illegally_forfeits() {
    for (on_go, cause) in [
        (":", "did not say `bestmove` within"),
        ("exec yes info", "did not say `bestmove` within"),
        ("exit", "ended without saying `bestmove`"),
        ("echo bestmove Z", "moved `Z`"),
    ] {
        let sandbox = Sandbox::new();
        let cases = format!("uci) echo uciok;; isready) echo readyok;; go*) {on_go};;");
        sandbox.write("engine.sh", format!("while read line; do case $line in {cases} esac; done"));
        let timeout = if cause.contains("within") { 1000 } else { 60_000 };
        let ran = play_match(
            &sandbox,
            &format!("uci,command=sh engine.sh,ms=1,timeout={timeout}"),
            "random --threads 4",
        );
        assert_has(&ran.err, &["forfeits", cause]);
        let result = ran.json();
        assert_eq!(json!([result["losses"], result["forfeits"]]), json!([4, 4]));
        assert_has(&sandbox.text("games.ogn"), &["[Forfeit \"South\"]", "[Forfeit \"North\"]"]);
    }
}

#[test]
fn an_engine_that_ignores_its_limit_of_nodes_is_pointed_out() {
    let sandbox = Sandbox::new();
    let cases = "uci) echo uciok;; isready) echo readyok;; go*) sleep 1; echo bestmove Z;;";
    sandbox.write("engine.sh", format!("while read line; do case $line in {cases} esac; done"));
    let ran = play_match(&sandbox, "uci,command=sh engine.sh,nodes=1", "random --threads 4");
    assert_has(&ran.err, &["the times were unequal", "go nodes"]);
    assert!(ran.json()["ms_per_move"][0].as_f64() >= Some(1000.0));
    assert!(play_match(&sandbox, "greedy", "random").json().get("ms_per_move").is_none());
}

#[test]
fn an_engine_that_has_the_option_is_told_its_seat() {
    let (south, north) = ("setoption name EngineTurn value south", "setoption name EngineTurn value north");
    for (option, expected) in [("EngineTurn", vec![north, north, south, south]), ("Other", vec![])] {
        let sandbox = Sandbox::new();
        let greeting = format!("uci) echo option name {option} type string; echo uciok;;");
        let cases = "isready) echo readyok;; setoption*) echo $line >>told;; go*) echo bestmove Z;;";
        sandbox
            .write("engine.sh", format!("while read line; do case $line in {greeting} {cases} esac; done"));
        sandbox.write("told", "");
        play_match(&sandbox, "uci,command=sh engine.sh,ms=1", "random --threads 1");
        let told = sandbox.text("told");
        let mut told: Vec<&str> = told.lines().collect();
        told.sort();
        assert_eq!(told, expected);
    }
}

#[test]
fn a_rating_tells_of_forfeits() {
    let sandbox = Sandbox::new();
    let cases = "uci) echo uciok;; isready) echo readyok;; go*) echo bestmove Z;;";
    sandbox.write("engine.sh", format!("while read line; do case $line in {cases} esac; done"));
    let ran = Ran::from(
        sandbox.command("kboo rate --games 20 --json").arg("uci,command=sh engine.sh,ms=1").output().unwrap(),
    );
    assert_has(&ran.err, &["moved `Z`", "20 games by forfeit"]);
    assert_eq!(ran.json()["forfeits"], 20);
}

#[test]
fn a_program_that_cannot_be_started_is_bad_input() {
    let sandbox = Sandbox::new();
    sandbox.run("kboo match uci,command=./missing random").refuses(&["`./missing` cannot be started"]);
    sandbox.run("kboo match uci random").refuses(&["command=PROGRAM"]);
}

const SMALL: &str =
    "game = { houses = 3, seeds = 3 }\nrun = { iterations = 1, dir = 'run' }\nselfplay.games = 2\n";

#[test]
fn a_program_that_only_a_file_names_needs_leave_to_run() {
    let sandbox = Sandbox::new();
    sandbox.write("plain.toml", SMALL);
    sandbox.write(
        "x",
        format!(
            "#!/bin/sh\necho >>ran; exec '{}' engine --game plain.toml --player greedy",
            env!("CARGO_BIN_EXE_kboo")
        ),
    );
    std::fs::set_permissions(sandbox.path("x"), std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    sandbox.write("theirs.toml", format!("{SMALL}selfplay.opponent = 'uci,command=./x,ms=1'"));
    let refusal = ["would run a program", "./x", "--allow-programs"];
    for words in ["", "--sweep selfplay.lambda=0.5,0.6"] {
        sandbox
            .run(&format!("trainer --config theirs.toml {words}"))
            .refuses(&[&refusal[..], &["theirs.toml, line 4"]].concat());
    }
    assert!(!sandbox.path("ran").exists() && !sandbox.path("run").exists());

    sandbox.run("trainer --config theirs.toml --allow-programs --set run.dir=allowed").ok();
    sandbox.run("trainer --config plain.toml --set selfplay.opponent=uci,command=./x,ms=1").ok();
    std::fs::remove_file(sandbox.path("ran")).unwrap();
    for file in ["run/config.toml", "plain.toml"] {
        sandbox.run(&format!("trainer --config {file} --set run.iterations=2")).refuses(&refusal);
    }
    sandbox.write("sweep.toml", SMALL.replace("'run'", "'uci,command=./x --'"));
    sandbox.run("trainer --config sweep.toml --sweep selfplay.lambda=0.5,0.6 --seeds 1 --games 2").ok();
    assert!(!sandbox.path("ran").exists());
}

#[test]
fn an_engine_that_hangs_does_not_hold_up_a_limit_of_time() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "engine.sh",
        "while read line; do case $line in uci) echo uciok;; isready) echo readyok;; esac; done",
    );
    sandbox.write(
        "c.toml",
        "run.minutes = 0.005\nselfplay.opponent = 'uci,command=sh engine.sh,timeout=86400000'",
    );
    crate::support::finish(sandbox.command("trainer --config c.toml --allow-programs").spawn().unwrap())
        .says(&["The time ran out"]);
}
