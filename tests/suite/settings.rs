//! How the defaults, a file and `--set` make the settings of a new run and of a resumed one.

use kboo::env::Inputs;
use kboo::net::Architecture;
use kboo::net::Checkpoint;
use kboo::{Config, Trainer};

use crate::support::{Sandbox, assert_has, in_checkout};

const SHORT: &str = "--set run.table_boards=0 --set rating.share=0 --set run.dir=run";
const TINY: &str =
    "game.houses = 3 \n network.hidden = [8] \n selfplay.games = 2 \n selfplay.simulations = 4 \n";

/// The settings with which a trainer opens the folder `run`.
fn settled(sandbox: &Sandbox, settings: &[&str]) -> Config {
    let mut config = Config::load_with(in_checkout("configs/kboo.toml"), settings).unwrap();
    config.run.dir = sandbox.path("run");
    Trainer::new(config).unwrap().config().clone()
}

fn sizes(config: &Config) -> (usize, usize, f64) {
    (config.selfplay.games, config.learner.batch, config.learner.learning_rate)
}

/// A sandbox whose `my.toml` trains in an instant.
fn with_file(more: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("my.toml", format!("{TINY}{more}"));
    sandbox
}

/// Trains up to an iteration, and gives the settings in force.
fn train(sandbox: &Sandbox, file: &str, iterations: u32, more: &str) -> Config {
    sandbox.run(&format!("trainer --config {file} {SHORT} --set run.iterations={iterations} {more}")).ok();
    let in_force = sandbox.path("run/in-force.toml");
    Config::load(if in_force.exists() { in_force } else { sandbox.path("run/config.toml") }).unwrap()
}

#[test]
fn a_resumed_run_keeps_an_earlier_set_and_takes_what_has_changed_in_the_file() {
    let sandbox = with_file("selfplay.lambda = 0.9 \n learner.reuse = 2");
    let values = |config: Config| (config.selfplay.lambda, config.learner.reuse, config.run.threads);
    assert_eq!(values(train(&sandbox, "my.toml", 1, "--set selfplay.lambda=0.5 --threads 3")), (0.5, 2.0, 3));
    assert_eq!(values(train(&sandbox, "my.toml", 2, "")), (0.5, 2.0, 3));
    sandbox.write("my.toml", format!("{TINY}selfplay.lambda = 0.9 \n learner.reuse = 3"));
    assert_eq!(values(train(&sandbox, "my.toml", 3, "")), (0.5, 3.0, 3));
    assert_eq!(values(train(&sandbox, "run/config.toml", 4, "")), (0.5, 3.0, 3));
    sandbox.write("my.toml", TINY);
    assert_eq!(
        values(train(&sandbox, "my.toml", 5, "")),
        (0.5, 2.5, 3),
        "a removed line takes back only its own"
    );
    sandbox.write("my.toml", format!("{TINY}selfplay.lambda = 0.7"));
    assert_eq!(values(train(&sandbox, "my.toml", 6, "")), (0.7, 2.5, 3));
    sandbox.run(&format!("trainer --config my.toml {SHORT}")).ok().says(&["after 6 iterations"]);
}

#[test]
fn a_resumed_run_keeps_the_rules_of_an_earlier_set_unless_others_are_asked_for() {
    let sandbox = with_file("network.value = 'wdl'");
    train(&sandbox, "my.toml", 1, "--set game.seeds=2 --set network.value=scalar");
    assert_eq!(train(&sandbox, "my.toml", 2, "--set selfplay.reward=margin").rules.total_seeds(), 12);
    let longer = format!("trainer --config my.toml {SHORT} --set run.iterations=3");
    sandbox.run(&format!("{longer} --set game.seeds=3")).refuses(&["holds a run of"]);
    sandbox.write("my.toml", format!("{TINY}game.laps = 9 \n network.value = 'wdl'"));
    sandbox.run(&longer).refuses(&["holds a run of"]);
}

#[test]
fn a_line_removed_from_a_runs_config_stays_removed_and_gives_the_default() {
    let sandbox = with_file("learner.reuse = 2");
    train(&sandbox, "my.toml", 1, "");
    let edited = sandbox.text("run/config.toml").replace("reuse = 2.0\n", "");
    sandbox.write("run/config.toml", &edited);
    assert_eq!(train(&sandbox, "run/config.toml", 2, "").learner.reuse, Config::default().learner.reuse);
    assert_eq!(sandbox.text("run/config.toml"), edited);
}

#[test]
fn a_new_kind_of_limit_replaces_the_stored_one() {
    for file in ["my.toml", "run/config.toml", "run"] {
        let sandbox = with_file("");
        train(&sandbox, "my.toml", 1, "");
        sandbox.run(&format!("trainer --config {file} {SHORT} --set run.minutes=0.005")).ok();
        assert!(
            sandbox.metrics("run").len() > 1
                && Config::load(sandbox.path("run/config.toml")).unwrap().run.is_timed()
        );
    }
}

