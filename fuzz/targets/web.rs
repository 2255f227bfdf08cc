//! The requests of the browser app: the route on the first line, then the body.
#![no_main]

use std::path::Path;
use std::sync::LazyLock;
use std::time::Duration;

use axum::Router;
use axum::body::Body;
use axum::http::Request;
use kboo_rules::Rules;
use kboo_web::App;
use tower::ServiceExt;

/// How long the first line of an answer is waited for. A search ends once nobody waits.
const PATIENCE: Duration = Duration::from_millis(20);

static ROUTER: LazyLock<Router> = LazyLock::new(|| {
    let runs = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/stored");
    let app = App::new(&runs, Rules::preset("kboo").unwrap(), 0);
    kboo_web::router(app, Vec::new())
});

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let mut parts = data.splitn(2, |&byte| byte == b'\n');
    let address = [b"/api/", parts.next().unwrap_or_default()].concat();
    let body = Body::from(parts.next().unwrap_or_default().to_vec());
    let Ok(request) = Request::post(address).header("host", "localhost").body(body) else { return };
    // Dropping the runtime waits for the request's thread, so a crash is put down to the right input.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
    let answer = ROUTER.clone().oneshot(request);
    runtime.block_on(async { drop(tokio::time::timeout(PATIENCE, answer).await) });
});
