//! Leases on recurring work that only one replica must do. The replica that moves the due time gets the work.

use crate::store::db::sql::sql;
use crate::store::{Connection, Database, Result};
use domain::types::time::Time;

/// Returns `None` if the work has never been done, which means that it is due.
pub async fn due_at(db: &mut Connection, id: &str) -> Result<Option<Time>> {
    db.first(sql!("SELECT due_at FROM leases WHERE id = ?", id), |row| Ok(Time(row.get(0)?))).await
}

pub async fn is_due(db: &mut Connection, id: &str, now: Time) -> Result<bool> {
    Ok(due_at(db, id).await? <= Some(now))
}

const UPSERT: &str =
    "INSERT INTO leases (id, due_at) VALUES (?, ?) ON CONFLICT (id) DO UPDATE SET due_at = excluded.due_at";

pub async fn take(database: &Database, id: &str, now: Time, until: Time) -> Result<bool> {
    let take = sql!(format!("{UPSERT} WHERE leases.due_at <= ?"), id, until, now);
    Ok(database.write_aside(async |db| db.execute(take).await).await? == 1)
}

pub async fn reschedule(database: &Database, id: &str, due_at: Time) -> Result<()> {
    database.write_aside(async |db| db.execute(sql!(UPSERT, id, due_at)).await.map(drop)).await
}
