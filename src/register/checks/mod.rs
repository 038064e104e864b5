//! The check that an agent makes before it sends: the message is read, judged and recorded.

pub mod escalations;
pub mod gateway;
pub mod held;
pub mod names;
pub mod outcomes;
pub mod prices;
pub mod quotes;
pub mod reading;
pub mod second_reader;
pub mod shares;

use sha2::{Digest, Sha256};
use std::sync::Arc;
use tokio::time::Instant;

use self::prices::Prices;
use self::second_reader::ReaderWhen;
use self::shares::Share;
use super::Register;
use crate::auth::permits::{Permit, may};
use crate::error::{Error, Result};
use crate::store::tables::ledger;
use crate::writer::job::{Receipt, Recorded};
use domain::answers::check::{Answer, LedgerPlace};
use domain::answers::claim::Audience;
use domain::decide::checks::{Checking, Look, adjusts_in_its_currency, still_holds};
use domain::reading::check::ReadCheck;
use domain::reading::{Names, Readers};
use domain::records::check::{Check, CheckText, ParsedCheck};
use domain::records::people::Caller;
use domain::records::verdict::Verdict;
use domain::request::{CheckRequest, identifier_fits};
use domain::types::names::ClaimKey;
use domain::types::rejection::Rejection;
use domain::types::serde_text::json_text;

fn fingerprint(parts: &[&str]) -> String {
    let digest =
        parts.iter().fold(Sha256::new(), |hasher, part| hasher.chain_update(part).chain_update([0])).finalize();
    hex::encode(&digest[..16])
}

/// Returns `None` for an action that has no id.
fn action_fingerprint(agent: &str, CheckText { action, .. }: &CheckText) -> Option<String> {
    let buyer = action.recipient.as_ref().or(action.conversation.as_ref());
    Some(fingerprint(&[agent, "action", action.id.as_ref()?, buyer.map_or("", String::as_str)]))
}

pub fn not_a_check() -> Error {
    Error::Unavailable("the entry is not a check".into())
}

/// A reading that the writer has been given. It is kept in case the writer sends it back.
struct FirstReading {
    names: Names,
    asked: Arc<ParsedCheck>,
    texts: Arc<CheckText>,
    rivals: Vec<ClaimKey>,
}

impl FirstReading {
    /// Returns this reading for reuse, or `None` if reading again could give another result.
    /// It is never reused for a model, which needs a brief that a first reading does not make.
    fn if_it_stands(self, names: &Names, readers: Readers) -> Option<ReadCheck> {
        (readers == Readers::BuiltIn && self.names.are_the_same_as(names)).then(|| ReadCheck {
            asked: Arc::unwrap_or_clone(self.asked),
            texts: Arc::unwrap_or_clone(self.texts),
            rivals: self.rivals,
            brief: None,
        })
    }
}

impl Register {
    pub fn share_of(&self, caller: &Caller) -> Arc<Share> {
        self.shares.of(&caller.actor)
    }

