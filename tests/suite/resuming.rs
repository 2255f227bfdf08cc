//! A run whose files or surroundings have changed since it last trained.

use crate::support::{Sandbox, assert_has};

const TRAIN: &str = "trainer --config tiny.toml --set run.dir=1.10";

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("tiny.toml", "run.table_boards = 0\nselfplay = { games = 2, simulations = 2 }");
    sandbox
}

#[test]
fn edited_metrics_keep_the_edits_and_lost_lines_are_told() {
    let sandbox = sandbox();
    sandbox.run(&format!("{TRAIN} --set run.iterations=3")).ok();
    let text = sandbox.text("1.10/metrics.jsonl");
    let lines: Vec<&str> = text.lines().collect();
    let edited = format!("\u{feff}{}\r\n# a note\r\n{{\"iteration\": 9}}\r\n{}\r\n", lines[0], lines[2]);
    sandbox.write("1.10/metrics.jsonl", format!("{edited}{}", &lines[2][..30]));
    assert_has(&sandbox.run(&format!("{TRAIN} --set run.iterations=4")).ok().err, &["lost 1 of its 3 lines"]);
    let text = sandbox.text("1.10/metrics.jsonl");
    let added: serde_json::Value = serde_json::from_str(text.strip_prefix(&edited).unwrap()).unwrap();
    assert_eq!(added["iteration"], 4, "only the line that a kill tore is taken back");
    assert!(!sandbox.run(&format!("{TRAIN} --set run.iterations=5")).ok().err.contains("lost"));
}

#[test]
fn only_a_run_that_goes_on_needs_its_tables() {
    let (sandbox, train) = (sandbox(), format!("{TRAIN} --set run.tables=small --set run.iterations"));
    sandbox.run("kboo tables build --seeds 2 --out small").ok();
    sandbox.run(&format!("{train}=1")).ok();
    std::fs::remove_file(sandbox.path("small")).unwrap();
    sandbox.run(&format!("{train}=1")).ok();
    sandbox.run(&format!("{train}=2")).refuses(&["small"]);
}

#[test]
fn settings_that_would_do_nothing_are_pointed_out() {
    let sandbox = sandbox();
    assert_has(
        &sandbox.run(&format!("{TRAIN} --set run.iterations=1 --set selfplay.noise=1")).ok().err,
        &["no effect"],
    );
    sandbox
        .run(&format!("{TRAIN} --sweep learner.reuse=1,2 --sweep Learner.reuse=3,4"))
        .refuses(&["swept twice"]);
}
