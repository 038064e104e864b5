//! Finds the money figures and percentages in a text, in time linear in its length.
//!
//! `plain` strips markup, `tokens` splits what is left, and `scan` looks around each number for one of the `units`.

mod number;
mod period;
mod plain;
mod scan;
mod tokens;
mod units;

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::types::amount::Amount;
use super::types::currency::Currency;
use super::types::numeral::{DecimalMark, Readings};
use super::types::serde_text::is_default;

pub use super::types::denomination::Denomination;
pub use period::Period;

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

#[derive(Clone, Debug)]
pub struct Found {
    pub figure: Figure,
    /// Where it stands in the original text.
    pub span: Range<usize>,
}

pub fn scan(text: &str) -> Vec<Found> {
    let plain = plain::Plain::of(text);
    let tokens = tokens::split(&plain.text);
    let mut found = scan::figures(&tokens);
    for each in &mut found {
        each.span = plain.original(&each.span);
    }
    found
}

/// Splits `14 days` or `29` into its number, as a bare figure, and the words after it.
pub fn leading_number(text: &str) -> Option<(Figure, &str)> {
    let text = text.trim();
    let in_numeral = |c: char| c.is_ascii_digit() || c == '-' || crate::domain::types::numeral::separates_groups(c);
    let (numeral, rest) = text.split_at(text.find(|c| !in_numeral(c)).unwrap_or(text.len()));
    Some((Figure::new(Readings::of(numeral.trim_end())?, Denomination::Bare), rest))
}

/// The currency that a sign, code or word names by itself: `£`, `usd`, `euros`.
pub fn denomination_named(text: &str) -> Option<Denomination> {
    let tokens = tokens::split(text);
    let unit = units::starting(&tokens).filter(|(unit, length)| *length == tokens.len() && !unit.minor);
    unit.map(|(unit, _)| unit.denomination).filter(|denomination| *denomination != Denomination::Percent)
}

#[cfg(test)]
mod tests;
