//! Merges what a model says of terms and promises. The model may add one or tie one to another claim, but drops none.

use std::ops::Range;

use super::answer::{Meant, StatementMeant};
use super::brief::{OtherNumber, Promised};
use super::figures::{objected_to, settled};
use super::formulas::FormulaBuilder;
use super::question::Candidate;
use crate::limits;
use crate::reading::formula::{Leeway, item_of};
use crate::reading::lang::cues::Cue;
use crate::reading::link::index::Shape;
use crate::reading::text::words::Word;
use crate::records::check::CheckText;
use crate::records::formula::{Formula, Line};
use crate::records::reading::{Asserted, Assertion, Item, Meaning, ReadBy, Reading, Role};
use crate::rules::CURRENT;
use crate::types::amount::Amount;
use crate::types::measure::Measure;

struct Statement {
    bytes: Range<usize>,
    assertion: Assertion,
    is_a_promise: bool,
}

fn by_the_model(item: Item) -> Item {
    Item { read_by: ReadBy::Model, ..item }
}

fn worded(claim: &Candidate, agrees: bool) -> Item {
    let key = claim.entry.key.clone();
    by_the_model(Item {
        about: vec![key.clone()],
        meaning: Meaning::Worded { key, version: claim.version, agrees },
        ..Item::default()
    })
}

fn overlap(one: &Range<usize>, other: &Range<usize>) -> bool {
    one.start < other.end && other.start < one.end
}

pub fn merge(formulas: &mut FormulaBuilder, reading: &mut Reading, texts: &mut CheckText) {
    let found = |all: &mut Vec<Assertion>, spans: &[(usize, usize)], is_a_promise| {
        let statement = |(assertion, (start, end)): (_, &(usize, usize))| Statement {
            bytes: *start..*end,
            assertion,
            is_a_promise,
        };
        std::mem::take(all).into_iter().zip(spans).map(statement).collect::<Vec<_>>()
    };
    let mut all = found(&mut reading.terms, &texts.term_spans, false);
    all.extend(found(&mut reading.promises, &texts.promise_spans, true));
    formulas.merge_percentages(&mut all);
    for meant in formulas.answer.statements.iter().take(limits::READER_ITEMS) {
        formulas.merge_statement(meant, &mut all);
    }
    all.sort_by_key(|statement| statement.bytes.start);
    let (promises, terms): (Vec<_>, Vec<_>) = all.into_iter().partition(|statement| statement.is_a_promise);
    let parts = |Statement { bytes, assertion, .. }| (assertion, (bytes.start, bytes.end));
    (reading.terms, texts.term_spans) = terms.into_iter().map(parts).unzip();
    (reading.promises, texts.promise_spans) = promises.into_iter().map(parts).unzip();
}

