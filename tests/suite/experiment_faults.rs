//! What the trainer says of settings that do not go together, of bad records, and of opponents that fail.

use crate::support::{Ran, Sandbox, assert_has, saved_forms};

const TRAIN: &str = "trainer --config small.toml --set run.dir=run";
/// Two whole games of Kalah with three houses of two seeds.
const GAMES: &str = "[Variant \"kalah\"]\n[Rules \"{ houses = 3, seeds = 2 }\"]\n[South \"Zoé\"]\n\n\
                     1. C b 2. c A 3. C B 4. a A 5. c 8-4\n\n1. C b 2. c A 3. C B 4. a A 5. c 8-4\n";
const KALAH: &str = "--set game.preset=kalah --set game.houses=3 --set game.seeds=2";

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    let settings = "run = { iterations = 3, table_boards = 0 }\nselfplay.simulations = 4\nrating.share = 0\n";
    sandbox.write("small.toml", settings);
    sandbox
}

#[test]
fn settings_that_do_not_go_together_are_refused_with_both_keys() {
    let sandbox = sandbox();
    for (first, second) in [
        ("network.value=wdl", "selfplay.reward=margin"),
        ("network.hidden=[2048]", "network.blocks=20"),
        ("selfplay.games=1", "selfplay.opponent=league"),
        ("run.init_from=champion", "network.blocks=1"),
        ("run.init_from=champion", "network.value=wdl"),
        ("run.init_from=champion", "network.hidden=[192,32]"),
    ] {
        let keys = [first, second].map(|setting| setting.split('=').next().unwrap());
        sandbox.run(&format!("{TRAIN} --set {first} --set {second}")).refuses(&[
            keys[0],
            keys[1],
            "do not go together",
        ]);
    }
    sandbox.run(&format!("{TRAIN} --set selfplay.games=0")).refuses(&["selfplay.games", "replay.records"]);
    sandbox.write("two.toml", "run.simulations = 1000\nreplay.records = 'games.ogn'\nselfplay.games = 0\n");
    sandbox
        .run("trainer --config two.toml")
        .refuses(&["`selfplay.games = 0` (two.toml, line 3)", "`run.simulations = 1000` (two.toml, line 1)"]);
    assert!(!sandbox.path("run").exists() && !sandbox.path("checkpoints").exists());
}

#[test]
fn a_start_an_opponent_or_a_first_network_that_cannot_be_used_is_refused() {
    let sandbox = sandbox();
    sandbox.copy_in("crates/arena/references/kalah/strong.safetensors", "kalah.safetensors");
    for (setting, cause) in [
        ("game.start=4-4-S", "cannot start a game of kboo"),
        ("game.start=0-0-0-0-0-0-0-0-0-0-0-0-24-24-S", "already over"),
        ("selfplay.opponent=gredy", "greedy"),
        ("selfplay.opponent=human", "only in `kboo play`"),
        ("selfplay.opponent=kalah.safetensors", "trained for kalah"),
        ("selfplay.opponent=uci,command=./missing", "cannot be started"),
        ("run.init_from=missing.safetensors", "missing.safetensors"),
        ("replay.records=missing.ogn", "missing.ogn"),
    ] {
        sandbox
            .run(&format!("{TRAIN} --set {setting}"))
            .refuses(&[setting.split('=').next().unwrap(), cause]);
    }
    sandbox
        .run(&format!("{TRAIN} --set game.houses=5 --set run.init_from=champion"))
        .refuses(&["10 holes where the network knows 12"]);
    assert!(!sandbox.path("run").exists());
}

#[test]
fn a_network_of_other_rules_that_fits_is_taken() {
    let sandbox = sandbox();
    sandbox.copy_in("crates/arena/references/kboo/strong.safetensors", "kboo.safetensors");
    let ran =
        sandbox.run(&format!("{TRAIN} --set game.preset=oware --set run.init_from=kboo.safetensors")).ok();
    assert_has(&ran.err, &["Training oware", "from kboo.safetensors"]);
    std::fs::remove_file(sandbox.path("kboo.safetensors")).unwrap();
    sandbox.run(&format!("{TRAIN} --set game.preset=oware --set run.iterations=4")).says(&["4 iterations"]);
}

#[test]
fn a_path_of_windows_in_double_quotes_is_explained() {
    let sandbox = sandbox();
    for path in [r"out\res", r"C:\Users\me"] {
        sandbox.write("paths.toml", format!("[run]\ndir = \"{path}\"\n"));
        sandbox.run("trainer --config paths.toml").refuses(&["paths.toml, line 2", "single quotes"]);
    }
}

#[test]
fn an_architecture_that_is_asked_for_is_never_replaced() {
    let sandbox = sandbox();
    sandbox.run("trainer --config small.toml --set run.dir=first --set network.blocks=2").ok();
    let train = format!("{TRAIN} --set run.init_from=first");
    sandbox
        .run(&format!("{train} --sweep network.blocks=0,2"))
        .refuses(&["`network.blocks = 0`", "run.init_from"]);
    sandbox.run(&train).ok();
    sandbox.run(&format!("{train} --set network.blocks=0")).refuses(&["holds a run of `network.blocks = 2`"]);
}

