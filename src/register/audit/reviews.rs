//! Saying whether a check's verdict was right.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::checks::CheckRecord;
use super::tallies::Tally;
use crate::auth::permits::{Permit, may};
use crate::error::Result;
use crate::register::Register;
use crate::store::Connection;
use crate::store::tables::checks::Span;
use crate::store::tables::{ledger, reviews};
use domain::decide::reviews::ReviewCheck;
use domain::ledger::entry::{Entry, Personal};
use domain::records::review::{Review, ReviewVerdict};
use domain::types::actor::Actor;
use domain::types::ids::{CHECK_PREFIX, numbered_id};
use domain::types::names::Note;
use domain::types::rejection::Rejection;
use domain::types::time::Time;

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewReview {
    pub verdict: ReviewVerdict,
    /// It is erased with the check's words.
    pub note: Option<Note>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
#[schema(as = Review)]
pub struct ReviewView {
    pub check_id: String,
    pub verdict: ReviewVerdict,
    /// Null once erased.
    pub note: Option<Note>,
    pub by: Actor,
    pub at: Time,
}

impl ReviewView {
    fn of(entry: Entry, personal: Option<Personal>) -> Option<Self> {
        let (Review { check_seq, verdict }, note) = (entry.change.review?, personal.and_then(|personal| personal.note));
        Some(Self { check_id: numbered_id(CHECK_PREFIX, check_seq), verdict, note, by: entry.actor, at: entry.at })
    }
}

/// Gives each check its latest review.
pub(super) async fn attach(db: &mut Connection, checks: &mut [CheckRecord]) -> Result<()> {
    let latest = reviews::latest_of(db, checks.iter().map(|check| check.answer.ledger.seq)).await?;
    for line in ledger::lines_at(db, latest).await? {
        let (entry, personal) = line.open()?;
        if let Some(review) = ReviewView::of(entry, personal)
            && let Some(check) = checks.iter_mut().find(|check| check.answer.check_id == review.check_id)
        {
            check.review = Some(review);
        }
    }
    Ok(())
}

/// One for each verdict.
pub(super) async fn tally(db: &mut Connection, span: Option<Span>) -> Result<Vec<Tally>> {
    let counts = if let Some(span) = span { reviews::count(db, span).await? } else { Vec::new() };
    let tally = |verdict: &ReviewVerdict| {
        let sum = |counts_it: fn(bool, bool) -> bool| {
            let those = counts.iter().filter(|(its, _, allowed, sent)| its == verdict && counts_it(*allowed, *sent));
            those.map(|(_, checks, ..)| checks).sum()
        };
        Tally {
            name: verdict.to_string(),
            checks: sum(|_, _| true),
            refused: sum(|allowed, _| !allowed),
            sent_anyway: sum(|allowed, sent| !allowed && sent),
        }
    };
    Ok(ReviewVerdict::ALL.iter().map(tally).collect())
}

impl Register {
    pub async fn review_check(
        &self,
        permit: &Permit<may::ReviewChecks>,
        id: &str,
        NewReview { verdict, note }: NewReview,
    ) -> Result<ReviewView> {
        let check = self.find_check(&self.viewer(permit).await?, id).await?;
        let misfit = match (verdict, check.answer.allowed) {
            (ReviewVerdict::FalseAlarm, true) => Some("the check was allowed. If that was wrong, send `missed`."),
            (ReviewVerdict::Missed, false) => Some("the check was refused. If that was wrong, send `false_alarm`."),
            _ => None,
        };
        misfit.map_or(Ok(()), |detail| Err(Rejection::invalid("verdict", detail)))?;
        let is_the_same = |last: &ReviewView| (last.verdict, &last.note, &last.by) == (verdict, &note, &permit.actor);
        if let Some(repeated) = check.review.filter(is_the_same) {
            return Ok(repeated);
        }
        let review = Review { check_seq: check.answer.ledger.seq, verdict };
        let recorded = self.writer.write(permit, ReviewCheck { review, note }).await?.into_recorded()?;
        Ok(ReviewView::of(recorded.entry, recorded.personal).ok_or_else(|| Rejection::missing("check", id))?)
    }
}
