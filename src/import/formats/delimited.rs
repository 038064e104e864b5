//! CSV and its relatives. The separator is the one under which the header makes most sense.

use super::grid::Grid;
use crate::domain::limits;
use crate::import::layouts::header;
use crate::import::{Notice, Options, Unreadable};

pub fn read(text: &str, options: &Options) -> Result<Grid, Unreadable> {
    read_by(text, |top| header::sense(top, options))
}

/// For a file whose header has a known column, and perhaps no other.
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
    // Of equals the last wins.
    split(text, [b'|', b'\t', b';', b','].into_iter().max_by_key(sense).unwrap_or(b','), usize::MAX)
}

fn split(text: &str, separator: u8, most_rows: usize) -> Result<Grid, Unreadable> {
    // If this last line does not come out as a row, a quote was left open and has swallowed the rest of the file.
    const END: &str = "\0";
    let input = std::io::Read::chain(text.as_bytes(), &b"\n\0"[..]);
    let mut reader =
        csv::ReaderBuilder::new().has_headers(false).flexible(true).delimiter(separator).from_reader(input);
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
        for (column, cell) in record.iter().enumerate() {
            grid.push(number, column, cell, false)?;
        }
    }
    Ok(grid)
}
