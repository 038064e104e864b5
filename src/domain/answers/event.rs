//! What the outside world is told. No event names a buyer.

use serde::Serialize;
use serde_json::{Value as Json, json};
use utoipa::ToSchema;

use crate::domain::limits;
use crate::domain::records::webhook::EventType;
use crate::domain::types::names::{ClaimKey, Email};
use crate::domain::types::time::Time;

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
