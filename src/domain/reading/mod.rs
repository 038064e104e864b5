//! Finds the money figures and percentages in a text, in time linear in its length.
//!
//! `plain` strips markup, `tokens` splits what is left, and `scan` looks around each number for one of the `units`.

pub mod check;
mod number;
mod period;
mod plain;
pub mod quote;
mod scan;
mod tokens;
mod units;

use std::ops::Range;

use super::claim::value::{Money, Value};
use super::rules::CURRENT;
use super::types::denomination::Denomination;
use super::types::figure::Figure;
use super::types::numeral::Readings;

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

pub fn figures_in(value: &Value) -> Vec<Figure> {
    scan(value.wording().unwrap_or("")).into_iter().map(|found| found.figure).collect()
}

/// A statement that spells out the price would go on telling it after the value is withheld or changed.
pub fn repeats_its_amount(statement: &str, value: &Value) -> bool {
    let Some(Money { amount, currency, .. }) = value.price() else { return false };
    statement.contains(|c: char| c.is_numeric() || c.is_whitespace())
        && scan(statement)
            .iter()
            .any(|found| !found.figure.doubtful && CURRENT.states(&found.figure, *amount, *currency))
}
