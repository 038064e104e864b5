//! Reads the terms that set a bound: a minimum, a maximum, a deadline, or `unlimited`.

use super::promises::worded;
use super::terms::converted;
use crate::limits;
use crate::reading::extract::counts::{Count, Counted};
use crate::reading::formula::topics::Distance;
use crate::reading::formula::{AssertionMention, Reader};
use crate::reading::lang::cues::Cue;
use crate::reading::link::Linked;
use crate::reading::link::index::{IndexedClaim, Shape, Shelf};
use crate::reading::order::choice::Choice;
use crate::reading::text::words::{Word, WordMark};
use crate::records::formula::Formula;
use crate::records::reading::{Asserted, Assertion};

impl<'n> Reader<'_, 'n> {
    /// Holds a number of people to the ceiling of the plan that is priced for them, since no more can be on that plan.
    pub(super) fn headcount(&self, count: &Count) -> Option<AssertionMention> {
        let is_for_them = |line: &&Choice| {
            line.extent.quantity == Some(count.amount) && line.price().is_some_and(|price| price.is_per_head)
        };
        let line = self
            .said
            .iter()
            .flat_map(|said| &said.basket.lines)
            .take(limits::TIES)
            .find(is_for_them)
            .filter(|_| count.of == Counted::Heads)?;
        let name = line.claims.first()?.words.iter().find(|name| name.is_core)?.word;
        let heads = Word::EMPTY.marked(WordMark::Unit);
        let ceiling = self
            .linked
            .names
            .with(Shelf::Terms, name)
            .take(limits::TIES)
            .find(|claim| claim.is_ceiling && claim.has(heads))?;
        let formula = Formula::Number { key: ceiling.key.clone(), when: None };
        Some(self.stated(
            Asserted::Number { amount: count.amount, unit: None },
            Some(formula),
            false,
            count.span.clone(),
        ))
    }

    /// Reads a time of day beside the name of a text claim that gives times: `Check-out is by 11am`.
    pub(super) fn time_of_day(&self, at: usize) -> Option<AssertionMention> {
        let (minutes, span) = self.linked.text.time_at(at)?;
        let clause = self.clause_at(&span);
        let has_times = |claim: &IndexedClaim, distance| {
            distance != Distance::Message && claim.wording.as_ref().is_some_and(|wording| !wording.times.is_empty())
        };
        let is_telling = |source: &Linked, at: usize| source.text.time_at(at.saturating_sub(1)).is_none();
        let is_a_rule = self.linked.any(self.linked.text.before(at, 2), Cue::DEADLINE);
        let claims = self.topic(&clause, Shelf::Terms, is_telling, has_times).filter(|_| is_a_rule)?.claims;
        let agrees =
            |claim: &&&IndexedClaim| claim.wording.as_ref().is_some_and(|wording| wording.times.contains(&minutes));
        let item = worded(claims.first()?, claims.iter().any(|claim| agrees(&claim)));
        Some(AssertionMention { assertion: Assertion { says: Asserted::Offer, item }, span })
    }

    /// Reads a term such as `a 5-seat minimum`, for a price that has a minimum quantity.
    pub(super) fn minimum(&self, count: &Count) -> Option<AssertionMention> {
        count.cues.has(Cue::MINIMUM).then_some(())?;
        let clause = self.clause_at(&count.span);
        let in_sentence = self.said.iter().filter(|said| {
            said.clause.sentence == clause.sentence || said.clause.line == clause.line && !clause.labels.is_empty()
        });
        let nearest = in_sentence
            .min_by_key(|said| said.clause.at.abs_diff(count.span.start))
            .map(|said| said.basket.lines.clone());
        let lines = nearest.unwrap_or_else(|| self.subject(&clause).lines);
        let claims: Vec<&IndexedClaim> = lines
            .iter()
            .flat_map(|line| line.claims.clone())
            .filter(|claim| claim.has_min_quantity)
            .take(limits::TIES)
            .collect();
        let amount = converted(count, claims.first()?.period().filter(|_| matches!(count.of, Counted::Unit(_))))?;
        let formula = Formula::agreed(claims.iter().map(|claim| Formula::MinQuantity(claim.key.clone())).collect());
        Some(self.stated(Asserted::Number { amount, unit: None }, Some(formula), false, count.span.clone()))
    }

    pub(super) fn unlimited(&self, at: usize) -> Option<AssertionMention> {
        let text = &self.linked.text;
        let nouns = text
            .after(at, 4)
            .take_while(|at| text.is_content(*at) || self.linked.is_in_a_name(*at))
            .last()
            .map_or(at + 1..at + 1, |last| at + 1..last + 1);
        let clause = self.clause_at(&(at..at + 1));
        let word = text.pieces[at].word;
        let spoken_of = self.open.claims().chain(self.past.topic.iter().flat_map(|line| line.claims.iter().copied()));
        let said = self.linked.names.with(Shelf::Terms, word.marked(WordMark::InText)).take(limits::TIES);
        let is_of_its_noun = |claim: &&IndexedClaim| {
            nouns
                .clone()
                .any(|at| claim.has(text.pieces[at].word) || claim.has(text.pieces[at].word.marked(WordMark::InText)))
        };
        if let Some(claim) =
            spoken_of.take(limits::TIES).filter(|claim| claim.has(word)).chain(said).find(is_of_its_noun)
        {
            return Some(AssertionMention {
                assertion: Assertion { says: Asserted::Unlimited, item: worded(claim, true) },
                span: at..nouns.end,
            });
        }
        let by_name = || {
            self.topic(
                &clause,
                Shelf::Terms,
                |source, other| std::ptr::eq(source, self.linked) && nouns.contains(&other),
                |claim, _| matches!(claim.shape, Shape::Number { .. }),
            )
        };
        let topic = self.term_topic(&clause, nouns.clone(), None).or_else(by_name)?;
        let formula = Formula::agreed(
            topic
                .claims
                .iter()
                .take(limits::TIES)
                .map(|claim| Formula::Number { key: claim.key.clone(), when: None })
                .collect(),
        );
        let is_sure = topic.distance <= Distance::Sentence
            && matches!(topic.claims[..], [claim] if self.open.claims().any(|price| price.words.iter().any(|name| name.is_core && claim.has(name.word))));
        Some(self.stated(Asserted::Unlimited, Some(formula), is_sure, at..nouns.end.max(at + 1)))
    }
}
