//! A large read is compared with the claims outside the writer, and only the slices that differ are written.

use super::sources::as_caller;
use crate::error::Result;
use crate::register::Register;
use crate::sources::Found;
use crate::store::tables::{claims, leases, loading};
use domain::claim::Claim;
use domain::decide::Context;
use domain::decide::read_slices::{EndRead, LeaveBehind, TakeReadings};
use domain::decide::readings::Tally;
use domain::decide::reads::claims_read;
use domain::ledger::state::State;
use domain::limits;
use domain::records::people::Caller;
use domain::records::source::{ReadReport, Reading, Source};
use domain::types::names::{ClaimKey, Name};
use domain::types::time::Time;

pub(super) fn leaving_behind(source: &Name, keys: &[ClaimKey]) -> Vec<LeaveBehind> {
    keys.chunks(limits::ENTRY_CLAIMS).map(|keys| LeaveBehind { source: source.clone(), keys: keys.to_vec() }).collect()
}

fn turn_of(source: &Name) -> String {
    format!("applying:{source}")
}

impl Register {
    /// Returns the claims that these readings would change, and the state that they were compared with.
    pub(super) async fn compare_readings(
        &self,
        source: &Source,
        tally: &mut Tally,
        readings: &[Reading],
    ) -> Result<(Vec<Claim>, State)> {
        let state =
            loading::with_needs(&mut self.db().await?, |needs| claims_read(needs, readings, &source.name, false))
                .await?;
        let cx = Context { state: &state, caller: &as_caller(source), now: self.now(), seq: 0 };
        Ok((tally.take(&cx, source, readings, false)?, state))
    }

    /// Whether so many readings, or the followers that they may leave behind, are too many for one entry.
    pub(crate) async fn needs_slices(&self, source: &Name, readings: usize) -> Result<bool> {
        Ok(match readings {
            0 => false,
            1..=limits::ENTRY_CLAIMS => {
                claims::count_followers(&mut self.db().await?, source).await? as usize > limits::ENTRY_CLAIMS
            }
            _ => true,
        })
    }

    /// One read of a source at a time on all replicas, or an older one could change a claim that a newer one then confirms.
    pub(crate) async fn take_turn_to_apply(&self, source: &Name) -> Result<bool> {
        Ok(leases::take(&self.database, &turn_of(source), self.now(), self.now() + 3 * limits::SLICE_LEASE).await?)
    }

    pub(crate) async fn end_turn_to_apply(&self, source: &Name) -> Result<()> {
        Ok(leases::reschedule(&self.database, &turn_of(source), Time::default()).await?)
    }

    pub(crate) async fn is_being_applied(&self, source: &Name) -> Result<bool> {
        Ok(!leases::is_due(&mut self.db().await?, &turn_of(source), self.now()).await?)
    }

    pub(super) async fn read_in_slices(
        &self,
        fetched_by: &Source,
        at: Time,
        found: Found,
    ) -> Result<(Source, ReadReport)> {
        while !self.take_turn_to_apply(&fetched_by.name).await? {
            tokio::time::sleep(limits::SLICE_TURN_POLL).await;
        }
        let source = Source {
            last_good_read_at: self.find_source(&fetched_by.name).await?.last_good_read_at,
            ..fetched_by.clone()
        };
        let applied = self.apply_read(&as_caller(fetched_by), source, at, &found).await;
        self.end_turn_to_apply(&fetched_by.name).await?;
        applied
    }

    /// The caller has the source's turn.
    pub(crate) async fn apply_read(
        &self,
        caller: &Caller,
        source: Source,
        at: Time,
        found: &Found,
    ) -> Result<(Source, ReadReport)> {
        let (turn, series, mut tally) = (turn_of(&source.name), self.writer.series()?, Tally::new(at));
        let mut renewed_at = self.now();
        let mut renew = async || {
            if renewed_at + limits::SLICE_LEASE <= self.now() {
                renewed_at = self.now();
                leases::reschedule(&self.database, &turn, renewed_at + 3 * limits::SLICE_LEASE).await?;
            }
            Result::<()>::Ok(())
        };
        // Nothing of a read that a later one has overtaken is taken.
        let readings = if Some(at) >= source.last_good_read_at { &found.readings[..] } else { &[] };
        for some in readings.chunks(limits::ENTRY_CLAIMS) {
            let readings: Vec<Reading> = some
                .iter()
                .filter(|reading| !tally.settled.contains(&reading.key) || reading.identity.is_some())
                .cloned()
                .collect();
            if !self.compare_readings(&source, &mut tally, &readings).await?.0.is_empty() {
                series.slice(caller, TakeReadings { source: source.clone(), at, readings }).await?;
                self.keep_up_with_names().await?;
            }
            renew().await?;
        }
        let mut unseen = claims::follower_keys(&mut self.db().await?, &source.name).await?;
        unseen.retain(|key| tally.has_read_any() && !tally.settled.contains(key));
        for command in leaving_behind(&source.name, &unseen) {
            series.slice(caller, command).await?;
            self.keep_up_with_names().await?;
            renew().await?;
        }
        series.end().await?;
        let report = tally.into_report(found.remark.as_deref());
        self.record_read(caller, EndRead { source, report }).await
    }
}
