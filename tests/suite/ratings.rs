//! Ratings can be believed: the curve, `rate`, and the statistics of matches.

use serde_json::{Value, json};

use crate::support::{Sandbox, assert_has};

const OWN_RULES: &str = "game = { houses = 4, seeds = 3 }\nnetwork.hidden = [64, 16]\nrun.table_boards = 0";

fn number(value: &Value, key: &str) -> f64 {
    value[key].as_f64().unwrap_or_else(|| panic!("no `{key}` in {value}"))
}

fn last_line(sandbox: &Sandbox, run: &str) -> Value {
    sandbox.metrics(run).pop().unwrap()
}

/// Asserts that two ratings differ by no more than their intervals allow.
fn assert_agree(one: &Value, other: &Value) {
    let error = |rating: &Value| (number(rating, "elo_high") - number(rating, "elo_low")) / 2.0;
    let gap = number(one, "elo") - number(other, "elo");
    assert!(gap.abs() < 1.3 * error(one).hypot(error(other)), "{one}\n{other}");
}

#[test]
fn the_curve_is_on_the_games_scale_and_agrees_with_rate() {
    let sandbox = Sandbox::new();
    sandbox.write("c.toml", "run.table_boards = 0\nrating.share = 0.3");
    let ran = sandbox.run("trainer --config c.toml --set run.iterations=20 --set run.dir=short");
    assert_has(&ran.says(&["(95% interval", "on the scale kboo-1"]).err, &[" ± "]);
    sandbox.run("trainer --config c.toml --set run.iterations=50 --set run.dir=long --seed 2").ok();
    let [short, long] = ["short", "long"].map(|run| last_line(&sandbox, run));
    assert!(long["elo_scale"] == "kboo-1" && number(&long, "elo_error") < 60.0, "{long}");

    let rated = sandbox.run("kboo rate long,nodes=16 --games 400 --seed 1 --json").json();
    assert!(rated["scale"] == "kboo-1" && rated["games"] == 400, "{rated}");
    assert_agree(&long, &rated);

    let lead = sandbox.run("kboo match long,nodes=16 short,nodes=16 --games 1000 --seed 1 --json").json();
    let on_curve = number(&long, "elo") - number(&short, "elo");
    let error = number(&long, "elo_error").hypot(number(&short, "elo_error"));
    assert_agree(
        &lead,
        &json!({ "elo": on_curve, "elo_low": on_curve - error, "elo_high": on_curve + error }),
    );
}

#[test]
fn separate_runs_of_ones_own_rules_are_on_one_readable_scale() {
    let sandbox = Sandbox::new();
    sandbox.write("c.toml", OWN_RULES);
    let train = "trainer --config c.toml --set rating.share=0.3";
    sandbox.run(&format!("{train} --set run.iterations=120 --set run.dir=long")).ok();
    sandbox
        .run(&format!(
            "{train} --set run.iterations=20 --set run.dir=short --seed 2 --set rating.ladder=long"
        ))
        .ok();
    let [long, short] = ["long", "short"].map(|run| last_line(&sandbox, run));
    assert!(long["elo_scale"] == short["elo_scale"] && number(&long, "elo_error") < 50.0, "{long}");
    let errors: Vec<f64> =
        sandbox.metrics("long").iter().filter_map(|line| line["elo_error"].as_f64()).collect();
    assert!(errors.len() > 5 && errors.iter().all(|&error| error <= 150.0), "{errors:?}");

    let lead = sandbox.run("kboo match long,nodes=16 short,nodes=16 --games 1000 --seed 1 --json").json();
    let (elo, error) = (
        number(&long, "elo") - number(&short, "elo"),
        number(&long, "elo_error").hypot(number(&short, "elo_error")),
    );
    assert_agree(&lead, &json!({ "elo": elo, "elo_low": elo - error, "elo_high": elo + error }));

    let rate = |words: &str| sandbox.run(&format!("kboo rate {words} --games 400 --seed 1 --json"));
    assert_agree(&rate("long,nodes=16").json(), &long);
    for game in ["--ladder long", "--game c.toml", "--game long", "--game long/latest.safetensors"] {
        assert_eq!(rate(&format!("alphabeta,depth=2 {game}")).json()["scale"], long["elo_scale"]);
    }
    rate("greedy --ladder long --game oware").refuses(&["long", "oware"]);
    rate("greedy --ladder nowhere").refuses(&["nowhere", "not the folder of a run"]);
    sandbox
        .run(&format!("{train} --set run.dir=odd --set rating.ladder=long --set game.seeds=2"))
        .refuses(&["run in long"]);
    assert!(!sandbox.path("odd").exists());
}

