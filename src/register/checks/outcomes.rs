//! Records whether a message was sent after its check, and in what words.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::prices::Prices;
use super::{held, not_a_check, reading};
use crate::auth::permits::{Permit, may};
use crate::error::Result;
use crate::register::Register;
use crate::register::audit::check_record::CheckRecord;
use crate::store::tables::checks;
use domain::answers::check::{Answer, LedgerPlace};
use domain::answers::claim::Audience;
use domain::decide::checks::outcomes::ReportOutcome;
use domain::reading::Readers;
use domain::records::outcome::Sending;
use domain::request::{Action, CheckRequest, Citation, OrShorthand, message_fits};
use domain::types::ids::{CHECK_PREFIX, id_number, numbered_id};
use domain::types::rejection::Rejection;
use domain::types::time::Time;

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct OutcomeReport {
    pub outcome: Sending,
    /// What was really sent. One that differs from the checked message marks the check as `altered`.
    pub message: Option<String>,
    /// With `not_sent`: the buyer was given a holding line, and you have given up. A person is then told.
    #[serde(default)]
    pub held: bool,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct ReportedOutcome {
    pub check_id: String,
    pub outcome: Sending,
    pub outcome_at: Time,
    pub altered: bool,
    pub held: bool,
}

impl Register {
    /// Judges the text that was really sent, by the values at the time when it was reported.
    /// The conversation is not stored, so it plays no part, and no model is asked.
    pub async fn judge_what_was_sent(
        &self,
        permit: &Permit<may::Audit>,
        check: &CheckRecord,
    ) -> Result<Option<Answer>> {
        let (Some(message), Some(action), Some(at)) = (&check.sent_message, &check.action, check.outcome_at) else {
            return Ok(None);
        };
        let cited = check.citations.iter().map(|cited| OrShorthand(Citation { quoted: None, ..cited.clone() }));
        let request = Arc::new(CheckRequest {
            action: OrShorthand(Action {
                message: Some(message.clone()),
                grant: None,
                uses: Vec::new(),
                ..action.clone()
            }),
            claims: Some(cited.collect::<Vec<_>>()).filter(|cited| !cited.is_empty()),
            ..CheckRequest::default()
        });
        let (names, share) = (self.names().await?.for_customer(action.customer.as_ref()), self.share_of(permit));
        let read = reading::read(&request, &names, Readers::BuiltIn, &share).await?;
        let (judged, texts) = Prices::Register(self).look_closely(read, &names, Some(at), &share).await?;
        Ok(Some(Answer::build(&judged, &[], Some(&texts), Audience::Staff, at, LedgerPlace::default())))
    }

    pub async fn report_outcome(
        &self,
        permit: &Permit<may::Check>,
        check_id: &str,
        report: OutcomeReport,
    ) -> Result<ReportedOutcome> {
        message_fits("message", report.message.as_deref())?;
        if report.held && report.outcome == Sending::Sent {
            return Err(Rejection::invalid("held", "a message that was sent is not held. Send `not_sent`.").into());
        }
        let missing = || Rejection::missing("check", check_id);
        let check_seq = id_number(CHECK_PREFIX, check_id).ok_or_else(missing)?;
        let stored = checks::load(&mut self.check_db().await?, &[check_seq]).await?.pop().ok_or_else(missing)?;
        let (entry, personal) = stored.line.open()?;
        let check = entry.change.check.as_ref().ok_or_else(missing)?;
        if entry.actor != permit.actor && !permit.is_admin() {
            return Err(Rejection::forbidden("Only the agent that made a check can report its outcome.").into());
        }
        let checked = personal.and_then(|personal| personal.check?.action.message.clone());
        let already_kept = stored.sent_messages()?.pop();
        // A message that was not sent alters nothing.
        let message = report.message.filter(|sent| {
            report.outcome == Sending::Sent
                && ![&checked, &already_kept].iter().any(|known| known.as_ref() == Some(sent))
        });
        let held = report.held.then(|| held::news_of(check, numbered_id(CHECK_PREFIX, check_seq), entry.actor.name()));
        let command = ReportOutcome { check_seq, outcome: report.outcome, message, held };
        let receipt = self.writer.write(permit, command).await?;
        let outcome = match receipt.recorded {
            Some(recorded) => recorded.entry.change.outcome,
            None => {
                checks::load(&mut self.check_db().await?, &[check_seq]).await?.pop().and_then(|stored| stored.outcome)
            }
        };
        let outcome = outcome.ok_or_else(not_a_check)?;
        Ok(ReportedOutcome {
            altered: outcome.is_altered(),
            held: outcome.held,
            check_id: outcome.check_id,
            outcome: outcome.outcome,
            outcome_at: outcome.at,
        })
    }
}
