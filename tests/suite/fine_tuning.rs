//! A second run: from a trained network, or on from a finished one.

use kboo::net::Checkpoint;

use crate::support::{Sandbox, wait_for};

const SMALL: &str =
    "game = { houses = 3, seeds = 3 }\nrun.iterations = 5\nnetwork.hidden = [16, 8]\nselfplay.games = 10\n";
const TRAIN: &str = "trainer --config small.toml --set run.dir=run";

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("small.toml", SMALL);
    sandbox.copy_in("configs/wari.toml", "wari.toml");
    sandbox
}

fn first_rate(sandbox: &Sandbox, run: &str) -> f64 {
    sandbox.metrics(run)[0]["learning_rate"].as_f64().unwrap()
}

#[test]
fn a_champion_keeps_its_strength_through_two_runs() {
    let sandbox = sandbox();
    sandbox.write("kboo.toml", "");
    sandbox.write("played-out.toml", "game = { preset = 'oware', majority = false }");
    for game in ["kboo", "wari", "played-out"] {
        let train = format!(
            "trainer --config {game}.toml --set run.iterations=10 --set run.table_boards=100000 --set rating.share=0"
        );
        sandbox.run(&format!("{train} --set run.init_from=champion --set run.dir={game}-1")).ok();
        sandbox.run(&format!("{train} --set run.init_from={game}-1 --set run.dir={game}-2")).ok();
        let players = format!("{game}-2,nodes=16 {game}-1,iteration=0,nodes=16");
        let result = sandbox.run(&format!("kboo match {players} --games 2000 --seed 1 --json")).json();
        assert!(result["elo"].as_f64() > Some(-25.0), "{game}: {result}");
    }
}

#[test]
fn a_trained_network_is_warmed_up_although_its_file_names_no_iteration() {
    let sandbox = sandbox();
    let champion = kboo::champion_checkpoint(&kboo::Rules::default()).unwrap();
    Checkpoint::new(champion.weights, 0).save(sandbox.path("imported")).unwrap();
    sandbox.write("kboo.toml", "run = { iterations = 1, table_boards = 0 } \n selfplay.games = 4");
    for (run, start) in [("new", "false"), ("trained", "imported"), ("untrained", "new,iteration=0")] {
        sandbox
            .run(&format!("trainer --config kboo.toml --set run.dir={run} --set run.init_from={start}"))
            .ok();
    }
    assert!(first_rate(&sandbox, "trained") < 1e-5 && first_rate(&sandbox, "untrained") == 0.004);
}

#[test]
fn a_finished_run_does_not_pass_for_the_result_of_a_start_that_has_trained_on() {
    let sandbox = sandbox();
    let tune = |start: &str| {
        sandbox.run(&format!("trainer --config small.toml --set run.dir=tuned --set run.init_from={start}"))
    };
    sandbox.run(TRAIN).ok();
    tune("run").ok();
    let scale = |run: &str| sandbox.metrics(run).pop().unwrap()["elo_scale"].clone();
    assert!(
        scale("run").is_string() && scale("tuned") == scale("run"),
        "it is rated on the scale of its start"
    );
    tune("run/latest.safetensors").ok();
    sandbox.run(&format!("{TRAIN} --set run.iterations=8")).ok();
    tune("run").refuses(&["run.init_from", "other contents"]);
    tune("run/history/000005.safetensors").ok();
    sandbox.run("trainer --config tuned/config.toml").ok();
}

#[test]
fn a_sweep_from_a_network_takes_no_runs_from_scratch() {
    let sandbox = sandbox();
    let sweep =
        "trainer --config small.toml --set run.dir=sweep --seeds 1 --games 2 --sweep selfplay.lambda=0.8,0.9";
    sandbox.run(TRAIN).ok();
    sandbox.run(&format!("{sweep} --set run.init_from=run")).ok();
    sandbox.run(&format!("{sweep},0.7")).refuses(&["`run.init_from` is set in", "unset in"]);
    sandbox.run(&format!("{sweep},0.7 --set run.init_from=run")).ok();
}

#[test]
fn the_rate_soon_reaches_its_full_height_where_there_is_much_to_learn() {
    let sandbox = sandbox();
    sandbox.write(
        "relays.toml",
        "game.counts = [3, 4]\nrun = { iterations = 1, table_boards = 0, init_from = 'champion' }",
    );
    sandbox.run("trainer --config relays.toml --set run.dir=other").ok();
    sandbox.run("trainer --config relays.toml --set run.dir=same --set game.counts=[2,3]").ok();
    assert!(first_rate(&sandbox, "other") > 100.0 * first_rate(&sandbox, "same"));
    sandbox.run("trainer --config relays.toml --set run.dir=asked --set learner.warmup=0").ok();
    assert_eq!(first_rate(&sandbox, "asked"), 0.004);
}

