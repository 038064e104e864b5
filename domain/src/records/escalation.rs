//! An escalation tells a claim's owner that a buyer is waiting on the claim.

use serde::{Deserialize, Serialize};

use crate::claim::state::Purpose;
use crate::types::names::{ClaimKey, Note};
use crate::types::serde_text::{is_default, string_enum};
use crate::types::time::Time;

string_enum! {
    EscalationStatus { Open = "open", Resolved = "resolved", Dismissed = "dismissed" }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Escalation {
    pub id: String,
    pub key: ClaimKey,
    pub status: EscalationStatus,
    /// This is the most demanding purpose among its checks. The escalation resolves when the claim is usable for that.
    pub purpose: Purpose,
    pub checks: u64,
    pub opened_at: Time,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ended_at: Option<Time>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<Note>,
    /// The escalation was left open for a day, so the admins have it too.
    #[serde(default, skip_serializing_if = "is_default")]
    pub widened: bool,
}

impl Escalation {
    pub fn is_open(&self) -> bool {
        self.status == EscalationStatus::Open
    }

    pub fn ended(&self, status: EscalationStatus, now: Time) -> Self {
        Self { status, ended_at: Some(now), ..self.clone() }
    }
}
