//! Columns of text that line up.

use std::fmt;

/// Rows of text under a head.
pub struct Table {
    /// Whether each column stands to the left.
    pub is_left: Vec<bool>,
    /// The head comes first.
    pub rows: Vec<Vec<String>>,
}

impl Table {
    /// A column stands to the left if its head starts with `<`. One without any entry is left out.
    pub fn new(head: &[&str], rows: impl Iterator<Item = Vec<String>>) -> Self {
        let mut rows: Vec<Vec<String>> = rows.collect();
        let is_used = |&column: &usize| rows.iter().any(|row| !row[column].is_empty());
        let used: Vec<usize> = (0..head.len()).filter(is_used).collect();
        rows.insert(0, head.iter().map(|name| name.trim_start_matches('<').to_owned()).collect());
        Self {
            is_left: used.iter().map(|&column| head[column].starts_with('<')).collect(),
            rows: rows.iter().map(|row| used.iter().map(|&column| row[column].clone()).collect()).collect(),
        }
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width =
            |column: usize| self.rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
        let widths: Vec<usize> = (0..self.is_left.len()).map(width).collect();
        for (at, row) in self.rows.iter().enumerate() {
            let cell = |((text, &width), &is_left): ((&String, &usize), &bool)| {
                let space = " ".repeat(width - text.chars().count());
                if is_left { format!("{text}{space}") } else { format!("{space}{text}") }
            };
            let cells: Vec<String> = row.iter().zip(&widths).zip(&self.is_left).map(cell).collect();
            write!(f, "{}{}", if at == 0 { "" } else { "\n" }, cells.join("  ").trim_end())?;
        }
        Ok(())
    }
}
