//! Toguz kumalak and its kin: whole games from elsewhere, the players' notation, and the games of `configs/`.

use kboo::rules::{Record, Seat};
use kboo::{Game, Rules};
use serde_json::json;

use crate::support::{Sandbox, in_checkout};

/// The game playstrategy.org/FgWSk5be. The tests of github.com/Mind-Sports-Games/strategygames hold it and the next two,
/// with their banks. Each move names the hole where its last seed falls, so that every sowing is checked.
const PLAYED: &str =
    "1. 76 98 2. 66 76 3. 12 88 4. 25 89 5. 93 36 6. 49 49 7. 81 24 8. 93 61 9. 53 84 10. 76 91 11. 93 15
12. 13 91 13. 82 74 14. 12 89 15. 22 48 16. 23 78 17. 61 78 18. 67 91 19. 12 82 20. 12 89 21. 93 23
22. 81 92 23. 12 53 24. 12 89 25. 24 92 26. 12 38 27. 91 12 28. 72 12 29. 78 23 30. 81 45 31. 57 89
32. 78 78 33. 67 78 34. 78 89 35. 81 89 36. 31 89 37. 81 12 38. 96";
const WITH_A_TUZDYK: &str =
    "1. 65 65 2. 99 89 3. 23 45 4. 36 14 5. 14 12 6. 12 35 7. 35 59 8. 83 29 9. 94 13 10. 62 12 11. 91 37
12. 91 58 13. 12 12 14. 81 12";
const BESTEMSHE: &str = "1. 32 43 2. 55 12 3. 12 34 4. 25 13 5. 52 35 6. 51 44 7. 31";
/// A game that ends with South's sixth move, with the mover's bank after each catch.
const SHORT: &str =
    "1. 98 (10), 22 (10)\n2. 87 (22), 46 (20)\n3. 76(36) 45\n4. 55 (52) 25\n5. 93 (68) 91!\n6. 91 (84)";

fn toguz() -> Rules {
    Rules::preset("Togyzkumalak").unwrap()
}

fn after(rules: &Rules, moves: &str) -> Game {
    let mut game = Game::new(rules);
    game.play_moves(moves).unwrap();
    game
}

fn banks(game: &Game) -> [u8; 2] {
    Seat::BOTH.map(|seat| game.position().bank(seat))
}

#[test]
fn whole_games_end_as_another_implementation_has_them() {
    let game = after(&toguz(), PLAYED);
    assert_eq!(
        (game.position_text().as_str(), game.is_over()),
        ("1-2-2-0-3-2-2-1-1-1-3-4-3-5-0-1-0-6-82-43-N-Df", true)
    );
    let game = after(&toguz(), WITH_A_TUZDYK);
    assert!(game.position_text().ends_with("-E") && game.position().seeds()[10] == 3, "{game}");
    let game = after(
        &Rules::from_toml("preset = 'toguz'\nhouses = 5\nseeds = 5\ncapture = 'even'").unwrap(),
        BESTEMSHE,
    );
    assert_eq!((banks(&game), game.is_over()), ([26, 12], true));
}

#[test]
fn moves_may_be_numbers_or_letters() {
    let rules = toguz();
    for same in ["9 2 8", "928", "98 22 87", "1. 98(10) 22(10) 2. 87x", "I 2 H"] {
        assert_eq!(after(&rules, same).state(), after(&rules, "IbH").state(), "{same}");
    }
    let sandbox = Sandbox::new();
    sandbox.run("kboo replay --game toguz --moves 92").refuses(&["`92`", "a hole 8", "a space"]);
    sandbox.run("kboo replay --game toguz --moves 9,8").refuses(&[
        "move 2",
        "`8`",
        "[1, 2, 3, 4, 5, 6, 7, 9]",
    ]);
    sandbox.run("kboo replay --game toguz --moves 0").refuses(&["move 1", "`0`"]);
    sandbox.run("kboo replay --moves 3").refuses(&["move 1", "`3`"]);
    sandbox.pipe("9\n8\n22\nh\n", "kboo play --game toguz --opponent human").says(&[
        "9 I",
        "or 1 2 3",
        "`8` is illegal",
        "The moves: IbH",
    ]);
}

