//! What earlier versions stored still opens whole. A file under `stored/` never changes: a new
//! version of a format adds its own.

use serde_json::Value;

use crate::support::Sandbox;

#[test]
fn a_checkpoint_of_format_1_gives_the_values_it_gave() {
    let sandbox = Sandbox::new();
    sandbox.copy_in("tests/stored/run-1/latest.safetensors", "net.safetensors");
    assert_gives(&sandbox, "net.safetensors", 0.7875, -0.2488);
}

#[test]
fn a_run_folder_with_a_state_of_format_1_carries_on() {
    carries_on("tests/stored/run-1", 0.6741, 0.2133);
}

#[test]
fn a_run_folder_with_a_state_of_format_2_carries_on() {
    carries_on("tests/stored/run-2", 0.5704, 0.0739);
}

#[test]
fn a_run_folder_with_a_state_of_format_3_carries_on_with_its_ladder() {
    let after = carries_on("tests/stored/run-3", 0.3490, -0.0620);
    assert!(
        after[3]["elo_scale"] == "ladder-7b51dc0a" && after[3]["elo"].as_f64() > Some(250.0),
        "{}",
        after[3]
    );
}

#[test]
fn a_checkpoint_of_format_2_gives_the_values_it_gave() {
    let sandbox = Sandbox::new();
    sandbox.copy_in("tests/stored/run-4/latest.safetensors", "net.safetensors");
    assert_gives(&sandbox, "net.safetensors", 0.4715, -0.0708);
}

/// In the position that is checked, North threatens a catch.
#[test]
fn a_checkpoint_for_the_rich_observation_gives_the_values_it_gave() {
    let sandbox = Sandbox::new();
    sandbox.copy_in("tests/stored/checkpoint-2-rich.safetensors", "net.safetensors");
    assert_gives(&sandbox, "net.safetensors", 0.4634, 0.3844);
}

/// It reads the pairs observation, squares its first layer, and has the head `lead`.
#[test]
fn a_checkpoint_of_format_3_gives_the_values_it_gave() {
    let sandbox = Sandbox::new();
    sandbox.copy_in("tests/stored/checkpoint-3.safetensors", "net.safetensors");
    assert_gives(&sandbox, "net.safetensors", 0.3338, 0.0027);
}

/// Its games are of format 2. They have their own start, and some came from a file of records that is gone.
#[test]
fn a_run_folder_with_a_state_of_format_4_carries_on_with_its_league() {
    let after = carries_on("tests/stored/run-4", 0.4735, 0.0417);
    assert!(after[0]["from_records"] == true && after[3]["opponent_score"].is_number(), "{}", after[3]);
}

/// It began from another run, and was given `selfplay.lambda` by `--set`.
#[test]
fn a_run_folder_with_a_state_of_format_5_carries_on_with_its_warm_up() {
    carries_on("tests/stored/run-5", 0.3610, 0.1532);
    let run = crate::support::in_checkout("tests/stored/run-5");
    assert_eq!(kboo::net::Checkpoint::load(run).unwrap().inherited, 2);
}

/// Checks a network's best prior and its value in one position.
fn assert_gives(sandbox: &Sandbox, network: &str, prior: f64, value: f64) {
    let analysis = sandbox.run(&format!("kboo analyze --player {network},nodes=0 --moves Cb --json")).json();
    let best = |key: &str| analysis["moves"][0][key].as_f64().unwrap();
    assert!((best("prior") - prior).abs() < 1e-3 && (best("value") - value).abs() < 1e-3, "{analysis}");
}

/// Gives the metrics after one more iteration. The `prior` and `value` of its network depend on the optimisers'
/// stored states. They are those that the release which wrote the run went on to.
fn carries_on(stored: &str, prior: f64, value: f64) -> Vec<Value> {
    let sandbox = Sandbox::new();
    sandbox.copy_in(stored, "run");
    let before = sandbox.metrics("run");
    let ran = sandbox
        .run("trainer --config run/config.toml --set run.iterations=4 --set selfplay.gumbel=false --set selfplay.noise=0")
        .ok();
    assert!(ran.err.contains("after iteration 3,") && !ran.err.contains("Falling back"), "{}", ran.err);
    let after = sandbox.metrics("run");
    assert_eq!((&after[..3], after.len()), (&before[..], 4));
    assert_eq!(after[3]["replay_positions"], after[3]["positions"], "every stored game is learned from");
    sandbox.run("kboo match run,iteration=2,nodes=5 run,nodes=5 --games 2").says(&["kalah { houses = "]);
    assert_gives(&sandbox, "run", prior, value);
    after
}

