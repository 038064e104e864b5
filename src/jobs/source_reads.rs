//! Reads the sources that are due.

use crate::error::Result;
use crate::register::Register;
use crate::register::sources::lease_of;
use crate::schedule::{After, due_again};
use crate::store::tables::leases;
use domain::types::names::Name;

pub async fn sources_due(register: &Register) -> Result<Vec<Name>> {
    let mut due = Vec::new();
    for source in register.live_sources().await?.filter(|source| !source.kind.is_pushed()) {
        let Some(every) = source.every else { continue };
        let due_at = leases::due_at(&mut register.db().await?, &lease_of(&source)).await?;
        if due_at.unwrap_or_else(|| due_again(After::SourceAdded { every }, source.created_at)) <= register.now() {
            due.push(source.name);
        }
    }
    Ok(due)
}

/// Does nothing if another replica has taken the source's lease.
pub async fn read_when_due(register: &Register, name: &Name) -> Result<()> {
    let (source, now) = (register.find_source(name).await?, register.now());
    if leases::take(&register.database, &lease_of(&source), now, due_again(After::ReadBegan, now)).await? {
        register.read(&source).await?;
    }
    Ok(())
}
