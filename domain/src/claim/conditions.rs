//! The conditions under which a price or an adjustment applies. They are as much a claim's substance as its amount is.

use std::num::NonZeroU64;

use serde::{Deserialize, Serialize};

use super::Use;
use super::value::Value;
use crate::types::amount::Amount;
use crate::types::names::Label;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Conditions {
    /// Fewer units or periods are charged as this many.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min_quantity: Option<NonZeroU64>,
    /// An adjustment applies to the lines with these subjects or tags, or to every line if the list is empty.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub applies_to: Vec<Label>,
    /// An adjustment applies only if the lines in its scope come to at least this subtotal.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min_order: Option<Amount>,
}

/// A change to some of the conditions. A field that is `None` stays as it is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ConditionsPatch {
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "crate::types::serde_text::present")]
    pub min_quantity: Option<Option<NonZeroU64>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub applies_to: Option<Vec<Label>>,
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "crate::types::serde_text::present")]
    pub min_order: Option<Option<Amount>>,
}

impl Conditions {
    pub fn patched(&self, patch: &ConditionsPatch) -> Self {
        Self {
            min_quantity: patch.min_quantity.unwrap_or(self.min_quantity),
            applies_to: patch.applies_to.clone().unwrap_or_else(|| self.applies_to.clone()),
            min_order: patch.min_order.unwrap_or(self.min_order),
        }
    }

    /// Refuses conditions that do not suit a claim with this value and use. The error names the field, and says why.
    pub fn fit(&self, value: &Value, used_as: Option<Use>) -> Result<(), (&'static str, String)> {
        const NO_ADJUSTMENT: &str =
            "only a discount, a tax, a surcharge or a deposit has this. Set `use`, or leave it out.";
        let adjusts = used_as.is_some_and(Use::adjusts);
        if self.min_quantity.is_some() && (value.price().is_none() || adjusts) {
            return Err((
                "min_quantity",
                "only the price of a thing has one. For an adjustment, see `min_order`.".into(),
            ));
        }
        if let Some(Err(detail)) = self.min_quantity.map(|least| Amount::from(least.get()).within_limits()) {
            return Err(("min_quantity", detail));
        }
        if !self.applies_to.is_empty() && !adjusts {
            return Err(("applies_to", NO_ADJUSTMENT.into()));
        }
        match self.min_order.map(Amount::within_limits) {
            Some(_) if !adjusts => Err(("min_order", NO_ADJUSTMENT.into())),
            Some(Err(detail)) => Err(("min_order", detail)),
            Some(Ok(least)) if least <= Amount::ZERO => {
                Err(("min_order", "make it more than 0, or leave it out.".into()))
            }
            Some(Ok(_)) | None => Ok(()),
        }
    }

    /// Writes the value with its conditions, such as `10%, only on moves, on orders of at least 500.00`.
    pub fn display(&self, value: &Value) -> String {
        let money = |amount: Amount| value.price().map_or(amount.grouped(2), |price| price.currency.display(amount));
        let scope: Vec<&str> = self.applies_to.iter().map(|label| &**label).collect();
        let parts = [
            Some(value.to_string()),
            self.min_quantity.map(|least| format!("charged for at least {least}")),
            (!scope.is_empty()).then(|| format!("only on {}", scope.join(" or "))),
            self.min_order.map(|least| format!("on orders of at least {}", money(least))),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }
}
