//! Searches for claims by a buyer's words.

use super::ClaimQuery;
use crate::auth::permits::{Permit, may};
use crate::blocking::blocking;
use crate::error::Result;
use crate::register::Register;
use crate::register::paging::Page;
use crate::store::tables::claims::{self, ClaimFilter};
use domain::answers::claim::{Audience, ClaimView};
use domain::claim::state::ResolvedClaim;
use domain::limits;
use domain::types::names::ClaimKey;
use domain::types::time::Time;

impl Register {
    /// Lists claims as `claims` does. But if no claim has every word of `q`, it returns those that have some.
    pub async fn search_claims(&self, permit: &Permit<may::ReadClaims>, query: &ClaimQuery) -> Result<Page<ClaimView>> {
        let (now, audience) = (self.moment_of(permit, query)?, permit.audience());
        let found = self.find_claims(query, audience, now, query.limit.probe()).await?;
        Ok(Page::cut(found, query.limit, |resolved| resolved.claim.key.to_string())
            .map(|resolved| ClaimView::of(&resolved, audience, now)))
    }

    pub(super) async fn find_claims(
        &self,
        query: &ClaimQuery,
        audience: Audience,
        now: Time,
        most: usize,
    ) -> Result<Vec<ResolvedClaim>> {
        let (filter, cursor) = (query.filter(audience), query.cursor.text());
        let mut found = claims::list(&mut self.db().await?, &filter, now, cursor, most).await?;
        // The index of names knows only today's claims.
        let Some(phrase) = query.q.clone().filter(|q| !q.trim().is_empty() && query.as_of.is_none()) else {
            return Ok(found);
        };
        // A result of several pages stays in order of key, because the cursor follows that order.
        let is_one_of_several_pages = match cursor {
            Some(_) => !claims::list(&mut self.db().await?, &filter, now, None, 1).await?.is_empty(),
            None => found.len() == most,
        };
        if is_one_of_several_pages {
            return Ok(found);
        }
        let names = self.names().await?.for_customer(query.customer.as_ref());
        let ranked = blocking(move || names.best_matches(&phrase)).await?;
        if found.is_empty() {
            let start = cursor.map_or(0, |last| ranked.iter().take_while(|key| &***key != last).count() + 1);
            let filter = ClaimFilter { words: None, keys: Some(ranked.get(start..).unwrap_or_default()), ..filter };
            found = claims::list(&mut self.db().await?, &filter, now, None, limits::RANKED_CLAIMS).await?;
        }
        let rank = |key: &ClaimKey| ranked.iter().position(|other| other == key).unwrap_or(usize::MAX);
        found.sort_by_cached_key(|resolved| rank(&resolved.claim.key));
        found.truncate(most);
        Ok(found)
    }
}
