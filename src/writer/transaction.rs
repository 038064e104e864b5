//! Under the lock: decides and applies each command in order.

use futures_util::FutureExt;

use super::job::{Job, Receipt, Recorded, spent_link};
use super::queue::Waiting;
use super::state::Workspace;
use crate::auth::secret;
use crate::domain::decide::{Command, Context, Decision, Draft, decide};
use crate::domain::ledger::apply::apply;
use crate::domain::ledger::entry::{Entry, FORMAT, Line};
use crate::domain::limits;
use crate::domain::records::people::Caller;
use crate::domain::types::rejection::Rejection;
use crate::domain::types::time::Time;
use crate::register::{Done, Error};
use crate::store::Connection;
use crate::store::tables::credentials;

/// Turns a hung database or a bug into an error, which costs one batch and not the writer.
pub async fn guarded<T, E: Into<Error>>(step: impl Future<Output = Result<T, E>>) -> Done<T> {
    match tokio::time::timeout(limits::WRITE_STATEMENT_TIME, std::panic::AssertUnwindSafe(step).catch_unwind()).await {
        Ok(Ok(done)) => done.map_err(Into::into),
        Ok(Err(_)) => Err(Error::Unavailable("a command panicked".into())),
        Err(_) => Err(Error::Unavailable("the database did not answer in time".into())),
    }
}

/// In these methods an outer error ends the transaction, and an inner one is a job's own answer.
pub struct Transaction<'a> {
    pub db: &'a mut Connection,
    pub workspace: &'a mut Workspace,
    pub now: Time,
}

impl Transaction<'_> {
    fn decide(&self, caller: &Caller, command: &Command) -> Result<Decision, Rejection> {
        decide(
            &Context { state: &self.workspace.state, caller, now: self.now, seq: self.workspace.head.seq + 1 },
            command,
        )
    }

    fn record(&mut self, caller: &Caller, draft: Draft) -> Done<Recorded> {
        let Draft { kind, change, mut personal } = draft;
        if let Some(personal) = &mut personal {
            personal.salt = secret::random_hex::<16>()?;
        }
        let seq = self.workspace.head.seq + 1;
        let mut entry = Entry {
            v: FORMAT,
            seq,
            at: self.now,
            r#type: kind,
            actor: caller.actor.clone(),
            change,
            personal_sha256: None,
        };
        let line = Line::seal(&mut entry, personal.as_ref())?;
        let hash = line.hash.clone();
        apply(&mut self.workspace.state, &entry, personal.as_ref());
        self.workspace.append(&entry, personal.as_ref(), line)?;
        Ok(Recorded { entry, hash, personal })
    }

    pub async fn checks(&mut self, jobs: &[Waiting], results: &mut Vec<Done<Receipt>>) -> Done<()> {
        let commands: Vec<&Command> = jobs.iter().flat_map(|job| &job.commands).collect();
        self.workspace.load_for_checks(self.db, &commands).await?;
        let mut attempts_loaded = false;
        for (job, command) in jobs.iter().zip(&commands) {
            let mut decision = self.decide(&job.caller, command);
            let is_refusal = matches!(&decision, Ok(Decision::Record(draft)) if draft.change.check.as_ref().is_some_and(|check| !check.verdict.allowed));
            if is_refusal && !attempts_loaded {
                self.workspace.load_attempts(self.db, &commands).await?;
                (attempts_loaded, decision) = (true, self.decide(&job.caller, command));
            }
            let mut receipt = Receipt { at: self.now, ..Receipt::default() };
            match decision {
                Ok(Decision::Record(draft)) => {
                    let recorded = self.record(&job.caller, *draft)?;
                    if let Some(checking) = command.checking() {
                        self.workspace.remember(checking, &recorded.entry);
                    }
                    self.workspace.end_job();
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

    pub async fn job(&mut self, job: &Job) -> Done<Done<Receipt>> {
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
        self.workspace.end_job();
        Ok(Ok(receipt))
    }

    async fn command(
        &mut self,
        caller: &Caller,
        command: &Command,
        receipt: &mut Receipt,
    ) -> Done<Result<(), Rejection>> {
        self.workspace.load_for(self.db, command).await?;
        let draft = match self.decide(caller, command) {
            Ok(Decision::Record(draft)) => *draft,
            Ok(Decision::Nothing | Decision::Repeat { .. }) => return Ok(Ok(())),
            Err(rejection) => return Ok(Err(rejection)),
        };
        let created =
            draft.change.claims.iter().filter(|claim| self.workspace.state.live_listing(&claim.key).is_none()).count();
        receipt.claims_created += created;
        receipt.claims_changed += draft.change.claims.len() - created;
        let recorded = self.record(caller, draft)?;
        let change = &recorded.entry.change;
        receipt.listings = change
            .claims
            .iter()
            .take(limits::BULK_CONFIRM)
            .filter_map(|claim| self.workspace.state.listing(&claim.key))
            .collect();
        if !change.erased.is_empty() {
            self.workspace.erase(self.db, &change.erased).await?;
        }
        self.settle(&recorded.entry).await?;
        receipt.recorded = Some(recorded);
        Ok(Ok(()))
    }

    /// Resolves escalations and fires watches in the same transaction as the change that calls for it.
    async fn settle(&mut self, entry: &Entry) -> Done<()> {
        for keys in self.workspace.unsettled_by(self.db, entry).await?.chunks(limits::ENTRY_CLAIMS) {
            let command = Command::Settle(keys.to_vec());
            self.workspace.load_for(self.db, &command).await?;
            if let Decision::Record(draft) = self.decide(&Caller::SYSTEM, &command)? {
                self.record(&Caller::SYSTEM, *draft)?;
            }
        }
        Ok(())
    }
}
