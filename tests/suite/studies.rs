//! The four studies, as their users run them.

use serde_json::{Value, json};

use crate::support::{Sandbox, assert_has, in_checkout};

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn openings_that_are_solved_have_the_solvers_margins_and_no_estimates() {
    let sandbox = Sandbox::new();
    sandbox.write("small.toml", "game = { preset = 'kalah', houses = 3, seeds = 3 }");
    let study = sandbox.run("kboo study openings --game small.toml --ms 600000 --json").json();
    let firsts = list(&study["next"]);
    assert_eq!(
        (firsts.len(), &study["margin"], &study["favours"]),
        (3, &firsts[0]["margin"], &"South".into())
    );
    assert!(firsts.is_sorted_by(|a, b| number(&a["margin"]) >= number(&b["margin"])));
    for branch in firsts.iter().flat_map(|first| list(&first["next"])) {
        assert!(branch["basis"] == "proven" && branch["score"].is_null() && branch["value"].is_null());
        let (moves, line) = (branch["moves"].as_str().unwrap(), branch["line"].as_str().unwrap());
        for moves in [moves.to_owned(), format!("{moves}{line}")] {
            let solved = sandbox.run(&format!("kboo solve --game small.toml --moves {moves} --json")).json();
            let sign = if solved["position"].as_str().unwrap().ends_with('S') { 1.0 } else { -1.0 };
            assert_eq!(number(&branch["margin"]), sign * number(&solved["margin"]), "{moves}");
        }
    }
}

#[test]
fn openings_that_are_not_solved_are_ranked_for_their_mover_and_have_no_margin() {
    let sandbox = Sandbox::new();
    let line = "kboo study openings --player champion,nodes=500 --games 4 --ms 0";
    let study = sandbox.run(&format!("{line} --json --out page.html")).json();
    assert!(list(&study["next"]).is_sorted_by(|a, b| number(&a["value"]) >= number(&b["value"])));
    let replies: Vec<&Value> = list(&study["next"]).iter().flat_map(|first| list(&first["next"])).collect();
    assert!(replies.chunks(6).all(|six| six.is_sorted_by_key(|reply| number(&reply["value"]))));
    assert_eq!((replies.len(), &study["games"]), (36, &12.into()));
    for reply in replies {
        assert!(reply["basis"] == "measured" && reply["margin"].is_null() && reply["games"] == 4);
        assert!(["score_low", "score", "score_high"].is_sorted_by_key(|key| number(&reply[key])));
    }
    assert_has(&sandbox.text("page.html"), &["<svg", "Not proven", ">Ff<"]);
    assert!(!sandbox.run(line).says(&["Not proven", "search value"]).out.contains("proven margin"));
}

#[test]
fn what_tables_cover_is_proven_without_any_time() {
    let sandbox = Sandbox::new();
    sandbox.run("kboo tables build --seeds 12 --out t").ok();
    let position = "1-1-1-1-1-1-1-1-1-1-1-1-0-0-S";
    let line = format!(
        "kboo study openings --tables t --position {position} --ms 0 --games 1 --player champion,nodes=9"
    );
    sandbox.run(&line).says(&["Proven: North wins by 4"]);
}

#[test]
fn rules_are_proven_skipped_and_marked_where_the_advantage_changes_sides() {
    let line = "kboo study rules --game kalah --vary Houses=3 --vary game.seeds=1,2,3,4,5,6,64 --ms 600000";
    let sandbox = Sandbox::new();
    let study = sandbox.run(&format!("{line} --json")).json();
    let tables = list(&study["tables"]);
    let mut favoured: Option<&Value> = None;
    for (table, seeds) in tables[..6].iter().zip(1..) {
        sandbox.write("one.toml", format!("game = {{ preset = 'kalah', houses = 3, seeds = {seeds} }}"));
        assert_eq!(table["margin"], sandbox.run("kboo solve --game one.toml --json").json()["margin"]);
        assert!(table["game_length"].is_u64());
        let is_change =
            table["favours"].is_string() && favoured.is_some_and(|last| last["favours"] != table["favours"]);
        assert_eq!(
            table["changes_sides_from"],
            json!(
                favoured
                    .filter(|_| is_change)
                    .map(|last| json!({ "option": last["options"][1], "proven": true }))
                    .as_slice()
            )
        );
        favoured = Some(table).filter(|table| table["favours"].is_string()).or(favoured);
    }
    assert_eq!(tables[6]["basis"], "skipped");
    sandbox.run(line).says(&["changes sides from", "skipped: --vary: `seeds` must be"]);
}

