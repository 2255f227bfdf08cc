//! The page's files, which are part of the program.

use axum::http::header::CONTENT_TYPE;
use axum::http::{StatusCode, Uri};
use axum::response::IntoResponse;

use crate::Refusal;

macro_rules! embedded {
    ($($name:literal),* $(,)?) => { &[$(($name, include_str!(concat!("../page/", $name)))),*] };
}

static FILES: &[(&str, &str)] = embedded![
    "analyse.js",
    "api.js",
    "board.css",
    "board.js",
    "chart.js",
    "dom.js",
    "evaluation.js",
    "exchange.js",
    "icon.svg",
    "index.html",
    "main.js",
    "metrics.js",
    "moves.js",
    "opponent.js",
    "page.css",
    "play.js",
    "result.js",
    "rules.js",
    "runs.js",
    "saved.js",
    "sowing.js",
    "training.js",
    "types.js",
    "views.css",
    "wood.svg",
    "seeds.js",
    "newgame.js",
];

pub async fn file(uri: Uri) -> Result<impl IntoResponse, Refusal> {
    let wanted = uri.path().strip_prefix('/').filter(|name| !name.is_empty()).unwrap_or("index.html");
    let missing = || Refusal(StatusCode::NOT_FOUND, "there is no such page".to_owned());
    let &(name, text) = FILES.iter().find(|file| file.0 == wanted).ok_or_else(missing)?;
    let kind = match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    Ok(([(CONTENT_TYPE, kind)], text))
}
