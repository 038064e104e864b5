//! What each column holds, by its header.

use std::collections::BTreeMap;

use super::fields::{Field, is_among, named, squeezed};
use super::price_headers::{PriceHeader, is_another_price};
use super::words::says_price;
use crate::import::Options;
use domain::types::prose::excerpt;

#[derive(Debug)]
pub struct Header {
    /// This counts the grid's rows up to and including the header.
    pub rows_before_data: usize,
    pub number: Option<usize>,
    pub names: BTreeMap<usize, String>,
    fields: BTreeMap<Field, Vec<usize>>,
    /// There is one of these for each price column, in order.
    pub prices: Vec<PriceHeader>,
    pub sale: PriceHeader,
    /// The `columns` option names the `mapped` fields, and the `guessed` fields were told from their cells.
    mapped: Vec<Field>,
    pub guessed: Vec<Field>,
    /// Neither the header nor the cells make it sure that the price column holds what a buyer pays.
    pub is_price_a_guess: bool,
}

fn known(name: &str) -> Option<(Field, usize)> {
    let squeezed = squeezed(name);
    let has = |parts: &str| parts.split(' ').any(|part| squeezed.contains(part));
    // This matches WooCommerce's `Attribute 1 value(s)`, in each of its languages.
    let is_an_attribute = || has("attribut atribut attribuut atrybut") && has("value wert valeur valor waarde wartosc");
    // A till's export has an `Available for sale` column for each of its shops.
    named(if squeezed.starts_with("availableforsale") { "forsale" } else { &squeezed })
        .or_else(|| PriceHeader::of(name).field())
        .or_else(|| is_an_attribute().then_some((Field::Attribute, 0)))
}

pub fn is_a_price_header(name: &str) -> bool {
    let is_a_fee = || says_price(name) && PriceHeader::of(name).may_be_a_price();
    known(name).map_or_else(|| is_another_price(name) || is_a_fee(), |(field, _)| field == Field::Value)
}

