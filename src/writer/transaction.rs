//! Decides and applies each command in order, under the lock or, for checks and outcomes, ahead of it.

use domain::decide::claims::schedule::TakeEffect;
use futures_util::FutureExt;

use super::job::{Job, Receipt, spent_link};
use super::queue::QueuedJob;
use super::state::WriterState;
use crate::error::{Error, Result};
use crate::store::Connection;
use crate::store::tables::{credentials, unsettled};
use domain::decide::work::WorkCursor;
use domain::decide::{Command, Context, Decision, Draft, decide};
use domain::ledger::entry::{Entry, EntryType};
use domain::ledger::needs::Needs;
use domain::limits;
use domain::records::people::Caller;
use domain::types::actor::Actor;
use domain::types::rejection::{Fault, Rejection};
use domain::types::time::Time;

/// Turns a hung database or a bug into an error, which costs one batch and not the writer.
pub async fn guarded<T, E: Into<Error>>(step: impl Future<Output = Result<T, E>>) -> Result<T> {
    match tokio::time::timeout(limits::WRITE_STATEMENT_TIME, std::panic::AssertUnwindSafe(step).catch_unwind()).await {
        Ok(Ok(done)) => done.map_err(Into::into),
        Ok(Err(_)) => Err(Error::Unavailable("a command panicked".into())),
        Err(_) => Err(Error::Unavailable("the database did not answer in time".into())),
    }
}

/// In these methods an outer error ends the transaction, and an inner one is a job's own answer.
pub struct Transaction<'a> {
    pub db: &'a mut Connection,
    pub state: &'a mut WriterState,
    pub now: Time,
}

