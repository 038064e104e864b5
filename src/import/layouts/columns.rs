//! A grid with its header, read by one convention for each column, settled from all of the column's cells.

use std::collections::BTreeMap;
use std::str::FromStr;

use super::fields::Field;
use super::header::Header;
use crate::domain::claim::value::Value;
use crate::domain::decide::import::ImportRow;
use crate::domain::limits;
use crate::domain::rules::CURRENT;
use crate::domain::types::amount::Amount;
use crate::domain::types::currency::Currency;
use crate::domain::types::names::{ClaimKey, Statement};
use crate::domain::types::numeral::DecimalMark;
use crate::domain::types::prose::excerpt;
use crate::domain::types::time::Time;
use crate::import::cells::{self, Written, dates, not_an_amount};
use crate::import::formats::grid::{Cell, Grid, GridRow};
use crate::import::options::DateOrder;
use crate::import::{Notices, Options, Parsed, Unreadable};

const PRICES: [Field; 3] = [Field::Value, Field::SalePrice, Field::NextValue];
const DATES: [Field; 5] = [Field::NextFrom, Field::LastChecked, Field::ExpiresAt, Field::SaleStart, Field::SaleEnd];

pub struct Table<'a> {
    pub header: Header,
    pub options: &'a Options,
    pub rows: Vec<GridRow<'a>>,
    pub decimal: DecimalMark,
    date_orders: BTreeMap<Field, DateOrder>,
}

