//! Finds the header among a grid's rows, and the sheet among a workbook's.

use super::fields::Field;
use super::guesses::{self, with_guesses};
use super::header::Header;
use super::words::{is_money, says_price};
use crate::import::formats::grid::Grid;
use crate::import::{Notice, Notices, Options, Unreadable};
use domain::limits;

fn best(grid: &Grid, options: &Options) -> Option<Header> {
    if let Some(names) = &grid.names {
        return Some(Header::new(names.iter().cloned().enumerate().collect(), 0, None, options));
    }
    let searched = if grid.is_for_people { 2 } else { limits::HEADER_SEARCH_ROWS };
    let candidates = grid.rows().take(searched).enumerate().map(|(index, row)| {
        let names = row.cells().map(|(column, cell)| (column, cell.text.chars().take(limits::LABEL_CHARS).collect()));
        Header::new(names.collect(), index + 1, Some(row.number), options)
    });
    // In a tie the first row wins, since a header may be repeated further down.
    candidates.reduce(|best, next| {
        // A row with a price in it is no header.
        let is_wider = next.sense().1 > best.sense().1 && !next.names.values().any(|name| is_money(name));
        if next.sense().0 > best.sense().0.max(1) || (best.sense().0 <= 1 && is_wider) { next } else { best }
    })
}

pub fn sense(grid: &Grid, options: &Options) -> (usize, usize) {
    best(grid, options).map_or((0, 0), |header| header.sense())
}

/// Returns whether the header's names alone show which columns hold the prices and what those are prices of.
pub fn is_known(grid: &Grid, options: &Options) -> bool {
    best(grid, options).is_some_and(|header| {
        header.has(Field::Value) && header.identifies_rows() && !header.names.values().any(|name| name.contains('|'))
    })
}

/// Returns whether the grid has no header of a price list, and is not laid out as a table either.
pub fn is_prose(grid: &Grid, options: &Options) -> bool {
    let is_a_list = |header: &Header| (header.has(Field::Value) && header.identifies_rows()) || header.sense().0 > 1;
    best(grid, options).is_some_and(|header| !is_a_list(&header) && !guesses::is_a_table(grid, &header))
}

/// Returns the header of one table among several, or `None` if that table has no prices.
pub fn of_table(grid: &Grid, options: &Options) -> Option<Header> {
    let header = with_guesses(best(grid, options)?, grid, false);
    let has_money = || grid.rows().any(|row| row.cells().any(|(_, cell)| is_money(cell.text)));
    (header.has(Field::Value) || has_money() || header.names.values().any(|name| says_price(name))).then_some(header)
}

/// Finds the sheet that has the prices, and its header. A cover sheet has no header, and is passed over.
pub fn find<'a>(
    grids: &'a [Grid],
    options: &Options,
    warnings: &mut Notices,
) -> Result<(&'a Grid, Header), Unreadable> {
    let mut candidates: Vec<(&Grid, Header)> =
        grids.iter().filter_map(|grid| Some((grid, best(grid, options)?))).collect();
    // A sheet whose headers are known is not crowded out by one that only looks like a price list.
    if candidates.iter().any(|(_, header)| header.objection(options).is_none()) {
        candidates.retain(|(_, header)| header.objection(options).is_none());
    }
    let candidates: Vec<_> =
        candidates.into_iter().map(|(grid, header)| (grid, with_guesses(header, grid, true))).collect();
    let usable: Vec<&str> = candidates
        .iter()
        .filter(|(_, header)| header.objection(options).is_none())
        .filter_map(|(grid, _)| grid.sheet.as_deref())
        .collect();
    if usable.len() > 1 {
        return Err(Unreadable::because(format!(
            "Several sheets hold prices: {}. Say which with the `sheet` option.",
            usable.join(", ")
        )));
    }
    let chosen =
        candidates.into_iter().rev().max_by_key(|(_, header)| (header.objection(options).is_none(), header.sense()));
    let (grid, header) = chosen.ok_or_else(|| Unreadable::because("The file has no rows."))?;
    let lists_nothing = grid.names.is_some() && grid.rows().len() == 0;
    if let Some(detail) = header.objection(options).filter(|_| !lists_nothing) {
        return Err(Unreadable::Wrong(Notice { row: header.number, column: None, detail }));
    }
    let mut warn = |detail: String| warnings.about_the_file(detail);
    let other_sheets: Vec<&str> =
        grids.iter().filter(|other| other.sheet != grid.sheet).filter_map(|other| other.sheet.as_deref()).collect();
    if !other_sheets.is_empty() {
        warn(format!("These sheets were not read: {}.", other_sheets.join(", ")));
    }
    Ok((grid, header))
}

/// Says which columns were told from their cells, and which were not used.
pub fn report(grid: &Grid, header: &Header, warnings: &mut Notices) {
    let mut warn = |detail: String| warnings.about_the_file(detail);
    for field in header.guessed.iter().filter(|_| !grid.is_for_people) {
        let (columns, what) = (
            header.listed(header.columns(*field).iter().copied()),
            if *field == Field::Value { "price" } else { "name" },
        );
        warn(format!(
            "The {what} was taken from {columns}. If that is wrong, give the `columns` option: {field}=HEADER."
        ));
    }
    let is_filled = |column: &usize| grid.rows().skip(header.rows_before_data).any(|row| row.cell(*column).is_some());
    let ignored = header.listed(header.unused().map(|(column, _)| column).filter(is_filled));
    if !ignored.is_empty() {
        warn(format!("These columns were ignored: {ignored}."));
    }
}
