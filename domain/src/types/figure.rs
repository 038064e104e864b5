//! A sum of money or a percentage that a text gives.

use serde::{Deserialize, Serialize};

use super::amount::Amount;
use super::denomination::Denomination;
use super::numeral::{DecimalMark, Readings};
use super::period::Period;
use super::serde_text::is_default;

/// A figure as the ledger keeps it: parsed, and without its text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Figure {
    /// Read with a decimal point, where both conventions fit.
    pub amount: Amount,
    /// The other reading of the likes of `1.299`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub with_comma: Option<Amount>,
    pub unit: Denomination,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub per: Option<Period>,
    /// `TRY 3`, `5 KM`: money only if a cited claim is in that currency, or the reader finds more to go by.
    #[serde(default, skip_serializing_if = "is_default")]
    pub doubtful: bool,
    /// It is said as `one forty-nine`, which is either of its amounts whatever the currency's custom.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_spoken_short: bool,
}

impl Figure {
    pub fn new(readings: Readings, unit: Denomination) -> Self {
        let with_comma = Some(readings.comma).filter(|comma| *comma != readings.point);
        Self { amount: readings.point, with_comma, unit, per: None, doubtful: false, is_spoken_short: false }
    }

    pub fn readings(&self) -> Readings {
        Readings { point: self.amount, comma: self.with_comma.unwrap_or(self.amount) }
    }

    /// Each amount that it could be.
    pub fn amounts(&self) -> impl Iterator<Item = Amount> + use<> {
        [self.amount].into_iter().chain(self.with_comma)
    }

    /// `12.5 GBP`, `30 dollar`. Stored rows hold this, so it may not change.
    pub fn label(&self) -> String {
        format!("{} {}", self.amount.without_trailing_zeros(), self.unit)
    }

    pub fn is_money(&self) -> bool {
        !matches!(self.unit, Denomination::Percent | Denomination::Bare)
    }

    pub fn reads_as(&self, amount: Amount, custom: Option<DecimalMark>) -> bool {
        let readings = self.readings();
        custom
            .filter(|_| !self.is_spoken_short)
            .map_or(readings.point == amount || readings.comma == amount, |mark| readings.by(mark) == amount)
    }
}