#[test]
fn rules_that_are_not_solved_are_trained_once_and_then_remembered() {
    let sandbox = Sandbox::new();
    let line = |seeds| {
        format!("kboo study rules --vary seeds={seeds} --ms 0 --seconds 1 --games 20 --cache c --json")
    };
    let first = sandbox.run(&line("3")).json();
    assert!(first["tables"][0]["basis"] == "measured" && first["tables"][0]["games"] == 20);
    let more = sandbox.run(&line("3,5"));
    assert!(more.err.contains("seeds=5: training") && !more.err.contains("seeds=3"), "{}", more.err);
    assert_eq!(more.json()["tables"][0], first["tables"][0]);
    let files: Vec<_> =
        std::fs::read_dir(sandbox.path("c")).unwrap().map(|file| file.unwrap().path()).collect();
    assert_eq!(files.len(), 2, "the runs are removed");
    files.iter().for_each(|file| std::fs::write(file, "{").unwrap());
    assert_has(&sandbox.run(&line("3")).ok().err, &["is damaged", "training"]);
}

#[test]
fn a_games_mistakes_are_found_and_its_names_and_comments_stay_text() {
    let sandbox = Sandbox::new();
    let record = "[South \"<script>alert(1)</script>\"]\n[Event \"a & <b>\"]\n\
                  [FEN \"4-4-4-4-5-3-4-2-1-2-4-4-4-3-S\"]\n\n{<i>first} 1. A {<img src=x>\u{1b}[2J} b";
    sandbox.write("game.ogn", record);
    let study = sandbox.run("kboo study game game.ogn --json --out page.html").json();
    let first = &study["turns"][0];
    assert_eq!([&first["notation"], &first["best"], &first["mark"]], ["A4>E", "E", "??"]);
    assert_eq!(
        (&first["comments"], &study["players"][0]["blunders"]),
        (&json!(["<img src=x> [2J"]), &1.into())
    );
    let page = sandbox.text("page.html");
    assert_has(
        &page,
        &["&lt;script&gt;alert(1)", "a &amp; &lt;b&gt;", "&lt;img src=x&gt;", "&lt;i&gt;first", "<svg"],
    );
    assert!(["<script", "<img", "<i>"].iter().all(|markup| !page.contains(markup)));
    sandbox.run("kboo study game game.ogn").says(&["?? better was E", "South: bank 4", "level"]);
}

#[test]
fn every_board_can_be_annotated_and_its_style_measured() {
    let sandbox = Sandbox::new();
    for name in kboo::Rules::preset_names() {
        let players = "--south level=1 --north level=2 --player champion,nodes=20";
        let game =
            sandbox.run(&format!("kboo study game --game {name} {players} --json --out page.html")).json();
        assert!(game["score"].is_array(), "{name}");
        assert_eq!(sandbox.text("page.html").matches("<figure").count(), list(&game["turns"]).len() + 1);
        let style = sandbox.run(&format!("kboo study style greedy --game {name} --games 20 --json")).json();
        let [caught, held] = ["caught_share", "held_share"].map(|key| number(&style["players"][0][key][0]));
        assert!((caught + held - 1.0).abs() < 1e-9 && (caught == 0.0) == (name == "sora"), "{name}: {style}");
    }
}

#[test]
fn style_takes_a_runs_networks_in_order() {
    let line = format!(
        "kboo study style --run {} --games 4 --out style.svg --json",
        in_checkout("tests/stored/run-1")
    );
    let sandbox = Sandbox::new();
    let study = sandbox.run(&line).json();
    assert!(
        list(&study["players"])
            .iter()
            .map(|row| &row["player"])
            .eq(&[json!("iteration 2"), json!("iteration 3")])
    );
    assert!(sandbox.text("style.svg").starts_with("<svg"));
}

#[test]
fn bad_studies_are_refused_before_any_work() {
    let sandbox = Sandbox::new();
    let refused =
        |arguments: &str, parts: &[&str]| sandbox.run(&format!("kboo study {arguments}")).refuses(parts);
    let eleven = "1,2,3,4,5,6,7,8,9,10,11";
    refused(
        &format!("rules --vary seeds={eleven} --vary houses={eleven} --vary laps={eleven}"),
        &["1331", "1000"],
    );
    refused("rules --vary seds=1,2", &["`seds`", "`seeds`"]);
    refused("rules --vary seeds", &["KEY=A,B"]);
    refused("rules --vary seeds=1 --vary seeds=2", &["twice"]);
    refused("style --out games.ogn", &["--out games.ogn", ".html"]);
    refused("style --out nowhere/page.html", &["folder does not exist"]);
    refused("style --run nowhere", &["nowhere"]);
    refused("game --player level=3", &["a judge must search"]);
    refused("game --south human", &["`human`"]);
    refused("openings --position 0-0-0-0-0-0-1-0-0-0-0-0-0-0-S", &["Game over"]);
    assert_eq!(std::fs::read_dir(sandbox.path("")).unwrap().count(), 0);
}
