//! A claim as it stood when a check met it.

use serde::{Deserialize, Serialize};

use crate::domain::claim::state::{ClaimState, Reason};
use crate::domain::claim::value::Value;
use crate::domain::types::actor::Actor;
use crate::domain::types::names::{ClaimKey, Email, Label, Statement};
use crate::domain::types::serde_text::is_default;
use crate::domain::types::time::Time;

/// A claim as it stood for one purpose at one moment. A check's entry keeps these, so its proof shows the price.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    pub key: ClaimKey,
    pub version: u64,
    pub statement: Statement,
    pub value: Value,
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

    pub fn is_usable(&self) -> bool {
        self.reasons.is_empty()
    }
}
