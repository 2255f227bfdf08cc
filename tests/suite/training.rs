//! The trainer: it learns, repeats itself, and loses nothing.

use std::process::Child;
use std::time::Duration;

use crate::support::{Ran, Sandbox, assert_has};

const SMALL: &str = "[run]\niterations = 6\nhistory_every = 2\ntable_boards = 20000\n[network]\nhidden = [16, 8]\n\
                     [selfplay]\ngames = 8\nsimulations = 12\n[rating]\nshare = 1\nsimulations = 2\n";
const TRAIN: &str = "trainer --config small.toml";
const RUN: &str = "checkpoints/small";

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("small.toml", SMALL);
    sandbox
}

fn latest(sandbox: &Sandbox, run: &str) -> Vec<u8> {
    sandbox.read(&format!("{run}/latest.safetensors"))
}

/// What a run's lines say, apart from time and speed.
fn record(sandbox: &Sandbox, run: &str) -> Vec<String> {
    let keys = ["iteration", "games", "simulations", "loss_policy", "loss_value", "elo"];
    sandbox.metrics(run).iter().map(|line| format!("{:?}", keys.map(|key| &line[key]))).collect()
}

fn lines_written(sandbox: &Sandbox) -> usize {
    let bytes = std::fs::read(sandbox.path(&format!("{RUN}/metrics.jsonl"))).unwrap_or_default();
    bytes.iter().filter(|&&byte| byte == b'\n').count()
}

/// Starts a trainer, and waits until it has written this many lines or has ended.
fn start_until(sandbox: &Sandbox, line: &str, lines: usize) -> Child {
    let mut child = sandbox.command(line).spawn().unwrap();
    wait_until(sandbox, &mut child, lines);
    child
}

fn wait_until(sandbox: &Sandbox, child: &mut Child, lines: usize) {
    while lines_written(sandbox) < lines && child.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(1));
    }
}

#[cfg(unix)]
fn shell(line: &str) {
    assert!(std::process::Command::new("sh").args(["-c", line]).status().unwrap().success());
}

#[test]
fn a_short_run_learns() {
    let sandbox = Sandbox::new();
    sandbox.write("empty.toml", "");
    sandbox.run("trainer --config empty.toml --set run.iterations=40 --set run.history_every=1").ok();
    let score = |players: &str| {
        sandbox.run(&format!("kboo match {players} --games 200 --seed 1 --json")).json()["score"]
            .as_f64()
            .unwrap()
    };
    let against_first = score("checkpoints/empty,nodes=50 checkpoints/empty,nodes=50,iteration=1");
    let bare_policy = score("checkpoints/empty,nodes=0 greedy");
    assert!(against_first > 0.85 && bare_policy > 0.7, "{against_first}, {bare_policy}");
    let elos: Vec<f64> =
        sandbox.metrics("checkpoints/empty").iter().filter_map(|line| line["elo"].as_f64()).collect();
    assert!(elos[elos.len() - 1] > elos[0] + 200.0, "{elos:?}");
}

#[test]
fn it_learns_a_game_in_which_a_player_moves_twice() {
    let sandbox = sandbox();
    let settings =
        "--set game.preset=kalah --set run.iterations=60 --set network.hidden=[64] --set selfplay.games=50";
    sandbox.run(&format!("{TRAIN} {settings} --set rating.share=0")).ok();
    let result = sandbox
        .run(&format!("kboo match {RUN},nodes=30 rollouts,nodes=30 --games 200 --seed 1 --json"))
        .json();
    assert!(result["score"].as_f64().unwrap() > 0.7, "{result}");
}

#[test]
fn a_run_leaves_its_files_and_says_what_to_do_next() {
    let sandbox = sandbox();
    sandbox.run(TRAIN).says(&["play --opponent checkpoints/small", "tensorboard --logdir checkpoints"]);
    let lines = sandbox.metrics(RUN);
    assert_eq!((lines.len(), &lines[5]["iteration"], &lines[5]["games"]), (6, &6.into(), &48.into()));
    assert!(lines[5]["elo"].is_f64(), "the last iteration is rated");
    assert_has(
        &sandbox.text(&format!("{RUN}/config.toml")),
        &["capture = \"chain\"", "learning_rate = ", "games = 8"],
    );
    assert_eq!(sandbox.read(&format!("{RUN}/history/000006.safetensors")), latest(&sandbox, RUN));
    sandbox
        .run(&format!("kboo analyze --player {RUN},iteration=3"))
        .refuses(&["iteration 3", "[0, 2, 4, 6]"]);

    sandbox
        .run(&format!("trainer --config {RUN}/config.toml --set run.dir=again"))
        .says(&["--opponent ./again"]);
    assert_eq!(latest(&sandbox, "again"), latest(&sandbox, RUN), "config.toml repeats the run");

    std::fs::rename(sandbox.path("again"), sandbox.path("moved")).unwrap();
    std::fs::remove_dir_all(sandbox.path("moved/tensorboard")).unwrap();
    assert_has(
        &sandbox.run("trainer --config moved/config.toml").ok().err,
        &["in moved has reached its limit"],
    );
    assert!(sandbox.path("moved/tensorboard").exists() && !sandbox.path("again").exists());
}

