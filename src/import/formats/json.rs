//! JSON: a list of flat objects, our own claims as the API gives them, JSON Lines, or Shopify's `/products.json`.

use std::collections::{BTreeMap, HashSet};

use serde_json::value::RawValue;
use serde_json::{Map, Value as Json};

use super::grid::Grid;
use crate::import::{Notice, Options, Parsed, Unreadable};
use domain::limits;
use domain::types::time::Time;

/// A CSV file may start with a title in brackets.
pub fn looks_like(text: &str) -> bool {
    let mut signs = text.bytes().filter(|byte| !byte.is_ascii_whitespace());
    matches!((signs.next(), signs.next()), (Some(b'['), Some(b'{' | b']') | None) | (Some(b'{'), _))
}

fn broken(error: &serde_json::Error) -> Unreadable {
    Unreadable::because(format!("The file is not valid JSON: {error}."))
}

fn items(text: &str) -> Result<Vec<&RawValue>, Unreadable> {
    let documents = serde_json::Deserializer::from_str(text).into_iter::<&RawValue>().take(limits::IMPORT_ROWS + 1);
    let documents: Vec<&RawValue> = documents.collect::<Result<_, _>>().map_err(|error| broken(&error))?;
    let [only] = documents[..] else { return Ok(documents) };
    let list = match serde_json::from_str::<BTreeMap<String, &RawValue>>(only.get()) {
        Ok(wrapper) => {
            let named =
                ["products", "items", "claims", "data", "rows"].iter().find_map(|name| wrapper.get(*name)).copied();
            let Some(list) = named.or_else(|| {
                wrapper
                    .values()
                    .copied()
                    .find(|value| value.get().starts_with('[') && looks_like(value.get()) && value.get().contains('{'))
            }) else {
                return Ok(documents);
            };
            list
        }
        Err(_) => only,
    };
    serde_json::from_str(list.get()).map_err(|_| {
        Unreadable::because("The JSON has no list of items. Give a list with one object for each claim or product.")
    })
}

pub fn read(text: &str) -> Result<Grid, Unreadable> {
    let mut flat = Flattener::default();
    flat.take(&items(text)?)?;
    Ok(flat.grid)
}

struct Flattener {
    grid: Grid,
    row: usize,
    /// A product that moves while a catalogue is read may stand on two pages.
    handles: HashSet<String>,
}

impl Default for Flattener {
    fn default() -> Self {
        Self { grid: Grid::with_named_columns(), row: 0, handles: HashSet::new() }
    }
}

impl Flattener {
    fn take(&mut self, items: &[&RawValue]) -> Result<(), Unreadable> {
        for item in items {
            if item.get().len() > 4 * limits::BODY_BYTES {
                return Err(Unreadable::TooLarge(format!("Item {} is over 4 MiB.", self.row + 1)));
            }
            let object: Map<String, Json> = serde_json::from_str(item.get()).map_err(|_| {
                Unreadable::Wrong(Notice {
                    row: Some(self.row + 1),
                    column: None,
                    detail: "This item is not a JSON object.".into(),
                })
            })?;
            match object.get("variants").and_then(Json::as_array).filter(|_| object.contains_key("handle")) {
                Some(_) if !self.handles.insert(object["handle"].to_string()) => {}
                Some(variants) => variants.iter().try_for_each(|variant| self.variant(&object, variant))?,
                None => self.object(&object)?,
            }
        }
        Ok(())
    }

    fn object(&mut self, object: &Map<String, Json>) -> Result<(), Unreadable> {
        self.row += 1;
        for (name, value) in object {
            match value {
                Json::Object(parts) if name == "value" || name == "price" => {
                    parts.iter().try_for_each(|(part, value)| {
                        self.cell(
                            if matches!(part.as_str(), "amount" | "text" | "in_stock") { name } else { part },
                            value,
                            part == "amount",
                        )
                    })?
                }
                Json::Object(next) if name == "next" && object.contains_key("key") => {
                    ["from", "value", "announced"].into_iter().try_for_each(|part| {
                        self.cell(&format!("next_{part}"), next.get(part).unwrap_or(&Json::Null), false)
                    })?
                }
                _ => self.cell(name, value, false)?,
            }
        }
        Ok(())
    }

    /// Under the names of Shopify's own CSV export, so that both give the same keys.
    fn variant(&mut self, product: &Map<String, Json>, variant: &Json) -> Result<(), Unreadable> {
        self.row += 1;
        for (name, field) in [("Handle", "handle"), ("Title", "title")] {
            self.cell(name, product.get(field).unwrap_or(&Json::Null), false)?;
        }
        let fields = [
            ("Option1 Value", "option1"),
            ("Option2 Value", "option2"),
            ("Option3 Value", "option3"),
            ("Variant SKU", "sku"),
            ("Variant ID", "id"),
        ];
        for (name, field) in fields.into_iter().chain([
            ("Variant Price", "price"),
            ("Available", "available"),
            ("Updated At", "updated_at"),
        ]) {
            let field = if field == "option1" && variant[field].is_null() { "title" } else { field };
            self.cell(name, &variant[field], field == "price")?;
        }
        Ok(())
    }

    fn cell(&mut self, name: &str, value: &Json, has_decimal_point: bool) -> Result<(), Unreadable> {
        let (text, is_number) = match value {
            Json::Null => (String::new(), false),
            Json::String(text) => (text.clone(), has_decimal_point && text.parse::<f64>().is_ok()),
            Json::Number(number) => (
                number
                    .as_f64()
                    .filter(|_| number.is_f64())
                    .map_or(number.to_string(), crate::import::cells::as_a_spreadsheet_shows),
                true,
            ),
            other => (other.to_string(), false),
        };
        self.grid.push_named(self.row, name, &text, is_number)
    }
}

/// A store's catalogue, gathered page by page. It is read as one, because a SKU may be repeated on another page.
#[derive(Default)]
pub struct ShopifyPages(Flattener);

impl ShopifyPages {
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
        self.0.take(&page.products).map(|()| page.products.len())
    }

    pub fn products(&self) -> usize {
        self.0.handles.len()
    }

    pub fn read(&self, options: &Options, now: Time) -> Result<Parsed, Unreadable> {
        crate::import::interpret(std::slice::from_ref(&self.0.grid), options, now)
    }
}
