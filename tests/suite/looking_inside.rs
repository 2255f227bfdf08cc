//! What a user can see of a run, a network and a file.

use std::ops::ControlFlow;

use kboo::rules::Record;
use kboo::{Config, Rules, Trainer};

use crate::support::{Sandbox, assert_has};

const TINY: &str =
    "game = { houses = 3, seeds = 3 }\nnetwork.hidden = [8]\nselfplay.games = 2\nrating.share = 0
run = { iterations = 70, table_boards = 0, dir = 'run' }";

#[test]
fn a_run_keeps_a_few_games_from_early_to_late_whatever_its_stops() {
    let sandbox = Sandbox::new();
    sandbox.write("c.toml", TINY);
    sandbox.run("trainer --config c.toml").ok();
    let games = Record::parse_all(&sandbox.text("run/games.ogn"), &Rules::default()).unwrap();
    let iterations: Vec<&str> =
        games.iter().map(|game| &game.tag("Event").unwrap()["Iteration ".len()..]).collect();
    assert_eq!(iterations.join(" "), "1 2 3 4 5 6 7 8 10 12 14 16 20 24 28 32 40 48 56 64 70");
    assert!(games.iter().all(|game| game.game().is_over()));
    sandbox.run("kboo replay run/games.ogn").ok();

    let mut config = Config::from_toml(TINY).unwrap();
    config.run.dir = sandbox.path("parts");
    for stop in [3, 20, 0] {
        let go_on = |iteration: kboo::train::Iteration| {
            if iteration.metrics().iteration == stop {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        };
        Trainer::new(config.clone()).unwrap().train_with(go_on).unwrap();
    }
    assert_eq!(sandbox.text("parts/games.ogn"), sandbox.text("run/games.ogn"));
}

#[test]
fn a_suite_lists_the_mistakes() {
    let sandbox = Sandbox::new();
    let score = sandbox.run("kboo suite score kboo --player champion,nodes=0 --json").json();
    let mistakes = score["mistakes"].as_array().unwrap();
    assert_eq!(score["errors"], mistakes.len());
    let [position, played, best] =
        ["position", "played", "best"].map(|key| mistakes[0][key].as_str().unwrap());
    let seen =
        sandbox.run(&format!("kboo analyze --player champion,nodes=0 --position {position} --json")).json();
    assert!(seen["choice"] == played && !best.is_empty() && !best.contains(played), "{}", mistakes[0]);
    sandbox.run("kboo suite score kboo --player champion,nodes=0 --mistakes 2").says(&["2 of its", position]);
}

#[test]
fn analyze_sets_players_side_by_side() {
    let sandbox = Sandbox::new();
    sandbox.write("game.ogn", "1. C f 2. A b *");
    for start in ["--moves Cf", "game.ogn"] {
        let analyze = |players: &str| sandbox.run(&format!("kboo analyze {start} --solver-ms 0 {players}"));
        let both = analyze("--player champion,nodes=50 --player greedy --json").json();
        assert_eq!(both["players"][0], analyze("--player champion,nodes=50 --json").json());
        assert_eq!(both["players"][1], analyze("--player greedy --json").json());
        let shown = analyze("--player champion,nodes=50 --player greedy").ok().out;
        assert!(
            shown.lines().any(|line| line.contains("champion,nodes=50") && line.contains("greedy")),
            "{shown}"
        );
        assert_eq!(shown.matches("% *").count(), 2);
    }
}

#[test]
fn info_tells_every_kind_of_file_by_its_contents() {
    let sandbox = Sandbox::new();
    sandbox.write("c.toml", TINY);
    sandbox.run("trainer --config c.toml --set run.iterations=2 --set rating.share=0.1 --seed 4").ok();
    sandbox.run("kboo tables build --game c.toml --seeds 12 --out t").ok();
    sandbox.run("kboo suite build --tables t --count 3 --player greedy --out s").ok();
    sandbox.run("kboo solve --game c.toml --result --proof p").ok();
    sandbox.copy_in("tests/stored/sweep-1", "sweep");
    let info = |path: &str| sandbox.run(&format!("kboo info {path} --json"));
    let kinds = [
        ("run", "run"),
        ("run,iteration=0", "checkpoint"),
        ("run/games.ogn", "game records"),
        ("c.toml", "config"),
        ("t", "endgame tables"),
        ("s", "suite"),
        ("p", "proof"),
    ];
    for (path, kind) in kinds {
        let found = info(path).json();
        assert!(found["kind"] == kind && found["rules"] == "kboo { houses = 3, seeds = 3 }", "{found}");
        assert!(found["parent"].is_null() && found.get("elo").is_some());
    }
    let run = info("run").json();
    assert!(
        run["seed"] == 4
            && run["iteration"] == 2
            && run["elo"].is_number()
            && run["architecture"]["hidden"][0] == 8,
        "{run}"
    );
    assert_has(info("sweep").json()["verdict"].as_str().unwrap(), &["leads"]);

    sandbox.copy_in("tests/stored/run-1/latest.safetensors", "old.safetensors");
    assert!(info("old.safetensors").json()["seed"].is_null());
    assert_eq!(info("champion --game oware").json()["rules"], "oware");
    sandbox.write("cut.safetensors", &sandbox.read("old.safetensors")[..900]);
    sandbox.write("notes.txt", "Some notes of mine.");
    for path in ["cut.safetensors", "notes.txt", "nowhere"] {
        info(path).refuses(&[path]);
    }
    sandbox.run("kboo games --game cut.safetensors").refuses(&["cut.safetensors"]);
}

#[test]
fn a_file_of_the_users_is_not_taken_for_the_sample() {
    let sandbox = Sandbox::new();
    sandbox.write("empty.toml", "");
    sandbox.run("kboo match random random --games 30 --save games.ogn").ok();
    let games = sandbox.text("games.ogn");
    let settings =
        "--set run.dir=. --set replay.records=games.ogn --set run.iterations=5 --set run.table_boards=0";
    sandbox.run(&format!("trainer --config empty.toml {settings}")).ok();
    assert_eq!(sandbox.text("games.ogn"), games);
}
