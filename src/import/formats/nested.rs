//! Finds the items in JSON or YAML, however deep they lie. The names on the way down become an item's headings.

use std::collections::HashMap;

use serde_json::{Map, Value as Json};

use super::grid::{Grid, Tables};
use crate::import::cells::{self, Written, periods};
use crate::import::layouts::doubts::may_change_the_price;
use crate::import::layouts::fields::{Field, is_among, named, squeezed};
use crate::import::layouts::header::is_a_price_header;
use crate::import::layouts::words::{
    has_money, heads_what_is_not_for_buyers, is_a_size, is_money, is_private, may_be_a_name, says_price,
};
use crate::import::{Options, Unreadable};
use domain::limits;
use domain::types::currency::Currency;

type Object = Map<String, Json>;

/// These keys hold things, and say nothing of what the things are.
const LISTS: &str = "items item products claims rows results objects records list categories sections groups menu menus \
    menuitems catalog catalogue inventory services plans packages children subcategories prices pricing pricelist rates";
/// `FORMS` are the keys for the forms that a thing comes in, and `EXTRAS` are the keys for what can be added to it.
const FORMS: &str = "variants variations sizes options";
const EXTRAS: &str = "addons extras modifiers toppings";
/// Under these keys a number is a sum of money.
const CHARGES: &str = "shipping delivery postage";
/// These keys inside a price name kinds of price and not sizes, as in `{"regular": 10, "sale": 8}`.
const KINDS_OF_PRICE: &str =
    "sale base current original list min max old was retail wholesale cost net gross special discounted";
/// An item takes these fields from the things that it lies in. It takes only the first six from the file as a whole.
const INHERITED: [Field; 12] = [
    Field::Currency,
    Field::Per,
    Field::Unit,
    Field::TaxIncluded,
    Field::ValidFrom,
    Field::ValidTo,
    Field::ExpiresAt,
    Field::Customer,
    Field::Status,
    Field::Published,
    Field::Withdrawn,
    Field::InStock,
];

fn field_of(key: &str) -> Option<Field> {
    named(&squeezed(key)).map(|(field, _)| field)
}

fn is_scalar(value: &Json) -> bool {
    !value.is_array() && !value.is_object()
}

fn is_an_amount(value: &Json) -> bool {
    value.is_number() || value.as_str().is_some_and(|text| is_money(text) || text.parse::<f64>().is_ok())
}

fn is_not_offered(value: &Json) -> bool {
    value.is_null() || value.as_str().is_some_and(crate::import::cells::is_not_offered)
}

/// Returns whether the JSON is one value: a scalar, `{"amount": 5, "currency": "EUR"}`, or a value as our API gives it.
fn is_one_value(value: &Json) -> bool {
    is_scalar(value)
        || ["amount", "value", "text", "in_stock"].iter().any(|part| value.get(part).is_some_and(is_scalar))
}

/// Where an item lies in the file, and what it takes from the things around it.
#[derive(Clone, Default)]
pub struct NestedPlace {
    headings: Vec<String>,
    inherited: Object,
    /// The last heading is a thing, and the items here are its forms.
    holds_forms: bool,
    /// The enclosing thing has a price of its own, and the items here are its options or extras.
    adds_to_a_price: bool,
    /// The notes are the sentences about prices that stand at the top of the file.
    notes: Vec<String>,
}

impl NestedPlace {
    pub fn under(&self, key: &str) -> Self {
        let holds_forms = [FORMS, EXTRAS, CHARGES].iter().any(|keys| is_among(keys, key)) || says_price(key);
        let says_nothing = is_among(LISTS, key)
            || is_among(FORMS, key)
            || (is_a_price_header(key) && !heads_what_is_not_for_buyers(key))
            || squeezed(key).ends_with("data");
        Self { holds_forms, ..if says_nothing { self.clone() } else { self.within(&key.replace('_', " ")) } }
    }

    fn within(&self, name: &str) -> Self {
        Self { headings: [&self.headings[..], &[name.to_owned()]].concat(), ..self.clone() }
    }

