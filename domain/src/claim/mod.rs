//! A claim as it is stored.

pub mod conditions;
pub mod doubts;
pub mod next;
pub mod price;
pub mod slips;
pub mod state;
pub mod value;

use serde::{Deserialize, Serialize};

use super::limits;
use super::types::actor::Actor;
use super::types::figure::Figure;
use super::types::interval::Interval;
use super::types::names::{ClaimKey, Email, Label, Name, Note, Statement, WebUrl};
use super::types::serde_text::{is_default, string_enum};
use super::types::time::Time;
use conditions::Conditions;
use doubts::Doubts;
use next::Scheduled;
use value::Value;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Claim {
    pub key: ClaimKey,
    pub statement: Statement,
    pub value: Value,
    /// The figures in a text value are parsed when the value is written, so that replay needs no scanner.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub figures: Vec<Figure>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub r#use: Option<Use>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub conditions: Conditions,
    /// Read a claim through `at`, since this scheduled value may have taken effect.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub next: Option<Box<Scheduled>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub customer: Option<Label>,
    pub owner: Option<Email>,
    pub review_interval: Interval,
    pub version: u64,
    pub changed_at: Time,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub last_checked_at: Option<Time>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub checked_by: Option<Actor>,
    /// This is the time of the latest confirmation that was voided.
    /// An imported date must be later, or an old file would confirm a new value.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub voided_check: Option<Time>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub commit_within: Option<Interval>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expires_at: Option<Time>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub subject: Option<Label>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<Label>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<Label>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub evidence_url: Option<WebUrl>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub disputes: Vec<Dispute>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub retired_at: Option<Time>,
    /// An import retired the claim because its price list had dropped it, so that list may bring it back.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_pruned: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub doubts: Doubts,
    /// This names the authority source that made the claim.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<Name>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source_time: Option<Time>,
    /// The source knows the item by this id, so the claim keeps its key when another item takes its SKU.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source_item: Option<Label>,
    /// The claim was in its source's last good read, which is therefore its last check.
    #[serde(default, skip_serializing_if = "is_default")]
    pub follows_source: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub announced: Stage,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dispute {
    pub reason: Option<Note>,
    pub by: Actor,
    pub at: Time,
}

string_enum! {
    /// The only thing that a percentage or a sum of money may be applied as. A `deposit` is a part of a total, and
    /// never changes it.
    Use { Discount = "discount", Tax = "tax", Other = "other", Surcharge = "surcharge", Deposit = "deposit" }
}

impl Use {
    pub fn adjusts(self) -> bool {
        self != Self::Other
    }
}

string_enum! {
    /// How far a claim has aged, as far as events have told.
    #[derive(Default)]
    Stage { #[default] Fresh = "fresh", DueSoon = "due_soon", Overdue = "overdue" }
}

impl Claim {
    /// Returns a claim that has no owner, no last check and no version yet.
    pub fn new(key: ClaimKey, statement: Statement, value: Value, review_interval: Interval) -> Self {
        Self {
            key,
            statement,
            figures: Vec::new(),
            value,
            r#use: None,
            conditions: Conditions::default(),
            next: None,
            customer: None,
            owner: None,
            review_interval,
            version: 0,
            changed_at: Time::default(),
            last_checked_at: None,
            checked_by: None,
            voided_check: None,
            commit_within: None,
            expires_at: None,
            subject: None,
            tags: Vec::new(),
            aliases: Vec::new(),
            evidence_url: None,
            disputes: Vec::new(),
            retired_at: None,
            is_pruned: false,
            doubts: Doubts::default(),
            source: None,
            source_time: None,
            source_item: None,
            follows_source: false,
            announced: Stage::Fresh,
        }
    }

    pub fn is_live(&self) -> bool {
        self.retired_at.is_none()
    }

    /// Returns whether an agent that serves this customer may see the claim.
    pub fn exists_for(&self, customer: Option<&Label>) -> bool {
        self.customer.is_none() || self.customer.as_ref() == customer
    }

    /// Returns the claim with its scheduled value in effect, or `None` if none is due. That change needs no entry.
    pub fn at(&self, now: Time) -> Option<Self> {
        let Scheduled { from, value, figures, .. } = self.next.as_deref().filter(|next| next.from <= now)?.clone();
        Some(Self { value, figures, next: None, version: self.version + 1, changed_at: from, ..self.clone() })
    }

    /// Returns whether the scheduled value or its time is new. If so, the claim loses its confirmation.
    pub fn schedule(&mut self, next: Option<Box<Scheduled>>) -> bool {
        let is_new = next.as_ref().is_some_and(|next| {
            self.next.as_ref().is_none_or(|old| (old.from, &old.value) != (next.from, &next.value))
        });
        match (&mut self.next, next) {
            (Some(old), Some(next)) if !is_new => old.announced = next.announced,
            (old, next) => *old = next,
        }
        if is_new {
            self.void_check();
        }
        is_new
    }

    /// Returns whether the conditions are new. They decide what is charged, so new ones void the claim's confirmation.
    pub fn set_conditions(&mut self, conditions: Conditions) -> bool {
        let is_new = self.conditions != conditions;
        if is_new {
            self.conditions = conditions;
            self.void_check();
        }
        is_new
    }

    /// Returns whether the value is new. A new value has not been checked.
    pub fn set_value(&mut self, value: &Value) -> bool {
        let is_new = self.value != *value;
        if is_new {
            (self.figures, self.value, self.doubts) = (Vec::new(), value.clone(), Doubts::default());
            self.void_check();
        }
        is_new
    }

    pub fn void_check(&mut self) {
        self.voided_check = self.voided_check.max(self.last_checked_at.take());
        self.checked_by = None;
    }

    pub fn confirm(&mut self, by: &Actor, at: Time) {
        (self.last_checked_at, self.checked_by) = (Some(at), Some(by.clone()));
        self.doubts.of_change = None;
    }

    /// Returns whether two versions of a claim differ by more than a confirmation.
    pub fn differs_from(&self, other: &Self) -> bool {
        fn content(claim: &Claim) -> impl PartialEq + '_ {
            let Claim { statement, value, owner, review_interval, commit_within, expires_at, .. } = claim;
            let Claim { subject, tags, aliases, evidence_url, disputes, retired_at, r#use, next, customer, .. } = claim;
            (
                statement,
                (value, r#use, &claim.conditions, next, customer),
                owner,
                review_interval,
                commit_within,
                expires_at,
                subject,
                tags,
                aliases,
                evidence_url,
                (disputes, &claim.doubts.stated),
                retired_at,
            )
        }
        content(self) != content(other)
    }

    /// Returns the due time that this record alone implies.
    /// A claim that follows its source is also due with the source.
    pub fn own_due_at(&self) -> Option<Time> {
        if self.follows_source {
            Some(self.expires_at.unwrap_or(Time::END))
        } else {
            self.due_after(self.last_checked_at)
        }
    }

    fn due_after(&self, checked: Option<Time>) -> Option<Time> {
        Some(self.review_interval.after(checked?).min(self.expires_at.unwrap_or(Time::END)))
    }

    /// Returns when a person should be reminded: a quarter of the interval before the due time, and a week at most.
    /// A source's claim needs no reminder, so the result is then its due time.
    pub fn due_soon_at(&self) -> Option<Time> {
        let lead = (self.review_interval.nominal() / 4).min(limits::DUE_SOON);
        self.own_due_at().map(|due| if self.source.is_some() { due } else { due - lead })
    }

    pub fn stage_at(&self, now: Time) -> Stage {
        match self.own_due_at().zip(self.due_soon_at()) {
            Some((_, soon)) if now < soon => Stage::Fresh,
            Some((due, _)) if now < due => Stage::DueSoon,
            _ => Stage::Overdue,
        }
    }

    pub fn next_announcement_at(&self) -> Option<Time> {
        match self.announced {
            Stage::Fresh if self.is_live() => self.due_soon_at(),
            Stage::DueSoon if self.is_live() => self.own_due_at(),
            _ => None,
        }
    }
}
