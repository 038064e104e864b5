//! Runs one batch as one transaction: locks the head, reads the clock once, commits, and handles any failure.

use super::clock::not_behind;
use crate::store::tables::clock;
use crate::writer::Tuning;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use tokio::sync::watch;

use super::clock::SharedTime;
use super::job::Receipt;
use super::queue::QueuedJob;
use super::state::WriterState;
use super::transaction::{Transaction, guarded};
use crate::error::{Error, Result};
use crate::store::Database;
use crate::store::tables::head;
use crate::writer::clock::Clock;
use crate::writer::metrics::WriterMetrics;

enum Failed {
    ToBegin(Error),
    BeforeCommit(Error),
    /// The batch may or may not have been stored, so it must never run again.
    AtCommit(Error),
}

/// The channels by which the rest of the process learns how a batch went.
#[derive(Clone)]
pub struct Reports {
    pub metrics: Arc<WriterMetrics>,
    pub news: watch::Sender<bool>,
    pub has_failed: Arc<AtomicBool>,
}

impl Reports {
    pub fn batch(&self, jobs: usize, started: Instant, succeeded: bool) {
        self.has_failed.fetch_or(!succeeded, Relaxed);
        self.metrics.batch(jobs, started.elapsed(), succeeded);
    }

    pub fn news(&self, has_news: bool) {
        self.news.send_if_modified(|_| has_news);
    }
}

pub struct Batcher {
    pub(crate) database: Arc<Database>,
    pub(crate) clock: Clock,
    pub(crate) reports: Reports,
    pub(crate) tuning: Tuning,
    pub(crate) state: WriterState,
    /// This is the time when the writer last had the lock.
    pub(crate) last_locked: Option<SharedTime>,
}

impl Batcher {
    pub fn new(database: Arc<Database>, clock: Clock, reports: Reports, tuning: Tuning) -> Self {
        Self { tuning, database, clock, reports, state: WriterState::default(), last_locked: None }
    }

    /// Runs a batch, and returns one result for each job.
    pub async fn run(&mut self, jobs: &[QueuedJob]) -> Vec<Result<Receipt>> {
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

    /// Runs each job in its own transaction, so that one bad command fails alone.
    async fn run_singly(&mut self, jobs: &[QueuedJob]) -> Vec<Result<Receipt>> {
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

    async fn transact(&mut self, jobs: &[QueuedJob]) -> Result<Vec<Result<Receipt>>, Failed> {
        let started = Instant::now();
        let outcome = self.attempt(jobs).await;
        self.reports.batch(jobs.len(), started, outcome.is_ok());
        outcome
    }

    async fn attempt(&mut self, jobs: &[QueuedJob]) -> Result<Vec<Result<Receipt>>, Failed> {
        let mut db = guarded(self.database.write()).await.map_err(Failed::ToBegin)?;
        let database_time = guarded(self.state.begin(&mut db)).await.map_err(Failed::ToBegin)?;
        let reading = self.clock.read(database_time);
        self.clock.observe(self.state.head.at);
        self.last_locked = None;
        let now = match (not_behind(reading.shared, self.state.head.at), jobs.iter().any(|job| job.resets_clock())) {
            (Ok(now), false) => {
                self.last_locked = Some(reading);
                now
            }
            (Err(_), true) => {
                guarded(clock::bring_back(&mut db, reading.shared)).await.map_err(Failed::BeforeCommit)?;
                reading.shared
            }
            // Nothing is decided by a clock that is behind, and a clock that is not behind needs no reset.
            (time, _) => {
                guarded(head::roll_back(&mut db)).await.map_err(Failed::BeforeCommit)?;
                db.finish();
                return Ok(jobs.iter().map(|_| Ok(Receipt { at: time?, ..Receipt::default() })).collect());
            }
        };
        let mut transaction = Transaction { db: &mut db, state: &mut self.state, now };
        let mut results = Vec::with_capacity(jobs.len());
        for run in jobs.chunk_by(|one, next| one.is_on_check_path() && next.is_on_check_path()) {
            match run {
                [job] if !job.is_on_check_path() => {
                    results.push(transaction.job(job).await.map_err(Failed::BeforeCommit)?)
                }
                checks => guarded(transaction.checks(checks, &mut results)).await.map_err(Failed::BeforeCommit)?,
            }
        }
        if jobs.iter().zip(&results).any(|(job, result)| job.has_several_writes() && result.is_err()) {
            guarded(head::roll_back(&mut db)).await.map_err(Failed::BeforeCommit)?;
        } else {
            let has_news = guarded(self.state.prepare_commit(&mut db)).await.map_err(Failed::BeforeCommit)?;
            guarded(self.state.commit(&mut db)).await.map_err(Failed::AtCommit)?;
            self.clock.observe(self.state.head.at);
            self.reports.news(has_news);
        }
        db.finish();
        Ok(results)
    }
}
