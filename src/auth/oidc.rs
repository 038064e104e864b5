//! Learns a person's verified email from an OpenID Connect provider, by the code flow with PKCE.
//!
//! The provider's settings and keys are fetched for each sign-in, so a key that it adds or withdraws counts at once.

use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::jwk::{Jwk, PublicKeyUse};
use jsonwebtoken::{AlgorithmFamily, DecodingKey, Validation};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value as Json;
use sha2::{Digest, Sha256};
use url::Url;
use url::form_urlencoded::byte_serialize;

use crate::outbound::http::{self, Web};
use domain::limits;
use domain::types::names::{Email, WebUrl};
use domain::types::prose::one_line;

pub struct Provider {
    pub issuer: WebUrl,
    pub client_id: String,
    pub client_secret: Option<String>,
    /// If this is true, nobody can sign in with a password.
    pub is_the_only_way: bool,
}

/// The values that belong to one attempt at signing in.
pub struct Trip {
    pub state: String,
    pub nonce: String,
    pub verifier: String,
    pub return_url: String,
}

/// What a provider says of itself, under OpenID Connect Discovery.
#[derive(Deserialize)]
struct Discovered {
    issuer: String,
    authorization_endpoint: String,
    token_endpoint: String,
    jwks_uri: String,
    userinfo_endpoint: Option<String>,
    token_endpoint_auth_methods_supported: Option<Vec<String>>,
}

#[derive(Deserialize)]
struct Tokens {
    access_token: String,
    id_token: String,
}

#[derive(Deserialize)]
struct PublishedKeys {
    keys: Vec<Json>,
}

/// What an ID token or the UserInfo endpoint says.
#[derive(Default, Deserialize)]
#[serde(default)]
struct PersonClaims {
    sub: String,
    aud: Json,
    azp: Option<String>,
    nonce: Option<String>,
    email: Option<String>,
    email_verified: Json,
    /// Microsoft Entra ID gives this in place of `email_verified`. It says that the address's domain has a verified owner.
    xms_edov: Json,
}

impl PersonClaims {
    /// Returns `None` if the provider says nothing either way. Some providers write a boolean as text.
    fn is_verified(&self) -> Option<bool> {
        let said = [&self.email_verified, &self.xms_edov].into_iter().find(|said| !said.is_null())?;
        Some(*said == true || *said == "true" || *said == "1")
    }
}

/// Gets a JSON document, or posts a form for one. No error holds a token.
async fn ask<T: DeserializeOwned>(
    web: &Web,
    address: &str,
    authorization: Option<&str>,
    form: Option<String>,
) -> Result<T, String> {
    let headers =
        [("accept", "application/json")].into_iter().chain(authorization.map(|value| ("authorization", value)));
    let answered = web.exchange(address, http::headers(headers)?, form, limits::SIGN_ON_ANSWER_BYTES).await;
    let (status, body) = answered.map_err(|failure| failure.reason)?;
    if !status.is_success() {
        let problem: Json = serde_json::from_slice(&body).unwrap_or_default();
        let words =
            ["error", "error_description"].into_iter().filter_map(|field| problem[field].as_str().map(providers_words));
        return Err(words.fold(format!("The provider answered {status}"), |all, words| format!("{all}: {words}")));
    }
    serde_json::from_slice(&body).map_err(|_| "The provider's answer is not as OpenID Connect has it".into())
}

/// Returns enough of what a provider wrote for an admin to act on.
pub fn providers_words(text: &str) -> String {
    one_line(text).chars().take(300).collect()
}

fn why_refused(error: jsonwebtoken::errors::Error) -> String {
    match error.kind() {
        ErrorKind::InvalidAudience => "The ID token has another audience than `--oidc-client-id`".into(),
        ErrorKind::InvalidIssuer => "The ID token has another issuer than `--oidc-issuer`".into(),
        ErrorKind::ExpiredSignature => "The ID token has expired".into(),
        ErrorKind::ImmatureSignature => "The ID token is not valid yet, so a clock may be wrong".into(),
        ErrorKind::MissingRequiredClaim(claim) => format!("The ID token has no `{claim}`"),
        _ => "The ID token is malformed, or is not signed by the provider".into(),
    }
}

impl Provider {
    pub fn vet(&self, web: &Web) -> Result<(), String> {
        let url = web.vet(&self.issuer).map_err(|failure| format!("`--oidc-issuer`: {}", failure.reason))?;
        if url.scheme() != "https" && !web.allows_private() {
            return Err("`--oidc-issuer` must be an https address".into());
        }
        Ok(())
    }

    async fn discover(&self, web: &Web) -> Result<Discovered, String> {
        let address = format!("{}/.well-known/openid-configuration", self.issuer.trim_end_matches('/'));
        let found: Discovered = ask(web, &address, None, None).await?;
        if found.issuer != *self.issuer {
            let advice =
                if found.issuer.contains("{tenantid}") { ", with your tenant's id for {tenantid}" } else { "" };
            return Err(format!("`--oidc-issuer` must be {}{advice}", providers_words(&found.issuer)));
        }
        Ok(found)
    }

