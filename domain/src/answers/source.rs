//! A source and its last read, as an admin sees them.

use crate::types::amount::Amount;
use crate::types::currency::Currency;
use crate::types::interval::Interval;
use crate::types::lookup::LookupOutcome;
use crate::types::names::ClaimKey;
use crate::types::names::Email;
use crate::types::names::Name;
use crate::types::names::WebUrl;
use crate::types::time::Time;
use serde::Serialize;
use std::collections::BTreeMap;
use utoipa::ToSchema;

use crate::records::source::{ReadReport, SkipReason, Skipped, Source, SourceKind, SourceOptions, Trust};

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
    pub adopt: bool,
    pub dispute_over: Option<Amount>,
    pub offer: Option<String>,
    pub country: Option<String>,
    pub columns: Option<String>,
    pub decimal: Option<String>,
    pub date_order: Option<String>,
    pub sheet: Option<String>,
    pub time_zone: Option<String>,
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
        let SourceOptions { adopt, dispute_over, offer, country, columns, decimal, date_order, sheet, time_zone } =
            *source.options;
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
            adopt,
            dispute_over,
            offer,
            country,
            columns,
            decimal,
            date_order,
            sheet,
            time_zone,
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
    /// Disputes that a witness, or `dispute_over`, opened.
    pub disputed: u64,
    pub skipped: u64,
    /// By reason: `not_adopted`, `other_source`, `other_customer`, `retired`, `no_claim`, `older`, `failed`, `not_for_sale`, `unsupported` or `in_doubt`.
    pub skipped_why: BTreeMap<String, SkippedView>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
#[schema(as = Skipped)]
pub struct SkippedView {
    pub count: u64,
    /// The first ten.
    pub keys: Vec<ClaimKey>,
    pub detail: String,
}

fn explained((why, skipped): (SkipReason, Skipped)) -> (String, SkippedView) {
    let reason = match why {
        SkipReason::NotAdopted => {
            "The claim was typed, imported or left by another source. Turn on `adopt` to take it over."
        }
        SkipReason::OtherSource => {
            "Another source keeps the claim. Edit that one, or remove it and turn on `adopt` here."
        }
        SkipReason::OtherCustomer => "The claim and the reading are not for the same customer.",
        SkipReason::Retired => "A person retired the claim.",
        SkipReason::NoClaim => "The register has no such claim.",
        SkipReason::Older => "The register has something newer.",
        SkipReason::Failed => "The source could not read it.",
        SkipReason::NotForSale => {
            "It is not for sale, or has no price that can be quoted. A claim for it loses its confirmation."
        }
        SkipReason::Unsupported => "A claim cannot hold this price.",
        SkipReason::InDoubt => "It is in doubt, so its owner must confirm it.",
    };
    let detail = skipped.causes.iter().fold(reason.to_owned(), |detail, cause| format!("{detail} {cause}"));
    (why.to_string(), SkippedView { count: skipped.count, keys: skipped.keys, detail })
}

impl From<ReadReport> for ReadReportView {
    fn from(read_report: ReadReport) -> Self {
        let ReadReport { at, outcome, reason, created, changed, confirmed, gone, disputed, skipped, skipped_why } =
            read_report;
        let skipped_why = skipped_why.into_iter().map(explained).collect();
        Self { at, outcome, reason, created, changed, confirmed, gone, disputed, skipped, skipped_why }
    }
}

impl ReadReportView {
    /// Returns the word for the read's badge. A read that skipped claims which it was meant to keep is not a success.
    pub fn in_a_word(&self) -> &'static str {
        let is_shut_out = [SkipReason::NotAdopted, SkipReason::OtherSource]
            .iter()
            .any(|why| self.skipped_why.contains_key(why.as_str()));
        let took_nothing =
            self.skipped > 0 && self.created + self.changed + self.confirmed + self.gone + self.disputed == 0;
        if self.outcome == LookupOutcome::Result && (is_shut_out || took_nothing) {
            "skipped"
        } else {
            self.outcome.as_str()
        }
    }
}
