//! Reads the rows that the index of subjects is built from, and the claims that a search of that index finds.

use super::claims::{SELECT_RESOLVED, Scope, from, resolved};
use super::history;
use crate::store::db::row::Row;
use crate::store::db::sql::{one_of, sql, texts};
use crate::store::{Connection, Result};
use domain::claim::state::ResolvedClaim;
use domain::limits;
use domain::types::time::Time;
use std::collections::HashMap;
use std::sync::Arc;

pub struct Described {
    pub key: String,
    /// The subject is `None` if the claim has none, or is retired.
    pub subject: Option<String>,
    pub stems: String,
    pub customer: Option<String>,
}

const SELECT: &str = "SELECT id, CASE WHEN retired = 0 THEN subject END, stems, customer";

fn described(row: &Row) -> Result<Described> {
    Ok(Described { key: row.get(0)?, subject: row.get(1)?, stems: row.get(2)?, customer: row.get(3)? })
}

pub async fn page_of_all(db: &mut Connection, after: &str) -> Result<Vec<Described>> {
    db.all(sql!(format!("{SELECT} FROM claims WHERE id > ? ORDER BY id LIMIT ?"), after, limits::PAGE_MAX), described)
        .await
}

/// Reads the next page of changes after `seq`. Returns its last entry's `seq`, and the claims' versions in order.
pub async fn changed_after(db: &mut Connection, seq: u64) -> Result<(Option<u64>, Vec<Described>)> {
    let last = history::end_of_page(db, seq, Time::END).await?;
    let query = sql!(
        format!("{SELECT} FROM claims_versions WHERE seq > ? AND seq <= ? ORDER BY seq"),
        seq,
        last.unwrap_or(seq)
    );
    Ok((last, db.all(query, described).await?))
}

/// Returns claims in the order of `keys`. A claim that was retired or made private since it was found is left out.
pub async fn claims_of(db: &mut Connection, keys: &[Arc<str>], scope: Scope<'_>) -> Result<Vec<ResolvedClaim>> {
    let query = sql!(SELECT_RESOLVED).then(from(None)).then(sql!("AND c.retired = 0 AND")).then(scope.condition());
    let mut found = db.all(query.then(sql!("AND")).then(one_of("c.id", texts(keys))), resolved).await?;
    let places: HashMap<&str, usize> = keys.iter().map(|key| &**key).zip(0..).collect();
    found.sort_by_key(|resolved| places.get(&*resolved.claim.key).copied());
    Ok(found)
}
