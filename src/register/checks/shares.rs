//! Each key's share of the threads, connections and writer that checks compete for.
//! One key's heavy checks wait for each other, and so hold up no other key.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;
use tokio::sync::{Semaphore, SemaphorePermit, oneshot};

use crate::error::{Error, Result};
use domain::limits;
use domain::records::check::{CheckText, ParsedCheck};
use domain::types::actor::Actor;

#[derive(Default)]
pub struct Shares(Mutex<HashMap<Actor, Arc<Share>>>);

impl Shares {
    pub fn of(&self, actor: &Actor) -> Arc<Share> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(actor.clone()).or_default().clone()
    }
}

pub struct Share {
    line: Arc<ReadingQueue>,
    most_threads: usize,
    looks: Semaphore,
    writer: Semaphore,
}

impl Default for Share {
    fn default() -> Self {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Self {
            line: Arc::default(),
            most_threads: (cores / 2).max(limits::READING_THREADS_PER_KEY),
            looks: Semaphore::new(limits::LOOKS_PER_KEY),
            writer: Semaphore::new(limits::WRITER_WEIGHT_PER_KEY as usize),
        }
    }
}

type ReadingTask = Box<dyn FnOnce() + Send>;

/// The work that waits for one of a key's threads.
#[derive(Default)]
struct ReadingQueue(Mutex<Waiting>);

#[derive(Default)]
struct Waiting {
    work: VecDeque<ReadingTask>,
    threads: usize,
}

impl ReadingQueue {
    fn lock(&self) -> MutexGuard<'_, Waiting> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs the waiting work until none is left.
    /// Waking a thread for each short message would add much to the cost of reading it.
    fn work_off(&self) {
        let next = || {
            let mut waiting = self.lock();
            let work = waiting.work.pop_front();
            waiting.threads -= usize::from(work.is_none());
            work
        };
        // A panic drops the work's reply, which is how its caller learns of it.
        std::iter::from_fn(next).for_each(|work| drop(catch_unwind(AssertUnwindSafe(work))));
    }
}

impl Share {
    /// Runs work on one of this key's threads, among which the system divides the cores.
    /// Short texts go there too, since a text's length does not tell what it costs to read.
    pub async fn run<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
        let (reply, answer) = oneshot::channel();
        let unless_abandoned = move || {
            if !reply.is_closed() {
                drop(reply.send(work()));
            }
        };
        let starts_a_thread = {
            let mut waiting = self.line.lock();
            waiting.work.push_back(Box::new(unless_abandoned));
            let has_room = waiting.threads < self.most_threads;
            waiting.threads += usize::from(has_room);
            has_room
        };
        if starts_a_thread {
            let line = self.line.clone();
            tokio::task::spawn_blocking(move || line.work_off());
        }
        answer.await.map_err(|_| Error::Unavailable("a background thread failed".into()))
    }

    /// Waits for this key's turn at a second look, which reads many claims on connections that all keys share.
    pub async fn turn_to_look(&self) -> Option<SemaphorePermit<'_>> {
        self.looks.acquire().await.ok()
    }

    /// The writer serves all keys in order of arrival, so a key may have only so much heavy work waiting there.
    pub async fn room_at_the_writer(&self, asked: &ParsedCheck, texts: &CheckText) -> Option<SemaphorePermit<'_>> {
        let weight = u32::try_from(weight(asked, texts)).unwrap_or(u32::MAX).min(limits::WRITER_WEIGHT_PER_KEY);
        if weight <= limits::LIGHT_CHECK_WEIGHT { None } else { self.writer.acquire_many(weight).await.ok() }
    }
}

/// Estimates how many things the writer must load, judge and store for a check.
fn weight(asked: &ParsedCheck, texts: &CheckText) -> usize {
    const BYTES_TO_A_THING: usize = 500;
    let cited: usize = asked.citations.iter().map(|cited| cited.keys().count()).sum();
    let quoted = texts.quoted.iter().flatten().map(String::len).sum::<usize>();
    let bytes = texts.text().len() + texts.action.description.len() + quoted;
    let quoted_figures: usize =
        asked.citations.iter().flat_map(|cited| &cited.quoted).map(|quoted| quoted.figures.len()).sum();
    let read = asked.reading.items().count() + asked.reading.keys().count();
    cited + quoted_figures + asked.declarations + read + bytes / BYTES_TO_A_THING
}

#[cfg(test)]
mod tests {
    use std::sync::RwLock;
    use std::sync::atomic::AtomicUsize;
    use std::sync::atomic::Ordering::SeqCst;

    use futures_util::FutureExt;
    use futures_util::future::join_all;

    use super::*;
    use domain::reading::{Names, Readers, check};

    fn two_keys() -> [Arc<Share>; 2] {
        let shares = Shares::default();
        ["key:busy", "key:other"].map(|actor| shares.of(&actor.parse().unwrap()))
    }

    #[tokio::test]
    async fn work_that_never_ends_takes_a_few_threads_and_holds_up_no_other_key() {
        const MORE_THAN_THE_RUNTIME_HAS_THREADS: usize = 600;
        static GATE: RwLock<()> = RwLock::new(());
        static BEGUN: AtomicUsize = AtomicUsize::new(0);
        let [busy, other] = two_keys();
        let (open, opened) = std::sync::mpsc::channel::<()>();
        let (shut, is_shut) = oneshot::channel();
        std::thread::spawn(move || (GATE.write(), shut.send(()), opened.recv()).2);
        is_shut.await.unwrap();
        let stuck = || (BEGUN.fetch_add(1, SeqCst), drop(GATE.read()));
        let mut all: Vec<_> = (0..MORE_THAN_THE_RUNTIME_HAS_THREADS).map(|_| Box::pin(busy.run(stuck))).collect();
        assert!(all.iter_mut().all(|work| work.now_or_never().is_none()));

        assert_eq!(other.run(|| 7).await.unwrap(), 7);
        assert!(BEGUN.load(SeqCst) <= busy.most_threads);
        // Work whose caller has gone is not done at all.
        all.truncate(500);
        drop(open);
        assert!(join_all(all).await.iter().all(Result::is_ok));
        assert_eq!(busy.run(|| BEGUN.load(SeqCst)).await.unwrap(), 500);
    }

    #[tokio::test]
    async fn a_panic_fails_its_own_work_and_costs_no_thread() {
        let share = Share::default();
        for _ in 0..=share.most_threads {
            assert!(share.run(|| std::panic::resume_unwind(Box::new(()))).await.is_err());
        }
        assert_eq!(share.run(|| 7).await.unwrap(), 7);
    }

    #[tokio::test]
    async fn heavy_checks_wait_for_their_own_keys_and_light_ones_for_none() {
        let [heavy, light] = [1000, 3].map(|figures| {
            let request = serde_json::json!({"action": {"message": "It is £5. ".repeat(figures)}});
            check::read(&serde_json::from_value(request).unwrap(), &Names::default(), Readers::BuiltIn)
        });
        let [busy, other] = two_keys();
        let _taken = busy.room_at_the_writer(&heavy.asked, &heavy.texts).await;
        for (share, read, goes_on) in [(&busy, &heavy, false), (&busy, &light, true), (&other, &heavy, true)] {
            assert_eq!(share.room_at_the_writer(&read.asked, &read.texts).now_or_never().is_some(), goes_on);
        }
    }
}
