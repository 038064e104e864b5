//! The commands by which people create, change, confirm, dispute and retire claims.

pub mod confirm_list;
pub mod import;
pub mod invariants;
pub mod raise;
pub mod schedule;

use crate::claim::conditions::{Conditions, ConditionsPatch};
use crate::types::amount::Amount;
use invariants::aliases;
use schedule::NextValue;
use serde::Deserialize;
use std::num::NonZeroU64;
use utoipa::ToSchema;

use super::{Command, Context, Decided, Decision, record, record_if};
use crate::claim::value::{ClaimValue, Value};
use crate::claim::{Claim, Dispute, Use};
use crate::ledger::entry::{Change, EntryType};
use crate::ledger::needs::Needs;
use crate::limits;
use crate::types::interval::Interval;
use crate::types::names::{ClaimKey, Email, Label, Note, Statement, WebUrl};
use crate::types::rejection::Rejection;
use crate::types::serde_text::present;
use crate::types::time::Time;
use invariants::{
    backdate, fields_fit, finished, is_current, kept, live, may_keep, overwrite, statement_fits, tags, welcome,
};

#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({
    "key": "team.price", "statement": "Team plan, per seat", "review_interval": "90 days", "owner": "dana@example.com",
    "value": {"type": "money", "amount": "49.00", "currency": "GBP", "per": "month"}
})))]
pub struct NewClaim {
    pub key: ClaimKey,
    pub statement: Statement,
    #[schema(value_type = ClaimValue)]
    pub value: Value,
    /// How long after a check it may be mentioned.
    pub review_interval: Interval,
    /// Left out by an owner, it is that owner. An admin may name someone new, who becomes an invited owner.
    pub owner: Option<Email>,
    /// Admins only. Left out, it is now when the owner creates the claim, and null otherwise.
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<Time>)]
    pub last_checked_at: Option<Option<Time>>,
    /// How long after a check it may be committed to.
    pub commit_within: Option<Interval>,
    pub expires_at: Option<Time>,
    pub subject: Option<Label>,
    #[serde(default)]
    pub tags: Vec<Label>,
    /// Up to 20 other names that a message may call it by.
    #[serde(default)]
    pub aliases: Vec<Label>,
    pub evidence_url: Option<WebUrl>,
    /// On a percentage or money. An inferred discount needs `discount`.
    pub r#use: Option<Use>,
    /// On a price: fewer units or periods are charged as this many.
    #[schema(value_type = Option<u64>, minimum = 1)]
    pub min_quantity: Option<NonZeroU64>,
    /// On a discount, tax, surcharge or deposit: the subjects or tags of the lines that it applies to.
    #[schema(value_type = Option<Vec<Label>>)]
    pub applies_to: Option<Vec<Label>>,
    /// On the same: the least subtotal of those lines at which it applies.
    pub min_order: Option<Amount>,
    pub next: Option<NextValue>,
    /// To an agent the claim exists only where the request has exactly this `customer`.
    pub customer: Option<Label>,
}

impl NewClaim {
    /// Makes a new claim with only the required fields.
    pub fn plain(key: ClaimKey, statement: Statement, value: Value, review_interval: Interval) -> Self {
        Self {
            key,
            statement,
            value,
            review_interval,
            owner: None,
            last_checked_at: None,
            commit_within: None,
            expires_at: None,
            subject: None,
            tags: Vec::new(),
            aliases: Vec::new(),
            evidence_url: None,
            r#use: None,
            min_quantity: None,
            applies_to: None,
            min_order: None,
            next: None,
            customer: None,
        }
    }
}

