//! Finds the header, and what each column holds.

use std::collections::BTreeMap;

use super::fields::{Field, named, squeezed};
use super::price_headers::{PriceHeader, is_another_price};
use crate::import::formats::grid::Grid;
use crate::import::{Notice, Notices, Options, Unreadable};
use domain::limits;
use domain::types::denomination::Denomination;
use domain::types::prose::excerpt;

#[derive(Debug)]
pub struct Header {
    /// Rows of the grid up to and including it.
    pub rows_before_data: usize,
    pub number: Option<usize>,
    pub names: BTreeMap<usize, String>,
    fields: BTreeMap<Field, Vec<usize>>,
    /// One for each column of `Field::Value`.
    pub prices: Vec<PriceHeader>,
    pub sale: PriceHeader,
}

fn known(name: &str) -> Option<(Field, usize)> {
    named(&squeezed(name)).or_else(|| PriceHeader::of(name).field())
}

impl Header {
    fn new(names: BTreeMap<usize, String>, rows_before_data: usize, number: Option<usize>, options: &Options) -> Self {
        let mapping = options.columns.as_ref().map_or(&[][..], |mapping| &mapping.0);
        let mut fields: BTreeMap<Field, Vec<usize>> = BTreeMap::new();
        for (field, wanted) in mapping {
            let exact = names.iter().find(|(_, name)| name.to_lowercase() == wanted.to_lowercase());
            if let Some((column, _)) =
                exact.or_else(|| names.iter().find(|(_, name)| squeezed(name) == squeezed(wanted)))
            {
                fields.entry(*field).or_default().push(*column);
            }
        }
        let mapped = fields.clone();
        // A name that is made the SKU is still the name.
        let is_free = |column: &usize, field| {
            mapped
                .iter()
                .all(|(given, taken)| !taken.contains(column) || (*given, field) == (Field::Sku, Field::Statement))
        };
        let mut recognised: Vec<(Field, usize, usize)> = names
            .iter()
            .filter_map(|(column, name)| known(name).map(|(field, rank)| (field, rank, *column)))
            .filter(|(field, _, column)| is_free(column, *field))
            .collect();
        recognised.sort_unstable();
        for (field, rank, column) in
            recognised.iter().copied().filter(|(field, ..)| !mapped.contains_key(field) || *field == Field::Ignored)
        {
            let outranked = recognised.iter().any(|(other, better, _)| *other == field && *better < rank);
            if !outranked || field.takes_all() {
                fields.entry(field).or_default().push(column);
            }
        }
        // In a shop's catalogue, these mean other things: `Use` says what a product is good for.
        let ours = [Field::Use, Field::Tax, Field::AtLeast, Field::MinQuantity, Field::AppliesTo, Field::MinOrder];
        if !fields.contains_key(&Field::Key) {
            fields.retain(|field, _| !ours.contains(field) || mapped.contains_key(field));
        }
        let mut header =
            Self { rows_before_data, number, names, fields, prices: Vec::new(), sale: PriceHeader::default() };
        // In a shop's own export the other price columns are known not to be the price.
        let is_export = header.has(Field::Handle)
            || header.has(Field::SaleEnd)
            || (header.has(Field::Id) && header.has(Field::InStock));
        if !mapped.contains_key(&Field::Value) && !is_export {
            let others: Vec<usize> =
                header.unused().filter(|(_, name)| is_another_price(name)).map(|(column, _)| column).collect();
            header.fields.entry(Field::Value).or_default().extend(others);
        }
        if !header.has(Field::Value) {
            let likely: Vec<usize> = header
                .unused()
                .filter(|(_, name)| PriceHeader::of(name).may_be_a_price())
                .map(|(column, _)| column)
                .collect();
            header.fields.insert(Field::Value, likely);
        }
        header.fields.entry(Field::Value).or_default().sort_unstable();
        header.prices =
            header.columns(Field::Value).iter().map(|column| PriceHeader::of(&header.names[column])).collect();
        header.sale = PriceHeader::of(header.name(Field::SalePrice));
        header
    }

    pub fn columns(&self, field: Field) -> &[usize] {
        self.fields.get(&field).map_or(&[], Vec::as_slice)
    }

