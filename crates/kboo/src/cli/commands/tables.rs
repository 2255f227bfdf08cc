//! `kboo tables`: building endgame tables.

use std::path::PathBuf;
use std::time::Instant;

use kboo_solve::{TableFile, boards_up_to};
use kboo_util::Result;
use serde_json::json;

use super::options::Shared;
use crate::cli::progress::progress_bar;
use crate::cli::terminal::{log, say, say_json};

const EXAMPLE: &str = "Example:\n  kboo tables build --seeds 15 --out kboo.tables";

/// Endgame tables: the exact value of every board with few seeds, or proven bounds of it
#[derive(clap::Subcommand)]
#[command(after_help = EXAMPLE)]
pub enum Command {
    /// Builds tables, or adds to those in the file; a stopped build goes on from its last seed count
    #[command(after_help = EXAMPLE)]
    Build {
        /// The most seeds on a board
        #[arg(long, value_name = "N")]
        seeds: u8,
        /// The file to write
        #[arg(long, value_name = "FILE")]
        out: PathBuf,
    },
}

pub fn run(Command::Build { seeds, out }: &Command, shared: &Shared) -> Result<()> {
    let (rules, started) = (shared.rules(&[])?, Instant::now());
    if usize::from(*seeds) > rules.total_seeds() {
        log(format_args!("{rules} has only {} seeds.", rules.total_seeds()));
    }
    let seeds = usize::from(*seeds).min(rules.total_seeds());
    let mut file = TableFile::open(out, &rules, seeds)?;
    let boards = |seeds| boards_up_to(&rules, seeds) as u64;
    let held = file.tables().next_seeds().checked_sub(1);
    held.inspect(|held| log(format_args!("{} holds the boards of up to {held} seeds.", out.display())));
    let bar = progress_bar(
        2 * boards(seeds).saturating_sub(held.map_or(0, boards)),
        "{percent}%, {eta} left {wide_msg}",
    );
    let watch = |work| {
        bar.inc(work);
        true
    };
    for level in file.tables().next_seeds()..=seeds {
        bar.set_message(format!("{level} of {seeds} seeds"));
        file.grow(&watch).inspect_err(|_| bar.finish_and_clear())?;
    }
    bar.finish_and_clear();
    let (seeds, seconds) = (file.tables().next_seeds() - 1, started.elapsed().as_secs_f64());
    let has_bounds = file.tables().has_bounds();
    if shared.json {
        say_json(
            json!({ "file": out.display().to_string(), "seeds": seeds, "boards": boards(seeds), "bounds": has_bounds, "seconds": seconds }),
        );
    } else {
        let (out, boards) = (out.display(), boards(seeds));
        say(format_args!("{out}: {boards} boards of up to {seeds} seeds for {rules}, after {seconds:.1} s"));
        if has_bounds {
            say("Under these rules a margin depends on more than the board, so they hold proven bounds.");
        }
    }
    Ok(())
}
