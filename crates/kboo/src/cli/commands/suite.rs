//! `kboo suite`: positions whose exact answers are known, and how often a player gets them wrong.

use std::path::{Path, PathBuf};

use kboo_arena::{ErrorRate, Mistake, Player, PlayerSpec, SamplePlan, find_suite, score_with};
use kboo_solve::Tables;
use kboo_util::{Error, Result};
use serde_json::json;

use super::options::{DEFAULT_PLAYER, Shared, check_new, write_result};
use crate::cli::progress::progress_bar;
use crate::cli::terminal::{log, say, say_json, stop_on_ctrl_c};

const BUILD: &str = "Example:\n  kboo suite build --tables kboo.tables --count 1000 --out endings.jsonl";
const SCORE: &str = "Examples:\n  kboo suite score kboo --player champion,nodes=200\n  kboo suite score endings.jsonl --player alphabeta";

/// Test suites: positions whose exact result is known, and in which some move loses it
#[derive(clap::Subcommand)]
#[command(after_help = SCORE)]
pub enum Command {
    /// Samples positions that the tables cover from a player's games against itself
    #[command(after_help = BUILD)]
    Build(BuildArguments),
    /// Gives the share of the positions in which a player's move loses the win or the draw
    #[command(after_help = SCORE)]
    Score {
        /// A suite's file, or `kboo` for the 3,000 positions that ship
        file: PathBuf,
        /// The player to test
        #[arg(long, value_name = "PLAYER", default_value = DEFAULT_PLAYER)]
        player: String,
        /// Lists up to this many of its mistakes; --json has them all
        #[arg(long, value_name = "N", default_value_t = 10)]
        mistakes: usize,
    },
}

#[derive(clap::Args)]
pub struct BuildArguments {
    /// Endgame tables, from `kboo tables build`
    #[arg(long, value_name = "FILE")]
    tables: PathBuf,
    /// The positions wanted
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = clap::value_parser!(u32).range(1..=500_000))]
    count: u32,
    /// The file to write, which must not exist yet
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// The fewest seeds on a board [default: more than half of the most that the tables cover]
    #[arg(long, value_name = "N")]
    min_seeds: Option<u8>,
    /// Who plays the games
    #[arg(long, value_name = "PLAYER", default_value = "champion,nodes=200")]
    player: String,
}

pub fn run(command: &Command, shared: &Shared) -> Result<()> {
    match command {
        Command::Build(arguments) => build(arguments, shared),
        Command::Score { file, player, mistakes } => {
            score(file, &PlayerSpec::parse(player)?, *mistakes, shared)
        }
    }
}

fn build(
    BuildArguments { tables: path, count, out, min_seeds, player }: &BuildArguments,
    shared: &Shared,
) -> Result<()> {
    check_new("--out", out)?;
    let (spec, tables) = (PlayerSpec::parse(player)?, &Tables::open(path)?);
    let rules = &shared
        .given_rules()?
        .or(PlayerSpec::needed_rules(std::slice::from_ref(&spec))?)
        .unwrap_or_else(|| tables.rules().clone());
    tables.check_rules(rules, &format!("in {}", path.display()))?;
    let most_seeds = tables.next_seeds().saturating_sub(1).min(rules.total_seeds());
    let least_seeds = min_seeds.map_or(most_seeds / 2 + 1, usize::from);
    if least_seeds > most_seeds {
        let path = path.display();
        return Err(Error::Input(format!(
            "--min-seeds is {least_seeds}, but {path} covers at most {most_seeds} seeds"
        )));
    }
    let (player, stop) = (&Player::from(spec.resolve(rules)?), &stop_on_ctrl_c()?);
    let bar = progress_bar((*count).into(), "{pos}/{len} positions, {eta} left {wide_msg}");
    let plan = SamplePlan { rules, tables, player, least_seeds, seed: shared.fixed_seed(), stop };
    let suite = plan.sample(*count as usize, |found| bar.set_position(found as u64));
    bar.finish_and_clear();
    let (suite, seeds) = (suite?, format!("{least_seeds} to {most_seeds} seeds"));
    let found = suite.len();
    if stop.is_requested() {
        log(format_args!("Stopped after {found} of {count} positions."));
    } else if found < *count as usize {
        log(format_args!(
            "The games gave only {found} of {count} positions of {seeds} in which the move matters. \
             Larger tables, a lower --min-seeds or a weaker --player give more."
        ));
    }
    if suite.is_empty() {
        return Err(Error::Failed(format!("no position was found, so {} is not written", out.display())));
    }
    let out = write_result(out, &suite.to_text())?;
    if shared.json {
        say_json(
            json!({ "file": out.display().to_string(), "positions": found, "min_seeds": least_seeds, "max_seeds": most_seeds }),
        );
    } else {
        say(format_args!("{}: {found} positions of {seeds} for {rules}", out.display()));
    }
    Ok(())
}

fn score(file: &Path, spec: &PlayerSpec, listed: usize, shared: &Shared) -> Result<()> {
    let rules = shared.given_rules()?.or(PlayerSpec::needed_rules(std::slice::from_ref(spec))?);
    let suite = find_suite(file, rules.as_ref())?;
    let (player, stop) = (&Player::from(spec.resolve(suite.rules())?), &stop_on_ctrl_c()?);
    let bar = progress_bar(suite.len() as u64, "{pos}/{len} positions, {eta} left {wide_msg}");
    let score = score_with(&suite, player, shared.fixed_seed(), stop, || bar.inc(1));
    bar.finish_and_clear();
    let score = score?;
    if score.total.positions < suite.len() {
        log(format_args!("Stopped after {} of {} positions.", score.total.positions, suite.len()));
    }
    if shared.json {
        let mut result = score.to_json();
        result["player"] = json!(player.to_string());
        say_json(result);
        return Ok(());
    }
    say(format_args!("{player} at {}: the moves that lose a win or a draw", suite.rules()));
    let groups = score.by_seeds.iter().map(|(seeds, rate)| (seeds.to_string(), *rate));
    let row = |(seeds, rate): (String, ErrorRate)| {
        let interval = format!("{:.3} to {:.3}", rate.error_rate_low, rate.error_rate_high);
        let [errors, chance] = [rate.error_rate, rate.chance_rate].map(|share| format!("{share:.3}"));
        vec![seeds, rate.positions.to_string(), rate.errors.to_string(), errors, interval, chance]
    };
    let head = ["seeds", "positions", "errors", "rate", "95% interval", "by chance"];
    say(kboo_util::Table::new(&head, groups.chain([("all".to_owned(), score.total)]).map(row)));
    if let listed @ 1.. = listed.min(score.mistakes.len()) {
        let row =
            |mistake: &Mistake| vec![mistake.position.clone(), mistake.played.into(), mistake.best.clone()];
        let table = kboo_util::Table::new(
            &["<position", "played", "<best"],
            score.mistakes[..listed].iter().map(row),
        );
        say(format_args!(
            "\n{listed} of its {} mistakes; `kboo analyze --position` looks into one:\n{table}",
            score.mistakes.len()
        ));
    }
    Ok(())
}
