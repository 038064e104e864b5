//! An optional limit on each key's requests, kept by each replica for itself.

use std::collections::HashMap;
use std::num::NonZeroU32;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use crate::error::{Error, Result};
use domain::types::names::Name;
use domain::types::time::Time;

/// A key may use one second's requests at once.
const BURST: Duration = Duration::from_secs(1);

pub struct RateLimit {
    spacing: Duration,
    /// This holds the time at which each key will have earned back all the requests that it has used.
    paid_off_at: Mutex<HashMap<Name, Time>>,
}

impl RateLimit {
    pub fn new(per_second: NonZeroU32) -> Self {
        Self { spacing: BURST / per_second.get(), paid_off_at: Mutex::default() }
    }

    pub fn admit(&self, key: &Name, now: Time) -> Result<()> {
        let mut keys = self.paid_off_at.lock().unwrap_or_else(PoisonError::into_inner);
        let paid_off_at = keys.entry(key.clone()).or_insert(now);
        // No debt is longer than the burst, unless the clock has been ahead.
        *paid_off_at = (*paid_off_at).clamp(now, now + BURST);
        let with_this = *paid_off_at + self.spacing;
        if with_this > now + BURST {
            return Err(Error::Limited {
                detail: "This key is over its rate limit. Do not send; slow down and try again.",
                retry_after: BURST,
            });
        }
        *paid_off_at = with_this;
        Ok(())
    }
}
