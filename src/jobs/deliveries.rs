//! Carrying events to webhooks and mailboxes, at least once.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::schedule::{After, due_again, next_due};
use crate::auth::secret;
use crate::domain::answers::claim::{Audience, ClaimView};
use crate::domain::answers::event::{Event, Webhook, WebhookFormat};
use crate::domain::decide::Command;
use crate::domain::records::escalation::Escalation;
use crate::domain::records::people::{Caller, Person};
use crate::domain::types::names::Email;
use crate::domain::types::time::DAY;
use crate::outbound::http::{self, Failure};
use crate::register::admin::webhooks::{Endpoint, SECRET_PREFIX};
use crate::register::{Delivery, Error, Register, Result, messages};
use crate::store::tables::credentials::{self, SecretOf};
use crate::store::tables::deliveries::{self, DeliveryStatus};
use crate::store::tables::{events, leases, records};

enum Attempt {
    Delivered(String),
    Dropped(&'static str),
    Failed(Failure),
}

impl Register {
    /// The webhooks and people to whom something is due.
    pub async fn delivery_targets(&self) -> Result<Vec<String>> {
        Ok(deliveries::targets_due(&mut self.db().await?, self.now()).await?)
    }

    /// Delivers what is due to one target, in order. Each target has its own task, so a slow one holds up no other.
    pub async fn deliver_to(&self, target: &str) -> Result<()> {
        while let Some(due) =
            deliveries::lease_next(&self.database, target, self.now(), due_again(After::DeliveryBegan, self.now()))
                .await?
        {
            let event = events::after(&mut self.db().await?, due.event_number - 1, 1).await?.pop();
            let attempt = match (event, target.parse::<Email>()) {
                (Some((_, event)), Ok(person)) => self.mail(&person, &event).await?,
                (Some((_, event)), Err(_)) => self.call(target, &event).await?,
                (None, _) => Attempt::Dropped("The event is gone."),
            };
            let now = self.now();
            let (status, detail, next_attempt_at) = match attempt {
                Attempt::Delivered(detail) => (DeliveryStatus::Delivered, detail, None),
                Attempt::Dropped(why) => (DeliveryStatus::Dropped, why.to_owned(), None),
                Attempt::Failed(Failure { reason, retry_after, .. }) => {
                    let next = next_due(
                        After::DeliveryFailed {
                            attempts: due.attempts,
                            retry_after,
                            jitter: secret::random::<1>()?[0],
                        },
                        now,
                    );
                    tracing::warn!(event = due.event_id, attempts = due.attempts, reason, "a delivery failed");
                    (if next.is_some() { DeliveryStatus::Pending } else { DeliveryStatus::Failed }, reason, next)
                }
            };
            deliveries::record_attempt(
                &self.database,
                &Delivery { status, detail: Some(detail), at: now, next_attempt_at, ..due },
            )
            .await?;
        }
        Ok(())
    }

    async fn call(&self, id: &str, event: &Event) -> Result<Attempt> {
        let webhook =
            records::get::<Webhook>(&mut self.db().await?, id).await?.filter(|webhook| webhook.wants(event.r#type));
        let endpoint = credentials::secret(&mut self.db().await?, &SecretOf::Webhook(id.to_owned())).await?;
        let Some((webhook, endpoint)) = webhook.zip(endpoint) else {
            return Ok(Attempt::Dropped("The webhook was removed or disabled."));
        };
        let endpoint: Endpoint = serde_json::from_str(&endpoint)?;
        let body = match webhook.format {
            WebhookFormat::Standard => serde_json::to_string(event)?,
            WebhookFormat::Slack => messages::slack(event, self.public_url()).to_string(),
        };
        let key = BASE64_STANDARD
            .decode(endpoint.secret.trim_start_matches(SECRET_PREFIX))
            .map_err(|_| Error::Unavailable("a webhook's secret is damaged".into()))?;
        let timestamp = self.now().utc().timestamp().to_string();
        let signature = format!(
            "v1,{}",
            BASE64_STANDARD.encode(secret::hmac_sha256(&key, format!("{}.{timestamp}.{body}", event.id).as_bytes()))
        );
        let headers = [
            ("content-type", "application/json"),
            ("webhook-id", &event.id),
            ("webhook-timestamp", &timestamp),
            ("webhook-signature", &signature),
        ];
        Ok(
            match self
                .web
                .post(&endpoint.url, http::headers(headers).map_err(Error::Unavailable)?, body, self.now())
                .await
            {
                Ok(status) => Attempt::Delivered(format!("The server answered {status}.")),
                Err(Failure { status: Some(410), .. }) => {
                    self.writer.write(&Caller::SYSTEM, Command::DisableWebhook(id.to_owned())).await?;
                    Attempt::Dropped("The server answered 410 Gone, so the webhook is disabled.")
                }
                Err(failure) => Attempt::Failed(failure),
            },
        )
    }

    async fn mail(&self, to: &Email, event: &Event) -> Result<Attempt> {
        let Some(mailer) = &self.mailer else { return Ok(Attempt::Dropped("Mail is not set up.")) };
        let escalation =
            records::get::<Escalation>(&mut self.db().await?, event.data["id"].as_str().unwrap_or("")).await?;
        let person = records::get::<Person>(&mut self.db().await?, to).await?;
        let Some(open) =
            escalation.filter(|escalation| escalation.is_open() && person.is_some_and(|person| person.is_active()))
        else {
            return Ok(Attempt::Dropped("The escalation has ended, or the person has left."));
        };
        let resolved = self.resolved(&open.key, None).await?.filter(|resolved| resolved.claim.is_live());
        let claim = resolved.map(|resolved| ClaimView::of(&resolved, Audience::Staff, self.now()));
        Ok(
            match mailer
                .send(to, messages::escalation(event.r#type, &open.key, claim.as_ref(), self.public_url()))
                .await
            {
                Ok(()) => Attempt::Delivered("The mail server took it.".into()),
                Err(reason) => Attempt::Failed(Failure::because(reason)),
            },
        )
    }

    /// One a day at most for each person, and only when something has come into their queue since the last.
    pub async fn send_digests(&self) -> Result<()> {
        let Some(mailer) = &self.mailer else { return Ok(()) };
        let everyone: Vec<Person> = records::all(&mut self.db().await?).await?;
        for person in everyone.iter().filter(|person| person.is_active() && person.role.keeps_claims()) {
            let (lease, now) = (format!("digest:{}", person.email), self.now());
            let due_at = leases::due_at(&mut self.db().await?, &lease).await?;
            if due_at > Some(now) {
                continue;
            }
            let queue = self.queue_of(&person.email, person.role, &everyone).await?;
            // What a buyer is waiting on has had a mail of its own.
            let has_news = !queue.claims.is_empty() && queue.newest_at > due_at.map(|due| due - DAY);
            if has_news
                && leases::take(&self.database, &lease, now, due_again(After::Digest, now)).await?
                && let Err(reason) = mailer.send(&person.email, messages::digest(&queue, self.public_url())).await
            {
                tracing::warn!(reason, "a digest could not be mailed");
                leases::reschedule(&self.database, &lease, due_at.unwrap_or_default()).await?;
            }
        }
        Ok(())
    }
}
