//! The `reset-clock` command.

use super::settings::Shared;
use super::{Result, say};
use crate::auth::permits::Permit;
use crate::register::admin::clock::ClockReset;
use domain::records::people::Caller;
use domain::types::prose::counted;

pub async fn reset(dry_run: bool, shared: &Shared) -> Result {
    let permit = Permit::of(&Caller::COMMAND_LINE)?;
    let reset =
        shared.with_existing_register(async |register| Ok(register.reset_clock(&permit, dry_run).await?)).await?;
    let Some(ClockReset { was, unconfirmed }) = reset else {
        return say("The clock is not behind the ledger, so nothing was changed.");
    };
    let (goes, needs) = if dry_run { ("would go", "would need") } else { ("went", "now need") };
    say(format!("The register {goes} back from {} to {}, and everyone must sign in again.", was.ledger, was.clock))?;
    say(format!(
        "Checked or changed in between, so they {needs} a new check: {}.",
        counted(unconfirmed.len(), "claim")
    ))?;
    unconfirmed.iter().try_for_each(|key| say(format!("  {key}")))?;
    if dry_run { say("Dry run: nothing was stored.") } else { Ok(()) }
}
