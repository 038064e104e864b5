//! Everything that SQLite and PostgreSQL do differently.

use std::fmt::Write;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use sqlx::pool::{PoolConnection, PoolOptions};
use sqlx::postgres::{PgConnectOptions, PgDatabaseError, PgRow, PgSeverity};
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqliteRow, SqliteSynchronous};
use sqlx::{AssertSqlSafe, ConnectOptions, Postgres, Row as _, Sqlite};

use super::sql::{Insert, Param, Sql, one_of, sql};
use crate::domain::limits;
use crate::domain::types::stored;
use crate::domain::types::time::Time;
use crate::store::{Result, StoreError};

#[derive(Clone, Debug)]
pub enum Location {
    Sqlite(PathBuf),
    Postgres(Box<PgConnectOptions>),
}

impl FromStr for Location {
    type Err = String;

    fn from_str(url: &str) -> Result<Self, String> {
        // The address may hold a password, so no message repeats it.
        match url.split_once(':') {
            Some(("sqlite", rest)) if !rest.contains(":memory:") && !rest.trim_matches('/').is_empty() => {
                let options = SqliteConnectOptions::from_str(url).map_err(|error| error.to_string())?;
                Ok(Self::Sqlite(options.get_filename().to_owned()))
            }
            Some(("postgres" | "postgresql", _)) => {
                url.parse().map(|options| Self::Postgres(Box::new(options))).map_err(|error| error.to_string())
            }
            _ => Err("write sqlite://FILE or postgres://USER@HOST/DATABASE".into()),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Duty {
    Reading,
    Writing,
}

#[derive(Clone, Debug)]
pub enum Pool {
    Sqlite(sqlx::Pool<Sqlite>),
    Postgres(sqlx::Pool<Postgres>),
}

impl Pool {
    pub fn lazy(location: &Location, duty: Duty) -> Self {
        fn sized<D: sqlx::Database>(duty: Duty) -> PoolOptions<D> {
            let most = if duty == Duty::Writing { limits::WRITER_CONNECTIONS } else { limits::READ_CONNECTIONS };
            PoolOptions::new().max_connections(most).acquire_timeout(limits::CONNECT_TIME)
        }
        match location {
            Location::Sqlite(path) => {
                let options = SqliteConnectOptions::new()
                    .filename(path)
                    .busy_timeout(limits::WRITE_LOCK_WAIT)
                    .disable_statement_logging();
                let options = match duty {
                    Duty::Reading => options.pragma("cache_size", "-1024"),
                    Duty::Writing => (options.create_if_missing(true).page_size(8192))
                        .journal_mode(SqliteJournalMode::Wal)
                        .synchronous(SqliteSynchronous::Full)
                        .pragma("secure_delete", "ON")
                        .pragma("cache_size", "-2048")
                        .pragma("temp_store", "MEMORY")
                        .pragma("journal_size_limit", "67108864"),
                };
                Self::Sqlite(sized(duty).test_before_acquire(false).connect_lazy_with(options))
            }
            Location::Postgres(options) => {
                let millis = |span: Duration| span.as_millis().to_string();
                let options = (**options).clone().application_name("claims-register").disable_statement_logging();
                let options = match duty {
                    // One plan cannot suit both a rare term and a common one.
                    Duty::Reading => options.options([("plan_cache_mode", "force_custom_plan"), ("jit", "off")]),
                    Duty::Writing => options.options([
                        ("synchronous_commit", "on".to_owned()),
                        ("lock_timeout", millis(limits::WRITE_LOCK_WAIT)),
                        ("idle_in_transaction_session_timeout", millis(limits::IDLE_TRANSACTION)),
                        // Every statement here is a lookup by key, also when it was planned on an empty table.
                        ("enable_seqscan", "off".to_owned()),
                        // Or it would plan again for every batch, to learn the length of the arrays.
                        ("plan_cache_mode", "force_generic_plan".to_owned()),
                        ("jit", "off".to_owned()),
                    ]),
                };
                Self::Postgres(sized(duty).connect_lazy_with(options))
            }
        }
    }

    pub async fn acquire(&self) -> Result<Connection> {
        Ok(match self {
            Self::Sqlite(pool) => Connection::Sqlite(pool.acquire().await?),
            Self::Postgres(pool) => Connection::Postgres(pool.acquire().await?),
        })
    }

    pub async fn close(&self) {
        match self {
            Self::Sqlite(pool) => pool.close().await,
            Self::Postgres(pool) => pool.close().await,
        }
    }
}

pub enum Row {
    Sqlite(SqliteRow),
    Postgres(PgRow),
}

impl Row {
    pub(crate) fn get<'r, T: sqlx::Decode<'r, Sqlite> + sqlx::Decode<'r, Postgres>>(
        &'r self,
        column: usize,
    ) -> Result<T> {
        Ok(match self {
            Self::Sqlite(row) => row.try_get_unchecked(column)?,
            Self::Postgres(row) => row.try_get_unchecked(column)?,
        })
    }

    pub(crate) fn count(&self, column: usize) -> Result<u64> {
        u64::try_from(self.get::<i64>(column)?).map_err(|_| StoreError::Corrupt("a count is negative".into()))
    }

    pub(crate) fn time(&self, column: usize) -> Result<Option<Time>> {
        Ok(self.get::<Option<i64>>(column)?.map(Time))
    }

    pub(crate) fn json<T: serde::de::DeserializeOwned>(&self, column: usize) -> Result<T> {
        Ok(stored::from_json(self.get(column)?)?)
    }

    pub(crate) fn parsed<T: FromStr<Err = String>>(&self, column: usize) -> Result<T> {
        stored::from_text(self.get(column)?).map_err(StoreError::Corrupt)
    }

    /// An erased personal part is null on PostgreSQL and blank on SQLite: see `erase_personal`.
    pub(crate) fn personal(&self, column: usize) -> Result<Option<String>> {
        Ok(self.get::<Option<&str>>(column)?.filter(|text| !text.bytes().all(|byte| byte == b' ')).map(str::to_owned))
    }
}

pub enum Connection {
    Sqlite(PoolConnection<Sqlite>),
    Postgres(PoolConnection<Postgres>),
}

type Query<D> = sqlx::query::Query<'static, D, <D as sqlx::Database>::Arguments>;

/// Writes out each `?` as the database wants it.
fn rendered(sql: &Sql, mut mark: impl FnMut(&mut String, usize, bool)) -> AssertSqlSafe<String> {
    let mut text = String::with_capacity(sql.text.len() + 32);
    for (index, piece) in sql.text.split('?').enumerate() {
        text.push_str(piece);
        if let Some(param) = sql.params.get(index) {
            mark(&mut text, index + 1, matches!(param, Param::Ints(_) | Param::Texts(_)));
        }
    }
    AssertSqlSafe(text)
}

fn for_sqlite(sql: Sql) -> Query<Sqlite> {
    let text = rendered(&sql, |text, _, is_list| {
        text.push_str(if is_list { "IN (SELECT value FROM json_each(?))" } else { "?" })
    });
    sql.params.into_iter().fold(sqlx::query(text), |query, param| match param {
        Param::Int(number) => query.bind(number),
        Param::Text(text) => query.bind(text),
        Param::Bytes(bytes) => query.bind(bytes),
        Param::Ints(list) => query.bind(serde_json::Value::from(list).to_string()),
        Param::Texts(list) => query.bind(serde_json::Value::from(list).to_string()),
    })
}

fn for_postgres(sql: Sql) -> Query<Postgres> {
    let text = rendered(&sql, |text, number, is_list| {
        let _ = if is_list { write!(text, "= ANY(${number})") } else { write!(text, "${number}") };
    });
    sql.params.into_iter().fold(sqlx::query(text), |query, param| match param {
        Param::Int(number) => query.bind(number),
        Param::Text(text) => query.bind(text),
        Param::Bytes(bytes) => query.bind(bytes),
        Param::Ints(list) => query.bind(list),
        Param::Texts(list) => query.bind(list),
    })
}

/// One statement for all the tables, with an array for each column. With a `guard`, it inserts and gives a row
/// only if that changes one.
fn as_arrays(guard: Option<Sql>, inserts: &[Insert]) -> Query<Postgres> {
    let guard = guard.map_or(sql!("SELECT"), |guard| guard.then(sql!("RETURNING 1")));
    let mut numbers = guard.params.len() + 1..;
    let mut text = format!("WITH guard AS ({})", guard.text);
    for (index, Insert { into, rows, on_conflict }) in inserts.iter().enumerate() {
        let arrays: Vec<String> =
            numbers.by_ref().take(rows[0].len()).map(|number| format!("unnest(${number})")).collect();
        let _ =
            write!(text, ", i{index} AS (INSERT INTO {into} SELECT {} FROM guard {on_conflict})", arrays.join(", "));
    }
    let query = for_postgres(Sql { text: text + " SELECT FROM guard", params: guard.params });
    let columns = inserts.iter().flat_map(|Insert { rows, .. }| (0..rows[0].len()).map(move |column| (rows, column)));
    columns.fold(query, |query, (rows, column)| {
        let cells = rows.iter().map(|row| &row[column]);
        match rows[0][column] {
            Param::Int(_) => query.bind(cells.map(Param::int).collect::<Vec<_>>()),
            _ => query.bind(cells.map(Param::text).collect::<Vec<_>>()),
        }
    })
}

/// One script for all the tables, since each query is a trip to the driver's thread. A table's rows are one value,
/// so the script stays prepared whatever their number. That value is JSONB, which holds text without escaping it.
fn as_script(inserts: &[Insert]) -> Result<Sql> {
    inserts.iter().try_fold(Sql::default(), |script, Insert { into, rows, on_conflict }| {
        let cells: Vec<String> = (0..rows[0].len()).map(|column| format!("value ->> '$[{column}]'")).collect();
        let rows = serde_sqlite_jsonb::to_vec(rows).map_err(|error| sqlx::Error::Encode(error.into()))?;
        // Any failure ends the transaction, so `OR FAIL` only spares SQLite a journal for the statement.
        // Without a `WHERE`, it would take the `ON` of `ON CONFLICT` for a join's.
        let insert = format!(
            "INSERT OR FAIL INTO {into} SELECT {} FROM jsonb_each(?) WHERE true {on_conflict};",
            cells.join(", ")
        );
        Ok(script.then(sql!(insert, Param::Bytes(rows))))
    })
}

impl Connection {
    pub(crate) async fn fetch(&mut self, sql: Sql) -> Result<Vec<Row>> {
        Ok(match self {
            Self::Sqlite(link) => for_sqlite(sql).map(Row::Sqlite).fetch_all(&mut **link).await?,
            Self::Postgres(link) => for_postgres(sql).map(Row::Postgres).fetch_all(&mut **link).await?,
        })
    }

    pub(crate) async fn all<T>(&mut self, sql: Sql, read: impl Fn(&Row) -> Result<T>) -> Result<Vec<T>> {
        self.fetch(sql).await?.iter().map(read).collect()
    }

    pub(crate) async fn first<T>(&mut self, sql: Sql, read: impl Fn(&Row) -> Result<T>) -> Result<Option<T>> {
        self.fetch(sql).await?.first().map(read).transpose()
    }

    /// For aggregates and `head`, which always have a row.
    pub(crate) async fn one<T>(&mut self, sql: Sql, read: impl Fn(&Row) -> Result<T>) -> Result<T> {
        self.first(sql, read).await?.ok_or(StoreError::Database(sqlx::Error::RowNotFound))
    }

    /// Returns the number of rows changed.
    pub(crate) async fn execute(&mut self, sql: Sql) -> Result<u64> {
        Ok(match self {
            Self::Sqlite(link) => for_sqlite(sql).execute(&mut **link).await?.rows_affected(),
            Self::Postgres(link) => for_postgres(sql).execute(&mut **link).await?.rows_affected(),
        })
    }

    /// Several statements in one round trip.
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
            Self::Postgres(link) => _ = as_arrays(None, &inserts).execute(&mut **link).await?,
            Self::Sqlite(link) => _ = for_sqlite(as_script(&inserts)?).execute(&mut **link).await?,
        }
        Ok(())
    }

