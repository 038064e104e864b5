//! Finds the claim that a term, a percentage or a promise is about, by the telling words that they share.

use super::Reader;
use crate::limits;
use crate::reading::classify::clause::Clause;
use crate::reading::document::Span;
use crate::reading::link::Linked;
use crate::reading::link::index::{IndexedClaim, Shelf};
use crate::reading::link::narrowing::narrow;
use crate::reading::order::heard::Precedence;

/// Up to this many pieces at the end of the buyer's last turn count as their question.
const QUESTION: usize = 200;

/// The distance from a term to the words that name its claim, the nearest first.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Distance {
    Clause,
    Sentence,
    /// The words are in a heading above the term, in its list item, or in the sentence before.
    Message,
    Question,
}

pub struct Topic<'n> {
    /// The list is empty if so many claims have the words that they cannot be told apart.
    pub claims: Vec<&'n IndexedClaim>,
    pub distance: Distance,
}

impl<'n> Reader<'_, 'n> {
    pub fn question(&self) -> Option<(&Linked<'n>, Span)> {
        self.past.question.as_ref().map(|asked| (asked, asked.text.len().saturating_sub(QUESTION)..asked.text.len()))
    }

    /// `is_telling` says which pieces may name a claim, and `fits` which claims could be meant.
    pub fn topic(
        &self,
        clause: &Clause,
        shelf: Shelf,
        is_telling: impl Fn(&Linked, usize) -> bool,
        fits: impl Fn(&IndexedClaim, Distance) -> bool,
    ) -> Option<Topic<'n>> {
        let (linked, text) = (self.linked, &self.linked.text);
        let before = clause.sentence.start.checked_sub(1).map(|last| text.sentence(last));
        let layers = [
            (Distance::Clause, linked, clause.own()),
            (Distance::Sentence, linked, vec![clause.sentence.clone()]),
            (Distance::Message, linked, clause.around.iter().cloned().chain(before).collect()),
        ];
        let question = self.question().map(|(asked, span)| (Distance::Question, asked, vec![span]));
        let mut topic = layers.into_iter().chain(question.clone()).find_map(|(distance, source, spans)| {
            let pieces = spans
                .iter()
                .flat_map(Span::clone)
                .filter(|at| source.text.is_distinctive(*at) && is_telling(source, *at));
            let (few, many): (Vec<_>, Vec<_>) = pieces
                .flat_map(|at| source.spellings[at].words())
                .partition(|word| linked.names.count(shelf, *word) <= limits::VARIANTS);
            let mut claims: Vec<&IndexedClaim> = few
                .into_iter()
                .flat_map(|word| linked.names.with(shelf, word))
                .take_while(|_| linked.budget.spend(1))
                .filter(|claim| fits(claim, distance))
                .collect();
            claims.sort_by(|one, other| one.key.cmp(&other.key));
            claims.dedup_by(|one, other| one.key == other.key);
            let evidence = source.evidence(spans.iter().cloned());
            narrow(&mut claims, |word| evidence.contains(&word), &linked.budget);
            let could_be_many = many
                .into_iter()
                .any(|word| linked.names.with(shelf, word).take(limits::VARIANTS).any(|claim| fits(claim, distance)));
            (!claims.is_empty() || could_be_many).then_some(Topic { claims, distance })
        })?;
        self.narrow_by_surroundings(&mut topic.claims, clause);
        self.settle(&mut topic.claims, Precedence::Latest, clause);
        Some(topic)
    }
}
