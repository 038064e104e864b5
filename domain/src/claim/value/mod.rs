//! The value of a claim. Each kind of value is one file, which answers every question in `ValueKind`.
//!
//! Other code asks those questions, or matches on every kind. So a new kind cannot fall through in silence.

mod money;
mod number;
mod stock;
mod text;
mod tiers;

use std::fmt;

use serde::{Deserialize, Serialize};
use utoipa::openapi::{ObjectBuilder, OneOfBuilder, RefOr, Schema, Type};
use utoipa::{PartialSchema, ToSchema};

use crate::types::amount::Amount;
use crate::types::currency::Currency;
use crate::types::names::{Label, Wording};
use crate::types::serde_text::string_enum;

pub use money::{Money, StatedQualifiers, Tax};
pub use number::Number;
pub use stock::Stock;
pub use text::Text;
pub use tiers::{Tier, TierMode, Tiers};

/// A price, a number, a piece of wording or a stock level.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case", try_from = "Fields")]
pub enum Value {
    Money(Money),
    Number(Number),
    Text(Text),
    Stock(Stock),
}

/// Schemas use this alias, since utoipa takes any `Value` for `serde_json`'s and would document it as "anything".
pub type ClaimValue = Value;

string_enum! {
    #[derive(Default)]
    ValueType { #[default] Money = "money", Number = "number", Text = "text", Stock = "stock" }
}

/// No method has a default, so the compiler asks each new kind for each answer.
/// `Display` writes a value as a person would.
pub trait ValueKind: fmt::Display {
    fn value_type(&self) -> ValueType;

    /// Returns the number in the value, which a watch compares and a chart draws.
    fn magnitude(&self) -> Option<Amount>;

    /// Returns what the magnitude counts. Only values with the same scale can share an axis.
    fn scale(&self) -> String;

    fn price(&self) -> Option<&Money>;

    /// Returns the value's free text, whose figures can back those of a message.
    fn wording(&self) -> Option<&str>;

    /// Returns whether a witness that saw this value agrees with `held`. Only what both sides state is compared.
    fn agrees_with(&self, held: &Value) -> bool;

    fn cells(&self) -> Cells;
}

/// A value in the columns of an exported file, which imports again as the same value.
#[derive(Default)]
pub struct Cells {
    pub value: String,
    pub currency: Option<Currency>,
    pub per: Option<Label>,
    pub unit: Option<Label>,
    pub quantity: Option<u64>,
    pub qualifiers: Qualifiers,
}

/// The details that a value has beside its amount and its unit.
#[derive(Clone, Default, PartialEq)]
pub struct Qualifiers {
    pub tiers: Option<Box<Tiers>>,
    pub at_most: bool,
    pub at_least: bool,
    pub tax: Option<Tax>,
}

impl Value {
    /// Returns the value with these qualifiers and no others. The error names the qualifier that does not fit.
    pub fn qualified(self, qualifiers: Qualifiers) -> Result<Self, (&'static str, String)> {
        let Qualifiers { tiers, at_most, at_least, tax } = qualifiers;
        let only_for_money = [("tiers", tiers.is_some()), ("at_least", at_least), ("tax", tax.is_some())];
        let misplaced = only_for_money.into_iter().find_map(|(field, is_set)| is_set.then_some(field));
        match (self, misplaced) {
            (Self::Money(_), _) if at_least && at_most => {
                Err(("at_least", "a price cannot be both `at_least` and `at_most`. Keep one of them.".into()))
            }
            (Self::Money(money), _) => Ok(Self::Money(Money { tiers, at_most, at_least, tax, ..money })),
            (Self::Number(_) | Self::Text(_) | Self::Stock(_), Some(field)) => {
                Err((field, format!("only a price can have `{field}`.")))
            }
            (Self::Number(number), None) => Ok(Self::Number(Number { at_most, ..number })),
            (Self::Text(_) | Self::Stock(_), None) if at_most => {
                Err(("at_most", "only a price or a number can be a ceiling.".into()))
            }
            (other @ (Self::Text(_) | Self::Stock(_)), None) => Ok(other),
        }
    }
}

impl std::ops::Deref for Value {
    type Target = dyn ValueKind;

    fn deref(&self) -> &Self::Target {
        match self {
            Self::Money(money) => money,
            Self::Number(number) => number,
            Self::Text(text) => text,
            Self::Stock(stock) => stock,
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}

fn same_where_both_say<T: PartialEq>(one: &Option<T>, other: &Option<T>) -> bool {
    one.is_none() || other.is_none() || one == other
}

/// A value is parsed from these flat fields, because an error inside a tagged enum would lose the name of its field.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with a `type`")]
struct Fields {
    r#type: ValueType,
    amount: Option<Amount>,
    currency: Option<Currency>,
    per: Option<Label>,
    unit: Option<Label>,
    text: Option<Wording>,
    in_stock: Option<bool>,
    quantity: Option<u64>,
    tiers: Option<Box<Tiers>>,
    at_most: Option<bool>,
    at_least: Option<bool>,
    tax: Option<Tax>,
}

fn required<T>(kind: ValueType, name: &str, field: &mut Option<T>) -> Result<T, String> {
    field.take().ok_or_else(|| format!("a {kind} value needs `{name}`."))
}

impl TryFrom<Fields> for Value {
    type Error = String;

    fn try_from(mut fields: Fields) -> Result<Self, String> {
        let value = match fields.r#type {
            ValueType::Money => money::take(&mut fields),
            ValueType::Number => number::take(&mut fields),
            ValueType::Text => text::take(&mut fields),
            ValueType::Stock => stock::take(&mut fields),
        }?;
        let Fields {
            r#type: kind,
            amount,
            currency,
            per,
            unit,
            text,
            in_stock,
            quantity,
            tiers,
            at_most,
            at_least,
            tax,
        } = fields;
        let left_over = [
            ("amount", amount.is_some()),
            ("currency", currency.is_some()),
            ("per", per.is_some()),
            ("unit", unit.is_some()),
            ("text", text.is_some()),
            ("in_stock", in_stock.is_some()),
            ("quantity", quantity.is_some()),
            ("tiers", tiers.is_some()),
            ("at_most", at_most.is_some()),
            ("at_least", at_least.is_some()),
            ("tax", tax.is_some()),
        ];
        match left_over.iter().find(|(_, present)| *present) {
            Some((field, _)) => Err(format!("a {kind} value has no `{field}`. Leave it out.")),
            None => Ok(value),
        }
    }
}

/// A derived schema would make each kind an `allOf` of its fields and its `type`, which many MCP clients cannot load.
impl PartialSchema for Value {
    fn schema() -> RefOr<Schema> {
        let form = |kind: &ValueType| {
            let mut form = match kind {
                ValueType::Money => Money::schema(),
                ValueType::Number => Number::schema(),
                ValueType::Text => Text::schema(),
                ValueType::Stock => Stock::schema(),
            };
            if let RefOr::T(Schema::Object(fields)) = &mut form {
                let tag = ObjectBuilder::new().schema_type(Type::String).enum_values(Some([kind.as_str()]));
                fields.properties.insert("type".into(), tag.into());
                fields.required.push("type".into());
            }
            form
        };
        (ValueType::ALL.iter().map(form).fold(OneOfBuilder::new(), OneOfBuilder::item))
            .description(Some("A price, a number, a piece of wording or a stock level."))
            .examples([serde_json::json!({"type": "money", "amount": "29.00", "currency": "GBP", "per": "month"})])
            .into()
    }
}

impl ToSchema for Value {
    fn name() -> std::borrow::Cow<'static, str> {
        "ClaimValue".into()
    }

    fn schemas(schemas: &mut Vec<(String, RefOr<Schema>)>) {
        for kind in ValueType::ALL {
            match kind {
                ValueType::Money => Money::schemas(schemas),
                ValueType::Number => Number::schemas(schemas),
                ValueType::Text => Text::schemas(schemas),
                ValueType::Stock => Stock::schemas(schemas),
            }
        }
    }
}
