//! A suite's file. One that is accepted must read back as it prints.
#![no_main]

use kboo_arena::Suite;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    if let Ok(suite) = Suite::load(&file, None) {
        std::fs::write(&file, suite.to_text()).unwrap();
        assert_eq!(Suite::load(&file, None).unwrap().to_text(), suite.to_text());
    }
});
