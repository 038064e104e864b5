//! Finds the period that a figure is given for.

use crate::reading::tokens::{Gap, Kind, Token, is_at};
use crate::rules::CURRENT;
use crate::types::period::Period;

fn noun(token: &Token) -> Option<Period> {
    CURRENT.period_words.iter().find(|(_, nouns, _)| token.is(nouns)).map(|(period, ..)| *period)
}

fn adverb(token: &Token) -> Option<Period> {
    CURRENT.period_words.iter().find(|(_, _, adverbs)| token.is(adverbs)).map(|(period, ..)| *period)
}

/// The period that follows a figure: `/mo`, `a year`, `per seat, per month`, `monthly`, `p.a.`.
pub fn after(tokens: &[Token]) -> Option<Period> {
    const UNITS_BEFORE_IT: usize = 3;
    const LINKS: &str = "/ per a an each every";
    let mut at = 0;
    for _ in 0..UNITS_BEFORE_IT {
        at += usize::from(is_at(tokens, at, "(") || (is_at(tokens, at, ",") && is_at(tokens, at + 1, "per")));
        // A new line is about something else, unless a mail program has wrapped the sentence there.
        let first = tokens.get(at).filter(|token| token.gap != Gap::Line || ["per", "a"].contains(&token.text))?;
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
