//! What the user wrote is theirs: no command deletes it, or rewrites an edit that it did not apply.

use std::fs;

use crate::support::{Sandbox, assert_has, saved_forms};

const SMALL: &str = "game = { houses = 3, seeds = 3 }\nnetwork.hidden = [16, 8]\nselfplay.games = 10\n";

/// Trains the run `proj` up to this iteration.
fn train(iterations: u64) -> String {
    format!(
        "trainer --config small.toml --set run.dir=proj --set run.history_every=2 --set run.iterations={iterations}"
    )
}

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("small.toml", SMALL);
    sandbox
}

fn edit(sandbox: &Sandbox, name: &str, old: &str, new: &str) -> String {
    let text = sandbox.text(name);
    assert_has(&text, &[old]);
    sandbox.write(name, text.replace(old, new));
    sandbox.text(name)
}

#[test]
fn the_trainer_removes_only_what_it_wrote() {
    let sandbox = sandbox();
    fs::create_dir_all(sandbox.path("proj/state")).unwrap();
    sandbox.write("proj/state/mine.safetensors", "mine");
    sandbox.run(&train(3)).ok();
    let (state, network) =
        (sandbox.read("proj/state/000003.safetensors"), sandbox.read("proj/latest.safetensors"));
    let own = [
        ("state/backup.safetensors", &state[..]),
        ("state/3.safetensors", &state),
        ("state/games-000900-000901.safetensors", b"mine"),
        ("history/000005.safetensors", &network),
        ("history/999999.safetensors", &network),
        ("tensorboard/events.out.tfevents.1700000000.laptop", b"mine"),
    ];
    own.iter().for_each(|(name, bytes)| sandbox.write(&format!("proj/{name}"), bytes));
    sandbox.run(&train(9)).ok();
    assert_eq!(sandbox.text("proj/state/mine.safetensors"), "mine");
    for (name, bytes) in own {
        assert!(sandbox.read(&format!("proj/{name}")) == bytes, "{name}");
    }
    assert!(!sandbox.path("proj/state/000000.safetensors").exists(), "its own old states do go");
}

#[test]
fn a_file_in_the_trainers_way_is_set_aside_and_told_of() {
    let sandbox = sandbox();
    sandbox.run(&train(3)).ok();
    let replaced = sandbox.read("proj/history/000002.safetensors");
    sandbox.write("proj/latest.safetensors", &replaced);
    sandbox.write("proj/history/000004.safetensors", "mine");
    sandbox.run(&train(3)).ok();
    assert!(sandbox.read("proj/latest.safetensors") == replaced, "a finished run is left as it is");

    assert_has(&sandbox.run(&train(5)).ok().err, &["latest.kept-1.safetensors", "000004.kept-1.safetensors"]);
    assert!(sandbox.read("proj/latest.kept-1.safetensors") == replaced);
    assert_eq!(sandbox.text("proj/history/000004.kept-1.safetensors"), "mine");
    assert!(!sandbox.run(&train(7)).ok().err.contains("kept"));
}

#[test]
fn an_edit_that_is_not_applied_stays_in_config_toml() {
    let sandbox = sandbox();
    sandbox.run(&train(3)).ok();
    let finished = edit(&sandbox, "proj/config.toml", "games = 10", "games = 12 # more");
    sandbox.run("trainer --config proj/config.toml").refuses(&["selfplay.games: 10 -> 12"]);
    assert_eq!(sandbox.text("proj/config.toml"), finished);

    let wrong = edit(&sandbox, "proj/config.toml", "iterations = 3", "iterations = 4\ntables = 'missing'");
    sandbox.run("trainer --config proj/config.toml").refuses(&["missing"]);
    assert_eq!(sandbox.text("proj/config.toml"), wrong);

    assert_has(&sandbox.run(&train(5)).ok().err, &["does not use", "in-force.toml"]);
    assert_eq!(sandbox.text("proj/config.toml"), wrong);
    assert_has(
        &sandbox.text("proj/in-force.toml"),
        &["iterations = 5", "games = 10", "run.iterations: 3 -> 5"],
    );
}

#[test]
fn an_edit_that_is_applied_keeps_its_comments() {
    let sandbox = sandbox();
    sandbox.run(&train(3)).ok();
    edit(&sandbox, "proj/config.toml", "games = 10", "# Ten were too few.\ngames = 12");
    let edited = edit(&sandbox, "proj/config.toml", "iterations = 3", "iterations = 3 # enough?");
    sandbox.run("trainer --config proj/config.toml --set run.iterations=4").ok();
    assert_eq!(sandbox.text("proj/config.toml"), edited);
    let in_force = sandbox.text("proj/in-force.toml");
    assert_has(&in_force, &["games = 12", "iterations = 4", "# From iteration 4, selfplay.games: 10 -> 12"]);
}

#[test]
fn a_config_beside_any_folder_named_state_trains_where_it_says() {
    let sandbox = sandbox();
    fs::create_dir(sandbox.path("state")).unwrap();
    sandbox.write("config.toml", format!("{SMALL}run = {{ dir = 'out', iterations = 1 }}"));
    sandbox.run("trainer --config config.toml").ok();
    assert_eq!(sandbox.metrics("out").len(), 1);
}

