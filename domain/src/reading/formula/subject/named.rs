//! Turns the things that a figure is about into choices, each with its variant and its extent.

use super::aliases::OtherVariant;
use crate::limits;
use crate::reading::classify::clause::Clause;
use crate::reading::document::Span;
use crate::reading::formula::Reader;
use crate::reading::formula::subject::{Subject, SubjectOrigin};
use crate::reading::lang::cues::Cue;
use crate::reading::link::index::IndexedClaim;
use crate::reading::link::mentions::Strength;
use crate::reading::link::narrowing::prefer;
use crate::reading::order::choice::Choice;
use crate::reading::order::things::siblings;
use crate::reading::order::things::{Join, Thing, common, holds, overlap, things_in};

impl<'n> Reader<'_, 'n> {
    /// Returns the claims that a partial name means, if it is a part of the name of something just spoken of.
    pub fn recent(&self, thing: &Thing<'n>) -> Vec<&'n IndexedClaim> {
        let previous = self.previous().map(|said| &said.basket.lines[..]).unwrap_or_default();
        let lines = previous
            .iter()
            .chain(self.open.lines.iter().rev())
            .chain(&self.past.topic)
            .chain(self.past.cart.basket.lines.iter().rev());
        let lines = lines.filter(|_| !thing.is_exact).take(limits::TIES);
        let mut meant = lines.map(|line| common(&siblings(&line.claims, self.linked.names), &thing.all));
        meant.find(|claims| !claims.is_empty()).unwrap_or_default()
    }

    /// Returns the claims that a thing could be. Words beside a partial name may pick a claim that it names less well.
    fn candidates(&self, thing: &Thing<'n>) -> Vec<&'n IndexedClaim> {
        if thing.is_exact {
            return thing.claims.clone();
        }
        let (mut claims, recent) = (thing.all.to_vec(), self.recent(thing));
        claims.retain(|claim| claim.is_for_sale());
        let words = thing
            .phrase
            .clone()
            .filter(|at| !self.linked.text.has(*at, Cue::GENERIC | Cue::CONTRAST | Cue::PREPOSITION));
        let mut described = claims.clone();
        self.narrow_by(&mut described, words.map(|at| at..at + 1));
        let is_described =
            described.len() < claims.len() && !overlap(&described, &recent) && self.linked.names.is_small();
        if is_described && described.iter().any(|claim| holds(&thing.claims, claim) || self.has_more_of(claim, thing)) {
            claims = described;
        }
        prefer(&mut claims, |claim| holds(&recent, claim));
        prefer(&mut claims, |claim| holds(&thing.claims, claim));
        claims
    }

    /// Returns whether the claim also has a word that stands next to the thing's name.
    fn has_more_of(&self, claim: &IndexedClaim, thing: &Thing) -> bool {
        let beside = [thing.span.start.saturating_sub(1), thing.span.end]
            .into_iter()
            .filter(|at| thing.phrase.contains(at) && !thing.span.contains(at));
        beside.flat_map(|at| self.linked.spellings[at].words()).any(|word| claim.has(word))
    }

    pub fn named(&self, source: SubjectOrigin, things: &[Thing<'n>], clause: &Clause) -> Subject<'n> {
        let mut lines: Vec<Choice> = Vec::new();
        for thing in things.iter().take(limits::TIES) {
            let Some(line) = self.choice_of(source, thing, things.len() == 1, clause) else {
                return Subject::of(SubjectOrigin::Unknown, Vec::new());
            };
            let is_named_again = |own: &&mut Choice| {
                own.is_the_same_as(&line)
                    && (own.claims.len() > 1 || line.claims.len() > 1 || line.extent.quantity.is_none())
            };
            match lines.iter_mut().find(is_named_again) {
                Some(own) => own.update(&line),
                None => lines.push(line),
            }
        }
        lines.retain(|_| things.len() <= limits::TIES);
        Subject {
            is_either: things.iter().skip(1).any(|thing| thing.join == Join::Or),
            is_added: source == SubjectOrigin::Own && self.is_added(things, clause),
            is_beside: clause.is_enclosed || things.iter().any(|thing| self.is_beside(thing, clause)),
            ..Subject::of(source, lines)
        }
    }

    /// Returns `None` for a variant that the register does not have.
    fn choice_of(
        &self,
        source: SubjectOrigin,
        thing: &Thing<'n>,
        is_alone: bool,
        clause: &Clause,
    ) -> Option<Choice<'n>> {
        let mut claims = self.candidates(thing);
        // In `the pink one is sold out, and the white one is £85` the figure's own words choose again.
        if source == SubjectOrigin::Message && is_alone && !clause.is_of_a_name {
            let mut chosen = siblings(&claims, self.linked.names);
            if self.narrow_by(&mut chosen, clause.own()) && !overlap(&chosen, &claims) {
                claims = chosen;
            }
        }
        match self.variant_against_alias(thing, &claims, clause) {
            Some(OtherVariant::Meant(others)) => claims = others,
            Some(OtherVariant::MayBeMeant(all)) => {
                return Some(self.with_extent(
                    Choice { is_plain: false, ..Choice::of(all) },
                    Some(thing),
                    clause,
                    is_alone,
                ));
            }
            None => {}
        }
        let is_in_prose = clause.labels.is_empty() && clause.around.is_empty();
        let goes_on = !is_alone || self.previous().is_some_and(|said| said.clause.line == clause.line || is_in_prose);
        let earlier = self.open.lines.iter().rfind(|line| goes_on && overlap(&line.claims, &claims));
        let mut line = self.variant(claims, &thing.phrase, clause, earlier.map_or(&[], |line| &line.claims), false);
        line.recorded = self.recorded_line(thing, &line, clause);
        line.is_plain &= thing.is_exact && source == SubjectOrigin::Own;
        let is_known =
            line.recorded.is_some() || source != SubjectOrigin::Own || !self.is_another_variant(thing, &line.claims);
        is_known.then(|| self.with_extent(line, Some(thing), clause, is_alone))
    }

    /// Returns whether the words add these things to something that is not named.
    fn is_added(&self, things: &[Thing], clause: &Clause) -> bool {
        let (linked, text) = (self.linked, &self.linked.text);
        let (Some(first), Some(last)) = (things.first(), things.last()) else { return false };
        let is_small = |at: &usize| {
            (text.has(*at, Cue::LINK | Cue::POSSESSIVE | Cue::ATTRIBUTE | Cue::COMMON) || text.figure(*at).is_some())
                && !text.has(*at, Cue::ADDING | Cue::AND)
        };
        let lead_in = text.before(first.span.start, 5).rfind(|at| !is_small(at));
        let opens_a_clause = |at: usize| {
            at <= clause.sentence.start + 1
                || text.has(at, Cue::ADD)
                || text.has(at - 1, Cue::BREAK | Cue::TOTAL)
                || text.is_sign(at - 1, ",")
        };
        // `With the muffin it is £9` adds the muffin to what went before.
        if things.len() == 1 && lead_in.is_some_and(|at| linked.has(at, Cue::ADDING) && opens_a_clause(at)) {
            return true;
        }
        // `The jacket plus delivery comes to` is of two things, even if only one is known.
        let is_a_sum = text.has(clause.at, Cue::RESULT) || linked.any(clause.near.clone(), Cue::PLUS);
        let joins_before = |at: usize| {
            at > clause.near.start
                && linked.has(at, Cue::AND | Cue::WITH)
                && self.is_a_noun(at - 1)
                && !linked.any(clause.near.start..at, Cue::COPULA | Cue::CAN)
        };
        is_a_sum
            && !self.past.cart.basket.lines.is_empty()
            && (lead_in.is_some_and(joins_before) || self.joins_something(last.span.end..clause.at))
    }

    fn is_a_noun(&self, at: usize) -> bool {
        self.linked.text.is_content(at) && !self.linked.text.has(at, Cue::OF_MONEY | Cue::LINK)
    }

    /// Returns whether these words add a thing that the buyer is known to have: `plus your usual`.
    fn joins_something(&self, words: Span) -> bool {
        let (linked, text, next) = (self.linked, &self.linked.text, words.start + 1);
        let is_a_thing = |at: usize| {
            self.is_a_noun(at)
                && linked.mention_at(at).is_none_or(|name| name.is_core || name.strength == Strength::Hint)
        };
        linked.has(words.start, Cue::PLUS | Cue::ADDING)
            && text.has(next, Cue::POSSESSIVE | Cue::LINK)
            && !text.has(next, Cue::ARTICLE)
            && self.marks_in(&words).is_empty()
            && (next..words.end).take_while(|at| !text.has(*at, Cue::COPULA)).any(is_a_thing)
    }

    /// Takes the same lines as the figure's subject again, in whichever variant the figure's own words choose.
    pub fn going_on(&self, source: SubjectOrigin, lines: &[Choice<'n>], clause: &Clause) -> Subject<'n> {
        let is_a_sum = self.linked.text.has(clause.at, Cue::RESULT)
            || clause.has(self.linked, Cue::TOTAL | Cue::SUBTOTAL | Cue::PAIR);
        let mut picked: Vec<&Choice> = lines.iter().collect();
        if !is_a_sum && source == SubjectOrigin::Conversation {
            self.narrow_by(&mut picked, clause.own());
        }
        let again = |line: &&Choice<'n>| {
            let recorded = line.recorded.clone().filter(|_| line.claims.is_empty() || is_a_sum || self.is_own(clause));
            let may_change = picked.len() == 1 && recorded.is_none();
            let claims = if may_change { siblings(&line.claims, self.linked.names) } else { line.claims.clone() };
            let earlier = if recorded == line.recorded { &line.claims[..] } else { &[] };
            let is_restated = is_a_sum || clause.is_enclosed || self.linked.text.has(clause.at, Cue::ROUGH);
            let claims =
                self.variant(claims, &(0..0), clause, earlier, is_restated || clause.rate.time.is_none()).claims;
            let own = Choice {
                claims,
                recorded,
                is_plain: line.is_plain && source == SubjectOrigin::Previous,
                ..Choice::default()
            };
            self.with_extent(own, None, clause, picked.len() == 1)
        };
        Subject {
            is_either: source == SubjectOrigin::Conversation && !is_a_sum,
            ..Subject::of(source, picked.iter().map(again).collect())
        }
    }

    /// Puts what the message lists without a price into `open`, so that a total is of that too.
    pub fn open_up_to(&mut self, end: usize) {
        let (linked, text) = (self.linked, &self.linked.text);
        let span = self.opened_to..end;
        self.opened_to = self.opened_to.max(end);
        for thing in things_in(linked, span).into_iter().filter(|thing| thing.is_for_sale() && thing.is_core) {
            if self.is_an_adjustment(&thing) {
                continue;
            }
            let is_answered_no = text.is_sign(thing.span.end, ":") && text.has(thing.span.end + 1, Cue::NOT);
            if thing.is_refused || is_answered_no || self.is_given_away(&thing) {
                self.left_out.extend(thing.claims.iter().take(limits::TIES).map(|claim| &claim.key));
                continue;
            }
            let is_offered = text.is_in_a_question(thing.span.start)
                || linked.any(text.before(thing.span.start, 8), Cue::HEDGE | Cue::CONTRAST);
            // A part of a name adds nothing that the buyer has not asked for: `in a cone`.
            let is_in = |lines: &[Choice]| lines.iter().any(|line| overlap(&line.claims, &thing.all));
            let is_counted = self.counts.within(&thing.phrase).iter().any(|count| count.name == Some(thing.span.start));
            let is_new = thing.strength == Strength::Whole
                || (!is_in(&self.open.lines) && (is_counted || is_in(&self.past.cart.basket.lines)));
            if is_new
                && !is_offered
                && !matches!(thing.join, Join::Object | Join::Or | Join::Qualifies)
                && self.open.lines.len() <= limits::TIES
            {
                let clause = Clause::around_a_name(linked, &thing.phrase);
                let line = self.choice_of(SubjectOrigin::Message, &thing, true, &clause);
                line.iter()
                    .filter(|line| !line.claims.is_empty())
                    .for_each(|line| self.open.put(&Choice { is_tentative: true, ..line.clone() }));
            }
        }
    }
}
