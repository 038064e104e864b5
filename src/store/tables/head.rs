//! The one row whose lock orders all writes.

use crate::store::db::row::Row;
use crate::store::db::sql::{select, sql};
use crate::store::{Connection, Result, StoreError};
use domain::types::time::Time;

const COLUMNS: &[&str] = &["register_id", "seq", "at", "revision", "event_id", "checkpoint_at"];

#[derive(Clone, Debug, Default)]
pub struct Head {
    pub register_id: String,
    pub seq: u64,
    pub at: Time,
    pub revision: u64,
    pub event_id: u64,
    pub checkpoint_at: Option<Time>,
}

impl Head {
    fn read(row: &Row) -> Result<Self> {
        Ok(Self {
            register_id: row.get(0)?,
            seq: row.count(1)?,
            at: Time(row.get(2)?),
            revision: row.count(3)?,
            event_id: row.count(4)?,
            checkpoint_at: row.time(5)?,
        })
    }
}

pub async fn get(db: &mut Connection) -> Result<Head> {
    db.one(select(COLUMNS).then(sql!("FROM head")), Head::read).await
}

/// Returns the last entry's time, and the database's clock if it has one.
pub async fn times(db: &mut Connection) -> Result<(Time, Option<Time>)> {
    let query = select(&["at", db.clock()]).then(sql!("FROM head"));
    db.one(query, |row| Ok((Time(row.get(0)?), row.time(1)?))).await
}

/// Begins a write and waits for the lock. Returns the head, and the database's clock if it has one.
pub async fn lock(db: &mut Connection) -> Result<(Head, Option<Time>)> {
    let row = db.lock_head(COLUMNS).await?.ok_or_else(|| StoreError::Corrupt("the head row is missing".into()))?;
    Ok((Head::read(&row)?, row.time(COLUMNS.len())?))
}

/// Moves the head and commits in one round trip. A script takes no values, so the numbers are written into its text.
pub async fn commit(db: &mut Connection, moved: Option<&Head>) -> Result<()> {
    let update = moved.map_or(String::new(), |Head { seq, at: Time(at), revision, event_id, checkpoint_at, .. }| {
        let checkpoint_at = checkpoint_at.map_or("NULL".into(), |Time(at)| at.to_string());
        format!("UPDATE head SET seq = {seq}, at = {at}, revision = {revision}, event_id = {event_id}, checkpoint_at = {checkpoint_at};")
    });
    db.script(update + "COMMIT").await.map(drop)
}

pub async fn roll_back(db: &mut Connection) -> Result<()> {
    db.script("ROLLBACK").await.map(drop)
}
