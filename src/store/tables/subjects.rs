//! What the index of subjects is built from, and the claims of the subjects that it finds.

use super::claims::{SELECT_RESOLVED, Scope, from, resolved};
use super::history;
use crate::domain::claim::state::ResolvedClaim;
use crate::domain::limits;
use crate::domain::types::time::Time;
use crate::store::db::row::Row;
use crate::store::db::sql::{one_of, sql, texts};
use crate::store::{Connection, Result};

pub struct Described {
    pub key: String,
    /// `None` also for a retired claim.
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

/// The last of the next entries after `seq`, and the claims as those left them, in order.
pub async fn changed_after(db: &mut Connection, seq: u64) -> Result<(Option<u64>, Vec<Described>)> {
    let last = history::end_of_page(db, seq, Time::END).await?;
    let query = sql!(
        format!("{SELECT} FROM claims_versions WHERE seq > ? AND seq <= ? ORDER BY seq"),
        seq,
        last.unwrap_or(seq)
    );
    Ok((last, db.all(query, described).await?))
}

/// The first live claims of each subject, in the order of the subjects.
pub async fn claims_of(db: &mut Connection, subjects: &[&str], scope: Scope<'_>) -> Result<Vec<ResolvedClaim>> {
    let numbered = sql!("SELECT c.id, ROW_NUMBER() OVER (PARTITION BY c.subject ORDER BY c.id) AS place FROM claims c WHERE c.retired = 0 AND")
        .then(one_of("c.subject", texts(subjects)))
        .then(sql!("AND"))
        .then(scope.condition());
    let query = sql!(SELECT_RESOLVED).then(from(None)).then(sql!("AND c.id IN (SELECT id FROM (")).then(numbered);
    let mut found =
        db.all(query.then(sql!(") numbered WHERE place <= ?) ORDER BY c.id", limits::CARD_CLAIMS)), resolved).await?;
    found.sort_by_cached_key(|resolved| {
        subjects.iter().position(|subject| resolved.claim.subject.as_deref() == Some(subject))
    });
    Ok(found)
}
