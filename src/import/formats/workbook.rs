//! Reads an xlsx workbook cell by cell, into one grid for each visible sheet.

use std::io::{self, Cursor, Read};

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};

use super::grid::Grid;
use super::number_format;
use crate::import::{Options, Unreadable};
use domain::limits;

fn damaged(error: impl std::fmt::Display) -> Unreadable {
    Unreadable::because(format!(
        "The file is not an xlsx workbook that can be read ({error}). Save it again as xlsx or CSV."
    ))
}

/// An archive can lie about its sizes, so each part is really unpacked, and its bytes are counted and thrown away.
fn unpacks_within_limit(bytes: &[u8]) -> Result<(), Unreadable> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    let mut left = limits::IMPORT_BYTES as u64;
    for index in 0..archive.len() {
        let part = archive.by_index(index).map_err(damaged)?;
        let size = if part.size() > left {
            part.size()
        } else {
            io::copy(&mut part.take(left + 1), &mut io::sink()).map_err(damaged)?
        };
        left = left.checked_sub(size).ok_or_else(Unreadable::too_many_bytes)?;
    }
    Ok(())
}

pub fn read(bytes: &[u8], options: &Options) -> Result<Vec<Grid>, Unreadable> {
    unpacks_within_limit(bytes)?;
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(damaged)?;
    let sheets = workbook.sheets_metadata().to_vec();
    let wanted = |sheet: &&calamine::Sheet| match &options.sheet {
        Some(name) => sheet.name.trim().eq_ignore_ascii_case(name.trim()),
        None => sheet.visible == SheetVisible::Visible && sheet.typ == SheetType::WorkSheet,
    };
    let mut grids = Vec::new();
    let mut text_left = 2 * limits::IMPORT_BYTES;
    for sheet in sheets.iter().filter(wanted) {
        let mut grid = Grid::default();
        grid.sheet = Some(sheet.name.clone());
        let mut cells = workbook.worksheet_cells_reader(&sheet.name).map_err(damaged)?;
        let formats: Vec<String> = cells
            .styles()
            .iter()
            .map(|style| style.number_format.as_ref().map_or(String::new(), |format| format.format_code.clone()))
            .collect();
        while let Some((cell, style)) = cells.next_cell_with_style_id().map_err(damaged)? {
            let (row, column) = cell.get_position();
            let format = formats.get(style).map_or("", String::as_str);
            let (text, is_number) = written(cell.get_value(), format);
            text_left = text_left.checked_sub(text.len()).ok_or_else(Unreadable::too_many_bytes)?;
            grid.push(row as usize + 1, column as usize, &text, is_number)?;
            if is_number && number_format::scales(format) {
                grid.doubt_last_cell(
                    "Its cell shows it divided by a thousand or more. The number in the cell was taken.".into(),
                );
            }
        }
        grids.push(grid);
    }
    if grids.is_empty() {
        let names: Vec<&str> = sheets.iter().map(|sheet| sheet.name.as_str()).collect();
        return Err(Unreadable::because(format!(
            "There is no such sheet. Give the `sheet` option as one of: {}.",
            names.join(", ")
        )));
    }
    Ok(grids)
}

fn written(value: &DataRef, format: &str) -> (String, bool) {
    match value {
        DataRef::Int(number) => (number.to_string(), true),
        DataRef::Float(number) => (number_format::shown(*number, format), true),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => (text.clone(), false),
        DataRef::SharedString(text) => ((*text).to_owned(), false),
        DataRef::Bool(flag) => (flag.to_string(), false),
        DataRef::DateTime(moment) if (0.0..3e6).contains(&moment.as_f64()) => {
            let (year, month, day, hour, minute, second, _) = moment.to_ymd_hms_milli();
            let time = if (hour, minute, second) == (0, 0, 0) {
                String::new()
            } else {
                format!(" {hour:02}:{minute:02}:{second:02}")
            };
            (format!("{year:04}-{month:02}-{day:02}{time}"), false)
        }
        DataRef::DateTime(_) => ("#NUM!".into(), false),
        DataRef::Error(error) => (error.to_string(), false),
        DataRef::Empty => (String::new(), false),
    }
}
