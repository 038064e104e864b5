//! Changes of price that are more often a slip of the finger than meant.

use super::price::Price;
use super::value::{Money, Value};
use crate::types::amount::Amount;

/// A claim's current value and its scheduled one.
pub type Values<'a> = (&'a Value, Option<&'a Value>);

/// Returns a warning if a price newly falls to under half, more than doubles or is set to lose its tiers.
pub fn between(old: Option<Values>, (value, next): Values) -> Option<String> {
    let is_rescheduled = |next: &&Value| old.is_none_or(|(_, old)| old != Some(next));
    let has_tiers = |value: &Value| value.price().is_some_and(|price| price.tiers.is_some());
    let next = next.filter(is_rescheduled);
    let loses_tiers = || {
        (has_tiers(value) && !has_tiers(next?))
            .then(|| "The next price has no tiers, so today's end with it.".to_owned())
    };
    old.and_then(|(old, _)| far_apart(old, value)).or_else(|| far_apart(value, next?)).or_else(loses_tiers)
}

/// Returns the largest factor by which any amount moves. A change with no amount to compare counts as a doubling.
pub fn size_of_change(old: &Value, new: &Value) -> f64 {
    let ratio = |old: Amount, new: Amount| match (old.approximate().abs(), new.approximate().abs()) {
        _ if old == new => 1.0,
        (old, new) => old.max(new) / old.min(new),
    };
    match (old.price(), new.price(), old.magnitude().zip(new.magnitude())) {
        _ if old == new => 1.0,
        (Some(old), Some(new), _) if (old.currency, &old.per) == (new.currency, &new.per) => {
            let (old, new) = (Price { money: old, is_next: false }, Price { money: new, is_next: false });
            let moves = old
                .tiers()
                .chain(new.tiers())
                .map(|tier| ratio(old.tier_for(tier.from).amount, new.tier_for(tier.from).amount));
            moves.fold(1.0, f64::max)
        }
        (None, None, Some((was, is))) if old.scale() == new.scale() => ratio(was, is),
        _ => 2.0,
    }
}

fn far_apart(old: &Value, new: &Value) -> Option<String> {
    let (old, new) = (Price { money: old.price()?, is_next: false }, Price { money: new.price()?, is_next: false });
    let is_over_double = |one: Amount, other: Amount| other.times(2).is_some_and(|double| one > double);
    new.tiers().filter(|_| old.money.currency == new.money.currency).find_map(|tier| {
        let (was, show) = (old.tier_for(tier.from).amount, |amount| new.money.currency.display(amount));
        let how = if is_over_double(was, tier.amount) {
            "falls to under half"
        } else {
            is_over_double(tier.amount, was).then_some("more than doubles")?
        };
        let which = if tier.from > 1 { format!(" from {} units", tier.from) } else { String::new() };
        Some(format!("The price{which} {how}, from {} to {}.", show(was), show(tier.amount)))
    })
}

/// Returns whether the price of any quantity moves by more than `percent`.
/// Changing the currency, or a period that the old price had, always counts.
pub fn moves_by_more_than(percent: Amount, old: &Money, new: &Money) -> bool {
    let (was, is) = (Price { money: old, is_next: false }, Price { money: new, is_next: false });
    let moves = |from| {
        let (was, is) = (was.tier_for(from).amount, is.tier_for(from).amount);
        was.distance_to(is).zip(was.times(percent.hundredth())).is_some_and(|(distance, most)| distance > most)
    };
    old.currency != new.currency
        || (old.per.is_some() && old.per != new.per)
        || was.tiers().chain(is.tiers()).any(|tier| moves(tier.from))
}
