//! What an engine is sent.
#![no_main]

use kboo_arena::uci::Command;
use kboo_rules::{Game, Rules};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let rules = Rules::default();
    for line in kboo_util::lines(bytes).flatten() {
        match Command::parse(&line) {
            Some(Command::Position { position, moves }) => {
                if let Ok(start) = position.map_or(Ok(rules.start()), |text| rules.parse_position(&text)) {
                    let _ = Game::from_position(&rules, start).play_moves(&moves);
                }
            }
            // A complaint is sent as one line.
            Some(Command::Faulty(cause) | Command::Go(Err(cause))) => assert!(!cause.contains('\n')),
            _ => {}
        }
    }
});
