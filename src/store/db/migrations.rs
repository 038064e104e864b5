//! Brings a database up to this version, in one transaction and under a lock.
//!
//! sqlx's own migrator takes no lock on SQLite, where a command and a server may start together.

use super::sql::sql;
use crate::store::{Connection, Result, StoreError};

/// Each migration has a script for SQLite and one for PostgreSQL. The list is only ever appended to.
const SCRIPTS: [(&str, &str); 8] = [
    (
        include_str!("../../../migrations/sqlite/0001_register.sql"),
        include_str!("../../../migrations/postgres/0001_register.sql"),
    ),
    (
        include_str!("../../../migrations/sqlite/0002_claim_changes.sql"),
        include_str!("../../../migrations/postgres/0002_claim_changes.sql"),
    ),
    (
        include_str!("../../../migrations/sqlite/0003_price_book.sql"),
        include_str!("../../../migrations/postgres/0003_price_book.sql"),
    ),
    (
        include_str!("../../../migrations/sqlite/0004_slices.sql"),
        include_str!("../../../migrations/postgres/0004_slices.sql"),
    ),
    (
        include_str!("../../../migrations/sqlite/0005_keeping.sql"),
        include_str!("../../../migrations/postgres/0005_keeping.sql"),
    ),
    (
        include_str!("../../../migrations/sqlite/0006_conditions.sql"),
        include_str!("../../../migrations/postgres/0006_conditions.sql"),
    ),
    (
        include_str!("../../../migrations/sqlite/0007_work.sql"),
        include_str!("../../../migrations/postgres/0007_work.sql"),
    ),
    (
        include_str!("../../../migrations/sqlite/0008_reviews.sql"),
        include_str!("../../../migrations/postgres/0008_reviews.sql"),
    ),
];

pub const COUNT: usize = SCRIPTS.len();

pub async fn pending(db: &mut Connection) -> Result<usize> {
    if !db.has_table("schema_versions").await? {
        return Ok(COUNT);
    }
    let applied = db.one(sql!("SELECT COALESCE(MAX(version), 0) FROM schema_versions"), |row| row.count(0)).await?;
    usize::try_from(applied).ok().and_then(|applied| COUNT.checked_sub(applied)).ok_or_else(|| {
        StoreError::Unusable(format!(
            "this database was written by a newer version (schema {applied}, and this program knows {COUNT}). It was not changed. Upgrade claims-register."
        ))
    })
}

pub async fn run(db: &mut Connection, register_id: &str) -> Result<()> {
    db.lock_schema().await?;
    let is_new = pending(db).await? == COUNT;
    up_to(db, COUNT).await?;
    if is_new {
        db.execute(sql!(
            "INSERT INTO head (register_id, seq, at, revision, event_id) VALUES (?, 0, 0, 0, 0)",
            register_id
        ))
        .await?;
    }
    db.script("COMMIT").await.map(drop)
}

/// Applies the missing migrations up to `version`, inside the caller's transaction.
pub(super) async fn up_to(db: &mut Connection, version: usize) -> Result<()> {
    let applied = COUNT - pending(db).await?;
    if applied == 0 {
        db.script("CREATE TABLE schema_versions (version BIGINT PRIMARY KEY)").await?;
    }
    for (index, (sqlite, postgres)) in SCRIPTS.into_iter().enumerate().take(version).skip(applied) {
        db.script(if db.is_postgres() { postgres } else { sqlite }).await?;
        db.execute(sql!("INSERT INTO schema_versions VALUES (?)", index + 1)).await?;
    }
    Ok(())
}
