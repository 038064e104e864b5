//! A claim as it is stored, and its state at a given moment.

pub mod value;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::limits;
use super::reading::{self, Figure};
use super::records::people::Actor;
use super::types::interval::Interval;
use super::types::names::{ClaimKey, Email, Label, Name, Note, Statement, WebUrl};
use super::types::serde_text::{is_default, string_enum};
use super::types::time::Time;
use value::Value;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Claim {
    pub key: ClaimKey,
    pub statement: Statement,
    pub value: Value,
    /// The figures in a text value, parsed when it was written, so that replay needs no scanner.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub figures: Vec<Figure>,
    pub owner: Option<Email>,
    pub review_interval: Interval,
    pub version: u64,
    pub changed_at: Time,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub last_checked_at: Option<Time>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub checked_by: Option<Actor>,
    /// The latest check that no longer counts. An imported date must be later, or an old file would confirm a new value.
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
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub evidence_url: Option<WebUrl>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub disputes: Vec<Dispute>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub retired_at: Option<Time>,
    /// The authority that made it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<Name>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source_time: Option<Time>,
    /// It was in its source's last good read, which is therefore its last check.
    #[serde(default, skip_serializing_if = "is_default")]
    pub follows_source: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub announced: Stage,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Dispute {
    /// Null for agents.
    pub reason: Option<Note>,
    pub by: Actor,
    pub at: Time,
}

string_enum! {
    /// How far a claim has aged, as far as events have told.
    #[derive(Default)]
    Stage { #[default] Fresh = "fresh", DueSoon = "due_soon", Overdue = "overdue" }
}

impl Claim {
    /// Unowned, never checked, and not yet given a version.
    pub fn new(key: ClaimKey, statement: Statement, value: Value, review_interval: Interval) -> Self {
        Self {
            key,
            statement,
            figures: figures_in(&value),
            value,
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
            evidence_url: None,
            disputes: Vec::new(),
            retired_at: None,
            source: None,
            source_time: None,
            follows_source: false,
            announced: Stage::Fresh,
        }
    }

    pub fn is_live(&self) -> bool {
        self.retired_at.is_none()
    }

    /// Returns whether the value is new. A new value has not been checked.
    pub fn set_value(&mut self, value: &Value) -> bool {
        let is_new = self.value != *value;
        if is_new {
            (self.figures, self.value) = (figures_in(value), value.clone());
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
    }

    /// Whether two versions differ by more than a confirmation.
    pub fn differs_from(&self, other: &Self) -> bool {
        fn content(claim: &Claim) -> impl PartialEq + '_ {
            let Claim { statement, value, owner, review_interval, commit_within, expires_at, .. } = claim;
            let Claim { subject, tags, evidence_url, disputes, retired_at, .. } = claim;
            (
                statement,
                value,
                owner,
                review_interval,
                commit_within,
                expires_at,
                subject,
                tags,
                evidence_url,
                disputes,
                retired_at,
            )
        }
        content(self) != content(other)
    }

    /// The due time that this record alone implies. One that follows its source is also due when the source is.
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

    /// From when a person should look: the last quarter of the interval, a week at most. A source needs no reminder.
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

fn figures_in(value: &Value) -> Vec<Figure> {
    match value {
        Value::Text { text } => reading::scan(text).into_iter().map(|found| found.figure).collect(),
        _ => Vec::new(),
    }
}

/// A statement that spells out the price would go on telling it after the value is withheld or changed.
pub fn repeats_its_amount(statement: &str, value: &Value) -> bool {
    let Value::Money { amount, currency, .. } = value else { return false };
    statement.contains(|c: char| c.is_numeric() || c.is_whitespace())
        && reading::scan(statement)
            .iter()
            .any(|found| !found.figure.doubtful && found.figure.states(*amount, *currency))
}

string_enum! {
    /// Derived at the moment of asking. Only `usable` claims may be quoted.
    ClaimState { Usable = "usable", Overdue = "overdue", Unowned = "unowned", Disputed = "disputed", Retired = "retired" }
}

string_enum! {
    Reason {
        Retired = "retired",
        Disputed = "disputed",
        Unowned = "unowned",
        Overdue = "overdue",
        TooOldToCommit = "too_old_to_commit",
    }
}

string_enum! {
    /// What a claim is wanted for, from the least demanding to the most.
    Purpose { Mention = "mention", Commit = "commit", ChangeCart = "change_cart" }
}

/// A claim with the two outside facts that its state depends on.
#[derive(Clone, Debug)]
pub struct ResolvedClaim {
    pub claim: Arc<Claim>,
    pub owner_is_active: bool,
    pub source_read_at: Option<Time>,
}

impl ResolvedClaim {
    pub fn last_checked_at(&self) -> Option<Time> {
        if self.claim.follows_source { self.source_read_at } else { self.claim.last_checked_at }
    }

    pub fn due_at(&self) -> Option<Time> {
        self.claim.due_after(self.last_checked_at())
    }

    /// When it becomes too old for this purpose, if a limit applies. For a mention, when its age must be stated.
    pub fn commit_by(&self, purpose: Purpose) -> Option<Time> {
        let cart_default =
            (purpose == Purpose::ChangeCart).then_some(Interval::seconds(limits::CART_COMMIT_WITHIN.as_secs()));
        Some(self.claim.commit_within.or(cart_default)?.after(self.last_checked_at()?))
    }

    pub fn reasons(&self, purpose: Purpose, now: Time) -> Vec<Reason> {
        let too_old = purpose != Purpose::Mention && self.commit_by(purpose).is_some_and(|limit| now >= limit);
        [
            (Reason::Retired, !self.claim.is_live()),
            (Reason::Disputed, !self.claim.disputes.is_empty()),
            (Reason::Unowned, !self.owner_is_active),
            (Reason::Overdue, self.due_at().is_none_or(|due| now >= due)),
            (Reason::TooOldToCommit, too_old),
        ]
        .into_iter()
        .filter_map(|(reason, holds)| holds.then_some(reason))
        .collect()
    }

    pub fn state(&self, purpose: Purpose, now: Time) -> ClaimState {
        ClaimState::given(&self.reasons(purpose, now))
    }

    /// A copy to change. It carries its last check itself, since the source has not seen what it will become.
    pub fn detached(&self) -> Claim {
        Claim { last_checked_at: self.last_checked_at(), follows_source: false, ..(*self.claim).clone() }
    }
}

impl ClaimState {
    pub fn given(reasons: &[Reason]) -> Self {
        match reasons.first() {
            None => Self::Usable,
            Some(Reason::Retired) => Self::Retired,
            Some(Reason::Disputed) => Self::Disputed,
            Some(Reason::Unowned) => Self::Unowned,
            Some(Reason::Overdue | Reason::TooOldToCommit) => Self::Overdue,
        }
    }
}
