//! Single sign-on, which sends a browser to the provider and signs its user in when it comes back.
//!
//! Nothing is stored in between. The `state` parameter carries what is needed, under a MAC that ties it to one browser.

use std::net::IpAddr;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde::{Deserialize, Serialize};

use crate::auth::oidc::{Provider, Trip, providers_words};
use crate::auth::secret::hmac_sha256;
use crate::auth::sessions::SignedIn;
use crate::auth::sign_in::log_sign_in;
use crate::error::{Error, Result};
use crate::random;
use crate::register::Register;
use crate::store::tables::credentials::{self, AccessKind, AccessToken, Credential};
use crate::store::tables::records;
use crate::writer::job::Job;
use domain::decide::admin::people::AcceptInvitation;
use domain::ledger::entry::sha256_hex;
use domain::limits;
use domain::records::people::{Caller, Person, PersonStatus};
use domain::types::names::Email;
use domain::types::rejection::{Fault, Rejection};
use domain::types::time::Time;

const RETURN_PATH: &str = "/ui/sign-in/oidc/callback";

#[derive(Serialize, Deserialize)]
struct Departure {
    id: String,
    until: Time,
    /// The browser is sent to this page after the sign-in.
    next: String,
}

/// The parameters with which the provider sends the browser back.
pub struct Return<'a> {
    pub state: &'a str,
    pub code: &'a str,
    /// A provider that refuses gives a code for that, and perhaps a description.
    pub error: [&'a str; 2],
}

fn refused(detail: impl Into<String>) -> Error {
    Rejection::new(Fault::Unauthenticated, "sign_on_failed", detail.into()).into()
}

fn provider_failed(cause: String) -> Error {
    refused(format!("Single sign-on did not work. {}.", cause.trim_end_matches('.')))
}

impl Register {
    fn provider(&self) -> Result<&Provider> {
        Ok(self
            .auth
            .provider
            .as_ref()
            .ok_or_else(|| Rejection::new(Fault::Missing, "not_found", "Single sign-on is not set up."))?)
    }

    /// `browser` is a random value that only that browser holds.
    fn trip(&self, browser: &str, departure: &str) -> Result<Trip> {
        let key = self.auth.secret()?.derive("sign-on");
        let derived = |purpose| hex::encode(hmac_sha256(&key, format!("{purpose} {browser} {departure}").as_bytes()));
        Ok(Trip {
            state: format!("{departure}.{}", derived("state")),
            nonce: derived("nonce"),
            verifier: derived("verifier"),
            return_url: format!("{}{RETURN_PATH}", self.public_url()),
        })
    }

    /// Returns the address at the provider that the browser must be sent to.
    pub async fn begin_sign_on(&self, browser: &str, next: &str) -> Result<String> {
        let provider = self.provider()?;
        self.auth.passwords.wait_for_turn(self.writer.is_busy()).await?;
        let departure =
            Departure { id: random::random_hex::<16>()?, until: self.now() + limits::SIGN_ON_TIME, next: next.into() };
        let trip = self.trip(browser, &BASE64_URL_SAFE_NO_PAD.encode(serde_json::to_vec(&departure)?))?;
        let url = provider.sign_in_url(&self.web, &trip).await;
        url.inspect_err(|cause| tracing::warn!(cause, "the sign-on provider could not be used"))
            .map_err(provider_failed)
    }

    /// Returns the new sign-in, and the page to show next.
    pub async fn end_sign_on(
        &self,
        browser: &str,
        back: Return<'_>,
        from: Option<IpAddr>,
    ) -> Result<(SignedIn, String)> {
        let proved = self.proved_by(browser, back).await;
        let email = proved.as_ref().ok().map(|(email, _)| email.clone());
        let outcome = match proved {
            Ok((email, next)) => self.let_in(email).await.map(|signed_in| (signed_in, next)),
            Err(error) => Err(error),
        };
        log_sign_in("oidc", email.as_ref(), from, &outcome);
        outcome
    }

    async fn proved_by(&self, browser: &str, Return { state, code, error }: Return<'_>) -> Result<(Email, String)> {
        let (provider, encoded) = (self.provider()?, state.split('.').next().unwrap_or(""));
        let spent = || refused("This sign-in has been used, has run out, or began in another browser. Try again.");
        let trip = self.trip(browser, encoded)?;
        let departure = BASE64_URL_SAFE_NO_PAD
            .decode(encoded)
            .ok()
            .and_then(|json| serde_json::from_slice::<Departure>(&json).ok());
        // Digests are compared, so the time taken tells nothing about the MAC.
        let is_ours =
            |departure: &Departure| sha256_hex(state) == sha256_hex(&trip.state) && self.now() < departure.until;
        let Departure { until, next, .. } = departure.filter(is_ours).ok_or_else(spent)?;
        if code.is_empty() {
            return Err(refused(
                format!("The provider did not sign you in. {}", error.map(providers_words).join(" ")).trim_end(),
            ));
        }
        self.auth.passwords.wait_for_turn(self.writer.is_busy()).await?;
        let email = provider.verified_email(&self.web, &trip, code).await.map_err(provider_failed)?;
        let used = AccessToken {
            digest: sha256_hex(state),
            kind: AccessKind::SentForm,
            holder: String::new(),
            expires_at: until,
        };
        if credentials::issue_if_new(&self.database, &used).await? { Ok((email, next)) } else { Err(spent()) }
    }

    async fn let_in(&self, email: Email) -> Result<SignedIn> {
        let unknown = || refused(format!("{email} has no access to this register. Ask an admin to invite you."));
        let person = records::get::<Person>(&mut self.db().await?, &email).await?.ok_or_else(unknown)?;
        if person.status == PersonStatus::Invited {
            let link = vec![Credential::EndAll(AccessKind::Link, email.to_string())];
            self.writer.submit(Job::with(&Caller::SYSTEM, AcceptInvitation(email.clone()), link)).await?;
        }
        // This sign-in is short, because the provider cannot end it.
        self.auth.begin_sign_in(email.clone(), None, limits::SIGN_IN_LIFE).await?.ok_or_else(unknown)
    }
}
