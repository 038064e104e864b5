//! Imports that are stored whole and applied a slice at a time.

use crate::store::db::sql::{Sql, sql};
use crate::store::{Connection, Database, Result};
use domain::decide::import::Slice;
use domain::limits;
use domain::records::people::Caller;
use domain::types::time::Time;

async fn write(database: &Database, statement: Sql) -> Result<u64> {
    database.write_aside(async |db| db.execute(statement).await).await
}

/// Until it is accepted it is only thrown away if it is left, so it gets as long as an upload may take.
pub async fn begin(database: &Database, id: &str, caller: &Caller, now: Time) -> Result<()> {
    let insert = "INSERT INTO imports (id, actor, role, accepted, due_at) VALUES (?, ?, ?, 0, ?)";
    write(database, sql!(insert, id, caller.actor.to_string(), caller.role.as_str(), now + limits::IMPORT_TIME))
        .await
        .map(drop)
}

pub async fn add_slice(database: &Database, id: &str, place: usize, slice: &Slice) -> Result<()> {
    let insert = "INSERT INTO import_slices (import_id, place, doc) VALUES (?, ?, ?)";
    write(database, sql!(insert, id, place, serde_json::to_string(slice)?)).await.map(drop)
}

/// From here on it will be applied, whatever happens. Returns false if it took too long, and is being thrown away.
pub async fn accept(database: &Database, id: &str, now: Time) -> Result<bool> {
    let update = "UPDATE imports SET accepted = 1, due_at = ? WHERE id = ? AND due_at > ? AND accepted = 0";
    Ok(write(database, sql!(update, now + limits::SLICE_LEASE, id, now)).await? == 1)
}

pub async fn next_slice(db: &mut Connection, id: &str) -> Result<Option<(u64, Slice)>> {
    let query = sql!("SELECT place, doc FROM import_slices WHERE import_id = ? ORDER BY place LIMIT 1", id);
    db.first(query, |row| Ok((row.count(0)?, row.json(1)?))).await
}

/// Under the lock, so that a slice is applied once. Returns false if another replica has applied it.
pub async fn use_slice(db: &mut Connection, id: &str, place: u64, now: Time) -> Result<bool> {
    db.execute(sql!("UPDATE imports SET due_at = ? WHERE id = ?", now + limits::SLICE_LEASE, id)).await?;
    Ok(db.execute(sql!("DELETE FROM import_slices WHERE import_id = ? AND place = ?", id, place)).await? == 1)
}

/// For a server that has just started. SQLite has no other replica whose lease it would have to wait out.
pub async fn take_over(database: &Database) -> Result<()> {
    if !database.read().await?.is_postgres() {
        write(database, sql!("UPDATE imports SET due_at = 0 WHERE accepted = 1")).await?;
    }
    Ok(())
}

/// Those that nobody is working on, with their callers. One that was never accepted has none.
pub async fn left(db: &mut Connection, now: Time) -> Result<Vec<(String, Option<Caller>)>> {
    db.all(sql!("SELECT id, actor, role, accepted FROM imports WHERE due_at <= ? ORDER BY id", now), |row| {
        let caller = Caller { actor: row.parsed(1)?, role: row.parsed(2)? };
        Ok((row.get(0)?, Some(caller).filter(|_| row.count(3).is_ok_and(|accepted| accepted == 1))))
    })
    .await
}

pub async fn forget(database: &Database, id: &str) -> Result<()> {
    write(database, sql!("UPDATE imports SET accepted = -1 WHERE id = ?", id)).await?;
    let one_slice = "DELETE FROM import_slices WHERE import_id = ? AND place = (SELECT MIN(place) FROM import_slices WHERE import_id = ?)";
    while write(database, sql!(one_slice, id, id)).await? > 0 {}
    write(database, sql!("DELETE FROM imports WHERE id = ?", id)).await.map(drop)
}
