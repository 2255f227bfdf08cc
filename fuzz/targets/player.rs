//! A player's name. It is only read, so no program that it names is started.
#![no_main]

use kboo_arena::{Levels, PlayerSpec};

libfuzzer_sys::fuzz_target!(|text: &str| {
    // Paths stay inside the folder in which the fuzzer runs.
    if text.contains(['/', '\\', '~']) || text.contains("..") {
        return;
    }
    if let Ok(player) = PlayerSpec::parse(text) {
        assert_eq!(player.with_networks(|| Levels::unmeasured(None), || None).to_string(), text.trim());
    }
});
