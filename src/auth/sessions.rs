//! Issues, opens and ends the tokens of people who have signed in.

use std::time::Duration;

use jsonwebtoken::{Algorithm, DecodingKey, EncodingKey, Header, Validation};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::callers::bad_token;
use super::{Auth, secret};
use crate::error::{Error, Result};
use crate::random;
use crate::store::tables::credentials::{self, AccessKind, AccessToken};
use domain::ledger::entry::sha256_hex;
use domain::types::names::Email;
use domain::types::time::Time;

/// The algorithm is fixed, so that a token's own header never chooses it.
const ALGORITHM: Algorithm = Algorithm::HS256;

#[derive(Serialize, ToSchema)]
pub struct SignedIn {
    /// Send it as `Authorization: Bearer TOKEN`.
    pub token: String,
    pub expires_at: Time,
}

#[derive(Serialize, Deserialize)]
pub struct JwtClaims {
    pub sub: Email,
    /// This id names a stored row. Signing out deletes the row, which is what ends a token early.
    pub sid: String,
    iat: i64,
    pub exp: i64,
    /// This is true if the person came by single sign-on, and not with a password.
    #[serde(default)]
    sso: bool,
}

impl Auth {
    /// `hash` is the stored hash that the password matched, or `None` for single sign-on.
    /// The result is `None` if the password has changed since, or the person has left.
    pub(crate) async fn begin_sign_in(
        &self,
        email: Email,
        hash: Option<&str>,
        life: Duration,
    ) -> Result<Option<SignedIn>> {
        let issued = self.clock.now().utc().timestamp();
        let expires_at = Time(issued * 1_000_000) + life;
        let claims = JwtClaims {
            sub: email.clone(),
            sid: random::random_hex::<16>()?,
            iat: issued,
            sso: hash.is_none(),
            exp: expires_at.utc().timestamp(),
        };
        let row = AccessToken {
            digest: sha256_hex(&claims.sid),
            kind: AccessKind::SignIn,
            holder: email.to_string(),
            expires_at,
        };
        let begun = credentials::begin_sign_in(&self.database, &row, email, hash).await?;
        let key = EncodingKey::from_secret(&self.secret()?.derive("sign-in"));
        let token = key.and_then(|key| jsonwebtoken::encode(&Header::new(ALGORITHM), &claims, &key));
        let token = token.map_err(|error| Error::Unavailable(format!("a token could not be signed: {error}")))?;
        Ok(begun.then_some(SignedIn { token, expires_at }))
    }

    pub(crate) fn open_jwt(&self, token: &str) -> Result<JwtClaims> {
        let mut validation = Validation::new(ALGORITHM);
        // Expiry is judged by the register's clock, just below.
        validation.validate_exp = false;
        let key = DecodingKey::from_secret(&self.secret()?.derive("sign-in"));
        let opened = key.and_then(|key| jsonwebtoken::decode::<JwtClaims>(token, &key, &validation));
        opened
            .ok()
            .map(|data| data.claims)
            .filter(|claims| self.clock.now().utc().timestamp() < claims.exp && (claims.sso || self.takes_passwords()))
            .ok_or_else(bad_token)
    }

    pub async fn sign_out(&self, token: &str) -> Result<()> {
        credentials::end(&self.database, &sha256_hex(&self.open_jwt(token)?.sid)).await?;
        self.callers.clear();
        Ok(())
    }

    /// Returns the token that a page's forms must send back. Only a page that was served to this browser can know it.
    pub fn form_token(&self, cookie: &str) -> Result<String> {
        Ok(hex::encode(secret::hmac_sha256(&self.secret()?.derive("forms"), cookie.as_bytes())))
    }
}
