//! Removes rows that have expired, and erased text that is still in the database's files.

use crate::error::Result;
use crate::register::Register;
use crate::register::audit::erasure::SCRUB_LEASE;
use crate::schedule::{After, due_again};
use crate::store::tables::{checks, credentials, deliveries, leases, work};

const LEASE: &str = "tidy";

pub async fn tidy_if_due(register: &Register) -> Result<()> {
    let (now, database) = (register.now(), &register.database);
    if leases::due_at(&mut register.db().await?, SCRUB_LEASE).await?.is_some_and(|due| due <= now) {
        register.scrub().await?;
    }
    let is_due = leases::is_due(&mut register.db().await?, LEASE, now).await?;
    if is_due && leases::take(database, LEASE, now, due_again(After::Tidying, now)).await? {
        checks::forget_old_retries(database, now).await?;
        credentials::forget_expired(database, now).await?;
        deliveries::forget_old(database, now).await?;
        work::forget_old(database, now).await?;
    }
    Ok(())
}
