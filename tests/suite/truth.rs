//! Players held against exact play: suites, and the best reply.

use kboo::arena::Suite;
use kboo::{Game, Rules};
use serde_json::Value;

use crate::support::{Sandbox, assert_has, saved_forms};

#[test]
fn a_suite_agrees_with_the_solver_and_ranks_players() {
    let sandbox = Sandbox::new();
    sandbox.write("rules.toml", "game = { houses = 4, seeds = 3 }");
    sandbox.run("kboo tables build --game rules.toml --seeds 12 --out tables").ok();
    let build = "kboo suite build --tables tables --count 60 --player rollouts,nodes=30";
    assert_eq!(sandbox.run(&format!("{build} --out suite --threads 1 --json")).json()["positions"], 60);
    sandbox.run(&format!("{build} --out again --threads 3")).says(&["60 positions of 7 to 12 seeds"]);
    assert_eq!(sandbox.text("suite"), sandbox.text("again"));
    sandbox.run(&format!("{build} --out rules.toml")).refuses(&["rules.toml", "left as it is"]);

    let rules = Rules::from_toml("houses = 4 \n seeds = 3").unwrap();
    for line in sandbox.text("suite").lines().take(10) {
        let line: Value = serde_json::from_str(line).unwrap();
        let game =
            Game::from_position(&rules, rules.parse_position(line["position"].as_str().unwrap()).unwrap());
        let keeps = |letter: &char| {
            let solve = format!(
                "kboo solve --game rules.toml --position {} --moves {letter} --json",
                game.position_text()
            );
            let mut next = game.clone();
            next.play_moves(&letter.to_string()).unwrap();
            let margin = sandbox.run(&solve).json()["margin"].as_i64().unwrap();
            (if next.mover() == game.mover() { margin } else { -margin }).signum()
                == line["margin"].as_i64().unwrap().signum()
        };
        assert_eq!(line["best"], game.legal_letters().chars().filter(keeps).collect::<String>());
        assert_ne!(line["best"], game.legal_letters());
    }

    let score =
        |player: &str| sandbox.run(&format!("kboo suite score suite --player {player} --json")).json();
    let (exact, random) = (score("alphabeta,tables=tables"), score("random"));
    assert!(
        exact["errors"] == 0 && exact["positions"] == 60 && exact["error_rate_high"].as_f64() > Some(0.03)
    );
    let [low, chance, high] =
        ["error_rate_low", "chance_rate", "error_rate_high"].map(|key| random[key].as_f64().unwrap());
    assert!(low < chance && chance < high, "{random}");
    let groups = random["by_seeds"].as_array().unwrap();
    assert_eq!(groups.iter().map(|group| group["errors"].as_u64().unwrap()).sum::<u64>(), random["errors"]);
    sandbox.run("kboo suite score suite --game oware").refuses(&["suite, line 1", "oware"]);
}

#[test]
fn the_shipped_suite_needs_no_tables() {
    let sandbox = Sandbox::new();
    let score = |player: &str| sandbox.run(&format!("kboo suite score kboo --player {player} --json")).json();
    let (policy, search) = (score("champion,nodes=0"), score("champion,nodes=200"));
    let seeds: Vec<u64> =
        policy["by_seeds"].as_array().unwrap().iter().map(|group| group["seeds"].as_u64().unwrap()).collect();
    assert!(policy["positions"] == 3000 && seeds == (13..=24).collect::<Vec<_>>(), "{policy}");
    assert!(search["error_rate_high"].as_f64() < policy["error_rate_low"].as_f64());
    assert!(policy["error_rate_high"].as_f64() < policy["chance_rate"].as_f64());

    let suite = Suite::shipped(&Rules::default()).unwrap();
    let player = kboo::player("champion,nodes=0", suite.rules()).unwrap();
    assert_eq!(policy["errors"], suite.score(&player, 1).unwrap().total.errors);
    sandbox.run("kboo suite score oware").refuses(&["no suite ships for oware"]);
}

