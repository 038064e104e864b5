//! File bytes to claims. Pure, like the domain: the command, the route, the UI and sources all share it.
//!
//! Each format becomes a `grid`. `header` finds the columns, `columns` settles how each is written, and a layout
//! (`claims` or `catalogue`) turns rows into claims. Whatever stays ambiguous is an error that names an option.

pub mod cells;
pub mod chat;
pub mod formats;
pub mod layouts;
mod notices;
mod options;
pub mod page;
pub mod transcripts;

use std::collections::{HashMap, HashSet};

use domain::decide::import::{ImportRow, Withdrawn};
use domain::limits;
use domain::reading::repeats_its_amount;
use domain::types::time::Time;
use formats::grid::Grid;
use formats::{delimited, json, text, workbook, xml};
use layouts::columns::Table;
use layouts::{catalogue, claims, doubts, fields, header};

pub use notices::{Notice, Notices};
pub use options::{DateOrder, LastChecked, Mapping, Options, Zone};

#[derive(Debug, Default)]
pub struct Parsed {
    pub rows: Vec<ImportRow>,
    pub withdrawn: Vec<Withdrawn>,
    /// The keys that an earlier form of the file may have given to the same prices.
    pub superseded: Vec<Withdrawn>,
    pub errors: Notices,
    pub warnings: Notices,
    /// The warnings that put a price in doubt, which a source reports too.
    pub doubts: Notices,
}

/// The file as a whole cannot be read.
#[derive(Debug)]
pub enum Unreadable {
    TooLarge(String),
    Wrong(Notice),
}

impl Unreadable {
    fn because(detail: impl Into<String>) -> Self {
        Self::Wrong(Notice { row: None, column: None, detail: detail.into() })
    }

    fn too_many_rows() -> Self {
        Self::TooLarge(format!("The file has more than {} rows. Split it.", limits::IMPORT_ROWS))
    }

    fn too_many_bytes() -> Self {
        Self::TooLarge(format!("The file is over {} MiB, packed or unpacked. Split it.", limits::IMPORT_BYTES >> 20))
    }
}

impl std::fmt::Display for Unreadable {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::TooLarge(detail) => f.write_str(detail),
            Self::Wrong(notice) => notice.fmt(f),
        }
    }
}

/// `now` decides whether a sale is on.
pub fn read(bytes: &[u8], options: &Options, now: Time) -> Result<Parsed, Unreadable> {
    let bytes = &*text::unpacked(bytes)?;
    let grids = if bytes.starts_with(b"PK\x03\x04") {
        workbook::read(bytes, options)?
    } else {
        let text = text::decode(bytes)?;
        vec![match text.trim_start().as_bytes() {
            [] => return Err(Unreadable::because("The file is empty.")),
            [b'<', ..] => xml::read(&text)?,
            _ if json::looks_like(&text) => json::read(&text)?,
            _ => delimited::read(&text, options)?,
        }]
    };
    interpret(&grids, options, now)
}

fn interpret(grids: &[Grid], options: &Options, now: Time) -> Result<Parsed, Unreadable> {
    let mut parsed = Parsed::default();
    let (grid, header) = header::find(grids, options, &mut parsed.warnings)?;
    // Growing by doubling would leave as much again behind.
    parsed.rows.reserve(grid.rows().len());
    let table = Table::new(grid, header, options, now, &mut parsed)?;
    if table.header.has(fields::Field::Key) {
        claims::read(&table, &mut parsed);
    } else {
        catalogue::read(&table, &mut parsed);
    }
    doubts::note(&table, &mut parsed);
    let mut first_rows = HashMap::with_capacity(parsed.rows.len());
    for row in &parsed.rows {
        if let Some(first) = first_rows.insert(&row.key, row.number) {
            parsed.errors.add(
                row.number,
                "key",
                format!("Rows {first} and {} both give `{}`. Remove one, or tell them apart.", row.number, row.key),
            );
        }
        if row.statement.as_ref().is_some_and(|statement| repeats_its_amount(statement, &row.value)) {
            parsed.warnings.add(
                row.number,
                "statement",
                "The statement repeats the amount, and will go on telling it after the price changes.",
            );
        }
    }
    // A draft may have the SKU of a product that is for sale.
    let mut told = HashSet::new();
    for withdrawn in parsed.withdrawn.iter_mut().chain(&mut parsed.superseded) {
        withdrawn.keys.retain(|key| !first_rows.contains_key(key) && told.insert(key.clone()));
    }
    Ok(parsed)
}

#[cfg(test)]
mod price_list_tests;
#[cfg(test)]
mod tests;
