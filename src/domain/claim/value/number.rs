//! A number, perhaps with a unit: `14 days`, `20%`.

use std::fmt;

use serde::Serialize;
use utoipa::ToSchema;

use super::{Cells, Fields, Kind, Money, Value, ValueType, required};
use crate::domain::types::amount::Amount;
use crate::domain::types::names::Label;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[schema(title = "NumberValue")]
pub struct Number {
    pub amount: Amount,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unit: Option<Label>,
}

impl Value {
    pub fn number(amount: Amount, unit: Option<Label>) -> Result<Self, String> {
        Ok(Self::Number(Number { amount: amount.within_limits()?, unit }))
    }
}

pub(super) fn take(fields: &mut Fields) -> Result<Value, String> {
    Value::number(required(fields.r#type, "amount", &mut fields.amount)?, fields.unit.take())
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.unit.as_deref() {
            None => write!(f, "{}", self.amount),
            Some("%") => write!(f, "{}%", self.amount),
            Some(unit) => write!(f, "{} {unit}", self.amount),
        }
    }
}

impl Kind for Number {
    fn value_type(&self) -> ValueType {
        ValueType::Number
    }

    fn magnitude(&self) -> Option<Amount> {
        Some(self.amount)
    }

    fn scale(&self) -> String {
        format!("{:?}", self.unit)
    }

    fn price(&self) -> Option<&Money> {
        None
    }

    fn wording(&self) -> Option<&str> {
        None
    }

    fn agrees_with(&self, held: &Value) -> bool {
        matches!(held, Value::Number(held) if self == held)
    }

    fn cells(&self) -> Cells {
        Cells { value: self.amount.to_string(), unit: self.unit.clone(), ..Cells::default() }
    }
}