#[test]
fn another_folder_in_a_runs_own_config_is_refused_but_a_move_is_followed() {
    let sandbox = with_file("");
    train(&sandbox, "my.toml", 1, "");
    let written = sandbox.text("run/config.toml");
    sandbox.write("run/config.toml", written.replace("dir = \"run\"", "dir = \"next\""));
    sandbox
        .run("trainer --config run/config.toml --set run.iterations=2")
        .refuses(&["line", "--set run.dir=next"]);
    sandbox.write("run/config.toml", written + "# mine");
    for (from, to, iterations) in [("run", "moved", 2), ("moved", "again", 3)] {
        std::fs::rename(sandbox.path(from), sandbox.path(to)).unwrap();
        sandbox.run(&format!("trainer --config {to} --set run.iterations={iterations}")).ok();
    }
    assert_eq!(sandbox.metrics("again").len(), 3);
}

#[test]
fn a_program_that_assigns_a_default_again_gets_it() {
    let sandbox = Sandbox::new();
    let lambda_after = |lambda: f64, iterations: u64| {
        let mut config = Config::from_toml(&format!("{TINY}run.table_boards = 0")).unwrap();
        (config.run.dir, config.run.iterations) = (sandbox.path("run"), Some(iterations));
        config.selfplay.lambda = lambda;
        let mut trainer = Trainer::new(config).unwrap();
        trainer.train().unwrap();
        trainer.config().selfplay.lambda
    };
    let usual = Config::default().selfplay.lambda;
    assert_eq!([lambda_after(0.5, 1), lambda_after(usual, 2)], [0.5, usual]);
}

#[test]
fn a_program_that_assigns_sgd_keeps_the_rate_that_it_sees() {
    let (sandbox, mut config) = (Sandbox::new(), Config::default());
    (config.run.dir, config.run.threads) = (sandbox.path("run"), 1);
    (config.learner.optimizer, config.learner.learning_rate) = (kboo::train::OptimizerName::Sgd, 0.004);
    assert_eq!(Trainer::new(config).unwrap().config().learner.learning_rate, 0.004);
}

#[test]
fn an_edited_config_of_a_run_is_followed_once_and_never_rewritten() {
    let sandbox = with_file("");
    train(&sandbox, "my.toml", 1, "");
    let edited = sandbox.text("run/config.toml").replace("reuse = 2.5", "reuse = 2e0");
    sandbox.write("run/config.toml", &edited);
    assert_eq!(train(&sandbox, "run/config.toml", 2, "").learner.reuse, 2.0);
    assert_eq!(train(&sandbox, "run/config.toml", 3, "--set learner.reuse=4").learner.reuse, 4.0);
    assert_eq!(train(&sandbox, "run/config.toml", 4, "").learner.reuse, 4.0);
    assert_eq!((sandbox.text("run/config.toml"), sandbox.text("my.toml")), (edited, TINY.to_owned()));
}

#[test]
fn writing_out_the_defaults_changes_nothing() {
    let resolved = |text: &str, more: &str| {
        let sandbox = Sandbox::new();
        sandbox.write("my.toml", text);
        let mut config = Config::load_with(sandbox.path("my.toml"), [more]).unwrap();
        config.run.dir = sandbox.path("run");
        let mut config = Trainer::new(config).unwrap().config().clone();
        config.run.dir.clear();
        config
    };
    for more in ["run.threads=1", "run.threads=16", "run.init_from=champion", "learner.optimizer=sgd"] {
        assert_eq!(resolved(&Config::default().to_toml().unwrap(), more), resolved("", more), "{more}");
    }
    let many = resolved("", "run.threads=16");
    for line in [
        format!("learner.batch = {}", many.learner.batch),
        format!("selfplay.games = {}", many.selfplay.games),
    ] {
        assert_eq!(resolved(&line, "run.threads=16"), many);
    }
}

#[test]
fn defaults_follow_the_limit_and_the_game() {
    let fitted = |text: &str| {
        let (sandbox, mut config) = (Sandbox::new(), Config::from_toml(text).unwrap());
        config.run.dir = sandbox.path("run");
        let Config { network, selfplay, replay, .. } = Trainer::new(config).unwrap().config().clone();
        (network.hidden[0], selfplay.games, selfplay.simulations, replay.share)
    };
    assert_eq!(fitted("run = { minutes = 1, threads = 1 }"), (128, 100, 14, 0.15));
    assert_eq!(fitted("run = { minutes = 5, threads = 2 }"), (256, 100, 24, 0.15));
    assert_eq!(fitted("game.preset = 'toguz' \n run = { minutes = 30, threads = 2 }"), (384, 100, 32, 0.04));
    assert_eq!(fitted("run.simulations = 1e10").0, 384);
    assert_eq!(fitted("run.simulations = 1e10 \n network.hidden = [128, 32, 32]").0, 128);
    assert!((8..50).contains(&fitted("game = { houses = 10, seeds = 12 }").1));
}

