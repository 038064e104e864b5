//! The jobs that wait for the writer, in order of arrival.

use std::collections::{HashMap, VecDeque};
use std::ops::Deref;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio::sync::{Notify, OwnedSemaphorePermit, Semaphore, oneshot};

use super::job::{Job, Receipt};
use crate::error::{Error, Result};
use domain::limits;
use domain::types::actor::Actor;

pub struct QueuedJob {
    job: Job,
    share: OwnedSemaphorePermit,
    reply: oneshot::Sender<Result<Receipt>>,
}

impl Deref for QueuedJob {
    type Target = Job;

    fn deref(&self) -> &Job {
        &self.job
    }
}

/// Sends each job's result to its caller. `results` must have one result for each job.
pub fn answer(jobs: Vec<QueuedJob>, results: impl IntoIterator<Item = Result<Receipt>>) {
    for (QueuedJob { share, reply, .. }, result) in jobs.into_iter().zip(results) {
        drop(share);
        // The caller may have hung up. What it asked for is recorded all the same.
        let _ = reply.send(result);
    }
}

pub fn stopped() -> Error {
    Error::Unavailable("the writer has stopped".into())
}

/// The writer's queue. It is not a channel, because the writer looks at jobs before it takes them, puts jobs back,
/// and says how many are worth waking for.
#[derive(Default)]
pub struct WriteQueue {
    inner: Mutex<Inner>,
    grown: Notify,
}

#[derive(Default)]
struct Inner {
    jobs: VecDeque<QueuedJob>,
    shares: HashMap<Actor, Arc<Semaphore>>,
    worth_waking: usize,
    is_closed: bool,
}

impl WriteQueue {
    fn inner(&self) -> MutexGuard<'_, Inner> {
        self.inner.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn join(&self, job: Job) -> Result<oneshot::Receiver<Result<Receipt>>> {
        let (reply, answer) = oneshot::channel();
        let mut inner = self.inner();
        if inner.is_closed {
            return Err(stopped());
        }
        let shares = inner.shares.entry(job.caller.actor.clone());
        let shares = shares.or_insert_with(|| Semaphore::new(limits::WRITER_QUEUE_PER_CALLER).into()).clone();
        let share = shares.try_acquire_owned().ok().filter(|_| inner.jobs.len() < limits::WRITER_QUEUE);
        inner.jobs.push_back(QueuedJob { job, share: share.ok_or(Error::Overloaded)?, reply });
        let wakes = inner.jobs.len() >= inner.worth_waking;
        drop(inner);
        if wakes {
            self.grown.notify_one();
        }
        Ok(answer)
    }

    pub fn len(&self) -> usize {
        self.inner().jobs.len()
    }

    /// Counts the jobs that have no answer yet, including those that are being decided or stored.
    pub fn unanswered(&self) -> usize {
        self.inner().shares.values().map(|share| limits::WRITER_QUEUE_PER_CALLER - share.available_permits()).sum()
    }

    /// Waits until this many jobs are waiting. Returns false if the queue is closed with fewer.
    pub async fn reaches(&self, count: usize) -> bool {
        loop {
            {
                let mut inner = self.inner();
                if inner.jobs.len() >= count || inner.is_closed {
                    return inner.jobs.len() >= count;
                }
                inner.worth_waking = count;
            }
            self.grown.notified().await;
        }
    }

    /// Takes the next jobs that can share a transaction, or the next job alone if it cannot share one.
    pub fn take_batch(&self) -> Vec<QueuedJob> {
        let jobs = &mut self.inner().jobs;
        let single = jobs.iter().take(limits::WRITER_BATCH).take_while(|job| job.can_share_a_transaction()).count();
        jobs.drain(..single.max(1).min(jobs.len())).collect()
    }

    /// Takes the checks and outcomes at the front of the queue.
    pub fn take_checks(&self, most: usize) -> Vec<QueuedJob> {
        let jobs = &mut self.inner().jobs;
        let count = jobs.iter().take(most).take_while(|job| job.is_on_check_path()).count();
        jobs.drain(..count).collect()
    }

    /// Puts jobs back at the front of the queue, in the given order.
    pub fn put_back(&self, taken: Vec<QueuedJob>) {
        let jobs = &mut self.inner().jobs;
        taken.into_iter().rev().for_each(|job| jobs.push_front(job));
    }

    /// Refuses new jobs. The jobs that are already queued are still served.
    pub fn close(&self) {
        self.inner().is_closed = true;
        self.grown.notify_one();
    }

    /// Drops the queued jobs, which tells their callers that the writer has stopped.
    pub fn abandon(&self) {
        self.close();
        self.inner().jobs.clear();
    }

    pub fn is_closed(&self) -> bool {
        self.inner().is_closed
    }
}
