//! Connects to SQLite, and puts statements and rows into the form that it takes.

use std::path::Path;

use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqliteSynchronous};
use sqlx::{ConnectOptions, Sqlite};

use super::sql::{Insert, Param, Query, Sql, rendered, sql};
use crate::store::Result;
use crate::store::db::location::Duty;
use domain::limits;

pub fn options(path: &Path, duty: Duty) -> SqliteConnectOptions {
    let options =
        SqliteConnectOptions::new().filename(path).busy_timeout(limits::WRITE_LOCK_WAIT).disable_statement_logging();
    match duty {
        Duty::Reading => options.pragma("cache_size", "-1024"),
        Duty::Writing => (options.create_if_missing(true).page_size(8192))
            .journal_mode(SqliteJournalMode::Wal)
            .synchronous(SqliteSynchronous::Full)
            // On macOS a plain fsync leaves the data in the drive's cache.
            .pragma("fullfsync", "ON")
            .pragma("secure_delete", "ON")
            .pragma("cache_size", "-2048")
            .pragma("temp_store", "MEMORY")
            .pragma("journal_size_limit", "67108864"),
    }
}

pub fn query(sql: Sql) -> Query<Sqlite> {
    let text = rendered(&sql, |text, _, param| {
        text.push_str(match param {
            Param::Ints(_) | Param::Texts(_) => "IN (SELECT value FROM json_each(?))",
            Param::Spelling(_) => "GLOB ?",
            Param::Int(_) | Param::Text(_) | Param::Bytes(_) => "?",
        })
    });
    sql.params.into_iter().fold(sqlx::query(text), |query, param| match param {
        Param::Int(number) => query.bind(number),
        Param::Text(text) => query.bind(text),
        Param::Spelling(letters) => {
            let class =
                |choices: String| if ["^", "]"].contains(&&*choices) { choices } else { format!("[{choices}]") };
            query.bind(format!("*{}*", letters.into_iter().map(class).collect::<String>()))
        }
        Param::Bytes(bytes) => query.bind(bytes),
        Param::Ints(list) => query.bind(serde_json::Value::from(list).to_string()),
        Param::Texts(list) => query.bind(serde_json::Value::from(list).to_string()),
    })
}

/// Builds one script for all the tables, since each query is a trip to the driver's thread. A table's rows are one
/// value, so the script stays prepared whatever their number. That value is JSONB, which holds text without escaping.
pub fn as_script(inserts: &[Insert]) -> Result<Sql> {
    inserts.iter().try_fold(Sql::default(), |script, Insert { into, rows, on_conflict }| {
        let cells: Vec<String> = (0..rows[0].len()).map(|column| format!("value ->> '$[{column}]'")).collect();
        let rows = serde_sqlite_jsonb::to_vec(rows).map_err(|error| sqlx::Error::Encode(error.into()))?;
        // Any failure ends the transaction, so `OR FAIL` only spares SQLite a journal for the statement.
        // Without a `WHERE`, SQLite would take the `ON` of `ON CONFLICT` for that of a join.
        let insert = format!(
            "INSERT OR FAIL INTO {into} SELECT {} FROM jsonb_each(?) WHERE true {on_conflict};",
            cells.join(", ")
        );
        Ok(script.then(sql!(insert, Param::Bytes(rows))))
    })
}
