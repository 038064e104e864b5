//! Finds the escalations and watches that an entry may have moved, and keeps those that one slice did not reach.

use crate::store::db::sql::{Insert, one_of, params, sql, texts};
use crate::store::{Connection, Result};
use domain::ledger::entry::{Entry, EntryType};
use domain::limits;
use domain::types::names::ClaimKey;

/// The keys that they are on.
pub async fn keys_after(db: &mut Connection, entry: &Entry) -> Result<Vec<ClaimKey>> {
    let change = &entry.change;
    let changed: Vec<&ClaimKey> = change.claims.iter().map(|claim| &claim.key).chain(&change.aged).collect();
    let mut queries = Vec::new();
    let mut through_claims = |table: &str, key: &str, column: &str, values: Vec<String>| {
        if !values.is_empty() {
            let of_claim = format!("(SELECT {column} FROM claims c WHERE c.id = {key})");
            queries.push(
                sql!(format!("SELECT DISTINCT {key} FROM {table} WHERE {key} IS NOT NULL AND"))
                    .then(one_of(&of_claim, texts(values))),
            );
        }
    };
    let owners = || change.people.iter().map(|person| person.email.to_string()).collect();
    let sources = || change.sources.iter().map(|source| source.name.to_string()).collect();
    // A read that leaves a claim as it was can only give sight back, so only blind watches need another look.
    let source_watches = if entry.r#type == EntryType::SourceLapsed { "live_key" } else { "blind_key" };
    through_claims("escalations", "open_key", "owner", owners());
    through_claims("watches", "live_key", "owner", owners());
    through_claims("escalations", "open_key", "follows", sources());
    through_claims("watches", source_watches, "follows", sources());
    if !changed.is_empty() {
        queries.push(sql!("SELECT open_key FROM escalations WHERE").then(one_of("open_key", texts(&changed))));
        queries.push(sql!("SELECT DISTINCT live_key FROM watches WHERE").then(one_of("live_key", texts(&changed))));
    }
    let mut keys: Vec<ClaimKey> = Vec::new();
    for query in queries {
        keys.extend(db.all(query, |row| row.parsed::<ClaimKey>(0)).await?);
    }
    keys.sort_unstable();
    keys.dedup();
    Ok(keys)
}

/// A key, and the last of its watches that has been looked at.
pub type Place = (ClaimKey, String);

pub async fn watches_after(db: &mut Connection, (key, last): &Place, limit: usize) -> Result<Vec<String>> {
    let query =
        sql!("SELECT id FROM watches WHERE live_key = ? AND id > ? ORDER BY id LIMIT ?", &**key, last.as_str(), limit);
    db.all(query, |row| row.get(0)).await
}

pub async fn keep(db: &mut Connection, places: Vec<Place>) -> Result<()> {
    let rows = places.into_iter().map(|(key, last)| params![&*key, last]).collect();
    db.insert(vec![Insert::replacing("unsettled", &["id", "last_watch"], rows)]).await
}

pub async fn take_some(db: &mut Connection) -> Result<Vec<Place>> {
    let take = "DELETE FROM unsettled WHERE id IN (SELECT id FROM unsettled ORDER BY last_watch, id LIMIT ?) RETURNING id, last_watch";
    db.all(sql!(take, limits::SETTLED_KEYS), |row| Ok((row.parsed(0)?, row.get(1)?))).await
}

pub async fn any(db: &mut Connection) -> Result<bool> {
    Ok(db.first(sql!("SELECT id FROM unsettled LIMIT 1"), |_| Ok(())).await?.is_some())
}