#[cfg(unix)]
#[test]
fn a_run_that_is_moved_stops_and_goes_on_in_its_new_place() {
    let sandbox = sandbox();
    let mut child = sandbox.command(&train(100_000_000)).spawn().unwrap();
    crate::support::wait_for(&mut child, || sandbox.path("proj/history/000004.safetensors").exists());
    fs::rename(sandbox.path("proj"), sandbox.path("moved")).unwrap();
    let ran = crate::support::finish(child);
    assert_eq!(ran.status, Some(1));
    assert_has(&ran.err, &["proj was moved"]);
    assert!(!sandbox.path("proj").exists());
    let last = sandbox.metrics("moved").len() + 1;
    sandbox.run(&format!("trainer --config moved/config.toml --set run.iterations={last}")).ok();
    assert_eq!(sandbox.metrics("moved").len(), last);
}

#[test]
fn saved_games_are_added_to_a_files_very_bytes_or_its_text_if_those_are_utf_16() {
    let sandbox = Sandbox::new();
    for form in saved_forms("[Variant \"kboo\"]\n[South \"Café\"]\n\n1. C {très bien} f *\n\n\n") {
        sandbox.write("games.ogn", &form);
        sandbox.pipe("A\nB\nquit\n", "kboo play --opponent greedy --save games.ogn").ok();
        sandbox.run("kboo match random greedy --games 2 --save games.ogn").ok();
        let is_utf16 = form.contains(&0);
        let kept = if is_utf16 { "[South \"Café\"] \r\n \r\n1. C {très bien}".as_bytes() } else { &form };
        assert!(sandbox.read("games.ogn").windows(kept.len()).any(|bytes| bytes == kept));
        let games = sandbox.run("kboo replay games.ogn --json").json()["games"].take();
        assert_eq!(games.as_array().unwrap().len(), 4, "{games}");
    }
}

#[test]
fn a_study_replaces_only_its_own_pages_and_findings() {
    let sandbox = Sandbox::new();
    let study = "kboo study rules --game kalah --vary houses=2 --vary seeds=1 --cache cache --out";
    sandbox.write("thesis.html", "<!doctype html><h1>Mine</h1>");
    sandbox.run(&format!("{study} thesis.html")).refuses(&["thesis.html", "left as it is"]);
    for name in ["page.html", "page.html", "plot.svg", "plot.svg"] {
        sandbox.run(&format!("{study} {name}")).ok();
    }
    let finding = fs::read_dir(sandbox.path("cache")).unwrap().next().unwrap().unwrap().path();
    fs::write(&finding, "{\"format\": 2}").unwrap();
    sandbox.run(&format!("{study} page.html")).ok();
    assert_eq!(fs::read_to_string(finding.with_extension("kept-1.json")).unwrap(), "{\"format\": 2}");
}

#[test]
fn a_network_of_another_run_is_not_taken_for_the_trainers_own() {
    let sandbox = Sandbox::new();
    sandbox.write("c.toml", "game.houses = 3\nnetwork.hidden = [8]\nselfplay.games = 4\nrun.iterations = 5");
    sandbox.run("trainer --config c.toml --set run.dir=run").ok();
    sandbox.run("trainer --config c.toml --set run.dir=other --seed 2 --set run.iterations=6 --set run.history_every=1").ok();
    let [first, sixth] =
        [1, 6].map(|iteration| sandbox.read(&format!("other/history/00000{iteration}.safetensors")));
    sandbox.write("run/latest.safetensors", &first);
    sandbox.write("run/history/000006.safetensors", &sixth);
    let finished = sandbox.run("trainer --config c.toml --set run.dir=run").ok();
    assert!(finished.err.contains("is not the network that this run trained"), "{}", finished.err);

    let events = std::fs::read_dir(sandbox.path("run/tensorboard")).unwrap().next().unwrap().unwrap().path();
    let curves = std::fs::read(&events).unwrap();
    std::fs::remove_file(sandbox.path("run/metrics.jsonl")).unwrap();
    sandbox.run("trainer --config c.toml --set run.dir=run --set run.iterations=7").ok();
    assert!(sandbox.read("run/latest.kept-1.safetensors") == first);
    assert!(sandbox.read("run/history/000006.safetensors") == sixth);
    assert!(std::fs::read(&events).unwrap() == curves, "the curves may be the only copy of the metrics");
}

#[test]
fn an_edited_report_of_a_study_is_kept() {
    let sandbox = Sandbox::new();
    sandbox.write("game.ogn", "1. A a *");
    let study = "kboo study game game.ogn --player champion,nodes=5 --out page.html";
    (0..2).for_each(|_| drop(sandbox.run(study).ok()));
    assert!(!sandbox.path("page.kept-1.html").exists());
    let edited = sandbox.text("page.html") + "<p>My notes</p>";
    sandbox.write("page.html", &edited);
    sandbox.run(study).ok();
    assert_eq!(sandbox.text("page.kept-1.html"), edited);
}
