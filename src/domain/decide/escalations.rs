//! Ending and widening escalations.

use super::upkeep::record_if;
use super::{Context, Decided, record};
use crate::domain::ledger::entry::{Change, EntryType};
use crate::domain::limits;
use crate::domain::records::escalation::{Escalation, EscalationStatus};
use crate::domain::types::names::Note;
use crate::domain::types::rejection::Rejection;

pub(super) fn dismiss(cx: &Context, id: &str, note: &Note) -> Decided {
    let escalation = cx.state.escalations.get(id).ok_or_else(|| Rejection::missing("escalation", id))?;
    let addressed = cx.caller.actor.email().is_some_and(|me| cx.state.addressees(&escalation.key).contains(me));
    if !addressed && !cx.caller.is_admin() {
        return Err(Rejection::forbidden(
            "Only the claim's owner, their delegate or an admin can dismiss this escalation.",
        ));
    }
    if !escalation.is_open() {
        return Err(Rejection::conflict(
            "escalation_ended",
            format!("This escalation is already {}.", escalation.status),
        ));
    }
    let dismissed = Escalation { note: Some(note.clone()), ..escalation.ended(EscalationStatus::Dismissed, cx.now) };
    record(EntryType::EscalationDismissed, Change { escalations: vec![dismissed], ..Change::default() })
}

pub(super) fn widen(cx: &Context, ids: &[String]) -> Decided {
    let is_left =
        |open: &&Escalation| open.is_open() && !open.widened && open.opened_at + limits::ESCALATION_PATIENCE <= cx.now;
    let left = ids.iter().filter_map(|id| cx.state.escalations.get(id)).filter(is_left);
    let escalations: Vec<Escalation> = left.map(|open| Escalation { widened: true, ..open.clone() }).collect();
    record_if(!escalations.is_empty(), EntryType::EscalationsWidened, Change { escalations, ..Change::default() })
}
