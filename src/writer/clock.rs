//! The time, and whether it can be trusted.
//!
//! Time never runs behind the ledger, so a clock that steps back cannot make an overdue claim usable again.
//! After a small step, time stands still until the clock catches up. After a large step no claim would age,
//! so nothing is judged until the clock or the ledger is set right.

use std::sync::atomic::{AtomicBool, AtomicI64, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use crate::error::ClockBehind;
use domain::limits;
use domain::types::time::Time;

const RUNNING: i64 = 0;

#[derive(Clone, Debug, Default)]
pub struct Clock(Arc<Hands>);

#[derive(Debug, Default)]
struct Hands {
    stopped_at: AtomicI64,
    /// The database's clock is this many microseconds ahead of this machine's.
    offset: AtomicI64,
    latest_entry: AtomicI64,
    was_behind: AtomicBool,
}

/// The time that replicas share, and this machine's own at that moment.
#[derive(Clone, Copy)]
pub(crate) struct SharedTime {
    pub shared: Time,
    local: Time,
}

impl Clock {
    pub fn now(&self) -> Time {
        self.wall().max(self.latest_entry())
    }

    /// Returns the time to judge a claim's age by. Fails if the clock is far behind the ledger.
    pub fn trusted_now(&self) -> Result<Time, ClockBehind> {
        // The entry's time is read before the clock, so that an entry stored in between cannot seem to be ahead.
        let latest_entry = self.latest_entry();
        not_behind(self.wall(), latest_entry)
    }

    /// Returns the clock's own time, even if the ledger is ahead of it.
    pub fn wall(&self) -> Time {
        self.stopped_at().unwrap_or_else(|| Time(self.local().0.saturating_add(self.0.offset.load(Relaxed))))
    }

    /// Returns a time for measuring how long something takes. Setting the machine's clock does not move it.
    pub fn steady(&self) -> Duration {
        static START: LazyLock<Instant> = LazyLock::new(Instant::now);
        self.stopped_at().map_or_else(|| START.elapsed(), |at| Duration::from_micros(at.0.unsigned_abs()))
    }

    fn latest_entry(&self) -> Time {
        Time(self.0.latest_entry.load(Relaxed))
    }

    fn stopped_at(&self) -> Option<Time> {
        Some(self.0.stopped_at.load(Relaxed)).filter(|at| *at != RUNNING).map(Time)
    }

    fn local(&self) -> Time {
        self.stopped_at().unwrap_or_else(|| chrono::Utc::now().into())
    }

    /// Replicas share the database's clock, where it has one.
    pub(crate) fn read(&self, database: Option<Time>) -> SharedTime {
        let local = self.local();
        let shared = self.stopped_at().or(database).unwrap_or(local);
        self.0.offset.store(shared.0 - local.0, Relaxed);
        SharedTime { shared, local }
    }

    /// Returns the shared time, as the reading `then` plus the time that has passed here.
    /// Returns `None` if that reading is too old, or this machine's clock has stepped back.
    pub(crate) fn carried_forward(&self, then: SharedTime, at_most: Duration) -> Option<Time> {
        let passed = Duration::from_micros(u64::try_from(self.local().0 - then.local.0).ok()?);
        (passed < at_most).then(|| then.shared + passed)
    }

    /// Notes the time of the ledger's last entry.
    pub(crate) fn observe(&self, entry_time: Time) {
        // Only a reset takes the ledger's time back, and only while the clock is behind it.
        if self.trusted_now().is_err() {
            self.0.latest_entry.store(entry_time.0, Relaxed);
        } else {
            self.0.latest_entry.fetch_max(entry_time.0, Relaxed);
        }
    }

    /// Logs when the clock has fallen behind the ledger or caught up. A command reports this in its own error instead.
    pub(crate) fn log_any_change(&self) {
        let behind = self.trusted_now().err();
        match (self.0.was_behind.swap(behind.is_some(), Relaxed), behind) {
            (false, Some(behind)) => tracing::error!("{behind}"),
            (true, None) => tracing::warn!("The clock and the ledger agree again."),
            _ => {}
        }
    }

    /// Stops the clock at a time, for the demo's history and for tests. `None` lets the clock run again.
    pub fn stop_at(&self, time: Option<Time>) {
        self.0.stopped_at.store(time.map_or(RUNNING, |time| time.0), Relaxed);
    }
}

/// Returns the later of the two times. Fails if the clock is far behind the ledger.
pub(super) fn not_behind(clock: Time, ledger: Time) -> Result<Time, ClockBehind> {
    if ledger > clock + limits::CLOCK_STEP { Err(ClockBehind { clock, ledger }) } else { Ok(clock.max(ledger)) }
}

#[cfg(test)]
#[test]
fn the_databases_time_is_carried_forward_only_while_it_is_recent() {
    let (clock, then) = (Clock::default(), SharedTime { shared: Time(5_000), local: Time(100) });
    for (local, expected) in [(99, None), (100, Some(5_000)), (109, Some(5_009)), (110, None)] {
        clock.stop_at(Some(Time(local)));
        assert_eq!(clock.carried_forward(then, Duration::from_micros(10)), expected.map(Time));
    }
}
