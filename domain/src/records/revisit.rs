//! "Look again each week": a subject search, compared with what it found at first.

use serde::{Deserialize, Serialize};

use crate::claim::value::Value;
use crate::types::interval::Interval;
use crate::types::names::{ClaimKey, Label, Statement};
use crate::types::time::Time;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Revisit {
    pub id: String,
    pub grant: String,
    /// This entry made the revisit. Its personal part is the only place that stores the query.
    pub seq: u64,
    #[serde(skip)]
    pub query: Option<String>,
    pub every: Interval,
    pub next_due_at: Time,
    pub created_at: Time,
    /// The snapshot is `None` until a search has succeeded.
    pub snapshot: Option<Vec<Sighting>>,
    /// This is the digest of the evidence that was last sent, so that the same findings are not sent twice.
    pub sent_digest: Option<String>,
    pub ended_at: Option<Time>,
}

/// A subject as a search saw it. A claim that was not usable has no value here.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sighting {
    pub subject: Label,
    pub title: Statement,
    pub values: Vec<(ClaimKey, Option<Value>)>,
}
