//! The requests of the browser app: the route on the first line, then the body.
#![no_main]

use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, LazyLock};

use kboo_engine::arena::Levels;
use kboo_rules::Rules;
use kboo_web::{App, Caller};

static APP: LazyLock<App> = LazyLock::new(|| {
    let runs = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/stored");
    App::new(&runs, Rules::preset("kboo").unwrap(), 0, |_| Levels::unmeasured(None))
});

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let (route, body) = data.split_at(data.iter().position(|&byte| byte == b'\n').unwrap_or(0));
    // With nobody waiting, searches end at once.
    let caller = Caller { gone: Arc::new(AtomicBool::new(true)), send: &drop };
    let _ = APP.answer(&String::from_utf8_lossy(route), body, &caller);
});
