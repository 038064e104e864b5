//! Queries over the versions of claims.

use crate::store::db::row::Row;
use crate::store::db::sql::{one_of, sql, texts};
use crate::store::{Connection, Result};
use domain::claim::Claim;
use domain::ledger::entry::EntryType;
use domain::ledger::table::Stamp;
use domain::limits;
use domain::types::names::ClaimKey;
use domain::types::time::Time;

pub struct Version {
    pub stamp: Stamp,
    pub claim: Claim,
}

#[derive(Clone, Copy, Debug)]
pub enum HistoryOrder {
    OldestFirst {
        after_seq: u64,
    },
    NewestFirst,
    /// The versions come newest first, from this entry back.
    UpTo {
        seq: u64,
    },
}

pub async fn of_claim(db: &mut Connection, key: &str, order: HistoryOrder, limit: usize) -> Result<Vec<Version>> {
    let rest = match order {
        HistoryOrder::OldestFirst { after_seq } => sql!("AND seq > ? ORDER BY seq LIMIT ?", after_seq, limit),
        HistoryOrder::NewestFirst => sql!("ORDER BY seq DESC LIMIT ?", limit),
        HistoryOrder::UpTo { seq } => sql!("AND seq <= ? ORDER BY seq DESC LIMIT ?", seq, limit),
    };
    let version = |row: &Row| {
        let note = row.get::<Option<&str>>(5)?.map(|_| row.parsed(5)).transpose()?;
        let stamp =
            Stamp { seq: row.count(1)?, at: Time(row.get(2)?), kind: row.parsed(3)?, actor: row.parsed(4)?, note };
        Ok(Version { stamp, claim: row.json(0)? })
    };
    db.all(sql!("SELECT doc, seq, at, type, actor, note FROM claims_versions WHERE id = ?", key).then(rest), version)
        .await
}

/// Returns the `seq` of the last entry that changed a claim, or 0 if none has.
pub async fn last_change(db: &mut Connection) -> Result<u64> {
    db.one(sql!("SELECT COALESCE(MAX(seq), 0) FROM claims_versions"), |row| row.count(0)).await
}

/// Returns the time at which the first claim was made.
pub async fn first_change_at(db: &mut Connection) -> Result<Option<Time>> {
    Ok(db.first(sql!("SELECT at FROM claims_versions ORDER BY seq LIMIT 1"), |row| row.time(0)).await?.flatten())
}

/// Returns the `seq` of the entry that ends the next page of changes to claims after `seq`.
pub async fn end_of_page(db: &mut Connection, seq: u64, until: Time) -> Result<Option<u64>> {
    let page = "SELECT MAX(seq) FROM (SELECT seq, at FROM claims_versions WHERE seq > ? ORDER BY seq LIMIT ?) next WHERE at <= ?";
    db.one(sql!(page, seq, limits::ENTRY_CLAIMS, until), |row| Ok(row.get::<Option<i64>>(0)?.map(i64::unsigned_abs)))
        .await
}

/// Reads the next page of changes after `seq`. Returns its last entry's `seq`, and the claims' versions in order.
pub async fn changed_after(db: &mut Connection, seq: u64, until: Time) -> Result<Option<(u64, Vec<Claim>)>> {
    let Some(last) = end_of_page(db, seq, until).await? else { return Ok(None) };
    let query = sql!("SELECT doc FROM claims_versions WHERE seq > ? AND seq <= ? ORDER BY seq", seq, last);
    Ok(Some((last, db.all(query, |row| row.json(0)).await?)))
}

/// Returns these claims' latest versions up to a moment, newest first.
pub async fn versions_until(db: &mut Connection, keys: &[&ClaimKey], until: Time) -> Result<Vec<Claim>> {
    // A confirmation repeats the version before it, and must not crowd an older price out.
    let query = sql!(
        "SELECT doc FROM claims_versions WHERE at <= ? AND type <> ? AND",
        until,
        EntryType::ClaimConfirmed.as_str()
    );
    let query =
        query.then(one_of("id", texts(keys))).then(sql!("ORDER BY seq + 0 DESC LIMIT ?", limits::EARLIER_VALUES));
    db.all(query, |row| row.json(0)).await
}
