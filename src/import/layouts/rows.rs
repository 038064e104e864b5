//! Reads one row's cells, and notes every one that is wrong.

use std::str::FromStr;

use super::columns::{PRICES, Table};
use super::fields::{Field, squeezed};
use super::price_headers::PriceHeader;
use crate::import::cells::qualifiers::Qualified;
use crate::import::cells::{self, Written, dates, not_an_amount, periods};
use crate::import::formats::grid::{Cell, GridRow};
use crate::import::{DateOrder, LastChecked, Notices};
use domain::claim::value::{Qualifiers, Tax, Value};
use domain::decide::claims::import::{Checked, ImportRow};
use domain::rules::CURRENT;
use domain::types::amount::Amount;
use domain::types::currency::Currency;
use domain::types::names::{ClaimKey, Label, Statement};
use domain::types::numeral::DecimalMark;
use domain::types::prose::excerpt;
use domain::types::time::Time;

pub struct RowReader<'a, 'n> {
    pub table: &'a Table<'a>,
    pub row: GridRow<'a>,
    pub errors: &'n mut Notices,
    /// This is the index of the price column that is being read, since a table may have several.
    pub price: usize,
}

impl<'a> RowReader<'a, '_> {
    fn column(&self, field: Field) -> Option<usize> {
        self.table.header.columns(field).get(if field == Field::Value { self.price } else { 0 }).copied()
    }

    fn cell(&self, field: Field) -> Option<Cell<'a>> {
        if field == Field::Value {
            self.table.cell_in(self.row, self.column(field)?, true)
        } else {
            self.table.cell(self.row, field)
        }
    }

    /// Returns the header of the field's column as the file spells it, or the field's own name if it has no column.
    pub fn name(&self, field: Field) -> &'a str {
        self.column(field)
            .and_then(|column| self.table.header.names.get(&column))
            .map_or(field.as_str(), String::as_str)
    }

    pub fn text(&self, field: Field) -> Option<&'a str> {
        self.cell(field).map(|cell| cell.text)
    }

    /// Returns what sets this price column's claims apart: the end of their keys, and of their statements.
    pub fn apart(&self) -> (String, Option<String>) {
        let all = &self.table.header.prices;
        all.get(self.price)
            .filter(|_| all.len() > 1)
            .map(|own| own.apart_from(all, self.name(Field::Value)))
            .unwrap_or_default()
    }

    pub fn noting<T>(&mut self, field: Field, read: Result<T, String>) -> Option<T> {
        let name = self.name(field);
        read.map_err(|detail| self.errors.add(self.row.number, name, detail)).ok()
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
            dates::read(text, order, self.table.options.zone()).ok_or_else(|| {
                format!("`{}` is not a date as this column writes them. Write it like 2026-08-20.", excerpt(text))
            }),
        )
    }

    pub fn count(&mut self, field: Field) -> Option<i64> {
        let text = self.text(field)?;
        // A workbook may show `4 units`.
        let numeral = Written::parse(text)
            .filter(|written| written.rest.chars().all(char::is_alphabetic))
            .map_or(text.to_owned(), |written| written.numeral);
        let whole = |mark: DecimalMark| {
            mark.read(&numeral).filter(|amount| amount.is_whole())?.without_trailing_zeros().to_string().parse().ok()
        };
        let other = if self.table.decimal == DecimalMark::Point { DecimalMark::Comma } else { DecimalMark::Point };
        self.noting(
            field,
            whole(self.table.decimal)
                .or_else(|| whole(other))
                .ok_or_else(|| format!("`{}` is not a whole number.", excerpt(text))),
        )
    }

    /// Only a value's cell may have words such as `from` around its amount.
    pub fn qualified(&self, field: Field) -> Qualified<'a> {
        let text = self.text(field).unwrap_or("");
        if PRICES.contains(&field) {
            Qualified::of(text)
        } else {
            Qualified { amount: text.into(), ..Qualified::default() }
        }
    }

    pub fn number(&mut self, field: Field, unit: impl FnOnce(&mut Self, &Written) -> Option<Label>) -> Option<Value> {
        let ((amount, written), Qualified { at_least, at_most, tax, .. }) =
            (self.amount(field)?, self.qualified(field));
        let qualify = |plain: Value| {
            plain.qualified(Qualifiers { tiers: None, at_most, at_least, tax }).map_err(|(_, detail)| detail)
        };
        let value = Value::number(amount, unit(self, &written)).and_then(qualify);
        self.noting(field, value)
    }

    /// Returns whether the price is Stripe's `unit_amount`, which counts minor units. Another API's may not.
    pub fn is_stripes_amount(&self) -> bool {
        let is_stripes = |id: &str| id.starts_with("price_") || id.starts_with("plan_");
        self.text(Field::Id).is_some_and(is_stripes) && self.name(Field::Value).starts_with("unit_amount")
    }

    fn tax_by_its_column(&self) -> Option<Tax> {
        match &*self.text(Field::TaxIncluded)?.to_lowercase() {
            "inclusive" | "included" => Some(Tax::Included),
            "exclusive" | "excluded" => Some(Tax::Excluded),
            flag => cells::availability(flag).map(|is_in| if is_in { Tax::Included } else { Tax::Excluded }),
        }
    }

    pub fn amount(&mut self, field: Field) -> Option<(Amount, Written)> {
        let cell = self.cell(field)?;
        let written =
            self.noting(field, Written::parse(&self.qualified(field).amount).ok_or_else(|| not_an_amount(cell.text)))?;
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
        let header = &self.table.header;
        let own = header.prices.get(self.price).cloned().unwrap_or_default();
        let PriceHeader { currency: named, per: in_header, scale, in_minor_units, tax, at_least, .. } = match field {
            Field::SalePrice => PriceHeader {
                currency: header.sale.currency.or(own.currency),
                per: header.sale.per.clone().or(own.per),
                scale: header.sale.scale.or(own.scale),
                ..own
            },
            _ => own,
        };
        // `£0.15` under `pence` is taken as written, but `£15` under `£000` is scaled.
        let scale = scale.filter(|scale| written.sign.is_none() || scale.is_whole());
        let amount = scale.map_or(amount, |scale| amount.times(scale).unwrap_or(Amount::BEYOND_ANY_CLAIM));
        let said = self.qualified(field);
        // `Free` is in the currency of the other prices.
        let others = || {
            self.table
                .rows
                .iter()
                .find_map(|row| Written::parse(&Qualified::of(self.table.text(*row, field)?).amount)?.sign)
        };
        written.sign = written.sign.or(named).or_else(|| said.is_free.then(others)?);
        let noted = self.table.noted_taxes.first().copied().filter(|_| self.table.noted_taxes.len() == 1);
        let tax = said.tax.or(self.tax_by_its_column()).or(tax).or(noted.filter(|_| !said.is_off));
        let qualifiers = Qualifiers { tiers: None, at_most: said.at_most, at_least: said.at_least || at_least, tax };
        let in_minor_units = in_minor_units || self.is_stripes_amount();
        // The header and the option only fill in: they do not contradict a cell that names its own currency.
        let usual = named.and_then(|sign| sign.currency()).or(self.table.options.currency);
        let given = match stated {
            Some(read) => Some(read?),
            None => usual.filter(|usual| !written.names_another_than(*usual)),
        };
        let in_column = self.per();
        let value = written.currency(given).and_then(|currency| {
            let whole = in_minor_units.then(|| amount.over(cells::minor_units_in_one(currency).into())).flatten();
            let plain =
                Value::money(whole.unwrap_or(amount), currency, one_per([in_column, written.per()?, in_header])?)?;
            plain.qualified(qualifiers).map_err(|(_, detail)| detail)
        });
        self.noting(field, value.map_err(|detail| format!("`{}`: {detail}", excerpt(self.text(field).unwrap_or("")))))
    }

    /// Returns the unit and the period that the row's other columns give.
    fn per(&mut self) -> Option<Label> {
        if self.table.is_ours {
            return self.parsed(Field::Per);
        }
        let count =
            self.count(Field::IntervalCount).and_then(|count| u64::try_from(count).ok()).filter(|count| *count > 1);
        // A column called just `Billing` may hold anything.
        let is_vague = ["billing", "frequency"].contains(&&*squeezed(self.name(Field::Per)));
        let period = self
            .text(Field::Per)
            .filter(|text| !is_vague || periods::per(text).is_some_and(|per| CURRENT.period_in(&per).is_some()))
            .map(|text| {
                count
                    .zip(periods::period(text))
                    .map_or(text.to_owned(), |(count, period)| periods::several(count, period))
            });
        let mut parts: Vec<Label> =
            [self.text(Field::Unit), period.as_deref()].into_iter().flatten().filter_map(periods::per).collect();
        parts.dedup();
        parts.iter().map(|part| &**part).collect::<Vec<_>>().join(" per ").parse().ok()
    }

    fn checked(&mut self) -> Option<Checked> {
        let (options, text) = (self.table.options, self.text(Field::LastChecked));
        let given = match text {
            None => options.last_checked?,
            Some(text) if text.eq_ignore_ascii_case("today") => LastChecked::Today,
            Some(text) => {
                let at = self.date(Field::LastChecked)?;
                let day = at.utc().with_timezone(&options.zone()).date_naive();
                if dates::has_time(text) || dates::in_zone(day.into(), options.zone()) != at {
                    LastChecked::At(at)
                } else {
                    LastChecked::Day(day)
                }
            }
        };
        Some(options.checked(given, self.table.now))
    }

    fn currency_signed(&self, text: &str) -> Option<Currency> {
        let sign = domain::reading::denomination_named(text)?;
        sign.currency().or(self.table.options.currency.filter(|given| CURRENT.admits(sign, *given)))
    }

    /// Reads everything about a row but its key, statement and value, and returns a function that makes a claim from
    /// those three. The options fill the empty cells.
    pub fn particulars(&mut self) -> impl Fn(ClaimKey, Option<Statement>, Value) -> ImportRow + use<> {
        let (options, number) = (self.table.options, self.row.number);
        let owner = self.parsed(Field::Owner).or_else(|| options.owner.clone());
        let last_checked = self.checked();
        let review_interval = self.parsed(Field::ReviewInterval).or(options.review_interval);
        let commit_within = self.parsed(Field::CommitWithin);
        let is_dated = [Field::ValidFrom, Field::ValidTo].into_iter().any(|field| self.table.header.has(field));
        let end = self.date(Field::ExpiresAt).into_iter().chain(self.table.selection.ends.get(&number).copied()).min();
        let expires_at = Some(end).filter(|end| end.is_some() || is_dated);
        let version = self.text(Field::Version).and_then(|text| text.parse().ok());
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
        let (customer, list) = (self.parsed(Field::Customer), options.prune.clone());
        move |key, statement, value| ImportRow {
            doubt: None,
            states_its_type: false,
            is_nameless: false,
            version,
            list: list.clone(),
            says_how_it_varies: false,
            identity: None,
            stated: Default::default(),
            r#use: None,
            conditions: Default::default(),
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

/// Rounds away a spreadsheet's error such as `122.00999999999999`, which also reaches us through CSV.
fn without_float_noise(amount: Amount) -> Amount {
    if amount.within_limits().is_ok() {
        amount
    } else {
        cells::as_a_spreadsheet_shows(amount.approximate()).parse().unwrap_or(amount)
    }
}

/// Merges what a column, the cell and the header say that the price is for. Refuses two different periods.
fn one_per(said: [Option<Label>; 3]) -> Result<Option<Label>, String> {
    let said: Vec<Label> = said.into_iter().flatten().collect();
    let timed: Vec<&Label> = said.iter().filter(|per| CURRENT.period_in(per).is_some()).collect();
    if let Some(other) = timed.iter().find(|other| CURRENT.period_in(other) != CURRENT.period_in(timed[0])) {
        return Err(format!("it is given both per {} and per {other}. Correct one of them.", timed[0]));
    }
    let (unit, period) =
        (said.iter().find(|per| !timed.contains(per)), timed.iter().copied().max_by_key(|per| per.len()));
    match unit.zip(period).filter(|(unit, period)| !period.contains(&***unit)) {
        Some((unit, period)) => format!("{unit} per {period}").parse().map(Some),
        None => Ok(period.or(unit).cloned()),
    }
}
