//! The commands that the register gives itself.
//! Each looks at the state again, so a change that two replicas both ask for is recorded once.

use super::{Command, Context, Decided, Decision, record_and_tell, record_if};
use crate::answers::event::{CheckpointNews, EventData};
use crate::claim::state::ClaimState;
use crate::ledger::entry::{Change, EntryType};
use crate::ledger::needs::Needs;
use crate::records::escalation::{Escalation, EscalationStatus};
use crate::rules::CURRENT;
use crate::types::names::ClaimKey;

/// Resolves the escalations and updates the watches on some claims, as far as the claims' state calls for it.
pub struct Settle {
    pub keys: Vec<ClaimKey>,
    /// These are the ids of some or all of the watches on `keys`.
    pub watches: Vec<String>,
}

impl Command for Settle {
    fn needs(&self, needs: &mut Needs) {
        for key in &self.keys {
            needs.claim(key);
            needs.escalation_on(key);
        }
        for id in &self.watches {
            needs.watch(id).inspect(|watch| needs.grant(&watch.grant));
        }
    }

    fn decide(&self, cx: &Context) -> Decided {
        let mut change = Change::default();
        for key in &self.keys {
            let resolved = cx.state.resolved(key)?;
            let is_met = |open: &&Escalation| {
                resolved.as_ref().is_some_and(|resolved| {
                    CURRENT.snapshot(resolved, open.purpose, cx.now).state() == ClaimState::Usable
                })
            };
            change.escalations.extend(
                cx.state
                    .open_escalation(key)?
                    .filter(is_met)
                    .map(|open| open.ended(EscalationStatus::Resolved, cx.now)),
            );
        }
        for id in &self.watches {
            if let Some(watch) = cx.state.watches.get(id)?
                && watch.is_live(cx.state.grants.get(&watch.grant)?, cx.now)
            {
                let after = watch.after_looking(cx.state.resolved(&watch.key)?.as_ref(), cx.now);
                change.watches.extend(Some(after).filter(|after| after != watch));
            }
        }
        record_if(!change.escalations.is_empty() || !change.watches.is_empty(), EntryType::Settled, change)
    }
}

/// Records an empty entry at the end of large work that has events to send, since every event comes with an entry.
pub struct Conclude;

impl Command for Conclude {
    fn needs(&self, _: &mut Needs) {}

    fn decide(&self, _: &Context) -> Decided {
        record_if(true, EntryType::Settled, Change::default())
    }
}

/// Announces which of the given claims have become due soon or overdue.
pub struct Age(pub Vec<ClaimKey>);

impl Command for Age {
    fn needs(&self, needs: &mut Needs) {
        needs.claims(&self.0);
    }

    fn decide(&self, cx: &Context) -> Decided {
        let mut aged = Vec::new();
        for key in &self.0 {
            let due = cx.state.claims.get(key)?.and_then(|claim| claim.next_announcement_at());
            aged.extend(due.is_some_and(|due| due <= cx.now).then(|| key.clone()));
        }
        record_if(!aged.is_empty(), EntryType::ClaimsAged, Change { aged, ..Change::default() })
    }
}

pub struct SendCheckpoint(pub CheckpointNews);

impl Command for SendCheckpoint {
    fn needs(&self, _: &mut Needs) {}

    fn decide(&self, cx: &Context) -> Decided {
        if cx.state.last_checkpoint_at.is_some_and(|last| last.day() >= cx.now.day()) {
            return Ok(Decision::Nothing);
        }
        record_and_tell(EntryType::Checkpoint, Change::default(), Some(EventData::LedgerCheckpoint(self.0.clone())))
    }
}
