//! Queries over escalations.

use super::records;
use crate::store::db::sql::{one_of, sql, texts};
use crate::store::{Connection, Result};
use domain::limits;
use domain::records::escalation::{Escalation, EscalationStatus};
use domain::types::names::Email;
use domain::types::time::Time;

/// Lists escalations, newest first.
pub async fn list(
    db: &mut Connection,
    status: Option<EscalationStatus>,
    before: Option<&str>,
    limit: usize,
) -> Result<Vec<Escalation>> {
    let filter = sql!("WHERE TRUE").and("status = ?", status.map(EscalationStatus::as_str)).and("id < ?", before);
    records::select(db, filter.then(sql!("ORDER BY id DESC LIMIT ?", limit))).await
}

pub async fn open_on(db: &mut Connection, key: &str) -> Result<Option<Escalation>> {
    Ok(records::select(db, sql!("WHERE open_key = ?", key)).await?.pop())
}

/// Returns the open escalations on these owners' claims, oldest first. For an admin, `keepers` lists all who can own a
/// claim. The result then also has the escalations that have no owner or were left for a day, and last of all those on
/// keys that are not in the register.
pub async fn waiting_on(
    db: &mut Connection,
    owners: &[Email],
    keepers: Option<&[Email]>,
    limit: usize,
) -> Result<Vec<Escalation>> {
    let owned_by = |owners| {
        sql!("EXISTS (SELECT 1 FROM claims c WHERE c.id = t.open_key AND c.retired = 0 AND")
            .then(one_of("c.owner", texts(owners)))
            .then(sql!(")"))
    };
    let mut query = sql!("WHERE open_key IS NOT NULL AND (").then(owned_by(owners));
    if let Some(keepers) = keepers {
        query = query.then(sql!("OR widen_at IS NULL OR NOT")).then(owned_by(keepers));
    }
    records::select(
        db,
        query.then(sql!(") ORDER BY (SELECT c.id FROM claims c WHERE c.id = t.open_key) IS NULL, id LIMIT ?", limit)),
    )
    .await
}

pub async fn left_too_long(db: &mut Connection, now: Time) -> Result<Vec<String>> {
    db.all(sql!("SELECT id FROM escalations WHERE widen_at <= ? LIMIT ?", now, limits::ENTRY_CLAIMS), |row| row.get(0))
        .await
}

/// Returns the status of each escalation that was opened in a period, and the microseconds until it ended.
pub async fn durations(db: &mut Connection, from: Time, to: Time) -> Result<Vec<(EscalationStatus, Option<i64>)>> {
    let query =
        sql!("SELECT status, ended_at - opened_at FROM escalations WHERE opened_at >= ? AND opened_at < ?", from, to);
    db.all(query, |row| Ok((row.parsed(0)?, row.get(1)?))).await
}
