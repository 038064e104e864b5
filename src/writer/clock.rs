//! The time. It never runs behind the ledger, so a clock that steps back cannot make an overdue claim usable again.

use std::sync::Arc;
use std::sync::atomic::AtomicI64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use crate::domain::types::time::Time;

const RUNNING: i64 = 0;

#[derive(Clone, Debug, Default)]
pub struct Clock(Arc<Hands>);

#[derive(Debug, Default)]
struct Hands {
    stopped_at: AtomicI64,
    latest_entry: AtomicI64,
}

/// The time that replicas share, and this machine's own at that moment.
#[derive(Clone, Copy)]
pub(crate) struct ClockReading {
    pub shared: Time,
    local: Time,
}

impl Clock {
    pub fn now(&self) -> Time {
        self.local().max(Time(self.0.latest_entry.load(Relaxed)))
    }

    fn stopped_at(&self) -> Option<Time> {
        Some(self.0.stopped_at.load(Relaxed)).filter(|at| *at != RUNNING).map(Time)
    }

    fn local(&self) -> Time {
        self.stopped_at().unwrap_or_else(|| chrono::Utc::now().into())
    }

    /// Replicas share the database's clock, where it has one.
    pub(crate) fn read(&self, database: Option<Time>) -> ClockReading {
        let local = self.local();
        ClockReading { shared: self.stopped_at().or(database).unwrap_or(local), local }
    }

    /// The shared time now. `None` if it was read too long ago, or this machine's clock has stepped back.
    pub(crate) fn carried_forward(&self, then: ClockReading, at_most: Duration) -> Option<Time> {
        let passed = Duration::from_micros(u64::try_from(self.local().0 - then.local.0).ok()?);
        (passed < at_most).then(|| then.shared + passed)
    }

    pub(crate) fn observe(&self, entry_time: Time) {
        self.0.latest_entry.fetch_max(entry_time.0, Relaxed);
    }

    /// For the demo's history and for tests. `None` lets it run again.
    pub fn stop_at(&self, time: Option<Time>) {
        self.0.stopped_at.store(time.map_or(RUNNING, |time| time.0), Relaxed);
    }
}

#[cfg(test)]
#[test]
fn the_databases_time_is_carried_forward_only_while_it_is_recent() {
    let (clock, then) = (Clock::default(), ClockReading { shared: Time(5_000), local: Time(100) });
    for (local, expected) in [(99, None), (100, Some(5_000)), (109, Some(5_009)), (110, None)] {
        clock.stop_at(Some(Time(local)));
        assert_eq!(clock.carried_forward(then, Duration::from_micros(10)), expected.map(Time));
    }
}
