//! What the words around a figure allow an amount to be multiplied by.

use super::operand::Known;
use super::{Said, Search};
use crate::domain::reading::names::Rate;
use crate::domain::reading::quantities::Quantity;
use crate::domain::reading::roles::Role;
use crate::domain::reading::ties::Nearness;
use crate::domain::records::working::Operator;
use crate::domain::types::amount::Amount;
use crate::domain::types::period::Period;

/// Steps to take one after another.
pub type Scaling = Vec<(Operator, Known)>;

/// How many of the first make the second.
const PERIODS: [(Period, Period, u64); 8] = [
    (Period::Month, Period::Year, 12),
    (Period::Month, Period::Quarter, 3),
    (Period::Quarter, Period::Year, 4),
    (Period::Week, Period::Year, 52),
    (Period::Day, Period::Year, 365),
    (Period::Day, Period::Month, 30),
    (Period::Day, Period::Week, 7),
    (Period::Hour, Period::Day, 24),
];

fn step(operator: Operator, amount: impl Into<Amount>) -> (Operator, Known) {
    (operator, Known::count(amount.into()))
}

/// From an amount's period to the figure's. None if there is no way.
pub fn periods(from: Option<Period>, said: &Said) -> Vec<Scaling> {
    let convert = |from, to| {
        PERIODS.into_iter().find_map(|(short, long, count)| match (from, to) {
            _ if (short, long) == (from, to) => Some(vec![step(Operator::Times, count)]),
            _ if (long, short) == (from, to) => Some(vec![step(Operator::Over, count)]),
            _ => None,
        })
    };
    match (from, said.figure.per) {
        (Some(from), Some(to)) if from != to => Vec::from_iter(convert(from, to)),
        (Some(from), None) if said.around.says_year => {
            [Vec::new()].into_iter().chain(convert(from, Period::Year)).collect()
        }
        _ => vec![Vec::new()],
    }
}

impl Search<'_> {
    /// The first is to leave it as it is.
    pub fn multiples(&self, said: &Said) -> Vec<Scaling> {
        let around = &said.around;
        // A price is multiplied only by what its own sentence counts, or by what the buyer has just asked for.
        let others =
            around.far.iter().filter(|_| said.role != Role::Price).chain(
                self.sums.buyers_quantities.iter().rev().filter(|_| {
                    said.nearness < Nearness::Tight || said.role != Role::Price || said.figure.per.is_none()
                }),
            );
        let mut counts: Vec<&Quantity> = Vec::new();
        for count in
            around.near.iter().chain(others).filter(|count| count.period.is_none() || count.period != said.figure.per)
        {
            counts.extend(Some(count).filter(|_| {
                counts.iter().all(|known| {
                    (known.amount, known.out_of, known.period) != (count.amount, count.out_of, count.period)
                })
            }));
        }
        let parts = around.far.iter().filter(|count| count.out_of.is_some() && said.role == Role::Price);
        let times = |count: &Quantity| {
            [step(Operator::Times, count.amount)]
                .into_iter()
                .chain(count.out_of.map(|whole| step(Operator::Over, whole)))
                .collect::<Scaling>()
        };
        let mut multiples = vec![Vec::new()];
        // A bill's lines have their own counts.
        counts.retain(|count| said.bill == 0 || around.near.iter().any(|near| near.at == count.at));
        if !around.is_for_one {
            counts.extend(parts);
            multiples.extend(counts.iter().copied().map(times));
            for (index, count) in counts.iter().enumerate().take(4) {
                multiples.extend(counts[..index].iter().map(|other| [times(other), times(count)].concat()));
            }
        }
        multiples
            .extend(counts.iter().filter(|_| around.is_shared).map(|count| vec![step(Operator::Over, count.amount)]));
        multiples
    }

    /// One discount, then one tax. The first is neither.
    pub fn rates(&self, said: &Said) -> Vec<Scaling> {
        let of_kind = |kind| -> Vec<Known> {
            let rates = said.around.rates.iter().filter(|(claim, _)| claim.rate() == Some(kind));
            let known = rates.filter_map(|(claim, stated)| {
                self.claim(claim).filter(|known| stated.is_none_or(|stated| stated.approximate() == known.amount))
            });
            known.take(3).collect()
        };
        let (discounts, taxes) =
            (of_kind(Rate::Discount), if said.around.is_before_tax { Vec::new() } else { of_kind(Rate::Surcharge) });
        let mut rates = vec![Vec::new()];
        rates.extend(discounts.iter().map(|discount| vec![(Operator::PercentOff, discount.clone())]));
        for before in rates.clone() {
            rates.extend(taxes.iter().map(|tax| [before.clone(), vec![(Operator::PercentOn, tax.clone())]].concat()));
            let parts = taxes.iter().chain(discounts.iter().filter(|_| before.is_empty())).filter(|_| !said.tie.clear);
            rates.extend(parts.map(|rate| [before.clone(), vec![(Operator::PercentOf, rate.clone())]].concat()));
        }
        rates
    }
}
