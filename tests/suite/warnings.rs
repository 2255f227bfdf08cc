//! No quiet nonsense: what cannot be right is either mended or told, with its cause.

use kboo::net::{Checkpoint, Weights};
use kboo::{Evaluator, Game, Network, Rules};

use crate::support::{Sandbox, assert_has};

const TRAIN: &str = "trainer --config small.toml --set run.dir=run";

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("empty.toml", "");
    sandbox.write(
        "small.toml",
        "game = { houses = 3, seeds = 3 }\nnetwork.hidden = [16, 8]\nselfplay.games = 10\nrun.iterations = 3",
    );
    sandbox
}

#[test]
fn a_collapsed_network_is_told_of_in_the_log_the_result_and_the_metrics() {
    let sandbox = sandbox();
    let train = "trainer --config empty.toml --set run.iterations=20 --set run.table_boards=0 --set run.dir";
    let parts = ["collapsed", "`learner.learning_rate = 1` is too high"];
    assert_has(&sandbox.run(&format!("{train}=dead --set learner.learning_rate=1")).says(&parts).err, &parts);
    assert_has(sandbox.metrics("dead")[19]["warnings"][0].as_str().unwrap(), &parts);
    sandbox.run(&format!("{train}=sound")).ok();
    assert!(sandbox.metrics("sound").iter().all(|line| line["warnings"].is_null()));
}

#[test]
fn a_sweep_refuses_to_rank_runs_of_unlike_settings() {
    let sandbox = sandbox();
    let sweep = |more: &str| {
        sandbox.run(&format!("{TRAIN} --seeds 1 --games 2 --think nodes=2 --sweep learner.reuse=1,2{more}"))
    };
    sweep("").ok();
    sweep(",3 --set selfplay.games=12").refuses(&["`selfplay.games`", "10", "12"]);
    sweep(" --set learner.learning_rate=0.01").refuses(&["`learner.learning_rate`"]);
    sweep(",3 --set run.iterations=5").refuses(&["`run.iterations` was changed when"]);
    assert!(!sandbox.path("run/learner.reuse=3").exists());
    sweep(",3 --threads 1 --set run.history_every=1").ok();
    sweep(",3 --set run.iterations=5").ok();

    sandbox.run("trainer --config run/learner.reuse=1/seed-1/config.toml --set run.iterations=6 --set selfplay.lambda=1").ok();
    sweep(",3 --set run.iterations=6").refuses(&["`selfplay.lambda`"]);
}

#[test]
fn a_finished_run_names_its_limit() {
    let sandbox = sandbox();
    sandbox.run(TRAIN).ok();
    let ran = sandbox.run(&format!("{TRAIN} --set run.minutes=10")).ok();
    assert_has(&ran.err, &["its limit, `run.iterations = 3`", "`run.minutes` has no effect"]);
}

#[test]
fn every_setting_that_does_nothing_is_pointed_out() {
    let sandbox = sandbox();
    for (settings, idle) in [
        ("game.preset=kalah game.counts=[2,4]", "game.counts"),
        ("game.last_seed=always", "game.last_seed"),
        ("run.simulations=5", "run.simulations"),
        ("run.cores=16 selfplay.games=4 learner.batch=64", "run.cores"),
        ("game.move_limit=99 run.table_boards=9", "run.table_boards"),
        ("selfplay.gumbel=false selfplay.gumbel_scale=1", "selfplay.gumbel_scale"),
        ("selfplay.temperature=2", "selfplay.temperature"),
        ("rating.share=0 rating.simulations=3", "rating.simulations"),
    ] {
        let ran = sandbox.run(&format!("{TRAIN}-{idle} --set {}", settings.replace(' ', " --set "))).ok();
        let told: Vec<&str> = ran.err.lines().filter(|line| line.contains("has no effect")).collect();
        assert!(matches!(told[..], [line] if line.starts_with(&format!("`{idle}`"))), "{}", ran.err);
    }
    sandbox.write("rules.toml", "[game]\npreset = 'kalah'\ncounts = [2, 4]");
    assert_has(
        &sandbox.run("kboo perft --depth 1 --game rules.toml").ok().err,
        &["`game.counts` (rules.toml, line 3)"],
    );
    let study = sandbox.run("kboo study rules --vary houses=2 --vary seeds=1 --vary last_seed=stays").ok();
    assert_has(&study.err, &["`last_seed` (--vary) has no effect"]);
}

#[test]
fn no_shipped_config_has_a_setting_that_does_nothing() {
    for file in std::fs::read_dir(crate::support::in_checkout("configs")).unwrap().flatten() {
        let (sandbox, mut config) = (Sandbox::new(), kboo::Config::load(file.path()).unwrap());
        config.run.dir = sandbox.path("run");
        config.run.device = kboo::Config::default().run.device;
        let trainer = kboo::Trainer::new(config).unwrap();
        assert!(
            trainer.notices().iter().all(|notice| !notice.contains("no effect")),
            "{:?}",
            trainer.notices()
        );
    }
}

