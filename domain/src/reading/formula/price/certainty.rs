//! Says whether the reader is sure enough of a figure to call another amount wrong.

use crate::claim::Use;
use crate::claim::value::Tax;
use crate::limits;
use crate::reading::classify::clause::Clause;
use crate::reading::classify::given::Given;
use crate::reading::figure_mention::Pick;
use crate::reading::formula::Reader;
use crate::reading::formula::basket::PricedBasket;
use crate::reading::formula::subject::{Subject, SubjectOrigin};
use crate::reading::lang::cues::Cue;
use crate::reading::link::index::{IndexedClaim, NamePart, NameWord};
use crate::reading::order::choice::{Basket, Choice};
use crate::types::amount::Amount;
use crate::types::measure::Unit;

/// A word with any of these cues may change a price in a way that the reader has not followed.
const DOUBTS: Cue = Cue::HEDGE
    .or(Cue::NOT)
    .or(Cue::OWN)
    .or(Cue::MINIMUM)
    .or(Cue::SURCHARGE)
    .or(Cue::DISCOUNT)
    .or(Cue::DEPOSIT)
    .or(Cue::ADDING)
    .or(Cue::CHANGE)
    .or(Cue::FREE)
    .or(Cue::BEYOND)
    .or(Cue::EXTRA)
    .or(Cue::PLUS);

/// Returns whether only the claim's words make it a ceiling: `Goodwill credit, up to` with no `at_most`.
fn is_a_ceiling_in_words(claim: &IndexedClaim) -> bool {
    let has_no_figure = claim.wording.as_ref().is_some_and(|wording| wording.figures.is_empty());
    claim.is_called_with(Cue::ALLOWS) && has_no_figure && !claim.is_ceiling
}

/// Returns whether the price excludes tax, in which case a total may be meant with the tax or without.
fn is_before_tax(claim: &IndexedClaim) -> bool {
    claim.price().is_some_and(|price| price.tax == Some(Tax::Excluded))
}

impl Reader<'_, '_> {
    /// Returns whether nothing in the figure's sentence is left unexplained, so that another amount is `wrong`.
    pub(super) fn is_sure(&self, clause: &Clause, given: Given, priced: &PricedBasket, subject: &Subject) -> bool {
        let PricedBasket { basket, basis } = priced;
        let is_adjusted =
            self.marks_in(&(0..clause.sentence.end)).iter().any(|mark| mark.adjusting.used_as != Use::Tax);
        if basket.lines.is_empty()
            || is_adjusted
            || !self.past.records.fields.is_empty()
            || basket.claims().any(is_a_ceiling_in_words)
            || (given.is_a_total() && basis.tax.is_none() && basket.claims().any(is_before_tax))
            || (basket.lines.len() > 1 && self.linked.text.has(clause.at, Cue::RATE))
            || self.linked.text.has(clause.at, Cue::WORTH)
        {
            return false;
        }
        let is_itemised = basket.lines.len() > 1
            && basket.lines.len() == self.open.lines.len()
            && self.open.lines.iter().all(|line| !line.is_tentative);
        if given.is_a_total() && is_itemised && self.said.iter().all(|said| said.item.is_sure) {
            return true;
        }
        subject.source == SubjectOrigin::Own
            && basis.pick == Pick::Any
            && basket.lines.iter().all(|line| self.is_stated_in_full(line, clause, priced, subject))
            && !self.has_words_left_over(clause, basket)
            && !self.has_other_names_in_its_header(clause, basket)
            && !self.follows_a_like_thing(basket)
            && !self.is_in_a_later_cell(clause)
            && !self.leaves_its_variant_unsaid(clause, basket)
    }

    /// Returns whether the words say how much of a line the figure is for.
    /// They need not if the buyer has asked for nothing that could be left unsaid.
    fn is_stated_in_full(&self, line: &Choice, clause: &Clause, priced: &PricedBasket, subject: &Subject) -> bool {
        let Some(price) = line.price().filter(|_| line.is_plain) else { return false };
        let is_counted_here = !line.extent.is_empty() && subject.lines.iter().any(|own| own.extent == line.extent);
        let is_by_measure =
            price.period.is_some_and(|period| period < Unit::Month) || price.counts.is_some() || price.size.is_some();
        let has_no_rate = clause.rate.end == clause.at + 1 && clause.labels.is_empty();
        let may_be_for_more = has_no_rate && (is_by_measure || !self.filled(line, clause).extent.is_empty());
        let may_be_for_all = !clause.rate.is_each && self.filled(line, clause).extent.quantity > Some(Amount::ONE);
        let is_a_plain_rate = priced.basis.is_unit && !may_be_for_all && price.tiers.is_none() && !may_be_for_more;
        is_counted_here || is_a_plain_rate || self.past.question.is_none()
    }

