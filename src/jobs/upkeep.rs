//! What the passing of time calls for. Any number of replicas may do this at once.

use crate::domain::decide::Command;
use crate::domain::limits;
use crate::domain::records::people::Caller;
use crate::register::audit::erasure::SCRUB_LEASE;
use crate::register::{Register, Result};
use crate::schedule::{After, due_again};
use crate::store::tables::{checks, claims, credentials, deliveries, escalations, leases, ledger};
use crate::writer::job::Job;

impl Register {
    /// Tells of claims that have aged, escalations that were left, and the day's checkpoint.
    pub async fn keep_up(&self) -> Result<()> {
        let now = self.now();
        let mut db = self.db().await?;
        let aged = claims::keys_to_announce(&mut db, now).await?;
        let left = escalations::left_too_long(&mut db, now).await?;
        let mut commands: Vec<Command> =
            claims::lapsed_sources(&mut db, now).await?.into_iter().map(Command::Lapse).collect();
        commands.extend((!left.is_empty()).then_some(Command::Widen(left)));
        let head = ledger::head(&mut db).await?;
        let since = match head.checkpoint_at {
            Some(last) => Some(last),
            None => ledger::lines_at(&mut db, [1])
                .await?
                .pop()
                .map(|first| first.open())
                .transpose()?
                .map(|(first, _)| first.at),
        };
        if since.is_some_and(|since| since.day() < now.day()) {
            commands.push(Command::Checkpoint { size: head.seq, note: self.sign_checkpoint(&mut db, head.seq).await? });
        }
        let tidying_is_due = leases::due_at(&mut db, "tidy").await? <= Some(now);
        let scrub_is_due = leases::due_at(&mut db, SCRUB_LEASE).await?.is_some_and(|due| due <= now);
        drop(db);

        if !aged.is_empty() {
            // One job, so that a whole price list going overdue is one event.
            self.writer
                .submit(Job::new(
                    &Caller::SYSTEM,
                    aged.chunks(limits::ENTRY_CLAIMS).map(|keys| Command::Age(keys.to_vec())).collect(),
                ))
                .await?;
        }
        for command in commands {
            self.writer.write(&Caller::SYSTEM, command).await?;
        }
        if scrub_is_due {
            self.scrub().await?;
        }
        if tidying_is_due && leases::take(&self.database, "tidy", now, due_again(After::Tidying, now)).await? {
            checks::forget_old_retries(&self.database, now).await?;
            credentials::forget_expired(&self.database, now).await?;
            deliveries::forget_old(&self.database, now).await?;
        }
        Ok(())
    }
}
