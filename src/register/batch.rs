//! One transaction: lock the head, read the clock once, decide and apply each command in order, commit.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Instant;

use futures_util::FutureExt;
use tokio::sync::watch;

use super::metrics::Metrics;
use super::{Clock, Done, Error, secret};
use crate::domain::apply::apply;
use crate::domain::check::verdict::Verdict;
use crate::domain::claim::Listing;
use crate::domain::decide::{Command, Context, Decision, Draft, decide};
use crate::domain::entry::{Entry, FORMAT, Line, Personal};
use crate::domain::limits;
use crate::domain::people::Caller;
use crate::domain::rejection::{Fault, Rejection};
use crate::domain::time::Time;
use crate::store::credentials::{self, Credential, TokenKind};
use crate::store::workspace::Workspace;
use crate::store::{Connection, Database};

/// Commands that are carried out together or not at all.
pub struct Job {
    pub caller: Caller,
    pub commands: Vec<Command>,
    pub credentials: Vec<Credential>,
    /// A one-time link that must still be good. It is looked at under the lock, so it works once.
    pub link: Option<(TokenKind, String)>,
}

impl Job {
    pub fn new(caller: &Caller, commands: Vec<Command>) -> Self {
        Self { caller: caller.clone(), commands, credentials: Vec::new(), link: None }
    }

    pub fn with(caller: &Caller, command: Command, credentials: Vec<Credential>) -> Self {
        Self { credentials, ..Self::new(caller, vec![command]) }
    }

    fn is_on_check_path(&self) -> bool {
        matches!(&self.commands[..], [only] if only.is_on_check_path())
    }
}

#[derive(Debug)]
pub struct Recorded {
    pub entry: Entry,
    pub hash: String,
    pub personal: Option<Personal>,
}

#[derive(Debug, Default)]
pub struct Receipt {
    pub at: Time,
    /// The last command's entry, unless things were already as it asked.
    pub recorded: Option<Recorded>,
    /// That entry's claims, as it left them.
    pub listings: Vec<Listing>,
    pub claims_created: usize,
    pub claims_changed: usize,
    /// For a retry: the first check, and the verdict that it would get now.
    pub repeat: Option<(u64, Verdict)>,
}

impl Receipt {
    pub fn into_recorded(self) -> Done<Recorded> {
        self.recorded.ok_or_else(|| Error::Unavailable("the command recorded nothing".into()))
    }
}

pub fn spent_link() -> Rejection {
    Rejection::new(
        Fault::Missing,
        "link_expired",
        "This link has been used or has expired. Ask an admin for a new one.",
    )
}

enum Failed {
    ToBegin(Error),
    BeforeCommit(Error),
    /// It may or may not have been stored, so it must never run again.
    AtCommit(Error),
}

pub struct Batcher {
    database: Arc<Database>,
    clock: Clock,
    metrics: Arc<Metrics>,
    news: watch::Sender<bool>,
    last_batch_failed: Arc<AtomicBool>,
    workspace: Workspace,
}

/// Turns a hung database or a bug into an error, which costs one batch and not the writer.
async fn guarded<T, E: Into<Error>>(step: impl Future<Output = Result<T, E>>) -> Done<T> {
    match tokio::time::timeout(limits::WRITE_STATEMENT_TIME, std::panic::AssertUnwindSafe(step).catch_unwind()).await {
        Ok(Ok(done)) => done.map_err(Into::into),
        Ok(Err(_)) => Err(Error::Unavailable("a command panicked".into())),
        Err(_) => Err(Error::Unavailable("the database did not answer in time".into())),
    }
}

impl Batcher {
    pub fn new(
        database: Arc<Database>,
        clock: Clock,
        metrics: Arc<Metrics>,
        news: watch::Sender<bool>,
        last_batch_failed: Arc<AtomicBool>,
    ) -> Self {
        Self { database, clock, metrics, news, last_batch_failed, workspace: Workspace::default() }
    }

    /// One result for each job.
    pub async fn run(&mut self, jobs: &[Job]) -> Vec<Done<Receipt>> {
        let mut outcome = self.transact(jobs).await;
        // The kept connection may have died while it was idle, as when the database restarts.
        if let Err(Failed::ToBegin(_)) = outcome {
            outcome = self.transact(jobs).await;
        }
        match outcome {
            Ok(results) => results,
            Err(Failed::BeforeCommit(_)) if jobs.len() > 1 => self.run_singly(jobs).await,
            Err(Failed::ToBegin(error) | Failed::BeforeCommit(error) | Failed::AtCommit(error)) => {
                jobs.iter().map(|_| Err(error.clone())).collect()
            }
        }
    }

    /// So that one bad command fails alone.
    async fn run_singly(&mut self, jobs: &[Job]) -> Vec<Done<Receipt>> {
        let mut results = Vec::with_capacity(jobs.len());
        for job in jobs.chunks(1) {
            match self.transact(job).await {
                Ok(result) => results.extend(result),
                Err(Failed::BeforeCommit(error) | Failed::AtCommit(error)) => results.push(Err(error)),
                Err(Failed::ToBegin(error)) => {
                    results.resize_with(jobs.len(), || Err(error.clone()));
                    break;
                }
            }
        }
        results
    }

    async fn transact(&mut self, jobs: &[Job]) -> Result<Vec<Done<Receipt>>, Failed> {
        let started = Instant::now();
        let outcome = self.attempt(jobs).await;
        self.last_batch_failed.store(outcome.is_err(), Relaxed);
        self.metrics.batch(jobs.len(), started.elapsed(), outcome.is_ok());
        outcome
    }

    async fn attempt(&mut self, jobs: &[Job]) -> Result<Vec<Done<Receipt>>, Failed> {
        let mut db = guarded(self.database.write()).await.map_err(Failed::ToBegin)?;
        let database_time = guarded(self.workspace.begin(&mut db)).await.map_err(Failed::ToBegin)?;
        self.clock.observe(self.workspace.head.at);
        let now = self.clock.reading(database_time);
        let mut transaction = Transaction { db: &mut db, workspace: &mut self.workspace, now };
        let mut results = Vec::with_capacity(jobs.len());
        for run in jobs.chunk_by(|one, next| one.is_on_check_path() && next.is_on_check_path()) {
            match run {
                [job] if !job.is_on_check_path() => {
                    results.push(transaction.job(job).await.map_err(Failed::BeforeCommit)?)
                }
                checks => guarded(transaction.checks(checks, &mut results)).await.map_err(Failed::BeforeCommit)?,
            }
        }
        if jobs.iter().zip(&results).any(|(job, result)| job.commands.len() > 1 && result.is_err()) {
            guarded(self.workspace.roll_back(&mut db)).await.map_err(Failed::BeforeCommit)?;
        } else {
            let has_news = guarded(self.workspace.prepare_commit(&mut db)).await.map_err(Failed::BeforeCommit)?;
            guarded(self.workspace.commit(&mut db)).await.map_err(Failed::AtCommit)?;
            self.clock.observe(self.workspace.head.at);
            if has_news {
                self.news.send_modify(|_| {});
            }
        }
        db.finish();
        Ok(results)
    }
}

/// In these methods an outer error ends the transaction, and an inner one is a job's own answer.
struct Transaction<'a> {
    db: &'a mut Connection,
    workspace: &'a mut Workspace,
    now: Time,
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

    async fn checks(&mut self, jobs: &[Job], results: &mut Vec<Done<Receipt>>) -> Done<()> {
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

    async fn job(&mut self, job: &Job) -> Done<Done<Receipt>> {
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
