//! Reading a message before the writer, and the second look that a refused one gets with the claims at hand.

use std::sync::Arc;

use super::prices::Prices;
use crate::blocking::blocking;
use crate::error::Result;
use domain::decide::second_look;
use domain::limits;
use domain::reading::Names;
use domain::reading::check::{self, ReadCheck};
use domain::reading::origins::origins;
use domain::records::check::{Check, CheckText};
use domain::request::CheckRequest;
use domain::types::names::ClaimKey;
use domain::types::time::Time;

/// A long text is read on a thread of its own.
pub async fn read(request: &Arc<CheckRequest>, names: &Arc<Names>) -> Result<ReadCheck> {
    let bytes = request.context.iter().map(|turn| turn.text.len()).sum::<usize>() + request.text().len();
    if bytes <= limits::SMALL_BODY_BYTES {
        return Ok(check::read(request, names));
    }
    let (request, names) = (request.clone(), names.clone());
    blocking(move || check::read(&request, &names)).await
}

impl Prices<'_> {
    /// Takes the second look, and finds where the unbacked figures come from.
    ///
    /// The verdict is of this moment, with no grant, and is not recorded.
    pub async fn look_closely(
        &self,
        read: ReadCheck,
        names: &Names,
        as_of: Option<Time>,
    ) -> Result<(Check, CheckText)> {
        let (now, rivals) = (as_of.map_or_else(|| self.now(), Ok)?, read.rivals.clone());
        let claims = self.claims(&[read.asked.keys(), rivals.iter().collect()].concat(), as_of).await?;
        let is_long = read.texts.text().len() > limits::SMALL_BODY_BYTES;
        let look = move || second_look::look(read, &claims, now);
        let (mut check, texts) = if is_long { blocking(look).await? } else { look() };
        if check.verdict.unbacked().next().is_some() {
            let judged = || check.verdict.claims.iter().map(|claim| &claim.key);
            let about = check.verdict.unbacked().flat_map(|index| check.asked.about(index));
            let meant: Vec<&ClaimKey> = about.chain(judged()).take(limits::ORIGIN_CLAIMS).collect();
            let others: Vec<&ClaimKey> =
                rivals.iter().chain(names.prices().take(limits::ORIGIN_CLAIMS)).chain(judged()).collect();
            check.origins = origins(&check, &self.versions(&meant, now).await?, &self.claims(&others, as_of).await?);
        }
        Ok((check, texts))
    }
}
