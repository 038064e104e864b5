//! What the outside world is told, and who has asked to hear it. No event names a buyer.

use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};
use utoipa::ToSchema;

use crate::domain::limits;
use crate::domain::types::names::{ClaimKey, Email};
use crate::domain::types::serde_text::string_enum;
use crate::domain::types::time::Time;

pub const EVENT_PREFIX: &str = "evt";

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
    }
}

/// An event that has not been given its id yet.
#[derive(Clone, Debug)]
pub struct NewEvent {
    pub kind: EventType,
    pub at: Time,
    pub data: Json,
    pub mail_to: Vec<Email>,
}

impl NewEvent {
    pub fn new(kind: EventType, at: Time, data: Json) -> Self {
        Self { kind, at, data, mail_to: Vec::new() }
    }

    /// One event for any number of claims: `key` is the first, `keys` the first hundred, `count` all of them.
    pub fn about_claims(kind: EventType, at: Time, keys: &[&ClaimKey], mut data: Json) -> Option<Self> {
        data["key"] = json!(keys.first()?);
        data["keys"] = json!(keys[..keys.len().min(limits::EVENT_KEYS)]);
        data["count"] = json!(keys.len());
        Some(Self::new(kind, at, data))
    }

    /// Takes in a later part of the same happening, as when an import spans several entries.
    pub fn absorb(&mut self, later: &Self) -> bool {
        let same =
            self.kind == later.kind && self.data["count"].is_u64() && self.data["change"] == later.data["change"];
        if same {
            for tally in ["count", "created", "updated"] {
                if let Some((ours, theirs)) = self.data[tally].as_u64().zip(later.data[tally].as_u64()) {
                    self.data[tally] = json!(ours + theirs);
                }
            }
        }
        same
    }
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Event {
    #[schema(examples("evt_000000000007"))]
    pub id: String,
    pub r#type: EventType,
    pub at: Time,
    #[schema(value_type = Object, examples(json!({"id": "esc_000000000041_0", "key": "pro.price"})))]
    pub data: Json,
}

string_enum! {
    #[derive(Default)]
    WebhookFormat { #[default] Standard = "standard", Slack = "slack" }
}

/// Its address and its secret are credentials, so they stay out of the ledger.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Webhook {
    pub id: String,
    pub host: String,
    /// Empty for all of them.
    pub types: Vec<EventType>,
    pub format: WebhookFormat,
    pub created_at: Time,
    /// When the endpoint answered 410.
    pub disabled_at: Option<Time>,
    pub removed_at: Option<Time>,
}

impl Webhook {
    pub fn wants(&self, kind: EventType) -> bool {
        self.disabled_at.is_none() && self.removed_at.is_none() && (self.types.is_empty() || self.types.contains(&kind))
    }
}
