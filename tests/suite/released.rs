//! The configs and the command lines of the first release still work.

use crate::support::{Sandbox, in_checkout};

#[test]
fn every_released_config_trains() {
    let sandbox = Sandbox::new();
    sandbox.copy_in("tests/released/configs", "configs");
    let configs: Vec<_> = std::fs::read_dir(sandbox.path("configs")).unwrap().flatten().collect();
    assert_eq!(configs.len(), 11);
    for config in configs {
        let name = config.file_name().into_string().unwrap();
        let short = "--set run.iterations=1 --set selfplay.games=2 --set run.table_boards=1000";
        let result = sandbox.run(&format!("trainer --config configs/{name} {short} --json")).json();
        assert_eq!(result["metrics"]["games"], 2, "{name}");
    }
}

/// Most of these lines would run for minutes. With `--help` after them, they are only parsed.
#[test]
fn every_command_line_of_the_released_manual_is_understood() {
    let sandbox = Sandbox::new();
    let lines = std::fs::read_to_string(in_checkout("tests/released/manual/commands.txt")).unwrap();
    for line in lines.lines() {
        let command = line.split(" > ").next().unwrap().replace('\'', "");
        sandbox.run(&format!("{command} --help")).says(&["Usage:"]);
    }
    sandbox.run("kboo match greedy greedy --gmes 2 --help").refuses(&["--gmes"]);
}
