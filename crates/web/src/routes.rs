//! The requests that the page can make.

use std::sync::Arc;

use axum::Router;
use axum::extract::{DefaultBodyLimit, FromRequest, Path, State};
use axum::http::StatusCode;
use axum::middleware::{from_fn_with_state, map_response};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, get, post};
use kboo_util::excerpt;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tower_http::limit::RequestBodyLimitLayer;

use crate::answer::stream_lines;
use crate::app::App;
use crate::caller::Caller;
use crate::extract::{JsonBody, Upload};
use crate::guard::guard;
use crate::refusal::Refusal;
use crate::runs::{curves, networks};
use crate::{analysis, files, limits, play, records, view};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RunRequest {
    run: String,
}

/// The page and its requests, behind their guards and limits.
///
/// Browsers may call this machine `localhost`, an address, or one of `names`.
pub fn router(app: App, names: Vec<String>) -> Router {
    Router::new()
        .route("/api/games", quick(|app, Upload(_)| Ok(view::games(&app.first_rules))))
        .route("/api/game", quick(|app, JsonBody(setup)| view::game(&setup, &app.experts)))
        .route("/api/move", search(play::choose))
        .route("/api/analyse", search(analysis::analyse))
        .route("/api/review", search(play::review))
        .route("/api/open", quick(|_, Upload(bytes)| records::open(&bytes)))
        .route("/api/sample", quick(|app, JsonBody(RunRequest { run })| records::of_run(&app.runs, &run)))
        .route("/api/tree", quick(|_, JsonBody(request)| records::tree(&request)))
        .route("/api/save", quick(|_, JsonBody(request)| records::save(request)))
        .route("/api/runs", quick(|app, Upload(_)| Ok(app.run_list.of(&app.runs))))
        .route("/api/networks", quick(|app, Upload(_)| Ok(networks::list(&app.runs))))
        .route(
            "/api/checkpoints",
            quick(|app, JsonBody(RunRequest { run })| networks::checkpoints(&app.runs, &run)),
        )
        .route("/api/means", quick(|app, JsonBody(request)| curves::means(&app.runs, &app.metrics, &request)))
        .route(
            "/api/curves",
            quick(|app, JsonBody(request)| curves::curves(&app.runs, &app.metrics, &request)),
        )
        .route("/api/status", quick(|app, Upload(_)| Ok(json!({ "searches": app.running_searches() }))))
        .route("/api/{unknown}", post(refuse_unknown))
        .fallback(get(files::file))
        .with_state(Arc::new(app))
        .layer(DefaultBodyLimit::max(limits::BODY_BYTES))
        // This one refuses a `Content-Length` over the limit without waiting for the body.
        .layer(RequestBodyLimitLayer::new(limits::BODY_BYTES))
        .layer(map_response(name_body_limit))
        .layer(from_fn_with_state(Arc::new(names), guard))
}

/// A route that answers with one line.
fn quick<R>(work: fn(&App, R) -> Result<Value, Refusal>) -> MethodRouter<Arc<App>>
where
    R: FromRequest<Arc<App>> + Send + 'static,
{
    post(move |State(app): State<Arc<App>>, request: R| stream_lines(move |_| work(&app, request)))
}

/// A route that counts against the limit on searches, and may send lines while it thinks.
fn search<R>(work: fn(&App, &R, &Caller) -> Result<Value, Refusal>) -> MethodRouter<Arc<App>>
where
    R: DeserializeOwned + Send + 'static,
{
    post(move |State(app): State<Arc<App>>, JsonBody(request): JsonBody<R>| {
        stream_lines(move |caller| {
            let _permit = app.admit_search()?;
            work(&app, &request, caller)
        })
    })
}

async fn refuse_unknown(Path(name): Path<String>, _: Upload) -> Refusal {
    Refusal(StatusCode::NOT_FOUND, format!("there is no request `{}`", excerpt(&name)))
}

/// Replaces the libraries' words for a body that is too large, which do not say how large it may be.
async fn name_body_limit(response: Response) -> Response {
    if response.status() != StatusCode::PAYLOAD_TOO_LARGE {
        return response;
    }
    let reason = format!("a request may have {} MB at most", limits::BODY_BYTES >> 20);
    Refusal(StatusCode::PAYLOAD_TOO_LARGE, reason).into_response()
}
