//! What one person should look at: for their home page, and for their daily digest.

use crate::auth::permits::{Permit, may};
use crate::error::Result;
use crate::register::Register;
use crate::register::checks::escalations::EscalationView;
use crate::register::checks::held::{self, HeldReply};
use crate::register::checks::second_reader::Trouble;
use crate::store::tables::{claims, escalations, records, schedule};
use domain::answers::claim::{Audience, ClaimView};
use domain::answers::source::SourceView;
use domain::records::people::{ApiKey, Person, Role};
use domain::records::source::Source;
use domain::types::names::Email;
use domain::types::time::Time;

const ROWS: usize = 50;

#[derive(Debug, Default)]
pub struct Queue {
    /// What buyers are waiting on, the longest wait first. A key that is not in the register has no claim.
    pub waiting: Vec<(EscalationView, Option<ClaimView>)>,
    /// The latest replies that left a buyer with a holding line.
    pub held: Vec<HeldReply>,
    /// Disputed, then overdue, then due soon, each with how often recent checks cited it.
    pub claims: Vec<(ClaimView, u64)>,
    /// How many more there are than these.
    pub unlisted: u64,
    /// Those that have a next value, the soonest first.
    pub scheduled: Vec<ClaimView>,
    /// For an admin: those whose last read failed, listed nothing or was of no use.
    pub failing_sources: Vec<SourceView>,
    /// For admins.
    pub ending_keys: Vec<ApiKey>,
    /// For admins: the second reader's last failure, if it was recent.
    pub reader_trouble: Option<Trouble>,
    /// When something last came into it.
    pub newest_at: Option<Time>,
    pub next_due_at: Option<Time>,
}

impl Queue {
    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty() && self.claims.is_empty()
    }
}

/// Themselves, and whoever named them as delegate.
pub fn acted_for(me: &Email, everyone: &[Person]) -> Vec<Email> {
    let theirs = everyone
        .iter()
        .filter(|person| person.keeps_claims() && (person.email == *me || person.delegate.as_ref() == Some(me)));
    theirs.map(|person| person.email.clone()).collect()
}

impl Register {
    pub async fn queue(&self, permit: &Permit<may::KeepClaims>) -> Result<Queue> {
        let everyone = records::all(&mut self.db().await?).await?;
        let Some(me) = permit.actor.email() else { return Ok(Queue::default()) };
        let queue = self.queue_of(me, permit.role, &everyone).await?;
        let owners = (permit.role != Role::Admin).then(|| acted_for(me, &everyone));
        let held = held::recent(&mut self.db().await?, owners.as_deref(), self.trusted_now()?).await?;
        Ok(Queue { held, ..queue })
    }

    /// It leaves out the held replies, since the digest does not list them.
    pub(crate) async fn queue_of(&self, me: &Email, role: Role, everyone: &[Person]) -> Result<Queue> {
        let (now, owners, mut db) = (self.trusted_now()?, acted_for(me, everyone), self.db().await?);
        let keepers: Vec<Email> =
            everyone.iter().filter(|person| person.keeps_claims()).map(|person| person.email.clone()).collect();
        let open =
            escalations::waiting_on(&mut db, &owners, Some(&keepers[..]).filter(|_| role == Role::Admin), ROWS).await?;
        let waited_on =
            claims::get(&mut db, &open.iter().map(|escalation| &escalation.key).collect::<Vec<_>>(), None).await?;
        let attention = claims::needing_attention(&mut db, &owners, now, ROWS).await?;

        let sources = if role == Role::Admin { records::all::<Source>(&mut db).await? } else { Vec::new() };
        let failing_sources = sources.into_iter().filter(Source::needs_attention).map(SourceView::from).collect();
        let view = |resolved| ClaimView::of(resolved, Audience::Staff, now);
        let others = attention
            .claims
            .iter()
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
            ending_keys: if role == Role::Admin { self.ending_keys().await? } else { Vec::new() },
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
