//! Levels, their estimate, and playing the opponent.

use kboo_rules::{Record, Rules, Seat};
use serde_json::Value;

use crate::support::{Sandbox, assert_has};

fn score(sandbox: &Sandbox, arguments: &str) -> f64 {
    sandbox.run(&format!("kboo match {arguments} --seed 1 --json")).json()["score"].as_f64().unwrap()
}

#[test]
fn higher_levels_win_and_the_highest_are_the_shipped_networks() {
    let sandbox = Sandbox::new();
    for name in Rules::preset_names() {
        let rules = Rules::preset(name).unwrap();
        let skills = kboo_arena::Levels::of(&rules).skills;
        assert!(skills.is_sorted() && (skills[0], skills[9]) == (0.0, 1.0), "{name}");
        assert!(score(&sandbox, &format!("level=4 Level=1 --game {name} --games 100")) > 0.65, "{name}");
    }
    sandbox.copy_in("crates/arena/references/kboo/strong.safetensors", "plain");
    let analysis = |player| {
        let mut found = sandbox.run(&format!("kboo analyze --player {player} --moves Cf --json")).json();
        assert_eq!(found["player"].take(), player);
        found
    };
    assert_eq!(analysis("level=10"), analysis("plain,search=plain"));
    assert_eq!(analysis("level=11"), analysis("champion"));
    assert_eq!(analysis("level=12"), analysis("champion,nodes=100000"));
    sandbox.write("small.toml", "game.houses = 4");
    let ran = sandbox.run("kboo match level=8 level=1 --game small.toml --games 40 --seed 1 --json");
    assert_eq!(ran.out.matches("rollouts").count(), 2);
    assert!(ran.json()["score"].as_f64() > Some(0.65));
}

#[test]
fn a_beginner_takes_a_large_catch_but_does_not_always_play_alike() {
    let sandbox = Sandbox::new();
    let moves = |position: &str| -> Vec<String> {
        let commands = format!("position {position}\ngo\n").repeat(100);
        let out = sandbox.pipe(&commands, "kboo engine --player level=1 --seed 1").ok().out;
        out.lines().filter_map(|line| line.strip_prefix("bestmove ")).map(str::to_owned).collect()
    };
    let count = |moves: &[String], letter| moves.iter().filter(|&found| found == letter).count();
    assert!(count(&moves("fen 4-4-4-4-5-3-4-2-1-2-4-4-4-3-S"), "E") >= 75);
    let first = moves("startpos");
    assert!(["A", "B", "C", "D", "E", "F"].iter().all(|letter| count(&first, letter) > 0));
}

#[test]
fn a_level_searches_alike_whatever_it_is_given() {
    let sandbox = Sandbox::new();
    sandbox.write("small.toml", "game.houses = 5");
    for (game, level, nodes) in [("kboo", 10, 10_000), ("kboo", 11, 10_000), ("small.toml", 11, 4000)] {
        for go in ["go nodes 50000", "go movetime 60000", "go depth 14", "go depth 2"] {
            let engine = format!("kboo engine --game {game} --option Level={level} --threads 1");
            sandbox
                .pipe(&format!("position startpos\n{go}\n"), &engine)
                .says(&[&format!("info nodes {nodes} ")]);
        }
    }
}

#[test]
fn one_game_tells_the_levels_of_both_players() {
    let sandbox = Sandbox::new();
    let near = |&(south, north): &(u64, u64)| {
        let line = format!(
            "kboo study game --south level={south} --north level={north} --player champion,nodes=0 --json"
        );
        let study = sandbox.run(&line).json();
        let is_near =
            |seat: usize, level: u64| study["players"][seat]["level"].as_u64().unwrap().abs_diff(level) <= 1;
        usize::from(is_near(0, south)) + usize::from(is_near(1, north))
    };
    assert!([(1, 4), (5, 2), (3, 8), (9, 6), (7, 10)].iter().map(near).sum::<usize>() >= 8);
}

/// Ten-seed endgames, with banks such that South, to move, gets this margin by best play.
fn endgames(sandbox: &Sandbox, margin: i64) -> String {
    let (rules, tables) = (&Rules::default(), kboo::solve::Tables::open(sandbox.path("t")).unwrap());
    let mut solver = kboo::solve::Solver::new(rules, Some(&tables));
    let with_banks = |number: u64| {
        let mut holes = [0; 12];
        (0..10).for_each(|seed| {
            holes[((number.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (6 * seed)) % 12) as usize] += 1
        });
        let board = holes.map(|seeds: u8| seeds.to_string()).join("-");
        let game = kboo::Game::from_position(rules, rules.parse_position(&format!("{board}-0-0-S")).unwrap());
        let solution = solver.solve(&game, &kboo::Limit::default(), |_| {}).unwrap();
        let lead = margin - i64::from(solution.margin);
        (!solution.best.is_empty()).then(|| format!("{board}-{}-{}-S\n", 7 + lead.max(0), 7 - lead.min(0)))
    };
    (1..).filter_map(with_banks).take(150).collect()
}

