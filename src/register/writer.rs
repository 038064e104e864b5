//! The one writer's queue. It takes whatever is waiting as one batch, so one fsync serves many checks,
//! and a lone check waits for no timer.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};

use tokio::sync::{mpsc, oneshot, watch};

use super::batch::Batcher;
use super::job::{Job, Receipt};
use super::metrics::Metrics;
use super::{Clock, Done, Error};
use crate::domain::decide::Command;
use crate::domain::limits;
use crate::domain::people::{Actor, Caller};
use crate::store::Database;

struct Waiting {
    job: Job,
    reply: oneshot::Sender<Done<Receipt>>,
}

type Shares = Arc<Mutex<HashMap<Actor, usize>>>;

pub struct Writer {
    /// `None` asks it to stop.
    queue: mpsc::Sender<Option<Waiting>>,
    shares: Shares,
    last_batch_failed: Arc<AtomicBool>,
    /// Touched whenever this process stores an event. True once it is stopping.
    pub news: watch::Sender<bool>,
    running: tokio::sync::Mutex<Option<tokio::task::JoinHandle<()>>>,
}

impl Writer {
    pub fn start(database: Arc<Database>, clock: Clock, metrics: Arc<Metrics>) -> Self {
        let (queue, waiting) = mpsc::channel(limits::WRITER_QUEUE);
        let (news, shares, last_batch_failed) =
            (watch::Sender::new(false), Shares::default(), Arc::<AtomicBool>::default());
        let batcher = Batcher::new(database, clock, metrics, news.clone(), last_batch_failed.clone());
        let running = tokio::spawn(run(batcher, waiting, shares.clone()));
        Self { queue, shares, last_batch_failed, news, running: Some(running).into() }
    }

    pub async fn write(&self, caller: &Caller, command: Command) -> Done<Receipt> {
        self.submit(Job::new(caller, vec![command])).await
    }

    /// Answers once the job is durable.
    pub async fn submit(&self, job: Job) -> Done<Receipt> {
        let stopped = || Error::Unavailable("the writer has stopped".into());
        let (reply, answer) = oneshot::channel();
        {
            let mut shares = self.shares.lock().unwrap_or_else(PoisonError::into_inner);
            let share = shares.entry(job.caller.actor.clone()).or_default();
            if *share >= limits::WRITER_QUEUE_PER_CALLER {
                return Err(Error::Overloaded);
            }
            self.queue.try_send(Some(Waiting { job, reply })).map_err(|refused| match refused {
                mpsc::error::TrySendError::Full(_) => Error::Overloaded,
                mpsc::error::TrySendError::Closed(_) => stopped(),
            })?;
            *share += 1;
        }
        answer.await.map_err(|_| stopped())?
    }

    pub fn queued(&self) -> usize {
        limits::WRITER_QUEUE - self.queue.capacity()
    }

    /// A replica that is taken out of service gets no more writes to recover with, so this tries an empty one.
    pub async fn readiness(&self) -> Done<()> {
        if self.last_batch_failed.load(Relaxed) || self.queue.is_closed() {
            self.submit(Job::new(&Caller::SYSTEM, Vec::new())).await?;
        }
        Ok(())
    }

    pub async fn finish(&self) {
        if let Some(running) = self.running.lock().await.take()
            && (self.queue.send(None).await.is_err() || running.await.is_err())
        {
            tracing::error!("the writer had already stopped");
        }
    }
}

async fn run(mut batcher: Batcher, mut queue: mpsc::Receiver<Option<Waiting>>, shares: Shares) {
    let mut taken = Vec::with_capacity(limits::WRITER_BATCH);
    while queue.recv_many(&mut taken, limits::WRITER_BATCH).await > 0 {
        if taken.iter().any(Option::is_none) {
            queue.close();
        }
        let (jobs, replies): (Vec<Job>, Vec<_>) =
            taken.drain(..).flatten().map(|waiting| (waiting.job, waiting.reply)).unzip();
        let mut replies = replies.into_iter();
        // A job of several commands is all or nothing, which takes a transaction of its own.
        for batch in jobs.chunk_by(|one, next| one.commands.len() == 1 && next.commands.len() == 1) {
            let results = batcher.run(batch).await;
            let mut shares = shares.lock().unwrap_or_else(PoisonError::into_inner);
            for job in batch {
                shares.entry(job.caller.actor.clone()).and_modify(|share| *share -= 1);
            }
            drop(shares);
            for (result, reply) in results.into_iter().zip(&mut replies) {
                // The caller may have hung up. What it asked for is recorded all the same.
                let _ = reply.send(result);
            }
        }
    }
}
