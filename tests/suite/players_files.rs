//! The files and programs that players have: their records, their books and their clients.

use kboo::arena::Match;
use kboo::rules::{Record, Seat};
use kboo::{Evaluator, Network, Rules};

use crate::support::{Sandbox, assert_has};

const SQUARES: &str = "1. d1e2 b2c1 2. f1b2";
const ROWS: &str = "2S,1,4S,2,1S/3,7S,1S,2S 17 14 N 30";
const ROWS_AS_OURS: &str = "0-0-0-7-1-2-1-0-0-4-0-2-17-14-N";

#[test]
fn squares_are_read_wherever_moves_are() {
    let sandbox = Sandbox::new();
    sandbox.write("game.pgn", format!("[P1 \"one\"]\n[P2 \"two\"]\n[Variant \"Oware\"]\n\n{SQUARES} *"));
    let wanted = sandbox.run("kboo replay --game oware --moves DeF --json").json();
    assert_eq!(sandbox.run("kboo replay game.pgn --json").json()["position"], wanted["position"]);
    assert_eq!(sandbox.run("kboo replay --game game.pgn --moves d1e2,b2c1,f1c2 --json").status, Some(2));
    assert_eq!(
        sandbox.run("kboo replay --game game.pgn --moves d1e2,b2c1,f1b2 --json").json()["position"],
        wanted["position"]
    );
    sandbox.run("kboo replay game.pgn --list").says(&["one", "two"]);
    sandbox.write("wrong.pgn", "[Variant \"Oware\"]\n\n1. d1e2 b2a1 *");
    sandbox.run("kboo replay wrong.pgn").refuses(&["game 1", "move 2", "`b2a1` does not fit", "falls in c1"]);
}

#[test]
fn a_position_in_rows_is_read_wherever_positions_are() {
    let (sandbox, oware) = (Sandbox::new(), Rules::preset("oware").unwrap());
    for text in [format!("[FEN \"{ROWS}\"]\n\n*"), ROWS.to_owned(), format!("position fen {ROWS} moves")] {
        assert_eq!(
            Record::parse_all(&text, &oware).unwrap()[0].game().position_text(),
            ROWS_AS_OURS,
            "{text}"
        );
    }
    let mut command = sandbox.command("kboo replay --game toguz --json --position");
    let row = "9S,9S,9S,9S,9S,9S,9S,9S,9S";
    let seen =
        crate::support::Ran::from(command.arg(format!("{row}/{row} 0 0 N 1")).output().unwrap()).json();
    assert_eq!(seen["position"], format!("{}0-0-N-_", "9-".repeat(18)));
    sandbox.write("book", format!("{ROWS}\n"));
    sandbox.run("kboo match greedy random --game oware --openings book --games 2 --save played.ogn").ok();
    assert_has(&sandbox.text("played.ogn"), &[ROWS_AS_OURS]);
    let answer =
        sandbox.pipe(&format!("position fen {ROWS}\ngo nodes 10\n"), "kboo engine --game oware").ok().out;
    assert!(["a", "d", "f"].iter().any(|hole| answer.contains(&format!("bestmove {hole}"))), "{answer}");
    assert_has(&oware.parse_position("4S,4/7 0 0 S 1").unwrap_err().to_string(), &["its rows"]);
}

#[test]
fn a_game_is_known_by_its_name_its_notation_or_the_users_table() {
    let sandbox = Sandbox::new();
    let position =
        |words: &str| sandbox.run(&format!("kboo replay {words} --json")).json()["position"].clone();
    sandbox.copy_in("configs/bestemshe.toml", "bestemshe.toml");
    sandbox.write("named.pgn", "[Variant \"Bestemshe\"]\n\n1. 32 *");
    sandbox.write("unknown.pgn", "[Variant \"Five pits\"]\n\n1. 32 *");
    let wanted = position("--game bestemshe.toml --moves C");
    for words in [
        "named.pgn",
        "named.pgn --game bestemshe.toml",
        "unknown.pgn --game bestemshe",
        "--game toguz{houses=5,seeds=5,capture='even'} --moves 3",
    ] {
        assert_eq!(position(words), wanted, "{words}");
    }
    sandbox.run("kboo replay unknown.pgn").refuses(&["unknown game `Five pits`"]);
    sandbox.write("playok.pgn", "[Site \"PlayOK\"]\n[Result \"1-0\"]\n\n1. 98(10) 22(10) 1-0");
    assert_eq!(position("playok.pgn"), position("--game toguz --moves Ib"));
    sandbox.run("kboo replay playok.pgn --game oware").refuses(&["toguz"]);
}

#[test]
fn a_book_may_be_records_and_a_long_one_is_sampled() {
    let sandbox = Sandbox::new();
    let lines = ["A", "B", "C", "D", "E", "F"].map(|first| {
        ["a", "b", "c"].map(|second| format!("[Variant \"oware\"]\n\n1. {first} {second} *\n\n"))
    });
    sandbox.write("book.ogn", lines.as_flattened().concat());
    let starts = |games: usize, seed: u64| {
        let file = format!("{games}-{seed}.ogn");
        sandbox
            .run(&format!(
                "kboo match greedy random --openings book.ogn --games {games} --seed {seed} --save {file}"
            ))
            .says(&["at oware"]);
        let games = Record::parse_all(&sandbox.text(&file), &Rules::default()).unwrap();
        games.iter().step_by(2).map(|game| kboo::rules::letters(&game.moves()[..2])).collect::<String>()
    };
    assert!(starts(36, 1).starts_with("AaAbAcBa"));
    assert!(starts(12, 1) != starts(12, 2) && starts(12, 3).contains(['D', 'E', 'F']));
    sandbox
        .run("kboo match greedy random --openings book.ogn --game kalah")
        .refuses(&["book.ogn, game 1", "oware"]);
    sandbox.run("kboo match greedy random --openings 12-1.ogn").refuses(&["game 1", "already over"]);
}