#[test]
fn a_suite_is_read_as_people_save_it_and_a_bad_line_is_named() {
    let (sandbox, start) = (Sandbox::new(), "4-4-4-4-4-4-4-4-4-4-4-4-0-0-S");
    let good = format!(
        "{{\"position\": \"{start}\", \"best\": \"ABCDEF\", \"margin\": 2.0}}\n\n{{\"Position\": \"{start}\", \"best\": [\"A\", \"B\"]}}\n"
    );
    for bytes in saved_forms(&good) {
        sandbox.write("suite.jsonl", bytes);
        assert_eq!(sandbox.run("kboo suite score suite.jsonl --player greedy --json").json()["positions"], 2);
    }
    for (line, cause) in [
        ("{\"position\": ".to_owned(), "not JSON"),
        ("[1, 2]".to_owned(), "not an object"),
        (format!("{{\"position\": \"{start}\"}}"), "`best`"),
        (format!("{{\"position\": \"{start}\", \"best\": 3}}"), "letters"),
        (format!("{{\"position\": \"{start}\", \"best\": \"\"}}"), "no move"),
        (format!("{{\"position\": \"{start}\", \"best\": \"Az\"}}"), "`z`"),
        (format!("{{\"position\": \"{start}\", \"best\": \"A\", \"format\": 2}}"), "format 2"),
        ("{\"position\": \"4-4-S\", \"best\": \"A\"}".to_owned(), "4-4-S"),
    ] {
        sandbox.write("suite.jsonl", format!("{good}{line}"));
        sandbox.run("kboo suite score suite.jsonl --player greedy").refuses(&["suite.jsonl, line 4", cause]);
    }
    let highest = [1, 500].map(|times| {
        sandbox.write("suite.jsonl", good.repeat(times));
        sandbox.run("kboo suite score suite.jsonl --player champion,nodes=0 --json").json()["error_rate_high"]
            .clone()
    });
    assert_eq!(highest[0], highest[1], "a repeated position is no evidence");
    sandbox.write("suite.jsonl", "\n");
    sandbox.run("kboo suite score suite.jsonl").refuses(&["suite.jsonl holds no position"]);
}

#[test]
fn the_truth_curve_also_measures_positions_beyond_the_tables() {
    let sandbox = Sandbox::new();
    for (run, game) in [("kboo", ""), ("small", "game = { preset = 'kalah', houses = 4, seeds = 3 }")] {
        sandbox.write(
            "c.toml",
            format!("{game}\nrun = {{ iterations = 40, table_boards = 20000 }}\nrating.share = 0"),
        );
        sandbox.run(&format!("trainer --config c.toml --set run.dir={run}")).ok();
        let lines = sandbox.metrics(run);
        let rise = |key: &str| lines[39][key].as_f64().unwrap() - lines[0][key].as_f64().unwrap();
        assert!(
            rise("truth_beyond_policy") > 0.05 && rise("truth_beyond_value_error") < -0.05,
            "{}",
            lines[39]
        );
        assert_ne!(lines[39]["truth_beyond_policy"], lines[39]["truth_policy"]);
    }
}

#[test]
fn the_best_reply_gets_at_least_what_exact_play_does() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "c.toml",
        "game = { houses = 3, seeds = 2 }\nnetwork.hidden = [16]\nrun = { iterations = 3, dir = 'net' }",
    );
    sandbox.run("trainer --config c.toml").ok();
    let exact = sandbox.run("kboo solve --game c.toml --json").json()["margin"].as_i64().unwrap();
    let found = sandbox.run("kboo exploit net,nodes=0 --json").json();
    let [south, north] = ["south", "north"].map(|seat| found[seat].as_i64().unwrap());
    assert!(found["proven"] == true && south >= exact && north >= -exact && south + north > 0, "{found}");
    let line = found["north_line"].as_str().unwrap();
    let score = &sandbox.run(&format!("kboo replay --game c.toml --moves {line} --json")).json()["score"];
    assert_eq!(score[1].as_i64().unwrap() - score[0].as_i64().unwrap(), north);

    sandbox.run("kboo tables build --game c.toml --seeds 12 --out tables").ok();
    let perfect = sandbox.run("kboo exploit net,nodes=1,tables=tables --json").json();
    assert!(
        perfect["south"] == exact && perfect["north"] == -exact && perfect["proven"] == true,
        "{perfect}"
    );
}

#[test]
fn a_large_game_gets_bounds_and_a_random_player_is_refused() {
    let sandbox = Sandbox::new();
    let found = sandbox.run("kboo exploit champion,nodes=50 --ms 300 --json").json();
    assert!(found["proven"] == false && found["south"].as_i64() < found["south_at_most"].as_i64(), "{found}");
    assert_has(&sandbox.run("kboo exploit champion,nodes=50 --ms 100").ok().out, &["not finished"]);
    for (player, cause) in [("greedy", "at random"), ("level=3", "at random"), ("champion,ms=5", "clock")] {
        sandbox.run(&format!("kboo exploit {player}")).refuses(&[player, cause]);
    }
}
