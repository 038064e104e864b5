//! Verifies a register in its database.

use super::tables::TableComparison;
use super::{Anchor, Verified};
use crate::random;
use crate::store::StoreError;
use crate::store::db::copy::{self, Meanwhile};
use crate::store::db::migrations;
use crate::store::tables::clock::Resets;
use crate::store::tables::{head, ledger};
use crate::store::{Database, Location, Opening};
use domain::ledger::checkpoint::PublicKey;
use domain::ledger::replay::{Flaw, Replay};
use domain::rules::VERSIONS;
use tempfile::TempDir;

/// Reads one snapshot, so a server may go on writing. `own_key` is given the register's id.
/// `progress` is given the number of entries done, and the number in all.
pub async fn verify(
    location: &Location,
    own_key: impl FnOnce(&str) -> Option<PublicKey>,
    anchor: &Anchor,
    progress: impl Fn(u64, u64),
) -> Result<Verified, Flaw> {
    let (database, _copy) = in_todays_schema(location).await?;
    let mut db = database.read().await?;
    db.begin_snapshot().await?;
    let head = head::get(&mut db).await?;
    let checkpoint = anchor.open(own_key(&head.register_id))?;
    if let Some(foreign) = checkpoint.as_ref().filter(|checkpoint| !checkpoint.is_of(&head.register_id)) {
        return Err(Flaw::overall(format!("the checkpoint is from another register: it names {}", foreign.origin)));
    }
    let anchored = checkpoint.as_ref().map(|checkpoint| checkpoint.size);
    let seed = random::random().map(u64::from_le_bytes).map_err(|error| Flaw::overall(error.to_string()))?;
    let mut comparison = TableComparison::new(seed, Resets::read(&mut db, head.seq).await?);
    let mut replay = Replay::new(VERSIONS, checkpoint);
    // A fault in the ledger itself explains a difference in the tables, so it is reported first.
    let mut table_flaw = None;
    loop {
        let lines = ledger::lines_after(&mut db, replay.totals.entries).await?;
        if lines.is_empty() {
            break;
        }
        for line in &lines {
            let replayed = replay.next(line)?;
            table_flaw = table_flaw.or(comparison.follow(&mut db, &replayed, &mut replay.state).await?);
            replay.forget_settled(&replayed.entry);
        }
        progress(replay.totals.entries, head.seq);
    }
    let totals = replay.finish()?;
    if let Some(seq) = replay.erased_but_present {
        return Err(Flaw::at(seq, "an erasure lists this entry, but its personal part is still stored"));
    }
    table_flaw.map_or(Ok(()), Err)?;
    comparison.finish(&mut db, &replay.state, totals.entries).await?;
    Ok(Verified { totals, anchored, tables_compared: true })
}

/// Opens the register or, if an earlier release left it, a migrated copy that lasts as long as its folder.
async fn in_todays_schema(location: &Location) -> Result<(Database, Option<TempDir>), StoreError> {
    let database = Database::open(location, Opening::AsItIs).await?;
    if migrations::pending(&mut database.read().await?).await? == 0 {
        return Ok((database, None));
    }
    database.close().await;
    let no_room = |error| StoreError::Unusable(format!("a temporary copy of the register cannot be made: {error}"));
    let folder = tempfile::Builder::new().prefix("claims-register-").tempdir().map_err(no_room)?;
    let copy = Location::Sqlite(folder.path().join("copy.db"));
    // No secret is verified, so none is copied.
    copy::copy(location, &copy, Meanwhile::ServersMayWrite, |_, _| Ok(String::new())).await?;
    Ok((Database::open(&copy, Opening::AsItIs).await?, Some(folder)))
}
