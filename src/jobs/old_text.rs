//! Erases the personal part of checks that are older than `--keep-text`.

use std::time::Duration;

use crate::error::Result;
use crate::register::Register;
use crate::store::tables::{checks, leases, ledger, marks};
use domain::decide::audit::erasure::Erase;
use domain::ledger::state::Whom;
use domain::records::people::Caller;

const REACHED: &str = "keep-text";

pub async fn erase_if_due(register: &Register) -> Result<()> {
    let Some(kept) = register.keep_text.map(|kept| kept.nominal()) else { return Ok(()) };
    let (now, database) = (register.now(), &register.database);
    // Erasing goes in rounds, or a busy register would get an erasure entry each second.
    let round = (kept / 10).min(Duration::from_secs(3600));
    let lease = format!("keep-text:{}", kept.as_secs());
    if !leases::is_due(&mut register.db().await?, &lease, now).await? {
        return Ok(());
    }
    let old = checks::span(&mut register.db().await?, None, Some(now - kept)).await?.map_or(0, |span| span.last);
    let mut reached = marks::get(&mut register.db().await?, REACHED).await?.map_or(0, i64::unsigned_abs);
    if reached >= old || !leases::take(database, &lease, now, now + round).await? {
        return Ok(());
    }
    while reached < old {
        let last = ledger::end_of_page(&mut register.db().await?, reached).await?.clamp(reached + 1, old);
        register.writer.write(&Caller::SYSTEM, Erase(Whom::Checks((reached + 1..=last).collect()))).await?;
        marks::raise(database, REACHED, last.cast_signed()).await?;
        reached = last;
    }
    register.scrub().await.map(drop)
}
