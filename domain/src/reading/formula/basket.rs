//! Writes a basket as a formula, on the basis that a figure's words give.

use crate::claim::Use;
use crate::claim::value::{Tax, TierMode};
use crate::limits;
use crate::reading::figure_mention::{Pick, PriceBasis};
use crate::reading::link::index::{Group, IndexedClaim, Names, PriceShape};
use crate::reading::order::choice::{Adjusting, Basket, Choice, Extent};
use crate::records::formula::{Adjustment, Charge, Duration, Formula, Line, Order, OrderPart};
use crate::records::ties::{Holds, When};
use crate::rules::CURRENT;
use crate::types::amount::Amount;
use crate::types::measure::{Measure, Unit};

/// The things that a figure is the price of, with the basis on which it is given.
#[derive(Clone)]
pub struct PricedBasket<'n> {
    pub basket: Basket<'n>,
    pub basis: PriceBasis,
}

impl Pick {
    fn among(self, mut candidates: Vec<Formula>) -> Formula {
        match self {
            _ if candidates.len() == 1 => candidates.remove(0),
            Self::Any => Formula::agreed(candidates),
            Self::Lowest => Formula::Lowest(candidates),
            Self::Highest => Formula::Highest(candidates),
        }
    }
}

/// Returns whether a line is paid for by use. What is used in a month is paid for in that month.
fn is_paid_by_use(choice: &Choice, basis: &PriceBasis) -> bool {
    choice.price().is_some_and(|price| {
        let is_counted = price.counts.is_some() && !price.is_per_head && !price.is_one_off && !basis.is_unit;
        choice.beyond.is_some()
            || (price.size.is_some() && choice.extent.size.is_some())
            || (is_counted && choice.extent.quantity.is_some())
    })
}

/// Returns whether a price that does not recur can be said to be for this period.
fn suits_a_period(price: &PriceShape, period: Measure, choice: &Choice, basis: &PriceBasis, names: &Names) -> bool {
    // If no price in the register has a period, the periods have been left to the claims' statements.
    let is_left_open =
        !price.is_one_off && price.period_in_words.is_none() && names.group(Group::Recurring).next().is_none();
    price.period_in_words == Some(period.unit) || is_paid_by_use(choice, basis) || is_left_open
}

/// Returns `None` if the words give a basis that the claim cannot have.
fn line(claim: &IndexedClaim, choice: &Choice, basis: &PriceBasis, names: &Names) -> Option<Line> {
    let (price, extent) = (claim.price()?, choice.extent);
    let is_its_own_period =
        |period: &Measure| period.amount == Amount::ONE && price.is_for_one_period && price.period == Some(period.unit);
    let period = match (basis.period, price.period) {
        (_, Some(_)) if basis.is_per_term && extent.time.is_none() => return None,
        (_, Some(_)) if basis.is_one_off && (basis.is_unit || extent.time.is_none()) => return None,
        (Some(period), None) if !suits_a_period(price, period, choice, basis, names) => return None,
        (Some(period), Some(_)) => Some(period).filter(|period| !is_its_own_period(period)),
        (Some(_) | None, _) => None,
    };
    let mut line = Line {
        when: basis.when.filter(|_| claim.has_next),
        duration: period.map(Duration::Time),
        ..Line::of(claim.key.clone())
    };
    let is_dated =
        |when: When| when.holds == Holds::Begins && (when.month.or(when.within_days).is_some() || when.year.is_some());
    if (basis.when.is_some_and(is_dated) && !claim.has_next)
        || (basis.is_for_everyone && price.is_per_head && (basis.is_unit || extent.quantity.is_none()))
    {
        return None;
    }
    let tier = choice.tier.or(basis.is_list_price.then_some(0)).filter(|_| price.tiers.is_some());
    if basis.is_unit {
        let in_periods = extent
            .time
            .zip(price.period)
            .filter(|(_, own)| *own < Unit::Month && !price.is_per_head)
            .and_then(|(time, own)| CURRENT.tables().convert(time, Measure::one(own))?.of(Amount::ONE));
        let bought = in_periods.or(extent.quantity).or(extent.size.map(|size| size.amount)).and_then(Amount::count);
        line.charge = match (tier, price.tiers) {
            (Some(tier), _) => Charge::Tier(tier),
            (None, Some(TierMode::Graduated)) => Charge::Each(1),
            (None, _) => Charge::Each(bought.unwrap_or(1)),
        };
        // `$3 per request` is for one piece, where the price is for a million of them.
        let one_piece =
            Some(Measure::one(Unit::Piece)).filter(|_| basis.is_per_piece && price.size == Some(Unit::Piece));
        line.size = basis.size.or(one_piece).filter(|size| price.size.is_some() || *size != Measure::one(Unit::Piece));
        return Some(line);
    }
    (line.quantity, line.size) = (extent.quantity.unwrap_or(Amount::ONE), extent.size);
    if let Some(allowance) = choice.beyond {
        let used = extent.size.unwrap_or(Measure { amount: line.quantity, unit: Unit::Piece });
        (line.quantity, line.size, line.beyond) = (Amount::ONE, Some(used), Some(allowance.key.clone()));
    }
    line.charge = tier.map_or(if basis.period.is_some() { Charge::Recurring } else { Charge::Total }, Charge::Tier);
    if basis.period.is_none() {
        line.duration = extent.time.filter(|_| price.period.is_some()).map(Duration::Time);
    }
    Some(line)
}

