//! `kboo solve --result`: whether a position is won, drawn or lost, and the proof of it.

use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use kboo_arena::guided_solver;
use kboo_arena::telling::{result_text, standing};
use kboo_net::Network;
use kboo_rules::{Game, Record, letters};
use kboo_search::Limit;
use kboo_solve::{Attempt, GameResult, ResultSolution, ResultSolver, Tables};
use kboo_util::{Error, Result};
use serde_json::json;

use super::options::{Shared, check_new, tell_if_beside, write_result};
use crate::cli::progress::spinner;
use crate::cli::terminal::{log, quoted, say, say_json};

#[derive(clap::Args)]
#[group(id = "of_result")]
#[command(next_help_heading = "Proving who wins")]
pub struct Arguments {
    /// Proves only the result: a win, a draw or a loss for the mover
    #[arg(long)]
    result: bool,
    /// Writes the proof to this new file, for `kboo verify`
    #[arg(long, value_name = "FILE", requires = "result")]
    proof: Option<PathBuf>,
    /// Keeps what the search knows in this file, and goes on from there if it exists
    #[arg(long, value_name = "FILE", requires = "result")]
    state: Option<PathBuf>,
    /// The most megabytes of memory, at least 50 [default: 4000, or half of what is free]
    #[arg(long, value_name = "MB", requires = "result", value_parser = clap::value_parser!(u32).range(50..))]
    memory: Option<u32>,
    /// A checkpoint or a run folder, whose network guides the search [default: the preset's champion, if it fits]
    #[arg(long, value_name = "PATH", requires = "result")]
    guide: Option<PathBuf>,
}

impl Arguments {
    pub fn is_asked(&self) -> bool {
        self.result
    }

    pub fn guide(&self) -> Result<Option<Network>> {
        self.guide
            .as_ref()
            .filter(|path| !path.as_os_str().eq_ignore_ascii_case("champion"))
            .map(|path| Ok(Network::new(&kboo_arena::PlayerSpec::load_checkpoint(path)?.weights)))
            .transpose()
    }
}

/// What `kboo solve` has made of its other arguments.
pub struct Task<'a> {
    pub record: &'a Record,
    pub tables: Option<&'a Tables>,
    pub guide: Option<Network>,
    /// It stops at Ctrl-C.
    pub limit: Limit,
    /// For the search. Writing the proof may take longer.
    pub time: Option<Duration>,
    pub started: Instant,
}

