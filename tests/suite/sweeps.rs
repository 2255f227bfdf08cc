//! A sweep ends in a report.

use serde_json::Value;

use crate::support::{Sandbox, assert_has};

const SWEEP: &str =
    "trainer --config c.toml --sweep network.hidden=[4],[32,16] --seeds 2 --games 20 --think nodes=4";

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    let config = "game = { houses = 4, seeds = 3 }\nrun = { iterations = 25, dir = 'out', table_boards = 0 }\nrating.share = 0.3";
    sandbox.write("c.toml", config);
    sandbox
}

fn saved(sandbox: &Sandbox) -> Value {
    serde_json::from_str(&sandbox.text("out/sweep.json")).unwrap()
}

#[test]
fn its_runs_share_a_scale_and_its_files_hold_their_means() {
    let sandbox = sandbox();
    let table = sandbox.run(&format!("{SWEEP} --json")).json();
    let saved = saved(&sandbox);
    assert_eq!(saved["table"], table);
    assert_eq!(saved["scales"].as_array().unwrap().len(), 1, "{}", saved["scales"]);

    let setting = &saved["settings"][1];
    let last_elo = |run: &Value| sandbox.metrics(run["dir"].as_str().unwrap())[24]["elo"].as_f64().unwrap();
    let mean = setting["runs"].as_array().unwrap().iter().map(last_elo).sum::<f64>() / 2.0;
    let end = setting["by_simulations"].as_array().unwrap().last().unwrap();
    let [low, elo, high] = ["elo_low", "elo", "elo_high"].map(|key| end[key].as_f64().unwrap());
    assert!(low < elo && elo < high && (elo - mean).abs() < 1e-6, "{end} against {mean}");

    let points = sandbox.text("out/sweep.csv");
    assert!(
        points
            .starts_with("kind,setting,seed,seconds,simulations,elo,elo_low,elo_high,scale,network.hidden\n")
    );
    assert_has(
        &points,
        &[
            "by_seconds,\"network.hidden=[32,16]\",,",
            "run,network.hidden=[4],2,",
            "final,",
            &format!(",{elo:.1},"),
        ],
    );
    let page = sandbox.text("out/sweep.html");
    assert_has(
        &page,
        &[&sandbox.text("out/sweep-time.svg"), &sandbox.text("out/sweep-simulations.svg"), "mean of 2 seeds"],
    );
    assert_has(&page, &["Strength against size", &sandbox.text("out/sweep-size.svg")]);
    assert!(saved["settings"][0]["weights"].as_u64() < setting["weights"].as_u64());
    assert_eq!(
        page.matches("<polygon opacity=\"0.15\"").count(),
        5,
        "a band for each setting in two figures, and one across the sizes"
    );
}

#[test]
fn an_edited_report_is_kept_and_its_own_is_replaced() {
    let sandbox = sandbox();
    sandbox.run(SWEEP).ok();
    sandbox.write("out/sweep.csv", "my own sums");
    assert_has(&sandbox.run(&format!("{SWEEP} --balanced")).ok().err, &["sweep.kept-1.csv"]);
    assert_eq!(sandbox.text("out/sweep.kept-1.csv"), "my own sums");
    assert!(saved(&sandbox)["balanced"] == true && !sandbox.path("out/sweep.kept-1.json").exists());
}

#[test]
fn curves_that_cannot_be_compared_are_not_drawn_together_in_silence() {
    let sandbox = sandbox();
    sandbox.run(SWEEP).ok();
    let file = "out/network.hidden=_4_/seed-1/metrics.jsonl";
    sandbox.write(file, sandbox.text(file).replace("\"rules-", "\"ladder-"));
    assert_has(&sandbox.run(SWEEP).ok().err, &["different scales", "leave out ladder-"]);
    assert_has(&sandbox.text("out/sweep.html"), &["different scales"]);
    assert!(!sandbox.text("out/sweep.csv").contains("ladder-"));

    sandbox.run(&format!("{SWEEP} --set rating.share=0 --set run.dir=unrated")).ok();
    assert_has(&sandbox.text("unrated/sweep.html"), &["no curves", "<table>"]);
}

