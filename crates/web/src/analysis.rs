//! A value for every move of a position, better with each line sent.
//!
//! One search would hardly look at the moves that it dislikes, so each move has its own.

use std::sync::Arc;
use std::time::{Duration, Instant};

use kboo_arena::Evaluators;
use kboo_net::Network;
use kboo_rules::{Game, Hole, Relative, letters};
use kboo_search::{Limit, Oracle, Rollouts, Search, SearchOptions};
use kboo_solve::{Bounds, GameResult, ProvenMove, SmallTables, Tables};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::app::App;
use crate::caller::Caller;
use crate::limits;
use crate::proofs::Proofs;
use crate::refusal::Refusal;
use crate::runs::networks::NetworkName;
use crate::setup::Setup;

/// The time between lines grows from the first to the second.
const PAUSES: [Duration; 2] = [Duration::from_millis(30), Duration::from_millis(500)];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Request {
    game: Setup,
    /// The champion, if none is given.
    judge: Option<NetworkName>,
    ms: Option<u64>,
}

/// A move, and what its search has found. The value is that of its mover.
struct Branch {
    search: Search,
    value: f32,
    line: Vec<Hole>,
    /// What the search has proven by the way.
    result: Option<GameResult>,
}

pub fn analyse(app: &App, request: &Request, caller: &Caller) -> Result<Value, Refusal> {
    let deadline = Instant::now() + limits::thinking_time(request.ms, limits::ANALYSIS_MS)?;
    let game = &request.game.record()?.game();
    let own = request.judge.as_ref().map(|name| name.load_for(&app.runs, game.rules())).transpose()?;
    let network = own.or_else(|| app.experts.of(game.rules()).champion.clone());
    let analyst = Analyst { game, network: network.as_ref(), deadline, caller };
    let options = if network.is_some() { SearchOptions::default() } else { Rollouts::search_options() };
    analyst.think(Evaluators::new(network.as_ref(), game.rules(), 0, 1), options)
}

struct Analyst<'a> {
    game: &'a Game,
    network: Option<&'a Network>,
    deadline: Instant,
    caller: &'a Caller<'a>,
}

impl Analyst<'_> {
    fn think(&self, mut evaluator: Evaluators, options: SearchOptions) -> Result<Value, Refusal> {
        let (small, empty) = (SmallTables::of(self.game.rules()), Tables::new(self.game.rules()).ok());
        let tables = small.as_ref().map(|small| &**small.built()).or(empty.as_ref());
        let mut proofs = Proofs::new(self.game, tables, self.network)?;
        let count = self.game.state().legal().len().max(1);
        let branch = |hole| {
            let mut next = self.game.clone();
            next.play(hole).expect("the move is legal");
            let search = Search::new(&next, options.megabytes(limits::TREE_MEGABYTES / count));
            let search =
                small.iter().map(|small| small.clone() as Arc<dyn Oracle>).fold(search, Search::with_oracle);
            Branch { search, value: 0.0, line: Vec::new(), result: None }
        };
        let mut branches: Vec<Branch> = self.game.legal_moves().map(branch).collect();
        let (mut pause, mut nodes) = (PAUSES[0], 0);
        loop {
            proofs.take_turn(&|| self.limit(Duration::MAX))?;
            let is_open = |proven: &ProvenMove| proven.margin().is_none();
            let share =
                pause / proofs.known.moves.iter().filter(|proven| is_open(proven)).count().max(1) as u32;
            for ((branch, proven), line) in branches.iter_mut().zip(&proofs.known.moves).zip(&proofs.lines) {
                // A margin can be proven long before the play that reaches it. Then the search supplies a line.
                if is_open(proven) || (line.is_empty() && branch.line.is_empty()) {
                    nodes += self.deepen(branch, &mut evaluator, &self.limit(share));
                }
            }
            let is_done = !proofs.known.moves.iter().any(is_open)
                || self.caller.is_gone()
                || Instant::now() >= self.deadline;
            let mut moves: Vec<_> = branches
                .iter()
                .zip(&proofs.known.moves)
                .zip(&proofs.lines)
                .map(|((branch, proven), line)| self.describe(branch, proven, line))
                .collect();
            moves.sort_by(|a, b| b.0.partial_cmp(&a.0).expect("values are numbers"));
            let moves: Vec<Value> = moves.into_iter().map(|(_, described)| described).collect();
            let line = json!({ "moves": moves, "nodes": nodes, "done": is_done });
            if is_done {
                return Ok(line);
            }
            (self.caller.send)(line);
            pause = PAUSES[1].min(pause * 2);
        }
    }

    /// The limit of a search that may take this long, and must end with the request.
    fn limit(&self, time: Duration) -> Limit {
        let left = self.deadline.saturating_duration_since(Instant::now());
        Limit::default().time(time.min(left)).flag(self.caller.gone.clone())
    }

    /// Searches on, and says how many simulations that took.
    fn deepen(&self, branch: &mut Branch, evaluator: &mut Evaluators, limit: &Limit) -> u64 {
        let Some(analysis) =
            evaluator.search(&mut branch.search, limit).expect("the evaluator fits the game")
        else {
            return 0;
        };
        let best = analysis.best();
        branch.value =
            Relative(best.value).absolute(branch.search.game().mover()).relative(self.game.mover()).0;
        let is_proven = analysis.moves.iter().all(|found| found.proven) || (best.proven && best.value > 0.0);
        let sign = i32::from(branch.value > 0.0) - i32::from(branch.value < 0.0);
        branch.result = is_proven.then(|| GameResult::of_margin(sign));
        branch.line = analysis.line;
        analysis.nodes
    }

    /// What a move is ranked by, and the move as the page shows it. An estimate never leaves the proven bounds,
    /// and never ranks above a proven win or below a proven loss.
    fn describe(
        &self,
        branch: &Branch,
        proven: &ProvenMove,
        best_line: &[Hole],
    ) -> ((GameResult, f32, i32), Value) {
        let (rules, Bounds { low, high }) = (self.game.rules(), proven.bounds);
        let value = branch.value.max(rules.result_value(low)).min(rules.result_value(high));
        let line = if best_line.is_empty() { &branch.line } else { best_line };
        let result = proven.bounds.result().or(branch.result);
        let described = json!({
            "hole": proven.hole.index(), "value": value, "margin": proven.margin(),
            "proven": result.is_some(), "ends": proven.next.is_over(),
            "line": format!("{}{}", proven.hole, letters(line)),
        });
        ((result.unwrap_or(GameResult::Draw), value, low), described)
    }
}
