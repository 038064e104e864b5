//! Making, running and ending revisits.

use serde::Deserialize;
use serde_json::json;
use utoipa::ToSchema;

use super::grants::may_follow_up;
use super::{Context, Decided, Decision, record, record_with};
use crate::domain::answers::evidence::{Evidence, EvidenceOutcome, sightings};
use crate::domain::ledger::entry::{Change, EntryType, Personal};
use crate::domain::records::revisit::Revisit;
use crate::domain::records::snapshot::Snapshot;
use crate::domain::types::interval::Interval;
use crate::domain::types::lookup::Lookup;
use crate::domain::types::names::Label;
use crate::domain::types::rejection::Rejection;
use crate::domain::types::time::DAY;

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

pub(super) fn add_revisit(cx: &Context, id: &str, new: &NewRevisit, search: &Lookup<Vec<Snapshot>>) -> Decided {
    may_follow_up(cx, &new.grant)?;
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

fn revisit<'a>(cx: &Context<'a>, id: &str) -> Result<&'a Revisit, Rejection> {
    cx.state.revisits.get(id).ok_or_else(|| Rejection::missing("revisit", id))
}

pub(super) fn run_revisit(cx: &Context, id: &str, search: &Lookup<Vec<Snapshot>>) -> Decided {
    let old = revisit(cx, id)?;
    if may_follow_up(cx, &old.grant).is_err() {
        return end_revisit(cx, id);
    }
    // Another replica may have run it since it was found due.
    if old.ended_at.is_some() || cx.now < old.next_due_at {
        return Ok(Decision::Nothing);
    }
    let evidence = Evidence::against(old.snapshot.as_deref(), search, cx.now);
    let digest = Some(evidence.digest());
    let is_news = evidence.outcome != EvidenceOutcome::Empty && digest != old.sent_digest;
    let news = is_news.then(|| {
        let mut data = json!(evidence);
        data["revisit_id"] = json!(id);
        data["grant"] = json!(old.grant);
        data
    });
    // A failure in between must not make old news new again.
    let keeps_digest = evidence.outcome == EvidenceOutcome::Failed && old.sent_digest.is_some();
    let revisit = Revisit {
        next_due_at: old.every.after(cx.now),
        snapshot: old.snapshot.clone().or_else(|| sightings(search, cx.now)),
        sent_digest: if is_news && !keeps_digest { digest } else { old.sent_digest.clone() },
        ..old.clone()
    };
    record(EntryType::RevisitRan, Change { revisits: vec![revisit], news, ..Change::default() })
}

pub(super) fn end_revisit(cx: &Context, id: &str) -> Decided {
    match revisit(cx, id)? {
        revisit if revisit.ended_at.is_some() => Ok(Decision::Nothing),
        revisit => record(
            EntryType::RevisitEnded,
            Change { revisits: vec![Revisit { ended_at: Some(cx.now), ..revisit.clone() }], ..Change::default() },
        ),
    }
}
