//! The rules against test vectors and leaf counts from an independent implementation.

use kboo::rules::Seat;
use kboo::{Game, Rules};
use serde_json::{Value, json};

use crate::support::in_checkout;

fn read(name: &str) -> String {
    std::fs::read_to_string(in_checkout(&format!("tests/vectors/{name}"))).unwrap()
}

fn check(rules: &Rules, vector: &Value) {
    let text = |key: &str| vector[key].as_str().unwrap();
    let start = Game::from_position(rules, rules.parse_position(text("from")).unwrap());
    let (mut by_table, mut by_seed) = (start.clone(), start);
    for hole in by_table.play_moves(text("moves")).unwrap() {
        by_seed.play_turn(hole).unwrap();
    }
    for game in [by_table, by_seed] {
        let score = game.score().map(|score| Seat::BOTH.map(|player| score.points(player)));
        let found = json!([game.position_text(), game.legal_letters(), game.is_over(), score]);
        assert_eq!(found, json!(["position", "legal", "over", "score"].map(|key| &vector[key])), "{vector}");
    }
}

fn vectors(name: &str) -> Vec<Value> {
    let vectors: Vec<Value> =
        read(&format!("{name}.jsonl")).lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(vectors.len() >= 60);
    vectors
}

#[test]
fn every_presets_vectors() {
    for name in Rules::preset_names() {
        vectors(name).iter().for_each(|vector| check(&Rules::preset(name).unwrap(), vector));
    }
}

#[test]
fn vectors_of_other_option_tables() {
    for vector in vectors("options") {
        let table: String = vector["rules"]
            .as_object()
            .unwrap()
            .iter()
            .map(|(key, value)| format!("{key} = {value}\n"))
            .collect();
        check(&Rules::from_toml(&table).unwrap(), &vector);
    }
}

#[test]
fn perft_of_every_preset() {
    let counts: Value = serde_json::from_str(&read("perft.json")).unwrap();
    for name in Rules::preset_names() {
        let game = Game::new(&Rules::preset(name).unwrap());
        for (count, depth) in counts[name].as_array().unwrap().iter().zip(1..) {
            assert_eq!(game.perft(depth), *count, "{name} at depth {depth}");
        }
    }
}

#[test]
fn turns_are_written_in_full() {
    let sora = format!("{}0-0-S", "2-".repeat(32));
    for (preset, position, turn) in [
        ("kboo", "4-4-4-4-5-3-4-2-1-2-4-4-4-3-S", "E5>d +3d +2c +3b"),
        ("kalah", "4-4-4-4-4-4-4-4-4-4-4-4-0-0-S", "C4>$"),
        ("ayo", "4-4-4-4-4-4-4-4-4-4-4-4-0-0-S", "C4>a a5>f f5>E E6>e e6>E +6b +1E"),
        ("nam-nam", "1-0-0-0-0-3-3-0-0-0-0-1-20-20-S", "F3>a -4a -1A -1f -2"),
        ("sora", &sora, "C2>E E3>H H3>K +2c +2n H4>L +2d +2m H4>L L4>P +2h +2i L4>P P4>D D4>H"),
    ] {
        let rules = Rules::preset(preset).unwrap();
        let mut game = Game::from_position(&rules, rules.parse_position(position).unwrap());
        let hole = rules.parse_move(turn.chars().next().unwrap()).unwrap();
        assert_eq!(game.play_turn(hole).unwrap().to_string(), turn);
    }
}