    pub fn has(&self, field: Field) -> bool {
        !self.columns(field).is_empty()
    }

    /// As the file spells it.
    pub fn name(&self, field: Field) -> &str {
        self.columns(field).first().and_then(|column| self.names.get(column)).map_or(field.as_str(), String::as_str)
    }

    /// Takes the columns of one field for another.
    pub fn reassign(&mut self, from: Field, to: Field) {
        let columns = self.fields.remove(&from).unwrap_or_default();
        self.fields.entry(to).or_insert(columns);
    }

    /// Whether several price columns are one thing's prices, for other periods or in other currencies.
    fn are_prices_apart(&self) -> bool {
        let key = |price: &'_ PriceHeader| (price.currency, price.per.clone(), price.billed);
        let is_plain = |price: &PriceHeader| price.field().is_some() || price.may_be_a_price();
        self.prices.iter().enumerate().all(|(index, price)| {
            is_plain(price) && self.prices[..index].iter().all(|earlier| key(earlier) != key(price))
        })
    }

    pub fn unused(&self) -> impl Iterator<Item = (usize, &str)> {
        let unused = self.names.iter().filter(|(column, _)| self.fields.values().flatten().all(|used| used != *column));
        unused.map(|(column, name)| (*column, name.as_str()))
    }

    /// How much like a header it is: the fields it names, then its width.
    fn sense(&self) -> (usize, usize) {
        let fields = self.fields.values().filter(|columns| !columns.is_empty()).count();
        (
            if self.names.len() > 1 { fields } else { 0 },
            self.names.values().filter(|name| name.contains(char::is_alphabetic)).count(),
        )
    }

    fn identifies_rows(&self) -> bool {
        [Field::Key, Field::Sku, Field::Id, Field::Handle, Field::Statement].into_iter().any(|field| self.has(field))
    }

    fn listed(&self, columns: impl Iterator<Item = usize>) -> String {
        const SHOWN: usize = 40;
        columns
            .filter_map(|column| self.names.get(&column))
            .take(SHOWN)
            .map(|name| format!("\"{}\"", excerpt(name)))
            .collect::<Vec<_>>()
            .join(", ")
    }

    /// Why it cannot be used, and the mapping that would mend that.
    fn objection(&self, options: &Options) -> Option<String> {
        let all = || self.listed(self.names.keys().copied());
        let mapping = options.columns.iter().flat_map(|mapping| &mapping.0);
        if let Some((_, absent)) =
            mapping.clone().find(|(_, wanted)| self.names.values().all(|name| squeezed(name) != squeezed(wanted)))
        {
            return Some(format!(
                "The `columns` option names \"{}\", and there is no such column. There are: {}.",
                excerpt(absent),
                all()
            ));
        }
        let are_all_meant = (mapping.clone().any(|(field, _)| *field == Field::Value) || self.are_prices_apart())
            && !self.has(Field::SalePrice);
        let may_be_several = |field: Field| {
            if field == Field::Value {
                are_all_meant
            } else {
                field.takes_all() || matches!(field, Field::Sku | Field::Statement)
            }
        };
        let is_doubled = |(field, columns): &(&Field, &Vec<usize>)| columns.len() > 1 && !may_be_several(**field);
        let doubled = self.fields.iter().find(is_doubled);
        let wanted = [
            (!self.identifies_rows(), "sku=HEADER"),
            (!self.identifies_rows(), "statement=HEADER"),
            (!self.has(Field::Value) || (self.prices.len() > 1 && !are_all_meant), "value=HEADER"),
        ];
        let mut wanted: Vec<String> =
            wanted.iter().filter(|(lacking, _)| *lacking).map(|(_, pair)| (*pair).to_owned()).collect();
        let cause = match doubled {
            Some((field, columns)) => {
                wanted.extend((*field != Field::Value).then(|| format!("{field}=HEADER")));
                let what = if *field == Field::Value { "the price" } else { field.as_str() };
                format!("Several columns could be {what}: {}.", self.listed(columns.iter().copied()))
            }
            None if !self.has(Field::Value) => "No column is known to hold the price.".into(),
            None if !self.identifies_rows() => "No column is known to hold a key, a SKU or a name.".into(),
            None => return None,
        };
        let hint = match doubled {
            Some((Field::Value, _)) if !self.has(Field::SalePrice) => {
                " Give `value=` more than once for a claim from each."
            }
            _ if !self.identifies_rows() => " Give `sku=` more than once to join columns.",
            _ => "",
        };
        Some(format!(
            "{cause} Say which with the `columns` option: {}.{hint} The columns are: {}.",
            wanted.join(";"),
            all()
        ))
    }
}

