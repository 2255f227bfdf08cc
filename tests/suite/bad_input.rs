//! Bad input gets one message that names its cause and place; untidy input works like clean.

use crate::support::{Sandbox, in_checkout, saved_forms};

#[test]
fn a_faulty_config_is_refused_before_anything_is_written() {
    let sandbox = Sandbox::new();
    for (config, parts) in [
        ("[run]\nseed = 1\nminuts = 2", &["bad.toml, line 3", "`run.minuts`", "`run.minutes`"][..]),
        ("[game]\nhuoses = 4", &["line 2", "`game.houses`"]),
        ("[selfpaly]\ngames = 4", &["`selfplay.games`"]),
        ("minutes = 2", &["line 1", "`run.minutes`"]),
        ("[selfplay]\nsimulations = 0", &["line 2", "`selfplay.simulations`", "from 1 to"]),
        ("[run]\nminutes = nan", &["line 2", "`run.minutes`"]),
        ("[network]\nhidden = [100000]", &["`network.hidden`", "2048"]),
        ("[game]\npreset = 'owari'", &["line 2", "`oware`"]),
        ("[run\nseed = 1", &["line 1"]),
    ] {
        sandbox.write("bad.toml", config);
        sandbox.run("trainer --config bad.toml").refuses(parts);
    }
    sandbox.write("empty.toml", "");
    sandbox.run("trainer --config empty.toml --set run.sed=1").refuses(&["--set", "`run.seed`"]);
    sandbox.run("trainer --config missing.toml").refuses(&["missing.toml"]);
    assert!(!sandbox.path("checkpoints").exists());
}

#[test]
fn each_refused_rule_table_names_the_keys_at_fault() {
    let sandbox = Sandbox::new();
    for (table, keys) in [
        ("houses = 10\nseeds = 13", &["rows", "houses", "seeds"][..]),
        ("rows = 3\nhouses = 5", &["rows", "houses"]),
        ("seeds = 1\nmin_lift = 2", &["seeds", "min_lift"]),
        ("rows = 4", &["rows", "capture"]),
        ("capture = 'steal'\nlaps = 9", &["rows", "capture"]),
        ("preset = 'sora'\nlaps = 1", &["capture", "laps"]),
        ("preset = 'sora'\nsow_bank = true", &["capture", "sow_bank"]),
        ("preset = 'sora'\nsow_origin = true", &["capture", "sow_origin"]),
        ("preset = 'toguz'\nskip_origin = true", &["sow_origin", "skip_origin"]),
        ("preset = 'toguz'\nrounds = 2\nmajority = false", &["capture", "rounds"]),
        ("preset = 'sora'\nfeed = true", &["capture", "feed"]),
        ("preset = 'sora'\nrounds = 2", &["capture", "rounds"]),
        ("preset = 'kalah'\nrounds = 2", &["rounds", "sow_bank"]),
        ("preset = 'oware'\nrounds = 2", &["rounds", "majority"]),
        ("preset = 'kalah'\ncounts = []", &["counts"]),
        ("last_seed = 'never'", &["last_seed"]),
    ] {
        sandbox.write("rules.toml", format!("[game]\n{table}"));
        let keys: Vec<String> = keys.iter().map(|key| format!("`game.{key}")).collect();
        sandbox
            .run("kboo replay --game rules.toml")
            .refuses(&keys.iter().map(String::as_str).collect::<Vec<_>>());
    }
}

#[test]
fn faulty_positions_moves_and_players_are_refused() {
    let sandbox = Sandbox::new();
    for (line, parts) in [
        ("replay --position 4-4-4-S", &["--position", "4-4-4-S"][..]),
        ("replay --position 4-4-4-4-4-4-4-4-4-4-4-x-0-0-S", &["--position", "`x`"]),
        ("replay --position 4-4-4-4-4-4-4-4-4-4-4-4-1-0-S", &["--position", "49"]),
        ("replay --game gabata-houses --position 4-4-4-4-4-4-4-4-4-4-4-4-0-0-S-4-6-0-0-_", &["round"]),
        ("replay --game gabata-houses --position 4-4-4-4-4-4-4-4-4-4-4-4-0-0-S-2-12-0-0-_", &["holes"]),
        ("replay --game gabata-houses --position 4-4-4-4-4-4-4-4-4-4-4-4-0-0-S-2-6-25-24-_", &["earlier"]),
        ("replay --moves AaA", &["--moves", "move 3", "`A`", "BCDEF"]),
        ("replay --game kalha", &["--game", "`kalah`"]),
        ("analyze --position 0-0-0-0-0-0-1-1-1-1-1-1-0-0-S", &["Game over"]),
        ("match gredy random", &["`gredy`", "`greedy`"]),
        ("match alphabeta,dept=3 random", &["`dept`", "`depth`"]),
        ("match champion,tables=true random", &["`tables`", "the name of a file"]),
        ("match rollouts,nodes=-1 random", &["`nodes`", "-1"]),
        ("match human random", &["`human`"]),
        ("match random random --games 0", &["--games"]),
    ] {
        sandbox.run(&format!("kboo {line}")).refuses(parts);
    }
}

