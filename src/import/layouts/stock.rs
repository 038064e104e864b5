//! Reads whether a catalogue's row can be ordered, and how many there are.

use super::fields::Field;
use super::rows::RowReader;
use crate::import::cells;
use domain::claim::value::Value;
use domain::types::prose::excerpt;

pub fn stock(reader: &mut RowReader) -> Option<Value> {
    // Shopify writes a count for every variant, and it means something only where inventory is tracked.
    let is_untracked = reader.table.header.has(Field::Tracked) && reader.text(Field::Tracked).is_none();
    // WooCommerce writes `parent` where a variation shares its parent's count.
    let counted = reader.text(Field::Quantity).filter(|text| !is_untracked && *text != "parent");
    let said = reader.text(Field::InStock).or(counted.filter(|text| text.starts_with(char::is_alphabetic)));
    let mut quantity = counted
        .filter(|text| said != Some(text) || reader.text(Field::InStock).is_some())
        .and_then(|_| reader.count(Field::Quantity));
    let said = said.and_then(|text| {
        let count = text.parse::<i64>().ok().filter(|count| *count > 1);
        quantity = quantity.or(count);
        let read = cells::availability(text).or(count.map(|_| true));
        reader.noting(
            Field::InStock,
            read.ok_or_else(|| {
                format!("`{}` does not say whether it is in stock. Write `in stock` or `out of stock`.", excerpt(text))
            }),
        )
    });

    // Where the shop goes on selling past zero, the count is no limit on an order.
    let sells_on = reader
        .text(Field::Backorders)
        .is_some_and(|text| ["continue", "true", "1", "2", "notify", "yes"].contains(&text.to_lowercase().as_str()));
    let in_stock = said.or(quantity.map(|count| count > 0 || sells_on))?;
    Some(Value::stock(
        in_stock,
        quantity.filter(|count| !sells_on && (*count > 0 || !in_stock)).map(|count| count.max(0).unsigned_abs()),
    ))
}
