//! Queries over scheduled values.

use super::claims::{SELECT_RESOLVED, from, resolved};
use crate::store::db::sql::{one_of, sql, texts};
use crate::store::{Connection, Result};
use domain::claim::state::ResolvedClaim;
use domain::limits;
use domain::types::names::{ClaimKey, Email};
use domain::types::time::Time;

pub async fn keys_due(db: &mut Connection, now: Time) -> Result<Vec<ClaimKey>> {
    db.all(sql!("SELECT id FROM claims WHERE next_at <= ? ORDER BY next_at LIMIT ?", now, limits::IMPORT_ROWS), |row| {
        row.parsed(0)
    })
    .await
}

/// Returns these owners' claims that have a scheduled value to come, the soonest first.
pub async fn coming(db: &mut Connection, owners: &[Email], now: Time, limit: usize) -> Result<Vec<ResolvedClaim>> {
    let query = sql!(SELECT_RESOLVED)
        .then(from(None))
        .then(sql!("AND c.next_at > ? AND", now))
        .then(one_of("c.owner", texts(owners)));
    db.all(query.then(sql!("ORDER BY c.next_at, c.id LIMIT ?", limit)), resolved).await
}
