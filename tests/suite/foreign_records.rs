//! Records and suites as other programs and people write them.

use kboo::Rules;
use kboo::rules::{MoveNode, Record, Seat, letters};
use serde_json::json;

use crate::support::{Sandbox, assert_has};

/// South catches two with F, and has the majority with 26 to 19. Its own holes then hold one seed, and North's two.
const DECIDED: &str = "[Variant \"Oware Abapa\"]\n[FEN \"0-0-0-0-1-1-1-0-2-0-0-0-24-19-S\"]\n";

const ANNOTATED: &str = r#"{From the club's
own book}
[Variant "Oware Abapa"]
[Annotator "Ama"]
[Annotator "Kofi"]
[Result "0-1"]
[Format "1"]

{Round two} 1. F! f (1... a {a smile :) } 2. B (2. C; dull) ; so :)
) 2. B $2 ; too slow
e (a blunder) 0-1
"#;

fn read(text: &str) -> Vec<Record> {
    Record::parse_all(text, &Rules::default()).unwrap()
}

fn comments(record: &Record) -> Vec<(usize, &str)> {
    record.comments().collect()
}

#[test]
fn a_result_may_be_counted_in_other_ways_but_not_contradict_the_moves() {
    let with_result =
        |result| Record::parse_all(&format!("{DECIDED}[Result \"{result}\"]\n\n1. F+2"), &Rules::default());
    for (result, stated) in
        [("27-21", None), ("27 – 21", None), ("?", None), ("26-19", Some("26-19")), ("1-0", Some("1-0"))]
    {
        assert_eq!(with_result(result).unwrap()[0].stated_result(), stated);
    }
    for result in ["19-26", "0-1", "1/2-1/2", "25-23", "28-20", "South resigned"] {
        assert!(
            with_result(result).unwrap_err().to_string().contains("the moves end 27-21, with move 1"),
            "{result}"
        );
    }
}

#[test]
fn moves_after_a_majority_are_kept_apart_and_must_be_legal() {
    let text = format!("{DECIDED}[Result \"26-19\"]\n[Format \"1\"]\n\n1. F+2 c {{still}} 2. E 26-19\n");
    let record = &read(&text)[0];
    assert_eq!(
        [letters(record.moves()), letters(record.played_on()), record.to_string()],
        ["F", "cE", &text]
    );
    assert_eq!(comments(record), [(1, "still")]);

    let sandbox = Sandbox::new();
    sandbox.write("on.ogn", &text);
    sandbox.run("kboo replay on.ogn").says(&[
        "majority after move 1",
        "plays on: cE",
        "result as 26-19",
        "South 27, North 21",
    ]);
    let report = sandbox.run("kboo replay on.ogn --json").json();
    assert_eq!(
        json!([report["score"], report["played_on"], report["stated_result"]]),
        json!([[27, 21], "cE", "26-19"])
    );
    assert_has(&sandbox.run("kboo analyze on.ogn --player greedy").ok().err, &["plays on"]);
    sandbox.run("kboo study game on.ogn --player champion,nodes=0 --json").ok();
    sandbox.write("on.ogn", text.replace("2. E", "2. A"));
    sandbox.run("kboo replay on.ogn").refuses(&["game 1", "move 3", "`A`", "26-19-S"]);
}

#[test]
fn annotations_tags_and_a_resigned_result_survive_being_written() {
    let record = &read(ANNOTATED)[0];
    assert_eq!((record.to_string().as_str(), record.stated_result()), (ANNOTATED, Some("0-1")));
    assert_eq!(comments(record), [(0, "From the club's own book"), (0, "Round two"), (3, "too slow")]);
    assert_eq!(read(&ANNOTATED.replace('\n', "\r\n"))[0].to_string(), ANNOTATED);
    for (text, written) in
        [("1. A a 10-2", "[Result \"10-2\"]"), ("[Result \"North resigned\"]\n1. A", "\n1. A *\n")]
    {
        assert_has(&read(text)[0].to_string(), &[written]);
        assert_eq!(read(&read(text)[0].to_string())[0].to_string(), read(text)[0].to_string());
    }
}

