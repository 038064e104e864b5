//! The ledger's format. Whatever has been released here must be readable for ever.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use utoipa::ToSchema;

use super::tree;
use crate::claim::Claim;
use crate::records::check::{Check, CheckText};
use crate::records::escalation::Escalation;
use crate::records::grant::Grant;
use crate::records::outcome::Outcome;
use crate::records::people::{ApiKey, Person};
use crate::records::review::Review;
use crate::records::revisit::Revisit;
use crate::records::source::Source;
use crate::records::watch::Watch;
use crate::records::webhook::Webhook;
use crate::types::actor::Actor;
use crate::types::names::{ClaimKey, Note};
use crate::types::serde_text::{json_text, string_enum};
use crate::types::stored;
use crate::types::time::Time;

/// This program writes entries in this format, and reads every earlier format too.
pub const FORMAT: u32 = 3;

string_enum! {
    EntryType {
        Check = "check",
        Outcome = "outcome",
        ClaimCreated = "claim.created",
        ClaimChanged = "claim.changed",
        ClaimConfirmed = "claim.confirmed",
        ClaimDisputed = "claim.disputed",
        ClaimResolved = "claim.resolved",
        ClaimRetired = "claim.retired",
        ClaimsImported = "claims.imported",
        ClaimsAged = "claims.aged",
        PersonAdded = "person.added",
        PersonChanged = "person.changed",
        PersonDeactivated = "person.deactivated",
        PasswordSet = "person.password_set",
        LinkIssued = "person.link_issued",
        KeyAdded = "key.added",
        KeyRevoked = "key.revoked",
        EscalationDismissed = "escalation.dismissed",
        EscalationsWidened = "escalations.widened",
        Settled = "settled",
        GrantAdded = "grant.added",
        GrantRevoked = "grant.revoked",
        SourceAdded = "source.added",
        SourceChanged = "source.changed",
        SourceRead = "source.read",
        SourceLapsed = "source.lapsed",
        SourceRemoved = "source.removed",
        WatchAdded = "watch.added",
        WatchChanged = "watch.changed",
        WatchEnded = "watch.ended",
        RevisitAdded = "revisit.added",
        RevisitRan = "revisit.ran",
        RevisitEnded = "revisit.ended",
        WebhookAdded = "webhook.added",
        WebhookChanged = "webhook.changed",
        Checkpoint = "checkpoint",
        Erasure = "erasure",
        ClockReset = "clock.reset",
        ClaimsTookEffect = "claim.took_effect",
        KeyExpiring = "key.expiring",
        CheckReviewed = "check.reviewed",
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    pub v: u32,
    pub seq: u64,
    pub at: Time,
    pub r#type: EntryType,
    pub actor: Actor,
    pub change: Change,
    pub personal_sha256: Option<String>,
}

/// The records that an entry touches, each whole, as it stands afterwards.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Change {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<Note>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub check: Option<Check>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outcome: Option<Outcome>,
    /// This is the outcome that the check had before this entry.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub earlier_outcome: Option<Outcome>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub review: Option<Review>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub people: Vec<Person>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub keys: Vec<ApiKey>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub claims: Vec<Claim>,
    /// These claims have become due soon or overdue, and are otherwise as they were.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub aged: Vec<ClaimKey>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub escalations: Vec<Escalation>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub grants: Vec<Grant>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sources: Vec<Source>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub watches: Vec<Watch>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub revisits: Vec<Revisit>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub webhooks: Vec<Webhook>,
    /// This is the data of the entry's event where no record holds it, such as a revisit's evidence or a checkpoint.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub news: Option<serde_json::Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub erased: Vec<u64>,
}

/// All free text from an agent or an app. It stands beside the entry, so that it can be erased.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Personal {
    /// The salt keeps the entry's digest from confirming a guess at erased text.
    pub salt: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub check: Option<Arc<CheckText>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sent_message: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub holder: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub query: Option<String>,
    /// This is the note on a review of a check.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<Note>,
}

/// One line of the ledger.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct LedgerLine {
    pub seq: u64,
    /// The RFC 6962 leaf hash of `entry`, in hex.
    pub hash: String,
    /// JSON text.
    pub entry: String,
    /// JSON text. Null where there is none or it was erased.
    pub personal: Option<String>,
}

impl LedgerLine {
    /// Fixes the entry's bytes, and its digest of the personal part.
    pub fn seal(entry: &mut Entry, personal: Option<&Personal>) -> serde_json::Result<Self> {
        let personal = personal.map(json_text).transpose()?;
        entry.personal_sha256 = personal.as_deref().map(sha256_hex);
        let text = json_text(entry)?;
        Ok(Self { seq: entry.seq, hash: hex::encode(tree::leaf_hash(&text).0), entry: text, personal })
    }

    pub fn open(&self) -> serde_json::Result<(Entry, Option<Personal>)> {
        Ok((stored::from_json(&self.entry)?, self.personal.as_deref().map(stored::from_json).transpose()?))
    }
}

pub fn sha256_hex(text: &str) -> String {
    hex::encode(Sha256::digest(text))
}
