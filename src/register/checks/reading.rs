//! Reading a message before the writer: quickly by names alone, or closely with the claims' values at hand.

use std::convert::Infallible;
use std::sync::Arc;

use foldhash::HashMap;

use super::names::NamesAt;
use crate::blocking::blocking;
use crate::error::Result;
use crate::register::Register;
use crate::store::tables::{claims, history};
use domain::claim::state::ResolvedClaim;
use domain::limits;
use domain::reading::check::{self, ReadCheck};
use domain::reading::origins::origins;
use domain::records::check::{Check, CheckText};
use domain::records::snapshot::Snapshot;
use domain::request::CheckRequest;
use domain::rules::{CURRENT, Facts};
use domain::types::names::ClaimKey;
use domain::types::time::Time;

/// A long text is read on a thread of its own.
pub async fn read(request: &Arc<CheckRequest>, known: &NamesAt, for_workings: bool) -> Result<ReadCheck> {
    let bytes = request.context.iter().map(|turn| turn.text.len()).sum::<usize>() + request.text().len();
    let (request, names) = (request.clone(), known.for_customer(request.action.0.customer.as_ref()).await?);
    let read = move || check::read(&request, names, for_workings);
    if bytes <= limits::SMALL_BODY_BYTES { Ok(read()) } else { blocking(read).await }
}

impl Register {
    /// Proposes workings, and finds where the unbacked figures come from. Its verdict is of this moment, with no grant,
    /// and is not recorded.
    pub(crate) async fn look_closely(&self, read: ReadCheck, as_of: Option<Time>) -> Result<(Check, CheckText)> {
        let ReadCheck { mut asked, texts, sums, named_prices } = read;
        let now = as_of.map_or_else(|| self.trusted_now(), Ok)?;
        let operands = if asked.infers { sums.keys() } else { Vec::new() };
        let mut loaded = self.claims_at(&[asked.keys(), operands].concat(), as_of).await?;
        loaded.retain(|resolved| resolved.claim.exists_for(asked.customer.as_ref()));
        let is_long = asked.figures.len() > limits::FIGURES_WORKED_INLINE;
        let judge = move || {
            let snapshots = loaded.iter().map(|resolved| CURRENT.snapshot(resolved, asked.purpose(), now));
            let usable = snapshots.filter(Snapshot::is_usable).map(|claim| (claim.key.clone(), claim)).collect();
            sums.propose(&mut asked, &usable, now);
            asked.drop_empty_ties();
            let by_key: HashMap<&ClaimKey, &ResolvedClaim> =
                loaded.iter().map(|resolved| (&resolved.claim.key, resolved)).collect();
            let Ok(facts) =
                Facts::gather(&asked, None, now, |key| Ok::<_, Infallible>(by_key.get(key).copied().cloned()));
            let findings = CURRENT.findings(&asked, &texts, &facts);
            let verdict = CURRENT.judge(&asked, &findings, &facts, now);
            (
                Check {
                    rules: CURRENT.version,
                    asked: asked.into(),
                    findings,
                    verdict,
                    attempt_of: None,
                    origins: Vec::new(),
                },
                texts,
            )
        };
        let (mut check, texts) = if is_long { blocking(judge).await? } else { judge() };
        if check.verdict.unbacked().next().is_some() {
            let about = check.verdict.unbacked().flat_map(|index| check.asked.about(index));
            let meant: Vec<&ClaimKey> =
                about.chain(check.verdict.claims.iter().map(|claim| &claim.key)).take(limits::ORIGIN_CLAIMS).collect();
            let versions = history::versions_until(&mut self.check_db().await?, &meant, now).await?;
            let others: Vec<&ClaimKey> =
                named_prices.iter().chain(check.verdict.claims.iter().map(|claim| &claim.key)).collect();
            check.origins = origins(&check, &versions, &self.claims_at(&others, as_of).await?);
        }
        Ok((check, texts))
    }

    async fn claims_at(&self, keys: &[&ClaimKey], as_of: Option<Time>) -> Result<Vec<ResolvedClaim>> {
        Ok(if keys.is_empty() { Vec::new() } else { claims::get(&mut self.check_db().await?, keys, as_of).await? })
    }
}
