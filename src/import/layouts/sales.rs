//! The price that a buyer pays today, where a row has a sale price too.

use super::columns::Table;
use super::fields::{Field, squeezed};
use super::rows::RowReader;
use crate::import::DateOrder;
use crate::import::cells::{self, dates};
use crate::import::formats::grid::GridRow;
use domain::claim::value::{Money, Value};
use domain::types::amount::Amount;
use domain::types::prose::excerpt;
use domain::types::time::Time;

/// Returns the price that is paid today, and when that will change.
/// A sale price of 0, or one that is not below the regular price, is no sale.
pub fn price_paid(reader: &mut RowReader) -> Option<(Value, Option<Time>)> {
    let (now, regular) = (reader.table.now, reader.text(Field::Value).map(|_| reader.money(Field::Value)));
    let sale = reader
        .text(Field::SalePrice)
        .filter(|text| !cells::is_not_offered(text))
        .map(|_| reader.money(Field::SalePrice));
    let (regular, sale) =
        (regular.map_or(Some(None), |read| read.map(Some))?, sale.map_or(Some(None), |read| read.map(Some))?);
    // Magento gives a bundle's special price as the percentage of its price that is paid.
    let sale = match (sale, &regular) {
        (Some(percent), Some(Value::Money(whole))) if is_a_bundle(reader.table, reader.row) => {
            let amount = whole.amount.times(percent.magnitude()?.hundredth())?.rounded(whole.currency.decimals());
            Some(Value::Money(Money { amount, ..whole.clone() }))
        }
        (sale, _) => sale,
    };
    let is_lower = |sale: &Value| {
        sale.magnitude() > Some(Amount::ZERO)
            && regular.as_ref().is_none_or(|regular| sale.magnitude() < regular.magnitude())
    };
    let mut begins = None;
    if let Some(sale) = sale.filter(is_lower) {
        let (start, end) = sale_window(reader)?;
        if start.is_none_or(|start| start <= now) && end.is_none_or(|end| now < end) {
            return Some((sale, end));
        }
        begins = start.filter(|start| *start > now);
    }
    let regular = regular.ok_or_else(|| "The sale is not on, and there is no regular price. Fill it in.".to_owned());
    Some((reader.noting(Field::Value, regular)?, begins))
}

pub fn is_a_bundle<'a>(table: &Table<'a>, row: GridRow<'a>) -> bool {
    let is_magentos = squeezed(table.header.name(Field::SalePrice)) == "specialprice";
    let kind = || row.cell(table.header.column_named("producttype typeid")?).or(table.cell(row, Field::Type));
    is_magentos && kind().is_some_and(|kind| kind.text.eq_ignore_ascii_case("bundle"))
}

fn sale_window(reader: &mut RowReader) -> Option<(Option<Time>, Option<Time>)> {
    let zone = reader.table.options.zone();
    // A sale that ends on a date runs through that day.
    let through = |end: Time, text: &str| if dates::has_time(text) { end } else { dates::end_of_day(end, zone) };
    let Some(window) = reader.text(Field::SaleWindow) else {
        let end = reader.date(Field::SaleEnd).zip(reader.text(Field::SaleEnd)).map(|(end, text)| through(end, text));
        return Some((reader.date(Field::SaleStart), end));
    };
    let read = |text| dates::read(text, DateOrder::DayFirst, zone);
    let ends =
        window.split_once('/').and_then(|(start, end)| Some((Some(read(start)?), Some(through(read(end)?, end)))));
    reader.noting(
        Field::SaleWindow,
        ends.ok_or_else(|| format!("`{}` is not two times with `/` between them.", excerpt(window))),
    )
}
