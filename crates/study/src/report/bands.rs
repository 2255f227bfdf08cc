//! Curves with bands around them, as a figure for a paper.

use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use crate::report::plots::{FONT, GRID, LETTER_WIDTH, ROW_HEIGHT, WIDTH, draw, shortened};

const HEIGHT: u32 = 420;
/// The colours of Okabe and Ito, which colour-blind readers can tell apart. Further curves differ by their marks.
const COLOURS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(0, 0, 0),
];

/// A named curve.
pub struct Band {
    /// Its name in the legend.
    pub name: String,
    /// Each point's place along the axis, and there its value with the lower and the upper end of the band.
    pub points: Vec<(f64, [f64; 3])>,
}

/// How places are spread along the horizontal axis.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Spread {
    /// Evenly, from 0. A curve has a mark at its end.
    Linear,
    /// By their logarithms. Every point has a mark.
    Logarithmic,
}

/// Draws curves with the legend and a caption below, as SVG. There must be some point.
pub fn plot_bands([x_name, y_name]: [&str; 2], spread: Spread, caption: &str, bands: &[Band]) -> String {
    let is_linear = spread == Spread::Linear;
    let place = |x: &f64| if is_linear { *x } else { x.log10() };
    let points = || bands.iter().flat_map(|band| &band.points);
    let left = points().map(|(x, _)| place(x)).fold(f64::MAX, f64::min);
    let right = points().map(|(x, _)| place(x)).fold(f64::MIN_POSITIVE, f64::max);
    let (left, right) = if is_linear { (0.0, 1.02 * right) } else { (left.floor(), right.floor() + 1.0) };
    let range = |[low, high]: [usize; 2]| {
        points().fold((f64::MAX, f64::MIN), |(least, most), (_, ys)| (least.min(ys[low]), most.max(ys[high])))
    };
    // A band from few games or seeds can be so wide that the curves would look flat beside it. That is cut off.
    let ((least, most), (lowest, highest)) = (range([0, 0]), range([1, 2]));
    let room = (most - least).max(250.0);
    let (bottom, top) = ((lowest - 10.0).max(least - room), (highest + 10.0).min(most + room));
    let names: Vec<String> = bands.iter().map(|band| shortened(&band.name, 80)).collect();
    let column =
        50 + LETTER_WIDTH * names.iter().map(|name| name.chars().count() as u32).max().unwrap_or_default();
    let columns = ((WIDTH - 70) / column).max(1) as usize;
    let legend = ROW_HEIGHT * (bands.len().div_ceil(columns) as u32 + 1) + 20;
    draw(HEIGHT + legend, |area| {
        let mut builder = ChartBuilder::on(area);
        builder
            .margin_top(12)
            .margin_left(8)
            .margin_right(35)
            .margin_bottom(legend)
            .x_label_area_size(50)
            .y_label_area_size(70);
        let mut chart = builder.build_cartesian_2d(left..right, bottom..top)?;
        let plain = |number: &f64| ((number * 1e6).round() / 1e6 + 0.0).to_string();
        let mut mesh = chart.configure_mesh();
        mesh.max_light_lines(1).light_line_style(TRANSPARENT).bold_line_style(GRID).label_style(FONT);
        let along = |at: &f64| if is_linear { plain(at) } else { format!("{:.0}", 10f64.powf(*at)) };
        if !is_linear {
            mesh.x_labels((right - left) as usize + 1);
        }
        mesh.x_label_formatter(&along).y_label_formatter(&plain).x_desc(x_name).y_desc(y_name).draw()?;
        for (band, colour) in bands.iter().zip(COLOURS.iter().cycle()) {
            let edge = |end: usize| {
                band.points.iter().map(move |(x, ends)| (place(x), ends[end].clamp(bottom, top)))
            };
            chart.draw_series([Polygon::new(
                edge(1).chain(edge(2).rev()).collect::<Vec<_>>(),
                colour.mix(0.15),
            )])?;
        }
        let text = TextStyle::from(FONT.into_font()).pos(Pos::new(HPos::Left, VPos::Center));
        for (at, (band, name)) in bands.iter().zip(&names).enumerate() {
            let (colour, turn) = (COLOURS[at % COLOURS.len()], at + at / COLOURS.len());
            let style = if turn / 3 % 2 == 0 { colour.filled() } else { colour.stroke_width(2) };
            let mark = |(x, y): (i32, i32)| match turn % 3 {
                0 => area.draw(&Circle::new((x, y), 4, style)),
                1 => area.draw(&Rectangle::new([(x - 4, y - 4), (x + 4, y + 4)], style)),
                _ => area.draw(&TriangleMarker::new((x, y), 5, style)),
            };
            let curve = band.points.iter().map(|(x, [y, ..])| (place(x), *y));
            chart.draw_series(LineSeries::new(curve.clone(), colour.stroke_width(2)))?;
            let marked = if is_linear { 1 } else { usize::MAX };
            curve.rev().take(marked).try_for_each(|point| mark(chart.backend_coord(&point)))?;
            let x = (70 + (at % columns) as u32 * column) as i32;
            let y = (HEIGHT + 22 + (at / columns) as u32 * ROW_HEIGHT) as i32;
            area.draw(&PathElement::new([(x, y), (x + 28, y)], colour.stroke_width(2)))?;
            mark((x + 14, y))?;
            area.draw_text(name, &text, (x + 35, y))?;
        }
        let cut = if bottom > lowest || top < highest { " The frame cuts some off." } else { "" };
        area.draw_text(&format!("{caption}{cut}"), &text, (70, (HEIGHT + legend - 16) as i32))?;
        Ok(())
    })
}
