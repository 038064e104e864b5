//! Turns a check's citations into one order for each currency, and that order into a quote.

use super::evaluate::{Bound, Evaluator, Unworkable};
use super::order::{Bill, NotApplied};
use crate::claim::Use;
use crate::records::check::Cited;
use crate::records::formula::{Adjustment, Charge, Duration, Line, Order};
use crate::records::quote::Quote;
use crate::records::snapshot::Snapshot;
use crate::records::ties::When;
use crate::types::amount::Amount;
use crate::types::currency::Currency;
use crate::types::names::ClaimKey;

pub struct CitedOrder {
    pub currency: Currency,
    pub lines: Vec<Line>,
    pub order: Order,
    pub bill: Result<Bill, Unworkable>,
}

/// The reason why a citation has no part in a total.
#[derive(Clone, Debug, PartialEq)]
pub enum Omission {
    Skipped(NotApplied),
    Unworkable(Unworkable),
    /// The claim is a ceiling, and nothing says how much of it is meant.
    Ceiling,
}

#[derive(Default)]
pub struct CitedOrders {
    pub orders: Vec<CitedOrder>,
    pub omissions: Vec<(ClaimKey, Omission)>,
}

impl Cited {
    fn line(&self) -> Line {
        Line {
            quantity: self.quantity.map_or(Amount::ONE, |quantity| quantity.get().into()),
            duration: self.periods.map(Duration::Periods),
            charge: Charge::Total,
            when: self.at.map(|at| When { at: Some(at), ..When::default() }),
            ..Line::of(self.key.clone())
        }
    }

    fn has_adjustments(&self) -> bool {
        !self.less.is_empty() || !self.plus.is_empty()
    }
}

/// Adjustments that are cited on their own are applied in this order, after each line's own.
const SEQUENCE: [Use; 4] = [Use::Discount, Use::Surcharge, Use::Tax, Use::Deposit];

