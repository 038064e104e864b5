//! Edits a source. A new owner or limit reaches the source's claims as large work.

use super::Patched;
use super::settings::{SourcePatch, vet};
use super::{lease_of, pause_of};
use crate::auth::permits::{Permit, may};
use crate::error::{Error, Result};
use crate::register::Register;
use crate::store::tables::{claims, leases};
use crate::writer::job::Job;
use crate::writer::work::new_work;
use domain::decide::sources::ChangeSource;
use domain::decide::work::{Lane, Task};
use domain::records::people::Caller;
use domain::records::source::Source;
use domain::types::names::{ClaimKey, Name};

/// An edit is tried this many times. Two at once are rare, and the second is made again on top of the first.
const EDIT_TRIES: usize = 8;

fn was_overtaken<T>(outcome: &Result<T>) -> bool {
    matches!(outcome, Err(Error::Rejected(rejection)) if rejection.code == "stale_version")
}

impl Register {
    pub async fn change_source(
        &self,
        permit: &Permit<may::Administer>,
        name: &Name,
        patch: &SourcePatch,
    ) -> Result<Source> {
        for _ in 1..EDIT_TRIES {
            let outcome = self.change_source_once(permit, name, patch).await;
            if !was_overtaken(&outcome) {
                return outcome;
            }
        }
        self.change_source_once(permit, name, patch).await
    }

    async fn change_source_once(&self, caller: &Caller, name: &Name, patch: &SourcePatch) -> Result<Source> {
        self.finish_earlier_work(Lane::Claims).await?;
        let Patched { old, mut new, headers, has_new_headers } = self.patched(name, patch).await?;
        vet(&self.web, &new, &headers)?;
        if new == old && !has_new_headers {
            return Ok(old);
        }
        let is_corrected = !new.reads_the_same_as(&old);
        new.was_corrected |= is_corrected;
        let kept = self.secrets_of(&new, &headers)?;
        let job = Job::with(caller, ChangeSource(new.clone()), kept);
        let taken_over = |source: &Source| {
            (source.owner.clone(), source.review_interval, source.commit_within, source.trust, source.key.clone())
        };
        if taken_over(&new) == taken_over(&old) && !is_corrected {
            self.writer.submit(job).await?;
        } else {
            self.carry_out(job, Vec::new(), new_work(caller, self.now(), Task::source_edit(&old, &new))?).await?;
        }
        // A back-off or a pause that the old settings led to says nothing about the new ones.
        for lease in [lease_of(&new), pause_of(&new)] {
            leases::reschedule(&self.database, &lease, self.now()).await?;
        }
        Ok(self.with_secrets(self.find_source(name).await?).await?.source)
    }

    pub(crate) async fn claim_keys_of(&self, source: &Name) -> Result<Vec<ClaimKey>> {
        let mut db = self.db().await?;
        let mut keys = claims::follower_keys(&mut db, source).await?;
        keys.extend(claims::keys_left_behind_by(&mut db, source).await?);
        // A claim that moved between the two queries is in both results.
        keys.sort_unstable();
        keys.dedup();
        Ok(keys)
    }
}
