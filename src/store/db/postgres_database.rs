//! Says why a PostgreSQL database cannot be reached, or is not fit to hold a register.

use super::connection::Connection;
use super::sql::sql;
use crate::store::{Result, StoreError};

/// Refuses a database that cannot hold every text, or where a new register would stand beside an old one.
pub async fn vet(db: &mut Connection, may_be_second: bool) -> Result<()> {
    let encoding: String = db.one(sql!("SELECT current_setting('server_encoding')"), |row| row.get(0)).await?;
    if encoding != "UTF8" {
        return Err(StoreError::Unusable(format!(
            "this database's encoding is {encoding}, and the register needs UTF-8. Make one with: createdb --encoding UTF8 --template template0 NAME"
        )));
    }
    let elsewhere = sql!("SELECT schemaname::text FROM pg_tables WHERE tablename = 'first_seen'");
    match db.first(elsewhere, |row| row.get::<String>(0)).await? {
        Some(schema) if !may_be_second && !db.has_table("first_seen").await? => Err(StoreError::Unusable(format!(
            "this database has a register in the schema `{schema}`, which is not on the search path. Put it on the search_path, or give `--second-register` to start another."
        ))),
        _ => Ok(()),
    }
}

/// Says what to do where TLS fails, since it is on without being asked for. A bad certificate comes as invalid data.
pub fn with_advice(error: StoreError) -> StoreError {
    let is_of_tls = match &error {
        StoreError::Database(sqlx::Error::Io(error)) => error.kind() == std::io::ErrorKind::InvalidData,
        other => matches!(other, StoreError::Database(sqlx::Error::Tls(_))),
    };
    let advice = "In `--database`, give `sslrootcert=FILE` for your own authority, or `sslmode=disable` on a network that you trust.";
    if is_of_tls { StoreError::Unusable(format!("{error}. {advice}")) } else { error }
}
