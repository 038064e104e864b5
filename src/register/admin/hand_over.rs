//! Hands the claims and sources of someone who leaves to another person.

use crate::auth::permits::{Permit, may};
use crate::error::Result;
use crate::register::Register;
use crate::store::tables::loading;
use crate::writer::job::Job;
use crate::writer::work::new_work;
use domain::decide::admin::people::{ChangePerson, Deactivate};
use domain::decide::sources::ChangeSource;
use domain::decide::work::{Lane, Leaving, Task};
use domain::decide::{Command, Context};
use domain::records::people::Caller;
use domain::records::source::Source;
use domain::types::names::Email;
use domain::types::rejection::Rejection;

impl Register {
    /// Hands the sources over before the claims, so that the sources' claims stay confirmed.
    pub(super) async fn hand_over(
        &self,
        permit: &Permit<may::Administer>,
        from: &Email,
        to: &Email,
        then: Leaving,
    ) -> Result<()> {
        self.finish_earlier_work(Lane::Claims).await?;
        // If the last step would be refused, the refusal must come here, before anything has been handed over.
        if from == to || loading::directory(&mut self.db().await?).await?.keeper(Some(to)).is_none() {
            return Err(Rejection::invalid("hand_over_to", "name another active owner or admin.").into());
        }
        match &then {
            Leaving::Deactivation => self.rehearse(permit, &Deactivate(from.clone())).await?,
            Leaving::Change(patch) => {
                self.rehearse(permit, &ChangePerson { email: from.clone(), patch: patch.clone() }).await?
            }
        }
        let (mut job, mut edits) = (Job::empty(permit), Vec::new());
        for old in self.live_sources().await?.filter(|source| source.owner == *from) {
            let new = Source { owner: to.clone(), ..old.clone() };
            edits.push(new_work(permit, self.now(), Task::source_edit(&old, &new))?);
            job = job.then(ChangeSource(new));
        }
        let hand_over = Task::HandOver { from: from.clone(), to: to.clone(), then };
        self.carry_out(job, edits, new_work(permit, self.now(), hand_over)?).await?;
        self.auth.callers.clear();
        Ok(())
    }

    /// Decides the command without storing anything, to learn whether it would be rejected.
    async fn rehearse(&self, caller: &Caller, command: &impl Command) -> Result<()> {
        let state = loading::with_needs(&mut self.db().await?, |needs| command.needs(needs)).await?;
        command.decide(&Context { state: &state, caller, now: self.now(), seq: 0 })?;
        Ok(())
    }
}
