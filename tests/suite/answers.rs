//! What is called best, exact, a level or the champion is that.

use std::io::{BufRead, BufReader, Write};

use kboo::rand::SeedableRng;
use kboo::rand::rngs::StdRng;
use kboo::rand::seq::IteratorRandom;
use kboo::search::Puct;
use kboo::solve::{Solver, Tables};
use kboo::{Evaluator, Game, Limit, Rules, Search, SearchOptions, State};
use serde_json::{Value, json};

use crate::support::{Sandbox, assert_has};

#[test]
fn where_no_champion_ships_results_and_records_name_rollouts() {
    let sandbox = Sandbox::new();
    sandbox.copy_in("configs/wari.toml", "wari.toml");
    let players = "champion,nodes=9 level=2 --game wari.toml --games 2 --seed 1";
    let result = sandbox.run(&format!("kboo match {players} --json --save games.ogn")).json();
    assert_eq!(result["players"], json!(["rollouts,nodes=9", "rollouts,level=2"]));
    let named = "rollouts,nodes=9 rollouts,level=2 --game wari.toml --games 2 --seed 1";
    sandbox.run(&format!("kboo match {named} --save named.ogn")).ok();
    assert_eq!(sandbox.text("games.ogn"), sandbox.text("named.ogn"));
    for command in [
        format!("match {players}"),
        format!("tournament {players} --json"),
        "rate champion,nodes=9 --game wari.toml --games 4 --json".to_owned(),
        "analyze --game wari.toml --solver-ms 0 --json".to_owned(),
    ] {
        let out = sandbox.run(&format!("kboo {command}")).says(&["rollouts"]).out;
        assert!(!out.contains("champion"), "{out}");
    }
    let train = "trainer --config wari.toml --set run.iterations=1 --set run.table_boards=0 --set run.init_from=champion";
    assert_has(&sandbox.run(train).ok().err, &["from the champion of oware"]);
}

#[test]
fn the_best_move_is_never_worse_than_what_is_proven() {
    let sandbox = Sandbox::new();
    let found = sandbox.run("kboo analyze --game ayo --player greedy --solver-ms 60000 --json").json();
    let result_of = |letter: &Value| {
        found["moves"].as_array().unwrap().iter().find(|each| each["move"] == *letter).unwrap()["result"]
            .clone()
    };
    assert_eq!([result_of(&found["best"]), result_of(&found["choice"])], ["win", "loss"], "{found}");
    assert_eq!(found["line"], found["best"]);

    sandbox.write("small.toml", "game = { preset = 'kalah', houses = 3, seeds = 2 }");
    sandbox.run("kboo match random random --game small.toml --games 8 --seed 1 --save games.ogn").ok();
    let turns = |number| {
        sandbox.run(&format!("kboo analyze games.ogn --number {number} --player random --json")).json()["turns"].take()
    };
    let turns: Vec<Value> = (1..=8).flat_map(|number| turns(number).as_array().unwrap().clone()).collect();
    assert!(turns.iter().any(|turn| turn["choice"]["move"] != turn["best"]["move"]));
    assert!(
        turns
            .iter()
            .filter(|turn| turn["result"] != "loss")
            .all(|turn| turn["best"]["result"] == turn["result"]),
        "{turns:?}"
    );
}

#[test]
fn a_suite_gives_a_margin_only_where_it_is_exact() {
    for (game, has_margins) in
        [("preset = 'oware'", false), ("repetition = 'owner'", true), ("preset = 'kboo'", true)]
    {
        let (sandbox, table) = (Sandbox::new(), format!("{game}\nhouses = 3\nseeds = 2"));
        sandbox.write("rules.toml", format!("[game]\n{table}"));
        sandbox.run("kboo tables build --game rules.toml --seeds 8 --out tables").ok();
        sandbox.run("kboo suite build --tables tables --count 300 --player random --out suite").ok();
        let (rules, mut margins) = (Rules::from_toml(&table).unwrap(), 0);
        for line in sandbox.text("suite").lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
            let Some(margin) = line["margin"].as_i64() else { continue };
            let game = Game::from_position(
                &rules,
                rules.parse_position(line["position"].as_str().unwrap()).unwrap(),
            );
            let found =
                Solver::new(&rules, None).solve(&game, &Limit::default().nodes(300_000), |_| {}).unwrap();
            assert!((found.low..=found.high).contains(&(margin as i32)), "{line}: {found:?}");
            margins += usize::from(found.proven);
        }
        assert!(margins > 10 || !has_margins, "{game}");
    }
}

