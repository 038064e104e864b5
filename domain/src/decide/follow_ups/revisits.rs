//! Making, running and ending revisits.

use serde::Deserialize;
use utoipa::ToSchema;

use super::grants::may_follow_up;
use crate::answers::event::{EventData, RevisitNews};
use crate::answers::evidence::{Evidence, EvidenceOutcome, sightings};
use crate::decide::{Command, Context, Decided, Decision, record, record_and_tell, record_with};
use crate::ledger::entry::{Change, EntryType, Personal};
use crate::ledger::needs::Needs;
use crate::records::revisit::Revisit;
use crate::records::snapshot::Snapshot;
use crate::types::interval::Interval;
use crate::types::lookup::Lookup;
use crate::types::names::Label;
use crate::types::rejection::Rejection;
use crate::types::time::DAY;

#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewRevisit {
    /// The id of a grant with `deliver` and `observe`.
    pub grant: String,
    /// Words to search the subjects for.
    pub query: Label,
    /// Raised to one day if it is shorter.
    pub every: Interval,
}

pub struct AddRevisit {
    pub id: String,
    pub new: NewRevisit,
    pub search: Lookup<Vec<Snapshot>>,
}

impl Command for AddRevisit {
    fn needs(&self, needs: &mut Needs) {
        needs.grant(&self.new.grant);
    }

    fn decide(&self, cx: &Context) -> Decided {
        let Self { id, new, search } = self;
        may_follow_up(cx.state.grants.get(&new.grant)?, cx.now)?;
        let every = if new.every.nominal() < DAY { Interval::DAILY } else { new.every };
        let revisit = Revisit {
            id: id.into(),
            grant: new.grant.clone(),
            seq: cx.seq,
            query: None,
            every,
            next_due_at: every.after(cx.now),
            created_at: cx.now,
            snapshot: sightings(search, cx.now),
            sent_digest: None,
            ended_at: None,
        };
        let personal = Personal { query: Some(new.query.to_string()), ..Personal::default() };
        record_with(EntryType::RevisitAdded, Change { revisits: vec![revisit], ..Change::default() }, Some(personal))
    }
}

fn revisit<'a>(cx: &Context<'a>, id: &str) -> Result<&'a Revisit, Rejection> {
    cx.state.revisits.get(id)?.ok_or_else(|| Rejection::missing("revisit", id))
}

pub struct RunRevisit {
    pub id: String,
    pub search: Lookup<Vec<Snapshot>>,
}

impl Command for RunRevisit {
    fn needs(&self, needs: &mut Needs) {
        if let Some(revisit) = needs.revisit(&self.id) {
            needs.grant(&revisit.grant);
        }
    }

    fn decide(&self, cx: &Context) -> Decided {
        let Self { id, search } = self;
        let old = revisit(cx, id)?;
        if may_follow_up(cx.state.grants.get(&old.grant)?, cx.now).is_err() {
            return EndRevisit(id.clone()).decide(cx);
        }
        // Another replica may have run the revisit since it was found due.
        if old.ended_at.is_some() || cx.now < old.next_due_at {
            return Ok(Decision::Nothing);
        }
        let evidence = Evidence::against(old.snapshot.as_deref(), search, cx.now);
        let digest = Some(evidence.digest());
        let is_news = evidence.outcome != EvidenceOutcome::Empty && digest != old.sent_digest;

        // A failed search keeps the last digest, so that findings which were already sent are not sent again after it.
        let keeps_digest = evidence.outcome == EvidenceOutcome::Failed && old.sent_digest.is_some();
        let revisit = Revisit {
            next_due_at: old.every.after(cx.now),
            snapshot: old.snapshot.clone().or_else(|| sightings(search, cx.now)),
            sent_digest: if is_news && !keeps_digest { digest } else { old.sent_digest.clone() },
            ..old.clone()
        };
        let woke = is_news.then(|| {
            EventData::RevisitWoke(RevisitNews { evidence, revisit_id: id.clone(), grant: old.grant.clone() })
        });
        record_and_tell(EntryType::RevisitRan, Change { revisits: vec![revisit], ..Change::default() }, woke)
    }
}

pub struct EndRevisit(pub String);

impl Command for EndRevisit {
    fn needs(&self, needs: &mut Needs) {
        needs.revisit(&self.0);
    }

    fn decide(&self, cx: &Context) -> Decided {
        match revisit(cx, &self.0)? {
            revisit if revisit.ended_at.is_some() => Ok(Decision::Nothing),
            revisit => record(
                EntryType::RevisitEnded,
                Change { revisits: vec![Revisit { ended_at: Some(cx.now), ..revisit.clone() }], ..Change::default() },
            ),
        }
    }
}