/// What the cells of a column say about which of two conventions it follows.
struct Poll<'a, C> {
    choices: [C; 2],
    /// For each convention, the cells that only it can read, and the first of them.
    only: [(usize, Option<(usize, &'a str)>); 2],
    /// The first cell that both can read, to different ends.
    ambiguous: Option<(usize, &'a str)>,
}

impl<'a, C: Copy> Poll<'a, C> {
    fn new(choices: [C; 2]) -> Self {
        Self { choices, only: [(0, None); 2], ambiguous: None }
    }

    fn hear<T: PartialEq>(&mut self, row: usize, text: &'a str, read: impl Fn(C) -> Option<T>) {
        let mut count =
            |index: usize| self.only[index] = (self.only[index].0 + 1, self.only[index].1.or(Some((row, text))));
        match self.choices.map(read) {
            [Some(_), None] => count(0),
            [None, Some(_)] => count(1),
            [Some(one), Some(other)] if one != other => self.ambiguous = self.ambiguous.or(Some((row, text))),
            _ => {}
        }
    }

    /// The convention of most cells: the others then fail, each in its own row. Or the cell that leaves it open.
    fn result(&self) -> Result<C, (usize, &'a str)> {
        match (self.only[0].0, self.only[1].0, self.ambiguous) {
            (0, 0, Some(cell)) => Err(cell),
            (first, second, _) => Ok(self.choices[usize::from(second > first)]),
        }
    }
}

impl<'a> Table<'a> {
    pub fn new(grid: &'a Grid, header: Header, options: &'a Options, parsed: &mut Parsed) -> Result<Self, Unreadable> {
        if grid.rows().len() - header.rows_before_data > limits::IMPORT_ROWS {
            return Err(Unreadable::too_many_rows());
        }
        let mut table =
            Self { header, options, rows: Vec::new(), decimal: DecimalMark::Point, date_orders: BTreeMap::new() };
        let last_column = table.header.names.keys().next_back().copied().unwrap_or(0);
        for row in grid.rows().skip(table.header.rows_before_data) {
            if let Some(reason) = table.reason_to_skip(row) {
                parsed.warnings.add(row.number, "", format!("Skipped: {reason}."));
            } else if grid.sheet.is_none() && row.cells().any(|(column, _)| column > last_column) {
                parsed.errors.add(row.number, "", "The row has more cells than the header. Put quotation marks around a cell that holds the separator.");
            } else {
                table.rows.push(row);
            }
        }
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

    fn settle_decimal(&self, grid: &Grid, parsed: &mut Parsed) -> DecimalMark {
        let mut poll = Poll::new([DecimalMark::Point, DecimalMark::Comma]);
        for (row, field) in self.rows.iter().flat_map(|row| PRICES.map(|field| (*row, field))) {
            let is_text = self.text(row, Field::Type).is_some_and(|kind| kind.eq_ignore_ascii_case("text"));
            if let Some(cell) = self.cell(row, field).filter(|cell| !cell.is_number && !is_text)
                && let Some(written) = Written::parse(cell.text)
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
            if grid.comma_separated && self.header.has(Field::Ignored) && self.header.has(Field::Type) && !text.contains(',') {
                return DecimalMark::Point;
            }
            let written = Written::parse(text);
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
            poll.hear(row, text, |order| dates::read(text, order));
        }
        poll.result().unwrap_or_else(|(row, text)| {
            let detail = format!("`{}` is ambiguous: it may have the day or the month first, and no other cell shows which. Give the `date_order` option: dmy or mdy.", excerpt(text));
            errors.add(row, self.header.name(field), detail);
            DateOrder::DayFirst
        })
    }

    /// JSON and XML, which have no header row, have no formulas to guard against either.
    fn unguarded(&self, text: &'a str) -> &'a str {
        if self.header.number.is_some() { cells::without_text_guard(text) } else { text }
    }

    fn cell(&self, row: GridRow<'a>, field: Field) -> Option<Cell<'a>> {
        let cell = row.cell(*self.header.columns(field).first()?)?;
        let text = self.unguarded(cell.text);
        Some(Cell { text, is_number: cell.is_number || (PRICES.contains(&field) && cells::scientific(text).is_some()) })
    }

    pub fn text(&self, row: GridRow<'a>, field: Field) -> Option<&'a str> {
        self.cell(row, field).map(|cell| cell.text)
    }

    /// The cells of a field that spans several columns.
    pub fn parts(&self, row: GridRow<'a>, field: Field) -> Vec<&'a str> {
        self.header
            .columns(field)
            .iter()
            .filter_map(|column| row.cell(*column))
            .map(|cell| self.unguarded(cell.text))
            .collect()
    }
}

/// Reads one row's cells, and notes every one that is wrong.
pub struct RowReader<'a, 'n> {
    pub table: &'a Table<'a>,
    pub row: GridRow<'a>,
    pub errors: &'n mut Notices,
}

impl<'a> RowReader<'a, '_> {
    pub fn text(&self, field: Field) -> Option<&'a str> {
        self.table.text(self.row, field)
    }

    pub fn noting<T>(&mut self, field: Field, read: Result<T, String>) -> Option<T> {
        read.map_err(|detail| self.errors.add(self.row.number, self.table.header.name(field), detail)).ok()
    }

    pub fn parsed<T: FromStr<Err = String>>(&mut self, field: Field) -> Option<T> {
        let text = self.text(field)?;
        self.noting(field, text.parse())
    }

    pub fn date(&mut self, field: Field) -> Option<Time> {
        let text = self.text(field)?;
        let order = self.table.date_orders.get(&field).copied().unwrap_or(DateOrder::DayFirst);
        self.noting(
            field,
            dates::read(text, order).ok_or_else(|| {
                format!("`{}` is not a date as this column writes them. Write it like 2026-08-20.", excerpt(text))
            }),
        )
    }

    pub fn count(&mut self, field: Field) -> Option<i64> {
        let text = self.text(field)?;
        let whole = |mark: DecimalMark| {
            mark.read(text).filter(|amount| amount.is_whole())?.without_trailing_zeros().to_string().parse().ok()
        };
        let other = if self.table.decimal == DecimalMark::Point { DecimalMark::Comma } else { DecimalMark::Point };
        self.noting(
            field,
            whole(self.table.decimal)
                .or_else(|| whole(other))
                .ok_or_else(|| format!("`{}` is not a whole number.", excerpt(text))),
        )
    }

    pub fn amount(&mut self, field: Field) -> Option<(Amount, Written<'a>)> {
        let cell = self.table.cell(self.row, field)?;
        let written = self.noting(field, Written::parse(cell.text).ok_or_else(|| not_an_amount(cell.text)))?;
        let mark = if cell.is_number { DecimalMark::Point } else { self.table.decimal };
        let amount = mark.read(&written.numeral).ok_or_else(|| {
            format!(
                "`{}` does not fit this column, whose decimal mark is a {mark}. Write all of them one way.",
                excerpt(cell.text)
            )
        });
        Some((self.noting(field, amount.map(without_float_noise))?, written))
    }

    pub fn money(&mut self, field: Field) -> Option<Value> {
        let stated = self
            .text(Field::Currency)
            .map(|text| text.parse::<Currency>().or_else(|wrong| self.currency_signed(text).ok_or(wrong)));
        let stated = stated.map(|read| self.noting(Field::Currency, read));
        let (amount, mut written) = self.amount(field)?;
        written.sign = written.sign.or(self.table.header.currency);
        // The option only fills in: it does not contradict a cell that names its own currency.
        let filled = self.table.options.currency.filter(|_| written.sign.is_none_or(|sign| sign.currency().is_none()));
        let given = match stated {
            Some(read) => Some(read?),
            None => filled,
        };
        let per = self.parsed(Field::Per);
        let value = written.currency(given).and_then(|currency| Value::money(amount, currency, per.or(written.per()?)));
        self.noting(field, value.map_err(|detail| format!("`{}`: {detail}", excerpt(self.text(field).unwrap_or("")))))
    }

    fn currency_signed(&self, text: &str) -> Option<Currency> {
        let sign = crate::domain::reading::denomination_named(text)?;
        sign.currency().or(self.table.options.currency.filter(|given| CURRENT.admits(sign, *given)))
    }

    /// Everything about a row but its key, statement and value. Options fill the empty cells.
    pub fn particulars(&mut self) -> impl Fn(ClaimKey, Option<Statement>, Value) -> ImportRow + use<> {
        let (options, number) = (self.table.options, self.row.number);
        let owner = self.parsed(Field::Owner).or_else(|| options.owner.clone());
        let last_checked = self.date(Field::LastChecked).or(options.last_checked);
        let review_interval = self.parsed(Field::ReviewInterval).or(options.review_interval);
        let commit_within = self.parsed(Field::CommitWithin);
        let expires_at = self.date(Field::ExpiresAt).map(Some);
        let subject = self.parsed(Field::Subject);
        let tags = self.text(Field::Tags).and_then(|text| self.noting(Field::Tags, cells::tags(text)));
        let aliases = self.text(Field::Aliases).and_then(|text| self.noting(Field::Aliases, cells::tags(text)));
        // A shop's `link` column may hold anything, and is not worth refusing its prices for.
        let is_ours = self.table.header.name(Field::EvidenceUrl).to_lowercase().starts_with("evidence");
        let evidence_url = if is_ours {
            self.parsed(Field::EvidenceUrl)
        } else {
            self.text(Field::EvidenceUrl).and_then(|text| text.parse().ok())
        };
        let source_time = self.text(Field::SourceTime).and_then(|text| text.parse().ok());
        let customer = self.parsed(Field::Customer);
        move |key, statement, value| ImportRow {
            says_how_it_varies: false,
            r#use: None,
            next: None,
            customer: customer.clone(),
            number,
            key,
            statement,
            value,
            owner: owner.clone(),
            last_checked,
            review_interval,
            commit_within,
            expires_at,
            subject: subject.clone(),
            tags: tags.clone(),
            aliases: aliases.clone(),
            evidence_url: evidence_url.clone(),
            source_time,
        }
    }
}

/// A spreadsheet's `122.00999999999999` also reaches us through CSV.
fn without_float_noise(amount: Amount) -> Amount {
    if amount.within_limits().is_ok() {
        amount
    } else {
        cells::as_a_spreadsheet_shows(amount.approximate()).parse().unwrap_or(amount)
    }
}
