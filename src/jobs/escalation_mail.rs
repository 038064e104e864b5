//! Mailing one escalation to one person.

use super::deliveries::Attempt;
use crate::domain::answers::claim::{Audience, ClaimView};
use crate::domain::answers::event::Event;
use crate::domain::records::escalation::Escalation;
use crate::domain::records::people::Person;
use crate::domain::types::names::Email;
use crate::outbound::http::Failure;
use crate::register::{Register, Result, messages};
use crate::store::tables::records;

impl Register {
    pub(crate) async fn mail(&self, to: &Email, event: &Event) -> Result<Attempt> {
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
}
