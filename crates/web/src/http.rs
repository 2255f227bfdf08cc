//! The app over HTTP, and who may ask.

use std::convert::Infallible;
use std::future::IntoFuture;
use std::net::IpAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use axum::Router;
use axum::body::{Body, to_bytes};
use axum::extract::{Path, Request, State};
use axum::http::header::{CACHE_CONTROL, CONTENT_LENGTH, CONTENT_SECURITY_POLICY, CONTENT_TYPE};
use axum::http::header::{HOST, ORIGIN, X_CONTENT_TYPE_OPTIONS};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, StatusCode};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use futures_util::{StreamExt, stream};
use kboo_input::excerpt;
use serde_json::json;
use tokio::sync::mpsc::unbounded_channel;

use crate::{App, Caller, Refusal, files, limits};

const POLICY: &str =
    "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; object-src 'none'";
/// Room for every search, and for as many quick requests beside them.
const THREADS: usize = 2 * limits::SEARCHES;
/// How long a request may take to arrive.
const UPLOAD_TIME: Duration = Duration::from_secs(30);

/// Serves for ever. Browsers may call this machine `localhost`, an address, or one of `names`.
pub fn serve(app: App, listener: std::net::TcpListener, names: Vec<String>) -> std::io::Result<()> {
    let router = Router::new()
        .route("/api/{route}", post(answer))
        .fallback(get(files::file))
        .with_state(Arc::new(app))
        .layer(from_fn_with_state(Arc::new(names), guard));
    listener.set_nonblocking(true)?;
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_all().max_blocking_threads(THREADS).build()?;
    runtime.block_on(async {
        let listener = tokio::net::TcpListener::from_std(listener)?;
        // Small lines must leave at once.
        let listener = axum::serve::ListenerExt::tap_io(listener, |socket| drop(socket.set_nodelay(true)));
        axum::serve(listener, router).into_future().await
    })
}

async fn guard(State(names): State<Arc<Vec<String>>>, request: Request, next: Next) -> Response {
    let headers =
        [(CONTENT_SECURITY_POLICY, POLICY), (X_CONTENT_TYPE_OPTIONS, "nosniff"), (CACHE_CONTROL, "no-cache")];
    match check_caller(request.headers(), &names) {
        Ok(()) => (headers, next.run(request).await).into_response(),
        Err(reason) => (headers, Refusal(StatusCode::FORBIDDEN, reason)).into_response(),
    }
}

/// Keeps out the pages of other sites, which could borrow a name for this address or call it outright.
fn check_caller(headers: &HeaderMap, names: &[String]) -> Result<(), String> {
    let text = |name| headers.get(name).map(|value| String::from_utf8_lossy(value.as_bytes()));
    let host = text(HOST).unwrap_or_default();
    let is_ours = |authority: Authority| {
        let name = authority.host();
        name.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
            || names
                .iter()
                .map(String::as_str)
                .chain(["localhost"])
                .any(|ours| ours.eq_ignore_ascii_case(name))
    };
    if !host.parse().is_ok_and(is_ours) {
        return Err(format!("this server is not `{}`; --allow-host gives it a name", excerpt(&host)));
    }
    let is_same =
        |origin: &str| origin.split_once("://").is_some_and(|(_, at)| at.eq_ignore_ascii_case(&host));
    match text(ORIGIN) {
        Some(origin) if !is_same(&origin) => Err(format!("a page of `{}` may not ask", excerpt(&origin))),
        _ => Ok(()),
    }
}

/// Raises its flag when it is dropped, as it is when the connection closes.
struct Waiting(Arc<AtomicBool>);

impl Drop for Waiting {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

async fn answer(
    State(app): State<Arc<App>>,
    Path(route): Path<String>,
    request: Request,
) -> Result<Response, Refusal> {
    let body = read_body(request).await?;
    let (waiting, (sender, mut lines)) = (Waiting(Arc::default()), unbounded_channel());
    let gone = waiting.0.clone();
    tokio::task::spawn_blocking(move || {
        let send = |line| drop(sender.send(Ok(line)));
        drop(sender.send(app.answer(&route, &body, &Caller { gone, send: &send })));
    });
    let broke = || Refusal(StatusCode::INTERNAL_SERVER_ERROR, "the server failed on this request".to_owned());
    let first = lines.recv().await.ok_or_else(broke)??;
    let rest = stream::unfold((lines, waiting), |(mut lines, waiting)| async move {
        let line = lines.recv().await?.unwrap_or_else(|refusal| json!({ "error": refusal.1 }));
        Some((line, (lines, waiting)))
    });
    let text = stream::iter([first]).chain(rest).map(|line| Ok::<_, Infallible>(format!("{line}\n")));
    Ok(([(CONTENT_TYPE, "application/x-ndjson")], Body::from_stream(text)).into_response())
}

async fn read_body(request: Request) -> Result<axum::body::Bytes, Refusal> {
    let too_large = || {
        let reason = format!("a request may have {} MB at most", limits::BODY_BYTES >> 20);
        Refusal(StatusCode::PAYLOAD_TOO_LARGE, reason)
    };
    let stated = request.headers().get(CONTENT_LENGTH).and_then(|length| length.to_str().ok()?.parse().ok());
    if stated.is_some_and(|length: u64| length > limits::BODY_BYTES as u64) {
        return Err(too_large());
    }
    let read = tokio::time::timeout(UPLOAD_TIME, to_bytes(request.into_body(), limits::BODY_BYTES)).await;
    let late = |_| Refusal(StatusCode::REQUEST_TIMEOUT, "the request did not arrive in time".to_owned());
    read.map_err(late)?.map_err(|_| too_large())
}
