//! A network under other rules than its own.

use crate::support::{Sandbox, assert_has};

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy_in("checkpoints/kboo.safetensors", "kboo.safetensors");
    sandbox
}

#[test]
fn it_beats_a_search_with_other_seeds_and_limits_but_only_if_asked() {
    let sandbox = sandbox();
    for table in
        ["seeds = 3", "seeds = 5", "seeds = 8", "move_limit = 150", "preset = 'oware', grand_slam = true"]
    {
        sandbox.write("game.toml", format!("game = {{ {table} }}"));
        let play = |player: &str| {
            sandbox.run(&format!(
                "kboo match {player},nodes=16 alphabeta,depth=4 --game game.toml --seed 1 --json"
            ))
        };
        play("kboo.safetensors").refuses(&["trained for kboo", "transfer=true"]);
        for player in ["kboo.safetensors,transfer=true", "champion,transfer=true"] {
            let result = play(player).json();
            assert!(
                result["score_low"].as_f64() > Some(0.5)
                    && result["players"][0] == format!("{player},nodes=16"),
                "{table}: {result}"
            );
        }
    }
}

#[test]
fn levels_are_fitted_too_and_a_suite_keeps_its_rules() {
    let sandbox = sandbox();
    sandbox.write("game.toml", "game.seeds = 5");
    let play = |player: &str| {
        sandbox.run(&format!("kboo match {player} random --game game.toml --games 2 --json")).ok()
    };
    assert_eq!(play("level=3,transfer=true").json()["players"][0], "level=3,transfer=true");
    assert_has(&play("champion,nodes=2").err, &["plays as `rollouts,nodes=2`", "`transfer=true`"]);
    sandbox.copy_in("checkpoints/oware.safetensors", "oware.safetensors");
    sandbox.run("kboo suite score kboo --player oware.safetensors,transfer=true,nodes=0").ok();
    sandbox.write("won.txt", "1-1-1-1-1-1-1-1-1-1-1-1-40-8-S");
    sandbox
        .run("kboo match greedy random --game game.toml --openings won.txt --balanced")
        .refuses(&["none even"]);
}

#[test]
fn one_that_cannot_be_fitted_is_refused_with_what_differs() {
    let sandbox = sandbox();
    sandbox.write("five.toml", "game.houses = 5");
    let differs = ["10 holes where the network knows 12", "5 actions"];
    sandbox.run("kboo match kboo.safetensors,transfer=true random --game five.toml").refuses(&differs);
    sandbox
        .run("trainer --config five.toml --set run.init_from=champion --set run.dir=run")
        .refuses(&differs);
    assert!(!sandbox.path("run").exists());
}

#[test]
fn a_fine_tuned_run_tells_its_gain_and_its_parent() {
    let sandbox = sandbox();
    sandbox.write("c.toml", "game.houses = 4\nrun = { iterations = 2, table_boards = 0 }\nnetwork.hidden = [32]\nrating.share = 0.3");
    assert!(!sandbox.run("trainer --config c.toml --set run.dir=private/first").ok().out.contains("gain"));
    let tune = "--set game.seeds=3 --set run.init_from=private/first/latest.safetensors --set run.iterations=40 --seed 9";
    sandbox.run(&format!("trainer --config c.toml {tune} --set run.dir=tuned")).says(&["Its gain:   Elo +"]);
    let last = sandbox.metrics("tuned").pop().unwrap();
    let lead = sandbox
        .run("kboo match tuned,nodes=16 tuned,iteration=0,nodes=16 --games 1000 --seed 1 --json")
        .json();
    assert!(last["parent_elo_low"].as_f64() > Some(50.0), "{last}");
    assert!(
        last["parent_elo_low"].as_f64() < lead["elo_high"].as_f64()
            && lead["elo_low"].as_f64() < last["parent_elo_high"].as_f64()
    );

    std::fs::rename(sandbox.path("tuned/latest.safetensors"), sandbox.path("alone")).unwrap();
    let info = sandbox.run("kboo info alone --json").json();
    assert!(
        info["parent"] == "first/latest.safetensors" && info["seed"] == 9 && info["iteration"] == 40,
        "{info}"
    );
    assert_eq!(info["elo"], last["elo"].as_f64().unwrap().round());
    sandbox.run("kboo games --game alone").says(&["houses = 4"]);
}
