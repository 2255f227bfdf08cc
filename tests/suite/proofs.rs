//! Proving who wins, checking proofs, and tables of bounds, as their users meet them.

use serde_json::{Value, json};

use crate::support::{Sandbox, assert_has, saved_forms};

fn claim(answer: &Value) -> Value {
    json!([answer["position"], answer["result"]])
}

#[test]
fn south_is_proven_to_win_ayo_gabata_and_sora() {
    let sandbox = Sandbox::new();
    for game in ["ayo", "gabata", "sora"] {
        let solved = sandbox
            .run(&format!("kboo solve --game {game} --result --proof {game} --threads 1 --json"))
            .json();
        assert!(solved["result"] == "win" && solved["proven"] == true && solved["proof"] == game, "{solved}");
        let verified = sandbox.run(&format!("kboo verify {game} --json")).json();
        assert_eq!((&verified["valid"], claim(&verified)), (&json!(true), claim(&solved)));
    }
}

#[test]
fn results_agree_with_the_published_margins_of_kalah() {
    let sandbox = Sandbox::new();
    for (houses, seeds, result) in
        [(4, 3, "win"), (5, 1, "draw"), (5, 2, "draw"), (3, 3, "win"), (3, 1, "draw")]
    {
        let name = format!("{houses}-{seeds}");
        sandbox.write(
            "k.toml",
            format!(
                "game = {{ preset = 'kalah', last_seed = 'always', houses = {houses}, seeds = {seeds} }}"
            ),
        );
        let solved = sandbox
            .run(&format!("kboo solve --game k.toml --result --proof {name} --threads 3 --json"))
            .json();
        assert_eq!(solved["result"], result, "{name}");
        sandbox.run(&format!("kboo verify {name}")).says(&["Valid"]);
    }
}

#[test]
fn a_changed_proof_is_refused_at_the_position_where_it_fails() {
    let sandbox = Sandbox::new();
    sandbox
        .run("kboo solve --game gabata --result --proof whole --threads 1")
        .says(&["Proven: South wins", "kboo verify whole"]);
    let whole = sandbox.text("whole");
    for form in saved_forms(&whole) {
        sandbox.write("saved", form);
        sandbox.run("kboo verify saved").says(&["Valid: South wins in gabata"]);
    }
    let (header, signs) = whole.split_once('\n').unwrap();
    let start = "3-3-3-3-3-3-3-3-3-3-3-3-3-3-3-3-3-3-0-0-S";
    for (text, parts) in [
        (format!("{header}\nz{}", &signs[1..]), &["line 2", start, "`z` is no legal move"][..]),
        (format!("{header}\n{}", &signs[..1]), &[&format!("after {}", &signs[..1]), "the proof ends before"]),
        (format!("{header}\n="), &[start, "has not been proven before"]),
        (format!("{header}\n#"), &[start, "names no tables"]),
        (format!("{whole}A"), &["after the end"]),
        (whole.replace("\"win\"", "\"loss\""), &[start, "must all be answered"]),
        (whole.replace("\"version\":1", "\"version\":9"), &["format 9"]),
        (whole.replace("0-0-S", "0-0"), &["`start`"]),
        (whole[..40].to_owned(), &["damaged"]),
        ("notes".to_owned(), &["not a file that"]),
    ] {
        sandbox.write("changed", text);
        sandbox.run("kboo verify changed").refuses(parts);
    }
    sandbox.write("changed", format!("{header}\n{}", &signs[..signs.len() / 2]));
    let ran = sandbox.run("kboo verify changed --json");
    let answer: Value = serde_json::from_str(&ran.out).unwrap();
    assert!(ran.status == Some(2) && answer["valid"] == false && answer["result"].is_null());
    let replayed = sandbox.run(&format!(
        "kboo replay --game gabata --moves {} --json",
        answer["flaw"]["moves"].as_str().unwrap()
    ));
    assert_eq!(replayed.json()["position"], answer["flaw"]["position"]);
    sandbox.run("kboo verify whole --game ayo").refuses(&["gabata", "ayo"]);
}

