//! Announces scheduled values that are due, aged claims, lapsed sources, and escalations that have waited too long.

use crate::error::Result;
use crate::register::Register;
use crate::store::tables::{claims, escalations, schedule};
use domain::answers::event::ClaimsConcerned;
use domain::decide::checks::escalations::Widen;
use domain::decide::sources::Lapse;
use domain::decide::work::Task;
use domain::records::people::Caller;

/// Any number of replicas may run this function at once.
pub async fn announce(register: &Register) -> Result<()> {
    let (now, mut db) = (register.now(), register.db().await?);
    let scheduled = schedule::keys_due(&mut db, now).await?;
    let aged = claims::keys_to_announce(&mut db, now).await?;
    let lapsed = claims::lapsed_sources(&mut db, now).await?;
    let left = escalations::left_too_long(&mut db, now).await?;
    drop(db);
    if !scheduled.is_empty() {
        register.work_on(&Caller::SYSTEM, Task::TakeEffect).await?;
    }
    // All the claims age in one piece of work, so that a whole price list going overdue is one event.
    if !aged.is_empty() {
        register.work_on(&Caller::SYSTEM, Task::Ageing).await?;
    }
    for source in lapsed {
        let followers = claims::follower_keys(&mut register.db().await?, &source).await?;
        let claims = ClaimsConcerned::of(&followers.iter().collect::<Vec<_>>());
        register.writer.write(&Caller::SYSTEM, Lapse { source, claims }).await?;
    }
    if !left.is_empty() {
        register.writer.write(&Caller::SYSTEM, Widen(left)).await?;
    }
    Ok(())
}
