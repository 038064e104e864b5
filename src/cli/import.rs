//! `import`.

use std::path::Path;

use super::settings::Shared;
use super::{Result, progress_bar, read_within_limit, say};
use crate::auth::permits::Permit;
use crate::error::Error;
use crate::import::{Notice, Options};
use crate::register::claims::import::{Imported, Progress};
use domain::records::people::Caller;
use domain::types::prose::counted;

pub async fn run(file: &Path, options: Options, shared: &Shared) -> Result {
    let bytes = read_within_limit(file)?;
    let (permit, bar) = (Permit::of(&Caller::COMMAND_LINE)?, progress_bar("Reading")?);
    let show = |progress| match progress {
        Progress::Comparing { done, of } => {
            bar.set_message("Comparing");
            bar.set_length(of as u64);
            bar.set_position(done as u64);
        }
        Progress::Writing { claims } => bar.set_message(format!("Writing {}", counted(claims, "claim"))),
    };
    let imported = shared
        .with_register(async |register| {
            Ok(register
                .import(&permit, &register.import_turn().await?, bytes, (options, Default::default()), show)
                .await)
        })
        .await?;
    bar.finish_and_clear();
    match imported {
        Ok(imported) => report(&imported),
        Err(Error::BadFile { errors, warnings }) => {
            list("warning", &warnings);
            list("error", &errors);
            Err("nothing was imported".into())
        }
        Err(other) => Err(other.into()),
    }
}

pub(super) fn list(kind: &str, notices: &[Notice]) {
    let options = <Options as clap::Args>::augment_args(clap::Command::new("import"));
    let as_flag = |text: String, option: &clap::Arg| {
        let name = option.get_id().as_str();
        text.replace(&format!("`{name}` option"), &format!("--{} option", option.get_long().unwrap_or(name)))
    };
    for notice in notices {
        let text = options.get_arguments().fold(notice.to_string(), as_flag);
        // A file's text must not steer the terminal.
        eprintln!("{kind}: {}", text.replace(char::is_control, " "));
    }
}

fn report(imported: &Imported) -> Result {
    list("warning", &imported.warnings);
    for change in imported.changes.iter().filter(|_| imported.dry_run) {
        let from = change.from.as_ref().map_or("new".into(), |from| format!("was {from}"));
        say(format!("{}: {} ({from})", change.key, change.to).replace(char::is_control, " "))?;
    }
    let Imported { created, updated, unchanged, unconfirmed, dry_run, .. } = imported;
    say(format!(
        "{created} created, {updated} updated, {unchanged} unchanged{}",
        if *dry_run { " (dry run: nothing was stored)" } else { "" }
    ))?;
    if imported.withdrawn > 0 {
        say(format!("{} no longer for sale, and unconfirmed", counted(imported.withdrawn, "claim")))?;
    }
    if *unconfirmed > 0 {
        eprintln!(
            "note: {} cannot be quoted until confirmed. If you have just checked the file, give --last-checked today.",
            counted(unconfirmed, "claim")
        );
    }
    Ok(())
}
