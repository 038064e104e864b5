//! Reads what is given away or agreed to with no figure. Each such promise needs a claim behind it.

use crate::claim::Use;
use crate::reading::classify::clause::Clause;
use crate::reading::classify::given::Given;
use crate::reading::document::{PieceKind, Span};
use crate::reading::extract::counts::Counts;
use crate::reading::formula::basket::PricedBasket;
use crate::reading::formula::keys_of;
use crate::reading::formula::{AssertionMention, Reader, item_of};
use crate::reading::lang::cues::Cue;
use crate::reading::link::index::{IndexedClaim, Shelf};
use crate::reading::order::choice::Basket;
use crate::records::reading::{Asserted, Assertion, Item, Meaning, Role};

/// Makes an item that the claim's words back or contradict. Its `about` is left for the caller to fill.
pub fn worded(claim: &IndexedClaim, agrees: bool) -> Item {
    let version = claim.wording.as_ref().map_or(0, |wording| wording.version);
    Item { meaning: Meaning::Worded { key: claim.key.clone(), version, agrees }, ..Item::default() }
}

/// Makes the same item as `worded`, and ties it to the claim, which was found by its name.
pub fn named_and_worded(claim: &IndexedClaim, agrees: bool) -> Item {
    Item { about: vec![claim.key.clone()], ..worded(claim, agrees) }
}

impl<'n> Reader<'_, 'n> {
    pub fn promises(&self) -> impl Iterator<Item = AssertionMention> {
        self.linked
            .text
            .runs_of(Cue::PROMISES)
            .filter_map(|span| self.promise(span))
            .chain(self.agreement())
            .chain(self.denials())
    }

    fn promise(&self, span: Span) -> Option<AssertionMention> {
        let (linked, text) = (self.linked, &self.linked.text);
        let (cues, clause) = (text.cues(span.clone()), self.clause_at(&span));
        let is_a_name = linked.mention_at(span.start).is_some_and(|name| {
            name.span.len() > 1 && name.is_core && name.best.iter().all(|claim| claim.is_for_sale())
        });
        let is_supposed = self.is_denied(span.start) || linked.any(clause.near.clone(), Cue::SUPPOSED);
        let (says, item) = if is_supposed || is_a_name || cues.has(Cue::TAX_BASIS) {
            return None;
        } else if cues.has(Cue::MULTIBUY) {
            (Asserted::Offer, self.offer(&clause, Cue::MULTIBUY))
        } else if cues.has(Cue::COUPON) {
            (Asserted::Offer, self.coupon(&clause))
        } else if cues.has(Cue::FREE) {
            (Asserted::Free, self.free(&clause, &span))
        } else {
            (Asserted::Free, self.included(&clause, &span)?)
        };
        let rule = text.pieces[span.start].rule_for(Cue::PROMISES).and_then(|rule| rule.parse().ok());
        Some(AssertionMention { assertion: Assertion { says, item: Item { rule, ..item } }, span })
    }

    /// Looks for a claim that is named nearby and whose own words make an offer of the kind that `cue` marks.
    fn offer(&self, clause: &Clause, cue: Cue) -> Item {
        let named =
            self.topic(clause, Shelf::Terms, |_, _| true, |_, _| true).map(|topic| topic.claims).unwrap_or_default();
        let item = named.iter().find(|claim| claim.says(cue)).map(|claim| worded(claim, true)).unwrap_or_default();
        Item { about: keys_of(named), ..item }
    }

    fn coupon(&self, clause: &Clause) -> Item {
        let text = &self.linked.text;
        let is_a_code = |at: &usize| text.is_kind(*at, PieceKind::Word) && text.is_in_capitals(*at);
        let offers = self.marks_in(&clause.sentence).iter().filter(|mark| mark.adjusting.used_as == Use::Discount);
        let named = offers.flat_map(|mark| &mark.adjusting.claims).next();
        match clause.sentence.clone().find(is_a_code) {
            Some(code) => {
                let mut with_it = self.linked.names.with(Shelf::Prices, text.pieces[code].word);
                with_it.next().map(|claim| named_and_worded(claim, true)).unwrap_or_default()
            }
            None => named.map_or_else(|| self.offer(clause, Cue::COUPON), |claim| named_and_worded(claim, true)),
        }
    }

    /// Reads a yes to a price that the buyer has just put forward, where the reply gives no price of its own.
    fn agreement(&self) -> Option<AssertionMention> {
        const YES: Cue = Cue::ACCEPTS.or(Cue::YES);
        let (linked, text) = (self.linked, &self.linked.text);
        let (asked, question) = self.question().filter(|_| self.said.iter().all(|said| said.given == Given::Theirs))?;
        let is_a_yes =
            |span: &Span| (text.has(span.start, Cue::ACCEPTS) || span.start < 8) && !self.is_denied(span.start);
        let span = text.runs_of(YES).find(is_a_yes)?;
        let accepts = text.any(text.sentence(span.start), Cue::ACCEPTS);
        let at = question.clone().rfind(|at| asked.text.is_kind(*at, PieceKind::Money))?;
        let sentence = asked.text.sentence(at);
        let is_put_forward = asked.text.any(sentence.start..question.end, Cue::PROPOSES)
            && !asked.text.has(at, Cue::THRESHOLD | Cue::UP_TO)
            && !asked.any(sentence, Cue::PAID | Cue::REFUND | Cue::ORDER);
        let is_an_answer = asked.text.is_in_a_question(question.end - 1)
            && !linked.any(text.sentence(span.start), Cue::NOT | Cue::HEDGE);
        (is_put_forward && (accepts || is_an_answer)).then_some(())?;

        // The buyer's figure is held to what it would have to be if the agent had written it.
        let counts = Counts::of(asked);
        let theirs = Reader::read(asked, &counts, self.past, self.cited, &|_| false);
        let said = theirs.said.iter().find(|said| said.clause.at == at)?;
        let of_the_topic = || {
            PricedBasket { basket: Basket::of(self.past.topic.clone()), basis: theirs.basis(&said.clause) }
                .formula(linked.names)
        };
        let formula = said.formula().filter(|_| said.is_a_price()).cloned().or_else(of_the_topic);
        let rule = text.pieces[span.start].rule_for(YES).and_then(|rule| rule.parse().ok());
        let item = Item {
            rule,
            is_from: said.item.is_from,
            ..formula.map(|formula| item_of(formula, Role::Price)).unwrap_or_default()
        };
        Some(AssertionMention { assertion: Assertion { says: Asserted::Agrees(asked.text.figure(at)?), item }, span })
    }
}
