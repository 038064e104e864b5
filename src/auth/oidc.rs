//! Learns a person's verified email from an OpenID Connect provider, by the code flow with PKCE.
//!
//! The provider's settings and keys are fetched for each sign-in, so a key that it adds or withdraws counts at once.

use std::error::Error;

use openidconnect::core::{
    CoreAuthenticationFlow, CoreClient, CoreClientAuthMethod, CoreProviderMetadata, CoreUserInfoClaims,
};
use openidconnect::{
    AuthType, AuthorizationCode, ClientId, ClientSecret, CsrfToken, EndpointMaybeSet, EndpointNotSet, EndpointSet,
    HttpRequest, HttpResponse, IssuerUrl, Nonce, OAuth2TokenResponse, PkceCodeChallenge, PkceCodeVerifier, RedirectUrl,
    Scope, TokenResponse,
};

use crate::outbound::http::Web;
use domain::limits;
use domain::types::names::{Email, WebUrl};

type Client =
    CoreClient<EndpointSet, EndpointNotSet, EndpointNotSet, EndpointNotSet, EndpointMaybeSet, EndpointMaybeSet>;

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

/// Writes out an error with its causes. None of the errors that come here holds a token.
fn explained(error: impl Error + 'static) -> String {
    let causes = std::iter::successors(Some(&error as &dyn Error), |error| (*error).source());
    causes.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}

async fn call(web: &Web, request: HttpRequest) -> std::io::Result<HttpResponse> {
    web.exchange(request, limits::SIGN_ON_ANSWER_BYTES).await.map_err(|failure| std::io::Error::other(failure.reason))
}

impl Provider {
    pub fn vet(&self, web: &Web) -> Result<(), String> {
        let url = web.vet(&self.issuer).map_err(|failure| format!("`--oidc-issuer`: {}", failure.reason))?;
        if url.scheme() != "https" && !web.allows_private() {
            return Err("`--oidc-issuer` must be an https address".into());
        }
        Ok(())
    }

    async fn client(&self, web: &Web, trip: &Trip) -> Result<Client, String> {
        let issuer = IssuerUrl::new(self.issuer.to_string()).map_err(explained)?;
        let found =
            CoreProviderMetadata::discover_async(issuer, &|request| call(web, request)).await.map_err(explained)?;
        let methods = found.token_endpoint_auth_methods_supported();
        let takes_basic = methods.is_none_or(|methods| methods.contains(&CoreClientAuthMethod::ClientSecretBasic));
        let (id, secret) = (ClientId::new(self.client_id.clone()), self.client_secret.clone().map(ClientSecret::new));
        Ok(CoreClient::from_provider_metadata(found, id, secret)
            .set_auth_type(if takes_basic { AuthType::BasicAuth } else { AuthType::RequestBody })
            .set_redirect_uri(RedirectUrl::new(trip.return_url.clone()).map_err(explained)?))
    }

    /// Returns the address at the provider to which the browser is sent.
    pub async fn sign_in_url(&self, web: &Web, trip: &Trip) -> Result<String, String> {
        let (state, nonce) = (CsrfToken::new(trip.state.clone()), Nonce::new(trip.nonce.clone()));
        let challenge = PkceCodeChallenge::from_code_verifier_sha256(&PkceCodeVerifier::new(trip.verifier.clone()));
        let client = self.client(web, trip).await?;
        let request = client.authorize_url(CoreAuthenticationFlow::AuthorizationCode, || state, || nonce);
        Ok(request.add_scope(Scope::new("email".into())).set_pkce_challenge(challenge).url().0.into())
    }

    /// Checks the ID token's signature, issuer, audience, expiry and nonce.
    pub async fn verified_email(&self, web: &Web, trip: &Trip, code: &str) -> Result<Email, String> {
        let (client, http) = (self.client(web, trip).await?, |request| call(web, request));
        let exchange = client.exchange_code(AuthorizationCode::new(code.into())).map_err(explained)?;
        let exchange = exchange.set_pkce_verifier(PkceCodeVerifier::new(trip.verifier.clone()));
        let tokens = exchange.request_async(&http).await.map_err(explained)?;
        let id_token = tokens.id_token().ok_or("The provider gave no ID token")?;
        let claims =
            id_token.claims(&client.id_token_verifier(), &Nonce::new(trip.nonce.clone())).map_err(explained)?;

        let (email, is_verified) = match (claims.email(), claims.email_verified()) {
            (Some(email), Some(is_verified)) => (Some(email.to_string()), is_verified),
            // In the code flow, a provider may give these two values only at its UserInfo endpoint.
            _ => {
                let request = client
                    .user_info(tokens.access_token().clone(), Some(claims.subject().clone()))
                    .map_err(explained)?;
                let info: CoreUserInfoClaims = request.request_async(&http).await.map_err(explained)?;
                (info.email().map(|email| email.to_string()), info.email_verified() == Some(true))
            }
        };
        email.filter(|_| is_verified).ok_or("The provider gave no verified email")?.parse()
    }
}
