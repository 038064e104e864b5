//! Under the lock: decides and applies each command in order.

use futures_util::FutureExt;

use super::job::{Job, Receipt, Recorded, spent_link};
use super::queue::QueuedJob;
use super::state::WriterState;
use crate::domain::decide::{Command, Context, Decision, Draft, decide};
use crate::domain::ledger::apply::apply;
use crate::domain::ledger::entry::{Entry, FORMAT, LedgerLine};
use crate::domain::limits;
use crate::domain::records::people::Caller;
use crate::domain::types::rejection::Rejection;
use crate::domain::types::time::Time;
use crate::random;
use crate::register::{Error, Result};
use crate::store::Connection;
use crate::store::tables::credentials;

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
    fn decide(&self, caller: &Caller, command: &Command) -> Result<Decision, Rejection> {
        decide(&Context { state: &self.state.records, caller, now: self.now, seq: self.state.head.seq + 1 }, command)
    }

    fn record(&mut self, caller: &Caller, draft: Draft) -> Result<Recorded> {
        let Draft { kind, change, mut personal } = draft;
        if let Some(personal) = &mut personal {
            personal.salt = random::random_hex::<16>()?;
        }
        let seq = self.state.head.seq + 1;
        let mut entry = Entry {
            v: FORMAT,
            seq,
            at: self.now,
            r#type: kind,
            actor: caller.actor.clone(),
            change,
            personal_sha256: None,
        };
        let line = LedgerLine::seal(&mut entry, personal.as_ref())?;
        let hash = line.hash.clone();
        apply(&mut self.state.records, &entry, personal.as_ref());
        self.state.append(&entry, personal.as_ref(), line)?;
        Ok(Recorded { entry, hash, personal })
    }

    pub async fn checks(&mut self, jobs: &[QueuedJob], results: &mut Vec<Result<Receipt>>) -> Result<()> {
        let commands: Vec<&Command> = jobs.iter().flat_map(|job| &job.commands).collect();
        self.state.load_for_checks(self.db, &commands).await?;
        let mut attempts_loaded = false;
        for (job, command) in jobs.iter().zip(&commands) {
            let mut decision = self.decide(&job.caller, command);
            let is_refusal = matches!(&decision, Ok(Decision::Record(draft)) if draft.change.check.as_ref().is_some_and(|check| !check.verdict.allowed));
            if is_refusal && !attempts_loaded {
                self.state.load_attempts(self.db, &commands).await?;
                (attempts_loaded, decision) = (true, self.decide(&job.caller, command));
            }
            let mut receipt = Receipt { at: self.now, ..Receipt::default() };
            match decision {
                Ok(Decision::Record(draft)) => {
                    let recorded = self.record(&job.caller, *draft)?;
                    if let Some(checking) = command.checking() {
                        self.state.remember(checking, &recorded.entry);
                    }
                    self.state.end_job();
                    receipt.recorded = Some(recorded);
                }
                Ok(Decision::Repeat { seq, now }) => receipt.repeat = Some((seq, now)),
                Ok(Decision::Nothing) => {}
                Err(rejection) => {
                    results.push(Err(rejection.into()));
                    continue;
                }
            }
            results.push(Ok(receipt));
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
        for command in &job.commands {
            if let Err(rejection) = guarded(self.command(&job.caller, command, &mut receipt)).await? {
                return Ok(Err(rejection.into()));
            }
        }
        for credential in &job.credentials {
            guarded(credential.store(self.db)).await?;
        }
        self.state.end_job();
        Ok(Ok(receipt))
    }

    async fn command(
        &mut self,
        caller: &Caller,
        command: &Command,
        receipt: &mut Receipt,
    ) -> Result<Result<(), Rejection>> {
        self.state.load_for(self.db, command).await?;
        let draft = match self.decide(caller, command) {
            Ok(Decision::Record(draft)) => *draft,
            Ok(Decision::Nothing | Decision::Repeat { .. }) => return Ok(Ok(())),
            Err(rejection) => return Ok(Err(rejection)),
        };
        let created =
            draft.change.claims.iter().filter(|claim| self.state.records.live_claim(&claim.key).is_none()).count();
        receipt.claims_created += created;
        receipt.claims_changed += draft.change.claims.len() - created;
        let recorded = self.record(caller, draft)?;
        let change = &recorded.entry.change;
        receipt.resolved_claims = change
            .claims
            .iter()
            .take(limits::BULK_CONFIRM)
            .filter_map(|claim| self.state.records.resolved(&claim.key))
            .collect();
        if !change.erased.is_empty() {
            self.state.erase(self.db, &change.erased).await?;
        }
        self.settle(&recorded.entry).await?;
        receipt.recorded = Some(recorded);
        Ok(Ok(()))
    }

    /// Resolves escalations and fires watches in the same transaction as the change that calls for it.
    async fn settle(&mut self, entry: &Entry) -> Result<()> {
        for keys in self.state.unsettled_by(self.db, entry).await?.chunks(limits::ENTRY_CLAIMS) {
            let command = Command::Settle(keys.to_vec());
            self.state.load_for(self.db, &command).await?;
            if let Decision::Record(draft) = self.decide(&Caller::SYSTEM, &command)? {
                self.record(&Caller::SYSTEM, *draft)?;
            }
        }
        Ok(())
    }
}
