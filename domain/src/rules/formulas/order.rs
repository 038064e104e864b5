//! Works out what an order comes to: its lines, and then each adjustment on the lines that it applies to.

use super::evaluate::{Bound, Evaluator, Unworkable, Worked};
use crate::claim::Use;
use crate::claim::value::{Tax, Value};
use crate::records::formula::{Adjustment, Duration, Formula, Line, Order, OrderPart};
use crate::records::snapshot::Snapshot;
use crate::types::amount::Amount;
use crate::types::currency::Currency;
use crate::types::measure::Measure;
use crate::types::names::ClaimKey;

pub struct Bill {
    /// The lines are priced before any adjustment.
    pub lines: Vec<Worked>,
    /// There is one result for each of the order's adjustments.
    pub adjustments: Vec<Applied>,
    pub total: Worked,
}

#[derive(Clone, Debug)]
pub struct Applied {
    pub key: ClaimKey,
    pub r#use: Use,
    /// The adjustment took off, added or asks in advance for this amount, which is never negative.
    pub amount: Amount,
    /// If a discount fell on exactly half of the minor unit and was rounded up, this is one minor unit.
    pub rounded_up_by: Option<Amount>,
    /// For a tax, this much of it is already in the prices that include it.
    pub included: Amount,
    /// The percentage is `None` if the adjustment is a sum of money.
    pub percent: Option<Amount>,
    pub bound: Bound,
    pub skipped: Option<NotApplied>,
}

/// The reason why an adjustment changed nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NotApplied {
    OutOfScope,
    UnderMinimum,
    TaxIncluded,
}

fn sum(mut amounts: impl Iterator<Item = Amount>) -> Result<Amount, Unworkable> {
    amounts.try_fold(Amount::ZERO, Amount::plus).ok_or(Unworkable::OutOfRange)
}

impl Applied {
    /// Returns the signed amount by which the adjustment changes the total.
    fn change(&self) -> Amount {
        match self.r#use {
            Use::Discount => self.amount.negated(),
            Use::Tax | Use::Surcharge => self.amount,
            Use::Deposit | Use::Other => Amount::ZERO,
        }
    }

    /// Changes each of these lines by its share of `base`, so that a later adjustment of some of them comes out right.
    fn share_out(
        &self,
        base: Amount,
        places: &[usize],
        running: &mut [Worked],
        may_combine: bool,
    ) -> Result<(), Unworkable> {
        let is_a_discount = self.r#use == Use::Discount;
        if is_a_discount && self.amount > base {
            return Err(Unworkable::OutOfRange);
        }
        for place in places {
            let line = &mut running[*place];
            if is_a_discount && line.discount.replace(self.key.clone()).is_some() && !may_combine {
                return Err(Unworkable::Misused(self.key.clone()));
            }
            let share = if base == Amount::ZERO {
                self.change().over((places.len() as u64).into())
            } else {
                self.change().times(line.amount).and_then(|part| part.over(base))
            };
            line.amount = share.and_then(|share| line.amount.plus(share)).ok_or(Unworkable::OutOfRange)?;
            line.tax = if self.r#use == Use::Tax { Some(Tax::Included) } else { line.tax };
        }
        Ok(())
    }
}

