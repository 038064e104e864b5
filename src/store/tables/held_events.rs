//! The events that sum up a series of slices. They commit with each slice, and go out with the last.

use crate::store::db::sql::sql;
use crate::store::{Connection, Result};
use domain::answers::event::{NewEvent, Summary};
use domain::limits;
use domain::types::names::Email;
use domain::types::time::Time;

type Held = Vec<(Summary, Vec<Email>)>;

pub async fn take(db: &mut Connection, series: &str, now: Time) -> Result<Vec<NewEvent>> {
    let held =
        db.first(sql!("DELETE FROM held_events WHERE id = ? RETURNING doc", series), |row| row.json::<Held>(0)).await?;
    Ok(held
        .into_iter()
        .flatten()
        .map(|(summary, mail_to)| NewEvent { at: now, data: summary.into(), mail_to })
        .collect())
}

/// Takes the summaries out of `events`.
pub async fn hold(db: &mut Connection, series: &str, events: &mut Vec<NewEvent>, now: Time) -> Result<()> {
    let mut held = Held::new();
    events.retain(|event| event.data.as_summary().map(|summary| held.push((summary, event.mail_to.clone()))).is_none());
    if !held.is_empty() {
        db.execute(sql!(
            "INSERT INTO held_events (id, doc, at) VALUES (?, ?, ?)",
            series,
            serde_json::to_string(&held)?,
            now
        ))
        .await?;
    }
    Ok(())
}

/// The series that broke off, and that no import will carry on.
pub async fn abandoned(db: &mut Connection, now: Time) -> Result<Vec<String>> {
    let query = "SELECT id FROM held_events WHERE at <= ? AND id NOT IN (SELECT id FROM imports)";
    db.all(sql!(query, now - 6 * limits::SLICE_LEASE), |row| row.get(0)).await
}
