//! A line of rules, a position and moves. What is accepted must play, and read back as it prints.
#![no_main]

use kboo_rules::{Game, Rules};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let [rules, position, moves] = text.splitn(3, '\n').collect::<Vec<_>>()[..] else { return };
    let Ok(rules) = Rules::preset(rules).or_else(|_| Rules::from_toml(&rules.replace(';', "\n"))) else {
        return;
    };
    assert_eq!(Rules::from_toml(&rules.to_toml()).unwrap(), rules);
    let start = if position.is_empty() { Ok(rules.start()) } else { rules.parse_position(position) };
    let Ok(start) = start else { return };
    assert_eq!(rules.parse_position(&rules.position_text(&start)).unwrap(), start);
    let mut game = Game::from_position(&rules, start);
    let _ = game.play_moves(moves);
    for hole in game.legal_moves() {
        let (mut fast, mut told) = (game.clone(), game.clone());
        fast.play(hole).unwrap();
        told.play_turn(hole).unwrap();
        assert_eq!(fast.position(), told.position());
        assert_eq!(rules.parse_position(&fast.position_text()).unwrap(), *fast.position());
    }
});