impl Task<'_> {
    pub fn run(&self, arguments: &Arguments, shared: &Shared) -> Result<()> {
        let (game, mut solver) = (&self.record.game(), self.solver(arguments)?);
        let (bar, limit) = (spinner("proving"), self.time.into_iter().fold(self.limit.clone(), Limit::time));
        if let Some(path) = arguments.state.as_ref().filter(|_| solver.nodes() > 0) {
            log(format_args!("Going on from {}, after {} positions.", path.display(), solver.nodes()));
        }
        let last = Cell::new(None);
        let solution = solver.solve(game, &limit, |attempt| {
            bar.set_message(describe(attempt));
            last.set(Some(describe(attempt)));
        });
        bar.finish_and_clear();
        let solution = solution?;
        let wanted = arguments.proof.as_deref().zip(solution.result());
        let written = wanted.map(|(path, result)| self.write_proof(&mut solver, result, path)).transpose();
        // The result is told even if its proof cannot be written.
        let proof = written.as_ref().ok().and_then(|written| written.as_ref()?.as_deref());
        if shared.json {
            say_json(json!({
                "position": game.position_text(), "result": solution.result(), "proven": solution.result().is_some(),
                "best": letters(&solution.best), "at_least": solution.at_least, "at_most": solution.at_most,
                "proof": proof.map(|path| path.display().to_string()), "nodes": solution.nodes,
                "table_seeds": solution.table_seeds, "seconds": self.started.elapsed().as_secs_f64(),
            }));
        } else {
            say(format_args!("{game}\n\n{}\n{}", game.position_text(), standing(game)));
            say(verdict(game, &solution));
            last.take()
                .filter(|_| solution.result().is_none())
                .inspect(|last| say(format_args!("It was {last}.")));
            proof
                .inspect(|path| say(format_args!("Check the proof: kboo verify {}", quoted(path.display()))));
        }
        if let Some(path) = arguments.proof.as_ref().filter(|_| proof.is_none() && written.is_ok()) {
            log(format_args!("The work was stopped first, so {} is not written.", path.display()));
        }
        let state = solver.saved_to()?;
        arguments.state.iter().zip(&state).for_each(|(asked, written)| tell_if_beside(asked, written));
        match &state {
            _ if solution.result().is_some() => {}
            Some(path) => {
                log(format_args!("With this --state, the same command goes on from {}.", path.display()))
            }
            None => log("With --state FILE, a search that is stopped can go on later."),
        }
        written.map(drop)
    }

    /// Refuses all that is wrong with the arguments before the search begins.
    fn solver(&self, arguments: &Arguments) -> Result<ResultSolver<'_>> {
        let rules = self.record.rules();
        arguments.proof.iter().try_for_each(|path| check_new("--proof", path))?;
        arguments
            .state
            .iter()
            .filter(|path| !path.exists())
            .try_for_each(|path| check_new("--state", path))?;
        let [proof, state] =
            [&arguments.proof, &arguments.state].map(|path| std::path::absolute(path.as_ref()?).ok());
        if proof.is_some() && proof == state {
            return Err(Error::Input("--proof and --state name the same file".to_owned()));
        }
        self.guide
            .iter()
            .try_for_each(|network| network.rules().check_same(rules, "the network of --guide"))?;
        let mut solver = guided_solver(rules, self.tables, self.guide.as_ref());
        if let Some(megabytes) = arguments.memory {
            solver = solver
                .megabytes(megabytes as usize)
                .map_err(|error| Error::Input(format!("--memory: {error}")))?;
        }
        arguments.state.iter().try_fold(solver, |solver, path| solver.saving_to(path))
    }

    /// Gives the file, or `None` if it was stopped. A proof is checked before it is written.
    fn write_proof(
        &self,
        solver: &mut ResultSolver,
        result: GameResult,
        path: &Path,
    ) -> Result<Option<PathBuf>> {
        let bar = spinner("writing the proof").with_finish(indicatif::ProgressFinish::AndClear);
        let Some(proof) = solver.proof(self.record, result, &self.limit)? else { return Ok(None) };
        let report = |share: f64| bar.set_message(format!("checking the proof, {:.0}% done", 100.0 * share));
        if let Err(flaw) = proof.check(solver.tables(), report)? {
            return Err(Error::Failed(format!("the proof that was found fails at {flaw}")));
        }
        write_result(path, &proof.to_string()).map(Some)
    }
}

fn describe(Attempt { seat, result, moves, answered, open, nodes, .. }: &Attempt) -> String {
    let by = if moves.is_empty() { String::new() } else { format!(" by {}", letters(moves)) };
    let (answered, replies) = (answered.len(), answered.len() + open.len());
    let millions = *nodes as f64 / 1e6;
    format!(
        "trying a {result} for {seat}{by}, {answered} of {replies} replies answered, {millions:.1} million positions"
    )
}

fn verdict(game: &Game, solution: &ResultSolution) -> String {
    let (mover, best) = (game.mover(), letters(&solution.best));
    let has_way = !best.is_empty() && solution.at_least > GameResult::Loss;
    let by = if has_way { format!(" {mover} can play {best}.") } else { String::new() };
    match (solution.result(), solution.at_least, solution.at_most) {
        (Some(result), ..) => format!("Proven: {}.{by}", result_text(result, mover)),
        (None, GameResult::Draw, _) => format!("Unproven, but {mover} gets at least a draw.{by}"),
        (None, _, GameResult::Draw) => format!("Unproven, but {mover} gets at most a draw."),
        _ => "Unproven.".to_owned(),
    }
}
