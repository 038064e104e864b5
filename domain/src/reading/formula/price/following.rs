//! Reads a figure that follows from the one before.
//!
//! A message does not give the same figure twice running. So a figure that names nothing is the first of the
//! possible next steps whose formula is not the last one's again. No amount is looked at to find it.

use crate::claim::Use;
use crate::claim::value::{Tax, TierMode};
use crate::limits;
use crate::reading::classify::clause::Clause;
use crate::reading::classify::given::Given;
use crate::reading::document::PieceKind;
use crate::reading::figure_mention::FigureMention;
use crate::reading::figure_mention::PriceBasis;
use crate::reading::formula::Reader;
use crate::reading::formula::basket::PricedBasket;
use crate::reading::formula::subject::{Subject, SubjectOrigin};
use crate::reading::lang::cues::Cue;
use crate::reading::lang::en;
use crate::reading::link::index::{Group, IndexedClaim};
use crate::reading::order::choice::{Basket, Choice};
use crate::reading::order::things::holds;
use crate::reading::order::things::siblings;
use crate::types::measure::{Measure, Unit};

impl<'n> Reader<'_, 'n> {
    /// Works out what a figure is for, where it goes on from the one before. The flag is set for the whole order.
    pub(super) fn after(
        &self,
        previous: &FigureMention<'n>,
        clause: &Clause,
        given: Given,
        subject: &Subject<'n>,
    ) -> (PricedBasket<'n>, bool) {
        let restated = self.restated_step(previous, clause, given, subject);
        let follows_a_rate = previous.is_a_rate || previous.clause.rate.is_each;
        let totals_a_period = given.is_a_total() && previous.clause.rate.time.is_some();
        if !(clause.labels.is_empty() || follows_a_rate || totals_a_period) {
            return (restated, false);
        }
        if let Some(step) = self.new_step(previous, &restated, clause, given, subject) {
            return (step, false);
        }
        if given == Given::Result && !clause.is_enclosed && clause.at >= self.last_total {
            return (self.whole_order(clause, given, subject), true);
        }
        // A price under a condition is another price, and nothing here says which.
        let has_a_condition = subject.source == SubjectOrigin::Previous
            && previous.clause.sentence != clause.sentence
            && self.linked.has(clause.sentence.start, Cue::HEDGE);
        (if has_a_condition { PricedBasket { basket: Basket::default(), ..restated } } else { restated }, false)
    }

    /// Returns the first of the possible next steps that says something new.
    fn new_step(
        &self,
        previous: &FigureMention<'n>,
        restated: &PricedBasket<'n>,
        clause: &Clause,
        given: Given,
        subject: &Subject<'n>,
    ) -> Option<PricedBasket<'n>> {
        let linked = self.linked;
        let is_new = |priced: &PricedBasket| !priced.is_the_same_as(&previous.priced(), linked.names);
        let total = || self.message_total(clause, given, restated);
        let summed = || Some(total()).filter(|summed| summed.basket.lines.len() > restated.basket.lines.len());
        let multiplied = || self.multiplied(restated, clause).filter(is_new);
        let taxed =
            || PricedBasket { basis: PriceBasis { tax: Some(Tax::Included), ..restated.basis }, ..restated.clone() };

        let is_an_alternative = linked.any(clause.lead.start..clause.trail.end, Cue::OR | Cue::THAN | Cue::NOT);
        let is_multiplied = self.multiplies(previous, clause, subject);
        let is_scaled_up = is_multiplied || (previous.clause.rate.is_each && linked.any(clause.lead.clone(), Cue::SO));
        let is_for_longer =
            previous.basis.period.is_some() && subject.lines.iter().any(|line| line.extent.time.is_some());
        let period = previous
            .basis
            .period
            .map(|period| period.unit)
            .or_else(|| previous.basket.claims().find_map(IndexedClaim::period));
        let is_converted = period.zip(clause.rate.time).is_some_and(|(one, other)| one != other.unit);
        // In `£85 plus 3 quarts at £8, so £109` the last figure is more than the last product.
        let ends_a_sum = given == Given::Result
            && !linked.text.has_money(clause.at + 1..clause.sentence.end)
            && clause.at >= self.last_total
            && linked.any(previous.clause.lead.clone(), Cue::AND)
            && !linked.any(previous.clause.lead.clone(), Cue::COPULA);
        let is_a_sum = !((is_multiplied && !ends_a_sum)
            || is_for_longer
            || is_converted
            || is_an_alternative
            || clause.is_enclosed)
            && self.follows_several(clause, restated)
            && restated.basket.lines.iter().all(|line| previous.basket.has(line));
        let ends_the_tiers = given == Given::Result
            && !(previous.is_a_rate || clause.is_enclosed)
            && previous.basket.lines.iter().any(|line| line.tier > Some(0));
        let is_tax_due = previous.basis.tax == Some(Tax::Excluded)
            && restated.basis.tax.is_none()
            && (clause.is_enclosed || self.open.lines.len() <= restated.basket.lines.len());

        (is_a_sum.then(summed).flatten())
            .or_else(|| ends_the_tiers.then(total))
            .or_else(|| {
                self.other_variant(restated).filter(|_| self.starts_a_change(&previous.clause, &previous.priced()))
            })
            .or_else(|| multiplied().filter(|_| is_scaled_up))
            .or_else(|| Some(restated.clone()).filter(is_new))
            .or_else(multiplied)
            .or_else(|| self.other_variant(restated).filter(|_| is_an_alternative))
            .or_else(|| is_tax_due.then(taxed))
            .or_else(|| summed().filter(|_| !clause.is_enclosed))
    }

    /// Returns whether the words multiply the figure before: `3 at £5 is £15`, `£5 each (£15)`.
    fn multiplies(&self, previous: &FigureMention, clause: &Clause, subject: &Subject) -> bool {
        let was_for_one = previous.basis.is_unit && previous.clause.rate.end > previous.clause.at + 1;
        let is_counted = subject.lines.iter().any(|line| !line.extent.is_empty());
        previous.is_a_rate
            || self.linked.text.has(clause.at, Cue::ON_TOP)
            || (was_for_one
                && (is_counted
                    || clause.is_enclosed
                    || self.linked.text.has(previous.clause.at, Cue::RATE)
                        && self.linked.has(clause.at - 1, Cue::COPULA)))
    }

    /// Returns the same things in the quantity that is wanted, unless the figure is given for each.
    fn multiplied(
        &self,
        PricedBasket { basket, basis }: &PricedBasket<'n>,
        clause: &Clause,
    ) -> Option<PricedBasket<'n>> {
        (!clause.rate.is_each).then(|| PricedBasket {
            basket: Basket {
                lines: basket.lines.iter().map(|line| self.filled(line, clause)).collect(),
                ..basket.clone()
            },
            basis: PriceBasis { is_unit: false, ..*basis },
        })
    }

    /// Carries over the adjustments of the figure before, and those that have been itemised since: `plus £40 VAT`.
    fn carry_adjustments(
        &self,
        previous: &FigureMention<'n>,
        PricedBasket { basket, basis }: &mut PricedBasket<'n>,
        clause: &Clause,
        given: Given,
    ) {
        let keeps_the_tax = basis.tax.is_none() && given != Given::Price;
        if !previous.basis.is_list_price && clause.labels.is_empty() {
            basket.adjustments.extend(
                previous.basket.adjustments.iter().filter(|each| each.used_as != Use::Tax || keeps_the_tax).cloned(),
            );
        }
        let itemised =
            self.said.iter().rev().take_while(|said| said.is_a_part && said.clause.sentence == clause.sentence);
        let changes = itemised.flat_map(|said| &said.basket.adjustments).filter(|each| each.used_as != Use::Deposit);
        changes.for_each(|adjusting| basket.adjust(adjusting));
    }

    /// Returns the previous figure's things and basis, with whatever this figure's words change.
    fn restated_step(
        &self,
        previous: &FigureMention<'n>,
        clause: &Clause,
        given: Given,
        subject: &Subject<'n>,
    ) -> PricedBasket<'n> {
        let mut basis = self.basis(clause);
        let is_counted = subject.lines.iter().any(|line| !line.extent.is_empty() && !line.is_a_bound);
        let has_a_time = subject.lines.iter().any(|line| line.extent.time.is_some());
        basis.is_unit |= previous.basis.is_unit && !is_counted;
        basis.is_of_each = previous.basis.is_of_each && subject.lines.len() > 1;
        if !has_a_time && clause.labels.is_empty() && !previous.basis.is_unit {
            basis.period = basis.period.or(previous.basis.period);
        }
        if self.linked.text.has(clause.at, Cue::UP_FRONT)
            && previous.basket.claims().all(|claim| claim.has(en::annual()))
        {
            basis.period = Some(Measure::one(Unit::Year));
        }
        let line = |line: &Choice<'n>| {
            let before = previous
                .basket
                .lines
                .iter()
                .find(|own| own.is_the_same_as(line) || own.is_like(line))
                .filter(|own| !own.is_a_bound);
            let Some(before) = before else { return self.on_this_basis(line, clause, &basis) };
            let tier = line.tier.or(before.tier.filter(|_| clause.is_enclosed || previous.is_a_rate));
            let merged = Choice {
                extent: line.extent.or(before.extent),
                tier,
                is_complete: before.is_complete && line.extent.is_empty(),
                ..line.clone()
            };
            if basis.is_unit { merged } else { self.filled(&merged, clause) }
        };
        let mut restated = PricedBasket { basket: Basket::of(subject.lines.iter().map(line).collect()), basis };
        if !basis.is_list_price {
            self.carry_adjustments(previous, &mut restated, clause, given);
        }
        let is_the_same_step = previous.is_a_rate || clause.is_enclosed || !clause.labels.is_empty();
        self.apply_marks(
            &mut restated.basket,
            clause,
            if is_the_same_step { Given::Price } else { Given::Result },
            &basis,
        );
        restated
    }

    /// Returns whether the sentence has priced other things too, and not yet added them up.
    fn follows_several(&self, clause: &Clause, own: &PricedBasket) -> bool {
        let in_sentence = self
            .said
            .iter()
            .rev()
            .take_while(|said| said.clause.sentence == clause.sentence)
            .filter(|said| said.is_a_price());
        let mut unsummed = in_sentence.enumerate().take_while(|(place, said)| {
            *place == 0
                || said.given == Given::Price
                || said.basket.lines.len() == 1 && !self.linked.any(said.clause.lead.clone(), Cue::SO)
        });
        unsummed.any(|(_, said)| !said.basket.lines.iter().any(|line| own.basket.has(line)))
            || (clause.has(self.linked, Cue::PAIR) && self.open.lines.len() > 1)
    }

    /// Returns the other variants of a single thing, as the second figure of `£189 with a hood, or £165 without` needs.
    pub(super) fn other_variant(&self, restated: &PricedBasket<'n>) -> Option<PricedBasket<'n>> {
        let [line] = &restated.basket.lines[..] else { return None };
        // A product with very many variants has no "other one".
        self.linked.names.group(Group::Family(line.claims.first()?.family)).nth(limits::TIES).is_none().then_some(())?;
        let mut others = siblings(&line.claims, self.linked.names);
        let currency = line.claims.first()?.currency();
        others
            .retain(|claim| !holds(&line.claims, claim) && claim.currency() == currency && !claim.is_for_one_customer);
        let lines = vec![Choice { claims: others, is_plain: false, ..line.clone() }];
        (!lines[0].claims.is_empty())
            .then(|| PricedBasket { basket: Basket { lines, ..restated.basket.clone() }, basis: restated.basis })
    }

    /// Returns whether the figure is the first of `from £35 to £28`, and no discount, tier or next value explains that.
    pub(super) fn starts_a_change(&self, clause: &Clause, PricedBasket { basket, basis }: &PricedBasket) -> bool {
        let text = &self.linked.text;
        let may_change = |claim: &IndexedClaim| {
            claim.has_next || claim.price().is_some_and(|price| price.tiers == Some(TierMode::Volume))
        };
        basis.is_list_price
            && text.has(clause.rate.end, Cue::DESTINATION)
            && text.is_kind(clause.rate.end + 1, PieceKind::Money)
            && !self.names_a_discount
            && self.past.offered.is_empty()
            && !basket.claims().any(may_change)
    }
}
