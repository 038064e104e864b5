//! From a password to a token, and from a token to a caller.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use jsonwebtoken::{Algorithm, DecodingKey, EncodingKey, Header, Validation};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::secret;
use crate::domain::ledger::entry::sha256_hex;
use crate::domain::limits;
use crate::domain::records::people::{Actor, ApiKey, Caller, Person};
use crate::domain::types::names::Email;
use crate::domain::types::rejection::{Fault, Rejection};
use crate::domain::types::time::Time;
use crate::register::{Error, Register, Result};
use crate::store::tables::credentials::{self, SecretOf, Token, TokenKind};
use crate::store::tables::records;

pub use super::passwords::Password;

pub(crate) const KEY_PREFIX: &str = "crk_";
/// Pinned: a token's own header never chooses it.
const ALGORITHM: Algorithm = Algorithm::HS256;

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Login {
    #[schema(examples("dana@example.com"))]
    pub email: String,
    pub password: Password,
}

#[derive(Serialize, ToSchema)]
pub struct SignedIn {
    /// Send it as `Authorization: Bearer TOKEN`.
    pub token: String,
    pub expires_at: Time,
}

#[derive(Serialize, Deserialize)]
struct JwtClaims {
    sub: Email,
    /// Names a row that signing out deletes, which is what ends a token early.
    sid: String,
    iat: i64,
    exp: i64,
}

/// Callers by their token's digest, kept for less time than a revocation may take.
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

fn bad_token() -> Error {
    Rejection::unauthenticated(
        "The key or token is unknown, expired or revoked. Send a current one as `Authorization: Bearer TOKEN`.",
    )
    .into()
}

/// An IPv6 customer has a whole /64.
fn network_of(address: IpAddr) -> String {
    match address.to_canonical() {
        IpAddr::V6(v6) => format!("{:x?}", &v6.segments()[..4]),
        v4 => v4.to_string(),
    }
}

impl Register {
    /// An unknown email and a wrong password get the same answer, after the same work.
    pub async fn sign_in(&self, login: Login, from: Option<IpAddr>, life: Duration) -> Result<SignedIn> {
        let now = self.now();
        let by_email = sha256_hex(&login.email.trim().to_lowercase());
        let by_address = sha256_hex(&from.map_or(String::new(), network_of));
        let counters =
            [(&by_address, limits::SIGN_IN_FAILURES_PER_ADDRESS), (&by_email, limits::SIGN_IN_FAILURES_PER_EMAIL)];
        let limited = || Error::Limited {
            detail: "Too many sign-in attempts. Wait 15 minutes, then try again.",
            retry_after: limits::SIGN_IN_WINDOW,
        };
        // The reads come first, so that a flood of refused attempts writes nothing.
        for (id, most) in counters {
            if credentials::attempts(&mut self.db().await?, id, now).await? >= most {
                return Err(limited());
            }
        }
        self.passwords.wait_for_turn(self.writer.is_busy()).await?;
        let mut is_within_limits = true;
        for (id, most) in counters {
            is_within_limits &= credentials::count_attempt(&self.database, id, now).await? <= most;
        }
        let verified = if is_within_limits { self.verify_password(login).await } else { Err(limited()) };
        // Only a wrong guess stays counted, or a burst of right ones would lock their owner out.
        if !matches!(verified, Ok(None)) {
            credentials::refund_attempts(&self.database, &[&by_email, &by_address]).await?;
        }
        let wrong =
            || Rejection::new(Fault::Unauthenticated, "wrong_credentials", "The email or the password is wrong.");
        let (email, hash) = verified?.ok_or_else(wrong)?;
        self.begin_sign_in(email, &hash, life).await?.ok_or_else(|| wrong().into())
    }

    /// The person and their password's hash, if the password is theirs.
    async fn verify_password(&self, login: Login) -> Result<Option<(Email, String)>> {
        let email = login.email.parse::<Email>().ok();
        let hash = match &email {
            Some(email) => credentials::secret(&mut self.db().await?, &SecretOf::Password(email.clone())).await?,
            None => None,
        };
        let matches = self.passwords.matches(login.password, hash.clone()).await?;
        Ok(email.zip(hash).filter(|_| matches))
    }

