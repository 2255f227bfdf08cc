//! Who may ask, and the headers that protect every answer.

use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::header::{CACHE_CONTROL, CONTENT_SECURITY_POLICY, HOST, ORIGIN, X_CONTENT_TYPE_OPTIONS};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use kboo_util::excerpt;

use crate::refusal::Refusal;

const POLICY: &str =
    "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; object-src 'none'";

/// Middleware that refuses requests for other hosts or from other sites. `names` are this host's own.
pub async fn guard(State(names): State<Arc<Vec<String>>>, request: Request, next: Next) -> Response {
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
