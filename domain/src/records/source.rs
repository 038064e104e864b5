//! A source is a place outside the register that knows the values of claims.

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
    /// Returns whether such a source sends its readings itself, and so is never read.
    pub fn is_pushed(self) -> bool {
        match self {
            Self::Push => true,
            Self::Shopify | Self::File | Self::Page | Self::Stripe => false,
        }
    }

    /// Returns whether a price that such a source gives with no period really has none. A shop's page may just not say.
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
    /// The ledger keeps only the origin of the address. Entries that format 1's release wrote may have all of it.
    pub url: Option<WebUrl>,
    pub every: Option<Interval>,
    pub review_interval: Interval,
    pub commit_within: Option<Interval>,
    pub currency: Option<Currency>,
    pub key: Option<ClaimKey>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub options: Box<SourceOptions>,
    /// The revision counts the source's edits. A read counts only under the settings that it began with.
    #[serde(default, skip_serializing_if = "is_default")]
    pub revision: u32,
    pub created_at: Time,
    pub last_read: Option<ReadReport>,
    /// The last read that gave a result began at this time.
    pub last_good_read_at: Option<Time>,
    /// This many reads in a row have failed.
    pub failures: u32,
    /// An event has told that the source's claims have gone overdue.
    pub lapse_announced: bool,
    pub removed_at: Option<Time>,
    /// The settings for what is read have been edited since the last good read.
    /// A claim that the next good read leaves out was read in error.
    #[serde(default, skip_serializing_if = "is_default")]
    pub was_corrected: bool,
}

/// The settings of a source that format 1 could not hold. `NewSource` says what each means.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SourceOptions {
    pub adopt: bool,
    pub dispute_over: Option<Amount>,
    pub offer: Option<String>,
    pub country: Option<String>,
    /// The five fields from here on are kept as they were written, and the importer parses them.
    pub columns: Option<String>,
    pub decimal: Option<String>,
    pub date_order: Option<String>,
    pub sheet: Option<String>,
    pub time_zone: Option<String>,
}

impl Source {
    /// Cuts the address down to its origin, since the rest may hold a token.
    pub fn keep_only_the_origin(&mut self) {
        self.url =
            self.url.take().and_then(|url| url::Url::parse(&url).ok()?.origin().ascii_serialization().parse().ok());
    }

    /// Returns whether the two sources would read the same claims from the same place.
    pub fn reads_the_same_as(&self, other: &Self) -> bool {
        fn what(source: &Source) -> impl PartialEq + '_ {
            let SourceOptions { offer, country, columns, sheet, .. } = &*source.options;
            (&source.url, &source.key, source.currency, [offer, country, columns, sheet])
        }
        what(self) == what(other)
    }

    /// A pushed source needs no attention for a skipped reading, which is the feed's own business.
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

    /// Returns when the claims that follow this source go overdue.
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
    /// This many claims were read and found unchanged. A witness counts its agreements here, and confirms nothing.
    pub confirmed: u64,
    pub gone: u64,
    /// A witness opened this many disputes.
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
    /// Only the first few keys are listed.
    pub keys: Vec<ClaimKey>,
    /// Each cause is what the source said of a listed key, where it said anything.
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

    /// Adds a sentence to the report's reason.
    pub fn remark(&mut self, remark: &str) {
        self.reason = Some(self.reason.as_ref().map_or_else(|| remark.to_owned(), |first| format!("{first} {remark}")));
    }

    /// Returns whether the source was read and nothing in it could be used.
    pub fn took_nothing(&self) -> bool {
        self.skipped > 0 && self.created + self.changed + self.confirmed + self.gone + self.disputed == 0
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SourceReading {
    pub key: ClaimKey,
    pub seen: Seen,
    /// The identity is set where a catalogue knows the item by more than its SKU.
    pub identity: Option<Box<Identity>>,
}

impl SourceReading {
    pub fn new(key: ClaimKey, seen: Seen) -> Self {
        Self { key, seen, identity: None }
    }

    /// Returns the keys that the reading's claim may turn out to have.
    pub fn keys(&self) -> impl Iterator<Item = &ClaimKey> {
        [&self.key].into_iter().chain(self.identity.iter().flat_map(|identity| [&identity.by_sku, &identity.stand_in]))
    }

    pub fn may_be_of(&self, key: &ClaimKey) -> bool {
        self.keys().any(|own| own == key)
    }
}

/// A shop's own id for an item, whatever its SKU, and the two keys that the item's claim may have.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Identity {
    pub id: Label,
    pub by_sku: ClaimKey,
    pub stand_in: ClaimKey,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[expect(clippy::large_enum_variant, reason = "nearly every reading is an item")]
pub enum Seen {
    Item(SourceItem),
    /// The source says that the item has ceased to exist. An item that is merely absent is not gone.
    Gone {
        source_time: Option<Time>,
    },
    Failed(String),
    /// The item is a draft or the like. It is `quiet` where its row's first key has been reported already.
    NotForSale {
        quiet: bool,
    },
    /// The price has a form that a claim cannot hold, and the text says why.
    Unsupported(String),
}

impl Seen {
    pub fn source_time(&self) -> Option<Time> {
        match self {
            Self::Item(SourceItem { source_time, .. }) | Self::Gone { source_time } => *source_time,
            Self::Failed(_) | Self::NotForSale { .. } | Self::Unsupported(_) => None,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SourceItem {
    pub value: Value,
    pub statement: Option<Statement>,
    pub subject: Option<Label>,
    pub expires_at: Option<Time>,
    pub source_time: Option<Time>,
    /// The item stood at another address than the source's, and so may be another thing.
    pub was_redirected: bool,
    /// The eight fields from here on mean the same as in an imported row.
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

impl SourceItem {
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