#[test]
fn a_damaged_or_foreign_checkpoint_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.copy_in("tests/stored/run-1", "run");
    let whole = sandbox.read("run/latest.safetensors");
    let mut flipped = whole.clone();
    flipped[whole.len() - 100] ^= 1;
    let header = br#"{"x":{"dtype":"U8","shape":[1],"data_offsets":[0,1]}}"#;
    let foreign = [&(header.len() as u64).to_le_bytes()[..], header, &[7]].concat();
    let version = br#""format_version":"1""#;
    let mut newer = whole.clone();
    newer[whole.windows(version.len()).position(|bytes| bytes == version).unwrap() + version.len() - 2] =
        b'9';
    for (bytes, cause) in [
        (&whole[..whole.len() - 1], "truncated"),
        (&whole[..40], "truncated"),
        (&[], "empty"),
        (&flipped, "checksum"),
        (&foreign, "not one that kboo wrote"),
        (&newer, "format 9"),
        (b"a page of plain text", "not a safetensors file"),
        (&sandbox.read("run/state/000003.safetensors"), "training state"),
    ] {
        sandbox.write("net.safetensors", bytes);
        sandbox.run("kboo analyze --player net.safetensors").refuses(&["net.safetensors", cause]);
    }
    sandbox.run("kboo match run random --game oware").refuses(&["kalah { houses = 3, seeds = 2 }", "oware"]);
}

#[test]
fn rules_whose_games_outlast_any_patience_are_asked_for_a_move_limit() {
    let sandbox = Sandbox::new();
    let rules = "preset = 'sora'\nhouses = 10\nseeds = 6\nmin_lift = 1\nmove_limit = 0";
    sandbox.write("long.toml", format!("selfplay.simulations = 1\nnetwork.hidden = [1]\n[game]\n{rules}"));
    sandbox
        .run("kboo match random random --game long.toml --seed 1")
        .refuses(&["200000 moves", "`game.move_limit`"]);
    sandbox.run("trainer --config long.toml").refuses(&["200000 moves", "`game.move_limit`"]);
}

#[test]
fn a_config_works_however_it_was_saved() {
    let sandbox = Sandbox::new();
    let rules = |bytes: &[u8]| {
        sandbox.write("my.toml", bytes);
        sandbox.run("kboo games --game my.toml --json").json()
    };
    let clean = rules(b"[game]\npreset = \"kalah\"\nlast_seed = \"always\"\n");
    assert_eq!(clean[0]["name"], "kalah { last_seed = 'always' }");
    for form in saved_forms("# règles\n[Game]\n  Preset = \"Kalah\"\nlast_seed = \" ALWAYS\"\n") {
        assert_eq!(rules(&form), clean);
    }
}

#[test]
fn every_shipped_config_is_valid_and_names_its_game() {
    for name in kboo::Rules::preset_names().chain(["custom", "plain-alphazero"]) {
        let config = kboo::Config::load(in_checkout(&format!("configs/{name}.toml"))).unwrap();
        assert!(kboo::Rules::preset(name).ok().is_none_or(|rules| rules == config.rules), "{name}");
    }
    let main = std::fs::read_to_string(in_checkout("configs/kboo.toml")).unwrap();
    let stated = kboo::Config::from_toml(&main).unwrap();
    assert_eq!(stated, kboo::Config::default(), "configs/kboo.toml has the defaults");
}

#[test]
fn an_endless_line_is_refused_by_every_command_that_listens() {
    let sandbox = Sandbox::new();
    sandbox.write("long", "x".repeat((1 << 20) + 1));
    for line in ["kboo engine", "kboo play --opponent random", "kboo replay --moves A --step"] {
        let input = std::fs::File::open(sandbox.path("long")).unwrap();
        let output = sandbox.command(line).stdin(input).output().unwrap();
        assert_eq!(output.status.code(), Some(2), "{line}");
        assert!(String::from_utf8_lossy(&output.stderr).contains("limit of 1 MB"), "{line}");
    }
}