/// A JSON merge patch: a field that is left out stays, null clears it, and `value` is replaced whole.
#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
#[schema(examples(json!({"version": 3, "value": {"type": "money", "amount": "32.00", "currency": "GBP", "per": "month"}})))]
pub struct ClaimPatch {
    /// The version that you saw. Another current version gives 409.
    pub version: Option<u64>,
    /// May be repeated, but not changed.
    pub key: Option<ClaimKey>,
    #[serde(deserialize_with = "present")]
    #[schema(nullable = false)]
    pub statement: Option<Statement>,
    #[serde(deserialize_with = "present")]
    #[schema(value_type = ClaimValue, required = false)]
    pub value: Option<Value>,
    #[serde(deserialize_with = "present")]
    #[schema(nullable = false)]
    pub review_interval: Option<Interval>,
    #[serde(deserialize_with = "present")]
    #[schema(value_type = Option<Email>)]
    pub owner: Option<Option<Email>>,
    #[serde(deserialize_with = "present")]
    #[schema(value_type = Option<Time>)]
    pub last_checked_at: Option<Option<Time>>,
    #[serde(deserialize_with = "present")]
    #[schema(value_type = Option<Interval>)]
    pub commit_within: Option<Option<Interval>>,
    #[serde(deserialize_with = "present")]
    #[schema(value_type = Option<Time>)]
    pub expires_at: Option<Option<Time>>,
    #[serde(deserialize_with = "present")]
    #[schema(value_type = Option<Label>)]
    pub subject: Option<Option<Label>>,
    #[serde(deserialize_with = "present")]
    #[schema(value_type = Option<Vec<Label>>)]
    pub tags: Option<Option<Vec<Label>>>,
    #[serde(deserialize_with = "present")]
    #[schema(value_type = Option<Vec<Label>>)]
    pub aliases: Option<Option<Vec<Label>>>,
    #[serde(deserialize_with = "present")]
    #[schema(value_type = Option<WebUrl>)]
    pub evidence_url: Option<Option<WebUrl>>,
    #[serde(deserialize_with = "present")]
    #[schema(value_type = Option<Use>)]
    pub r#use: Option<Option<Use>>,
    /// A change to this, to `applies_to` or to `min_order` counts as a new value.
    #[serde(deserialize_with = "present")]
    #[schema(value_type = Option<u64>, minimum = 1)]
    pub min_quantity: Option<Option<NonZeroU64>>,
    #[serde(deserialize_with = "present")]
    #[schema(value_type = Option<Vec<Label>>)]
    pub applies_to: Option<Option<Vec<Label>>>,
    #[serde(deserialize_with = "present")]
    #[schema(value_type = Option<Amount>)]
    pub min_order: Option<Option<Amount>>,
    /// Replaced whole. Setting it counts as a new value, and null cancels it.
    #[serde(deserialize_with = "present")]
    #[schema(value_type = Option<NextValue>)]
    pub next: Option<Option<NextValue>>,
    #[serde(deserialize_with = "present")]
    #[schema(value_type = Option<Label>)]
    pub customer: Option<Option<Label>>,
}

#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SeenClaim {
    pub key: ClaimKey,
    pub version: u64,
}

#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct BulkConfirmation {
    pub claims: Vec<SeenClaim>,
    pub note: Option<Note>,
}

#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Resolution {
    pub version: u64,
    pub note: Note,
    /// The right value, if it is not the current one.
    #[schema(value_type = Option<ClaimValue>)]
    pub value: Option<Value>,
}

impl Command for NewClaim {
    fn needs(&self, needs: &mut Needs) {
        needs.claim(&self.key);
    }

    fn decide(&self, cx: &Context) -> Decided {
        if cx.state.live_claim(&self.key)?.is_some() {
            return Err(Rejection::conflict(
                "claim_exists",
                format!("`{}` exists. Change it, or choose another key.", self.key),
            ));
        }
        let owner = self.owner.clone().or_else(|| cx.caller.actor.email().filter(|_| !cx.caller.is_admin()).cloned());
        may_keep(cx, owner.as_ref(), &self.key)?;
        let mut claim = Claim {
            owner,
            commit_within: self.commit_within,
            expires_at: self.expires_at,
            subject: self.subject.clone(),
            tags: tags(&self.tags)?,
            aliases: aliases(&self.aliases)?,
            evidence_url: self.evidence_url.clone(),
            r#use: self.r#use,
            conditions: Conditions {
                min_quantity: self.min_quantity,
                applies_to: self.applies_to.clone().unwrap_or_default(),
                min_order: self.min_order,
            },
            next: self.next.clone().map(|next| Box::new(next.into())),
            customer: self.customer.clone(),
            // Retiring a claim and bringing it back must not settle a dispute.
            disputes: cx.state.claims.get(&self.key)?.map(|retired| retired.disputes.clone()).unwrap_or_default(),
            ..Claim::new(self.key.clone(), self.statement.clone(), self.value.clone(), self.review_interval)
        };
        match self.last_checked_at {
            Some(Some(checked)) => backdate(cx, &mut claim, checked)?,
            None if claim.disputes.is_empty() && cx.state.acts_for(&cx.caller.actor, claim.owner.as_ref()) => {
                claim.confirm(&cx.caller.actor, cx.now)
            }
            _ => {}
        }
        statement_fits(&claim)?;
        fields_fit(&claim, cx.now)?;
        let people = welcome(cx, claim.owner.as_ref())?.into_iter().collect();
        record(EntryType::ClaimCreated, Change { people, claims: vec![finished(cx, claim)?], ..Change::default() })
    }
}

