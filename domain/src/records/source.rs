//! Somewhere outside that knows the values.

use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

use crate::claim::conditions::ConditionsPatch;
use crate::claim::next::Scheduled;
use crate::claim::value::{StatedQualifiers, Value};
use crate::claim::{Use, doubts};
use crate::limits;
use crate::types::amount::Amount;
use crate::types::currency::Currency;
use crate::types::interval::Interval;
use crate::types::lookup::LookupOutcome;
use crate::types::names::{ClaimKey, Email, Label, Name, Note, Statement, WebUrl};
use crate::types::serde_text::{is_default, present, string_enum};
use crate::types::time::Time;

string_enum! {
    SourceKind { Shopify = "shopify", File = "file", Page = "page", Push = "push", Stripe = "stripe" }
}

impl SourceKind {
    /// Whether it sends its readings itself, and so is never read.
    pub fn is_pushed(self) -> bool {
        match self {
            Self::Push => true,
            Self::Shopify | Self::File | Self::Page | Self::Stripe => false,
        }
    }

    /// Whether a price that it gives with no period has none. A shop's page may just not say.
    pub fn states_periods(self) -> bool {
        match self {
            Self::File | Self::Push | Self::Stripe => true,
            Self::Shopify | Self::Page => false,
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
    /// In the ledger, only its origin. Entries of format 1's release may have all of it.
    pub url: Option<WebUrl>,
    pub every: Option<Interval>,
    pub review_interval: Interval,
    pub commit_within: Option<Interval>,
    pub currency: Option<Currency>,
    pub key: Option<ClaimKey>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub options: Box<SourceOptions>,
    /// How often it has been edited. A read counts only under the settings that it began with.
    #[serde(default, skip_serializing_if = "is_default")]
    pub revision: u32,
    pub created_at: Time,
    pub last_read: Option<ReadReport>,
    /// When the last read that gave a result began.
    pub last_good_read_at: Option<Time>,
    /// Failed reads in a row.
    pub failures: u32,
    /// An event has told that its claims have gone overdue.
    pub lapse_announced: bool,
    pub removed_at: Option<Time>,
    /// What it reads has been edited since its last good read. A claim that the next one leaves out was read in error.
    #[serde(default, skip_serializing_if = "is_default")]
    pub was_corrected: bool,
}

/// The settings that format 1 could not hold. `NewSource` says what each means.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SourceOptions {
    pub adopt: bool,
    pub dispute_over: Option<Amount>,
    pub offer: Option<String>,
    pub country: Option<String>,
    /// These five are kept as they are written, and read by the importer.
    pub columns: Option<String>,
    pub decimal: Option<String>,
    pub date_order: Option<String>,
    pub sheet: Option<String>,
    pub time_zone: Option<String>,
}

impl Source {
    /// The rest of an address may hold a token.
    pub fn keep_only_the_origin(&mut self) {
        self.url =
            self.url.take().and_then(|url| url::Url::parse(&url).ok()?.origin().ascii_serialization().parse().ok());
    }

    /// Whether the two would read the same claims from the same place.
    pub fn reads_the_same_as(&self, other: &Self) -> bool {
        fn what(source: &Source) -> impl PartialEq + '_ {
            let SourceOptions { offer, country, columns, sheet, .. } = &*source.options;
            (&source.url, &source.key, source.currency, [offer, country, columns, sheet])
        }
        what(self) == what(other)
    }

    /// A feed's skipped reading is the feed's own business.
    pub fn needs_attention(&self) -> bool {
        let went_wrong = |read: &ReadReport| {
            read.outcome != LookupOutcome::Result
                || (read.took_nothing() && !read.skipped_why.contains_key(&SkipReason::Older))
        };
        self.removed_at.is_none()
            && (self.failures > 0 || (!self.kind.is_pushed() && self.last_read.as_ref().is_some_and(went_wrong)))
    }

    pub fn is_an_authority(&self) -> bool {
        self.trust == Trust::Authority && self.removed_at.is_none()
    }

    /// When the claims that follow it go overdue.
    pub fn due_at(&self) -> Option<Time> {
        self.last_good_read_at.map(|read| self.review_interval.after(read))
    }

