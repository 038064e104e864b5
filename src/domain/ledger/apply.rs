//! The second verb: an entry changes the state. The writer and `verify` both call it.

use super::entry::{Entry, EntryType, Personal};
use super::state::State;
use super::table::{Record, Stamp, Table};
use crate::domain::claim::Claim;
use crate::domain::decide::events::new_events;

pub fn apply(state: &mut State, entry: &Entry, personal: Option<&Personal>) {
    let new_events = new_events(state, entry);
    state.new_events.extend(new_events);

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
    change.claims.iter().for_each(|claim| state.claims.revise(&stamp, claim.clone()));
    put(&mut state.keys, &change.keys, None);
    put(&mut state.webhooks, &change.webhooks, None);
    put(&mut state.escalations, &change.escalations, None);
    put(&mut state.outcomes, change.outcome.as_slice(), None);
    put(&mut state.watches, &change.watches, None);
    put(&mut state.grants, &change.grants, personal);
    put(&mut state.revisits, &change.revisits, personal);
    for key in &change.aged {
        if let Some(claim) = state.claims.get(key) {
            state.claims.put(Claim { announced: claim.stage_at(entry.at), ..claim.clone() });
        }
    }
    if entry.r#type == EntryType::Checkpoint {
        state.last_checkpoint_at = Some(entry.at);
    }
}

fn put<R: Record>(table: &mut Table<R>, records: &[R], personal: Option<&Personal>) {
    for record in records {
        let mut record = record.clone();
        if let Some(personal) = personal {
            record.attach(personal);
        }
        table.put(record);
    }
}