/// Two seeds chase each other round the board, and whoever holds both when the position comes again wins.
#[test]
fn a_proof_that_leans_on_a_repetition_cannot_be_used_on_another_line() {
    let sandbox = Sandbox::new();
    let solve = |start: &str, name: &str| {
        sandbox
            .run(&format!("kboo solve --game oware --result --position {start} --proof {name} --json"))
            .json()["result"]
            .clone()
    };
    let (start, later) = ("0-0-0-0-0-1-0-0-0-0-0-1-23-23-N", "1-0-0-0-0-1-0-0-0-0-0-0-23-23-S");
    let after_f =
        sandbox.run(&format!("kboo solve --game oware --result --position {start} --moves f --json")).json();
    assert_eq!(claim(&after_f), json!([later, "draw"]));
    assert_eq!(solve(later, "alone"), "win");
    sandbox.write(
        "moved",
        sandbox.text("alone").replace(later, start).replace("\"moves\":\"\"", "\"moves\":\"f\""),
    );
    sandbox.run("kboo verify moved").refuses(&["no valid proof"]);

    let by_tables = |start: &str, moves: &str| {
        let claim = json!({ "format": "kboo proof", "version": 1, "rules": "preset = 'oware'", "start": start, "moves": moves, "result": "win", "table_seeds": 2 });
        sandbox.write("tables", format!("{claim} #"));
        sandbox.run("kboo verify tables")
    };
    by_tables(later, "").says(&["Valid"]);
    by_tables(start, "f").refuses(&["the tables do not decide"]);
}

#[test]
fn a_proof_that_names_tables_is_checked_with_given_or_rebuilt_ones() {
    let sandbox = Sandbox::new();
    sandbox.run("kboo tables build --seeds 9 --out nine").ok();
    sandbox.run("kboo tables build --seeds 3 --out three").ok();
    let solve = "kboo solve --tables nine --position 1-1-1-1-1-1-1-1-1-1-1-1-0-0-S --result --proof proof";
    sandbox.run(solve).says(&["Proven: North wins"]);
    sandbox.run("kboo verify proof").says(&["tables of 9 seeds"]);
    sandbox.run("kboo verify proof --tables nine").says(&["Valid"]);
    sandbox.run("kboo verify proof --tables three").refuses(&["needs endgame tables of 9 seeds"]);
    sandbox.run(solve).refuses(&["--proof", "exists"]);
}

#[test]
fn a_stopped_search_goes_on_from_its_state() {
    let sandbox = Sandbox::new();
    let ran = sandbox.run("kboo solve --result --ms 30 --state open --proof proof --json");
    assert_has(&ran.err, &["proof is not written", "goes on from open"]);
    let open = ran.json();
    assert!(open["result"].is_null() && open["proven"] == false && !sandbox.path("proof").exists());

    let rules = kboo::Rules::preset("ayo").unwrap();
    let solve = |path: &str, nodes| {
        let network = kboo::champion(&rules).unwrap();
        let solver =
            kboo::solve::ResultSolver::new(&rules, None).guided_by(|| network.evaluator()).on_one_thread();
        let limit = kboo::Limit::default().nodes(nodes);
        solver
            .saving_to(&sandbox.path(path))
            .unwrap()
            .solve(&kboo::Game::new(&rules), &limit, |_| {})
            .unwrap()
    };
    let whole = solve("whole", 100_000_000);
    let starts = (1..100).find(|_| solve("parts", whole.nodes / 4).result().is_some());
    assert!(whole.result().is_some() && starts.is_some_and(|starts| starts > 1), "{starts:?}");
    assert_eq!(sandbox.run("kboo solve --game ayo --result --state parts --json").json()["nodes"], 0);

    let state = sandbox.read("parts");
    sandbox.run("kboo solve --game gabata --result --state parts").refuses(&["parts", "ayo", "gabata"]);
    for (bytes, cause) in [(&state[..state.len() - 1], "damaged"), (b"notes", "did not write it")] {
        sandbox.write("other", bytes);
        sandbox.run("kboo solve --game ayo --result --state other").refuses(&["other", cause]);
        assert!(sandbox.read("other") == bytes);
    }
}

