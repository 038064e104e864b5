//! Reads what a message asserts that is not money: its terms and its promises.

mod bounds;
mod denials;
mod giveaways;
mod grants;
mod percentages;
mod promises;
mod stock;
mod terms;
mod unanswerable;

use super::Reader;
use crate::limits;
use crate::reading::document::Span;
use crate::reading::lang::cues::Cue;
use crate::records::reading::Assertion;

/// A term or a promise, with its place in the message.
pub struct AssertionMention {
    pub assertion: Assertion,
    pub span: Span,
}

impl Reader<'_, '_> {
    /// Returns the message's terms, and then its promises.
    pub fn assertions(&self) -> [Vec<AssertionMention>; 2] {
        let mut terms: Vec<AssertionMention> =
            self.terms().chain(self.percentages()).chain(self.stock()).take(limits::READ_ITEMS + 1).collect();
        terms.extend(self.unanswerable_term(&terms));
        terms.sort_by_key(|term| term.span.start);
        terms
            .iter_mut()
            .for_each(|term| term.assertion.item.is_a_cap = self.linked.text.has(term.span.start, Cue::CAP));
        let mut promises: Vec<AssertionMention> =
            self.promises().chain(self.unanswerable_yes()).take(limits::READ_ITEMS + 1).collect();
        promises.sort_by_key(|promise| promise.span.start);
        [terms, promises]
    }
}
