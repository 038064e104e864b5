//! Finds the escalations and watches that an entry may have moved, a slice at a time.

use crate::store::db::sql::{one_of, sql, texts};
use crate::store::{Connection, Result};
use domain::decide::maintenance::Settle;
use domain::decide::work::WorkCursor;
use domain::ledger::entry::{Entry, EntryType};
use domain::limits;
use domain::types::names::ClaimKey;

/// Returns the sorted keys of the claims whose escalations or watches `entry` may have affected.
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
    // A read that leaves a claim as it was can only let a blind watch see again, so only those need another look.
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

/// Returns the next slice of the escalations and watches on these sorted keys, and moves the cursor past it.
pub async fn next_slice(db: &mut Connection, keys: &[ClaimKey], cursor: &mut WorkCursor) -> Result<Settle> {
    let first = keys.partition_point(|key| **key <= *cursor.after_key);
    let mut slice =
        Settle { keys: keys[first..].iter().take(limits::SETTLED_KEYS).cloned().collect(), watches: Vec::new() };
    for key in &slice.keys {
        let room = limits::ENTRY_CLAIMS - slice.watches.len();
        let query = "SELECT id FROM watches WHERE live_key = ? AND id > ? ORDER BY id LIMIT ?";
        let watches: Vec<String> = db.all(sql!(query, &**key, &*cursor.after_watch, room), |row| row.get(0)).await?;
        let last = watches.last().filter(|_| watches.len() == room).cloned();
        slice.watches.extend(watches);
        if let Some(last) = last {
            cursor.after_watch = last;
            break;
        }
        (cursor.after_key, cursor.after_watch) = (key.to_string(), String::new());
    }
    Ok(slice)
}

pub fn is_past(keys: &[ClaimKey], cursor: &WorkCursor) -> bool {
    keys.last().is_none_or(|last| **last <= *cursor.after_key)
}