    /// Returns the address at the provider to send the browser to.
    pub async fn sign_in_url(&self, web: &Web, trip: &Trip) -> Result<String, String> {
        let parameters = [
            ("response_type", "code"),
            ("client_id", &self.client_id),
            ("redirect_uri", &trip.return_url),
            ("scope", "openid email"),
            ("state", &trip.state),
            ("nonce", &trip.nonce),
            ("code_challenge", &BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(&trip.verifier))),
            ("code_challenge_method", "S256"),
        ];
        let url = Url::parse_with_params(&self.discover(web).await?.authorization_endpoint, parameters);
        Ok(url.map_err(|_| "The provider's `authorization_endpoint` is no address")?.into())
    }

    async fn redeem(&self, web: &Web, found: &Discovered, trip: &Trip, code: &str) -> Result<Tokens, String> {
        let mut form = vec![
            ("grant_type", "authorization_code"),
            ("code", code),
            ("redirect_uri", &trip.return_url),
            ("code_verifier", &trip.verifier),
        ];
        let methods = found.token_endpoint_auth_methods_supported.as_ref();
        let takes_basic = methods.is_none_or(|methods| methods.iter().any(|method| method == "client_secret_basic"));
        let basic = self.client_secret.as_ref().filter(|_| takes_basic).map(|secret| {
            // RFC 6749 has both parts form-encoded first.
            let [id, secret] =
                [&self.client_id, secret].map(|part| byte_serialize(part.as_bytes()).collect::<String>());
            format!("Basic {}", BASE64_STANDARD.encode(format!("{id}:{secret}")))
        });
        if basic.is_none() {
            form.push(("client_id", &self.client_id));
            form.extend(self.client_secret.as_deref().map(|secret| ("client_secret", secret)));
        }
        let form = serde_urlencoded::to_string(form).map_err(|error| error.to_string())?;
        ask(web, &found.token_endpoint, basic.as_deref(), Some(form)).await
    }

    /// Checks the ID token's signature, issuer, audience, expiry and nonce.
    async fn open(&self, web: &Web, found: &Discovered, trip: &Trip, id_token: &str) -> Result<PersonClaims, String> {
        let header = jsonwebtoken::decode_header(id_token).map_err(why_refused)?;
        // A shared key is only ever the client's secret, so that no published key can pass for one.
        let keys: Vec<DecodingKey> = if header.alg.family() == AlgorithmFamily::Hmac {
            self.client_secret.iter().filter_map(|secret| DecodingKey::from_secret(secret.as_bytes()).ok()).collect()
        } else {
            let published: PublishedKeys = ask(web, &found.jwks_uri, None, None).await?;
            let keys = published.keys.into_iter().filter_map(|key| serde_json::from_value::<Jwk>(key).ok());
            keys.filter(|key| header.kid.is_none() || key.common.key_id == header.kid)
                .filter(|key| {
                    key.common.public_key_use.as_ref().is_none_or(|used_for| *used_for == PublicKeyUse::Signature)
                })
                .filter_map(|key| DecodingKey::from_jwk(&key).ok())
                .filter(|key| key.family() == header.alg.family())
                .collect()
        };
        let mut validation = Validation::new(header.alg);
        validation.validate_nbf = true;
        validation.set_issuer(&[&found.issuer]);
        validation.set_audience(&[&self.client_id]);
        validation.set_required_spec_claims(&["iss", "sub", "aud", "exp"]);
        let opened =
            keys.iter().map(|key| jsonwebtoken::decode::<PersonClaims>(id_token, key, &validation)).reduce(Result::or);
        let identity = opened.ok_or("The ID token is signed by no key of the provider's")?.map_err(why_refused)?.claims;

        let has_other_audiences =
            identity.aud.as_array().is_some_and(|all| all.iter().any(|one| *one != *self.client_id));
        if identity.azp.as_ref().map_or(has_other_audiences, |party| *party != self.client_id) {
            return Err("The ID token may be for another audience, since its `azp` is not this client".into());
        }
        if identity.nonce.as_ref() != Some(&trip.nonce) {
            return Err("The ID token has another nonce".into());
        }
        Ok(identity)
    }

    pub async fn verified_email(&self, web: &Web, trip: &Trip, code: &str) -> Result<Email, String> {
        let found = self.discover(web).await?;
        let tokens = self.redeem(web, &found, trip, code).await?;
        let mut identity = self.open(web, &found, trip, &tokens.id_token).await?;
        // In the code flow a provider may give the address at its UserInfo endpoint only.
        if let Some(address) =
            found.userinfo_endpoint.filter(|_| identity.email.is_none() || identity.is_verified().is_none())
        {
            let info: PersonClaims = ask(web, &address, Some(&format!("Bearer {}", tokens.access_token)), None).await?;
            if info.sub != identity.sub {
                return Err("The provider's UserInfo is of someone else".into());
            }
            identity = if info.email.is_some() { info } else { identity };
        }
        match (identity.is_verified(), identity.email) {
            (Some(true), Some(email)) => email.parse(),
            (_, None) => Err("The provider gave no verified email. It must send the claim `email`".into()),
            (Some(false), Some(email)) => Err(format!("The provider gave no verified email: it has not verified {} or its domain", providers_words(&email))),
            (None, _) => Err("The provider gave no verified email. It must send `email_verified`, or in Microsoft Entra ID the optional claim `xms_edov`".into()),
        }
    }
}
