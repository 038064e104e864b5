//! A source and its last read, as an admin sees them.

use crate::domain::types::currency::Currency;
use crate::domain::types::interval::Interval;
use crate::domain::types::lookup::LookupOutcome;
use crate::domain::types::names::ClaimKey;
use crate::domain::types::names::Email;
use crate::domain::types::names::Name;
use crate::domain::types::names::WebUrl;
use crate::domain::types::time::Time;
use serde::Serialize;
use utoipa::ToSchema;

use crate::domain::records::source::{ReadReport, Source, SourceKind, Trust};

#[derive(Clone, Debug, Serialize, ToSchema)]
#[schema(as = Source)]
pub struct SourceView {
    pub name: Name,
    pub kind: SourceKind,
    pub trust: Trust,
    pub owner: Email,
    pub url: Option<WebUrl>,
    pub every: Option<Interval>,
    pub review_interval: Interval,
    pub commit_within: Option<Interval>,
    pub currency: Option<Currency>,
    pub key: Option<ClaimKey>,
    pub created_at: Time,
    pub last_read: Option<ReadReportView>,
    /// When the last read that gave a result began.
    pub last_good_read_at: Option<Time>,
    /// Failed reads in a row.
    pub failures: u32,
    /// An event has told that its claims have gone overdue.
    pub lapse_announced: bool,
    pub removed_at: Option<Time>,
}

impl From<Source> for SourceView {
    fn from(source: Source) -> Self {
        Self {
            name: source.name,
            kind: source.kind,
            trust: source.trust,
            owner: source.owner,
            url: source.url,
            every: source.every,
            review_interval: source.review_interval,
            commit_within: source.commit_within,
            currency: source.currency,
            key: source.key,
            created_at: source.created_at,
            last_read: source.last_read.map(Into::into),
            last_good_read_at: source.last_good_read_at,
            failures: source.failures,
            lapse_announced: source.lapse_announced,
            removed_at: source.removed_at,
        }
    }
}

#[derive(Clone, Debug, Serialize, ToSchema)]
#[schema(as = ReadReport)]
pub struct ReadReportView {
    pub at: Time,
    pub outcome: LookupOutcome,
    pub reason: Option<String>,
    pub created: u64,
    pub changed: u64,
    /// Read and found unchanged. A witness counts its agreements here, and confirms nothing.
    pub confirmed: u64,
    pub gone: u64,
    /// Disputes that a witness opened.
    pub disputed: u64,
    /// Not this source's claims, older than the stored reading, or reported as failed.
    pub skipped: u64,
}

impl From<ReadReport> for ReadReportView {
    fn from(read_report: ReadReport) -> Self {
        let ReadReport { at, outcome, reason, created, changed, confirmed, gone, disputed, skipped } = read_report;
        Self { at, outcome, reason, created, changed, confirmed, gone, disputed, skipped }
    }
}