#[test]
fn a_move_that_was_not_searched_has_no_value() {
    let (sandbox, analyze) =
        (Sandbox::new(), "kboo analyze --game ayo --player champion,nodes=3 --solver-ms 0");
    let moves = sandbox.run(&format!("{analyze} --json")).json()["moves"].take();
    let moves = moves.as_array().unwrap();
    assert!(moves.iter().any(|found| found["visits"] == 0));
    assert!(moves.iter().all(|found| found["value"].is_null() == (found["visits"] == 0)), "{moves:?}");
    let text = sandbox.run(analyze).ok().out;
    assert!(
        text.lines().filter(|line| line.contains("       0  0.")).all(|line| line.ends_with(" -")),
        "{text}"
    );
}

#[test]
fn a_checkpoint_that_was_edited_points_to_write_checkpoint() {
    let sandbox = Sandbox::new();
    sandbox.copy_in("crates/arena/references/kboo/strong.safetensors", "net");
    let mut bytes = sandbox.read("net");
    *bytes.last_mut().unwrap() ^= 1;
    sandbox.write("net", bytes);
    sandbox.run("kboo analyze --player ./net").refuses(&["edited", "write_checkpoint"]);
}

/// The largest difference between two networks' values in a game.
fn distance(one: &Network, other: &Network) -> f32 {
    let (mut evaluators, mut game) = ([one.evaluator(), other.evaluator()], Game::new(one.rules()));
    let mut distance = 0f32;
    while let Some(action) = game.state().legal().last() {
        let [one, other] =
            evaluators.each_mut().map(|evaluator| evaluator.evaluate(game.state(), &mut [0.0; 6]));
        distance = distance.max((one - other).abs());
        game.play_action(action).unwrap();
    }
    distance
}

#[test]
fn a_unit_of_another_scale_changes_neither_the_values_nor_the_kernel() {
    let weights =
        Checkpoint::load(crate::support::in_checkout("crates/arena/references/kboo/strong.safetensors"))
            .unwrap()
            .weights;
    for (at, factor) in [(0, 100.0), (0, 1e-4), (0, 1e6), (1, 1e4), (1, 1e-4)] {
        let mut layers = weights.layers().to_vec();
        let [layer, next] = layers.get_disjoint_mut([at, at + 1]).unwrap();
        let (width, next_width) = (layer.outputs(), next.outputs());
        layer.weight.iter_mut().chain(&mut layer.bias).step_by(width).for_each(|weight| *weight *= factor);
        next.weight[..next_width].iter_mut().for_each(|weight| *weight /= factor);
        let scaled = Network::new(&Weights::new(weights.rules(), layers).unwrap());
        assert!(
            scaled.is_quantised() && distance(&scaled, &Network::new(&weights)) < 0.02,
            "layer {at}, by {factor}"
        );
    }
}

#[test]
fn weights_that_integers_cannot_represent_play_in_floats() {
    let weights =
        Checkpoint::load(crate::support::in_checkout("crates/arena/references/kboo/strong.safetensors"))
            .unwrap()
            .weights;
    // One field always has a one, so adding to all its rows and taking from the bias changes nothing.
    let mut layers = weights.layers().to_vec();
    let (width, field) =
        (layers[0].outputs(), kboo::env::Encoder::new(weights.rules()).fields()[0].range.clone());
    layers[0].weight[field.start * width..field.end * width].iter_mut().for_each(|weight| *weight += 1000.0);
    layers[0].bias.iter_mut().for_each(|bias| *bias -= 1000.0);
    let shifted = Network::new(&Weights::new(weights.rules(), layers).unwrap());
    assert!(!shifted.is_quantised() && distance(&shifted, &Network::new(&weights)) < 0.02);
    for name in Rules::preset_names() {
        assert!(kboo::champion(&Rules::preset(name).unwrap()).unwrap().is_quantised(), "{name}");
    }
}

#[test]
fn puct_without_exploration_plays_games_of_ordinary_length() {
    let sandbox = sandbox();
    let settings = "--set selfplay.gumbel=false --set selfplay.exploration=0 --set run.table_boards=100000";
    sandbox
        .run(&format!("trainer --config empty.toml --set run.dir=run --set run.iterations=6 {settings}"))
        .ok();
    let lengths: Vec<f64> =
        sandbox.metrics("run").iter().map(|line| line["game_length"].as_f64().unwrap()).collect();
    assert!(lengths.iter().all(|&moves| moves < 180.0), "{lengths:?}");
}

#[test]
fn a_ruined_network_is_told_of_in_a_short_run_too() {
    let sandbox = sandbox();
    let train = |rate: &str| {
        sandbox.run(&format!("{TRAIN}-{rate} --set run.iterations=20 --set learner.learning_rate={rate}"))
    };
    train("5").says(&["with a warning", "`learner.learning_rate = 5` is too high"]);
    assert!(!train("0.003").ok().out.contains("warning"));
}
