//! A value for every move of a position, better with each line sent.
//!
//! One search would hardly look at the moves that it dislikes, so each move has its own.

use std::sync::Arc;
use std::time::{Duration, Instant};

use kboo_rules::{Game, Hole, Relative, letters};
use kboo_search::{Analysis, Evaluator, Limit, Oracle, Rollouts, Search, SearchOptions};
use kboo_solve::Tables;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::app::App;
use crate::caller::Caller;
use crate::experts::Expert;
use crate::limits;
use crate::refusal::Refusal;
use crate::setup::Setup;

/// The time between lines grows from the first to the second.
const PAUSES: [Duration; 2] = [Duration::from_millis(30), Duration::from_millis(500)];
/// The moves of a line from the tables.
const TABLE_LINE: usize = 16;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Request {
    game: Setup,
    ms: Option<u64>,
}

/// A move, and what is known of it. The value is that of its mover.
struct Branch {
    hole: Hole,
    search: Search,
    value: f32,
    line: Vec<Hole>,
    /// Whether it is certain who wins.
    is_proven: bool,
    /// Whether the margin is certain too.
    is_exact: bool,
}

pub fn analyse(app: &App, request: &Request, caller: &Caller) -> Result<Value, Refusal> {
    let deadline = Instant::now() + limits::thinking_time(request.ms, limits::ANALYSIS_MS)?;
    let game = request.game.record()?.game();
    let analyst = Analyst { expert: &app.experts.of(game.rules()), game: &game, deadline, caller };
    Ok(match &analyst.expert.champion {
        Some(network) => analyst.think(network.evaluator(), SearchOptions::default()),
        None => analyst.think(Rollouts::new(game.rules(), 0), Rollouts::search_options()),
    })
}

/// What the tables prove of a game, with their line played on.
fn look_up(tables: &Tables, game: &Game) -> Option<Analysis> {
    let mut exact = tables.analyse(game).filter(|exact| exact.moves.iter().all(|found| found.proven))?;
    let mut game = game.clone();
    let next = || {
        let hole = tables.analyse(&game)?.best().hole;
        game.play(hole).ok().map(|()| hole)
    };
    (exact.line, exact.nodes) = (std::iter::from_fn(next).take(TABLE_LINE).collect(), 0);
    Some(exact)
}

struct Analyst<'a> {
    expert: &'a Expert,
    game: &'a Game,
    deadline: Instant,
    caller: &'a Caller<'a>,
}

impl Analyst<'_> {
    fn think(&self, mut evaluator: impl Evaluator, options: SearchOptions) -> Value {
        let oracle = self.expert.tables().map(|tables| tables as Arc<dyn Oracle>);
        let count = self.game.state().legal().len().max(1);
        let branch = |hole| {
            let mut next = self.game.clone();
            next.play(hole).expect("the move is legal");
            let options = options.megabytes(limits::ANALYSIS_MEGABYTES / count);
            let search = oracle.iter().cloned().fold(Search::new(&next, options), Search::with_oracle);
            Branch { hole, search, value: 0.0, line: Vec::new(), is_proven: false, is_exact: false }
        };
        let mut branches: Vec<Branch> = self.game.legal_moves().map(branch).collect();
        let (mut pause, mut nodes) = (PAUSES[0], 0);
        loop {
            let share = pause.min(self.deadline.saturating_duration_since(Instant::now())) / count as u32;
            let limit = Limit::default().time(share).flag(self.caller.gone.clone());
            for branch in branches.iter_mut().filter(|branch| !branch.is_exact) {
                nodes += self.deepen(branch, &mut evaluator, &limit);
            }
            branches.sort_by(|a, b| b.value.total_cmp(&a.value));
            let is_done = branches.iter().all(|branch| branch.is_exact)
                || self.caller.is_gone()
                || Instant::now() >= self.deadline;
            let moves: Vec<Value> = branches.iter().map(|branch| self.describe(branch)).collect();
            let line = json!({ "moves": moves, "nodes": nodes, "done": is_done });
            if is_done {
                return line;
            }
            (self.caller.send)(line);
            pause = PAUSES[1].min(pause * 2);
        }
    }

    /// Searches on, and says how many simulations that took.
    fn deepen(&self, branch: &mut Branch, evaluator: &mut impl Evaluator, limit: &Limit) -> u64 {
        let mover = self.game.mover();
        let exact = self.expert.tables().and_then(|tables| look_up(&tables, branch.search.game()));
        let analysis = exact.or_else(|| branch.search.run(evaluator, limit));
        let next = branch.search.game();
        let Some(analysis) = analysis else {
            branch.value = next.rules().score_value(next.score().expect("the game is over"), mover);
            (branch.is_proven, branch.is_exact) = (true, true);
            return 0;
        };
        let best = analysis.best();
        branch.value = Relative(best.value).absolute(next.mover()).relative(mover).0;
        branch.is_exact = analysis.moves.iter().all(|found| found.proven);
        branch.is_proven = branch.is_exact || best.proven && best.value > 0.0;
        branch.line = analysis.line;
        analysis.nodes
    }

    fn describe(&self, branch: &Branch) -> Value {
        let rules = self.game.rules();
        // The margins of several rounds are too large for their values to tell them apart.
        let margin = (branch.is_exact && rules.options().rounds == 1).then(|| {
            let (most, miss) =
                (rules.total_seeds() as i32, |margin| (rules.result_value(margin) - branch.value).abs());
            (-most..=most).min_by(|&a, &b| miss(a).total_cmp(&miss(b)))
        });
        json!({
            "hole": branch.hole.index(), "value": branch.value, "proven": branch.is_proven, "margin": margin,
            "line": format!("{}{}", branch.hole, letters(&branch.line)),
        })
    }
}
