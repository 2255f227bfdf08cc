//! The plots of the studies as SVG, and what all plots share.

use std::error::Error;

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

pub(super) const WIDTH: u32 = 760;
pub(super) const ROW_HEIGHT: u32 = 22;
pub(super) const LETTER_WIDTH: u32 = 8;
const LONGEST_LABEL: usize = 44;
pub(super) const FONT: (&str, u32) = ("sans-serif", 16);
const COLOURS: [RGBColor; 2] = [RGBColor(29, 78, 216), RGBColor(194, 65, 12)];
/// Light lines are hidden rather than left out: asked for none, plotters never finishes an integer axis.
pub(super) const GRID: RGBColor = RGBColor(228, 228, 228);

/// A name, and for each row a value from 0 to 1 with the ends of its interval, if the row has one.
pub struct Series(pub &'static str, pub Vec<Option<[f64; 3]>>);

type Drawn = Result<(), Box<dyn Error>>;

pub(super) fn draw(height: u32, work: impl FnOnce(&DrawingArea<SVGBackend, Shift>) -> Drawn) -> String {
    let mut svg = String::new();
    let area = SVGBackend::with_string(&mut svg, (WIDTH, height)).into_drawing_area();
    let all = || -> Drawn {
        area.fill(&WHITE)?;
        work(&area)?;
        Ok(area.present()?)
    };
    all().expect("drawing into a string cannot fail");
    drop(area);
    svg
}

/// The label, or its end if it has more than `longest` letters.
pub(super) fn shortened(label: &str, longest: usize) -> String {
    match label.chars().count().checked_sub(longest + 1) {
        Some(over) => ['…'].into_iter().chain(label.chars().skip(over + 2)).collect(),
        None => label.to_owned(),
    }
}

/// A row for each label, with the first series as discs and the second as squares.
pub fn plot_intervals(axis: &str, labels: &[String], series: [Series; 2]) -> String {
    let labels: Vec<String> = labels.iter().map(|label| shortened(label, LONGEST_LABEL)).collect();
    let rows = labels.len().max(1);
    let longest = labels.iter().map(|label| label.chars().count() as u32).max().unwrap_or_default();
    let left = 20 + LETTER_WIDTH * longest;
    let overlap = series[0].1.iter().zip(&series[1].1).any(|(first, second)| first.and(*second).is_some());
    draw(90 + ROW_HEIGHT * rows as u32, |area| {
        let (mut builder, top) = (ChartBuilder::on(area), rows as f64);
        builder.margin_top(35).margin_right(20).margin_left(left).x_label_area_size(50);
        let mut chart = builder.build_cartesian_2d(-0.02..1.02, 0.0..top)?;
        let mut mesh = chart.configure_mesh();
        mesh.disable_y_mesh()
            .max_light_lines(1)
            .light_line_style(TRANSPARENT)
            .bold_line_style(GRID)
            .label_style(FONT)
            .x_desc(axis)
            .draw()?;
        chart.draw_series([PathElement::new([(0.5, 0.0), (0.5, top)], BLACK.mix(0.5))])?;
        let middle = |row: usize| top - 0.5 - row as f64;
        let to_the_left = TextStyle::from(FONT.into_font()).pos(Pos::new(HPos::Right, VPos::Center));
        for (row, label) in labels.iter().enumerate() {
            area.draw_text(
                label,
                &to_the_left,
                (left as i32 - 8, chart.backend_coord(&(0.0, middle(row))).1),
            )?;
        }
        let mut legend = left as i32 + 10;
        for (at, Series(name, marks)) in series.iter().enumerate() {
            let (colour, shift) = (COLOURS[at], if overlap { 0.16 - 0.32 * at as f64 } else { 0.0 });
            let mark = |(x, y): (i32, i32)| match at {
                0 => area.draw(&Circle::new((x, y), 4, colour.filled())),
                _ => area.draw(&Rectangle::new([(x - 4, y - 4), (x + 4, y + 4)], colour.filled())),
            };
            for (row, [value, low, high]) in
                marks.iter().enumerate().filter_map(|(row, mark)| Some((row, (*mark)?)))
            {
                let y = middle(row) + shift;
                chart.draw_series([PathElement::new([(low, y), (high, y)], colour.stroke_width(2))])?;
                mark(chart.backend_coord(&(value, y)))?;
            }
            if marks.iter().any(Option::is_some) {
                mark((legend, 17))?;
                area.draw_text(
                    name,
                    &to_the_left.pos(Pos::new(HPos::Left, VPos::Center)),
                    (legend + 10, 17),
                )?;
                legend += 30 + (LETTER_WIDTH * name.len() as u32) as i32;
            }
        }
        Ok(())
    })
}

/// South's value after each move, with whether the move was a mistake.
pub fn plot_values(values: &[(f32, bool)]) -> String {
    draw(280, |area| {
        let (mut builder, end) = (ChartBuilder::on(area), values.len() + 1);
        builder.margin(12).x_label_area_size(45).y_label_area_size(60);
        let mut chart = builder.build_cartesian_2d(0..end, -1.05f32..1.05)?;
        let mut mesh = chart.configure_mesh();
        mesh.max_light_lines(1)
            .light_line_style(TRANSPARENT)
            .y_labels(5)
            .bold_line_style(GRID)
            .label_style(FONT);
        mesh.x_desc("move; mistakes are marked").y_desc("South's value").draw()?;
        chart.draw_series([PathElement::new([(0, 0.0), (end, 0.0)], BLACK.mix(0.5))])?;
        let points = (1..).zip(values);
        chart.draw_series(LineSeries::new(
            points.clone().map(|(at, &(value, _))| (at, value)),
            COLOURS[0].stroke_width(2),
        ))?;
        let mistakes = points.filter(|(_, (_, is_mistake))| *is_mistake);
        chart.draw_series(
            mistakes.map(|(at, &(value, _))| Circle::new((at, value), 4, COLOURS[1].filled())),
        )?;
        Ok(())
    })
}
