//! Setting a value ahead of its time, and recording that the time has come.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::invariants::finished;
use crate::claim::next::Scheduled;
use crate::claim::value::{ClaimValue, Value};
use crate::decide::{Command, Context, Decided, record_if};
use crate::ledger::entry::{Change, EntryType};
use crate::ledger::needs::Needs;
use crate::types::names::ClaimKey;
use crate::types::time::Time;

/// The value that a claim will have.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NextValue {
    /// At this moment it is the value, as confirmed as the claim is.
    pub from: Time,
    /// Of the same type and currency.
    #[schema(value_type = ClaimValue)]
    pub value: Value,
    /// Whether agents may see it, and quote it as the future value.
    #[serde(default)]
    pub announced: bool,
}

impl From<NextValue> for Scheduled {
    fn from(NextValue { from, value, announced }: NextValue) -> Self {
        Self { from, value, announced, figures: Vec::new() }
    }
}

/// Records scheduled values whose time has come, so that they enter the history and watches and people are told.
/// A scheduled value counts from its time even before this is recorded.
pub struct TakeEffect(pub Vec<ClaimKey>);

impl Command for TakeEffect {
    fn needs(&self, needs: &mut Needs) {
        needs.claims(&self.0);
    }

    fn decide(&self, cx: &Context) -> Decided {
        let mut claims = Vec::new();
        for key in &self.0 {
            if let Some(claim) =
                cx.state.claims.get(key)?.filter(|claim| claim.is_live()).and_then(|claim| claim.at(cx.now))
            {
                claims.push(finished(cx, claim)?);
            }
        }
        record_if(!claims.is_empty(), EntryType::ClaimsTookEffect, Change { claims, ..Change::default() })
    }
}
