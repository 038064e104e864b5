//! What a claim says.

use std::fmt;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::domain::types::amount::Amount;
use crate::domain::types::currency::Currency;
use crate::domain::types::names::{Label, Wording};
use crate::domain::types::serde_text::string_enum;

/// A price, a number, a piece of wording or a stock level.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case", try_from = "Fields")]
#[schema(as = ClaimValue, examples(json!({"type": "money", "amount": "29.00", "currency": "GBP", "per": "month"})))]
pub enum Value {
    #[schema(title = "MoneyValue")]
    Money {
        amount: Amount,
        currency: Currency,
        #[serde(skip_serializing_if = "Option::is_none")]
        per: Option<Label>,
    },
    #[schema(title = "NumberValue")]
    Number {
        amount: Amount,
        #[serde(skip_serializing_if = "Option::is_none")]
        unit: Option<Label>,
    },
    #[schema(title = "TextValue")]
    Text { text: Wording },
    #[schema(title = "StockValue")]
    Stock {
        in_stock: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        quantity: Option<u64>,
    },
}

/// Its name in a schema. utoipa takes any `Value` for `serde_json`'s, and would document it as "anything".
pub type ClaimValue = Value;

string_enum! {
    #[derive(Default)]
    ValueType { #[default] Money = "money", Number = "number", Text = "text", Stock = "stock" }
}

impl Value {
    pub fn money(amount: Amount, currency: Currency, per: Option<Label>) -> Result<Self, String> {
        if amount < Amount::ZERO {
            return Err("a money `amount` cannot be negative. Record a discount as a claim of its own.".into());
        }
        Ok(Self::Money { amount: amount.within_limits()?, currency, per })
    }

    pub fn number(amount: Amount, unit: Option<Label>) -> Result<Self, String> {
        Ok(Self::Number { amount: amount.within_limits()?, unit })
    }

    pub fn value_type(&self) -> ValueType {
        match self {
            Self::Money { .. } => ValueType::Money,
            Self::Number { .. } => ValueType::Number,
            Self::Text { .. } => ValueType::Text,
            Self::Stock { .. } => ValueType::Stock,
        }
    }

    /// The number in it: an amount, or a count in stock.
    pub fn magnitude(&self) -> Option<Amount> {
        match self {
            Self::Money { amount, .. } | Self::Number { amount, .. } => Some(*amount),
            Self::Stock { quantity, .. } => quantity.map(Amount::from),
            Self::Text { .. } => None,
        }
    }

    pub fn percentage(&self) -> Option<Amount> {
        match self {
            Self::Number { amount, unit: Some(unit) } if means_percent(unit) => Some(*amount),
            _ => None,
        }
    }
}

pub fn means_percent(unit: &str) -> bool {
    ["%", "percent", "per cent", "pct"].iter().any(|word| unit.eq_ignore_ascii_case(word))
}

/// As a person writes it: `£29.00 per month`.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Money { amount, currency, per: None } => f.write_str(&currency.display(*amount)),
            Self::Money { amount, currency, per: Some(per) } => write!(f, "{} per {per}", currency.display(*amount)),
            Self::Number { amount, unit: None } => write!(f, "{amount}"),
            Self::Number { amount, unit: Some(unit) } if &**unit == "%" => write!(f, "{amount}%"),
            Self::Number { amount, unit: Some(unit) } => write!(f, "{amount} {unit}"),
            Self::Text { text } => f.write_str(text),
            Self::Stock { in_stock: false, .. } => f.write_str("out of stock"),
            Self::Stock { quantity: Some(quantity), .. } => write!(f, "{quantity} in stock"),
            Self::Stock { .. } => f.write_str("in stock"),
        }
    }
}

/// Read flat, because an error inside a tagged enum would lose the name of its field.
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
}

impl TryFrom<Fields> for Value {
    type Error = String;

    fn try_from(mut fields: Fields) -> Result<Self, String> {
        let kind = fields.r#type;
        let needs = |field: &str| format!("a {kind} value needs `{field}`.");
        let mut amount = || fields.amount.take().ok_or_else(|| needs("amount"));
        let value = match kind {
            ValueType::Money => {
                Self::money(amount()?, fields.currency.take().ok_or_else(|| needs("currency"))?, fields.per.take())?
            }
            ValueType::Number => Self::number(amount()?, fields.unit.take())?,
            ValueType::Text => Self::Text { text: fields.text.take().ok_or_else(|| needs("text"))? },
            ValueType::Stock => Self::Stock {
                in_stock: fields.in_stock.take().ok_or_else(|| needs("in_stock"))?,
                quantity: fields.quantity.take(),
            },
        };
        let left_over = [
            ("amount", fields.amount.is_some()),
            ("currency", fields.currency.is_some()),
            ("per", fields.per.is_some()),
            ("unit", fields.unit.is_some()),
            ("text", fields.text.is_some()),
            ("in_stock", fields.in_stock.is_some()),
            ("quantity", fields.quantity.is_some()),
        ];
        match left_over.iter().find(|(_, present)| *present) {
            Some((field, _)) => Err(format!("a {kind} value has no `{field}`. Leave it out.")),
            None => Ok(value),
        }
    }
}
