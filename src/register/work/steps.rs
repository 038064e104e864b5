//! Works out the next step of each kind of large work.

use std::collections::HashSet;

use crate::error::Result;
use crate::register::Register;
use crate::register::admin::people::locked_out;
use crate::store::tables::credentials::{Credential, SecretOf};
use crate::store::tables::{claims, schedule, unsettled, work};
use crate::writer::job::{Job, WorkStep};
use domain::decide::admin::people::{ChangePerson, Deactivate};
use domain::decide::audit::erasure::Erase;
use domain::decide::claims::HandOver;
use domain::decide::claims::import::ApplySlice;
use domain::decide::claims::schedule::TakeEffect;
use domain::decide::maintenance::Age;
use domain::decide::sources::large_read::LeaveBehind;
use domain::decide::sources::{PassOnEdit, RemoveSource};
use domain::decide::work::{Leaving, Task, Work, WorkCursor};
use domain::ledger::state::Whom;
use domain::limits;
use domain::records::people::Caller;
use domain::types::names::ClaimKey;

/// The lists that are too large to look up again for each step. Another process can rebuild them from the database.
#[derive(Default)]
pub(in crate::register) struct Notes {
    work: String,
    has_no_caller: bool,
    /// The task goes through these keys, which are sorted.
    keys: Option<Vec<ClaimKey>>,
    /// An erasure has yet to go through these slices of entries. The next slice is the last in the list.
    entries: Option<Vec<Vec<u64>>>,
    /// A read has dealt with these keys. The number says how many of its slices they come from.
    pub settled: (HashSet<ClaimKey>, u64),
}

impl Notes {
    pub fn turn_to(&mut self, work: &Work) {
        if self.work != work.id {
            *self = Self { work: work.id.clone(), ..Self::default() };
        }
    }

    /// Forgets the lists, since they may have been made while the other process was changing what they list.
    pub fn another_took_the_step(&mut self) {
        (self.keys, self.entries) = (None, None);
    }

    pub fn caller_has_gone(&mut self) {
        *self = Self { work: std::mem::take(&mut self.work), has_no_caller: true, ..Self::default() };
    }
}

async fn listed(
    kept: &mut Option<Vec<ClaimKey>>,
    list: impl AsyncFnOnce() -> Result<Vec<ClaimKey>>,
) -> Result<&[ClaimKey]> {
    if kept.is_none() {
        kept.insert(list().await?).sort_unstable();
    }
    Ok(kept.as_deref().unwrap_or_default())
}

/// Returns the next slice of a task's keys and whether it is the last, and moves the cursor. Keys are listed only once.
pub(in crate::register) async fn next_keys(
    notes: &mut Notes,
    cursor: &mut WorkCursor,
    list: impl AsyncFnOnce(&Notes) -> Result<Vec<ClaimKey>>,
) -> Result<(Vec<ClaimKey>, bool)> {
    let mut kept = notes.keys.take();
    let all = listed(&mut kept, async || list(notes).await).await?;
    let rest = &all[all.partition_point(|key| **key <= *cursor.after_key)..];
    let (keys, is_last) = (rest[..limits::ENTRY_CLAIMS.min(rest.len())].to_vec(), rest.len() <= limits::ENTRY_CLAIMS);
    keys.last().into_iter().for_each(|last| cursor.after_key = last.to_string());
    notes.keys = kept;
    Ok((keys, is_last))
}

impl Register {
    /// Works out the next step, and stores nothing.
    pub(super) async fn next_step(&self, work: Work, notes: &mut Notes) -> Result<(Job, WorkStep)> {
        let mut job = Job::empty(if notes.has_no_caller { &Caller::SYSTEM } else { &work.caller });
        let mut step = WorkStep { work: work.clone(), used_slice: None, is_last: false };
        let WorkStep { work: Work { progress, task, .. }, used_slice, is_last } = &mut step;
        let (cursor, keys) = (&mut progress.cursor, &mut Vec::new());
        match task {
            Task::Import => match work::slice(&mut self.db().await?, &work, cursor.slice).await? {
                Some(slice) => {
                    job = job.then(ApplySlice { slice, asked_at: work.at });
                    *used_slice = Some((cursor.slice, Vec::new()));
                    cursor.slice += 1;
                }
                None => *is_last = true,
            },
            Task::Read(read) => {
                (job, *used_slice) = self.next_step_of_read(job, &work, read, cursor, notes).await?;
                *is_last = read.report.is_some();
            }
            Task::SourceEdit { old, new } => {
                (*keys, *is_last) = next_keys(notes, cursor, async |_| self.claim_keys_of(&old.name).await).await?;
                job = job.then(PassOnEdit { old: (**old).clone(), new: (**new).clone(), keys: keys.clone() });
            }
            Task::SourceRemoval(name) => {
                let followers = async |_: &Notes| Ok(claims::follower_keys(&mut self.db().await?, name).await?);
                (*keys, *is_last) = next_keys(notes, cursor, followers).await?;
                if *is_last {
                    job = job.then(RemoveSource(name.clone()));
                    job.credentials =
                        [SecretOf::Source, SecretOf::Address].map(|of| Credential::Forget(of(name.clone()))).into();
                } else {
                    job = job.then(LeaveBehind { source: name.clone(), keys: keys.clone() });
                }
            }
            Task::HandOver { from, to, then } => {
                let theirs = async |_: &Notes| Ok(claims::keys_owned_by(&mut self.db().await?, from).await?);
                (*keys, *is_last) = next_keys(notes, cursor, theirs).await?;
                job = job.then(HandOver { keys: keys.clone(), from: from.clone(), to: to.clone() });
                // They leave last, so that no claim is unowned meanwhile.
                job = match then {
                    _ if !*is_last => job,
                    Leaving::Change(patch) => job.then(ChangePerson { email: from.clone(), patch: patch.clone() }),
                    Leaving::Deactivation => {
                        Job { credentials: locked_out(from), ..job.then(Deactivate(from.clone())) }
                    }
                };
            }
            Task::TakeEffect => {
                let due = async |_: &Notes| Ok(schedule::keys_due(&mut self.db().await?, work.at).await?);
                (*keys, *is_last) = next_keys(notes, cursor, due).await?;
                job = job.then(TakeEffect(keys.clone()));
            }
            Task::Ageing => {
                let aged = async |_: &Notes| Ok(claims::keys_to_announce(&mut self.db().await?, work.at).await?);
                (*keys, *is_last) = next_keys(notes, cursor, aged).await?;
                job = job.then(Age(keys.clone()));
            }
            Task::Settling => {
                let stored = async || Ok(work::slice(&mut self.db().await?, &work, 0).await?.unwrap_or_default());
                let keys = listed(&mut notes.keys, stored).await?;
                job = job.then(unsettled::next_slice(&mut self.db().await?, keys, cursor).await?);
                *is_last = unsettled::is_past(keys, cursor);
            }
            Task::Erasure(whom) => {
                if let (None, Some(whom)) = (&notes.entries, &whom) {
                    notes.entries.insert(self.slices_to_erase(whom).await?).reverse();
                }
                let slice = notes.entries.as_mut().and_then(Vec::pop).map(Whom::Checks);
                *is_last = slice.is_none();
                job = slice.or_else(|| whom.take()).map(Erase).into_iter().fold(job, Job::then);
            }
        }
        Ok((job, step))
    }
}
