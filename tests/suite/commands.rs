//! The commands of `kboo`, run as a user runs them.

use kboo::Rules;
use serde_json::json;

use crate::support::{Ran, Sandbox, assert_has, saved_forms};

const COLLINS: &str = "4-4-4-4-5-3-4-2-1-2-4-4-4-3-S";

#[test]
fn replay_and_perft_print_what_scripts_read() {
    let sandbox = Sandbox::new();
    let expected = json!({ "position": "4-4-4-4-0-4-5-0-0-0-4-4-12-3-N", "legal": "aef", "over": false, "score": null, "moves": "E" });
    assert_eq!(sandbox.run(&format!("kboo replay --position {COLLINS} --moves E --json")).json(), expected);
    assert_eq!(sandbox.run("kboo perft --depth 4 --game Kalah").ok().out, "942\n");
    assert_eq!(
        sandbox.run("kboo games --json").json().as_array().unwrap().len(),
        Rules::preset_names().count()
    );
}

#[test]
fn every_player_sees_collinss_catch() {
    for player in ["greedy", "alphabeta,depth=4", "rollouts,nodes=5000", "champion"] {
        let analysis =
            Sandbox::new().run(&format!("kboo analyze --player {player} --position {COLLINS} --json")).json();
        assert_eq!(
            (&analysis["best"], &analysis["moves"][0]["move"]),
            (&"E".into(), &"E".into()),
            "{player}"
        );
        assert!(analysis["moves"][0]["value"].as_f64() > Some(0.0));
    }
}

#[test]
fn play_tells_catches_hints_undoes_and_asks_again() {
    let ran = Sandbox::new()
        .pipe("Z\nhint\ne\r\nundo\nundo\nA\n", &format!("kboo play --opponent greedy --position {COLLINS}"));
    let ran = ran.says(&[
        "`Z` is not a legal move",
        "Hint: E",
        "South plays E and catches 8",
        "Took back E",
        "no move of yours",
    ]);
    assert_has(&ran.out, &["The moves: A"]);
}

#[test]
fn a_whole_game_can_be_played_on_every_board() {
    for name in Rules::preset_names() {
        let letters: String = Rules::preset(name).unwrap().holes().map(|hole| format!("{hole}\n")).collect();
        let sandbox = Sandbox::new();
        sandbox.write("moves", letters.repeat(500));
        let mut command = sandbox.command(&format!("kboo play --game {name} --opponent random --seed 1"));
        let ran =
            Ran::from(command.stdin(std::fs::File::open(sandbox.path("moves")).unwrap()).output().unwrap());
        let out = ran.says(&["Game over"]).out;
        assert!(
            out.lines().all(|line| line.len() < 250 || line.starts_with("The moves")),
            "long turns are shown briefly"
        );
    }
}

#[test]
fn a_champion_ships_for_every_preset_and_rollouts_stand_in_elsewhere() {
    let sandbox = Sandbox::new();
    for name in Rules::preset_names() {
        let ran = sandbox.run(&format!(
            "kboo match champion,nodes=30 rollouts,nodes=30 --game {name} --games 100 --seed 1 --json"
        ));
        assert!(ran.err.lines().all(|line| line.starts_with("The seat decided")), "{name}: {}", ran.err);
        assert!(ran.json()["score"].as_f64() > Some(0.6), "{name}");
    }
    sandbox.write("small.toml", "game.houses = 3");
    sandbox.pipe("A\n", "kboo play --game small.toml").says(&["against rollouts", "North plays"]);
}

#[test]
fn a_match_varies_its_openings_and_repeats_with_its_seed() {
    let sandbox = Sandbox::new();
    let play = |threads: u32| {
        sandbox
            .run(&format!(
                "kboo match alphabeta,depth=4 alphabeta,depth=2 --games 60 --seed 3 --threads {threads} --json"
            ))
            .json()
    };
    let result = play(1);
    let number = |key: &str| result[key].as_f64().unwrap();
    assert_eq!((number("wins") + number("draws") + number("losses"), number("distinct_games")), (60.0, 60.0));
    assert_eq!(number("score"), (number("wins") + number("draws") / 2.0) / 60.0);
    assert!(
        0.0 < number("elo_low") && number("elo_low") < number("elo") && number("elo") < number("elo_high")
    );
    assert_eq!(play(3), result);
}

#[test]
fn each_opening_of_a_file_is_played_from_both_seats() {
    let sandbox = Sandbox::new();
    for form in saved_forms("# déjà gagné\n0-0-0-0-0-1-1-0-0-0-0-0-30-16-S\n\n") {
        sandbox.write("openings.txt", form);
        let result = sandbox.run("kboo match greedy random --games 10 --openings openings.txt --json").json();
        assert_eq!([&result["wins"], &result["losses"], &result["distinct_games"]], [5, 5, 2]);
    }
    sandbox.write("openings.txt", format!("{COLLINS}\n4-4-S\n"));
    sandbox.run("kboo match greedy random --openings openings.txt").refuses(&["openings.txt, line 2"]);
}

#[test]
fn a_tournament_orders_its_players_on_one_scale() {
    let rows = Sandbox::new()
        .run("kboo tournament greedy random alphabeta,depth=4 --games 100 --seed 1 --json")
        .json();
    assert_eq!([0, 1, 2].map(|at| &rows[at]["player"]), ["alphabeta,depth=4", "greedy", "random"]);
    assert!(rows[0]["elo_low"].as_f64() > rows[1]["elo_high"].as_f64());
    assert!((0..3).map(|at| rows[at]["elo"].as_f64().unwrap()).sum::<f64>().abs() < 1e-6);
}

#[test]
fn a_search_on_several_threads_repeats_with_its_seed() {
    let analyse =
        || Sandbox::new().run("kboo analyze --player rollouts,nodes=60000 --seed 1 --threads 3").ok().out;
    assert_eq!(analyse(), analyse());
}

#[test]
fn a_closed_pipe_ends_a_command_quietly() {
    let (sandbox, (reader, writer)) = (Sandbox::new(), std::io::pipe().unwrap());
    drop(reader);
    assert_eq!(Ran::from(sandbox.command("kboo games").stdout(writer).output().unwrap()).ok().err, "");
}

#[test]
fn bench_gives_its_figures_and_the_signature_of_this_search() {
    let figures = Sandbox::new().run("kboo bench --ms 1 --json").json();
    for key in ["env_steps_per_s", "selfplay_sims_per_s", "learner_samples_per_s"] {
        assert!(figures[key].as_f64() > Some(0.0), "{key}");
    }
    // A refactoring or a speed-up leaves this alone. Change it only with the behaviour, on purpose.
    assert_eq!(figures["signature"], 593009810);
}

#[test]
fn bench_calculates_what_more_cores_would_gain() {
    let sandbox = Sandbox::new();
    let figures = sandbox.run("kboo bench --ms 1 --cores 4 --game kalah --json").json();
    assert!(figures["games_ms"].as_f64() > figures["longest_game_ms"].as_f64(), "{figures}");
    assert!((1.0..=4.0).contains(&figures["calculated_speedup"].as_f64().unwrap()), "{figures}");
    assert_has(&sandbox.run("kboo bench --cores 0").err, &["--cores", "1..=64"]);
}
