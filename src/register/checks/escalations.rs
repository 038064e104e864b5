//! Lists and dismisses escalations, and lets a caller wait for one to end.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::auth::permits::{Permit, may};
use crate::error::Result;
use crate::register::Register;
use crate::register::audit::events::Wait;
use crate::register::paging::{Cursor, Limit, Page};
use crate::store::tables::{claims, escalations, records};
use domain::answers::claim::Audience;
use domain::decide::checks::escalations::Dismiss;
use domain::records::escalation::{Escalation, EscalationStatus};
use domain::types::names::{ClaimKey, Label, Note};
use domain::types::rejection::Rejection;
use domain::types::time::Time;

#[derive(Clone, Debug, Serialize, ToSchema)]
#[schema(as = Escalation)]
pub struct EscalationView {
    #[schema(examples("esc_000000000041_0"))]
    pub id: String,
    pub key: ClaimKey,
    /// `resolved`: the claim can be used now, so check again. `dismissed`: it will not be, so tell the buyer.
    pub status: EscalationStatus,
    pub opened_at: Time,
    pub ended_at: Option<Time>,
    /// How many checks have met it.
    pub checks: u64,
    /// Why it was dismissed. Left out for agents.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<Note>,
}

impl EscalationView {
    pub(crate) fn of(escalation: Escalation, audience: Audience) -> Self {
        let Escalation { id, key, status, opened_at, ended_at, checks, note, .. } = escalation;
        Self { id, key, status, opened_at, ended_at, checks, note: note.filter(|_| audience == Audience::Staff) }
    }
}

#[derive(Debug, Default, Deserialize, IntoParams)]
#[serde(default, deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct EscalationQuery {
    #[param(inline)]
    pub status: Option<EscalationStatus>,
    /// An agent sees those on a customer's own claims only with this.
    #[param(inline)]
    pub customer: Option<Label>,
    #[param(inline)]
    pub limit: Limit,
    #[param(inline)]
    pub cursor: Cursor,
}

#[derive(Debug, Default, Deserialize, IntoParams)]
#[serde(default, deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct WaitQuery {
    #[param(inline)]
    pub wait: Wait,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Dismissal {
    pub note: Note,
}

impl Register {
    /// Returns the escalations, newest first.
    pub async fn escalations(
        &self,
        permit: &Permit<may::ReadClaims>,
        query: &EscalationQuery,
    ) -> Result<Page<EscalationView>> {
        let found =
            escalations::list(&mut self.db().await?, query.status, query.cursor.text(), query.limit.probe()).await?;
        let mut page = Page::cut(found, query.limit, |escalation| escalation.id.clone());
        if permit.audience() == Audience::Agent {
            let keys: Vec<&ClaimKey> = page.items.iter().map(|escalation| &escalation.key).collect();
            let mut hidden = claims::get(&mut self.db().await?, &keys, None).await?;
            hidden.retain(|resolved| !resolved.claim.exists_for(query.customer.as_ref()));
            page.items.retain(|escalation| hidden.iter().all(|resolved| resolved.claim.key != escalation.key));
        }
        Ok(page.map(|escalation| EscalationView::of(escalation, permit.audience())))
    }

    /// Returns the escalation as soon as it has ended, or as it stands when the wait is over.
    pub async fn escalation(&self, permit: &Permit<may::ReadClaims>, id: &str, wait: Wait) -> Result<EscalationView> {
        let mut waiting = self.waiting(wait);
        loop {
            let escalation: Escalation =
                records::get(&mut self.db().await?, id).await?.ok_or_else(|| Rejection::missing("escalation", id))?;
            if !escalation.is_open() || !waiting.look_again().await {
                return Ok(EscalationView::of(escalation, permit.audience()));
            }
        }
    }

    pub async fn open_escalation(
        &self,
        permit: &Permit<may::ReadClaims>,
        key: &ClaimKey,
    ) -> Result<Option<EscalationView>> {
        Ok(escalations::open_on(&mut self.db().await?, key)
            .await?
            .map(|open| EscalationView::of(open, permit.audience())))
    }

    pub async fn dismiss(
        &self,
        permit: &Permit<may::KeepClaims>,
        id: &str,
        Dismissal { note }: Dismissal,
    ) -> Result<EscalationView> {
        let mut entry = self.writer.write(permit, Dismiss { id: id.to_owned(), note }).await?.into_recorded()?.entry;
        Ok(EscalationView::of(
            entry.change.escalations.pop().ok_or_else(|| Rejection::missing("escalation", id))?,
            permit.audience(),
        ))
    }
}
