//! Finds what is said to be free or included, and the claim that says so.

use super::promises::named_and_worded;
use crate::limits;
use crate::reading::classify::clause::Clause;
use crate::reading::document::{PieceKind, Span};
use crate::reading::figure_mention::PriceBasis;
use crate::reading::formula::basket::PricedBasket;
use crate::reading::formula::subject::SubjectOrigin;
use crate::reading::formula::{Reader, item_of, keys_of};
use crate::reading::lang::cues::Cue;
use crate::reading::link::index::IndexedClaim;
use crate::reading::order::choice::Basket;
use crate::reading::order::things::{Join, Thing, holds, overlap, things_in};
use crate::reading::text::words::Word;
use crate::records::reading::{Item, Role};
use crate::types::measure::Unit;

impl<'n> Reader<'_, 'n> {
    /// Returns the words that say what is free: the promise's clause, up to any condition.
    fn given_away(&self, clause: &Clause, promise: &Span) -> Span {
        let (linked, text) = (self.linked, &self.linked.text);
        let end = (promise.end..clause.trail.end).find(|at| linked.has(*at, Cue::HEDGE)).unwrap_or(clause.trail.end);
        // In `£229 with free delivery` the free thing follows. In `a vase and a card come free` both things are free.
        let is_before_its_noun = text.is_distinctive(promise.end)
            || text.has(promise.end, Cue::USUAL | Cue::COMMON) && text.is_distinctive(promise.end + 1)
            || text.has(promise.start, Cue::NOT) && promise.len() == 1;
        let has_no_verb = |span: Span| {
            !span.into_iter().any(|at| {
                linked.has(at, Cue::COPULA | Cue::CAN) || text.is_kind(at, PieceKind::Money) || text.is_sign(at, ",")
            })
        };
        let is_of_both = clause.near.start > clause.sentence.start
            && linked.has(clause.near.start - 1, Cue::AND)
            && has_no_verb(clause.sentence.start..clause.near.start);
        if is_before_its_noun {
            promise.start..end.min(promise.end + 4)
        } else if is_of_both {
            clause.sentence.start..end
        } else {
            clause.near.start..end
        }
    }

    pub fn telling_words(&self, span: Span) -> Vec<Word> {
        let text = &self.linked.text;
        let is_telling = |at: &usize| {
            text.is_distinctive(*at)
                && !text.has(*at, Cue::GRANTS | Cue::NOT | Cue::ADD | Cue::BREAK | Cue::ONLY | Cue::SORRY)
        };
        span.filter(is_telling).map(|at| text.pieces[at].word).collect()
    }

    /// Finds the thing that has a price and is said to be free. Of `a vase and a card`, the first is returned.
    fn priced_giveaway(&self, clause: &Clause, words: &Span, promise: &Span) -> Option<Thing<'n>> {
        let spans = clause.labels.iter().chain([words]);
        let mut things: Vec<Thing> = spans.flat_map(|span| things_in(self.linked, span.clone())).collect();
        let has_a_price = |thing: &Thing| thing.claims.iter().any(|claim| claim.is_for_sale() || claim.adjusts());
        things.retain(|thing| thing.is_core && thing.join != Join::Qualifies && has_a_price(thing));
        let mut before = things.iter().filter(|thing| thing.span.end <= promise.start);
        let is_a_list = before.clone().skip(1).all(|thing| thing.join == Join::And);
        (if is_a_list { before.next() } else { before.next_back() }).or(things.first()).cloned()
    }

    /// Returns whether a length of time is given away: `two months free`.
    fn is_a_free_period(&self, words: &Span, promise: &Span) -> bool {
        let is_a_period =
            |at: usize| self.linked.text.pieces[at].unit.is_some_and(|unit| unit >= Unit::Day && unit.is_time());
        let mut near = words.clone().filter(|at| at.abs_diff(promise.start) <= 3);
        near.any(|at| is_a_period(at) && !self.linked.text.has(at, Cue::RECURRING) && !self.linked.is_in_a_name(at))
    }

    /// Finds what could back a promise that a thing is free: a claim's words, or else the thing's own price, which must
    /// then be zero.
    pub fn free(&self, clause: &Clause, promise: &Span) -> Item {
        let (linked, text) = (self.linked, &self.linked.text);
        let span = self.given_away(clause, promise);
        let (priced, is_a_period) =
            (self.priced_giveaway(clause, &span, promise), self.is_a_free_period(&span, promise));
        let its_words =
            |thing: &Thing| thing.phrase.start.max(span.start)..thing.phrase.end.min(span.end).max(thing.span.end);
        let own = self.telling_words(priced.as_ref().map_or(span.clone(), its_words));
        if let Some(item) = self.grant(&own, priced.as_ref(), is_a_period, clause) {
            return item;
        }
        // `That's free too` is about the last thing named, and `it's free up to 48 hours before` about the question.
        let has_no_subject =
            own.is_empty() || text.any(span.start..promise.start, Cue::PRONOUN) || text.has(promise.start, Cue::NOT);
        let earlier = things_in(linked, clause.sentence.start..span.start)
            .into_iter()
            .rfind(|thing| thing.is_for_sale() && !thing.is_refused)
            .filter(|_| has_no_subject && priced.is_none());
        if priced.is_none() && !is_a_period {
            let asked = self.question().filter(|_| has_no_subject && earlier.is_none()).map(|(asked, span)| {
                span.filter(|at| asked.text.is_distinctive(*at)).map(|at| asked.text.pieces[at].word).collect()
            });
            let mut wider = [self.telling_words(clause.sentence.clone())].into_iter().chain(asked);
            if let Some(item) = wider.find_map(|words| self.grant(&words, earlier.as_ref(), false, clause)) {
                return item;
            }
        }
        let mut lines = match priced.or(earlier) {
            Some(thing) if thing.is_for_sale() => self.named(SubjectOrigin::Own, &[thing], clause).lines,
            Some(thing) => return Item { about: keys_of(thing.claims), ..Item::default() },
            None if own.is_empty() => self.subject(clause).lines,
            None => Vec::new(),
        };
        lines.retain(|line| !line.claims.is_empty());
        lines.iter_mut().for_each(|line| line.recorded = None);
        let basis = PriceBasis { is_unit: true, is_of_each: true, ..PriceBasis::default() };
        match (PricedBasket { basket: Basket::of(lines), basis }).formula(linked.names) {
            Some(formula) => item_of(formula, Role::Other),
            None => Item { about: keys_of(self.texts_named(&own)), ..Item::default() },
        }
    }

    /// Reads a promise that a thing is included. Such a promise gives something away only if the thing has a price.
    pub fn included(&self, clause: &Clause, promise: &Span) -> Option<Item> {
        let (linked, text) = (self.linked, &self.linked.text);
        let things = things_in(linked, clause.near.start..clause.trail.end);
        let is_passive = promise.end >= clause.trail.end
            || text.has(promise.end, Cue::PREPOSITION | Cue::FREE | Cue::ADD)
            || text.is_kind(promise.end, PieceKind::Sign);
        let is_given = |thing: &&Thing| {
            if is_passive {
                thing.span.end <= promise.start && thing.join != Join::Qualifies
            } else {
                thing.span.start >= promise.end
            }
        };
        let given = things.iter().filter(|thing| thing.is_core && thing.is_for_sale()).find(is_given)?;
        let is_charged = self.said.iter().any(|said| {
            said.basket.lines.iter().any(|line| overlap(&line.claims, &given.claims))
                && (is_passive || said.clause.at > promise.start || said.basket.lines.len() > 1)
        });
        let is_ordered = linked.any(clause.sentence.start..promise.start, Cue::ORDER)
            || clause.sentence.clone().any(|at| text.is_sign(at, ":"));
        let is_the_subject = is_passive
            && self.said.iter().any(|said| {
                said.clause.sentence == clause.sentence
                    && said.clause.at > given.span.start
                    && said.clause.at < promise.start
            });
        if is_charged || is_ordered || is_the_subject {
            return None;
        }
        let others = things_in(linked, clause.sentence.clone())
            .into_iter()
            .filter(|thing| thing.span != given.span && thing.is_core && thing.is_for_sale());
        let named = others.min_by_key(|thing| thing.span.start.abs_diff(promise.start)).map(|thing| thing.claims);
        let holders = named.unwrap_or_else(|| {
            self.open.claims().chain(self.past.topic.iter().flat_map(|line| line.claims.clone())).collect()
        });
        let name = self.telling_words(given.span.clone());
        let holds_it =
            |claim: &&IndexedClaim| !holds(&given.claims, claim) && name.last().is_some_and(|word| claim.has(*word));
        let holder = holders.into_iter().take(limits::VARIANTS).find(holds_it);
        Some(holder.map_or_else(|| self.free(clause, promise), |holder| named_and_worded(holder, true)))
    }
}
