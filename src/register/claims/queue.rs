//! Gathers what one person should look at, for their home page and their daily digest.

use crate::auth::permits::{Permit, may};
use crate::error::Result;
use crate::register::Register;
use crate::register::admin::secrets::LockedSecrets;
use crate::register::checks::escalations::EscalationView;
use crate::register::checks::held::{self, HeldReply};
use crate::register::checks::second_reader::Trouble;
use crate::store::Connection;
use crate::store::tables::claims::{self, ClaimFilter};
use crate::store::tables::{deliveries, escalations, records, schedule};
use domain::answers::claim::{Audience, ClaimView};
use domain::answers::source::SourceView;
use domain::claim::state::ClaimState;
use domain::limits;
use domain::records::people::{ApiKey, Person, Role};
use domain::records::source::Source;
use domain::records::webhook::Webhook;
use domain::types::names::{Email, Name};
use domain::types::time::Time;

const ROWS: usize = 50;

#[derive(Debug, Default)]
pub struct Queue {
    /// Buyers are waiting on these, the longest wait first. The claim is `None` if its key is not in the register.
    pub waiting: Vec<(EscalationView, Option<ClaimView>)>,
    /// These are the latest replies that left a buyer with a holding line.
    pub held: Vec<HeldReply>,
    /// Disputed claims come first, then overdue ones, then those due soon. Each has its count of recent citations.
    pub claims: Vec<(ClaimView, u64)>,
    /// This many more claims need attention than are listed.
    pub unlisted: u64,
    /// These claims have a next value, and the soonest comes first.
    pub scheduled: Vec<ClaimView>,
    /// The last read of these sources failed, listed nothing or was of no use. An owner sees their own, an admin all.
    pub failing_sources: Vec<SourceView>,
    /// The owners of these sources have left, or are only invited. Only admins see them.
    pub unowned_sources: Vec<Name>,
    /// These keys expire soon or have expired, and have not been revoked. Only admins see them.
    pub ending_keys: Vec<ApiKey>,
    /// These are the hosts of the webhooks that are disabled, or whose latest attempt failed. Only admins see them.
    pub failing_webhooks: Vec<String>,
    /// Only admins see these.
    pub locked: LockedSecrets,
    /// This is the second reader's last failure, if it was recent. Only admins see it.
    pub reader_trouble: Option<Trouble>,
    /// This is the latest time at which a claim that needs attention changed, or came to need it.
    pub newest_at: Option<Time>,
    pub next_due_at: Option<Time>,
}

impl Queue {
    /// Returns whether something other than a claim needs this person.
    pub fn has_trouble(&self) -> bool {
        let counts = [
            self.held.len(),
            self.failing_sources.len(),
            self.unowned_sources.len(),
            self.ending_keys.len(),
            self.failing_webhooks.len(),
            self.locked.count(),
        ];
        counts != [0; 6] || self.reader_trouble.is_some()
    }

    pub fn listed(&self) -> impl Iterator<Item = &ClaimView> {
        self.waiting.iter().filter_map(|(_, claim)| claim.as_ref()).chain(self.claims.iter().map(|(claim, _)| claim))
    }

    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty() && self.claims.is_empty()
    }
}

/// Returns this person and everyone who named them as delegate, leaving out anyone who cannot keep claims.
pub fn acted_for(me: &Email, everyone: &[Person]) -> Vec<Email> {
    let theirs = everyone
        .iter()
        .filter(|person| person.keeps_claims() && (person.email == *me || person.delegate.as_ref() == Some(me)));
    theirs.map(|person| person.email.clone()).collect()
}

async fn hosts_of_failing_webhooks(db: &mut Connection) -> Result<Vec<String>> {
    let mut hosts = Vec::new();
    for webhook in records::all::<Webhook>(db).await?.into_iter().filter(|webhook| webhook.removed_at.is_none()) {
        if webhook.disabled_at.is_some() || deliveries::last_attempt_failed(db, &webhook.id).await? {
            hosts.push(webhook.host);
        }
    }
    Ok(hosts)
}