#[test]
fn a_bad_game_in_a_file_of_records_is_named() {
    let sandbox = sandbox();
    let train = format!("{TRAIN} {KALAH} --set replay.records=games.ogn");
    sandbox.write("games.ogn", format!("{GAMES}\n1. C C\n"));
    let err = sandbox.run(&format!("{train} --set run.dir=lenient")).ok().err;
    assert!(err.contains("left out") && err.contains("game 3, line 9"), "{err}");
    sandbox.write("games.ogn", format!("{GAMES}\n[Variant \"oware\"]\n\n1. A\n"));
    sandbox.run(&train).refuses(&["replay.records", "games.ogn", "game 3 is one of oware"]);
    sandbox.write("games.ogn", "1. C b *");
    sandbox.run(&train).refuses(&["no game with moves and a result"]);
    assert!(!sandbox.path("run").exists());

    sandbox.write("games.ogn", format!("{GAMES}\n1. C b *\n"));
    assert_has(&sandbox.run(&train).ok().err, &["1 of 3", "the first is game 3"]);
    sandbox.run(&format!("{train} --set replay.records=./games.ogn --set run.iterations=4")).ok();
    assert!(sandbox.metrics("run")[3]["from_records"].is_null(), "another spelling is not another file");
    std::fs::remove_file(sandbox.path("games.ogn")).unwrap();
    sandbox.run(&format!("{train} --set run.iterations=5")).says(&["5 iterations"]);
}

#[test]
fn records_teach_the_same_however_they_were_saved() {
    let learned = |bytes: &[u8]| {
        let sandbox = sandbox();
        sandbox.write("games.ogn", bytes);
        sandbox.run(&format!("{TRAIN} {KALAH} --set replay.records=games.ogn --set selfplay.games=0")).ok();
        sandbox.read("run/latest.safetensors")
    };
    let clean = learned(GAMES.as_bytes());
    assert!(saved_forms(GAMES).iter().all(|bytes| learned(bytes) == clean));
}

#[test]
#[cfg(unix)]
fn an_outside_opponent_that_hangs_dies_or_cheats_stops_the_run_with_its_state_saved() {
    for (on_go, timeout, cause) in [
        (":", 1000, "did not say `bestmove` within"),
        ("exit", 60_000, "ended without saying `bestmove`"),
        ("echo bestmove Z", 60_000, "moved `Z`"),
    ] {
        let sandbox = sandbox();
        // The engine is sound until the run has a line for its second iteration.
        let sound = format!("exec '{}' engine --player greedy", env!("CARGO_BIN_EXE_kboo"));
        let cases = format!("uci) echo uciok;; isready) echo readyok;; go*) {on_go};;");
        let faulty = format!("while read line; do case $line in {cases} esac; done");
        sandbox.write(
            "engine.sh",
            format!("grep -qs '\"iteration\":2,' run/metrics.jsonl || {sound}\n{faulty}"),
        );
        let train = || {
            let mut command =
                sandbox.command(&format!("{TRAIN} --set run.iterations=5 --set selfplay.games=4 --set"));
            Ran::from(
                command
                    .arg(format!("selfplay.opponent=uci,command=sh engine.sh,nodes=1,timeout={timeout}"))
                    .output()
                    .unwrap(),
            )
        };
        let ran = train();
        assert_eq!(ran.status, Some(1), "{ran:#?}");
        assert_has(&ran.err, &["selfplay.opponent", cause, "saved after iteration 2"]);
        sandbox.write("engine.sh", sound);
        assert_has(&train().says(&["5 iterations"]).err, &["after iteration 2,"]);
    }
}

#[test]
fn export_refuses_what_has_no_network_and_never_overwrites_a_checkpoint() {
    let sandbox = sandbox();
    sandbox.copy_in("crates/arena/references/kalah/strong.safetensors", "net.safetensors");
    let before = sandbox.read("net.safetensors");
    sandbox.write("small-board.toml", "game.houses = 3");
    sandbox.run("kboo export greedy --out a.onnx").refuses(&["`greedy` has no network"]);
    sandbox.run("kboo export champion --game small-board.toml --out a.onnx").refuses(&["has no network"]);
    sandbox.run("kboo export net.safetensors --game oware --out a.onnx").refuses(&["trained for kalah"]);
    sandbox.run("kboo export net.safetensors --out net.safetensors").refuses(&["must end in `.onnx`"]);
    assert!(sandbox.read("net.safetensors") == before && !sandbox.path("a.onnx").exists());
    assert_eq!(sandbox.run("kboo export net.safetensors --out a.onnx --json").json()["rules"], "kalah");
}

#[test]
fn a_start_from_a_network_goes_by_the_observation_that_it_reads() {
    let sandbox = sandbox();
    sandbox.copy_in("checkpoints/oware.safetensors", "rich");
    let changed = format!("{TRAIN} --set game.preset=oware --set game.seeds=3 --set run.init_from=champion");
    sandbox.run(&changed).ok();
    assert_has(&sandbox.text("run/config.toml"), &["inputs = \"rich\""]);
    // That observation has more fields in this game, for which the network gets inputs of weight 0.
    sandbox
        .run(&format!("{TRAIN} --set game.preset=nam-nam --set run.init_from=rich --set run.dir=relay"))
        .ok();
    assert_has(&sandbox.text("relay/config.toml"), &["inputs = \"rich\""]);
}
