//! Evaluates a working that the reader proposed, against the claims as they stand when the check is judged.

use crate::claim::Use;
use crate::claim::price::Price;
use crate::records::snapshot::Snapshot;
use crate::records::working::{Operand, Operator, PriceOf, Working, WorkingStep};
use crate::rules::Rules;
use crate::types::amount::Amount;
use crate::types::currency::Currency;
use crate::types::figure::Figure;
use crate::types::names::ClaimKey;
use crate::types::time::Time;

impl Operator {
    pub fn apply(self, first: Amount, second: Amount) -> Option<Amount> {
        let part = || first.times(second.hundredth());
        match self {
            Self::Plus => first.plus(second),
            Self::Minus => first.minus(second),
            Self::Less | Self::Beyond => first.minus(second).filter(|rest| *rest >= Amount::ZERO),
            Self::Times => first.times(second),
            Self::Over => first.over(second),
            Self::PercentOf => part(),
            Self::PercentOff => first.minus(part()?),
            Self::PercentOn => first.plus(part()?),
            Self::Rounded => Some(first.rounded(second.count()?.try_into().ok()?)),
            Self::PercentLess => first.minus(second)?.times(100)?.over(first),
        }
    }
}

impl PriceOf {
    pub fn price<'a>(&self, claim: &'a Snapshot) -> Option<Price<'a>> {
        claim.price_at(self.is_next.then_some(Time::END)).filter(|price| price.is_next == self.is_next)
    }
}

/// An operand, or what has been worked out so far.
#[derive(Clone, Copy)]
struct Subtotal<'a> {
    amount: Amount,
    /// Only an operand has a claim.
    claim: Option<&'a Snapshot>,
    /// This is the one discount that has gone into the amount.
    /// The flag is true for the saving, and false for what is left.
    discount: Option<(&'a ClaimKey, bool)>,
}

impl Subtotal<'_> {
    /// Refuses to combine two discounts. Only a citation that lists both may, and this working is never a citation's.
    fn combine(operator: Operator, first: Self, second: Self) -> Option<Self> {
        let used_as = second.claim.and_then(|claim| claim.r#use);
        let own = second.claim.filter(|_| used_as == Some(Use::Discount)).map(|claim| &claim.key);
        let discount = match (operator, own) {
            (Operator::PercentOff | Operator::Less | Operator::Minus | Operator::PercentOf, Some(key))
                if first.discount.is_none() =>
            {
                Some((key, operator == Operator::PercentOf))
            }
            (Operator::PercentOff | Operator::Less, None) | (_, Some(_)) => return None,
            (Operator::PercentOn | Operator::PercentOf, None) if used_as == Some(Use::Other) => return None,
            _ => match first.discount.zip(second.discount) {
                Some(((one, _), (other, _))) if one != other => return None,
                Some(((_, false), (_, true))) if operator == Operator::Minus => return None,
                Some(((key, false), (_, true)) | ((key, true), (_, false))) => Some((key, false)),
                _ if operator == Operator::Minus && first.discount.is_none() => {
                    second.discount.map(|(key, is_saving)| (key, !is_saving))
                }
                _ => first.discount.or(second.discount),
            },
        };
        Some(Self { amount: operator.apply(first.amount, second.amount)?, claim: None, discount })
    }
}

/// The unrounded result of a working. It has no currency if the working uses no price.
#[derive(Clone, Copy)]
pub struct WorkingValue {
    pub amount: Amount,
    pub currency: Option<Currency>,
}

impl Rules {
    /// Returns `None` unless each claim is usable and applied as what it is for, and all prices are in one currency.
    pub fn work_out<'a>(
        &self,
        working: &Working,
        usable: impl Fn(&ClaimKey) -> Option<&'a Snapshot>,
    ) -> Option<WorkingValue> {
        let mut currency = None;
        let operand = |operand: &Operand| {
            let claim = match operand.key() {
                Some(key) => Some(usable(key)?),
                None => None,
            };
            let amount = match operand {
                Operand::Given(amount) | Operand::Count(amount) => *amount,
                Operand::Claim(_) => claim?.value.magnitude()?,
                Operand::UpTo(_, percent) => Some(*percent)
                    .filter(|percent| claim.is_some_and(|claim| self.covers_percent(&claim.value, *percent)))?,
                Operand::Price(of) if of.is_total => of.price(claim?)?.total(of.quantity)?,
                Operand::Price(of) => of.price(claim?)?.tier_for(of.quantity).amount,
            };
            let own = claim.and_then(|claim| claim.value.price()).map(|price| price.currency);
            own.is_none_or(|own| *currency.get_or_insert(own) == own).then_some(Subtotal {
                amount,
                claim,
                discount: None,
            })
        };
        Some(WorkingValue { amount: working.fold(operand, Subtotal::combine)?.amount, currency })
    }

    /// Returns whether the figure is the result, rounded either way to the minor unit.
    /// A figure's sign is not read, so the result's sign is ignored.
    pub fn comes_to(&self, worked: WorkingValue, figure: &Figure, rough: bool) -> bool {
        let near = || {
            let exact = worked.amount.distance_to(Amount::ZERO)?;
            let said = if figure.with_comma.is_some() { self.likely_amount(figure) } else { figure.amount };
            let gap = said.distance_to(exact)?;
            let decimals = worked.currency.or(figure.unit.currency()).map_or(2, |currency| self.decimals(currency));
            let is_rounded = said.rounded(decimals) == said && gap.times(10_u64.pow(decimals))? < Amount::from(1);
            Some(gap == Amount::ZERO || is_rounded || (rough && gap <= exact.times(self.rough_percent)?.hundredth()))
        };
        near() == Some(true) && worked.currency.is_none_or(|currency| self.admits(figure.unit, currency))
    }
}

/// Returns whether the working only scales one of these claims or a record's figure.
/// Nothing else can make a subject's price.
pub fn scales(working: &Working, about: &[ClaimKey]) -> bool {
    let adds = |step: &WorkingStep| matches!(step, WorkingStep::Operator(Operator::Plus | Operator::Minus));
    let is_its_own = |step: &WorkingStep| match step {
        WorkingStep::Operand(Operand::Given(_)) => true,
        WorkingStep::Operand(operand) => operand.key().is_some_and(|key| about.contains(key)),
        WorkingStep::Operator(_) => false,
    };
    !working.0.iter().any(adds) && working.0.iter().any(is_its_own)
}
