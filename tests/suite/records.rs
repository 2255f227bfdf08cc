//! Game records: written by `play` and `match`, read by `replay`, `analyze` and `play`.

use kboo::Rules;
use kboo::rules::Record;

use crate::support::{Sandbox, assert_has, saved_forms};

const RECORD: &str = r#"[Variant "kalah"]
[Rules "{ houses = 3, seeds = 2 }"]
[South "Café \"one\""]
[North "human"]
[Result "8-4"]

1. C b 2. c A 3. C B {into the bank} 4. a A+3 5. c 8-4
"#;

#[test]
fn a_record_is_written_as_it_was_read() {
    let record = &Record::parse_all(RECORD, &Rules::default()).unwrap()[0];
    assert_eq!(record.tag("south"), Some("Café \"one\""));
    assert_eq!(record.to_string(), RECORD.replace("\n\n", "\n[Format \"1\"]\n\n"));
}

#[test]
fn a_record_works_however_it_was_saved() {
    let sandbox = Sandbox::new();
    for form in saved_forms(&RECORD.replace(". ", ".").replace("kalah", "Kalah")) {
        sandbox.write("game.ogn", form);
        assert_eq!(sandbox.run("kboo replay game.ogn --json").json()["score"], serde_json::json!([8, 4]));
    }
    sandbox.write("game.ogn", "[Variant \"Oware Abapa\"]\n\n1. F a *");
    sandbox.run("kboo replay game.ogn").says(&["Game 1: oware", "South  F4>d"]);
}

#[test]
fn a_faulty_record_names_the_game_and_the_move() {
    let sandbox = Sandbox::new();
    for (second, parts) in [
        (RECORD.replace("2. c A", "2. c C"), &["game.ogn", "game 2", "line 15", "move 4", "`C`", "AB"][..]),
        (RECORD.replace("\"8-4\"", "\"4-8\""), &["game 2", "4-8", "8-4", "move 9"]),
        (RECORD.replace("houses", "house"), &["game 2", "`rules.houses`"]),
        (RECORD.replace("bank}", "bank"), &["game 2", "comment"]),
    ] {
        sandbox.write("game.ogn", format!("{RECORD}\n{second}"));
        sandbox.run("kboo replay game.ogn --number 2").refuses(parts);
    }
    sandbox.write("game.ogn", RECORD);
    sandbox.run("kboo replay game.ogn --game oware").refuses(&["kalah", "oware"]);
    sandbox.run("kboo replay game.ogn --number 2").refuses(&["--number 2"]);
}

#[test]
fn replay_steps_both_ways_and_analyze_judges_each_turn() {
    let sandbox = Sandbox::new();
    sandbox.write("game.ogn", RECORD);
    let out = sandbox.pipe("\n\nb\n8\nq\n", "kboo replay game.ogn --step").says(&["A1>B +2b +1B"]).out;
    let shown: Vec<&str> =
        out.lines().filter_map(|line| line.strip_prefix("Move ")?.split(' ').next()).collect();
    assert_eq!(shown, ["0", "1", "2", "1", "8"]);

    let review = sandbox.run("kboo analyze game.ogn --json").json();
    assert_eq!(
        (review["turns"].as_array().unwrap().len(), &review["turns"][7]["played"]["move"]),
        (9, &"A".into())
    );
    assert_eq!(
        sandbox.run("kboo analyze game.ogn --at 0 --json").json()["moves"].as_array().unwrap().len(),
        3
    );
}

#[test]
fn a_match_adds_its_games_to_a_file_and_loses_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("games.ogn", RECORD);
    let result =
        sandbox.run("kboo match greedy random --game gabata-houses --games 6 --save games.ogn --json").json();
    let text = sandbox.text("games.ogn");
    assert!(text.starts_with(RECORD));
    let records = Record::parse_all(&text, &Rules::default()).unwrap();
    let greedy_won = |record: &&Record| {
        record
            .game()
            .score()
            .unwrap()
            .winner()
            .is_some_and(|winner| record.tag(&winner.to_string()) == Some("greedy"))
    };
    assert_eq!((records.len(), &records.iter().filter(greedy_won).count().into()), (7, &result["wins"]));

    sandbox.write("notes.txt", "these are my notes");
    sandbox.run("kboo match greedy random --save notes.txt").refuses(&["notes.txt"]);
    assert_eq!(sandbox.text("notes.txt"), "these are my notes");
}

