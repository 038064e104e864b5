//! Finds what a figure is about: what its own words name, or else what stands nearest.

mod aliases;
mod extents;
mod inherited;
mod named;
mod variant;

use super::Reader;
use crate::limits;
use crate::reading::classify::clause::Clause;
use crate::reading::document::{PieceKind, Span};
use crate::reading::figure_mention::FigureMention;
use crate::reading::lang::cues::Cue;
use crate::reading::link::index::{IndexedClaim, NameWord};
use crate::reading::link::narrowing::Named;
use crate::reading::order::choice::Choice;
use crate::reading::order::things::{Join, Thing, overlap, things_in};

/// A name is looked for this many sentences or cells back, and an earlier price this many figures back.
const BLOCKS_BEFORE: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SubjectOrigin {
    /// The figure's own words name the thing.
    Own,
    /// The figure goes on from the figure before.
    Previous,
    /// The message names the thing elsewhere.
    Message,
    Conversation,
    /// The figure's words name something that the register does not have.
    Unknown,
}

pub struct Subject<'n> {
    pub source: SubjectOrigin,
    pub lines: Vec<Choice<'n>>,
    /// Any one of the lines is meant, and not all of them together.
    pub is_either: bool,
    /// The thing is added to something that is not named: `with the muffin it is £9`, `the usual plus a muffin`.
    pub is_added: bool,
    /// Nothing but small words stands between the thing's name and the figure.
    pub is_beside: bool,
}

impl<'n> Subject<'n> {
    pub fn of(source: SubjectOrigin, lines: Vec<Choice<'n>>) -> Self {
        Self { source, lines, is_either: false, is_added: false, is_beside: false }
    }

    pub fn has(&self, other: &Choice) -> bool {
        self.lines.iter().any(|line| line.is_the_same_as(other))
    }
}

impl Named for &Choice<'_> {
    fn words(&self) -> &[NameWord] {
        self.claims.first().map_or(&[], |claim| &claim.words)
    }
}

