//! Runs large work as resumable jobs. Each job's cursor and its place in the order are kept in the database.
//!
//! No process owns a job. Whoever waits for one takes its next step, so nothing is leased, and a kill delays nothing.

pub(super) mod steps;

use serde::Serialize;
use tokio::sync::Mutex;

use super::Register;
use crate::error::{Error, Result};
use crate::store::tables::work;
use crate::writer::job::{Job, Receipt, WorkStage, WorkStep};
use crate::writer::work::new_work;
use domain::decide::Command;
use domain::decide::work::{Lane, Task, Work};
use domain::limits;
use domain::records::people::Caller;
use domain::types::rejection::{Fault, Rejection};
use domain::types::time::Time;
use steps::Notes;

/// One lock for each lane, so that no two tasks of this process work out the same step.
#[derive(Default)]
pub struct Lanes([Mutex<()>; Lane::ALL.len()]);

impl Register {
    pub(super) async fn has_work_on_claims(&self) -> Result<bool> {
        Ok(work::last_place(&mut self.db().await?, Lane::Claims).await?.is_some())
    }

    /// Finishes the work that has been accepted so far, so that what the caller changes next comes after it.
    pub(crate) async fn finish_earlier_work(&self, lane: Lane) -> Result<()> {
        let last = work::last_place(&mut self.db().await?, lane).await?;
        match last {
            Some(last) => Box::pin(self.work_up_to(lane, last)).await,
            None => Ok(()),
        }
    }

    /// Writes a change to claims, after finishing the large work that came before it.
    pub(super) async fn write_in_turn(&self, caller: &Caller, command: impl Command) -> Result<Receipt> {
        self.finish_earlier_work(Lane::Claims).await?;
        self.writer.write(caller, command).await
    }

    /// Writes a command in one entry, where it would usually be large work.
    /// Returns `None` if the command must be large work after all.
    pub(super) async fn write_alone(&self, caller: &Caller, command: impl Command) -> Result<Option<Receipt>> {
        let receipt = self.writer.submit(Job { part: WorkStage::Alone, ..Job::new(caller, [command]) }).await?;
        Ok(Some(receipt).filter(|receipt| !receipt.is_put_off))
    }

    /// Stores the slices of work that has yet to be accepted.
    pub(super) async fn sliced_work(
        &self,
        caller: &Caller,
        at: Time,
        task: Task,
        slices: impl IntoIterator<Item: Serialize>,
    ) -> Result<Work> {
        let (work, began) = (new_work(caller, at, task)?, self.now());
        for (place, slice) in (0..).zip(slices) {
            work::store_slice(&self.database, &work.id, place, &slice, began).await?;
        }
        // Slices that wait much longer than this are taken to be abandoned, and are removed.
        if self.now() > began + limits::IMPORT_TIME {
            return Err(Error::Overloaded);
        }
        Ok(work)
    }

    /// Has the writer accept the work, and runs the work to its end.
    pub(super) async fn work_through(&self, work: Work) -> Result<Work> {
        self.carry_out(Job::empty(&work.caller), Vec::new(), work).await
    }

    /// Runs a task that has no stored slices to its end.
    pub(crate) async fn work_on(&self, caller: &Caller, task: Task) -> Result<Work> {
        self.work_through(new_work(caller, self.now(), task)?).await
    }

    /// Commits the job together with the acceptance of all this work, and runs the work.
    /// Returns `last` in the state in which it ended.
    pub(super) async fn carry_out(&self, job: Job, mut first: Vec<Work>, last: Work) -> Result<Work> {
        let (id, lane) = (last.id.clone(), last.task.lane());
        first.push(last);
        self.writer.submit(Job { part: WorkStage::Beginning(first), ..job }).await?;
        let place = work::place_of(&mut self.db().await?, &id).await?;
        Box::pin(self.work_up_to(lane, place)).await?;
        let ended = work::get(&mut self.db().await?, &id).await?;
        match ended.progress.failure {
            Some(reason) => Err(Rejection::conflict("stale_version", reason).into()),
            None => Ok(ended),
        }
    }

    async fn work_up_to(&self, lane: Lane, place: u64) -> Result<()> {
        let _turn = self.lanes.0[lane as usize].lock().await;
        let mut notes = Notes::default();
        loop {
            let Some(work) = work::first_up_to(&mut self.db().await?, lane, place).await? else { return Ok(()) };
            notes.turn_to(&work);
            self.take_step(work, &mut notes).await?;
            self.keep_up_with_names().await?;
        }
    }

    /// Work that can never go on is ended, since all later work in its lane waits for it.
    async fn take_step(&self, work: Work, notes: &mut Notes) -> Result<()> {
        let mut outcome = self.try_step(work.clone(), notes).await;
        // The caller had the right to this work when it was accepted, so it goes on even if they have lost access.
        if matches!(&outcome, Err(Error::Rejected(rejection)) if rejection.fault == Fault::Unauthenticated) {
            notes.caller_has_gone();
            outcome = self.try_step(work.clone(), notes).await;
        }
        let Err(Error::Rejected(rejection)) = outcome else { return outcome };
        tracing::warn!(id = work.id, %rejection, "large work could not go on");
        let mut failed = WorkStep { work, used_slice: None, is_last: true };
        failed.work.progress.failure = Some(format!("Another change came first. {rejection}"));
        self.writer.submit(Job { part: WorkStage::Step(failed.into()), ..Job::empty(&Caller::SYSTEM) }).await.map(drop)
    }

    async fn try_step(&self, work: Work, notes: &mut Notes) -> Result<()> {
        let (job, step) = self.next_step(work, notes).await?;
        let ends_an_erasure = step.is_last && matches!(step.work.task, Task::Erasure(_));
        if self.writer.submit(Job { part: WorkStage::Step(step.into()), ..job }).await?.is_put_off {
            notes.another_took_the_step();
        } else if ends_an_erasure {
            self.scrub().await?;
        }
        Ok(())
    }
}
