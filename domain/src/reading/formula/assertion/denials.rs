//! Finds what a message affirms although a text claim denies it: parking where there is none, or a refund.

use super::promises::worded;
use crate::limits;
use crate::reading::document::Span;
use crate::reading::formula::{AssertionMention, Reader};
use crate::reading::lang::cues::Cue;
use crate::reading::link::Linked;
use crate::reading::link::index::{IndexedClaim, Shape, Shelf};
use crate::reading::text::words::WordMark;
use crate::records::reading::{Asserted, Assertion};

fn denying<'n>(linked: &Linked<'n>, span: Span) -> impl Iterator<Item = (Span, &'n IndexedClaim)> {
    let is_a_denial = |claim: &&&IndexedClaim| {
        claim.shape == Shape::Text && claim.wording.as_ref().is_some_and(|wording| wording.is_a_denial)
    };
    let names = linked.names_in(span).filter(|name| name.is_core && name.best.len() == 1);
    names.filter_map(move |name| Some((name.span.clone(), *name.best.iter().find(is_a_denial)?)))
}

impl Reader<'_, '_> {
    pub fn denials(&self) -> impl Iterator<Item = AssertionMention> {
        let (linked, text) = (self.linked, &self.linked.text);
        let is_affirmed = |at: usize| {
            let sentence = text.sentence(at);
            !text.any(sentence.clone(), Cue::NOT | Cue::EXTRA | Cue::SORRY | Cue::SUPPOSED | Cue::ONLY)
                && !text.is_in_a_question(at)
        };
        let named = denying(linked, 0..text.len()).filter(move |(span, _)| {
            let is_exact = linked.mention_at(span.start).is_some_and(|name| name.is_exact);
            is_exact
                && is_affirmed(span.start)
                && text.any(text.sentence(span.start), Cue::COPULA | Cue::YES | Cue::HAS_IT | Cue::ACCEPTS)
        });
        let yes = text.runs_of(Cue::YES).next().filter(|yes| yes.start == 0 && is_affirmed(0));
        let asked =
            self.question().zip(yes).and_then(|((asked, span), yes)| Some((yes, denying(asked, span).next()?.1)));
        let offered = text.runs_of(Cue::OFFERS).flat_map(|offer| text.after(offer.end - 1, 4)).filter(move |at| {
            text.is_distinctive(*at) && !self.is_denied(*at) && !text.any(text.sentence(*at), Cue::ONLY)
        });
        let denied = offered.filter_map(|at| Some((at..at + 1, self.denier(at)?)));
        let found = named.chain(asked).chain(denied);
        found.map(|(span, claim)| AssertionMention {
            assertion: Assertion { says: Asserted::Offer, item: worded(claim, false) },
            span,
        })
    }

    /// Finds a text claim that denies the word at `at`.
    /// The conversation must be about that claim, and about none that allows the thing.
    fn denier(&self, at: usize) -> Option<&IndexedClaim> {
        let (linked, word) = (self.linked, self.linked.text.pieces[at].word);
        let mut spoken_of = linked.evidence([linked.text.sentence(at)]);
        spoken_of.extend(self.question().into_iter().flat_map(|(asked, span)| asked.words_in(span)));
        let is_spoken_of =
            |claim: &IndexedClaim| claim.words.iter().any(|name| !name.is_weak && spoken_of.contains(&name.word));
        let denies =
            |claim: &&IndexedClaim| claim.wording.as_ref().is_some_and(|wording| wording.denied.contains(&word));
        let has_a_term = self.counts.within(&linked.text.sentence(at)).iter().any(|count| count.time().is_some());
        let allows = has_a_term
            && linked.names.with(Shelf::Terms, word).take(limits::TIES).any(|claim| claim.shape != Shape::Text);
        linked
            .names
            .with(Shelf::Terms, word.marked(WordMark::InText))
            .take(limits::TIES)
            .filter(denies)
            .find(|claim| is_spoken_of(claim) && !allows)
    }
}