    pub fn inheriting(&self, object: &Object, is_the_file: bool) -> Self {
        let fields = &INHERITED[..if is_the_file { 6 } else { INHERITED.len() }];
        let is_passed_on = |key: &str| {
            field_of(key).map_or(may_change_the_price(key) && !says_price(key), |field| fields.contains(&field))
        };
        // A file's settings may name its currency.
        let settings = object
            .iter()
            .filter(|(key, _)| is_among("meta metadata settings config store shop restaurant business", key));
        let currencies = settings
            .filter_map(|(_, value)| value.as_object())
            .flatten()
            .filter(|(key, _)| field_of(key) == Some(Field::Currency));
        let own = currencies.chain(object).filter(|(key, value)| is_scalar(value) && is_passed_on(key));
        let mut place = self.clone();
        let sentences = object.values().filter_map(Json::as_str).filter(|text| is_the_file && says_price(text));
        place.notes.extend(sentences.filter(|text| text.split_whitespace().count() > 2).map(str::to_owned));
        place.inherited.extend(own.map(|(key, value)| (key.clone(), value.clone())));
        place
    }
}

pub struct Nested<'a> {
    options: &'a Options,
    /// Items that name their prices alike share a grid.
    by_shape: HashMap<String, usize>,
    tables: Tables,
    pub row: usize,
    /// No key of the file says "price", so any of its numbers may be taken for a price.
    is_guessing: bool,
}

impl<'a> Nested<'a> {
    pub fn new(options: &'a Options) -> Self {
        Self { options, by_shape: HashMap::new(), tables: Tables::default(), row: 0, is_guessing: false }
    }

    pub fn into_tables(mut self) -> Tables {
        self.tables.grids.extend(self.tables.grids.is_empty().then(Grid::with_named_columns));
        self.tables
    }

    fn is_a_price(&self, key: &str) -> bool {
        let mut mapping = self.options.columns.iter().flat_map(|mapping| &mapping.0);
        is_a_price_header(key)
            || key == "price_money"
            || is_among("prices pricing", key)
            || mapping.any(|(field, name)| *field == Field::Value && squeezed(name) == squeezed(key))
    }

    fn has_prices(&self, value: &Json) -> bool {
        let is_priced = |(key, value): (&String, &Json)| {
            let is_named = (self.is_a_price(key) || says_price(key)) && !value.is_null();
            is_named || value.as_str().is_some_and(is_money) || self.has_prices(value)
        };
        value.as_object().is_some_and(|object| object.iter().any(is_priced))
            || value.as_array().is_some_and(|list| list.iter().any(|item| self.has_prices(item)))
    }

    /// Finds the items of a file that has been parsed whole.
    pub fn whole(&mut self, data: &Json) -> Result<(), Unreadable> {
        self.is_guessing = !self.has_prices(data);
        let Some(object) = data.as_object() else { return self.node(data, &NestedPlace::default(), None) };
        let mut lists =
            object.values().filter(|value| self.has_prices(value) || (self.is_guessing && value[0].is_object()));
        match (lists.next(), lists.next()) {
            // A file's only list needs no heading.
            (Some(only), None)
                if only.is_array() && !object.keys().any(|key| is_among(FORMS, key) || self.is_a_price(key)) =>
            {
                let beside = object.values().filter_map(Json::as_object).flatten().filter(|(_, value)| value.is_f64());
                self.tables.unread.extend(beside.map(|(key, value)| format!("{key}: {value}")));
                self.node(only, &NestedPlace::default().inheriting(object, true), None)
            }
            _ => self.object(object, &NestedPlace::default(), None, true),
        }
    }

    /// An item of the file's main list is a row, even if no key is known to hold its price.
    pub fn listed(&mut self, object: &Object, place: &NestedPlace) -> Result<(), Unreadable> {
        let before = self.row;
        self.object(object, place, None, false)?;
        if self.row == before && !object.values().any(|value| value[0].is_object() && !place.headings.is_empty()) {
            self.item(object, place, None)?;
        }
        Ok(())
    }

