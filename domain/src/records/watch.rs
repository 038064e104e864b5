//! A watch is a shopper's alert on a claim: "Tell me when it drops under $100."

use serde::{Deserialize, Serialize};

use super::grant::Grant;
use crate::claim::state::{ClaimState, ResolvedClaim};
use crate::claim::value::Value;
use crate::types::amount::Amount;
use crate::types::names::{ClaimKey, Label};
use crate::types::serde_text::string_enum;
use crate::types::time::Time;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Condition {
    Below(Amount),
    Above(Amount),
    InStock(bool),
}

impl Condition {
    /// Returns `None` if the condition does not apply to this kind of value.
    pub fn holds_for(self, value: &Value) -> Option<bool> {
        match self {
            Self::Below(line) => value.magnitude().map(|amount| amount < line),
            Self::Above(line) => value.magnitude().map(|amount| amount > line),
            Self::InStock(wanted) => match value {
                Value::Stock(stock) => Some(stock.in_stock == wanted),
                Value::Money(_) | Value::Number(_) | Value::Text(_) => None,
            },
        }
    }
}

string_enum! {
    WatchStatus { Watching = "watching", Fired = "fired", Blind = "blind", Gone = "gone", Ended = "ended" }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Watch {
    pub id: String,
    pub grant: String,
    pub key: ClaimKey,
    pub condition: Condition,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub customer: Option<Label>,
    /// The claim had this value when the watch was made. It is `None` if the claim was not usable then.
    pub was: Option<Value>,
    pub created_at: Time,
    pub alerts: u64,
    /// The watch has fired, and has not seen the condition false since.
    pub spent: bool,
    /// An event has told that the watch cannot see its claim's value.
    pub blind: bool,
    pub ended_at: Option<Time>,
}

impl Watch {
    /// A claim that has become another customer's is gone.
    fn own<'a>(&self, resolved: Option<&'a ResolvedClaim>) -> Option<&'a ResolvedClaim> {
        resolved.filter(|resolved| resolved.claim.exists_for(self.customer.as_ref()))
    }

    /// Returns whether the condition holds, or the reason why that cannot be told.
    pub fn sight(&self, resolved: Option<&ResolvedClaim>, now: Time) -> Result<bool, &'static str> {
        let resolved = self.own(resolved).ok_or(ClaimState::Retired.as_str())?.at(now);
        let value = &resolved.claim.value;
        if let Some((then, now)) = self.was.as_ref().and_then(|was| was.price()).zip(value.price())
            && then.currency != now.currency
        {
            return Err("currency_changed");
        }
        match resolved.state(now) {
            ClaimState::Usable => self.condition.holds_for(value).ok_or("not_comparable"),
            unusable => Err(unusable.as_str()),
        }
    }

    /// Returns the watch after one look at its claim. The watch alerts once each time that the condition becomes true.
    pub fn after_looking(&self, resolved: Option<&ResolvedClaim>, now: Time) -> Self {
        match self.sight(resolved, now) {
            Ok(holds) => Self {
                alerts: self.alerts + u64::from(holds && !self.spent),
                spent: holds,
                blind: false,
                ..self.clone()
            },
            Err(_) => Self { blind: true, ..self.clone() },
        }
    }

    pub fn is_live(&self, grant: Option<&Grant>, now: Time) -> bool {
        self.ended_at.is_none() && grant.is_some_and(|grant| grant.is_live(now))
    }

    pub fn status(
        &self,
        grant: Option<&Grant>,
        resolved: Option<&ResolvedClaim>,
        now: Time,
    ) -> (WatchStatus, Option<&'static str>) {
        match self.sight(resolved, now) {
            _ if !self.is_live(grant, now) => (WatchStatus::Ended, None),
            _ if self.own(resolved).is_none_or(|resolved| !resolved.claim.is_live()) => (WatchStatus::Gone, None),
            Err(reason) => (WatchStatus::Blind, Some(reason)),
            Ok(_) if self.spent => (WatchStatus::Fired, None),
            Ok(_) => (WatchStatus::Watching, None),
        }
    }
}