/// South's margins in the games that `player` had as South.
fn margins(sandbox: &Sandbox, player: &str, opponent: &str) -> Vec<i32> {
    sandbox.write("games.ogn", "");
    score(sandbox, &format!("{player} {opponent} --openings openings --games 300 --save games.ogn"));
    let records = Record::parse_all(&sandbox.text("games.ogn"), &Rules::default()).unwrap();
    records.iter().step_by(2).map(|record| record.game().score().unwrap().margin(Seat::South)).collect()
}

#[test]
fn adapting_keeps_what_is_proven_and_saves_more_of_what_is_lost() {
    let sandbox = Sandbox::new();
    sandbox.run("kboo tables build --seeds 10 --out t").ok();
    for margin in [0, 2] {
        sandbox.write("openings", endgames(&sandbox, margin));
        for opponent in ["champion,tables=t", "level=2"] {
            let margins = margins(&sandbox, "champion,nodes=500,tables=t,adapt=true", opponent);
            assert!(margins.iter().all(|&got| i64::from(got) >= margin), "{opponent}: {margins:?}");
        }
    }
    sandbox.write("openings", endgames(&sandbox, -6));
    for player in ["champion,nodes=2000", "champion,nodes=2000,tables=t"] {
        let points = |player: &str| -> i32 {
            margins(&sandbox, player, "alphabeta,depth=2").iter().map(|got| got.signum()).sum()
        };
        assert!(points(&format!("{player},adapt=true")) > points(player), "{player}");
    }
}

#[test]
fn adapting_takes_a_proven_win_before_a_better_hope() {
    let sandbox = Sandbox::new();
    let games = "kboo match level=3 level=3 --games 30 --seed 1 --save games.ogn";
    sandbox.run(games).ok();
    sandbox.run("kboo tables build --seeds 10 --out t").ok();
    let mut wins = 0;
    for record in Record::parse_all(&sandbox.text("games.ogn"), &Rules::default()).unwrap() {
        let games = (0..record.moves().len()).map(|moves| record.game_after(moves));
        for game in games.filter(|game| (11..14).contains(&game.position().seeds_on_board())).take(10) {
            let player = "champion,nodes=50,tables=t,adapt=true";
            let found = sandbox
                .run(&format!("kboo analyze --player {player} --position {} --json", game.position_text()))
                .json();
            let is_win = |found: &Value| found["proven"] == true && found["value"].as_f64() > Some(0.0);
            if found["moves"].as_array().unwrap().iter().any(is_win) {
                assert!(is_win(&found["moves"][0]), "{found}");
                wins += 1;
            }
        }
    }
    assert!(wins > 0);
}

#[test]
fn play_ends_with_the_persons_level_and_costliest_mistake() {
    let ran =
        Sandbox::new().pipe("A\n", "kboo play --opponent level=2 --position 4-4-4-4-5-3-4-2-1-2-4-4-4-3-S");
    let ran = ran.says(&["You played like level", "from 1 move)", "costliest mistake was A at move 1"]);
    assert_has(&ran.out, &["where E was worth"]);
    let given = Sandbox::new().pipe("C\n", "kboo play --opponent greedy --moves AaBb");
    given.says(&["from 1 move)"]);
    let hinted = Sandbox::new().pipe("C\nc\nhint\nA\na\n", "kboo play --opponent human");
    hinted.says(&["from 1 move)", "from 2 moves)"]);
}

#[test]
fn settings_that_a_level_cannot_take_are_refused() {
    let refused = |player: &str, parts: &[&str]| {
        Sandbox::new().run(&format!("kboo analyze --player {player}")).refuses(parts)
    };
    refused("level=13", &["`level`", "1 to 12"]);
    refused("level", &["KEY=VALUE"]);
    refused("level=3,nodes=5", &["`level`", "`nodes`"]);
    refused("champion,skill=0.5,adapt=true", &["`skill`", "`adapt`"]);
    refused("alphabeta,adapt=true", &["unknown key `adapt`"]);
}

#[test]
fn the_champions_beat_the_networks_of_the_levels() {
    for game in Rules::preset_names() {
        let sandbox = Sandbox::new();
        sandbox.copy_in(&format!("crates/arena/references/{game}/strong.safetensors"), "plain");
        let players = "champion,nodes=16 plain,nodes=16";
        let result =
            sandbox.run(&format!("kboo match {players} --game {game} --games 1000 --seed 1 --json")).json();
        // In the other games, draws or the random openings take most of the points.
        let least = if ["kboo", "oware", "toguz"].contains(&game) { 0.55 } else { 0.5 };
        assert!(result["score_low"].as_f64() > Some(least), "{game}: {result}");
    }
}