#[test]
fn a_stored_ladder_still_rates_players_and_new_runs() {
    let sandbox = Sandbox::new();
    sandbox.copy_in("tests/stored/run-3", "old");
    for player in ["old,nodes=16", "greedy --ladder old"] {
        let rating = sandbox.run(&format!("kboo rate {player} --seed 1 --json")).json();
        assert_eq!(rating["scale"], "ladder-7b51dc0a");
        assert!(
            player != "greedy --ladder old"
                || (number(&rating, "elo_low")..number(&rating, "elo_high")).contains(&0.0)
        );
    }
    sandbox.copy_in("tests/stored/run-3/config.toml", "c.toml");
    sandbox
        .run("trainer --config c.toml --set run.dir=new --set rating.ladder=old --set rating.share=0.5")
        .ok();
    assert_eq!(last_line(&sandbox, "new")["elo_scale"], "ladder-7b51dc0a");
}

#[test]
fn a_curve_is_the_same_whatever_the_threads_and_the_stops() {
    let sandbox = Sandbox::new();
    sandbox.write("c.toml", format!("{OWN_RULES}\nrun.iterations = 60\nrating.share = 0.3"));
    sandbox.run("trainer --config c.toml --set run.dir=whole --threads 1").ok();
    let mut config = kboo::Config::load(sandbox.path("c.toml")).unwrap();
    (config.run.dir, config.run.threads) = (sandbox.path("parts"), 3);
    let stop_often = |iteration: kboo::train::Iteration| match iteration.metrics().iteration % 7 {
        0 => std::ops::ControlFlow::Break(()),
        _ => std::ops::ControlFlow::Continue(()),
    };
    while kboo::Trainer::new(config.clone()).unwrap().train_with(stop_often).unwrap()
        != kboo::train::Outcome::Finished
    {}
    let curve = |run| {
        sandbox
            .metrics(run)
            .iter()
            .map(|line| [line["elo"].clone(), line["elo_error"].clone()])
            .collect::<Vec<_>>()
    };
    assert_eq!(curve("whole"), curve("parts"));
}

#[test]
fn the_held_out_loss_shows_overfitting() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "c.toml",
        "run = { iterations = 12, table_boards = 0 }\nselfplay.games = 10\nrating.share = 0",
    );
    let ratio = |reuse: u32| {
        sandbox
            .run(&format!("trainer --config c.toml --set run.dir=run-{reuse} --set learner.reuse={reuse}"))
            .ok();
        let lines = sandbox.metrics(&format!("run-{reuse}"));
        let sum = |key| lines[6..].iter().map(|line| number(line, key)).sum::<f64>();
        assert!(sum("val_loss_policy") > 0.0);
        sum("val_loss_value") / sum("loss_value")
    };
    let [usual, overfitted] = [2, 100].map(ratio);
    assert!(usual < 1.6 && overfitted > 4.0, "{usual}, {overfitted}");
}

#[test]
fn repeated_games_are_no_evidence_in_a_tournament() {
    let sandbox = Sandbox::new();
    sandbox.write("one.txt", "4-4-4-4-4-4-4-4-4-4-4-4-0-0-S");
    sandbox.copy_in("crates/arena/references/kboo/strong.safetensors", "plain");
    let players = "plain,nodes=200 plain,nodes=0";
    let rows =
        sandbox.run(&format!("kboo tournament {players} --openings one.txt --games 400 --json")).json();
    assert!(rows[0]["score"] == 1.0 && number(&rows[0], "elo_low") < 0.0, "{rows}");

    let lowest = [40, 41].map(|games| {
        let words = format!("kboo match {players} --openings one.txt --games {games} --json");
        number(&sandbox.run(&words).json(), "score_low")
    });
    assert_eq!(lowest[0], lowest[1]);
}