fn choice(choice: &Choice, basis: &PriceBasis, names: &Names) -> Option<Formula> {
    if let Some(recorded) = &choice.recorded {
        return Some(recorded.clone());
    }
    (1..=limits::TIES).contains(&choice.claims.len()).then_some(())?;
    let candidates = choice.claims.iter().map(|claim| line(claim, choice, basis, names).map(Formula::from));
    Some(basis.pick.among(candidates.collect::<Option<_>>()?))
}

impl Adjusting<'_> {
    /// Returns `None` unless exactly one claim could be meant.
    fn adjustment(&self) -> Option<Adjustment> {
        let [claim] = self.claims[..] else { return None };
        Some(Adjustment {
            percent: self.percent.filter(|_| claim.is_ceiling),
            ..Adjustment::of(claim.key.clone(), self.used_as)
        })
    }
}

impl PricedBasket<'_> {
    /// Returns the order, and for each of the order's own adjustments its place in the basket.
    /// An adjustment that reaches only the earlier lines is worked into those lines instead.
    fn order(&self, names: &Names) -> Option<(Order, Vec<usize>)> {
        let Self { basket, basis } = self;
        // A monthly total leaves out what is paid once.
        let recurs =
            |line: &&Choice| line.price().is_some_and(|price| price.period.or(price.period_in_words).is_some());
        let is_of_recurring = basis.period.is_some() && basket.lines.iter().any(|line| recurs(&line));
        let wanted = basket.lines.iter().filter(|line| !is_of_recurring || recurs(line) || is_paid_by_use(line, basis));
        let mut order =
            Order { lines: wanted.map(|line| choice(line, basis, names)).collect::<Option<_>>()?, ..Order::default() };
        let (mut places, mut folded) = (Vec::new(), 0);
        let mut sequence: Vec<(usize, &Adjusting)> = basket.adjustments.iter().enumerate().collect();
        sequence.sort_by_key(|(_, each)| (each.used_as == Use::Deposit, each.used_as == Use::Tax));
        for (place, adjusting) in sequence {
            let adjustment = adjusting.adjustment()?;
            let reach = adjusting
                .reach
                .filter(|_| !adjusting.claims[0].has_scope && !is_of_recurring && order.adjustments.is_empty());
            match reach.map(|reach| reach.saturating_sub(folded)).filter(|reach| (1..order.lines.len()).contains(reach))
            {
                Some(reach) => {
                    let earlier = Order {
                        lines: order.lines.drain(..reach).collect(),
                        adjustments: vec![adjustment],
                        is_cited: false,
                    };
                    order.lines.insert(0, earlier.into());
                    folded += reach - 1;
                }
                None => {
                    order.adjustments.push(adjustment);
                    places.push(place);
                }
            }
        }
        (!order.lines.is_empty()).then_some((order, places))
    }

    /// Returns the formula for what the whole basket comes to.
    pub fn formula(&self, names: &Names) -> Option<Formula> {
        let Self { basket, basis } = self;
        if basis.is_of_each && basket.lines.len() > 1 {
            let alone = |line: &Choice| {
                PricedBasket {
                    basket: Basket { lines: vec![line.clone()], adjustments: basket.adjustments.clone() },
                    basis: *basis,
                }
                .formula(names)
            };
            return Some(basis.pick.among(basket.lines.iter().map(alone).collect::<Option<_>>()?));
        }
        let (order, _) = self.order(names)?;
        let tax = order
            .adjustments
            .iter()
            .position(|each| each.r#use == Use::Tax)
            .filter(|_| basis.tax == Some(Tax::Excluded));
        Some(tax.map_or_else(|| order.clone().into(), |tax| Formula::Part(order.clone(), OrderPart::Net(tax))))
    }

    /// Returns whether the two figures would be equal whatever the prices, so that one adds nothing to the other.
    pub fn is_the_same_as(&self, other: &PricedBasket, names: &Names) -> bool {
        let plain = |PricedBasket { basket, basis }: &PricedBasket| {
            let is_of_one = |line: &Choice| {
                let is_one_period = |time: Measure| {
                    basis.period.is_some()
                        || (time.amount == Amount::ONE
                            && line.price().is_some_and(|price| price.period == Some(time.unit)))
                };
                line.extent.quantity.is_none_or(|count| count == Amount::ONE)
                    && line.extent.size.is_none()
                    && line.extent.time.is_none_or(is_one_period)
            };
            let is_own_period = |period: &Measure| {
                basket.lines.iter().all(|line| line.price().is_some_and(|price| price.period == Some(period.unit)))
            };
            let is_unit = basis.is_unit
                || (basket.lines.iter().all(is_of_one) && basket.claims().all(|claim| !claim.has_min_quantity));
            let period = basis.period.filter(|period| {
                !is_own_period(period) || !is_unit && basket.lines.iter().any(|line| line.extent.time.is_some())
            });
            let mut basket = basket.clone();
            let is_taxed =
                basis.tax == Some(Tax::Included) || basket.adjustments.iter().any(|each| each.used_as == Use::Tax);
            basket.adjustments.retain(|each| each.used_as != Use::Tax);
            // Without tiers, how many are bought makes no difference to the price of one.
            let has_no_tiers = |line: &&mut Choice| is_unit && line.price().is_some_and(|price| price.tiers.is_none());
            basket.lines.iter_mut().filter(has_no_tiers).for_each(|line| line.extent = Extent::default());
            let basis = PriceBasis {
                is_unit,
                period,
                size: basis.size,
                when: basis.when.filter(|_| basket.claims().any(|claim| claim.has_next)),
                pick: basis.pick,
                is_of_each: basis.is_of_each,
                is_list_price: basis.is_list_price,
                ..PriceBasis::default()
            };
            (PricedBasket { basket, basis }.formula(names), is_taxed)
        };
        let ((own, is_taxed), (others, is_other_taxed)) = (plain(self), plain(other));
        own == others && (is_taxed == is_other_taxed || (is_other_taxed && self.basis.tax.is_none()))
    }

    /// Returns the formula for what one of the basket's adjustments comes to.
    pub fn part(&self, adjustment: usize, names: &Names) -> Option<Formula> {
        let (order, places) = self.order(names)?;
        Some(Formula::Part(order, OrderPart::Amount(places.iter().position(|place| *place == adjustment)?)))
    }

    /// Returns the formula for what is left to pay after the deposit.
    pub fn balance(&self, names: &Names) -> Option<Formula> {
        Some(Formula::Part(self.order(names)?.0, OrderPart::Balance))
    }
}
