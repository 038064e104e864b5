//! JSON: lists and nested objects, our own claims as the API gives them, JSON Lines, or Shopify's `/products.json`.

use std::collections::{BTreeMap, HashSet};

use serde_json::value::RawValue;
use serde_json::{Map, Value as Json};

use super::distinct_keys::DistinctKeys;
use super::grid::{Grid, Tables};
use super::nested::{Nested, NestedPlace, push};
use crate::import::{Notice, Options, Parsed, Unreadable};
use domain::limits;
use domain::types::time::Time;

/// Returns whether the text begins as JSON does. A `[` is not enough, since a CSV may start with a title in brackets.
pub fn looks_like(text: &str) -> bool {
    let mut signs = text.bytes().filter(|byte| !byte.is_ascii_whitespace());
    matches!((signs.next(), signs.next()), (Some(b'['), Some(b'{' | b']') | None) | (Some(b'{'), _))
}

fn broken(error: &serde_json::Error) -> Unreadable {
    Unreadable::because(format!("The file is not valid JSON: {error}."))
}

fn parsed<'a, T: serde::Deserialize<'a>>(json: &'a RawValue) -> Result<T, Unreadable> {
    serde_json::from_str(json.get()).map_err(|error| broken(&error))
}

fn item(json: &RawValue, number: usize) -> Result<Map<String, Json>, Unreadable> {
    if json.get().len() > limits::DOCUMENT_BYTES {
        return Err(Unreadable::TooLarge(format!("Item {number} is over {} MiB.", limits::DOCUMENT_BYTES >> 20)));
    }
    let detail = "This item is not a JSON object.".into();
    parsed(json).map_err(|_| Unreadable::Wrong(Notice { row: Some(number), column: None, detail }))
}

/// Recognises a Shopify product. Medusa's products have handles and variants too, but with a list of `prices`.
fn is_shopifys(product: &Map<String, Json>) -> bool {
    product.contains_key("handle")
        && product.get("variants").is_some_and(|all| all.is_array() && all[0].get("prices").is_none())
}

pub fn read(text: &str, options: &Options) -> Result<Tables, Unreadable> {
    let documents = serde_json::Deserializer::from_str(text).into_iter::<&RawValue>().take(limits::IMPORT_ROWS + 1);
    let documents: Vec<&RawValue> = documents.collect::<Result<_, _>>().map_err(|error| broken(&error))?;
    for document in serde_json::Deserializer::from_str(text).into_iter::<DistinctKeys>().take(documents.len()) {
        document.map_err(|error| broken(&error))?;
    }
    let (mut nested, mut shopify) = (Nested::new(options), ShopifyPages::default());
    let mut list = |nested: &mut Nested, items: &[&RawValue], place: &NestedPlace| {
        items.iter().try_for_each(|json| match item(json, nested.row + 1)? {
            product if is_shopifys(&product) => shopify.product(&product),
            object => nested.listed(&object, place),
        })
    };
    match documents[..] {
        [only] if only.get().starts_with('[') => list(&mut nested, &parsed::<Vec<_>>(only)?, &NestedPlace::default())?,
        [only] => {
            let members: BTreeMap<String, &RawValue> = parsed(only)?;
            let is_a_list = |json: &RawValue| json.get().starts_with('[') && looks_like(json.get());
            let is_a_store =
                members.get("products").is_some_and(|json| is_a_list(json) && json.get().contains("\"handle\""));
            if only.get().len() <= limits::DOCUMENT_BYTES && !is_a_store {
                match parsed::<Json>(only)? {
                    Json::Object(product) if is_shopifys(&product) => {
                        list(&mut nested, &[only], &NestedPlace::default())?
                    }
                    data => nested.whole(&data)?,
                }
            } else {
                // A large file is taken an item at a time, which bounds its memory.
                let (lists, rest): (Vec<_>, Vec<_>) = members.into_iter().partition(|(_, json)| is_a_list(json));
                if rest.iter().any(|(_, json)| json.get().len() > limits::SMALL_FILE_BYTES) {
                    let most = limits::DOCUMENT_BYTES >> 20;
                    return Err(Unreadable::TooLarge(format!(
                        "JSON over {most} MiB must have its items in lists at its top."
                    )));
                }
                let rest =
                    rest.into_iter().map(|(key, json)| Ok((key, parsed(json)?))).collect::<Result<_, Unreadable>>()?;
                let file = NestedPlace::default().inheriting(&rest, true);
                for (key, json) in &lists {
                    list(
                        &mut nested,
                        &parsed::<Vec<_>>(json)?,
                        &if lists.len() > 1 { file.under(key) } else { file.clone() },
                    )?;
                }
            }
        }
        _ => list(&mut nested, &documents, &NestedPlace::default())?,
    }
    match (nested.row, shopify.products()) {
        (_, 0) => Ok(nested.into_tables()),
        (0, _) => Ok(Tables { grids: vec![shopify.grid], unread: Vec::new() }),
        _ => Err(Unreadable::because("The JSON has Shopify's products and other items too. Import them apart.")),
    }
}

