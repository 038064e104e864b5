//! The columns for tiers, bounds, tax, what a claim is used as, when it applies, and its next value.

use std::num::NonZeroU64;

use super::fields::Field;
use super::rows::RowReader;
use super::sales;
use crate::import::cells::{self, Written};
use domain::claim::Use;
use domain::claim::conditions::ConditionsPatch;
use domain::claim::next::Scheduled;
use domain::claim::value::{Cells, Money, Number, Qualifiers, StatedQualifiers, Tier, TierMode, Tiers, Value};
use domain::decide::claims::import::ImportRow;
use domain::types::prose::excerpt;

/// Adds what these columns say to a row's claim. `value` reads a cell as the row's own value was read.
pub fn complete(
    reader: &mut RowReader,
    row: ImportRow,
    value: impl Fn(&mut RowReader, Field) -> Option<Value>,
) -> Option<ImportRow> {
    let (header, at_most) = (&reader.table.header, flag(reader, Field::AtMost));
    let at_least = flag(reader, Field::AtLeast);
    let tax = reader.text(Field::Tax).and_then(|text| reader.noting(Field::Tax, text.to_lowercase().parse()));
    let qualified = |reader: &mut RowReader, plain: Value, tiers_field| {
        let tiers = tiers(reader, tiers_field, &plain).map(Box::new);
        let own = plain.cells().qualifiers;
        let (at_most, at_least) = (at_most || own.at_most, at_least || own.at_least);
        let fitted = match tax.zip(own.tax).filter(|(in_column, in_cell)| in_column != in_cell) {
            Some(_) => Err(("tax", "it is given as both included and excluded. Correct one of them.".to_owned())),
            None => plain.qualified(Qualifiers { tiers: tiers.or(own.tiers), at_most, at_least, tax: tax.or(own.tax) }),
        };
        let misfit =
            fitted.as_ref().err().and_then(|(name, _)| name.parse().ok()).filter(|field| *field != Field::Tiers);
        reader.noting(misfit.unwrap_or(tiers_field), fitted.map_err(|(_, detail)| detail))
    };
    let next = match (reader.text(Field::NextFrom), reader.text(Field::NextValue)) {
        (None, None)
            if reader.text(Field::NextTiers).is_none()
                && (reader.text(Field::NextAnnounced).is_none() || header.has(Field::NextFrom)) =>
        {
            None
        }
        (Some(_), Some(text)) => {
            let value = match as_in_the_api(text) {
                Some(read) => reader.noting(Field::NextValue, read),
                None => value(reader, Field::NextValue)
                    .and_then(|plain| qualified(reader, like(plain, &row.value), Field::NextTiers)),
            };
            let (from, announced) = (reader.date(Field::NextFrom), flag(reader, Field::NextAnnounced));
            Some(Box::new(Scheduled { from: from?, value: value?, announced, figures: Vec::new() }))
        }
        (from, _) => {
            let empty = if from.is_none() { Field::NextFrom } else { Field::NextValue };
            return reader.noting(empty, Err("A scheduled change needs both `next_from` and `next_value`.".into()));
        }
    };
    let r#use = reader.text(Field::Use).and_then(|text| reader.noting(Field::Use, text.to_lowercase().parse()));
    let is_off = row.value.wording().is_none() && reader.qualified(Field::Value).is_off;
    let r#use = r#use.or(is_off.then_some(Use::Discount));
    let row = ImportRow { value: with_breaks(reader, row.value)?, ..row };
    Some(ImportRow {
        value: qualified(reader, row.value.clone(), Field::Tiers)?,
        says_how_it_varies: [Field::Tiers, Field::AtMost, Field::FromQuantity]
            .into_iter()
            .any(|field| header.has(field)),
        next: header.has(Field::NextFrom).then_some(next),
        stated: StatedQualifiers {
            tax: header.has(Field::Tax),
            at_least: header.has(Field::AtLeast),
            at_most: header.has(Field::AtMost),
        },
        r#use,
        conditions: conditions(reader),
        ..row
    })
}