    /// `None` if the password is no longer the one with this hash.
    pub(crate) async fn begin_sign_in(&self, email: Email, hash: &str, life: Duration) -> Result<Option<SignedIn>> {
        let issued = self.now().utc().timestamp();
        let expires_at = Time(issued * 1_000_000) + life;
        let claims = JwtClaims {
            sub: email.clone(),
            sid: secret::random_hex::<16>()?,
            iat: issued,
            exp: expires_at.utc().timestamp(),
        };
        let row =
            Token { digest: sha256_hex(&claims.sid), kind: TokenKind::SignIn, holder: email.to_string(), expires_at };
        let begun = credentials::begin_sign_in(&self.database, &row, &SecretOf::Password(email), hash).await?;
        let key = EncodingKey::from_secret(&self.secret()?.derive("sign-in"));
        let token = key.and_then(|key| jsonwebtoken::encode(&Header::new(ALGORITHM), &claims, &key));
        let token = token.map_err(|error| Error::Unavailable(format!("a token could not be signed: {error}")))?;
        Ok(begun.then_some(SignedIn { token, expires_at }))
    }

    fn open_jwt(&self, token: &str) -> Result<JwtClaims> {
        let mut validation = Validation::new(ALGORITHM);
        // Expiry is judged by the register's clock, just below.
        validation.validate_exp = false;
        let key = DecodingKey::from_secret(&self.secret()?.derive("sign-in"));
        let opened = key.and_then(|key| jsonwebtoken::decode::<JwtClaims>(token, &key, &validation));
        opened
            .ok()
            .map(|data| data.claims)
            .filter(|claims| self.now().utc().timestamp() < claims.exp)
            .ok_or_else(bad_token)
    }

    pub async fn sign_out(&self, token: &str) -> Result<()> {
        credentials::end(&self.database, &sha256_hex(&self.open_jwt(token)?.sid)).await?;
        self.callers.clear();
        Ok(())
    }

    /// Takes an API key or a sign-in's token.
    pub async fn authenticate(&self, token: &str) -> Result<Caller> {
        let (digest, asked_at, now) = (sha256_hex(token), Instant::now(), self.now());
        let is_fresh = |(_, at, expires_at): &&(Caller, Instant, Time)| {
            at.elapsed() < limits::CREDENTIAL_CACHE_TIME && now < *expires_at
        };
        let cached = self.callers.lock().get(&digest).filter(is_fresh).map(|(caller, ..)| caller.clone());
        let caller = match cached {
            Some(caller) => caller,
            None => {
                // Boxed, or every request's future would carry room for these queries.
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
            limit.admit(name, now)?;
        }
        Ok(caller)
    }

    async fn look_up(&self, token: &str, digest: &str, now: Time) -> Result<Option<(Caller, Time)>> {
        if token.starts_with(KEY_PREFIX) {
            let mut db = self.db().await?;
            let Some(name) = credentials::holder_of(&mut db, TokenKind::Key, digest, now).await? else {
                return Ok(None);
            };
            let key = records::get::<ApiKey>(&mut db, &name).await?.filter(|key| key.revoked_at.is_none());
            return Ok(key.map(|key| (Caller { actor: Actor::Key(key.name), role: key.role }, Time::END)));
        }
        let claims = self.open_jwt(token)?;
        let mut db = self.db().await?;
        let holder = credentials::holder_of(&mut db, TokenKind::SignIn, &sha256_hex(&claims.sid), now).await?;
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

    /// What a page's forms must send back. Only a page that this browser was served can know it.
    pub fn form_token(&self, cookie: &str) -> Result<String> {
        Ok(hex::encode(secret::hmac_sha256(&self.secret()?.derive("forms"), cookie.as_bytes())))
    }
}
