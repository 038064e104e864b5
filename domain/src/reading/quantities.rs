//! The numbers in a text that a price may be multiplied by: `8 seats`, `× 3`, `15 of 30 days`.

use super::cues::Cue;
use super::mentions::Mention;
use super::text::{Text, within};
use super::tokens::Kind;
use super::{Found, number};
use crate::rules::CURRENT;
use crate::types::amount::Amount;
use crate::types::period::Period;

const MOST: usize = 200;

#[derive(Clone, Copy, Debug)]
pub struct Quantity {
    pub amount: Amount,
    /// The 30 of `15 of 30 days`.
    pub out_of: Option<Amount>,
    /// It counts nights or months, so a price for one of those cannot be its multiple.
    pub period: Option<Period>,
    /// It plainly counts what is being bought.
    pub is_ordered: bool,
    /// Its first token.
    pub at: usize,
}

/// In order.
pub fn quantities(text: &Text, figures: &[Found], mentions: &[Mention]) -> Vec<Quantity> {
    let (mut found, mut at) = (Vec::new(), 0);
    while at < text.len() && found.len() < MOST {
        let whole = |amount: u64, out_of: Option<u64>| Quantity {
            amount: amount.into(),
            out_of: out_of.map(Amount::from),
            period: None,
            is_ordered: false,
            at,
        };
        let is_two = text.is(at, "both twice") || (text.is(at, "each") && text.is(at + 1, "way"));
        found.extend(is_two.then(|| whole(2, None)));
        // `Half price` is a discount, and needs a claim.
        let is_half = text.is(at, "halfway")
            || (text.is(at, "half") && text.says(text.after(at + 1, 4), "month year period cycle day hour"));
        found.extend(is_half.then(|| whole(1, Some(2))));
        let is_a_week = text.is(at, "a")
            && text.is(at + 1, "week")
            && within(figures, &text.before(at, 1), |found| &found.tokens).is_empty();
        found.extend(is_a_week.then(|| Quantity { period: Some(Period::Day), ..whole(7, None) }));
        let Some(number) = number::starting(&text.tokens[at..], true) else {
            at += 1;
            continue;
        };
        let (place, amount) = (at..at + number.length, number.readings.point);
        let is_named = |place| within(mentions, &place, |mention| &mention.place).iter().any(Mention::is_sure);
        let counted = text
            .after(place.end, 3)
            .take_while(|at| text.is(*at, "-") || (text.is_kind(*at, Kind::Word) && !text.has(*at, Cue::FILLER)));
        let period =
            counted.clone().take(2).find_map(|at| CURRENT.period_in(text.tokens[at].text.trim_end_matches('s')));
        let is_a_cell =
            (!text.runs_on(at) || text.is(at - 1, "|")) && (!text.runs_on(place.end) || text.is(place.end, "|"));
        let is_ordered = text.is(place.end, "× x *")
            || counted.clone().any(|at| text.is(at, "seats users people licences licenses nights units tickets"))
            || (text.runs_on(place.end)
                && within(
                    mentions,
                    &(place.end..place.end + if text.is(place.end + 1, "-") { 3 } else { 1 }),
                    |mention| &mention.place,
                )
                .iter()
                .any(|mention| mention.is_sure() || mention.could_be_sure())
                && text.after(place.end, 6).any(|at| text.is_plural(at)));
        let counts = counted.into_iter().any(|at| {
            (text.is_plural(at) && !text.is(at, "stars baths bedrooms bathrooms inches"))
                || is_named(at..at + 1)
                || text.is(at, "people x month year night day week seat user")
        }) || text.is(place.end, "× *")
            || text.before(at, 2).any(|at| text.is(at, "x × * qty quantity"))
            || text.before(at, 1).any(|at| text.is(at, "for of per first next"))
            || is_a_cell;
        if counts || is_ordered || text.is(place.end, "of /") {
            let whole = text.after(place.end, 3).find(|at| !text.is(*at, "of the /")).filter(|at| *at > place.end);
            let out_of = whole
                .and_then(|at| number::starting(&text.tokens[at..], false))
                .map(|whole| whole.readings.point)
                .filter(|whole| amount < *whole);
            let is_free = within(figures, &place, |found| &found.tokens).iter().all(|found| found.figure.doubtful)
                && !is_named(place.clone());
            found.extend((is_free && (amount > 1.into() || out_of.is_some())).then_some(Quantity {
                amount,
                out_of,
                period,
                is_ordered: is_ordered && out_of.is_none(),
                at,
            }));
        }
        at = place.end;
    }
    found
}