#[test]
fn one_seed_gives_the_same_run_whatever_the_threads_and_the_kills() {
    let (sandbox, long) = (sandbox(), format!("{TRAIN} --set run.iterations=300"));
    sandbox.run(&format!("{long} --set run.dir=whole --threads 1")).ok();
    for kill in 1..12 {
        let mut child = start_until(&sandbox, &format!("{long} --threads {}", 1 + kill % 3), 23 * kill);
        child.kill().unwrap();
        child.wait().unwrap();
        kboo::Network::load(sandbox.path(RUN)).unwrap();
    }
    assert_has(&sandbox.run(&long).ok().err, &["Resuming"]);
    assert!(latest(&sandbox, RUN) == latest(&sandbox, "whole"));
    assert_eq!(record(&sandbox, RUN), record(&sandbox, "whole"));
    sandbox.run(&format!("{long} --set run.dir=other --seed 2")).ok();
    assert!(latest(&sandbox, "other") != latest(&sandbox, "whole"));
}

#[test]
fn threads_that_are_kept_for_the_learner_change_no_weight() {
    let sandbox = sandbox();
    for threads in [1, 9] {
        let settings = "--set run.iterations=6 --set learner.batch=2048 --set selfplay.games=200";
        sandbox.run(&format!("{TRAIN} {settings} --set run.dir=on{threads} --threads {threads}")).ok();
    }
    assert!(latest(&sandbox, "on1") == latest(&sandbox, "on9"));
}

#[cfg(unix)]
#[test]
fn ctrl_c_saves_every_iteration_and_a_second_trainer_is_refused() {
    let (sandbox, endless) = (sandbox(), format!("{TRAIN} --set run.iterations=1000000"));
    let child = start_until(&sandbox, &endless, 10);
    let second = sandbox.run(&endless);
    shell(&format!("kill -INT {0}; kill -INT {0} || true", child.id()));
    Ran::from(child.wait_with_output().unwrap()).says(&[
        "Stopped and saved",
        "Go on:",
        "--config small.toml",
    ]);
    second.refuses(&["another trainer"]);
    let done = lines_written(&sandbox);
    let resumed = sandbox.run(&format!("{TRAIN} --set run.iterations={}", done + 1)).ok();
    assert_has(&resumed.err, &[&format!("after iteration {done},")]);
}

#[cfg(unix)]
#[test]
fn under_nohup_a_run_outlasts_a_hang_up_and_sigterm_saves_it() {
    use std::process::{Command, Stdio};

    let sandbox = sandbox();
    let mut child = Command::new("nohup")
        .args([env!("CARGO_BIN_EXE_trainer"), "--config", "small.toml", "--set", "run.iterations=1000000"])
        .current_dir(sandbox.path(""))
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    wait_until(&sandbox, &mut child, 2);
    shell(&format!("kill -HUP {}", child.id()));
    wait_until(&sandbox, &mut child, lines_written(&sandbox) + 20);
    assert!(child.try_wait().unwrap().is_none());
    shell(&format!("kill -TERM {}", child.id()));
    Ran::from(child.wait_with_output().unwrap()).says(&["Stopped and saved"]);
}

#[test]
fn a_finished_run_is_left_alone_until_its_limit_is_raised() {
    let sandbox = sandbox();
    sandbox.run(TRAIN).ok();
    let files = || {
        ["latest.safetensors", "config.toml", "metrics.jsonl"]
            .map(|name| sandbox.read(&format!("{RUN}/{name}")))
    };
    let before = files();
    sandbox.run(&format!("{TRAIN} --set selfplay.games=9")).refuses(&["selfplay.games: 8 -> 9"]);
    sandbox.run(TRAIN).ok();
    sandbox
        .run(&format!("{TRAIN} --set run.iterations=9 --set game.preset=oware"))
        .refuses(&[RUN, "kboo", "oware"]);
    sandbox
        .run(&format!("{TRAIN} --set run.iterations=9 --set network.hidden=[8]"))
        .refuses(&["[16, 8]", "[8]"]);
    assert!(files() == before);

    let raised = sandbox.run(&format!("{TRAIN} --set run.iterations=8 --set selfplay.games=9")).ok();
    assert_has(&raised.err, &["selfplay.games: 8 -> 9", "up to `run.iterations = 8`"]);
    assert_has(&sandbox.text(&format!("{RUN}/config.toml")), &["From iteration 7, selfplay.games: 8 -> 9"]);
    assert_eq!(sandbox.metrics(RUN)[7]["games"], 6 * 8 + 2 * 9);
}