#[test]
fn the_first_network_and_each_finished_one_outlast_extensions_and_a_kill() {
    let sandbox = sandbox();
    let finish = |iterations: u64| {
        sandbox.run(&format!("{TRAIN} --set run.iterations={iterations}")).ok();
        (iterations, Checkpoint::load(sandbox.path("run")).unwrap())
    };
    let finished = [finish(60), finish(130)];
    let mut child = sandbox.command(&format!("{TRAIN} --set run.iterations=1000000")).spawn().unwrap();
    wait_for(&mut child, || Checkpoint::load(sandbox.path("run")).is_ok_and(|latest| latest.iteration > 130));
    child.kill().unwrap();
    child.wait().unwrap();
    finish(Checkpoint::load(sandbox.path("run")).unwrap().iteration + 20);
    for (iteration, network) in finished {
        assert!(Checkpoint::load_iteration(sandbox.path("run"), iteration).unwrap() == network);
    }
    sandbox.run("kboo match run,iteration=60,nodes=2 run,iteration=0,nodes=2 --games 2").ok();
}

#[test]
fn a_run_that_an_earlier_release_finished_keeps_that_network_too() {
    let sandbox = sandbox();
    sandbox.copy_in("tests/stored/run-4", "run");
    let finished = Checkpoint::load(sandbox.path("run")).unwrap();
    sandbox.run("trainer --config run/config.toml --set run.iterations=5").ok();
    assert!(Checkpoint::load_iteration(sandbox.path("run"), 3).unwrap().weights == finished.weights);
}

#[test]
fn a_finished_run_does_not_pass_for_the_result_of_other_settings() {
    let sandbox = sandbox();
    sandbox.run(TRAIN).ok();
    for setting in ["learner.learning_rate=0.01", "run.seed=2", "run.iterations=3", "run.init_from=run"] {
        let key = setting.split('=').next().unwrap();
        sandbox.run(&format!("{TRAIN} --json --set {setting}")).refuses(&[key, "another `run.dir`"]);
    }
    sandbox.run(&format!("{TRAIN} --threads 5")).says(&["Finished after 5 iterations"]);
}

#[test]
fn a_sweep_compares_the_files_that_its_runs_read_by_content() {
    for setting in ["run.init_from=base", "selfplay.opponent=base,nodes=2"] {
        let sandbox = sandbox();
        let base = "trainer --config small.toml --set run.dir=base";
        let sweep = format!(
            "{TRAIN} --set {setting} --seeds 1 --games 2 --think nodes=2 --sweep selfplay.lambda=0.87,0.5"
        );
        sandbox.run(base).ok();
        sandbox.run(&sweep).ok();
        sandbox.run(&format!("{sweep},0.6")).ok();
        sandbox.run(&format!("{base} --set run.iterations=9")).ok();
        sandbox.run(&format!("{sweep},0.6,0.871")).refuses(&[
            setting.split('=').next().unwrap(),
            "base",
            "differs",
        ]);
        assert!(!sandbox.path("run/selfplay.lambda=0.871").exists());
        sandbox.run(&format!("{sweep},0.6")).ok();
    }
}

#[test]
fn ordinary_use_gives_no_notice() {
    let sandbox = sandbox();
    sandbox.write("long.toml", "game = { houses = 8, seeds = 6 }\nrun.table_boards = 0\nrating.share = 0");
    let wari =
        "trainer --config wari.toml --set run.dir=run --set run.table_boards=0 --set run.init_from=champion";
    for line in [
        format!("{wari} --set run.iterations=1"),
        format!("{wari} --set run.iterations=2 --threads 3"),
        "trainer --config run/config.toml --set run.iterations=3".to_owned(),
        "trainer --config long.toml --set run.iterations=3".to_owned(),
    ] {
        let ran = sandbox.run(&line).ok();
        let is_progress =
            |line: &str| ["Training ", "Resuming ", "iteration "].iter().any(|start| line.starts_with(start));
        assert!(ran.err.lines().all(is_progress) && !ran.out.contains("warning"), "{line}: {ran:#?}");
    }
    let ran = sandbox.run("kboo match champion,nodes=2 champion,nodes=2 --games 100 --seed 1").ok();
    assert_eq!(ran.err, "", "no choice of openings would tell two equal players apart");
}
