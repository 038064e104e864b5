//! Carrying events to webhooks and mailboxes, at least once.

use super::attempt::Attempt;
use super::{mail, webhook_calls};
use crate::domain::types::names::Email;
use crate::error::Result;
use crate::outbound::http::Failure;
use crate::random;
use crate::register::Register;
use crate::schedule::{After, due_again, next_due};
use crate::store::tables::deliveries::{self, Delivery, DeliveryStatus};
use crate::store::tables::events;

/// The webhooks and people to whom something is due.
pub async fn delivery_targets(register: &Register) -> Result<Vec<String>> {
    Ok(deliveries::targets_due(&mut register.db().await?, register.now()).await?)
}

/// Delivers what is due to one target, in order. Each target has its own task, so a slow one holds up no other.
pub async fn deliver_to(register: &Register, target: &str) -> Result<()> {
    while let Some(due) = deliveries::lease_next(
        &register.database,
        target,
        register.now(),
        due_again(After::DeliveryBegan, register.now()),
    )
    .await?
    {
        let event = events::after(&mut register.db().await?, due.event_number - 1, 1).await?.pop();
        let attempt = match (event, target.parse::<Email>()) {
            (Some((_, event)), Ok(person)) => mail::send(register, &person, &event).await?,
            (Some((_, event)), Err(_)) => webhook_calls::call(register, target, &event).await?,
            (None, _) => Attempt::Dropped("The event is gone."),
        };
        let now = register.now();
        let (status, detail, next_attempt_at) = match attempt {
            Attempt::Delivered(detail) => (DeliveryStatus::Delivered, detail, None),
            Attempt::Dropped(why) => (DeliveryStatus::Dropped, why.to_owned(), None),
            Attempt::Failed(Failure { reason, retry_after, .. }) => {
                let next = next_due(
                    After::DeliveryFailed { attempts: due.attempts, retry_after, jitter: random::random::<1>()?[0] },
                    now,
                );
                tracing::warn!(event = due.event_id, attempts = due.attempts, reason, "a delivery failed");
                (if next.is_some() { DeliveryStatus::Pending } else { DeliveryStatus::Failed }, reason, next)
            }
        };
        deliveries::record_attempt(
            &register.database,
            &Delivery { status, detail: Some(detail), at: now, next_attempt_at, ..due },
        )
        .await?;
    }
    Ok(())
}