#[test]
fn records_in_the_players_notation_are_read() {
    let start = "9S,9S,9S,9S,9S,9S,9S,9S,9S/9S,9S,9S,9S,9S,9S,9S,9S,9S 0 0 S 1";
    let later = "13S,2S,12S,3S,2S,1S,1,12S,12S/12S,2S,13S,13S,t,3S,12S,12S,1S 22 15 S 4";
    let text = format!(
        "[Variant \"Togyzqumalaq\"]\n[White \"Aigerim\"]\n[FEN \"{start}\"]\n[Result \"1-0\"]\n\n{SHORT} 1-0\n\n{PLAYED}\n\n\
         [Variant \"toguz\"]\n[FEN \"{later}\"]\n\n4. 36 {{a comment}} (4. 91) *"
    );
    let records = Record::parse_all(&text, &Rules::default()).unwrap();
    assert_eq!(records.iter().map(|record| record.moves().len()).collect::<Vec<_>>(), [11, 75, 1]);
    assert_eq!((banks(&records[0].game()), records[0].player(Seat::South)), ([84, 20], Some("Aigerim")));
    assert_eq!(records[2].start(), *after(&toguz(), "6 6 9 8 2 4").position());
    for record in &records {
        assert_eq!(
            Record::parse_all(&record.to_string(), &Rules::default()).unwrap()[0].moves(),
            record.moves()
        );
    }
    let refusal = Record::parse_all(&text.replace("\"1-0\"", "\"0-1\""), &Rules::default()).unwrap_err();
    assert!(refusal.to_string().contains("game 1, line 4"), "{refusal}");
    assert_eq!(*Record::parse_all(SHORT, &Rules::default()).unwrap()[0].rules(), toguz());
}

#[test]
fn a_turn_tells_what_the_tuzdyks_take() {
    let rules = toguz();
    for (position, turn) in [
        ("0-0-0-0-0-0-0-0-3-1-2-0-0-0-0-0-0-0-0-0-S-_", "I3>b +3b *b"),
        ("0-0-0-0-0-0-0-0-1-1-2-0-0-0-0-0-0-0-0-0-S-_", "I1>a +2a"),
        ("0-0-0-0-0-0-4-0-0-0-2-0-0-0-0-0-0-0-0-0-S-Ha", "G4>a -1H +1a"),
        ("0-0-0-0-0-0-0-0-3-1-2-0-0-0-0-0-0-0-0-0-S-B", "I3>b"),
    ] {
        let mut game = Game::from_position(&rules, rules.parse_position(position).unwrap());
        assert_eq!(
            game.play_turn(rules.parse_move(turn.chars().next().unwrap()).unwrap()).unwrap().to_string(),
            turn
        );
    }
    for (tuzdyks, cause) in
        [("A", "holds seeds"), ("BC", "at most one"), ("i", "last hole"), ("Bb", "same letter")]
    {
        let refusal = rules.parse_position(&format!("1-{}S-{tuzdyks}", "0-".repeat(19))).unwrap_err();
        assert!(refusal.to_string().contains(cause), "{refusal}");
    }
}

#[test]
fn the_example_games_can_be_played() {
    let sandbox = Sandbox::new();
    for (name, seeds) in [("bestemshe", 50), ("congkak", 98), ("wari", 48)] {
        let config = in_checkout(&format!("configs/{name}.toml"));
        assert_eq!(
            sandbox.run(&format!("kboo config {name}")).ok().out,
            std::fs::read_to_string(config).unwrap()
        );
        sandbox.copy_in(&format!("configs/{name}.toml"), "game.toml");
        sandbox.run(&format!("kboo match greedy random --game game.toml --games 1 --save {name}.ogn")).ok();
        let score = &sandbox.run(&format!("kboo replay {name}.ogn --json")).json()["score"];
        assert_eq!(json!(score[0].as_u64().unwrap() + score[1].as_u64().unwrap()), seeds);
    }
}

#[test]
fn only_rules_that_need_it_store_the_option_sow_origin() {
    assert!(!Rules::default().to_toml().contains("sow_origin"));
    let without = Rules::from_toml("preset = 'toguz'\nsow_origin = false").unwrap();
    assert!(without != toguz() && Rules::from_toml(&without.to_toml()).unwrap() == without);
}
