//! Works out what a quantity costs at a time. Old checks are judged by this code, so its answers may never change.

use super::next::Scheduled;
use super::value::{Money, Tier, TierMode, Value};
use crate::types::amount::Amount;
use crate::types::time::Time;

/// One claim's price at one time.
#[derive(Clone, Copy)]
pub struct Price<'a> {
    pub money: &'a Money,
    /// The price is the claim's scheduled value, and not today's.
    pub is_next: bool,
}

/// A number of units that are charged at one tier's price.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Band {
    pub tier: Tier,
    pub units: u64,
}

impl<'a> Price<'a> {
    /// Returns `None` if the value at that time is not money.
    pub fn at(time: Time, value: &'a Value, next: Option<&'a Scheduled>) -> Option<Self> {
        let due = next.filter(|next| next.from <= time);
        Some(Self { money: due.map_or(value, |next| &next.value).price()?, is_next: due.is_some() })
    }

    /// Returns all the tiers, beginning with the price's own amount as the tier from 1.
    pub fn tiers(self) -> impl Iterator<Item = Tier> + 'a {
        [Tier { from: 1, amount: self.money.amount }]
            .into_iter()
            .chain(self.money.tiers.iter().flat_map(|tiers| tiers.steps.iter().copied()))
    }

    pub fn is_graduated(self) -> bool {
        self.money.tiers.as_ref().is_some_and(|tiers| tiers.mode == TierMode::Graduated)
    }

    /// Returns the highest tier that this quantity reaches.
    pub fn tier_for(self, quantity: u64) -> Tier {
        self.tiers()
            .take_while(|tier| tier.from <= quantity)
            .last()
            .unwrap_or(Tier { from: 1, amount: self.money.amount })
    }

    /// Splits the quantity by the tiers at which its units are charged.
    pub fn bands(self, quantity: u64) -> Vec<Band> {
        if !self.is_graduated() {
            return vec![Band { tier: self.tier_for(quantity), units: quantity }];
        }
        let lasts = self.tiers().skip(1).map(|next| next.from - 1).chain([u64::MAX]);
        let reached = self.tiers().zip(lasts).take_while(|(tier, _)| tier.from <= quantity);
        reached.map(|(tier, last)| Band { tier, units: last.min(quantity) - tier.from + 1 }).collect()
    }

    /// Returns the unrounded total, or `None` if it is too large to hold.
    pub fn total(self, quantity: u64) -> Option<Amount> {
        self.bands(quantity)
            .into_iter()
            .try_fold(Amount::ZERO, |sum, band| sum.plus(band.tier.amount.times(band.units)?))
    }
}
