//! Applies the readings from a source: in one entry if they change little, and otherwise as large work.

use super::as_caller;
use super::fetch::FetchedReadings;
use crate::error::{Error, Result};
use crate::register::Register;
use crate::register::work::steps::{Notes, next_keys};
use crate::store::tables::{claims, history, loading, work};
use crate::writer::job::{Job, Receipt};
use domain::claim::Claim;
use domain::decide::Context;
use domain::decide::sources::large_read::{EndRead, FewDifferences, LeaveBehind, TakeReadings};
use domain::decide::sources::read::{Read, claims_read, overtaken};
use domain::decide::sources::reading_effects::ReadTally;
use domain::decide::work::{Lane, LargeRead, Task, Work, WorkCursor};
use domain::ledger::state::State;
use domain::limits;
use domain::records::people::Caller;
use domain::records::source::{ReadReport, Source, SourceReading};
use domain::types::lookup::Lookup;
use domain::types::names::ClaimKey;
use domain::types::rejection::Rejection;
use domain::types::time::Time;

/// Returns the time that a read counts from, or `None` if an edit of the source or a later read has overtaken it.
fn counts_from(asked_at: Time, asked_of: &Source, now: &Source) -> Option<Time> {
    // A feed may send a price only once, so a push is never skipped. Its place in the lane orders it.
    if now.kind.is_pushed() {
        return Some(asked_at.max(now.last_good_read_at.unwrap_or_default()));
    }
    Some(asked_at).filter(|at| asked_of.revision == now.revision && Some(*at) >= now.last_good_read_at)
}

/// Drops the readings of keys that have been dealt with, since the first reading of a key counts.
/// A reading with an identity stays, because its key is decided later.
fn not_settled(tally: &ReadTally, readings: &[SourceReading]) -> Vec<SourceReading> {
    let is_new = |reading: &&SourceReading| !tally.settled.contains(&reading.key) || reading.identity.is_some();
    readings.iter().filter(is_new).cloned().collect()
}

fn no_report() -> Error {
    Error::Unavailable("the read left no report".into())
}

pub(crate) fn report_of(receipt: Receipt) -> Result<ReadReport> {
    receipt.into_recorded()?.entry.change.sources.pop().and_then(|source| source.last_read).ok_or_else(no_report)
}

impl Register {
    /// `source` is as it was at `asked_at`, when the readings were asked for or came in.
    pub(crate) async fn apply_read(
        &self,
        caller: &Caller,
        source: &Source,
        asked_at: Time,
        found: FetchedReadings,
    ) -> Result<ReadReport> {
        if !self.must_queue(source, &found).await? {
            self.finish_earlier_work(Lane::Claims).await?;
            if let Some(receipt) = self.write_in_one_entry(caller, source, asked_at, &found).await? {
                return report_of(receipt);
            }
        }
        let read = LargeRead { source: source.clone(), remark: found.remark.clone(), tally: None, report: None };
        let slices = found.readings.chunks(limits::ENTRY_CLAIMS);
        let work = self.sliced_work(caller, asked_at, Task::Read(read.into()), slices).await?;
        drop(found);
        match self.work_through(work).await?.task {
            Task::Read(read) => read.report.ok_or_else(no_report),
            _ => Err(no_report()),
        }
    }

    /// Returns whether the read must take its place in the lane before it waits for earlier work.
    /// A push must, so that a later one on another replica cannot overtake it.
    /// So must a read that is sure to be large, since it would otherwise wait in memory.
    async fn must_queue(&self, source: &Source, found: &FetchedReadings) -> Result<bool> {
        if found.readings.is_empty() || !self.has_work_on_claims().await? {
            return Ok(false);
        }
        if source.kind.is_pushed() {
            return Ok(true);
        }
        let followers = claims::count_followers(&mut self.db().await?, &source.name).await?;
        Ok(found.readings.len() > followers as usize + limits::ENTRY_CLAIMS)
    }

    /// Returns `None` if the read cannot be written in one entry, and must be done as large work.
    async fn write_in_one_entry(
        &self,
        caller: &Caller,
        source: &Source,
        asked_at: Time,
        found: &FetchedReadings,
    ) -> Result<Option<Receipt>> {
        let followers = claims::count_followers(&mut self.db().await?, &source.name).await?;
        let is_small = found.readings.len().max(followers as usize) <= limits::ENTRY_CLAIMS;
        if !is_small && !found.readings.is_empty() {
            let Some(few) = self.few_differences(source, asked_at, found).await? else { return Ok(None) };
            return self.write_alone(caller, few).await;
        }
        let fetched = Some(source).filter(|source| !source.kind.is_pushed());
        let read = Read {
            source: source.name.clone(),
            began_at: fetched.map(|_| asked_at),
            readings: Lookup::of(Ok(found.readings.clone())),
            partial: false,
            revision: fetched.map(|source| source.revision),
            remark: found.remark.clone(),
        };
        // An empty read changes no claim, so it overtakes nothing.
        match found.readings.is_empty() {
            true => self.writer.write(caller, read).await.map(Some),
            false => self.write_alone(caller, read).await,
        }
    }

