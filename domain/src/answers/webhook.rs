//! A webhook as an admin sees it, without its address and its secret.

use crate::types::time::Time;
use serde::Serialize;
use utoipa::ToSchema;

use crate::records::webhook::{EventType, Webhook, WebhookFormat};

#[derive(Clone, Debug, Serialize, ToSchema)]
#[schema(as = Webhook)]
pub struct WebhookView {
    pub id: String,
    pub host: String,
    /// Empty for all of them.
    pub types: Vec<EventType>,
    pub format: WebhookFormat,
    pub created_at: Time,
    /// When the endpoint answered 410.
    pub disabled_at: Option<Time>,
    pub removed_at: Option<Time>,
}

impl From<Webhook> for WebhookView {
    fn from(webhook: Webhook) -> Self {
        let Webhook { id, host, types, format, created_at, disabled_at, removed_at } = webhook;
        Self { id, host, types, format, created_at, disabled_at, removed_at }
    }
}
