//! The settings that change the algorithm. Under each, a seeded run learns, and resumes to the same weights.

use std::ops::ControlFlow;
use std::sync::OnceLock;

use kboo::arena::{Match, Player, Summary};
use kboo::net::Checkpoint;
use kboo::train::{Metrics, Outcome};
use kboo::{Config, Network, Trainer};

use crate::support::{Sandbox, in_checkout};

const BASE: &str = "run = { iterations = 40, table_boards = 0, history_every = 1 }
network.hidden = [32, 16]
selfplay = { games = 20, simulations = 12 }
learner.batch = 128
rating.share = 0
";

fn config(sandbox: &Sandbox, folder: &str, settings: &[&str]) -> Config {
    sandbox.write("base.toml", BASE);
    let mut config = Config::load_with(sandbox.path("base.toml"), settings).unwrap();
    config.run.dir = sandbox.path(folder);
    config
}

/// Trains to the limit, in a start for each of `stops` and one more. Gives the metrics of every iteration.
fn train(config: &Config, stops: &[u64]) -> Vec<Metrics> {
    let mut lines = Vec::new();
    loop {
        let outcome = Trainer::new(config.clone()).unwrap().train_with(|iteration| {
            lines.push(iteration.metrics().clone());
            if stops.contains(&iteration.metrics().iteration) {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        });
        if outcome.unwrap() == Outcome::Finished {
            return lines;
        }
    }
}

/// The score of a run's last network against that of an earlier iteration.
fn score_against(config: &Config, iteration: u64) -> f64 {
    let player = |checkpoint: Checkpoint| Player::network("network", Network::new(&checkpoint.weights), 8);
    let last = player(Checkpoint::load(&config.run.dir).unwrap());
    let first = player(Checkpoint::load_iteration(&config.run.dir, iteration).unwrap());
    Summary::of(&Match::new(&config.rules, [&last, &first], 300).play().unwrap()).unwrap().score
}

/// Checks that the `settings` give other weights than the `usual` ones, which have learned, and the same ones if the
/// run is stopped and has other threads. Gives its metrics.
fn check_beside(sandbox: &Sandbox, usual: &[&str], settings: &[&str]) -> Vec<Metrics> {
    let all = [usual, settings].concat();
    let (straight, mut stopped) = (config(sandbox, "straight", &all), config(sandbox, "stopped", &all));
    stopped.run.threads = 3;
    let lines = train(&straight, &[]);
    train(&stopped, &[1, 3, 22]);
    let weights = |run: &str| sandbox.read(&format!("{run}/latest.safetensors"));
    let train_usual = || {
        train(&config(sandbox, "usual", usual), &[]);
        weights("usual")
    };
    static OF_BASE: OnceLock<Vec<u8>> = OnceLock::new();
    let usual_weights =
        if usual.is_empty() { OF_BASE.get_or_init(train_usual).clone() } else { train_usual() };
    let [straight_weights, stopped_weights] = ["straight", "stopped"].map(weights);
    assert!(straight_weights == stopped_weights, "{settings:?} resumes to other weights");
    assert!(straight_weights != usual_weights, "{settings:?} changes nothing");
    let score = score_against(&straight, 1);
    assert!(score > 0.68, "{settings:?} scores {score} against its first iteration");
    lines
}

fn check(settings: &[&str]) -> Vec<Metrics> {
    check_beside(&Sandbox::new(), &[], settings)
}

/// Whether a figure ends below where it began.
fn falls(lines: &[Metrics], figure: impl Fn(&Metrics) -> Option<f64>) -> bool {
    figure(&lines[lines.len() - 1]).unwrap() < figure(&lines[0]).unwrap()
}

#[test]
fn residual_blocks() {
    check(&["network.blocks=2"]);
}

#[test]
fn a_head_for_wins_draws_and_losses() {
    assert!(falls(&check(&["network.value=wdl"]), |line| line.loss_wdl));
}

#[test]
fn a_head_for_the_margin() {
    let taught = check(&["network.margin=true"]);
    let untaught = check_beside(&Sandbox::new(), &["network.margin=true"], &["learner.margin_weight=0"]);
    assert!(
        taught[39].loss_margin.unwrap() < 0.7 * untaught[39].loss_margin.unwrap(),
        "{:?} {:?}",
        taught[39].loss_margin,
        untaught[39].loss_margin
    );
}

#[test]
fn the_plain_inputs() {
    check(&["network.inputs=plain"]);
}

#[test]
fn lopsided_openings_are_drawn_anew() {
    check_beside(&Sandbox::new(), &["selfplay.opening_moves=30"], &["selfplay.opening_tries=1"]);
}

#[test]
fn each_reward() {
    check(&["selfplay.reward=win"]);
    check(&["selfplay.reward=margin"]);
}

#[test]
fn each_optimiser() {
    check(&["learner.optimizer=adamw"]);
    check_beside(&Sandbox::new(), &["learner.learning_rate=0.03"], &["learner.optimizer=sgd"]);
}

#[test]
fn each_schedule() {
    // The shares of the first rate after a quarter, a half and three quarters of the run.
    for (name, shares) in
        [("cosine", [0.8536, 0.5, 0.1464]), ("constant", [1.0; 3]), ("step", [0.1, 0.01, 0.001])]
    {
        let lines = check_beside(
            &Sandbox::new(),
            &["learner.learning_rate=0.01"],
            &[&format!("learner.schedule={name}")],
        );
        for (at, share) in [10, 20, 30].into_iter().zip(shares) {
            assert!(
                (lines[at].learning_rate / 0.01 - share).abs() < 1e-4,
                "{name}: {}",
                lines[at].learning_rate
            );
        }
    }
}

#[test]
fn the_gumbel_target_of_the_paper() {
    check_beside(&Sandbox::new(), &["selfplay.gumbel_scale=0.1"], &["selfplay.gumbel_target=paper"]);
}

#[test]
fn each_plainer_search() {
    for setting in ["selfplay.tree_reuse=false", "selfplay.proofs=false", "selfplay.first_play=zero"] {
        check(&[setting]);
    }
}

#[test]
fn the_textbook_algorithm() {
    let sandbox = Sandbox::new();
    let smaller = ["run.iterations=60", "run.history_every=1", "rating.share=0", "selfplay.simulations=40"];
    let [straight, stopped] = ["straight", "stopped"].map(|folder| {
        let mut config = Config::load_with(in_checkout("configs/plain-alphazero.toml"), smaller).unwrap();
        config.run.dir = sandbox.path(folder);
        config
    });
    assert_eq!(Trainer::new(straight.clone()).unwrap().notices(), [""; 0]);
    train(&straight, &[]);
    train(&stopped, &[7]);
    assert!(sandbox.read("straight/latest.safetensors") == sandbox.read("stopped/latest.safetensors"));
    assert!(score_against(&straight, 1) > 0.68);
}

#[test]
fn a_fixed_opponent() {
    let lines = check(&["selfplay.opponent=greedy"]);
    let mean = |lines: &[Metrics]| lines.iter().map(|line| line.opponent_score.unwrap()).sum::<f64>() / 5.0;
    assert!(mean(&lines[35..]) > mean(&lines[..5]) + 0.1);
    check(&["selfplay.opponent=champion,nodes=0"]);
}

#[test]
fn against_a_weak_opponent_the_value_is_right_for_both_seats() {
    let mean_value = |exploit: bool| {
        let sandbox = Sandbox::new();
        let config =
            config(&sandbox, "run", &["selfplay.opponent=random", &format!("selfplay.exploit={exploit}")]);
        train(&config, &[]);
        let mut evaluator = Network::load(&config.run.dir).unwrap().evaluator();
        let openings = kboo::arena::random_openings(&config.rules, 200, 1);
        let value = |opening: &kboo::arena::Opening| {
            let mut game = kboo::Game::new(&config.rules);
            opening.moves.iter().for_each(|&hole| game.play(hole).unwrap());
            kboo::Evaluator::evaluate(&mut evaluator, game.state(), &mut [0.0; 6])
        };
        openings.iter().map(value).sum::<f32>() / 200.0
    };
    let [of_both, of_one] = [false, true].map(mean_value);
    assert!(of_both.abs() < 0.15 && of_one > 0.3, "{of_both} {of_one}");
}

#[test]
fn a_league() {
    check(&["selfplay.opponent=league"]);
    check_beside(&Sandbox::new(), &["selfplay.opponent=league"], &["selfplay.league_every=4"]);
    let usual = ["selfplay.opponent=league", "selfplay.league_every=4"];
    check_beside(&Sandbox::new(), &usual, &["selfplay.league_size=2"]);
}

#[test]
fn another_start() {
    check(&["game.start=3-5-0-6-4-2-5-1-4-6-3-3-2-4-N"]);
}

#[test]
fn the_network_of_other_rules() {
    let sandbox = Sandbox::new();
    train(&config(&sandbox, "kboo", &[]), &[]);
    let init_from = format!("run.init_from={}", sandbox.path("kboo").display());
    check_beside(&sandbox, &["game.preset=oware"], &[&init_from]);
    let first =
        "kboo match straight,iteration=1,nodes=8 usual,iteration=1,nodes=8 --games 400 --seed 1 --json";
    assert!(sandbox.run(first).json()["score"].as_f64() > Some(0.55), "what it knew of Kboo helps at oware");
}

#[test]
fn the_champion() {
    let sandbox = Sandbox::new();
    let [straight, stopped] = ["straight", "stopped"].map(|folder| {
        let settings = ["run.init_from=Champion", "run.iterations=3"];
        let mut config = config(&sandbox, folder, &settings);
        config.network = Config::default().network;
        config
    });
    let trainer = Trainer::new(straight.clone()).unwrap();
    let champion = kboo::champion_checkpoint(&straight.rules).unwrap().weights;
    assert_eq!(trainer.config().network.hidden, champion.hidden());
    assert!(trainer.notices().is_empty(), "{:?}", trainer.notices());
    drop(trainer);
    train(&straight, &[]);
    train(&stopped, &[1]);
    assert!(sandbox.read("straight/latest.safetensors") == sandbox.read("stopped/latest.safetensors"));
    let result = sandbox.run("kboo match straight,nodes=0 greedy --games 100 --seed 1 --json").json();
    assert!(result["score"].as_f64() > Some(0.95), "{result}");
}

/// The setting that names a file of 400 of the champion's games.
fn records(sandbox: &Sandbox) -> String {
    sandbox.run("kboo match champion,nodes=8 champion,nodes=16 --games 400 --seed 1 --save games.ogn").ok();
    format!("replay.records={}", sandbox.path("games.ogn").display())
}

#[test]
fn records_before_self_play() {
    let sandbox = Sandbox::new();
    let lines = check_beside(&sandbox, &[], &[&records(&sandbox)]);
    // A twentieth of the games is held out, and the others are taken twice, 50 at a time.
    let of_records: Vec<&Metrics> = lines.iter().take_while(|line| line.from_records).collect();
    assert_eq!((of_records.len(), of_records[15].games, of_records[15].simulations), (16, 760, 0));
    assert!(lines[16..].iter().all(|line| !line.from_records && line.simulations > 0));
    check_beside(
        &Sandbox::new(),
        &[&format!("replay.records={}", sandbox.path("games.ogn").display())],
        &["replay.record_passes=1"],
    );
}

#[test]
fn records_without_self_play() {
    let sandbox = Sandbox::new();
    let lines = check_beside(&sandbox, &[&records(&sandbox), "rating.share=0.2"], &["selfplay.games=0"]);
    assert!(lines.iter().all(|line| line.from_records && line.simulations == 0));
    assert!(falls(&lines, |line| line.val_loss_policy));
    assert!(lines.iter().filter(|line| line.elo.is_some()).count() > 3, "it has a curve");
}

#[test]
fn all_of_them_at_once() {
    let sandbox = Sandbox::new();
    let settings = [
        "network.blocks=1",
        "network.value=wdl",
        "network.margin=true",
        "selfplay.reward=win",
        "selfplay.opponent=league",
        "selfplay.league_every=3",
        "learner.optimizer=adamw",
        "learner.schedule=cosine",
        "game.start=4-4-4-4-4-0-5-5-5-5-4-4-0-0-N",
        &records(&sandbox),
    ];
    check_beside(&sandbox, &[], &settings);
}

#[test]
fn a_run_that_changes_its_optimiser_still_resumes_to_the_same_weights() {
    let sandbox = Sandbox::new();
    for (run, stops) in [("straight", &[][..]), ("stopped", &[6])] {
        train(&config(&sandbox, run, &["run.iterations=4", "learner.optimizer=sgd"]), &[]);
        train(&config(&sandbox, run, &["run.iterations=8", "learner.optimizer=adamw"]), stops);
    }
    assert!(sandbox.read("straight/latest.safetensors") == sandbox.read("stopped/latest.safetensors"));
}