    /// Returns the claims that these readings would change, and the state that they were compared with.
    pub(crate) async fn compare_readings(
        &self,
        source: &Source,
        tally: &mut ReadTally,
        readings: &[SourceReading],
    ) -> Result<(Vec<Claim>, State)> {
        let state =
            loading::with_needs(&mut self.db().await?, |needs| claims_read(needs, readings, &source.name, false))
                .await?;
        let cx = Context { state: &state, caller: &as_caller(source), now: tally.at(), seq: 0 };
        Ok((tally.take(&cx, source, readings, false)?, state))
    }

    /// Compares the readings outside the writer, so that a large catalogue that has not changed is never stored.
    async fn few_differences(
        &self,
        asked_of: &Source,
        asked_at: Time,
        found: &FetchedReadings,
    ) -> Result<Option<FewDifferences>> {
        let source = self.find_source(&asked_of.name).await?;
        let Some(at) = counts_from(asked_at, asked_of, &source).filter(|_| source.created_at == asked_of.created_at)
        else {
            return Ok(None);
        };
        let last_change = history::last_change(&mut self.db().await?).await?;
        let (mut tally, mut differing) = (ReadTally::new(at), Vec::new());
        for some in found.readings.chunks(limits::ENTRY_CLAIMS) {
            let mut readings = not_settled(&tally, some);
            let (changed, _) = self.compare_readings(&source, &mut tally, &readings).await?;
            readings.retain(|reading| changed.iter().any(|claim| reading.may_be_of(&claim.key)));
            differing.append(&mut readings);
            if differing.len() > limits::ENTRY_CLAIMS {
                return Ok(None);
            }
        }
        let mut unseen = claims::follower_keys(&mut self.db().await?, &source.name).await?;
        unseen.retain(|key| tally.has_read_any() && !tally.settled.contains(key));
        Ok((differing.len() + unseen.len() <= limits::ENTRY_CLAIMS).then(|| FewDifferences {
            unseen: LeaveBehind { source: source.name.clone(), keys: unseen },
            compared_after: source.kind.is_pushed().then_some(last_change),
            differing: TakeReadings { source, at, readings: differing },
            report: tally.into_report(found.remark.as_deref()),
        }))
    }

    /// Works out a large read's next step. The readings are applied first.
    /// Then come the source's claims that the readings left out, and last the record of the read itself.
    pub(in crate::register) async fn next_step_of_read(
        &self,
        mut job: Job,
        work: &Work,
        read: &mut LargeRead,
        cursor: &mut WorkCursor,
        notes: &mut Notes,
    ) -> Result<(Job, Option<(u64, Vec<ClaimKey>)>)> {
        let name = read.source.name.clone();
        if read.tally.is_none() {
            let source = self.find_source(&name).await?;
            if source.created_at != read.source.created_at {
                return Err(Rejection::missing("source", &name).into());
            }
            read.tally = counts_from(work.at, &read.source, &source).map(ReadTally::new);
            read.source = source;
        }
        let Some(tally) = &mut read.tally else {
            let report = read.report.insert(overtaken(work.at)).clone();
            return Ok((job.then(EndRead { source: name, report, counts: false }), None));
        };
        let (settled, slices_noted) = &mut notes.settled;
        while *slices_noted < cursor.slice {
            let keys: Option<Vec<ClaimKey>> = work::slice(&mut self.db().await?, work, *slices_noted).await?;
            // Another process has taken this step, so nothing of this job will be stored.
            let Some(keys) = keys else { return Ok((job, None)) };
            settled.extend(keys);
            *slices_noted += 1;
        }
        let slice: Option<Vec<SourceReading>> = work::slice(&mut self.db().await?, work, cursor.slice).await?;
        if let Some(readings) = slice {
            tally.settled =
                readings.iter().flat_map(SourceReading::keys).filter(|key| settled.contains(*key)).cloned().collect();
            let readings = not_settled(tally, &readings);
            if !self.compare_readings(&read.source, tally, &readings).await?.0.is_empty() {
                job = job.then(TakeReadings { source: read.source.clone(), at: tally.at(), readings });
            }
            cursor.slice += 1;
            return Ok((job, Some((cursor.slice - 1, tally.settled.drain().collect()))));
        }
        let unseen = async |notes: &Notes| {
            let mut keys = claims::follower_keys(&mut self.db().await?, &name).await?;
            keys.retain(|key| tally.has_read_any() && !notes.settled.0.contains(key));
            Ok(keys)
        };
        let (keys, is_last) = next_keys(notes, cursor, unseen).await?;
        job = job.then(LeaveBehind { source: name.clone(), keys });
        if is_last {
            let report = read.report.insert(tally.clone().into_report(read.remark.as_deref())).clone();
            job = job.then(EndRead { source: name, report, counts: true });
        }
        Ok((job, None))
    }
}
