//! The requests that the page can make, whatever carries them.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::http::StatusCode;
use kboo_engine::arena::Levels;
use kboo_input::excerpt;
use kboo_rules::Rules;
use serde::Deserialize;
use serde_json::{Value, from_slice, json};
use tokio::sync::{Semaphore, SemaphorePermit};

use crate::curves::Curves;
use crate::experts::Experts;
use crate::runs::Runs;
use crate::{Refusal, analysis, limits, play, records, view};

/// All that the server knows.
pub struct App {
    pub(crate) runs: Runs,
    pub(crate) experts: Experts,
    pub(crate) seed: u64,
    first_rules: Rules,
    curves: Curves,
    searches: Semaphore,
}

/// Whoever waits for an answer.
pub struct Caller<'a> {
    /// Is raised when they stop waiting.
    pub gone: Arc<AtomicBool>,
    /// Hands them a line of the answer.
    pub send: &'a dyn Fn(Value),
}

impl Caller<'_> {
    pub(crate) fn is_gone(&self) -> bool {
        self.gone.load(Ordering::Relaxed)
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RunRequest {
    run: String,
}

impl App {
    /// An app for the runs in a folder, which need not exist yet. A new visitor gets `first_rules`.
    pub fn new(runs: &Path, first_rules: Rules, seed: u64, levels: fn(&Rules) -> Levels) -> Self {
        Self {
            runs: Runs::new(runs),
            experts: Experts::new(levels),
            seed,
            first_rules,
            curves: Curves::default(),
            searches: Semaphore::new(limits::SEARCHES),
        }
    }

    /// Answers a request, and gives the last line. Those that think long send lines before it.
    pub fn answer(&self, route: &str, body: &[u8], caller: &Caller) -> Result<Value, Refusal> {
        let _place = matches!(route, "move" | "analyse" | "review").then(|| self.admit()).transpose()?;
        let run = || from_slice::<RunRequest>(body).map(|request| request.run);
        match route {
            "games" => Ok(view::games(&self.first_rules)),
            "game" => view::game(&from_slice(body)?, &self.experts),
            "move" => play::choose(self, &from_slice(body)?, caller),
            "analyse" => analysis::analyse(&self.experts, &from_slice(body)?, caller),
            "review" => play::review(&self.experts, &from_slice(body)?, caller),
            "open" => records::open(body),
            "save" => records::save(&from_slice(body)?),
            "runs" => Ok(self.runs.list()),
            "checkpoints" => self.runs.checkpoints(&run()?),
            "curves" => self.curves.of(&self.runs.metrics(&run()?)?),
            "status" => Ok(json!({ "searches": limits::SEARCHES - self.searches.available_permits() })),
            _ => Err(Refusal(StatusCode::NOT_FOUND, format!("there is no request `{}`", excerpt(route)))),
        }
    }

    fn admit(&self) -> Result<SemaphorePermit<'_>, Refusal> {
        self.searches.try_acquire().map_err(|_| {
            let reason = format!("{} searches are running, which is the limit; try again", limits::SEARCHES);
            Refusal(StatusCode::TOO_MANY_REQUESTS, reason)
        })
    }
}
