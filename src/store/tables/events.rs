//! Events, numbered under the write lock so that a cursor never skips one.

use serde::de::DeserializeOwned;
use serde_json::json;

use super::deliveries;
use crate::store::db::sql::{Insert, params, sql};
use crate::store::{Connection, Result};
use domain::answers::event::{Event, NewEvent};
use domain::ledger::state::State;
use domain::limits;
use domain::records::webhook::EventType;
use domain::types::ids::{EVENT_PREFIX, numbered_id};
use domain::types::time::Time;

/// Numbers new events and returns their rows, with a delivery for each webhook and addressee.
pub(crate) fn numbered(last_id: &mut u64, new_events: &[NewEvent], state: &State) -> Vec<Insert> {
    let (mut events, mut owed) = (Vec::new(), Vec::new());
    for event in new_events {
        *last_id += 1;
        events.push(params![*last_id, event.at, event.data.kind().as_str(), json!(event.data).to_string()]);
        let webhooks =
            state.webhooks.all().filter(|webhook| webhook.wants(event.data.kind())).map(|webhook| webhook.id.as_str());
        owed.extend(webhooks.chain(event.mail_to.iter().map(|email| &**email)).map(|target| (target, *last_id, event)));
    }
    vec![Insert::new("events", &["id", "at", "type", "data"], events), deliveries::owing(owed)]
}

/// Returns the events after `number`, oldest first, each with its own number.
pub async fn after(db: &mut Connection, number: u64, limit: usize) -> Result<Vec<(u64, Event)>> {
    let query = sql!("SELECT id, at, type, data FROM events WHERE id > ? ORDER BY id LIMIT ?", number, limit);
    db.all(query, |row| {
        let number = row.count(0)?;
        Ok((
            number,
            Event {
                id: numbered_id(EVENT_PREFIX, number),
                at: Time(row.get(1)?),
                r#type: row.parsed(2)?,
                data: row.json(3)?,
            },
        ))
    })
    .await
}

/// Returns the data of the latest events of one type, newest first.
/// Only a fixed number of recent events is searched, since no index has the type.
pub async fn latest<T: DeserializeOwned>(db: &mut Connection, kind: EventType, since: Time) -> Result<Vec<(Time, T)>> {
    let query = "SELECT at, data FROM events WHERE id > (SELECT MAX(id) FROM events) - ? AND type = ? AND at > ? ORDER BY id DESC LIMIT ?";
    let query = sql!(query, limits::HELD_SEARCHED_EVENTS, kind.as_str(), since, limits::PAGE_MAX);
    db.all(query, |row| Ok((Time(row.get(0)?), row.json(1)?))).await
}
