//! One connection to either database, and each step that the two take differently.

use futures_util::stream::BoxStream;
use futures_util::{StreamExt, TryStreamExt};
use sqlx::pool::PoolConnection;
use sqlx::postgres::{PgDatabaseError, PgSeverity};
use sqlx::{AssertSqlSafe, Postgres, Sqlite};

use super::sql::{Insert, Param, Sql, one_of, sql};
use super::{postgres, sqlite};
use crate::store::db::row::Row;
use crate::store::{Result, StoreError};
use domain::limits;

const POSTGRES_CLOCK: &str = "(EXTRACT(EPOCH FROM clock_timestamp()) * 1000000)::bigint";

pub enum Connection {
    Sqlite(PoolConnection<Sqlite>),
    Postgres(PoolConnection<Postgres>),
}

impl Connection {
    pub(crate) async fn fetch(&mut self, sql: Sql) -> Result<Vec<Row>> {
        Ok(match self {
            Self::Sqlite(link) => sqlite::query(sql).map(Row::Sqlite).fetch_all(&mut **link).await?,
            Self::Postgres(link) => postgres::query(sql).map(Row::Postgres).fetch_all(&mut **link).await?,
        })
    }

    pub(super) fn stream(&mut self, sql: Sql) -> BoxStream<'_, sqlx::Result<Row>> {
        match self {
            Self::Sqlite(link) => sqlite::query(sql).fetch(&mut **link).map_ok(Row::Sqlite).boxed(),
            Self::Postgres(link) => postgres::query(sql).fetch(&mut **link).map_ok(Row::Postgres).boxed(),
        }
    }

    /// Converts each row as it arrives, because the driver's rows are several times the size of what is made of them.
    pub(crate) async fn all<T>(&mut self, sql: Sql, read: impl Fn(&Row) -> Result<T>) -> Result<Vec<T>> {
        let (mut rows, mut all) = (self.stream(sql), Vec::new());
        while let Some(row) = rows.try_next().await? {
            all.push(read(&row)?);
        }
        Ok(all)
    }

    pub(crate) async fn first<T>(&mut self, sql: Sql, read: impl Fn(&Row) -> Result<T>) -> Result<Option<T>> {
        self.fetch(sql).await?.first().map(read).transpose()
    }

    /// Fails if there is no row, so it suits queries that must have one, such as aggregates and reads of `head`.
    pub(crate) async fn one<T>(&mut self, sql: Sql, read: impl Fn(&Row) -> Result<T>) -> Result<T> {
        self.first(sql, read).await?.ok_or(StoreError::Database(sqlx::Error::RowNotFound))
    }

    /// Returns the number of rows changed.
    pub(crate) async fn execute(&mut self, sql: Sql) -> Result<u64> {
        Ok(match self {
            Self::Sqlite(link) => sqlite::query(sql).execute(&mut **link).await?.rows_affected(),
            Self::Postgres(link) => postgres::query(sql).execute(&mut **link).await?.rows_affected(),
        })
    }

    /// Runs several statements in one round trip.
    pub(crate) async fn script(&mut self, text: impl Into<String>) -> Result<Vec<Row>> {
        let script = sqlx::raw_sql(AssertSqlSafe(text.into()));
        Ok(match self {
            Self::Sqlite(link) => script.fetch_all(&mut **link).await?.into_iter().map(Row::Sqlite).collect(),
            Self::Postgres(link) => script.fetch_all(&mut **link).await?.into_iter().map(Row::Postgres).collect(),
        })
    }

    /// Inserts any number of rows in one round trip.
    pub(crate) async fn insert(&mut self, mut inserts: Vec<Insert>) -> Result<()> {
        inserts.retain(|insert| !insert.rows.is_empty());
        match self {
            _ if inserts.is_empty() => {}
            Self::Postgres(link) => _ = postgres::as_arrays(None, &inserts).execute(&mut **link).await?,
            Self::Sqlite(link) => _ = sqlite::query(sqlite::as_script(&inserts)?).execute(&mut **link).await?,
        }
        Ok(())
    }

    /// Runs a whole transaction in one round trip. The inserts happen only if `move_head` changes a row.
    /// Returns whether the transaction was committed. After an error, that is not known.
    pub(crate) async fn commit_if(&mut self, move_head: Sql, mut inserts: Vec<Insert>) -> Result<bool> {
        inserts.retain(|insert| !insert.rows.is_empty());
        let moved = match self {
            Self::Postgres(link) => postgres::as_arrays(Some(move_head), &inserts)
                .execute(&mut **link)
                .await
                .map(|done| done.rows_affected() > 0),
            Self::Sqlite(link) => {
                // Only an error can stop a script.
                // If the head did not move, this causes one, since `seq` may not be null.
                let or_stop = sql!("; UPDATE head SET seq = NULL WHERE changes() = 0;");
                let script = sql!("BEGIN IMMEDIATE;").then(move_head).then(or_stop).then(sqlite::as_script(&inserts)?);
                sqlite::query(script.then(sql!("COMMIT"))).execute(&mut **link).await.map(|_| true)
            }
        };
        match moved {
            Err(error) if self.is_rolled_back_after(&error).await => Ok(false),
            moved => Ok(moved?),
        }
    }

    /// Returns true only if the transaction is sure to have been rolled back.
    async fn is_rolled_back_after(&mut self, error: &sqlx::Error) -> bool {
        match self {
            // An error of severity `FATAL` may also come after the commit.
            Self::Postgres(_) => (error.as_database_error().and_then(|error| error.try_downcast_ref()))
                .is_some_and(|error: &PgDatabaseError| error.severity() == PgSeverity::Error),
            // A `COMMIT` that fails while writing ends the transaction, and then this `ROLLBACK` fails too.
            Self::Sqlite(_) => self.script("ROLLBACK").await.is_ok(),
        }
    }

    pub(crate) fn is_postgres(&self) -> bool {
        matches!(self, Self::Postgres(_))
    }

    /// Returns an SQL expression for the database's clock. It is null on SQLite, which has no clock of its own.
    pub(crate) fn clock(&self) -> &'static str {
        if self.is_postgres() { POSTGRES_CLOCK } else { "NULL" }
    }

    /// Begins a write, waits for the lock and reads `columns` of `head`.
    /// One more column follows them, with the database's clock, or null on SQLite.
    pub(crate) async fn lock_head(&mut self, columns: &[&str]) -> Result<Option<Row>> {
        let columns = columns.join(", ");
        let script = match self {
            Self::Sqlite(_) => format!("BEGIN IMMEDIATE; SELECT {columns}, NULL FROM head"),
            Self::Postgres(_) => {
                format!("BEGIN; SELECT {columns}, {POSTGRES_CLOCK} FROM (SELECT * FROM head FOR UPDATE) locked")
            }
        };
        Ok(self.script(script).await?.pop())
    }

    /// Begins a write on a database that may have no tables yet.
    pub(crate) async fn lock_schema(&mut self) -> Result<()> {
        let script = if self.is_postgres() {
            "BEGIN; SELECT pg_advisory_xact_lock(hashtext('claims-register'))"
        } else {
            "BEGIN IMMEDIATE"
        };
        self.script(script).await.map(drop)
    }

    pub(crate) async fn has_table(&mut self, name: &str) -> Result<bool> {
        let query = match self {
            Self::Sqlite(_) => sql!("SELECT name FROM sqlite_schema WHERE name = ?", name),
            Self::Postgres(_) => {
                sql!("SELECT tablename FROM pg_tables WHERE schemaname = current_schema() AND tablename = ?", name)
            }
        };
        Ok(!self.fetch(query).await?.is_empty())
    }

    /// Makes all later reads see the database as it is at this moment.
    /// The connection is then closed on drop, not reused.
    pub async fn begin_snapshot(&mut self) -> Result<()> {
        self.discard();
        self.script(if self.is_postgres() { "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY" } else { "BEGIN" })
            .await
            .map(drop)
    }

    /// Makes the connection close on drop, which also ends any transaction that it is in.
    pub(crate) fn discard(&mut self) {
        match self {
            Self::Sqlite(link) => link.close_on_drop(),
            Self::Postgres(link) => link.close_on_drop(),
        }
    }

    /// On SQLite the text is overwritten with as many spaces. A row that shrank would make SQLite move its
    /// neighbours, and leave copies of them in the slack of a page, where their own erasure would not reach.
    pub(crate) async fn erase_personal(&mut self, seqs: Param) -> Result<()> {
        let blank = if self.is_postgres() { "NULL" } else { "printf('%*s', octet_length(personal), '')" };
        self.execute(sql!(format!("UPDATE ledger SET personal = {blank} WHERE")).then(one_of("seq", seqs)))
            .await
            .map(drop)
    }

    /// Empties SQLite's write-ahead log, which still holds erased text. Returns false if a long read is using the log.
    pub(crate) async fn truncate_log(&mut self) -> Result<bool> {
        if self.is_postgres() {
            return Ok(true);
        }
        // Checks are held up while this statement waits for readers, so it waits only briefly.
        let restore = limits::WRITE_LOCK_WAIT.as_millis();
        let rows = self
            .script(format!(
                "PRAGMA busy_timeout = 200; PRAGMA wal_checkpoint(TRUNCATE); PRAGMA busy_timeout = {restore}"
            ))
            .await?;
        Ok(rows.get(1).map(|row| row.get::<i64>(0)).transpose()? == Some(0))
    }

    pub async fn copy_to(&mut self, empty_file: &str) -> Result<()> {
        self.execute(sql!("VACUUM INTO ?", empty_file)).await.map(drop)
    }
}
