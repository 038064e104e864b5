//! Large work that has been accepted, in its order, and the slices that it goes through.
//!
//! A function here that takes a connection and writes is called under the writer's lock.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::store::db::row::Row;
use crate::store::db::sql::{Sql, sql};
use crate::store::{Connection, Database, Result};
use domain::decide::work::{Lane, Work};
use domain::limits;
use domain::records::people::Caller;
use domain::types::time::Time;

const SELECT: &str = "SELECT id, actor, role, at, task, steps, progress FROM work";

fn read(row: &Row) -> Result<Work> {
    Ok(Work {
        id: row.get(0)?,
        caller: Caller { actor: row.parsed(1)?, role: row.parsed(2)? },
        at: Time(row.get(3)?),
        task: row.json(4)?,
        steps: row.count(5)?,
        progress: row.json(6)?,
    })
}

/// Puts the work last in its lane. From then on it will be done, whatever happens.
pub async fn accept(db: &mut Connection, work: &Work) -> Result<()> {
    let insert = "INSERT INTO work (id, lane, place, actor, role, at, task, steps, progress, stepped_at, is_open) \
        SELECT ?, ?, COALESCE(MAX(place), 0) + 1, ?, ?, ?, ?, 0, ?, 0, 1 FROM work";
    let (task, progress) = (serde_json::to_string(&work.task)?, serde_json::to_string(&work.progress)?);
    let (lane, Caller { actor, role }) = (work.task.lane().as_str(), &work.caller);
    db.execute(sql!(insert, &*work.id, lane, actor.to_string(), role.as_str(), work.at, task, progress)).await.map(drop)
}

pub async fn get(db: &mut Connection, id: &str) -> Result<Work> {
    db.one(sql!(format!("{SELECT} WHERE id = ?"), id), read).await
}

pub async fn place_of(db: &mut Connection, id: &str) -> Result<u64> {
    db.one(sql!("SELECT place FROM work WHERE id = ?", id), |row| row.count(0)).await
}

/// Returns the place of the lane's last unfinished work, or `None` if the lane is clear.
pub async fn last_place(db: &mut Connection, lane: Lane) -> Result<Option<u64>> {
    let query = "SELECT place FROM work WHERE is_open = 1 AND lane = ? ORDER BY place DESC LIMIT 1";
    db.first(sql!(query, lane.as_str()), |row| row.count(0)).await
}

/// Returns the work whose turn it is in the lane, unless that work comes after `place`.
pub async fn first_up_to(db: &mut Connection, lane: Lane, place: u64) -> Result<Option<Work>> {
    let query = format!("{SELECT} WHERE is_open = 1 AND lane = ? AND place <= ? ORDER BY place LIMIT 1");
    db.first(sql!(query, lane.as_str(), place), read).await
}

/// Returns the lanes that have unfinished work, none of which has moved lately.
pub async fn lanes_standing_still(db: &mut Connection, now: Time) -> Result<Vec<Lane>> {
    let query = "SELECT lane FROM work WHERE is_open = 1 GROUP BY lane HAVING MAX(stepped_at) <= ?";
    db.all(sql!(query, now - limits::WORK_STANDSTILL), |row| row.parsed(0)).await
}

/// Claims the work's next step. Returns false if another process has taken it.
pub async fn take_step(db: &mut Connection, work: &Work) -> Result<bool> {
    let update = "UPDATE work SET steps = steps + 1 WHERE id = ? AND steps = ? AND is_open = 1";
    Ok(db.execute(sql!(update, &*work.id, work.steps)).await? == 1)
}

pub async fn save_step(db: &mut Connection, work: &Work, is_last: bool, now: Time) -> Result<()> {
    let update = "UPDATE work SET task = ?, progress = ?, stepped_at = ?, is_open = ? WHERE id = ?";
    let (task, progress) = (serde_json::to_string(&work.task)?, serde_json::to_string(&work.progress)?);
    db.execute(sql!(update, task, progress, now, u64::from(!is_last), &*work.id)).await?;
    if is_last {
        db.execute(sql!("DELETE FROM work_slices WHERE work = ?", &*work.id)).await?;
    }
    Ok(())
}

fn saving(work: &str, place: u64, slice: &impl Serialize, now: Time) -> Result<Sql> {
    let upsert = "INSERT INTO work_slices (work, place, at, doc) VALUES (?, ?, ?, ?) \
        ON CONFLICT (work, place) DO UPDATE SET doc = excluded.doc";
    Ok(sql!(upsert, work, place, now, serde_json::to_string(slice)?))
}

/// Stores a slice before its work is accepted. Each slice is a write of its own, so that checks can come between them.
pub async fn store_slice(database: &Database, work: &str, place: u64, slice: &impl Serialize, now: Time) -> Result<()> {
    let save = saving(work, place, slice, now)?;
    database.write_aside(async |db| db.execute(save).await.map(drop)).await
}

pub async fn save_slice(db: &mut Connection, work: &str, place: u64, slice: &impl Serialize, now: Time) -> Result<()> {
    db.execute(saving(work, place, slice, now)?).await.map(drop)
}

/// Returns `None` past the last slice, or if another process has taken the step.
pub async fn slice<T: DeserializeOwned>(db: &mut Connection, work: &Work, place: u64) -> Result<Option<T>> {
    // Once another process has taken the step, the slice may hold something else.
    let query =
        "SELECT s.doc FROM work_slices s JOIN work w ON w.id = s.work WHERE w.id = ? AND w.steps = ? AND s.place = ?";
    db.first(sql!(query, &*work.id, work.steps, place), |row| row.json(0)).await
}

/// Removes work that has ended, and the slices of work that was never accepted.
pub async fn forget_old(database: &Database, now: Time) -> Result<()> {
    let write = async |statement| database.write_aside(async |db| db.execute(statement).await).await;
    let long_ago = now - limits::ENDED_WORK_KEPT;
    write(sql!("DELETE FROM work WHERE is_open = 0 AND stepped_at <= ?", long_ago)).await?;
    let one_slice = "DELETE FROM work_slices WHERE (work, place) IN \
        (SELECT work, place FROM work_slices WHERE at <= ? AND work NOT IN (SELECT id FROM work) LIMIT 1)";
    while write(sql!(one_slice, long_ago)).await? > 0 {}
    Ok(())
}

/// Stores `filler` as a slice of no work, and removes it again. That fails if the disk is full.
pub async fn try_writing(database: &Database, filler: String) -> Result<()> {
    store_slice(database, "", 0, &filler, Time::default()).await?;
    database.write_aside(async |db| db.execute(sql!("DELETE FROM work_slices WHERE work = ''")).await.map(drop)).await
}
