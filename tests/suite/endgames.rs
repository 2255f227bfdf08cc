//! Endgame tables and the solver, as their users meet them.

use serde_json::json;

use crate::support::{Sandbox, assert_has};

const BUILD: &str = "kboo tables build --out kboo.tables --seeds";
const ENDGAME: &str = "2-1-0-2-1-0-0-1-0-1-0-1-20-19-S";

#[test]
fn with_one_seed_a_hole_south_loses_by_four() {
    let sandbox = Sandbox::new();
    let solve = "kboo solve --position 1-1-1-1-1-1-1-1-1-1-1-1-0-0-S";
    sandbox.run(solve).says(&["Proven: South loses by 4. Best: CF"]);
    sandbox.run(&format!("{BUILD} 12")).says(&["2704156 boards"]);
    let solution = sandbox.run(&format!("{solve} --tables kboo.tables --json")).json();
    assert_eq!(
        json!([solution["margin"], solution["best"], solution["proven"], solution["nodes"]]),
        json!([-4, "CF", true, 0])
    );
}

#[test]
fn the_solver_finds_the_published_values_of_kalah() {
    let sandbox = Sandbox::new();
    for (houses, margins) in [(4, &[2, 6, 8, 2, 2, 0][..]), (5, &[0, 0, 8, 12]), (6, &[2, 10, 2])] {
        for (margin, seeds) in margins.iter().zip(1..) {
            sandbox.write(
                "k.toml",
                format!("[game]\npreset = 'kalah'\nlast_seed = 'always'\nhouses = {houses}\nseeds = {seeds}"),
            );
            let solution = sandbox.run("kboo solve --game k.toml --json").json();
            assert_eq!(
                json!([solution["margin"], solution["proven"]]),
                json!([margin, true]),
                "({houses}, {seeds})"
            );
        }
    }
}

#[test]
fn at_its_time_limit_the_solver_gives_bounds_and_calls_them_unproven() {
    let sandbox = Sandbox::new();
    let solution = sandbox.run("kboo solve --game kalah --ms 50 --json").json();
    let number = |key: &str| solution[key].as_i64().unwrap();
    assert!((number("low")..=number("high")).contains(&8), "Kalah is +8: {solution}");
    assert!(solution["proven"] == false && (number("low")..=number("high")).contains(&number("margin")));
    sandbox.run("kboo solve --game oware --ms 20").says(&["Unproven"]);
}

#[test]
fn a_build_goes_on_from_its_last_seed_count_to_the_same_bytes() {
    let sandbox = Sandbox::new();
    sandbox.run("kboo tables build --seeds 8 --out whole --threads 1").ok();
    sandbox.run(&format!("{BUILD} 5")).ok();
    // What a kill leaves: part of a level that the header does not count.
    sandbox.write("kboo.tables", [sandbox.read("kboo.tables"), vec![7; 999]].concat());
    sandbox.run("kboo solve --tables kboo.tables --position 1-0-0-0-0-1-1-0-0-0-0-0-0-0-S").says(&["Proven"]);
    assert_has(&sandbox.run(&format!("{BUILD} 8 --threads 3")).ok().err, &["up to 5 seeds"]);
    sandbox.run(&format!("{BUILD} 3")).says(&["up to 8 seeds"]);
    assert!(sandbox.read("kboo.tables") == sandbox.read("whole"));
}

#[test]
fn damaged_and_foreign_tables_are_refused_and_left_alone() {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("{BUILD} 5")).ok();
    sandbox.write("empty.toml", "");
    let whole = sandbox.read("kboo.tables");
    for command in [
        "solve --tables kboo.tables",
        "match rollouts,tables=kboo.tables random",
        "tables build --seeds 6 --out kboo.tables",
    ] {
        sandbox.run(&format!("kboo {command} --game kalah")).refuses(&[
            "kboo.tables",
            "built for kboo",
            "kalah",
        ]);
    }
    let train = "trainer --config empty.toml --set run.tables=kboo.tables";
    sandbox.run(&format!("{train} --set game.preset=kalah")).refuses(&["built for kboo", "kalah"]);
    let flipped = |at: usize| [&whole[..at], &[whole[at] ^ 2], &whole[at + 1..]].concat();
    for (bytes, cause) in [
        (whole[..whole.len() - 1].to_vec(), "truncated"),
        (whole[..100].to_vec(), "truncated"),
        (flipped(whole.len() - 50), "checksum"),
        (flipped(16), "checksum"),
        (flipped(60), "checksum"),
        (flipped(12), "format 3"),
        (b"notes".to_vec(), "not a file that"),
    ] {
        sandbox.write("kboo.tables", &bytes);
        for command in ["kboo solve --tables kboo.tables", &format!("{BUILD} 6"), train] {
            sandbox.run(command).refuses(&["kboo.tables", cause]);
        }
        assert!(sandbox.read("kboo.tables") == bytes && !sandbox.path("checkpoints").exists());
    }
}

