//! Finds the caller to whom an API key or a sign-in token belongs.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use super::Auth;
use crate::error::{Error, Result};
use crate::store::tables::credentials::{self, AccessKind};
use crate::store::tables::records;
use domain::ledger::entry::sha256_hex;
use domain::limits;
use domain::records::people::{ApiKey, Caller, Person};
use domain::types::actor::Actor;
use domain::types::rejection::Rejection;
use domain::types::time::Time;

pub(crate) const KEY_PREFIX: &str = "crk_";

/// A cache of callers by their token's digest. It keeps each for less time than a revocation is allowed to take.
#[derive(Default)]
pub struct CallerCache(Mutex<HashMap<String, (Caller, Instant, Time)>>);

impl CallerCache {
    fn lock(&self) -> MutexGuard<'_, HashMap<String, (Caller, Instant, Time)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn clear(&self) {
        self.lock().clear();
    }
}

pub fn bad_token() -> Error {
    Rejection::unauthenticated(
        "The key or token is unknown, expired or revoked. Send a current one as `Authorization: Bearer TOKEN`.",
    )
    .into()
}

impl Auth {
    /// Finds the caller for an API key or a sign-in token, and applies a key's rate limit.
    pub async fn authenticate(&self, token: &str) -> Result<Caller> {
        let (digest, asked_at, now) = (sha256_hex(token), Instant::now(), self.clock.now());
        let is_fresh = |(_, at, expires_at): &&(Caller, Instant, Time)| {
            at.elapsed() < limits::CREDENTIAL_CACHE_TIME && now < *expires_at
        };
        let cached = self.callers.lock().get(&digest).filter(is_fresh).map(|(caller, ..)| caller.clone());
        let caller = match cached {
            Some(caller) => caller,
            None => {
                // The lookup is boxed, or every request's future would carry room for its queries.
                let (caller, expires_at) = Box::pin(self.look_up(token, &digest, now)).await?.ok_or_else(bad_token)?;
                let mut cache = self.callers.lock();
                if cache.len() >= limits::CREDENTIAL_CACHE_SIZE {
                    cache.clear();
                }
                cache.insert(digest, (caller.clone(), asked_at, expires_at));
                caller
            }
        };
        if let (Some(limit), Actor::Key(name)) = (&self.rate_limit, &caller.actor) {
            limit.admit(name)?;
        }
        Ok(caller)
    }

    async fn look_up(&self, token: &str, digest: &str, now: Time) -> Result<Option<(Caller, Time)>> {
        if token.starts_with(KEY_PREFIX) {
            let mut db = self.database.read_for_check().await?;
            let Some((name, token_ends)) = credentials::holder_and_end(&mut db, AccessKind::Key, digest, now).await?
            else {
                return Ok(None);
            };
            let key = records::get::<ApiKey>(&mut db, &name).await?.filter(|key| key.works_at(now));
            key.iter().for_each(|key| self.key_uses.note(key, now));
            return Ok(key.map(|key| {
                (
                    Caller { actor: Actor::Key(key.name), role: key.role },
                    key.expires_at.unwrap_or(Time::END).min(token_ends),
                )
            }));
        }
        let claims = self.open_jwt(token)?;
        let mut db = self.database.read_for_check().await?;
        let holder = credentials::holder_of(&mut db, AccessKind::SignIn, &sha256_hex(&claims.sid), now).await?;
        let person = records::get::<Person>(&mut db, &claims.sub)
            .await?
            .filter(|person| person.is_active() && holder.as_deref() == Some(&person.email));
        Ok(person.map(|person| {
            (
                Caller { actor: Actor::Person(person.email), role: person.role },
                Time(claims.exp.saturating_mul(1_000_000)),
            )
        }))
    }
}