pub struct PatchClaim {
    pub key: ClaimKey,
    pub patch: ClaimPatch,
    /// This is the start of the scheduled value that the patch cancels or replaces.
    /// That time may pass while the patch waits for large work, and the patch is then rejected.
    pub in_time_before: Option<Time>,
}

impl Command for PatchClaim {
    fn needs(&self, needs: &mut Needs) {
        needs.claim(&self.key);
    }

    fn decide(&self, cx: &Context) -> Decided {
        let Self { key, patch, in_time_before } = self;
        let resolved = live(cx, key)?;
        let (old, me) = (resolved.detached(cx.now), &cx.caller.actor);
        let takes_it = !resolved.owner_is_active && me.email().is_some() && patch.owner == Some(me.email().cloned());
        if !takes_it {
            may_keep(cx, old.owner.as_ref(), key)?;
        }
        if patch.key.as_ref().is_some_and(|other| other != key) {
            return Err(Rejection::invalid("key", "a key cannot change. Create the new claim and retire this one."));
        }
        if in_time_before.is_some_and(|start| start <= cx.now) {
            let detail = format!("The scheduled value of `{key}` took effect first. Change its value instead.");
            return Err(Rejection::conflict("stale_version", detail));
        }
        patch.version.map_or(Ok(()), |seen| is_current(&old, seen))?;

        let mut claim = old.clone();
        overwrite(&mut claim.statement, &patch.statement);
        overwrite(&mut claim.review_interval, &patch.review_interval);
        overwrite(&mut claim.owner, &patch.owner);
        overwrite(&mut claim.commit_within, &patch.commit_within);
        overwrite(&mut claim.expires_at, &patch.expires_at);
        overwrite(&mut claim.subject, &patch.subject);
        overwrite(&mut claim.r#use, &patch.r#use);
        overwrite(&mut claim.customer, &patch.customer);
        overwrite(&mut claim.evidence_url, &patch.evidence_url);
        if let Some(new) = &patch.tags {
            claim.tags = tags(new.as_deref().unwrap_or(&[]))?;
        }
        if let Some(new) = &patch.aliases {
            claim.aliases = aliases(new.as_deref().unwrap_or(&[]))?;
        }
        let new_next = patch.next.clone().is_some_and(|next| claim.schedule(next.map(|next| Box::new(next.into()))));
        let conditions = ConditionsPatch {
            min_quantity: patch.min_quantity,
            applies_to: patch.applies_to.clone().map(Option::unwrap_or_default),
            min_order: patch.min_order,
        };
        let new_conditions = claim.set_conditions(old.conditions.patched(&conditions));
        // The owner confirmed the value for that customer, and for nobody else.
        let is_for_others = old.customer.is_some() && claim.customer != old.customer;
        if is_for_others {
            claim.void_check();
        }
        let new_value = patch.value.as_ref().is_some_and(|value| claim.set_value(value))
            || new_next
            || new_conditions
            || is_for_others;
        if claim.owner != old.owner {
            claim.void_check();
        } else if new_value && cx.state.acts_for(me, old.owner.as_ref()) {
            claim.confirm(me, cx.now);
        }
        match patch.last_checked_at {
            Some(Some(checked)) if Some(checked) != claim.last_checked_at => backdate(cx, &mut claim, checked)?,
            Some(None) => claim.void_check(),
            _ => {}
        }
        if claim == old {
            return Ok(Decision::Nothing);
        }
        if new_value || claim.statement != old.statement || claim.aliases != old.aliases {
            statement_fits(&claim)?;
        }
        fields_fit(&claim, cx.now)?;
        let people = welcome(cx, claim.owner.as_ref().filter(|_| claim.owner != old.owner))?.into_iter().collect();
        record(EntryType::ClaimChanged, Change { people, claims: vec![finished(cx, claim)?], ..Change::default() })
    }
}

impl Command for BulkConfirmation {
    fn needs(&self, needs: &mut Needs) {
        needs.claims(self.claims.iter().map(|seen| &seen.key));
    }