#[test]
fn oware_has_tables_of_bounds_that_the_solvers_never_contradict() {
    let sandbox = Sandbox::new();
    let built = sandbox.run("kboo tables build --game oware --seeds 9 --out oware.tables --json").json();
    assert_eq!(built["bounds"], true);
    sandbox
        .run("kboo suite build --tables oware.tables --count 40 --min-seeds 3 --player greedy --out suite")
        .ok();
    let (rules, tables) = (
        kboo::Rules::preset("oware").unwrap(),
        kboo::solve::Tables::open(sandbox.path("oware.tables")).unwrap(),
    );
    let (none, limit, mut compared) =
        (kboo::solve::Tables::new(&rules).unwrap(), kboo::Limit::default().nodes(100_000), 0);
    for line in sandbox.text("suite").lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        let Some(position) = line["position"].as_str().map(|text| rules.parse_position(text).unwrap()) else {
            continue;
        };
        let (game, decided) = (
            kboo::Game::from_position(&rules, position),
            tables.result(&position, position.mover()).unwrap(),
        );
        assert_eq!(tables.margin(&position, position.mover()), None);
        let searched =
            kboo::solve::ResultSolver::new(&rules, Some(&none)).solve(&game, &limit, |_| {}).unwrap();
        let margins = kboo::solve::Solver::new(&rules, None).solve(&game, &limit, |_| {}).unwrap();
        assert!((searched.at_least..=searched.at_most).contains(&decided), "{line}");
        assert!((margins.low.signum()..=margins.high.signum()).contains(&(decided as i32)), "{line}");
        compared += usize::from(searched.result().is_some());
    }
    assert!(compared >= 10, "{compared}");
    let errors = |player| {
        sandbox.run(&format!("kboo suite score suite --game oware --player {player} --json")).json()["errors"]
            .as_u64()
    };
    assert!(errors("champion,nodes=500,tables=oware.tables") < errors("random"));
}

#[test]
fn a_run_of_oware_has_a_truth_curve_unless_its_file_names_the_first_recipe() {
    let sandbox = Sandbox::new();
    for (recipe, has_truth) in [(1, false), (2, true)] {
        let run = format!("run = {{ iterations = 1, table_boards = 700_000, recipe = {recipe} }}");
        sandbox.write("o.toml", format!("game.preset = 'oware'\n{run}\nrating.share = 0"));
        sandbox.run(&format!("trainer --config o.toml --set run.dir=run{recipe}")).ok();
        assert_eq!(sandbox.metrics(&format!("run{recipe}"))[0]["truth_policy"].is_number(), has_truth);
    }
}

#[test]
fn analysis_and_studies_tell_what_is_proven() {
    let sandbox = Sandbox::new();
    let solved = sandbox.run("kboo solve --game ayo --result --threads 1 --json").json();
    let moves = solved["best"].as_str().unwrap();
    let analyze = format!("kboo analyze --game ayo --moves {moves} --player champion,nodes=50");
    let analysis = sandbox.run(&format!("{analyze} --solver-ms 600000 --json")).json();
    assert!(
        analysis["result"] == "loss"
            && analysis["moves"].as_array().unwrap().iter().all(|found| found["result"] == "loss")
    );
    assert!(sandbox.run(&format!("{analyze} --solver-ms 0 --json")).json()["result"].is_null());

    sandbox.write("game.ogn", "[Variant \"kalah\"]\n[Rules \"{ houses = 3, seeds = 2 }\"]\n\n1. A");
    let turn = &sandbox.run("kboo analyze game.ogn --player alphabeta --json").json()["turns"][0];
    assert!(turn["result"] == "win" && turn["played"]["result"] != "win", "{turn}");

    let study = sandbox.run("kboo study openings --game ayo --moves CaDd --player champion,nodes=50 --games 1 --ms 2000 --json").json();
    assert!(
        study["result"] == "win" && study["favours"] == "South" && study["next"][0]["result"] == "win",
        "{study}"
    );

    let study =
        sandbox.run("kboo study rules --game gabata --vary seeds=3 --ms 4000 --seconds 0 --json").json();
    let row = &study["tables"][0];
    assert!(row["result"] == "win" && row["favours"] == "South" && row["margin"].is_null(), "{row}");
}
