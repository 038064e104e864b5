//! Runs ahead of the lock: decides the next checks while the last ones are being stored.
//!
//! A batch is stored only if the ledger still ends where its decisions assumed, and nobody is answered before that.
//! Otherwise the decisions are thrown away and made again under the lock. So a wrong guess costs only time.

use std::pin::pin;
use std::time::Instant;

use futures_util::FutureExt;
use tokio::sync::oneshot;

use super::batch::{Batcher, Reports};
use super::job::Receipt;
use super::queue::{QueuedJob, WriteQueue, answer};
use super::transaction::{Transaction, guarded};
use crate::error::{Error, Result};
use crate::store::Database;
use crate::store::tables::append::{Append, Appended};
use crate::writer::clock::Clock;
use domain::limits;
use domain::types::time::Time;

/// Jobs, with the answers that they get if they are stored.
#[derive(Default)]
struct DecidedBatch {
    jobs: Vec<QueuedJob>,
    results: Vec<Result<Receipt>>,
}

/// The jobs of a batch that was not stored, and that have not been answered.
struct Undone(Vec<QueuedJob>);

impl Batcher {
    /// Runs ahead of the lock for as long as checks keep coming. Returns false if the next job must take the lock.
    pub async fn run_ahead(&mut self, queue: &WriteQueue) -> bool {
        let (database, clock, reports) = (self.database.clone(), self.clock.clone(), self.reports.clone());
        let mut next = DecidedBatch::default();
        let mut gathered = match self.decide_waiting(queue, &mut next).await {
            Ok(false) => return false,
            decided => decided.map(drop),
        };
        while !next.jobs.is_empty() {
            let append = gathered.and_then(|()| Ok(self.state.take_append()?));
            let Ok(append) = append.inspect_err(|error| tracing::warn!(%error, "checks will be decided again")) else {
                return self.undo(queue, next.jobs);
            };
            let (batch, (finish, finished)) = (std::mem::take(&mut next), oneshot::channel());
            let storing = store(&database, &clock, &reports, append, batch).inspect(|_| _ = finish.send(()));
            let stored;
            (stored, gathered) = tokio::join!(biased; storing, self.gather(queue, &mut next, finished));
            if let Err(Undone(mut jobs)) = stored {
                jobs.append(&mut next.jobs);
                return self.undo(queue, jobs);
            }
        }
        true
    }

    fn undo(&mut self, queue: &WriteQueue, jobs: Vec<QueuedJob>) -> bool {
        self.reports.metrics.undone_ahead.inc();
        self.state = Default::default();
        queue.put_back(jobs);
        true
    }

    /// Decides checks as they come, until the batch before them has `finished`.
    async fn gather(&mut self, queue: &WriteQueue, next: &mut DecidedBatch, finished: impl Future) -> Result<()> {
        let mut finished = pin!(finished);
        loop {
            tokio::select! {
                biased;
                _ = &mut finished => return self.decide_waiting(queue, next).await.map(drop),
                _ = queue.reaches(limits::CHECKS_WORTH_WAKING) => {}
            }
            if !self.decide_waiting(queue, next).await? {
                return Ok(());
            }
            tokio::task::yield_now().await;
        }
    }

    /// Decides the waiting checks, and returns whether it could decide any. After an error the state must be dropped.
    async fn decide_waiting(&mut self, queue: &WriteQueue, next: &mut DecidedBatch) -> Result<bool> {
        let Some(now) = self.time_ahead() else { return Ok(false) };
        let first = next.jobs.len();
        next.jobs.extend(queue.take_checks(limits::WRITER_BATCH - first));
        if next.jobs.len() == first {
            return Ok(false);
        }
        guarded::<_, Error>(async {
            let mut db = self.database.look_ahead().await?;
            self.state.know_tree(&mut db).await?;
            let mut transaction = Transaction { db: &mut db, state: &mut self.state, now };
            transaction.checks(&next.jobs[first..], &mut next.results).await?;
            db.finish();
            Ok(true)
        })
        .await
    }

    /// Returns the time to decide checks at, or `None` if the writer must take the lock.
    fn time_ahead(&self) -> Option<Time> {
        let reading = self.last_locked.filter(|_| self.state.may_run_ahead())?;
        Some(self.clock.carried_forward(reading, limits::AHEAD_OF_LOCK)?.max(self.state.head.at))
    }
}

/// Stores a batch and answers its jobs. If the batch is sure not to have been stored, the jobs come back unanswered.
async fn store(
    database: &Database,
    clock: &Clock,
    reports: &Reports,
    append: Append,
    batch: DecidedBatch,
) -> Result<(), Undone> {
    let (started, at, has_news) = (Instant::now(), append.at(), append.has_news);
    match guarded(append.store(database)).await {
        Ok(Appended::Stored) => {
            clock.observe(at);
            reports.metrics.stored_ahead.inc();
            reports.batch(batch.jobs.len(), started, true);
            reports.news(has_news);
            answer(batch.jobs, batch.results);
            Ok(())
        }
        Ok(Appended::NotStored) => Err(Undone(batch.jobs)),
        // The batch may or may not have been stored, so it must never run again.
        Err(error) => {
            reports.batch(batch.jobs.len(), started, false);
            answer(batch.jobs, std::iter::repeat_with(|| Err(error.clone())));
            Err(Undone(Vec::new()))
        }
    }
}
