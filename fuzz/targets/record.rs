//! A file of records or of openings. A record that is accepted must read back as it prints.
#![no_main]

use kboo_rules::{Record, Rules};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (text, rules) = (kboo_util::decode(bytes), Rules::default());
    let _ = kboo_arena::parse_openings(&rules, &text, "openings");
    for entry in Record::parse_each(&text, &rules).unwrap_or_default() {
        assert!(text.get(entry.span).is_some());
        let Ok(record) = entry.record else { continue };
        let again = Record::parse_all(&record.to_string(), &rules).unwrap().remove(0);
        assert_eq!(
            (again.rules(), again.start(), again.moves()),
            (record.rules(), record.start(), record.moves())
        );
        assert!(again.comments().eq(record.comments()) && again.played_on() == record.played_on());
    }
});
