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

/// Returns what becomes, in a copy, of the secrets that an earlier release left in clear, if there are any.
pub async fn word_on_clear_secrets(location: &Location, sealing: &Sealing) -> Result<Option<&'static str>> {
    let database = Database::open(location, Opening::AsItIs).await?;
    let secrets = credentials::sent_secrets(&mut database.read().await?).await;
    database.close().await;
    let has_any = secrets?.values().any(|stored| !Sealing::is_sealed(stored) && !Sealing::holds_nothing(stored));
    Ok(has_any.then_some(match sealing.has_a_key() {
        true => "Sources' or webhooks' secrets are in clear in the original. The copy has them sealed, by the secret or sealing key that this command had.",
        false => "Sources' or webhooks' secrets are in clear in the original and in the copy, since this command had no `--secret`.",
    }))
}
