//! The sums of money that citations vouch for. Nothing is guessed: no other combination counts.

use crate::claim::Use;
use crate::claim::value::Money;
use crate::records::check::{Cited, ParsedCheck};
use crate::records::snapshot::Snapshot;
use crate::records::working::{Operand, Operator, PriceOf, Working};
use crate::rules::Rules;
use crate::types::amount::Amount;
use crate::types::currency::Currency;
use crate::types::figure::Figure;
use crate::types::names::ClaimKey;
use crate::types::period::Period;
use crate::types::time::Time;

#[derive(Clone, Debug)]
pub struct Sum<'a> {
    rules: &'a Rules,
    pub amount: Amount,
    pub currency: Currency,
    /// These are the periods of the claims that went into the sum. A figure's period must contradict none of them.
    pub periods: Vec<Period>,
    pub keys: Vec<&'a ClaimKey>,
    /// The working is `None` for a claim's own amount.
    pub working: Option<Working>,
}

impl<'a> Sum<'a> {
    /// Returns one unit's price at this quantity.
    fn each(rules: &'a Rules, claim: &'a Snapshot, at: Option<Time>, quantity: u64) -> Option<Self> {
        let price = claim.price_at(at)?;
        let (Money { currency, per, .. }, tier) = (price.money, price.tier_for(quantity));
        let periods = per.as_deref().and_then(|per| rules.period_in(per)).into_iter().collect();
        let of = || PriceOf { key: claim.key.clone(), quantity: tier.from, is_total: false, is_next: price.is_next };
        let working = (price.is_next || tier.from > 1).then(|| Working::of(Operand::Price(of())));
        Some(Self { rules, amount: tier.amount, currency: *currency, periods, keys: vec![&claim.key], working })
    }

    fn times(&self, count: Amount) -> Option<Self> {
        let working = Working::of(Operand::Count(count)).then(Operator::Times, &self.steps());
        Some(Self { working: Some(working), ..self.becoming(self.amount.times(count)?) })
    }

    /// Multiplies a recurring sum, and returns `None` for any other. Twelve months are a year, and five are no period.
    fn over_periods(&self, count: Amount) -> Option<Self> {
        let own = *self.periods.first()?;
        let lengths = self.rules.period_lengths.iter().copied().chain([(own, own, 1)]);
        let longer = lengths
            .filter(|(short, _, length)| *short == own && Amount::from(*length) == count)
            .map(|(_, long, _)| long);
        let periods: Vec<Period> = longer.collect();

        Some(Self { periods: if periods.is_empty() { Period::ALL.to_vec() } else { periods }, ..self.times(count)? })
    }

    pub fn backs(&self, figure: &Figure) -> bool {
        self.rules.states(figure, self.amount, self.currency)
            && self.periods.iter().all(|period| !Period::contradicts(figure.per, Some(*period)))
    }

    fn becoming(&self, amount: Amount) -> Self {
        Self { amount: amount.rounded(self.rules.decimals(self.currency)), ..self.clone() }
    }

