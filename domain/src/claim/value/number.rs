//! A number, perhaps with a unit: `14 days`, `20%`.

use std::fmt;

use serde::Serialize;
use utoipa::ToSchema;

use super::{Cells, Fields, Money, Qualifiers, Value, ValueKind, ValueType, required};
use crate::types::amount::Amount;
use crate::types::names::Label;
use crate::types::serde_text::is_default;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[schema(title = "NumberValue")]
pub struct Number {
    pub amount: Amount,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unit: Option<Label>,
    /// It is a ceiling: any smaller number is backed too.
    #[serde(default, skip_serializing_if = "is_default")]
    pub at_most: bool,
}

impl Value {
    pub fn number(amount: Amount, unit: Option<Label>) -> Result<Self, String> {
        Ok(Self::Number(Number { amount: amount.within_limits()?, unit, at_most: false }))
    }
}

pub(super) fn take(fields: &mut Fields) -> Result<Value, String> {
    let plain = Value::number(required(fields.r#type, "amount", &mut fields.amount)?, fields.unit.take())?;
    let at_most = fields.at_most.take().unwrap_or(false);
    plain.qualified(Qualifiers { at_most, ..Qualifiers::default() }).map_err(|(_, detail)| detail)
}

impl Number {
    /// Returns whether a message may give this amount: the number itself, or anything from 0 up to a ceiling.
    pub fn covers(&self, amount: Amount) -> bool {
        amount == self.amount || (self.at_most && (Amount::ZERO..self.amount).contains(&amount))
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.at_most { "up to " } else { "" })?;
        match self.unit.as_deref() {
            None => write!(f, "{}", self.amount),
            Some("%") => write!(f, "{}%", self.amount),
            Some(unit) => write!(f, "{} {unit}", self.amount),
        }
    }
}

impl ValueKind for Number {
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
        matches!(held, Value::Number(held) if (self.amount, &self.unit) == (held.amount, &held.unit))
    }

    fn cells(&self) -> Cells {
        let qualifiers = Qualifiers { at_most: self.at_most, ..Qualifiers::default() };
        Cells { value: self.amount.to_string(), unit: self.unit.clone(), qualifiers, ..Cells::default() }
    }
}
