//! One `go`: the search, the reports on it, and its move.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use kboo_arena::BuiltinAgent;
use kboo_arena::uci::Go;
use kboo_rules::letters;
use kboo_search::{Analysis, Limit, MoveAnalysis};
use kboo_util::Result;

use super::commands::Signals;
use super::settings::Settings;
use crate::cli::terminal::say;

/// A search reports this often, unless nodes alone limit it.
const REPORT_EVERY: Duration = Duration::from_secs(1);
/// With no limit of time or nodes beside it, a greater depth counts as this one, which takes some seconds.
const DEEPEST_ALONE: u64 = 18;

/// Searches as `go` asks, and gives the last lines of the answer.
pub fn answer(agent: &mut BuiltinAgent, settings: &Settings, go: &Go, signals: &Signals) -> Result<String> {
    let mut thinking = Thinking { agent, settings, started: Instant::now(), nodes: 0, found: None };
    if go.is_infinite {
        thinking.until(&signals.stop, go.depth)?;
    } else if go.ponders {
        thinking.until(&signals.ends_pondering, go.depth)?;
    }
    if !is_set(&signals.stop) || thinking.found.is_none() {
        thinking.within_limits(go, &signals.stop)?;
    }
    Ok(thinking.last_lines())
}

struct Thinking<'a> {
    agent: &'a mut BuiltinAgent,
    settings: &'a Settings,
    started: Instant,
    nodes: u64,
    /// `None` in a finished game.
    found: Option<Analysis>,
}

impl Thinking<'_> {
    /// Thinks and reports until a flag is set, even if there is nothing left to find.
    fn until(&mut self, flag: &Arc<AtomicBool>, depth: Option<u64>) -> Result<()> {
        while !is_set(flag) {
            let next_report = Instant::now() + REPORT_EVERY;
            self.think(&Limit::default().flag(flag.clone()).time(REPORT_EVERY), depth)?;
            if !is_set(flag) {
                self.report();
            }
            while Instant::now() < next_report && !is_set(flag) {
                std::thread::sleep(Duration::from_millis(1));
            }
        }
        Ok(())
    }

    fn within_limits(&mut self, go: &Go, stop: &Arc<AtomicBool>) -> Result<()> {
        let limit = Limit::default().flag(stop.clone());
        let Some(time) = go.time(self.agent.game().mover()) else {
            return match (go.nodes, go.depth) {
                (Some(nodes), depth) => self.think(&limit.nodes(nodes), depth),
                (None, Some(depth)) => self.think(&limit, Some(depth.min(DEEPEST_ALONE))),
                (None, None) => {
                    let found = self.agent.think_with(|own| own.flag(stop.clone()))?;
                    self.keep(found);
                    Ok(())
                }
            };
        };
        let of_depth = go.depth.map(|depth| self.agent.nodes_at_depth(depth));
        let last_node =
            self.nodes.saturating_add(go.nodes.into_iter().chain(of_depth).min().unwrap_or(u64::MAX));
        let began = Instant::now();
        loop {
            let left = time.saturating_sub(began.elapsed());
            let piece = if self.agent.resumes(go.depth) { left.min(REPORT_EVERY) } else { left };
            let piece_began = Instant::now();
            self.think(&limit.clone().time(piece).nodes(last_node.saturating_sub(self.nodes)), go.depth)?;
            // A search that ends early has reached another limit, or has solved the position.
            if piece == left || piece_began.elapsed() < piece || is_set(stop) {
                return Ok(());
            }
            self.report();
        }
    }

    fn think(&mut self, limit: &Limit, depth: Option<u64>) -> Result<()> {
        let found = match depth {
            Some(depth) => self.agent.think_to_depth(limit, depth)?,
            None => self.agent.think_until(limit)?,
        };
        self.keep(found);
        Ok(())
    }

    fn keep(&mut self, found: Option<Analysis>) {
        self.nodes += found.as_ref().map_or(0, |found| found.nodes);
        self.found = found;
    }

    fn report(&self) {
        self.found.iter().for_each(|found| say(self.info(found)));
    }

    /// An `info` line for the best move, and for as many others as the client wants.
    fn info(&self, analysis: &Analysis) -> String {
        let mut others: Vec<&MoveAnalysis> =
            analysis.moves[1..].iter().filter(|found| found.visits > 0).collect();
        others.sort_by(|a, b| b.value.total_cmp(&a.value));
        let others = others.into_iter().map(|found| (found, self.agent.line(found.action)));
        let (nodes, time, lines) = (self.nodes, self.started.elapsed(), self.settings.lines);
        let effort = format!(
            "nodes {nodes} time {} nps {:.0}",
            time.as_millis(),
            nodes as f64 / time.as_secs_f64().max(1e-6)
        );
        let ranked = [(analysis.best(), analysis.line.clone())].into_iter().chain(others).zip(1..=lines);
        let info = ranked.map(|((found, line), rank)| {
            let rank = if lines > 1 { format!(" multipv {rank}") } else { String::new() };
            let score = if self.settings.scores_seeds {
                (100.0 * self.agent.expected_margin(found)).round()
            } else {
                1000.0 * found.value
            };
            format!(
                "info {effort} depth {}{rank} score cp {} pv {}",
                analysis.depth.map_or(line.len(), usize::from),
                score as i32,
                letters(&line)
            )
        });
        info.collect::<Vec<_>>().join("\n")
    }

    fn last_lines(&self) -> String {
        let Some(analysis) = &self.found else {
            return "info string the game is over\nbestmove 0000".to_owned();
        };
        let (game, best) = (self.agent.game(), analysis.best());
        let is_reply = self.settings.ponders && game.state_after(best.action).mover() != game.mover();
        let ponder = analysis.line.get(1).filter(|_| is_reply).map(|reply| format!(" ponder {reply}"));
        format!("{}\nbestmove {}{}", self.info(analysis), best.hole, ponder.unwrap_or_default())
    }
}

fn is_set(flag: &AtomicBool) -> bool {
    flag.load(Ordering::Relaxed)
}
