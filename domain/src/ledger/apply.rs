//! Applies a ledger entry to the state. The writer and `verify` both use this code.

use super::entry::{Entry, EntryType, Personal};
use super::partial::NotLoaded;
use super::state::State;
use super::table::{Record, RecordTable, Stamp};
use crate::claim::Claim;

pub fn apply(state: &mut State, entry: &Entry, personal: Option<&Personal>) -> Result<(), NotLoaded> {
    let change = &entry.change;
    let stamp = Stamp {
        seq: entry.seq,
        at: entry.at,
        kind: entry.r#type,
        actor: entry.actor.clone(),
        note: change.note.clone(),
    };
    change.people.iter().for_each(|person| state.people.revise(&stamp, person.clone()));
    change.sources.iter().for_each(|source| state.sources.revise(&stamp, source.clone()));
    change.claims.iter().for_each(|claim| state.claims.edit().revise(&stamp, claim.clone()));
    if !change.claims.is_empty() {
        state.claims_seq = entry.seq;
    }
    put(&mut state.keys, &change.keys, None);
    put(&mut state.webhooks, &change.webhooks, None);
    put(state.escalations.edit(), &change.escalations, None);
    put(state.outcomes.edit(), change.outcome.as_slice(), None);
    put(state.watches.edit(), &change.watches, None);
    put(state.grants.edit(), &change.grants, personal);
    put(state.revisits.edit(), &change.revisits, personal);
    for key in &change.aged {
        if let Some(claim) = state.claims.get(key)? {
            let aged = Claim { announced: claim.stage_at(entry.at), ..claim.clone() };
            state.claims.edit().put(aged);
        }
    }
    if entry.r#type == EntryType::Checkpoint {
        state.last_checkpoint_at = Some(entry.at);
    }
    // The last checkpoint can be later than this entry only after a reset of the clock.
    state.last_checkpoint_at = state.last_checkpoint_at.min(Some(entry.at));
    Ok(())
}

fn put<R: Record>(table: &mut RecordTable<R>, records: &[R], personal: Option<&Personal>) {
    for record in records {
        let mut record = record.clone();
        if let Some(personal) = personal {
            record.attach(personal);
        }
        table.put(record);
    }
}