    fn steps(&self) -> Working {
        self.working.clone().unwrap_or_else(|| Working::of(Operand::Claim(self.keys[0].clone())))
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
    /// The `less`, `plus` or `periods` of these citations could not be applied, although all their claims are usable.
    pub unworkable: Vec<&'a ClaimKey>,
}

impl<'a> Arithmetic<'a> {
    pub fn of(rules: &'a Rules, asked: &'a ParsedCheck, claims: &'a [Snapshot]) -> Self {
        let usable = |key: &ClaimKey| claims.iter().find(|claim| claim.key == *key && claim.is_usable());
        let own = |claim: &'a Snapshot| {
            asked.cited_times(claim).into_iter().filter_map(move |at| Sum::each(rules, claim, at, 1))
        };
        let mut arithmetic =
            Self { sums: claims.iter().filter(|claim| claim.is_usable()).flat_map(own).collect(), ..Self::default() };
        let mut totals: Vec<(Sum, usize)> = Vec::new();
        let mut every_total_known = true;
        for cited in &asked.citations {
            let adjusted = !cited.less.is_empty() || !cited.plus.is_empty() || cited.periods.is_some();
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
                    let working = sum.steps().then(Operator::Plus, &total.steps());
                    (*sum, *parts) =
                        (sum.becoming(amount.unwrap_or(sum.amount)).joined(&total.keys, &total.periods), *parts + 1);
                    sum.working = Some(working);
                }
                None => totals.push((total, 1)),
            }
        }
        arithmetic
            .sums
            .extend(totals.into_iter().filter(|(_, parts)| every_total_known && *parts > 1).map(|(sum, _)| sum));
        arithmetic
    }

    /// Records the steps that lead to a citation's subtotal, and returns the subtotal.
    fn subtotal(&mut self, rules: &'a Rules, cited: &Cited, claim: &'a Snapshot) -> Option<Sum<'a>> {
        let (price, quantity) = (claim.price_at(cited.at)?, cited.quantity.map_or(1, u64::from));
        let unit = Sum::each(rules, claim, cited.at, quantity)?;
        let (bands, mut running) = (price.bands(quantity), unit.becoming(price.total(quantity)?));
        for band in bands.iter().filter(|_| cited.quantity.is_some()) {
            let each = Sum::each(rules, claim, cited.at, band.tier.from)?;
            let line = each.times(band.units.into())?;
            running.working.clone_from(&line.working);
            self.sums.extend((band.tier.from > 1).then_some(each).into_iter().chain([line]));
        }
        if bands.len() > 1 {
            let of = PriceOf { key: claim.key.clone(), quantity, is_total: true, is_next: price.is_next };
            running.working = Some(Working::of(Operand::Price(of)));
            self.sums.push(running.clone());
        }
        if let Some(count) = cited.periods {
            running = Sum { amount: price.total(quantity)?, ..running }.over_periods(count)?;
            self.sums.extend(unit.over_periods(count).filter(|_| quantity > 1).into_iter().chain([running.clone()]));
        }
        Some(running)
    }

    /// Records each step of one citation, and returns its total.
    fn work_out(
        &mut self,
        rules: &'a Rules,
        cited: &Cited,
        claim: &'a Snapshot,
        usable: impl Fn(&ClaimKey) -> Option<&'a Snapshot>,
    ) -> Option<Sum<'a>> {
        if rules.refuses_repeated_keys
            && cited.keys().enumerate().any(|(index, key)| cited.keys().take(index).any(|earlier| earlier == key))
        {
            return None;
        }
        let mut running = self.subtotal(rules, cited, claim)?;
        let steps =
            cited.less.iter().map(|key| (key, Use::Discount)).chain(cited.plus.iter().map(|key| (key, Use::Tax)));
        for (key, used_as) in steps {
            let adjustment = usable(key).filter(|claim| claim.r#use.is_none_or(|own| own == used_as))?;
            let (value, part) = (adjustment.value_at(cited.at), cited.percent_of(key));
            part.is_none_or(|part| rules.covers_percent(value, part)).then_some(())?;
            let percent = part.or(rules.percentage(value));
            let (change, periods, by) = match percent {
                Some(percent) => {
                    let is_todays = rules.percentage(&adjustment.value) == Some(percent);
                    let by = if is_todays { Operand::Claim(key.clone()) } else { Operand::UpTo(key.clone(), percent) };
                    (running.amount.times(percent.hundredth())?, Vec::new(), Working::of(by))
                }
                None => Sum::each(rules, adjustment, cited.at, 1)
                    .filter(|sum| sum.currency == running.currency)
                    .map(|sum| (sum.amount, sum.periods.clone(), sum.steps()))?,
            };
            let (mut step, before) = (running.becoming(change).joined(&[&adjustment.key], &periods), running.steps());
            step.working =
                Some(if percent.is_some() { before.clone().then(Operator::PercentOf, &by) } else { by.clone() });
            let (operator, total) = match (percent.is_some(), used_as == Use::Discount) {
                (true, true) => (Operator::PercentOff, running.amount.minus(step.amount)?),
                (true, false) => (Operator::PercentOn, running.amount.plus(step.amount)?),
                (false, true) => (Operator::Minus, running.amount.minus(step.amount)?),
                (false, false) => (Operator::Plus, running.amount.plus(step.amount)?),
            };
            running = step.becoming(Some(total).filter(|total| *total >= Amount::ZERO)?);
            running.working = Some(before.then(operator, &by));
            self.sums.extend([step, running.clone()]);
        }
        Some(running)
    }
}