impl Evaluator<'_> {
    pub fn cited_orders(&self) -> CitedOrders {
        let usable = self.citations.iter().filter_map(|cited| Some((cited, (self.usable)(&cited.key)?)));
        // A claim whose `use` is `other`, such as a limit of liability, is no line unless the citation works with it.
        let usable = usable.filter(|(cited, claim)| {
            claim.r#use != Some(Use::Other)
                || cited.quantity.is_some()
                || cited.periods.is_some()
                || cited.has_adjustments()
        });
        let adjusts = |claim: &Snapshot| claim.r#use.is_some_and(Use::adjusts);
        let is_a_thing = |(_, claim): &(&Cited, &Snapshot)| claim.value.price().is_some() && !adjusts(claim);
        let has_things = usable.clone().any(|each| is_a_thing(&each));
        // A fee that is cited with a quantity, or with nothing to adjust, is a line like any other.
        let is_a_line = |each @ (cited, claim): &(&Cited, &Snapshot)| {
            let stands_alone = !has_things
                || (claim.r#use == Some(Use::Surcharge) && (cited.quantity.is_some() || cited.periods.is_some()));
            is_a_thing(each) || (claim.value.price().is_some() && claim.r#use != Some(Use::Discount) && stands_alone)
        };
        let (lines, others): (Vec<_>, Vec<_>) = usable.partition(is_a_line);
        let mut all = CitedOrders::default();
        let mut general = Vec::new();
        for (cited, claim) in others {
            match claim.r#use.filter(|_| adjusts(claim)) {
                _ if cited.has_adjustments() || cited.periods.is_some() => {
                    all.omissions
                        .push((cited.key.clone(), Omission::Unworkable(Unworkable::Misused(cited.key.clone()))));
                }
                Some(_) if claim.value.cells().qualifiers.at_most => {
                    all.omissions.extend(has_things.then(|| (cited.key.clone(), Omission::Ceiling)))
                }
                Some(used_as) => general.push(Adjustment::of(cited.key.clone(), used_as)),
                None => {}
            }
        }
        let currency_of = |claim: &Snapshot| claim.value.price().map(|price| price.currency);
        for currency in lines.iter().filter_map(|(_, claim)| currency_of(claim)) {
            if all.orders.iter().all(|order| order.currency != currency) {
                let own: Vec<_> =
                    lines.iter().copied().filter(|(_, claim)| currency_of(claim) == Some(currency)).collect();
                all.orders.push(self.cited_order(currency, &own, general.clone()));
            }
        }
        let ceilings = lines.iter().flat_map(|(cited, _)| &cited.less).filter(|key| self.is_a_money_ceiling(key));
        all.omissions.extend(ceilings.map(|key| (key.clone(), Omission::Ceiling)));
        let omissions: Vec<_> = all.orders.iter().flat_map(CitedOrder::omissions).collect();
        all.omissions.extend(omissions);
        all
    }

    /// A money ceiling is never taken off.
    /// A citation cannot say how much is given, and all of it would give away the most.
    fn is_a_money_ceiling(&self, key: &ClaimKey) -> bool {
        (self.usable)(key).and_then(|claim| claim.value.price()).is_some_and(|price| price.at_most)
    }

    fn cited_order(
        &self,
        currency: Currency,
        cited: &[(&Cited, &Snapshot)],
        mut general: Vec<Adjustment>,
    ) -> CitedOrder {
        let (mut adjustments, mut fault): (Vec<Adjustment>, _) = (Vec::new(), None);
        for (place, (cited, claim)) in cited.iter().enumerate() {
            let recurs = claim
                .value
                .price()
                .and_then(|price| price.per.as_deref())
                .is_some_and(|per| self.rules.tables().per(per).time.is_some());
            let repeats_a_key =
                cited.keys().enumerate().any(|(index, key)| cited.keys().take(index).any(|earlier| earlier == key));
            if repeats_a_key || (cited.periods.is_some() && !recurs) {
                fault = Some(Unworkable::Misused(cited.key.clone()));
            }
            let added_as = |key| {
                (self.usable)(key)
                    .and_then(|claim| claim.r#use)
                    .filter(|own| *own != Use::Discount)
                    .unwrap_or(Use::Surcharge)
            };
            let less = cited.less.iter().filter(|key| !self.is_a_money_ceiling(key)).map(|key| (key, Use::Discount));
            for (key, used_as) in less.chain(cited.plus.iter().map(|key| (key, added_as(key)))) {
                let adjustment = Adjustment { percent: cited.percent_of(key), ..Adjustment::of(key.clone(), used_as) };
                // A deposit is a part of the whole total, and a voucher is spent once, whichever lines name them.
                let is_a_voucher =
                    used_as == Use::Discount && (self.usable)(key).is_some_and(|claim| claim.value.price().is_some());
                if used_as == Use::Deposit {
                    general.push(adjustment);
                } else if let Some(spent) = adjustments.iter_mut().find(|earlier| is_a_voucher && earlier.key == *key) {
                    spent.line = None;
                } else {
                    adjustments.push(Adjustment { line: Some(place), ..adjustment });
                }
            }
        }
        for used_as in SEQUENCE {
            for adjustment in general.iter().filter(|each| each.r#use == used_as) {
                if adjustments.iter().all(|earlier| earlier.key != adjustment.key) {
                    adjustments.push(adjustment.clone());
                }
            }
        }
        // A tax is on everything else, so it waits for the adjustments that were cited on their own.
        if adjustments.iter().any(|each| each.line.is_none()) {
            adjustments.sort_by_key(|each| (each.r#use == Use::Deposit, each.r#use == Use::Tax));
        }
        let lines: Vec<Line> = cited.iter().map(|(cited, _)| cited.line()).collect();
        let order = Order { lines: lines.iter().cloned().map(Into::into).collect(), adjustments, is_cited: true };
        let bill = fault.map_or_else(|| self.order(&order), Err);
        CitedOrder { currency, lines, order, bill }
    }
}

impl CitedOrder {
    /// An adjustment that reaches one line of several has been used, and is not listed.
    fn omissions(&self) -> Vec<(ClaimKey, Omission)> {
        let bill = match &self.bill {
            Err(Unworkable::Withheld) => return Vec::new(),
            Err(why) => return vec![(self.lines[0].key.clone(), Omission::Unworkable(why.clone()))],
            Ok(bill) => bill,
        };
        let applied = || self.order.adjustments.iter().zip(&bill.adjustments);
        let mut omissions: Vec<(ClaimKey, Omission)> = Vec::new();
        for (adjustment, outcome) in applied() {
            let is_used = applied().any(|(other, outcome)| other.key == adjustment.key && outcome.skipped.is_none());
            if let Some(why) =
                outcome.skipped.filter(|_| !is_used && omissions.iter().all(|(key, _)| *key != adjustment.key))
            {
                omissions.push((adjustment.key.clone(), Omission::Skipped(why)));
            }
        }
        let ceilings = self.lines.iter().zip(&bill.lines).filter(|(_, worked)| worked.bound == Bound::AtMost);
        omissions.extend(ceilings.map(|(line, _)| (line.key.clone(), Omission::Ceiling)));
        omissions
    }

    /// Returns each wanted adjustment that applies, once, with what it comes to over all the lines.
    pub fn applied(&self, bill: &Bill, is_wanted: impl Fn(Use) -> bool) -> Option<Vec<(ClaimKey, Amount)>> {
        let mut merged: Vec<(ClaimKey, Amount)> = Vec::new();
        let outcomes = self.order.adjustments.iter().zip(&bill.adjustments);
        for (adjustment, outcome) in
            outcomes.filter(|(each, outcome)| outcome.skipped.is_none() && is_wanted(each.r#use))
        {
            let amount = if adjustment.r#use == Use::Discount { outcome.amount.negated() } else { outcome.amount };
            match merged.iter_mut().find(|(key, _)| *key == adjustment.key) {
                Some((_, sum)) => *sum = sum.plus(amount)?,
                None => merged.push((adjustment.key.clone(), amount)),
            }
        }
        Some(merged)
    }
}

impl CitedOrders {
    /// Returns `None` unless there is exactly one order, and it has a total.
    pub fn quote(&self) -> Option<Quote> {
        let [cited] = &self.orders[..] else { return None };
        let bill = cited.bill.as_ref().ok().filter(|bill| bill.lines.iter().all(|line| line.bound != Bound::AtMost))?;
        self.omissions.iter().all(|(_, why)| !matches!(why, Omission::Unworkable(_))).then_some(())?;
        Some(Quote {
            currency: cited.currency,
            lines: bill.lines.iter().map(|line| line.amount).collect(),
            adjustments: cited.applied(bill, |used_as| used_as != Use::Deposit)?,
            total: bill.total.amount,
            deposits: cited.applied(bill, |used_as| used_as == Use::Deposit)?,
        })
    }

    /// Returns whether the citations apply this adjustment to nothing.
    pub fn skips(&self, key: &ClaimKey) -> bool {
        let is_skipped =
            |why: &Omission| matches!(why, Omission::Skipped(NotApplied::OutOfScope | NotApplied::UnderMinimum));
        self.omissions.iter().any(|(own, why)| own == key && is_skipped(why))
    }

    /// Returns the claim that is in another currency than the order's lines, if there is one.
    pub fn in_another_currency(&self) -> Option<&ClaimKey> {
        let [CitedOrder { bill: Err(Unworkable::Currency(key)), .. }] = &self.orders[..] else { return None };
        Some(key)
    }
}
