//! A report as one HTML page that needs nothing else. All text goes through `escape`.

use html_escape::encode_quoted_attribute as escape;
use kboo_rules::{Hole, Seat};
use kboo_util::random::derive_seed;

use crate::report::document::{Block, Moment, Report};
use crate::report::plots::WIDTH;
use kboo_util::Table;

/// Should anything slip through, the page still runs no script and loads nothing.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'";

/// Whether a file that starts with this text is a page or a picture that a study wrote.
pub fn is_report(start: &str) -> bool {
    let is_page = start.starts_with("<!doctype html>") && start.contains(POLICY);
    is_page || start.starts_with(&format!("<svg width=\"{WIDTH}\" height="))
}

/// How the comment begins that ends a report's file.
const SEAL: &str = "<!-- kboo checksum ";

/// A page or a picture with a checksum at its end, by which [`is_edited`] notices a change.
pub fn sealed(text: &str) -> String {
    format!("{text}{SEAL}{:016x} -->\n", derive_seed(0, text, &[]))
}

/// Whether a text was [`sealed`], and has been changed since.
pub fn is_edited(text: &str) -> bool {
    text.rsplit_once(SEAL).is_some_and(|(body, _)| sealed(body) != text)
}

impl Report {
    /// The page.
    pub fn page(&self) -> String {
        let block = |block: &Block| match block {
            Block::Heading(text) => element("h2", text),
            Block::Text(text) => element("p", text),
            Block::Table(rows) | Block::TableInPage(rows) => table(rows),
            Block::TableInText(_) => String::new(),
            Block::Plot(svg) => svg.clone(),
            Block::Moments(all) => {
                format!("<div class=\"moments\">\n{}</div>\n", all.iter().map(moment).collect::<String>())
            }
        };
        format!(
            "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <meta http-equiv=\"Content-Security-Policy\" content=\"{POLICY}\">\n\
             {}<style>\n{}</style>\n{}{}</html>\n",
            element("title", &self.title),
            include_str!("page.css"),
            element("h1", &self.title),
            self.blocks.iter().map(block).collect::<String>(),
        )
    }
}

fn element(name: &str, text: &str) -> String {
    format!("<{name}>{}</{name}>\n", escape(text))
}

fn table(table: &Table) -> String {
    let row = |(at, row): (usize, &Vec<String>)| {
        let name = if at == 0 { "th" } else { "td" };
        let cell = |(text, &is_left): (&String, &bool)| {
            format!("<{name}{}>{}</{name}>", if is_left { " class=\"left\"" } else { "" }, escape(text))
        };
        format!("<tr>{}</tr>\n", row.iter().zip(&table.is_left).map(cell).collect::<String>())
    };
    format!(
        "<div class=\"table\"><table>\n{}</table></div>\n",
        table.rows.iter().enumerate().map(row).collect::<String>()
    )
}

fn moment(Moment { game, lifted, title, warning, notes, .. }: &Moment) -> String {
    let (rules, position, options) = (game.rules(), game.position(), game.rules().options());
    let mut holes: Vec<Hole> = rules.holes().collect();
    holes.sort_by_key(|&hole| (std::cmp::Reverse(rules.place(hole).0), rules.place(hole).1));
    let hole = |&hole: &Hole| {
        let lifted = if Some(hole) == *lifted { " lifted" } else { "" };
        let weg = if position.is_weg(hole) { " weg" } else { "" };
        let seeds =
            Some(position.seeds()[hole.index()]).filter(|&seeds| seeds > 0).map(|seeds| seeds.to_string());
        format!("<span class=\"hole{lifted}{weg}\"><small>{hole}</small>{}</span>", seeds.unwrap_or_default())
    };
    let [south, north] = Seat::BOTH.map(|seat| {
        let mut line = if options.capture.properties().has_banks {
            format!("{seat}: bank {}", position.bank(seat))
        } else {
            format!("{seat}: {} seeds", position.count(seat))
        };
        if position.round() > 1 {
            let owned: String =
                rules.holes().filter(|&hole| position.owner(hole) == seat).map(Hole::letter).collect();
            line += &format!(", earlier {}, owns {owned}", position.earlier_sum(seat));
        }
        element("p", &line)
    });
    let (class, warning) = match warning.is_empty() {
        true => ("", String::new()),
        false => (" class=\"mistake\"", element("strong", warning)),
    };
    format!(
        "<figure{class}><figcaption>{}{warning}</figcaption>{north}\
         <div class=\"board\" style=\"grid-template-columns: repeat({}, auto)\">{}</div>{south}{}</figure>\n",
        element("b", title),
        options.houses,
        holes.iter().map(hole).collect::<String>(),
        notes.iter().map(|note| element("p", note)).collect::<String>(),
    )
}
