//! `check_action`, and what went out afterwards.

pub mod escalations;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use utoipa::ToSchema;

use super::{Error, Register, Result, blocking};
use crate::auth::permits::{Permit, may};
use crate::domain::answers::check::{Answer, CHECK_PREFIX, LedgerPlace};
use crate::domain::answers::claim::Audience;
use crate::domain::decide::Command;
use crate::domain::decide::checks::{Checking, evaluate, still_holds};
use crate::domain::ledger::entry::id_number;
use crate::domain::limits;
use crate::domain::records::check::{self, CheckText, ParsedCheck};
use crate::domain::records::outcome::Sending;
use crate::domain::request::{CheckRequest, identifier_fits, message_fits};
use crate::domain::rules::judge::Verdict;
use crate::domain::types::rejection::Rejection;
use crate::domain::types::serde_text::json_text;
use crate::domain::types::time::Time;
use crate::store::tables::{checks, claims, ledger};
use crate::writer::job::Recorded;

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct OutcomeReport {
    pub outcome: Sending,
    /// What was really sent. One that differs from the checked message marks the check as `altered`.
    pub message: Option<String>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct ReportedOutcome {
    pub check_id: String,
    pub outcome: Sending,
    pub outcome_at: Time,
    pub altered: bool,
}

fn fingerprint(parts: &[&str]) -> String {
    let digest =
        parts.iter().fold(Sha256::new(), |hasher, part| hasher.chain_update(part).chain_update([0])).finalize();
    hex::encode(&digest[..16])
}

fn not_a_check() -> Error {
    Error::Unavailable("the entry is not a check".into())
}

async fn parse(request: CheckRequest) -> Result<(ParsedCheck, CheckText)> {
    request.within_limits()?;
    let action = &request.action.0;
    let is_short = action.message.as_ref().unwrap_or(&action.description).len() <= limits::SMALL_BODY_BYTES;
    if is_short { Ok(check::parse(request)) } else { blocking(|| check::parse(request)).await }
}

impl Register {
    /// Answers only once the record is durable.
    pub async fn check(
        &self,
        permit: &Permit<may::Check>,
        request: CheckRequest,
        idempotency_key: Option<&str>,
    ) -> Result<Answer> {
        identifier_fits("Idempotency-Key", idempotency_key)?;
        let agent = permit.actor.to_string();
        let body_digest = fingerprint(&[&agent, "request", &json_text(&request)?]);
        let refresh = request.refresh;
        let (mut asked, texts) = parse(request).await?;
        if refresh {
            asked.refresh_failed = Box::pin(self.refresh(&asked)).await?;
        }
        let checking = Checking {
            retry_fingerprint: idempotency_key.map(|key| fingerprint(&[&agent, "retry", key])),
            action_fingerprint: texts
                .action
                .id
                .as_ref()
                .map_or_else(|| body_digest.clone(), |id| fingerprint(&[&agent, "action", id])),
            body_digest,
            asked: asked.into(),
            texts: texts.into(),
        };
        let receipt = self.writer.write(permit, Command::Check(Box::new(checking))).await?;
        if let Some((seq, verdict_now)) = &receipt.repeat {
            return Box::pin(self.first_answer(*seq, verdict_now)).await;
        }
        let Recorded { entry, hash, personal } = receipt.into_recorded()?;
        let answer =
            Answer::of(&entry, &hash, personal.and_then(|personal| personal.check).as_deref(), Audience::Agent)
                .ok_or_else(not_a_check)?;
        self.metrics.checked(answer.allowed);
        Ok(answer)
    }

    async fn first_answer(&self, seq: u64, verdict_now: &Verdict) -> Result<Answer> {
        let line = ledger::lines_at(&mut self.db().await?, [seq]).await?.pop().ok_or_else(not_a_check)?;
        let (entry, personal) = line.open()?;
        if !still_holds(&entry.change.check.as_ref().ok_or_else(not_a_check)?.verdict, verdict_now) {
            let detail = "A cited claim or the grant has changed or run out since the first answer. Check again with a new `Idempotency-Key`.";
            return Err(Rejection::conflict("check_outdated", detail).into());
        }
        Answer::of(&entry, &line.hash, personal.and_then(|personal| personal.check).as_deref(), Audience::Agent)
            .ok_or_else(not_a_check)
    }

    /// The answer that an agent would get. Nothing is recorded, so it has no place in the ledger.
    pub async fn try_check(&self, _: &Permit<may::TryACheck>, request: CheckRequest) -> Result<Answer> {
        let (asked, texts) = parse(request).await?;
        let (state, now) = (claims::state_with(&mut self.db().await?, asked.keys()).await?, self.now());
        let nowhere = LedgerPlace { seq: 0, hash: String::new() };
        Ok(Answer::build(
            &evaluate(&state, &asked.into(), &texts, now),
            &[],
            Some(&texts),
            Audience::Agent,
            now,
            nowhere,
        ))
    }

    pub async fn report_outcome(
        &self,
        permit: &Permit<may::Check>,
        check_id: &str,
        report: OutcomeReport,
    ) -> Result<ReportedOutcome> {
        message_fits("message", report.message.as_deref())?;
        let missing = || Rejection::missing("check", check_id);
        let check_seq = id_number(CHECK_PREFIX, check_id).ok_or_else(missing)?;
        let stored = checks::load(&mut self.db().await?, &[check_seq]).await?.pop().ok_or_else(missing)?;
        let (entry, personal) = stored.line.open()?;
        if entry.change.check.is_none() {
            return Err(missing().into());
        }
        if entry.actor != permit.actor && !permit.is_admin() {
            return Err(Rejection::forbidden("Only the agent that made a check can report its outcome.").into());
        }
        let checked = personal.and_then(|personal| personal.check?.action.message.clone());
        let already_kept =
            stored.sent.map(|line| line.open()).transpose()?.and_then(|(_, personal)| personal?.sent_message);
        // A message that was not sent alters nothing.
        let message = report.message.filter(|sent| {
            report.outcome == Sending::Sent
                && ![&checked, &already_kept].iter().any(|known| known.as_ref() == Some(sent))
        });
        let receipt =
            self.writer.write(permit, Command::ReportOutcome { check_seq, outcome: report.outcome, message }).await?;
        let outcome = match receipt.recorded {
            Some(recorded) => recorded.entry.change.outcome,
            None => checks::load(&mut self.db().await?, &[check_seq]).await?.pop().and_then(|stored| stored.outcome),
        };
        let outcome = outcome.ok_or_else(not_a_check)?;
        Ok(ReportedOutcome {
            altered: outcome.is_altered(),
            check_id: outcome.check_id,
            outcome: outcome.outcome,
            outcome_at: outcome.at,
        })
    }
}
