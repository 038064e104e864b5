//! A value that is set ahead of its time.

use serde::{Deserialize, Serialize};

use super::value::Value;
use crate::types::figure::Figure;
use crate::types::time::Time;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scheduled {
    pub from: Time,
    pub value: Value,
    /// Agents may see it and quote it.
    pub announced: bool,
    /// As in `Claim`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub figures: Vec<Figure>,
}

impl std::fmt::Display for Scheduled {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} from {}", self.value, self.from.in_words())
    }
}
