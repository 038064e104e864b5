//! A grid with its header, read by one convention for each column, settled from all of the column's cells.

use chrono_tz::Tz;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::fields::Field;
use super::header::Header;
use super::words::says_price;
use crate::import::cells::dates::DateOrder;
use crate::import::cells::poll::Poll;
use crate::import::cells::qualifiers::{Qualified, tax_in};
use crate::import::cells::{self, Written, dates, periods};
use crate::import::formats::grid::{Cell, Grid, GridRow};
use crate::import::{Notice, Notices, Options, Parsed, Unreadable};
use domain::claim::value::Tax;
use domain::limits;
use domain::rules::CURRENT;
use domain::types::numeral::DecimalMark;
use domain::types::prose::excerpt;
use domain::types::time::Time;

const FOOTNOTE_ROWS: usize = 5;
pub const PRICES: [Field; 3] = [Field::Value, Field::SalePrice, Field::NextValue];
const DATES: [Field; 7] = [
    Field::ValidFrom,
    Field::ValidTo,
    Field::NextFrom,
    Field::LastChecked,
    Field::ExpiresAt,
    Field::SaleStart,
    Field::SaleEnd,
];

pub struct Table<'a> {
    pub grid: &'a Grid,
    pub selection: Selection<'a>,
    /// The notes are the text above the header, any footnotes, and what a document says of its prices.
    pub notes: Vec<&'a str>,
    /// This holds each distinct thing that the notes say of tax.
    pub noted_taxes: BTreeSet<Tax>,
    pub header: Header,
    pub options: &'a Options,
    pub rows: Vec<GridRow<'a>>,
    /// The time decides which sales and dated prices hold.
    pub now: Time,
    /// The table is from `GET /claims.csv` or `GET /claims`, and means just what it says.
    pub is_ours: bool,
    pub decimal: DecimalMark,
    pub date_orders: BTreeMap<Field, DateOrder>,
}

