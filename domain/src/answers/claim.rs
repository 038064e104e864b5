//! Claims as callers see them. This is the one place that withholds a value.

use crate::claim::conditions::Conditions;
use crate::claim::next::Scheduled;
use crate::types::amount::Amount;
use crate::types::names::Note;
use serde::Serialize;
use utoipa::ToSchema;

use crate::claim::state::{ClaimState, Reason, ResolvedClaim};
use crate::claim::value::{ClaimValue, Value};
use crate::claim::{Dispute, Use};
use crate::records::people::Role;
use crate::records::snapshot::Snapshot;
use crate::types::actor::Actor;
use crate::types::interval::Interval;
use crate::types::names::{ClaimKey, Email, Label, Name, Statement, WebUrl};
use crate::types::time::Time;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Audience {
    /// The caller is a program that may talk to a buyer.
    Agent,
    Staff,
}

impl From<Role> for Audience {
    fn from(role: Role) -> Self {
        if role.suits_a_person() { Self::Staff } else { Self::Agent }
    }
}

/// The value, or null where an agent asks about a claim that is not usable.
// The field is private and every answer shows values through this type, so no answer can bypass the withholding.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct ShownValue(Option<ClaimValue>);

impl ShownValue {
    fn to(audience: Audience, state: ClaimState, value: &Value) -> Self {
        Self((audience == Audience::Staff || state == ClaimState::Usable).then(|| value.clone()))
    }

    pub fn get(&self) -> Option<&Value> {
        self.0.as_ref()
    }

    /// The scheduled value is withheld whenever the current one is. An agent sees it only if it is announced.
    fn next(&self, audience: Audience, next: Option<&Scheduled>) -> Option<NextView> {
        let Scheduled { from, value, announced, .. } =
            next.filter(|next| self.0.is_some() && (next.announced || audience == Audience::Staff))?;
        Some(NextView { from: *from, value: value.clone(), display: value.to_string(), announced: *announced })
    }

    fn display(&self, conditions: &Conditions) -> Option<String> {
        self.get().map(|value| conditions.display(value))
    }

    /// The minimum quantity and the minimum order are withheld whenever the value is.
    fn conditions(&self, conditions: &Conditions) -> ConditionsView {
        ConditionsView {
            min_quantity: self.get().and(conditions.min_quantity).map(u64::from),
            applies_to: conditions.applies_to.clone(),
            min_order: self.get().and(conditions.min_order),
        }
    }
}

/// When a claim applies.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[schema(as = Conditions)]
pub struct ConditionsView {
    /// Fewer units or periods are charged as this many. Null where the value is withheld.
    pub min_quantity: Option<u64>,
    /// The subjects or tags of the lines that it adjusts. Empty for all lines.
    pub applies_to: Vec<Label>,
    /// The least subtotal of those lines at which it applies. Null where the value is withheld.
    pub min_order: Option<Amount>,
}

