//! Giving the claims and sources of someone who leaves to an heir.

use super::source_settings::SourcePatch;
use crate::auth::permits::{Permit, may};
use crate::error::Result;
use crate::register::Register;
use crate::store::tables::{claims, loading};
use crate::writer::job::Job;
use domain::decide::claims::HandOver;
use domain::decide::sources::ChangeSource;
use domain::decide::{Command, Context};
use domain::limits;
use domain::records::people::Caller;
use domain::records::source::Source;
use domain::types::names::{ClaimKey, Email};

impl Register {
    /// The job that hands over, and then does `leaving`. Sources go first, so that their claims stay confirmed.
    pub(super) async fn hand_over_with(
        &self,
        permit: &Permit<may::Administer>,
        from: &Email,
        to: &Email,
        leaving: impl Command,
    ) -> Result<Job> {
        let hand_over = |keys| HandOver { keys, from: from.clone(), to: to.clone() };
        // A large source is handed over before the job, so what would refuse the job must refuse now.
        self.rehearse(permit, &hand_over(Vec::new())).await?;
        self.rehearse(permit, &leaving).await?;
        let mut job = Job::empty(permit);
        for source in self.live_sources().await?.filter(|source| source.owner == *from) {
            let keys = self.claim_keys_of(&source.name).await?;
            if keys.len() > limits::ENTRY_CLAIMS {
                let patch = SourcePatch { owner: Some(to.clone()), ..SourcePatch::default() };
                self.change_source(permit, &source.name, &patch).await?;
            } else {
                let source = Source { owner: to.clone(), ..source };
                job = job.then(ChangeSource { source, keys, reaches_claims: true });
            }
        }
        let mut keys = claims::keys_owned_by(&mut self.db().await?, from).await?;
        keys.truncate(limits::ENTRY_CLAIMS);
        Ok(job.then(hand_over(keys)).then(leaving))
    }

    /// What did not fit into that job. If this breaks off, those claims are unowned, and anyone can take them.
    pub(super) async fn hand_over_the_rest(&self, caller: &Caller, from: &Email, to: Option<&Email>) -> Result<()> {
        let Some(to) = to else { return Ok(()) };
        let keys = claims::keys_owned_by(&mut self.db().await?, from).await?;
        let hand_over = |keys: &[ClaimKey]| HandOver { keys: keys.to_vec(), from: from.clone(), to: to.clone() };
        // Someone who has just deactivated themselves can do no more.
        let caller = if caller.actor.email() == Some(from) { &Caller::SYSTEM } else { caller };
        self.writer.in_slices(caller, keys.chunks(limits::ENTRY_CLAIMS).map(hand_over).collect()).await
    }

    /// Decides it, and stores nothing.
    async fn rehearse(&self, caller: &Caller, command: &impl Command) -> Result<()> {
        let state = loading::with_needs(&mut self.db().await?, |needs| command.needs(needs)).await?;
        command.decide(&Context { state: &state, caller, now: self.now(), seq: 0 })?;
        Ok(())
    }
}