#[test]
fn the_clock_and_simulations_are_limits_too() {
    let sandbox = sandbox();
    sandbox.write("timed.toml", SMALL.replace("iterations = 6", "minutes = 0.03"));
    for (settings, run, key, limit) in
        [("", "a", "seconds", 1.8), ("--set run.simulations=50000", "b", "simulations", 5e4)]
    {
        sandbox.run(&format!("trainer --config timed.toml --set run.dir={run} {settings}")).ok();
        let lines = sandbox.metrics(run);
        let reached = lines.iter().position(|line| line[key].as_f64().unwrap() >= limit);
        assert_eq!(reached, Some(lines.len() - 1));
    }
}

#[test]
fn a_damaged_state_falls_back_to_the_one_before() {
    let sandbox = sandbox();
    sandbox.run(TRAIN).ok();
    let (weights, lines) = (latest(&sandbox, RUN), record(&sandbox, RUN));
    let newest = format!("{RUN}/state/000006.safetensors");
    sandbox.write(&newest, &sandbox.read(&newest)[..5000]);
    assert_has(&sandbox.run(TRAIN).ok().err, &["000006.safetensors", "Falling back"]);
    assert!(latest(&sandbox, RUN) == weights && record(&sandbox, RUN) == lines);
}

#[test]
fn a_run_goes_on_without_a_damaged_file_of_games() {
    let (sandbox, train) = (sandbox(), format!("{TRAIN} --set replay.share=1"));
    sandbox.run(&train).ok();
    sandbox.write(&format!("{RUN}/state/games-000001-000002.safetensors"), "lost");
    let ran = sandbox.run(&format!("{train} --set run.iterations=7")).ok();
    assert_has(&ran.err, &["games-000001-000002", "iteration 6, without the games"]);
    assert_eq!(sandbox.metrics(RUN).len(), 7);
}

#[test]
fn a_loss_that_turns_nan_stops_the_run_and_keeps_the_last_good_checkpoint() {
    let sandbox = sandbox();
    sandbox.run(TRAIN).ok();
    let good = latest(&sandbox, RUN);
    let ran = sandbox.run(&format!(
        "{TRAIN} --set run.iterations=60 --set learner.learning_rate=1e30 --set learner.reuse=5"
    ));
    assert_eq!(ran.status, Some(1));
    assert_has(&ran.err, &["NaN in iteration 7", "keeps iteration 6"]);
    assert!(latest(&sandbox, RUN) == good);
}

#[test]
fn a_folder_with_other_peoples_files_is_not_overwritten() {
    let sandbox = sandbox();
    sandbox.write("config.toml", SMALL);
    sandbox.run("trainer --config config.toml --set run.dir=.").refuses(&["config.toml", "run.dir"]);
    assert_eq!(sandbox.text("config.toml"), SMALL);
}

#[test]
fn a_run_can_start_from_a_checkpoint() {
    let sandbox = sandbox();
    sandbox.run(TRAIN).ok();
    let from = format!("{TRAIN} --set run.dir=next --set run.init_from={RUN}");
    sandbox.run(&format!("{from} --set game.houses=7")).refuses(&["run.init_from", "houses = 7"]);
    assert!(!sandbox.path("next").exists());
    sandbox.run(&format!("{from} --set learner.learning_rate=0")).ok();
    let value = |run: &str| {
        sandbox.run(&format!("kboo analyze --player {run},nodes=0 --json")).json()["moves"][0]["value"]
            .as_f64()
            .unwrap()
    };
    assert!((value("next") - value(RUN)).abs() < 1e-3 && value(RUN) != 0.0);
}

#[test]
fn a_sweep_ranks_its_settings() {
    let sandbox = sandbox();
    let sweep =
        format!("{TRAIN} --set run.iterations=100 --sweep learner.learning_rate=0,0.01 --seeds 2 --games 60");
    let rows = sandbox.run(&format!("{sweep} --think nodes=10 --json")).json();
    assert_eq!(rows[0]["player"], "learner.learning_rate=0.01");
    assert!(
        rows[0]["elo"].as_f64() > Some(50.0) && rows[0]["elo_low"].as_f64() < rows[0]["elo"].as_f64(),
        "{rows}"
    );
    assert!(sandbox.path(&format!("{RUN}/learner.learning_rate=0/seed-2/latest.safetensors")).exists());
    sandbox.run(&format!("{TRAIN} --sweep network.hidden=[8,8],[0]")).refuses(&["network.hidden", "[0]"]);
    sandbox.run(&format!("{TRAIN} --sweep game.seeds=3,4")).refuses(&["other rules"]);
}