impl Register {
    pub async fn queue(&self, permit: &Permit<may::KeepClaims>) -> Result<Queue> {
        let everyone = records::all(&mut self.db().await?).await?;
        let Some(me) = permit.actor.email() else { return Ok(Queue::default()) };
        let queue = self.queue_of(me, permit.role, &everyone).await?;
        let owners = (permit.role != Role::Admin).then(|| acted_for(me, &everyone));
        let held = held::recent(&mut self.db().await?, owners.as_deref(), self.trusted_now()?).await?;
        let locked = if owners.is_none() { self.locked_secrets().await? } else { LockedSecrets::default() };
        Ok(Queue { held, locked, ..queue })
    }

    /// Leaves out the held replies and the locked secrets, since the digest does not list them.
    pub(crate) async fn queue_of(&self, me: &Email, role: Role, everyone: &[Person]) -> Result<Queue> {
        let (now, owners, mut db) = (self.trusted_now()?, acted_for(me, everyone), self.db().await?);
        let keepers: Vec<Email> =
            everyone.iter().filter(|person| person.keeps_claims()).map(|person| person.email.clone()).collect();
        let open =
            escalations::waiting_on(&mut db, &owners, Some(&keepers[..]).filter(|_| role == Role::Admin), ROWS).await?;
        let waited_on =
            claims::get(&mut db, &open.iter().map(|escalation| &escalation.key).collect::<Vec<_>>(), None).await?;
        let attention = claims::needing_attention(&mut db, &owners, now, ROWS).await?;

        let mut sources = records::all::<Source>(&mut db).await?;
        sources.retain(|source| source.removed_at.is_none() && (role == Role::Admin || owners.contains(&source.owner)));
        let unowned_sources = sources
            .iter()
            .filter(|source| !keepers.contains(&source.owner))
            .map(|source| source.name.clone())
            .collect();
        let failing_sources = sources.into_iter().filter(Source::needs_attention).map(SourceView::from).collect();
        let (mut disputed_and_unowned, mut ending_keys, mut failing_webhooks) = (Vec::new(), Vec::new(), Vec::new());
        if role == Role::Admin {
            let nobodys =
                ClaimFilter { state: Some(ClaimState::Disputed), kept_by: Some(&[]), ..ClaimFilter::default() };
            disputed_and_unowned.extend(
                claims::list(&mut db, &nobodys, now, None, ROWS).await?.into_iter().map(|resolved| (resolved, 0)),
            );
            ending_keys = records::all::<ApiKey>(&mut db).await?;
            ending_keys.retain(|key| key.revoked_at.is_none() && !key.works_at(now + limits::KEY_WARNING));
            failing_webhooks = hosts_of_failing_webhooks(&mut db).await?;
        }
        let view = |resolved| ClaimView::of(resolved, Audience::Staff, now);
        let others = disputed_and_unowned
            .iter()
            .chain(&attention.claims)
            .filter(|(resolved, _)| open.iter().all(|escalation| escalation.key != resolved.claim.key));
        let claims = others.map(|(resolved, citations)| (view(resolved), *citations)).collect();
        let waiting = open.into_iter().map(|escalation| {
            let claim = waited_on
                .iter()
                .find(|resolved| resolved.claim.key == escalation.key && resolved.claim.is_live())
                .map(view);
            (EscalationView::of(escalation, Audience::Staff), claim)
        });
        let unlisted = attention.total.saturating_sub(attention.claims.len() as u64);
        Ok(Queue {
            waiting: waiting.collect(),
            held: Vec::new(),
            claims,
            unlisted,
            scheduled: schedule::coming(&mut db, &owners, now, ROWS)
                .await?
                .iter()
                .map(|resolved| ClaimView::of(resolved, Audience::Staff, now))
                .collect(),
            failing_sources,
            unowned_sources,
            ending_keys,
            failing_webhooks,
            locked: LockedSecrets::default(),
            reader_trouble: self
                .reader
                .get()
                .filter(|_| role == Role::Admin)
                .and_then(|reader| reader.recent_trouble(now)),
            newest_at: attention.newest_at,
            next_due_at: attention.next_due_at,
        })
    }
}
