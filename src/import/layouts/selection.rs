//! Picks the rows that are today's prices, where one thing has several: for buying and selling, by date or by quantity.

use std::collections::{HashMap, HashSet};

use super::columns::Table;
use super::fields::{Field, squeezed};
use super::price_headers::PRICE_LISTS;
use super::rows::RowReader;
use super::subjects::title;
use super::words::{heads_what_is_not_for_buyers, is_private, is_words, may_be_a_name};
use crate::import::Parsed;
use crate::import::cells::{self, dates};
use crate::import::formats::grid::GridRow;
use domain::types::prose::excerpt;
use domain::types::time::Time;

/// Columns with these headers may tell things of one name apart, even where each thing has a SKU.
const KINDS: &str = "flavour flavor scent style finish length duration volume capacity weight model grade edition \
    option tier level category section pack packsize portion";

/// Returns the cells that decide who pays a row's price and for what, apart from the thing itself.
fn terms<'a>(table: &Table<'a>, row: GridRow<'a>) -> String {
    [Field::Customer, Field::Per, Field::Unit, Field::Currency, Field::StoreView]
        .map(|field| table.text(row, field).unwrap_or(""))
        .join("\n")
}

/// Groups the rows that are for one thing on the same terms. A group's rows also agree in the field `also`.
fn alike<'a>(table: &Table<'a>, also: Option<Field>) -> Vec<Vec<GridRow<'a>>> {
    let (list, mut groups) = (table.header.column_named(PRICE_LISTS), HashMap::<_, Vec<_>>::new());
    for row in table.rows.iter().copied().filter(|row| !table.selection.over.contains(&row.number)) {
        let codes = [Field::Key, Field::Sku].map(|field| table.parts(row, field).join(" ")).concat();
        let name = Some(title(table, row, row))
            .filter(|name| !name.is_empty())
            .or(table.text(row, Field::Id).map(str::to_owned));
        let thing = if codes.is_empty() {
            name.unwrap_or_default()
        } else {
            codes + &table.parts(row, Field::Variant).concat()
        };
        let others = (list.and_then(|list| Some(row.cell(list)?.text)), also.and_then(|field| table.text(row, field)));
        groups.entry((thing, terms(table, row), others)).or_default().push(row);
    }
    groups.into_values().collect()
}

pub fn settle(table: &mut Table, parsed: &mut Parsed) {
    drop_buying_rows(table, parsed);
    drop_private_sections(table, parsed);
    if table.header.has(Field::ValidFrom) || table.header.has(Field::ValidTo) {
        keep_todays_rows(table, parsed);
    }
    if table.header.has(Field::Key) {
        return;
    }
    if table.header.has(Field::FromQuantity) {
        gather_breaks(table, parsed);
    }
    if !table.header.has(Field::Handle) && !table.header.has(Field::Parent) {
        tell_apart(table);
    }
    table.selection.shared_ids = shared_ids(table);
}

fn shared_ids<'a>(table: &Table<'a>) -> HashSet<&'a str> {
    let mut names = HashMap::new();
    let is_shared = |row: &GridRow<'a>| {
        let (id, name) = (table.text(*row, Field::Id)?, title(table, *row, *row));
        (*names.entry(id).or_insert_with(|| name.clone()) != name).then_some(id)
    };
    table.rows.iter().filter(|row| table.text(**row, Field::Sku).is_none()).filter_map(is_shared).collect()
}

/// Drops the rows of prices that the seller pays. They say nothing of what a buyer pays, so they withdraw no claim.
fn drop_buying_rows(table: &mut Table, parsed: &mut Parsed) {
    let [selling, buying, list] = ["selling", "buying", PRICE_LISTS].map(|names| table.header.column_named(names));
    table.rows.retain(|row| {
        let text = |column: Option<usize>| Some(row.cell(column?)?.text);
        let flag = |column| text(column).and_then(cells::availability);
        let is_called_so = |name: &str| {
            ["buying", "purchas", "supplier", "vendor", "cost"].iter().any(|word| squeezed(name).contains(word))
        };
        let is_for_sale = flag(selling).unwrap_or(flag(buying) != Some(true) && !text(list).is_some_and(is_called_so));
        if !is_for_sale {
            parsed.warnings.add(row.number, "", "Skipped: it is a price for buying, not for selling.");
        }
        is_for_sale
    });
}

/// Drops the rows under a heading such as `Wholesale` or `Old prices`, which says that they are not for buyers today.
fn drop_private_sections(table: &mut Table, parsed: &mut Parsed) {
    let (grid, header) = (table.grid, &table.header);
    // In a map from names to prices, a name such as `cost` counts as such a heading too.
    let named =
        header.columns(Field::Statement).first().filter(|_| header.number.is_none() && !grid.headings.is_empty());
    table.rows.retain(|row| {
        let own = named.and_then(|column| Some(row.cell(*column)?.text)).filter(|name| !name.contains(' '));
        let mut headings = grid.headings.get(&row.number).into_iter().flat_map(|all| all.split(", ")).chain(own);
        let private = headings.find(|heading| heads_what_is_not_for_buyers(heading));
        private.iter().for_each(|heading| {
            parsed.warnings.add(row.number, "", format!("Skipped: `{}` may not be for buyers today.", excerpt(heading)))
        });
        private.is_none()
    });
}

