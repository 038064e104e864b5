//! An amount that a working may start from, and the ways to combine two.

use crate::reading::words::Word;
use crate::records::working::{Operand, Operator, Working};
use crate::types::amount::Amount;
use crate::types::period::Period;
use std::ops::RangeInclusive;

#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Claim,
    Record,
    Buyer,
    Worked,
}

#[derive(Clone)]
pub struct Known {
    /// Near enough to search by. What is found is worked out again exactly.
    pub amount: f64,
    pub working: Working,
    pub per: Option<Period>,
    pub family: Option<Word>,
    pub source: Source,
    /// The numbers of units that it is the price for. Any, unless it is a tier's or a total.
    pub counts: RangeInclusive<u64>,
    /// The 1,000 of a price `per 1,000 calls`.
    pub pack: Option<Amount>,
}

pub const ANY: RangeInclusive<u64> = 0..=u64::MAX;

impl Known {
    pub fn given(amount: Amount, family: Option<Word>, source: Source) -> Self {
        Self {
            amount: amount.approximate(),
            working: Working::of(Operand::Given(amount)),
            per: None,
            family,
            source,
            counts: ANY,
            pack: None,
        }
    }

    pub fn count(amount: Amount) -> Self {
        Self { working: Working::of(Operand::Count(amount)), ..Self::given(amount, None, Source::Worked) }
    }

    pub fn then(&self, operator: Operator, other: &Self) -> Self {
        let keeps_its_unit = matches!(operator, Operator::PercentOff | Operator::PercentOn | Operator::Rounded);
        let working = self.working.clone().then(operator, &other.working);
        Self {
            amount: estimate(self.amount, operator, other.amount),
            working,
            per: self.per.or(other.per),
            family: None,
            source: Source::Worked,
            counts: if keeps_its_unit { self.counts.clone() } else { ANY },
            pack: self.pack.filter(|_| keeps_its_unit),
        }
    }

    pub fn for_units(&self, count: Amount) -> Self {
        let all = self.then(Operator::Times, &Self::count(count));
        self.pack.map_or(all.clone(), |pack| all.then(Operator::Over, &Self::count(pack)))
    }

    /// The smaller from the larger.
    pub fn gap_to(&self, other: &Self) -> Self {
        if self.amount < other.amount { other.then(Operator::Minus, self) } else { self.then(Operator::Minus, other) }
    }
}

pub fn estimate(first: f64, operator: Operator, second: f64) -> f64 {
    match operator {
        Operator::Plus => first + second,
        Operator::Minus | Operator::Less | Operator::Beyond => first - second,
        Operator::Times => first * second,
        Operator::Over => first / second,
        Operator::PercentOf => first * second / 100.0,
        Operator::PercentOff => first - first * second / 100.0,
        Operator::PercentOn => first + first * second / 100.0,
        Operator::PercentLess => (first - second) * 100.0 / first,
        Operator::Rounded => (first * 10_f64.powf(second)).round() / 10_f64.powf(second),
    }
}