#[test]
fn a_saved_game_is_resumed_with_its_seat_and_opponent() {
    let sandbox = Sandbox::new();
    sandbox
        .pipe("a\n", "kboo play --game oware --opponent greedy --as north --save my.ogn")
        .says(&["--resume my.ogn"]);
    sandbox
        .pipe("b\nquit\n", "kboo play --resume my.ogn --save my.ogn")
        .says(&["oware as North against greedy"]);
    let games = &sandbox.run("kboo replay my.ogn --json").json()["games"];
    assert_eq!((games.as_array().unwrap().len(), games[0]["moves"].as_str().unwrap().len()), (1, 5));
    assert_has(&sandbox.text("my.ogn"), &["[South \"greedy\"]", "[Result \"*\"]"]);
}

#[test]
fn games_are_told_apart_without_moves_results_or_tags() {
    let games = |text: &str| -> Vec<String> {
        let tell = |record: &Record| {
            format!("{} {} {:?}", record.rules(), record.moves().len(), record.tag("Event"))
        };
        Record::parse_all(text, &Rules::default()).unwrap().iter().map(tell).collect()
    };
    let moveless = "[Variant \"oware\"]\n\n[Event \"b\"]\n[Variant \"kalah\"]\n\n1. A";
    assert_eq!(games(moveless), ["oware 0 None", "kalah 1 Some(\"b\")"]);
    let tagless = "[Variant \"kalah\"]\n\n1) A a (1... b (1... c) 2. B) ; fine\n\n1. C F 2. a 8 - 4";
    assert_eq!(games(tagless), ["kalah 2 None", "kalah 3 None"]);

    let sandbox = Sandbox::new();
    sandbox.write("y.ogn", "[Event \"later\"]\n");
    sandbox.run("kboo match random random --game kalah --games 1 --save y.ogn").ok();
    sandbox.run("kboo replay y.ogn").says(&["Game 1: kboo", "Game 2: kalah"]);
}

#[test]
fn resuming_changes_only_its_own_game_and_only_when_it_goes_on() {
    let sandbox = Sandbox::new();
    let edited = "[South \"Ama\"]\n[North \"Kofi\"]\n\n1. A {bold} a\n";
    sandbox.pipe("A\n", "kboo play --opponent greedy --save my.ogn").ok();
    sandbox.write("my.ogn", format!("{}\n{edited}", sandbox.text("my.ogn")));
    let before = sandbox.text("my.ogn");
    sandbox.run("kboo play --resume my.ogn --save my.ogn --opponent human").ok();
    assert_eq!(sandbox.text("my.ogn"), before);

    sandbox.pipe("B\nsave \"my.ogn\"\n", "kboo play --resume my.ogn --number 1").ok();
    sandbox.pipe("B\n", "kboo play --resume my.ogn --save my.ogn --opponent human").says(&["a copy"]);
    let text = sandbox.text("my.ogn");
    let records = Record::parse_all(&text, &Rules::default()).unwrap();
    assert_eq!(records.iter().map(|record| record.moves().len()).collect::<Vec<_>>(), [4, 2, 3]);
    assert!(text.contains(edited) && records[2].tag("EarlierSouth") == Some("Ama"));
}

fn games_in(sandbox: &Sandbox, file: &str) -> usize {
    sandbox.text(file).matches("[Result").count()
}

#[test]
#[cfg(unix)]
fn matches_that_save_to_one_file_at_once_lose_no_game() {
    let sandbox = Sandbox::new();
    let start =
        |_| sandbox.command("kboo match random random --games 200 --threads 1 --save all.ogn").spawn();
    for child in (0..6).map(start).collect::<Vec<_>>() {
        assert!(child.unwrap().wait_with_output().unwrap().status.success());
    }
    assert_eq!(games_in(&sandbox, "all.ogn"), 1200);
}

#[test]
fn games_that_would_overfill_a_file_go_on_in_the_next() {
    let sandbox = Sandbox::new();
    sandbox.write("full.ogn", format!("A {{{}}} *", "x".repeat((32 << 20) - 2000)));
    sandbox.run("kboo match random random --games 20 --seed 1 --save full.ogn").ok();
    let counts = ["full.ogn", "full.2.ogn"].map(|file| games_in(&sandbox, file));
    assert!(counts[0] > 0 && counts[0] + counts[1] == 20, "{counts:?}");
    sandbox.run("kboo replay full.ogn --number 2").ok();

    sandbox.write("many.ogn", "[a \"b\"]\n*\n\n".repeat(500_001));
    sandbox.run("kboo replay many.ogn").refuses(&["500000 games"]);
}