impl<'n> Reader<'_, 'n> {
    /// Returns the last figure of the message that was the price of something.
    pub fn previous(&self) -> Option<&FigureMention<'n>> {
        self.said.iter().rev().take(BLOCKS_BEFORE).find(|said| said.is_a_price())
    }

    /// Returns the things for sale in the last clause of these words, less those that only qualify another thing.
    fn heads_in(&self, span: Span) -> Vec<Thing<'n>> {
        let mut things = things_in(self.linked, span.clone());
        // Words that too many claims have can only choose among those that something else names.
        things.retain(|thing| !thing.is_refused && !thing.claims.is_empty() && !self.is_an_adjustment(thing));
        // In `a move includes cover up to £25,000` the ceiling is that of the cover, and not of the move.
        let is_capped =
            self.linked.text.has(span.end, Cue::UP_TO) && things.last().is_some_and(|last| last.phrase.end == span.end);
        things.drain(..if is_capped { things.len() - 1 } else { 0 });
        things.retain(|thing| thing.join != Join::Object || is_capped);
        let last_clause = things.iter().rposition(|thing| thing.join == Join::Starts).unwrap_or(0);
        let has_its_own = things[last_clause..].iter().any(Thing::is_for_sale);
        things.drain(..if has_its_own { last_clause } else { 0 });
        // What is free over a threshold has its price below it.
        let has_a_threshold = self.linked.text.any(span.clone(), Cue::THRESHOLD);
        things.retain(|thing| thing.is_for_sale() && (has_a_threshold || !self.is_given_away(thing)));
        if things.iter().any(|thing| thing.is_core) {
            things.retain(|thing| thing.is_core || !self.recent(thing).is_empty());
        }
        if things.iter().any(|thing| thing.join != Join::Qualifies) {
            things.retain(|thing| thing.join != Join::Qualifies);
        }
        things
    }

    /// Returns whether a word such as `deposit`, which also names a price, was taken for the adjustment of that name.
    pub fn is_an_adjustment(&self, thing: &Thing) -> bool {
        self.marks_in(&thing.phrase).iter().any(|mark| overlap(&mark.adjusting.claims, &thing.claims))
    }

    /// Returns whether the words beside a thing give it away: `free delivery`, `with SSO included`.
    pub fn is_given_away(&self, thing: &Thing) -> bool {
        let text = &self.linked.text;
        let near = text.before(thing.span.start, 2).start.max(thing.phrase.start)
            ..text.after(thing.span.end - 1, 3).end.min(thing.phrase.end);
        let is_included = text.has(thing.span.end, Cue::INCLUDED)
            && !text.is_content(thing.span.end + 1)
            && !text.has(thing.span.end + 1, Cue::ARTICLE);
        self.linked.any(near, Cue::FREE) || is_included
    }

    /// Returns the things that a figure's own words name.
    pub fn own_things(&self, clause: &Clause) -> Vec<Thing<'n>> {
        let (linked, text) = (self.linked, &self.linked.text);
        let (mut before, mut after) = (self.heads_in(clause.near.clone()), self.heads_in(clause.trail.clone()));
        after.retain(|thing| !before.iter().any(|other| overlap(&other.claims, &thing.all)));
        let lead_in = after.first().map_or(0..0, |first| clause.rate.end..first.span.start);
        let is_for_them = !after.is_empty()
            && lead_in.len() <= 6
            && (text.has(lead_in.start, Cue::FOR) || !linked.any(lead_in.clone(), Cue::FILLER));
        if is_for_them && before.is_empty() {
            return after;
        }
        if is_for_them && after[0].is_core {
            let is_before_its_name = lead_in.is_empty()
                && !linked.has(clause.at - 1, Cue::COPULA)
                && text.has(clause.at - 1, Cue::FILLER | Cue::AND);
            let is_linked = before.last().is_some_and(|last| {
                last.is_core && (self.is_beside(last, clause) || linked.any(last.span.end..clause.at, Cue::COPULA))
            });
            if linked.has(lead_in.start, Cue::WITH) {
                before.extend(after);
            } else if is_before_its_name || !is_linked {
                return after;
            }
        }
        // The row says what a cell is of. Its column does only if it names something more fully.
        let in_labels = clause.labels.iter().rev().map(|label| self.heads_in(label.clone()));
        let in_labels = in_labels
            .take_while(|_| before.is_empty())
            .max_by_key(|things| things.iter().map(|thing| thing.strength).max());
        in_labels.unwrap_or(before)
    }

    pub fn is_beside(&self, thing: &Thing, clause: &Clause) -> bool {
        let text = &self.linked.text;
        let mut gap =
            if thing.span.start < clause.at { thing.span.end..clause.at } else { clause.rate.end..thing.span.start };
        let is_in_brackets = |at: usize| at < thing.phrase.end && (thing.span.end..=at).any(|at| text.is_sign(at, "("));
        !clause.labels.is_empty()
            || gap.all(|at| {
                text.has(at, Cue::LINK | Cue::FOR | Cue::GENERIC | Cue::HEAD)
                    || text.is_kind(at, PieceKind::Sign)
                    || is_in_brackets(at)
            })
    }

    pub fn subject(&self, clause: &Clause) -> Subject<'n> {
        let own = self.own_things(clause);
        if own.iter().any(|thing| thing.is_core || self.is_beside(thing, clause) || !self.recent(thing).is_empty()) {
            return self.named(SubjectOrigin::Own, &own, clause);
        }
        let inherited = self.inherited(clause);
        if let Some(hinted) = self.hinted(clause, inherited.as_ref()) {
            return self.named(SubjectOrigin::Own, &[hinted], clause);
        }
        let subject = inherited.unwrap_or_else(|| self.named(SubjectOrigin::Own, &own, clause));
        let has = |claim: &IndexedClaim, word| {
            claim.has(word) || claim.price().is_some_and(|price| price.counts == Some(word))
        };
        let is_had = |at: usize| {
            let mut claims = subject.lines.iter().flat_map(|line| &line.claims).take(limits::TIES);
            claims.any(|claim| self.linked.spellings[at].words().any(|word| has(claim, word)))
        };
        if self.spoken_of(clause).is_none_or(is_had) {
            subject
        } else {
            Subject::of(SubjectOrigin::Unknown, Vec::new())
        }
    }

    /// Finds a thing that common words beside the figure hint at, as in `two adult tickets`.
    /// It counts only if the figure would otherwise inherit a thing that lacks those words.
    fn hinted(&self, clause: &Clause, inherited: Option<&Subject<'n>>) -> Option<Thing<'n>> {
        let hints = self.linked.mentions_in(clause.near.start..clause.trail.end).iter();
        let things = hints
            .map(|hint| Thing::hinted(self.linked, hint))
            .filter(|thing| thing.all.iter().any(|claim| claim.is_for_sale()));
        let is_a_name =
            |thing: &Thing| thing.span.len() > 1 || self.linked.text.has(thing.span.start, Cue::ATTRIBUTE | Cue::HEAD);
        let thing = things
            .filter(|thing| self.linked.names.is_small() && is_a_name(thing) && self.is_beside(thing, clause))
            .min_by_key(|thing| thing.all.len())?;
        let lines = inherited.map_or(&[][..], |subject| &subject.lines);
        (!lines.iter().any(|line| overlap(&line.claims, &thing.all))
            && (lines.is_empty() || !self.recent(&thing).is_empty() || thing.span.len() > 1))
            .then_some(thing)
    }

    /// Finds the word that says what the figure is the price of: the `Enterprise` of `Enterprise is £12`.
    fn spoken_of(&self, clause: &Clause) -> Option<usize> {
        let (linked, text) = (self.linked, &self.linked.text);
        // A flight's or a train's number is not taken for the name of something that the register lacks.
        let is_a_name = |at: &usize| {
            let is_a_code = text.text(*at).contains(|c: char| c.is_ascii_digit());
            let is_a_tier = text.has(*at, Cue::ATTRIBUTE) && text.is_capitalised(*at) && *at < clause.at;
            (text.is_distinctive(*at) || is_a_tier)
                && !text.has(*at, Cue::OF_MONEY)
                && !text.pieces[*at].is_unspaced
                && !is_a_code
                && self.marks_in(&(*at..at + 1)).is_empty()
        };
        let links = clause.near.clone().rev().take_while(|at| linked.has(*at, Cue::LINK) || text.is_sign(*at, ":(-"));
        let is_a_label =
            clause.at - clause.sentence.start <= 6 && linked.names_in(clause.lead.clone()).next().is_none();
        let is_a_verb = |at| text.has(at, Cue::COPULA | Cue::ADDING) || (text.is_sign(at, ":(-") && is_a_label);
        let is_linked =
            links.clone().any(is_a_verb) || (text.has(clause.at, Cue::FROM) && !text.has(clause.at, Cue::WAS));
        let before = links.last().filter(|first| is_linked && *first > clause.near.start).map(|first| first - 1);
        // In `our Gold plan is` the name stands before the noun.
        let is_a_kind =
            |at: usize| text.has(at, Cue::GENERIC) && at > clause.near.start + 1 && text.is_capitalised(at - 1);
        let before = before.map(|at| at - usize::from(is_a_kind(at)));
        let follows_an_article = clause.at > 0 && text.has(clause.at - 1, Cue::ARTICLE);
        let is_for = text.has(clause.rate.end, Cue::FOR)
            && !text.has(clause.rate.end, Cue::PLACE)
            && text.is_capitalised(clause.rate.end + 1);
        let after = Some(clause.rate.end + usize::from(is_for))
            .filter(|at| (is_for || follows_an_article) && *at < clause.trail.end);
        let cell = clause
            .labels
            .first()
            .filter(|_| clause.near.is_empty())
            .and_then(|label| label.clone().find(|at| text.is_content(*at)));
        [before, after, cell].into_iter().flatten().find(is_a_name)
    }
}