impl Header {
    pub fn new(
        names: BTreeMap<usize, String>,
        rows_before_data: usize,
        number: Option<usize>,
        options: &Options,
    ) -> Self {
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
        // A name column that the `columns` option makes the SKU is still the name too.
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
        // In a shop's catalogue these headers mean other things: `Use` says what a product is good for.
        let ours = [
            Field::Use,
            Field::Tax,
            Field::AtLeast,
            Field::MinQuantity,
            Field::AppliesTo,
            Field::MinOrder,
            Field::Version,
        ];
        if !fields.contains_key(&Field::Key) {
            let breaks = fields.get(&Field::MinQuantity).filter(|_| !mapped.contains_key(&Field::MinQuantity)).cloned();
            fields.extend(breaks.map(|columns| (Field::FromQuantity, columns)));
            fields.retain(|field, _| !ours.contains(field) || mapped.contains_key(field));
        }
        let mut header = Self {
            rows_before_data,
            number,
            names,
            fields,
            prices: Vec::new(),
            sale: PriceHeader::default(),
            mapped: mapped.keys().copied().collect(),
            guessed: Vec::new(),
            is_price_a_guess: false,
        };
        // In a shop's own export the other price columns are known not to be the price.
        let is_export = header.has(Field::Handle)
            || header.has(Field::SaleEnd)
            || (header.has(Field::Id) && header.has(Field::InStock))
            || (header.has(Field::Value) && header.column_named("token").is_some());
        let has_its_price = mapped.contains_key(&Field::Value) || (is_export && header.has(Field::Value));
        if !has_its_price {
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
        header.read_price_headers();
        header
    }

    fn read_price_headers(&mut self) {
        self.prices = self.columns(Field::Value).iter().map(|column| PriceHeader::of(&self.names[column])).collect();
        self.sale = PriceHeader::of(self.name(Field::SalePrice));
    }

    /// Keeps only the price columns that may be meant. An export may have others that are empty or are for buying.
    pub fn narrow_prices(&mut self, may_be_meant: impl Fn(usize, &str) -> bool) {
        if self.prices.len() > 1 && !self.are_prices_apart() && !self.is_mapped(Field::Value) {
            let mut meant = self.columns(Field::Value).to_vec();
            meant.retain(|column| may_be_meant(*column, &self.names[column]));
            self.fields.extend((!meant.is_empty()).then_some((Field::Value, meant)));
            self.read_price_headers();
        }
    }

    pub fn guess(&mut self, field: Field, columns: Vec<usize>) {
        self.fields.insert(field, columns);
        self.guessed.push(field);
        self.read_price_headers();
    }

    pub fn add(&mut self, field: Field, column: usize) {
        self.fields.entry(field).or_default().push(column);
    }

    /// Makes the row that was taken for the header the first row of data, for a table that has no header.
    pub fn take_for_data(&mut self) {
        self.rows_before_data -= 1;
        self.fields.clear();
        self.names.iter_mut().for_each(|(column, name)| *name = format!("Column {}", column + 1));
    }

    pub fn is_mapped(&self, field: Field) -> bool {
        self.mapped.contains(&field)
    }

    /// Returns the first unused column that has one of these squeezed names.
    pub fn column_named(&self, names: &str) -> Option<usize> {
        self.unused().find(|(_, name)| is_among(names, name)).map(|(column, _)| column)
    }

    pub fn reassign_if_free(&mut self, from: Field, to: Field) {
        if !self.has(to) && self.has(from) {
            self.reassign(from, to);
        }
    }

    pub fn columns(&self, field: Field) -> &[usize] {
        self.fields.get(&field).map_or(&[], Vec::as_slice)
    }

    pub fn has(&self, field: Field) -> bool {
        !self.columns(field).is_empty()
    }

    /// Returns the header of the field's column as the file spells it, or the field's own name if it has no column.
    pub fn name(&self, field: Field) -> &str {
        self.columns(field).first().and_then(|column| self.names.get(column)).map_or(field.as_str(), String::as_str)
    }

    /// Moves the columns of one field to another, unless the other already has its own.
    pub fn reassign(&mut self, from: Field, to: Field) {
        let columns = self.fields.remove(&from).unwrap_or_default();
        self.fields.entry(to).or_insert(columns);
    }

    /// Returns whether several price columns are one thing's prices, for other periods or in other currencies.
    fn are_prices_apart(&self) -> bool {
        let key = |price: &'_ PriceHeader| (price.currency, price.per.clone(), price.billed);
        let is_plain = |price: &PriceHeader| price.field().is_some() || price.may_be_a_price();
        // Medusa has a column for each region, such as `Variant Price Europe [EUR]`.
        let is_a_region = |index: usize| self.names[&self.columns(Field::Value)[index]].ends_with(']');
        self.prices.iter().enumerate().all(|(index, price)| {
            (price.currency.is_some() && is_a_region(index))
                || (is_plain(price) && self.prices[..index].iter().all(|earlier| key(earlier) != key(price)))
        })
    }

    pub fn unused(&self) -> impl Iterator<Item = (usize, &str)> {
        let unused = self.names.iter().filter(|(column, _)| self.fields.values().flatten().all(|used| used != *column));
        unused.map(|(column, name)| (*column, name.as_str()))
    }

    /// Scores how much the row is like a header: by the fields that it names, and then by its cells that have letters.
    pub fn sense(&self) -> (usize, usize) {
        let fields = self.fields.values().filter(|columns| !columns.is_empty()).count();
        (
            if self.names.len() > 1 { fields } else { 0 },
            self.names.values().filter(|name| name.contains(char::is_alphabetic)).count(),
        )
    }

    pub fn identifies_rows(&self) -> bool {
        [Field::Key, Field::Sku, Field::Id, Field::Handle, Field::Statement].into_iter().any(|field| self.has(field))
    }

    pub fn listed(&self, columns: impl Iterator<Item = usize>) -> String {
        const SHOWN: usize = 40;
        columns
            .filter_map(|column| self.names.get(&column))
            .take(SHOWN)
            .map(|name| format!("\"{}\"", excerpt(name)))
            .collect::<Vec<_>>()
            .join(", ")
    }

    /// Returns why the header cannot be used, if it cannot, and the `columns` option that would mend that.
    pub fn objection(&self, options: &Options) -> Option<String> {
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
        let are_all_meant =
            (self.is_mapped(Field::Value) || self.guessed.contains(&Field::Value) || self.are_prices_apart())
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
