//! A report, and its text.

use std::fmt;

use kboo_util::Table;

use kboo_rules::{Game, Hole};

/// Tables, sentences, plots and diagrams. The text leaves out the plots.
pub struct Report {
    pub(crate) title: String,
    pub(crate) blocks: Vec<Block>,
}

pub(crate) enum Block {
    Heading(String),
    Text(String),
    Table(Table),
    /// One that the page has elsewhere, or tells in other ways.
    TableInText(Table),
    TableInPage(Table),
    /// As SVG.
    Plot(String),
    Moments(Vec<Moment>),
}

/// A position of a game, and what happened there.
pub struct Moment {
    /// The position.
    pub game: Game,
    /// The hole that was played.
    pub lifted: Option<Hole>,
    /// Its caption.
    pub title: String,
    /// Empty unless the move was a mistake.
    pub warning: String,
    /// Sentences below the board.
    pub notes: Vec<String>,
    /// Whether the text shows it too, and not only the page.
    pub is_in_text: bool,
}

/// With its sign, unless it is 0.
pub fn margin_text(margin: i32) -> String {
    if margin == 0 { "0".to_owned() } else { format!("{margin:+}") }
}

/// A mean, and the ends of its interval.
pub fn interval_text([mean, low, high]: [f64; 3]) -> String {
    format!("{mean:.2} ({low:.2} to {high:.2})")
}

impl Report {
    /// An empty report.
    pub fn new(title: String) -> Self {
        Self { title, blocks: Vec::new() }
    }

    /// Adds a heading.
    pub fn heading(&mut self, text: &str) {
        self.blocks.push(Block::Heading(text.to_owned()));
    }

    /// Adds a paragraph.
    pub fn text(&mut self, text: impl Into<String>) {
        self.blocks.push(Block::Text(text.into()));
    }

    /// Adds a table.
    pub fn table(&mut self, table: Table) {
        self.blocks.push(Block::Table(table));
    }

    /// Adds a table that the page leaves out.
    pub fn table_in_text(&mut self, table: Table) {
        self.blocks.push(Block::TableInText(table));
    }

    /// Adds a table that the text leaves out.
    pub fn table_in_page(&mut self, table: Table) {
        self.blocks.push(Block::TableInPage(table));
    }

    /// Adds a plot, which only the page shows.
    pub fn plot(&mut self, svg: String) {
        self.blocks.push(Block::Plot(svg));
    }

    /// Adds boards side by side.
    pub fn moments(&mut self, moments: Vec<Moment>) {
        self.blocks.push(Block::Moments(moments));
    }

    /// Its first plot, as SVG.
    pub fn first_plot(&self) -> &str {
        let svg =
            self.blocks.iter().find_map(|block| if let Block::Plot(svg) = block { Some(svg) } else { None });
        svg.expect("every study has a plot")
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.title)?;
        for block in &self.blocks {
            match block {
                Block::Heading(text) => write!(f, "\n\n{text}")?,
                Block::Text(text) => write!(f, "\n\n{}", textwrap::fill(text, 100))?,
                Block::Table(table) | Block::TableInText(table) => write!(f, "\n\n{table}")?,
                Block::TableInPage(_) | Block::Plot(_) => {}
                Block::Moments(moments) => {
                    for Moment { game, title, warning, notes, .. } in
                        moments.iter().filter(|moment| moment.is_in_text)
                    {
                        write!(f, "\n\n{}\n{game}", format!("{title} {warning}").trim_end())?;
                        notes.iter().try_for_each(|note| write!(f, "\n{note}"))?;
                    }
                }
            }
        }
        Ok(())
    }
}
