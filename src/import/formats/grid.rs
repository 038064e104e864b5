//! Rows of cells, whatever the format. Only filled cells are kept, in one string, so memory follows the file's size.

use std::collections::HashMap;

use crate::import::Unreadable;
use domain::limits;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cell<'a> {
    pub text: &'a str,
    /// The format itself says that the cell is a number, so its point is a decimal point.
    pub is_number: bool,
}

#[derive(Clone, Copy, Debug)]
struct Slot {
    column: u16,
    is_number: bool,
    end: u32,
}

#[derive(Debug, Default)]
pub struct Grid {
    pub sheet: Option<String>,
    /// JSON and XML name their columns. Other formats have a header row somewhere.
    pub names: Option<Vec<String>>,
    /// Commas separate the cells, so a comma in an unquoted amount would have split the amount.
    pub comma_separated: bool,
    /// For each of the first rows of delimited text, this holds its number and its count of cells, empty ones too.
    pub widths: Vec<(usize, usize)>,
    /// This holds, by row number, the headings that a row stands under. They are part of the row's name.
    pub headings: HashMap<usize, String>,
    /// The notes are what the file says of the prices outside the table.
    pub notes: Vec<String>,
    /// The format itself leaves these doubts. Each is kept by row and, if it is about one cell, by column.
    pub doubts: HashMap<(usize, Option<usize>), String>,
    /// The prices are plain numbers called `amount`, which in many APIs count cents.
    pub has_bare_amounts: bool,
    /// The table was written for people, in Markdown or HTML.
    pub is_for_people: bool,
    places: HashMap<String, usize>,
    text: String,
    slots: Vec<Slot>,
    /// Each filled row has its number here, and the index of its first slot.
    rows: Vec<(usize, usize)>,
}

/// All the tables of a file that may have several.
#[derive(Debug, Default)]
pub struct Tables {
    pub grids: Vec<Grid>,
    /// These texts have a price in them but are in none of the tables.
    pub unread: Vec<String>,
}

impl Grid {
    pub fn with_named_columns() -> Self {
        Self { names: Some(Vec::new()), ..Self::default() }
    }

    pub fn push(&mut self, row: usize, column: usize, text: &str, is_number: bool) -> Result<(), Unreadable> {
        let text = text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}'));
        if text.is_empty() {
            return Ok(());
        }
        if self.rows.last().is_none_or(|(last, _)| *last != row) {
            self.rows.push((row, self.slots.len()));
        }
        self.text.push_str(text);
        if self.rows.len() > limits::IMPORT_ROWS + limits::HEADER_SEARCH_ROWS {
            return Err(Unreadable::too_many_rows());
        }
        // Decoding and a workbook's shared strings can both make the text larger than the file.
        let end = u32::try_from(self.text.len())
            .ok()
            .filter(|_| self.text.len() <= 2 * limits::IMPORT_BYTES)
            .ok_or_else(Unreadable::too_many_bytes)?;
        let column = u16::try_from(column).ok().filter(|_| column < limits::IMPORT_COLUMNS);
        let column = column.ok_or_else(|| {
            Unreadable::TooLarge(format!("Row {row} has more than {} columns.", limits::IMPORT_COLUMNS))
        })?;
        self.slots.push(Slot { column, is_number, end });
        Ok(())
    }

    pub fn push_named(&mut self, row: usize, name: &str, text: &str, is_number: bool) -> Result<(), Unreadable> {
        let names = self.names.get_or_insert_default();
        let column = self.places.get(name).copied().unwrap_or(names.len());
        if column == names.len() && column < limits::IMPORT_COLUMNS {
            self.places.insert(name.to_owned(), column);
            names.push(name.to_owned());
        }
        self.push(row, column, text, is_number)
    }

    pub fn doubt_last_cell(&mut self, reason: String) {
        if let Some(((row, _), slot)) = self.rows.last().zip(self.slots.last()) {
            self.doubts.insert((*row, Some(slot.column.into())), reason);
        }
    }

    pub fn rows(&self) -> impl ExactSizeIterator<Item = GridRow<'_>> {
        (0..self.rows.len()).map(|index| {
            let (number, first) = self.rows[index];
            GridRow {
                grid: self,
                number,
                first,
                end: self.rows.get(index + 1).map_or(self.slots.len(), |(_, next)| *next),
            }
        })
    }
}

#[derive(Clone, Copy, Debug)]
pub struct GridRow<'a> {
    grid: &'a Grid,
    /// Rows are numbered as a spreadsheet numbers them, so empty rows count.
    pub number: usize,
    first: usize,
    end: usize,
}

impl<'a> GridRow<'a> {
    fn cell_at(self, index: usize) -> Cell<'a> {
        let Grid { slots, text, .. } = self.grid;
        let start = index.checked_sub(1).map_or(0, |before| slots[before].end);
        Cell { text: &text[start as usize..slots[index].end as usize], is_number: slots[index].is_number }
    }

    /// Returns the filled cells, each with its column.
    pub fn cells(self) -> impl Iterator<Item = (usize, Cell<'a>)> {
        (self.first..self.end).map(move |index| (self.grid.slots[index].column.into(), self.cell_at(index)))
    }

    pub fn cell(self, column: usize) -> Option<Cell<'a>> {
        (self.first..self.end)
            .find(|index| usize::from(self.grid.slots[*index].column) == column)
            .map(|index| self.cell_at(index))
    }
}
