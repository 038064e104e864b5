//! Reads what only makes sense as an answer, where the question is not known: `Yes, it is in stock`.

use crate::reading::classify::given::Given;
use crate::reading::document::Span;
use crate::reading::extract::counts::Count;
use crate::reading::formula::{AssertionMention, Reader};
use crate::reading::lang::cues::Cue;
use crate::reading::link::index::{Shelf, unit_word};
use crate::records::reading::Asserted;

impl Reader<'_, '_> {
    /// Returns whether a statement could be about anything, because neither it nor what is known before it names a
    /// thing.
    fn lacks_a_subject(&self, span: &Span) -> bool {
        let (linked, text) = (self.linked, &self.linked.text);
        let sentence = text.sentence(span.start);
        let is_a_subject = |at: usize| !span.contains(&at) && text.is_distinctive(at) && !text.has(at, Cue::YES);
        self.past.topic.is_empty()
            && (self.past.is_partial || self.past.last_buyers_turn == 0)
            && !text.is_json()
            && !text.is_in_a_question(span.start)
            && !linked.any(sentence.start..span.start, Cue::HEDGE)
            && !(sentence.start..span.start).any(is_a_subject)
            && linked.names_in(0..sentence.end).next().is_none()
    }

    /// Finds the first term that has no subject, and returns it as unclear. `read` holds the terms already read.
    pub(super) fn unanswerable_term(&self, read: &[AssertionMention]) -> Option<AssertionMention> {
        let (names, text) = (self.linked.names, &self.linked.text);
        let stock = text.runs_of(Cue::IN_STOCK | Cue::OUT_OF_STOCK).filter(|_| names.has_stock()).map(|span| {
            let in_stock = text.any(span.clone(), Cue::OUT_OF_STOCK) == self.is_denied(span.start);
            (Asserted::Stock { in_stock, quantity: None }, span)
        });
        let could_be_a_term = |count: &&Count| {
            self.past.is_partial
                && self.question().is_none()
                && !self.used_counts.borrow().contains(&count.span.start)
                && unit_word(text, count.span.end - 1).is_some_and(|unit| names.count(Shelf::Terms, unit) > 0)
        };
        let counts = self.counts.all().iter().filter(could_be_a_term).map(|count| {
            let unit = count.measure().and_then(|measure| measure.unit.as_str().parse().ok());
            (Asserted::Number { amount: count.amount, unit }, count.span.clone())
        });
        let is_unread = |span: &Span| read.iter().all(|term| term.span.start != span.start);
        // Only the first few are tried, since further on a message has had room to name its subject.
        let first = stock.chain(counts).take(20).find(|(_, span)| is_unread(span) && self.lacks_a_subject(span));
        first.map(|(says, span)| self.stated(says, None, false, span))
    }

    /// Returns an opening yes as unclear if it gives no price, since it may accept a price in a turn that is not known.
    pub(super) fn unanswerable_yes(&self) -> Option<AssertionMention> {
        let has_a_price = self.said.iter().any(|said| said.given != Given::Theirs);
        (self.past.is_partial && self.past.last_buyers_turn == 0 && !has_a_price).then_some(())?;
        let span = self.linked.text.runs_of(Cue::YES | Cue::ACCEPTS).next().filter(|span| span.start == 0)?;
        Some(self.stated(Asserted::Offer, None, false, span))
    }
}
