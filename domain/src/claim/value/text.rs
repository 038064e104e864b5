//! A piece of wording, such as a returns policy.

use std::fmt;

use serde::Serialize;
use utoipa::ToSchema;

use super::{Cells, Fields, Money, Value, ValueKind, ValueType, required};
use crate::types::amount::Amount;
use crate::types::names::Wording;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[schema(title = "TextValue")]
pub struct Text {
    pub text: Wording,
}

impl Value {
    pub fn text(text: Wording) -> Self {
        Self::Text(Text { text })
    }
}

pub(super) fn take(fields: &mut Fields) -> Result<Value, String> {
    required(fields.r#type, "text", &mut fields.text).map(Value::text)
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl ValueKind for Text {
    fn value_type(&self) -> ValueType {
        ValueType::Text
    }

    fn magnitude(&self) -> Option<Amount> {
        None
    }

    fn scale(&self) -> String {
        "text".into()
    }

    fn price(&self) -> Option<&Money> {
        None
    }

    fn wording(&self) -> Option<&str> {
        Some(&self.text)
    }

    fn agrees_with(&self, held: &Value) -> bool {
        matches!(held, Value::Text(held) if self == held)
    }

    fn cells(&self) -> Cells {
        Cells { value: self.to_string(), ..Cells::default() }
    }
}
