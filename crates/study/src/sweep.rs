//! The files that a sweep leaves in its folder.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use crate::report::{Band, Report, Spread, Table, plot_bands};
use kboo_rules::Rules;
use kboo_util::files::OwnFiles;
use kboo_util::{Error, Result};
use serde_json::{Value, json};

use kboo_run::Metrics;
use kboo_run::sweep::{
    Axis, Difference, Point, RESULT_FILE, RESULT_FORMAT, Row, Run, Setting, curve, differences, effects,
    method, verdict,
};

/// The list by which a later start knows which of the files are still as they were written.
const WRITTEN: &str = ".sweep-files";

/// A finished sweep.
pub struct Sweep<'a> {
    /// Its game.
    pub rules: &'a Rules,
    /// What it compared.
    pub settings: &'a [Setting],
    /// The result of its tournament.
    pub table: &'a [Row],
    /// The games between each two runs.
    pub games: u32,
    /// How long the runs thought in them.
    pub think: &'a str,
    /// Whether their openings were balanced.
    pub is_balanced: bool,
    /// The simulations for a move at which the curves are rated, if all runs have the same.
    pub rating_simulations: Option<u64>,
    /// What the reader must know to read it rightly.
    pub notes: &'a [String],
}

fn scale_of(dir: &Path, line: &Metrics) -> String {
    line.elo_scale.clone().unwrap_or_else(|| format!("the ladder of {}", dir.display()))
}

/// The names of the scales that the settings' curves are on.
pub(crate) fn scales(settings: &[Setting]) -> BTreeSet<String> {
    let runs = settings.iter().flat_map(|setting| &setting.runs);
    runs.flat_map(|run| run.rated.iter().map(|line| scale_of(&run.dir, line))).collect()
}

/// Leaves in the curves only the ratings on the commonest scale. Gives a note if there were others.
pub fn keep_one_scale(settings: &mut [Setting]) -> Option<String> {
    let mut others = scales(settings);
    let runs = || settings.iter().flat_map(|setting| &setting.runs);
    let ratings = |scale: &&String| {
        runs().flat_map(|run| run.rated.iter().filter(|line| scale_of(&run.dir, line) == **scale)).count()
    };
    let kept = others.iter().max_by_key(ratings)?.clone();
    others.remove(&kept);
    for Run { dir, rated, .. } in settings.iter_mut().flat_map(|setting| &mut setting.runs) {
        rated.retain(|line| scale_of(dir, line) == kept);
    }
    (!others.is_empty()).then(|| {
        format!(
            "Ratings on different scales cannot be compared, so the curves show {kept} and leave out {}. The final \
             table is not affected.",
            Vec::from_iter(others).join(", ")
        )
    })
}

