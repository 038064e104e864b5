//! Reads a figure that is a share of a price: a part of a period, an instalment, or one of a pack.

use crate::limits;
use crate::reading::classify::clause::Clause;
use crate::reading::extract::counts::{Count, Counted};
use crate::reading::figure_mention::PriceBasis;
use crate::reading::formula::Reader;
use crate::reading::formula::basket::PricedBasket;
use crate::reading::formula::subject::{Subject, SubjectOrigin};
use crate::reading::lang::cues::Cue;
use crate::reading::lang::en;
use crate::reading::link::index::Shelf;
use crate::records::formula::Formula;
use crate::rules::CURRENT;
use crate::types::amount::Amount;

impl<'n> Reader<'_, 'n> {
    /// Scales a price by the part of a period that the sentence gives: `with 10 of 30 days left`.
    /// If the sentence gives none, only a citation can.
    pub(super) fn prorated(&self, priced: &PricedBasket<'n>, clause: &Clause) -> Option<Formula> {
        let mut counts = self.counts.within(&clause.sentence).iter().skip_while(|count| !count.cues.has(Cue::OUT_OF));
        let (part, whole) = (counts.next()?, counts.next().filter(|whole| whole.time().is_some())?);
        self.used_counts.borrow_mut().extend([part.span.start, whole.span.start]);
        let mut one_period = priced.clone();
        one_period.basket.lines.iter_mut().for_each(|line| line.extent.time = None);
        Some(one_period.formula(self.linked.names)?.scaled(part.amount, whole.amount))
    }

    /// Multiplies or divides the last sum of several things by a number of people:
    /// `£98 each, or £294 for all three`, `£32, so £16 each`.
    pub(super) fn per_head(&self, clause: &Clause) -> Option<Formula> {
        let sum = self.said.last().filter(|said| said.is_a_price() && said.clause.sentence == clause.sentence)?;
        let names_nothing = self.linked.names_in(clause.lead.start..clause.trail.end).next().is_none();
        (names_nothing && sum.basket.lines.len() > 1 && !sum.basis.is_of_each).then_some(())?;
        let is_of_people =
            |count: &&Count| matches!(count.of, Counted::Heads | Counted::Things) && count.name.is_none();
        let stated = self.own_counts(clause).into_iter().find(is_of_people).map(|count| count.amount);
        match (sum.clause.rate.is_each, clause.rate.is_each) {
            (true, false) => Some(sum.formula()?.clone().scaled(stated?, Amount::ONE)),
            (false, true) => Some(sum.formula()?.clone().scaled(Amount::ONE, stated.or(self.past.cart.heads())?)),
            _ => None,
        }
    }

    /// Divides a price among a pack or instalments:
    /// `10 classes: £165 (£16.50 each)`, `£780, or £65 a month over 12 months`.
    pub(super) fn divided(&self, priced: &PricedBasket<'n>, clause: &Clause, subject: &Subject<'n>) -> Option<Formula> {
        let (linked, text) = (self.linked, &self.linked.text);
        let [line] = &priced.basket.lines[..] else { return None };
        let whole = PricedBasket {
            basket: priced.basket.clone(),
            basis: PriceBasis { period: None, is_unit: true, ..priced.basis },
        };
        let instalments = || {
            let period = clause
                .rate
                .time
                .filter(|_| line.price().is_some_and(|price| price.period.is_none()) && self.offers_instalments())?;
            let asked = self.past.cart.latest_time().filter(|_| subject.source == SubjectOrigin::Conversation);
            let length = self.counts.within(&clause.sentence).iter().find_map(Count::time).or(asked)?;
            CURRENT.tables().convert(length, period)?.of(Amount::ONE).filter(|count| count.is_whole())
        };
        let in_a_pack = || {
            let pack = self.continued(clause, subject).filter(|said| {
                subject.source == SubjectOrigin::Previous
                    && !said.clause.rate.is_each
                    && said.clause.sentence == clause.sentence
            })?;
            let is_for_one = clause.rate.is_each
                || (clause.rate.time.is_some() && line.price().is_some_and(|price| price.period.is_none()));
            let names =
                linked.names_in(pack.clause.near.start..pack.clause.trail.end).flat_map(|name| name.span.clone());
            names
                .filter_map(|at| text.number(at))
                .next()
                .filter(|_| is_for_one && pack.basket.lines.iter().all(|line| line.extent.quantity.is_none()))
        };
        let parts = instalments().or_else(in_a_pack)?;
        Some(whole.formula(linked.names)?.scaled(Amount::ONE, parts))
    }

    /// Returns whether a claim offers payment over time, without which a one-off price cannot be given by the month.
    pub fn offers_instalments(&self) -> bool {
        let mut claims = en::instalments()
            .into_iter()
            .flat_map(|word| self.linked.names.with(Shelf::Terms, word))
            .take(limits::TIES);
        claims.any(|claim| claim.wording.as_ref().is_some_and(|wording| !wording.is_a_denial))
    }
}
