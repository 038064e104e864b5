//! A price: `£29.00 per month`.

use std::collections::HashSet;
use std::fmt;

use serde::Serialize;
use utoipa::ToSchema;

use super::{Cells, Fields, Kind, Tier, TierMode, Tiers, Value, ValueType, required, same_where_both_say};
use crate::types::amount::Amount;
use crate::types::currency::Currency;
use crate::types::names::Label;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[schema(title = "MoneyValue")]
pub struct Money {
    pub amount: Amount,
    pub currency: Currency,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub per: Option<Label>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tiers: Option<Box<Tiers>>,
}

impl Value {
    pub fn money(amount: Amount, currency: Currency, per: Option<Label>) -> Result<Self, String> {
        if amount < Amount::ZERO {
            return Err("a money `amount` cannot be negative. Record a discount as a claim of its own.".into());
        }
        Ok(Self::Money(Money { amount: amount.within_limits()?, currency, per, tiers: None }))
    }
}

pub(super) fn take(fields: &mut Fields) -> Result<Value, String> {
    let amount = required(fields.r#type, "amount", &mut fields.amount)?;
    let plain = Value::money(amount, required(fields.r#type, "currency", &mut fields.currency)?, fields.per.take())?;
    plain.qualified(fields.tiers.take().map(|tiers| *tiers), false).map_err(|(_, detail)| detail)
}

impl fmt::Display for Money {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.currency.display(self.amount))?;
        self.per.as_ref().map_or(Ok(()), |per| write!(f, " per {per}"))?;
        let Some(tiers) = &self.tiers else { return Ok(()) };
        tiers.steps.iter().try_for_each(|Tier { from, amount }| {
            let (from, amount) = (Amount::from(*from).grouped(0), self.currency.display(*amount));
            match tiers.mode {
                TierMode::Volume => write!(f, ", or {amount} each for {from} or more"),
                TierMode::Graduated => write!(f, ", then {amount} each from unit {from}"),
            }
        })
    }
}

impl Kind for Money {
    fn value_type(&self) -> ValueType {
        ValueType::Money
    }

    fn magnitude(&self) -> Option<Amount> {
        Some(self.amount)
    }

    fn scale(&self) -> String {
        format!("{} {:?}", self.currency, self.per)
    }

    fn price(&self) -> Option<&Money> {
        Some(self)
    }

    fn wording(&self) -> Option<&str> {
        None
    }

    fn agrees_with(&self, held: &Value) -> bool {
        held.price().is_some_and(|held| {
            self.amount == held.amount
                && self.currency == held.currency
                && self.per.as_ref().zip(held.per.as_ref()).is_none_or(|(seen, held)| is_the_same_basis(seen, held))
                && same_where_both_say(&self.tiers, &held.tiers)
        })
    }

    fn cells(&self) -> Cells {
        Cells {
            value: self.amount.to_string(),
            currency: Some(self.currency),
            per: self.per.clone(),
            tiers: self.tiers.clone(),
            ..Cells::default()
        }
    }
}

/// A page's `month` is the register's `seat per month`, with less said.
fn is_the_same_basis(seen: &str, held: &str) -> bool {
    let (seen, held) = (seen.to_lowercase(), held.to_lowercase());
    let parts = |per: &'_ str| {
        per.replace('/', " per ").split(" per ").map(|part| part.trim().to_owned()).collect::<HashSet<_>>()
    };
    parts(&seen).is_subset(&parts(&held)) || parts(&held).is_subset(&parts(&seen))
}
