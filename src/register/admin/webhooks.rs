//! Adds and removes webhooks, and shows how their deliveries went.

use crate::auth::secret;
use crate::outbound::http::{self, Failure};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use domain::answers::webhook::WebhookView;
use domain::types::stored;
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;

use super::secrets::StoredSecret;
use crate::auth::permits::{Permit, may};
use crate::error::{Error, Result};
use crate::random;
use crate::register::Register;
use crate::register::paging::{Page, Paging};
use crate::store::tables::credentials::{Credential, SecretOf};
use crate::store::tables::deliveries::Delivery;
use crate::store::tables::{deliveries, leases, records};
use crate::writer::job::Job;
use domain::decide::admin::webhooks::{AddWebhook, EnableWebhook, MoveWebhook, RemoveWebhook};
use domain::records::webhook::{EventType, Webhook, WebhookFormat};
use domain::types::names::WebUrl;
use domain::types::rejection::Rejection;

pub(crate) const SECRET_PREFIX: &str = "whsec_";

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewWebhook {
    pub url: WebUrl,
    /// Left out, all of them.
    pub types: Option<Vec<EventType>>,
    #[serde(default)]
    pub format: WebhookFormat,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewAddress {
    pub url: WebUrl,
}

/// Shown this once: a Slack address is a credential too.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct Endpoint {
    pub url: WebUrl,
    /// For verifying Standard Webhooks signatures.
    pub secret: String,
}

#[derive(Serialize, ToSchema)]
pub struct AddedWebhook {
    #[serde(flatten)]
    pub webhook: WebhookView,
    #[serde(flatten)]
    pub endpoint: Endpoint,
}

impl Register {
    pub async fn add_webhook(&self, permit: &Permit<may::Administer>, new: NewWebhook) -> Result<AddedWebhook> {
        let host = self.host_of(&new.url)?;
        if new.types.as_ref().is_some_and(Vec::is_empty) {
            return Err(Rejection::invalid("types", "list at least one, or leave it out for all of them.").into());
        }
        let types = EventType::ALL
            .iter()
            .copied()
            .filter(|kind| new.types.iter().flatten().any(|wanted| wanted == kind))
            .collect();
        let id = random::fresh_id("whk", self.now())?;
        let webhook = Webhook {
            id: id.clone(),
            host,
            types,
            format: new.format,
            created_at: self.now(),
            disabled_at: None,
            removed_at: None,
        };
        let (endpoint, kept) = self.new_endpoint(&id, new.url)?;
        let receipt = self.writer.submit(Job::with(permit, AddWebhook(webhook.clone()), kept)).await?;
        Ok(AddedWebhook { webhook: Webhook { created_at: receipt.at, ..webhook }.into(), endpoint })
    }

    fn host_of(&self, address: &WebUrl) -> Result<String> {
        let url = self.web.vet(address).map_err(|failure| Rejection::invalid("url", failure.reason))?;
        Ok(url.host_str().unwrap_or("").to_owned())
    }

    fn new_endpoint(&self, id: &str, url: WebUrl) -> Result<(Endpoint, Vec<Credential>)> {
        let secret = format!("{SECRET_PREFIX}{}", BASE64_STANDARD.encode(random::random::<32>()?));
        let endpoint = Endpoint { url, secret };
        let kept = self.keep_secret(SecretOf::Webhook(id.to_owned()), &serde_json::to_string(&endpoint)?)?;
        Ok((endpoint, vec![kept]))
    }

    /// Gives a webhook an address and a new secret, and sends there what has not been delivered.
    pub async fn replace_endpoint(
        &self,
        permit: &Permit<may::Administer>,
        id: &str,
        new: NewAddress,
    ) -> Result<AddedWebhook> {
        let moved = MoveWebhook { id: id.to_owned(), host: self.host_of(&new.url)? };
        let (endpoint, kept) = self.new_endpoint(id, new.url)?;
        let receipt = self.writer.submit(Job::with(permit, moved, kept)).await?;
        let webhook =
            receipt.into_recorded()?.entry.change.webhooks.pop().ok_or_else(|| Rejection::missing("webhook", id))?;
        self.retry_deliveries(permit, id).await?;
        Ok(AddedWebhook { webhook: webhook.into(), endpoint })
    }

    /// Returns `None` if the webhook has been removed. The inner error is for one whose endpoint is locked.
    pub(crate) async fn endpoint_of(&self, id: &str) -> Result<Option<Result<Endpoint, Failure>>> {
        let [kept] = self.secrets([SecretOf::Webhook(id.to_owned())]).await?;
        Ok(match kept {
            StoredSecret::Nothing => None,
            StoredSecret::Open(json) => Some(Ok(stored::from_json(&json)?)),
            StoredSecret::Locked => Some(Err(Failure::because(
                "Its address is sealed by a key that this server does not have. Give the address again.",
            ))),
        })
    }

