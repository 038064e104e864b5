//! Reads claims that are too old from their sources again, when a check asks for that.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::Instant;

use futures_util::future::join_all;

use super::fetch::{Fetched, FetchedReadings};
use super::{as_caller, pause_of, read_of};
use crate::error::Result;
use crate::register::Register;
use crate::store::tables::{claims, leases};
use domain::claim::state::Reason;
use domain::decide::sources::read::Read;
use domain::limits;
use domain::records::check::ParsedCheck;
use domain::records::source::{Source, SourceReading};
use domain::rules::CURRENT;
use domain::types::names::{ClaimKey, Name};
use domain::types::time::Time;

/// The locks that allow one refresh of a source at a time, so that a hundred checks of its prices make one request.
#[derive(Default)]
pub struct Turns(Mutex<HashMap<Name, Weak<LatestFetch>>>);

/// One source's lock, which holds the latest fetch for as long as any check waits.
type LatestFetch = tokio::sync::Mutex<Option<Fetch>>;

struct Fetch {
    source: Source,
    began_at: Time,
    ended: Instant,
    wanted: Vec<ClaimKey>,
    fetched: Fetched,
}

impl Turns {
    fn of(&self, source: &Name) -> Arc<LatestFetch> {
        let mut turns = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let turn = turns.get(source).and_then(Weak::upgrade).unwrap_or_default();
        turns.insert(source.clone(), Arc::downgrade(&turn));
        turn
    }
}

impl Fetch {
    /// Returns whether this fetch had not ended when a check arrived, and a new one would tell that check no more.
    fn serves(&self, arrived: Instant, keys: &[ClaimKey]) -> bool {
        let covers = |found: &FetchedReadings, key: &ClaimKey| {
            !found.stopped_early
                || self.wanted.contains(key)
                || found.readings.iter().any(|reading| reading.may_be_of(key))
        };
        self.ended >= arrived && self.fetched.as_ref().map_or(true, |found| keys.iter().all(|key| covers(found, key)))
    }
}

impl Register {
    /// Returns the claims among these that have a source and are too old for the check's purpose, grouped by source.
    async fn too_old(&self, keys: &[&ClaimKey], asked: &ParsedCheck) -> Result<BTreeMap<Name, Vec<ClaimKey>>> {
        let mut by_source: BTreeMap<Name, Vec<ClaimKey>> = BTreeMap::new();
        for resolved in claims::get(&mut self.check_db().await?, keys, None).await? {
            let claim = CURRENT.snapshot(&resolved, asked.purpose(), self.now());
            let exists = resolved.claim.is_live() && resolved.claim.exists_for(asked.customer.as_ref());
            let is_too_old = claim.must_state_age
                || claim.reasons.iter().any(|reason| matches!(reason, Reason::Overdue | Reason::TooOldToCommit));
            if let Some(source) = resolved.claim.source.clone().filter(|_| is_too_old && exists) {
                by_source.entry(source).or_default().push(claim.key);
            }
        }
        Ok(by_source)
    }

    /// Reads the check's claims again if they are too old. Returns the keys that could not be read, or not in time.
    pub(crate) async fn refresh(&self, asked: &ParsedCheck) -> Result<Vec<ClaimKey>> {
        let stale = self.too_old(&asked.keys(), asked).await?;
        let refreshes = stale.iter().map(|(source, keys)| async move {
            match tokio::time::timeout(limits::REFRESH_TIME, self.refresh_from(source, keys, asked)).await {
                Ok(Ok(unread)) => unread,
                Ok(Err(_)) | Err(_) => keys.clone(),
            }
        });
        Ok(join_all(refreshes).await.concat())
    }

    async fn refresh_from(&self, name: &Name, keys: &[ClaimKey], asked: &ParsedCheck) -> Result<Vec<ClaimKey>> {
        let (turn, arrived) = (self.refreshing.of(name), Instant::now());
        let mut latest = turn.lock().await;
        let Some(mut keys) = self.too_old(&keys.iter().collect::<Vec<_>>(), asked).await?.remove(name) else {
            return Ok(Vec::new());
        };
        if !latest.as_ref().is_some_and(|fetch| fetch.serves(arrived, &keys)) {
            let (source, began_at) = (self.find_source(name).await?, self.now());
            if !leases::is_due(&mut self.check_db().await?, &pause_of(&source), began_at).await? {
                return Ok(keys);
            }
            let fetched = self.fetch_stored(&source, Some(&keys)).await?;
            *latest = Some(Fetch { source, began_at, ended: Instant::now(), wanted: keys.clone(), fetched });
        }
        let Some(Fetch { source, began_at, fetched: Ok(found), .. }) = &*latest else { return Ok(keys) };
        let readings: Vec<SourceReading> =
            found.readings.iter().filter(|reading| keys.iter().any(|key| reading.may_be_of(key))).cloned().collect();
        keys.retain(|key| !readings.iter().any(|reading| reading.may_be_of(key)));
        let read = Read {
            partial: true,
            ..read_of(source, *began_at, Ok(FetchedReadings { readings, ..FetchedReadings::default() }))
        };
        self.writer.write(&as_caller(source), read).await?;
        Ok(keys)
    }
}