    /// A whole transaction in one round trip: `move_head` changes a row and the inserts follow, or nothing is done.
    /// Returns whether it was committed. After an error that is not known.
    pub(crate) async fn commit_if(&mut self, move_head: Sql, mut inserts: Vec<Insert>) -> Result<bool> {
        inserts.retain(|insert| !insert.rows.is_empty());
        let moved = match self {
            Self::Postgres(link) => {
                as_arrays(Some(move_head), &inserts).execute(&mut **link).await.map(|done| done.rows_affected() > 0)
            }
            Self::Sqlite(link) => {
                // Only an error ends a script, and `seq` may not be null.
                let or_stop = sql!("; UPDATE head SET seq = NULL WHERE changes() = 0;");
                let script = sql!("BEGIN IMMEDIATE;").then(move_head).then(or_stop).then(as_script(&inserts)?);
                for_sqlite(script.then(sql!("COMMIT"))).execute(&mut **link).await.map(|_| true)
            }
        };
        match moved {
            Err(error) if self.is_rolled_back_after(&error).await => Ok(false),
            moved => Ok(moved?),
        }
    }

    /// True only where that is sure.
    async fn is_rolled_back_after(&mut self, error: &sqlx::Error) -> bool {
        match self {
            // A `FATAL` one may also come after the commit.
            Self::Postgres(_) => (error.as_database_error().and_then(|error| error.try_downcast_ref()))
                .is_some_and(|error: &PgDatabaseError| error.severity() == PgSeverity::Error),
            // A `COMMIT` that fails while writing ends the transaction, and then this fails too.
            Self::Sqlite(_) => self.script("ROLLBACK").await.is_ok(),
        }
    }

