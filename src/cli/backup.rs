//! The `backup` command.

use std::path::Path;

use super::settings::Shared;
use super::{Result, say};
use crate::auth::secret::Secret;
use crate::register::copies::{back_up, word_on_clear_secrets};
use crate::store::db::backup_drafts::BackupDraft;
use crate::store::{Database, Location, Opening};

pub async fn run(file: &Path, shared: &Shared) -> Result {
    let exists = || format!("{} exists, and a backup never overwrites a file. Choose another name.", file.display());
    if file.symlink_metadata().is_ok() {
        return Err(exists().into());
    }
    let location = shared.location()?;
    let Location::Sqlite(database) = &location else {
        return Err("`backup` copies SQLite. For PostgreSQL use pg_dump, as docs/audit.md shows.".into());
    };
    Database::open(&location, Opening::AsItIs).await?.close().await;
    let draft =
        BackupDraft::new(database, file).map_err(|error| format!("{} cannot be written: {error}", file.display()))?;
    let sealing = shared.sealing(shared.known_secret(&location)?)?;
    back_up(&location, draft.file.path(), &sealing).await?;
    draft.file.as_file().sync_all()?;
    draft.file.persist_noclobber(file).map_err(|error| {
        if error.error.kind() == std::io::ErrorKind::AlreadyExists { exists() } else { error.to_string() }
    })?;
    word_on_clear_secrets(&location, &sealing).await?.into_iter().try_for_each(say)?;
    let secret = Some(Secret::file_beside(database)).filter(|secret| secret.exists());
    let secret = secret.map_or("the `--secret`".into(), |secret| secret.display().to_string());
    say(format!(
        "Backed up to {}. It does not hold the secret: keep {secret} apart from it. It signs the checkpoints, and opens what is sealed.",
        file.display()
    ))
}