/// The value that a claim will have.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[schema(as = ScheduledValue)]
pub struct NextView {
    pub from: Time,
    #[schema(value_type = ClaimValue)]
    pub value: Value,
    pub display: String,
    pub announced: bool,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
#[schema(as = Claim)]
pub struct ClaimView {
    pub key: ClaimKey,
    pub statement: Statement,
    pub value: ShownValue,
    /// The value as a person writes it.
    #[schema(examples("£29.00 per month"))]
    pub display: Option<String>,
    pub r#use: Option<Use>,
    #[serde(flatten)]
    pub conditions: ConditionsView,
    /// For an agent, null unless it is announced and the claim is usable.
    pub next: Option<NextView>,
    /// The only customer that it is for.
    pub customer: Option<Label>,
    pub owner: Option<Email>,
    pub last_checked_at: Option<Time>,
    pub review_interval: Interval,
    pub commit_within: Option<Interval>,
    pub expires_at: Option<Time>,
    pub subject: Option<Label>,
    pub tags: Vec<Label>,
    /// Other names that a message may call it by.
    pub aliases: Vec<Label>,
    /// Null for agents.
    pub evidence_url: Option<WebUrl>,
    pub state: ClaimState,
    /// Everything that keeps it from being usable. `state` follows the first.
    pub reasons: Vec<Reason>,
    /// Why an import or a source could not confirm it. Null once a person has, and for agents.
    pub doubt: Option<String>,
    pub due_at: Option<Time>,
    pub checked_by: Option<Actor>,
    /// The authority that keeps it, if one does.
    pub source: Option<Name>,
    /// The source's own timestamp. It never sets freshness.
    pub source_time: Option<Time>,
    pub version: u64,
    pub disputes: Vec<DisputeView>,
    pub changed_at: Time,
    pub retired_at: Option<Time>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
#[schema(as = Dispute)]
pub struct DisputeView {
    /// Null for agents.
    pub reason: Option<Note>,
    pub by: Actor,
    pub at: Time,
}

impl ClaimView {
    pub fn of(resolved: &ResolvedClaim, audience: Audience, now: Time) -> Self {
        let resolved = resolved.at(now);
        let claim = &resolved.claim;
        let reasons = resolved.reasons(now);
        let state = ClaimState::given(&reasons);
        let value = ShownValue::to(audience, state, &claim.value);
        let staff = audience == Audience::Staff;
        let dispute = |Dispute { reason, by, at }: &Dispute| DisputeView {
            reason: reason.clone().filter(|_| staff),
            by: by.clone(),
            at: *at,
        };
        Self {
            key: claim.key.clone(),
            statement: claim.statement.clone(),
            display: value.display(&claim.conditions),
            r#use: claim.r#use,
            conditions: value.conditions(&claim.conditions),
            next: value.next(audience, claim.next.as_deref()),
            customer: claim.customer.clone(),
            value,
            owner: claim.owner.clone(),
            last_checked_at: resolved.last_checked_at(),
            review_interval: claim.review_interval,
            commit_within: claim.commit_within,
            expires_at: claim.expires_at,
            subject: claim.subject.clone(),
            tags: claim.tags.clone(),
            aliases: claim.aliases.clone(),
            evidence_url: claim.evidence_url.clone().filter(|_| staff),
            state,
            reasons,
            doubt: claim.doubts.in_words().filter(|_| staff && resolved.last_checked_at().is_none()),
            due_at: resolved.due_at(),
            checked_by: claim.checked_by.clone(),
            source: claim.source.clone(),
            source_time: claim.source_time,
            version: claim.version,
            disputes: claim.disputes.iter().map(dispute).collect(),
            changed_at: claim.changed_at,
            retired_at: claim.retired_at,
        }
    }
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct CitedClaim {
    pub key: ClaimKey,
    pub state: ClaimState,
    pub reasons: Vec<Reason>,
    pub statement: Statement,
    pub value: ShownValue,
    /// The value as a person writes it.
    #[schema(examples("£29.00 per month"))]
    pub display: Option<String>,
    pub r#use: Option<Use>,
    #[serde(flatten)]
    pub conditions: ConditionsView,
    /// For an agent, null unless it is announced and the claim is usable.
    pub next: Option<NextView>,
    /// The only customer that it is for.
    pub customer: Option<Label>,
    pub owner: Option<Email>,
    pub version: u64,
    pub last_checked_at: Option<Time>,
    pub checked_by: Option<Actor>,
    pub due_at: Option<Time>,
    /// When it was last checked, in words. Null if it never was.
    #[schema(examples("4 months ago"))]
    pub age: Option<String>,
    /// It may be mentioned only together with its age.
    pub must_state_age: bool,
    /// In the answer to a check: whether the agent cited it. If not, the register found it.
    pub cited: bool,
}

impl Snapshot {
    pub fn shown_to(&self, audience: Audience, now: Time) -> CitedClaim {
        let value = ShownValue::to(audience, self.state(), &self.value);
        CitedClaim {
            key: self.key.clone(),
            state: self.state(),
            reasons: self.reasons.clone(),
            statement: self.statement.clone(),
            display: value.display(&self.conditions),
            r#use: self.r#use,
            conditions: value.conditions(&self.conditions),
            next: value.next(audience, self.next.as_deref()),
            customer: self.customer.clone(),
            value,
            owner: self.owner.clone(),
            version: self.version,
            last_checked_at: self.last_checked_at,
            checked_by: self.checked_by.clone(),
            due_at: self.due_at,
            age: self.last_checked_at.map(|at| at.relative_to(now)),
            must_state_age: self.must_state_age,
            cited: false,
        }
    }
}

impl CitedClaim {
    /// Returns whether the claim's only fault is that its last check is too old to commit to.
    /// The API calls such a claim overdue, although the claim's own page says that it is usable.
    pub fn is_only_too_old(&self) -> bool {
        self.reasons == [Reason::TooOldToCommit]
    }
}
