//! What the register does for itself. Each looks at the state again, so two replicas that both ask record it once.

use serde_json::json;

use super::{Context, Decided, Decision, record};
use crate::domain::claim::state::ClaimState;
use crate::domain::ledger::entry::{Change, EntryType};
use crate::domain::records::escalation::{Escalation, EscalationStatus};
use crate::domain::rules::CURRENT;
use crate::domain::types::names::ClaimKey;

pub fn record_if(anything: bool, kind: EntryType, change: Change) -> Decided {
    if anything { record(kind, change) } else { Ok(Decision::Nothing) }
}

pub(super) fn settle(cx: &Context, keys: &[ClaimKey]) -> Decided {
    let mut change = Change::default();
    for key in keys {
        let resolved = cx.state.resolved(key);
        let is_met = |open: &&Escalation| {
            resolved
                .as_ref()
                .is_some_and(|resolved| CURRENT.snapshot(resolved, open.purpose, cx.now).state() == ClaimState::Usable)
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

pub(super) fn checkpoint(cx: &Context, size: u64, note: &str) -> Decided {
    let is_due = cx.state.last_checkpoint_at.is_none_or(|last| last.day() < cx.now.day());
    record_if(
        is_due,
        EntryType::Checkpoint,
        Change { news: Some(json!({"size": size, "checkpoint": note})), ..Change::default() },
    )
}