    pub async fn remove_webhook(&self, permit: &Permit<may::Administer>, id: &str) -> Result<()> {
        let forgotten = vec![Credential::Forget(SecretOf::Webhook(id.to_owned()))];
        self.writer.submit(Job::with(permit, RemoveWebhook(id.to_owned()), forgotten)).await.map(drop)
    }

    /// Returns the status of the endpoint's answer. The inner error means that the call to the endpoint failed.
    pub(crate) async fn post_signed(
        &self,
        endpoint: &Endpoint,
        id: &str,
        body: String,
    ) -> Result<Result<u16, Failure>> {
        let key = BASE64_STANDARD
            .decode(endpoint.secret.trim_start_matches(SECRET_PREFIX))
            .map_err(|_| Error::Unavailable("a webhook's secret is damaged".into()))?;
        let timestamp = self.now().utc().timestamp().to_string();
        let signature = format!(
            "v1,{}",
            BASE64_STANDARD.encode(secret::hmac_sha256(&key, format!("{}.{timestamp}.{body}", id).as_bytes()))
        );
        let headers = [
            ("content-type", "application/json"),
            ("webhook-id", id),
            ("webhook-timestamp", &timestamp),
            ("webhook-signature", &signature),
        ];
        Ok(self.web.post(&endpoint.url, http::headers(headers).map_err(Error::Unavailable)?, body, self.now()).await)
    }

    /// Sends a `webhook.test` at once, and returns the status or the failure.
    /// The test is not stored as an event, and is not tried again.
    pub async fn test_webhook(&self, _: &Permit<may::Administer>, id: &str) -> Result<Result<u16, Failure>> {
        let webhook = records::get::<Webhook>(&mut self.db().await?, id).await?;
        let (webhook, endpoint) =
            webhook.zip(self.endpoint_of(id).await?).ok_or_else(|| Rejection::missing("webhook", id))?;
        let test_id = random::fresh_id("tst", self.now())?;
        let body = match webhook.format {
            WebhookFormat::Standard => json!({"id": test_id, "at": self.now(), "type": "webhook.test", "data": {}}),
            WebhookFormat::Slack => json!({"text": "This is a test from the claims register."}),
        };
        match endpoint {
            Ok(endpoint) => self.post_signed(&endpoint, &test_id, body.to_string()).await,
            Err(locked) => Ok(Err(locked)),
        }
    }

    pub async fn enable_webhook(&self, permit: &Permit<may::Administer>, id: &str) -> Result<()> {
        self.writer.write(permit, EnableWebhook(id.to_owned())).await.map(drop)
    }

    /// Makes all of the webhook's pending and failed deliveries due at once.
    pub async fn retry_deliveries(&self, _: &Permit<may::Administer>, id: &str) -> Result<()> {
        leases::reschedule(&self.database, &deliveries::pause_of(id), self.now()).await?;
        Ok(deliveries::make_due(&self.database, id, self.now()).await?)
    }

    /// Returns the webhook's newest pending or failed deliveries, newest first, and how many there are in all.
    pub async fn undelivered(
        &self,
        _: &Permit<may::Administer>,
        id: &str,
        most: usize,
    ) -> Result<(Vec<Delivery>, u64)> {
        Ok(deliveries::undelivered(&mut self.db().await?, id, most).await?)
    }

    pub async fn webhooks(&self, _: &Permit<may::Administer>, paging: &Paging) -> Result<Page<Webhook>> {
        let webhooks: Vec<Webhook> = records::all(&mut self.db().await?).await?;
        Ok(paging.of(webhooks.into_iter().filter(|webhook| webhook.removed_at.is_none())))
    }

    /// Returns the webhook's deliveries of the last 30 days, newest first.
    pub async fn deliveries(&self, _: &Permit<may::Administer>, id: &str, paging: &Paging) -> Result<Page<Delivery>> {
        let mut db = self.db().await?;
        records::get::<Webhook>(&mut db, id)
            .await?
            .filter(|webhook| webhook.removed_at.is_none())
            .ok_or_else(|| Rejection::missing("webhook", id))?;
        let found = deliveries::recent(&mut db, id, paging.cursor.number()?, paging.limit.probe()).await?;
        Ok(Page::cut(found, paging.limit, |delivery| delivery.event_number.to_string()))
    }
}
