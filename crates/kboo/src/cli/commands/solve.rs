//! `kboo solve`: the exact margin and the best moves of a position.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use kboo_arena::MAX_MILLISECONDS;
use kboo_arena::telling::standing;
use kboo_net::Network;
use kboo_rules::letters;
use kboo_search::Limit;
use kboo_solve::{Solution, Solver, Tables};
use kboo_util::Result;
use serde_json::json;

use super::options::{Shared, Start};
use super::prove;
use crate::cli::progress::spinner;
use crate::cli::terminal::{log, say, say_json, stop_on_ctrl_c};

/// Finds a position's final margin with best play, and every move to a position of that margin
///
/// With --result it asks only who wins, which reaches much further. At the time limit, or at Ctrl-C, it gives the bounds
/// that it has proven.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  kboo solve --position 1-1-1-1-1-1-1-1-1-1-1-1-0-0-S\n  kboo solve --game kalah --ms 5000\n  kboo solve --game sora --result --proof sora.proof"
)]
pub struct Arguments {
    #[command(flatten)]
    start: Start,
    /// Endgame tables to use [default: those that it needs, built in memory]
    #[arg(long, value_name = "FILE")]
    tables: Option<PathBuf>,
    /// The most milliseconds to take [default: no limit]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=1000 * MAX_MILLISECONDS))]
    ms: Option<u64>,
    #[command(flatten)]
    of_result: prove::Arguments,
}

pub fn run(arguments: &Arguments, shared: &Shared) -> Result<()> {
    let started = Instant::now();
    let tables = arguments.tables.as_deref().map(Tables::open).transpose()?;
    let guide = arguments.of_result.guide()?;
    let of_files = guide.as_ref().map(Network::rules).or(tables.as_ref().map(Tables::rules));
    let rules = shared.given_rules()?.or(of_files.cloned()).unwrap_or_default();
    if let Some((tables, path)) = tables.as_ref().zip(arguments.tables.as_ref()) {
        tables.check_rules(&rules, &format!("in {}", path.display()))?;
    }
    let record = arguments.start.record(&rules)?;
    let (limit, time) =
        (Limit::default().flag(stop_on_ctrl_c()?.flag()), arguments.ms.map(Duration::from_millis));
    if arguments.of_result.is_asked() {
        let task = prove::Task { record: &record, tables: tables.as_ref(), guide, limit, time, started };
        return task.run(&arguments.of_result, shared);
    }
    if tables.as_ref().is_some_and(Tables::has_bounds) {
        log("These tables hold bounds, which only `solve --result` can use.");
    }
    let game = record.game();
    let (bar, mut solver) = (spinner("solving"), Solver::new(&rules, tables.as_ref()));
    let solution = solver.solve(
        &game,
        &time.into_iter().fold(limit.clone(), Limit::time),
        |Solution { low, high, depth, table_seeds, .. }| {
            let tables = table_seeds.map_or(String::new(), |seeds| format!(", tables of {seeds} seeds"));
            bar.set_message(format!("from {low:+} to {high:+}, depth {depth}{tables}"));
        },
    )?;
    // Finding the moves that make progress may take as long again, or a second, within the limit.
    let left = time.map_or(Duration::MAX, |time| time.saturating_sub(started.elapsed()));
    let limit = limit.time(left.min(started.elapsed().max(Duration::from_secs(1))));
    let progress = letters(&solver.progress(&game, &solution, &limit)?);
    bar.finish_and_clear();
    let Solution { margin, low, high, proven, nodes, table_seeds, .. } = solution;
    let (position, best, seconds) =
        (game.position_text(), letters(&solution.best), started.elapsed().as_secs_f64());
    if shared.json {
        say_json(json!({
            "position": position, "margin": margin, "best": best, "progress": progress, "proven": proven,
            "low": low, "high": high, "nodes": nodes, "table_seeds": table_seeds, "seconds": seconds,
        }));
        return Ok(());
    }
    say(format_args!("{game}\n\n{position}\n{}", standing(&game)));
    let mover = game.mover();
    match (proven, margin.signum()) {
        _ if game.is_over() => {}
        (true, 0) => say(format_args!("Proven: a draw. Best: {best}")),
        (true, 1) => say(format_args!("Proven: {mover} wins by {margin}. Best: {best}")),
        (true, _) => say(format_args!("Proven: {mover} loses by {}. Best: {best}", -margin)),
        (false, _) => say(format_args!(
            "Unproven: {mover}'s margin lies from {low:+} to {high:+}. The estimate is {margin:+}, by {best}."
        )),
    }
    match progress.as_str() {
        _ if !proven || progress == best => {}
        "" => say("Which of these makes progress was not found in time."),
        _ => say(format_args!("To make progress: {progress}. The others take longer, or only mark time.")),
    }
    Ok(())
}
