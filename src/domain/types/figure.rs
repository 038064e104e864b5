//! A sum of money or a percentage that a text gives.

use serde::{Deserialize, Serialize};

use super::amount::Amount;
use super::currency::Currency;
use super::denomination::Denomination;
use super::numeral::{DecimalMark, Readings};
use super::serde_text::is_default;
use crate::domain::reading::Period;

/// A figure as the ledger keeps it: parsed, and without its text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Figure {
    /// Read with a decimal point, where both conventions fit.
    pub amount: Amount,
    /// The other reading of the likes of `1.299`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub with_comma: Option<Amount>,
    pub unit: Denomination,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub per: Option<Period>,
    /// `TRY 3`, `5 KM`: money only if a cited claim is in that currency.
    #[serde(default, skip_serializing_if = "is_default")]
    pub doubtful: bool,
}

impl Figure {
    pub fn new(readings: Readings, unit: Denomination) -> Self {
        let with_comma = Some(readings.comma).filter(|comma| *comma != readings.point);
        Self { amount: readings.point, with_comma, unit, per: None, doubtful: false }
    }

    pub fn readings(&self) -> Readings {
        Readings { point: self.amount, comma: self.with_comma.unwrap_or(self.amount) }
    }

    pub fn is_money(&self) -> bool {
        !matches!(self.unit, Denomination::Percent | Denomination::Bare)
    }

    /// The reading to show when no claim settles it. Few prices have three decimals.
    pub fn likely_amount(&self) -> Amount {
        let readings = self.readings();
        let has_decimals = self.unit.currency().is_none_or(|currency| currency.decimals() > 0);
        self.unit.custom().filter(|_| has_decimals).map_or(readings.point.max(readings.comma), |mark| readings.by(mark))
    }

    pub fn reads_as(&self, amount: Amount, custom: Option<DecimalMark>) -> bool {
        let readings = self.readings();
        custom.map_or(readings.point == amount || readings.comma == amount, |mark| readings.by(mark) == amount)
    }

    /// Whether this could be that sum of money, whatever the period.
    pub fn states(&self, amount: Amount, currency: Currency) -> bool {
        self.unit.admits(currency) && self.reads_as(amount, currency.custom())
    }

    /// Whether two written figures say the same, whatever the period.
    pub fn agrees_with(&self, other: &Self) -> bool {
        self.unit.overlaps(other.unit) && self.reads_as(other.likely_amount(), other.unit.custom())
    }
}