    pub fn next_announcement_at(&self) -> Option<Time> {
        self.due_at().filter(|_| self.is_an_authority() && !self.lapse_announced)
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
    pub skipped: u64,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub skipped_why: BTreeMap<SkipReason, Skipped>,
}

string_enum! {
    SkipReason {
        NotAdopted = "not_adopted",
        OtherSource = "other_source",
        OtherCustomer = "other_customer",
        Retired = "retired",
        NoClaim = "no_claim",
        Older = "older",
        Failed = "failed",
        NotForSale = "not_for_sale",
        Unsupported = "unsupported",
        InDoubt = "in_doubt",
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Skipped {
    pub count: u64,
    /// The first few.
    pub keys: Vec<ClaimKey>,
    /// What the source said of these, where it said anything.
    pub causes: Vec<String>,
}

impl ReadReport {
    pub fn new(at: Time, outcome: LookupOutcome, reason: Option<String>) -> Self {
        Self {
            at,
            outcome,
            reason,
            created: 0,
            changed: 0,
            confirmed: 0,
            gone: 0,
            disputed: 0,
            skipped: 0,
            skipped_why: BTreeMap::new(),
        }
    }

    pub fn skip(&mut self, key: &ClaimKey, why: SkipReason, cause: Option<&str>) {
        self.skipped += 1;
        let skipped = self.skipped_why.entry(why).or_default();
        skipped.count += 1;
        if skipped.keys.len() < limits::SKIPPED_KEYS_SHOWN {
            skipped.keys.push(key.clone());
            skipped.causes.extend(cause.map(|cause| format!("`{key}`: {cause}")));
        }
    }

    /// Adds a sentence to its reason.
    pub fn remark(&mut self, remark: &str) {
        self.reason = Some(self.reason.as_ref().map_or_else(|| remark.to_owned(), |first| format!("{first} {remark}")));
    }

    /// It was read, and nothing in it could be used.
    pub fn took_nothing(&self) -> bool {
        self.skipped > 0 && self.created + self.changed + self.confirmed + self.gone + self.disputed == 0
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Reading {
    pub key: ClaimKey,
    pub seen: Seen,
    /// Where a catalogue knows it by more than its SKU.
    pub identity: Option<Box<Identity>>,
}

impl Reading {
    pub fn new(key: ClaimKey, seen: Seen) -> Self {
        Self { key, seen, identity: None }
    }

    /// The keys that it may turn out to have.
    pub fn keys(&self) -> impl Iterator<Item = &ClaimKey> {
        [&self.key].into_iter().chain(self.identity.iter().flat_map(|identity| [&identity.by_sku, &identity.stand_in]))
    }

    pub fn may_be_of(&self, key: &ClaimKey) -> bool {
        self.keys().any(|own| own == key)
    }
}

/// What a shop knows an item by whatever its SKU, and the two keys that it may have.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Identity {
    pub id: Label,
    pub by_sku: ClaimKey,
    pub stand_in: ClaimKey,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[expect(clippy::large_enum_variant, reason = "nearly every reading is an item")]
pub enum Seen {
    Item(Item),
    /// The source says that it no longer exists. Mere absence is not this.
    Gone {
        source_time: Option<Time>,
    },
    Failed(String),
    /// A draft or the like. It is `quiet` where the row's first key has been reported already.
    NotForSale {
        quiet: bool,
    },
    /// A price of a form that a claim cannot hold, and why.
    Unsupported(String),
}

impl Seen {
    pub fn source_time(&self) -> Option<Time> {
        match self {
            Self::Item(Item { source_time, .. }) | Self::Gone { source_time } => *source_time,
            Self::Failed(_) | Self::NotForSale { .. } | Self::Unsupported(_) => None,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Item {
    pub value: Value,
    pub statement: Option<Statement>,
    pub subject: Option<Label>,
    pub expires_at: Option<Time>,
    pub source_time: Option<Time>,
    /// It stood at another address than the source's, and so may be another thing.
    pub was_redirected: bool,
    /// These eight are as in `ImportRow`.
    pub doubt: Option<Note>,
    pub states_its_type: bool,
    pub says_how_it_varies: bool,
    pub stated: StatedQualifiers,
    pub r#use: Option<Use>,
    pub conditions: ConditionsPatch,
    pub customer: Option<Label>,
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "present")]
    pub next: Option<Option<Box<Scheduled>>>,
}

impl Item {
    pub fn of(value: Value) -> Self {
        Self {
            doubt: doubts::of_value(&value).and_then(|reason| reason.parse().ok()),
            states_its_type: true,
            value,
            statement: None,
            subject: None,
            expires_at: None,
            source_time: None,
            was_redirected: false,
            says_how_it_varies: false,
            stated: StatedQualifiers::default(),
            r#use: None,
            conditions: ConditionsPatch::default(),
            customer: None,
            next: None,
        }
    }

    pub fn put_in_doubt(&mut self, reason: &str) {
        let all = self.doubt.as_ref().map_or_else(|| reason.to_owned(), |first| format!("{first} {reason}"));
        self.doubt = all.parse().ok().or(self.doubt.take());
    }
}