/// Turns the rows for larger quantities into the value's tiers.
fn with_breaks(reader: &mut RowReader, value: Value) -> Option<Value> {
    let breaks = reader.table.selection.breaks.get(&reader.row.number).filter(|(_, steps)| !steps.is_empty());
    let Some((_, rows)) = breaks else { return Some(value) };
    let mut steps = Vec::new();
    for (from, row) in rows {
        let mut step = RowReader { table: reader.table, row: *row, errors: reader.errors, price: reader.price };
        let empty = "The cell is empty. Fill it in, or remove the row.".to_owned();
        step.noting(Field::Value, step.text(Field::Value).ok_or(empty))?;
        steps.push(Tier { from: *from, amount: sales::price_paid(&mut step)?.0.magnitude()? });
    }
    let tiers = Some(Box::new(reader.noting(Field::FromQuantity, Tiers::new(TierMode::Volume, steps))?));
    let qualifiers = Qualifiers { tiers, ..value.cells().qualifiers };
    reader.noting(Field::FromQuantity, value.qualified(qualifiers).map_err(|(_, detail)| detail))
}

/// An empty cell clears its condition, as an empty `tiers` clears the tiers.
fn conditions(reader: &mut RowReader) -> ConditionsPatch {
    let header = &reader.table.header;
    let min_quantity = reader.count(Field::MinQuantity).and_then(|count| {
        let positive = u64::try_from(count).ok().and_then(NonZeroU64::new);
        reader.noting(Field::MinQuantity, positive.ok_or_else(|| "Write 1 or more, or leave the cell empty.".into()))
    });
    let applies_to = reader.text(Field::AppliesTo).and_then(|text| reader.noting(Field::AppliesTo, cells::tags(text)));
    let min_order = reader.amount(Field::MinOrder).map(|(amount, _)| amount);
    let least = reader.table.selection.breaks.get(&reader.row.number).map(|(least, _)| *least);
    let least = least.map(|least| NonZeroU64::new(least).filter(|_| least > 1));
    ConditionsPatch {
        min_quantity: header.has(Field::MinQuantity).then_some(min_quantity).or(least),
        applies_to: header.has(Field::AppliesTo).then(|| applies_to.unwrap_or_default()),
        min_order: header.has(Field::MinOrder).then_some(min_order),
    }
}

/// Gives a next value today's period or unit if it names none: `£32` after `£29/month` is for a month too.
fn like(next: Value, today: &Value) -> Value {
    let Cells { per, unit, .. } = today.cells();
    match next {
        Value::Money(money) => Value::Money(Money { per: money.per.or(per), ..money }),
        Value::Number(number) => Value::Number(Number { unit: number.unit.or(unit), ..number }),
        Value::Text(_) | Value::Stock(_) => next,
    }
}

fn flag(reader: &mut RowReader, field: Field) -> bool {
    let read = |text: &str| match text.to_lowercase().as_str() {
        "true" | "yes" | "y" | "1" | "x" => Ok(true),
        "false" | "no" | "n" | "0" => Ok(false),
        _ => Err(format!("`{}` is not true or false.", excerpt(text))),
    };
    reader.text(field).and_then(|text| reader.noting(field, read(text))).unwrap_or(false)
}

fn tiers(reader: &mut RowReader, field: Field, value: &Value) -> Option<Tiers> {
    let (text, mark) = (reader.text(field)?, reader.table.decimal);
    if let Some(read) = as_in_the_api(text) {
        return reader.noting(field, read);
    }
    let mode =
        reader.text(Field::TierMode).ok_or_else(|| "Say whether the tiers are `volume` or `graduated`.".to_owned());
    let mode = reader.noting(Field::TierMode, mode.and_then(|mode| mode.to_lowercase().parse()))?;
    let amount = |written: &Written| {
        mark.read(&written.numeral)
            .ok_or_else(|| format!("`{}` does not fit this file, whose decimal mark is a {mark}.", written.numeral))
    };
    reader.noting(field, cells::tiers::read(text, mode, value.price().map(|price| price.currency), amount))
}

/// Reads a cell that holds JSON in the API's form. Returns `None` if the cell does not begin with `{`.
fn as_in_the_api<T: serde::de::DeserializeOwned>(text: &str) -> Option<Result<T, String>> {
    text.starts_with('{')
        .then(|| serde_json::from_str(text).map_err(|error| format!("It is not as the API writes it: {error}")))
}