/// A store's catalogue, gathered page by page. It is read as one, because a SKU may be repeated on another page.
pub struct ShopifyPages {
    grid: Grid,
    /// The handles are remembered because a product that moves while a catalogue is read may stand on two pages.
    handles: HashSet<String>,
}

impl Default for ShopifyPages {
    fn default() -> Self {
        Self { grid: Grid::with_named_columns(), handles: HashSet::new() }
    }
}

impl ShopifyPages {
    /// Adds a row for each variant, under the headers of Shopify's own CSV export, so that both give the same keys.
    fn product(&mut self, product: &Map<String, Json>) -> Result<(), Unreadable> {
        const FIELDS: [(&str, &str); 8] = [
            ("Option1 Value", "option1"),
            ("Option2 Value", "option2"),
            ("Option3 Value", "option3"),
            ("Variant SKU", "sku"),
            ("Variant ID", "id"),
            ("Variant Price", "price"),
            ("Available", "available"),
            ("Updated At", "updated_at"),
        ];
        let part = |name| product.get(name).unwrap_or(&Json::Null);
        let is_new = self.handles.insert(part("handle").to_string());
        for variant in part("variants").as_array().into_iter().flatten().filter(|_| is_new) {
            let row = self.grid.rows().len() + 1;
            for (name, field) in [("Handle", "handle"), ("Title", "title"), ("Status", "status")] {
                push(&mut self.grid, row, name, part(field), false)?;
            }
            for (name, field) in FIELDS {
                let field = if field == "option1" && variant[field].is_null() { "title" } else { field };
                push(&mut self.grid, row, name, &variant[field], field == "price")?;
            }
        }
        Ok(())
    }

    /// Returns the number of products on the page.
    pub fn add(&mut self, page: &[u8]) -> Result<usize, Unreadable> {
        #[derive(serde::Deserialize)]
        struct Page<'a> {
            #[serde(borrow)]
            products: Vec<&'a RawValue>,
        }
        let page: Page = serde_json::from_slice(page).map_err(|_| match page.trim_ascii_start().first() {
            Some(b'<') => {
                Unreadable::because("The answer is a web page, not a catalogue. The store may be asking to sign in.")
            }
            _ => Unreadable::because("The answer is not a Shopify catalogue: it has no list of `products`."),
        })?;
        for (json, number) in page.products.iter().zip(1..) {
            let product = item(json, number)?;
            if !is_shopifys(&product) {
                return Err(Unreadable::because(
                    "The answer is not a Shopify catalogue: a product has no `handle` or no `variants`.",
                ));
            }
            self.product(&product)?;
        }
        Ok(page.products.len())
    }

    pub fn products(&self) -> usize {
        self.handles.len()
    }

    pub fn read(&self, options: &Options, now: Time) -> Result<Parsed, Unreadable> {
        crate::import::interpret(std::slice::from_ref(&self.grid), options, now)
    }
}
