//! Says what kind of value a claim has, and what its price is for.

use crate::claim::Claim;
use crate::claim::value::{Tax, TierMode, Value};
use crate::reading::document::Document;
use crate::reading::lang::cues::Cue;
use crate::reading::text::words::{Word, WordMark};
use crate::rules::CURRENT;
use crate::types::amount::Amount;
use crate::types::currency::Currency;
use crate::types::measure::Unit;
use crate::types::names::Label;

#[derive(Debug, PartialEq)]
pub enum Shape {
    Price(PriceShape),
    /// The value is a number, with its unit as the claim writes it.
    Number {
        unit: Option<Box<Label>>,
        /// The same unit is given here if it is one that converts.
        measures: Option<Unit>,
    },
    Percent,
    Stock,
    Text,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PriceShape {
    pub currency: Currency,
    pub period: Option<Unit>,
    /// The price is for one such period, and not for several.
    pub is_for_one_period: bool,
    /// This period is read from the claim's statement: `Storage, monthly`.
    pub period_in_words: Option<Unit>,
    /// The price is for this unit of weight or size. The unit is `Piece` if the price is for more than one piece.
    pub size: Option<Unit>,
    /// The price counts this noun: the `page` of `per page`.
    pub counts: Option<Word>,
    pub is_per_head: bool,
    pub is_one_off: bool,
    pub tax: Option<Tax>,
    pub tiers: Option<TierMode>,
}

pub(super) fn shape_of(claim: &Claim, statement: &Document) -> Shape {
    match &claim.value {
        Value::Money(money) => {
            let per = money.per.as_deref().map(|per| CURRENT.tables().per(per)).unwrap_or_default();
            let basis = money.per.as_deref().map(|per| statement.beside(per));
            let basis_nouns = basis.iter().flat_map(|basis| (0..basis.len()).map(move |at| (basis, at)));
            let stated = (1..statement.len())
                .filter(|at| statement.has(at - 1, Cue::PER) && !statement.has(at - 1, Cue::ARTICLE));
            let nouns = basis_nouns
                .chain(stated.map(|at| (statement, at)))
                .filter(|(text, at)| text.is_content(*at) && text.pieces[*at].unit.is_none());
            Shape::Price(PriceShape {
                currency: money.currency,
                period: per.time.map(|time| time.unit),
                is_for_one_period: per.time.is_some_and(|time| time.amount == Amount::ONE),
                period_in_words: (0..statement.len())
                    .filter(|at| {
                        statement.has(*at, Cue::RECURRING) || (*at > 0 && statement.has(at - 1, Cue::PER | Cue::EACH))
                    })
                    .find_map(|at| statement.pieces[at].unit.filter(|unit| unit.is_time())),
                size: per
                    .size
                    .filter(|size| size.unit != Unit::Piece || size.amount != Amount::ONE)
                    .map(|size| size.unit),
                counts: nouns.clone().next().map(|(text, at)| text.pieces[at].word),
                is_per_head: nouns.clone().any(|(text, at)| text.has(at, Cue::HEAD)),
                is_one_off: per.time.is_none()
                    && (statement.any(0..statement.len(), Cue::ONE_OFF)
                        || nouns.clone().any(|(text, at)| text.has(at, Cue::ONE_OFF))),
                tax: money.tax,
                tiers: money.tiers.as_ref().map(|tiers| tiers.mode),
            })
        }
        Value::Number(_) if CURRENT.percentage(&claim.value).is_some() => Shape::Percent,
        Value::Number(number) => {
            let measures = number.unit.as_ref().and_then(|unit| {
                statement
                    .beside(unit)
                    .pieces
                    .first()?
                    .unit
                    .or_else(|| CURRENT.tables().unit_named(&unit.to_lowercase()))
            });
            Shape::Number { unit: number.unit.clone().map(Box::new), measures }
        }
        Value::Stock(_) => Shape::Stock,
        Value::Text(_) => Shape::Text,
    }
}

/// Returns one word for all units of time, another for all units of data, and so on.
pub fn kind_of_unit(unit: Unit) -> Word {
    let kind = match unit {
        _ if unit.is_time() => Unit::Day,
        Unit::Megabyte | Unit::Terabyte => Unit::Gigabyte,
        _ => unit,
    };
    Word::of(kind.as_str()).marked(WordMark::Unit)
}

/// Returns the word that stands for the unit at `at`, by which two counts are known to be in the same unit.
pub fn unit_word(text: &Document, at: usize) -> Option<Word> {
    let piece = text.pieces.get(at)?;
    match piece.unit {
        Some(unit) => Some(kind_of_unit(unit)),
        None if text.has(at, Cue::HEAD) => Some(Word::EMPTY.marked(WordMark::Unit)),
        None => text.is_content(at).then(|| piece.word.marked(WordMark::Unit)),
    }
}
