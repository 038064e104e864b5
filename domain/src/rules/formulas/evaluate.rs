//! The one evaluator: a formula and the claims as they stand give one value, or the reason that there is none.

use crate::claim::value::{Tax, Value};
use crate::records::check::Cited;
use crate::records::formula::Formula;
use crate::records::reading::Item;
use crate::records::snapshot::Snapshot;
use crate::rules::Rules;
use crate::types::amount::Amount;
use crate::types::currency::Currency;
use crate::types::figure::Figure;
use crate::types::names::ClaimKey;
use crate::types::time::Time;

#[derive(Clone, Copy)]
pub struct Evaluator<'a> {
    pub rules: &'a Rules,
    /// This function gives only usable claims, so no value can depend on a claim that is withheld.
    pub usable: &'a dyn Fn(&ClaimKey) -> Option<&'a Snapshot>,
    pub citations: &'a [Cited],
    pub now: Time,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Unworkable {
    /// A claim in the formula is missing, or is not usable.
    Withheld,
    /// The things that could be meant have different values.
    Differ,
    /// This claim is in another currency than the rest.
    Currency(ClaimKey),
    /// This price is for another unit or period, and cannot be converted.
    OtherUnit(ClaimKey),
    /// The words put this claim's scheduled change on another day.
    OtherDay(ClaimKey),
    /// This claim is not of the kind or the `use` that the formula takes it for.
    Misused(ClaimKey),
    /// This discount is for the first weeks or months, and the order lasts longer.
    Outlasted(ClaimKey),
    /// The result is negative, or too large to hold.
    OutOfRange,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Bound {
    #[default]
    Exact,
    AtLeast,
    AtMost,
}

#[derive(Clone, Debug, Default)]
pub struct Worked {
    pub amount: Amount,
    /// The currency is `None` if the formula uses no price.
    pub currency: Option<Currency>,
    pub bound: Bound,
    /// The tax basis is `None` where the claims do not say, or differ.
    pub tax: Option<Tax>,
    /// Some of the amount includes tax and some does not, so neither can be said of the whole.
    pub has_mixed_tax: bool,
    /// The amount came from a division or a product, so a message may round it to the minor unit.
    pub may_be_rounded: bool,
    /// A discount in the amount fell on exactly half of the minor unit, and this is what rounding the other way gives.
    pub rounded_otherwise: Option<Amount>,
    /// If the amount is one unit's price, this is what all the units come to. `min_order` is compared with that total.
    pub ordered: Option<Amount>,
    /// This discount has gone into the amount.
    pub discount: Option<ClaimKey>,
}

impl Worked {
    fn plain(amount: Amount) -> Self {
        Self { amount, ..Self::default() }
    }

    /// Words that give a ceiling itself must give it exactly.
    pub(super) fn held_to(self, item: &Item) -> Self {
        if item.is_a_cap && self.bound == Bound::AtMost { Self { bound: Bound::Exact, ..self } } else { self }
    }

    pub(super) fn becoming(self, amount: Option<Amount>) -> Result<Self, Unworkable> {
        let amount = amount.filter(|amount| *amount >= Amount::ZERO).ok_or(Unworkable::OutOfRange)?;
        Ok(Self { amount, may_be_rounded: true, rounded_otherwise: None, ordered: None, ..self })
    }
}

impl<'a> Evaluator<'a> {
    pub fn claim(&self, key: &ClaimKey) -> Result<&'a Snapshot, Unworkable> {
        (self.usable)(key).ok_or(Unworkable::Withheld)
    }

    pub fn value(&self, formula: &Formula) -> Result<Worked, Unworkable> {
        let misused = |key: &ClaimKey| Unworkable::Misused(key.clone());
        match formula {
            Formula::Line(line) => Ok(self.line(line)?.worked),
            Formula::Order(order) => Ok(self.order(order)?.total),
            Formula::Part(order, part) => self.order(order)?.part(*part),
            Formula::Difference(pair) => self.combined(pair, Amount::minus),
            Formula::Gap(pair) => self.combined(pair, Amount::distance_to),
            Formula::PercentBelow(pair) => {
                let percent = |whole: Amount, part| Some(whole.minus(part)?.times(100)?.over(whole)?.rounded(0));
                Ok(Worked::plain(self.combined(pair, percent)?.amount))
            }
            Formula::FreeFrom(pair) => self.combined(pair, |order, least| (order >= least).then_some(Amount::ZERO)),
            Formula::UnlessReached(all) => {
                let mut all = self.all(&all[..])?;
                let (is_reached, charge) = (all[1].amount >= all[2].amount, all.swap_remove(0));
                Ok(if is_reached { Worked { currency: charge.currency, ..Worked::default() } } else { charge })
            }
            Formula::Product(pair) => {
                let (each, count) = (self.value(&pair[0])?, self.value(&pair[1])?);
                let product = each.amount.times(count.amount);
                each.becoming(product)
            }
            Formula::Untaxed(pair) => {
                let (gross, percent) = (self.value(&pair[0])?, self.value(&pair[1])?.amount);
                let tax =
                    self.tax_in(gross.amount, percent, gross.currency).filter(|_| gross.tax != Some(Tax::Excluded));
                let net = tax.and_then(|tax| gross.amount.minus(tax));
                Worked { tax: Some(Tax::Excluded), ..gross }.becoming(net)
            }
            Formula::Share(pair) => {
                let (whole, percent) = (self.value(&pair[0])?, self.value(&pair[1])?);
                let share = whole.amount.times(percent.amount.hundredth());
                whole.becoming(share)
            }
            Formula::Scaled { of, times, over } => {
                let whole = self.value(of)?;
                let scaled = whole.amount.times(*times).and_then(|amount| amount.over(*over));
                whole.becoming(scaled)
            }
            Formula::Agreed(all) => self.agreed(all),
            Formula::Lowest(all) => self.all(all)?.into_iter().min_by_key(|each| each.amount).ok_or(Unworkable::Differ),
            Formula::Highest(all) => {
                self.all(all)?.into_iter().max_by_key(|each| each.amount).ok_or(Unworkable::Differ)
            }
            Formula::Number { key, when } => match self.value_at(self.claim(key)?, *when)? {
                Value::Number(number) => {
                    let bound = if number.at_most { Bound::AtMost } else { Bound::Exact };
                    Ok(Worked { bound, ..Worked::plain(number.amount) })
                }
                Value::Money(_) | Value::Text(_) | Value::Stock(_) => Err(misused(key)),
            },
            Formula::MinQuantity(key) => {
                let least = self.claim(key)?.conditions.min_quantity.ok_or_else(|| misused(key))?;
                Ok(Worked::plain(least.get().into()))
            }
            Formula::MinOrder(key) => {
                self.claim(key)?.conditions.min_order.map(Worked::plain).ok_or_else(|| misused(key))
            }
            Formula::InText { key, version, amount } => {
                (self.claim(key)?.version == *version).then(|| Worked::plain(*amount)).ok_or_else(|| misused(key))
            }
            Formula::Record(amount) | Formula::Buyers(amount) | Formula::Count(amount) => Ok(Worked::plain(*amount)),
        }
    }

    /// Returns the values of the formulas, which must all be in one currency.
    pub(super) fn all(&self, formulas: &[Formula]) -> Result<Vec<Worked>, Unworkable> {
        let all: Vec<Worked> = formulas.iter().map(|formula| self.value(formula)).collect::<Result<_, _>>()?;
        let currency = all.iter().find_map(|worked| worked.currency);
        let other = all.iter().position(|worked| worked.currency.is_some_and(|own| Some(own) != currency));
        match other.and_then(|other| formulas[other].keys().first().copied()) {
            Some(key) => Err(Unworkable::Currency(key.clone())),
            None => Ok(all),
        }
    }

    fn combined(
        &self,
        pair: &[Formula; 2],
        by: impl Fn(Amount, Amount) -> Option<Amount>,
    ) -> Result<Worked, Unworkable> {
        let both = self.all(&pair[..])?;
        let (first, second) = (&both[0], &both[1]);
        // What is left of a ceiling is not a ceiling, or any difference from it would pass.
        let is_open = both.iter().any(|each| each.bound == Bound::AtLeast);
        let bound = if is_open { Bound::AtLeast } else { Bound::Exact };
        Worked { currency: first.currency.or(second.currency), bound, ..Worked::default() }
            .becoming(by(first.amount, second.amount))
    }

    /// If usable candidates differ, a withheld one does not matter, since no confirmation could make them all agree.
    fn agreed(&self, candidates: &[Formula]) -> Result<Worked, Unworkable> {
        let (mut agreed, mut is_withheld): (Option<Worked>, bool) = (None, false);
        for candidate in candidates {
            match (self.value(candidate), &mut agreed) {
                (Err(Unworkable::Withheld), _) => is_withheld = true,
                (Err(other), _) => return Err(other),
                (Ok(first), None) => agreed = Some(first),
                (Ok(next), Some(first))
                    if (next.amount, next.bound) == (first.amount, first.bound)
                        && next.currency.zip(first.currency).is_none_or(|(one, other)| one == other) =>
                {
                    (first.tax, first.currency) = (first.tax.or(next.tax), first.currency.or(next.currency));
                }
                (Ok(_), Some(_)) => return Err(Unworkable::Differ),
            }
        }
        if is_withheld { Err(Unworkable::Withheld) } else { agreed.ok_or(Unworkable::Differ) }
    }

    /// Rounds half up to the minor unit. An amount that would round to zero, such as one call at $0.0008, stays exact.
    pub fn rounded(&self, amount: Amount, currency: Option<Currency>) -> Amount {
        let rounded = amount.rounded(currency.map_or(2, |currency| self.rules.decimals(currency)));
        if rounded == Amount::ZERO { amount } else { rounded }
    }

    /// Returns whether the figure is this value. The word `about` widens this one value, and brings no other into play.
    pub fn is_stated_by(&self, worked: &Worked, figure: &Figure, is_rough: bool) -> bool {
        let currency = worked.currency.or(figure.unit.currency());
        let states = |amount: Amount| match currency {
            Some(currency) => self.rules.states(figure, amount, currency),
            None => figure.reads_as(amount, self.rules.custom(figure.unit)),
        };
        let said = self.rules.likely_amount(figure);
        let is_near = || {
            let leeway = worked.amount.times(self.rules.rough_percent).map(Amount::hundredth);
            said.distance_to(worked.amount).zip(leeway).is_some_and(|(gap, leeway)| gap <= leeway)
        };
        states(worked.amount)
            || worked.rounded_otherwise.is_some_and(states)
            || (worked.may_be_rounded && states(self.rounded(worked.amount, currency)))
            || (((is_rough && is_near()) || (worked.bound == Bound::AtMost && said < worked.amount)) && states(said))
    }
}
