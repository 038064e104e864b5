//! A claim as it stood when a check met it.

use serde::{Deserialize, Serialize};

use crate::claim::conditions::Conditions;
use crate::claim::next::Scheduled;
use crate::claim::price::Price;
use crate::claim::state::{ClaimState, Reason};
use crate::claim::value::Value;
use crate::claim::{Claim, Use};
use crate::types::actor::Actor;
use crate::types::figure::Figure;
use crate::types::names::{ClaimKey, Email, Label, Statement};
use crate::types::serde_text::is_default;
use crate::types::time::Time;

/// A claim as it stood for one purpose at one moment. A check's entry keeps these, so its proof shows the price.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    pub key: ClaimKey,
    pub version: u64,
    pub statement: Statement,
    pub value: Value,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub r#use: Option<Use>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub conditions: Conditions,
    /// The tags are kept only if an adjustment in the same check has an `applies_to`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<Label>,
    /// A scheduled value is kept only if it is announced, so that no verdict can depend on an unannounced one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub next: Option<Box<Scheduled>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub customer: Option<Label>,
    pub owner: Option<Email>,
    pub checked_by: Option<Actor>,
    pub last_checked_at: Option<Time>,
    pub due_at: Option<Time>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub subject: Option<Label>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reasons: Vec<Reason>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub must_state_age: bool,
}

impl Snapshot {
    pub fn state(&self) -> ClaimState {
        ClaimState::given(&self.reasons)
    }

    /// A `time` of `None` asks for today's price.
    pub fn price_at(&self, time: Option<Time>) -> Option<Price<'_>> {
        Price::at(time.unwrap_or_default(), &self.value, self.next.as_deref())
    }

    pub fn value_at(&self, time: Option<Time>) -> &Value {
        self.next.as_ref().filter(|next| Some(next.from) <= time).map_or(&self.value, |next| &next.value)
    }

    /// Returns the figures in the value's text at that time. Only `claim` holds the figures of today's text.
    pub fn figures_at<'a>(&'a self, time: Option<Time>, claim: &'a Claim) -> &'a [Figure] {
        self.next.as_ref().filter(|next| Some(next.from) <= time).map_or(&claim.figures, |next| &next.figures)
    }

    pub fn is_usable(&self) -> bool {
        self.reasons.is_empty()
    }
}
