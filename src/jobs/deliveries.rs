//! Delivers each event to its webhooks and mailboxes, at least once.

use super::attempt::Attempt;
use super::{mail, webhook_calls};
use crate::error::Result;
use crate::outbound::http::Failure;
use crate::random;
use crate::register::Register;
use crate::schedule::{After, due_again, next_due};
use crate::store::tables::deliveries::{self, Delivery, DeliveryStatus};
use crate::store::tables::{events, leases};
use domain::answers::event::Event;
use domain::limits;
use domain::types::names::Email;

/// Returns the webhooks and people to whom a delivery is due.
pub async fn delivery_targets(register: &Register) -> Result<Vec<String>> {
    Ok(deliveries::targets_due(&mut register.db().await?, register.now()).await?)
}

/// Delivers what is due to one target, in order. Each target has its own task, so a slow one holds up no other.
pub async fn deliver_to(register: &Register, target: &str) -> Result<()> {
    loop {
        let now = register.now();
        if !leases::is_due(&mut register.db().await?, &deliveries::pause_of(target), now).await? {
            return Ok(());
        }
        let Some(due) =
            deliveries::lease_next(&register.database, target, now, due_again(After::DeliveryBegan, now)).await?
        else {
            return Ok(());
        };
        let event = events::after(&mut register.db().await?, due.event_number - 1, 1).await?.pop();
        match event {
            Some((_, event)) if due.unknown_keys > 0 => tell_of_unknown_keys(register, due, event).await?,
            Some((_, event)) => _ = record(register, &due, send(register, target, &event).await?).await?,
            None => _ = record(register, &due, Attempt::Dropped("The event is gone.")).await?,
        }
    }
}

/// Sends the first few messages about unknown keys one by one. Any more wait, and are summed up in one message.
async fn tell_of_unknown_keys(register: &Register, due: Delivery, mut event: Event) -> Result<()> {
    let now = register.now();
    let backlog =
        deliveries::unknown_keys(&mut register.db().await?, &due.target, now - limits::UNKNOWN_KEY_TIME).await?;
    if backlog.told_lately >= limits::UNKNOWN_KEY_MESSAGES {
        return Ok(deliveries::put_off_unknown_keys(&register.database, &due, now + limits::UNKNOWN_KEY_TIME).await?);
    }
    let sums_up = backlog.told_lately + backlog.waiting > limits::UNKNOWN_KEY_MESSAGES;
    if sums_up {
        event.data["others"] = backlog.keys_waiting.saturating_sub(1).into();
    }
    let status = record(register, &due, send(register, &due.target, &event).await?).await?;
    if sums_up && status == DeliveryStatus::Delivered {
        deliveries::drop_summed_up(&register.database, &due, backlog.last_waiting).await?;
    }
    Ok(())
}

async fn send(register: &Register, target: &str, event: &Event) -> Result<Attempt> {
    match target.parse::<Email>() {
        Ok(person) => mail::send(register, &person, event).await,
        Err(_) => webhook_calls::call(register, target, event).await,
    }
}

async fn record(register: &Register, due: &Delivery, attempt: Attempt) -> Result<DeliveryStatus> {
    let now = register.now();
    let (status, detail, next_attempt_at) = match attempt {
        Attempt::Delivered(detail) => (DeliveryStatus::Delivered, detail, None),
        Attempt::Dropped(why) => (DeliveryStatus::Dropped, why.to_owned(), None),
        Attempt::Refused(reason) => {
            tracing::warn!(event = due.event_id, reason, "a delivery was refused, and will not be tried again");
            (DeliveryStatus::Failed, reason, None)
        }
        Attempt::Failed(Failure { reason, retry_after, status, .. }) => {
            if retry_after.is_some() || status == Some(429) {
                leases::reschedule(
                    &register.database,
                    &deliveries::pause_of(&due.target),
                    due_again(After::AskedToWait { retry_after }, now),
                )
                .await?;
            }
            let next = next_due(
                After::DeliveryFailed { attempts: due.attempts, retry_after, jitter: random::random::<1>()?[0] },
                now,
            );
            let webhook = due.target.parse::<Email>().is_err().then_some(&*due.target);
            tracing::warn!(event = due.event_id, webhook, attempts = due.attempts, reason, "a delivery failed");
            (if next.is_some() { DeliveryStatus::Pending } else { DeliveryStatus::Failed }, reason, next)
        }
    };
    deliveries::record_attempt(
        &register.database,
        &Delivery { status, detail: Some(detail), at: now, next_attempt_at, ..due.clone() },
    )
    .await?;
    Ok(status)
}
