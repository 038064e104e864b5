//! Our own layout: a `key` column, and one claim to a row.

use super::columns::{RowReader, Table};
use super::fields::Field;
use super::price_book;
use crate::domain::claim::value::{Value, ValueType};
use crate::domain::types::prose::excerpt;
use crate::import::Parsed;
use crate::import::cells::{self, Written};

pub fn read(table: &Table, parsed: &mut Parsed) {
    for row in &table.rows {
        let mut reader = RowReader { table, row: *row, errors: &mut parsed.errors };
        for required in [Field::Key, Field::Value] {
            let filled =
                reader.text(required).ok_or_else(|| "The cell is empty. Fill it in, or remove the row.".to_owned());
            reader.noting(required, filled);
        }
        let (key, value) = (reader.parsed(Field::Key), value(&mut reader, Field::Value));
        let statement = Some(table.parts(*row, Field::Statement).join(", ")).filter(|text| !text.is_empty());
        let statement = statement.and_then(|text| reader.noting(Field::Statement, text.parse()));
        let claim = reader.particulars();
        let row = key
            .zip(value)
            .and_then(|(key, read)| price_book::complete(&mut reader, claim(key, statement, read), self::value));
        parsed.rows.extend(row);
    }
}

/// A next value is of the type that the row's own is.
fn value(reader: &mut RowReader, field: Field) -> Option<Value> {
    let text = reader.text(field)?;
    let stated = reader.text(Field::Type).and_then(|kind| kind.to_lowercase().parse().ok());
    match stated.unwrap_or_else(|| inferred(reader, reader.text(Field::Value).unwrap_or(text))) {
        ValueType::Money => reader.money(field),
        ValueType::Text => reader.parsed(field).map(Value::text),
        ValueType::Number => {
            let (amount, written) = reader.amount(field)?;
            let unit = reader.parsed(Field::Unit).or_else(|| written.rest.parse().ok());
            reader.noting(field, Value::number(amount, unit))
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
    let is_price_column = !reader.table.header.name(Field::Value).eq_ignore_ascii_case("value");
    let written = Written::parse(text);
    let has_unit = |written: &Written| {
        reader.text(Field::Unit).is_some() || (!written.rest.is_empty() && !written.rest.contains([' ', '/']))
    };
    match written {
        _ if is_price_column || reader.text(Field::Currency).is_some() => ValueType::Money,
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