/// What was learnt about the remaining rows while today's prices were picked. Rows are known by their numbers.
#[derive(Default)]
pub struct Selection<'a> {
    /// The dates of these rows have passed.
    pub over: HashSet<usize>,
    /// Each of these rows has a time when its price stops holding.
    pub ends: HashMap<usize, Time>,
    /// Each of these rows has the least quantity that its price is for, and the rows for larger quantities.
    pub breaks: HashMap<usize, (u64, Vec<(u64, GridRow<'a>)>)>,
    /// A column was added to the names, because without it several rows would be called the same.
    pub is_told_apart: bool,
    /// Rows of different names share these ids.
    pub shared_ids: HashSet<&'a str>,
}

impl<'a> Table<'a> {
    pub fn new(
        grid: &'a Grid,
        header: Header,
        options: &'a Options,
        now: Time,
        parsed: &mut Parsed,
    ) -> Result<Self, Unreadable> {
        if grid.rows().len() - header.rows_before_data > limits::IMPORT_ROWS {
            return Err(Unreadable::too_many_rows());
        }
        let is_derived = header.has(Field::Ignored) || header.has(Field::Version);
        let is_ours = is_derived && header.has(Field::Key) && header.has(Field::Type);
        let titles = grid.rows().take(header.rows_before_data.saturating_sub(1)).flat_map(|row| row.cells());
        // A line by itself below the rows may be a footnote.
        let last_rows = grid.rows().skip(grid.rows().len().saturating_sub(FOOTNOTE_ROWS).max(header.rows_before_data));
        let lone =
            last_rows.filter(|row| header.number.is_some() && row.cells().count() == 1).flat_map(|row| row.cells());
        let titles = titles.chain(lone.filter(|(_, cell)| says_price(cell.text)));
        let notes: Vec<&str> = titles.map(|(_, cell)| cell.text).chain(grid.notes.iter().map(|note| &**note)).collect();
        let mut table = Self {
            noted_taxes: notes.iter().filter_map(|note| Some(tax_in(note)?.0)).collect(),
            notes,
            grid,
            selection: Selection::default(),
            header,
            options,
            now,
            is_ours,
            rows: Vec::new(),
            decimal: DecimalMark::Point,
            date_orders: BTreeMap::new(),
        };
        let last_named = table.header.names.keys().next_back().copied().unwrap_or(0);
        let width = grid
            .widths
            .iter()
            .find(|(row, _)| Some(*row) == table.header.number)
            .map_or(last_named + 1, |(_, width)| *width);
        // A comma in `1,299` would put its end under an empty header.
        let is_cut_off = |(column, cell): (usize, Cell)| {
            column >= width
                || (column > last_named && grid.comma_separated && cell.text.starts_with(|c: char| c.is_ascii_digit()))
        };
        for row in grid.rows().skip(table.header.rows_before_data) {
            if let Some(reason) = table.reason_to_skip(row) {
                parsed.warnings.add(row.number, "", format!("Skipped: {reason}."));
            } else if grid.sheet.is_none() && row.cells().any(is_cut_off) {
                parsed.errors.add(row.number, "", "The row has more cells than the header. Put quotation marks around a cell that holds the separator.");
            } else {
                table.rows.push(row);
            }
        }
        let unlabelled = |row: &GridRow| {
            Some((row.number, row.cells().find(|(column, _)| !table.header.names.contains_key(column))?.0))
        };
        if let Some((row, column)) = table.rows.iter().find_map(unlabelled) {
            parsed.warnings.add(row, "", format!("Column {} has no header, and was ignored.", column + 1));
        }
        table.settle_interval(&mut parsed.warnings);
        table.decimal = options.decimal.unwrap_or_else(|| table.settle_decimal(grid, parsed));
        table.date_orders = DATES
            .map(|field| (field, options.date_order.unwrap_or_else(|| table.settle_dates(field, &mut parsed.errors))))
            .into();
        Ok(table)
    }

    fn reason_to_skip(&self, row: GridRow) -> Option<&'static str> {
        let first = row.cells().next().map_or("", |(_, cell)| cell.text);
        let is_total = ["total", "totals", "grand total", "subtotal", "sum"]
            .iter()
            .any(|word| first.trim_end_matches(':').eq_ignore_ascii_case(word));
        if self.options.skip_rows.as_ref().is_some_and(|skipped| skipped.0.contains(&row.number)) {
            Some("left out by `skip_rows`")
        } else if self.header.number.is_none() {
            None
        } else if row.cells().count() > 1
            && row.cells().all(|(column, cell)| self.header.names.get(&column).is_some_and(|name| name == cell.text))
        {
            Some("it repeats the header")
        } else if is_total
            && self.text(row, Field::Statement).is_none_or(|statement| statement == first)
            && self.text(row, Field::ReviewInterval).is_none()
        {
            Some("it is a total")
        } else if self
            .cell(row, Field::Value)
            .is_none_or(|value| value.text == first && Written::parse(first).is_none())
            && first.contains(' ')
            && row.cells().count() == 1
        {
            Some("it is a heading or a note")
        } else {
            None
        }
    }

    /// Decides what a column called `Interval` means. Stripe's is a billing period.
    /// In a list of claims that says who checks them, it is the review interval.
    fn settle_interval(&mut self, warnings: &mut Notices) {
        let header = &self.header;
        let is_a_period = |text: &str| periods::period(text).is_some() || periods::is_once(text);
        let has_periods = self.rows.iter().filter_map(|row| self.text(*row, Field::Interval)).any(is_a_period);
        let is_about_checks = header.has(Field::Per)
            || (header.has(Field::Key) && (header.has(Field::Owner) || header.has(Field::LastChecked)));
        let is_billing =
            header.has(Field::ReviewInterval) || header.has(Field::IntervalCount) || (has_periods && !is_about_checks);
        if header.has(Field::Interval)
            && !header.has(Field::IntervalCount)
            && !header.has(Field::ReviewInterval)
            && !header.has(Field::Per)
        {
            let (read_as, other) =
                if is_billing { ("the billing period", "review_interval") } else { ("the review interval", "per") };
            let name = header.name(Field::Interval);
            warnings.push(Notice {
                row: None,
                column: Some(name.into()),
                detail: format!(
                    "It was read as {read_as}. If that is wrong, give the `columns` option: {other}={name}."
                ),
            });
        }
        self.header.reassign(Field::Interval, if is_billing { Field::Per } else { Field::ReviewInterval });
    }

    fn settle_decimal(&self, grid: &Grid, parsed: &mut Parsed) -> DecimalMark {
        let mut poll = Poll::new([DecimalMark::Point, DecimalMark::Comma]);
        let columns: Vec<usize> = PRICES.iter().flat_map(|field| self.header.columns(*field)).copied().collect();
        for (row, column) in self.rows.iter().flat_map(|row| columns.iter().map(|column| (*row, *column))) {
            let is_text = self.text(row, Field::Type).is_some_and(|kind| kind.eq_ignore_ascii_case("text"));
            if let Some(cell) = self.cell_in(row, column, true).filter(|cell| !cell.is_number && !is_text)
                && let Some(written) = Written::parse(&Qualified::of(cell.text).amount)
            {
                poll.hear(row.number, cell.text, |mark| mark.read(&written.numeral));
            }
        }
        for (row, field) in self.rows.iter().flat_map(|row| [Field::Tiers, Field::NextTiers].map(|field| (*row, field)))
        {
            for price in self
                .text(row, field)
                .unwrap_or("")
                .split([';', '\n'])
                .filter_map(|step| Some(step.split_once([':', '='])?.1))
            {
                Written::parse(price)
                    .into_iter()
                    .for_each(|written| poll.hear(row.number, price.trim(), |mark| mark.read(&written.numeral)));
            }
        }
        poll.result().unwrap_or_else(|(row, text)| { let column = self.header.name(Field::Value);
            // Our own export always writes a point, and `£1,299` is whole pounds to anyone who writes `£`.
            if grid.comma_separated && self.is_ours && !text.contains(',') {
                return DecimalMark::Point;
            }
            let written = Written::parse(&Qualified::of(text).amount);
            let by_custom = written.and_then(|written| CURRENT.custom(written.sign?).filter(|mark| written.amount(Some(*mark)).is_ok()));
            match by_custom {
                Some(mark) => parsed.warnings.add(row, column, format!("`{text}` was read as thousands, by its currency's custom (`decimal` is {mark}).")),
                None => parsed.errors.add(row, column, format!("`{}` is ambiguous: its mark may be decimal or may group thousands, and no other cell shows which. Give the `decimal` option: point or comma.", excerpt(text))),
            }
            by_custom.unwrap_or(DecimalMark::Point)
        })
    }

    fn settle_dates(&self, field: Field, errors: &mut Notices) -> DateOrder {
        let mut poll = Poll::new([DateOrder::DayFirst, DateOrder::MonthFirst]);
        for (row, text) in self.rows.iter().filter_map(|row| Some((row.number, self.text(*row, field)?))) {
            poll.hear(row, text, |order| dates::read(text, order, Tz::UTC));
        }
        poll.result().unwrap_or_else(|(row, text)| {
            let detail = format!("`{}` is ambiguous: it may have the day or the month first, and no other cell shows which. Give the `date_order` option: dmy or mdy.", excerpt(text));
            errors.add(row, self.header.name(field), detail);
            DateOrder::DayFirst
        })
    }

    /// Removes the apostrophe that keeps a cell from running as a formula.
    /// JSON and XML, which have no header row, have no such guard.
    fn unguarded(&self, text: &'a str) -> &'a str {
        if self.header.number.is_some() { cells::without_text_guard(text) } else { text }
    }

    pub fn cell(&self, row: GridRow<'a>, field: Field) -> Option<Cell<'a>> {
        self.cell_in(row, *self.header.columns(field).first()?, PRICES.contains(&field))
    }

    pub fn cell_in(&self, row: GridRow<'a>, column: usize, is_a_price: bool) -> Option<Cell<'a>> {
        let cell = row.cell(column)?;
        let text = self.unguarded(cell.text);
        Some(Cell { text, is_number: cell.is_number || (is_a_price && cells::scientific(text).is_some()) })
    }

    pub fn text(&self, row: GridRow<'a>, field: Field) -> Option<&'a str> {
        self.cell(row, field).map(|cell| cell.text)
    }

    /// Returns the filled cells of a field that spans several columns.
    pub fn parts(&self, row: GridRow<'a>, field: Field) -> Vec<&'a str> {
        self.header
            .columns(field)
            .iter()
            .filter_map(|column| row.cell(*column))
            .map(|cell| self.unguarded(cell.text))
            .collect()
    }
}
