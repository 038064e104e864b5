//! A stock level, which says whether something can be had and perhaps how many there are.

use std::fmt;

use serde::Serialize;
use utoipa::ToSchema;

use super::{Cells, Fields, Money, Value, ValueKind, ValueType, required, same_where_both_say};
use crate::types::amount::Amount;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[schema(title = "StockValue")]
pub struct Stock {
    pub in_stock: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub quantity: Option<u64>,
}

impl Value {
    pub fn stock(in_stock: bool, quantity: Option<u64>) -> Self {
        Self::Stock(Stock { in_stock, quantity })
    }
}

pub(super) fn take(fields: &mut Fields) -> Result<Value, String> {
    Ok(Value::stock(required(fields.r#type, "in_stock", &mut fields.in_stock)?, fields.quantity.take()))
}

impl fmt::Display for Stock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.quantity {
            _ if !self.in_stock => f.write_str("out of stock"),
            Some(quantity) => write!(f, "{quantity} in stock"),
            None => f.write_str("in stock"),
        }
    }
}

impl ValueKind for Stock {
    fn value_type(&self) -> ValueType {
        ValueType::Stock
    }

    fn magnitude(&self) -> Option<Amount> {
        self.quantity.map(Amount::from)
    }

    fn scale(&self) -> String {
        "stock".into()
    }

    fn price(&self) -> Option<&Money> {
        None
    }

    fn wording(&self) -> Option<&str> {
        None
    }

    fn agrees_with(&self, held: &Value) -> bool {
        matches!(held, Value::Stock(held) if self.in_stock == held.in_stock && same_where_both_say(&self.quantity, &held.quantity))
    }

    fn cells(&self) -> Cells {
        Cells { value: Self { quantity: None, ..*self }.to_string(), quantity: self.quantity, ..Cells::default() }
    }
}