#[test]
fn a_run_that_gets_more_time_grows_unless_its_width_was_given() {
    for (given, width) in [("", 256), ("network.hidden = [128, 32, 32]", 128)] {
        let sandbox = Sandbox::new();
        let mut config =
            Config::from_toml(&format!("game.houses = 3 \n run.iterations = 3 \n {given}")).unwrap();
        config.run.dir = sandbox.path("run");
        Trainer::new(config.clone()).unwrap().train().unwrap();
        config.run.iterations = Some(10_000);
        // A start that is stopped before its first iteration leaves the narrow network under the new settings.
        let stop = kboo::Stop::default();
        stop.request();
        Trainer::new(config.clone()).unwrap().stop_on(&stop).train().unwrap();
        for iteration in [4, 5] {
            let mut trainer = Trainer::new(config.clone()).unwrap();
            trainer.train_with(|_| std::ops::ControlFlow::Break(())).unwrap();
            assert!(trainer.notices().is_empty(), "{:?}", trainer.notices());
            let saved = Checkpoint::load(sandbox.path("run")).unwrap();
            assert_eq!((saved.iteration, saved.weights.hidden()), (iteration, vec![width, 32, 32]));
        }
        assert_eq!(Checkpoint::load_iteration(sandbox.path("run"), 3).unwrap().weights.hidden()[0], 128);
    }
}

#[test]
fn the_configs_of_earlier_releases_open() {
    let first = Config::load(in_checkout("tests/stored/config-1.toml")).unwrap();
    assert_eq!((sizes(&first), first.learner.value_weight), ((50, 512, 0.003), 3.0));
    let second = Config::load(in_checkout("tests/stored/config-2.toml")).unwrap();
    let mut earlier = Architecture::new(&[192, 32]);
    earlier.inputs = Inputs::Rich;
    assert_eq!(second.network.architecture(), earlier);
    assert_eq!((second.selfplay.simulations, second.learner.reuse, second.replay.share), (32, 5.0, 0.25));
    assert_eq!(Config::from_toml("run.recipe = 2").unwrap().network, second.network);
    let named = Config::from_toml("run.recipe = 1 \n selfplay.games = 7").unwrap();
    assert_eq!(
        (sizes(&named), named.network.inputs, named.selfplay.opening_tries),
        ((7, 512, 0.003), Inputs::Plain, 1)
    );
    assert!(Config::from_toml("run.recipe = 3").unwrap_err().to_string().contains("run.recipe"));
}

#[test]
fn the_oldest_stored_run_goes_on_alike_with_its_own_config_and_one_that_names_only_its_game() {
    let weights = |is_own: bool| {
        let sandbox = Sandbox::new();
        sandbox.copy_in("tests/stored/run-1", "run");
        let rules = Config::load(sandbox.path("run/config.toml")).unwrap().rules;
        sandbox.write("game.toml", format!("[game]\n{}", rules.to_toml()));
        let config = train(&sandbox, if is_own { "run/config.toml" } else { "game.toml" }, 8, "");
        assert_eq!((config.network.inputs, config.selfplay.opening_tries), (Inputs::Plain, 1));
        assert!(
            !sandbox.text("run/config.toml").contains("recipe")
                && !sandbox.path("run/in-force.toml").exists()
        );
        Checkpoint::load(sandbox.path("run")).unwrap()
    };
    assert!(weights(true) == weights(false));
}

#[test]
fn the_manual_has_the_reference_that_the_program_makes() {
    let made = Sandbox::new().run("kboo config --keys").ok().out;
    assert_has(&made, &["| `lambda` | `0.87` | a number from 0 to 1 |"]);
    let page = std::fs::read_to_string(in_checkout("docs/keys.md")).unwrap();
    assert!(page.replace('\r', "") == made, "write it anew: kboo config --keys > docs/keys.md");
}

#[test]
fn a_timed_run_fits_what_is_left_open_to_its_cores() {
    let (games, batch, rate) = sizes(&Config::default());
    let of = |settings: &[&str]| sizes(&settled(&Sandbox::new(), settings));
    assert_eq!(of(&["run.threads=1"]), (games, batch, rate));
    assert_eq!(of(&["run.threads=16"]), (4 * games, 4 * batch, 2.0 * rate));
    assert_eq!(of(&["run.threads=1", "run.cores=16"]), of(&["run.threads=16"]));
    assert_eq!(of(&["run.threads=16", &format!("learner.batch={batch}")]), (4 * games, batch, rate));
    assert_eq!(
        of(&["run.threads=8", "run.iterations=5"]),
        (games, batch, rate),
        "its weights do not depend on threads"
    );
    assert_eq!(of(&["run.threads=1", "learner.optimizer=sgd"]), (games, batch, 0.03));
    assert!(of(&["run.threads=1024"]).1 <= 16_384);
}

#[test]
fn the_cores_are_recorded_and_kept_on_another_machine() {
    let sandbox = Sandbox::new();
    sandbox.copy_in("configs/kboo.toml", "kboo.toml");
    sandbox.run(&format!("trainer --config kboo.toml {SHORT} --threads 8 --set run.minutes=0.01")).ok();
    let recorded = Config::load(sandbox.path("run/config.toml")).unwrap();
    assert_eq!(
        (recorded.run.cores, recorded.selfplay.games),
        (Some(8), 2 * Config::default().selfplay.games)
    );
    assert_eq!(sizes(&settled(&sandbox, &["run.threads=1"])), sizes(&recorded));
}
