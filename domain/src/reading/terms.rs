//! Finds what a message states beside money: `30 days`, `unlimited users`, `20%`, `sold out`.

use std::sync::Arc;

use super::cues::{self, Cue};
use super::mentions::{Mention, Strength};
use super::names::{Entry, Kind, Shape};
use super::text::{Place, within};
use super::ties::{Clause, Nearness, Scene};
use super::words::Word;
use super::{Found, number, tokens};
use crate::limits;
use crate::records::ties::{Says, Term, Tie};
use crate::types::amount::Amount;
use crate::types::denomination::Denomination;
use crate::types::names::Label;

/// Units that convert, each with its size in the smallest. A month is 30 days, and a twelfth of a year.
const SCALES: [&[(&str, u64)]; 3] = [
    &[("minute", 1), ("hour", 60), ("day", 1_440), ("week", 10_080), ("month", 43_200)],
    &[("month", 1), ("year", 12)],
    &[("mb", 1), ("gb", 1_000), ("tb", 1_000_000)],
];

pub struct FoundTerm {
    pub term: Term,
    pub place: Place,
    pub claims: Vec<Arc<Entry>>,
}

pub fn found(says: Says, place: &Place, claims: Vec<Arc<Entry>>, clear: bool) -> FoundTerm {
    let about = claims.iter().map(|claim| claim.key.clone()).collect();
    FoundTerm { term: Term { says, tie: Tie { about, clear, ..Tie::default() } }, place: place.clone(), claims }
}

fn unit_of(claim: &Entry) -> Option<&Label> {
    if let Shape::Number { unit } = &claim.shape { unit.as_ref() } else { None }
}

/// The `days` of `working days`, and the `calls` of `calls per month`.
fn noun_of(unit: &str) -> Word {
    let counted =
        unit.split('/').next().unwrap_or(unit).split(' ').take_while(|word| !["per", "a", "of"].contains(word));
    cues::look_up(counted.last().unwrap_or(unit)).0
}

fn size_on(scale: &[(&str, u64)], unit: Word) -> Option<u64> {
    scale.iter().find(|(name, _)| cues::look_up(name).0 == unit).map(|(_, size)| *size)
}

fn converted(amount: Amount, from: Word, to: Word) -> Option<Amount> {
    let on = |scale: &&[(&str, u64)]| amount.times(size_on(scale, from)?)?.over(size_on(scale, to)?.into());
    if from == to { Some(amount) } else { SCALES.iter().find_map(on).map(Amount::without_trailing_zeros) }
}

