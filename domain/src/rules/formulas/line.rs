//! Works out what one line comes to, by its quantity, its size, its duration, its tiers and its minimum.

use super::evaluate::{Bound, Evaluator, Unworkable, Worked};
use super::per::{Per, Ratio};
use crate::claim::price::Price;
use crate::claim::value::Money;
use crate::records::formula::{Charge, Duration, Line};
use crate::records::snapshot::Snapshot;
use crate::types::amount::Amount;
use crate::types::measure::{Measure, Unit};

pub struct Charged<'a> {
    pub worked: Worked,
    pub money: &'a Money,
    /// Each pair is a number of units and the price of each.
    pub bands: Vec<(Amount, Amount)>,
    /// The sum of the bands is multiplied by this number of periods.
    pub periods: Ratio,
    /// The claim's minimum raised the units or the periods.
    pub is_at_minimum: bool,
}

/// The units and the periods of a line, in its price's own terms.
struct LineExtent {
    units: Amount,
    periods: Option<Ratio>,
    per: Per,
    /// The price is for a stretch of time and for nothing else, so its minimum is a number of periods.
    is_by_time: bool,
}

impl<'a> Evaluator<'a> {
    pub fn line(&self, line: &Line) -> Result<Charged<'a>, Unworkable> {
        let claim = self.claim(&line.key)?;
        let money = self.value_at(claim, line.when)?.price().ok_or_else(|| Unworkable::Misused(line.key.clone()))?;
        let price = Price { money, is_next: false };
        let LineExtent { mut units, periods: stated, per, is_by_time } = self.extent(line, claim, money)?;
        let mut periods = stated.unwrap_or(Ratio::ONE);
        let in_periods = periods.of(Amount::ONE).ok_or(Unworkable::OutOfRange)?;
        let least = claim.conditions.min_quantity.map_or(Amount::ZERO, |least| least.get().into());
        let is_short = |amount: Amount| amount > Amount::ZERO && amount < least;
        let is_at_minimum = match line.charge {
            Charge::Total if is_by_time && stated.is_some() => {
                is_short(in_periods).then(|| periods = Ratio::whole(least)).is_some()
            }
            Charge::Recurring if is_by_time => false,
            Charge::Total | Charge::Recurring => is_short(units).then(|| units = least).is_some(),
            Charge::Each(_) | Charge::Nth(_) | Charge::Tier(_) => false,
        };
        // One car for ten days reaches the tier from seven. A longer subscription reaches no tier of seats.
        let has_tiers_by_time = is_by_time
            && line.charge == Charge::Total
            && units == Amount::ONE
            && money.tiers.is_some()
            && per.time.is_some_and(|time| time.unit < Unit::Month);
        if has_tiers_by_time {
            (units, periods) = (periods.of(Amount::ONE).ok_or(Unworkable::OutOfRange)?, Ratio::ONE);
        }
        let bands = match line.charge {
            Charge::Each(bought) if price.bands(bought).len() > 1 => return Err(Unworkable::Differ),
            Charge::Each(place) | Charge::Nth(place) => vec![(units, price.tier_for(place).amount)],
            Charge::Tier(place) => vec![(units, price.tiers().nth(place).ok_or(Unworkable::Differ)?.amount)],
            Charge::Total | Charge::Recurring => bands(price, units).ok_or(Unworkable::OutOfRange)?,
        };
        let sum = bands.iter().try_fold(Amount::ZERO, |sum, (units, each)| sum.plus(each.times(*units)?));
        let exact = sum.and_then(|sum| periods.of(sum)).ok_or(Unworkable::OutOfRange)?;
        let worked = Worked {
            amount: if line.charge.is_for_one_unit() { exact } else { self.rounded(exact, Some(money.currency)) },
            currency: Some(money.currency),
            bound: if money.at_least {
                Bound::AtLeast
            } else if money.at_most {
                Bound::AtMost
            } else {
                Bound::Exact
            },
            tax: money.tax,
            has_mixed_tax: false,
            may_be_rounded: units != Amount::ONE || periods != Ratio::ONE,
            rounded_otherwise: None,
            ordered: if let Charge::Each(bought) = line.charge { exact.times(bought) } else { None },
            discount: None,
        };
        Ok(Charged { worked, money, bands, periods, is_at_minimum })
    }

    fn extent(&self, line: &Line, claim: &Snapshot, money: &Money) -> Result<LineExtent, Unworkable> {
        let tables = self.rules.tables();
        let is_converted = line.size.is_some() || line.duration.is_some() || claim.conditions.min_quantity.is_some();
        let per = money.per.as_deref().filter(|_| is_converted).map(|per| tables.per(per)).unwrap_or_default();
        let other_unit = || Unworkable::OtherUnit(line.key.clone());
        let basis = per.size.unwrap_or(Measure::one(Unit::Piece));
        let mut size = line.size.unwrap_or(basis);
        if let Some(key) = &line.beyond {
            let allowance = &self.claim(key)?.value;
            let unit = allowance.cells().unit.and_then(|unit| tables.unit_named(&unit.to_lowercase()));
            let included = allowance.magnitude().map(|amount| Measure { amount, unit: unit.unwrap_or(Unit::Piece) });
            let included =
                included.and_then(|included| tables.convert(included, Measure::one(size.unit))?.of(Amount::ONE));
            let rest = included.and_then(|included| size.amount.minus(included));
            size.amount = rest.ok_or_else(|| Unworkable::Misused(key.clone()))?.max(Amount::ZERO);
        }
        let units =
            tables.convert(size, basis).ok_or_else(other_unit)?.of(line.quantity).ok_or(Unworkable::OutOfRange)?;
        let periods = match line.duration {
            Some(Duration::Periods(count)) => Some(Ratio::whole(count)),
            Some(Duration::Time(time)) => {
                Some(per.time.and_then(|own| tables.convert(time, own)).ok_or_else(other_unit)?)
            }
            None => None,
        };
        let is_by_time = per.time.is_some() && per.size.is_none() && !tables.counts_things(&claim.statement);
        Ok(LineExtent { units, periods, per, is_by_time })
    }
}

/// Splits the units by the tiers at which they are charged.
/// Unlike a price's own `bands`, it takes a fraction of a unit.
fn bands(price: Price, units: Amount) -> Option<Vec<(Amount, Amount)>> {
    let reached = |from: u64| units >= from.into();
    if !price.is_graduated() {
        let tier = price.tiers().take_while(|tier| reached(tier.from)).last();
        return Some(vec![(units, tier.map_or(price.money.amount, |tier| tier.amount))]);
    }
    let ends = price.tiers().skip(1).map(|next| units.min((next.from - 1).into())).chain([units]);
    let begun = price.tiers().zip(ends).take_while(|(tier, _)| tier.from == 1 || units > (tier.from - 1).into());
    begun.map(|(tier, end)| Some((end.minus((tier.from - 1).into())?, tier.amount))).collect()
}
