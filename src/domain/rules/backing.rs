//! The sums of money that usable cited claims vouch for. Nothing is guessed: no other combination counts.

use super::Rules;
use crate::domain::claim::value::Money;
use crate::domain::records::check::{Cited, ParsedCheck};
use crate::domain::records::snapshot::Snapshot;
use crate::domain::types::amount::Amount;
use crate::domain::types::currency::Currency;
use crate::domain::types::figure::Figure;
use crate::domain::types::names::ClaimKey;
use crate::domain::types::period::Period;

#[derive(Clone, Debug)]
pub struct Sum<'a> {
    rules: &'a Rules,
    pub amount: Amount,
    pub currency: Currency,
    /// Of the claims that went into it. A figure's period must contradict none.
    pub periods: Vec<Period>,
    pub keys: Vec<&'a ClaimKey>,
}

impl<'a> Sum<'a> {
    fn of(rules: &'a Rules, claim: &'a Snapshot) -> Option<Self> {
        let Money { amount, currency, per } = claim.value.price()?;
        let periods = per.as_deref().and_then(|per| rules.period_in(per)).into_iter().collect();
        Some(Self { rules, amount: *amount, currency: *currency, periods, keys: vec![&claim.key] })
    }

    pub fn backs(&self, figure: &Figure) -> bool {
        self.rules.states(figure, self.amount, self.currency)
            && self.periods.iter().all(|period| !Period::contradicts(figure.per, Some(*period)))
    }

    fn becoming(&self, amount: Amount) -> Self {
        Self { amount: amount.rounded(self.rules.decimals(self.currency)), ..self.clone() }
    }

    fn joined(mut self, keys: &[&'a ClaimKey], periods: &[Period]) -> Self {
        for key in keys {
            if !self.keys.contains(key) {
                self.keys.push(key);
            }
        }
        self.periods.extend(periods);
        self
    }
}

#[derive(Debug, Default)]
pub struct Arithmetic<'a> {
    pub sums: Vec<Sum<'a>>,
    /// Citations whose `less` or `plus` could not be applied, although every claim in them is usable.
    pub unworkable: Vec<&'a ClaimKey>,
}

impl<'a> Arithmetic<'a> {
    pub fn of(rules: &'a Rules, asked: &'a ParsedCheck, claims: &'a [Snapshot]) -> Self {
        let usable = |key: &ClaimKey| claims.iter().find(|claim| claim.key == *key && claim.is_usable());
        let mut arithmetic = Self {
            sums: claims.iter().filter(|claim| claim.is_usable()).filter_map(|claim| Sum::of(rules, claim)).collect(),
            ..Self::default()
        };
        let mut totals: Vec<(Sum, usize)> = Vec::new();
        let mut every_total_known = true;
        for cited in &asked.citations {
            let adjusted = !cited.less.is_empty() || !cited.plus.is_empty();
            let Some(claim) = usable(&cited.key).filter(|claim| adjusted || claim.value.price().is_some()) else {
                continue;
            };
            let Some(total) = arithmetic.work_out(rules, cited, claim, usable) else {
                every_total_known = false;
                if cited.less.iter().chain(&cited.plus).all(|key| usable(key).is_some()) {
                    arithmetic.unworkable.push(&cited.key);
                }
                continue;
            };
            match totals.iter_mut().find(|(sum, _)| sum.currency == total.currency) {
                Some((sum, parts)) => {
                    let amount = sum.amount.plus(total.amount);
                    every_total_known &= amount.is_some();
                    (*sum, *parts) =
                        (sum.becoming(amount.unwrap_or(sum.amount)).joined(&total.keys, &total.periods), *parts + 1);
                }
                None => totals.push((total, 1)),
            }
        }
        arithmetic
            .sums
            .extend(totals.into_iter().filter(|(_, parts)| every_total_known && *parts > 1).map(|(sum, _)| sum));
        arithmetic
    }

    /// Adds each step of one citation, and returns its total.
    fn work_out(
        &mut self,
        rules: &'a Rules,
        cited: &Cited,
        claim: &'a Snapshot,
        usable: impl Fn(&ClaimKey) -> Option<&'a Snapshot>,
    ) -> Option<Sum<'a>> {
        let unit = Sum::of(rules, claim)?;
        let mut running = unit.becoming(unit.amount.times(cited.quantity.map_or(1, u64::from))?);
        if cited.quantity.is_some() {
            self.sums.push(running.clone());
        }
        let steps = cited.less.iter().map(|key| (key, true)).chain(cited.plus.iter().map(|key| (key, false)));
        for (key, is_discount) in steps {
            let adjustment = usable(key)?;
            let (change, periods) = match rules.percentage(&adjustment.value) {
                Some(percent) => (running.amount.times(percent.hundredth())?, Vec::new()),
                None => Sum::of(rules, adjustment)
                    .filter(|sum| sum.currency == unit.currency)
                    .map(|sum| (sum.amount, sum.periods))?,
            };
            let step = running.becoming(change).joined(&[&adjustment.key], &periods);
            let total =
                if is_discount { running.amount.minus(step.amount)? } else { running.amount.plus(step.amount)? };
            running = step.becoming(Some(total).filter(|total| *total >= Amount::ZERO)?);
            self.sums.extend([step, running.clone()]);
        }
        Some(running)
    }
}
