//! Whether tables fit this machine, known before any work is done.

use std::path::Path;

use kboo_rules::{Repetition, Rules};
use kboo_util::{Error, Result};

use crate::memory::free_memory;
use crate::tables::graph::Graph;
use crate::tables::moves::Moves;
use crate::tables::ranking::{boards_up_to, ways};
use crate::tables::{cycles, narrowing};

pub(crate) const ENTRY_BYTES: f64 = 2.0;
/// For each board of a level: room for the fronts of its backward search.
const FRONT_BYTES: f64 = 2.0;

/// Whether the tables of these rules hold bounds, as soon as there are enough seeds to circle.
pub fn needs_bounds(rules: &Rules) -> bool {
    let options = rules.options();
    options.majority || (options.repetition == Repetition::Owner && options.can_repeat())
}

/// The memory that building takes at its last level, with all earlier levels in memory too.
pub(crate) fn memory_needed(rules: &Rules, seeds: usize) -> f64 {
    let boards = ways(seeds, rules.hole_count());
    let building = if needs_bounds(rules) {
        boards * narrowing::bytes_per_board(rules) + cycles::memory_needed(seeds, boards)
    } else {
        boards * (FRONT_BYTES + Moves::bytes_per_board(rules))
    };
    ENTRY_BYTES * boards_up_to(rules, seeds) + building
}

/// Refuses tables of `seeds` that would not fit the memory, or the disk if they go to a file that
/// already has `written` bytes.
pub fn check_room(rules: &Rules, seeds: usize, file: Option<(&Path, u64)>) -> Result<()> {
    let (memory, disk) = (memory_needed(rules, seeds), ENTRY_BYTES * boards_up_to(rules, seeds));
    let refuse = |what: &str| {
        Err(Error::Input(format!(
            "tables of {seeds} seeds for {rules} would need {} of memory and {} of disk, but {what}",
            size(memory),
            size(disk)
        )))
    };
    if let Some(free) = free_memory().filter(|&free| free < memory) {
        return refuse(&format!("{} of memory are free", size(free)));
    }
    let most_boards = if needs_bounds(rules) { Graph::most_boards(rules) } else { Moves::most_boards(rules) };
    if ways(seeds, rules.hole_count()) > most_boards {
        return refuse("that many boards cannot be numbered");
    }
    let Some((path, written)) = file else { return Ok(()) };
    let folder = path.ancestors().skip(1).find(|folder| folder.is_dir()).unwrap_or(Path::new("."));
    match fs4::available_space(folder) {
        Ok(free) if ((free + written) as f64) < disk => {
            refuse(&format!("{} are free in {}", size(free as f64), folder.display()))
        }
        _ => Ok(()),
    }
}

pub(crate) fn size(bytes: f64) -> String {
    let units = [(1e12, "TB"), (1e9, "GB"), (1e6, "MB")];
    let (scale, unit) = units.into_iter().find(|&(scale, _)| bytes >= scale).unwrap_or((1e3, "kB"));
    if bytes < 1e18 {
        format!("{:.1} {unit}", bytes / scale)
    } else {
        format!("{:.1e} {unit}", bytes / scale)
    }
}