#[test]
fn tables_that_cannot_be_built_are_refused_with_the_reason() {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("{BUILD} 48")).refuses(&["48 seeds", "2.8 TB of disk"]);
    for (game, reason) in [("sora", "`move_limit`"), ("gabata-houses", "`rounds`")] {
        sandbox.run(&format!("{BUILD} 6 --game {game}")).refuses(&[game, "no exact tables", reason]);
    }
    assert!(!sandbox.path("kboo.tables").exists());
}

#[test]
fn a_player_with_tables_gets_the_exact_margin_and_sees_it_coming() {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("{BUILD} 9")).ok();
    sandbox.write("openings", ENDGAME);
    let margin =
        sandbox.run(&format!("kboo solve --position {ENDGAME} --json")).json()["margin"].as_i64().unwrap();
    let players = "rollouts,nodes=1,tables=kboo.tables alphabeta,depth=1,tables=kboo.tables";
    sandbox.run(&format!("kboo match {players} --openings openings --games 2 --save games.ogn")).ok();
    for game in sandbox.run("kboo replay games.ogn --json").json()["games"].as_array().unwrap() {
        assert_eq!(game["score"][0].as_i64().unwrap() - game["score"][1].as_i64().unwrap(), margin);
    }
    let before_a_catch = "1-0-1-0-0-1-1-2-2-1-1-1-20-17-S";
    let analysis = sandbox
        .run(&format!(
            "kboo analyze --player rollouts,nodes=9,tables=kboo.tables --position {before_a_catch} --json"
        ))
        .json();
    let proven = analysis["moves"].as_array().unwrap().iter().filter(|found| found["proven"] == true);
    assert_eq!(proven.map(|found| &found["move"]).collect::<Vec<_>>(), ["F"]);
}

#[test]
fn a_run_comes_closer_to_the_truth_of_its_tables() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "small.toml",
        "game = { houses = 3, seeds = 2 }\nrun.iterations = 150\nnetwork.hidden = [64, 32]\nrating.share = 0",
    );
    sandbox.run("trainer --config small.toml").ok();
    let lines = sandbox.metrics("checkpoints/small");
    let [policy, error] =
        ["truth_policy", "truth_value_error"].map(|key| [0, 149].map(|at| lines[at][key].as_f64().unwrap()));
    assert!(policy[1] > policy[0] + 0.1 && error[1] < 0.7 * error[0], "{policy:?}, {error:?}");

    sandbox.run("kboo tables build --game small.toml --seeds 6 --out small.tables").ok();
    sandbox.run("trainer --config small.toml --set run.dir=given --set run.tables=small.tables --set run.table_boards=0").ok();
    assert!(sandbox.read("given/latest.safetensors") == sandbox.read("checkpoints/small/latest.safetensors"));
    sandbox
        .run("trainer --config small.toml --set run.dir=none --set run.table_boards=0 --set run.iterations=1")
        .ok();
    assert!(sandbox.metrics("none")[0]["truth_policy"].is_null());
}

#[test]
fn following_the_moves_that_make_progress_wins_what_is_due() {
    let rules = kboo::Rules::default();
    let (mut solver, limit) = (kboo::solve::Solver::new(&rules, None), kboo::Limit::default());
    let mut game =
        kboo::Game::from_position(&rules, rules.parse_position("3-1-1-1-0-1-0-0-1-0-0-0-20-20-S").unwrap());
    let (mover, due) = (game.mover(), solver.solve(&game, &limit, |_| {}).unwrap().margin);
    let mut marks_time = None;
    while !game.is_over() {
        let fresh = kboo::Game::from_position(&rules, *game.position());
        let solution = solver.solve(&fresh, &limit, |_| {}).unwrap();
        let progress = solver.progress(&fresh, &solution, &limit).unwrap();
        assert!(progress.iter().all(|hole| solution.best.contains(hole)));
        marks_time = marks_time.or((progress != solution.best).then(|| fresh.position_text()));
        game.play(*progress.last().unwrap()).unwrap();
    }
    assert_eq!(game.score().unwrap().margin(mover), due);
    let line = format!("kboo solve --position {}", marks_time.unwrap());
    let solution = Sandbox::new().run(&format!("{line} --json")).json();
    assert!(solution["progress"].as_str().unwrap().len() < solution["best"].as_str().unwrap().len());
}

#[test]
fn the_solver_keeps_to_a_limit_of_nodes() {
    let rules = kboo::Rules::preset("oware").unwrap();
    let limit = kboo::Limit::default().nodes(5000);
    let solution =
        kboo::solve::Solver::new(&rules, None).solve(&kboo::Game::new(&rules), &limit, |_| {}).unwrap();
    assert!(!solution.proven && (5000..10_000).contains(&solution.nodes), "{solution:?}");
}
