//! Our own layout: a `key` column, and one claim to a row.

use super::columns::Table;
use super::fields::Field;
use super::for_sale::Products;
use super::rows::RowReader;
use super::{price_book, sales};
use crate::import::Parsed;
use crate::import::cells::qualifiers::Qualified;
use crate::import::cells::{self, Written};
use domain::claim::value::{Value, ValueType};
use domain::decide::import::{ImportRow, Withdrawn};
use domain::types::prose::excerpt;

pub fn read(table: &Table, parsed: &mut Parsed) {
    let (products, prices) = (Products::of(table), table.header.prices.len());
    for (row, price) in table.rows.iter().flat_map(|row| (0..prices).map(move |price| (*row, price))) {
        let mut reader = RowReader { table, row, errors: &mut parsed.errors, price };
        let ((apart, in_words), cell) = (reader.apart(), reader.text(Field::Value));
        let empty = || "The cell is empty. Fill it in, or remove the row.".to_owned();
        let key = reader.text(Field::Key).ok_or_else(empty).and_then(|key| format!("{key}{apart}").parse());
        let is_wording = reader.text(Field::Type).is_some_and(|kind| kind.eq_ignore_ascii_case("text"));
        let not_offered = cell.map_or(prices > 1, |text| {
            cells::is_not_offered(text) && !is_wording && (prices > 1 || !text.contains(char::is_alphabetic))
        });
        if let Some(reason) = products.why_not(row).or_else(|| not_offered.then(|| "it has no price".into())) {
            parsed.warnings.add(
                row.number,
                if not_offered { reader.name(Field::Value) } else { "" },
                format!("Skipped: {reason}."),
            );
            parsed.withdrawn.push(Withdrawn { number: row.number, keys: Vec::from_iter(key) });
            continue;
        }
        let key = reader.noting(Field::Key, key);
        reader.noting(Field::Value, cell.ok_or_else(empty));
        let value = match reader.text(Field::SalePrice) {
            Some(_) => sales::price_paid(&mut reader),
            None => value(&mut reader, Field::Value).map(|value| (value, None)),
        };
        let statement = Some(table.parts(row, Field::Statement).join(", ")).filter(|text| !text.is_empty());
        let statement = statement.map(|text| in_words.map_or(text.clone(), |words| format!("{text}, {words}")));
        let statement = statement.and_then(|text| reader.noting(Field::Statement, text.parse()));
        let claim = reader.particulars();
        let row = key.zip(value).and_then(|(key, (read, ends))| {
            let row = claim(key, statement, read);
            let expires_at = [row.expires_at.flatten(), ends].into_iter().flatten().min().map(Some).or((table
                .header
                .has(Field::SalePrice)
                || row.expires_at.is_some())
            .then_some(None));
            let states_its_type = stated_type(&reader).is_some();
            price_book::complete(&mut reader, ImportRow { expires_at, states_its_type, ..row }, self::value)
        });
        parsed.rows.extend(row);
    }
}

fn stated_type(reader: &RowReader) -> Option<ValueType> {
    reader.text(Field::Type)?.to_lowercase().parse().ok()
}

/// A next value is of the type that the row's own is.
fn value(reader: &mut RowReader, field: Field) -> Option<Value> {
    let text = reader.text(field)?;
    match stated_type(reader).unwrap_or_else(|| inferred(reader, reader.text(Field::Value).unwrap_or(text))) {
        ValueType::Money => reader.money(field),
        ValueType::Text => reader.parsed(field).map(Value::text),
        ValueType::Number => {
            reader.number(field, |reader, written| reader.parsed(Field::Unit).or_else(|| written.rest.parse().ok()))
        }
        ValueType::Stock => {
            let counted = counted_stock(text).or_else(|| text.parse().ok());
            let in_stock = counted.map(|count| count > 0).or_else(|| cells::availability(text));
            let in_stock = reader.noting(
                field,
                in_stock.ok_or_else(|| format!("`{}` is not `in stock`, `out of stock` or a count.", excerpt(text))),
            )?;
            Some(Value::stock(
                in_stock,
                reader
                    .count(Field::Quantity)
                    .filter(|_| field == Field::Value)
                    .map(|count| count.max(0).unsigned_abs())
                    .or(counted),
            ))
        }
    }
}

fn counted_stock(text: &str) -> Option<u64> {
    text.to_lowercase().strip_suffix(" in stock")?.parse().ok()
}

/// A number alone counts as money, so a forgotten currency is an error and not a claim of another type.
fn inferred(reader: &RowReader, text: &str) -> ValueType {
    let is_price_column = !reader.name(Field::Value).eq_ignore_ascii_case("value");
    // `Free` and `from 3 days` are wording, since only a price is free or has a floor.
    let said = Qualified::of(text);
    let is_a_value =
        |written: &Written| written.sign.is_some() || written.rest.is_empty() || (!said.at_least && said.tax.is_none());
    let written = Written::parse(&said.amount).filter(|written| !said.is_free && is_a_value(written));
    let has_unit = |written: &Written| {
        reader.text(Field::Unit).is_some() || (!written.rest.is_empty() && !written.rest.contains([' ', '/']))
    };
    match written {
        Some(written) if written.rest == "%" && written.sign.is_none() => ValueType::Number,
        _ if is_price_column || cells::has_a_letter_for_a_zero(text) || reader.text(Field::Currency).is_some() => {
            ValueType::Money
        }
        _ if text.to_lowercase().ends_with("stock")
            && (cells::availability(text).is_some() || counted_stock(text).is_some()) =>
        {
            ValueType::Stock
        }
        Some(written) if written.sign.is_none() && has_unit(&written) => ValueType::Number,
        Some(written) if written.per().is_ok() => ValueType::Money,
        _ if text.contains(char::is_alphabetic) && !text.starts_with('#') => ValueType::Text,
        _ => ValueType::Money,
    }
}
