//! One network that teaches another, and the check of a device where there is only the processor.

use crate::support::{Sandbox, assert_has};

const SMALL: &str = "network = { inputs = 'plain', hidden = [32, 16] }\nrating.share = 0\n\
                     run = { iterations = 30, table_boards = 0 }\nselfplay = { games = 40, simulations = 8 }\n";

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("small.toml", SMALL);
    sandbox
}

#[test]
fn a_taught_network_keeps_its_own_shape_and_beats_one_that_played_by_itself() {
    let sandbox = sandbox();
    sandbox.run("trainer --config small.toml --set run.dir=taught --set selfplay.teacher=champion").ok();
    sandbox.run("trainer --config small.toml --set run.dir=alone").ok();
    let sizes = ["taught", "alone"].map(|run| sandbox.read(&format!("{run}/latest.safetensors")).len());
    assert_eq!(sizes[0], sizes[1]);
    let result = sandbox.run("kboo match taught,nodes=16 alone,nodes=16 --games 400 --seed 1 --json").json();
    assert!(result["score_low"].as_f64().unwrap() > 0.5, "{result}");
}

#[test]
fn a_teacher_that_cannot_teach_is_refused_and_one_that_has_changed_is_told() {
    let sandbox = sandbox();
    let train =
        |settings: &str| sandbox.run(&format!("trainer --config small.toml --set run.dir=run {settings}"));
    sandbox.copy_in("checkpoints/oware.safetensors", "teacher.safetensors");
    train("--set selfplay.teacher=teacher.safetensors").refuses(&["`selfplay.teacher` was made for oware"]);
    train("--set selfplay.teacher=nothing.safetensors")
        .refuses(&["`selfplay.teacher`", "nothing.safetensors"]);
    train("--set selfplay.teacher=champion --set selfplay.opponent=league").refuses(&["takes both seats"]);
    assert!(!sandbox.path("run").exists());

    sandbox.copy_in("checkpoints/kboo.safetensors", "teacher.safetensors");
    train("--set selfplay.teacher=teacher.safetensors --set run.iterations=1").ok();
    sandbox.copy_in("crates/arena/references/kboo/strong.safetensors", "teacher.safetensors");
    assert_has(&train("--set run.iterations=2").ok().err, &["teacher.safetensors has other contents"]);
}

#[test]
fn the_check_of_a_device_times_the_processor_and_fails_a_run_that_has_not_learned() {
    let sandbox = sandbox();
    let report =
        sandbox.run("kboo device --config small.toml --only speeds,cores --threads 2 --ms 1 --json").json();
    assert!(
        report["speeds"]["learner_samples_per_s"].as_f64().unwrap() > 0.0 && report["training"].is_null()
    );
    assert_eq!((&report["cores"][0]["speedup"], &report["cores"][1]["threads"]), (&1.0.into(), &2.into()));

    let check =
        |settings: &str| sandbox.run(&format!("kboo device --config small.toml --only training {settings}"));
    check("").says(&["score_against_greedy", "after 30 iterations"]);
    let idle = check("--set learner.learning_rate=0 --set run.iterations=1");
    assert_eq!(idle.status, Some(1));
    assert_has(&idle.err, &["has not passed", "against its first network"]);
    check("--set selfplay.opponent=league").refuses(&["`selfplay.opponent`", "plain self-play"]);
    sandbox.run("kboo device --config small.toml --only agreement").refuses(&["compares a GPU"]);
    sandbox.run("kboo device --config small.toml --only cores --ms 1 --set run.device=cuda").ok();
    assert_eq!(std::fs::read_dir(sandbox.path("")).unwrap().count(), 1, "it writes nothing");
    if !cfg!(feature = "cuda") {
        check("--set run.device=cuda").refuses(&["this build has no cuda", "--features cuda"]);
    }
}
