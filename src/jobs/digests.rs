//! The daily mail that tells an owner what needs a look.

use crate::error::Result;
use crate::outbound::mail::Unsent;
use crate::register::{Register, messages};
use crate::schedule::{After, due_again};
use crate::store::tables::{leases, records};
use domain::records::people::Person;
use domain::types::time::DAY;
use std::collections::HashMap;

/// Mails each person at most once a day, and only if something has come into their queue since their last digest.
pub async fn send_digests(register: &Register) -> Result<()> {
    let Some(mailer) = &register.mailer else { return Ok(()) };
    let everyone: Vec<Person> = records::all(&mut register.db().await?).await?;
    for person in everyone.iter().filter(|person| person.is_active() && person.role.keeps_claims()) {
        let (lease, now) = (format!("digest:{}", person.email), register.now());
        let due_at = leases::due_at(&mut register.db().await?, &lease).await?;
        if due_at > Some(now) {
            continue;
        }
        let queue = register.queue_of(&person.email, person.role, &everyone).await?;
        // An escalation is not news here, because it has had a mail of its own.
        let has_news = !queue.claims.is_empty() && queue.newest_at > due_at.map(|due| due - DAY);
        if !has_news || !leases::take(&register.database, &lease, now, due_again(After::Digest, now)).await? {
            continue;
        }
        let mut former = HashMap::new();
        for claim in queue
            .waiting
            .iter()
            .filter_map(|(_, claim)| claim.as_ref())
            .chain(queue.claims.iter().map(|(claim, _)| claim))
        {
            former.extend(register.former_value(&claim.key).await?.map(|value| (claim.key.clone(), value)));
        }
        if let Err(Unsent { reason, is_permanent }) =
            mailer.send(&person.email, messages::digest(&queue, &former, register.public_url())).await
        {
            tracing::warn!(reason, "a digest could not be mailed");
            if !is_permanent {
                leases::reschedule(&register.database, &lease, due_at.unwrap_or_default()).await?;
            }
        }
    }
    Ok(())
}
