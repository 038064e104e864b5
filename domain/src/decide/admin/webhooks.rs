//! Adding, changing and removing webhooks.

use crate::decide::{Command, Context, Decided, record};
use crate::ledger::entry::{Change, EntryType};
use crate::ledger::needs::Needs;
use crate::limits;
use crate::records::webhook::Webhook;
use crate::types::rejection::Rejection;

pub struct AddWebhook(pub Webhook);

impl Command for AddWebhook {
    fn needs(&self, _: &mut Needs) {}

    fn decide(&self, cx: &Context) -> Decided {
        if cx.state.webhooks.all().filter(|other| other.removed_at.is_none()).count() >= limits::WEBHOOKS {
            return Err(Rejection::conflict(
                "too_many_webhooks",
                format!("There are {} webhooks. Remove one first.", limits::WEBHOOKS),
            ));
        }
        record(
            EntryType::WebhookAdded,
            Change { webhooks: vec![Webhook { created_at: cx.now, ..self.0.clone() }], ..Change::default() },
        )
    }
}

pub struct DisableWebhook(pub String);

impl Command for DisableWebhook {
    fn needs(&self, _: &mut Needs) {}

    fn decide(&self, cx: &Context) -> Decided {
        change_webhook(cx, &self.0, |webhook| webhook.disabled_at = Some(cx.now))
    }
}

pub struct EnableWebhook(pub String);

impl Command for EnableWebhook {
    fn needs(&self, _: &mut Needs) {}

    fn decide(&self, cx: &Context) -> Decided {
        change_webhook(cx, &self.0, |webhook| webhook.disabled_at = None)
    }
}

/// A webhook that is given an address is enabled too.
pub struct MoveWebhook {
    pub id: String,
    pub host: String,
}

impl Command for MoveWebhook {
    fn needs(&self, _: &mut Needs) {}

    fn decide(&self, cx: &Context) -> Decided {
        change_webhook(cx, &self.id, |webhook| (webhook.host, webhook.disabled_at) = (self.host.clone(), None))
    }
}

pub struct RemoveWebhook(pub String);

impl Command for RemoveWebhook {
    fn needs(&self, _: &mut Needs) {}

    fn decide(&self, cx: &Context) -> Decided {
        change_webhook(cx, &self.0, |webhook| webhook.removed_at = Some(cx.now))
    }
}

fn change_webhook(cx: &Context, id: &str, change: impl FnOnce(&mut Webhook)) -> Decided {
    let live = cx.state.webhooks.get(id).filter(|webhook| webhook.removed_at.is_none());
    let mut webhook = live.ok_or_else(|| Rejection::missing("webhook", id))?.clone();
    change(&mut webhook);
    record(EntryType::WebhookChanged, Change { webhooks: vec![webhook], ..Change::default() })
}
