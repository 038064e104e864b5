//! A large read is compared with the claims outside the writer, and only the slices that differ are written.

use std::time::Duration;

use super::sources::as_caller;
use crate::domain::claim::Claim;
use crate::domain::decide::Context;
use crate::domain::decide::read_slices::{EndRead, LeaveBehind, TakeReadings};
use crate::domain::decide::readings::Tally;
use crate::domain::decide::reads::claims_read;
use crate::domain::ledger::state::State;
use crate::domain::limits;
use crate::domain::records::source::{ReadReport, Reading, Source};
use crate::domain::types::names::{ClaimKey, Name};
use crate::domain::types::time::Time;
use crate::error::Result;
use crate::register::Register;
use crate::sources::Found;
use crate::store::tables::{claims, leases, loading};

pub(super) fn leaving_behind(source: &Name, keys: &[ClaimKey]) -> Vec<LeaveBehind> {
    keys.chunks(limits::ENTRY_CLAIMS).map(|keys| LeaveBehind { source: source.clone(), keys: keys.to_vec() }).collect()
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

    pub(super) async fn read_in_slices(
        &self,
        fetched_by: &Source,
        at: Time,
        found: Found,
    ) -> Result<(Source, ReadReport)> {
        // One at a time on all replicas, or an older read could change a claim that a newer one then confirms.
        let lease = format!("applying:{}", fetched_by.name);
        while !leases::take(&self.database, &lease, self.now(), self.now() + 3 * limits::SLICE_LEASE).await? {
            tokio::time::sleep(Duration::from_millis(250)).await;
        }
        let source = Source {
            last_good_read_at: self.find_source(&fetched_by.name).await?.last_good_read_at,
            ..fetched_by.clone()
        };
        let applied = self.apply_read(source, at, found, &lease).await;
        leases::reschedule(&self.database, &lease, Time::default()).await?;
        applied
    }

    async fn apply_read(
        &self,
        source: Source,
        at: Time,
        mut found: Found,
        lease: &str,
    ) -> Result<(Source, ReadReport)> {
        let (caller, series, mut tally) = (as_caller(&source), self.writer.series()?, Tally::new(at));
        let mut renewed_at = self.now();
        let mut renew = async || {
            if renewed_at + limits::SLICE_LEASE <= self.now() {
                renewed_at = self.now();
                leases::reschedule(&self.database, lease, renewed_at + 3 * limits::SLICE_LEASE).await?;
            }
            Result::<()>::Ok(())
        };
        // Nothing of a read that a later one has overtaken is taken.
        found.readings.retain(|_| Some(at) >= source.last_good_read_at);
        for some in found.readings.chunks(limits::ENTRY_CLAIMS) {
            let readings: Vec<Reading> = some
                .iter()
                .filter(|reading| !tally.settled.contains(&reading.key) || reading.identity.is_some())
                .cloned()
                .collect();
            if !self.compare_readings(&source, &mut tally, &readings).await?.0.is_empty() {
                series.slice(&caller, TakeReadings { source: source.clone(), at, readings }).await?;
                self.keep_up_with_names().await?;
            }
            renew().await?;
        }
        let mut unseen = claims::follower_keys(&mut self.db().await?, &source.name).await?;
        unseen.retain(|key| tally.has_read_any() && !tally.settled.contains(key));
        for command in leaving_behind(&source.name, &unseen) {
            series.slice(&caller, command).await?;
            self.keep_up_with_names().await?;
            renew().await?;
        }
        series.end().await?;
        let report = tally.into_report(found.remark.as_deref());
        self.record_read(&caller, EndRead { source, report }).await
    }
}
