//! A limit is a limit. These settings would take hours, so a program that ends has kept to it.

use crate::support::{Sandbox, assert_has, finish};

const TRAIN: &str = "trainer --config empty.toml --set run.dir=run --set run.table_boards=0";

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("empty.toml", "");
    sandbox
}

fn set(settings: &str) -> String {
    settings.split(' ').fold(TRAIN.to_owned(), |line, setting| format!("{line} --set {setting}"))
}

#[test]
fn the_time_limit_cuts_the_learner_short() {
    let sandbox = sandbox();
    let line =
        set("run.minutes=0.03 selfplay.games=400 selfplay.simulations=1 learner.batch=1 learner.reuse=1000");
    finish(sandbox.command(&line).spawn().unwrap()).says(&["Finished after 1 iteration"]);
    let line = &sandbox.metrics("run")[0];
    assert!(
        (1..line["positions"].as_u64().unwrap() * 100).contains(&line["samples"].as_u64().unwrap()),
        "{line}"
    );
}

#[test]
fn the_time_limit_cuts_self_play_and_rating_short_and_says_so() {
    for (settings, advice) in [
        ("selfplay.games=20000 selfplay.simulations=1000000", "before iteration 1 had played one game"),
        (
            "network.hidden=[512,512] selfplay.games=1 rating.simulations=1000000",
            "lower `rating.simulations`",
        ),
    ] {
        let (sandbox, line) = (sandbox(), set(&format!("run.minutes=0.01 {settings}")));
        finish(sandbox.command(&line).spawn().unwrap()).says(&["with a warning", advice]);
        assert_has(&sandbox.run(&line).ok().err, &["reached its limit"]);
    }
}

/// Waits for a line of progress that has `shown`, and then ends the program with SIGTERM.
#[cfg(unix)]
fn terminate_once_shown(sandbox: &Sandbox, line: &str, shown: &str) -> crate::support::Ran {
    let log = std::fs::File::create(sandbox.path("log")).unwrap();
    let mut child = sandbox.command(line).stderr(log).spawn().unwrap();
    crate::support::wait_for(&mut child, || sandbox.text("log").contains(shown));
    assert!(
        std::process::Command::new("sh")
            .args(["-c", &format!("kill {}", child.id())])
            .status()
            .unwrap()
            .success()
    );
    finish(child)
}

#[cfg(unix)]
#[test]
fn a_long_rating_shows_progress_in_a_pipe_and_stops_when_asked() {
    let line = set("run.iterations=1 selfplay.games=1 network.hidden=[1024,1024] rating.simulations=1000000");
    terminate_once_shown(&sandbox(), &line, "0 of 2 rating games").says(&["Stopped and saved"]);
}

#[cfg(unix)]
#[test]
fn a_long_step_of_the_learner_shows_progress_in_a_pipe_and_stops_when_asked() {
    let line = set(
        "run.iterations=1 selfplay.games=10 network.hidden=[1024,1024,1024] learner.batch=16384 learner.reuse=1000",
    );
    terminate_once_shown(&sandbox(), &line, "learner steps").says(&["Stopped and saved after 0 iterations"]);
}

#[cfg(unix)]
#[test]
fn other_long_commands_show_progress_in_a_pipe_and_stop_when_asked() {
    let commands = [
        ("kboo match rollouts,ms=3600000 greedy", "0.0% done", Some(1)),
        ("kboo solve --game oware", "After 5 s", Some(0)),
        ("kboo perft --depth 50", "counting", None),
    ];
    // Each waits some seconds for its first line.
    std::thread::scope(|scope| {
        for (line, shown, status) in commands {
            scope.spawn(move || {
                assert_eq!(terminate_once_shown(&sandbox(), line, shown).status, status, "{line}")
            });
        }
    });
}

#[test]
fn a_long_run_thins_what_it_adds_and_keeps_what_it_has() {
    let sandbox = sandbox();
    let line = set(
        "game.houses=2 network.hidden=[4] selfplay.games=2 learner.batch=8 rating.share=0 run.history_every=4",
    );
    let line = |iterations: u64| format!("{line} --set run.thin_after=8 --set run.iterations={iterations}");
    sandbox.run(&line(21)).ok();
    assert!(!sandbox.run(&line(64)).ok().err.contains("lost"));
    let lines: Vec<u64> =
        sandbox.metrics("run").iter().map(|line| line["iteration"].as_u64().unwrap()).collect();
    assert_eq!(lines, [1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 14, 16, 20, 21, 24, 28, 32, 40, 48, 56, 64]);
    assert_eq!(kboo::net::Checkpoint::iterations(sandbox.path("run")).unwrap(), [0, 4, 8, 16, 21, 32, 64]);
}

const ENDLESS: [&str; 2] = [
    "[game]\npreset = 'ayo'\nsow_origin = true\nskip_origin = false",
    "[game]\npreset = 'toguz'\ncapture = 'facing'\nlaps = 65535",
];

#[test]
fn budgets_count_the_laps_of_endless_relays() {
    for table in ENDLESS {
        let sandbox = sandbox();
        sandbox.write("endless.toml", table);
        for line in [
            "kboo analyze --game endless.toml --player greedy",
            "kboo analyze --game endless.toml",
            "trainer --config endless.toml --set run.minutes=0.02",
            "kboo analyze --player checkpoints/endless,ms=10",
        ] {
            finish(sandbox.command(line).spawn().unwrap()).ok();
        }
        let rules = kboo_run::find_rules(sandbox.path("endless.toml").to_str().unwrap(), "").unwrap();
        let (game, limit) = (kboo::Game::new(&rules), kboo::Limit::default().nodes(20_000));
        let before = kboo::rules::relay_work();
        let none = kboo::solve::Tables::new(&rules).unwrap();
        kboo::solve::Solver::new(&rules, Some(&none)).solve(&game, &limit, |_| {}).unwrap();
        let work = kboo::rules::relay_work() - before;
        assert!((1..100_000).contains(&work), "{work}");
    }
}