    fn decide(&self, cx: &Context) -> Decided {
        match self.claims.len() {
            0 => return Err(Rejection::invalid("claims", "list at least one claim.")),
            count if count > limits::BULK_CONFIRM => {
                return Err(Rejection::over_limit("claims", limits::BULK_CONFIRM, "claims"));
            }
            _ => {}
        }
        let mut claims: Vec<Claim> = Vec::new();
        for seen in &self.claims {
            let mut claim = kept(cx, &seen.key)?;
            is_current(&claim, seen.version)?;
            if claim.expires_at.is_some_and(|end| cx.now >= end) {
                return Err(Rejection::conflict(
                    "claim_expired",
                    format!("`{}` has expired. Change or clear its `expires_at` first.", claim.key),
                ));
            }
            claim.confirm(&cx.caller.actor, cx.now);
            if claims.iter().all(|other| other.key != claim.key) {
                claims.push(finished(cx, claim)?);
            }
        }
        record(EntryType::ClaimConfirmed, Change { claims, note: self.note.clone(), ..Change::default() })
    }
}

pub struct DisputeClaim {
    pub key: ClaimKey,
    pub reason: Note,
}

impl Command for DisputeClaim {
    fn needs(&self, needs: &mut Needs) {
        needs.claim(&self.key);
    }

    fn decide(&self, cx: &Context) -> Decided {
        let Self { key, reason } = self;
        let mut claim = live(cx, key)?.detached(cx.now);
        if claim.disputes.len() >= limits::OPEN_DISPUTES {
            return Err(Rejection::conflict(
                "too_many_disputes",
                format!("`{key}` has {} open disputes. Its owner must resolve them first.", limits::OPEN_DISPUTES),
            ));
        }
        claim.disputes.push(Dispute { reason: Some(reason.clone()), by: cx.caller.actor.clone(), at: cx.now });
        record_one(cx, EntryType::ClaimDisputed, claim, Some(reason))
    }
}

pub struct ResolveClaim {
    pub key: ClaimKey,
    pub resolution: Resolution,
}

impl Command for ResolveClaim {
    fn needs(&self, needs: &mut Needs) {
        needs.claim(&self.key);
    }

    fn decide(&self, cx: &Context) -> Decided {
        let Self { key, resolution } = self;
        let mut claim = kept(cx, key)?;
        is_current(&claim, resolution.version)?;
        if claim.disputes.is_empty() {
            return Err(Rejection::conflict(
                "not_disputed",
                format!("`{key}` has no open dispute. Confirm or change it instead."),
            ));
        }
        if resolution.value.as_ref().is_some_and(|value| claim.set_value(value)) {
            statement_fits(&claim)?;
            fields_fit(&claim, cx.now)?;
        }
        claim.disputes.clear();
        claim.confirm(&cx.caller.actor, cx.now);
        record_one(cx, EntryType::ClaimResolved, claim, Some(&resolution.note))
    }
}

pub struct RetireClaim(pub ClaimKey);

impl Command for RetireClaim {
    fn needs(&self, needs: &mut Needs) {
        needs.claim(&self.0);
    }

    fn decide(&self, cx: &Context) -> Decided {
        // The claim is taken from its source, or the source's next read would bring it back.
        record_one(
            cx,
            EntryType::ClaimRetired,
            Claim { retired_at: Some(cx.now), source: None, next: None, ..kept(cx, &self.0)? },
            None,
        )
    }
}

/// Gives one person's claims to another, who was fit to own them when the hand-over was accepted.
/// If the new owner has left since, the claims become unowned, like that person's other claims.
pub struct HandOver {
    pub keys: Vec<ClaimKey>,
    pub from: Email,
    pub to: Email,
}

impl Command for HandOver {
    fn needs(&self, needs: &mut Needs) {
        needs.claims(&self.keys);
    }

    fn decide(&self, cx: &Context) -> Decided {
        let Self { keys, from, to } = self;
        let mut claims = Vec::new();
        for key in keys {
            if let Some(theirs) =
                cx.state.live_claim(key)?.filter(|resolved| resolved.claim.owner.as_ref() == Some(from))
            {
                let mut claim = Claim { owner: Some(to.clone()), ..theirs.detached(cx.now) };
                claim.void_check();
                claims.push(finished(cx, claim)?);
            }
        }
        record_if(!claims.is_empty(), EntryType::ClaimChanged, Change { claims, ..Change::default() })
    }
}

fn record_one(cx: &Context, kind: EntryType, claim: Claim, note: Option<&Note>) -> Decided {
    record(kind, Change { claims: vec![finished(cx, claim)?], note: note.cloned(), ..Change::default() })
}
