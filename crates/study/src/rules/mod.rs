//! The first player's advantage as the rules change.

mod finding;
mod grid;
mod plan;

use kboo_rules::{Rules, Seat};
use kboo_util::{Error, Result};
use serde::Serialize;

use self::finding::{Answer, Finding};
use self::grid::Grid;

pub use self::plan::Plan;
use crate::report::{Report, Series, Table, interval_text, margin_text, plot_intervals};
use crate::sample::points;
use crate::{Findings, Progress};

/// The findings. Margins and scores are South's, who moves first.
#[derive(Serialize)]
pub struct Comparison {
    game: String,
    tables: Vec<Row>,
}

#[derive(Serialize)]
struct Row {
    /// Each as `KEY=VALUE`.
    options: Vec<String>,
    #[serde(flatten)]
    answer: Answer,
    favours: Option<String>,
    /// Each earlier value of one option with which the other side is favoured.
    changes_sides_from: Vec<Change>,
}

#[derive(Serialize)]
struct Change {
    option: String,
    /// Whether the results of both tables are.
    proven: bool,
}

impl Plan<'_> {
    /// Runs the study.
    pub fn run(&self, progress: &dyn Progress) -> Result<Comparison> {
        let grid = Grid::new(self.base, self.varied)?;
        let mut findings = Vec::new();
        for (at, options) in grid.cells.iter().enumerate() {
            let name = format!("{} of {}, {}", at + 1, grid.cells.len(), options.join(" "));
            let rules = grid.rules(options);
            rules
                .iter()
                .flat_map(Rules::warnings)
                .for_each(|warning| progress.notice(&format!("{name}: {warning}")));
            findings.push(match rules.and_then(|rules| self.find(&rules, &name, progress)) {
                Err(Error::Input(reason)) => Answer::new(Finding::Skipped { reason }, None),
                found => found?,
            });
        }
        let favours: Vec<Option<Seat>> = findings.iter().map(Answer::favours).collect();
        let is_proven: Vec<bool> = findings.iter().map(|found| found.result.is_some()).collect();
        let row = |(at, answer): (usize, Answer)| Row {
            options: grid.cells[at].clone(),
            answer,
            favours: favours[at].map(|seat| seat.to_string()),
            changes_sides_from: grid
                .changes(at, &favours)
                .into_iter()
                .map(|(other, option)| Change { option, proven: is_proven[at] && is_proven[other] })
                .collect(),
        };
        Ok(Comparison {
            game: self.base.to_string(),
            tables: findings.into_iter().enumerate().map(row).collect(),
        })
    }
}

impl Findings for Comparison {
    fn report(&self) -> Report {
        let mut report =
            Report::new(format!("The first player's advantage in {}, as its rules change", self.game));
        let row = |row: &Row| {
            let none = String::new;
            let mut remarks: Vec<String> = row
                .changes_sides_from
                .iter()
                .map(|Change { option, proven }| {
                    format!("changes sides from {option} ({})", if *proven { "proven" } else { "measured" })
                })
                .collect();
            let cells = match &row.answer.finding {
                Finding::Proven { margin, draws, game_length } => {
                    let length = game_length.map_or("-".to_owned(), |moves| moves.to_string());
                    [margin_text(*margin), none(), format!("{draws:.2}"), length, none()]
                }
                Finding::Measured(sample) => [
                    none(),
                    interval_text(sample.interval()),
                    format!("{:.2}", sample.draws),
                    format!("{:.0}", sample.game_length),
                    sample.count(),
                ],
                Finding::Skipped { reason } => {
                    remarks.extend(row.answer.result.is_none().then(|| format!("skipped: {reason}")));
                    Default::default()
                }
            };
            let last = [row.favours.clone().unwrap_or("-".to_owned()), remarks.join("; ")];
            [
                &[row.options.join(" "), row.answer.result.map_or(none(), |result| result.to_string())][..],
                &cells,
                &last,
            ]
            .concat()
        };
        let head = [
            "<options",
            "<proven result",
            "proven margin",
            "score",
            "draws",
            "moves",
            "games (distinct)",
            "<favours",
            "<remarks",
        ];
        report.table(Table::new(&head, self.tables.iter().map(row)));
        let marks = |Row { answer, .. }: &Row| {
            let measured =
                if let Finding::Measured(sample) = answer.finding { Some(sample.interval()) } else { None };
            (measured, answer.result.map(|result| [points(result as i32); 3]))
        };
        let (measured, proven) = self.tables.iter().map(marks).unzip();
        let labels: Vec<String> = self.tables.iter().map(|row| row.options.join(" ")).collect();
        let series = [Series("varied games", measured), Series("proven", proven)];
        report.plot(plot_intervals("South's score", &labels, series));
        report.text(
            "South moves first, and results, margins and scores are South's. A result or a margin is proven. \
             The moves beside a margin are those of one game of best play. A score is only measured, with a 95% interval: it is that of varied \
             games of a briefly trained network against itself. Best play may favour the other side.",
        );
        report
    }
}
