//! Delivers one event to one webhook.

use super::attempt::Attempt;
use crate::error::Result;
use crate::outbound::http::Failure;
use crate::register::claims::value_changes::ValueChange;
use crate::register::{Register, messages};
use crate::store::tables::records;
use domain::answers::event::{ChangeNews, Event, ImportNews};
use domain::decide::admin::webhooks::DisableWebhook;
use domain::records::people::Caller;
use domain::records::webhook::{EventType, Webhook, WebhookFormat};

pub async fn call(register: &Register, id: &str, event: &Event) -> Result<Attempt> {
    let webhook =
        records::get::<Webhook>(&mut register.db().await?, id).await?.filter(|webhook| webhook.wants(event.r#type));
    let Some((webhook, endpoint)) = webhook.zip(register.endpoint_of(id).await?) else {
        return Ok(Attempt::Dropped("The webhook was removed or disabled."));
    };
    let endpoint = match endpoint {
        Ok(endpoint) => endpoint,
        Err(locked) => return Ok(Attempt::Failed(locked)),
    };
    let body = match webhook.format {
        WebhookFormat::Standard => serde_json::to_string(event)?,
        WebhookFormat::Slack => {
            messages::slack(event, &values_changed(register, event).await?, register.public_url())?.to_string()
        }
    };
    Ok(match register.post_signed(&endpoint, &event.id, body).await? {
        Ok(status) => Attempt::Delivered(format!("The server answered {status}.")),
        Err(Failure { status: Some(410), .. }) => {
            register.writer.write(&Caller::SYSTEM, DisableWebhook(id.to_owned())).await?;
            Attempt::Dropped("The server answered 410 Gone, so the webhook is disabled.")
        }
        Err(failure) => Attempt::Failed(failure),
    })
}

async fn values_changed(register: &Register, event: &Event) -> Result<Vec<ValueChange>> {
    let (seq, claims) = match event.r#type {
        EventType::ClaimChanged => event.payload().map(|news: ChangeNews| (news.seq, news.claims))?,
        EventType::ClaimsImported => event.payload().map(|news: ImportNews| (news.seq, news.claims))?,
        _ => return Ok(Vec::new()),
    };
    match seq {
        Some(seq) => register.values_changed_by(seq, &claims.keys).await,
        None => Ok(Vec::new()),
    }
}
