//! Reads a message outside the writer: by its words, by a model if there is one, and with the claims at hand.

use std::sync::Arc;

use tokio::time::Instant;

use super::prices::Prices;
use super::second_reader::ReaderWhen;
use super::shares::Share;
use crate::error::Result;
use crate::import::chat::Chat;
use domain::decide::checks::second_look;
use domain::limits;
use domain::reading::check::{self, ReadCheck};
use domain::reading::origins::origins;
use domain::reading::second::Question;
use domain::reading::{Names, Readers};
use domain::records::check::{Check, CheckText};
use domain::records::verdict::Finding;
use domain::request::CheckRequest;
use domain::types::names::ClaimKey;
use domain::types::rejection::Rejection;
use domain::types::time::Time;

/// Refuses a request that is over its limits, and turns its `messages` into `context` for the reader.
pub async fn prepared(mut request: CheckRequest, share: &Share) -> Result<CheckRequest> {
    request.within_limits()?;
    if request.messages.is_empty() {
        return Ok(request);
    }
    let convert = move || {
        let (messages, records) = (std::mem::take(&mut request.messages), std::mem::take(&mut request.records));
        let records: Vec<&str> = records.iter().map(String::as_str).collect();
        let mut chat = Chat::new(&records);
        for (place, message) in messages.iter().enumerate() {
            let turns =
                chat.turns(message).map_err(|detail| Rejection::invalid(&format!("messages[{place}]"), detail))?;
            request.context.extend(turns.into_iter().filter(|turn| !turn.text.is_empty()));
        }
        Ok(request)
    };
    share.run(convert).await?
}

pub async fn read(request: &Arc<CheckRequest>, names: &Names, readers: Readers, share: &Share) -> Result<ReadCheck> {
    let (request, names) = (request.clone(), names.clone());
    share.run(move || check::read(&request, &names, readers)).await
}

impl Prices<'_> {
    pub fn readers(&self) -> Readers {
        self.reader().map_or(Readers::BuiltIn, |_| Readers::WithAModel)
    }

    /// Merges in the model's reading. If the call fails, the built-in reading is left to be judged.
    pub async fn with_the_second_reader(
        &self,
        mut read: ReadCheck,
        as_of: Option<Time>,
        share: &Share,
        started: Instant,
    ) -> Result<ReadCheck> {
        let Some(reader) = self.reader().filter(|_| read.asked.has_message) else { return Ok(read) };
        if reader.when == ReaderWhen::Unclear {
            let _turn = share.turn_to_look().await;
            let (check, _) = self.look(read.clone(), as_of, share).await?;
            if check.verdict.refusals.iter().all(|refusal| refusal.finding != Some(Finding::Unclear)) {
                return Ok(read);
            }
        }
        let Some(brief) = read.brief.take() else {
            reader.note_too_long();
            read.asked.reading.model_failed = true;
            return Ok(read);
        };
        let (claims, now) = (self.claims(&Vec::from_iter(&brief.candidates), as_of).await?, self.now()?);
        let (question, mut read) =
            share.run(move || (Question::new(brief, &read, &claims, as_of.unwrap_or(now)), read)).await?;
        let Some(answer) = reader.ask(&question, started, now).await else {
            read.asked.reading.model_failed = true;
            return Ok(read);
        };
        let model = reader.model().clone();
        share
            .run(move || {
                question.merge(&answer, model, &mut read);
                read
            })
            .await
    }

    async fn look(&self, read: ReadCheck, as_of: Option<Time>, share: &Share) -> Result<(Check, CheckText)> {
        let now = as_of.map_or_else(|| self.now(), Ok)?;
        let claims = self.claims(&[read.asked.keys(), read.rivals.iter().collect()].concat(), as_of).await?;
        share.run(move || second_look::look(read, &claims, now)).await
    }

    /// Takes the second look, and finds where the unbacked figures come from.
    ///
    /// The verdict is as of `as_of` or the present. It takes no grant into account, and is not recorded.
    pub async fn look_closely(
        &self,
        read: ReadCheck,
        names: &Names,
        as_of: Option<Time>,
        share: &Share,
    ) -> Result<(Check, CheckText)> {
        let _turn = share.turn_to_look().await;
        let (now, rivals) = (as_of.map_or_else(|| self.now(), Ok)?, read.rivals.clone());
        let (mut check, texts) = self.look(read, as_of, share).await?;
        if check.verdict.unbacked().next().is_some() {
            let judged = || check.verdict.claims.iter().map(|claim| &claim.key);
            let about = check.verdict.unbacked().flat_map(|index| check.asked.about(index));
            let meant: Vec<&ClaimKey> = about.chain(judged()).take(limits::ORIGIN_CLAIMS).collect();
            let others: Vec<&ClaimKey> =
                rivals.iter().chain(names.prices().take(limits::ORIGIN_CLAIMS)).chain(judged()).collect();
            let (versions, others) = (self.versions(&meant, now).await?, self.claims(&others, as_of).await?);
            check = share.run(move || Check { origins: origins(&check, &versions, &others), ..check }).await?;
        }
        Ok((check, texts))
    }
}