fn best(grid: &Grid, options: &Options) -> Option<Header> {
    if let Some(names) = &grid.names {
        return Some(Header::new(names.iter().cloned().enumerate().collect(), 0, None, options));
    }
    let candidates = grid.rows().take(limits::HEADER_SEARCH_ROWS).enumerate().map(|(index, row)| {
        let names = row.cells().map(|(column, cell)| (column, cell.text.chars().take(limits::LABEL_CHARS).collect()));
        Header::new(names.collect(), index + 1, Some(row.number), options)
    });
    // Of equals, the first: a header may be repeated further down.
    candidates.reduce(|best, next| {
        if next.sense().0 > best.sense().0.max(1) || (best.sense().0 <= 1 && next.sense().1 > best.sense().1) {
            next
        } else {
            best
        }
    })
}

pub fn sense(grid: &Grid, options: &Options) -> (usize, usize) {
    best(grid, options).map_or((0, 0), |header| header.sense())
}

/// Picks the sheet too: a cover sheet has no header.
pub fn find<'a>(
    grids: &'a [Grid],
    options: &Options,
    warnings: &mut Notices,
) -> Result<(&'a Grid, Header), Unreadable> {
    let candidates: Vec<(&Grid, Header)> = grids.iter().filter_map(|grid| Some((grid, best(grid, options)?))).collect();
    let usable: Vec<&str> = candidates
        .iter()
        .filter(|(_, header)| header.objection(options).is_none())
        .filter_map(|(grid, _)| grid.sheet.as_deref())
        .collect();
    if usable.len() > 1 {
        return Err(Unreadable::because(format!(
            "Several sheets hold prices: {}. Say which with the `sheet` option.",
            usable.join(", ")
        )));
    }
    let chosen =
        candidates.into_iter().rev().max_by_key(|(_, header)| (header.objection(options).is_none(), header.sense()));
    let (grid, header) = chosen.ok_or_else(|| Unreadable::because("The file has no rows."))?;
    let lists_nothing = grid.names.is_some() && grid.rows().len() == 0;
    if let Some(detail) = header.objection(options).filter(|_| !lists_nothing) {
        return Err(Unreadable::Wrong(Notice { row: header.number, column: None, detail }));
    }
    let mut warn = |detail| warnings.push(Notice { row: None, column: None, detail });
    let other_sheets: Vec<&str> =
        grids.iter().filter(|other| other.sheet != grid.sheet).filter_map(|other| other.sheet.as_deref()).collect();
    if !other_sheets.is_empty() {
        warn(format!("These sheets were not read: {}.", other_sheets.join(", ")));
    }
    let mut titles = grid
        .rows()
        .take(header.rows_before_data.saturating_sub(1))
        .flat_map(|row| row.cells().map(|(_, cell)| cell.text));
    let is_another = |sign: Denomination| sign.currency().is_some_and(|named| Some(named) != options.currency);
    if let Some(title) = titles.find(|title| {
        let said = PriceHeader::of(title);
        said.per.is_some() || said.scale.is_some() || said.currency.is_some_and(is_another)
    }) {
        warn(format!(
            "`{}` stands above the header, and was not applied. If it gives the prices' currency, scale or period, put that in their header.",
            excerpt(title)
        ));
    }
    let is_filled = |column: &usize| grid.rows().skip(header.rows_before_data).any(|row| row.cell(*column).is_some());
    let ignored = header.listed(header.unused().map(|(column, _)| column).filter(is_filled));
    if !ignored.is_empty() {
        warn(format!("These columns were ignored: {ignored}."));
    }
    Ok((grid, header))
}
