//! Our own layout: a `key` column, and one claim to a row.

use super::columns::Table;
use super::fields::Field;
use super::for_sale::Products;
use super::rows::RowReader;
use super::{price_book, sales};
use crate::import::Parsed;
use crate::import::cells::kinds::{self, Beside};
use crate::import::cells::qualifiers::Qualified;
use crate::import::cells::{self, Written};
use domain::claim::value::{Value, ValueType};
use domain::decide::claims::import::{ImportRow, Withdrawn};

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

/// Reads the row's value or its next value. A next value is read as the same type as the row's own.
fn value(reader: &mut RowReader, field: Field) -> Option<Value> {
    let text = reader.text(field)?;
    match stated_type(reader).unwrap_or_else(|| inferred(reader, reader.text(Field::Value).unwrap_or(text))) {
        ValueType::Money => reader.money(field),
        ValueType::Text => reader.parsed(field).map(Value::text),
        ValueType::Number => {
            let written = Written::parse(&Qualified::of(text).amount);
            let own_unit = written.map_or(Some(None), |written| reader.noting(field, kinds::unit_of(&written)))?;
            reader.number(field, |reader, _| reader.parsed(Field::Unit).or(own_unit))
        }
        ValueType::Stock => {
            let counted = reader.count(Field::Quantity).filter(|_| field == Field::Value);
            reader.noting(field, kinds::stock(text, counted.map(|count| count.max(0).unsigned_abs())))
        }
    }
}

fn inferred(reader: &RowReader, text: &str) -> ValueType {
    let says_money = !reader.name(Field::Value).eq_ignore_ascii_case("value") || reader.text(Field::Currency).is_some();
    kinds::kind_of(text, Beside { says_money, has_unit: reader.text(Field::Unit).is_some() })
}
