//! Long work beside other people and programs: their files stay, and so does the work.
#![cfg(unix)]

use std::process::{Child, Command};

use kboo::solve::{ResultSolver, TableFile};
use kboo::{Game, Limit, Rules};

use crate::support::{Sandbox, assert_has, finish, wait_for};

fn signal(child: &Child, name: &str) {
    assert!(
        Command::new("sh").args(["-c", &format!("kill -{name} {}", child.id())]).status().unwrap().success()
    );
}

/// Starts a solver, and waits until it has made its state file.
fn solving(sandbox: &Sandbox, words: &str) -> Child {
    let mut child = sandbox.command(&format!("kboo solve --result --state state {words}")).spawn().unwrap();
    wait_for(&mut child, || sandbox.path("state").exists());
    child
}

#[test]
fn a_file_that_appears_under_the_name_of_a_proof_or_a_state_stays() {
    let sandbox = Sandbox::new();
    let child = solving(&sandbox, "--game sora --proof sora.proof --json");
    sandbox.write("sora.proof", "mine");
    sandbox.write("state", "mine too");
    let ran = finish(child);
    assert_has(&ran.err, &["sora.2.proof", "state.2"]);
    assert_eq!(ran.json()["proof"], "sora.2.proof");
    assert_eq!([sandbox.text("sora.proof"), sandbox.text("state")], ["mine", "mine too"]);
    sandbox.run("kboo verify sora.2.proof").ok();
}

#[test]
fn a_file_that_appears_under_the_name_of_a_suite_stays() {
    let sandbox = Sandbox::new();
    sandbox.run("kboo tables build --seeds 8 --out tables").ok();
    let engine =
        format!("echo mine >suite.jsonl; exec '{}' engine --player greedy", env!("CARGO_BIN_EXE_kboo"));
    sandbox.write("engine.sh", engine);
    let mut build =
        sandbox.command("kboo suite build --tables tables --count 3 --out suite.jsonl --json --player");
    let ran = finish(build.arg("uci,command=sh engine.sh,ms=1").spawn().unwrap());
    assert_eq!(ran.json()["file"], "suite.2.jsonl");
    assert_eq!(sandbox.text("suite.jsonl"), "mine\n");
    sandbox.run("kboo suite score suite.2.jsonl --player greedy").ok();
}

#[test]
fn tables_are_not_built_into_a_file_that_was_copied_over_them() {
    let sandbox = Sandbox::new();
    let mut file = TableFile::open(&sandbox.path("tables"), &Rules::default(), 3).unwrap();
    file.grow(&|_| true).unwrap();
    sandbox.write("tables", "mine");
    assert_has(&file.grow(&|_| true).unwrap_err().to_string(), &["tables", "replaced"]);
    assert_eq!(sandbox.text("tables"), "mine");
}

#[test]
fn an_export_replaces_only_an_earlier_one() {
    let sandbox = Sandbox::new();
    sandbox.write("mine.onnx", "mine");
    sandbox.run("kboo export champion --out mine.onnx").refuses(&["mine.onnx", "left as it is"]);
    sandbox.copy_in("tests/stored/export-1.onnx", "old.onnx");
    sandbox.run("kboo export champion --out old.onnx").ok();
}

#[cfg(target_os = "linux")]
#[test]
fn one_solver_has_a_state_and_saves_it_at_a_hang_up() {
    let sandbox = Sandbox::new();
    // These tests may themselves run under `nohup`.
    let words = ["--default-signal=HUP", env!("CARGO_BIN_EXE_kboo"), "solve", "--result", "--state", "state"];
    let mut child = Command::new("env")
        .args(words)
        .current_dir(sandbox.path(""))
        .stdout(std::process::Stdio::piped())
        .stderr(std::fs::File::create(sandbox.path("log")).unwrap())
        .spawn()
        .unwrap();
    wait_for(&mut child, || sandbox.text("log").contains("million positions"));
    sandbox.run("kboo solve --result --state state --ms 1").refuses(&["another solver", "state"]);
    signal(&child, "HUP");
    finish(child).says(&["Unproven"]);
    assert_has(&sandbox.run("kboo solve --result --state state --ms 1").ok().err, &["Going on from state"]);
}

#[test]
fn an_answer_is_given_although_the_state_cannot_be_saved() {
    let sandbox = Sandbox::new();
    std::fs::create_dir(sandbox.path("folder")).unwrap();
    let mut child = sandbox.command("kboo solve --game sora --result --state folder/state").spawn().unwrap();
    wait_for(&mut child, || sandbox.path("folder/state").exists());
    std::fs::remove_dir_all(sandbox.path("folder")).unwrap();
    let ran = finish(child);
    assert_has(&ran.out, &["Proven: South wins"]);
    assert!(ran.status == Some(1) && ran.err.contains("cannot write folder/state"), "{ran:#?}");

    let (rules, path) = (Rules::default(), sandbox.path("gone"));
    std::fs::create_dir(&path).unwrap();
    let mut solver = ResultSolver::new(&rules, None).saving_to(&path.join("state")).unwrap();
    std::fs::remove_dir_all(path).unwrap();
    assert!(
        solver.solve(&Game::new(&rules), &Limit::default().nodes(10), |_| {}).is_err(),
        "open work is lost"
    );
}