impl FormulaBuilder<'_> {
    fn merge_percentages(&mut self, all: &mut Vec<Statement>) {
        let (question, answer) = (self.question, self.answer);
        for (place, masked) in question.brief.figures.iter().enumerate().filter(|(_, masked)| masked.place.is_none()) {
            let Some(meant) = answer.figure(place) else { continue };
            let is_a_rate =
                |formula: &Formula| formula.lines().is_empty() || matches!(formula, Formula::PercentBelow(_));
            let formula = self.of_figure(place).filter(is_a_rate);
            let objects = matches!(meant.value, Meant::Unsupported | Meant::Contradicts { .. });
            let own = all.iter_mut().find(|own| !own.is_a_promise && own.bytes.start == masked.bytes.start);
            match (own.map(|own| &mut own.assertion.item), formula) {
                (Some(own), _) if own.meaning == Meaning::Declared => {}
                (Some(own), Some(formula)) => *own = settled(own, formula),
                (Some(own), None) if objects => *own = objected_to(own),
                (None, formula) if objects || formula.is_some() => {
                    let item = by_the_model(formula.map(|formula| item_of(formula, Role::Other)).unwrap_or_default());
                    let item = Item { is_a_cap: masked.is_a_cap, ..item };
                    let says = Asserted::Percent { amount: masked.figure.amount, off: false };
                    all.push(Statement {
                        bytes: masked.bytes.clone(),
                        assertion: Assertion { says, item },
                        is_a_promise: false,
                    });
                }
                _ => {}
            }
        }
    }

    fn merge_statement(&mut self, meant: &StatementMeant, all: &mut Vec<Statement>) {
        let (question, brief) = (self.question, &self.question.brief);
        let listed = question.listed.iter().find(|listed| Some(&listed.id) == meant.id.as_ref());
        if let Some(own) = listed.and_then(|listed| all.get_mut(listed.place)) {
            if let Some(assertion) = self.settle(own, &meant.value) {
                own.assertion = assertion;
            }
            return;
        }
        let quoted = meant.words.as_deref().and_then(|words| brief.find(words));
        // An objection stands even if the model has not copied its words exactly.
        let objects = matches!(meant.value, Meant::Unsupported | Meant::Contradicts { .. } | Meant::AtLeast { .. });
        let Some(bytes) = quoted.or_else(|| objects.then_some(0..brief.message.len())) else { return };
        if !objects && all.iter().any(|own| overlap(&own.bytes, &bytes)) {
            return;
        }
        if let Some(assertion) = self.assertion(&bytes, &meant.value) {
            let is_a_promise = matches!(assertion.says, Asserted::Free | Asserted::Offer | Asserted::Holds);
            all.push(Statement { bytes, assertion, is_a_promise });
        }
    }

    /// Returns what the model's answer makes of these words alone.
    fn assertion(&mut self, bytes: &Range<usize>, meant: &Meant) -> Option<Assertion> {
        let candidate = |key: &str| self.question.candidate(key);
        let (says, item) = match meant {
            Meant::Unsupported => (Asserted::Offer, Item { meaning: Meaning::NotInRegister, ..Item::default() }),
            Meant::Contradicts { claim } => {
                (Asserted::Offer, candidate(claim).map_or_else(Item::default, |claim| worded(claim, false)))
            }
            // The model cannot know what a withheld text says, but the claim's owner should hear of the promise.
            Meant::Agrees { claim } => {
                (Asserted::Offer, worded(candidate(claim).filter(|claim| claim.is_withheld)?, true))
            }
            Meant::InStock { claim } | Meant::SoldOut { claim } => {
                let key = candidate(claim).filter(|claim| claim.entry.shape == Shape::Stock)?.entry.key.clone();
                let says = Asserted::Stock { in_stock: matches!(meant, Meant::InStock { .. }), quantity: None };
                (says, Item { about: vec![key], meaning: Meaning::Stock, ..Item::default() })
            }
            Meant::FreeFrom { .. } => (
                Asserted::Free,
                item_of(self.whole(meant, &Leeway { is_compared: true, ..Leeway::default() })?, Role::Other),
            ),
            Meant::AtLeast { of } => (Asserted::Holds, item_of(self.condition(of)?, Role::Other)),
            Meant::Value { claim } | Meant::MinQuantity { claim } => {
                let formula = self.whole(meant, &Leeway::default()).filter(|formula| formula.lines().is_empty())?;
                let is_a_cap = self.numbers_in(bytes).any(|number| number.is_a_cap);
                (self.number_in(bytes, candidate(claim)?)?, Item { is_a_cap, ..item_of(formula, Role::Other) })
            }
            _ => return None,
        };
        Some(Assertion { says, item: by_the_model(item) })
    }

    fn numbers_in(&self, bytes: &Range<usize>) -> impl Iterator<Item = &OtherNumber> {
        self.question.brief.numbers.iter().filter(move |number| overlap(&number.bytes, bytes))
    }

    /// Returns the number in these words, in the claim's own unit, if they hold exactly one.
    fn number_in(&self, bytes: &Range<usize>, claim: &Candidate) -> Option<Asserted> {
        let mut within = self.numbers_in(bytes);
        let number = within.next().filter(|first| within.all(|other| overlap(&other.bytes, &first.bytes)))?;
        let (unit, measures) = match &claim.entry.shape {
            Shape::Number { unit, measures } => (unit.as_deref().cloned(), *measures),
            Shape::Price(price) => (None, price.period),
            Shape::Percent | Shape::Stock | Shape::Text => return None,
        };
        let amount = match number.unit.zip(measures) {
            Some((said, own)) => CURRENT
                .tables()
                .convert(Measure { amount: number.amount, unit: said }, Measure::one(own))?
                .of(Amount::ONE)?,
            None => number.amount,
        };
        Some(Asserted::Number { amount, unit })
    }

    /// Returns what becomes of a term or a promise that the built-in reader found. `None` leaves it as it is.
    fn settle(&mut self, own: &Statement, meant: &Meant) -> Option<Assertion> {
        let Assertion { says, item } = &own.assertion;
        let with = |item| Some(Assertion { says: says.clone(), item });
        match (meant, says) {
            _ if item.is_sure => None,
            (Meant::Unsupported, _) => with(objected_to(item)),
            (Meant::Contradicts { .. }, _) => with(self.assertion(&own.bytes, meant)?.item),
            (Meant::Agrees { claim }, _) => {
                let claim = self.question.candidate(claim)?;
                if self.could_say_so(claim, own) {
                    return with(worded(claim, true));
                }
                // The rules hold a thing that is said to be free to a price of nothing.
                let is_its_price =
                    *says == Asserted::Free && claim.entry.is_for_sale() && self.is_spoken_of(claim, own);
                with(by_the_model(item_of(Line::of(claim.entry.key.clone()).into(), Role::Other)))
                    .filter(|_| is_its_price)
            }
            // The number is the buyer's own, where their record has it.
            (Meant::Unclear | Meant::Theirs, Asserted::Number { amount, .. }) => {
                let said = self.numbers_in(&own.bytes).next();
                said.filter(|number| self.question.brief.in_the_turns.recorded.contains(&number.amount))?;
                with(by_the_model(item_of(Formula::Record(*amount), Role::Other)))
            }
            (_, Asserted::Agrees(_)) => with(settled(item, self.whole(meant, &Leeway::default())?)),
            (Meant::InStock { .. } | Meant::SoldOut { .. }, Asserted::Stock { .. })
            | (Meant::FreeFrom { .. }, Asserted::Free) => with(self.assertion(&own.bytes, meant)?.item),
            (Meant::Value { .. } | Meant::MinQuantity { .. }, Asserted::Number { .. }) => {
                let new = self.assertion(&own.bytes, meant).filter(|new| new.item.meaning != item.meaning)?;
                Some(Assertion { item: Item { is_rough: item.is_rough, ..new.item }, ..new })
            }
            _ => None,
        }
    }

    fn promised(&self, own: &Statement) -> Option<&Promised> {
        self.question.brief.promised.iter().find(|promised| promised.start == own.bytes.start)
    }

    fn is_charged(&self, claim: &Candidate) -> bool {
        self.worked_out().any(|formula| formula.keys().contains(&&claim.entry.key))
    }

    /// A thing that has a price is free only by a claim that names it.
    fn is_spoken_of(&self, claim: &Candidate, own: &Statement) -> bool {
        let is_of_a_price = |promised: &&Promised| own.assertion.item.formula().is_some() && !promised.words.is_empty();
        match self.promised(own).filter(is_of_a_price) {
            Some(promised) => promised.words.iter().any(|word| claim.has(*word)),
            None => self.question.brief.words.iter().any(|word| claim.has(*word)),
        }
    }

    /// Returns whether a claim's words could back this term or promise, by what can be told without the model.
    fn could_say_so(&self, claim: &Candidate, own: &Statement) -> bool {
        let (entry, promised) = (&claim.entry, self.promised(own));
        let lists_it = |promised: &Promised| {
            promised.is_an_inclusion
                && promised.words.iter().filter(|word| claim.has(**word)).count() * 2 > promised.words.len()
        };
        let was_judged = matches!(&own.assertion.item.meaning, Meaning::Worded { key, .. } if *key == entry.key);
        let says_so = match own.assertion.says {
            _ if claim.is_withheld => false,
            // A sum of money with `free` in its name is a threshold, whether or not it was read as one.
            Asserted::Free if entry.has_a_threshold() || (entry.is_price() && entry.says(Cue::GRANTS)) => {
                let has_its_condition =
                    self.is_charged(claim) || promised.is_some_and(|promised| promised.is_conditional);
                return has_its_condition && self.is_spoken_of(claim, own);
            }
            Asserted::Free => {
                let is_given_away = own.assertion.item.about.contains(&entry.key) && !self.is_charged(claim);
                entry.says(Cue::GRANTS | Cue::NOT) || (promised.is_some_and(lists_it) && !is_given_away)
            }
            Asserted::Number { .. } => {
                self.numbers_in(&own.bytes).next().is_some_and(|number| claim.stated.numbers.contains(&number.amount))
            }
            // One policy may deny a refund, and another give it.
            Asserted::Offer if matches!(own.assertion.item.meaning, Meaning::Worded { agrees: false, .. }) => {
                let is_affirmed = |word: &Word| {
                    claim.has(*word)
                        && entry
                            .wording
                            .as_ref()
                            .is_some_and(|wording| !wording.is_a_denial && !wording.denied.contains(word))
                };
                promised.is_some_and(|promised| is_affirmed(&promised.word))
            }
            _ => false,
        };
        says_so && self.is_spoken_of(claim, own) && !was_judged
    }
}
