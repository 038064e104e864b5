//! A value that is set ahead of its time.

use serde::{Deserialize, Serialize};

use super::value::Value;
use crate::types::figure::Figure;
use crate::types::time::Time;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scheduled {
    pub from: Time,
    pub value: Value,
    /// Agents may see and quote a value that is announced.
    pub announced: bool,
    /// The figures in a text value are parsed when the value is written, so that replay needs no scanner.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub figures: Vec<Figure>,
}

impl std::fmt::Display for Scheduled {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} from {}", self.value, self.from.in_words())
    }
}