    /// Returns whether a word or a count near the figure has no part in its formula.
    fn has_words_left_over(&self, clause: &Clause, basket: &Basket) -> bool {
        let (linked, text, words) = (self.linked, &self.linked.text, clause.lead.start..clause.trail.end);
        let is_had = |at: usize| basket.claims().any(|claim| linked.spellings[at].words().any(|word| claim.has(word)));
        let is_unexplained = |at: usize| {
            let opens_the_clause = text.is_capitalised(at) && at == clause.near.start;
            (text.is_telling(at) || text.pieces[at].weekday.is_some()) && !opens_the_clause && !is_had(at)
        };
        self.counts.within(&words).iter().any(|count| !self.used_counts.borrow().contains(&count.span.start))
            || linked.any(words, DOUBTS)
            || text.has(clause.at, Cue::WAS | Cue::MORE)
            || clause.near.clone().any(is_unexplained)
            || self.goes_on_past_its_clause(clause)
    }

    /// Returns whether what the figure is for goes on after an `and`: `£82 for two adults and a child`.
    fn goes_on_past_its_clause(&self, clause: &Clause) -> bool {
        let (text, trail) = (&self.linked.text, &clause.trail);
        let ends_at_an_and = || text.has(trail.end, Cue::AND) && !text.has_money(text.after(trail.end, 3));
        text.has(clause.rate.end, Cue::FOR) && (ends_at_an_and() || trail.clone().any(|at| text.has(at, Cue::AND)))
    }

    /// Returns whether the name leaves out the claim's variant and also fits another product.
    /// `Labour` is all the name of `Labour, diesel`, and may still mean `Workshop labour`.
    fn leaves_its_variant_unsaid(&self, clause: &Clause, basket: &Basket) -> bool {
        let said = self.linked.evidence(clause.own().into_iter().chain(clause.around.iter().cloned()));
        let is_unsaid = |name: &NameWord| {
            name.zone != NamePart::Spare && !name.is_weak && !name.is_alias() && !said.contains(&name.word)
        };
        let names = self.linked.names_in(clause.near.start..clause.trail.end);
        let mut could_be =
            names.flat_map(|name| name.all.iter().take(limits::TIES)).filter(|claim| claim.is_for_sale());
        basket.claims().any(|claim| claim.words.iter().any(is_unsaid))
            && could_be.any(|other| basket.claims().all(|claim| claim.family != other.family))
    }

    /// Returns whether the last price was of a loosely named, similar thing.
    /// After a `scoop`, a `double scoop` may be the same thing said again.
    fn follows_a_like_thing(&self, basket: &Basket) -> bool {
        let mut loose = self.previous().into_iter().flat_map(|said| &said.basket.lines).filter(|own| !own.is_plain);
        loose.any(|own| basket.lines.iter().any(|line| own.is_like(line) && !own.is_a_variant_of(line)))
    }

    /// Returns whether the row has an earlier price.
    /// A row's second figure is often its first times a quantity that is given elsewhere.
    fn is_in_a_later_cell(&self, clause: &Clause) -> bool {
        let is_a_row = self.linked.text.layout.lines[clause.line].header.is_some();
        is_a_row && self.previous().is_some_and(|said| said.clause.line == clause.line)
    }

    /// Returns whether the table's header names something else.
    /// A table that is headed `Combo` may not be of the burgers that its rows name.
    fn has_other_names_in_its_header(&self, clause: &Clause, basket: &Basket) -> bool {
        let lines = &self.linked.text.layout.lines;
        let header = lines[clause.line].header.map_or(0..0, |header| lines[header].span.clone());
        self.linked.names_in(header).take(limits::TIES).any(|name| !basket.claims().any(|claim| name.could_mean(claim)))
    }
}
