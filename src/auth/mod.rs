//! Who is calling, and what they may do.

pub mod callers;
pub mod links;
pub mod passwords;
pub mod permits;
pub mod rate_limit;
pub mod secret;
mod sent_forms;
pub mod sessions;
pub mod sign_in;

use crate::error::Result;
use std::num::NonZeroU32;
use std::sync::Arc;

use self::callers::CallerCache;
use self::passwords::Passwords;
use self::rate_limit::RateLimit;
use self::secret::Secret;
use crate::error::Error;
use crate::store::Database;
use crate::writer::Writer;
use crate::writer::clock::Clock;

pub struct Auth {
    database: Arc<Database>,
    /// Only asked whether it is busy.
    writer: Arc<Writer>,
    clock: Clock,
    secret: Option<Secret>,
    rate_limit: Option<RateLimit>,
    pub passwords: Passwords,
    pub callers: CallerCache,
}

impl Auth {
    /// `rate_limit` is the requests a second for each key.
    pub fn new(
        database: Arc<Database>,
        writer: Arc<Writer>,
        clock: Clock,
        secret: Option<Secret>,
        rate_limit: Option<NonZeroU32>,
    ) -> Self {
        let (passwords, callers) = Default::default();
        Self { database, writer, clock, secret, rate_limit: rate_limit.map(RateLimit::new), passwords, callers }
    }

    pub fn secret(&self) -> Result<&Secret> {
        self.secret.as_ref().ok_or_else(|| Error::Unavailable("this needs `--secret`".into()))
    }
}
