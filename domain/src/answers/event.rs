//! The events that the outside world is told of. No event names a buyer.

use std::borrow::Cow;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use utoipa::openapi::schema::AnyOfBuilder;
use utoipa::openapi::{Ref, RefOr, Schema, Type};
use utoipa::{PartialSchema, ToSchema};

use super::evidence::Evidence;
use crate::claim::state::ClaimState;
use crate::claim::value::{ClaimValue, Value};
use crate::ledger::entry::EntryType;
use crate::limits;
use crate::records::escalation::EscalationStatus;
use crate::records::verdict::RefusalCode;
use crate::records::webhook::EventType;
use crate::types::actor::Actor;
use crate::types::names::{ClaimKey, Email, Label, Name, Statement};
use crate::types::stored;
use crate::types::time::Time;

macro_rules! event_data {
    ($($kind:ident($payload:ty),)+) => {
        /// Each type of event, with what it carries.
        #[derive(Clone, Debug, Serialize)]
        #[serde(untagged)]
        pub enum EventData {
            $($kind($payload)),+
        }

        impl EventData {
            pub fn kind(&self) -> EventType {
                match self { $(Self::$kind(_) => EventType::$kind),+ }
            }

            /// Returns the name of the schema that `data` has in an event of this type.
            pub fn schema_name(kind: EventType) -> Cow<'static, str> {
                match kind { $(EventType::$kind => <$payload>::name()),+ }
            }
        }

        impl ToSchema for EventData {
            fn schemas(schemas: &mut Vec<(String, RefOr<Schema>)>) {
                $(
                    schemas.push((<$payload>::name().into(), <$payload>::schema()));
                    <$payload>::schemas(schemas);
                )+
            }
        }
    };
}

event_data! {
    ClaimChanged(ChangeNews),
    ClaimDueSoon(AgeingNews),
    ClaimOverdue(AgeingNews),
    ClaimsImported(ImportNews),
    EscalationOpened(EscalationNews),
    EscalationResolved(EscalationNews),
    EscalationUnanswered(EscalationNews),
    LedgerCheckpoint(CheckpointNews),
    SourceFailed(OutageNews),
    WatchFired(AlertNews),
    WatchBlind(BlindWatchNews),
    RevisitWoke(RevisitNews),
    KeyExpiring(KeyNews),
    CheckHeld(HeldNews),
}

impl PartialSchema for EventData {
    fn schema() -> RefOr<Schema> {
        let mut names: Vec<_> = EventType::ALL.iter().copied().map(Self::schema_name).collect();
        names.dedup();
        let mut any =
            names.into_iter().map(Ref::from_schema_name).fold(AnyOfBuilder::new(), AnyOfBuilder::item).build();
        any.schema_type = Type::Object.into();
        any.description = Some("Which it is depends on the event's `type`, as `webhooks` shows.".into());
        Schema::AnyOf(any).into()
    }
}

/// One event is about any number of claims.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ClaimsConcerned {
    /// The first of them.
    pub key: ClaimKey,
    /// The first hundred.
    pub keys: Vec<ClaimKey>,
    /// How many there are in all.
    pub count: usize,
}

