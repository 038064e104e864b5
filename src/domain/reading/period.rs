//! The stretch of time that a price is for.

use super::tokens::{self, Gap, Kind, Token, is_at};
use crate::domain::types::serde_text::string_enum;

string_enum! {
    Period { Hour = "hour", Day = "day", Week = "week", Month = "month", Quarter = "quarter", Year = "year" }
}

const SPELLINGS: [(Period, &str, &str); 6] = [
    (Period::Hour, "hour hr h", "hourly"),
    (Period::Day, "day d", "daily"),
    (Period::Week, "week wk", "weekly pw"),
    (Period::Month, "month mo mth mon m", "monthly pcm"),
    (Period::Quarter, "quarter qtr", "quarterly"),
    (Period::Year, "year yr annum y", "yearly annually annual pa"),
];

fn noun(token: &Token) -> Option<Period> {
    SPELLINGS.iter().find(|(_, nouns, _)| token.is(nouns)).map(|(period, ..)| *period)
}

fn adverb(token: &Token) -> Option<Period> {
    SPELLINGS.iter().find(|(_, _, adverbs)| token.is(adverbs)).map(|(period, ..)| *period)
}

impl Period {
    /// The period in a claim's `per` (`month`, `seat per month`). A lone letter there may be a metre.
    pub fn within(per: &str) -> Option<Self> {
        tokens::split(per)
            .iter()
            .filter(|token| token.text.len() > 1)
            .find_map(|token| noun(token).or_else(|| adverb(token)))
    }

    pub fn contradicts(one: Option<Self>, other: Option<Self>) -> bool {
        one.zip(other).is_some_and(|(one, other)| one != other)
    }
}

/// The period that follows a figure: `/mo`, `a year`, `per seat, per month`, `monthly`, `p.a.`.
pub fn after(tokens: &[Token]) -> Option<Period> {
    const UNITS_BEFORE_IT: usize = 3;
    const LINKS: &str = "/ per a an each every";
    let mut at = 0;
    for _ in 0..UNITS_BEFORE_IT {
        at += usize::from(is_at(tokens, at, "(") || (is_at(tokens, at, ",") && is_at(tokens, at + 1, "per")));
        let first = tokens.get(at).filter(|token| token.gap != Gap::Line)?;
        if let Some(period) = adverb(first) {
            return Some(period);
        }
        if first.is("p") && is_at(tokens, at + 1, ". /") {
            return if is_at(tokens, at + 2, "a") { Some(Period::Year) } else { noun(tokens.get(at + 2)?) };
        }
        if first.is("for") && is_at(tokens, at + 1, "a the one") && !is_at(tokens, at + 3, "- '") {
            return noun(tokens.get(at + 2)?);
        }
        if first.is("each") && is_at(tokens, at + 1, LINKS) {
            at += 1;
            continue;
        }
        let unit = tokens.get(at + 1).filter(|unit| first.is(LINKS) && unit.kind == Kind::Word)?;
        if let Some(period) = noun(unit) {
            return Some(period);
        }
        at += 2;
    }
    None
}

/// The period that leads up to a figure: `the annual price is £290`.
pub fn before(tokens: &[Token]) -> Option<Period> {
    let links = tokens.iter().rev().take(3).take_while(|token| token.is("is of : at just only was")).count();
    match &tokens[..tokens.len() - links] {
        [.., period, price] if price.is("price fee cost rate charge subscription total") => adverb(period),
        _ => None,
    }
}
