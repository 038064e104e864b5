//! Somewhere outside that knows the values.

use serde::{Deserialize, Serialize};

use crate::domain::claim::Use;
use crate::domain::claim::next::Scheduled;
use crate::domain::claim::value::Value;
use crate::domain::types::currency::Currency;
use crate::domain::types::interval::Interval;
use crate::domain::types::lookup::LookupOutcome;
use crate::domain::types::names::{ClaimKey, Email, Label, Name, Statement, WebUrl};
use crate::domain::types::serde_text::string_enum;
use crate::domain::types::time::Time;

string_enum! {
    SourceKind { Shopify = "shopify", File = "file", Page = "page", Push = "push" }
}

impl SourceKind {
    /// Whether it sends its readings itself, and so is never read.
    pub fn is_pushed(self) -> bool {
        match self {
            Self::Push => true,
            Self::Shopify | Self::File | Self::Page => false,
        }
    }
}

string_enum! {
    /// An `authority` makes, sets and confirms its own claims. A `witness` only compares, and disputes a difference.
    Trust { Authority = "authority", Witness = "witness" }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Source {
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
    pub last_read: Option<ReadReport>,
    /// When the last read that gave a result began.
    pub last_good_read_at: Option<Time>,
    /// Failed reads in a row.
    pub failures: u32,
    /// An event has told that its claims have gone overdue.
    pub lapse_announced: bool,
    pub removed_at: Option<Time>,
}

impl Source {
    /// When the claims that follow it go overdue.
    pub fn due_at(&self) -> Option<Time> {
        self.last_good_read_at.map(|read| self.review_interval.after(read))
    }

    pub fn next_announcement_at(&self) -> Option<Time> {
        self.due_at().filter(|_| self.trust == Trust::Authority && !self.lapse_announced && self.removed_at.is_none())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReadReport {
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

impl ReadReport {
    pub fn new(at: Time, outcome: LookupOutcome, reason: Option<String>) -> Self {
        Self { at, outcome, reason, created: 0, changed: 0, confirmed: 0, gone: 0, disputed: 0, skipped: 0 }
    }
}

#[derive(Clone, Debug)]
pub struct Reading {
    pub key: ClaimKey,
    pub seen: Seen,
}

#[derive(Clone, Debug)]
pub enum Seen {
    Item(Item),
    /// The source says that it no longer exists. Mere absence is not this.
    Gone {
        source_time: Option<Time>,
    },
    Failed(String),
}

impl Seen {
    pub fn source_time(&self) -> Option<Time> {
        match self {
            Self::Item(Item { source_time, .. }) | Self::Gone { source_time } => *source_time,
            Self::Failed(_) => None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Item {
    pub value: Value,
    pub statement: Option<Statement>,
    pub subject: Option<Label>,
    pub expires_at: Option<Time>,
    pub source_time: Option<Time>,
    /// These three are as in `ImportRow`.
    pub r#use: Option<Use>,
    pub customer: Option<Label>,
    pub next: Option<Option<Box<Scheduled>>>,
}