impl ClaimsConcerned {
    pub fn of(keys: &[&ClaimKey]) -> Option<Self> {
        let listed = keys.iter().take(limits::EVENT_KEYS).map(|key| (*key).clone()).collect();
        Some(Self { key: (*keys.first()?).clone(), keys: listed, count: keys.len() })
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ChangeNews {
    /// Its entry in the ledger, or the first of several. No event holds a value that may be withheld.
    #[serde(default)]
    pub seq: Option<u64>,
    /// The type of the ledger's entry.
    pub change: EntryType,
    pub by: Actor,
    #[serde(flatten)]
    pub claims: ClaimsConcerned,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct AgeingNews {
    /// Present when they went overdue because this source was not read in time.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<Name>,
    #[serde(flatten)]
    pub claims: ClaimsConcerned,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ImportNews {
    /// Its entry in the ledger, or the first of several. No event holds a value that may be withheld.
    #[serde(default)]
    pub seq: Option<u64>,
    pub created: usize,
    pub updated: usize,
    pub by: Actor,
    #[serde(flatten)]
    pub claims: ClaimsConcerned,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct EscalationNews {
    pub id: String,
    pub key: ClaimKey,
    pub status: EscalationStatus,
    /// How many checks have met it.
    pub checks: u64,
    /// This and the next two are null where the key is not in the register.
    pub state: Option<ClaimState>,
    pub statement: Option<Statement>,
    pub owner: Option<Email>,
    /// How many more escalations this event stands for. Only those on keys that are not in the register are summed up.
    #[serde(default)]
    pub others: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct CheckpointNews {
    /// The entries that it covers.
    pub size: u64,
    /// A signed note. Keep it.
    pub checkpoint: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct OutageNews {
    pub source: Name,
    pub reason: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct KeyNews {
    pub name: Name,
    pub expires_at: Time,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct HeldNews {
    pub check_id: String,
    pub agent: String,
    /// Why it was refused.
    pub reasons: Vec<RefusalCode>,
    /// The first claims that its refusals are about.
    pub keys: Vec<ClaimKey>,
    /// Each of its refusals has alerted an owner already, so nobody is told again.
    pub escalated: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct AlertNews {
    pub watch_id: String,
    pub grant: String,
    pub key: ClaimKey,
    /// The watch's. The value may be this customer's own, so tell nobody else.
    #[serde(default)]
    pub customer: Option<Label>,
    /// One for each crossing.
    pub alert_id: String,
    pub statement: Statement,
    #[schema(value_type = ClaimValue)]
    pub value: Value,
    pub display: String,
    /// The value when the watch was made, if it was usable then.
    #[schema(value_type = Option<ClaimValue>)]
    pub was: Option<Value>,
    pub last_checked_at: Option<Time>,
    pub age: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct BlindWatchNews {
    pub watch_id: String,
    pub grant: String,
    pub key: ClaimKey,
    /// The claim's state, `currency_changed` or `not_comparable`.
    pub reason: String,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct RevisitNews {
    #[serde(flatten)]
    pub evidence: Evidence,
    pub revisit_id: String,
    pub grant: String,
}

/// An event that has not been given its id yet.
#[derive(Clone, Debug)]
pub struct NewEvent {
    pub at: Time,
    pub data: EventData,
    pub mail_to: Vec<Email>,
}

/// An event that later slices of large work may add to, in the form in which it is stored until the work ends.
#[derive(Clone, Serialize, Deserialize)]
pub enum Summary {
    Changed(ChangeNews),
    DueSoon(AgeingNews),
    Overdue(AgeingNews),
    Imported(ImportNews),
}

impl From<Summary> for EventData {
    fn from(summary: Summary) -> Self {
        match summary {
            Summary::Changed(news) => Self::ClaimChanged(news),
            Summary::DueSoon(news) => Self::ClaimDueSoon(news),
            Summary::Overdue(news) => Self::ClaimOverdue(news),
            Summary::Imported(news) => Self::ClaimsImported(news),
        }
    }
}

impl EventData {
    pub fn as_summary(&self) -> Option<Summary> {
        match self.clone() {
            Self::ClaimChanged(news) => Some(Summary::Changed(news)),
            Self::ClaimDueSoon(news) => Some(Summary::DueSoon(news)),
            Self::ClaimOverdue(news) => Some(Summary::Overdue(news)),
            Self::ClaimsImported(news) => Some(Summary::Imported(news)),
            _ => None,
        }
    }

    /// Counts the newly opened escalations that this event reports on keys that are not in the register.
    pub fn unknown_keys(&self) -> u64 {
        match self {
            Self::EscalationOpened(news) if news.state.is_none() => 1 + news.others,
            _ => 0,
        }
    }
}

impl NewEvent {
    /// Merges in a later part of the same event, as when an import spans several entries.
    /// Returns false if `later` is a different event.
    pub fn absorb(&mut self, later: &Self) -> bool {
        use EventData::{ClaimChanged, ClaimDueSoon, ClaimOverdue, ClaimsImported};
        let (ours, theirs) = match (&mut self.data, &later.data) {
            (ClaimChanged(ours), ClaimChanged(theirs)) if ours.change == theirs.change => {
                (&mut ours.claims, &theirs.claims)
            }
            (ClaimDueSoon(ours), ClaimDueSoon(theirs)) | (ClaimOverdue(ours), ClaimOverdue(theirs)) => {
                (&mut ours.claims, &theirs.claims)
            }
            (ClaimsImported(ours), ClaimsImported(theirs)) => {
                ours.created += theirs.created;
                ours.updated += theirs.updated;
                (&mut ours.claims, &theirs.claims)
            }
            _ => return false,
        };
        ours.count += theirs.count;
        ours.keys.extend(theirs.keys.iter().take(limits::EVENT_KEYS.saturating_sub(ours.keys.len())).cloned());
        true
    }
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Event {
    #[schema(examples("evt_000000000007"))]
    pub id: String,
    pub r#type: EventType,
    pub at: Time,
    // The data stays as it was stored, so that an event is the same on every delivery, whichever release sends it.
    #[schema(value_type = EventData)]
    pub data: serde_json::Value,
}

impl Event {
    pub fn payload<T: DeserializeOwned>(&self) -> serde_json::Result<T> {
        stored::from_json(&self.data.to_string())
    }
}