#[test]
fn a_value_that_diverges_is_ranked_with_a_warning() {
    let sandbox = sandbox();
    let ran = sandbox.run("trainer --config c.toml --sweep learner.learning_rate=1e20,0.003 --seeds 1 --games 20 --think nodes=4 --json");
    assert_has(&ran.err, &["learner.learning_rate=1e20", "turned NaN"]);
    assert_eq!(ran.json()[0]["player"], "learner.learning_rate=0.003");
}

#[test]
fn the_settings_take_turns() {
    let sandbox = sandbox();
    sandbox.write(
        "c.toml",
        "game = { houses = 4, seeds = 3 }\nrun = { iterations = 2, dir = 'out', table_boards = 0 }\nrating.share = 0",
    );
    sandbox.run(SWEEP).ok();
    let ended = |run: &str| {
        sandbox.metrics(&format!("out/network.hidden={run}")).pop().unwrap()["wall_time"].as_f64()
    };
    assert!(ended("_4_/seed-1") < ended("_32_16_/seed-1") && ended("_32_16_/seed-1") < ended("_4_/seed-2"));
    sandbox.run(&format!("{SWEEP} --sweep rating.ladder=a,b")).refuses(&["`rating.ladder` cannot be swept"]);
}

#[test]
fn a_first_network_is_swept_against_none() {
    let sandbox = Sandbox::new();
    sandbox.write("c.toml", "run = { iterations = 1, table_boards = 0, dir = 'out' }\nrating.share = 0");
    let sweep = "trainer --config c.toml --sweep run.init_from=false,champion --seeds 1 --games 20 --think nodes=1 --json";
    let refusal = sandbox.run(sweep);
    let advice = refusal.err.split_once("give all of them the same with").unwrap().1.trim().to_owned();
    refusal.refuses(&["`network.", "--set network.hidden="]);
    let table = sandbox.run(&format!("{sweep} {advice}")).json();
    assert!(
        table[0]["player"] == "run.init_from=champion" && table[0]["elo"].as_f64() > Some(100.0),
        "{table}"
    );
}

#[test]
fn it_tells_each_difference_and_each_keys_effect_and_has_a_row_for_each_run() {
    let sandbox = sandbox();
    let keys = "--sweep learner.learning_rate=0,0.01 --sweep network.hidden=[16],[16,8] --set rating.share=0";
    sandbox
        .run(&format!("trainer --config c.toml {keys} --games 60 --think nodes=0"))
        .says(&["Main effects", "Welch"]);
    let saved = saved(&sandbox);
    let elo = |name: &Value| {
        saved["table"].as_array().unwrap().iter().find(|row| row["player"] == *name).unwrap()["elo"]
            .as_f64()
            .unwrap()
    };
    let differences = saved["differences"].as_array().unwrap();
    assert_eq!(differences.len(), 6);
    for difference in differences {
        assert_eq!(difference["elo"], elo(&difference["first"]) - elo(&difference["second"]));
    }
    let effect = &saved["effects"][0];
    assert!(
        effect["key"] == "learner.learning_rate"
            && effect["first"] == "0.01"
            && effect["elo_low"].as_f64() > Some(0.0),
        "{effect}"
    );
    assert_has(&sandbox.text("out/sweep.html"), &["Main effects", saved["verdict"].as_str().unwrap()]);

    let runs = sandbox.text("out/sweep-runs.csv");
    assert!(runs.starts_with("learner.learning_rate,network.hidden,seed,elo,") && runs.lines().count() == 13);
    assert_has(
        &runs,
        &[&format!("\n0.01,\"[16,8]\",3,{:.1},", saved["settings"][3]["runs"][2]["elo"].as_f64().unwrap())],
    );
}

#[test]
fn the_same_keys_in_another_order_are_the_same_sweep() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "c.toml",
        "game.houses = 3\nrating.share = 0\nrun = { iterations = 1, table_boards = 0, dir = 's' }",
    );
    let (train, [one, other]) = (
        "trainer --config c.toml --seeds 1 --games 2 --think nodes=2",
        ["--sweep learner.reuse=1,2", "--sweep selfplay.simulations=4,8"],
    );
    sandbox.run(&format!("{train} {one} {other}")).ok();
    assert_eq!(
        sandbox.run(&format!("{train} {other} {one}")).ok().err.matches("is trained already").count(),
        4
    );
}
