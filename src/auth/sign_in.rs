//! Signs a person in by email and password, with limits on guessing.

use std::net::IpAddr;
use std::time::Duration;

use serde::Deserialize;
use utoipa::ToSchema;

use super::Auth;
use super::sessions::SignedIn;
use crate::error::{Error, Result};
use crate::store::tables::credentials::{self, SecretOf};
use domain::ledger::entry::sha256_hex;
use domain::limits;
use domain::types::names::Email;
use domain::types::rejection::{Fault, Rejection};

pub use super::passwords::Password;

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Login {
    #[schema(examples("dana@example.com"))]
    pub email: String,
    pub password: Password,
}

/// Counts an IPv6 address by its /64, because one customer of a network has a whole /64.
fn network_of(address: IpAddr) -> String {
    match address.to_canonical() {
        IpAddr::V6(v6) => format!("{:x?}", &v6.segments()[..4]),
        v4 => v4.to_string(),
    }
}

/// Returns the id under which wrong guesses at one person's password are counted.
pub(crate) fn attempts_id(email: &str) -> String {
    sha256_hex(&email.trim().to_lowercase())
}

/// `email` is `None` if what was typed is not an email, because people type passwords into that field.
pub(crate) fn log_sign_in<T>(by: &str, email: Option<&Email>, from: Option<IpAddr>, outcome: &Result<T>) {
    let (email, from) = (email.map(|email| &**email), from.map(tracing::field::display));
    match outcome {
        Ok(_) => tracing::info!(by, email, from, "signed in"),
        Err(error) => tracing::warn!(by, email, from, reason = error.to_string(), "a sign-in failed"),
    }
}

impl Auth {
    pub async fn sign_in(&self, login: Login, from: Option<IpAddr>, life: Duration) -> Result<SignedIn> {
        let email = login.email.parse().ok();
        let outcome = self.sign_in_by_password(login, from, life).await;
        log_sign_in("password", email.as_ref(), from, &outcome);
        outcome
    }

    /// An unknown email and a wrong password get the same answer, after the same work.
    async fn sign_in_by_password(&self, login: Login, from: Option<IpAddr>, life: Duration) -> Result<SignedIn> {
        self.require_passwords()?;
        let now = self.clock.now();
        let by_email = attempts_id(&login.email);
        let by_address = sha256_hex(&from.map_or(String::new(), network_of));
        let counters =
            [(&by_address, limits::SIGN_IN_FAILURES_PER_ADDRESS), (&by_email, limits::SIGN_IN_FAILURES_PER_EMAIL)];
        let limited = || Error::Limited {
            detail: "Too many sign-in attempts. Wait 15 minutes, then try again.",
            retry_after: limits::SIGN_IN_WINDOW,
        };
        // The reads come first, so that a flood of refused attempts writes nothing.
        for (id, most) in counters {
            if credentials::attempts(&mut self.database.read().await?, id, now).await? >= most {
                return Err(limited());
            }
        }
        self.passwords.wait_for_turn(self.writer.is_busy()).await?;
        let mut is_within_limits = true;
        for (id, most) in counters {
            is_within_limits &= credentials::count_attempt(&self.database, id, now).await? <= most;
        }
        let verified = if is_within_limits { self.verify_password(login).await } else { Err(limited()) };
        // Only a wrong guess stays counted, or a burst of correct sign-ins would lock the person out.
        if !matches!(verified, Ok(None)) {
            credentials::refund_attempts(&self.database, &[&by_email, &by_address]).await?;
        }
        let wrong =
            || Rejection::new(Fault::Unauthenticated, "wrong_credentials", "The email or the password is wrong.");
        let (email, hash) = verified?.ok_or_else(wrong)?;
        self.begin_sign_in(email, Some(&hash), life).await?.ok_or_else(|| wrong().into())
    }

    /// Returns the person's email and their password's hash, if the password is right.
    async fn verify_password(&self, login: Login) -> Result<Option<(Email, String)>> {
        let email = login.email.parse::<Email>().ok();
        let hash = match &email {
            Some(email) => {
                credentials::secret(&mut self.database.read().await?, &SecretOf::Password(email.clone())).await?
            }
            None => None,
        };
        let matches = self.passwords.matches(login.password, hash.clone()).await?;
        Ok(email.zip(hash).filter(|_| matches))
    }
}
