//! A sum of money or a percentage that a text gives.

use serde::{Deserialize, Serialize};

use super::amount::Amount;
use super::denomination::Denomination;
use super::numeral::{DecimalMark, NumeralValues};
use super::period::Period;
use super::serde_text::is_default;

/// A figure as the ledger keeps it: parsed, and without its text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Figure {
    /// Where either decimal mark would fit, this amount takes the point as the decimal mark.
    pub amount: Amount,
    /// An ambiguous numeral such as `1.299` has this second amount, which takes the comma as the decimal mark.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub with_comma: Option<Amount>,
    pub unit: Denomination,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub per: Option<Period>,
    /// A figure like `TRY 3` or `5 KM` is money only if a cited claim has that currency, or the reader finds more
    /// clues.
    #[serde(default, skip_serializing_if = "is_default")]
    pub doubtful: bool,
    /// The figure is said like `one forty-nine`, which may be either of its amounts whatever the currency's custom.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_spoken_short: bool,
}

impl Figure {
    pub fn new(readings: NumeralValues, unit: Denomination) -> Self {
        let with_comma = Some(readings.comma).filter(|comma| *comma != readings.point);
        Self { amount: readings.point, with_comma, unit, per: None, doubtful: false, is_spoken_short: false }
    }

    pub fn readings(&self) -> NumeralValues {
        NumeralValues { point: self.amount, comma: self.with_comma.unwrap_or(self.amount) }
    }

    /// Returns each amount that the figure could mean.
    pub fn amounts(&self) -> impl Iterator<Item = Amount> + use<> {
        [self.amount].into_iter().chain(self.with_comma)
    }

    /// Writes the figure like `12.5 GBP` or `30 dollar`. Stored rows hold this text, so its form may not change.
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