#[test]
fn other_moves_keep_what_still_holds() {
    let record = &read(ANNOTATED)[0];
    let moves = |text| record.game_after(0).play_moves(text).unwrap();
    let cut = record.with_moves(moves("FfC")).unwrap().to_string();
    assert_has(&cut, &["own book", "Kofi", "a smile", "[Result \"*\"]"]);
    assert!(!cut.contains("too slow"));

    let sandbox = Sandbox::new();
    sandbox.write("club.ogn", ANNOTATED);
    sandbox.pipe("A\n", "kboo play --resume club.ogn --save club.ogn --opponent human").ok();
    let text = sandbox.text("club.ogn");
    assert_has(
        text.strip_prefix(ANNOTATED).unwrap(),
        &["own book", "\"Ama\"", "\"Kofi\"", "a smile", "(a blunder) 3. A"],
    );
}

#[test]
fn a_comment_between_games_goes_to_the_nearer_one() {
    let owners = |between: &str| -> Vec<usize> {
        let records = read(&format!("[Event \"a\"]\n\n1. A a *{between}[Event \"b\"]\n\n1. B"));
        records.iter().map(|record| comments(record).len()).collect()
    };
    for (between, counts) in [
        ("\n\n{x}\n", [0, 1]),
        ("\n\n; x\n\n", [0, 1]),
        ("\n{x}\n", [0, 1]),
        (" {x}\n", [1, 0]),
        ("\n{x}\n\n", [1, 0]),
        (" {x} {y}\n\n# z\n", [2, 1]),
    ] {
        assert_eq!(owners(between), counts, "{between:?}");
    }
    let moveless = read("[Event \"a\"]\n\n{x}\n[Event \"b\"]\n\n1. B");
    assert_eq!([comments(&moveless[0]), comments(&moveless[1])], [vec![], vec![(0, "x")]]);
}

#[test]
fn a_bad_game_is_named_and_shuts_out_no_other() {
    let sandbox = Sandbox::new();
    let good = |event| format!("[Event \"{event}\"]\n\n1. A {{fine}} a (1... b) *\n\n");
    for (bad, cause) in [
        ("[Event \"2\"]\n\n1. A A *", "move 2"),
        ("[Event \"2\"]\n\n1. A {never closed *", "comment"),
        ("[Event \"2\"]\n\n1. A (1. B *", "variation"),
        ("[Event \"2\"]\n\n1. A % a *", "`%`"),
        ("[Event \"2]\n[Site \"x\"]\n\n1. A *", "not a tag"),
        ("[Variant \"chess\"]\n\n1. e4 *", "chess"),
    ] {
        let text = format!("{}{bad}\n\n{}", good(1), good(3));
        let entries = Record::parse_each(&text, &Rules::default()).unwrap();
        let texts: Vec<&str> = entries.iter().map(|entry| text[entry.span.clone()].trim_end()).collect();
        assert_eq!(texts, [good(1).trim_end(), bad, good(3).trim_end()]);

        sandbox.write("games.ogn", &text);
        let all = sandbox.run("kboo replay games.ogn");
        assert_eq!(all.status, Some(2));
        assert_has(&all.out, &["Game 1", "Game 3"]);
        assert_has(&all.err, &["1 of its 3 games", "game 2", cause]);
        assert_has(
            &sandbox.run("kboo replay games.ogn --number 3").says(&["Game 3"]).err,
            &["warning", "game 2"],
        );
        sandbox.run("kboo analyze games.ogn --number 2").refuses(&["game 2", cause, "--number"]);
        sandbox.run("kboo match random random --games 1 --save games.ogn").ok();
        assert!(sandbox.text("games.ogn").starts_with(&text));
        assert_eq!(sandbox.run("kboo replay games.ogn --number 4 --json").json()["over"], true);
    }
    sandbox.write("empty.toml", "");
    let ran =
        sandbox.run("trainer --config empty.toml --set replay.records=games.ogn --set run.iterations=1 --set run.dir=run").ok();
    assert_has(&ran.err, &["cannot be read are left out", "game 2"]);
}