impl Transaction<'_> {
    fn decide(&self, caller: &Caller, command: &dyn Command) -> Result<Decision, Rejection> {
        decide(&Context { state: &self.state.records, caller, now: self.now, seq: self.state.head.seq + 1 }, command)
    }

    /// Decides and applies a run of checks and outcomes. Each job must have exactly one command.
    pub async fn checks(&mut self, jobs: &[QueuedJob], results: &mut Vec<Result<Receipt>>) -> Result<()> {
        let commands = || jobs.iter().flat_map(|job| &job.commands);
        self.state.shed_claims();
        self.state.load_missing(self.db, |needs| commands().for_each(|command| command.needs(needs))).await?;
        for (job, command) in jobs.iter().zip(commands()) {
            let mut decision = self.decide(&job.caller, &**command);
            if decision.as_ref().is_err_and(|rejection| rejection.fault == Fault::NotLoaded) {
                let if_refused = |needs: &mut Needs| {
                    command.needs_if_refused(needs);
                    commands().for_each(|each| each.needs_if_any_refused(needs));
                };
                self.state.load_missing(self.db, if_refused).await?;
                decision = self.decide(&job.caller, &**command);
            }
            let receipt = Receipt { at: self.now, ..Receipt::default() };
            results.push(match decision {
                Ok(Decision::Record(draft)) => {
                    Ok(Receipt { recorded: Some(self.state.append(*draft, &job.caller.actor, self.now)?), ..receipt })
                }
                Ok(Decision::Repeat { seq, now }) => Ok(Receipt { repeat: Some((seq, *now)), ..receipt }),
                Ok(Decision::Nothing | Decision::LookAgain) => Ok(receipt),
                Err(rejection) => Err(rejection.into()),
            });
            self.state.end_job();
        }
        Ok(())
    }

    pub async fn job(&mut self, job: &Job) -> Result<Result<Receipt>> {
        if let Some((kind, digest)) = &job.link
            && guarded(credentials::holder_of(self.db, *kind, digest, self.now)).await?.is_none()
        {
            return Ok(Err(spent_link().into()));
        }
        let mut receipt = Receipt { at: self.now, ..Receipt::default() };
        if !guarded(self.begin_part(&job.part)).await? {
            return Ok(Ok(Receipt { is_put_off: true, ..receipt }));
        }
        for command in &job.commands {
            if let Err(rejection) = guarded(self.command(&job.caller, &**command, &mut receipt)).await? {
                return Ok(Err(rejection.into()));
            }
        }
        for credential in &job.credentials {
            guarded(credential.store(self.db)).await?;
        }
        guarded(self.end_part(&job.part, &receipt)).await?;
        self.state.end_job();
        Ok(Ok(receipt))
    }

    async fn command(
        &mut self,
        caller: &Caller,
        command: &dyn Command,
        receipt: &mut Receipt,
    ) -> Result<Result<(), Rejection>> {
        self.state.load_for(self.db, command).await?;
        let mut draft = match self.decide(caller, command) {
            Ok(Decision::Record(draft)) => *draft,
            Ok(unrecorded) => {
                receipt.is_put_off = matches!(unrecorded, Decision::LookAgain);
                return Ok(Ok(()));
            }
            Err(rejection) => return Ok(Err(rejection)),
        };
        // The draft stays valid, since the command already read each claim with any scheduled value in effect.
        if self.record_what_took_effect(&draft).await? {
            self.state.load_for(self.db, command).await?;
        }
        let totals = &mut receipt.totals;
        for claim in &draft.change.claims {
            let is_new = self.state.records.live_claim(&claim.key)?.is_none();
            *if is_new { &mut totals.claims_created } else { &mut totals.claims_changed } += 1;
        }
        totals.erased += draft.change.erased.len();
        totals.left_out.append(&mut draft.left_out);
        let recorded = self.state.append(draft, &caller.actor, self.now)?;
        let change = &recorded.entry.change;
        receipt.resolved_claims.clear();
        for claim in change.claims.iter().take(limits::BULK_CONFIRM) {
            receipt.resolved_claims.extend(self.state.records.resolved(&claim.key)?);
        }
        if !change.erased.is_empty() {
            self.state.erase(self.db, &change.erased).await?;
        }
        self.settle(&recorded.entry).await?;
        receipt.recorded = Some(recorded);
        Ok(Ok(()))
    }

    /// Records the scheduled values that have taken effect on the draft's claims, and returns whether there were any.
    /// A change may come before the job that records those values, and the history and the watches must not miss them.
    async fn record_what_took_effect(&mut self, draft: &Draft) -> Result<bool> {
        let keys = draft
            .change
            .claims
            .iter()
            .filter(|_| draft.kind != EntryType::ClaimsTookEffect)
            .map(|claim| claim.key.clone());
        let Decision::Record(earlier) = self.decide(&Caller::SYSTEM, &TakeEffect(keys.collect()))? else {
            return Ok(false);
        };
        let recorded = self.state.append(*earlier, &Actor::System, self.now)?;
        self.settle(&recorded.entry).await?;
        Ok(true)
    }

    /// Resolves escalations and fires watches in the same transaction as the change that calls for it.
    /// What does not fit into one slice becomes large work.
    async fn settle(&mut self, entry: &Entry) -> Result<()> {
        self.state.flush(self.db).await?;
        let (keys, mut cursor) = (unsettled::keys_after(self.db, entry).await?, WorkCursor::default());
        if keys.is_empty() {
            return Ok(());
        }
        let slice = unsettled::next_slice(self.db, &keys, &mut cursor).await?;
        if !unsettled::is_past(&keys, &cursor) {
            self.leave_to_settle(&keys, cursor).await?;
        }
        self.write_as_the_system(&slice).await
    }

    /// Decides and records a command as the system. Nothing is settled after it, so the command must change no claim.
    pub(super) async fn write_as_the_system(&mut self, command: &dyn Command) -> Result<()> {
        self.state.load_for(self.db, command).await?;
        if let Decision::Record(draft) = self.decide(&Caller::SYSTEM, command)? {
            self.state.append(*draft, &Actor::System, self.now)?;
        }
        Ok(())
    }
}
