//! Queries over the reviews of checks.

use super::checks::SeqRange;
use crate::store::db::sql::{Param, ints, one_of, params, sql};
use crate::store::{Connection, Result};
use domain::ledger::entry::Entry;
use domain::records::review::ReviewVerdict;

pub const COLUMNS: &[&str] = &["seq", "check_seq", "verdict"];

pub fn row(entry: &Entry) -> Option<Vec<Param>> {
    entry.change.review.as_ref().map(|review| params![entry.seq, review.check_seq, review.verdict.as_str()])
}

/// Returns the `seq` of every review of these checks.
pub async fn all_of(db: &mut Connection, checks: &[u64]) -> Result<Vec<u64>> {
    let query = sql!("SELECT seq FROM reviews WHERE").then(one_of("check_seq", ints(checks.iter().copied())));
    db.all(query, |row| row.count(0)).await
}

/// Returns the `seq` of each check's latest review.
pub async fn latest_of(db: &mut Connection, checks: impl IntoIterator<Item = u64>) -> Result<Vec<u64>> {
    let query = sql!("SELECT MAX(seq) FROM reviews WHERE").then(one_of("check_seq", ints(checks)));
    db.all(query.then(sql!("GROUP BY check_seq")), |row| row.count(0)).await
}

/// Counts the reviewed checks by their latest review's verdict, whether they were allowed, and whether they were sent.
pub async fn count(db: &mut Connection, span: SeqRange) -> Result<Vec<(ReviewVerdict, u64, bool, bool)>> {
    let query = "SELECT r.verdict, COUNT(*), c.allowed, COALESCE(o.outcome, '') FROM reviews r \
        JOIN checks c ON c.seq = r.check_seq LEFT JOIN outcomes o ON o.check_seq = c.seq \
        WHERE r.seq IN (SELECT MAX(seq) FROM reviews WHERE check_seq BETWEEN ? AND ? GROUP BY check_seq) GROUP BY 1, 3, 4";
    db.all(sql!(query, span.first, span.last), |row| {
        Ok((row.parsed(0)?, row.count(1)?, row.count(2)? == 1, row.get::<&str>(3)? == "sent"))
    })
    .await
}
