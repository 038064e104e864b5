//! Carrying on sliced work: the watches that a change has not reached, and what a stop or a crash broke off.

use crate::error::Result;
use crate::register::Register;
use crate::store::tables::{held_events, imports, unsettled};
use crate::writer::job::{Job, Part};
use crate::writer::series::Series;
use domain::records::people::Caller;

pub async fn settle(register: &Register) -> Result<()> {
    while unsettled::any(&mut register.db().await?).await? {
        register.writer.submit(Job { part: Part::Settling, ..Job::empty(&Caller::SYSTEM) }).await?;
    }
    Ok(())
}

pub async fn take_over(register: &Register) -> Result<()> {
    Ok(imports::take_over(&register.database).await?)
}

pub async fn resume(register: &Register) -> Result<()> {
    let left = imports::left(&mut register.db().await?, register.now()).await?;
    for (id, caller) in left {
        match caller {
            Some(caller) => {
                tracing::warn!(id, "finishing an import that broke off");
                register.apply_import(&id, &caller).await?;
            }
            None => imports::forget(&register.database, &id).await?,
        }
    }
    let abandoned = held_events::abandoned(&mut register.db().await?, register.now()).await?;
    for id in abandoned {
        Series { writer: &register.writer, id }.end().await?;
    }
    Ok(())
}