#[test]
fn the_engine_keeps_to_searchmoves_and_says_what_it_does_not_do() {
    let sandbox = Sandbox::new();
    let best = |answer: &str| {
        Vec::from_iter(answer.lines().filter_map(|line| line.strip_prefix("bestmove ")).map(str::to_owned))
    };
    let ending = "position fen 1-0-0-2-0-1-0-1-0-0-0-1-21-21-S";
    for player in ["champion", "level=3", "alphabeta", "rollouts", "random", "champion,adapt=true"] {
        for (position, moves) in
            [("position startpos", "A B"), ("position startpos moves F", "cd"), (ending, "A"), (ending, "D")]
        {
            let commands = format!(
                "{position}\ngo nodes 300\ngo searchmoves {moves} nodes 300\ngo nodes 300 searchmoves {moves}\n"
            );
            let answer =
                sandbox.pipe(&commands, &format!("kboo engine --game oware --player {player}")).ok().out;
            assert!(
                best(&answer)[1..].iter().filter(|hole| moves.contains(*hole)).count() == 2,
                "{player}: {answer}"
            );
        }
    }
    let commands = "go nodes 2000\ngo nodes 9 searchmoves A\ngo nodes 2000\ngo searchmoves a\ngo mate 3 nodes 9\nregister later\njoho debug on\n";
    let answer = sandbox.pipe(commands, "kboo engine --game oware").ok().out;
    let moves = best(&answer);
    assert!(moves[0] != "A" && moves[2] == moves[0] && moves[3] == "0000" && moves[4] != "0000", "{answer}");
    assert_has(&answer, &["`searchmoves a`", "does not support `go mate 3`", "no registration", "debugging"]);
}

/// Games of a decent player, each given up once its loser is eight seeds behind, with a tag for how.
fn resigned(games: usize, seed: u64, termination: &str) -> Vec<Record> {
    let rules = Rules::default();
    let player = kboo::player("champion,nodes=16", &rules).unwrap();
    let openings = kboo::arena::random_openings(&rules, games, seed);
    let played =
        Match::new(&rules, [&player, &player], games).openings(&openings).first_as_south().play().unwrap();
    let given_up = |game: &kboo::arena::MatchGame| {
        let whole = Record::new(&rules, game.start, game.moves.clone()).unwrap();
        let winner = whole.game().score()?.winner()?;
        let is_hopeless = |at: &usize| whole.game_after(*at).position().bank_lead(winner) >= 8;
        let moves = kboo::rules::letters(&game.moves[..(1..game.moves.len()).find(is_hopeless)?]);
        let result = if winner == Seat::South { "1-0" } else { "0-1" };
        Record::parse_all(
            &format!("[Result \"{result}\"]\n[Termination \"{termination}\"]\n\n{moves}"),
            &rules,
        )
        .unwrap()
        .pop()
    };
    played.iter().filter_map(given_up).collect()
}

/// Trains only on these games, in two starts.
fn learn(sandbox: &Sandbox, run: &str, games: &[Record]) -> Network {
    sandbox.write("games.ogn", games.iter().map(|game| format!("{game}\n")).collect::<String>());
    sandbox.write("c.toml", "replay.records = 'games.ogn'\nselfplay.games = 0\nrun.table_boards = 0\nrating.share = 0\nnetwork.value = 'scalar'");
    for iterations in [20, 60] {
        let ran = sandbox
            .run(&format!("trainer --config c.toml --set run.dir={run} --set run.iterations={iterations}"))
            .ok();
        assert!(
            !ran.err.contains("left out")
                && !ran.err.contains("Falling back")
                && !ran.err.contains("Warning"),
            "{}",
            ran.err
        );
    }
    Network::load(sandbox.path(run)).unwrap()
}

#[test]
fn resigned_games_teach_their_moves_and_results_and_those_lost_on_time_their_moves() {
    let (sandbox, held_out) = (Sandbox::new(), resigned(100, 2, ""));
    for (run, termination, teaches_results) in
        [("resigned", "Normal", true), ("flagged", "Time forfeit", false)]
    {
        let games = resigned(600, 1, termination);
        let mut evaluator = learn(&sandbox, run, &games).evaluator();
        let (mut right, mut by_chance, mut moves, mut value) = (0.0, 0.0, 0.0, 0.0);
        for record in &held_out {
            let mut logits = [0.0; 6];
            for (at, &hole) in record.moves().iter().enumerate().skip(6) {
                let game = record.game_after(at);
                evaluator.evaluate(game.state(), &mut logits);
                let best = game.state().legal().max_by(|a, b| logits[*a].total_cmp(&logits[*b]));
                right += f64::from(best == game.action_of(hole));
                (by_chance, moves) = (by_chance + 1.0 / game.state().legal().len() as f64, moves + 1.0);
            }
            let (game, score) = (record.game(), record.score().unwrap());
            value +=
                evaluator.evaluate(game.state(), &mut logits) * score.margin(game.mover()).signum() as f32;
        }
        let (right, by_chance, value) = (right / moves, by_chance / moves, value / held_out.len() as f32);
        let score = sandbox
            .run(&format!("kboo match {run},nodes=0 random --games 400 --seed 1 --json"))
            .json()["score"]
            .as_f64()
            .unwrap();
        println!(
            "{} games, {run}: {right:.3} of the moves against {by_chance:.3}, value {value:.2}, score {score}",
            games.len()
        );
        assert!(right > 1.5 * by_chance && score > 0.9 && (value > 0.5) == teaches_results);
    }
}
