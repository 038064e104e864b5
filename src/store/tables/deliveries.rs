//! The deliveries of events to webhooks and mailboxes. A replica leases a row by moving its due time.

use std::time::Duration;

use serde::Serialize;
use utoipa::ToSchema;

use crate::store::db::row::Row;
use crate::store::db::sql::{Insert, params, sql};
use crate::store::{Connection, Database, Result};
use domain::answers::event::{Event, NewEvent};
use domain::limits;
use domain::records::webhook::EventType;
use domain::types::ids::{EVENT_PREFIX, id_number, numbered_id};
use domain::types::serde_text::string_enum;
use domain::types::time::Time;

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
    #[serde(skip)]
    pub unknown_keys: u64,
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

const SELECT: &str = "SELECT target, event_id, (SELECT type FROM events e WHERE e.id = event_id), status, attempts, detail, at, due_at, unknown_keys FROM deliveries";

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
        unknown_keys: row.count(8)?,
    })
}

pub(crate) fn owing(owed: Vec<(&str, u64, &NewEvent)>) -> Insert {
    let rows = owed.into_iter().map(|(target, id, event)| {
        params![target, id, event.at, 0_u64, DeliveryStatus::Pending.as_str(), event.at, event.data.unknown_keys()]
    });
    Insert::new(
        "deliveries",
        &["target", "event_id", "due_at", "attempts", "status", "at", "unknown_keys"],
        rows.collect(),
    )
}

pub async fn targets_due(db: &mut Connection, now: Time) -> Result<Vec<String>> {
    db.all(sql!("SELECT DISTINCT target FROM deliveries WHERE due_at <= ?", now), |row| row.get(0)).await
}

/// Leases the oldest delivery that is due to this target. Those about unknown keys come last.
/// Returns `None` if none is due, or if another replica gets there first.
pub async fn lease_next(database: &Database, target: &str, now: Time, until: Time) -> Result<Option<Delivery>> {
    let oldest = sql!(
        format!("{SELECT} WHERE target = ? AND due_at <= ? ORDER BY unknown_keys, due_at, event_id LIMIT 1"),
        target,
        now
    );
    let Some(due) = database.read().await?.first(oldest, delivery).await? else { return Ok(None) };
    let lease =
        "UPDATE deliveries SET due_at = ?, attempts = attempts + 1 WHERE target = ? AND event_id = ? AND due_at = ?";
    let lease = sql!(lease, until, target, due.event_number, due.next_attempt_at);
    let won = database.write_aside(async |db| db.execute(lease).await).await? == 1;
    Ok(won.then(|| Delivery { attempts: due.attempts + 1, ..due }))
}

/// Returns whether an event of the same type, from shortly before `event`, has gone or is going to this target.
pub async fn follows_another(db: &mut Connection, target: &str, event: &Event, within: Duration) -> Result<bool> {
    let query = "SELECT COUNT(*) FROM deliveries d JOIN events e ON e.id = d.event_id \
        WHERE d.target = ? AND d.event_id < ? AND d.status IN ('pending', 'delivered') AND e.type = ? AND e.at > ?";
    let number = id_number(EVENT_PREFIX, &event.id).unwrap_or(0);
    let query = sql!(query, target, number, event.r#type.as_str(), event.at - within);
    Ok(db.one(query, |row| row.count(0)).await? > 0)
}

pub async fn record_attempt(database: &Database, attempt: &Delivery) -> Result<()> {
    let update = "UPDATE deliveries SET status = ?, detail = ?, at = ?, due_at = ? WHERE target = ? AND event_id = ?";
    let Delivery { status, detail, at, next_attempt_at, target, event_number, .. } = attempt;
    let update =
        sql!(update, status.as_str(), detail.as_deref(), *at, *next_attempt_at, target.as_str(), *event_number);
    database.write_aside(async |db| db.execute(update).await.map(drop)).await
}

/// Counts of what a target has been told, and is still to be told, about keys that are not in the register.
pub struct UnknownKeys {
    pub told_lately: u64,
    pub waiting: u64,
    pub keys_waiting: u64,
    pub last_waiting: u64,
}

const ABOUT_UNKNOWN_KEYS: &str = "WHERE target = ? AND unknown_keys > 0";

pub async fn unknown_keys(db: &mut Connection, target: &str, since: Time) -> Result<UnknownKeys> {
    let told = format!("SELECT COUNT(*) FROM deliveries {ABOUT_UNKNOWN_KEYS} AND status = 'delivered' AND at > ?");
    let waiting = "SELECT COUNT(*), CAST(COALESCE(SUM(unknown_keys), 0) AS BIGINT), COALESCE(MAX(event_id), 0)";
    let query = sql!(
        format!("{waiting}, ({told}) FROM deliveries {ABOUT_UNKNOWN_KEYS} AND due_at IS NOT NULL"),
        target,
        since,
        target
    );
    db.one(query, |row| {
        Ok(UnknownKeys {
            waiting: row.count(0)?,
            keys_waiting: row.count(1)?,
            last_waiting: row.count(2)?,
            told_lately: row.count(3)?,
        })
    })
    .await
}

/// Puts off all the target's waiting deliveries about unknown keys.
/// Leasing `leased` counted as an attempt although nothing was sent, so that count is taken back.
pub async fn put_off_unknown_keys(database: &Database, leased: &Delivery, until: Time) -> Result<()> {
    let update = format!(
        "UPDATE deliveries SET due_at = ?, attempts = attempts - CASE WHEN event_id = ? THEN 1 ELSE 0 END {ABOUT_UNKNOWN_KEYS} AND due_at IS NOT NULL"
    );
    let update = sql!(update, until, leased.event_number, leased.target.as_str());
    database.write_aside(async |db| db.execute(update).await.map(drop)).await
}

pub async fn drop_summed_up(database: &Database, summary: &Delivery, last: u64) -> Result<()> {
    let update = format!(
        "UPDATE deliveries SET status = 'dropped', due_at = NULL, detail = ? {ABOUT_UNKNOWN_KEYS} AND due_at IS NOT NULL AND event_id <= ?"
    );
    let update = sql!(update, format!("It was summed up in {}.", summary.event_id), summary.target.as_str(), last);
    database.write_aside(async |db| db.execute(update).await.map(drop)).await
}

/// Returns the id of the lease that falls due when the pause that an endpoint has asked for ends.
pub fn pause_of(target: &str) -> String {
    format!("rest:{target}")
}

/// Returns a target's deliveries, newest first.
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

pub async fn last_attempt_failed(db: &mut Connection, target: &str) -> Result<bool> {
    let query =
        "SELECT status FROM deliveries WHERE target = ? AND attempts > 0 ORDER BY at DESC, event_id DESC LIMIT 1";
    Ok(db.first(sql!(query, target), |row| Ok(matches!(row.get(0)?, "pending" | "failed"))).await?.unwrap_or(false))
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