    /// Finds the items in a value. `key` is the key that the value stands under, if that may be its name.
    fn node(&mut self, value: &Json, place: &NestedPlace, key: Option<&str>) -> Result<(), Unreadable> {
        match value {
            Json::Object(object) => self.object(object, place, key, false),
            Json::Array(list) => {
                let is_of_items = self.is_guessing || self.has_prices(value);
                list.iter().try_for_each(|item| match item.as_object() {
                    Some(object) if is_of_items => self.listed(object, place),
                    _ => self.node(item, place, None),
                })
            }
            other => {
                self.tables.unread.extend(other.as_str().filter(|text| has_money(text)).map(str::to_owned));
                Ok(())
            }
        }
    }

    fn object(
        &mut self,
        object: &Object,
        place: &NestedPlace,
        key: Option<&str>,
        is_the_file: bool,
    ) -> Result<(), Unreadable> {
        let own_name = name_of(object, place, key);
        let holds_things = |key: &str, value: &Json| !is_one_value(value) && !is_private(key) && self.has_prices(value);
        let is_a_container =
            object.iter().any(|(key, value)| is_among(LISTS, key) && !self.is_a_price(key) && holds_things(key, value));
        let names_its_price = object
            .iter()
            .any(|(key, value)| self.is_a_price(key) && (is_one_value(value) || in_columns(value).is_some()));
        let is_flat = object
            .iter()
            .all(|(key, value)| !holds_things(key, value) && (!self.is_a_price(key) || is_one_value(value)));
        let has_words =
            object.values().any(|value| value.is_string() && !is_an_amount(value) && !is_not_offered(value));
        let has_an_unnamed_price = object.iter().any(|(key, value)| {
            is_an_amount(value)
                && (is_among("cost fee charge fare", key)
                    || (has_words && own_name.is_some() && (self.is_guessing || value.is_string())))
        });
        let is_named = own_name.is_some() || key.is_some() || !place.headings.is_empty() || !is_the_file || is_flat;
        let is_an_item = !is_a_container && is_named && (names_its_price || (is_flat && has_an_unnamed_price));
        if is_an_item {
            self.item(object, place, key)?;
        }
        let has_forms = object.keys().any(|key| is_among(FORMS, key) || self.is_a_price(key));
        let mut inner = place.inheriting(object, is_the_file);
        if let Some((_, name)) = own_name.filter(|_| !is_the_file || is_an_item || (has_forms && !is_a_container)) {
            // The name that the object gives itself takes the place of its key.
            inner.headings.truncate(place.headings.len() - usize::from(key.is_some()));
            inner = inner.within(name);
        }
        let is_all_amounts = !has_words
            && object
                .keys()
                .all(|key| field_of(key).is_none_or(|field| matches!(field, Field::Currency | Field::Variant)));
        for (key, value) in object {
            if !is_scalar(value) {
                let is_a_part = is_among(FORMS, key) || is_among(EXTRAS, key);
                let is_a_list_of_prices =
                    self.is_a_price(key) && !is_one_value(value) && !(is_an_item && in_columns(value).is_some());
                if is_a_list_of_prices || !is_an_item || (is_a_part && self.has_prices(value)) {
                    let adds_to_a_price = is_an_item && (is_among(EXTRAS, key) || is_among("options", key));
                    let under = NestedPlace { adds_to_a_price, ..inner.under(key) };
                    let is_a_name = under.headings.len() > inner.headings.len() && value.is_object();
                    self.node(value, &under, is_a_name.then_some(key))?;
                }
            } else if !is_an_item
                && inner.holds_forms
                && is_all_amounts
                && field_of(key).is_none()
                && is_not_offered(value)
            {
                self.named_amount(key, &Json::from("n/a"), &inner, true)?;
            } else if !is_an_item && is_an_amount(value) && field_of(key).is_none_or(|field| field == Field::Value) {
                let is_a_named_size = is_a_size(key) && !key.contains(|c: char| c.is_ascii_digit());
                let is_sure = value.as_str().is_some_and(is_money) || says_price(key) || is_a_named_size;
                if is_sure || (is_all_amounts && (inner.holds_forms || self.is_guessing)) {
                    self.named_amount(
                        key,
                        value,
                        &inner,
                        is_sure || (inner.holds_forms && key.contains(char::is_alphabetic)),
                    )?;
                } else if is_all_amounts && object.len() > 1 {
                    self.tables.unread.push(format!("{key}: {value}"));
                }
            } else if !is_an_item {
                self.node(value, &inner, None)?;
            }
        }
        Ok(())
    }

