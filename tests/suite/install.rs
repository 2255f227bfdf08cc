//! What a user has without the checkout: configs, completions and help.

use crate::support::{Sandbox, in_checkout};

#[test]
fn every_config_comes_out_of_the_program_and_one_trains() {
    let sandbox = Sandbox::new();
    for file in std::fs::read_dir(in_checkout("configs")).unwrap().map(|entry| entry.unwrap().path()) {
        let name = file.file_stem().unwrap().to_str().unwrap();
        let printed = sandbox.run(&format!("kboo config {name}")).ok().out;
        assert_eq!(printed.trim(), std::fs::read_to_string(&file).unwrap().trim());
    }
    sandbox.run("kboo config kbo").refuses(&["kboo"]);
    sandbox.write("mine.toml", sandbox.run("kboo config").ok().out);
    sandbox.run("trainer --config mine.toml --set run.iterations=1 --set run.table_boards=0").ok();
    sandbox.run("kboo match checkpoints/mine,nodes=2 champion,nodes=2 --games 2").ok();
}

#[test]
fn both_programs_have_completions_and_a_version() {
    let sandbox = Sandbox::new();
    sandbox.run("kboo completions bash").says(&["tournament", "--opponent"]);
    sandbox.run("kboo completions zsh trainer").says(&["#compdef trainer", "--sweep"]);
    for program in ["kboo", "trainer"] {
        sandbox
            .run(&format!("{program} --version"))
            .says(&[&format!("{program} {}", env!("CARGO_PKG_VERSION"))]);
    }
}

#[test]
fn every_help_has_an_example() {
    let (sandbox, mut commands, mut seen) =
        (Sandbox::new(), vec!["kboo".to_owned(), "trainer".to_owned()], 0);
    while let Some(command) = commands.pop() {
        let help = sandbox.run(&format!("{command} --help")).ok().out;
        assert!(help.split_once("Example").is_some_and(|(_, example)| example.contains(&command)), "{help}");
        let listed =
            help.lines().skip_while(|&line| line != "Commands:").skip(1).take_while(|line| !line.is_empty());
        let names =
            listed.filter_map(|line| line[2..].split(' ').next()).filter(|name| !["", "help"].contains(name));
        commands.extend(names.map(|name| format!("{command} {name}")));
        seen += 1;
    }
    assert!(seen > 20, "{seen}");
}

#[test]
#[cfg(not(feature = "cuda"))]
fn a_device_that_is_not_built_in_says_how_to_get_it() {
    let sandbox = Sandbox::new();
    sandbox.write("gpu.toml", "run.device = 'CUDA'");
    sandbox.run("trainer --config gpu.toml").refuses(&["--features cuda"]);
    assert!(!sandbox.path("checkpoints").exists());
}
