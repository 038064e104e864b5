//! The `import` command.

use std::path::Path;

use super::settings::Shared;
use super::{Result, progress_bar, read_within_limit, say};
use crate::auth::permits::Permit;
use crate::error::Error;
use crate::import::{Notice, Options};
use crate::register::claims::history::FieldChange;
use crate::register::claims::import::{Care, ImportProgress, Imported};
use domain::records::people::Caller;
use domain::types::prose::counted;

pub async fn run(file: &Path, options: Options, shared: &Shared) -> Result {
    let bytes = read_within_limit(file)?;
    let (permit, bar) = (Permit::of(&Caller::COMMAND_LINE)?, progress_bar("Reading")?);
    let show = |progress| match progress {
        ImportProgress::Comparing { done, of } => {
            bar.set_message("Comparing");
            bar.set_length(of as u64);
            bar.set_position(done as u64);
        }
        ImportProgress::Writing { claims } => bar.set_message(format!("Writing {}", counted(claims, "claim"))),
    };
    let care = Care { lists_all: options.dry_run, ..Care::default() };
    let imported = shared
        .with_register(async |register| {
            Ok(register.import(&permit, &mut register.import_turn().await?, bytes, (options, care), show).await)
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
    let line = |text: String| say(text.replace(char::is_control, " "));
    for change in imported.changes.iter().filter(|change| imported.dry_run || change.doubt.is_some()) {
        let from = match &change.from {
            Some(from) if *from == change.to => "as it was".into(),
            Some(from) => format!("was {from}"),
            None => "new".into(),
        };
        line(format!("{}: {} ({from})", change.key, change.to))?;
        for FieldChange { field, from, to } in &change.also {
            let [from, to] = [from, to].map(|text| text.as_deref().unwrap_or("nothing"));
            line(format!("  {field}: {to} (was {from})"))?;
        }
        change.doubt.iter().try_for_each(|doubt| line(format!("  in doubt: {doubt}")))?;
    }
    imported.retired_keys.iter().try_for_each(|key| line(format!("{key}: retired, as the file no longer lists it")))?;
    let Imported { created, updated, unchanged, retired, in_doubt, dry_run, .. } = imported;
    let retired = if *retired > 0 { format!(", {retired} retired") } else { String::new() };
    say(format!(
        "{created} created, {updated} updated, {unchanged} unchanged{retired}{}",
        if *dry_run { " (dry run: nothing was stored)" } else { "" }
    ))?;
    if imported.withdrawn > 0 {
        say(format!("{} no longer for sale, and unconfirmed", counted(imported.withdrawn, "claim")))?;
    }
    if *in_doubt > 0 {
        eprintln!("note: {} in doubt, which only a person can confirm.", counted(in_doubt, "claim"));
    }
    if let unconfirmed @ 1.. = imported.unconfirmed - in_doubt {
        eprintln!(
            "note: {} cannot be quoted until confirmed. If you have just checked the file, give --last-checked today.",
            counted(unconfirmed, "claim")
        );
    }
    Ok(())
}
