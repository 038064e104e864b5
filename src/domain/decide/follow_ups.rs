//! Grants, and the watches and revisits that are made under them.

use serde::Deserialize;
use serde_json::json;
use utoipa::ToSchema;

use super::{Context, Decided, Decision, record, record_with};
use crate::domain::answers::claim::Snapshot;
use crate::domain::claim::value::Value;
use crate::domain::claim::{ClaimState, Purpose};
use crate::domain::ledger::entry::{Change, EntryType, Personal};
use crate::domain::records::grant::{Grant, Permission};
use crate::domain::records::revisit::{Evidence, EvidenceOutcome, Revisit, sightings};
use crate::domain::records::watch::{Condition, Watch};
use crate::domain::request::identifier_fits;
use crate::domain::types::interval::Interval;
use crate::domain::types::lookup::Lookup;
use crate::domain::types::names::{ClaimKey, Label};
use crate::domain::types::rejection::{Fault, Rejection};
use crate::domain::types::time::{DAY, Time};

#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewGrant {
    /// The shopper, as checks name them in `action.recipient`.
    #[schema(examples("shopper-81"))]
    pub holder: String,
    pub permissions: Vec<Permission>,
    pub expires_at: Option<Time>,
}

#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewRevisit {
    /// The id of a grant with `deliver` and `observe`.
    pub grant: String,
    /// Words to search the subjects for.
    pub query: Label,
    /// Raised to one day if it is shorter.
    pub every: Interval,
}

pub(super) fn add_grant(cx: &Context, id: &str, new: &NewGrant) -> Decided {
    identifier_fits("holder", Some(&new.holder))?;
    let permissions: Vec<Permission> =
        Permission::ALL.iter().copied().filter(|each| new.permissions.contains(each)).collect();
    if new.holder.trim().is_empty() {
        return Err(Rejection::invalid("holder", "name the shopper."));
    }
    if permissions.is_empty() {
        return Err(Rejection::invalid("permissions", "list at least one of `deliver`, `observe` and `mutate`."));
    }
    if permissions.contains(&Permission::Mutate) && !permissions.contains(&Permission::Deliver) {
        return Err(Rejection::invalid(
            "permissions",
            "add `deliver`. An agent that changes a cart must be able to tell the shopper.",
        ));
    }
    if new.expires_at.is_some_and(|end| end <= cx.now) {
        return Err(Rejection::invalid("expires_at", "it has passed. Give a time in the future."));
    }
    let grant = Grant {
        id: id.into(),
        seq: cx.seq,
        holder: None,
        permissions,
        created_at: cx.now,
        expires_at: new.expires_at,
        revoked_at: None,
    };
    let personal = Personal { holder: Some(new.holder.clone()), ..Personal::default() };
    record_with(EntryType::GrantAdded, Change { grants: vec![grant], ..Change::default() }, Some(personal))
}

pub(super) fn revoke_grant(cx: &Context, id: &str) -> Decided {
    match cx.state.grants.get(id).ok_or_else(|| Rejection::missing("grant", id))? {
        grant if grant.revoked_at.is_some() => Ok(Decision::Nothing),
        grant => record(
            EntryType::GrantRevoked,
            Change { grants: vec![Grant { revoked_at: Some(cx.now), ..grant.clone() }], ..Change::default() },
        ),
    }
}

fn may_follow_up(cx: &Context, grant: &str) -> Result<(), Rejection> {
    let refuse = |code, detail| Err(Rejection::new(Fault::Forbidden, code, detail));
    match cx.state.grants.get(grant) {
        None => refuse("no_grant", "`grant`: there is no such grant. Ask the shopper for `deliver` and `observe`."),
        Some(grant) if !grant.is_live(cx.now) => {
            refuse("grant_ended", "`grant`: it was revoked or has expired. Ask the shopper again.")
        }
        Some(grant) if !grant.permits(&[Permission::Deliver, Permission::Observe]) => refuse(
            "permission_missing",
            "`grant`: it must have both `deliver` and `observe`. Ask the shopper for them.",
        ),
        Some(_) => Ok(()),
    }
}

/// Takes its first look at once: a condition that already holds is news.
fn record_watch(cx: &Context, kind: EntryType, watch: &Watch) -> Decided {
    let resolved = cx.state.live_claim(&watch.key).ok_or_else(|| Rejection::missing("claim", &watch.key))?;
    let field = match (watch.condition, &resolved.claim.value) {
        (Condition::InStock(_), Value::Stock { .. }) => None,
        (Condition::InStock(_), _) => Some("in_stock"),
        (Condition::Below(_), Value::Text { .. }) => Some("below"),
        (Condition::Above(_), Value::Text { .. }) => Some("above"),
        _ => None,
    };
    if let Some(field) = field {
        return Err(Rejection::invalid(
            field,
            format!("it cannot be asked of `{}`, which is {}.", watch.key, resolved.claim.value.value_type()),
        ));
    }
    record(kind, Change { watches: vec![watch.after_looking(Some(&resolved), cx.now)], ..Change::default() })
}

