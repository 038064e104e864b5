//! The prices of a claim that a figure may mean, given its quantity and its time.

use super::around::Scope;
use super::operand::{ANY, Known, Source};
use super::{Said, Search};
use crate::claim::price::Price;
use crate::claim::value::Tier;
use crate::reading::leading_number;
use crate::reading::names::Entry;
use crate::reading::sizes::Size;
use crate::reading::words::Word;
use crate::records::working::{Operand, Operator, PriceOf, Step, Working};
use crate::rules::CURRENT;
use crate::rules::earlier::when::times_meant;
use crate::types::amount::Amount;
use crate::types::period::Period;

fn period_of(price: Price) -> Option<Period> {
    CURRENT.period_in(price.money.per.as_deref()?)
}

/// The price of the last unit, or of all.
fn known(claim: &Entry, price: Price, quantity: u64, is_total: bool) -> Option<Known> {
    let (key, tier) = (claim.key.clone(), price.tier_for(quantity));
    let is_plain = !price.is_next && !is_total && tier.from == 1;
    let last = last_of(price, tier);
    Some(Known {
        amount: if is_total { price.total(quantity)? } else { tier.amount }.approximate(),
        working: Working::of(if is_plain {
            Operand::Claim(key)
        } else {
            Operand::Price(PriceOf { key, quantity, is_total, is_next: price.is_next })
        }),
        per: period_of(price),
        family: Some(claim.family).filter(|_| !is_total),
        source: if is_total { Source::Worked } else { Source::Claim },
        counts: match (is_total, tier.from) {
            (true, _) => 0..=0,
            (false, 1) => 0..=last,
            (false, from) if price.is_graduated() => 0..=quantity - from + 1,
            (false, from) => from..=last,
        },
        pack: price.money.per.as_deref().and_then(leading_number).map(|(pack, _)| pack.readings().point),
    })
}

