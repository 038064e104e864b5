//! Backs a register up, and moves it. The copy has its secrets sealed, even where an earlier release left them in clear.

use std::path::Path;

use crate::auth::sealing::Sealing;
use crate::error::Result;
use crate::store::db::copy::Meanwhile;
use crate::store::db::location::Location;
use crate::store::db::{Database, Opening, copy};
use crate::store::tables::credentials;

/// Copies a SQLite register, as it is at one moment, into an empty file.
pub async fn back_up(location: &Location, empty_file: &Path, sealing: &Sealing) -> Result<()> {
    let database = Database::open(location, Opening::AsItIs).await?;
    let copied = database.read().await?.copy_to(&empty_file.to_string_lossy()).await;
    database.close().await;
    copied?;
    let copy = Database::open(&Location::Sqlite(empty_file.into()), Opening::AsItIs).await?;
    let sealed = credentials::rewrite_secrets(&copy, |id, stored| sealing.reseal(id, stored)).await;
    let scrubbed = copy.scrub().await;
    copy.close().await;
    Ok(sealed.and(scrubbed).map(drop)?)
}

/// Copies a register into another database, and leaves the original as it is.
pub async fn move_register(from: &Location, to: &Location, sealing: &Sealing) -> Result<()> {
    Database::open(from, Opening::AsItIs).await?.close().await;
    Ok(copy::copy(from, to, Meanwhile::NobodyWrites, |id, stored| sealing.reseal(id, stored)).await?)
}
