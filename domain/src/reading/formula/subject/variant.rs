//! Chooses among the variants of a thing, by the nearest words that tell them apart.

use crate::reading::classify::clause::Clause;
use crate::reading::document::{PieceKind, Span};
use crate::reading::extract::counts::Count;
use crate::reading::formula::Reader;
use crate::reading::lang::cues::Cue;
use crate::reading::link::index::NameWord;
use crate::reading::link::index::{IndexedClaim, NamePart};
use crate::reading::link::narrowing::{Named, narrow, prefer};
use crate::reading::order::choice::Choice;
use crate::reading::order::heard::Precedence;
use crate::reading::order::things::siblings;
use crate::reading::order::things::{Thing, holds};
use crate::rules::CURRENT;
use crate::types::amount::Amount;
use crate::types::measure::Measure;

/// This many sentences or cells before and after a figure's own may say which variant is meant.
const BLOCKS_BEFORE: usize = 16;
const BLOCKS_AFTER: usize = 4;

impl<'n> Reader<'_, 'n> {
    pub fn narrow_by<T: Named>(&self, candidates: &mut Vec<T>, spans: impl IntoIterator<Item = Span>) -> bool {
        candidates.len() > 1 && {
            let evidence = self.linked.evidence(spans);
            narrow(candidates, |word| evidence.contains(&word), &self.linked.budget)
        }
    }

    /// Narrows the candidates by the words around a figure's own, the nearest first.
    /// Later words that have a figure of their own are left out.
    pub fn narrow_by_surroundings<T: Named>(&self, candidates: &mut Vec<T>, clause: &Clause) {
        let text = &self.linked.text;
        let (own, blocks) = (text.pieces[clause.at].block, &text.layout.blocks);
        let has_no_figure = |span: &Span| !text.has_money(span.clone());
        let sentence = |block: usize| {
            Some(&blocks[block].span).filter(|span| !span.is_empty()).map(|span| text.sentence(span.start))
        };
        let before = (own.saturating_sub(BLOCKS_BEFORE)..own).rev().filter_map(sentence);
        let after = (own + 1..blocks.len().min(own + 1 + BLOCKS_AFTER)).filter_map(sentence);
        let after = [clause.trail.end..clause.sentence.end].into_iter().chain(after).filter(has_no_figure);
        let (item, headings) = clause.around.split_at(clause.around.len().min(1));
        let sentence = [clause.lead.clone(), clause.sentence.start..clause.at];
        for span in item.iter().cloned().chain(sentence).chain(headings.iter().cloned()).chain(before).chain(after) {
            self.narrow_by(candidates, [span]);
        }
    }

    /// `earlier` is the variant that the figure goes on from, and `is_kept` whether it must be that one again.
    pub fn variant(
        &self,
        mut claims: Vec<&'n IndexedClaim>,
        phrase: &Span,
        clause: &Clause,
        earlier: &[&'n IndexedClaim],
        is_kept: bool,
    ) -> Choice<'n> {
        let figure = self.linked.text.figure(clause.at);
        prefer(&mut claims, |claim| claim.is_price());
        prefer(&mut claims, |claim| claim.is_for_sale());
        prefer(&mut claims, |claim| {
            figure.zip(claim.currency()).is_some_and(|(figure, currency)| CURRENT.admits(figure.unit, currency))
        });
        // A customer's own price stands in for the list price of the same thing, unless the list price is asked for.
        let is_list_price = self.linked.text.has(clause.at, Cue::WAS);
        if claims.iter().filter(|claim| claim.is_for_one_customer).count() == 1 && claims.len() == 2 {
            prefer(&mut claims, |claim| claim.is_for_one_customer != is_list_price);
        }
        self.narrow_by(&mut claims, [phrase.clone()]);
        self.narrow_by(&mut claims, clause.own());
        self.narrow_by_band(
            &mut claims,
            self.counts.within(&clause.sentence).iter().filter(|count| count.is_ordered()).filter_map(Count::measure),
        );
        prefer(&mut claims, |claim| is_kept && holds(earlier, claim));
        self.leave_out_the_alternative(&mut claims, clause);
        let stated = || self.own_counts(clause).into_iter().find_map(Count::time);
        let period = clause.rate.time.or_else(stated).filter(|time| time.amount == Amount::ONE).map(|time| time.unit);
        prefer(&mut claims, |claim| period.is_some() && claim.period() == period);
        // A heading that has come since the last figure counts for more than that figure's variant.
        let since = self.previous().map_or(0, |said| said.clause.at);
        for heading in clause.around.iter().filter(|span| span.start > since || span.contains(&clause.at)) {
            self.narrow_by(&mut claims, [heading.clone()]);
        }
        prefer(&mut claims, |claim| holds(earlier, claim));
        if !earlier.is_empty() {
            narrow(&mut claims, |word| earlier.iter().all(|claim| claim.has(word)), &self.linked.budget);
        }
        prefer(&mut claims, |claim| claim.is_for_one_customer != is_list_price);
        self.narrow_by_surroundings(&mut claims, clause);
        let is_plain = claims.len() == 1;
        self.settle(&mut claims, Precedence::Latest, clause);
        Choice { is_plain, ..Choice::of(claims) }
    }

    /// In `£49, or £39 billed annually` the first figure is not of the variant that the second one names.
    fn leave_out_the_alternative(&self, claims: &mut Vec<&'n IndexedClaim>, clause: &Clause) {
        let (linked, text) = (self.linked, &self.linked.text);
        let or = clause.trail.end + usize::from(text.is_sign(clause.trail.end, ","));
        if claims.len() > 1 && linked.has(or, Cue::OR) && text.is_kind(or + 1, PieceKind::Money) {
            let (mut others, words) = (claims.clone(), text.rate_of(or + 1).end..self.phrase_at(or + 1).end);
            if self.narrow_by(&mut others, [words]) {
                claims.retain(|claim| !holds(&others, claim));
            }
        }
    }

    /// Keeps the claims whose band holds a measure: `31 kg` picks `over 25 kg up to 40 kg`.
    fn narrow_by_band(&self, claims: &mut Vec<&IndexedClaim>, measures: impl Iterator<Item = Measure>) {
        for measure in measures {
            if claims.iter().any(|claim| claim.is_for(measure) == Some(true)) {
                claims.retain(|claim| claim.is_for(measure) != Some(false));
            }
        }
    }

    /// Narrows the claims by the citations and the earlier turns, and last by what is usual.
    pub fn settle(&self, claims: &mut Vec<&'n IndexedClaim>, trust: Precedence, clause: &Clause) {
        if claims.len() < 2 {
            return;
        }
        prefer(claims, |claim| self.cited.iter().any(|cited| cited.key == claim.key));
        self.narrow_by_band(claims, self.past.cart.measures());
        self.past.heard.narrow(claims, trust, &self.linked.budget);
        if self.linked.text.has(clause.at, Cue::FROM | Cue::UP_TO) {
            return;
        }
        prefer(claims, |claim| claim.is_usual);
        let telling = |claim: &IndexedClaim| {
            claim
                .words
                .iter()
                .filter(|name| name.zone != NamePart::Spare && !name.is_alias())
                .map(|name| name.word)
                .collect::<Vec<_>>()
        };
        let plainest = claims.iter().copied().min_by_key(|claim| telling(claim).len());
        if let Some(plainest) = plainest
            .filter(|plainest| claims.iter().all(|other| telling(plainest).into_iter().all(|word| other.has(word))))
        {
            let count = telling(plainest).len();
            claims.retain(|claim| telling(claim).len() == count);
        }
    }

    /// Returns whether the words give the thing a colour, a size or a number that this variant does not have.
    pub fn is_another_variant(&self, thing: &Thing<'n>, claims: &[&'n IndexedClaim]) -> bool {
        let (linked, text) = (self.linked, &self.linked.text);
        let is_had = |at: usize| linked.spellings[at].words().any(|word| claims.iter().any(|claim| claim.has(word)));
        let before = text.before(thing.span.start, 3).rev().take_while(|at| {
            *at >= thing.phrase.start && (text.is_content(*at) || text.is_kind(*at, PieceKind::Number))
        });
        let has_such = |is_such: fn(&NameWord) -> bool| {
            siblings(claims, linked.names).iter().any(|claim| claim.words.iter().any(is_such))
        };
        let is_unknown_attribute = before.clone().any(|at| {
            text.has(at, Cue::ATTRIBUTE)
                && !text.is_kind(at.saturating_sub(1), PieceKind::Number)
                && !is_had(at)
                && has_such(|name| name.is_attribute)
        });
        let first = text.pieces[thing.span.start].word;
        let is_unknown_number = before.take(1).any(|at| {
            text.is_kind(at, PieceKind::Number)
                && !is_had(at)
                && claims.iter().all(|claim| claim.words.iter().any(|name| name.word == first && name.is_numbered))
        });
        // `Studio Max` is not `Studio`.
        let next = thing.span.end;
        let goes_on = text.runs_on(next)
            && text.is_capitalised(thing.span.start)
            && text.is_capitalised(next)
            && text.is_content(next)
            && !is_had(next)
            && (text.is_telling(next) || text.has(next, Cue::LIMIT | Cue::AND))
            && linked.mention_at(next).is_none()
            && linked.has(next + 1, Cue::COPULA);
        is_unknown_attribute || is_unknown_number || goes_on
    }
}
