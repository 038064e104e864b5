//! The sums of money that citations vouch for. Nothing is guessed: no other combination counts.

use super::Rules;
use crate::domain::claim::value::Money;
use crate::domain::records::check::{Cited, ParsedCheck};
use crate::domain::records::snapshot::Snapshot;
use crate::domain::records::working::{Operand, Operator, Working};
use crate::domain::types::amount::Amount;
use crate::domain::types::currency::Currency;
use crate::domain::types::denomination::Denomination;
use crate::domain::types::figure::Figure;
use crate::domain::types::names::ClaimKey;
use crate::domain::types::period::Period;
use foldhash::{HashMap, HashSet};

#[derive(Clone, Debug)]
pub struct Sum<'a> {
    rules: &'a Rules,
    pub amount: Amount,
    pub currency: Currency,
    /// Of the claims that went into it. A figure's period must contradict none.
    pub periods: Vec<Period>,
    pub keys: Vec<&'a ClaimKey>,
    /// `None` for a claim's own amount.
    pub working: Option<Working>,
}

impl<'a> Sum<'a> {
    fn of(rules: &'a Rules, claim: &'a Snapshot) -> Option<Self> {
        let Money { amount, currency, per } = claim.value.price()?;
        let periods = per.as_deref().and_then(|per| rules.period_in(per)).into_iter().collect();
        Some(Self { rules, amount: *amount, currency: *currency, periods, keys: vec![&claim.key], working: None })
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
        if let Some(quantity) = cited.quantity {
            running.working =
                Some(Working::of(Operand::Count(quantity.get().into())).then(Operator::Times, &unit.steps()));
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
            let mut step = running.becoming(change).joined(&[&adjustment.key], &periods);
            let (before, by) = (running.steps(), Working::of(Operand::Claim(adjustment.key.clone())));
            let is_percentage = adjustment.value.price().is_none();
            step.working = Some(if is_percentage { before.clone().then(Operator::PercentOf, &by) } else { by.clone() });
            let total =
                if is_discount { running.amount.minus(step.amount)? } else { running.amount.plus(step.amount)? };
            running = step.becoming(Some(total).filter(|total| *total >= Amount::ZERO)?);
            let operator = match (is_percentage, is_discount) {
                (true, true) => Operator::PercentOff,
                (true, false) => Operator::PercentOn,
                (false, true) => Operator::Minus,
                (false, false) => Operator::Plus,
            };
            running.working = Some(before.then(operator, &by));
            self.sums.extend([step, running.clone()]);
        }
        Some(running)
    }
}

/// Finds the cited backing of figures, in time that does not grow with figures times claims.
pub(super) struct Backings<'a> {
    rules: &'a Rules,
    /// Each amount that a figure of the text could be, with what has that amount, in the order cited.
    by_amount: HashMap<Amount, Vec<(usize, Backing<'a>)>>,
    currencies: Vec<Currency>,
}

#[derive(Clone, Copy)]
pub(super) enum Backing<'a> {
    Sum(&'a Sum<'a>),
    /// A percentage claim, or a figure in a text claim.
    Stated(&'a ClaimKey, Option<&'a Figure>),
}

impl<'a> Backings<'a> {
    /// `texts` has the figures in each usable claim's text.
    pub fn new(
        rules: &'a Rules,
        figures: &[Figure],
        sums: &'a [Sum<'a>],
        texts: impl Iterator<Item = (&'a Snapshot, &'a [Figure])>,
    ) -> Self {
        let mut by_amount: HashMap<Amount, Vec<_>> =
            figures.iter().flat_map(Figure::amounts).map(|amount| (amount, Vec::new())).collect();
        let (mut currencies, mut seen, mut count) = (Vec::new(), HashSet::default(), 0);
        let mut add = |amount: Amount, backing: Backing<'a>| {
            let is_wanted = by_amount
                .get_mut(&amount)
                .filter(|_| !matches!(backing, Backing::Stated(_, Some(own)) if !seen.insert(own)));
            is_wanted.into_iter().for_each(|known| known.push((count, backing)));
            count += 1;
        };
        for sum in sums {
            add(sum.amount, Backing::Sum(sum));
            currencies.extend(Some(sum.currency).filter(|currency| !currencies.contains(currency)));
        }
        for (claim, in_its_text) in texts {
            rules
                .percentage(&claim.value)
                .into_iter()
                .for_each(|percent| add(percent, Backing::Stated(&claim.key, None)));
            in_its_text.iter().for_each(|own| add(rules.likely_amount(own), Backing::Stated(&claim.key, Some(own))));
        }
        Self { rules, by_amount, currencies }
    }

    pub fn has_currency_of(&self, figure: &Figure) -> bool {
        self.currencies.iter().any(|currency| self.rules.admits(figure.unit, *currency))
    }

    /// The first found settles the figure: a claim's own amount, then arithmetic, then a text value.
    pub fn of(&self, figure: &Figure) -> Option<Backing<'a>> {
        let backs = |(_, backing): &&(usize, Backing)| match backing {
            Backing::Sum(sum) => sum.backs(figure),
            Backing::Stated(_, None) => figure.unit == Denomination::Percent,
            Backing::Stated(_, Some(own)) => self.rules.repeats(figure, own),
        };
        let firsts = figure.amounts().filter_map(|amount| self.by_amount.get(&amount)?.iter().find(backs));
        firsts.min_by_key(|(place, _)| place).map(|(_, backing)| *backing)
    }
}
