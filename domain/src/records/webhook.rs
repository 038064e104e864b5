//! Webhooks, and the types of event that they can ask for.

use serde::{Deserialize, Serialize};

use crate::types::serde_text::string_enum;
use crate::types::time::Time;

string_enum! {
    EventType {
        ClaimChanged = "claim.changed",
        ClaimDueSoon = "claim.due_soon",
        ClaimOverdue = "claim.overdue",
        ClaimsImported = "claims.imported",
        EscalationOpened = "escalation.opened",
        EscalationResolved = "escalation.resolved",
        EscalationUnanswered = "escalation.unanswered",
        LedgerCheckpoint = "ledger.checkpoint",
        SourceFailed = "source.failed",
        WatchFired = "watch.fired",
        WatchBlind = "watch.blind",
        RevisitWoke = "revisit.woke",
        KeyExpiring = "key.expiring",
        CheckHeld = "check.held",
    }
}

string_enum! {
    #[derive(Default)]
    WebhookFormat { #[default] Standard = "standard", Slack = "slack" }
}

/// A webhook's address and secret are credentials, so they stay out of the ledger.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Webhook {
    pub id: String,
    pub host: String,
    /// An empty list asks for every type of event.
    pub types: Vec<EventType>,
    pub format: WebhookFormat,
    pub created_at: Time,
    /// The webhook was disabled at this time, because its endpoint answered 410.
    pub disabled_at: Option<Time>,
    pub removed_at: Option<Time>,
}

impl Webhook {
    pub fn wants(&self, kind: EventType) -> bool {
        self.disabled_at.is_none() && self.removed_at.is_none() && (self.types.is_empty() || self.types.contains(&kind))
    }
}
