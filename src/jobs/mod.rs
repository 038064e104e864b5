//! Background work. Each piece is a row with a due time, so any replica may do it and a restart loses none.

mod ageing;
mod attempt;
mod checkpoints;
mod deliveries;
mod digests;
mod mail;
mod old_text;
mod revisits;
mod source_reads;
mod tidying;
mod webhook_calls;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use tokio::task::JoinHandle;
use tokio::time::Instant;

use crate::error::Result;
use crate::register::Register;
use crate::store::tables::work;

const TICK: Duration = Duration::from_secs(1);
/// This slower tick is for work that takes a query for each person or key just to find that nothing is due.
const SLOW_TICK: Duration = Duration::from_secs(60);

pub struct Jobs {
    register: Arc<Register>,
    /// Each task is kept under its name, so that slow work is not started twice and holds up no other work.
    running: HashMap<String, JoinHandle<()>>,
}

impl Jobs {
    pub fn new(register: Arc<Register>) -> Self {
        Self { register, running: HashMap::new() }
    }

    pub async fn run(mut self) {
        // The process may have been killed after an erasure, before the erased text was scrubbed from the files.
        logged("scrubbing", self.register.scrub().await.map(drop));
        let mut slow_due = Instant::now();
        loop {
            let next_tick = Instant::now() + TICK;
            let with_the_slow = Instant::now() >= slow_due;
            if with_the_slow {
                slow_due = Instant::now() + SLOW_TICK;
            }
            logged("scheduling", self.start_what_is_due(with_the_slow).await);
            // An event from this process ends the wait early, but the loop runs at most ten times a tick.
            tokio::time::sleep(TICK / 10).await;
            self.register.news_before(next_tick).await;
        }
    }

    /// Does all the work that is due and waits for it, for tests that step the clock.
    pub async fn step(&mut self) -> Result<()> {
        // The second round delivers the events of the first.
        for round in 0..2 {
            self.start_what_is_due(round == 0).await?;
            for (_, task) in self.running.drain() {
                logged("a task", task.await);
            }
        }
        Ok(())
    }

    async fn start_what_is_due(&mut self, with_the_slow: bool) -> Result<()> {
        self.register.watch_clock().await?;
        // While the clock is behind the ledger, nobody can tell what is due. `watch_clock` has logged that.
        if self.register.trusted_now().is_err() {
            return Ok(());
        }
        self.running.retain(|_, task| !task.is_finished());
        if with_the_slow {
            self.start("digests".into(), |register| async move { digests::send_digests(&register).await });
            self.start("keys".into(), |register| async move {
                register.store_key_uses().await?;
                register.warn_of_ending_keys().await
            });
        }
        // The index of names is refreshed here, so that no check has to wait for that after an import.
        self.start("names".into(), |register| async move { register.names().await.map(drop) });
        let lanes = work::lanes_standing_still(&mut self.register.db().await?, self.register.now()).await?;
        for lane in lanes {
            self.start(format!("work {lane}"), |register| async move { register.finish_earlier_work(lane).await });
        }
        self.start("ageing".into(), |register| async move { ageing::announce(&register).await });
        self.start("checkpoint".into(), |register| async move { checkpoints::send_if_due(&register).await });
        self.start("tidying".into(), |register| async move { tidying::tidy_if_due(&register).await });
        self.start("erasing".into(), |register| async move { old_text::erase_if_due(&register).await });
        self.start("revisits".into(), |register| async move { revisits::run_due_revisits(&register).await });
        for target in deliveries::delivery_targets(&self.register).await? {
            self.start(format!("delivery {target}"), |register| async move {
                deliveries::deliver_to(&register, &target).await
            });
        }
        for name in source_reads::sources_due(&self.register).await? {
            self.start(format!("source {name}"), |register| async move {
                source_reads::read_when_due(&register, &name).await
            });
        }
        Ok(())
    }

    fn start<Work: Future<Output = Result<()>> + 'static>(
        &mut self,
        name: String,
        work: impl FnOnce(Arc<Register>) -> Work,
    ) {
        let kind = name.split(' ').next().unwrap_or("").to_owned();
        self.running.entry(name).or_insert_with(|| {
            let work = work(self.register.clone());
            tokio::task::spawn_local(async move { logged(&kind, work.await) })
        });
    }
}

impl Drop for Jobs {
    /// Aborts the running tasks. Their work is leased or stored, so it comes round again.
    fn drop(&mut self) {
        self.running.values().for_each(JoinHandle::abort);
    }
}

fn logged(job: &str, outcome: Result<(), impl std::fmt::Display>) {
    if let Err(error) = outcome {
        tracing::warn!(job, %error, "background work failed, and will be tried again");
    }
}
