//! What the words around a figure allow an amount to be multiplied by.

use super::operand::Known;
use super::{Said, Search};
use crate::reading::names::{Entry, Rate};
use crate::reading::quantities::Quantity;
use crate::reading::roles::Role;
use crate::reading::ties::Nearness;
use crate::records::working::Operator;
use crate::records::working::{Operand, Working};
use crate::rules::CURRENT;
use crate::types::amount::Amount;
use crate::types::period::Period;

/// Steps to take one after another.
pub type Scaling = Vec<(Operator, Known)>;

pub struct Multiple<'a> {
    pub steps: Scaling,
    /// The counts in it that are not of a part.
    pub units: Vec<&'a Quantity>,
}

impl Multiple<'_> {
    /// A tier's price may only be multiplied by a quantity that it is the price for.
    pub fn suits(&self, price: &Known, said: &Said) -> bool {
        let is_of_units =
            |count: &&&Quantity| count.period.is_none_or(|period| period < Period::Week && Some(period) == price.per);
        let Some(units) = self.units.iter().filter(is_of_units).filter_map(|count| count.amount.count()).max() else {
            return true;
        };
        let (around, (first, last)) = (&said.around, price.counts.clone().into_inner());
        (units >= first || around.is_marginal) && (units <= last || (around.is_contrast && last > 0))
    }
}

fn step(operator: Operator, amount: impl Into<Amount>) -> (Operator, Known) {
    (operator, Known::count(amount.into()))
}

/// From an amount's period to the figure's. None if there is no way.
pub fn periods(from: Option<Period>, said: &Said) -> Vec<Scaling> {
    let convert = |from, to| {
        CURRENT.period_lengths.iter().copied().find_map(|(short, long, count)| match (from, to) {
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
    pub fn multiples<'a>(&'a self, said: &'a Said) -> Vec<Multiple<'a>> {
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
        let of = |counts: &[&'a Quantity]| Multiple {
            steps: counts.iter().copied().flat_map(times).collect(),
            units: counts.iter().copied().filter(|count| count.out_of.is_none()).collect(),
        };
        let plain = |steps| Multiple { steps, units: Vec::new() };
        let mut multiples = vec![plain(Vec::new())];
        // A bill's lines have their own counts.
        counts.retain(|count| said.bill == 0 || around.near.iter().any(|near| near.at == count.at));
        if !around.is_for_one {
            counts.extend(parts);
            multiples.extend(counts.iter().map(|count| of(&[count])));
            for (index, count) in counts.iter().enumerate().take(4) {
                multiples.extend(counts[..index].iter().map(|other| of(&[other, count])));
            }
            // What is charged is what goes beyond an allowance, or beyond another number.
            let whole = || {
                counts
                    .iter()
                    .filter(|count| around.is_marginal && count.out_of.is_none() && count.period.is_none())
                    .take(3)
            };
            let allowances = around.allowances.iter().filter_map(|claim| self.number(claim));
            for allowance in allowances.chain(whole().map(|count| Known::count(count.amount))) {
                for count in whole().filter(|count| count.amount.approximate() > allowance.amount) {
                    let rest = Known::count(count.amount).then(Operator::Beyond, &allowance);
                    multiples.push(Multiple { steps: vec![(Operator::Times, rest)], units: vec![count] });
                }
            }
        }
        multiples.extend(
            counts.iter().filter(|_| around.is_shared).map(|count| plain(vec![step(Operator::Over, count.amount)])),
        );
        multiples
    }

    /// One discount, then one tax. The first is neither.
    pub fn rates(&self, said: &Said) -> Vec<Scaling> {
        let percent = |claim: &Entry, stated: Option<Amount>| {
            let whole = self.number(claim)?;
            match stated.filter(|stated| stated.approximate() != whole.amount) {
                None => Some(whole),
                Some(part) => CURRENT.covers_percent(&self.usable.get(&claim.key)?.value, part).then(|| Known {
                    amount: part.approximate(),
                    working: Working::of(Operand::UpTo(claim.key.clone(), part)),
                    ..whole
                }),
            }
        };
        let those = |wanted: &dyn Fn(&Entry) -> bool| -> Vec<Known> {
            said.around
                .rates
                .iter()
                .filter(|(claim, _)| wanted(claim))
                .filter_map(|(claim, stated)| percent(claim, *stated))
                .take(3)
                .collect()
        };
        let discounts = those(&|claim| claim.is_discount && !claim.is_price());
        let taxes = those(&|claim| claim.rate() == Some(Rate::Surcharge) && !said.around.is_before_tax);
        let mut rates = vec![Vec::new()];
        rates.extend(discounts.iter().map(|discount| vec![(Operator::PercentOff, discount.clone())]));
        rates.extend(
            those(&|claim| claim.is_discount && claim.is_price())
                .into_iter()
                .map(|money| vec![(Operator::Less, money)]),
        );
        for before in rates.clone() {
            rates.extend(taxes.iter().map(|tax| [before.clone(), vec![(Operator::PercentOn, tax.clone())]].concat()));
            let parts = taxes.iter().chain(discounts.iter().filter(|_| before.is_empty())).filter(|_| !said.tie.clear);
            rates.extend(parts.map(|rate| [before.clone(), vec![(Operator::PercentOf, rate.clone())]].concat()));
        }
        rates
    }
}
