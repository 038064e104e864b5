//! A price: `£29.00 per month`.

use std::collections::HashSet;
use std::fmt;

use serde::Serialize;
use utoipa::ToSchema;

use super::{
    Cells, Fields, Qualifiers, Tier, TierMode, Tiers, Value, ValueKind, ValueType, required, same_where_both_say,
};
use crate::types::amount::Amount;
use crate::types::currency::Currency;
use crate::types::names::Label;
use crate::types::serde_text::{is_default, string_enum};

string_enum! {
    /// Whether an amount has tax in it.
    Tax { Included = "included", Excluded = "excluded" }
}

impl Tax {
    pub fn in_words(self) -> &'static str {
        match self {
            Self::Included => "including tax",
            Self::Excluded => "excluding tax",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[schema(title = "MoneyValue")]
pub struct Money {
    pub amount: Amount,
    pub currency: Currency,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub per: Option<Label>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tiers: Option<Box<Tiers>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tax: Option<Tax>,
    /// It is a "from" price, and backs only a figure that is worded as a starting price.
    #[serde(default, skip_serializing_if = "is_default")]
    pub at_least: bool,
    /// It is a ceiling: any smaller amount is backed too.
    #[serde(default, skip_serializing_if = "is_default")]
    pub at_most: bool,
}

impl Value {
    pub fn money(amount: Amount, currency: Currency, per: Option<Label>) -> Result<Self, String> {
        if amount < Amount::ZERO {
            return Err("a money `amount` cannot be negative. Record a discount as a claim of its own.".into());
        }
        Ok(Self::Money(Money {
            amount: amount.within_limits()?,
            currency,
            per,
            tiers: None,
            tax: None,
            at_least: false,
            at_most: false,
        }))
    }
}

pub(super) fn take(fields: &mut Fields) -> Result<Value, String> {
    let amount = required(fields.r#type, "amount", &mut fields.amount)?;
    let plain = Value::money(amount, required(fields.r#type, "currency", &mut fields.currency)?, fields.per.take())?;
    let qualifiers = Qualifiers {
        tiers: fields.tiers.take(),
        at_most: fields.at_most.take().unwrap_or(false),
        at_least: fields.at_least.take().unwrap_or(false),
        tax: fields.tax.take(),
    };
    plain.qualified(qualifiers).map_err(|(_, detail)| detail)
}

/// These flags say which qualifiers a file has a column for. A file that is silent on a qualifier leaves it as it is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, serde::Deserialize)]
pub struct StatedQualifiers {
    pub tax: bool,
    pub at_least: bool,
    pub at_most: bool,
}

impl Value {
    /// A new amount from a file or a source must not turn a "from" price into a firm one, or lose its tax basis.
    pub fn inheriting(&self, old: &Self, stated: StatedQualifiers) -> Self {
        let (Some(new), Some(old)) = (self.price(), old.price()) else { return self.clone() };
        Self::Money(Money {
            tax: if stated.tax { new.tax } else { new.tax.or(old.tax) },
            at_least: new.at_least || (old.at_least && !stated.at_least && !new.at_most),
            at_most: new.at_most || (old.at_most && !stated.at_most && !new.at_least),
            ..new.clone()
        })
    }
}

impl fmt::Display for Money {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.at_least {
            "from "
        } else if self.at_most {
            "up to "
        } else {
            ""
        })?;
        f.write_str(&self.currency.display(self.amount))?;
        self.per.as_ref().map_or(Ok(()), |per| write!(f, " per {per}"))?;
        self.tax.map_or(Ok(()), |tax| write!(f, " {}", tax.in_words()))?;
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

impl ValueKind for Money {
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
                && self.is_for_the_same_as(held)
                && same_where_both_say(&self.tiers, &held.tiers)
                && same_where_both_say(&self.tax, &held.tax)
        })
    }

    fn cells(&self) -> Cells {
        Cells {
            value: self.amount.to_string(),
            currency: Some(self.currency),
            per: self.per.clone(),
            qualifiers: Qualifiers {
                tiers: self.tiers.clone(),
                at_most: self.at_most,
                at_least: self.at_least,
                tax: self.tax,
            },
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

impl Money {
    /// Returns whether two prices are for the same period and unit, as far as both say.
    pub fn is_for_the_same_as(&self, other: &Self) -> bool {
        self.per.as_ref().zip(other.per.as_ref()).is_none_or(|(own, other)| is_the_same_basis(own, other))
    }
}
