//! Mailing one escalation to one person.

use super::attempt::Attempt;
use crate::domain::answers::claim::{Audience, ClaimView};
use crate::domain::answers::event::{EscalationNews, Event};
use crate::domain::records::escalation::Escalation;
use crate::domain::records::people::Person;
use crate::domain::types::names::Email;
use crate::error::Result;
use crate::outbound::http::Failure;
use crate::register::{Register, messages};
use crate::store::tables::records;

pub async fn mail(register: &Register, to: &Email, event: &Event) -> Result<Attempt> {
    let Some(mailer) = &register.mailer else { return Ok(Attempt::Dropped("Mail is not set up.")) };
    let escalation =
        records::get::<Escalation>(&mut register.db().await?, &event.payload::<EscalationNews>()?.id).await?;
    let person = records::get::<Person>(&mut register.db().await?, to).await?;
    let Some(open) =
        escalation.filter(|escalation| escalation.is_open() && person.is_some_and(|person| person.is_active()))
    else {
        return Ok(Attempt::Dropped("The escalation has ended, or the person has left."));
    };
    let resolved = register.resolved(&open.key, None).await?.filter(|resolved| resolved.claim.is_live());
    let claim = resolved.map(|resolved| ClaimView::of(&resolved, Audience::Staff, register.now()));
    let former = register.former_value(&open.key).await?;
    Ok(
        match mailer
            .send(
                to,
                messages::escalation(event.r#type, &open.key, claim.as_ref(), former.as_ref(), register.public_url()),
            )
            .await
        {
            Ok(()) => Attempt::Delivered("The mail server took it.".into()),
            Err(reason) => Attempt::Failed(Failure::because(reason)),
        },
    )
}
