//! `backup`.

use std::path::Path;

use super::settings::Shared;
use super::{Result, say};
use crate::auth::secret::Secret;
use crate::register::copies::back_up;
use crate::store::Location;

pub async fn run(file: &Path, shared: &Shared) -> Result {
    let exists = || format!("{} exists, and a backup never overwrites a file. Choose another name.", file.display());
    if file.symlink_metadata().is_ok() {
        return Err(exists().into());
    }
    // Written under another name first, so a backup that was cut short is never mistaken for a whole one.
    let folder = file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let draft = tempfile::NamedTempFile::new_in(folder)
        .map_err(|error| format!("{} cannot be written: {error}", file.display()))?;
    let location = shared.location()?;
    back_up(&location, draft.path(), &shared.sealing()?).await?;
    draft.as_file().sync_all()?;
    draft.persist_noclobber(file).map_err(|error| {
        if error.error.kind() == std::io::ErrorKind::AlreadyExists { exists() } else { error.to_string() }
    })?;
    let secret = match &location {
        Location::Sqlite(database) if Secret::file_beside(database).exists() => {
            Secret::file_beside(database).display().to_string()
        }
        _ => "the `--secret`".into(),
    };
    say(format!(
        "Backed up to {}. It does not hold the secret: keep {secret} too, or the copy will sign with another key.",
        file.display()
    ))
}