#[test]
fn tables_of_format_1_are_read_and_built_on() {
    let sandbox = Sandbox::new();
    sandbox.copy_in("tests/stored/tables-1", "old");
    let solve = "kboo solve --position 1-0-1-2-0-1-3-4-S --json";
    sandbox.write("rules.toml", "game = { houses = 3, seeds = 2 }");
    let (read, built) = (
        sandbox.run(&format!("{solve} --tables old")).json(),
        sandbox.run(&format!("{solve} --game rules.toml")).json(),
    );
    assert_eq!(
        [&read["margin"], &read["best"], &read["nodes"]],
        [&built["margin"], &built["best"], &0.into()]
    );
    sandbox.run("kboo tables build --game rules.toml --seeds 7 --out old").ok();
    sandbox.run("kboo tables build --game rules.toml --seeds 7 --out new").ok();
    assert!(sandbox.read("old") == sandbox.read("new"));
}

#[test]
fn records_of_format_1_replay() {
    let sandbox = Sandbox::new();
    sandbox.copy_in("tests/stored/records-1.ogn", "games.ogn");
    let games = &sandbox.run("kboo replay games.ogn --json").json()["games"];
    assert_eq!(
        [&games[0]["score"], &games[1]["position"]],
        [&serde_json::json!([8, 4]), &"4-4-4-4-0-4-5-0-0-0-4-4-12-3-N".into()]
    );
}

#[test]
fn a_studys_cache_of_format_1_is_used() {
    let sandbox = Sandbox::new();
    sandbox.copy_in("tests/stored/studies-1", "cache");
    let effort = "--ms 0 --seconds 1 --games 20 --cache cache";
    let ran = sandbox.run(&format!("kboo study rules --vary houses=3 --vary seeds=1,9 {effort} --json"));
    assert_eq!(ran.err, "", "nothing is solved or trained");
    let tables = &ran.json()["tables"];
    assert!(tables[0]["margin"] == -2 && tables[1]["score"] == 0.55, "{tables}");
}

#[test]
fn a_suite_of_format_1_is_scored() {
    let sandbox = Sandbox::new();
    sandbox.copy_in("tests/stored/suite-1.jsonl", "suite.jsonl");
    let score = sandbox.run("kboo suite score suite.jsonl --player alphabeta,depth=1 --json").json();
    assert!(score["positions"] == 5 && score["errors"] == 1, "{score}");
}

/// kboo never reads a sweep's result, but users' scripts do.
#[test]
fn a_sweeps_result_has_every_key_and_column_of_format_1() {
    fn assert_has_keys(new: &Value, old: &Value) {
        match old {
            Value::Object(entries) => entries.iter().for_each(|(key, old)| {
                assert_has_keys(new.get(key).unwrap_or_else(|| panic!("no `{key}`")), old)
            }),
            Value::Array(items) => items.iter().take(1).for_each(|old| assert_has_keys(&new[0], old)),
            _ => assert_eq!(std::mem::discriminant(new), std::mem::discriminant(old), "{new} for {old}"),
        }
    }
    let sandbox = Sandbox::new();
    sandbox.copy_in("tests/stored/sweep-1", "old");
    sandbox.write(
        "c.toml",
        "game = { houses = 4, seeds = 3 }\nrun = { iterations = 1, dir = 'new', table_boards = 0 }",
    );
    sandbox
        .run("trainer --config c.toml --sweep network.hidden=[4],[8] --seeds 2 --games 20 --think nodes=4")
        .ok();
    let [new, old] = ["new", "old"]
        .map(|folder| serde_json::from_str(&sandbox.text(&format!("{folder}/sweep.json"))).unwrap());
    assert_has_keys(&new, &old);
    assert!(sandbox.text("new/sweep.csv").starts_with(sandbox.text("old/sweep.csv").lines().next().unwrap()));
}

#[test]
fn tables_of_format_2_are_read_and_built_on() {
    let sandbox = Sandbox::new();
    sandbox.copy_in("tests/stored/tables-2", "old");
    let solved = sandbox.run("kboo solve --result --tables old --position 1-0-1-0-1-1-3-5-S --json").json();
    sandbox.write("rules.toml", "game = { preset = 'oware', houses = 3, seeds = 2 }");
    let searched = sandbox.run("kboo solve --game rules.toml --position 1-0-1-0-1-1-3-5-S --json").json();
    assert_eq!(
        solved["result"],
        kboo::solve::GameResult::of_margin(searched["margin"].as_i64().unwrap() as i32).to_string()
    );
    sandbox.run("kboo tables build --game rules.toml --seeds 7 --out old").ok();
    sandbox.run("kboo tables build --game rules.toml --seeds 7 --out new").ok();
    assert!(sandbox.read("old") == sandbox.read("new"));
}

#[test]
fn a_proof_of_format_1_is_valid() {
    let sandbox = Sandbox::new();
    sandbox.copy_in("tests/stored/proof-1", "old");
    sandbox.run("kboo verify old").says(&["Valid: best play draws", "tables"]);
}

/// Its entries are found by `Position::key`, so this also notices if that changes.
#[test]
fn a_solvers_state_of_format_1_still_holds_its_answer() {
    let sandbox = Sandbox::new();
    sandbox.copy_in("tests/stored/solve-state-1", "old");
    let solved = sandbox.run("kboo solve --game gabata --moves Ia --result --state old --json").json();
    assert!(solved["result"] == "win" && solved["nodes"] == 0, "{solved}");
}
