//! Turns the bytes of a file into claims.
//! This code is pure, like the domain, and the command, the route, the UI and sources all share it.
//!
//! Each format becomes a `grid`. `header` says what its columns hold, `columns` settles how each is written,
//! `selection` picks today's rows, and a layout (`claims` or `catalogue`) turns rows into claims.
//! Whatever stays ambiguous is an error that names an option.

pub mod cells;
pub mod chat;
pub mod formats;
pub mod layouts;
mod notices;
mod options;
pub mod page;
pub mod prose;
pub mod transcripts;

use std::collections::{HashMap, HashSet};

use domain::decide::claims::import::{ImportRow, Withdrawn};
use domain::limits;
use domain::reading::repeats_its_amount;
use domain::types::prose::{counted, excerpt};
use domain::types::time::Time;
use formats::grid::{Grid, Tables};
use formats::{delimited, html, json, markdown, text, workbook, xml, yaml};
use layouts::columns::Table;
use layouts::header::Header;
use layouts::{catalogue, claims, doubts, fields, header_search, selection, words};

pub use cells::dates::DateOrder;
pub use notices::{Notice, Notices};
pub use options::{LastChecked, Mapping, Options, Zone};

#[derive(Debug, Default)]
pub struct Parsed {
    pub rows: Vec<ImportRow>,
    pub withdrawn: Vec<Withdrawn>,
    /// An earlier form of the file may have given these keys to the same prices.
    pub superseded: Vec<Withdrawn>,
    pub errors: Notices,
    pub warnings: Notices,
    /// Each reason that puts a price in doubt is listed once for its table, at the first row that has it.
    pub doubts: Notices,
}

/// The file as a whole cannot be read.
#[derive(Debug)]
pub enum Unreadable {
    TooLarge(String),
    Wrong(Notice),
    /// The file is not a table. A model may find the claims in this text.
    Prose(String),
}

impl Unreadable {
    pub fn because(detail: impl Into<String>) -> Self {
        Self::Wrong(Notice { row: None, column: None, detail: detail.into() })
    }

    fn too_many_rows() -> Self {
        Self::TooLarge(format!("The file has more than {} rows. Split it.", limits::IMPORT_ROWS))
    }

    fn too_many_tables() -> Self {
        Self::TooLarge(format!("The file has more than {} tables. Split it.", limits::IMPORT_TABLES))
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
            Self::Prose(text) if text.trim_start().starts_with("```") => {
                f.write_str("The file is inside a Markdown code fence. Remove the lines that begin with ```.")
            }
            Self::Prose(_) => f.write_str(
                "The file is prose, not a table. Put its prices in a Markdown table or a CSV, with a name and a price in each row. \
                 Or set `--reader-url` and import it, and a model proposes claims from it.",
            ),
        }
    }
}

/// Reads a file in any format that can be imported. `now` decides which sales and dated prices hold.
pub fn read(bytes: &[u8], options: &Options, now: Time) -> Result<Parsed, Unreadable> {
    let bytes = &*text::unpacked(bytes)?;
    if bytes.starts_with(b"PK\x03\x04") {
        return interpret(&workbook::read(bytes, options)?, options, now);
    }
    let text = text::decode(bytes)?;
    let (text, is_markup) = (&*text, text.trim_start().starts_with('<'));
    if text.trim().is_empty() {
        return Err(Unreadable::because("The file is empty."));
    } else if text.starts_with("//") || text.starts_with("/*") {
        return Err(Unreadable::because("The file begins with a comment, which JSON does not allow. Remove it."));
    } else if json::looks_like(text) {
        return interpret_all(json::read(text, options)?, options, now);
    } else if is_markup && xml::is_a_feed(text) {
        return interpret(&[xml::read(text)?], options, now);
    } else if !is_markup && delimited::has_a_known_header(text, options) {
        return interpret(&[delimited::read(text, options)?], options, now);
    }
    let is_markdown = markdown::has_a_table(text);
    if is_markdown || is_markup || text.contains("<table") {
        return read_document(text, is_markdown, options, now);
    } else if let Some(tables) = yaml::read(text, options)? {
        return interpret_all(tables, options, now);
    }
    match delimited::read(text, options) {
        Ok(grid) if !header_search::is_prose(&grid, options) => interpret(&[grid], options, now),
        Err(too_large @ Unreadable::TooLarge(_)) => Err(too_large),
        Err(broken) if !words::has_money(text) => Err(broken),
        _ => Err(Unreadable::Prose(text.to_owned())),
    }
}