#[test]
fn a_suite_of_positions_and_moves_gives_openings_and_games() {
    let sandbox = Sandbox::new();
    let start = "4-4-4-4-4-4-4-4-4-4-4-4-0-0-S";
    sandbox.write("a.suite", format!("# Two openings\n{start} moves FfBe\n{start}\n"));
    sandbox.run("kboo match random random --game oware --openings a.suite --games 4 --save games.ogn").ok();
    assert_eq!(sandbox.text("games.ogn").matches("1. F f 2. B e").count(), 2);
    let games = &sandbox.run("kboo replay a.suite --game oware --json").json()["games"];
    assert_eq!(json!([games[0]["moves"], games[1]["moves"], games[2]]), json!(["FfBe", "", null]));

    sandbox.write("b.suite", "startpos moves F f\nposition startpos moves FF\n");
    sandbox.run("kboo match random random --openings b.suite").refuses(&["line 2", "move 2", "`F`"]);
}

#[test]
fn every_line_of_a_suite_stands_for_itself() {
    let start = "4-4-4-4-4-4-4-4-4-4-4-4-0-0-S";
    let text =
        format!("{start} moves Cf # main\nx{start}\nstartpos moves Ff\nposition fen {start} moves B\n");
    assert_eq!(games(&text), [Some("Cf"), None, Some("Ff"), Some("B")].map(|moves| moves.map(String::from)));
}

/// The moves of each game that can be read.
fn games(text: &str) -> Vec<Option<String>> {
    let entries = Record::parse_each(text, &Rules::default()).unwrap();
    entries.into_iter().map(|entry| Some(letters(entry.record.ok()?.moves()))).collect()
}

#[test]
fn a_bracket_that_never_closes_spoils_one_game_of_a_file_without_tags() {
    for bracket in ['{', '('] {
        let text = format!("1. F {bracket}oops f *\n\n1. A a *\n\n1. B {{fine}} b (1... c) *\n");
        for text in [text.replace('\n', "\r\n"), text] {
            assert_eq!(games(&text), [None, Some("Aa".to_owned()), Some("Bb".to_owned())], "{text}");
        }
    }
}

#[test]
fn no_move_of_toguz_is_passed_over() {
    let toguz = |moves: &str| games(&format!("[Variant \"toguz\"]\n\n{moves}")).remove(0);
    assert_eq!(toguz("1. I b 2. 87 46").as_deref(), Some("IbHd"));
    assert_eq!(toguz("1. 98 22 2. 87 46 A").as_deref(), Some("IbHdA"));
    assert_eq!(toguz("1. 98-22 2. 87-46"), None);
}

#[test]
fn a_result_after_the_moves_that_does_not_fit_is_told_of_and_kept() {
    for text in [format!("{DECIDED}\n1. F+2 0-1"), "[Result \"1-0\"]\n\n1. F 0-1".to_owned()] {
        let written = read(&text)[0].to_string();
        assert!(written.ends_with(" 0-1\n"), "{written}");
        assert_has(&read(&written)[0].notes().join(" "), &["stands 0-1"]);
    }
}

