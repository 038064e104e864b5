//! Guesses what a column holds from its cells, where its header is not known.

use std::collections::HashSet;

use super::fields::{Field, squeezed};
use super::header::Header;
use super::words::{
    has_one_of, is_a_size, is_money, is_private, is_words, may_be_a_name, says_cost, says_price, says_selling,
};
use crate::import::cells::qualifiers::Qualified;
use crate::import::cells::{self, Written};
use crate::import::formats::grid::{Grid, GridRow};
use domain::limits;

const NO_PRICE: &str = "id no number code barcode year age weight kg g calories kcal minutes mins min hours duration days size \
    length capacity count qty quantity rating stock total saving savings discount deposit tax vat shipping now sale offer promo";
/// In a table for people, columns with these names are part of what is sold.
const MEASURES: &str = "length duration time volume portion serving capacity weight term";

/// The first rows of a table.
struct Sample<'a>(Vec<GridRow<'a>>);

impl Sample<'_> {
    /// Returns whether the test holds for over half of the column's cells.
    /// A cell is not counted if it is empty, is alone in its row, or says that nothing is offered.
    fn mostly(&self, column: usize, holds: impl Fn(&str) -> bool) -> bool {
        let rows = self.0.iter().filter(|row| row.cells().count() > 1);
        let votes = rows.filter_map(|row| row.cell(column)).filter(|cell| !cells::is_not_offered(cell.text));
        let (yes, no): (Vec<_>, Vec<_>) = votes.partition(|cell| holds(cell.text));
        yes.len() > no.len()
    }

    fn is_distinct(&self, column: usize) -> bool {
        let texts: Vec<&str> = self.0.iter().filter_map(|row| Some(row.cell(column)?.text)).collect();
        HashSet::<_>::from_iter(&texts).len() == texts.len()
    }
}

/// Returns whether the grid's rows have about the same number of cells, as the lines of prose do not.
pub fn is_a_table(grid: &Grid, header: &Header) -> bool {
    let below: Vec<usize> =
        grid.widths.iter().filter(|(row, _)| Some(*row) >= header.number).map(|(_, width)| *width).collect();
    let is_short =
        |name: &String| name.split_whitespace().count() <= if name.ends_with(['.', '!', '?']) { 3 } else { 8 };
    below.first().is_none_or(|width| {
        let is_even = 4 * below.iter().filter(|other| *other == width).count() >= 3 * below.len();
        *width > 1 && is_even && header.names.values().all(is_short)
    })
}

/// `may_be_bare` allows a column of plain numbers to be the price, where the file has nothing else.
pub fn with_guesses(mut header: Header, grid: &Grid, may_be_bare: bool) -> Header {
    let before = header.rows_before_data;
    header.narrow_prices(|column, name| {
        let is_for_buying = has_one_of("buy buying purchase purchases supplier vendor", name);
        !is_for_buying && grid.rows().skip(before).any(|row| row.cell(column).is_some())
    });
    if !header.has(Field::Value) && is_a_table(grid, &header) {
        find_prices(&mut header, grid, may_be_bare);
    }
    if header.identifies_rows() || is_a_table(grid, &header) {
        find_names(&mut header, grid);
    }
    header
}

fn find_prices(header: &mut Header, grid: &Grid, may_be_bare: bool) {
    let sample = Sample(grid.rows().skip(header.rows_before_data).take(limits::SAMPLED_ROWS).collect());
    let is_a_number =
        |cell: &str| Written::parse(&Qualified::of(cell).amount).is_some_and(|written| written.per().is_ok());
    let unused: Vec<(usize, String)> = header.unused().map(|(column, name)| (column, name.to_owned())).collect();
    let those = |holds: &dyn Fn(usize, &str) -> bool| -> Vec<&(usize, String)> {
        unused.iter().filter(|(column, name)| holds(*column, name)).collect()
    };
    let is_plain = |(_, name): &&(usize, String)| !is_private(name) && !has_one_of(NO_PRICE, name);
    let numbers = those(&|column, name| sample.mostly(column, is_a_number) && !has_one_of(NO_PRICE, name));
    let mut priced = those(&|column, name| {
        let is_called_so = (says_price(name) || says_selling(name)) && sample.mostly(column, is_a_number);
        is_called_so || sample.mostly(column, is_money) || (sample.0.is_empty() && is_money(name))
    });
    // Beside a selling price, a cost is what the seller pays.
    if priced.iter().any(|(_, name)| says_selling(name)) {
        priced.retain(|(_, name)| says_selling(name) && !says_cost(name));
    } else if priced.len() > 1 {
        priced.retain(|(_, name)| !says_cost(name) || is_a_size(name));
    }
    let (found, is_sure) = match (&priced[..], &numbers[..]) {
        ([(_, name)], _) if says_selling(name) => (priced, true),
        ([(_, name)], _) if says_cost(name) => (priced, numbers.len() == 1),
        ([_], _) => (priced, !numbers.iter().any(|(_, name)| says_cost(name))),
        ([], [_]) if may_be_bare => (numbers, false),
        ([], _) => return,
        // A menu's columns are all for buyers. A spreadsheet's may not be, unless they are sizes.
        (several, _) => {
            let is_sure = grid.is_for_people || several.iter().all(|(_, name)| is_a_size(name));
            (priced, is_sure)
        }
    };
    if found.iter().all(is_plain) {
        let has_no_header =
            header.number.is_some() && found.iter().all(|(_, name)| is_money(name) || name.parse::<f64>().is_ok());
        if has_no_header {
            header.take_for_data();
        }
        header.guess(Field::Value, found.iter().map(|(column, _)| *column).collect());
        header.is_price_a_guess = !is_sure;
    }
}

fn find_names(header: &mut Header, grid: &Grid) {
    if header.has(Field::Key) || header.has(Field::Handle) || !header.has(Field::Value) {
        return;
    }
    let sample = Sample(grid.rows().skip(header.rows_before_data).take(limits::SAMPLED_ROWS).collect());
    let called = |known: &str| header.column_named(known);
    let (make, model) = (called("brand make manufacturer"), called("model modelname"));
    let measures = header.unused().filter(|(_, name)| grid.is_for_people && has_one_of(MEASURES, name));
    let measures: Vec<usize> = measures.map(|(column, _)| column).collect();
    let first = header.unused().find(|(column, name)| may_be_a_name(name) && sample.mostly(*column, is_words));
    let first = first.map(|(column, _)| column);
    let names = match header.columns(Field::Statement) {
        [] if model.is_some() => make.into_iter().chain(model).collect(),
        [] => Vec::from_iter(first.or(measures.first().copied())),
        // A description is the name only if no column before it can be the name.
        [description]
            if squeezed(header.name(Field::Statement)) == "description" && !header.is_mapped(Field::Statement) =>
        {
            Vec::from_iter(
                first.filter(|first| first < description && (grid.is_for_people || sample.is_distinct(*first))),
            )
        }
        _ => Vec::new(),
    };
    measures.into_iter().filter(|column| !names.contains(column)).for_each(|column| header.add(Field::Variant, column));
    if !names.is_empty() {
        header.guess(Field::Statement, names);
    } else if !header.has(Field::Statement) && !header.has(Field::Sku) && !header.has(Field::Id) {
        // Under a heading, a size, a type or a count may be all that a row is called.
        let fields = [Field::Variant, Field::Type].into_iter().chain(grid.is_for_people.then_some(Field::Quantity));
        fields.for_each(|field| header.reassign_if_free(field, Field::Statement));
    }
}
