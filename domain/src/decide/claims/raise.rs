//! Scheduling a change of many prices by one percentage.

use std::collections::BTreeMap;

use super::SeenClaim;
use super::invariants::{fields_fit, finished, may_keep, statement_fits};
use super::schedule::NextValue;
use crate::claim::value::{Money, Value};
use crate::decide::{Command, Context, Decided, record_if};
use crate::ledger::entry::{Change, EntryType};
use crate::ledger::needs::Needs;
use crate::limits;
use crate::types::amount::Amount;
use crate::types::rejection::Rejection;
use crate::types::serde_text::string_enum;
use crate::types::time::Time;

string_enum! {
    /// To the nearest such amount. `0.99` is the nearest that ends so.
    Rounding { Least = "least", Five = "0.05", Ten = "0.10", Half = "0.50", Whole = "1", NinetyNine = "0.99" }
}

#[derive(Clone, Copy, Debug)]
pub struct Rise {
    /// A negative percentage is a cut.
    pub percent: Amount,
    pub rounding: Rounding,
    pub from: Time,
    pub announced: bool,
}

impl Rise {
    fn of_amount(&self, amount: Amount, price: &Money) -> Option<Amount> {
        let (exact, cent) = (amount.times(Amount::ONE.plus(self.percent.hundredth())?)?, Amount::ONE.hundredth());
        let to_a_multiple = |step: Amount| exact.over(step)?.rounded(0).times(step);
        let decimals = price.currency.decimals();
        let rounded = match self.rounding {
            _ if amount == Amount::ZERO => return Some(amount),
            // A price by the litre or by the call may be finer than its currency.
            Rounding::Least => exact.rounded((decimals..9).find(|places| amount.rounded(*places) == amount)?),
            _ if decimals == 0 => exact.rounded(0),
            Rounding::NinetyNine => exact.plus(cent)?.rounded(0).minus(cent)?,
            step => to_a_multiple(step.as_str().parse().ok()?)?,
        };
        // Rounding must not make a thing free, or turn a rise into a cut.
        let goes_the_right_way = rounded == amount || (rounded > amount) == (self.percent > Amount::ZERO);
        rounded.within_limits().ok().filter(|rounded| *rounded > Amount::ZERO && goes_the_right_way)
    }

    /// Returns the changed price with its tiers, or `None` if the value is no price or rounding undoes the change.
    pub fn of(&self, value: &Value) -> Option<Value> {
        let price = value.price()?;
        let mut raised = Money { amount: self.of_amount(price.amount, price)?, ..price.clone() };
        for step in raised.tiers.iter_mut().flat_map(|tiers| &mut tiers.steps) {
            step.amount = self.of_amount(step.amount, price)?;
        }
        (raised != *price).then_some(Value::Money(raised))
    }
}

/// Schedules a change of many prices. It leaves out the claims that have changed since the person saw them.
pub struct RaisePrices {
    pub rise: Rise,
    pub claims: Vec<SeenClaim>,
}

impl Command for RaisePrices {
    fn needs(&self, needs: &mut Needs) {
        needs.claims(self.claims.iter().map(|seen| &seen.key));
    }

    /// Each claim keeps its last check. Nobody has looked at today's price again, and nothing has put it in doubt.
    fn decide(&self, cx: &Context) -> Decided {
        if self.claims.len() > limits::BULK_CONFIRM {
            return Err(Rejection::over_limit("claims", limits::BULK_CONFIRM, "claims"));
        }
        let (Rise { from, announced, .. }, mut claims) = (self.rise, BTreeMap::new());
        for seen in &self.claims {
            let Some(mut claim) = cx.state.live_claim(&seen.key)?.map(|resolved| resolved.detached(cx.now)) else {
                continue;
            };
            may_keep(cx, claim.owner.as_ref(), &seen.key)?;
            let is_as_seen = claim.version == seen.version && claim.next.is_none();
            if let Some(value) = self.rise.of(&claim.value).filter(|_| is_as_seen) {
                claim.next = Some(Box::new(NextValue { from, value, announced }.into()));
                statement_fits(&claim).and(fields_fit(&claim, cx.now))?;
                claims.insert(&seen.key, finished(cx, claim)?);
            }
        }
        let claims: Vec<_> = claims.into_values().collect();
        record_if(!claims.is_empty(), EntryType::ClaimChanged, Change { claims, ..Change::default() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_price_is_rounded_as_asked_and_never_the_wrong_way() {
        for (price, percent, rounding, expected) in [
            ("29", "7.5", "least", Some("£31.18")),
            ("1.459", "10", "least", Some("£1.605")),
            ("29", "7.5", "0.05", Some("£31.20")),
            ("29", "7.5", "0.50", Some("£31.00")),
            ("29", "-10", "1", Some("£26.00")),
            ("29", "7.5", "0.99", Some("£30.99")),
            ("2.40", "2", "1", None),
            ("0.40", "-5", "1", None),
            ("0", "10", "0.99", None),
        ] {
            let rise = Rise {
                percent: percent.parse().unwrap(),
                rounding: rounding.parse().unwrap(),
                from: Time(0),
                announced: false,
            };
            let value = Value::money(price.parse().unwrap(), "GBP".parse().unwrap(), None).unwrap();
            assert_eq!(rise.of(&value).map(|value| value.to_string()).as_deref(), expected, "{price} by {percent}%");
        }
    }
}
