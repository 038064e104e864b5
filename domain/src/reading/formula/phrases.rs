//! Finds the words around something that is no figure, and says whether they deny it.

use super::Reader;
use crate::reading::classify::clause::Clause;
use crate::reading::document::Span;
use crate::reading::lang::cues::Cue;

impl<'n> Reader<'_, 'n> {
    /// Returns the words from the last break before this piece to the next break after it.
    pub fn phrase_at(&self, at: usize) -> Span {
        let text = &self.linked.text;
        let divides = |at: &usize| self.linked.has(*at, Cue::BREAK) || text.is_sign(*at, ",;");
        text.before(at, 16).rev().take_while(|at| !divides(at)).last().unwrap_or(at)
            ..text.after(at, 16).take_while(|at| !divides(at)).last().unwrap_or(at) + 1
    }

    pub fn is_denied(&self, at: usize) -> bool {
        let (text, phrase) = (&self.linked.text, self.phrase_at(at));
        let is_asked = text.is_in_a_question(at) && !text.has_money(text.sentence(at));
        is_asked
            || phrase.into_iter().any(|other| {
                let reaches_it = if other < at {
                    !self.linked.any(other..at, Cue::HEDGE)
                } else {
                    text.has(other + 1, Cue::APPLIES)
                };
                self.linked.has(other, Cue::NOT) && !text.has(other, Cue::FREE) && reaches_it
            })
    }

    pub fn clause_at(&self, span: &Span) -> Clause {
        let phrase = self.phrase_at(span.start);
        let end = self.phrase_at(span.end - 1).end;
        Clause {
            near: phrase.start..span.start,
            trail: span.start + 1..end,
            ..Clause::of(self.linked, span.start, 0, None)
        }
    }
}
