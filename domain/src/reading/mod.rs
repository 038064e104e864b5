//! Reads a message, in time linear in its length. Replay never runs the reader, so every release can improve it.
//!
//! Each stage takes what the stages before it made, and changes none of that.
//!
//! | Folder | Makes |
//! |---|---|
//! | `text`, `scan`, `document` | A `Document`: pieces, figures and layout |
//! | `lang` | The cues of each piece. No other folder knows a word of any language. |
//! | `link` | The names of claims in the text |
//! | `extract` | The text's counts, times and unsigned prices |
//! | `order` | What the buyer has chosen so far |
//! | `classify` | Which words belong to each figure, and what it is given as |
//! | `formula` | What each figure, term and promise ought to be |
//! | `second` | A question for a model, and the reading once its answer is merged in |
//!
//! `turns` reads the earlier turns into a `conversation`, `tool_calls` sets a search's criteria aside, and `check` runs it all.
//! `search` ranks claims by the same words.
#![expect(clippy::single_range_in_vec_init, reason = "a list of spans often has only one")]

pub mod check;
mod classify;
pub mod conversation;
mod document;
mod extract;
mod figure_mention;
mod formula;
mod lang;
mod link;
mod order;
pub mod origins;
mod products;
mod quoted;
mod scan;
mod search;
pub mod second;
#[cfg(test)]
mod tests;
mod text;
pub mod tool_calls;
mod turns;

use std::ops::Range;

pub use conversation::Readers;
use lang::Language;
use lang::currencies as units;
pub use link::index::{Index, Names};
pub use text::words::stem;
use text::{plain, tokens};

use super::claim::value::Value;
use super::rules::CURRENT;
use super::types::denomination::Denomination;
use super::types::figure::Figure;
use super::types::numeral::NumeralValues;
use crate::claim::price::Price;
use crate::types::time::Time;

#[derive(Clone, Debug)]
pub struct FoundFigure {
    pub figure: Figure,
    /// The figure takes up these bytes of the original text.
    pub span: Range<usize>,
}

pub fn scan(text: &str) -> Vec<FoundFigure> {
    let plain = plain::Plain::of(text);
    let tokens = tokens::split(&plain.text);
    let found = scan::figures::figures(&tokens, Language::of(&tokens, Language::default()));
    let bytes = |span: &Range<usize>| plain.original(&(tokens[span.start].span.start..tokens[span.end - 1].span.end));
    found.into_iter().map(|found| FoundFigure { figure: found.figure, span: bytes(&found.tokens) }).collect()
}

/// Splits `14 days` or `29` into its number, as a bare figure, and the words after it.
pub fn leading_number(text: &str) -> Option<(Figure, &str)> {
    let text = text.trim();
    let in_numeral = |c: char| c.is_ascii_digit() || c == '-' || crate::types::numeral::separates_groups(c);
    let (numeral, rest) = text.split_at(text.find(|c| !in_numeral(c)).unwrap_or(text.len()));
    Some((Figure::new(NumeralValues::of(numeral.trim_end())?, Denomination::Bare), rest))
}

/// Returns the currency that a sign, code or word names by itself: `£`, `usd`, `euros`.
pub fn denomination_named(text: &str) -> Option<Denomination> {
    sign_named(text).map(|sign| sign.denomination)
}

pub use units::Unit as Sign;

pub fn sign_named(text: &str) -> Option<Sign> {
    let tokens = tokens::split(text);
    let unit = units::starting(&tokens).filter(|(unit, length)| {
        *length == tokens.len() && !unit.minor && unit.form != units::UnitSpelling::DoubtfulWord
    });
    unit.map(|(unit, _)| unit).filter(|unit| unit.denomination != Denomination::Percent)
}

pub fn figures_in(value: &Value) -> Vec<Figure> {
    scan(value.wording().unwrap_or("")).into_iter().map(|found| found.figure).collect()
}

/// Returns whether a claim's statement spells out its price.
/// Such a statement would go on telling the price after the value is withheld or changed.
pub fn repeats_its_amount(statement: &str, value: &Value) -> bool {
    let Some(price) = Price::at(Time::default(), value, None) else { return false };
    statement.contains(|c: char| c.is_numeric() || c.is_whitespace())
        && scan(statement).iter().any(|found| {
            !found.figure.doubtful
                && price.tiers().any(|tier| CURRENT.states(&found.figure, tier.amount, price.money.currency))
        })
}