impl Search<'_> {
    /// A percentage, or a number.
    pub fn number(&self, claim: &Entry) -> Option<Known> {
        let amount = self.usable.get(&claim.key)?.value.magnitude()?.approximate();
        let working = Working::of(Operand::Claim(claim.key.clone()));
        Some(Known {
            amount,
            working,
            per: None,
            family: Some(claim.family),
            source: Source::Claim,
            counts: ANY,
            pack: None,
        })
    }

    fn meant(&self, said: &Said, claim: &Entry) -> impl Iterator<Item = Price<'_>> + use<'_> {
        let (when, now) = (said.tie.when, self.now);
        self.usable
            .get(&claim.key)
            .into_iter()
            .flat_map(move |claim| times_meant(when, claim, now).filter_map(|time| claim.price_at(time)))
    }

    /// Those that this price could have tiers of, the nearest first.
    fn sizes(&self, said: &Said, claim: &Entry, price: Price) -> Vec<(Scope, u64)> {
        let per = price.money.per.as_deref().unwrap_or("");
        let fits = |size: &Size| match size.measure {
            None => true,
            Some((_, Some(period))) => period < Period::Week && Some(period) == period_of(price),
            Some((noun, None)) => per.split([' ', '/']).any(|word| !word.is_empty() && Word::of(word) == noun),
        };
        let all =
            said.around.sizes.iter().copied().chain(self.sums.buyers_sizes.iter().map(|size| (Scope::Buyer, *size)));
        let mut sizes: Vec<(Scope, u64)> = all
            .filter(|(_, size)| {
                fits(size)
                    && size.of.is_none_or(|family| {
                        said.claims.iter().any(|own| own.family == family && own.subject == claim.subject)
                            || family == claim.family
                    })
            })
            .map(|(scope, size)| (scope, size.count))
            .collect();
        sizes.sort_by_key(|(scope, _)| *scope);
        sizes
    }

    /// The quantities that the figure may be given for.
    fn quantities(&self, said: &Said, claim: &Entry, price: Price) -> Vec<u64> {
        let sizes = self.sizes(said, claim, price);
        let nearest = sizes.iter().filter(|(scope, _)| *scope == sizes[0].0).map(|(_, count)| *count);
        let mut quantities: Vec<u64> = nearest.collect();
        if said.around.is_marginal {
            // `5 more` on top of another number, and `then` after `the first 10`.
            let others = || {
                sizes.iter().filter(|(scope, _)| *scope < Scope::Elsewhere || price.is_graduated()).take(4).enumerate()
            };
            let sums = others()
                .flat_map(|(place, (_, one))| others().take(place).map(|(_, (_, other))| one.saturating_add(*other)));
            quantities
                .extend(sums.chain(others().map(|(_, (_, count))| count.saturating_add(price.is_graduated().into()))));
        }
        quantities
    }

    /// Each unit price that the figure may be, the price from 1 first.
    pub fn prices(&self, said: &Said, claim: &Entry) -> Vec<Known> {
        let mut prices = Vec::new();
        for price in self.meant(said, claim) {
            prices.extend(known(claim, price, 1, false));
            if price.money.tiers.is_none() {
                continue;
            }
            let (quantities, around) = (self.quantities(said, claim, price), &said.around);
            let most = quantities
                .iter()
                .copied()
                .chain(self.sizes(said, claim, price).into_iter().map(|(_, count)| count))
                .max()
                .unwrap_or(0);
            // Graduated, it is never the price of all the units. So it must be given as that of some.
            let is_of_some = |tier: Tier| {
                quantities.contains(&tier.from)
                    || (tier.from <= most && (around.is_marginal || around.follows_a_figure))
            };
            let is_meant = |tier: &Tier| {
                if price.is_graduated() {
                    is_of_some(*tier)
                } else {
                    quantities.iter().any(|count| price.tier_for(*count) == *tier)
                }
            };
            let at = |tier: Tier| {
                known(
                    claim,
                    price,
                    if price.is_graduated() { most } else { tier.from }.max(tier.from).min(last_of(price, tier)),
                    false,
                )
            };
            prices.extend(price.tiers().skip(1).filter(is_meant).filter_map(at));
        }
        prices
    }

    /// What so many cost, with or without tiers.
    pub fn totals(&self, said: &Said, claim: &Entry, count: Amount) -> Vec<Known> {
        let total = |price: Price| match count.count().filter(|count| price.tier_for(*count).from > 1) {
            Some(quantity) => known(claim, price, quantity, true),
            None => Some(known(claim, price, 1, false)?.for_units(count)),
        };
        self.meant(said, claim).filter_map(total).collect()
    }

    /// The totals for the quantities around the figure that reach a tier, or what one unit then costs on average.
    pub fn tiered_totals(&self, said: &Said, claim: &Entry) -> Vec<Known> {
        let mut totals = Vec::new();
        for price in self.meant(said, claim).filter(|price| price.money.tiers.is_some()) {
            let mut quantities = self.quantities(said, claim, price);
            quantities.extend(
                self.sizes(said, claim, price)
                    .into_iter()
                    .filter(|(scope, _)| price.is_graduated() && *scope < Scope::Elsewhere)
                    .map(|(_, count)| count),
            );
            for quantity in quantities.into_iter().filter(|quantity| price.tier_for(*quantity).from > 1).take(4) {
                let total = known(claim, price, quantity, true);
                totals.extend(total.map(|total| {
                    if said.around.is_for_one {
                        total.then(Operator::Over, &Known::count(quantity.into()))
                    } else {
                        total
                    }
                }));
            }
        }
        totals
    }

    /// Whether the figure is this unit price, in its currency and for its period.
    pub fn is_written(&self, said: &Said, price: &Known) -> bool {
        let is_near = said.figure.amounts().any(|amount| (amount.approximate() - price.amount).abs() < 1e-6);
        let worked = is_near.then(|| CURRENT.work_out(&price.working, |key| self.usable.get(key))).flatten();
        worked.and_then(|worked| worked.currency.map(|currency| CURRENT.states(&said.figure, worked.amount, currency)))
            == Some(true)
            && !Period::contradicts(said.figure.per, price.per)
    }
}

fn last_of(price: Price, tier: Tier) -> u64 {
    price.tiers().find(|later| later.from > tier.from).map_or(u64::MAX, |later| later.from - 1)
}

/// Whether so many units went into it.
pub fn is_for(working: &Working, count: Amount) -> bool {
    working.0.iter().any(|step| match step {
        Step::Operand(Operand::Count(own)) => *own == count,
        Step::Operand(Operand::Price(of)) => of.is_total && Amount::from(of.quantity) == count,
        Step::Operand(_) | Step::Operator(_) => false,
    })
}
