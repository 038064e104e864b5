//! The form of a model's answer. `instructions.txt` says what each part means.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value as Json, json};

use super::brief::id_of;
use crate::claim::value::Tax;
use crate::limits;
use crate::types::amount::Amount;
use crate::types::measure::{Measure, Unit};

#[derive(Debug, Deserialize)]
pub struct ModelAnswer {
    #[serde(deserialize_with = "those_that_parse")]
    figures: Vec<FigureMeant>,
    #[serde(default, deserialize_with = "those_that_parse")]
    pub(super) statements: Vec<StatementMeant>,
}

#[derive(Debug, Deserialize)]
pub struct FigureMeant {
    pub id: String,
    pub value: Meant,
    pub from: Option<bool>,
    pub tax: Option<Tax>,
}

#[derive(Debug, Deserialize)]
pub struct StatementMeant {
    pub id: Option<String>,
    pub words: Option<String>,
    pub value: Meant,
}

#[derive(Debug, Deserialize)]
#[serde(tag = "op", rename_all = "snake_case")]
pub enum Meant {
    Price(PriceMeant),
    Figure {
        id: String,
    },
    Sum {
        of: Vec<Meant>,
        adjustments: Option<Vec<AdjustmentMeant>>,
        part: Option<PartMeant>,
    },
    Difference {
        of: Vec<Meant>,
    },
    Share {
        of: Vec<Meant>,
    },
    PercentBelow {
        of: Vec<Meant>,
    },
    Lowest {
        of: Vec<Meant>,
    },
    Highest {
        of: Vec<Meant>,
    },
    FreeFrom {
        of: Vec<Meant>,
    },
    UnlessReached {
        of: Vec<Meant>,
    },
    WithoutTax {
        of: Vec<Meant>,
    },
    AtLeast {
        of: Vec<Meant>,
    },
    Number {
        amount: Amount,
    },
    Scaled {
        of: Vec<Meant>,
        times: Option<Amount>,
        over: Option<Amount>,
    },
    Value {
        claim: String,
    },
    MinOrder {
        claim: String,
    },
    MinQuantity {
        claim: String,
    },
    InStock {
        claim: String,
    },
    SoldOut {
        claim: String,
    },
    Agrees {
        claim: String,
    },
    Contradicts {
        claim: String,
    },
    Theirs,
    Unsupported,
    #[serde(other)]
    Unclear,
}

#[derive(Debug, Deserialize)]
pub struct PriceMeant {
    pub claim: String,
    pub charge: Option<ChargeMeant>,
    pub quantity: Option<Amount>,
    pub time: Option<Measure>,
    pub size: Option<Measure>,
    pub included: Option<Amount>,
    pub beyond: Option<String>,
    pub minimum: Option<String>,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
pub enum ChargeMeant {
    Unit,
    Total,
    Recurring,
}

#[derive(Debug, Deserialize)]
pub struct AdjustmentMeant {
    pub claim: String,
    pub percent: Option<String>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PartMeant {
    Total,
    BeforeTax,
    Adjustment,
    Balance,
}

/// Drops each item that does not parse. That item is left to the built-in reader, and the others still count.
fn those_that_parse<'de, D: Deserializer<'de>, T: DeserializeOwned>(deserializer: D) -> Result<Vec<T>, D::Error> {
    let items = Vec::<Json>::deserialize(deserializer)?.into_iter().take(2 * limits::READER_ITEMS);
    Ok(items.filter_map(|item| serde_json::from_value(item).ok()).collect())
}

impl ModelAnswer {
    /// A server that does not enforce the schema lets a model think aloud first, or put its JSON in a code fence.
    pub fn parse(content: &str) -> Option<Self> {
        let content = content.rsplit("</think>").next()?;
        serde_json::from_str(content.get(content.find('{')?..=content.rfind('}')?)?).ok()
    }

    /// Returns what the answer says of the message's figure in this place.
    pub(super) fn figure(&self, place: usize) -> Option<&FigureMeant> {
        let id = id_of(place);
        self.figures.iter().find(|figure| figure.id == id)
    }
}

/// OpenAI's strict mode wants every field to be required, and no others to be allowed.
fn object<const N: usize>(fields: [(&str, Json); N]) -> Json {
    let properties: Map<String, Json> = fields.into_iter().map(|(name, schema)| (name.to_owned(), schema)).collect();
    json!({"type": "object", "required": properties.keys().collect::<Vec<_>>(), "properties": properties, "additionalProperties": false})
}

/// An empty `enum` is no valid schema.
fn one_of(words: &[impl AsRef<str>]) -> Json {
    let words: Vec<&str> = words.iter().map(AsRef::as_ref).collect();
    if words.is_empty() { json!({"type": "string"}) } else { json!({"type": "string", "enum": words}) }
}

fn or_null(schema: Json) -> Json {
    json!({"anyOf": [schema, {"type": "null"}]})
}

fn list(item: Json) -> Json {
    json!({"type": "array", "items": item})
}

/// `keys` are those of the claims that are shown, and `figures` the ids of the message's figures.
pub fn schema(keys: &[&str], figures: &[String]) -> Json {
    let [value, claim, measure] =
        ["value", "claim", "measure"].map(|name| move || json!({"$ref": format!("#/$defs/{name}")}));
    let [number, text] = ["number", "string"].map(|kind| move || json!({"type": kind}));
    let adjustment = object([("claim", claim()), ("percent", or_null(text()))]);
    let forms = [
        object([
            ("op", one_of(&["price"])),
            ("claim", claim()),
            ("charge", one_of(&["unit", "total", "recurring"])),
            ("quantity", number()),
            ("time", or_null(measure())),
            ("size", or_null(measure())),
            ("included", or_null(number())),
            ("beyond", or_null(claim())),
            ("minimum", or_null(claim())),
        ]),
        object([("op", one_of(&["figure"])), ("id", text())]),
        object([
            ("op", one_of(&["sum"])),
            ("of", list(value())),
            ("adjustments", list(adjustment)),
            ("part", one_of(&["total", "before_tax", "adjustment", "balance"])),
        ]),
        object([
            ("op", one_of(&["difference", "share", "without_tax", "percent_below", "lowest", "highest"])),
            ("of", list(value())),
        ]),
        object([("op", one_of(&["unless_reached", "free_from", "at_least"])), ("of", list(value()))]),
        object([("op", one_of(&["number"])), ("amount", number())]),
        object([("op", one_of(&["scaled"])), ("of", list(value())), ("times", number()), ("over", number())]),
        object([
            ("op", one_of(&["value", "min_order", "min_quantity", "in_stock", "sold_out", "agrees", "contradicts"])),
            ("claim", claim()),
        ]),
        object([("op", one_of(&["theirs", "unsupported", "unclear"]))]),
    ];
    let tax = or_null(one_of(&["included", "excluded"]));
    let figure =
        object([("id", one_of(figures)), ("value", value()), ("from", json!({"type": "boolean"})), ("tax", tax)]);
    let statement = object([("id", or_null(text())), ("words", text()), ("value", value())]);
    let units: Vec<&str> = Unit::ALL.iter().map(|unit| unit.as_str()).collect();
    let mut schema = object([("figures", list(figure)), ("statements", list(statement))]);
    schema["$defs"] = json!({
        "value": {"anyOf": forms},
        "claim": one_of(keys),
        "measure": object([("amount", number()), ("unit", one_of(&units))]),
    });
    schema
}
