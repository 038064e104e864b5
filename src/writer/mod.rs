//! The one writer. It takes whatever is waiting as one batch, so one fsync serves many checks,
//! and a lone check waits for no timer.

pub mod batch;
pub mod clock;
pub mod job;
pub mod metrics;
pub mod pipeline;
pub mod queue;
pub mod state;
pub mod transaction;
pub mod work;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use tokio::sync::watch;

use crate::error::Result;
use crate::random;
use crate::store::Database;
use crate::writer::clock::Clock;
use crate::writer::metrics::WriterMetrics;
use batch::{Batcher, Reports};
use domain::decide::Command;
use domain::limits;
use domain::records::people::Caller;
use job::{Job, Receipt};
use queue::{WriteQueue, answer, stopped};

/// Ways to turn off what makes the writer fast, for measuring it and for testing it against the plain way.
#[derive(Clone, Copy, Debug, Default, clap::Args)]
pub struct Tuning {
    #[arg(long, hide = true)]
    pub no_pipeline: bool,
}

pub struct Writer {
    queue: Arc<WriteQueue>,
    pub metrics: Arc<WriterMetrics>,
    /// A batch has failed, and `readiness` has not been able to write since.
    has_failed: Arc<AtomicBool>,
    /// This channel signals whenever this process stores an event. Its value is true once the process is stopping.
    pub news: watch::Sender<bool>,
    running: tokio::sync::Mutex<Option<tokio::task::JoinHandle<()>>>,
}

impl Writer {
    pub fn start(database: Arc<Database>, clock: Clock, tuning: Tuning) -> Self {
        let metrics = Arc::<WriterMetrics>::default();
        let (queue, news, has_failed) =
            (Arc::<WriteQueue>::default(), watch::Sender::new(false), Arc::<AtomicBool>::default());
        let reports = Reports { metrics: metrics.clone(), news: news.clone(), has_failed: has_failed.clone() };
        let running = tokio::spawn(run(Batcher::new(database, clock, reports, tuning), QueueGuard(queue.clone())));
        Self { queue, metrics, has_failed, news, running: Some(running).into() }
    }

    pub async fn write(&self, caller: &Caller, command: impl Command) -> Result<Receipt> {
        self.submit(Job::new(caller, [command])).await
    }

    /// Answers once the job is durable.
    pub async fn submit(&self, job: Job) -> Result<Receipt> {
        self.queue.join(job)?.await.map_err(|_| stopped())?
    }

    pub fn queued(&self) -> usize {
        self.queue.len()
    }

    pub fn is_busy(&self) -> bool {
        self.queue.unanswered() >= limits::BUSY_WRITER_JOBS
    }

    /// Tries a write if a batch has failed, since a replica that is out of service gets no writes to recover with.
    pub async fn readiness(&self, database: &Database) -> Result<()> {
        if self.has_failed.load(Relaxed) || self.queue.is_closed() {
            self.submit(Job::empty(&Caller::SYSTEM)).await?;
            // Text that repeats would be compressed, and might fit where a check does not.
            let filler = (0..limits::READY_BYTES / 512).map(|_| random::random_hex::<256>());
            crate::store::tables::work::try_writing(database, filler.collect::<Result<_>>()?).await?;
            self.has_failed.store(false, Relaxed);
        }
        Ok(())
    }

    pub async fn finish(&self) {
        self.queue.close();
        if let Some(running) = self.running.lock().await.take()
            && running.await.is_err()
        {
            tracing::error!("the writer had already stopped");
        }
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        self.queue.close();
    }
}

/// A guard on the queue, so that nobody is left waiting for the writer's task, however that task ends.
struct QueueGuard(Arc<WriteQueue>);

impl Drop for QueueGuard {
    fn drop(&mut self) {
        self.0.abandon();
    }
}

async fn run(mut batcher: Batcher, serving: QueueGuard) {
    let queue = &*serving.0;
    while queue.reaches(1).await {
        if batcher.tuning.no_pipeline || !batcher.run_ahead(queue).await {
            let batch = queue.take_batch();
            let results = batcher.run(&batch).await;
            answer(batch, results);
        }
    }
}
