//! Decides when background work is next due.

use std::time::Duration;

use domain::limits;
use domain::types::interval::Interval;
use domain::types::time::{DAY, Time};

const MINUTE: Duration = Duration::from_secs(60);
const HOUR: Duration = Duration::from_secs(3600);

/// Standard Webhooks suggests these waits, in seconds. They give ten tries over three days.
const DELIVERY_WAITS: [u64; 9] = [5, 300, 1_800, 7_200, 18_000, 36_000, 50_400, 72_000, 86_400];

#[derive(Clone, Copy, Debug)]
pub enum After {
    /// A delivery or a read that has begun becomes due again, in case its replica dies.
    DeliveryBegan,
    ReadBegan,
    /// `jitter` spreads the retries of many deliveries by up to a fifth.
    DeliveryFailed {
        attempts: u64,
        retry_after: Option<Duration>,
        jitter: u8,
    },
    /// An endpoint has asked for a pause, during which nothing at all is sent to it.
    AskedToWait {
        retry_after: Option<Duration>,
    },
    SourceAdded {
        every: Interval,
    },
    Read {
        every: Interval,
        failures: u32,
        retry_after: Option<Duration>,
    },
    Digest,
    Tidying,
}

/// Returns `None` if the work is never due again, which happens when a delivery has used up its tries.
pub fn next_due(after: After, now: Time) -> Option<Time> {
    let asked = |retry_after: Option<Duration>| retry_after.unwrap_or(Duration::ZERO).min(DAY);
    Some(match after {
        After::DeliveryBegan => now + limits::DELIVERY_TIME + Duration::from_secs(5),
        After::ReadBegan => now + limits::SOURCE_READ_TIME + MINUTE,
        After::DeliveryFailed { attempts, retry_after, jitter } => {
            let wait = Duration::from_secs(*DELIVERY_WAITS.get(usize::try_from(attempts).ok()?.checked_sub(1)?)?);
            now + (wait + wait / 1280 * u32::from(jitter)).max(asked(retry_after))
        }
        After::AskedToWait { retry_after } => now + asked(retry_after.or(Some(Duration::from_secs(DELIVERY_WAITS[0])))),
        After::SourceAdded { every } => now + every.nominal().min(MINUTE),
        After::Read { every, failures: 0, .. } => every.after(now),
        After::Read { every, failures, retry_after } => {
            let doubled = every.nominal().min(MINUTE).saturating_mul(2_u32.saturating_pow(failures));
            now + doubled.min(every.nominal().max(HOUR)).max(asked(retry_after))
        }
        After::Digest => now + DAY,
        After::Tidying => now + HOUR,
    })
}

/// Returns the next due time of work that always comes round again.
pub fn due_again(after: After, now: Time) -> Time {
    next_due(after, now).unwrap_or(Time::END)
}