    /// Answers only once the record is durable.
    pub async fn check(
        &self,
        permit: &Permit<may::Check>,
        request: CheckRequest,
        idempotency_key: Option<&str>,
    ) -> Result<Answer> {
        identifier_fits("Idempotency-Key", idempotency_key)?;
        let (agent, share) = (permit.actor.to_string(), self.share_of(permit));
        let body_digest = fingerprint(&[&agent, "request", &json_text(&request)?]);
        let request = Arc::new(reading::prepared(request, &share).await?);
        let judge = async |asked: Arc<ParsedCheck>, texts: Arc<CheckText>, look, origins| {
            let _room = share.room_at_the_writer(&asked, &texts).await;
            let checking = Checking {
                retry_fingerprint: idempotency_key.map(|key| fingerprint(&[&agent, "retry", key])),
                action_fingerprint: action_fingerprint(&agent, &texts).unwrap_or_else(|| body_digest.clone()),
                body_digest: body_digest.clone(),
                asked,
                texts,
                look,
                origins,
            };
            self.writer.write(permit, checking).await
        };
        // Most messages are allowed, and need no second look. The writer sends the others back.
        let (mut receipt, mut first, customer) = (Receipt::default(), None, request.action.0.customer.as_ref());
        let asks_a_model = request.action.0.message.is_some()
            && self.reader.get().is_some_and(|reader| reader.when == ReaderWhen::Always);
        if let Some(known) = self.names.latest().filter(|_| !request.refresh && !asks_a_model) {
            let names = known.for_customer(customer);
            let ReadCheck { asked, texts, rivals, .. } =
                reading::read(&request, &names, Readers::BuiltIn, &share).await?;
            let (asked, texts) = (Arc::new(asked), Arc::new(texts));
            receipt = judge(asked.clone(), texts.clone(), Look::First(known.seq), Vec::new()).await?;
            first = Some(FirstReading { names, asked, texts, rivals });
        }
        // If a claim changes during the second look, the look is repeated once, unless that would read sources again.
        let started = Instant::now();
        for is_last in [request.refresh, true] {
            if receipt.recorded.is_none() && receipt.repeat.is_none() {
                let known = self.names().await?;
                let names = known.for_customer(customer);
                let (check, texts) = Box::pin(self.look_again(&request, &names, first.take(), &share, started)).await?;
                let look = if is_last { Look::Last } else { Look::Second(known.seq) };
                receipt = judge(check.asked, texts.into(), look, check.origins).await?;
            }
        }
        if let Some((seq, verdict_now)) = &receipt.repeat {
            let judge_again = async |asked, texts: CheckText| judge(asked, texts.into(), Look::Last, Vec::new()).await;
            return Box::pin(self.first_answer(*seq, verdict_now, judge_again)).await;
        }
        let Recorded { entry, hash, personal } = receipt.into_recorded()?;
        let answer =
            Answer::of(&entry, &hash, personal.and_then(|personal| personal.check).as_deref(), Audience::Agent)
                .ok_or_else(not_a_check)?;
        self.metrics.checked(answer.allowed);
        Ok(answer)
    }

    async fn look_again(
        &self,
        request: &Arc<CheckRequest>,
        names: &Names,
        first: Option<FirstReading>,
        share: &Share,
        started: Instant,
    ) -> Result<(Check, CheckText)> {
        let prices = Prices::Register(self);
        let read = match first.and_then(|first| first.if_it_stands(names, prices.readers())) {
            Some(read) => read,
            None => reading::read(request, names, prices.readers(), share).await?,
        };
        let mut read = prices.with_the_second_reader(read, None, share, started).await?;
        if request.refresh {
            read.asked.refresh_failed = self.refresh(&read.asked).await?;
        }
        prices.look_closely(read, names, None, share).await
    }

    async fn first_answer(
        &self,
        seq: u64,
        verdict_now: &Verdict,
        judge_again: impl AsyncFnOnce(Arc<ParsedCheck>, CheckText) -> Result<Receipt>,
    ) -> Result<Answer> {
        let line = ledger::lines_at(&mut self.check_db().await?, [seq]).await?.pop().ok_or_else(not_a_check)?;
        let (entry, personal) = line.open()?;
        let (first, texts) =
            (entry.change.check.as_ref().ok_or_else(not_a_check)?, personal.and_then(|personal| personal.check));
        let mut holds = still_holds(&first.verdict, verdict_now);
        // A model may read the same words otherwise a second time, so it is the first reading that must still hold.
        let had_a_model = first.asked.reading.model.is_some() || first.asked.reading.model_failed;
        if let Some(texts) = texts.as_deref().filter(|_| !holds && had_a_model) {
            let again = judge_again(first.asked.clone(), texts.clone()).await?;
            holds = again.repeat.is_some_and(|(_, verdict)| still_holds(&first.verdict, &verdict));
        }
        if !holds {
            let detail = "A claim or the grant has changed or run out since the first answer. Check again with a new `Idempotency-Key`.";
            return Err(Rejection::conflict("check_outdated", detail).into());
        }
        Answer::of(&entry, &line.hash, texts.as_deref(), Audience::Agent).ok_or_else(not_a_check)
    }

    /// Returns the verdict that an agent would get. Nothing is recorded, so the answer has no place in the ledger.
    pub async fn try_check(&self, permit: &Permit<may::TryACheck>, request: CheckRequest) -> Result<Answer> {
        let share = self.share_of(permit);
        let request = Arc::new(CheckRequest { refresh: false, ..reading::prepared(request, &share).await? });
        let names = self.names().await?.for_customer(request.action.0.customer.as_ref());
        let (check, texts) = self.look_again(&request, &names, None, &share, Instant::now()).await?;
        adjusts_in_its_currency(&check, self.now())?;
        Ok(Answer::build(&check, &[], Some(&texts), Audience::Staff, self.now(), LedgerPlace::default()))
    }
}