    /// Adds a row for one entry of a map from names to prices.
    fn named_amount(&mut self, key: &str, value: &Json, place: &NestedPlace, is_sure: bool) -> Result<(), Unreadable> {
        let name = key.replace('_', " ");
        let grid = self.next_row("names", place, place.headings.len())?;
        let (grid, row) = (&mut self.tables.grids[grid], self.row);
        push(grid, row, "name", &Json::from(name), false)?;
        place.inherited.iter().try_for_each(|(key, value)| push(grid, row, key, value, false))?;
        push(grid, row, "price", value, false)?;
        if !is_sure {
            grid.doubt_last_cell("Nothing in the file says that this number is a price.".into());
        }
        Ok(())
    }

    /// Starts a row under the first `headings` of the place's headings, and returns the index of the row's grid.
    fn next_row(&mut self, shape: &str, place: &NestedPlace, headings: usize) -> Result<usize, Unreadable> {
        let (grids, count) = (&mut self.tables.grids, self.by_shape.len());
        let index = *self.by_shape.entry(shape.to_owned()).or_insert(count);
        grids.extend((index == count).then(Grid::with_named_columns));
        self.row += 1;
        if grids.len() > limits::IMPORT_TABLES || self.row > limits::IMPORT_ROWS {
            return Err(if self.row > limits::IMPORT_ROWS {
                Unreadable::too_many_rows()
            } else {
                Unreadable::too_many_tables()
            });
        }
        if index == count {
            grids[index].notes.clone_from(&place.notes);
        }
        if place.adds_to_a_price {
            grids[index]
                .doubts
                .insert((self.row, None), "It is an option, so it may be what is added to a price.".into());
        }
        grids[index].headings.extend((headings > 0).then(|| (self.row, place.headings[..headings].join(", "))));
        Ok(index)
    }

    fn item(&mut self, object: &Object, place: &NestedPlace, key: Option<&str>) -> Result<(), Unreadable> {
        let (own_name, depth) =
            (name_of(object, place, key).filter(|_| !place.headings.is_empty()), place.headings.len());
        let prices: Vec<&str> = object
            .keys()
            .map(|key| &**key)
            .filter(|key| depth > 0 && (self.is_a_price(key) || says_price(key)))
            .collect();
        // An item with no name of its own is the thing that it lies in.
        let name = own_name.map(|(_, name)| name).or(place.headings.last().map(|last| &**last));
        let headings = if own_name.is_some() && key.is_none() { depth } else { depth.saturating_sub(1) };
        let index = self.next_row(&prices.join(" "), place, headings)?;
        let row = self.row;
        let mut cells: Vec<(String, &Json, bool)> = Vec::new();
        for (key, value) in object.iter().filter(|(key, _)| own_name.is_none_or(|(own, _)| own != *key)) {
            let parts = || value.as_object().into_iter().flatten();
            if self.is_a_price(key) && value.is_object() && is_one_value(value) {
                let column = if key == "price_money" { "price (minor units)" } else { key };
                let is_the_value = |part: &str| matches!(part, "amount" | "value" | "text" | "in_stock");
                cells.extend(parts().map(|(part, value)| {
                    (if is_the_value(part) { column } else { part }.to_owned(), value, part == "amount")
                }));
            } else if let Some(columns) = in_columns(value).filter(|_| self.is_a_price(key)) {
                cells.extend(columns.map(|(name, value)| (name, value, false)));
            } else if key == "next" && object.contains_key("key") {
                cells.extend(
                    parts()
                        .filter(|(part, _)| *part != "display")
                        .map(|(part, value)| (format!("next_{part}"), value, false)),
                );
                cells.extend(value.is_null().then(|| (key.clone(), value, false)));
            } else if key == "recurring" {
                cells.extend(parts().map(|(part, value)| (part.clone(), value, false)));
            } else if is_scalar(value) || !(self.is_a_price(key) || is_among(FORMS, key) || is_among(EXTRAS, key)) {
                cells.push((key.clone(), value, false));
            }
        }
        let is_its_own = |key: &str| {
            cells.iter().any(|(own, ..)| own == key || (field_of(own).is_some() && field_of(own) == field_of(key)))
        };
        let inherited: Vec<_> = place.inherited.iter().filter(|(key, _)| !is_its_own(key)).collect();
        let grid = &mut self.tables.grids[index];
        grid.has_bare_amounts |= cells.iter().any(|(_, value, is_the_amount)| *is_the_amount && value.is_number());
        name.into_iter().try_for_each(|name| push(grid, row, "statement", &name.into(), false))?;
        cells.iter().try_for_each(|(name, value, has_point)| push(grid, row, name, value, *has_point))?;
        inherited.into_iter().try_for_each(|(name, value)| push(grid, row, name, value, false))
    }
}