#[test]
fn a_rating_tells_of_games_that_it_could_not_play() {
    let sandbox = Sandbox::new();
    sandbox.write("tiny.toml", "game = { houses = 2, seeds = 2 }");
    let ran = sandbox.run("kboo rate greedy --game tiny.toml --games 5000").ok();
    assert_has(&ran.err, &["of the 5000 games", "openings ran out"]);
    assert_eq!(sandbox.run("kboo rate greedy").ok().err, "");
}

#[test]
fn a_scale_is_named_by_its_rules_however_they_are_written() {
    let sandbox = Sandbox::new();
    let [one, same, other] =
        ["houses = 3", "preset = 'kboo', houses = 3, seeds = 4", "houses = 3, move_limit = 900"].map(
            |table| {
                sandbox.write("game.toml", format!("game = {{ {table} }}"));
                sandbox.run("kboo rate greedy --game game.toml --games 20 --json").json()["scale"].clone()
            },
        );
    assert!(one == same && one != other, "{one} {same} {other}");
}

#[test]
fn a_sequential_test_stops_once_it_is_decided() {
    let sandbox = Sandbox::new();
    let test = |words: &str| sandbox.run(&format!("kboo match {words} --seed 1 --json")).json();
    let passed = test("alphabeta,depth=3 greedy --sprt 0,20 --threads 1");
    assert!(passed["sprt"]["accepted"] == "elo1" && number(&passed, "games") < 200.0, "{passed}");
    assert_eq!(test("alphabeta,depth=3 greedy --sprt 0,20 --threads 4"), passed);
    assert_eq!(test("random greedy --sprt -10,10")["sprt"]["accepted"], "elo0");
    let open = test("greedy greedy --sprt 0,1 --games 50");
    assert!(open["sprt"]["accepted"].is_null() && open["games"] == 50, "{open}");
    sandbox.run("kboo match greedy random --sprt 0,20").says(&["SPRT passed"]);
    for bad in ["20,0", "5", "0,nan", "a,b"] {
        sandbox.run(&format!("kboo match greedy random --sprt {bad}")).refuses(&["--sprt", "two"]);
    }
}

#[test]
fn a_match_that_the_seats_decide_says_so_and_balanced_openings_mend_it() {
    let sandbox = Sandbox::new();
    let players = "champion,nodes=200 rollouts,nodes=200 --game ayo --games 200 --seed 1 --json";
    let random = sandbox.run(&format!("kboo match {players} --unbalanced"));
    assert_has(&random.err, &["The seat decided", "--balanced"]);
    assert_has(
        &sandbox.run(&format!("kboo tournament {players} --unbalanced")).ok().err,
        &["seat decided", "--balanced"],
    );
    let balanced = sandbox.run(&format!("kboo match {players}"));
    assert!(!balanced.err.contains("seat"), "{}", balanced.err);
    let [random, balanced] = [random, balanced].map(|ran| ran.json());
    assert!(number(&random, "seat_decided_pairs") > 30.0 && number(&balanced, "seat_decided_pairs") < 20.0);
    assert!(number(&balanced, "score_low") > number(&random, "score_high"), "{random} {balanced}");

    let even = sandbox.run("kboo match greedy greedy --games 400 --seed 1").ok();
    assert!(!even.err.contains("seat"), "pairs that are split by luck are not blamed on the seat");
    sandbox.write("won.txt", "1-1-1-1-1-1-1-1-1-1-1-1-30-6-S");
    sandbox
        .run("kboo match greedy random --openings won.txt --balanced")
        .refuses(&["--balanced", "none even"]);
}
