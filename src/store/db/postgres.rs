//! Connects to PostgreSQL, and puts statements and rows into the form that it takes.

use std::fmt::Write;
use std::time::Duration;

use sqlx::postgres::PgConnectOptions;
use sqlx::{ConnectOptions, Postgres};

use super::sql::{Insert, Param, Query, Sql, rendered, sql};
use crate::store::db::location::Duty;
use domain::limits;

pub fn options(given: &PgConnectOptions, duty: Duty) -> PgConnectOptions {
    let millis = |span: Duration| span.as_millis().to_string();
    let options = given.clone().application_name("claims-register").disable_statement_logging();
    match duty {
        // One plan cannot suit both a rare term and a common one.
        Duty::Reading => options.options([("plan_cache_mode", "force_custom_plan"), ("jit", "off")]),
        Duty::Writing => options.options([
            ("lock_timeout", millis(limits::WRITE_LOCK_WAIT)),
            ("idle_in_transaction_session_timeout", millis(limits::IDLE_TRANSACTION)),
            // Every statement of the writer is a lookup by key, even if it was planned while the table was empty.
            ("enable_seqscan", "off".to_owned()),
            // Otherwise PostgreSQL would plan again for every batch, to take in the length of the arrays.
            ("plan_cache_mode", "force_generic_plan".to_owned()),
            ("jit", "off".to_owned()),
        ]),
    }
}

/// Each new connection runs this. It turns `synchronous_commit` on, unless that is the stricter `remote_apply`.
/// It narrows the search path to the register's own schema, so that a schema earlier on the path gets no new table.
pub const SET_UP: &str = "SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') <> 'remote_apply'; \
    SELECT set_config('search_path', relnamespace::regnamespace::text, false) FROM pg_class WHERE oid = to_regclass('first_seen')";

pub fn query(sql: Sql) -> Query<Postgres> {
    let text = rendered(&sql, |text, number, param| {
        let _ = match param {
            Param::Ints(_) | Param::Texts(_) => write!(text, "= ANY(${number})"),
            Param::Spelling(_) => write!(text, "~ ${number}"),
            Param::Int(_) | Param::Text(_) | Param::Bytes(_) => write!(text, "${number}"),
        };
    });
    sql.params.into_iter().fold(sqlx::query(text), |query, param| match param {
        Param::Int(number) => query.bind(number),
        Param::Text(text) => query.bind(text),
        Param::Spelling(letters) => {
            let escape =
                |choices: &str| if choices.starts_with(|c: char| c.is_ascii_punctuation()) { "\\" } else { "" };
            query.bind(letters.iter().map(|choices| format!("[{}{choices}]", escape(choices))).collect::<String>())
        }
        Param::Bytes(bytes) => query.bind(bytes),
        Param::Ints(list) => query.bind(list),
        Param::Texts(list) => query.bind(list),
    })
}

/// Builds one statement that inserts into all the tables, with an array for each column.
/// With a `guard`, the statement inserts and returns a row only if the guard changes a row.
pub fn as_arrays(guard: Option<Sql>, inserts: &[Insert]) -> Query<Postgres> {
    let guard = guard.map_or(sql!("SELECT"), |guard| guard.then(sql!("RETURNING 1")));
    let mut numbers = guard.params.len() + 1..;
    let mut text = format!("WITH guard AS ({})", guard.text);
    for (index, Insert { into, rows, on_conflict }) in inserts.iter().enumerate() {
        let arrays: Vec<String> =
            numbers.by_ref().take(rows[0].len()).map(|number| format!("unnest(${number})")).collect();
        let _ =
            write!(text, ", i{index} AS (INSERT INTO {into} SELECT {} FROM guard {on_conflict})", arrays.join(", "));
    }
    let query = query(Sql { text: text + " SELECT FROM guard", params: guard.params });
    let columns = inserts.iter().flat_map(|Insert { rows, .. }| (0..rows[0].len()).map(move |column| (rows, column)));
    columns.fold(query, |query, (rows, column)| {
        let cells = rows.iter().map(|row| &row[column]);
        match rows[0][column] {
            Param::Int(_) => query.bind(cells.map(Param::int).collect::<Vec<_>>()),
            _ => query.bind(cells.map(Param::text).collect::<Vec<_>>()),
        }
    })
}
