//! CSV and its relatives. The separator is the one under which the header makes most sense.

use super::grid::Grid;
use crate::import::layouts::header_search;
use crate::import::{Notice, Options, Unreadable};
use domain::limits;

pub fn read(text: &str, options: &Options) -> Result<Grid, Unreadable> {
    read_by(text, |top| header_search::sense(top, options))
}

/// Returns whether the text surely is CSV, though its cells may hold Markdown or HTML.
pub fn has_a_known_header(text: &str, options: &Options) -> bool {
    let is_known = |separator: u8| {
        split(text, separator, limits::HEADER_SEARCH_ROWS).is_ok_and(|top| header_search::is_known(&top, options))
    };
    [b',', b';', b'\t'].into_iter().any(is_known)
}

/// Reads a file whose header has one known column, and perhaps no other. `is_it` recognises that column's name.
pub fn read_with_column(text: &str, is_it: impl Fn(&str) -> bool) -> Result<Grid, Unreadable> {
    read_by(text, |top| {
        top.rows().find(|row| row.cells().any(|(_, cell)| is_it(cell.text))).map(|row| row.cells().count())
    })
}

fn read_by<Sense: Ord + Default>(text: &str, sense: impl Fn(&Grid) -> Sense) -> Result<Grid, Unreadable> {
    // Excel takes a first line of `sep=;` as an instruction, and does not count it as a row.
    if let Some((first, rest)) = text.split_once('\n')
        && let [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', separator] = first.trim_matches('"').as_bytes()
    {
        return split(rest, *separator, usize::MAX);
    }
    let sense =
        |separator: &u8| split(text, *separator, limits::HEADER_SEARCH_ROWS).map(|top| sense(&top)).unwrap_or_default();
    // In a tie the last separator wins, so the comma is preferred.
    split(text, [b'|', b'\t', b';', b','].into_iter().max_by_key(sense).unwrap_or(b','), usize::MAX)
}

/// Returns whether each line of a record is a whole row, as when a stray quotation mark has opened a cell.
fn swallows_rows(record: &str, separator: u8, width: usize) -> bool {
    let is_a_row = |line: &str| line.bytes().filter(|byte| *byte == separator).count() + 1 == width;
    let record = record.trim_matches('\n');
    width > 2 && record.contains('\n') && record.lines().all(is_a_row)
}

fn split(text: &str, separator: u8, most_rows: usize) -> Result<Grid, Unreadable> {
    // A tab-separated feed may or may not use quoting. It does not if each line is a row and a mark is left open.
    let width = text.lines().next().map_or(0, |header| header.split('\t').count());
    let is_unquoted = separator == b'\t'
        && swallows_rows(text, separator, width)
        && text.lines().any(|line| {
            line.split('\t').any(|cell| cell.starts_with('"') && (cell.len() == 1 || !cell.ends_with('"')))
        });
    // If this last line does not come out as a row, a quote was left open and has swallowed the rest of the file.
    const END: &str = "\0";
    let input = std::io::Read::chain(text.as_bytes(), &b"\n\0"[..]);
    let mut reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(separator)
        .quoting(!is_unquoted)
        .from_reader(input);
    let (mut grid, mut record, mut number) = (Grid::default(), csv::StringRecord::new(), 0);
    grid.comma_separated = separator == b',';
    for _ in 0..most_rows {
        // The parser skips empty lines, and a spreadsheet counts them.
        let start = usize::try_from(reader.position().byte()).unwrap_or(usize::MAX);
        number += 1 + text.as_bytes().get(start..).unwrap_or(&[]).iter().take_while(|byte| **byte == b'\n').count();
        let wrong = |detail: String| Unreadable::Wrong(Notice { row: Some(number), column: None, detail });
        if !reader.read_record(&mut record).map_err(|error| wrong(error.to_string()))? || record.as_slice() == END {
            break;
        }
        if record.as_slice().ends_with(END) {
            return if most_rows == usize::MAX {
                Err(wrong("A quotation mark opens here and is never closed. Close it or remove it.".into()))
            } else {
                Ok(grid)
            };
        }
        let widest = grid.widths.iter().take(limits::HEADER_SEARCH_ROWS).map(|(_, width)| *width).max().unwrap_or(0);
        let end = usize::try_from(reader.position().byte()).unwrap_or(usize::MAX).min(text.len());
        if most_rows == usize::MAX && swallows_rows(text.get(start..end).unwrap_or(""), separator, widest) {
            return Err(wrong(
                "A quotation mark opens here, and takes in the next rows. Close it or remove it.".into(),
            ));
        }
        if grid.widths.len() < 2 * limits::HEADER_SEARCH_ROWS {
            grid.widths.push((number, record.len()));
        }
        for (column, cell) in record.iter().enumerate() {
            grid.push(number, column, cell, false)?;
        }
    }
    Ok(grid)
}
