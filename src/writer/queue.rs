//! The jobs that wait for the writer, in order of arrival.

use std::collections::{HashMap, VecDeque};
use std::ops::Deref;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio::sync::{Notify, OwnedSemaphorePermit, Semaphore, oneshot};

use super::job::{Job, Receipt};
use crate::domain::limits;
use crate::domain::records::people::Actor;
use crate::register::{Done, Error};

pub struct Waiting {
    job: Job,
    share: OwnedSemaphorePermit,
    reply: oneshot::Sender<Done<Receipt>>,
}

impl Deref for Waiting {
    type Target = Job;

    fn deref(&self) -> &Job {
        &self.job
    }
}

/// Takes one result for each job.
pub fn answer(jobs: Vec<Waiting>, results: impl IntoIterator<Item = Done<Receipt>>) {
    for (Waiting { share, reply, .. }, result) in jobs.into_iter().zip(results) {
        drop(share);
        // The caller may have hung up. What it asked for is recorded all the same.
        let _ = reply.send(result);
    }
}

pub fn stopped() -> Error {
    Error::Unavailable("the writer has stopped".into())
}

/// Not a channel, because the writer looks before it takes, puts jobs back, and says how many are worth waking for.
#[derive(Default)]
pub struct Backlog {
    line: Mutex<Line>,
    grown: Notify,
}

#[derive(Default)]
struct Line {
    jobs: VecDeque<Waiting>,
    shares: HashMap<Actor, Arc<Semaphore>>,
    worth_waking: usize,
    is_closed: bool,
}

impl Backlog {
    fn line(&self) -> MutexGuard<'_, Line> {
        self.line.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn join(&self, job: Job) -> Done<oneshot::Receiver<Done<Receipt>>> {
        let (reply, answer) = oneshot::channel();
        let mut line = self.line();
        if line.is_closed {
            return Err(stopped());
        }
        let shares = line.shares.entry(job.caller.actor.clone());
        let shares = shares.or_insert_with(|| Semaphore::new(limits::WRITER_QUEUE_PER_CALLER).into()).clone();
        let share = shares.try_acquire_owned().ok().filter(|_| line.jobs.len() < limits::WRITER_QUEUE);
        line.jobs.push_back(Waiting { job, share: share.ok_or(Error::Overloaded)?, reply });
        let wakes = line.jobs.len() >= line.worth_waking;
        drop(line);
        if wakes {
            self.grown.notify_one();
        }
        Ok(answer)
    }

    pub fn len(&self) -> usize {
        self.line().jobs.len()
    }

    /// Those that are being decided or stored too.
    pub fn unanswered(&self) -> usize {
        self.line().shares.values().map(|share| limits::WRITER_QUEUE_PER_CALLER - share.available_permits()).sum()
    }

    /// Waits until this many jobs are waiting. False if it is closed with fewer.
    pub async fn reaches(&self, count: usize) -> bool {
        loop {
            {
                let mut line = self.line();
                if line.jobs.len() >= count || line.is_closed {
                    return line.jobs.len() >= count;
                }
                line.worth_waking = count;
            }
            self.grown.notified().await;
        }
    }

    /// The next jobs that can share a transaction. A job of several commands is all or nothing, so it comes alone.
    pub fn take_batch(&self) -> Vec<Waiting> {
        let jobs = &mut self.line().jobs;
        let single = jobs.iter().take(limits::WRITER_BATCH).take_while(|job| job.commands.len() == 1).count();
        jobs.drain(..single.max(1).min(jobs.len())).collect()
    }

    /// The checks and outcomes at the front.
    pub fn take_checks(&self, most: usize) -> Vec<Waiting> {
        let jobs = &mut self.line().jobs;
        let count = jobs.iter().take(most).take_while(|job| job.is_on_check_path()).count();
        jobs.drain(..count).collect()
    }

    /// They are next again, in this order.
    pub fn put_back(&self, taken: Vec<Waiting>) {
        let jobs = &mut self.line().jobs;
        taken.into_iter().rev().for_each(|job| jobs.push_front(job));
    }

    /// No more can join. Those that have are still served.
    pub fn close(&self) {
        self.line().is_closed = true;
        self.grown.notify_one();
    }

    /// Tells those that are waiting that the writer has stopped.
    pub fn abandon(&self) {
        self.close();
        self.line().jobs.clear();
    }

    pub fn is_closed(&self) -> bool {
        self.line().is_closed
    }
}
