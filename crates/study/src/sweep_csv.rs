//! A sweep's result for spreadsheets.

use kboo_run::sweep::{Axis, Point, Run, Setting, curve};

use crate::sweep::{Sweep, scales};

/// A spreadsheet would take a cell that starts with a sign for a formula.
fn text_cell(text: &str) -> String {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']) && text.parse::<f64>().is_err();
    format!("{}{text}", if is_formula { "'" } else { "" })
}

fn keys(setting: &Setting) -> impl Iterator<Item = &str> {
    setting.values.iter().map(|(key, _)| key.as_str())
}

fn values(setting: &Setting) -> impl Iterator<Item = String> {
    setting.values.iter().map(|(_, value)| text_cell(value))
}

impl Sweep<'_> {
    /// A row for each run, with its place in the tournament.
    pub(crate) fn csv_of_runs(&self) -> csv::Result<Vec<u8>> {
        let mut file = csv::Writer::from_writer(Vec::new());
        let columns = ["seed", "elo", "elo_low", "elo_high", "simulations", "weights", "dir"];
        file.write_record(keys(&self.settings[0]).chain(columns))?;
        for setting in self.settings {
            for Run { dir, seed, rating, simulations, .. } in &setting.runs {
                let elos = [rating.elo, rating.low, rating.high].map(|elo| format!("{elo:.1}"));
                let facts =
                    [simulations.to_string(), setting.weights.to_string(), text_cell(&dir.to_string_lossy())];
                file.write_record(values(setting).chain([seed.to_string()]).chain(elos).chain(facts))?;
            }
        }
        Ok(file.into_inner().expect("writing to memory cannot fail"))
    }

    /// A row for each point of the figures, for each rating behind them, and for each line of the table.
    pub(crate) fn csv_of_curves(&self) -> csv::Result<Vec<u8>> {
        let mut file = csv::Writer::from_writer(Vec::new());
        let columns =
            ["kind", "setting", "seed", "seconds", "simulations", "elo", "elo_low", "elo_high", "scale"];
        file.write_record(columns.into_iter().chain(keys(&self.settings[0])))?;
        let mut row = |kind: &str,
                       setting: &Setting,
                       seed: Option<u64>,
                       at: [Option<f64>; 2],
                       elos: [f64; 3],
                       scale: &str| {
            let place = [
                seed.map(|seed| seed.to_string()),
                at[0].map(|at| format!("{at:.3}")),
                at[1].map(|at| format!("{at:.0}")),
            ];
            let cells = [kind.to_owned(), text_cell(&setting.name)]
                .into_iter()
                .chain(place.map(Option::unwrap_or_default));
            let cells = cells.chain(elos.map(|elo| format!("{elo:.1}"))).chain([text_cell(scale)]);
            file.write_record(cells.chain(values(setting)))
        };
        for setting in self.settings {
            let scale = Vec::from_iter(scales(std::slice::from_ref(setting))).join(" and ");
            for Point { at, elo, elo_low, elo_high } in curve(setting, Axis::Seconds) {
                row("by_seconds", setting, None, [Some(at), None], [elo, elo_low, elo_high], &scale)?;
            }
            for Point { at, elo, elo_low, elo_high } in curve(setting, Axis::Simulations) {
                row("by_simulations", setting, None, [None, Some(at)], [elo, elo_low, elo_high], &scale)?;
            }
            for (run, line) in
                setting.runs.iter().flat_map(|run| run.rated.iter().map(move |line| (run, line)))
            {
                let at = [Some(line.seconds), Some(line.simulations as f64)];
                let scale = line.elo_scale.as_deref().unwrap_or("own ladder");
                row("run", setting, Some(run.seed), at, line.elo_interval().unwrap_or_default(), scale)?;
            }
        }
        for line in self.table {
            for setting in self.settings.iter().filter(|setting| setting.name == line.player) {
                row(
                    "final",
                    setting,
                    None,
                    [None; 2],
                    [line.elo, line.elo_low, line.elo_high],
                    "tournament",
                )?;
            }
        }
        Ok(file.into_inner().expect("writing to memory cannot fail"))
    }
}