#[test]
fn tables_that_are_open_outlast_a_copy_over_their_file() {
    let sandbox = Sandbox::new();
    sandbox.run("kboo tables build --seeds 8 --out tables").ok();
    let (tables, rules) = (Tables::open(sandbox.path("tables")).unwrap(), Rules::default());
    let text = "0-1-0-2-1-1-1-0-0-0-1-1-19-21-S";
    let margin = || tables.margin(&rules.parse_position(text).unwrap(), kboo::rules::Seat::South).unwrap();
    let mut engine = sandbox.command("kboo engine --player champion,tables=tables").spawn().unwrap();
    let (mut input, mut output) =
        (engine.stdin.take().unwrap(), BufReader::new(engine.stdout.take().unwrap()).lines());
    let mut choice = || {
        writeln!(input, "position fen {text}\ngo nodes 1").unwrap();
        output.find(|line| line.as_ref().unwrap().starts_with("bestmove")).map(Result::unwrap)
    };
    let before = (margin(), choice());
    sandbox.write("tables", vec![0x55; sandbox.read("tables").len()]);
    assert_eq!((margin(), choice()), before);
    sandbox.write("tables", "");
    assert_eq!((margin(), choice()), before);
    engine.kill().unwrap();
    engine.wait().unwrap();
}

#[test]
fn random_play_is_level_1_and_levels_rise_without_a_network() {
    let sandbox = Sandbox::new();
    sandbox.write("five.toml", "game.seeds = 5");
    for game in ["five.toml", "sora"] {
        for seed in 1..=2 {
            let file = format!("{game}-{seed}.ogn");
            sandbox
                .run(&format!("kboo match random random --game {game} --games 1 --seed {seed} --save {file}"))
                .ok();
            let study = sandbox.run(&format!("kboo study game {file} --player rollouts,nodes=10")).ok().out;
            let is_long = |line: &&str| {
                line.contains("level ")
                    && line.contains("from ")
                    && line.split(" moves").next().unwrap().rsplit(' ').next().unwrap().len() > 1
            };
            assert!(study.lines().filter(is_long).all(|line| line.contains("level 1 (")), "{study}");
            assert!(game == "sora" || study.lines().filter(is_long).count() == 2, "{study}");
        }
    }
    for [higher, lower] in [[4, 2], [6, 3], [8, 5], [10, 7]] {
        let result = sandbox
            .run(&format!(
                "kboo match level={higher} level={lower} --game five.toml --games 60 --seed 1 --json"
            ))
            .json();
        assert!(result["score"].as_f64() > Some(0.55), "{higher} against {lower}: {result}");
    }
}

/// Likes the first legal move far more than the others, and finds every position even.
struct Lopsided;

impl Evaluator for Lopsided {
    fn evaluate(&mut self, state: &State, logits: &mut [f32]) -> f32 {
        logits[state.legal().next().unwrap()] = 6.0;
        0.0
    }
}

#[test]
fn a_kept_tree_does_not_drown_the_noise_at_the_root() {
    let off_the_favourite = |keeps_tree: bool| {
        let (rng, mut shares) = (&mut StdRng::seed_from_u64(1), Vec::new());
        for _ in 0..200 {
            let mut game = Game::new(&Rules::default());
            (0..4).for_each(|_| game.play_action(game.state().legal().choose(rng).unwrap()).unwrap());
            let mut search = Search::new(&game, SearchOptions::plain());
            for _ in 0..12 {
                let mut policy = Puct::new(32).noise(0.25, 1.0);
                let Some(targets) =
                    search.decide(&mut Lopsided, &mut policy, false, &Limit::default(), rng).unwrap()
                else {
                    break;
                };
                shares.push(1.0 - targets.policy[search.game().state().legal().next().unwrap()]);
                search.advance(targets.action).unwrap();
                if !keeps_tree {
                    search.restart(&search.game().clone());
                }
            }
        }
        shares.iter().sum::<f32>() / shares.len() as f32
    };
    let [kept, fresh] = [true, false].map(off_the_favourite);
    assert!(fresh > 0.08 && (0.85..1.2).contains(&(kept / fresh)), "{kept} against {fresh}");
}
