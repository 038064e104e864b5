//! `check_action`.

pub mod escalations;
pub mod outcomes;
pub mod refresh;

use sha2::{Digest, Sha256};

use super::Register;
use crate::auth::permits::{Permit, may};
use crate::blocking::blocking;
use crate::domain::answers::check::{Answer, LedgerPlace};
use crate::domain::answers::claim::Audience;
use crate::domain::decide::checks::{Checking, evaluate, still_holds};
use crate::domain::limits;
use crate::domain::reading::check;
use crate::domain::records::check::{CheckText, ParsedCheck};
use crate::domain::records::verdict::Verdict;
use crate::domain::request::{CheckRequest, identifier_fits};
use crate::domain::rules::CURRENT;
use crate::domain::types::rejection::Rejection;
use crate::domain::types::serde_text::json_text;
use crate::error::{Error, Result};
use crate::store::tables::{ledger, loading};
use crate::writer::job::Recorded;

fn fingerprint(parts: &[&str]) -> String {
    let digest =
        parts.iter().fold(Sha256::new(), |hasher, part| hasher.chain_update(part).chain_update([0])).finalize();
    hex::encode(&digest[..16])
}

pub fn not_a_check() -> Error {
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
        let receipt = self.writer.write(permit, checking).await?;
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
        let (state, now) = (loading::with_claims(&mut self.db().await?, asked.keys()).await?, self.trusted_now()?);
        let nowhere = LedgerPlace { seq: 0, hash: String::new() };
        Ok(Answer::build(
            &evaluate(CURRENT, &state, &asked.into(), &texts, now)?,
            &[],
            Some(&texts),
            Audience::Agent,
            now,
            nowhere,
        ))
    }
}