impl Bill {
    pub fn part(self, part: OrderPart) -> Result<Worked, Unworkable> {
        let applied = |place: usize| self.adjustments.get(place).ok_or(Unworkable::Differ);
        let untaxed = Worked { tax: None, has_mixed_tax: false, discount: None, ..self.total.clone() };
        match part {
            OrderPart::Amount(place) => {
                let Applied { amount, included, percent, bound, .. } = *applied(place)?;
                let bound = if percent.is_some() && bound == Bound::Exact { self.total.bound } else { bound };
                Worked { bound, ..untaxed }.becoming(amount.plus(included))
            }
            OrderPart::Change(place) => {
                let key = &applied(place)?.key;
                let own = self.adjustments.iter().filter(|each| each.key == *key);
                let bound = match *applied(place)? {
                    Applied { percent: Some(_), .. } => self.total.bound,
                    Applied { bound: Bound::AtLeast, .. } => Bound::AtLeast,
                    _ => Bound::Exact,
                };
                Worked { bound, ..untaxed }.becoming(Some(sum(own.map(|each| each.amount))?))
            }
            OrderPart::Percent(place) => {
                let Applied { percent, skipped, bound, .. } = *applied(place)?;
                let applies = skipped.is_none_or(|why| why == NotApplied::TaxIncluded);
                let amount = if applies { percent.ok_or(Unworkable::Differ)? } else { Amount::ZERO };
                Ok(Worked { amount, bound, ..Worked::default() })
            }
            OrderPart::Net(place) => {
                let tax = applied(place)?;
                let net = tax.amount.plus(tax.included).and_then(|tax| self.total.amount.minus(tax));
                Worked { tax: Some(Tax::Excluded), ..self.total }.becoming(net)
            }
            OrderPart::Balance => {
                let deposits = self.adjustments.iter().filter(|each| each.r#use == Use::Deposit);
                untaxed.becoming(self.total.amount.minus(sum(deposits.map(|each| each.amount))?))
            }
        }
    }
}

impl Evaluator<'_> {
    pub fn order(&self, order: &Order) -> Result<Bill, Unworkable> {
        let lines = self.all(&order.lines)?;
        let mut running = lines.clone();
        let mut untaxed = Amount::ZERO;
        let adjust = |adjustment| self.adjust(order, adjustment, &lines, &mut running, &mut untaxed);
        let adjustments: Vec<Applied> = order.adjustments.iter().map(adjust).collect::<Result<_, _>>()?;
        // The lines carry unrounded shares of each adjustment, so the total is taken from the rounded adjustments.
        let amount = sum(lines.iter().map(|line| line.amount).chain(adjustments.iter().map(Applied::change)))?;
        let has = |bound| running.iter().any(|line| line.bound == bound);
        let mut taxes = running.iter().filter_map(|line| line.tax);
        let tax = taxes.next();
        let has_mixed_tax = taxes.any(|other| Some(other) != tax)
            || untaxed > Amount::ZERO
            || (untaxed < Amount::ZERO && tax.is_some())
            || running.iter().any(|line| line.has_mixed_tax);
        let adds_a_from_price =
            adjustments.iter().any(|each| each.bound == Bound::AtLeast && each.change() > Amount::ZERO);
        let total = Worked {
            currency: running.iter().find_map(|line| line.currency),
            // A sum with one ceiling in it is no ceiling, or any smaller total would pass.
            bound: if has(Bound::AtLeast) || adds_a_from_price { Bound::AtLeast } else { Bound::Exact },
            tax: tax.filter(|_| !has_mixed_tax),
            has_mixed_tax,
            discount: running.iter().find_map(|line| line.discount.clone()),
            ..Worked::default()
        };
        // A quote has one total. An agent that does its own sum may round half a penny either way.
        let in_a_line = || lines.iter().find_map(|line| line.rounded_otherwise?.minus(line.amount));
        let tie = adjustments.iter().find_map(|each| each.rounded_up_by).or_else(in_a_line).filter(|_| !order.is_cited);
        let total =
            Worked { rounded_otherwise: tie.and_then(|unit| amount.plus(unit)), ..total.becoming(Some(amount))? };
        Ok(Bill { lines, adjustments, total })
    }

    fn is_in_scope(&self, adjustment: &Snapshot, line: &Formula) -> bool {
        let scope = &adjustment.conditions.applies_to;
        let is_listed = |claim: &Snapshot| {
            let mut labels = claim.subject.iter().chain(&claim.tags);
            labels.any(|label| scope.iter().any(|listed| listed.to_lowercase() == label.to_lowercase()))
        };
        scope.is_empty() || {
            let priced = line.lines();
            !priced.is_empty() && priced.iter().all(|line| self.claim(&line.key).is_ok_and(is_listed))
        }
    }

    fn outlasts(&self, line: &Formula, discount: &Snapshot) -> bool {
        let tables = self.rules.tables();
        let Some(offered) = tables.opening_time(&discount.statement) else { return false };
        let lasts = |line: &Line| match line.duration? {
            Duration::Time(time) => Some(time),
            Duration::Periods(count) => {
                let period = tables.per(self.claim(&line.key).ok()?.value.price()?.per.as_deref()?).time?;
                Some(Measure { amount: period.amount.times(count)?, ..period })
            }
        };
        let mut shares = line.lines().into_iter().filter_map(|line| tables.convert(lasts(line)?, offered));
        shares.any(|share| share.times > share.over)
    }

    /// Returns the adjustment as its claim gives it, before it is applied to anything.
    fn terms_of(&self, order: &Order, adjustment: &Adjustment, value: &Value) -> Result<Applied, Unworkable> {
        let (claim, used_as) = (self.claim(&adjustment.key)?, adjustment.r#use);
        let is_covered = adjustment.percent.is_none_or(|part| self.rules.covers_percent(value, part));
        // Only a citation takes off what is not marked as a discount.
        let is_unmarked = claim.r#use.is_none() && used_as == Use::Discount && !order.is_cited;
        if is_unmarked || claim.r#use.is_some_and(|own| own != used_as) || !used_as.adjusts() || !is_covered {
            return Err(Unworkable::Misused(adjustment.key.clone()));
        }
        let is_ceiling = adjustment.percent.is_none() && value.cells().qualifiers.at_most;
        Ok(Applied {
            key: adjustment.key.clone(),
            r#use: used_as,
            amount: Amount::ZERO,
            rounded_up_by: None,
            included: Amount::ZERO,
            percent: adjustment.percent.or(self.rules.percentage(value)),
            bound: match value.price() {
                Some(price) if price.at_least => Bound::AtLeast,
                _ if is_ceiling && !order.is_cited => Bound::AtMost,
                _ => Bound::Exact,
            },
            skipped: None,
        })
    }

