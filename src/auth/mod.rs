//! Finds out who is calling, and what they may do.

pub mod callers;
pub mod key_uses;
pub mod links;
pub mod oidc;
pub mod passwords;
pub mod permits;
pub mod rate_limit;
pub mod sealing;
pub mod secret;
mod sent_forms;
pub mod sessions;
pub mod sign_in;

use crate::error::Result;
use domain::types::rejection::{Fault, Rejection};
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
    /// The writer is only asked whether it is busy.
    writer: Arc<Writer>,
    clock: Clock,
    secret: Option<Secret>,
    rate_limit: Option<RateLimit>,
    pub passwords: Passwords,
    pub callers: CallerCache,
    pub(crate) key_uses: key_uses::KeyUses,
    pub provider: Option<oidc::Provider>,
}

impl Auth {
    /// `rate_limit` is the number of requests that each key may make in a second.
    pub fn new(
        database: Arc<Database>,
        writer: Arc<Writer>,
        clock: Clock,
        secret: Option<Secret>,
        rate_limit: Option<NonZeroU32>,
        provider: Option<oidc::Provider>,
    ) -> Self {
        let (passwords, callers, key_uses) = Default::default();
        Self {
            database,
            writer,
            rate_limit: rate_limit.map(|per_second| RateLimit::new(per_second, clock.clone())),
            clock,
            secret,
            passwords,
            callers,
            key_uses,
            provider,
        }
    }

    pub fn takes_passwords(&self) -> bool {
        self.provider.as_ref().is_none_or(|provider| !provider.is_the_only_way)
    }

    pub(crate) fn require_passwords(&self) -> Result<()> {
        let off = || {
            Rejection::new(
                Fault::Unauthenticated,
                "passwords_off",
                "This register takes no passwords. Use single sign-on, or an API key.",
            )
        };
        if self.takes_passwords() { Ok(()) } else { Err(off().into()) }
    }

    pub fn secret(&self) -> Result<&Secret> {
        self.secret.as_ref().ok_or_else(|| Error::Unavailable("this needs `--secret`".into()))
    }
}
