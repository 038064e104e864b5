//! A quote gives the amounts that a check's citations come to.

use serde::{Deserialize, Serialize};

use crate::types::amount::Amount;
use crate::types::currency::Currency;
use crate::types::names::ClaimKey;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Quote {
    pub currency: Currency,
    /// Each amount is what one line comes to before any adjustment, in the order cited.
    pub lines: Vec<Amount>,
    /// Each adjustment that applies is listed once. A discount is negative.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub adjustments: Vec<(ClaimKey, Amount)>,
    pub total: Amount,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub deposits: Vec<(ClaimKey, Amount)>,
}