/// Returns the key that holds an item's name, and the name.
/// A description is no name, and no name is guessed for an item that stands under a key.
fn name_of<'o>(object: &'o Object, place: &NestedPlace, key: Option<&str>) -> Option<(&'o str, &'o str)> {
    let texts = || {
        object.iter().filter_map(|(key, value)| Some((&**key, value.as_str().filter(|text| !text.trim().is_empty())?)))
    };
    let rank = |key: &str| {
        named(&squeezed(key)).filter(|(field, _)| *field == Field::Statement && !is_among("description", key))
    };
    let by_its_key = texts().filter_map(|text| Some((rank(text.0)?, text))).min().map(|(_, text)| text);
    let holds_a_list = object.values().any(|value| value[0].is_object());
    let is_a_guess = |(key, text): &(&str, &str)| {
        (may_be_a_name(key) || (holds_a_list && is_among("category section group type", key)))
            && Written::parse(text).is_none_or(|written| written.sign.is_none())
            && text.contains(char::is_alphabetic)
    };
    by_its_key.or_else(|| texts().find(is_a_guess).filter(|_| key.is_none() && !place.holds_forms))
}

/// Returns a price for each period or currency, or a regular and a sale price, as a spreadsheet's columns.
fn in_columns(value: &Json) -> Option<impl Iterator<Item = (String, &Json)>> {
    let object = value.as_object().filter(|object| object.values().all(is_scalar))?;
    let is_a_column = |key: &String| {
        is_among(KINDS_OF_PRICE, key)
            || says_price(key)
            || periods::period(key).is_some()
            || Currency::from_code(&key.to_uppercase()).is_some_and(|_| !is_among("cup all", key))
    };
    let name = |key: &String| match Currency::from_code(&key.to_uppercase()) {
        _ if field_of(key).is_some() || says_price(key) => key.clone(),
        Some(currency) => format!("price {currency}"),
        None => format!("{key} price"),
    };
    object.keys().any(is_a_column).then(|| object.iter().map(move |(key, value)| (name(key), value)))
}

/// Adds a JSON value as a cell. `has_point` says that even in a quoted number a point is a decimal point.
pub fn push(grid: &mut Grid, row: usize, name: &str, value: &Json, has_point: bool) -> Result<(), Unreadable> {
    let (text, is_number) = match value {
        Json::Null => (String::new(), false),
        Json::String(text) => (text.clone(), has_point && text.parse::<f64>().is_ok()),
        Json::Number(number) => (
            number.as_f64().filter(|_| number.is_f64()).map_or(number.to_string(), cells::as_a_spreadsheet_shows),
            true,
        ),
        other => (other.to_string(), false),
    };
    grid.push_named(row, name, &text, is_number)
}