    pub(crate) fn is_postgres(&self) -> bool {
        matches!(self, Self::Postgres(_))
    }

    /// Begins a write, waits for the lock and reads `head`. The database's clock follows these columns, if it has one.
    pub(crate) async fn lock_head(&mut self, columns: &[&str]) -> Result<Option<Row>> {
        let columns = columns.join(", ");
        let script = match self {
            Self::Sqlite(_) => format!("BEGIN IMMEDIATE; SELECT {columns}, NULL FROM head"),
            Self::Postgres(_) => {
                format!(
                    "BEGIN; SELECT {columns}, (EXTRACT(EPOCH FROM clock_timestamp()) * 1000000)::bigint \
                     FROM (SELECT * FROM head FOR UPDATE) locked"
                )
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

    /// From here on this connection sees the database as it is now. It is closed when dropped, not used again.
    pub async fn begin_snapshot(&mut self) -> Result<()> {
        self.discard();
        self.script(if self.is_postgres() { "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY" } else { "BEGIN" })
            .await
            .map(drop)
    }

    /// Closes it on drop, which also ends whatever transaction it is in.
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

    /// Empties SQLite's write-ahead log, which still holds erased text. False while a long read is using it.
    pub(crate) async fn truncate_log(&mut self) -> Result<bool> {
        if self.is_postgres() {
            return Ok(true);
        }
        // Checks wait while this does, so it waits only briefly.
        let restore = limits::WRITE_LOCK_WAIT.as_millis();
        let rows = self
            .script(format!(
                "PRAGMA busy_timeout = 200; PRAGMA wal_checkpoint(TRUNCATE); PRAGMA busy_timeout = {restore}"
            ))
            .await?;
        Ok(rows.get(1).map(|row| row.get::<i64>(0)).transpose()? == Some(0))
    }

    pub async fn copy_to(&mut self, empty_file: &str) -> Result<()> {
        if self.is_postgres() {
            return Err(StoreError::Unusable(
                "`backup` copies SQLite. For PostgreSQL use pg_dump, as docs/audit.md shows.".into(),
            ));
        }
        self.execute(sql!("VACUUM INTO ?", empty_file)).await.map(drop)
    }
}
