//! Records a person's review of whether a check's verdict was right.

use serde::Deserialize;
use utoipa::ToSchema;

use super::check_record::ReviewView;
use super::tallies::Tally;
use crate::auth::permits::{Permit, may};
use crate::error::Result;
use crate::register::Register;
use crate::store::Connection;
use crate::store::tables::checks::SeqRange;
use crate::store::tables::reviews;
use domain::decide::audit::reviews::ReviewCheck;
use domain::records::review::{Review, ReviewVerdict};
use domain::types::names::Note;
use domain::types::rejection::Rejection;

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewReview {
    pub verdict: ReviewVerdict,
    /// It is erased with the check's words.
    pub note: Option<Note>,
}

/// Returns one tally for each verdict that a review can give.
pub(super) async fn tally(db: &mut Connection, span: Option<SeqRange>) -> Result<Vec<Tally>> {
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