    /// `lines` are as they were priced, and `running` as the adjustments so far have left them.
    /// `untaxed` is what fees with no tax in them have added to lines that include it, less the reverse.
    fn adjust(
        &self,
        order: &Order,
        adjustment: &Adjustment,
        lines: &[Worked],
        running: &mut [Worked],
        untaxed: &mut Amount,
    ) -> Result<Applied, Unworkable> {
        let claim = self.claim(&adjustment.key)?;
        let value = self.value_at(claim, None)?;
        let mut applied = self.terms_of(order, adjustment, value)?;
        let (currency, own_currency) =
            (lines.iter().find_map(|line| line.currency), value.price().map(|price| price.currency));
        if currency.zip(own_currency).is_some_and(|(currency, own)| currency != own) {
            return Err(Unworkable::Currency(applied.key));
        }
        let mut places: Vec<usize> =
            (0..lines.len()).filter(|place| self.is_in_scope(claim, &order.lines[*place])).collect();
        let ordered = sum(places.iter().map(|place| lines[*place].ordered.unwrap_or(lines[*place].amount)))?;
        places.retain(|place| adjustment.line.is_none_or(|only| only == *place));
        if places.is_empty() {
            return Ok(Applied { skipped: Some(NotApplied::OutOfScope), ..applied });
        }
        if claim.conditions.min_order.is_some_and(|least| ordered < least) {
            return Ok(Applied { skipped: Some(NotApplied::UnderMinimum), ..applied });
        }

        if applied.r#use == Use::Discount && places.iter().any(|place| self.outlasts(&order.lines[*place], claim)) {
            return Err(Unworkable::Outlasted(applied.key));
        }

        // A second tax is added on top of the first, so this test goes by the claims and not by `running`.
        let is_taxed = |place: &usize| applied.r#use == Use::Tax && lines[*place].tax == Some(Tax::Included);
        let (taxed, places): (Vec<usize>, Vec<usize>) = places.into_iter().partition(is_taxed);
        let amount_of = |places: &[usize]| sum(places.iter().map(|place| running[*place].amount));
        let fees = if applied.r#use == Use::Tax { std::mem::take(untaxed) } else { Amount::ZERO };
        if let Some(percent) = applied.percent.filter(|_| !taxed.is_empty() || fees != Amount::ZERO) {
            let included = amount_of(&taxed)?.minus(fees).and_then(|gross| self.tax_in(gross, percent, currency));
            applied.included = included.ok_or(Unworkable::OutOfRange)?;
        }
        if places.is_empty() && fees == Amount::ZERO {
            return Ok(Applied { skipped: Some(NotApplied::TaxIncluded), ..applied });
        }

        let base = amount_of(&places)?.plus(fees).ok_or(Unworkable::OutOfRange)?;
        let places = if places.is_empty() { taxed } else { places };
        let whole = amount_of(&places)?;
        applied.amount = match applied.percent {
            Some(percent) => {
                let exact = base.times(percent.hundredth()).ok_or(Unworkable::OutOfRange)?;
                let is_finer_than_a_cent =
                    |line: &Worked| !line.may_be_rounded && self.rounded(line.amount, currency) != line.amount;
                let is_kept_exact = places.iter().any(|place| is_finer_than_a_cent(&lines[*place]));
                let decimals = currency.map_or(2, |currency| self.rules.decimals(currency));
                let rounded = if is_kept_exact { exact } else { exact.rounded(decimals) };
                let unit = rounded
                    .minus(exact)
                    .and_then(|gap| gap.times(2))
                    .filter(|unit| *unit > Amount::ZERO && unit.rounded(decimals) == *unit);
                applied.rounded_up_by =
                    unit.filter(|_| applied.r#use == Use::Discount).map(|unit| unit.rounded(decimals));
                rounded
            }
            None => value.price().ok_or_else(|| Unworkable::Misused(applied.key.clone()))?.amount,
        };
        let includes_tax = places.iter().all(|place| lines[*place].tax == Some(Tax::Included));
        let fee = match value.price().and_then(|price| price.tax).filter(|_| applied.r#use == Use::Surcharge) {
            Some(Tax::Excluded) if includes_tax => applied.amount,
            Some(Tax::Included) if !includes_tax => applied.amount.negated(),
            _ => Amount::ZERO,
        };
        *untaxed = untaxed.plus(fee).ok_or(Unworkable::OutOfRange)?;
        if applied.r#use == Use::Deposit {
            applied.amount = applied.amount.min(base);
        } else {
            applied.share_out(whole, &places, running, order.is_cited)?;
            places.iter().for_each(|place| running[*place].currency = running[*place].currency.or(own_currency));
        }
        Ok(applied)
    }

    /// Returns the tax that a gross price already holds.
    pub(super) fn tax_in(&self, gross: Amount, percent: Amount, currency: Option<Currency>) -> Option<Amount> {
        gross.minus(self.rounded(gross.times(100)?.over(percent.plus(100.into())?)?, currency))
    }
}
