//! Mails one event to one person.

use super::attempt::Attempt;
use crate::error::Result;
use crate::outbound::http::Failure;
use crate::outbound::mail::{Mail, Unsent};
use crate::register::{Register, messages};
use crate::store::tables::{deliveries, records};
use domain::answers::claim::{Audience, ClaimView};
use domain::answers::event::{EscalationNews, Event};
use domain::limits;
use domain::records::escalation::Escalation;
use domain::records::people::Person;
use domain::records::webhook::EventType;
use domain::types::names::Email;

pub async fn send(register: &Register, to: &Email, event: &Event) -> Result<Attempt> {
    let Some(mailer) = &register.mailer else { return Ok(Attempt::Dropped("Mail is not set up.")) };
    let person = records::get::<Person>(&mut register.db().await?, to).await?;
    let mail = match event.r#type {
        EventType::ClaimChanged => Some(messages::hand_over(&event.payload()?, register.public_url())),
        EventType::KeyExpiring => Some(messages::key_expiring(&event.payload()?, register.public_url())),
        EventType::SourceFailed => Some(messages::source_failed(&event.payload()?, register.public_url())),
        EventType::CheckHeld => {
            if deliveries::follows_another(&mut register.db().await?, to, event, limits::HELD_MAIL_TIME).await? {
                return Ok(Attempt::Dropped("They have just been told of another held reply."));
            }
            let is_admin = person.as_ref().is_some_and(Person::is_active_admin);
            Some(messages::held_reply(&event.payload()?, is_admin, register.public_url()))
        }
        _ => of_escalation(register, event).await?,
    };
    let Some(mail) = mail.filter(|_| person.is_some_and(|person| person.is_active())) else {
        return Ok(Attempt::Dropped("The escalation has ended, or the person has left."));
    };
    Ok(match mailer.send(to, mail).await {
        Ok(()) => Attempt::Delivered("The mail server took it.".into()),
        Err(Unsent { reason, is_permanent: true }) => Attempt::Refused(reason),
        Err(Unsent { reason, .. }) => Attempt::Failed(Failure::because(reason)),
    })
}

async fn of_escalation(register: &Register, event: &Event) -> Result<Option<Mail>> {
    let EscalationNews { id, key, others, .. } = event.payload()?;
    if others > 0 {
        return Ok(Some(messages::unknown_keys(&key, others, register.public_url())));
    }
    let Some(open) = records::get::<Escalation>(&mut register.db().await?, &id).await?.filter(Escalation::is_open)
    else {
        return Ok(None);
    };
    let resolved = register.resolved(&open.key, None).await?.filter(|resolved| resolved.claim.is_live());
    let claim = resolved.map(|resolved| ClaimView::of(&resolved, Audience::Staff, register.now()));
    let former = register.former_value(&open.key).await?;
    Ok(Some(messages::escalation(event.r#type, &open.key, claim.as_ref(), former.as_ref(), register.public_url())))
}
