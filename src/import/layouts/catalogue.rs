//! A shop's catalogue: Shopify, WooCommerce, a Merchant feed or a plain list. A row gives `SKU.price` and `SKU.stock`.

use std::collections::HashMap;

use super::columns::{RowReader, Table};
use super::fields::Field;
use super::price_book;
use crate::domain::claim::value::Value;
use crate::domain::decide::import::ImportRow;
use crate::domain::types::names::slug;
use crate::domain::types::prose::excerpt;
use crate::domain::types::time::{DAY, Time};
use crate::import::Parsed;
use crate::import::cells::{self, dates};
use crate::import::formats::grid::GridRow;
use crate::import::options::DateOrder;

fn has_price<'a>(table: &Table<'a>, row: GridRow<'a>) -> bool {
    table.text(row, Field::Value).or(table.text(row, Field::SalePrice)).is_some()
}

pub fn read(table: &Table, now: Time, parsed: &mut Parsed) {
    let sku_of = |row| slug(&table.parts(row, Field::Sku).join(" "));
    let mut sku_counts: HashMap<String, usize> = HashMap::new();
    for row in table.rows.iter().filter(|row| has_price(table, **row) && table.text(**row, Field::Customer).is_none()) {
        *sku_counts.entry(sku_of(*row)).or_default() += 1;
    }
    // Shopify gives a product's title and tags on its first row only.
    let mut first_rows: HashMap<&str, GridRow> = HashMap::new();
    for row in table.rows.iter().copied() {
        let handle = table.text(row, Field::Handle);
        let product = handle.map_or(row, |handle| *first_rows.entry(handle).or_insert(row));
        if !has_price(table, row) {
            parsed.warnings.add(row.number, table.header.name(Field::Value), "Skipped: it has no price of its own.");
            continue;
        }
        let options: Vec<&str> =
            table.parts(row, Field::Option).into_iter().filter(|option| *option != "Default Title").collect();
        let sku = Some(sku_of(row)).filter(|sku| !sku.is_empty());
        let stand_in = handle
            .map(|handle| [&[handle], &options[..]].concat().join(" "))
            .or_else(|| table.text(row, Field::Id).map(str::to_owned));
        let subject = sku
            .clone()
            .filter(|sku| sku_counts.get(sku).is_none_or(|count| *count == 1))
            .or(stand_in.as_deref().map(slug))
            .or(sku)
            .filter(|name| !name.is_empty());

        let mut title = Some(table.parts(row, Field::Statement))
            .filter(|own| !own.is_empty())
            .unwrap_or_else(|| table.parts(product, Field::Statement));
        title.extend(options.iter().filter(|_| !title.is_empty()).collect::<Vec<_>>());
        let mut reader = RowReader { table, row, errors: &mut parsed.errors };
        let tags = table.text(product, Field::Tags).and_then(|text| cells::tags(text).ok());
        let subject = reader.noting(
            Field::Sku,
            subject.ok_or_else(|| {
                "The row has no SKU, handle or id with a letter from a to z or a digit. Give it one.".to_owned()
            }),
        );
        let (price, stock, claim) = (price(&mut reader, now), stock(&mut reader), reader.particulars());
        let Some((subject, (price, price_ends))) = subject.zip(price) else { continue };
        let title = if title.is_empty() { subject.clone() } else { title.join(", ") };
        // A customer's price stands beside the list price, and not in its place.
        let theirs = reader.text(Field::Customer).map(|customer| format!("price.{}", slug(customer)));
        let claims = [
            (theirs.as_deref().unwrap_or("price"), title.clone(), Some(price), price_ends),
            ("stock", format!("{title}: stock"), stock.filter(|_| theirs.is_none()), None),
        ];
        for (suffix, statement, value, ends) in claims {
            let Some(value) = value else { continue };
            let (key, statement) = (
                reader.noting(Field::Sku, format!("{subject}.{suffix}").parse()),
                reader.noting(Field::Statement, statement.parse()),
            );
            let Some(row) = key.map(|key| claim(key, statement, value)) else { break };
            let row = if suffix != "stock" {
                price_book::complete(&mut reader, row, |reader, field| reader.money(field))
            } else {
                Some(row)
            };
            let Some(row) = row else { break };
            // A file that can tell of sales also tells when there is none.
            let stated_end = [row.expires_at.flatten(), ends].into_iter().flatten().min();
            let expires_at = Some(stated_end).filter(|end| end.is_some() || table.header.has(Field::SalePrice));
            parsed.rows.push(ImportRow {
                expires_at,
                subject: row.subject.or_else(|| subject.parse().ok()),
                tags: row.tags.or_else(|| tags.clone()),
                ..row
            });
        }
    }
}

/// The price that a buyer pays today, and when that will stop being so.
fn price(reader: &mut RowReader, now: Time) -> Option<(Value, Option<Time>)> {
    if reader.text(Field::SalePrice).is_none() {
        return Some((reader.money(Field::Value)?, None));
    }
    let (start, end) = sale_window(reader)?;
    let is_on = start.is_none_or(|start| start <= now) && end.is_none_or(|end| now < end);
    if is_on {
        return Some((reader.money(Field::SalePrice)?, end));
    }
    let regular = reader
        .text(Field::Value)
        .ok_or_else(|| "The sale is not on, and there is no regular price. Fill it in.".to_owned());
    reader.noting(Field::Value, regular)?;
    Some((reader.money(Field::Value)?, start.filter(|start| *start > now)))
}

fn sale_window(reader: &mut RowReader) -> Option<(Option<Time>, Option<Time>)> {
    // A sale that ends on a date runs through that day.
    let through = |end: Time, text: &str| if dates::has_time(text) { end } else { end + DAY };
    let Some(window) = reader.text(Field::SaleWindow) else {
        let end = reader.date(Field::SaleEnd).zip(reader.text(Field::SaleEnd)).map(|(end, text)| through(end, text));
        return Some((reader.date(Field::SaleStart), end));
    };
    let read = |text| dates::read(text, DateOrder::DayFirst);
    let ends =
        window.split_once('/').and_then(|(start, end)| Some((Some(read(start)?), Some(through(read(end)?, end)))));
    reader.noting(
        Field::SaleWindow,
        ends.ok_or_else(|| format!("`{}` is not two times with `/` between them.", excerpt(window))),
    )
}

fn stock(reader: &mut RowReader) -> Option<Value> {
    // Shopify writes a count for every variant, and it means something only where inventory is tracked.
    let is_untracked = reader.table.header.has(Field::Tracked) && reader.text(Field::Tracked).is_none();
    // WooCommerce writes `parent` where a variation shares its parent's count.
    let counted = reader.text(Field::Quantity).filter(|text| !is_untracked && *text != "parent");
    let said = reader.text(Field::InStock).or(counted.filter(|text| text.contains(char::is_alphabetic)));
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
    let in_stock = said.or(quantity.map(|count| count > 0))?;
    // Where the shop goes on selling past zero, the count is no limit on an order.
    let sells_on = reader
        .text(Field::Backorders)
        .is_some_and(|text| ["continue", "true", "1", "notify"].contains(&text.to_lowercase().as_str()));
    Some(Value::stock(in_stock, quantity.filter(|_| !sells_on).map(|count| count.max(0).unsigned_abs())))
}
