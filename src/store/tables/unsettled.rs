//! Finds the escalations and watches that an entry may have moved.

use crate::domain::ledger::entry::{Entry, EntryType};
use crate::domain::types::names::ClaimKey;
use crate::store::db::sql::{one_of, sql, texts};
use crate::store::{Connection, Result};

/// The keys that they are on.
pub async fn keys_after(db: &mut Connection, entry: &Entry) -> Result<Vec<ClaimKey>> {
    let change = &entry.change;
    let changed: Vec<&ClaimKey> = change.claims.iter().map(|claim| &claim.key).chain(&change.aged).collect();
    let mut queries = Vec::new();
    let mut through_claims = |table: &str, key: &str, column: &str, values: Vec<String>| {
        if !values.is_empty() {
            let of_claim = format!("(SELECT {column} FROM claims c WHERE c.id = {key})");
            queries.push(
                sql!(format!("SELECT {key} FROM {table} WHERE {key} IS NOT NULL AND"))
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
