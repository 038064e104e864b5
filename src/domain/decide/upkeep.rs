//! What the register does for itself. Each looks at the state again, so two replicas that both ask record it once.

use serde_json::json;

use super::{Context, Decided, Decision, record};
use crate::domain::answers::event::Webhook;
use crate::domain::claim::ClaimState;
use crate::domain::ledger::entry::{Change, EntryType};
use crate::domain::limits;
use crate::domain::records::escalation::{Escalation, EscalationStatus};
use crate::domain::records::grant::Grant;
use crate::domain::types::names::ClaimKey;
use crate::domain::types::rejection::Rejection;

fn record_if(anything: bool, kind: EntryType, change: Change) -> Decided {
    if anything { record(kind, change) } else { Ok(Decision::Nothing) }
}

pub(super) fn settle(cx: &Context, keys: &[ClaimKey]) -> Decided {
    let mut change = Change::default();
    for key in keys {
        let resolved = cx.state.resolved(key);
        let is_met = |open: &&Escalation| {
            resolved.as_ref().is_some_and(|resolved| resolved.state(open.purpose, cx.now) == ClaimState::Usable)
        };
        change.escalations.extend(
            cx.state
                .escalations
                .in_group(key)
                .filter(is_met)
                .map(|open| open.ended(EscalationStatus::Resolved, cx.now)),
        );
        for watch in
            cx.state.watches.in_group(key).filter(|watch| watch.is_live(cx.state.grants.get(&watch.grant), cx.now))
        {
            change.watches.extend(Some(watch.after_looking(resolved.as_ref(), cx.now)).filter(|after| after != watch));
        }
    }
    record_if(!change.escalations.is_empty() || !change.watches.is_empty(), EntryType::Settled, change)
}

pub(super) fn age(cx: &Context, keys: &[ClaimKey]) -> Decided {
    let is_due = |key: &&ClaimKey| {
        cx.state.claims.get(key).and_then(|claim| claim.next_announcement_at()).is_some_and(|due| due <= cx.now)
    };
    let aged: Vec<ClaimKey> = keys.iter().filter(is_due).cloned().collect();
    record_if(!aged.is_empty(), EntryType::ClaimsAged, Change { aged, ..Change::default() })
}

pub(super) fn widen(cx: &Context, ids: &[String]) -> Decided {
    let is_left =
        |open: &&Escalation| open.is_open() && !open.widened && open.opened_at + limits::ESCALATION_PATIENCE <= cx.now;
    let left = ids.iter().filter_map(|id| cx.state.escalations.get(id)).filter(is_left);
    let escalations: Vec<Escalation> = left.map(|open| Escalation { widened: true, ..open.clone() }).collect();
    record_if(!escalations.is_empty(), EntryType::EscalationsWidened, Change { escalations, ..Change::default() })
}

pub(super) fn checkpoint(cx: &Context, size: u64, note: &str) -> Decided {
    let is_due = cx.state.last_checkpoint_at.is_none_or(|last| last.day() < cx.now.day());
    record_if(
        is_due,
        EntryType::Checkpoint,
        Change { news: Some(json!({"size": size, "checkpoint": note})), ..Change::default() },
    )
}

/// A grant whose holder is forgotten ends too.
pub(super) fn erase(cx: &Context) -> Decided {
    let erased = cx.state.erasable.clone();
    let held =
        cx.state.grants.all().filter(|grant| erased.binary_search(&grant.seq).is_ok() && grant.revoked_at.is_none());
    let mut grants: Vec<Grant> =
        held.map(|grant| Grant { revoked_at: Some(cx.now), holder: None, ..grant.clone() }).collect();
    grants.sort_by_key(|grant| grant.seq);
    record(EntryType::Erasure, Change { erased, grants, ..Change::default() })
}

pub(super) fn add_webhook(cx: &Context, webhook: &Webhook) -> Decided {
    if cx.state.webhooks.all().filter(|other| other.removed_at.is_none()).count() >= limits::WEBHOOKS {
        return Err(Rejection::conflict(
            "too_many_webhooks",
            format!("There are {} webhooks. Remove one first.", limits::WEBHOOKS),
        ));
    }
    record(
        EntryType::WebhookAdded,
        Change { webhooks: vec![Webhook { created_at: cx.now, ..webhook.clone() }], ..Change::default() },
    )
}

pub(super) fn change_webhook(cx: &Context, id: &str, change: impl FnOnce(&mut Webhook)) -> Decided {
    let live = cx.state.webhooks.get(id).filter(|webhook| webhook.removed_at.is_none());
    let mut webhook = live.ok_or_else(|| Rejection::missing("webhook", id))?.clone();
    change(&mut webhook);
    record(EntryType::WebhookChanged, Change { webhooks: vec![webhook], ..Change::default() })
}
