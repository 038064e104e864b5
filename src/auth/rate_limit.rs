//! An optional limit on each key's requests, kept by each replica for itself.

use std::num::NonZeroU32;
use std::time::Duration;

use governor::middleware::NoOpMiddleware;
use governor::state::keyed::HashMapStateStore;
use governor::{Quota, RateLimiter};

use crate::error::{Error, Result};
use crate::writer::clock::Clock;
use domain::types::names::Name;

/// A key may use one second's requests at once.
pub struct RateLimit(RateLimiter<Name, HashMapStateStore<Name>, Clock, NoOpMiddleware<Duration>>);

impl governor::clock::Clock for Clock {
    type Instant = Duration;

    fn now(&self) -> Duration {
        self.steady()
    }
}

impl RateLimit {
    pub fn new(per_second: NonZeroU32, clock: Clock) -> Self {
        Self(RateLimiter::hashmap_with_clock(Quota::per_second(per_second), clock))
    }

    pub fn admit(&self, key: &Name) -> Result<()> {
        self.0.check_key(key).map_err(|_| Error::Limited {
            detail: "This key is over its rate limit. Do not send; slow down and try again.",
            retry_after: Duration::from_secs(1),
        })
    }
}
