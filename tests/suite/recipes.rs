//! Editions of the defaults, and the settings that follow the number of cores.

use kboo::env::Inputs;
use kboo::net::Checkpoint;
use kboo::{Config, Trainer};

use crate::support::{Sandbox, assert_has, in_checkout};

const SHORT: &str = "--set run.table_boards=0 --set rating.share=0 --set run.dir=run";

/// The settings with which a trainer opens the folder `run`.
fn settled(sandbox: &Sandbox, settings: &[&str]) -> Config {
    let mut config = Config::load_with(in_checkout("configs/kboo.toml"), settings).unwrap();
    config.run.dir = sandbox.path("run");
    Trainer::new(config).unwrap().config().clone()
}

fn sizes(config: &Config) -> (usize, usize, f64) {
    (config.selfplay.games, config.learner.batch, config.learner.learning_rate)
}

#[test]
fn a_config_that_spells_out_the_first_release_has_its_recipe() {
    let released = Config::load(in_checkout("tests/released/configs/kboo.toml")).unwrap();
    assert_eq!(released, Config::from_toml("run = { recipe = 1, dir = 'checkpoints/kboo' }").unwrap());
    assert_eq!((released.network.inputs, released.selfplay.opening_tries), (Inputs::Plain, 1));
    let partial = Config::from_toml("network.hidden = [192, 32]").unwrap();
    assert_eq!((partial.run.recipe, partial.network.inputs), (2, Inputs::Rich));
    assert!(Config::from_toml("run.recipe = 3").unwrap_err().to_string().contains("run.recipe"));
}

#[test]
fn a_run_of_recipe_1_goes_on_alike_with_its_own_config_an_empty_one_and_todays() {
    let weights = |config: &str| {
        let sandbox = Sandbox::new();
        sandbox.copy_in("tests/released/configs/kboo.toml", "old.toml");
        sandbox.copy_in("configs/kboo.toml", "new.toml");
        sandbox.write("empty.toml", "");
        sandbox.run(&format!("trainer --config old.toml {SHORT} --set run.iterations=1")).ok();
        let ran = sandbox.run(&format!("trainer --config {config} {SHORT} --set run.iterations=3")).ok();
        assert_eq!(ran.err.contains("began with recipe 1"), config != "old.toml", "{}", ran.err);
        assert_has(&sandbox.text("run/config.toml"), &["recipe = 1", "inputs = \"plain\""]);
        Checkpoint::load(sandbox.path("run")).unwrap()
    };
    let own = weights("old.toml");
    assert!(
        own.weights.architecture().inputs == Inputs::Plain
            && own == weights("empty.toml")
            && own == weights("new.toml")
    );
}

#[test]
fn a_run_of_recipe_1_follows_what_its_user_changes() {
    let sandbox = Sandbox::new();
    sandbox.write("old.toml", "run.recipe = 1 \n selfplay = { games = 2, simulations = 4 }");
    sandbox.write("edited.toml", "selfplay.games = 3");
    sandbox.run(&format!("trainer --config old.toml {SHORT} --set run.iterations=1")).ok();
    sandbox
        .run(&format!("trainer --config edited.toml {SHORT} --set run.iterations=2 --set learner.reuse=2"))
        .ok();
    let config = Config::load(sandbox.path("run/config.toml")).unwrap();
    assert_eq!((config.selfplay.games, config.selfplay.simulations, config.learner.reuse), (3, 4, 2.0));
    let richer = format!("trainer --config edited.toml {SHORT} --set network.inputs=rich");
    sandbox.run(&richer).refuses(&["network.inputs"]);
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
    assert_eq!(of(&["run.threads=8", "run.recipe=1"]), (50, 512, 0.003));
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

#[test]
fn naming_the_first_recipe_gives_all_of_it() {
    let named = Config::load_with(in_checkout("configs/kboo.toml"), ["run.recipe=1"]).unwrap();
    let first = Config::from_toml("run.recipe = 1").unwrap();
    assert_eq!(
        (named.network, named.selfplay, named.learner),
        (first.network, first.selfplay, first.learner)
    );
}
