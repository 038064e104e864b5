//! Reads a message, in time linear in its length. Replay never runs this, so it can improve with every release.
//!
//! | Step | Files |
//! |---|---|
//! | Text to tokens | `plain`, `latex`, `tokens`, `words`, `cues`, `text`, `layout` |
//! | Figures | `scan`, `number`, `units`, `cldr`, `period`, `unsigned`, `roles`, `when` |
//! | Terms | `terms`, `percentages`, `stock` |
//! | What each is about | `names`, `mentions`, `options`, `narrowing`, `ties` |
//! | The turns before | `conversation`, `topic`, `records` |
//! | How one follows from others | `quantities`, `sizes`, `workings` |
//! | All of it | `message`, `check` |

pub mod check;
pub mod conversation;
mod cues;
mod extract;
mod lang;
pub mod link;
mod mentions;
mod message;
mod narrowing;
mod options;
pub mod origins;
mod percentages;
mod quantities;
pub mod quote;
mod records;
mod roles;
mod sizes;
mod stock;
mod terms;
mod text;
mod ties;
mod topic;
mod unsigned;
mod when;
pub mod workings;

use std::ops::Range;

use extract::{number, period, scan};
use lang::currencies as units;
pub use link::index as names;
use text::{latex, layout, plain, tokens, words};

use super::claim::value::Value;
use super::rules::CURRENT;
use super::types::denomination::Denomination;
use super::types::figure::Figure;
use super::types::numeral::Readings;
use crate::claim::price::Price;
use crate::types::time::Time;

#[derive(Clone, Debug)]
pub struct Found {
    pub figure: Figure,
    /// Where it stands in the original text.
    pub span: Range<usize>,
    tokens: Range<usize>,
    /// As in `Unit`.
    codes: &'static str,
}

pub fn scan(text: &str) -> Vec<Found> {
    let plain = plain::Plain::of(text);
    figures(&plain, &tokens::split(&plain.text))
}

fn figures(plain: &plain::Plain, tokens: &[tokens::Token]) -> Vec<Found> {
    let mut found = scan::figures(tokens);
    found.iter_mut().for_each(|each| each.span = plain.original(&each.span));
    found
}

/// Splits `14 days` or `29` into its number, as a bare figure, and the words after it.
pub fn leading_number(text: &str) -> Option<(Figure, &str)> {
    let text = text.trim();
    let in_numeral = |c: char| c.is_ascii_digit() || c == '-' || crate::types::numeral::separates_groups(c);
    let (numeral, rest) = text.split_at(text.find(|c| !in_numeral(c)).unwrap_or(text.len()));
    Some((Figure::new(Readings::of(numeral.trim_end())?, Denomination::Bare), rest))
}

/// The currency that a sign, code or word names by itself: `£`, `usd`, `euros`.
pub fn denomination_named(text: &str) -> Option<Denomination> {
    sign_named(text).map(|sign| sign.denomination)
}

pub use units::Unit as Sign;

pub fn sign_named(text: &str) -> Option<Sign> {
    let tokens = tokens::split(text);
    let unit = units::starting(&tokens)
        .filter(|(unit, length)| *length == tokens.len() && !unit.minor && unit.form != units::Form::DoubtfulWord);
    unit.map(|(unit, _)| unit).filter(|unit| unit.denomination != Denomination::Percent)
}

pub fn figures_in(value: &Value) -> Vec<Figure> {
    scan(value.wording().unwrap_or("")).into_iter().map(|found| found.figure).collect()
}

/// A statement that spells out the price would go on telling it after the value is withheld or changed.
pub fn repeats_its_amount(statement: &str, value: &Value) -> bool {
    let Some(price) = Price::at(Time::default(), value, None) else { return false };
    statement.contains(|c: char| c.is_numeric() || c.is_whitespace())
        && scan(statement).iter().any(|found| {
            !found.figure.doubtful
                && price.tiers().any(|tier| CURRENT.states(&found.figure, tier.amount, price.money.currency))
        })
}
