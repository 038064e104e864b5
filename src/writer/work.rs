//! The writer's side of large work: it accepts work, and commits each step together with the work's progress.

use super::job::{Receipt, WorkStage, WorkStep};
use super::transaction::Transaction;
use crate::error::Result;
use crate::random;
use crate::store::tables::work;
use domain::answers::event::NewEvent;
use domain::decide::maintenance::Conclude;
use domain::decide::work::{Lane, Progress, Task, Work, WorkCursor};
use domain::records::people::Caller;
use domain::types::names::ClaimKey;
use domain::types::time::Time;

pub fn new_work(caller: &Caller, at: Time, task: Task) -> Result<Work> {
    let id = random::fresh_id("wrk", at)?;
    Ok(Work { id, caller: caller.clone(), at, task, steps: 0, progress: Progress::default() })
}

impl Transaction<'_> {
    /// Returns false if this job must not run yet, or if its step has already been taken.
    pub(super) async fn begin_part(&mut self, part: &WorkStage) -> Result<bool> {
        Ok(match part {
            WorkStage::Whole | WorkStage::Beginning(_) => true,
            WorkStage::Alone => work::last_place(self.db, Lane::Claims).await?.is_none(),
            WorkStage::Step(step) => {
                let is_next = work::take_step(self.db, &step.work).await?;
                let held = step.work.progress.held_events.iter().filter(|_| is_next).cloned();
                let event = |(summary, mail_to)| NewEvent { at: self.now, data: From::from(summary), mail_to };
                self.state.job_events = held.map(event).collect();
                is_next
            }
        })
    }

    pub(super) async fn end_part(&mut self, part: &WorkStage, receipt: &Receipt) -> Result<()> {
        match part {
            WorkStage::Whole | WorkStage::Alone => {}
            WorkStage::Beginning(accepted) => {
                for each in accepted {
                    work::accept(self.db, each).await?;
                }
            }
            WorkStage::Step(step) => self.end_step(step, receipt).await?,
        }
        Ok(())
    }

    async fn end_step(&mut self, step: &WorkStep, receipt: &Receipt) -> Result<()> {
        let mut work = step.work.clone();
        let Progress { totals, held_events, .. } = &mut work.progress;
        totals.add(&receipt.totals);
        held_events.clear();
        if !step.is_last {
            self.state.job_events.retain(|event| {
                event.data.as_summary().map(|summary| held_events.push((summary, event.mail_to.clone()))).is_none()
            });
        } else if receipt.recorded.is_none() && !self.state.job_events.is_empty() {
            self.write_as_the_system(&Conclude).await?;
        }
        if let Some((place, keys)) = &step.used_slice {
            work::save_slice(self.db, &work.id, *place, keys, self.now).await?;
        }
        Ok(work::save_step(self.db, &work, step.is_last, self.now).await?)
    }

    pub(super) async fn leave_to_settle(&mut self, keys: &[ClaimKey], cursor: WorkCursor) -> Result<()> {
        let mut rest = new_work(&Caller::SYSTEM, self.now, Task::Settling)?;
        rest.progress.cursor = cursor;
        work::save_slice(self.db, &rest.id, 0, &keys, self.now).await?;
        Ok(work::accept(self.db, &rest).await?)
    }
}
