//! Says what a total is of: all that the message has priced or listed, and all that the buyer has ordered.

use foldhash::HashSet;

use crate::claim::Use;
use crate::claim::value::Tax;
use crate::reading::classify::clause::Clause;
use crate::reading::classify::given::Given;
use crate::reading::figure_mention::PriceBasis;
use crate::reading::formula::Reader;
use crate::reading::formula::basket::PricedBasket;
use crate::reading::formula::subject::{Subject, SubjectOrigin};
use crate::reading::link::index::IndexedClaim;
use crate::reading::order::choice::Extent;
use crate::reading::order::choice::{Adjusting, Basket, Choice};
use crate::reading::order::heard::Precedence;
use crate::reading::order::things::things_in;
use crate::types::measure::Measure;

impl<'n> Reader<'_, 'n> {
    /// Returns what the figure's own sentence takes out of the order: `without the toner it is £128`.
    pub fn left_out_in(&self, clause: &Clause) -> impl Iterator<Item = &'n IndexedClaim> {
        let refused =
            things_in(self.linked, clause.lead.clone()).into_iter().filter(|thing| thing.is_refused && thing.is_core);
        refused
            .flat_map(|thing| thing.claims)
            .filter(|claim| self.past.cart.basket.claims().any(|own| own.key == claim.key))
    }

    /// Returns what the message has priced.
    /// A thing that it only lists is kept too if it is counted or ordered, or if nothing has a price.
    fn listed(&self) -> Basket<'n> {
        let mut listed = self.open.clone();
        let has_prices = listed.lines.iter().any(|line| !line.is_tentative || line.recorded.is_some());
        let is_ordered = |line: &Choice| line.extent.quantity.is_some() || self.past.cart.basket.has(line);
        let is_about_a_record = listed.lines.iter().any(|line| line.recorded.is_some());
        listed.lines.retain(|line| {
            !line.is_tentative || line.recorded.is_some() || !has_prices || (is_ordered(line) && !is_about_a_record)
        });
        listed
    }

    pub fn message_total(&self, clause: &Clause, given: Given, own: &PricedBasket<'n>) -> PricedBasket<'n> {
        let mut basket = self.listed();
        own.basket.adjustments.iter().for_each(|adjusting| basket.adjust(adjusting));
        self.completed(basket, clause, given, own.basis.period)
    }

    pub fn whole_order(&self, clause: &Clause, given: Given, subject: &Subject<'n>) -> PricedBasket<'n> {
        let mut listed = self.listed();
        let is_in_the_cart = subject.lines.iter().any(|line| self.past.cart.basket.has(line));
        let is_wanted = match subject.source {
            SubjectOrigin::Previous => listed.lines.len() == 1 && subject.lines.iter().all(|line| line.tier.is_none()),
            SubjectOrigin::Conversation => listed.lines.is_empty() && (!is_in_the_cart || subject.lines.len() == 1),
            SubjectOrigin::Message => listed.lines.is_empty(),
            SubjectOrigin::Own | SubjectOrigin::Unknown => true,
        };
        subject.lines.iter().filter(|_| is_wanted).for_each(|line| listed.put(line));
        let is_running =
            given == Given::RunningTotal || subject.is_added || self.previous().is_some_and(|said| said.is_added);
        let mut basket = self.with_the_cart(listed, clause, is_running);
        if is_running && basket.lines.iter().all(|line| self.open.has(line)) && self.open.lines.len() == 1 {
            self.carry_on(&mut basket);
        }
        let mut total = self.completed(basket, clause, given, None);
        // In `£620 plus VAT, so £762.60 in total` the total includes the tax.
        let untaxed = self.previous().filter(|said| said.basis.tax == Some(Tax::Excluded) && total.basis.tax.is_none());
        if untaxed.is_some_and(|said| total.is_the_same_as(&said.priced(), self.linked.names)) {
            total.basis.tax = Some(Tax::Included);
        }
        total
    }

    /// Adds what the agent last priced to a running total, even if the buyer never ordered that.
    fn carry_on(&self, basket: &mut Basket<'n>) {
        let Some(last) = self.past.said.iter().rfind(|said| said.is_a_price()) else { return };
        if !last.basket.lines.iter().any(|old| basket.lines.iter().any(|line| line.is_like(old))) {
            basket.lines.splice(..0, last.basket.lines.iter().cloned());
            let reach = Some(last.basket.lines.len());
            last.basket.adjustments.iter().for_each(|old| basket.adjust(&Adjusting { reach, ..old.clone() }));
        }
    }

    /// Fills in how much of each line is meant, and applies what the message has named.
    fn completed(
        &self,
        mut basket: Basket<'n>,
        clause: &Clause,
        given: Given,
        period: Option<Measure>,
    ) -> PricedBasket<'n> {
        let own = self.basis(clause);
        let basis = PriceBasis { is_unit: clause.rate.is_each, period: own.period.or(period), ..own };
        self.drop_what_is_not_paid_for(&mut basket, clause);
        // `£90 in all for the three nights` gives its time to each line, unless a line has its own.
        let has_no_time = basket.lines.iter().all(|line| line.extent.time.is_none());
        let counts = if has_no_time { self.own_counts(clause) } else { Vec::new() };
        for line in &mut basket.lines {
            let is_alike = |own: &&Choice| own.is_like(line) && own.price().is_some_and(|price| price.period.is_some());
            let shares_the_time = !counts.is_empty() && self.open.lines.iter().filter(is_alike).count() > 1;
            if !shares_the_time {
                let stated = |claim: &&IndexedClaim| Extent::of(claim, counts.iter().copied(), &(0..0), &(0..0)).time;
                line.extent.time = line.extent.time.or(line.claims.first().and_then(stated));
                *line = self.filled(line, clause);
            }
            line.tier = None;
        }
        basket.adjustments.retain(|each| given != Given::Subtotal || each.used_as != Use::Tax);
        self.apply_marks(&mut basket, clause, Given::Total, &basis);
        PricedBasket { basket, basis }
    }

    /// Drops what was refused or given away. A deposit goes too, unless the same sentence adds it in.
    fn drop_what_is_not_paid_for(&self, basket: &mut Basket<'n>, clause: &Clause) {
        let in_sentence = || self.said.iter().rev().take_while(|said| said.clause.sentence == clause.sentence);
        let is_a_deposit = |line: &Choice| line.claims.iter().any(|claim| claim.used_as == Some(Use::Deposit));
        let left_out: HashSet<_> = self.left_out_in(clause).map(|claim| &claim.key).collect();
        let is_left_out = |line: &Choice| {
            !line.claims.is_empty()
                && line.claims.iter().all(|claim| left_out.contains(&claim.key) || self.left_out.contains(&claim.key))
                && !self.open.lines.iter().any(|own| !own.is_tentative && own.is_the_same_as(line))
        };
        basket.lines.retain(|line| {
            !is_left_out(line) && (!is_a_deposit(line) || in_sentence().any(|said| said.basket.has(line)))
        });
    }

    /// Returns what an adjustment is worked out on: the things that are named with it, or else the whole order.
    pub fn base(&self, clause: &Clause, subject: &Subject<'n>) -> PricedBasket<'n> {
        let is_named = subject.source == SubjectOrigin::Own && !subject.lines.is_empty();
        let previous = self.previous();
        let mut basket = match previous {
            _ if is_named => Basket::of(subject.lines.clone()),
            Some(_) => self.listed(),
            None if self.open.lines.is_empty() && self.past.cart.basket.lines.is_empty() => {
                Basket::of(subject.lines.clone())
            }
            None => self.with_the_cart(self.listed(), clause, true),
        };
        let of_one = previous.filter(|_| basket.lines.len() == 1 && !is_named);
        let is_unit = clause.rate.is_each || of_one.is_some_and(|said| said.basis.is_unit && said.clause.rate.is_each);
        let period = clause.rate.time.or(previous
            .filter(|said| of_one.is_some() || said.basket.lines.len() > 1)
            .and_then(|said| said.basis.period));
        basket.lines.iter_mut().for_each(|line| *line = Choice { tier: None, ..self.filled(line, clause) });
        PricedBasket { basket, basis: PriceBasis { is_unit, period, ..PriceBasis::default() } }
    }

    /// Adds the buyer's order to what the message itself has listed.
    fn with_the_cart(&self, listed: Basket<'n>, clause: &Clause, is_running: bool) -> Basket<'n> {
        let cart = &self.past.cart;
        let mut all = Basket {
            lines: self.past.as_chosen(&cart.basket.lines, Precedence::Buyer, self.linked),
            adjustments: cart.basket.adjustments.clone(),
        };
        let is_about_a_record = listed.lines.iter().any(|line| line.recorded.is_some());
        let is_itemised = listed.lines.iter().filter(|line| !line.is_tentative).count() > 1 && !is_running;
        let goes_on =
            listed.lines.is_empty() || cart.was_added_to || is_running || all.lines.iter().any(|own| listed.has(own));
        if is_about_a_record || is_itemised || !goes_on {
            all.lines.retain(|own| {
                !is_about_a_record && (listed.has(own) || !own.is_tentative && (own.claims.len() == 1 || !is_itemised))
            });
            all.adjustments.retain(|_| !all.lines.is_empty() && !is_itemised);
        }
        // What the message lists in another variant takes the place of what was ordered.
        let replaces = |line: &Choice, own: &Choice| {
            !cart.basket.has(line)
                && (line.is_a_variant_of(own) || (own.is_tentative && line.is_like(own) && !cart.was_added_to))
        };
        all.lines.retain(|own| listed.has(own) || !listed.lines.iter().any(|line| replaces(line, own)));
        let mut untaken: Vec<usize> = (0..all.lines.len()).collect();
        for line in &listed.lines {
            match untaken.iter().rposition(|place| all.lines[*place].is_the_same_as(line)) {
                Some(place) => all.lines[untaken.remove(place)].update(line),
                None => all.lines.push(line.clone()),
            }
        }
        listed.adjustments.iter().for_each(|adjusting| all.adjust(adjusting));
        all.lines.iter_mut().for_each(|line| self.settle(&mut line.claims, Precedence::Buyer, clause));
        all.lines.retain(|_| !cart.is_too_long);
        all
    }
}
