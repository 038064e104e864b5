//! The `move` command.

use super::settings::Shared;
use super::{Result, progress_bar, say};
use crate::auth::secret::Secret;
use crate::register::copies::{move_register, word_on_clear_secrets};
use crate::store::db::location::Location;
use crate::verify::{self, Anchor};
use domain::types::prose::counted;

pub async fn run(to: &str, shared: &Shared) -> Result {
    let (from, to) = (shared.location()?, to.parse::<Location>().map_err(|error| format!("`--to`: {error}"))?);
    let bar = progress_bar("Moving")?;
    let sealing = shared.sealing(shared.known_secret(&from)?)?;
    move_register(&from, &to, &sealing).await?;
    let show = |done, all| {
        bar.set_length(all);
        bar.set_position(done);
    };
    let verified = verify::database::verify(&to, |_| None, &Anchor::default(), show).await;
    bar.finish_and_clear();
    let verified = verified.map_err(|flaw| format!("the copy does not verify, so do not use it: {flaw}"))?;

    word_on_clear_secrets(&from, &sealing).await?.into_iter().try_for_each(say)?;
    let secret_file = match &from {
        Location::Sqlite(file) => Some(Secret::file_beside(file)).filter(|file| file.exists()),
        Location::Postgres(_) => None,
    };
    let secret = match (secret_file, &to) {
        (Some(old), Location::Sqlite(file)) if !Secret::file_beside(file).exists() => {
            std::fs::copy(old, Secret::file_beside(file))?;
            "Its secret's file was copied too.".into()
        }
        (Some(old), _) => format!(
            "Give what is in {} as `--secret`, since it signs the checkpoints and seals the secrets.",
            old.display()
        ),
        (None, _) => "Keep the same `--secret`, since it signs the checkpoints and seals the secrets.".into(),
    };
    say(format!(
        "Moved and verified: {} of the ledger. The original is unchanged.",
        counted(verified.totals.entries, "line")
    ))?;
    say(format!("Serve with the new `--database` from now on. {secret}"))
}