/// Keeps the latest of a thing's rows that are in force. Its price ends when its dates say, or when the next begins.
fn keep_todays_rows(table: &mut Table, parsed: &mut Parsed) {
    let (mut over, mut ends, mut set_aside) = (HashSet::new(), HashMap::new(), HashSet::new());
    let until = if table.header.has(Field::ValidTo) { Field::ValidTo } else { Field::ExpiresAt };
    for rows in alike(table, Some(Field::FromQuantity)) {
        let span = |row: GridRow| {
            let mut reader = RowReader { table, row, errors: &mut parsed.errors, price: 0 };
            let through =
                |(end, text)| if dates::has_time(text) { end } else { dates::end_of_day(end, table.options.zone()) };
            (row.number, reader.date(Field::ValidFrom), reader.date(until).zip(reader.text(until)).map(through))
        };
        let spans: Vec<(usize, Option<Time>, Option<Time>)> = rows.into_iter().map(span).collect();
        let is_on =
            |from: &Option<Time>, end: &Option<Time>| *from <= Some(table.now) && end.is_none_or(|end| table.now < end);
        let latest = spans.iter().filter(|(_, from, end)| is_on(from, end)).map(|(_, from, _)| *from).max();
        let next = spans.iter().filter_map(|(_, from, _)| from.filter(|from| *from > table.now)).min();
        for (row, from, end) in spans {
            if is_on(&from, &end) && Some(from) == latest {
                ends.extend(end.into_iter().chain(next).min().map(|end| (row, end)));
            } else if from > Some(table.now) || latest.is_some() {
                let why =
                    if from > Some(table.now) { "its price has not begun" } else { "a later row has taken its place" };
                parsed.warnings.add(row, "", format!("Skipped: {why}."));
                set_aside.insert(row);
            } else {
                over.insert(row);
            }
        }
    }
    table.rows.retain(|row| !set_aside.contains(&row.number));
    (table.selection.over, table.selection.ends) = (over, ends);
}

/// A price from a larger quantity is a tier of the price for the smallest.
fn gather_breaks<'a>(table: &mut Table<'a>, parsed: &mut Parsed) {
    let mut tiers = HashSet::new();
    for rows in alike(table, None) {
        let from = |row: GridRow<'a>| {
            let count = RowReader { table, row, errors: &mut parsed.errors, price: 0 }.count(Field::FromQuantity);
            (count.unwrap_or(1).max(1).unsigned_abs(), row)
        };
        let mut steps: Vec<(u64, GridRow)> = rows.into_iter().map(from).collect();
        steps.sort_by_key(|(from, _)| *from);
        let (least, first) = steps.remove(0);
        if steps.first().is_none_or(|(second, _)| *second > least) {
            tiers.extend(steps.iter().map(|(_, row)| row.number));
            let ends = steps
                .iter()
                .map(|(_, row)| row)
                .chain([&first])
                .filter_map(|row| table.selection.ends.get(&row.number));
            let end = ends.min().map(|end| (first.number, *end));
            table.selection.ends.extend(end);
            table.selection.breaks.insert(first.number, (least, steps));
        }
    }
    table.rows.retain(|row| !tiers.contains(&row.number));
}

/// Where rows share a name, the first column that tells them all apart becomes part of the names.
fn tell_apart(table: &mut Table) {
    let header = &table.header;
    let has_codes = header.has(Field::Sku) || header.has(Field::Id);
    let may_tell = |name: &str| {
        let is_a_kind = KINDS.split(' ').chain(PRICE_LISTS.split(' ')).any(|kind| squeezed(name) == kind);
        is_a_kind || (!has_codes && !is_private(name) && (may_be_a_name(name) || squeezed(name) == "type"))
    };
    let typed = header.columns(Field::Type).iter().map(|column| (*column, header.name(Field::Type)));
    let candidates: Vec<(usize, &str)> = header.unused().chain(typed).filter(|(_, name)| may_tell(name)).collect();
    let mut groups = HashMap::<_, Vec<GridRow>>::new();
    for row in table.rows.iter().copied().filter(|_| !candidates.is_empty()) {
        let name = Some(title(table, row, row)).filter(|name| !name.is_empty());
        groups
            .entry((name.unwrap_or_else(|| table.parts(row, Field::Sku).concat()), terms(table, row)))
            .or_default()
            .push(row);
    }
    groups.retain(|(name, _), rows| rows.len() > 1 && !name.is_empty());
    let tells = |(column, name): &(usize, &str)| {
        const LONGEST: usize = 40;
        let fits = |text: &&str| {
            text.len() <= LONGEST && (is_words(text) || KINDS.split(' ').any(|kind| squeezed(name).starts_with(kind)))
        };
        let texts = |rows: &[GridRow]| {
            rows.iter().filter_map(|row| Some(row.cell(*column)?.text)).filter(fits).collect::<HashSet<_>>().len()
        };
        groups.values().all(|rows| texts(rows) == rows.len())
    };
    if let Some((column, _)) = candidates.into_iter().find(tells).filter(|_| !groups.is_empty()) {
        table.header.add(Field::Variant, column);
        table.selection.is_told_apart = true;
    }
}
