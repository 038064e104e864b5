//! Queries over grants, watches and revisits.

use super::records::{self, StoredRecord};
use crate::store::db::sql::{one_of, sql, texts};
use crate::store::{Connection, Result};
use domain::limits;
use domain::records::grant::Grant;
use domain::records::revisit::Revisit;
use domain::records::watch::Watch;
use domain::types::time::Time;

/// Lists grants, watches or revisits, newest first. Watches and revisits can be narrowed to one grant.
pub async fn list<R: StoredRecord>(
    db: &mut Connection,
    grant: Option<&str>,
    before: Option<&str>,
    limit: usize,
) -> Result<Vec<R>> {
    records::select(
        db,
        sql!("WHERE TRUE")
            .and("grant_id = ?", grant)
            .and("id < ?", before)
            .then(sql!("ORDER BY id DESC LIMIT ?", limit)),
    )
    .await
}

pub async fn grants_of(db: &mut Connection, watches: &[Watch]) -> Result<Vec<Grant>> {
    records::select(db, sql!("WHERE").then(one_of("id", texts(watches.iter().map(|watch| &watch.grant))))).await
}

/// Returns the watches that are still on. The blind ones, which cannot see their claim's value, come first.
pub async fn live_watches(db: &mut Connection, now: Time, skip: usize, limit: usize) -> Result<Vec<Watch>> {
    let live = "WHERE live_key IS NOT NULL AND (SELECT ends_at FROM grants g WHERE g.id = t.grant_id) > ?";
    records::select(db, sql!(format!("{live} ORDER BY blind_key IS NULL, id DESC LIMIT ? OFFSET ?"), now, limit, skip))
        .await
}

pub async fn revisits_due(db: &mut Connection, now: Time) -> Result<Vec<Revisit>> {
    records::select(db, sql!("WHERE due_at <= ? ORDER BY due_at LIMIT ?", now, limits::PAGE_DEFAULT)).await
}
