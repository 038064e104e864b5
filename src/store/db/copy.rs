//! Copies a whole register into an empty database of either kind, in one transaction.

use std::collections::BTreeMap;
use std::time::Duration;

use futures_util::TryStreamExt;

use super::connection::Connection;
use super::location::{Duty, Location};
use super::pool::Pool;
use super::sql::{Insert, Param, select, sql};
use super::{migrations, postgres_database};
use crate::store::{Result, StoreError};
use domain::limits;

/// Maps each table's name to its columns, each with whether it holds text.
type TableColumns = BTreeMap<String, Vec<(String, bool)>>;

pub enum Meanwhile {
    NobodyWrites,
    /// The copy is of one moment, and leaves out what is written after that.
    ServersMayWrite,
}

/// The copy is migrated to this release's schema, and the original is left as it is.
/// Each secret goes through `secrets`, so that it never reaches the new database in clear.
pub async fn copy(
    from: &Location,
    to: &Location,
    meanwhile: Meanwhile,
    secrets: impl Fn(&str, String) -> Result<String>,
) -> Result<()> {
    let pools = [Pool::lazy(from, Duty::Reading, 1), Pool::lazy(to, Duty::Writing, 1)];
    let copied = async {
        let mut old = pools[0].acquire().await?;
        old.discard();
        match meanwhile {
            Meanwhile::NobodyWrites => keep_others_out(&mut old).await?,
            Meanwhile::ServersMayWrite => old.begin_snapshot().await?,
        }
        to.create()?;
        let unreachable =
            |error| StoreError::Unusable(format!("`--to` cannot be reached, or is the register itself ({error})"));
        let mut new = pools[1].acquire().await.map_err(unreachable)?;
        new.discard();
        copy_tables(&mut old, &mut new, secrets).await
    };
    let copied = copied.await;
    for pool in pools {
        pool.close().await;
    }
    copied
}

/// Locks the register, or fails if it is in use. Anything that a server wrote after the copy would be left behind.
async fn keep_others_out(db: &mut Connection) -> Result<()> {
    const OTHERS: &str = "SELECT 1 FROM pg_stat_activity \
        WHERE datname = current_database() AND application_name = 'claims-register' AND pid <> pg_backend_pid()";
    let in_use =
        || StoreError::Unusable("the register is in use. Stop every server first, and any other command.".into());
    if !db.is_postgres() {
        let locked = db.script("PRAGMA busy_timeout = 2000; PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE").await;
        return locked.map(drop).map_err(|_| in_use());
    }
    // The connections of a server that has just stopped take a moment to go.
    for _ in 0..20 {
        if db.fetch(sql!(OTHERS)).await?.is_empty() {
            return db.lock_head(&["seq"]).await.map(drop);
        }
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
    Err(in_use())
}

async fn copy_tables(
    old: &mut Connection,
    new: &mut Connection,
    secrets: impl Fn(&str, String) -> Result<String>,
) -> Result<()> {
    if new.is_postgres() {
        postgres_database::vet(new, true).await?;
        new.script("SET idle_in_transaction_session_timeout = 0").await?;
    }
    new.lock_schema().await?;
    if new.has_table("schema_versions").await? {
        return Err(StoreError::Unusable("`--to` holds a register already. Give an empty database.".into()));
    }
    let foreign = tables(new).await?;
    migrations::up_to(new, migrations::COUNT - migrations::pending(old).await?).await?;

    for (table, columns) in tables(new).await? {
        // SQLite's `terms` is a view of two tables.
        if foreign.contains_key(&table) || ["schema_versions", "new_terms", "settled_terms"].contains(&&*table) {
            continue;
        }
        let names: Vec<&str> = columns.iter().map(|(name, _)| &**name).collect();
        let mut rows = old.stream(select(&names).then(sql!(format!("FROM {table}"))));
        let (mut batch, mut bytes) = (Vec::new(), 0);
        while let Some(row) = rows.try_next().await? {
            let cell = |(place, (name, is_text)): (usize, &(String, bool))| {
                Ok(match (&*table, &**name) {
                    ("ledger", "personal") => Param::Text(row.personal(place)?),
                    ("secrets", "secret") => secrets(row.get(0)?, row.get(place)?)?.into(),
                    _ if *is_text => Param::Text(row.get(place)?),
                    _ => Param::Int(row.get(place)?),
                })
            };
            let cells = columns.iter().enumerate().map(cell).collect::<Result<Vec<_>>>()?;
            bytes += cells.iter().map(|cell| size_of::<Param>() + cell.text().map_or(0, str::len)).sum::<usize>();
            batch.push(cells);
            if bytes as u64 > limits::SCAN_BYTES {
                new.insert(vec![Insert::new(&table, &names, std::mem::take(&mut batch))]).await?;
                bytes = 0;
            }
        }
        new.insert(vec![Insert::new(&table, &names, batch)]).await?;
    }
    migrations::up_to(new, migrations::COUNT).await?;
    new.script("COMMIT").await.map(drop)
}

async fn tables(db: &mut Connection) -> Result<TableColumns> {
    let query = if db.is_postgres() {
        "SELECT table_name::text, column_name::text, data_type::text FROM information_schema.columns \
         WHERE table_schema = current_schema() ORDER BY ordinal_position"
    } else {
        "SELECT t.name, c.name, lower(c.type) FROM sqlite_schema t, pragma_table_info(t.name) c \
         WHERE t.type IN ('table', 'view') ORDER BY c.cid"
    };
    let mut tables = TableColumns::new();
    for row in db.fetch(sql!(query)).await? {
        tables.entry(row.get(0)?).or_default().push((row.get(1)?, row.get::<&str>(2)? == "text"));
    }
    Ok(tables)
}