impl Sweep<'_> {
    /// Writes all its files, and gives notices of those of the user's that had to be set aside.
    pub fn save(&self, folder: &Path) -> Result<Vec<String>> {
        let figures = [self.figure(Axis::Seconds), self.figure(Axis::Simulations), self.figure_of_sizes()];
        let mut files = OwnFiles::open(folder, WRITTEN);
        files.write(RESULT_FILE, format!("{:#}\n", self.json()).as_bytes())?;
        for (name, text) in [("sweep.csv", self.csv_of_curves()), ("sweep-runs.csv", self.csv_of_runs())] {
            files.write(name, &text.map_err(|cause| Error::Failed(cause.to_string()))?)?;
        }
        files.write("sweep.html", self.report(&figures).page().as_bytes())?;
        for (name, figure) in
            ["sweep-time.svg", "sweep-simulations.svg", "sweep-size.svg"].into_iter().zip(&figures)
        {
            figure.iter().try_for_each(|svg| files.write(name, svg.as_bytes()))?;
        }
        Ok(files.notices)
    }

    fn json(&self) -> Value {
        let run = |Run { dir, seed, rating, iteration, warnings, .. }: &Run| {
            json!({
                "dir": dir, "seed": seed, "elo": rating.elo, "elo_low": rating.low, "elo_high": rating.high,
                "iteration": iteration, "warnings": warnings,
            })
        };
        let setting = |setting: &Setting| {
            json!({
                "setting": setting.name,
                "values": Value::from_iter(setting.values.iter().cloned()),
                "weights": setting.weights,
                "runs": setting.runs.iter().map(run).collect::<Vec<_>>(),
                "by_seconds": curve(setting, Axis::Seconds),
                "by_simulations": curve(setting, Axis::Simulations),
            })
        };
        json!({
            "format": RESULT_FORMAT,
            "rules": self.rules.to_toml(),
            "games": self.games,
            "think": self.think,
            "balanced": self.is_balanced,
            "table": self.table,
            "differences": differences(self.table),
            "effects": effects(self.settings, self.table),
            "verdict": verdict(self.table, &effects(self.settings, self.table)),
            "method": method(self.table),
            "scales": scales(self.settings),
            "notes": self.notes,
            "settings": self.settings.iter().map(setting).collect::<Vec<_>>(),
        })
    }

    /// Strength against one axis, as SVG, unless no run has been rated.
    fn figure(&self, axis: Axis) -> Option<String> {
        let curves: Vec<Vec<Point>> = self.settings.iter().map(|setting| curve(setting, axis)).collect();
        let end = curves.iter().flatten().map(|point| point.at).reduce(f64::max)?;
        let (unit, name) = match axis {
            Axis::Seconds if end < 180.0 => (1.0, "seconds of training"),
            Axis::Seconds => (60.0, "minutes of training"),
            Axis::Simulations => (1e6, "millions of self-play simulations"),
        };
        let band = |(setting, curve): (&Setting, &Vec<Point>)| Band {
            name: setting.name.clone(),
            points: curve
                .iter()
                .map(|point| (point.at / unit, [point.elo, point.elo_low, point.elo_high]))
                .collect(),
        };
        let elo = format!("Elo on the scale {}", scales(self.settings).first()?);
        let caption = match self.settings[0].runs.len() {
            1 => "One run each, with 95% bands.".to_owned(),
            seeds => format!("Means of {seeds} seeds, with 95% bands."),
        };
        Some(plot_bands(
            [name, &elo],
            Spread::Linear,
            &caption,
            &self.settings.iter().zip(&curves).map(band).collect::<Vec<_>>(),
        ))
    }

    /// The tournament's result against the size of the networks, as SVG, if they differ in that.
    fn figure_of_sizes(&self) -> Option<String> {
        self.settings.iter().find(|setting| setting.weights != self.settings[0].weights)?;
        let mut by_size: Vec<&Setting> = self.settings.iter().collect();
        by_size.sort_by_key(|setting| setting.weights);
        let mut families = BTreeMap::<&str, Vec<_>>::new();
        for setting in by_size {
            let Row { elo, elo_low, elo_high, .. } =
                *self.table.iter().find(|row| row.player == setting.name)?;
            families
                .entry(&setting.family)
                .or_default()
                .push((setting.weights as f64, [elo, elo_low, elo_high]));
        }
        let band = |(family, points): (&str, _)| Band {
            name: if family.is_empty() { self.rules.to_string() } else { family.to_owned() },
            points,
        };
        let caption = format!("The finished networks at {}, with 95% bands.", self.think);
        let bands: Vec<Band> = families.into_iter().map(band).collect();
        Some(plot_bands(["weights", "Elo above the mean of all runs"], Spread::Logarithmic, &caption, &bands))
    }

    fn report(&self, figures: &[Option<String>; 3]) -> Report {
        let mut report = Report::new(format!("A sweep of {}", self.rules));
        report.text(verdict(self.table, &effects(self.settings, self.table)));
        self.notes.iter().for_each(|note| report.text(note));
        report.text(match self.settings[0].runs.len() {
            _ if figures[0].is_none() => "No run has a rating, so there are no curves; see `rating.share`.".to_owned(),
            1 => "Each curve is one run, and its band is the 95% interval of that run's ratings. The player \
                  greedy stands at 0. One seed cannot show how much runs of the same setting differ."
                .to_owned(),
            seeds => format!(
                "Each curve is the mean of {seeds} seeds, and its band is the 95% interval of that mean, from the \
                 spread between them or from their games, whichever is wider. The player greedy stands at 0."
            ),
        });
        if let Some(simulations) = self.rating_simulations.filter(|_| figures[0].is_some()) {
            report.text(format!("The curves rate each network at {simulations} simulations a move."));
        }
        for (heading, figure) in
            ["Strength against time", "Strength against simulations", "Strength against size"]
                .into_iter()
                .zip(figures)
        {
            if let Some(svg) = figure {
                report.heading(heading);
                report.plot(svg.clone());
            }
        }
        report.heading("The finished networks against each other");
        report.text(format!(
            "Every two runs played {} games at {}, from {} openings. Here the mean of all runs stands at 0. An \
             interval is that of the games or of the spread between that setting's seeds, whichever is wider.",
            self.games,
            self.think,
            if self.is_balanced { "balanced" } else { "random" },
        ));
        report.table(final_table(self.table));
        report.heading("Differences");
        report.text(method(self.table));
        report.table(table_of_differences(self.table));
        if let Some(table) = table_of_effects(self.settings, self.table) {
            report.heading("Main effects");
            report.text("Each is the difference between two values of a key, averaged over all values of the other keys.");
            report.table(table);
        }
        report
    }
}

/// The result of a sweep's tournament.
pub fn final_table(rows: &[Row]) -> Table {
    let row = |Row { player, elo, elo_low, elo_high, seeds }: &Row| {
        let seeds: Vec<String> = seeds.iter().map(signed).collect();
        vec![
            player.clone(),
            signed(elo),
            format!("{} to {}", signed(elo_low), signed(elo_high)),
            seeds.join(", "),
        ]
    };
    Table::new(&["<setting", "Elo", "95% interval", "<each seed"], rows.iter().map(row))
}

/// The difference between every two settings.
pub fn table_of_differences(rows: &[Row]) -> Table {
    Table::new(&["<setting", "<leads", "by Elo", "95% interval", "<"], differences(rows).iter().map(cells))
}

/// Each key's main effects, if several keys are swept.
pub fn table_of_effects(settings: &[Setting], rows: &[Row]) -> Option<Table> {
    let effects = effects(settings, rows)
        .into_iter()
        .map(|effect| [vec![effect.key], cells(&effect.difference)].concat());
    (settings[0].values.len() > 1)
        .then(|| Table::new(&["<key", "<value", "<leads", "by Elo", "95% interval", "<"], effects))
}

fn cells(difference: &Difference) -> Vec<String> {
    let Difference { first, second, elo, elo_low, elo_high } = difference;
    let interval = format!("{} to {}", signed(elo_low), signed(elo_high));
    vec![
        first.clone(),
        second.clone(),
        signed(elo),
        interval,
        if difference.is_clear() { "clear" } else { "" }.to_owned(),
    ]
}

fn signed(elo: &f64) -> String {
    // Adding 0 takes the sign off a zero.
    format!("{:+}", elo.round() + 0.0)
}