fn read_document(text: &str, is_markdown: bool, options: &Options, now: Time) -> Result<Parsed, Unreadable> {
    if text.len() > limits::DOCUMENT_BYTES {
        let most = limits::DOCUMENT_BYTES >> 20;
        return Err(Unreadable::TooLarge(format!(
            "Markdown and HTML are read up to {most} MiB. Save the prices as CSV."
        )));
    }
    let mut document = if is_markdown { markdown::read(text)? } else { html::read(text)? };
    let prose = std::mem::take(&mut document.text);
    let tables = document.into_tables()?;
    match tables.grids.iter().any(|grid| header_search::of_table(grid, options).is_some())
        || (is_markdown && tables.grids.len() == 1)
    {
        true => interpret_all(tables, options, now),
        false if !tables.unread.is_empty() => Err(Unreadable::Prose(prose)),
        false => Err(Unreadable::because(
            "This is a web page or other XML with no table of prices. If it came from an address, that may be asking to sign in.",
        )),
    }
}

/// Reads the one grid that has the prices, out of several such as a workbook's sheets.
fn interpret(grids: &[Grid], options: &Options, now: Time) -> Result<Parsed, Unreadable> {
    let mut parsed = Parsed::default();
    let (grid, header) = header_search::find(grids, options, &mut parsed.warnings)?;
    read_table(grid, header, options, now, &mut parsed)?;
    Ok(finished(parsed))
}

/// Reads every table that has prices, each by its own header.
fn interpret_all(Tables { grids, unread }: Tables, options: &Options, now: Time) -> Result<Parsed, Unreadable> {
    let (mut parsed, mut unusable) = (Parsed::default(), Vec::new());
    for grid in &grids {
        // Each pair of the `columns` option applies only to the tables that have its column.
        let own = if grids.len() > 1 { options.for_columns_of(grid) } else { options.clone() };
        let row = grid.rows().next().map(|row| row.number);
        let header = match header_search::of_table(grid, &own) {
            _ if grids.len() == 1 => header_search::find(&grids, &own, &mut parsed.warnings)?.1,
            Some(header) => match header.objection(&own) {
                Some(detail) => {
                    unusable.push(Notice { row, column: None, detail });
                    continue;
                }
                None => header,
            },
            None => {
                let detail = "Skipped: the table that starts here has no prices.".into();
                parsed.warnings.push(Notice { row, column: None, detail });
                continue;
            }
        };
        read_table(grid, header, &own, now, &mut parsed)?;
    }
    // One odd table need not keep the others out, unless its claims would be pruned.
    for notice in unusable {
        if parsed.rows.is_empty() || options.prune.is_some() {
            return Err(Unreadable::Wrong(notice));
        }
        parsed
            .warnings
            .push(Notice { detail: format!("Skipped: the table that starts here. {}", notice.detail), ..notice });
    }
    if let Some(first) = unread.first() {
        let (places, first) = (counted(unread.len(), "place"), excerpt(first));
        parsed.warnings.about_the_file(format!("Prices outside a table were not read, in {places}, first `{first}`."));
    }
    Ok(finished(parsed))
}

fn read_table(
    grid: &Grid,
    header: Header,
    options: &Options,
    now: Time,
    parsed: &mut Parsed,
) -> Result<(), Unreadable> {
    // A list that grew by doubling could hold as much unused memory as it uses.
    parsed.rows.reserve(grid.rows().len());
    let (first, mut table) = (parsed.rows.len(), Table::new(grid, header, options, now, parsed)?);
    selection::settle(&mut table, parsed);
    header_search::report(grid, &table.header, &mut parsed.warnings);
    if table.header.has(fields::Field::Key) {
        claims::read(&table, parsed);
    } else {
        catalogue::read(&table, parsed);
    }
    doubts::note(&table, parsed, first);
    Ok(())
}

fn finished(mut parsed: Parsed) -> Parsed {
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
    parsed
}

#[cfg(test)]
mod document_tests;
#[cfg(test)]
mod meaning_tests;
#[cfg(test)]
mod price_list_tests;
#[cfg(test)]
mod tests;
