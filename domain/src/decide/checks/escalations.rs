//! Ending and widening escalations.

use crate::decide::{Command, Context, Decided, record, record_if};
use crate::ledger::entry::{Change, EntryType};
use crate::ledger::needs::Needs;
use crate::limits;
use crate::records::escalation::{Escalation, EscalationStatus};
use crate::types::names::Note;
use crate::types::rejection::Rejection;

pub struct Dismiss {
    pub id: String,
    pub note: Note,
}

impl Command for Dismiss {
    fn needs(&self, needs: &mut Needs) {
        if let Some(escalation) = needs.escalation(&self.id) {
            needs.claim(&escalation.key);
        }
    }

    fn decide(&self, cx: &Context) -> Decided {
        let Self { id, note } = self;
        let escalation = cx.state.escalations.get(id)?.ok_or_else(|| Rejection::missing("escalation", id))?;
        let addressees = cx.state.addressees(&escalation.key)?;
        let addressed = cx.caller.actor.email().is_some_and(|me| addressees.contains(me));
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
        let dismissed =
            Escalation { note: Some(note.clone()), ..escalation.ended(EscalationStatus::Dismissed, cx.now) };
        record(EntryType::EscalationDismissed, Change { escalations: vec![dismissed], ..Change::default() })
    }
}

/// Widens escalations that have been left too long, so that the admins are told.
/// An escalation on a key that is still not in the register lapses instead.
pub struct Widen(pub Vec<String>);

impl Command for Widen {
    fn needs(&self, needs: &mut Needs) {
        for id in &self.0 {
            if let Some(escalation) = needs.escalation(id) {
                needs.claim(&escalation.key);
            }
        }
    }

    fn decide(&self, cx: &Context) -> Decided {
        let is_left = |open: &&Escalation| {
            open.is_open() && !open.widened && open.opened_at + limits::ESCALATION_PATIENCE <= cx.now
        };
        let mut escalations = Vec::new();
        for id in &self.0 {
            let Some(open) = cx.state.escalations.get(id)?.filter(is_left) else { continue };
            escalations.push(match cx.state.claims.get(&open.key)? {
                Some(_) => Escalation { widened: true, ..open.clone() },
                None => Escalation {
                    note: "It lapsed: nobody added the key.".parse().ok(),
                    ..open.ended(EscalationStatus::Dismissed, cx.now)
                },
            });
        }
        record_if(!escalations.is_empty(), EntryType::EscalationsWidened, Change { escalations, ..Change::default() })
    }
}
