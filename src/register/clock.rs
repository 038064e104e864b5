//! The time. It never runs behind the ledger, so a clock that steps back cannot make an overdue claim usable again.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};
use std::time::{Duration, SystemTime};

use crate::domain::time::Time;

const RUNNING: i64 = 0;

#[derive(Clone, Debug, Default)]
pub struct Clock(Arc<Hands>);

#[derive(Debug, Default)]
struct Hands {
    stopped_at: AtomicI64,
    latest_entry: AtomicI64,
}

/// What the database's clock showed, if it has one, and this machine's beside it.
#[derive(Clone, Copy)]
pub(super) struct Reading {
    database: Option<Time>,
    local: SystemTime,
}

impl Reading {
    pub(super) fn just_now(database: Option<Time>) -> Self {
        Self { database, local: SystemTime::now() }
    }
}

impl Clock {
    pub fn now(&self) -> Time {
        self.reading(None)
    }

    /// Replicas share the database's clock, where it has one.
    pub(super) fn reading(&self, database: Option<Time>) -> Time {
        let now = match self.0.stopped_at.load(Relaxed) {
            RUNNING => database.unwrap_or_else(|| chrono::Utc::now().into()),
            stopped => Time(stopped),
        };
        now.max(Time(self.0.latest_entry.load(Relaxed)))
    }

    /// The time now, by the clock that was read then. `None` if that was too long ago, or this machine's has stepped back.
    pub(super) fn carried_forward(&self, then: Reading, at_most: Duration) -> Option<Time> {
        let passed = then.local.elapsed().ok().filter(|passed| *passed < at_most)?;
        Some(self.reading(then.database.map(|database| database + passed)))
    }

    pub(super) fn observe(&self, entry_time: Time) {
        self.0.latest_entry.fetch_max(entry_time.0, Relaxed);
    }

    /// For the demo's history and for tests. `None` lets it run again.
    pub fn stop_at(&self, time: Option<Time>) {
        self.0.stopped_at.store(time.map_or(RUNNING, |time| time.0), Relaxed);
    }
}
