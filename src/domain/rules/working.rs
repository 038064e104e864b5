//! Works a proposed working out again, against the claims as they are now.

use super::Rules;
use crate::domain::records::snapshot::Snapshot;
use crate::domain::records::working::{Operand, Operator, Step, Working};
use crate::domain::types::amount::Amount;
use crate::domain::types::currency::Currency;
use crate::domain::types::figure::Figure;
use crate::domain::types::names::ClaimKey;

impl Operator {
    pub fn apply(self, first: Amount, second: Amount) -> Option<Amount> {
        let part = || first.times(second.hundredth());
        match self {
            Self::Plus => first.plus(second),
            Self::Minus => first.minus(second),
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

/// What a working comes to, unrounded. It has no currency if it uses no price.
#[derive(Clone, Copy)]
pub struct Worked {
    pub amount: Amount,
    pub currency: Option<Currency>,
}

impl Rules {
    /// `None` unless each claim in it is usable, and all its prices are in one currency.
    pub fn work_out<'a>(
        &self,
        working: &Working,
        usable: impl Fn(&ClaimKey) -> Option<&'a Snapshot>,
    ) -> Option<Worked> {
        let mut currency = None;
        let operand = |operand: &Operand| match operand {
            Operand::Given(amount) | Operand::Count(amount) => Some(*amount),
            Operand::Claim(key) => {
                let value = &usable(key)?.value;
                let Some(price) = value.price() else { return self.percentage(value) };
                (*currency.get_or_insert(price.currency) == price.currency).then_some(price.amount)
            }
        };
        Some(Worked { amount: working.fold(operand, Operator::apply)?, currency })
    }

    /// Whether the figure is that result, rounded either way to the minor unit. A sign is not read, so neither is the result's.
    pub fn comes_to(&self, worked: Worked, figure: &Figure, rough: bool) -> bool {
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

/// Whether it only scales one of these claims, or a record's figure. Nothing else can make a subject's price.
pub fn scales(working: &Working, about: &[ClaimKey]) -> bool {
    let adds = |step: &Step| matches!(step, Step::Operator(Operator::Plus | Operator::Minus));
    let is_its_own = |step: &Step| match step {
        Step::Operand(Operand::Claim(key)) => about.contains(key),
        other => matches!(other, Step::Operand(Operand::Given(_))),
    };
    !working.0.iter().any(adds) && working.0.iter().any(is_its_own)
}
