//! Adding, disabling and removing webhooks.

use super::{Context, Decided, record};
use crate::domain::ledger::entry::{Change, EntryType};
use crate::domain::limits;
use crate::domain::records::webhook::Webhook;
use crate::domain::types::rejection::Rejection;

pub(super) fn add_webhook(cx: &Context, webhook: &Webhook) -> Decided {
    if cx.state.webhooks.all().filter(|other| other.removed_at.is_none()).count() >= limits::WEBHOOKS {
        return Err(Rejection::conflict(
            "too_many_webhooks",
            format!("There are {} webhooks. Remove one first.", limits::WEBHOOKS),
        ));
    }
    record(
        EntryType::WebhookAdded,
        Change { webhooks: vec![Webhook { created_at: cx.now, ..webhook.clone() }], ..Change::default() },
    )
}

pub(super) fn change_webhook(cx: &Context, id: &str, change: impl FnOnce(&mut Webhook)) -> Decided {
    let live = cx.state.webhooks.get(id).filter(|webhook| webhook.removed_at.is_none());
    let mut webhook = live.ok_or_else(|| Rejection::missing("webhook", id))?.clone();
    change(&mut webhook);
    record(EntryType::WebhookChanged, Change { webhooks: vec![webhook], ..Change::default() })
}
