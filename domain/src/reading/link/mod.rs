//! Ties words to claims.
//!
//! | File | Does |
//! |---|---|
//! | `spelling` | Gives each piece the words that it is compared by, alike in a statement and in a message |
//! | `index` | Finds claims by those words |
//! | `mentions` | Finds the names in a text |
//! | `narrowing` | Tells variants apart |

pub mod index;
pub mod mentions;
pub mod narrowing;
pub mod spelling;

use std::cell::Cell;

use super::document::{Document, Span};
use super::lang::cues::Cue;
use super::text::words::Word;
use crate::limits;
use index::{Names, Shelf};
use mentions::{Mention, Strength};
use narrowing::SaidWords;
use spelling::Spelling;

/// The number of comparisons that reading one message or turn may still make. If they run out, the message is refused.
pub struct Budget(Cell<usize>);

impl Default for Budget {
    fn default() -> Self {
        Self(Cell::new(limits::READING_STEPS))
    }
}

impl Budget {
    /// Takes `steps` from the budget, and returns whether any of it is left.
    pub fn spend(&self, steps: usize) -> bool {
        self.0.set(self.0.get().saturating_sub(steps));
        !self.is_spent()
    }

    pub fn is_spent(&self) -> bool {
        self.0.get() == 0
    }
}

/// A text with the names of claims that were found in it.
pub struct Linked<'n> {
    pub text: Document,
    pub names: &'n Names,
    pub spellings: Vec<Spelling>,
    /// The mentions are in the order of the text.
    pub mentions: Vec<Mention<'n>>,
    /// This list gives, for each piece, the place in `mentions` of the mention that covers it.
    places: Vec<Option<u32>>,
    pub budget: Budget,
}

impl<'n> Linked<'n> {
    pub fn of(text: Document, names: &'n Names) -> Self {
        let (spellings, budget) = (spelling::of(&text), Budget::default());
        let mentions = mentions::find(&text, &spellings, 0..text.len(), names, Shelf::Prices, &budget);
        let mut places = vec![None; text.len()];
        for (place, mention) in mentions.iter().enumerate() {
            places[mention.span.clone()].fill(Some(place as u32));
        }
        Self { text, names, spellings, mentions, places, budget }
    }

    pub fn mention_at(&self, at: usize) -> Option<&Mention<'n>> {
        Some(&self.mentions[(*self.places.get(at)?)? as usize])
    }

    /// Returns whether this piece is a part of a name, and so means nothing else: the `and` of `Man and van`.
    pub fn is_in_a_name(&self, at: usize) -> bool {
        self.mention_at(at).is_some_and(|mention| match mention.strength {
            Strength::Whole => true,
            Strength::Part => mention.span.len() > 1,
            Strength::Hint => false,
        })
    }

    pub fn has(&self, at: usize, cue: Cue) -> bool {
        self.text.has(at, cue) && !self.is_in_a_name(at)
    }

    pub fn any(&self, mut span: Span, cue: Cue) -> bool {
        span.any(|at| self.has(at, cue))
    }

    /// Returns the mentions that start in `span` and are more than hints.
    pub fn names_in(&self, span: Span) -> impl DoubleEndedIterator<Item = &Mention<'n>> + Clone {
        self.mentions_in(span).iter().filter(|mention| mention.strength > Strength::Hint)
    }

    pub fn mentions_in(&self, span: Span) -> &[Mention<'n>] {
        let place = |at: usize| self.mentions.partition_point(|mention| mention.span.start < at);
        &self.mentions[place(span.start)..place(span.end.max(span.start))]
    }

    /// Returns the words of these pieces.
    /// In a script with no spaces any two letters might be a word, so such letters count only in a name.
    pub fn words_in(&self, span: Span) -> impl Iterator<Item = Word> {
        let counts = |at: &usize| !self.text.pieces[*at].is_unspaced || self.places[*at].is_some();
        span.filter(counts).flat_map(|at| self.spellings[at].words())
    }

    pub fn evidence(&self, spans: impl IntoIterator<Item = Span>) -> SaidWords {
        let evidence: SaidWords = spans.into_iter().flat_map(|span| self.words_in(span)).collect();
        self.budget.spend(evidence.len());
        evidence
    }
}