#[test]
fn resuming_again_adds_no_copy_and_loses_no_name_or_comment() {
    let sandbox = Sandbox::new();
    sandbox.write("c.ogn", "[White \"Ama\"]\n[Black \"Kofi\"]\n\n1. F f 2. A {nice} a");
    let resume = "kboo play --resume c.ogn --save c.ogn --opponent";
    sandbox.pipe("B\n", &format!("{resume} greedy")).ok();
    sandbox.pipe("C\n", &format!("{resume} level=1")).ok();
    let records = read(&sandbox.text("c.ogn"));
    assert_eq!((records.len(), records[1].tag("EarlierNorth")), (2, Some("Kofi; greedy")));
    sandbox.pipe("undo\nundo\nundo\n", &format!("{resume} level=1")).ok();
    let records = read(&sandbox.text("c.ogn"));
    assert_eq!([comments(&records[1]), comments(&records[2])], [vec![(3, "nice")], vec![]]);
    sandbox
        .run("kboo replay c.ogn --list")
        .says(&["Game 1: kboo, Ama against Kofi, unfinished after move 4\nGame 2"]);
}

#[test]
fn a_position_may_have_spaces_commas_or_other_dashes() {
    for rules in ["kboo", "gabata-houses", "toguz"].map(|name| Rules::preset(name).unwrap()) {
        let mut game = kboo::Game::new(&rules);
        game.play_moves("B").unwrap();
        for separator in [" ", ",", ", ", "–", " — ", "\t"] {
            let text = game.position_text().replace('-', separator);
            assert_eq!(rules.parse_position(&text).unwrap(), *game.position());
            let record = &Record::parse_all(&format!("{text} moves c\r\n"), &rules).unwrap()[0];
            assert_eq!((record.start(), letters(record.moves()).as_str()), (*game.position(), "c"));
        }
    }
    assert!(Rules::default().parse_position("4-4-4-4-4-4-4-4-4-4-4--4-0-0-S").is_err());
}

#[test]
fn a_tree_holds_all_of_a_record_and_takes_more_without_changing_its_moves() {
    let record = &read(ANNOTATED)[0];
    let mut tree = record.tree();
    let outline = |node: &MoveNode| format!("{}{}", node.parent, node.played.unwrap().1);
    assert_eq!(tree[1..].iter().map(outline).collect::<Vec<_>>(), ["0F", "1f", "2B", "3e", "1a", "5B", "5C"]);
    assert_eq!([&tree[0].comment, &tree[5].comment, &tree[6].comment], ["Round two", "a smile :)", "so :)"]);
    assert_eq!([&tree[4].asides[0], &tree[7].comment], ["a blunder", "dull"]);

    let hole = |letter| record.rules().parse_move(letter).unwrap();
    let (lead, comment) = ("or {so}".to_owned(), "a } brace\n[and a tag]\n1. and {more".to_owned());
    tree.push(MoveNode { parent: 2, played: Some((Seat::South, hole('C'))), lead, ..MoveNode::default() });
    tree.push(MoveNode { parent: 4, played: Some((Seat::South, hole('A'))), comment, ..MoveNode::default() });
    let written = record.with_tree(&tree).unwrap().to_string();
    let again = &read(&format!("{written}\n{ANNOTATED}"))[0];
    assert_eq!((again.moves(), again.stated_result()), (record.moves(), Some("0-1")));
    assert_eq!(again.tree(), tree, "{written}");
    assert_has(&written, &["own book", "Kofi"]);

    tree[8].played = Some((Seat::South, hole('F')));
    assert!(record.with_tree(&tree).is_err());
}

#[test]
fn moves_tried_in_a_forfeited_game_do_not_become_that_game() {
    for (result, moves, text) in [("0-1", 0, "(1. F)"), ("*", 1, "1. F")] {
        let record = &read(&format!("[South \"Ama\"]\n[Result \"{result}\"]\n\n{result}\n"))[0];
        let played = Some((Seat::South, record.rules().parse_move('F').unwrap()));
        let tree = [MoveNode::default(), MoveNode { played, ..MoveNode::default() }];
        let written = record.with_tree(&tree).unwrap().to_string();
        assert_has(&written, &[text, result]);
        assert_eq!(read(&written)[0].moves().len(), moves, "{written}");
    }
}
