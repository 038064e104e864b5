//! What is owed to webhooks and mailboxes. A row is leased by moving its due time.

use serde::Serialize;
use utoipa::ToSchema;

use crate::domain::limits;
use crate::domain::records::webhook::EventType;
use crate::domain::types::ids::{EVENT_PREFIX, numbered_id};
use crate::domain::types::serde_text::string_enum;
use crate::domain::types::time::Time;
use crate::store::db::row::Row;
use crate::store::db::sql::{Insert, params, sql};
use crate::store::{Connection, Database, Result};

string_enum! {
    /// `dropped`: there was no longer anyone to tell, or anything to tell them.
    DeliveryStatus { Pending = "pending", Delivered = "delivered", Failed = "failed", Dropped = "dropped" }
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Delivery {
    #[serde(skip)]
    pub target: String,
    #[serde(skip)]
    pub event_number: u64,
    pub event_id: String,
    pub r#type: EventType,
    pub status: DeliveryStatus,
    pub attempts: u64,
    /// How the last attempt went.
    pub detail: Option<String>,
    /// Of the last attempt, or of the event if there has been none.
    pub at: Time,
    pub next_attempt_at: Option<Time>,
}

const SELECT: &str = "SELECT target, event_id, (SELECT type FROM events e WHERE e.id = event_id), status, attempts, detail, at, due_at FROM deliveries";

fn delivery(row: &Row) -> Result<Delivery> {
    Ok(Delivery {
        target: row.get(0)?,
        event_number: row.count(1)?,
        event_id: numbered_id(EVENT_PREFIX, row.count(1)?),
        r#type: row.parsed(2)?,
        status: row.parsed(3)?,
        attempts: row.count(4)?,
        detail: row.get(5)?,
        at: Time(row.get(6)?),
        next_attempt_at: row.time(7)?,
    })
}

pub(crate) fn owing(owed: Vec<(&str, u64, Time)>) -> Insert {
    let rows = owed
        .into_iter()
        .map(|(target, event, at)| params![target, event, at, 0_u64, DeliveryStatus::Pending.as_str(), at]);
    Insert::new("deliveries", &["target", "event_id", "due_at", "attempts", "status", "at"], rows.collect())
}

pub async fn targets_due(db: &mut Connection, now: Time) -> Result<Vec<String>> {
    db.all(sql!("SELECT DISTINCT target FROM deliveries WHERE due_at <= ?", now), |row| row.get(0)).await
}

/// Takes the oldest delivery that is due to this target, unless another replica gets there first.
pub async fn lease_next(database: &Database, target: &str, now: Time, until: Time) -> Result<Option<Delivery>> {
    let oldest =
        sql!(format!("{SELECT} WHERE target = ? AND due_at <= ? ORDER BY due_at, event_id LIMIT 1"), target, now);
    let Some(due) = database.read().await?.first(oldest, delivery).await? else { return Ok(None) };
    let lease =
        "UPDATE deliveries SET due_at = ?, attempts = attempts + 1 WHERE target = ? AND event_id = ? AND due_at = ?";
    let lease = sql!(lease, until, target, due.event_number, due.next_attempt_at);
    let won = database.write_aside(async |db| db.execute(lease).await).await? == 1;
    Ok(won.then(|| Delivery { attempts: due.attempts + 1, ..due }))
}

pub async fn record_attempt(database: &Database, attempt: &Delivery) -> Result<()> {
    let update = "UPDATE deliveries SET status = ?, detail = ?, at = ?, due_at = ? WHERE target = ? AND event_id = ?";
    let Delivery { status, detail, at, next_attempt_at, target, event_number, .. } = attempt;
    let update =
        sql!(update, status.as_str(), detail.as_deref(), *at, *next_attempt_at, target.as_str(), *event_number);
    database.write_aside(async |db| db.execute(update).await.map(drop)).await
}

/// Newest first.
pub async fn recent(db: &mut Connection, target: &str, before: Option<u64>, limit: usize) -> Result<Vec<Delivery>> {
    let query = sql!(format!("{SELECT} WHERE target = ?"), target).and("event_id < ?", before);
    db.all(query.then(sql!("ORDER BY event_id DESC LIMIT ?", limit)), delivery).await
}

const UNDELIVERED: &str = "WHERE target = ? AND status IN ('pending', 'failed')";

pub async fn undelivered(db: &mut Connection, target: &str, limit: usize) -> Result<(Vec<Delivery>, u64)> {
    let latest =
        db.all(sql!(format!("{SELECT} {UNDELIVERED} ORDER BY event_id DESC LIMIT ?"), target, limit), delivery).await?;
    Ok((
        latest,
        db.one(sql!(format!("SELECT COUNT(*) FROM deliveries {UNDELIVERED}"), target), |row| row.count(0)).await?,
    ))
}

pub async fn make_due(database: &Database, target: &str, now: Time) -> Result<()> {
    let update = sql!(format!("UPDATE deliveries SET status = 'pending', due_at = ? {UNDELIVERED}"), now, target);
    database.write_aside(async |db| db.execute(update).await.map(drop)).await
}

pub async fn count_pending(db: &mut Connection) -> Result<u64> {
    db.one(sql!("SELECT COUNT(*) FROM deliveries WHERE due_at IS NOT NULL"), |row| row.count(0)).await
}

pub async fn forget_old(database: &Database, now: Time) -> Result<()> {
    let old = sql!("DELETE FROM deliveries WHERE due_at IS NULL AND at < ?", now - limits::DELIVERIES_KEPT);
    database.write_aside(async |db| db.execute(old).await.map(drop)).await
}