impl Scene<'_> {
    /// In order. What is tied to nothing is left out, unless it offers a discount.
    pub fn terms(&self, figures: &[Found], cited: &[Arc<Entry>], by_buyer: &dyn Fn(Amount) -> bool) -> Vec<FoundTerm> {
        let percentages =
            figures.iter().filter(|found| found.figure.unit == Denomination::Percent).take(limits::TIED_FIGURES);
        let mut terms: Vec<FoundTerm> = percentages.filter_map(|found| self.percentage(found, cited)).collect();
        self.part_stacked(&mut terms, cited);
        terms.extend(self.numbers(figures, by_buyer));
        terms.extend(self.stock());
        terms.sort_by_key(|found| found.place.start);
        terms.dedup_by(|later, earlier| later.place.start < earlier.place.end);
        terms.truncate(limits::TIED_FIGURES);
        terms
    }

    /// Any word of a claim's name in the term's own sentence will do, since its unit already says much.
    pub fn named_beside(&self, clause: &Clause, wanted: &dyn Fn(&Entry) -> bool) -> Vec<Arc<Entry>> {
        let mut mentions: Vec<&Mention> = self.mentions_in(&clause.place()).iter().collect();
        mentions.retain(|mention| {
            (mention.place.clone())
                .any(|at| !self.text.has(at, Cue::GENERIC | Cue::CATEGORY) && !clause.anchor.contains(&at))
        });
        // The `back` of "Money-back guarantee" is in too many sentences.
        let is_an_end = |mention: &Mention| {
            mention.names.iter().any(|name| {
                [name.words().first(), name.words().last()].contains(&Some(&self.text.words[mention.place.start]))
            })
        };
        mentions.retain(|mention| mention.strength > Strength::Hint || mention.place.len() > 1 || is_an_end(mention));
        let mut claims: Vec<Arc<Entry>> = mentions.iter().flat_map(|mention| self.claims_of(mention, wanted)).collect();
        claims.sort_by(|one, other| one.key.cmp(&other.key));
        claims.dedup_by(|one, other| one.key == other.key);
        self.narrow_by(&mut claims, &clause.place(), std::slice::from_ref(&clause.anchor), false);
        claims.truncate(limits::TIES);
        claims
    }

    fn numbers(&self, figures: &[Found], by_buyer: &dyn Fn(Amount) -> bool) -> Vec<FoundTerm> {
        let text = self.text;
        if self.names.all(Kind::Numbers).next().is_none() {
            return Vec::new();
        }
        let (mut said, mut at) = (Vec::new(), 0);
        while at < text.len() && said.len() < limits::TIED_FIGURES {
            let number = number::starting(&text.tokens[at..], true);
            let is_one = text.is(at, "a") && text.says(text.before(at, 1), "lasts last");
            let after = at + number.map_or(1, |number| number.length);
            let unit = text
                .after(after, 2)
                .find(|at| !text.is(*at, "-"))
                .filter(|at| text.is_kind(*at, tokens::Kind::Word) && !text.has(*at, Cue::FILLER));
            if let Some(unit) = unit.filter(|_| number.is_some() || is_one || text.is(at, "unlimited")) {
                let is_range = text
                    .before(at, 1)
                    .any(|link| text.is(link, "- to") && link > 0 && text.is_kind(link - 1, tokens::Kind::Numeral));
                if !is_range && within(figures, &(at..after), |found| &found.tokens).is_empty() {
                    said.push((at..unit + 1, number.map(|number| number.readings.point).or(is_one.then(|| 1.into()))));
                }
            }
            at = after;
        }
        let anchors: Vec<Place> = said.iter().map(|(place, _)| place.clone()).collect();
        let term = |(index, (place, amount)): (usize, &(Place, Option<Amount>))| {
            self.number(&anchors, index, *amount, by_buyer)
                .map(|(says, claims, clear)| found(says, place, claims, clear))
        };
        said.iter().enumerate().filter_map(term).collect()
    }

    /// `in 2 days`, `a 30-minute call`, `2 days before`, `refunds take 5 days`. `before` is the word that leads to it.
    fn is_another_time(&self, clause: &Clause, before: Option<usize>) -> bool {
        let (text, next) = (self.text, self.text.after(clause.anchor.end, 1));
        let is_of_a_thing = next.clone().any(|at| {
            text.is_kind(at, tokens::Kind::Word) && !text.has(at, Cue::FILLER | Cue::BREAK) && !text.is(at, "long free")
        });
        let says_what = text.says(clause.place(), "trial try window guarantee warranty");
        before.is_some_and(|at| {
            text.is(at, "in after first next past every your extra another")
                || (text.is(at, "last") && text.is(at.wrapping_sub(1), "the"))
        }) || (is_of_a_thing
            && self.mentions_in(&text.after(clause.anchor.end, 2)).is_empty()
            && !text.says(next.clone(), "from of"))
            || text.says(next.clone(), "before into")
            || (!says_what && (text.says(next, "free") || text.any(clause.lead.clone(), Cue::DELAY)))
    }

    fn number(
        &self,
        anchors: &[Place],
        index: usize,
        amount: Option<Amount>,
        by_buyer: &dyn Fn(Amount) -> bool,
    ) -> Option<(Says, Vec<Arc<Entry>>, bool)> {
        let (text, place) = (self.text, &anchors[index]);
        // `100,000 API calls` has its unit one word on.
        let nouns = [place.end - 1].into_iter().chain(
            text.after(place.end, 1).filter(|at| !text.is(*at - 1, "business working") && !text.is(*at, "left ago")),
        );
        let nouns: Vec<Word> = nouns.map(|at| text.words[at]).collect();
        let noun_for = |claim: &Entry| {
            let own = noun_of(unit_of(claim)?);
            nouns.iter().copied().find(|noun| converted(1.into(), *noun, own).is_some())
        };
        let wanted = |claim: &Entry| noun_for(claim).is_some();
        self.names.all(Kind::Numbers).take(limits::VARIANTS).any(|claim| wanted(claim)).then_some(())?;
        let is_time = SCALES[..2].iter().any(|scale| size_on(scale, nouns[0]).is_some());
        let clause = self.clause(anchors, index);
        let is_limit = text.any(text.before(place.start, 4), Cue::LIMIT);
        let before = text.before(place.start, 2).rev().find(|at| !text.is(*at, "the a an about only"));
        let is_something_else = if is_time {
            self.is_another_time(&clause, before)
        } else {
            before.is_some_and(|at| text.has(at, Cue::QUANTITY)) || (!is_limit && amount.is_some_and(by_buyer))
        };
        // `2,000 text messages come to £90`, `with 1,300 messages, the extra ones cost £36`.
        let end = place.end
            + usize::from(
                text.after(place.end, 1).any(|at| self.mentions_in(&(at..at + 1)).iter().any(Mention::is_sure)),
            );
        let is_usage = before.is_some_and(|at| text.is(at, "with"))
            && !is_limit
            && text.says(clause.trail.clone(), "extra overage additional beyond");
        if is_something_else
            || is_usage
            || text.says(text.after(end, 1), "at x × would cost costs come more extra left remaining ago")
        {
            return None;
        }
        let subject = self.tie(anchors, index, &clause, &wanted, &[]);
        let is_answer = self.topic.is_fresh && index == 0 && self.layout.block_at(place.start) == 0;
        let is_near = subject.nearness >= Nearness::Around
            || is_answer
            || (subject.nearness > Nearness::Nowhere && is_limit && !is_time);
        let beside = if subject.nearness >= Nearness::Clause && !is_time {
            Vec::new()
        } else {
            self.named_beside(&clause, &wanted)
        };
        let mut claims = if beside.is_empty() && is_near { subject.claims } else { beside };
        let first = claims.first()?.clone();
        let unit = unit_of(&first)?;
        claims.retain(|claim| unit_of(claim) == Some(unit));
        let says = match amount {
            Some(amount) => {
                Says::Number { amount: converted(amount, noun_for(&first)?, noun_of(unit))?, unit: unit.clone() }
            }
            None => Says::Unlimited,
        };
        Some((says, claims, subject.nearness >= Nearness::Clause))
    }
}