pub(super) fn add_watch(cx: &Context, id: &str, grant: &str, key: &ClaimKey, condition: Condition) -> Decided {
    may_follow_up(cx, grant)?;
    let usable =
        cx.state.resolved(key).filter(|resolved| resolved.state(Purpose::Mention, cx.now) == ClaimState::Usable);
    let watch = Watch {
        id: id.into(),
        grant: grant.into(),
        key: key.clone(),
        condition,
        was: usable.map(|resolved| resolved.claim.value.clone()),
        created_at: cx.now,
        alerts: 0,
        spent: false,
        blind: false,
        ended_at: None,
    };
    record_watch(cx, EntryType::WatchAdded, &watch)
}

fn watch<'a>(cx: &Context<'a>, id: &str) -> Result<&'a Watch, Rejection> {
    cx.state.watches.get(id).ok_or_else(|| Rejection::missing("watch", id))
}

pub(super) fn change_watch(cx: &Context, id: &str, condition: Condition) -> Decided {
    let watch = watch(cx, id)?;
    may_follow_up(cx, &watch.grant)?;
    match watch.ended_at {
        Some(_) => Err(Rejection::conflict("watch_ended", "This watch has ended. Make a new one.")),
        None if watch.condition == condition => Ok(Decision::Nothing),
        None => record_watch(cx, EntryType::WatchChanged, &Watch { condition, spent: false, ..watch.clone() }),
    }
}

pub(super) fn end_watch(cx: &Context, id: &str) -> Decided {
    match watch(cx, id)? {
        watch if watch.ended_at.is_some() => Ok(Decision::Nothing),
        watch => record(
            EntryType::WatchEnded,
            Change { watches: vec![Watch { ended_at: Some(cx.now), ..watch.clone() }], ..Change::default() },
        ),
    }
}

pub(super) fn add_revisit(cx: &Context, id: &str, new: &NewRevisit, search: &Lookup<Vec<Snapshot>>) -> Decided {
    may_follow_up(cx, &new.grant)?;
    let every = if new.every.nominal() < DAY { Interval::DAILY } else { new.every };
    let revisit = Revisit {
        id: id.into(),
        grant: new.grant.clone(),
        seq: cx.seq,
        query: None,
        every,
        next_due_at: every.after(cx.now),
        created_at: cx.now,
        snapshot: sightings(search, cx.now),
        sent_digest: None,
        ended_at: None,
    };
    let personal = Personal { query: Some(new.query.to_string()), ..Personal::default() };
    record_with(EntryType::RevisitAdded, Change { revisits: vec![revisit], ..Change::default() }, Some(personal))
}

fn revisit<'a>(cx: &Context<'a>, id: &str) -> Result<&'a Revisit, Rejection> {
    cx.state.revisits.get(id).ok_or_else(|| Rejection::missing("revisit", id))
}

pub(super) fn run_revisit(cx: &Context, id: &str, search: &Lookup<Vec<Snapshot>>) -> Decided {
    let old = revisit(cx, id)?;
    if may_follow_up(cx, &old.grant).is_err() {
        return end_revisit(cx, id);
    }
    // Another replica may have run it since it was found due.
    if old.ended_at.is_some() || cx.now < old.next_due_at {
        return Ok(Decision::Nothing);
    }
    let evidence = Evidence::against(old.snapshot.as_deref(), search, cx.now);
    let digest = Some(evidence.digest());
    let is_news = evidence.outcome != EvidenceOutcome::Empty && digest != old.sent_digest;
    let news = is_news.then(|| {
        let mut data = json!(evidence);
        data["revisit_id"] = json!(id);
        data["grant"] = json!(old.grant);
        data
    });
    // A failure in between must not make old news new again.
    let keeps_digest = evidence.outcome == EvidenceOutcome::Failed && old.sent_digest.is_some();
    let revisit = Revisit {
        next_due_at: old.every.after(cx.now),
        snapshot: old.snapshot.clone().or_else(|| sightings(search, cx.now)),
        sent_digest: if is_news && !keeps_digest { digest } else { old.sent_digest.clone() },
        ..old.clone()
    };
    record(EntryType::RevisitRan, Change { revisits: vec![revisit], news, ..Change::default() })
}

pub(super) fn end_revisit(cx: &Context, id: &str) -> Decided {
    match revisit(cx, id)? {
        revisit if revisit.ended_at.is_some() => Ok(Decision::Nothing),
        revisit => record(
            EntryType::RevisitEnded,
            Change { revisits: vec![Revisit { ended_at: Some(cx.now), ..revisit.clone() }], ..Change::default() },
        ),
    }
}
