//! A player's name. It is only read, so no program that it names is started.
#![no_main]

use kboo_arena::PlayerSpec;

libfuzzer_sys::fuzz_target!(|text: &str| {
    // Paths stay inside the folder in which the fuzzer runs.
    if text.contains(['/', '\\', '~']) || text.contains("..") {
        return;
    }
    if let Ok(player) = PlayerSpec::parse(text) {
        assert_eq!(player.to_string(), text.trim());
    }
});
